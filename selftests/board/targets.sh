#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Choosing what to measure, and when: threads, cgroups, users, delays and the control channel.

# shellcheck source=selftests/board/lib/service.sh
. "${0%/*}/lib/service.sh"

LOADS=(-x ',' -o counts -e ld_spec:u)

one_thread_is_counted()
{
	local tid

	start_steps loads twww
	await_step
	tid=$(find "/proc/$!/task" -mindepth 1 -maxdepth 1 ! -name $! -printf %f)
	controlled stat "${LOADS[@]}" --tid "$tid"
	printf '\n\n\n\n\n\n' >&"$TO"
	wait "$PMUX_PID"
	expect_between "$(field ld_spec:u 1)" $((3 * STEP - 2)) $((SCALE == 1 ? 3 * STEP + 2 : 4 * STEP))
	expect_match "$(<said)" "in thread $tid on"
	expect_failure "there is no thread $tid" pmux stat --tid "$tid"
}

a_cgroup_has_its_descendants_and_what_moves_in()
{
	local pid

	make_cgroups
	start_steps loads wwwwww
	pid=$!
	controlled stat "${LOADS[@]}" -G "$GROUP"
	next_step
	echo "$pid" >"$GROUP_DIR/a/cgroup.procs"
	next_step
	echo "$pid" >"$GROUP_DIR/cgroup.procs"
	next_step
	echo "$pid" >"$GROUP_DIR/../cgroup.procs"
	next_step
	stop_pmux
	expect_loads 2
}

a_running_task_is_seen_to_move()
{
	local before

	need_cpus 2
	make_cgroups
	taskset -pc 0 "$BASHPID"
	neighbour split 0
	before=$!
	controlled stat -x, -o counts -e inst_retired:u,task-clock -G "$GROUP_DIR/a" -C "$CPU"
	echo "$before" >"$GROUP_DIR/a/cgroup.procs"
	sleep 0.5
	echo "$before" >"$GROUP_DIR/b/cgroup.procs"
	sleep 1
	stop_pmux
	# The CPU has nothing else to do, so no switch would have shown the moves.
	expect_near "$(field inst_retired:u 4)" "$(field task-clock 1) * 1e6" 20 "time on a counter"
}

each_cgroup_gets_its_own_count()
{
	local first

	make_cgroups
	start_whole_steps loads wwwwww
	first=$!
	echo "$first" >"$GROUP_DIR/a/cgroup.procs"
	controlled stat --json -o counts -e ld_spec:u --per-cgroup -G "$GROUP"
	next_step
	echo "$first" >"$GROUP_DIR/b/cgroup.procs"
	next_step
	next_step
	stop_pmux
	expect_eq "$(jq -r '[.cgroups[].cgroup] | join(" ")' counts)" "/$GROUP/a /$GROUP/b" cgroups
	expect_steps "$(jq '.cgroups[0].events[0].count' counts)" 1
	expect_steps "$(jq '.cgroups[1].events[0].count' counts)" 2
	expect_steps "$(jq '.events[0].count' counts)" 3
}

each_thread_of_the_machine_gets_its_own_count()
{
	pmux stat -q --json -o counts -e ld_spec:u -a --per-thread -- sh -c 'loads lll; loads l; :'
	expect_eq "$(jq -c '[.threads[] | select(.comm == "loads") | .events[0].count / 1e5 | round]' \
		     counts)" '[3,1]' "steps of each"
}

a_user_s_tasks_are_counted()
{
	local as_other=(setpriv --reuid 54321)

	cp "$WORKLOADS/loads" .
	start_whole_steps "${as_other[@]}" ./loads wwww
	controlled stat "${LOADS[@]}" -u 54321
	next_step
	loads lll
	next_step
	stop_pmux
	expect_loads 2
}

# samples_of_cgroup OPTION...: a neighbour outside it shares the CPU.
samples_of_cgroup()
{
	make_cgroups
	neighbour calls 100000
	controlled record -q -G "$GROUP" "$@"
	in_cgroup a taskset -c "$CPU" split $((10 * SCALE))
	stop_pmux
	expect_eq "$(rows comm | share '^calls$')" 0 "percent in the neighbour"
	expect_between "$(percent_of sym hot_90 --comm split)" 75 95 "percent in hot_90"
}

