#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Known answers on the kinds of machine that the board tests leave out.
#
# machine: --el2
# soak: --model n1-cpus=2
# soak: --direct --deep-idle --smp 4
# soak: --cpu n1

# shellcheck source=selftests/board/lib/count.sh
. "$BOARD/lib/count.sh"

insmod /armpmu_x.ko

exact_counts()
{
	"$BOARD/stat_exact.sh" n_loads_count_n a_task_that_migrates_and_forks_is_whole through_idle \
		through_hotplug
}

across_the_wrap()
{
	"$BOARD/raw" -t a_count_crosses_the_wrap -t a_sampled_count_crosses_the_wrap
}

registers()
{
	"$BOARD/reg.sh" every_register_is_read_or_refused
	pmux selftest --all
}

# Only the V3 has br_return_retired.
mixed_cores_add_up()
{
	expect_eq "$(pmux test --json | jq -c '[.cores[].name]')" '["neoverse-v3","neoverse-n1"]'
	count -e ld_spec:u,br_return_retired -- loads mmmmmm
	expect_loads 6
	expect_match "$(<said)" "leaves out CPUs 1"
	expect_match "$(pmux reg diff 0 1)" "^  .PartNum"
}

if [[ $PMUX_MODEL == n1-cpus* ]]; then
	run_tests exact_counts registers mixed_cores_add_up
fi
run_tests exact_counts across_the_wrap registers
