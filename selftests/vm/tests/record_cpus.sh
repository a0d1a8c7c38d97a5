#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Many busy CPUs at the default settings.
#
# By the host's clock, sampling at the default rate is all that an emulated CPU has time for.
#
# soak: --kernel 6.12 --smp 8 --icount
# soak: --kernel 6.12 --smp 16 --icount --direct --el2

# shellcheck source=selftests/board/lib/record.sh
. "$BOARD/lib/record.sh"

CPUS=$(nproc)

# everywhere MILLIONS: a line that keeps each CPU busy.
everywhere()
{
	echo "for cpu in \$(seq 0 $CPU); do taskset -c \$cpu split $1 & done; wait"
}

expect_each_cpu()
{
	expect_eq "$(rows cpu --symbol hot_90 | wc -l)" "$CPUS" "CPUs with samples"
}

no_samples_are_lost()
{
	pmux record -a -g -- sh -c "$(everywhere 20)" 2>said
	expect_eq "$(figure lost)" 0 "lost samples"
	expect_each_cpu
}

spe_has_no_gaps()
{
	local wanted=$((CPUS * 18000000 / (4096 * CPUS)))

	pmux record -a -e arm_spe// -- sh -c "$(everywhere 20)" 2>said
	expect_eq "$(figure gaps)" 0 gaps
	expect_between "$(rows sym | awk '$2 == "hot_90" { print $1 }')" \
		$((wanted * 97 / 100)) $((wanted * 103 / 100)) "records in hot_90"
	expect_each_cpu
}

insmod /armpmu_x.ko
run_tests no_samples_are_lost spe_has_no_gaps
