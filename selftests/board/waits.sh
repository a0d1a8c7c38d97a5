#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Time off the CPU, and samples of the kernel's software events and tracepoints.

# shellcheck source=selftests/board/lib/service.sh
. "${0%/*}/lib/service.sh"

# waited FUNCTION [STATE]: nanoseconds off the CPU in it and what it calls.
waited()
{
	pmux report --json --sort sym,state | jq --arg sym "$1" --arg state "${2-}" '
		[.events[] | select(.name == "off-cpu").rows[] |
		 select(.sym == $sym and ($state == "" or .state == $state)).total_period] | add // 0'
}

# The service has printed what its own clocks say. Its CPU time is not time off the CPU, except that
# the scheduler may charge a thread from its wake-up on. So the truth is between two figures.
expect_its_own_times()
{
	local what elapsed running

	for what in lock:lock_log disk:wait_for_disk; do
		read -r _ elapsed _ running _ < <(grep "^${what%:*}:" output)
		expect_between "$(waited "${what#*:}")" $(((elapsed - running) * 95 / 100)) \
			$((elapsed * 105 / 100)) "nanoseconds for the ${what%:*}"
	done
	expect_between "$(waited wait_for_disk blocked)" 0.95e9 "$elapsed" "nanoseconds asleep"
}

a_sleep_and_a_lock_come_out_right()
{
	need_tracefs
	pmux record --off-cpu --call-graph dwarf -- service 10 >output
	expect_its_own_times
	expect_match "$(pmux report --sort sym -S parse)" 'samples of cycles'
	need_perf
	expect_match "$(perf report -i pmux.data --stdio --sort comm -g none 2>&1)" "of event 'off-cpu'"
}

frame_pointers_serve_too()
{
	need_tracefs
	pmux record --off-cpu -g -- service 10 >output
	expect_its_own_times
}

a_shared_cpu_is_runnable_time()
{
	need_tracefs
	neighbour calls 100000
	neighbour split 0
	pmux record --off-cpu -p $! --timeout 2
	pmux report --json --sort comm,state | tee report.json
	expect_eq "$(jq -c '.events[1].rows | map([.comm, .state])' report.json)" \
		'[["split","runnable"]]' rows
	expect_between "$(jq '.events[1].period' report.json)" 0.7e9 1.4e9 nanoseconds
}

a_wait_that_outlasts_the_run_counts_until_then()
{
	need_tracefs
	pmux record --off-cpu --timeout 3 -- sleep 1000
	expect_between "$(pmux report --json | jq '.events[1].period')" 2e9 3.5e9 nanoseconds
}

# Start $SLEEPER, a process that sleeps from now on, in the cgroup a.
start_sleeper()
{
	neighbour sleep 1000
	SLEEPER=$!
	echo "$SLEEPER" >"$GROUP_DIR/a/cgroup.procs"
	until [[ $(<"/proc/$SLEEPER/stat") == *'(sleep) S'* ]]; do
		sleep 0.1
	done
}

# The two seconds of "sleep" are all that the recording has off the CPU.
expect_only_the_sleeper()
{
	pmux report --json --sort pid,dso,state | tee report.json
	expect_eq "$(jq -c '.events[1].rows | map([.pid, .dso, .state])' report.json)" \
		"[[$SLEEPER,\"libc.so.6\",\"blocked\"]]" rows
	expect_between "$(jq '.events[1].period' report.json)" 1.95e9 2.6e9 nanoseconds
}

a_wait_that_began_before_the_run_counts_from_its_start()
{
	need_tracefs
	make_cgroups
	neighbour sleep 1000
	start_sleeper
	pmux record --off-cpu -G "$GROUP" --timeout 2
	expect_only_the_sleeper
	pmux record --off-cpu --call-graph dwarf -p "$SLEEPER" --timeout 2
	expect_only_the_sleeper
	need_perf
	expect_match "$(perf script -i pmux.data -F comm,event)" 'sleep +off-cpu'
}

# move_sleeper CGROUP: print the microseconds of the clock just before that and just after.
move_sleeper()
{
	local before=$EPOCHREALTIME

	echo "$SLEEPER" >"$GROUP_DIR/$1/cgroup.procs"
	echo "${before//[.,]/} ${EPOCHREALTIME//[.,]/}"
}

a_sleeper_counts_only_while_it_is_in_the_cgroup()
{
	local came went

	need_tracefs
	make_cgroups
	start_sleeper
	controlled record --off-cpu -G "$GROUP/b"
	sleep 1
	read -ra came < <(move_sleeper b)
	sleep 1
	tell ping
	read -ra went < <(move_sleeper a)
	sleep 1
	stop_pmux
	expect_between "$(pmux report --json | jq '.events[1].period')" \
		$(((went[0] - came[1]) * 990)) $(((went[1] - came[0]) * 1010)) nanoseconds
}

the_kernel_s_events_are_sampled_exactly()
{
	need_tracefs
	neighbour stamps 1000 >/dev/null
	# Each task's last faults may fall short of a period, so with large pages there must be more.
	record -e page-faults:1,SCHED:sched_process_fork,minor-faults:5 -g -- \
		sh -c 'stamps 10; churn 7; patterns stream 300000; :'
	pmux report --json --sort sym >report.json
	expect_eq "$(jq '.events[0].rows[] | select(.sym == "touch").samples' report.json)" 10 \
		"faults in touch"
	expect_eq "$(jq '.events[1].samples' report.json)" 10 forks
	expect_near "$(jq '.events[2].period' report.json)" "$(jq '.events[0].period' report.json)" 10 \
		"faults at a period of 5"
	count -e sched:sched_process_fork -- churn 7
	expect_eq "$(field sched:sched_process_fork 1)" 7 "counted forks"
	expect_failure 'the same event' pmux record -e faults,page-faults:1 true
	expect_failure 'no such tracepoint' pmux record -e sched:nothing true
}

they_keep_to_the_target()
{
	local wanted

	make_cgroups
	neighbour stamps 1000 >/dev/null
	neighbour stamps 1000 >/dev/null
	wanted=$!
	echo "$wanted" >"$GROUP_DIR/a/cgroup.procs"
	pmux record -e page-faults:1 -p "$wanted" --timeout 1
	expect_eq "$(samples '.pid // empty' | sort -u)" "$wanted" "by process"
	pmux record -e page-faults:1 -G "$GROUP" --timeout 1
	expect_eq "$(samples '.pid // empty' | sort -u)" "$wanted" "by cgroup"
}

run_tests a_sleep_and_a_lock_come_out_right frame_pointers_serve_too a_shared_cpu_is_runnable_time \
	a_wait_that_outlasts_the_run_counts_until_then \
	a_wait_that_began_before_the_run_counts_from_its_start \
	a_sleeper_counts_only_while_it_is_in_the_cgroup \
	the_kernel_s_events_are_sampled_exactly they_keep_to_the_target
