#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The manual's pages for a new board, and its register scripts.
#
# machine: --el2

# shellcheck source=selftests/board/lib/tap.sh
. "$BOARD/lib/tap.sh"
# shellcheck source=selftests/vm/tests/lib/examples.sh
. "${0%/*}/lib/examples.sh"

# It loads the module, for those that follow too.
bring_up()
{
	run_examples bring-up.md
}

getting_started()
{
	run_examples getting-started.md
}

registers()
{
	run_examples registers.md
}

scripts()
{
	local script

	for script in ~root/examples/*.reg; do
		expect_match "$(pmux reg run "$script")" '^CPU 0: ([1-9]) of \1 expectations held'
	done
}

run_tests bring_up getting_started registers scripts
