#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# pmux reg, pmux selftest and pmux test, on the DSU and the DMC-620.
#
# machine: --smp 3 --icount --acpi --model dsu,dmc
# soak: --smp 3 --icount --acpi --model dsu-120,dmc
# soak: --smp 3 --icount --acpi --model dsu,dmc,lost-uncore-irq
# soak: --kernel debug --smp 3 --acpi --model dsu,dmc

# shellcheck source=selftests/vm/tests/lib/uncore.sh
. "${0%/*}/lib/uncore.sh"

PREFIX=armpmu_x

# value CPU NAME
value()
{
	echo $(($(pmux reg read --json -c "$1" "$2" | jq -r '.[0].value')))
}

test_names_the_units()
{
	pmux test >said
	expect_match "$(<said)" '^  DSU +2: armpmu_x_dsu_0 to armpmu_x_dsu_1$'
	expect_match "$(<said)" '^  DMC-620 +2: armpmu_x_dmc620_90c0 to armpmu_x_dmc620_90d0$'
	expect_match "$(<said)" '^  CMN +.*describes none$'
	expect_eq "$(pmux reg read --json -c 2 CLUSTERPMCEID0 CLUSTERPMCEID1 | jq -r '.[].events[].name' | sort)" \
		"$(ls "$PMUS"/armpmu_x_dsu_1/events)" "the events that a DSU declares"
}

the_self_tests_find_only_a_lost_interrupt()
{
	local failed=

	[[ $PMUX_MODEL != *lost-uncore-irq* ]] ||
		failed="cpu1 dsu.interrupt cpu1 dmc.interrupt cpu2 dsu.interrupt"
	pmux selftest -c 1,2 dsu dmc >results || [[ $failed ]] || fail "$(<results)"
	expect_match "$(<results)" '^1\.\.12$'
	expect_match "$(<results)" ' 0 skipped$'
	expect_eq "$(awk '/^not ok/ { print $4, $5 }' results | xargs)" "$failed" "failed tests"
}

a_cluster_shares_its_writes_until_restored()
{
	trap 'pmux reg restore' EXIT
	pmux reg dump -c 0 | grep CLUSTERPM >before
	pmux reg write -c 0 CLUSTERPMSELR=3 clusterpmxevtyper=l3d_cache CLUSTERPMXEVCNTR=77
	expect_eq "$(value 1 CLUSTERPMXEVTYPER) $(value 1 CLUSTERPMXEVCNTR)" "$((0x2b)) 77"
	expect_failure 'made on another CPU' pmux reg write -c 1 CLUSTERPMSELR=0
	pmux reg write -c 2 CLUSTERPMSELR=1
	pmux reg run -c 0 - <<<'write CLUSTERPMXEVCNTR=5 CLUSTERPMSELR=0'
	expect_eq "$(value 1 CLUSTERPMSELR) $(value 1 CLUSTERPMXEVCNTR)" "3 77" "after a script"
	expect_match "$(perf stat -a -e "$(events dsu_0 cycles)" true 2>&1 || true)" busy
	pmux reg restore
	pmux reg dump -c 0 | grep CLUSTERPM | diff before -
	expect_eq "$(rates "$(events dsu_0 bus_cycles)" sleep "$RATE_SECONDS")" 1000 megahertz
}

# The model would end the machine.
a_counter_that_is_not_there_is_not_touched()
{
	expect_failure 'line 2: .*selects a counter that this DSU does not have' \
		pmux reg run - <<<$'write CLUSTERPMSELR=6\nread CLUSTERPMXEVCNTR'
	expect_failure 'describes no DMC-620 number 2' pmux reg read DMC2_VALUE0
	expect_failure 'is not a register' pmux reg read DMC128_VALUE0
}

# The flag holds the shared line high, so the module must mask it until the restore.
an_overflow_by_hand_is_no_storm()
{
	trap 'pmux reg restore' EXIT
	pmux reg write dmc1_value4=0xffffff00 DMC1_CONTROL4.ENABLE=1
	sleep 0.1
	expect_eq "$(value 2 DMC1_OVERFLOW_CLKDIV2) $(value 2 DMC0_OVERFLOW_CLKDIV2)" "16 0" flags
	pmux reg restore
	expect_eq "$(value 0 DMC1_OVERFLOW_CLKDIV2) $(value 0 DMC1_CONTROL4)" "0 0" "after the restore"
	[[ $PMUX_MODEL == *lost-uncore-irq* ]] ||
		expect_eq "$(rates "$(events dmc620_90d0 clk_cycle_count)" sleep "$RATE_SECONDS")" \
			1600 megahertz
}

writes_end_when_their_cpu_goes_offline()
{
	local online=/sys/devices/system/cpu/cpu1/online

	pmux reg write -c 1 DMC0_MASKLO9=5
	echo 0 >"$online"
	expect_eq "$(value 0 DMC0_MASKLO9)" 0
	echo 1 >"$online"
	expect_match "$(pmux reg restore)" "restored nothing"
}

open_events_are_not_disturbed()
{
	expect_failure 'events are open' perf stat -a -e "$(events dmc620_90d0 clk_request)" -- \
		pmux reg write --force DMC0_CONTROL0=0
}

# ACPI lists them the other way round.
controllers_are_numbered_by_address()
{
	perf stat -o /dev/null -a -e "$(events dmc620_90d0 clk_request)" -- \
		pmux reg read -c 0 DMC0_CONTROL9.ENABLE DMC1_CONTROL9.ENABLE >values
	expect_eq "$(awk '{ print $3 }' values | xargs)" "0 1" "which one counts"
}

a_kernel_at_el1_reads_the_dsu_only_with_consent()
{
	trap 'echo dsu >$ALLOWS' EXIT
	echo none >"$ALLOWS"
	expect_failure firmware_allows=dsu pmux reg read CLUSTERPMCR
}

insmod /armpmu_x.ko firmware_allows=dsu
run_tests test_names_the_units \
	the_self_tests_find_only_a_lost_interrupt a_cluster_shares_its_writes_until_restored \
	a_counter_that_is_not_there_is_not_touched an_overflow_by_hand_is_no_storm \
	writes_end_when_their_cpu_goes_offline open_events_are_not_disturbed \
	controllers_are_numbered_by_address a_kernel_at_el1_reads_the_dsu_only_with_consent
