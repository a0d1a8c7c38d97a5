#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# What a user with little locked memory or no privilege gets, and what one can cost the others.
#
# machine: --kernel 6.12 --el2
# soak: --kernel 6.12 --direct --acpi
# soak: --kernel debug --el2

# shellcheck source=selftests/board/lib/count.sh
. "$BOARD/lib/count.sh"

# This leaves the module's 1 MiB for each CPU, and perf's kernel.perf_event_mlock_kb.
LIMITED=(prlimit --memlock=0 setpriv --bounding-set -ipc_lock)

expect_hottest()
{
	expect_match "$(rows sym | sed -n 1p)" " hot_90$"
}

default_rings_shrink_to_fit()
{
	"${LIMITED[@]}" pmux record -g -e inst_retired:u:100003 -- split 3 2>said
	expect_match "$(<said)" "ring of samples holds 512K, not 2048K"
	expect_hottest
	"${LIMITED[@]}" pmux record -e arm_spe//u -- split 3 2>said
	expect_match "$(<said)" "ring of SPE records holds 512K, not 4096K"
	expect_hottest
}

a_size_that_was_asked_for_is_kept()
{
	expect_failure "ulimit -l" "${LIMITED[@]}" pmux record -m 2M -- true
	"${LIMITED[@]}" pmux record --dry-run -g -m ,512K -e cycles,arm_spe// -- true 2>said
	expect_match "$(<said)" "ring of samples holds 256K"
	expect_eq "$(count_lines "ring of SPE" said)" 0 "notes of SPE's ring"
}

side_band_rings_shrink_too()
{
	local setting=/proc/sys/kernel/perf_event_mlock_kb before status=0

	before=$(<"$setting")
	echo 192 >"$setting"
	"${LIMITED[@]}" pmux record -e inst_retired:u:100003 -- split 3 || status=$?
	echo "$before" >"$setting"
	expect_eq "$status" 0 status
	expect_hottest
}

# The MiB that the kernel has ever allocated.
allocated()
{
	awk -v page="$PAGE_SIZE" '/^pgalloc_/ { n += $2 } END { print int(n * page / 2^20) }' /proc/vmstat
}

# The watcher is on pmux's CPU, so pmux gets no further while the lab's host holds that still.
an_allocation_can_be_killed()
{
	local before

	taskset -pc "$CPU" "$BASHPID"
	before=$(allocated)
	background nice -n 19 pmux record -C "$CPU" -m 256M
	while (($(allocated) - before < 48)); do
		sleep 0.01
	done
	kill -9 $!
	wait $! || true
	expect_between $(($(allocated) - before)) 48 200 "MiB allocated, of a ring of 256"
}

# locks COMMAND...: how often the module takes its global lock meanwhile.
locks()
{
	local address

	address=$(awk '$3 == "armpmu_x_hw_lock" { print $1 }' /proc/kallsyms)
	perf stat -a -x, -o counts -e "mem:0x$address:x" -- "$@" >output
	awk -F, '/^[0-9]/ { print $1 }' counts
}

a_query_takes_no_global_lock()
{
	expect_between "$(locks pmux stat -e cycles true)" 1 1000 "locks of a session"
	expect_eq "$(locks setpriv --reuid 1000 pmux man --json cpu_cycles)" 0 "locks of a query"
	# Only the module can tell this.
	expect_match "$(<output)" '"supported": *"yes"'
}

insmod /armpmu_x.ko
run_tests default_rings_shrink_to_fit a_size_that_was_asked_for_is_kept side_band_rings_shrink_too \
	an_allocation_can_be_killed a_query_takes_no_global_lock
