# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Tests in bash, with TAP output. A script sources this file, defines a function for each test
# and ends with "run_tests FUNCTION...". Names given on its command line select among them.
#
# A test runs in an empty folder of its own, and fails at the first command that does.
# Its output is shown only if it fails.

KSFT_SKIP=4
WORKLOADS=$(realpath -m "${BASH_SOURCE[0]%/*}/../workloads")
export WORKLOADS
TAP_SELECTED=$*

fail()
{
	echo "$*" >&2
	exit 1
}

# End this test, saying what the machine lacks.
skip()
{
	echo "$*" >"$TAP_DIR/skip"
	exit 0
}

# End the whole script, before run_tests.
skip_all()
{
	printf 'TAP version 13\n1..0 # SKIP %s\n' "$*"
	exit $KSFT_SKIP
}

# A line that is shown even if the test passes.
note()
{
	echo "# $*" >&9
}

# expect_eq SEEN EXPECTED [WHAT]
expect_eq()
{
	[[ $1 == "$2" ]] || fail "${3:-value}: expected '$2', saw '$1'"
}

# expect_between SEEN LOW HIGH [WHAT]: decimals are allowed.
expect_between()
{
	awk -v seen="$1" -v low="$2" -v high="$3" \
		'BEGIN { exit !(seen ~ /^-?[0-9.]/ && seen + 0 >= low + 0 && seen + 0 <= high + 0) }' ||
		fail "${4:-value}: expected $2 to $3, saw '$1'"
}

# expect_match TEXT REGEX: some line matches.
expect_match()
{
	grep -Eq -- "$2" <<<"$1" || fail "expected a line that matches '$2' in:"$'\n'"$1"
}

# expect_failure REGEX COMMAND...: the command fails, and says so in these words.
expect_failure()
{
	local regex=$1 output
	shift

	if output=$("$@" 2>&1); then
		fail "expected '$*' to fail, but it printed:"$'\n'"$output"
	fi
	expect_match "$output" "$regex"
}

tap_run_one()
{
	local number=$1 name=$2 status

	TAP_DIR=$(mktemp -d)
	chmod 755 "$TAP_DIR"
	mkdir "$TAP_DIR/work"
	(
		cd "$TAP_DIR/work" || exit
		set -eE -o pipefail
		trap 'echo "line $LINENO: status $? from: $BASH_COMMAND" >&2' ERR
		"$name"
	) 9>&1 >"$TAP_DIR/log" 2>&1
	status=$?
	if [[ -e $TAP_DIR/skip ]]; then
		echo "ok $number $name # SKIP $(<"$TAP_DIR/skip")"
	elif ((status == 0)); then
		echo "ok $number $name"
	else
		sed 's/^/# /' "$TAP_DIR/log"
		echo "not ok $number $name"
		TAP_FAILED=1
	fi
	rm -rf "$TAP_DIR"
}

run_tests()
{
	local name number=0

	set +e
	TAP_FAILED=0
	# shellcheck disable=SC2086 # a list of names
	[[ -z $TAP_SELECTED ]] || set -- $TAP_SELECTED
	printf 'TAP version 13\n1..%d\n' $#
	for name; do
		tap_run_one $((++number)) "$name"
	done
	exit $TAP_FAILED
}
