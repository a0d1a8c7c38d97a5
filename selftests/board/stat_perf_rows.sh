#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# A script that reads the rows of "perf stat" can read pmux's.

# shellcheck source=selftests/board/lib/count.sh
. "${0%/*}/lib/count.sh"

# both OPTION...: the same line of both tools, into the files "ours" and "perfs".
both()
{
	need_perf
	need_leased
	pmux stat -o ours "$@" -- loads ll
	perf stat -o written "$@" -- loads ll
	grep -Ev '^(#|$)' written >perfs
}

# expect_same COMMAND...: it makes the same of both files.
expect_same()
{
	"$@" <ours >from_ours
	"$@" <perfs >from_perfs
	test -s from_perfs
	diff from_ours from_perfs
}

each_cpu_has_perfs_rows()
{
	both -x, -A -a -e r70:u,page-faults,duration_time
	expect_same cut -d, -f1,3,4
	expect_between "$(awk -F, '$4 == "r70:u" { sum += $2 } END { print sum }' ours)" \
		$((2 * STEP)) $((4 * STEP * SCALE * SCALE - 1)) "the sum of the rows"
}

each_core_has_perfs_rows()
{
	both -x, --per-core -a -e r70:u,page-faults
	expect_same cut -d, -f1,2,4,5
	count --per-core -e ld_spec:u -- loads lmlm
	expect_steps "$(awk -F, '{ sum += $3 } END { print sum }' counts)" 4
}

# Page faults are counted for the whole command only, so their one row is the total.
no_count_of_a_thread_is_given_twice()
{
	count --per-thread -e ld_spec:u,page-faults -- loads ltl
	expect_eq "$(cut -d, -f1,4 counts | sed -E 's/-[0-9]+,/,/' | xargs)" \
		"loads,ld_spec:u loads,ld_spec:u total,page-faults"
}

json_lines_have_perfs_keys()
{
	local options

	for options in '-r 2' '-A -a' '--per-core -a'; do
		# shellcheck disable=SC2086 # several words
		both -j $options -e task-clock,page-faults
		expect_same jq -c 'del(.status) | [.cpu, .core, .event, .unit, map_values(type)]'
	done
	pmux stat -j -e ld_spec:u -- loads ll >ours
	expect_steps "$(jq '."counter-value" | tonumber' ours)" 2
}

metric_only_has_perfs_columns()
{
	both -x, --metric-only -A -a -e instructions,cycles
	expect_same sed -E -e '1s/status$//' -e '1!s/,.*//'
}

run_tests each_cpu_has_perfs_rows each_core_has_perfs_rows no_count_of_a_thread_is_given_twice \
	json_lines_have_perfs_keys metric_only_has_perfs_columns
