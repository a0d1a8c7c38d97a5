#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# A fault on SPE's buffer ends SPE there, and loses nothing that came before it.
#
# soak: --kernel 6.12 --model spe-fault
# soak: --kernel debug --model spe-fault

# shellcheck source=selftests/board/lib/record.sh
. "$BOARD/lib/record.sh"

a_fault_is_reported()
{
	for _ in first second; do
		record -e arm_spe/jitter,period=1024/u -- split 10
		expect_match "$(<said)" "a buffer fault ended SPE on CPU $CPU \(PMBSR_EL1 is 0x900[2a]0007\)"
		expect_eq "$(figure MB)" 0.07 "MB before the fault"
		pmux report >shown 2>&1
		expect_match "$(<shown)" hot_90
		expect_eq "$(pmux report --json | jq -c '.quality | [.buffer_faults, .gaps]')" '[1,0]'
	done
}

insmod /armpmu_x.ko
run_tests a_fault_is_reported
