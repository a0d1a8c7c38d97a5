#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# On a KVM host, a guest's execution is left out, and its own PMU keeps counting.
#
# machine: --kernel 6.12 --el2
# soak: --kernel 6.12 --el2 --direct
# soak: --kernel 6.12 --el2 --append kvm-arm.mode=nvhe
# soak: --kernel 6.12 --el2 --append kvm-arm.mode=nvhe --direct
# soak: --kernel 6.1 --el2
# soak: --kernel latest --el2
# soak: --kernel debug --el2

# shellcheck source=selftests/board/lib/count.sh
. "$BOARD/lib/count.sh"

ROUNDS=40
# Of the guest's kernel, of the guest's user space, and of host_loop(): each makes this many.
LOADS=$((ROUNDS * STEP))
# More than the C library and the system calls add in user space.
OTHER_LOADS=50000

# The file "output" holds what the guest's PMU counted.
expect_guest_exact()
{
	local kernel user cycles

	read -r kernel user cycles <output
	expect_eq "$kernel $user" "$LOADS $LOADS" "the guest's own counts of loads"
	expect_between "$cycles" $((6 * LOADS)) $((7 * LOADS)) "the guest's own count of cycles"
}

expect_host_loads()
{
	expect_between "$(field "$1" 1)" "$LOADS" $((LOADS + OTHER_LOADS)) "the host's loads"
}

the_guest_counts_exactly_alone()
{
	need_leased
	kvm-guest "$ROUNDS" >output
	expect_guest_exact
}

perf_leaves_the_guest_out()
{
	need_leased
	perf stat -x, -o counts -e r70:uH -- kvm-guest "$ROUNDS" >output
	expect_host_loads r70:uH
}

stat_leaves_the_guest_out()
{
	count -e ld_spec:u -- kvm-guest "$ROUNDS" >output
	expect_host_loads ld_spec:u
	expect_eq "$(field ld_spec:u 8)" counted status

	count -C "$CPU" -e ld_spec:u -- taskset -c "$CPU" kvm-guest "$ROUNDS" >output
	expect_between "$(field ld_spec:u 1)" "$LOADS" $((LOADS * 3 / 2)) "loads on the CPU"
}

# A guest that ran with a counter on would get samples, at the place where KVM leaves it.
samples_leave_the_guest_out()
{
	local period=100003

	record -e "ld_spec:$period" -- kvm-guest "$ROUNDS"
	rows sym >functions
	cat functions
	expect_between "$(awk '$2 == "host_loop" { print $1 }' functions)" $((ROUNDS * 3 / 4)) \
		$((ROUNDS * 5 / 4)) "samples in host_loop"
	expect_between "$(awk '$2 ~ /^kvm_arch_vcpu_ioctl_run/ { n += $1 } END { print n + 0 }' \
			  functions)" 0 $((ROUNDS / 2)) "samples where KVM leaves the guest"
}

# The guest's code is at 1 MiB, where the host has none.
spe_leaves_the_guest_out()
{
	local period=4096

	record -e "arm_spe/period=$period,load_filter=1/" -- kvm-guest "$ROUNDS"
	samples '"\(.pc) \(.sym)"' >places
	expect_eq "$(count_lines '^0x0*10[0-9a-f]{4} ' places)" 0 "records of the guest"
	expect_between "$(count_lines ' host_loop$' places)" $((LOADS * 8 / 10 / period)) \
		$((LOADS * 12 / 10 / period)) "records in host_loop"
}

the_guest_counts_exactly_beside_stat()
{
	local options

	need_leased
	for options in -d -a "-a -d"; do
		# shellcheck disable=SC2086 # several options
		count $options -- kvm-guest $ROUNDS >output
		expect_guest_exact
	done
}

the_guest_counts_exactly_beside_record()
{
	need_leased
	record -e cycles,arm_spe// -- kvm-guest "$ROUNDS"
	expect_guest_exact
}

insmod /armpmu_x.ko
run_tests the_guest_counts_exactly_alone perf_leaves_the_guest_out stat_leaves_the_guest_out \
	samples_leave_the_guest_out spe_leaves_the_guest_out the_guest_counts_exactly_beside_stat \
	the_guest_counts_exactly_beside_record
