#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# A CPU that loses its registers, in deep idle or by going offline, is recorded as before.
#
# machine: --kernel 6.12 --smp 4 --deep-idle
# soak: --kernel 6.12 --smp 4 --deep-idle --direct --el2
# soak: --kernel latest --smp 4 --deep-idle --el2 --acpi
# soak: --kernel debug --smp 4 --deep-idle

# shellcheck source=selftests/board/lib/record.sh
. "$BOARD/lib/record.sh"

SYSFS=/sys/devices/system/cpu
ALL=(-e "inst_retired:u:100003,arm_spe/period=65536/u")
# At EL1, the kernel leaves BRBE trapped.
((PMUX_EL == 1)) || ALL+=(-j "any,u")

# expect_nine_million CPU: that many instructions of hot_90() on it, by each unit.
expect_nine_million()
{
	samples "select(.sym == \"hot_90\" and .cpu == $1) |
		 \"\\(.event[:3]) \\(.branches // [] | length)\"" >kinds
	expect_between "$(grep -c '^arm' kinds)" 127 147 "SPE records on CPU $1"
	expect_between "$(grep -c '^ins' kinds)" 85 95 "samples on CPU $1"
	((PMUX_EL == 2)) || return 0
	expect_between "$(grep '^ins' kinds | percent ' 64$' -)" 80 100 "percent with 64 branches"
}

deep_idle_loses_nothing()
{
	local usage=$SYSFS/cpu$CPU/cpuidle/state1/usage before target

	for target in -c -C; do
		before=$(<"$usage")
		pmux record -q "$target" "$CPU" "${ALL[@]}" -- taskset -c "$CPU" \
			sh -c 'for _ in 1 2 3 4 5; do sleep 0.2; split 2; done'
		expect_between $(($(<"$usage") - before)) 3 1e9 "times that the core was off"
		expect_nine_million "$CPU"
	done
}

# One of them is offline at the start, and the other for a while.
cpus_that_come_online_are_recorded()
{
	local first=$SYSFS/cpu1/online second=$SYSFS/cpu2/online target

	for target in -a --inherit; do
		echo 0 >"$first"
		pmux record -q "$target" "${ALL[@]}" -- sh -c "
			echo 0 >$second; echo 1 >$first; echo 1 >$second; sleep 1
			taskset -c 1 split 10; taskset -c 2 split 10"
		expect_nine_million 1
		expect_nine_million 2
	done
}

insmod /armpmu_x.ko firmware_allows=all
run_tests deep_idle_loses_nothing cpus_that_come_online_are_recorded
