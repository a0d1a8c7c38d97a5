#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Code that comes and goes during a recording: a JIT's, BPF programs and modules.
#
# machine: --kernel 6.12
# soak: --kernel 6.1
# soak: --kernel latest

# shellcheck source=selftests/board/lib/record.sh
. "$BOARD/lib/record.sh"

# expect_shares REGEX PERCENT...: of the samples in functions that match, those of each name.
expect_shares()
{
	rows sym --rows 0 >functions
	expect_match "$(<functions)" " ($1)\$"
	grep -E " ($1)\$" functions >named
	shift
	while (($#)); do
		expect_between "$(share "$1\$" <named)" $(($2 - 2)) $(($2 + 2)) "percent in $1"
		shift 2
	done
}

a_jitdump_travels_with_the_recording()
{
	for event in inst_retired:u:10007 arm_spe/ts_enable,jitter,period=8192/u; do
		record -e "$event" -- jit dump 1000
		rm jit-*.dump
		expect_shares 'first|second|third|\[JIT.*' first 17 second 33 third 50
		expect_match "$(pmux annotate third)" 'subs +x0, x0, #0x1'
	done
}

a_child_s_map_travels_too()
{
	record -q -e inst_retired:u:10007 -- jit map 1000
	rm /tmp/perf-*.map
	expect_shares 'first|second|\[JIT.*' first 33 second 67
}

# The shell becomes the JIT, which logs nothing in its map.
the_map_of_an_earlier_process_is_not_used()
{
	mkdir elsewhere
	# shellcheck disable=SC2016
	record -q -e inst_retired:u:10007 -- sh -c 'echo 0 ffffffffffff stale >/tmp/perf-$$.map
		touch -d -1hour /tmp/perf-$$.map; cd elsewhere; ln -s /dev/zero jit-$$.dump
		exec jit dump 100'
	rows sym >named 2>warnings
	expect_between "$(share '^\[JIT' <named)" 50 100 "percent with no name"
	expect_match "$(<warnings)" 'ran generated code'
}

# start_recording PERIOD: record a shell that runs each line that is given to "tell".
start_recording()
{
	mkfifo lines
	background pmux record -q -C "$CPU" -e "inst_retired:k:$1" -- taskset -c "$CPU" sh lines
	RECORDER=$!
	exec 3>lines
	tell true
}

tell()
{
	rm -f told
	echo "$1; touch told" >&3
	await test -e told
}

stop_recording()
{
	echo exit >&3
	wait "$RECORDER"
}

# Load a program from outside the recording. $! holds it, and the file NAME has its id.
load_filter()
{
	local id=$1

	background filter load "$1" >"$id"
	await test -s "$id"
}

unload_filter()
{
	kill "$2"
	await sh -c "! grep -q 'bpf_prog_.*_$1' /proc/kallsyms"
}

bpf_programs_come_and_go()
{
	local early

	load_filter lasting
	load_filter early
	early=$!
	# QEMU runs these programs so fast that a tenth of this period may be throttled.
	start_recording 100003
	tell "filter run $(<early) 10000; filter run $(<lasting) 5000"
	unload_filter early "$early"
	load_filter brief
	tell "filter run $(<brief) 35000"
	unload_filter brief $!
	stop_recording
	expect_shares 'bpf_prog_.*|\[kernel.*' _early 20 _lasting 10 _brief 70
	expect_eq "$(rows dso | grep -F '[bpf]' | cut -d' ' -f1)" \
		"$(awk '/bpf_prog_.*_(early|lasting|brief)$/ { sum += $1 } END { print sum }' named)" "samples in [bpf]"
	expect_eq "$(perf report -D -i pmux.data | count_lines 'PERF_RECORD_KSYMBOL .*_brief$')" 2 \
		"records of its coming and going that perf reads"
}

a_module_comes_and_goes()
{
	mkdir merged
	start_recording 10007
	for _ in 1 2; do
		modprobe overlay
		tell "mount -t overlay -o lowerdir=/usr/bin:/usr/sbin none merged; ls -l merged >/dev/null"
		# The PLT has no symbol, and lies between the module's start and its first function.
		echo "$(awk '$1 == "overlay" { print $6 }' /proc/modules)" \
			"0x$(grep ' t ovl_' /proc/kallsyms | sort | sed -n '1s/ .*//p')" >>plt
		umount merged
		rmmod overlay
	done
	stop_recording
	rows sym --rows 0 --dso '[overlay]' >named
	samples 'select(.dso == "[overlay]" and .sym == null) | .pc' >nameless
	expect_eq "$(awk 'NR == FNR { from[NR] = $1 ""; to[NR] = $2 ""; next }
			  { for (i in from) if ($1 "" >= from[i] && $1 "" < to[i]) next; print }' plt nameless)" \
		"" "places outside the PLT that have no name"
	expect_between "$(grep -vF '[overlay]' named | share '^ovl_')" 90 100 "percent in ovl_*"
	expect_eq "$(count_lines ' ovl_lookup$' named)" 1 "rows of ovl_lookup"
}

insmod /armpmu_x.ko
run_tests a_jitdump_travels_with_the_recording a_child_s_map_travels_too \
	the_map_of_an_earlier_process_is_not_used bpf_programs_come_and_go a_module_comes_and_goes
