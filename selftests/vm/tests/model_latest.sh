#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The model's BRBE and discard mode, which only the latest kernel's drivers know.
#
# soak: --kernel latest --el2
# soak: --kernel latest

# shellcheck source=selftests/vm/tests/lib/perf.sh
. "${0%/*}/lib/perf.sh"

# stack FILTER: the types in the last sample but nine, oldest first.
stack()
{
	record -j "$1" -e instructions:u -c 100003 -- route 400000 >/dev/null
	perf script -F brstack | tail -n 10 | awk 'NR == 1 {
		for (i = NF; i; i--) {
			split($i, part, "/")
			printf "%s ", part[7]
		}
	}'
}

branches_come_in_order()
{
	local types

	types=$(stack any,u,save_type)
	expect_eq "$(wc -w <<<"$types")" 64 "records in a stack"
	expect_match "$types" '(CALL RET IND_CALL RET UNCOND IND COND ){8}'
}

branches_are_filtered()
{
	expect_match "$(stack any_call,u,save_type)" '^(IND_CALL )?(CALL IND_CALL ){31,}(CALL )?$'
	expect_match "$(stack cond,u,save_type)" '^(COND ){64}$'
}

# The newest record is from before the overflow, not from its handler.
overflow_freezes_the_records()
{
	record -j any,u,k -e instructions:u -c 100003 -- patterns toss 1000000
	perf script -F brstacksym >stacks
	expect_between "$(percent '^ *toss[^ ]*/toss' stacks)" 90 100 "percent that end in the loop"
	expect_between "$(percent /M/ stacks)" 90 100 "percent with a misprediction"
}

discard_mode_only_counts()
{
	local events='{r4000,r4001,r812b,r812c}:u' population samples loads stores

	expect_eq "$(counts "$events" patterns mix 1000)" "0 0 0 0" "counts without SPE"
	record -e arm_spe/discard=1,jitter=1/u -c 1024 -a -- \
		perf stat -x, -o counts -e "$events" -- patterns mix 1000000
	read -r population samples loads stores < <(grep -o '^[0-9]*' counts | xargs)
	expect_between "$population" 13000000 13500000 SAMPLE_POP
	expect_between "$samples" $((population / 1024 - 20)) $((population / 1024 + 20)) SAMPLE_FEED
	expect_between $((1300 * loads / samples)) 280 320 "SAMPLE_FEED_LD for 100 turns"
	expect_between $((1300 * stores / samples)) 180 220 "SAMPLE_FEED_ST for 100 turns"
	perf report --stats >stats
	expect_eq "$(percent 'AUXTRACE events' stats)" 0 "SPE data in the file"
}

modprobe arm_spe_pmu
run_tests branches_come_in_order branches_are_filtered overflow_freezes_the_records \
	discard_mode_only_counts
