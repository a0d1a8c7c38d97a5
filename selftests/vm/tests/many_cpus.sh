#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# One thread visits each CPU of a large machine, and makes a known number of loads on each.
#
# soak: --kernel 6.12 --smp 64 --icount --el2
# soak: --kernel 6.12 --smp 64 --icount --direct --acpi

# shellcheck source=selftests/board/lib/count.sh
. "$BOARD/lib/count.sh"

# Neighbouring CPUs differ, so that a count on the wrong one shows.
steps_on()
{
	echo $(($1 % 3 + 1))
}

# The steps for "loads", which must start on CPU 0.
TOUR=l
for ((cpu = 1; cpu <= CPU; cpu++)); do
	TOUR+=m$(letters l "$(steps_on $cpu)" | cut -c2-)
done

# expect_on_each_cpu FILE EACH SLACK: each line is "COUNT CPU", with about EACH for each step.
expect_on_each_cpu()
{
	local count cpu wanted

	expect_eq "$(wc -l <"$1")" $((CPU + 1)) "CPUs with a count"
	while read -r count cpu; do
		wanted=$(($(steps_on "$cpu") * $2))
		expect_between "$count" $((wanted - $3)) $((wanted + $3)) "the count on CPU $cpu"
	done <"$1"
}

each_cpu_has_its_count()
{
	count -A -e ld_spec:u -- loads "$TOUR"
	awk -F, '/^CPU/ { print $2, substr($1, 4) }' counts >each
	expect_on_each_cpu each "$STEP" 0
}

each_cpu_has_its_samples()
{
	pmux record -e ld_spec:u:10000 -- loads "$TOUR" 2>said
	expect_eq "$(figure lost)" 0 "lost samples"
	rows cpu >each
	expect_on_each_cpu each $((STEP / 10000)) 1
}

# A step is three instructions for each load. One thread gets the shortest default period.
one_thread_gets_as_many_spe_records_as_anywhere()
{
	pmux record -e arm_spe//u -- loads "$TOUR" 2>said
	expect_eq "$(figure gaps)" 0 gaps
	rows cpu >each
	expect_on_each_cpu each $((3 * STEP / 16384)) 2
}

default_rings_fit_the_usual_limit()
{
	prlimit --memlock=$((8 << 20)) setpriv --bounding-set -ipc_lock \
		pmux record -g -e ld_spec:u:10000,arm_spe//u -- loads "$TOUR" 2>said
	expect_match "$(<said)" "to fit the limit on locked memory"
	expect_eq "$(figure lost)" 0 "lost samples"
}

taskset -pc 0 $$ >/dev/null
insmod /armpmu_x.ko
run_tests each_cpu_has_its_count each_cpu_has_its_samples \
	one_thread_gets_as_many_spe_records_as_anywhere default_rings_fit_the_usual_limit
