#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Copies of the stack. perf unwinds ours, on cores that sign no return address, since it stops at a
# signed one. With pseudo-NMIs, the module makes its copies in an NMI.
#
# machine: --kernel 6.12 --append arm64.nopauth
# soak: --kernel debug --el2 --nmi --append arm64.nopauth
# soak: --kernel 6.1 --cpu n1

# shellcheck source=selftests/board/lib/stacks.sh
. "$BOARD/lib/stacks.sh"

perf_unwinds_our_copies()
{
	record -q --call-graph dwarf -e inst_retired:u:50021 -- stacks 10 shares
	perf script -i pmux.data --no-inline -F ip,sym | sed 's/(.*//' | awk -v RS= '$2 == "shop::spin" {
		for (i = 2; i <= NF; i += 2)
			printf "%s ", $i
		print ""
	}' >chains
	head -n 3 chains
	expect_between "$(percent '^shop::spin shop::parse shop::serve shares main ' chains)" 48 52 \
		"perf's percent by parse()"
}

# Exec, exit and context switches are where a task's memory is half there.
the_whole_machine_is_sampled_while_tasks_come_and_go()
{
	pmux record -q -a --call-graph dwarf -e inst_retired:50021 -- \
		sh -c 'for i in 1 2 3 4 5 6 7 8; do stacks 1 thread; done; pingpong 200'
	folded >all
	expect_match "$(<all)" ';worker;shares;shop::serve;shop::parse;'
	expect_match "$(<all)" ';main;.*el0_svc.*;vfs_write'
}

insmod /armpmu_x.ko
run_tests perf_unwinds_our_copies the_whole_machine_is_sampled_while_tasks_come_and_go
