#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Small rings, with a reader that keeps up and with one that is stalled.

# shellcheck source=selftests/board/lib/record.sh
. "${0%/*}/lib/record.sh"

SAMPLE_BYTES=56

# The reader shares the command's CPU at a real-time priority, so it runs whenever it is woken.
record_promptly()
{
	taskset -c "$CPU" chrt --fifo 1 pmux record -c "$CPU" "$@" 2>said >/dev/null
	cat said
}

# expect_whole KEY: each sample has a later KEY than the last. Counts those of split's loops.
count_whole()
{
	pmux script --json | awk -v key="\"$1\": *" '
		!match($0, key "[0-9]+") { print "a torn record: " $0 >"/dev/stderr"; exit 1 }
		{ now = substr($0, RSTART, RLENGTH); sub(/.*: */, "", now) }
		now + 0 <= last { print "a repeated record: " $0 >"/dev/stderr"; exit 1 }
		{ last = now + 0; loops += /"(hot_90|cold_10)"/ }
		END { print loops }'
}

pmu_ring_wraps_100_times()
{
	local count=$((101 * PAGE_SIZE / SAMPLE_BYTES)) period=$((40000 * SCALE)) millions

	millions=$((count * period / 1000000 + 1))
	count=$((millions * 1000000 / period))
	record_promptly -m 1 -e "inst_retired:u:$period" -- chrt --other 0 split "$millions"
	expect_eq "$(figure lost) $(figure throttled)" "0 0" "lost and throttled"
	expect_between "$(count_whole time)" $((count - 2)) $((count + 2)) "samples in the loops"
}

spe_ring_wraps_100_times()
{
	local pages=4 period=$((1024 * SCALE)) millions count

	need_spe
	# No core's records are shorter than 32 bytes.
	millions=$((100 * pages * PAGE_SIZE * period / 32 / 1000000 + 1))
	record_promptly -m "$pages" -e "arm_spe/period=$period/u" -- chrt --other 0 split "$millions"
	expect_between "$(figure MB)" "$((100 * pages * PAGE_SIZE))e-6" 1e9 "MB of records"
	expect_eq "$(figure gaps)" 0 gaps
	# Silicon samples micro-operations, and those that it speculates.
	count=$((millions * 1000000 / period))
	if [[ ${PMUX_LAB-} ]]; then
		# For each million, the two functions also run about ten instructions outside their loops.
		expect_between "$(count_whole ticks)" $((count - 2)) \
			$((count + 2 + millions * 10 / period)) "records in the loops"
	else
		expect_between "$(count_whole ticks)" $((count / 2)) $((count * 2)) "records in the loops"
	fi
}

# stalling MILLIONS: a line that stops its parent for most of its work.
stalling()
{
	echo "kill -STOP \$PPID; split $1; kill -CONT \$PPID; sleep 0.3; calls $SCALE"
}

kept_and_lost_add_up_to_the_overflows()
{
	local period=$((100003 * SCALE)) line overflows

	line=$(stalling $((3 * PAGE_SIZE * period / SAMPLE_BYTES / 1000000)))
	overflows=$(pmux stat --json -c "$CPU" -e inst_retired:u -- sh -c "$line" |
		    jq ".events[0].count / $period | floor")
	record -m 1 -e "inst_retired:u:$period" -- sh -c "$line"
	expect_between "$(figure lost)" $((overflows / 2)) "$overflows" "lost samples"
	# Two runs of a shell differ by a few instructions, which can straddle an overflow.
	expect_between $(($(figure samples) + $(figure lost))) $((overflows - 1)) $((overflows + 1)) \
		"kept and lost"
	expect_match "$(<said)" "$(figure lost) of $(($(figure samples) + $(figure lost))) samples were lost"
	expect_eq "$(samples '.pc // empty' | wc -l)" "$(figure samples)" "samples in the file"
	expect_match "$(pmux report 2>&1)" "$(figure lost).* lost|[Ll]ost.* $(figure lost)"
	pmux script | grep -Eio 'hot_90|lost|leaf' | uniq | xargs >order
	expect_match "$(<order)" 'hot_90 (lost|LOST) leaf'
}

a_gap_in_spe_is_reported()
{
	need_spe
	record -m 4 -e "arm_spe/period=$((1024 * SCALE))/u" -- \
		sh -c "$(stalling $((PAGE_SIZE * SCALE / 1024)))"
	expect_between "$(figure gaps)" 1 1000 gaps
	expect_match "$(<said)" "Gaps: $(figure gaps) \(SPE stood still for lack of room"
	expect_match "$(<said)" 'Dead time: .*[0-9.]+ ms with SPE paused'
	pmux report >shown 2>&1
	expect_match "$(<shown)" '[1-9][0-9]* gap|[Gg]aps.* [1-9]'
	expect_match "$(<shown)" leaf
	count_whole ticks
}

run_tests pmu_ring_wraps_100_times spe_ring_wraps_100_times kept_and_lost_add_up_to_the_overflows \
	a_gap_in_spe_is_reported
