#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The demo, and the examples in the manual's pages on recording.
#
# machine: --kernel 6.12

# shellcheck source=selftests/board/lib/tap.sh
. "$BOARD/lib/tap.sh"
# shellcheck source=selftests/vm/tests/lib/examples.sh
. "${0%/*}/lib/examples.sh"

# part N: what the demo printed under its Nth heading.
part()
{
	awk -v wanted="$1" '/^## / { seen++ } seen == wanted' output
}

the_demo_shows_what_it_says()
{
	"$PMUX_CHECKOUT/selftests/vm/guest/demo" | tee output
	expect_match "$(part 2)" '%.*(memcmp|strcoll|memchr)'
	expect_match "$(part 3)" '%.*(memcmp|strcoll|memchr)'
	expect_match "$(part 3)" 'L1 data cache'
	expect_match "$(part 4)" '[Ff]alse sharing'
	expect_match "$(part 4)" 'packed\.produced'
	expect_match "$(part 4)" 'packed\.consumed'
	expect_match "$(part 5)" 'No contended cache line'
}

the_examples_run()
{
	[[ -d /sys/module/armpmu_x ]] || insmod /armpmu_x.ko
	run_examples recording.md
	run_examples spe.md
	run_examples reports.md
}

run_tests the_demo_shows_what_it_says the_examples_run
