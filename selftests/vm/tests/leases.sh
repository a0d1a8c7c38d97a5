#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# What a session does to the machine's counters: on SMT cores, on an isolated CPU, and where each
# write of an event's type is costly.
#
# machine: --kernel 6.12 --model smt --icount --append isolcpus=1
# soak: --kernel 6.12 --model smt --icount --append isolcpus=1 --direct --acpi --el2
# soak: --kernel latest --model smt --icount --append isolcpus=1

# shellcheck source=selftests/board/lib/count.sh
. "$BOARD/lib/count.sh"

ISOLATED=1

# The cycle counter would count a cycle for each nanosecond.
an_idle_thread_has_few_cycles()
{
	count -C "$ISOLATED" -e cycles -- sleep 1
	expect_between "$(field cycles 1)" 1 1e8 "cycles in an idle second"
	pmux record -C "$ISOLATED" -e cycles:1000003 -- sleep 1 2>said
	expect_between "$(figure samples)" 0 100 "samples in an idle second"
}

a_busy_thread_has_all_of_its_cycles()
{
	count -e cycles:u -- split 20
	expect_near "$(field cycles:u 1)" 20e6 5 cycles
}

interrupts_of_the_isolated_cpu()
{
	awk -v column=$((ISOLATED + 2)) '/^IPI/ { sum += $column } END { print sum }' /proc/interrupts
}

an_isolated_cpu_is_left_alone()
{
	local before

	start_steps pmux stat -x, -o counts -e "ld_spec:u$(letters ,r8 31)" -- loads "w$(letters sl 20)w"
	before=$(interrupts_of_the_isolated_cpu)
	next_step
	expect_eq "$(interrupts_of_the_isolated_cpu)" "$before" "interrupts sent to the isolated CPU"
}

an_isolated_cpu_keeps_its_counters()
{
	need_leased
	start_steps pmux stat -x, -o counts -e "ld_spec:u$(letters ,r8 31)" -- loads w
	taskset -c "$ISOLATED" perf stat -x, -o perf.txt -e "{r70:u$(letters ,r8:u 5)}" -- loads lll
	expect_eq "$(awk -F, '/r70/ { print $5 }' perf.txt)" 100.00 "perf's running percent"
}

# writes_for ROUNDS OPTION...: of event types, while two processes take turns.
writes_for()
{
	local before

	before=$(type-writes)
	count "${@:2}" -e ld_spec,st_spec,inst_retired,br_retired -- pingpong "$1"
	echo $(($(type-writes) - before))
}

a_switch_between_targets_writes_no_type()
{
	expect_between $(($(writes_for 2010) - $(writes_for 10))) -500 500 "writes for 4,000 switches"
}

reading_the_counts_writes_no_type()
{
	local before

	background pmux stat -x, -o counts -I 10 -C 0 -e ld_spec,st_spec
	await test -s counts
	before=$(type-writes)
	sleep 1
	expect_eq "$(type-writes)" "$before" writes
}

insmod /armpmu_x.ko
run_tests an_idle_thread_has_few_cycles a_busy_thread_has_all_of_its_cycles \
	an_isolated_cpu_is_left_alone an_isolated_cpu_keeps_its_counters \
	a_switch_between_targets_writes_no_type reading_the_counts_writes_no_type
