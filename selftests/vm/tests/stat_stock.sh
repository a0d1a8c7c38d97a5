#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# On Debian's own QEMU, whose PMU we did not write. With --icount, a cycle is an instruction.
#
# soak: --stock-qemu --icount --smp 1
# soak: --stock-qemu --icount --smp 1 --direct
# soak: --stock-qemu --icount --smp 1 --cpu cortex-a53
# soak: --stock-qemu --icount --smp 1 --cpu max --el2

# shellcheck source=selftests/board/lib/count.sh
. "$BOARD/lib/count.sh"

insmod /armpmu_x.ko

# A load comes with two other instructions.
cycles_and_instructions()
{
	count -e instructions:u,cycles:u,l1d_cache -- loads "$(letters l 100)"
	expect_near "$(field instructions:u 1)" "300 * $STEP" 0.1 instructions
	expect_near "$(field cycles:u 1)" "300 * $STEP" 0.1 cycles
	expect_eq "$(field l1d_cache 8)" "not supported"
}

registers()
{
	"$BOARD/reg.sh" every_register_is_read_or_refused
	pmux selftest pmu.width pmu.increment
}

run_tests cycles_and_instructions registers
