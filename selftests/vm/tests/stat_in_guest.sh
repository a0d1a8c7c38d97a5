#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Under a hypervisor that hides the STALL_SLOT events, and under one that blocks them too.
#
# soak: --model hypervisor
# soak: --model hypervisor,no-slot-events

# shellcheck source=selftests/board/lib/count.sh
. "$BOARD/lib/count.sh"

WORK=(patterns stream 200000)
IN_VAIN="PMCEID hides the event, and it stayed at 0"

# The model has ten slots a cycle.
hidden_events_count()
{
	expect_eq "$(pmux test --json | jq '[.. | .slots? // empty] | length')" 0 "slots in PMMIR"
	count -e '{stall_slot:u,stall:u}' -- "${WORK[@]}"
	expect_between "$(field stall:u 1)" 1000 1e12 "stalled cycles"
	expect_eq "$(field stall_slot:u 1)" $((10 * $(field stall:u 1))) "stalled slots"
	record -e stall_slot:u:1000003 -- "${WORK[@]}"
	expect_between "$(figure samples)" 2 1e6 samples
}

top_down_works()
{
	count --all-user -m topdown_l1 -- "${WORK[@]}"
	expect_between "$(metric backend_bound)" 50 100 "percent bound by the back end"
}

blocked_events_are_named()
{
	count -e stall_slot:u -- "${WORK[@]}"
	expect_eq "$(field stall_slot:u 8)" "not supported" status
	expect_match "$(<said)" "stall_slot:u: $IN_VAIN"
	record -e stall_slot:u:1000003 -- "${WORK[@]}"
	expect_match "$(<said)" "stall_slot.*: $IN_VAIN"
}

top_down_gives_no_verdict()
{
	pmux stat --topdown --td-level 1 "${WORK[@]}" 2>said
	expect_match "$(<said)" "No verdict"
	expect_match "$(<said)" "top-down needs stall_slot.*: $IN_VAIN"
}

insmod /armpmu_x.ko
if [[ $PMUX_MODEL == *no-slot-events* ]]; then
	run_tests blocked_events_are_named top_down_gives_no_verdict
fi
run_tests hidden_events_count top_down_works
