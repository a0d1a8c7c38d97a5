#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# What needs a steady clock: scaled counts, and the metrics that rest on them.
#
# machine: --icount --smp 1
# soak: --icount --smp 1 --direct --cpu n1

# shellcheck source=selftests/board/lib/count.sh
. "$BOARD/lib/count.sh"

insmod /armpmu_x.ko

# Three times more events than counters. Each is one for a turn of the loop.
multiplexed_counts_are_within_5_percent()
{
	local events=ld_spec:u,mem_access:u,l1d_cache:u,dp_spec:u,br_retired:u,l1d_tlb:u
	local seen status worst=0

	count -e "$events,$events,$events" -- loads "$(letters l 600)"
	expect_eq "$(wc -l <counts)" 18
	while IFS=, read -r seen _ _ _ _ _ _ status; do
		expect_eq "$status" scaled
		expect_near "$seen" "600 * $STEP" 5 count
		seen=$((seen - 600 * STEP))
		worst=$((${seen#-} > worst ? ${seen#-} : worst))
	done <counts
	note "the worst of 18 is off by $worst in $((600 * STEP))"
}

# In the model, this loop retires an instruction in each cycle.
topdown_of_a_loop_that_never_stalls()
{
	pmux stat --td-level 1 --all-user --json -- loads "$(letters l 100)" >result
	expect_eq "$(jq -r .topdown.largest result)" retiring
	expect_near "$(jq '.metrics[] | select(.name | startswith("retiring")).value' result)" 100 1 retiring
}

# Most of these cycles wait for DRAM, and they are more than a 32-bit counter holds.
counts_go_past_32_bits()
{
	count -e '{cycles:u,bus_cycles:u,stall_backend:u}' -- patterns stream 78000000
	expect_between "$(field bus_cycles:u 1)" $((1 << 32)) 1e11
	expect_eq "$(field bus_cycles:u 1)" "$(field cycles:u 1)" "the general counter's cycles"
	expect_between "$(field stall_backend:u 6)" 88 92 "percent of cycles idle: 51 of 57"
}

if [[ $PMUX_CPU == n1 ]]; then
	run_tests multiplexed_counts_are_within_5_percent counts_go_past_32_bits
fi
run_tests multiplexed_counts_are_within_5_percent topdown_of_a_loop_that_never_stalls
