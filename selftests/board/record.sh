#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# From a running program to its hot functions, with the PMU and with SPE.

# shellcheck source=selftests/board/lib/record.sh
. "${0%/*}/lib/record.sh"

PMU=inst_retired:u:$((10007 * SCALE))
SPE=arm_spe/jitter,period=$((4096 * SCALE))/u

expect_split_beside_a_neighbour()
{
	neighbour route 0 >/dev/null
	record -e "$1" -- split $((20 * SCALE))
	expect_match "$(<hottest)" hot_90
	rows sym >functions
	expect_between "$(share '^hot_90$' <functions)" 87 93 "percent in hot_90"
	expect_between "$(share '^cold_10$' <functions)" 7 13 "percent in cold_10"
	expect_eq "$(rows comm | share '^split$')" 100 "percent in the command"
}

pmu_gives_the_split()
{
	expect_split_beside_a_neighbour "$PMU"
}

spe_gives_the_split()
{
	need_spe
	expect_split_beside_a_neighbour "$SPE"
}

# The kernel's work for the neighbour must stay out too.
expect_names_at_each_level()
{
	neighbour pingpong 1000000000
	record -e "$1" -- levels $((10000 * SCALE))
	pmux report --json --rows 0 --sort comm,dso,sym |
		jq -r '.events[0].rows[] | "\(.comm) \(.dso) \(.sym)"' >places
	expect_eq "$(percent '^levels ' places)" 100 "percent of the rows in the command"
	expect_match "$(<places)" '^levels .*libc[^ ]* .*random'
	expect_match "$(<places)" '^levels .*kernel.* (read_zero|vfs_read)$'
}

pmu_names_libraries_and_the_kernel()
{
	expect_names_at_each_level "inst_retired:$((7001 * SCALE))"
}

spe_names_libraries_and_the_kernel()
{
	need_spe
	expect_names_at_each_level "arm_spe/jitter,period=$((6144 * SCALE))/"
}

children_are_followed()
{
	local line="split $((3 * SCALE)) & calls $((6 * SCALE)); wait"

	pmux record -q -e "$PMU" -- sh -c "$line"
	expect_between "$(rows comm | grep -E 'split|calls' | share calls)" 63 70 "percent in calls"
	pmux record -q -e "$PMU" --no-inherit -- sh -c "$line"
	expect_eq "$(samples .comm | count_lines 'split|calls')" 0 "samples of children"
}

# There SPE's context packets hold the wrong ids, so switches must tell the threads apart.
a_container_gets_its_own_ids()
{
	local event

	need_spe
	for event in "$PMU" "$SPE"; do
		unshare --pid --fork --mount-proc pmux record -q -c "$CPU" -e "$event" -- \
			sh -c "split $((2 * SCALE)) & echo \$! >pid; calls $((2 * SCALE)); wait"
		expect_eq "$(samples 'select(.sym == "hot_90") | "\(.pid) \(.comm)"' | sort -u)" \
			"$(<pid) split" "who ran hot_90, by $event"
	done
}

the_status_is_the_commands()
{
	local status=0

	record -q -- sh -c 'exit 7' || status=$?
	expect_eq "$status" 7 "status"
	record -q --timeout 200ms -- sleep 1000
}

run_tests pmu_gives_the_split spe_gives_the_split pmu_names_libraries_and_the_kernel \
	spe_names_libraries_and_the_kernel children_are_followed a_container_gets_its_own_ids \
	the_status_is_the_commands
