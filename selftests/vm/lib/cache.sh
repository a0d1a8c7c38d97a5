# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# The lab's cache: folders that are built once, outside the checkout, and shared by all checkouts.

set -euo pipefail
shopt -s inherit_errexit

LAB=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
CHECKOUT=$(realpath "$LAB/../..")
PMUX_CACHE=$(realpath -m "${PMUX_CACHE:-$HOME/.cache/pmux}")
export PMUX_CACHE CHECKOUT

say()
{
	printf 'lab: %s\n' "$*" >&2
}

die()
{
	say "$@"
	exit 125
}

# The path of the lab's part NAME, which is built first if need be.
part()
{
	"$LAB/setup" "$1"
}

# cached NAME KEY COMMAND...
#
# Print the path of the folder that COMMAND, run inside it, fills. KEY is any text that covers
# the inputs: a new KEY makes a new folder. A build that was cut short starts again.
cached()
{
	local name=$1 key=$2 dir lock
	shift 2

	dir=$PMUX_CACHE/$name-$(sha256sum <<<"$key" | cut -c1-12)
	if [[ ! -e $dir/.done ]]; then
		mkdir -p "$PMUX_CACHE"
		flock "$PMUX_CACHE/host-packages.lock" "$CHECKOUT/selftests/host-packages" lab
		exec {lock}>"$dir.lock"
		flock -n "$lock" || { say "waiting for another build of $name"; flock "$lock"; }
		[[ -e $dir/.done ]] || fill_folder "$name" "$dir" "$@"
		exec {lock}>&-
	fi
	echo "$dir"
}

fill_folder()
{
	local name=$1 dir=$2 start=$SECONDS builder
	shift 2

	say "setting up $name (log: $dir.log)"
	rm -rf "$dir"
	mkdir "$dir"
	# A pipeline, so that the builder stays in the foreground and an interrupt reaches it.
	set +e
	(set -e; cd "$dir"; "$@") </dev/null 2>&1 | tee "$dir.log" | show_progress "$name"
	builder=${PIPESTATUS[0]}
	set -e
	if ((builder)); then
		tail -n 30 "$dir.log" >&2
		die "setting up $name failed; the whole log is $dir.log"
	fi
	touch "$dir/.done"
	say "$name is ready ($((SECONDS - start)) s)"
}

# Pass on one line of a build's output every so often.
show_progress()
{
	local line start=$SECONDS next=$((SECONDS + 15))

	while IFS= read -r line; do
		((SECONDS >= next)) || continue
		say "  $1, $((SECONDS - start)) s: ${line:0:70}"
		next=$((SECONDS + 15))
	done
}
