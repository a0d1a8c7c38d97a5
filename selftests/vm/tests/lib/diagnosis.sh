# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash

# shellcheck source=selftests/board/lib/count.sh
. "$BOARD/lib/count.sh"

# expect_problems "FEATURE:CODE ..." [PREFIX...]: all that "pmux test" finds.
expect_problems()
{
	"${@:2}" pmux test --json >survey
	expect_eq "$(jq -r '[.problems[] | "\(.feature):\(.code)"] | join(" ")' survey)" "$1" problems
}

# The command fails with the cause and the cure of the first of those problems.
expect_same_words()
{
	local words output

	words=$(jq -r '.problems[0] | "\(.cause)\n  \(.cure)"' survey)
	! output=$(trap - ERR; "$@" 2>&1) || fail "'$*' did not fail: $output"
	[[ $output == *"$words"* ]] || fail "expected '$words' from '$*', saw: $output"
}
