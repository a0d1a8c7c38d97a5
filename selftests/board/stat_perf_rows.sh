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
	# Newer versions of perf put its PMU around the name of an event.
	sed -E -e '/^(#|$)/d' -e 's|\w+/(\w+)/u|\1:u|' -e 's|\w+/(\w+)/|\1|' written >perfs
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
	expect_same cut -d, -f1,4
	count -A -e ld_spec:u -- loads lmlm
	expect_steps "$(awk -F, '{ sum += $2 } END { print sum }' counts)" 4 "the sum of the rows"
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
		expect_same jq -c '[.cpu, .core, .event, .unit]'
		jq -c 'map_values(type) | to_entries[]' ours | sort -u >our_keys
		jq -c 'map_values(type) | to_entries[] | select(.key != "metric-value")' perfs |
			sort -u >perfs_keys
		expect_eq "$(comm -13 our_keys perfs_keys)" "" "keys that only perf has"
	done
	pmux stat -j -e ld_spec:u -- loads ll >ours
	expect_steps "$(jq '."counter-value" | tonumber' ours)" 2
}

# Which ratios perf prints unasked depends on its version.
metric_only_has_perfs_rows()
{
	both -x, --metric-only -A -a -e instructions,cycles
	expect_same cut -d, -f1
	expect_eq "$(head -1 ours)" "cpu,insn per cycle,GHz,status"
}

run_tests each_cpu_has_perfs_rows each_core_has_perfs_rows no_count_of_a_thread_is_given_twice \
	json_lines_have_perfs_keys metric_only_has_perfs_rows
