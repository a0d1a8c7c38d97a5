#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Counts with known answers, alone and beside whatever might spoil them.

# shellcheck source=selftests/board/lib/count.sh
. "${0%/*}/lib/count.sh"

n_loads_count_n()
{
	count -e ld_spec:u,r70:u,LD_SPEC:k,ld_spec -- loads lllll
	expect_loads 5
	expect_steps "$(field r70:u 1)" 5
	expect_between "$(field LD_SPEC:k 1)" 1000 1e12 "the kernel's loads"
	expect_between "$(field ld_spec 1)" $((5 * STEP + 1000)) 1e12 "loads at both levels"
}

a_group_agrees_with_itself()
{
	count -e '{ld_spec:u,ld_spec:k,ld_spec}' -- loads llsll
	expect_loads 5
	# The counters of a group start and stop a few instructions apart.
	expect_between $(($(field ld_spec 1) - $(field ld_spec:k 1) - $(field ld_spec:u 1))) \
		$((-2000 * SCALE)) $((2000 * SCALE)) "both levels, less each"
}

a_task_that_migrates_and_forks_is_whole()
{
	count -e ld_spec:u,cpu-migrations -- loads mfmfmm
	expect_loads $((1 + 2 * 2 + 3 * 4))
	expect_between "$(field cpu-migrations 1)" $(($(nproc) > 1 ? 6 : 0)) 1000 migrations
	count -e ld_spec:u --no-inherit -- loads mfmfmm
	expect_loads 6
}

each_thread_has_its_own()
{
	count -e ld_spec:u --per-thread -- loads lltsl
	mapfile -t rows < <(cut -d, -f2 counts)
	expect_eq ${#rows[@]} 2 threads
	expect_steps "${rows[0]}" 5
	expect_steps "${rows[1]}" 3
	pmux stat --json -e ld_spec:u --per-thread -- loads lltsl >result
	expect_steps "$(jq '.events[0].count' result)" 8 "the total"
}

each_cpu_has_its_own()
{
	need_cpus 2
	start_steps loads lwmlllw
	taskset -pc 0 $!
	local loads=$!
	background count -e ld_spec:u -A -p "$loads"
	await has_started 1
	next_step
	release_step
	wait $!
	expect_steps "$(awk -F, '$1 == "CPU0" { print $2 }' counts)" 1
	expect_steps "$(awk -F, '$1 == "CPU1" { print $2 }' counts)" 5
}

beside_a_busy_stranger()
{
	neighbour patterns mix 100000000000
	count -c "$CPU" -e ld_spec:u,context-switches -- loads "$(letters ls 10)"
	expect_loads 20
	expect_between "$(field context-switches 1)" 10 1e6 switches
}

through_idle()
{
	count -e ld_spec:u -- loads "$(letters sm 10)"
	expect_loads 20
}

# The workload's own CPU goes away under it, and it is back there in the end.
through_hotplug()
{
	local online=/sys/devices/system/cpu/cpu1/online

	need_cpus 2
	[[ -w $online ]] || skip hotplug "CPU 1 cannot go offline"
	start_steps pmux stat -x, -o counts -e ld_spec:u -- loads mwlwmmmml
	echo 0 >"$online"
	next_step
	echo 1 >"$online"
	release_step
	wait $!
	expect_loads 9
}

beside_perf()
{
	need_perf
	need_leased
	start_steps pmux stat --exclusive -x, -o counts -c "$CPU" -e ld_spec:u -- loads wlwlwl
	local pmux=$!
	background perf stat -C "$CPU" -x, -o perf.txt -e r70:u,cycles,r8,r71,r73,r74,r75,r1b -- \
		bash -c 'touch began; until [[ -e end ]]; do sleep 0.1; done'
	await test -e began
	next_step
	touch end
	wait $!
	next_step
	perf stat -x, -o perf.txt -e r70:u -- taskset -c "$CPU" loads ll
	release_step
	wait "$pmux"
	expect_loads 6
	expect_between "$(awk -F, '/r70/ { print $1 }' perf.txt)" $((2 * STEP)) 1e7 "perf's count"
}

perf_counts_the_same()
{
	need_perf
	need_leased
	count -e ld_spec:u,instructions:u -- loads lfml
	perf stat -x, -o perf.txt -e r70:u,instructions:u -- loads lfml
	expect_steps "$(awk -F, '/r70/ { print $1 }' perf.txt)" 7 "perf's loads"
	expect_loads 7
	expect_between "$(field instructions:u 1)" \
		"$(awk -F, '/instructions/ { print $1 * 0.999 }' perf.txt)" \
		"$(awk -F, '/instructions/ { print $1 * 1.001 }' perf.txt)" instructions
}

sessions_side_by_side()
{
	background pmux stat -x, -o all -a -e ld_spec:u,cycles
	await has_started 1
	count -e ld_spec:u,cycles -- loads lmlml
	kill -INT $!
	wait $!
	expect_loads 5
	expect_between "$(awk -F, '/ld_spec/ { print $1 }' all)" $((5 * STEP)) 1e15 "all CPUs' loads"
}

a_delay_leaves_out_the_start()
{
	count -e ld_spec:u --delay 60000 -- loads ll
	expect_eq "$(field ld_spec:u 8)" "not counted"
	start_steps pmux stat -x, -o counts -e ld_spec:u --delay $((SCALE == 1 ? 3000 : 300)) -- \
		loads lwll
	await has_started 1
	release_step
	wait $!
	expect_loads 3
}

a_reprogrammed_counter_is_disturbed()
{
	start_steps pmux stat -x, -o counts -c "$CPU" -e ld_spec:u -- loads lwl
	expect_failure "held by|is using" pmux reg write -c "$CPU" PMEVTYPER0=0x71
	pmux reg run --force -c "$CPU" - <<<"write PMEVTYPER0=0x71"
	release_step
	wait $!
	expect_eq "$(field ld_spec:u 8)" disturbed
}

# The loop has two million instructions, and the calls around it a few dozen.
the_example_program_counts_its_loop()
{
	count-loop >said
	expect_between "$(sed -n 's/ instructions$//p' said)" 2000000 2000200
	expect_match "$(<said)" '^[1-9][0-9]* cycles$'
}

run_tests n_loads_count_n a_group_agrees_with_itself a_task_that_migrates_and_forks_is_whole \
	each_thread_has_its_own each_cpu_has_its_own beside_a_busy_stranger through_idle \
	through_hotplug beside_perf perf_counts_the_same sessions_side_by_side \
	a_delay_leaves_out_the_start a_reprogrammed_counter_is_disturbed \
	the_example_program_counts_its_loop
