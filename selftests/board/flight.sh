#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# A run that makes several recordings: --overwrite, --snapshot-at, --switch-output, and top.

# shellcheck source=selftests/board/lib/service.sh
. "${0%/*}/lib/service.sh"

expect_whole()
{
	pmux report --json -i "$1" >report.json
	expect_eq "$(jq '.quality | .truncated or .unfinished or .lost_side_records > 0' report.json)" \
		false "damage to $1"
}

expect_split()
{
	expect_whole "$1"
	expect_between "$(percent_of sym hot_90 --comm split -i "$1")" 70 100 "percent in hot_90, in $1"
}

nothing_is_written_until_a_snapshot()
{
	neighbour split 0
	controlled record --overwrite -e inst_retired:u -p $!
	sleep 1
	expect_eq "$(find ~ -name '*pmux.data*' -o -name .debug)" '' files
	kill -USR2 "$PMUX_PID"
	await test -e pmux.data.1
	tell snapshot
	expect_split pmux.data.2
	stop_pmux
	expect_eq "$(echo pmux.data*)" "pmux.data.1 pmux.data.2 pmux.data.3" files
	expect_split pmux.data.1
	expect_split pmux.data.3
	need_perf
	expect_match "$(perf report -i pmux.data.2 --stdio --sort sym 2>&1)" '[0-9]%.* hot_90'
}

spe_keeps_only_the_latest()
{
	need_spe
	record --overwrite -e arm_spe/period=4096/u -m 64K -- \
		sh -c "calls $((20 * SCALE)); exec split $((40 * SCALE))"
	expect_split pmux.data.1
	expect_eq "$(rows comm -i pmux.data.1 | share '^split$')" 100 "percent in the last program"
	expect_between "$(jq .quality.spe_records report.json)" 500 6000 records
	expect_eq "$(jq .quality.operations_seen report.json)" null "counts of the run"
}

a_call_ends_the_snapshot()
{
	local event

	for event in inst_retired:u arm_spe//u; do
		[[ $event != arm_spe* ]] || need_spe
		record --snapshot-at report_slow -e "$event" -- service 25
		rows sym -i pmux.data.1 >functions
		expect_whole pmux.data.1
		expect_between "$(share '^rebuild_index$' <functions)" 1 100 "percent in the spike"
		expect_eq "$(share '^apologize$' <functions)" 0 "percent after the call"
		expect_eq "$(samples .sym -i pmux.data.1 | tail -n 40 | count_lines rebuild_index |
			     awk '{ print ($1 > 0) }')" 1 "the spike comes last"
		expect_match "$(rows sym -i pmux.data.2)" apologize
	done
}

a_burst_of_calls_makes_few_files()
{
	record --snapshot-at hot_90 --switch-max-files 2 --timeout 6 -- split 0
	expect_between "$(count_lines '^pmux: wrote' said)" 2 8 snapshots
	expect_eq "$(find . -name 'pmux.data*' | wc -l)" 2 "files kept"
}

a_missing_function_is_named_before_anything_runs()
{
	expect_failure "no function 'hot_09'.*hot_90" pmux record --snapshot-at hot_09 -- split 1
	expect_failure "PATH:FUNCTION" pmux record --snapshot-at hot_90 -a
	expect_eq "$(ls)" '' files
}

switched_files_lose_nothing_between_them()
{
	local file total=0

	record -e inst_retired:u --switch-output=200ms -- \
		sh -c "split $((120 * SCALE)) & sleep 1; wait; split $((120 * SCALE)); sleep 0.5"
	expect_between "$(find . -name 'pmux.data.*' | wc -l)" 3 1000 files
	for file in pmux.data.*; do
		expect_whole "$file"
		total=$((total + $(jq '[.events[0].rows[] | select(.sym == "hot_90").period] | add // 0' \
				   report.json)))
	done
	expect_near "$total" "216e6 * $SCALE" 10 "instructions in hot_90"
	record --switch-output=100s -- true
	expect_eq "$(echo pmux.data.*[0-9])" pmux.data.1 "files after a shorter run"
	expect_whole pmux.data.3.old
}

files_are_switched_by_size_and_capped()
{
	need_spe
	record -e arm_spe/period=4096/u --switch-output 64K --switch-max-files 2 -m 64K --timeout 3 -- \
		split 0
	expect_match "$(<said)" 'wrote pmux.data.3: .*its full size'
	expect_eq "$(find . -name 'pmux.data*' | wc -l)" 2 "files kept"
	expect_split "$(find . -name 'pmux.data*' | sort -V | head -n 1)"
}

top_prints_rounds_into_a_pipe()
{
	neighbour split 0
	pmux top -p $! -d 1 -n 2 >rounds
	cat rounds
	expect_eq "$(count_lines '^pmux top at' rounds)" 2 rounds
	expect_eq "$(grep -A1 Share rounds | count_lines 'hot_90 +split')" 2 "rounds led by hot_90"
	expect_eq "$(count_lines $'\033' rounds)" 0 "lines with escapes"
	pmux top -q -C "$CPU" -d 0.5 | head -n 1
	expect_eq "$(ls)" rounds files
	need_spe
	expect_match "$(pmux top -e arm_spe// -p $! -d 1 -n 1 --rows 1)" hot_90
}

top_restores_the_terminal()
{
	command -v python3 >/dev/null || skip python "python3 is not installed"
	TERM=xterm python3 - <<-'END'
		import os, pty, signal, termios
		for ending in b"q", b"\x03", signal.SIGTERM, signal.SIGALRM, signal.SIGUSR1:
		    pid, terminal = pty.fork()
		    if not pid:
		        os.execvp("pmux", ["pmux", "top", "-d", "0.3"])
		    shown = b""
		    while b"samples of" not in shown:
		        shown += os.read(terminal, 4096)
		    assert not termios.tcgetattr(terminal)[3] & termios.ECHO
		    os.write(terminal, ending) if isinstance(ending, bytes) else os.kill(pid, ending)
		    while b"\033[?25h\033[?1049l" not in shown:
		        shown += os.read(terminal, 4096)
		    assert termios.tcgetattr(terminal)[3] & termios.ECHO, ending
		    status = os.waitpid(pid, 0)[1]
		    assert bool(status) == (ending in (signal.SIGALRM, signal.SIGUSR1)), (ending, status)
	END
}

run_tests nothing_is_written_until_a_snapshot spe_keeps_only_the_latest a_call_ends_the_snapshot \
	a_burst_of_calls_makes_few_files a_missing_function_is_named_before_anything_runs \
	switched_files_lose_nothing_between_them files_are_switched_by_size_and_capped \
	top_prints_rounds_into_a_pipe top_restores_the_terminal
