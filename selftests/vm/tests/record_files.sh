#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The ways in which records reach the file: compressed, straight from the ring, and from many readers.
#
# machine: --kernel 6.12 --smp 9 --direct --ext4
# soak: --kernel 16k --smp 9 --direct --ext4

# shellcheck source=selftests/board/lib/record.sh
. "$BOARD/lib/record.sh"

PMU=inst_retired:u:10007
SPE=arm_spe/jitter,period=2048/u

size_of()
{
	stat -c %s "$1"
}

each_perf_reads_a_compressed_file()
{
	local perf

	record -q -g -e "$PMU" -o plain -- split 10
	record -z -g -e "$PMU" -o packed -- split 10
	expect_match "$(<said)" 'compressed [0-9.]+ MB to [0-9.]+ MB'
	expect_between "$((100 * $(size_of packed) / $(size_of plain)))" 1 25 "percent of the size"
	expect_eq "$(pmux report -i packed --json | jq '.events[0].samples')" "$(figure samples)" \
		"the samples in the file"
	for perf in perf perf-6.12 perf-6.1; do
		expect_agreement "$perf" packed
	done
	record -q -z 19 -e "$PMU" -o - -- split 10
	expect_agreement perf output
}

a_compressed_file_names_the_kernel()
{
	record -q -z -e inst_retired:7001 -- dd if=/dev/zero of=/dev/null bs=64 count=20000 status=none
	expect_match "$(rows sym)" ' (read_zero|vfs_read|vfs_write)$'
}

spe_is_left_uncompressed_for_perf()
{
	local perf

	record -z -e "$SPE" -o spe -- split 5
	expect_match "$(<said)" "-z leaves SPE's records as they are"
	record -q -z --overwrite -e "$SPE" -o snapshot -- split 2
	for perf in perf perf-6.1; do
		expect_agreement "$perf" spe
		expect_agreement "$perf" snapshot.1
	done
}

has_many_samples()
{
	(($(pmux report --json | jq '.events[0].samples') > 3000))
}

a_killed_recorder_leaves_its_compressed_samples()
{
	background pmux record -q -z -e "$PMU" -- split 100000
	await has_many_samples
	pkill -9 -P $!
	kill -9 $!
	wait 2>/dev/null
	expect_agreement perf pmux.data
}

# The file "direct" gets the number of writes with O_DIRECT that succeeded.
record_to_disk()
{
	rm -f /var/tmp/data*
	strace -f -o calls --seccomp-bpf -e fcntl,write \
		pmux record -c "$CPU" -m 1M -e "$SPE" -o /var/tmp/data -- split 30 2>said
	expect_eq "$(figure gaps)" 0 gaps
	expect_agreement perf /var/tmp/data
	awk '/F_SETFL/ { direct = /O_DIRECT/ } direct && /write/ && $NF >= 65536 { n++ }
		END { print n + 0 }' calls >direct
}

spe_goes_straight_to_a_disk()
{
	record_to_disk
	expect_between "$(<direct)" 1 100 "direct writes"
	echo 3 >/proc/sys/vm/drop_caches
	expect_agreement perf-6.1 /var/tmp/data
}

a_slow_disk_is_tried_only_once()
{
	local group=/sys/fs/cgroup/slow

	echo +io >/sys/fs/cgroup/cgroup.subtree_control
	mkdir "$group"
	echo "$(mountpoint -d /var/tmp) wbps=1000000" >"$group"/io.max
	echo "$BASHPID" >"$group"/cgroup.procs
	record_to_disk
	expect_eq "$(<direct)" 1 "direct writes"
}

# CPUs 0 and 8 have different readers. The first fills the pipe, and then the second has its turn.
a_reader_does_not_wait_for_another()
{
	mkfifo pipe
	{ await test -e ended; cat; } <pipe >pmux.data &
	pmux record -m 64 -e inst_retired:u:20011 -o pipe -- sh -c \
		'taskset -c 0 split 100; taskset -c 8 split 200; touch ended' 2>said
	wait
	samples 'select(.cpu == 8) | .sym' >functions
	expect_between "$(count_lines hot_90 <functions)" 8900 9100 "samples in hot_90"
}

insmod /armpmu_x.ko
run_tests each_perf_reads_a_compressed_file a_compressed_file_names_the_kernel \
	spe_is_left_uncompressed_for_perf a_killed_recorder_leaves_its_compressed_samples \
	spe_goes_straight_to_a_disk a_slow_disk_is_tried_only_once a_reader_does_not_wait_for_another
