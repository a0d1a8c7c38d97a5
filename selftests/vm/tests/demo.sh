#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# What "make demo" shows.
#
# machine: --kernel 6.12

# shellcheck source=selftests/board/lib/tap.sh
. "$BOARD/lib/tap.sh"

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
	expect_match "$(part 6)" '% .* struct order +price'
	expect_match "$(part 6)" '// cache line 1'
	expect_match "$(part 6)" '% .* 72 +8 +long int +price'
	expect_match "$(sed -n '/^## Three functions/,/^## /p' output)" '[6-9][0-9]\.[0-9] ±.* gather'
}

run_tests the_demo_shows_what_it_says
