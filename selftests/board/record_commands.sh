#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Who owns standard output, and the other spellings of a recording.

# shellcheck source=selftests/board/lib/record.sh
. "${0%/*}/lib/record.sh"

PMU=inst_retired:u:$((10007 * SCALE))

a_launched_command_owns_standard_output()
{
	local options

	for options in --inherit --annotate; do
		pmux record "$options" -- sh -c "split $((3 * SCALE)); echo mine" >output 2>said
		expect_eq "$(<output)" mine "standard output with $options"
		expect_match "$(<said)" '% .*hot_90'
	done
}

data_that_was_asked_for_stays_on_standard_output()
{
	local line="split $SCALE; echo mine"

	pmux record -e "$PMU" --json -- sh -c "$line" >output 2>said
	expect_eq "$(jq -r '.events[0].rows[0].sym' output)" hot_90 "the hottest function"
	expect_match "$(<said)" '^mine$'
	pmux record -e "$PMU" -o - -- sh -c "$line" >output 2>said
	expect_eq "$(pmux report --json -i output | jq -c '.quality.warnings')" '[]' warnings
	expect_match "$(<said)" '^mine$'
}

with_no_command_the_report_is_on_standard_output()
{
	neighbour split 0
	pmux sample -e "inst_retired:u:$((100003 * SCALE))" -p $! --timeout 0.3 >output
	expect_match "$(<output)" '% .*hot_90'
}

a_symbol_that_matches_nothing_is_named()
{
	record -e "$PMU" --symbol hot_9O -- split "$SCALE"
	expect_match "$(<said)" 'warning: .*hot_9O.*hot_90'
}

# The timeout ends a recording that has dropped its command.
c2c_record_is_mem_record()
{
	need_spe
	pmux c2c record --timeout 60 patterns mix $((100000 * SCALE)) 2>said
	expect_match "$(<said)" "load_filter=1,store_filter=1/.* in 'patterns' and children"
	expect_match "$(pmux mem report)" '% .* mix '
	pmux mem -t store --period $((1024 * SCALE)) rec -q patterns mix $((10000 * SCALE))
	expect_eq "$(rows op --symbol mix | share store)" 100 "percent of stores"
}

# The loop has a branch in each 13 instructions.
a_group_with_s_is_sampled_by_its_leader()
{
	need_perf
	record -q -e "{inst_retired,br_retired}:Su:$((130000 * SCALE))" -- \
		patterns mix $((400000 * SCALE))
	perf script -i pmux.data -F event,period,ip,sym >samples
	awk '/br_retired.* mix$/ { print $1 }' samples | sort -n >counts
	expect_between "$(wc -l <counts)" 39 41 "samples that read the member"
	expect_between "$(sed -n 20p counts)" $((9900 * SCALE)) $((10100 * SCALE)) "branches a sample"
}

pe_file_names_a_running_program()
{
	local name pid

	neighbour route 0 >/dev/null
	neighbour split 0
	pid=$!
	ln -s "$WORKLOADS/split" link
	for name in split ./link; do
		pmux sample -q -e "inst_retired:u:$((100003 * SCALE))" --pe_file "$name" -c "$CPU" \
			--timeout 0.5
		expect_eq "$(rows pid | share "^$pid$")" 100 "percent in the process, by '$name'"
	done
	record -e "$PMU" --pe_file calls -- calls "$SCALE"
	expect_match "$(<hottest)" leaf
}

run_tests a_launched_command_owns_standard_output data_that_was_asked_for_stays_on_standard_output \
	with_no_command_the_report_is_on_standard_output a_symbol_that_matches_nothing_is_named \
	c2c_record_is_mem_record a_group_with_s_is_sampled_by_its_leader pe_file_names_a_running_program
