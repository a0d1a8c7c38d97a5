#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# A recording survives its recorder, its disk and its pipe, and is its owner's alone.
#
# machine: --kernel 6.12 --smp 4 --deep-idle
# soak: --kernel debug --smp 4 --deep-idle

# shellcheck source=selftests/board/lib/record.sh
. "$BOARD/lib/record.sh"

BOTH=(-e "inst_retired:u:200003,arm_spe/period=65536/u")

has_samples()
{
	pmux report -i "$1" | grep hot_90 >/dev/null
}

expect_readable()
{
	pmux report -i "$1" >shown 2>&1
	expect_match "$(<shown)" hot_90
	expect_match "$(<shown)" 'File +(unfinished|truncated)'
}

sigkill_leaves_what_was_flushed()
{
	neighbour split 0
	background pmux sample "${BOTH[@]}" -p $!
	await has_samples pmux.data
	sleep 0.6
	kill -9 $!
	wait $! || true
	expect_readable pmux.data
	expect_eq "$(pmux report --json | jq '[.events[] | select(.samples > 0)] | length')" 2 "events"
	expect_match "$(perf-6.12 script --itrace=i1i -F event,ip,sym -i pmux.data)" 'inst_retired.* hot_90'
	record -q "${BOTH[@]}" -- split 3
	has_samples pmux.data
}

a_full_disk_keeps_both_recordings()
{
	mkdir disk
	mount -t tmpfs -o size=400k none disk
	trap 'umount disk' EXIT
	record -q "${BOTH[@]}" -o disk/data -- split 3
	cp disk/data first
	expect_failure "cannot write to 'disk/data': No space left" \
		pmux record -m 8 -e arm_spe/period=1024/u -o disk/data -- split 0
	expect_readable disk/data
	cmp first disk/data.old

	cat /dev/zero >disk/filler || true
	cp disk/data second
	expect_failure 'No space left' pmux record -o disk/data -- touch ran
	cmp second disk/data
	cmp first disk/data.old
	[[ ! -e ran ]]
}

a_closed_pipe_ends_the_run()
{
	{ pmux record -m 8 -e arm_spe/period=1024/u -o - -- split 0 2>said || touch failed; } |
		head -c 100000 >piped
	[[ -e failed ]]
	expect_match "$(<said)" "cannot write to 'standard output': Broken pipe"
	expect_readable piped
	! pgrep split || fail "the command was left running"
}

a_pipe_carries_only_the_recording()
{
	pmux record "${BOTH[@]}" -o - -- sh -c 'echo noise; split 5' | pmux report -i - >shown
	expect_match "$(<shown)" hot_90
}

a_failed_run_keeps_the_previous_files()
{
	echo first >pmux.data.old
	echo second >pmux.data
	expect_failure 'cannot run' pmux record ./absent
	expect_failure 'event_filter' pmux record -e arm_spe/event_filter=1/ true
	expect_failure 'cannot create' pmux record -o absent/data true
	expect_eq "$(cat pmux.data* | xargs)" "second first"
	pmux record -q true
	expect_eq "$(<pmux.data.old)" second
}

an_interrupt_closes_the_file()
{
	set -m
	background pmux record "${BOTH[@]}" -- split 0 2>said
	await has_samples pmux.data
	kill -INT $!
	wait $! || expect_eq $? 130 status
	expect_match "$(<said)" 'wrote pmux.data'
	expect_match "$(<said)" hot_90
}

# With kernel names, though the user cannot read /proc/kallsyms.
sudos_caller_gets_a_private_file()
{
	umask 0
	SUDO_UID=1000 SUDO_GID=1000 pmux record -q -e inst_retired:20011 -- pingpong 200
	expect_eq "$(stat -c '%a %u %g' pmux.data)" "600 1000 1000"
	expect_match "$(setpriv --reuid 1000 --regid 1000 --clear-groups pmux report)" 'pipe_(read|write)|__schedule'
	expect_failure 'Permission denied' setpriv --reuid 65534 pmux report
}

insmod /armpmu_x.ko
run_tests sigkill_leaves_what_was_flushed a_full_disk_keeps_both_recordings \
	a_closed_pipe_ends_the_run a_pipe_carries_only_the_recording \
	a_failed_run_keeps_the_previous_files an_interrupt_closes_the_file \
	sudos_caller_gets_a_private_file
