#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The command lines that users of WindowsPerf and of perf bring with them work as typed.
#
# soak: --kernel latest --el2 --direct --acpi
# soak: --kernel 6.12 --el2

# shellcheck source=selftests/board/lib/record.sh
. "$BOARD/lib/record.sh"

version_names_both_halves()
{
	expect_match "$(pmux --version | xargs)" '^pmux ([0-9.]+) armpmu_x \1$'
}

lines_with_a_command()
{
	pmux record split 20 2>said
	expect_match "$(<said)" "sampling cycles \(4000 a second\) in 'split' and children on any CPU, user and kernel"
	expect_match "$(<said)" 'wrote pmux.data: [0-9]+ samples, [0-9]+ wake-ups, 0 lost, [0-9]+ throttled'
	expect_match "$(<said)" hot_90
	expect_match "$(pmux record -e ld_spec:100000 -c 1 --timeout 30 -- patterns mix 4000000 2>&1)" '% .* mix '
	# Twelve million loads, to outweigh the two million that a KASAN kernel adds in exec and exit.
	expect_between "$(samples 'select(.pc) | .cpu' | grep -cx 1)" 120 180 "samples on CPU 1"
	expect_eq "$(samples 'select(.pc) | .cpu' | sort -u)" 1 CPUs
	pmux record -c 1 -e arm_spe_0/load_filter=1/ --timeout 10 -- patterns mix 100000
	expect_eq "$(rows op | share load)" 100 "percent of loads"
}

memory_lines()
{
	pmux mem record -p -- patterns stream 1000000
	expect_eq "$(samples 'select(.sym == "stream" and .source == "DRAM") | .ticks and .pa' | sort -u)" true
	expect_match "$(pmux mem report -p --sort hw_dsrc --stdio)" DRAM
	expect_match "$(pmux script -D)" 'DATA-SOURCE 14'
	pmux mem record -q -t store --period 1024 -- patterns mix 10000
	# Elsewhere there are atomics, which pass as stores and are reported as loads.
	expect_eq "$(rows op --symbol mix | share store)" 100 "percent of stores"
	pmux mem record -q --ldlat 100 --all-user -- patterns stream 300000
	expect_eq "$(samples '.lat_total | values >= 100' | sort -u)" true
}

branch_lines()
{
	expect_match "$(pmux record -b route 2000000 2>&1)" 'branches \(100 a second\) with branch stacks'
	pmux record -b -e branches:freq=100 -- route 2000000
	expect_match "$(pmux report)" 'take_route.*take_route'
	pmux record -j u,call,return -m 8 -c 1 -e branches:period=100000,cycles -o FILE -- route 100000
	expect_eq "$(samples 'select(.sym == "take_route") | .branches | arrays | length' -i FILE | sort -u)" 64
}

discard_mode_feeds_the_counters()
{
	neighbour patterns mix 1000000000
	pmux record -e arm_spe/discard/ -a -N -B --no-bpf-event -o - >/dev/null 2>said &
	await grep -q sampling said
	pmux stat -e SAMPLE_FEED_LD --timeout 1 --json >counts
	kill $!
	wait $!
	expect_between "$(jq '.events[0].count' counts)" 50 1e9 SAMPLE_FEED_LD
	expect_match "$(<said)" 'discard mode for [0-9.]+ s, and wrote no records'
}

# Side by side, because each takes ten seconds.
lines_for_what_already_runs()
{
	local recorders=() pid

	mkdir cpu process spe
	background taskset -c 1 sh -c 'sleep 4; exec patterns mix 1000000'
	env -C process pmux sample -e ld_spec:100000 -c 1 --timeout 10 -p $! >process/hottest &
	recorders+=($!)
	env -C cpu pmux sample -e ld_spec:100000 -c 1 --timeout 10 >cpu/hottest &
	recorders+=($!)
	env -C spe pmux record -C 1 -d -e arm_spe_0/ts_enable=1,pa_enable=1,load_filter=1,store_filter=1,min_latency=1/ -- sleep 10 2>spe/hottest
	for pid in "${recorders[@]}"; do
		wait "$pid"
	done
	expect_eq "$(grep -lw mix ./*/hottest | wc -l)" 3 "recordings that found the loop"
}

mistakes_are_explained()
{
	expect_failure "for perf's sample period, use --period" pmux record -c 100000 true
	expect_failure '--inherit .* or --no-inherit' pmux record -i true
	expect_failure 'names no type of branch' pmux record -j u true
	expect_failure "'3' is not a power of two; try 2 or 4 pages" pmux record -m 3 true
	expect_failure 'too large' pmux record -m 4G true
	expect_failure 'not a ring size' pmux record -m 4x true
	expect_failure 'takes the size of a ring' pmux record -m lots true
	expect_failure 'ld_spec' pmux record -e ld_spek true
	expect_failure 'there is no process 999999' pmux sample -p 999999
	expect_failure 'SPE has a period and no frequency' pmux record -F 99 -e arm_spe// true
	expect_eq "$(ls)" '' "files left"
}

insmod /armpmu_x.ko firmware_allows=all
run_tests version_names_both_halves lines_with_a_command memory_lines branch_lines \
	discard_mode_feeds_the_counters lines_for_what_already_runs mistakes_are_explained
