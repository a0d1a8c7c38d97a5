#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# A DSU loses its registers when the last core of its cluster powers down. With ACPI, Linux takes
# deep idle to stop a CPU's timer, and keeps one CPU awake for the others, so these have device trees.
#
# soak: --smp 3 --icount --deep-idle --model dsu-power-down
# soak: --kernel debug --smp 3 --deep-idle --model dsu-power-down
# soak: --kernel latest --smp 3 --icount --deep-idle --model dsu-power-down,dsu-120

# shellcheck source=selftests/vm/tests/lib/uncore.sh
. "${0%/*}/lib/uncore.sh"

PREFIX=armpmu_x

# Its clock stops meanwhile. Without this, the other tests would show nothing.
an_idle_cluster_loses_power()
{
	expect_between "$(rates "$(events dsu_1 bus_cycles)" sleep 2)" 0 500 "megahertz, of 1000"
}

# CPU 0 reads the first cluster, and may stay asleep while CPU 1 wakes it.
counts_go_on_after_each_sleep()
{
	local seen

	read -ra seen < <(traffic "$(events dsu_0 l3d_cache),$(events dsu_1 l3d_cache)" \
		'sleep 0.2; stream 1; sleep 0.2; stream 2; sleep 0.2')
	note "of $NR_LINES lines in each cluster: ${seen[*]}"
	expect_lines "${seen[0]}" "$NR_LINES" "the first cluster"
	expect_lines "${seen[1]}" "$NR_LINES" "the second cluster"
}

raw_writes_keep_the_cluster_awake()
{
	trap 'pmux reg restore' EXIT
	pmux reg write -c 2 CLUSTERPMSELR=2 CLUSTERPMXEVCNTR=0x1234
	sleep 0.5
	expect_match "$(pmux reg read -c 2 CLUSTERPMXEVCNTR)" '= 0x0*1234 '
	pmux reg restore
	an_idle_cluster_loses_power
}

insmod /armpmu_x.ko firmware_allows=dsu
taskset -pc 0 $$ >/dev/null
run_tests an_idle_cluster_loses_power counts_go_on_after_each_sleep raw_writes_keep_the_cluster_awake
