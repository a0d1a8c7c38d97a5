#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The module as the driver of the DSU and the DMC-620, under perf: the same known answers as for
# Linux's own drivers, and what those do not survive.
#
# machine: --smp 3 --icount --acpi --model dsu,dmc
# soak: --smp 3 --icount --el2 --cpu n1 --model dsu
# soak: --smp 3 --icount --model dsu-110
# soak: --kernel debug --smp 3 --acpi --model dsu,dmc
# soak: --kernel 5.10 --smp 3 --icount --acpi --model dsu,dmc
# soak: --kernel latest --smp 3 --icount --acpi --model dsu-120,dmc
# soak: --kernel rt --smp 3 --icount --acpi --model dsu,dmc

# shellcheck source=selftests/vm/tests/lib/uncore.sh
. "${0%/*}/lib/uncore.sh"

PREFIX=armpmu_x
CPUS=/sys/devices/system/cpu

# describe PREFIX: all that sysfs says of its PMUs, but for their numbers and the choice of a CPU.
describe()
{
	(cd "$PMUS" && grep -r . "$1"_d*/{events,format} "$1"_dsu*/associated_cpus) |
		sed "s/^$1//" | sort
}

pmus()
{
	find "$PMUS"/ -name 'arm*_d*' -printf '%f\n' | sed 's/_[^_]*$//' | sort -u | xargs
}

# Nine events for at most seven counters.
rates_in_turns()
{
	rates "$(events dsu_0 bus_cycles{,,,,,,} cycles{,})" sleep 1
}

# perf's running time includes that of each change-over. On the debug kernel that is over a tenth
# of a turn, whatever the driver, so there the module must do no worse than Linux's.
events_take_turns()
{
	local seen share i least=980

	if [[ $PMUX_KERNEL == debug ]]; then
		rmmod armpmu_x
		modprobe arm_dsu_pmu
		read -r least _ < <(PREFIX=arm rates_in_turns)
		note "under Linux's driver: $least thousandths of the clock's rate"
		rmmod arm_dsu_pmu
		insmod /armpmu_x.ko firmware_allows=dsu
	fi
	read -ra seen < <(rates_in_turns)
	while read -r share; do
		expect_between "$share" 55 100 "percent of the time on a counter"
	done < <(awk -F, '/^[^#]/ { print $5 }' counts)
	for i in {0..8}; do
		expect_between $((seen[i] / (i < 7 ? 1 : 2))) "$least" 1000 "thousandths of the clock's rate"
	done
}

what_cannot_be_counted_is_refused()
{
	local event six

	six=$(events dsu_0 bus_cycles{,,,,,})
	perf stat -x, -o counts -a -e "{$six,${PREFIX}_dsu_0/cycles/}" true || true
	if [[ $PMUX_MODEL == *dsu-120* ]]; then
		expect_match "$(<counts)" 'not supported.*/cycles/'
	else
		expect_eq "$(count_lines '^[1-9].*,100.00,' counts)" 7 "events of a full group"
	fi
	for event in "{$six,${PREFIX}_dsu_0/bus_cycles/}" "${PREFIX}_dsu_0/event=0x10011/" \
		"${PREFIX}_dsu_0/cycles/u" "{${PREFIX}_dsu_0/cycles/,${PREFIX}_dsu_0/event=0x10011/}"; do
		expect_match "$(perf stat -a -e "$event" true 2>&1 || true)" 'not supported|Invalid argument'
	done
	expect_match "$(perf record -a -c 1000 -e "${PREFIX}_dsu_0/cycles/" true 2>&1 || true)" \
		"doesn't support sampling|not supported"
}

