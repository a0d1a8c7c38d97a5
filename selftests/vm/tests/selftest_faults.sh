#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Each fault of the model is caught by the self-tests that are about it, and by no others.
#
# soak: --model stuck-bit,lost-spe-irq
# soak: --direct --model ignore-filter,lost-pmu-irq
# soak: --direct --model stuck-bit
# soak: --model ignore-filter
# soak: --model lost-pmu-irq
# soak: --direct --model lost-spe-irq

# shellcheck source=selftests/board/lib/tap.sh
. "$BOARD/lib/tap.sh"

declare -A CAUGHT_BY=(
	[stuck-bit]="pmu.width pmu.increment"
	[ignore-filter]="spe.type_filter spe.type_masks"
	[lost-pmu-irq]=pmu.interrupt
	[lost-spe-irq]=spe.interrupt
)
declare -A SHOWN_AS=(
	[stuck-bit]="PMEVCNTR2_EL0: bits .*: expected 0xffffffffffffffff, saw 0xffffffffffffff7f"
	[ignore-filter]="loads: others kept: expected 0, saw [1-9]"
	[lost-pmu-irq]="PMEVCNTR0_EL0: interrupts for an overflow: expected 1, saw 0"
	[lost-spe-irq]="interrupts for a full buffer: expected 1, saw 0"
)

the_right_tests_fail()
{
	local fault expected=()

	insmod /armpmu_x.ko
	! pmux selftest -c 1 --all >results || fail "all passed"
	for fault in ${PMUX_MODEL//,/ }; do
		expected+=("${CAUGHT_BY[$fault]}")
		expect_match "$(<results)" "^# WRONG: ${SHOWN_AS[$fault]}"
	done
	expect_match "$(<results)" "^# +PM[A-Z]+_EL. +0x"
	expect_eq "$(awk '/^not ok/ { print $5 }' results | sort | xargs)" \
		"$(xargs -n1 <<<"${expected[*]}" | sort | xargs)" "failed tests"
}

run_tests the_right_tests_fail
