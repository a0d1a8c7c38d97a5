#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# What a recording loses is stored, and the recorder and the report tell it in the same words.

# shellcheck source=selftests/board/lib/record.sh
. "${0%/*}/lib/record.sh"

PMU=inst_retired:u:$((100003 * SCALE))
# A fork and an exit for each thread, of 64 bytes each: three times what a CPU's ring holds.
THREADS=6000
RING_RECORDS=4096

quality()
{
	pmux report --json | jq -c ".quality | $1"
}

# expect_told REGEX: by the recorder, in the file "said", and in the same words by a report.
expect_told()
{
	expect_match "$(<said)" "^pmux: warning: $1"
	pmux report --folded >/dev/null 2>repeated
	expect_eq "$(grep '^pmux: warning' repeated)" "$(grep '^pmux: warning' said)" \
		"the report's warnings"
	pmux report >shown
	expect_eq "$(count_lines 'Lost +nothing' shown)" 0 "claims that nothing was lost"
}

a_stalled_pipe_loses_no_mappings()
{
	pmux record -c "$CPU" -e "$PMU" -o - -- \
		sh -c "churn $THREADS; split $((20 * SCALE)); touch finished" 2>said |
		{ await test -e finished; cat >pmux.data; }
	expect_between "$(rows sym | awk '$2 == "hot_90" { print $1 }')" 178 182 "samples in hot_90"
	expect_eq "$(quality '[.lost_side_records, .warnings]')" '[0,[]]' "losses and warnings"
}

is_zombie()
{
	grep -q '^State:.Z' "/proc/$(<child)/status"
}

# The recorder is stopped until its command is gone, so no record follows the loss.
mappings_lost_at_the_end_are_counted()
{
	local lost=$((2 * THREADS - RING_RECORDS))

	# On PREEMPT_RT the ring takes every task's records, so keep this shell's children off its CPU.
	taskset -pc 0 "$BASHPID"
	background pmux record -c "$CPU" -e "$PMU" -- \
		sh -c "echo \$\$ >child; kill -STOP \$PPID; churn $THREADS; split $SCALE" 2>said
	await test -s child
	await is_zombie
	kill -CONT $!
	wait $!
	expect_between "$(quality .lost_side_records)" "$lost" $((lost + 100)) "lost records"
	expect_told "Lost side records: $(quality .lost_side_records) "
	expect_match "$(<said)" '0 lost, 0 throttled; the warnings name other losses'

	need_perf
	expect_match "$(perf report -i pmux.data --stats)" 'LOST events: +1 '
}

a_disturbed_counter_is_stored()
{
	record -q -e "ld_spec:u:$((100003 * SCALE))" -- \
		sh -c "echo 'write PMEVTYPER0=0x71' | pmux reg run --force -c $CPU -"
	expect_eq "$(quality .disturbed_counters)" 1 "disturbed counters"
	expect_told "Disturbed counters: 1 .* of 'ld_spec:u:[0-9]+' on CPU $CPU,"
}

a_sound_recording_has_lost_nothing()
{
	record -e "$PMU" -- split "$SCALE"
	expect_eq "$(count_lines warning said)" 0 warnings
	expect_match "$(pmux report)" 'Lost +nothing$'
}

run_tests a_stalled_pipe_loses_no_mappings mappings_lost_at_the_end_are_counted \
	a_disturbed_counter_is_stored a_sound_recording_has_lost_nothing
