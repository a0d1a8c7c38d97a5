#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Where SPE is absent or blocked, record says why, and the PMU still samples.
#
# soak: --model no-spe
# machine: --el2 --model spe-owned
# soak: --el2 --kpti

# shellcheck source=selftests/board/lib/record.sh
. "$BOARD/lib/record.sh"

spe_is_refused_with_the_cause()
{
	local cause=kpti=off

	[[ $PMUX_MODEL != no-spe ]] || cause='SPE is not in this core'
	[[ $PMUX_MODEL != spe-owned ]] || cause=firmware
	expect_failure "$cause" pmux mem record -- touch ran
	expect_eq "$(ls)" '' "files left"
}

the_pmu_still_samples()
{
	record -q -e inst_retired:u:10007 -- split 5
	expect_between "$(rows sym | grep -E 'hot_90|cold_10' | share hot_90)" 87 93 "percent in hot_90"
}

insmod /armpmu_x.ko
run_tests spe_is_refused_with_the_cause the_pmu_still_samples