only_a_cgroup_is_sampled()
{
	samples_of_cgroup -e inst_retired:u
	expect_between "$(pmux report --json | jq '.events[0].period')" $((9 * SCALE))e6 \
		$((12 * SCALE))e6 instructions
}

spe_sees_only_a_cgroup()
{
	need_spe
	samples_of_cgroup -e arm_spe//u
}

a_removed_cgroup_ends_the_run_and_loses_nothing()
{
	make_cgroups
	start_whole_steps loads www
	echo $! >"$GROUP_DIR/a/cgroup.procs"
	controlled stat "${LOADS[@]}" -G "$GROUP/a"
	next_step
	kill -9 "${STARTED[0]}"
	await rmdir "$GROUP_DIR/a"
	wait "$PMUX_PID"
	expect_match "$(<said)" "cgroup '/$GROUP/a' was removed"
	expect_loads 1
	expect_failure "there is no cgroup '$GROUP/a'" pmux record -G "$GROUP/a"
}

only_the_enabled_steps_are_counted()
{
	start_steps loads wwwwwww
	controlled stat "${LOADS[@]}" -D -1 -p $!
	next_step
	tell enable
	next_step
	tell 'disable ld_spec:u'
	next_step
	tell ' Enable'$'\r'
	next_step
	next_step
	stop_pmux
	expect_loads 3
}

a_program_brackets_its_own_region()
{
	mkfifo ctl ack
	count -e inst_retired:u -D -1 --control fifo:ctl,ack -- region ctl ack
	expect_between "$(field inst_retired:u 1)" 2e6 2.01e6 instructions
	record -e inst_retired:u,page-faults:1 -D -1 --control fifo:ctl,ack -- region ctl ack
	pmux report --json >report.json
	expect_between "$(jq '.events[0].period' report.json)" 1.5e6 2.01e6 "sampled instructions"
	expect_between "$(jq '.events[1].period' report.json)" 0 5 "sampled page faults"
}

a_delay_skips_the_start()
{
	record -e inst_retired:u -D 3000 -- sh -c "loads lllll; sleep 4; exec split $((3 * SCALE))"
	expect_eq "$(rows comm | share '^loads$')" 0 "percent before the delay"
	expect_between "$(percent_of comm split)" 80 100 "percent after it"
}

a_dead_reader_of_the_channel_loses_nothing()
{
	local gone

	start_whole_steps loads wwww
	exec {gone}> >(:)
	wait $!
	background pmux stat "${LOADS[@]}" -D -1 -p "${STARTED[0]}" --control fd:3,4 2>said \
		3< <(echo nonsense; echo enable) 4>&"$gone"
	await grep -q 'channel is closed' said
	next_step
	kill -TERM $!
	wait $!
	expect_match "$(<said)" "'nonsense' is not a command"
	expect_match "$(<said)" 'nothing reads'
	expect_loads 1
}

repeats_give_the_spread_of_metrics()
{
	echo 1 >turn
	# shellcheck disable=SC2016 # for the other shell
	pmux stat -q --json -o counts -r 3 -m ipc -- sh -c 'read n <turn; echo $((n * 9)) >turn; split $n'
	expect_between "$(jq '.metrics[0].spread_percent' counts)" 0.001 100 "spread"
}

run_tests one_thread_is_counted a_cgroup_has_its_descendants_and_what_moves_in \
	a_running_task_is_seen_to_move each_cgroup_gets_its_own_count \
	each_thread_of_the_machine_gets_its_own_count a_user_s_tasks_are_counted \
	only_a_cgroup_is_sampled spe_sees_only_a_cgroup a_removed_cgroup_ends_the_run_and_loses_nothing \
	only_the_enabled_steps_are_counted a_program_brackets_its_own_region a_delay_skips_the_start \
	a_dead_reader_of_the_channel_loses_nothing repeats_give_the_spread_of_metrics
