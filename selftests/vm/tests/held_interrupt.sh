#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# An older kernel's ACPI code takes the PMU's interrupt, even when the PMU's driver is off.
#
# machine: --kernel 6.1 --acpi --append initcall_blacklist=armv8_pmu_driver_init

# shellcheck source=selftests/board/lib/count.sh
. "$BOARD/lib/count.sh"

sessions_are_refused_and_the_cure_is_named()
{
	expect_failure 'initcall_blacklist=armv8_pmu_driver_init,arm_pmu_acpi_init' pmux stat true
	expect_failure "taken the PMU's interrupt" pmux record true
	expect_match "$(pmux test --json || true)" held-by-acpi
}

insmod /armpmu_x.ko
run_tests sessions_are_refused_and_the_cure_is_named
