#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# -p follows the children that a process has already, in record and in stat.

# shellcheck source=selftests/board/lib/record.sh
. "${0%/*}/lib/record.sh"

PMU=inst_retired:u:$((100003 * SCALE))

# A server whose child waits for the file "go" to be written. It then runs ten million
# instructions, and the server exits. $! is its pid.
start_server()
{
	mkfifo go
	background sh -c "sh -c 'touch ready; read _ <go; exec split $((10 * SCALE))' | cat; :"
	await test -e ready
}

# attach COMMAND...: to a new server, until its work is done.
attach()
{
	rm -f go ready
	start_server
	"$@" -p $! -- sh -c 'echo >go; exec sleep 1000'
}

stat_counts_a_worker_that_was_forked_before()
{
	attach pmux stat --json -e inst_retired:u,page-faults >counts
	expect_between "$(jq '.events[0].count' counts)" $((10 * SCALE))e6 $((11 * SCALE))e6 instructions
	expect_between "$(jq '.events[1].count' counts)" 20 1e6 "page faults"
	attach pmux stat --json -e inst_retired:u --no-inherit >counts
	expect_between "$(jq '.events[0].count // 0' counts)" 0 1e5 "instructions of the server alone"
}

record_samples_a_worker_that_was_forked_before()
{
	attach pmux record -q -e "$PMU"
	rows sym >functions
	expect_between "$(awk '$2 == "hot_90" { print $1 }' functions)" 88 92 "samples in hot_90"
	attach pmux record -q -e "$PMU" --no-inherit
	samples .comm >names
	expect_eq "$(count_lines split names)" 0 "samples of the worker"
}

# The worker has mapped its program already, and pmux is one of the shell's children too.
a_running_worker_has_names_and_pmux_is_left_out()
{
	local shell=$BASHPID

	neighbour split 0
	pmux record -q -e "$PMU" -p "$shell" -- calls $((10 * SCALE))
	samples 'select(.pc) | "\(.comm) \(.sym)"' >places
	expect_between "$(percent '^split (hot_90|cold_10)$' places)" 95 100 "percent in the worker"
	expect_eq "$(count_lines '^(pmux|calls) ' places)" 0 "samples of pmux and its command"
}

children_may_come_and_go_meanwhile()
{
	background sh -c 'while :; do (: & :) & (: & :) & wait; done'
	for _ in {1..5}; do
		pmux stat --json -e inst_retired,task-clock -p $! --timeout 0.2 >counts 2>said
		expect_between "$(jq '.events[0].count' counts)" 1 1e12 instructions
		expect_eq "$(count_lines 'error|cannot' said)" 0 "complaints"
	done
}

run_tests stat_counts_a_worker_that_was_forked_before record_samples_a_worker_that_was_forked_before \
	a_running_worker_has_names_and_pmux_is_left_out children_may_come_and_go_meanwhile
