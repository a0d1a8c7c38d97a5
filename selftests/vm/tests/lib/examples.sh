# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Run the examples of a page of the manual. For tests that use tap.sh.
#
# An example is a line "$ COMMAND" in a block fenced as "console", and the output shown below it.
# The command must succeed, unless an error is shown, and must print each line that is shown,
# whatever its numbers and spacing. "..." stands for lines that are left out.

example_shape()
{
	LC_ALL=C sed -E -e 's/█|·//g' -e 's|[KMG]/sec|/sec|' \
		-e 's/0x[0-9a-f]+|[0-9a-f]{8,}|-?[0-9][0-9,]*(\.[0-9]+)?/0/g' \
		-e 's/[[:space:]]+/ /g' -e 's/^ | $//g' -e '/^(\.\.\.)?$/d'
}

# run_example COMMAND SHOWN
run_example()
{
	local output missing failed=0 should_fail=0

	output=$(PATH=$WORKLOADS:$PATH bash -o pipefail -c "$1" 2>&1 </dev/null) || failed=1
	[[ $2 != *"pmux: error"* ]] || should_fail=1
	((failed == should_fail)) || fail "'$1' did not end as shown:"$'\n'"$output"
	[[ $2 ]] || return 0
	missing=$(example_shape <<<"$2" | grep -Fxvf <(example_shape <<<"$output")) || return 0
	fail "'$1' did not print:"$'\n'"$missing"$'\n'"but:"$'\n'"$output"
}

# run_examples PAGE: such as counting.md. All run in the current folder, with workloads on the PATH.
run_examples()
{
	local line command='' shown='' inside='' count=0

	while IFS= read -r line; do
		if [[ ! $inside ]]; then
			[[ $line != '```console' ]] || inside=1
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
}
