#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The kernel's cap on overflows in a tick, and a CPU that has no tick.
#
# machine: --kernel 6.12 --icount --append nohz_full=1
# soak: --kernel 6.1 --icount --append nohz_full=1
# soak: --kernel latest --icount --append nohz_full=1

# shellcheck source=selftests/board/lib/count.sh
. "$BOARD/lib/count.sh"

CAP=/proc/sys/kernel/perf_event_max_sample_rate
# At the cap this gives some 900 samples, so that a share is good to about one point.
MILLIONS=1500

set_cap()
{
	USUAL=${USUAL:-$(<"$CAP")}
	trap 'echo "$USUAL" >$CAP' EXIT
	echo "$1" >"$CAP"
}

# The workload's loops take a cycle and a nanosecond for each instruction.
expect_whole_profile()
{
	samples 'select(.sym == "hot_90" or .sym == "cold_10") | "\(.period) \(.sym)"' >periods
	expect_between "$(awk '{ sum += $1 } END { print sum / 1e6 }' periods)" \
		$((MILLIONS * 95 / 100)) $((MILLIONS * 105 / 100)) "millions of events in samples"
	expect_between "$(share hot_90 <periods)" 85 95 "percent in hot_90"
}

# expect_rate LOW HIGH: of the last 50 samples, in samples a second.
expect_rate()
{
	expect_between "$(samples '.time // empty' | tail -n 51 |
			  awk 'NR == 1 { first = $1 } END { print 50e9 / ($1 - first) }')" "$1" "$2" rate
}

the_default_stays_under_a_low_cap()
{
	set_cap 1000
	CPU=0 record -- split "$MILLIONS"
	expect_match "$(<said)" 'perf_event_max_sample_rate allows 1000 samples a second'
	expect_eq "$(figure throttled)" 0 throttles
	expect_whole_profile
	expect_rate 500 1000
}

a_fixed_period_grows_to_a_multiple_and_says_so()
{
	set_cap 1000
	CPU=0 record -e inst_retired:u:10007 -- split "$MILLIONS"
	expect_match "$(<said)" 'Throttled: '
	expect_eq "$(samples '.period // empty | select(. % 10007 != 0)')" "" "periods that are no multiple"
	expect_whole_profile
}

a_cap_that_falls_in_mid_run_is_followed()
{
	set_cap "$(<"$CAP")"
	CPU=0 record -- sh -c "split $((MILLIONS / 2)); echo 1000 >$CAP; exec split $((MILLIONS / 2))"
	expect_whole_profile
	expect_rate 500 1000
}

# A window's timer overflows as often as the sampled event, so the kernel throttles it too.
each_sample_has_its_window_under_the_lowest_cap()
{
	set_cap 250
	CPU=0 record -M ipc -- split $((MILLIONS / 3))
	pmux report --json --sort sym >report.json
	expect_between "$(jq '.windows.cut_short' report.json)" 0 2 "windows cut short"
	expect_between "$(jq '.events[0].rows[] | select(.sym == "hot_90")["metric:ipc"]' report.json)" \
		0.97 1 "hot_90's IPC"
}

a_cpu_with_no_tick_is_not_throttled()
{
	expect_eq "$(</sys/devices/system/cpu/nohz_full)" "$CPU" "the CPU with no tick"
	record -e inst_retired:u:100003 -- split "$MILLIONS"
	expect_eq "$(figure throttled)" 0 throttles
	expect_between "$(figure samples)" $((MILLIONS * 10 - 1)) $((MILLIONS * 10 + 5)) samples
}

insmod /armpmu_x.ko
run_tests the_default_stays_under_a_low_cap a_fixed_period_grows_to_a_multiple_and_says_so \
	a_cap_that_falls_in_mid_run_is_followed each_sample_has_its_window_under_the_lowest_cap \
	a_cpu_with_no_tick_is_not_throttled
