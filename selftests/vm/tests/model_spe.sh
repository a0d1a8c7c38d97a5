#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The model's SPE, under Linux's arm_spe_pmu and perf.
#
# soak: --kernel latest --el2 --direct --acpi
# machine: --kernel 6.1 --cpu n1 --direct
# soak: --kernel 6.12
# soak: --kernel 6.12 --el2 --acpi --cpu n1

# shellcheck source=selftests/vm/tests/lib/perf.sh
. "${0%/*}/lib/perf.sh"

# sample TERMS COMMAND...: record user space, and leave each record on one line of "records".
sample()
{
	local terms=$1
	shift

	record -e "arm_spe/jitter=1,$terms/u" -c 4096 -- "$@"
	perf report -D | awk '/^\.  000[0-9a-f][0-9a-f]+:/ && !/ PAD$/ {
		sub(/^[^:]*: +([0-9a-f][0-9a-f] )+ +/, "")
		printf "%s;%s", $0, /^(END|TS)/ ? "\n" : " "
	}' >records
	expect_between "$(wc -l <records)" 50 10000 records
}

# The buffer is an eighth of the data, so the driver must take its interrupts. perf shares the
# workload's CPU at a real-time priority, so that the workload waits while perf empties the buffer.
# On another CPU, perf can fall behind and lose most of the samples.
hot_functions_are_found()
{
	taskset -pc 0 "$BASHPID"
	record -r 1 -e arm_spe/ts_enable=1,jitter=1/u -c 4096 -m 8,16 -- split 40
	perf script --itrace=i1i -F comm,ip,sym >samples
	expect_split samples
	expect_between "$(awk '/arm_spe_pmu/ { for (i = 2; i <= NF; i++) n += $i } END { print n }' \
		/proc/interrupts)" 1 1000 "buffer interrupts"
}

kernel_samples_have_their_level()
{
	record -e arm_spe/ts_enable=1/k -c 4096 -- split 1
	perf report -D | grep ' PC 0x' >addresses
	expect_eq "$(percent "PC 0xff.* el$PMUX_EL ns=1" addresses)" 100 "percent at the kernel's level"
}

types_are_filtered()
{
	sample load_filter=1,store_filter=1,pa_enable=1 patterns mix 500000
	expect_eq "$(percent ' (LD|ST) .* VA 0x.* PA 0x' records)" 100 "percent of accesses"
	expect_between "$(percent ' LD ' records)" 54 66 "percent of loads"
	sample branch_filter=1,event_filter=0x80 patterns toss 1000000
	expect_eq "$(percent ' B .* TGT 0x.* MISPRED' records)" 100 "percent of mispredicted branches"
}

streaming_shows_dram()
{
	sample min_latency=150 patterns stream 600000
	expect_eq "$(percent ' LAT (1[5-9][0-9]|2[0-9][0-9]) TOT' records)" 100 "percent of slow ones"
	expect_between "$(percent 'DATA-SOURCE 14.* LLC-REFILL' records)" 95 100 "percent from DRAM"
}

false_sharing_shows_a_peer()
{
	sample load_filter=1 patterns shared 3000000
	expect_between "$(percent 'DATA-SOURCE 9' records)" 10 100 "percent from a peer"
	sample load_filter=1 patterns padded 3000000
	expect_between "$(percent 'DATA-SOURCE 9' records)" 0 1 "percent from a peer, padded"
}

# An N1 has none of these.
newer_filters_work()
{
	sample branch_filter=1,inv_event_filter=0x40 patterns toss 300000
	expect_eq "$(percent NOT-TAKEN records)" 0 "percent not taken"
	sample simd_filter=1 patterns mix 300000
	expect_eq "$(percent ' OTHER .*ASE' records)" 100 "percent of SIMD"
	sample load_filter=1,load_filter_mask=1,inv_data_src_filter=1 patterns stream 300000
	expect_eq "$(percent ' LD .*DATA-SOURCE [^0]' records)" 100 "percent of loads that miss"
}

modprobe arm_spe_pmu
tests=(hot_functions_are_found kernel_samples_have_their_level types_are_filtered
       streaming_shows_dram false_sharing_shows_a_peer)
[[ $PMUX_KERNEL != latest ]] || tests+=(newer_filters_work)
run_tests "${tests[@]}"
