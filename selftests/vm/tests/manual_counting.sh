#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The manual's examples of counting. The steady clock gives each event its turn.
#
# machine: --icount --smp 1

# shellcheck source=selftests/board/lib/tap.sh
. "$BOARD/lib/tap.sh"
# shellcheck source=selftests/vm/tests/lib/examples.sh
. "${0%/*}/lib/examples.sh"

insmod /armpmu_x.ko

counting()
{
	run_examples counting.md
}

abi()
{
	run_examples abi.md
}

from_perf()
{
	run_examples from-perf.md
}

security()
{
	run_examples security.md
}

run_tests counting abi from_perf security
