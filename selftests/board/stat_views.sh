#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# What stat makes of its counts: figures, metrics, scaling, timelines and discard mode.

# shellcheck source=selftests/board/lib/count.sh
. "${0%/*}/lib/count.sh"

the_default_view()
{
	local name

	count -- patterns mix $((20000 * SCALE))
	for name in task-clock context-switches cpu-migrations page-faults cycles \
		    stalled-cycles-frontend stalled-cycles-backend instructions branches branch-misses; do
		expect_match "$(field "$name" 8)" '^(counted|scaled)$'
	done
	expect_near "$(field instructions 6)" "$(field instructions 1) / $(field cycles 1)" 0.01 IPC
	expect_near "$(field cycles 6)" "$(field cycles 1) / $(field task-clock 1) / 1e6" 0.01 GHz
	expect_near "$(field branch-misses 6)" \
		"100 * $(field branch-misses 1) / $(field branches 1)" 0.01 "percent of branches"
}

# Of a turn's 13 instructions, 3 load, 2 store and 2 are SIMD. Starting up adds under 3%.
the_mix_of_a_known_loop()
{
	count -m imix:u -- patterns mix $((500000 * SCALE))
	expect_near "$(metric load_percentage:u)" "300 / 13" $((SCALE == 1 ? 3 : 20)) loads
	expect_near "$(metric store_percentage:u)" "200 / 13" $((SCALE == 1 ? 3 : 20)) stores
	expect_near "$(metric simd_percentage:u)" "200 / 13" $((SCALE == 1 ? 3 : 20)) SIMD
}

a_group_that_cannot_fit_is_refused()
{
	expect_failure "needs 32 counters" pmux stat -e "{$(letters ld_spec, 31)st_spec}" true
}

an_event_that_the_core_lacks_is_not_0()
{
	# Nothing implements this number, and PMCEID says so.
	count -e r403f,ld_spec:u -- loads l
	expect_eq "$(field r403f 1),$(field r403f 8)" "<not supported>,not supported"
	expect_loads 1
}

the_commands_status_is_passed_on()
{
	local status=0

	count -e cycles -- sh -c 'exit 7' || status=$?
	expect_eq "$status" 7
	count -e cycles --timeout 0.2 -- sleep 1000
}

repeats_give_the_spread()
{
	count -r 3 -e ld_spec:u -- loads ll
	expect_steps "$(field ld_spec:u 1)" 2
	expect_between "$(field ld_spec:u 4 | tr -d %)" 0 $((SCALE == 1 ? 0 : 5)) spread
}

intervals_have_no_gaps()
{
	count -I 20 -e ld_spec:u -- loads "$(letters ls 10)"
	expect_between "$(wc -l <counts)" 2 1e6 intervals
	expect_steps "$(awk -F, '{ sum += $2 } END { print sum }' counts)" 20
}

# The sum of the rows so far is at least N. Each is flushed as its round ends.
timeline_reaches()
{
	(($(awk -F, 'NR > 1 { sum += $3 } END { print sum + 0 }' timeline.csv) >= $1))
}

a_timeline_is_flushed_each_round()
{
	start_steps pmux stat -t -I 100 -o timeline.csv -e ld_spec:u -- loads llwlllw
	await timeline_reaches $((2 * STEP))
	next_step
	await timeline_reaches $((6 * STEP))
	release_step
	wait $!
	expect_eq "$(head -1 timeline.csv)" time,duration,ld_spec:u,status,running_percent
	expect_steps "$(awk -F, 'NR > 1 { sum += $3 } END { print sum }' timeline.csv)" 7
}

an_interrupt_prints_what_was_counted()
{
	start_steps loads lwllw
	background pmux stat -x, -o counts -e ld_spec:u -p $!
	await has_started 1
	next_step
	kill -INT $!
	wait $!
	expect_loads 3
}

# A third of the loop's instructions are loads, and jitter keeps the samples from falling in step.
discard_mode_feeds_the_counters()
{
	need_discard
	count -c "$CPU" -e arm_spe/discard,jitter,period=4096/u,sample_feed_ld,sample_feed,sample_pop \
		-- loads "$(letters l 30)"
	expect_near "$(field sample_pop 1)" "90 * $STEP" $((SCALE == 1 ? 1 : 40)) population
	expect_near "$(field sample_feed 1)" "$(field sample_pop 1) / 4096" 5 samples
	expect_near "$(field sample_feed_ld 1)" "$(field sample_feed 1) / 3" $((SCALE == 1 ? 15 : 60)) \
		"sampled loads"
}

discard_mode_beside_stat_writes_nothing()
{
	local before

	need_discard
	background pmux record -e arm_spe/discard/ -a -o - >stream
	await has_started 1
	before=$(pmux reg read -c "$CPU" PMBPTR)
	count -c "$CPU" -e SAMPLE_FEED_LD -- loads "$(letters l $((10 * SCALE)))"
	expect_between "$(field SAMPLE_FEED_LD 1)" 10 1e12 "sampled loads"
	expect_match "$(pmux reg read -c "$CPU" PMBLIMITR.FM)" "= (0x)?2 "
	expect_eq "$(pmux reg read -c "$CPU" PMBPTR)" "$before" "the buffer's pointer"
	kill -INT $!
	wait $!
	expect_eq "$(pmux script --json -i stream 2>/dev/null | wc -l)" 0 records
}

without_spe_sample_events_are_0_and_say_why()
{
	need_spe
	count -c "$CPU" -e sample_pop,sample_feed_ld -- loads ll
	expect_eq "$(field sample_pop 1)" 0
	expect_match "$(field sample_feed_ld 1)" '^(0|<not supported>)$'
	expect_match "$(<said)" "sample_pop.*SPE"
	can -e arm_spe/discard/ ||
		expect_failure "no discard mode" pmux stat -e arm_spe/discard/,sample_pop true
}

run_tests the_default_view the_mix_of_a_known_loop a_group_that_cannot_fit_is_refused \
	an_event_that_the_core_lacks_is_not_0 the_commands_status_is_passed_on \
	repeats_give_the_spread intervals_have_no_gaps a_timeline_is_flushed_each_round \
	an_interrupt_prints_what_was_counted discard_mode_feeds_the_counters \
	discard_mode_beside_stat_writes_nothing without_spe_sample_events_are_0_and_say_why
