#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The manual's examples of counting beyond the core. The page loads the drivers itself.
#
# machine: --smp 3 --icount --acpi --model dsu,dmc

# shellcheck source=selftests/board/lib/tap.sh
. "$BOARD/lib/tap.sh"
# shellcheck source=selftests/vm/tests/lib/examples.sh
. "${0%/*}/lib/examples.sh"

uncore()
{
	run_examples uncore.md
}

run_tests uncore
