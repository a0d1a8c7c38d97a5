#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# perf reads our recordings and we read perf's, and the two take turns with SPE.
#
# machine: --kernel 6.12 --smp 4 --deep-idle
# soak: --kernel latest --el2
# soak: --kernel 6.1 --cpu n1

# shellcheck source=selftests/board/lib/record.sh
. "$BOARD/lib/record.sh"

each_perf_reads_our_files()
{
	local perf

	record -q -e inst_retired:u:10007 -o pmu -- split 10
	record -q -e arm_spe/jitter,period=8192/u -o spe -- split 10
	record -q -e arm_spe/jitter,period=8192/u -o - -- split 10
	for perf in perf perf-6.12 perf-6.1; do
		expect_agreement "$perf" pmu
		expect_agreement "$perf" spe
	done
	expect_agreement perf output
}

perf_names_the_kernel_and_memory_levels()
{
	record -q -e arm_spe/ld,jitter,period=4096/ -- patterns stream 300000
	perf script -i pmux.data --itrace=M -F ip,sym,dso,data_src >loads
	expect_between "$(grep -w stream loads | percent RAM -)" 90 100 "percent from memory"
	expect_match "$(<loads)" ' [a-z_]*(fault|page|folio)[a-z_]* \(\[kernel.kallsyms'
}

the_in_tree_driver_is_named_and_its_files_read()
{
	modprobe arm_spe_pmu
	expect_failure 'rmmod arm_spe_pmu' pmux record -e arm_spe// true
	perf record -q -N -B --no-bpf-event -o theirs -e arm_spe/ts_enable=1,jitter=1/u -c 8192 -- split 10
	expect_agreement perf theirs
	rmmod arm_spe_pmu
	expect_match "$(pmux record -e arm_spe// split 5 2>&1)" hot_90
}

insmod /armpmu_x.ko
run_tests each_perf_reads_our_files perf_names_the_kernel_and_memory_levels \
	the_in_tree_driver_is_named_and_its_files_read