# CPU 0 reads the first cluster and the memory controllers, and CPU 2 is the whole second cluster.
counts_go_on_through_hotplug()
{
	local list seen

	list=$(events dsu_0 l3d_cache),$(events dsu_1 l3d_cache)
	! has_dmc || list+=,$(both_dmcs clkdiv2_rdwr)
	read -ra seen < <(traffic "$list" "
		stream 2
		echo 0 >$CPUS/cpu0/online; echo 0 >$CPUS/cpu2/online
		stream 1
		echo 1 >$CPUS/cpu0/online; echo 1 >$CPUS/cpu2/online
		stream 2
		echo 0 >$CPUS/cpu1/online; echo 1 >$CPUS/cpu1/online")
	note "of $NR_LINES and twice $NR_LINES lines: ${seen[*]}"
	expect_lines "${seen[0]}" "$NR_LINES" "the first cluster"
	expect_lines "${seen[1]}" $((2 * NR_LINES)) "the second cluster"
	! has_dmc || expect_lines $((seen[2] + seen[3])) $((3 * NR_LINES)) "the memory controllers"
	overflows_lose_nothing # the interrupts have moved too
}

a_cluster_may_be_offline_at_load()
{
	rmmod armpmu_x
	echo 0 >"$CPUS"/cpu2/online
	insmod /armpmu_x.ko firmware_allows=dsu
	echo 1 >"$CPUS"/cpu2/online
	expect_eq "$(<"$PMUS"/"${PREFIX}"_dsu_1/cpumask)" 2
	expect_eq "$(rates "$(events dsu_1 bus_cycles)" sleep 5)" 1000 megahertz
}

dmc_interrupts()
{
	awk '/armpmu_x_dmc620/ { print $2 + $3 + $4 }' /proc/interrupts
}

# The controllers share an interrupt, and this one is bound second. Its last counter is left with
# an overflow, as after a kexec. The lab fails the run if the kernel finds that nobody cares.
a_stale_overflow_raises_no_storm()
{
	local flags=$((0x090c0a0c)) control=$((0x090c0b88)) value=$((0x090c0b98)) before

	before=$(dmc_interrupts)
	rmmod armpmu_x
	/busybox devmem "$value" 32 0xffffff00
	/busybox devmem "$control" 32 1
	/busybox devmem "$control" 32 0
	expect_eq "$(/busybox devmem "$flags")" 0x00000002 "the overflow flags"
	insmod /armpmu_x.ko firmware_allows=dsu
	expect_eq "$(dmc_interrupts)" "$before" interrupts
}

open_events_keep_the_module()
{
	expect_failure 'in use' perf stat -a -e "$(events dsu_1 cycles)" -- rmmod armpmu_x
	rmmod armpmu_x
	expect_eq "$(pmus)" ""
	insmod /armpmu_x.ko firmware_allows=dsu
}

whichever_driver_comes_first_keeps_the_unit()
{
	local ours=armpmu_x_dsu theirs=arm_dsu seconds=5

	# Linux's driver takes a DSU-110's counters for 32 bits wide, and so misses their wrap.
	[[ $PMUX_MODEL != *dsu-1[12]0* ]] || seconds=4
	! has_dmc || ours="armpmu_x_dmc620 $ours" theirs="arm_dmc620 $theirs"
	describe armpmu_x >ours
	expect_eq "$(rates "$(events dsu_0 bus_cycles)" \
		sh -c 'modprobe -a arm_dsu_pmu arm_dmc620_pmu && sleep 5')" 1000
	expect_eq "$(pmus)" "$ours"

	rmmod armpmu_x
	expect_eq "$(pmus)" "$theirs" "after the module has gone"
	describe arm | diff ours -
	insmod /armpmu_x.ko firmware_allows=dsu
	expect_eq "$(pmus)" "$theirs" "after it has come second"
	expect_match "$(pmux reg read -c 2 CLUSTERPMCR.N)" '= 6 '
	expect_failure 'rmmod arm_dsu_pmu' pmux reg write --force CLUSTERPMCR.E=0
	! has_dmc || expect_failure 'rmmod arm_dmc620_pmu' pmux reg write --force DMC1_CONTROL3=1
	expect_match "$(pmux selftest -c 0 dsu.width)" "SKIP Linux's own driver has the DSU"
	expect_eq "$(PREFIX=arm && rates "$(events dsu_0 bus_cycles)" sleep "$seconds")" 1000 \
		"Linux's count"
	rmmod arm_dsu_pmu arm_dmc620_pmu

	# The units now have no driver, so Linux's can come between a write and its restore.
	pmux reg write -c 0 CLUSTERPMSELR=0
	modprobe arm_dsu_pmu
	expect_failure 'rmmod arm_dsu_pmu' pmux reg write -c 0 CLUSTERPMCR.E=0
	expect_eq "$(PREFIX=arm && rates "$(events dsu_0 bus_cycles)" \
		sh -c "pmux reg restore >&2 && sleep $seconds")" 1000 "Linux's count, through the restore"
}

insmod /armpmu_x.ko firmware_allows=dsu
tests=(firmware_describes_the_units a_stream_shows_in_its_own_cluster)
! has_dmc || tests+=(a_stream_is_shared_between_the_controllers)
! has_dmc || [[ ! -e /dev/mem ]] || tests+=(a_stale_overflow_raises_no_storm)
tests+=(events_take_turns what_cannot_be_counted_is_refused counts_go_on_through_hotplug
	a_cluster_may_be_offline_at_load open_events_keep_the_module)
! modinfo arm_dsu_pmu &>/dev/null || tests+=(whichever_driver_comes_first_keeps_the_unit)
run_tests "${tests[@]}"
