# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Linux's own drivers and perf, as the independent check of the model.

# shellcheck source=selftests/board/lib/tap.sh
. "$BOARD/lib/tap.sh"

PATH=$WORKLOADS:$PATH

# Each kernel gets the perf of its own release, or the oldest that the guest has.
case $PMUX_KERNEL in
latest) PERF=perf ;;
5.10 | 6.1) PERF=perf-6.1 ;;
*) PERF=perf-6.12 ;;
esac

perf()
{
	command $PERF "$@"
}

# record OPTION... -- COMMAND...
record()
{
	perf record -q -N -B --no-bpf-event "$@"
}

# counts EVENTS COMMAND...: the counts on one line. Addresses are fixed, so that runs repeat.
counts()
{
	local events=$1
	shift

	setarch -R $PERF stat -x, -o counts -e "$events" -- "$@"
	awk -F, '/^[^#]/ { printf "%s%s", space, $1; space = " " } END { print "" }' counts
}

# percent REGEX FILE: the share of the file's lines that match.
percent()
{
	awk -v regex="$1" '$0 ~ regex { hits++ } END { print 100 * hits / NR }' "$2"
}

# expect_split FILE: a line for each sample of the workload "split", with its function.
expect_split()
{
	grep -E 'hot_90|cold_10' "$1" >loops
	expect_between "$(percent hot_90 loops)" 89 91 "percent of samples in hot_90"
}
