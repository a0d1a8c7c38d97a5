#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The kernel's driver seems to put each event on another counter than it says. Leased mode refuses.
#
# machine: --kernel 6.12 --model shifted-writes
# soak: --kernel 6.1 --model shifted-writes

# shellcheck source=selftests/board/lib/count.sh
. "$BOARD/lib/count.sh"

sessions_are_refused_and_direct_mode_is_named()
{
	expect_failure 'does not program its counters as leased mode needs' pmux stat true
	expect_failure 'for direct mode' pmux record true
}

insmod /armpmu_x.ko
run_tests sessions_are_refused_and_direct_mode_is_named
