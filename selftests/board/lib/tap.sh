# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Tests in bash, with TAP output. A script sources this file, defines a function for each test
# and ends with "run_tests FUNCTION...". Names given on its command line select among them.
#
# A test runs in an empty folder of its own, and fails at the first command that does, even
# one inside $(...) whose status bash would drop. Its output is shown only if it fails.

KSFT_SKIP=4
WORKLOADS=$(realpath -m "${BASH_SOURCE[0]%/*}/../workloads")
export WORKLOADS
TAP_SELECTED=$*

fail()
{
	echo "$*" >&2
	exit 1
}

# skip KEY REASON: end this test. KEY names what it needs, from the list in runner/skips.py.
skip()
{
	echo "[$1] $2" >"$TAP_DIR/skip"
	exit 0
}

# skip_all KEY REASON: end the whole script, before run_tests.
skip_all()
{
	printf 'TAP version 13\n1..0 # SKIP [%s] %s\n' "$1" "$2"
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

# expect_failure REGEX COMMAND...: the command fails, not by a signal, and says so in these words.
expect_failure()
{
	local regex=$1 output status=0
	shift

	output=$(trap - ERR; "$@" 2>&1) || status=$?
	((status && status <= 128)) || fail "expected '$*' to fail, but its status was $status:"$'\n'"$output"
	expect_match "$output" "$regex"
}

# count_lines REGEX [FILE]: as grep -c, for which a count of 0 would be a failure.
count_lines()
{
	grep -Ec -- "$@" || (($? == 1))
}

# tap_error STATUS LINE COMMAND: the ERR trap. Subshells inherit it, and leave a file that fails the
# test. A job that the test stops, or a writer whose reader has had enough, is no error of theirs.
tap_error()
{
	echo "line $2: status $1 from: $3" >&2
	case $(($1 - 128)) in
	2 | 9 | 13 | 15) ;; # SIGINT, SIGKILL, SIGPIPE, SIGTERM
	*) touch "$TAP_DIR/failed" ;;
	esac
}

tap_run_one()
{
	local number=$1 name=$2 status

	TAP_DIR=$(mktemp -d)
	chmod 755 "$TAP_DIR"
	mkdir "$TAP_DIR/work"
	(
		cd "$TAP_DIR/work" || exit
		# pmux and perf keep copies of programs in ~/.debug, under sudo in the caller's.
		export HOME=$TAP_DIR
		unset SUDO_UID DEBUGINFOD_URLS
		set -eE -o pipefail
		trap 'tap_error $? $LINENO "$BASH_COMMAND"' ERR
		"$name"
	) 9>&1 >"$TAP_DIR/log" 2>&1
	status=$?
	[[ ! -e $TAP_DIR/failed ]] || status=1
	if [[ $status == 0 && -e $TAP_DIR/skip ]]; then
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
