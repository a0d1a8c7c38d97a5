# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Bash completion. Commands, options and names are asked of pmux itself, so they are never stale.

# The commands, or subcommands, that "pmux ARGUMENT... --help" lists.
_pmux_commands()
{
	"$@" --help 2>/dev/null |
		sed -nE -e "s/^(Usage:)? +pmux ${2:-} (\[OPTIONS\] )?\[?([a-z|]+)([] ].*|$)/\3/p" \
			-e 's/^  ([a-z][a-z0-9-]*)( [^ ]+)*  .*/\1/p' | tr '|' '\n'
}

_pmux_options()
{
	"$@" --help 2>/dev/null | grep -oE '(^|[ [(])--[a-z][a-z0-9_-]*' | tr -d ' [('
}

_pmux_sort_keys()
{
	"$@" --help 2>/dev/null | sed -nE '/^Sort keys:/,/^$/s/^  [a-z]* +//p' | sed 's/(or //; s/)//'
}

# _pmux_names PMUX SECTIONS: the names in these parts of "pmux list".
_pmux_names()
{
	"$1" list --json 2>/dev/null |
		sed -nE "/^ \"($2)\": \[$/,/^ \]/s/.*\"name\": \"([[:alnum:]_.\/-]+)\".*/\1/p"
}

# _pmux_offer WORD CANDIDATES: complete the last item of a list such as cycles,{ld_spec,st_
_pmux_offer()
{
	local item=${1##*[,\{]}

	mapfile -t COMPREPLY < <(compgen -P "${1%"$item"}" -W "$2" -- "$item")
}

_pmux()
{
	local word=$2 previous=$3 command=("${1/#\~/$HOME}") i

	COMPREPLY=()
	for ((i = 1; i < COMP_CWORD; i++)); do
		[[ ${COMP_WORDS[i]} == -- ]] || continue
		((COMP_CWORD > i + 1)) || mapfile -t COMPREPLY < <(compgen -c -- "$word")
		return
	done
	((COMP_CWORD < 2)) || command+=("${COMP_WORDS[1]}")
	[[ $COMP_CWORD -lt 3 || "${COMP_WORDS[*]:1:2}" != @(mem *|reg *|c2c record) ]] ||
		command+=("${COMP_WORDS[2]}")

	case "${command[*]:1}:$previous:$word" in
	*:*:-*)
		_pmux_offer "$word" "$(_pmux_options "${command[@]}")" ;;
	:* | mem:* | reg:* | c2c:c2c:* | discover:discover:*)
		_pmux_offer "$word" "$(_pmux_commands "${command[@]}")" ;;
	top:-s:* | top:--sort:* | diff:-s:* | diff:--sort:*)
		_pmux_offer "$word" "$(_pmux_sort_keys "${command[0]}" report)" ;;
	*report:-s:* | *report:--sort:*)
		_pmux_offer "$word" "$(_pmux_sort_keys "${command[@]}")" ;;
	stat:-[mM]:* | record:-M:* | sample:-M:* | *:--metrics:*)
		_pmux_offer "$word" "$(_pmux_names "${command[0]}" 'metrics|groups')" ;;
	*:-e:* | *:--event:*)
		_pmux_offer "$word" "$(_pmux_names "${command[0]}" events)" ;;
	export:--format:*)
		_pmux_offer "$word" "$(_pmux_commands "${command[@]}")" ;;
	man:[!-]*)
		_pmux_offer "$word" "$(_pmux_names "${command[0]}" 'events|metrics|groups')" ;;
	esac
}

complete -o default -F _pmux pmux
