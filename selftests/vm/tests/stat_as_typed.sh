#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The lines that users of WindowsPerf and of perf type.
#
# machine:

# shellcheck source=selftests/board/lib/count.sh
. "$BOARD/lib/count.sh"

insmod /armpmu_x.ko

lookups()
{
	expect_match "$(pmux --version)" "armpmu_x [0-9]"
	expect_match "$(pmux list -v)" "ld_spec .*0x0*70"
	expect_match "$(pmux test)" neoverse-v3
	expect_match "$(pmux test)" "leaves BRBE trapped to EL2"
	expect_match "$(pmux man ld_spec)" "Number: +0x70"
	expect_match "$(pmux man ld_spec ipc imix neoverse-v2/backend_bound)" "backend_bound: metric \(neoverse-v2\)"
}

# They share the time, since they mostly wait.
windowsperf_lines()
{
	local pids=() pid

	pmux stat -e inst_spec,vfp_spec,ase_spec,ld_spec -c 0 --timeout 3 >events &
	pids+=($!)
	pmux stat -m imix -e l1i_cache -c 1 --timeout 10.5 >metrics &
	pids+=($!)
	pmux stat -m imix -c 1 -t -i 2 -n 3 --timeout 5 >timeline
	for pid in "${pids[@]}"; do
		wait "$pid"
	done
	expect_eq "$(grep -cE '^ *[0-9]+ +(inst|vfp|ase|ld)_spec' events)" 4
	expect_between "$(awk '/elapsed/ { print $1 }' events)" 3 10 seconds
	expect_match "$(<metrics)" "^ *[1-9][0-9]* +l1i_cache"
	expect_match "$(<metrics)" "[0-9] +load_percentage"
	expect_between "$(awk '/elapsed/ { print $1 }' metrics)" 10.5 20 seconds
	expect_match "$(head -1 timeline)" "^time,duration,inst_spec,dp_spec,.*,load_percentage,"
	expect_eq "$(wc -l <timeline)" 4 "the header and three rounds"
	expect_between "$(awk -F, 'END { print $1 }' timeline)" 18.9 30 "the last round's end"
}

perf_lines()
{
	local view

	view=$(pmux stat patterns mix 100000 2>&1 >/dev/null)
	expect_match "$view" "task-clock .*CPUs utilized"
	expect_match "$view" "instructions .*insn per cycle"
	expect_match "$(pmux stat -o - -d patterns mix 500000)" "L1-dcache-load-misses .*% of all L1-dcache"
	expect_match "$(pmux stat -o - -d -d patterns mix 500000)" "dTLB-load-misses"
	expect_match "$(pmux stat -o - -d -d -d patterns mix 500000)" "L1-dcache-prefetches"
}

discard_lines()
{
	neighbour patterns mix 100000000000
	background pmux record -e arm_spe/discard/ -a -N -B --no-bpf-event -o - >/dev/null
	await has_started 1
	expect_match "$(pmux stat -e SAMPLE_FEED_LD --timeout 1)" "^ *[1-9][0-9]* +SAMPLE_FEED_LD"
	kill -INT $!
	wait $!
	expect_match "$(pmux stat -e SAMPLE_FEED_LD --timeout 1)" "^ *0 +SAMPLE_FEED_LD"
	expect_match "$(pmux stat -e arm_spe/discard/,sample_feed_ld --timeout 1)" \
		"^ *[1-9][0-9]* +sample_feed_ld"
}

run_tests lookups windowsperf_lines perf_lines discard_lines
