#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Samples from NMIs that arrive in the middle of a context switch.
#
# soak: --kernel debug --el2 --nmi

# shellcheck source=selftests/board/lib/count.sh
. "$BOARD/lib/count.sh"

# Two programs that take turns on $CPU. Their stacks and their code are at the same addresses.
# Entering and leaving an NMI is counted, so the period must be well above what that takes here.
two_programs()
{
	background taskset -c "$CPU" setarch -R pingpong 100000000
	await grep -qx pingpong "/proc/$!/comm"
	pmux record "$@" -g -e inst_retired:k:20011 -- \
		taskset -c "$CPU" setarch -R relay 1500 1 pair >/dev/null
	pmux report --folded --comm relay | grep ';__arm64_sys_sched_yield;' >stacks
}

# A chain may lack its user part, but must not have a wrong one.
expect_own_callers()
{
	local own='^relay;(_start;[^;]+;[^;]+;main;(run_pair[^;]*;)?[_a-z]*sched_yield;)?el0t_64_sync'

	expect_match "$(<stacks)" ';main;.*;__schedule;'
	expect_eq "$(grep -Ev "$own" stacks || true)" "" "stacks with other callers"
}

a_cpu_s_samples_have_their_own_task_s_callers()
{
	two_programs -C "$CPU"
	expect_own_callers
}

a_task_s_samples_have_its_own_callers()
{
	two_programs
	expect_own_callers
	expect_eq "$(rows comm | count_lines pingpong)" 0 "rows of the other program"
}

insmod /armpmu_x.ko
run_tests a_cpu_s_samples_have_their_own_task_s_callers a_task_s_samples_have_its_own_callers
