#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Without consent, nothing writes to a DSU, or reads one at EL1. Here that would end the machine.
#
# machine: --el2 --deep-idle --model trap-dsu
# soak: --acpi --direct --model trap-dsu,dmc

# shellcheck source=selftests/vm/tests/lib/uncore.sh
. "${0%/*}/lib/uncore.sh"

DSU=$PMUS/armpmu_x_dsu_0

hotplug()
{
	echo 0 >/sys/devices/system/cpu/cpu1/online
	echo 1 >/sys/devices/system/cpu/cpu1/online
}

it_is_left_alone()
{
	[[ ! -e $DSU ]]
	expect_match "$(pmux test --json | jq -r '.uncore[0] | "\(.unit) \(.code) \(.cure)"')" \
		'^DSU no-driver .*firmware_allows=dsu'
	if ((PMUX_EL == 2)); then
		expect_match "$(pmux reg read CLUSTERPMCR.N)" '= 6 '
		expect_match "$(pmux reg dump)" CLUSTERPMCEID1_EL1
	else
		expect_failure firmware_allows=dsu pmux reg read CLUSTERPMCR.N
		expect_eq "$(pmux reg dump | count_lines CLUSTERPM)" 0 "its registers in a dump"
	fi
	expect_failure firmware_allows=dsu pmux reg write --force CLUSTERPMCR.E=1
	expect_failure firmware_allows=dsu pmux reg probe CLUSTERPMCCNTR
	expect_failure firmware_allows=dsu pmux reg run - <<<'write CLUSTERPMSELR=0'
	expect_eq "$(pmux selftest -c 0 dsu | count_lines 'SKIP .*firmware_allows')" 4 "skipped tests"
	expect_match "$(pmux stat -a -e cycles sleep 0.1 2>&1)" '[1-9].* cycles'
	hotplug
}

# Consent binds the unit at once, but only an event would write to it.
consent_can_be_taken_back()
{
	echo brbe >"$ALLOWS"
	[[ ! -e $DSU ]]
	echo DSU >"$ALLOWS"
	expect_eq "$(<"$DSU"/associated_cpus)" 0-1
	hotplug
	echo none >"$ALLOWS"
	expect_match "$(perf stat -a -e armpmu_x_dsu_0/cycles/ true 2>&1 || true)" 'Access to|not supported'
	rmmod armpmu_x
}

insmod /armpmu_x.ko allow_impdef=1
tests=(it_is_left_alone)
((PMUX_EL == 1)) || tests+=(consent_can_be_taken_back)
run_tests "${tests[@]}"
