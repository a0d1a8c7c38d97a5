#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Recording where SPE is on one CPU only, has no interrupt, collides, and cuts records short.
#
# soak: --kernel 6.12 --model spe-cpus=2,no-spe-irq,collisions,partial-records
# soak: --kernel debug --model spe-cpus=2,no-spe-irq,collisions,partial-records

# shellcheck source=selftests/board/lib/record.sh
. "$BOARD/lib/record.sh"

a_timer_drains_the_buffer()
{
	record -m 16 -e arm_spe/jitter,period=4096/u -- split 40
	expect_match "$(<said)" 'no interrupt, so a timer drained it; the dead time was at most [0-9.]+ s'
	expect_between "$(figure MB)" 0.2 1 "MB through a ring of 0.065"
	expect_between "$(rows sym | share hot_90)" 87 93 "percent in hot_90"
	expect_match "$(pmux report 2>&1)" 'Drained by +a timer'
}

cut_records_are_left_out()
{
	record -m 1 -e arm_spe/jitter,period=256/u -- patterns all 200000
	expect_between "$(figure gaps)" 1 1e6 gaps
	expect_eq "$(samples 'select(.event) | .pc and .ticks' | sort -u)" true "whole records"
	expect_eq "$(perf script -i pmux.data -D | count_lines 'Bad packet')" 0 "packets that perf cannot read"
}

# The model drops every eighth sample.
collisions_are_counted()
{
	record -q -e arm_spe/period=4096/u -- split 8
	pmux report --json >answer
	expect_between "$(jq '.events[0].samples' answer)" 1700 1780 records
	expect_between "$(jq '.quality.collisions' answer)" 240 260 collisions
	expect_match "$(<said)" 'warning: Collisions: 2[0-9]+ \(1[23]\.[0-9]+% of the samples'
	expect_match "$(jq -r '.quality.warnings[]' answer)" '^Collisions: '
}

cpus_without_spe_are_named()
{
	expect_match "$(pmux record -e arm_spe// true 2>&1)" 'only from CPU 1, and none from CPU 0'
	expect_failure 'only CPUs 1 have it' pmux record -c 0 -e arm_spe// true
	expect_failure 'neither BRBE nor SPE is usable' pmux record -c 0 -b true
}

time_on_a_cpu_without_spe_is_a_loss()
{
	pmux record -q -e arm_spe// -- taskset -c 0 split 1 2>said
	expect_match "$(<said)" 'warning: Incomplete CPUs: 1 \(CPU 0 '
	expect_match "$(pmux report)" 'Incomplete CPUs +1 \(CPU 0 '
	taskset -c 1 pmux record -q -e arm_spe// -- split 1
	expect_eq "$(pmux report --json | jq .quality.incomplete_cpus)" 0 "incomplete CPUs"
}

insmod /armpmu_x.ko
run_tests a_timer_drains_the_buffer cut_records_are_left_out collisions_are_counted \
	cpus_without_spe_are_named time_on_a_cpu_without_spe_is_a_loss
