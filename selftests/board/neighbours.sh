#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Leased mode beside perf: each must go on counting, and say how much of the time it did.

# shellcheck source=selftests/board/lib/count.sh
. "${0%/*}/lib/count.sh"

# More events than any core has counters, so that pmux wants them all.
GREEDY=ld_spec:u$(letters ,r8 31)
LONG=$(letters l 200)

need_neighbour()
{
	need_perf
	need_leased
}

# theirs N: of perf's line for its loads, the count (1) or the running percent (5).
theirs()
{
	awk -F, -v n="$1" '$3 ~ /^r70/ { print $n }' perf.txt
}

# perf_counts EVENTS CPU STEPS
perf_counts()
{
	taskset -c "$2" perf stat -x, -o perf.txt -e "$1" -- loads "$3"
	cat perf.txt >&2
}

# perf also counts what the C library loads in its own child.
expect_perf_whole()
{
	expect_between "$(theirs 1)" $(($1 * STEP)) $(($1 * STEP * 11 / 10)) "perf's loads"
	expect_eq "$(theirs 5)" 100.00 "perf's running percent"
}

# hog OPTION...: a session that wants every counter, until the test ends.
hog()
{
	background pmux stat -x, -o counts -e "$GREEDY" "$@"
	HOG=$!
	await has_started 1
}

end_hog()
{
	kill -INT "$HOG"
	wait "$HOG" || (($? == 130))
	cat counts >&2
}

another_cpu_is_left_alone()
{
	need_neighbour
	need_cpus 2
	start_steps taskset -c 0 pmux stat -x, -o counts -e "$GREEDY" -- loads lwl
	perf_counts r70:u "$CPU" lllll
	expect_perf_whole 5
	perf record -q -N -o perf.data -e r70:u -c "$STEP" -- taskset -c "$CPU" loads "$(letters l 20)"
	expect_between "$(perf script -F ip | wc -l)" 20 30 "perf's samples"
}

a_launcher_that_chooses_a_cpu_frees_the_others()
{
	need_neighbour
	need_cpus 2
	start_steps pmux stat -x, -o counts -e "$GREEDY" -- taskset -c 0 loads lwl
	perf_counts r70:u "$CPU" lllll
	expect_perf_whole 5
}

a_target_that_leaves_its_cpus_is_whole()
{
	need_cpus 2
	taskset -c 0 pmux stat -x, -o counts -e ld_spec:u -- loads lmlmlml
	expect_loads 7
}

a_pinned_neighbour_keeps_counting()
{
	need_neighbour
	hog -C "$CPU"
	perf_counts r70:uD "$CPU" lslsl
	expect_perf_whole 5
	perf stat -x, -o perf.txt -C "$CPU" -e r70:uD -- taskset -c "$CPU" loads lslsl
	expect_eq "$(theirs 5)" 100.00 "the running percent of perf's CPU-wide event"
}

a_pinned_neighbour_outlives_a_session()
{
	need_neighbour
	start_steps taskset -c "$CPU" perf stat -x, -o perf.txt -e r70:uD -- loads lwlwll
	local perf=$!
	hog -C "$CPU"
	next_step
	end_hog
	release_step
	wait "$perf"
	expect_perf_whole 6
}

# perf itself would starve a task's events while CPU-wide ones fill the PMU.
# perf's estimate goes by time, so the run is long beside a stall of a virtual CPU.
a_tasks_events_get_a_share()
{
	need_neighbour
	hog -C "$CPU"
	perf_counts r70:u "$CPU" "$(letters "$LONG" $((12 * SCALE)))"
	expect_between "$(theirs 5)" 20 99 "perf's running percent"
	expect_between "$(theirs 1)" $((1200 * SCALE * STEP)) $((4800 * SCALE * STEP)) "perf's estimate"
}

a_sleeping_target_gives_way_and_is_whole()
{
	need_neighbour
	start_steps pmux stat -x, -o counts -c "$CPU" -e "{ld_spec:u$(letters ,r8:u 3)}" -- loads lwll
	local pmux=$!
	perf_counts "{r70:u$(letters ,r8:u 3)}" "$CPU" "$(letters "$LONG" $((3 * SCALE)))"
	expect_between "$(theirs 5)" 50 100 "perf's running percent"
	release_step
	wait "$pmux"
	expect_loads 4
}

# crowd COMMAND...: run it while perf wants every counter of $CPU.
crowd()
{
	perf stat -x, -o perf.txt -C "$CPU" -e "r70:u$(letters ,r8 31)" -- "$@"
}

a_shared_count_says_so()
{
	need_neighbour
	crowd pmux stat -x, -o counts -c "$CPU" -e ld_spec:u -- loads "$(letters "$LONG" $((5 * SCALE)))"
	cat counts perf.txt >&2
	expect_eq "$(field ld_spec:u 8)" scaled status
	expect_near "$(field ld_spec:u 1)" "1000 * $SCALE * $STEP" 50 "the estimate"
	expect_between "$(theirs 5)" 1 99 "perf's running percent"
}

a_shared_recording_says_so()
{
	need_neighbour
	crowd pmux record -c "$CPU" -- split $((100 * SCALE)) 2>said
	expect_match "$(<said)" 'Unsampled time: .*--exclusive keeps them'
	expect_match "$(pmux report)" 'Unsampled time +[0-9]'
	expect_between "$(pmux report --json | jq .quality.unsampled_time)" 1e6 1e12 "unsampled time"
	expect_match "$(rows sym | sed -n 1p)" hot_90
}

exclusive_keeps_the_counters()
{
	need_neighbour
	crowd pmux stat --exclusive -x, -o counts -c "$CPU" -e ld_spec:u -- loads "$LONG"
	expect_loads 200
	crowd pmux record --exclusive -c "$CPU" -- split $((20 * SCALE))
	expect_eq "$(pmux report --json | jq '.quality.unsampled_time // 0')" 0 "unsampled time"
}

run_tests another_cpu_is_left_alone a_launcher_that_chooses_a_cpu_frees_the_others \
	a_target_that_leaves_its_cpus_is_whole a_pinned_neighbour_keeps_counting \
	a_pinned_neighbour_outlives_a_session a_tasks_events_get_a_share \
	a_sleeping_target_gives_way_and_is_whole a_shared_count_says_so a_shared_recording_says_so \
	exclusive_keeps_the_counters
