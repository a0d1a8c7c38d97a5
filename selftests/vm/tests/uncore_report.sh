#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# pmux board-report on a machine that has DSUs and DMC-620s.
#
# soak: --smp 3 --icount --acpi --model dsu,dmc

# shellcheck source=selftests/vm/tests/lib/uncore.sh
. "${0%/*}/lib/uncore.sh"

the_report_has_the_units_and_not_their_addresses()
{
	pmux board-report -c 1,2 -o report
	expect_eq "$(jq -c .not_gathered report)" "[]"
	expect_eq "$(count_lines 'dmc620_90[cd]0' report)" 0 "names with an address"
	expect_eq "$(jq -r '.test.uncore[1].pmus[]' report | xargs)" \
		"armpmu_x_dmc620_(withheld) armpmu_x_dmc620_(withheld)"
	expect_eq "$(jq -r '.registers[] | select(.cpu == 2).name' report | grep CLUSTER | xargs)" \
		"CLUSTERPMCR_EL1 CLUSTERPMCEID0_EL1 CLUSTERPMCEID1_EL1"
	expect_eq "$(jq -r '.selftest[] | select(.name | test("^d.*width")) | .cpu, .name, .status' report | xargs)" \
		"1 dsu.width pass 1 dmc.width pass 2 dsu.width pass"
	expect_eq "$(jq '.selftest[] | select(.name | test("^d"))' report | count_lines withheld)" 0 \
		"masks that were taken for addresses"
	expect_eq "$(jq -r '.selftest[] | select(.status == "fail").name' report)" "" "failed tests"
	expect_eq "$(jq -r '.discover[].events[] | select(.verdict | IN("miscounts", "not-as-named")).name' report)" ""
}

insmod /armpmu_x.ko firmware_allows=dsu
run_tests the_report_has_the_units_and_not_their_addresses
