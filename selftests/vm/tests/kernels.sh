#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Each unusual kernel is what its name says, and gives the known answers. "make soak" also runs
# the board tests on them.
#
# machine: --kernel backport
# machine: --kernel 5.10 --el2
# machine: --kernel rt --el2
# machine: --kernel 16k --el2
# soak: --kernel debug --el2 --nmi

# shellcheck source=selftests/board/lib/count.sh
. "$BOARD/lib/count.sh"

the_kernel_is_the_one_named()
{
	case $PMUX_KERNEL in
	backport) expect_match "$(uname -r)" '^5\.14\.' ;;
	5.10) expect_match "$(uname -r)" '^5\.10\.' ;;
	rt) expect_eq "$(</sys/kernel/realtime)" 1 ;;
	16k) expect_eq "$PAGE_SIZE" 16384 ;;
	debug) expect_match "$(dmesg)" 'PMU driver.*using NMIs' ;;
	esac
}

# A wrong numbering of the counters would lose the first, the last or the cycle counter.
every_counter_counts()
{
	local seen

	count -e "{cycles:u$(letters ,ld_spec:u 6)}" -- loads lll
	expect_eq "$(field ld_spec:u 1 | wc -l)" 6 counts
	for seen in $(field ld_spec:u 1); do
		expect_steps "$seen" 3
	done
	expect_between "$(field cycles:u 1)" $((3 * STEP)) $((300 * STEP)) cycles
}

the_selftest_passes()
{
	pmux selftest
}

insmod /armpmu_x.ko
run_tests the_kernel_is_the_one_named every_counter_counts the_selftest_passes
