# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Run the examples of a page of the manual. For tests that use tap.sh.
#
# An example is a line "$ COMMAND" in a block fenced as "console", and the output shown below it.
# The command must succeed, unless an error is shown, and must print each line that is shown,
# whatever its numbers and spacing. The bytes of a packet in "script -D" count as one number.
# "..." stands for lines that are left out.
#
# Where the text relies on a number, a line "<!-- pin LOW HIGH REGEX -->" above the block holds it:
# the first number on the first line that matches is in that range, as shown and as printed.

example_shape()
{
	LC_ALL=C sed -E -e 's/█|·//g' -e 's|[KMG]/sec|/sec|' \
		-e 's/^(\.  [0-9a-f]{8}:)( +[0-9a-f]{2})+ /\1 0 /' \
		-e 's/0x[0-9a-f]+|[0-9a-f]{8,}|-?[0-9][0-9,]*(\.[0-9]+)?/0/g' \
		-e 's/[[:space:]]+/ /g' -e 's/^ | $//g' -e '/^(\.\.\.)?$/d'
}

# expect_pinned PIN TEXT WHAT
expect_pinned()
{
	local low high regex number

	read -r low high regex <<<"$1"
	number=$(grep -Em1 -- "$regex" <<<"$2" | grep -Eo '\b[0-9][0-9,]*(\.[0-9]+)?' | sed -n 1p)
	expect_between "${number//,/}" "$low" "$high" "$3 for '$regex'"
}

# run_example COMMAND SHOWN: it uses up those of PINS that match what is shown.
run_example()
{
	local output missing pin failed=0 should_fail=0

	output=$(trap - ERR; bash -o pipefail -c "$1" 2>&1 </dev/null) || failed=1
	[[ $2 != *"pmux: error"* ]] || should_fail=1
	((failed == should_fail)) || fail "'$1' did not end as shown:"$'\n'"$output"
	[[ $2 ]] || return 0
	missing=$(comm -23 <(example_shape <<<"$2" | sort -u) <(example_shape <<<"$output" | sort -u))
	[[ ! $missing ]] || fail "'$1' did not print:"$'\n'"$missing"$'\n'"but:"$'\n'"$output"
	for pin in "${!PINS[@]}"; do
		grep -Eq -- "${PINS[pin]#* * }" <<<"$2" || continue
		expect_pinned "${PINS[pin]}" "$2" "the number shown"
		expect_pinned "${PINS[pin]}" "$output" "the number that '$1' printed"
		unset 'PINS[pin]'
	done
}

# run_examples PAGE: such as counting.md. All run in the guest's home, as they would if typed.
run_examples()
{
	local line command='' shown='' inside='' count=0

	PINS=()
	cd ~root || exit
	while IFS= read -r line; do
		if [[ ! $inside ]]; then
			[[ $line != '```console' ]] || inside=1
			[[ ! $line =~ ^'<!-- pin '(.*)' -->'$ ]] || PINS+=("${BASH_REMATCH[1]}")
		elif [[ $command == *\\ ]]; then
			command+=$'\n'$line
		elif [[ $line == '$ '* || $line == '```' ]]; then
			[[ ! $command ]] || { run_example "$command" "$shown"; count=$((count + 1)); }
			command=${line:2} shown=''
			[[ $line != '```' ]] || command='' inside=''
		else
			shown+=$line$'\n'
		fi
	done <"$PMUX_CHECKOUT/Documentation/$1"
	((count)) || fail "$1 has no examples"
	((${#PINS[@]} == 0)) || fail "no example of $1 shows: ${PINS[*]}"
}
