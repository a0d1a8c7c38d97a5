#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Whole stacks of a C++ program that has no frame pointers: record --call-graph dwarf.

# shellcheck source=selftests/board/lib/stacks.sh
. "${0%/*}/lib/stacks.sh"

EVENT=inst_retired:u:$((20011 * SCALE))
MAIN='^stacks;_start;.*;main'

incomplete_percent()
{
	pmux report --json | jq '100 * .quality.incomplete_chains / .quality.call_chains'
}

the_shares_of_calls_are_right()
{
	record -q --call-graph dwarf -e "$EVENT" -- stacks $((10 * SCALE)) shares
	expect_call_shares "$MAIN"
	expect_between "$(incomplete_percent)" 0 1 "percent of incomplete chains"
}

a_thread_s_copy_ends_with_its_stack()
{
	record --call-graph dwarf,64K -e "$EVENT" -- stacks $((10 * SCALE)) thread shares
	expect_call_shares "($MAIN|;worker)"
	expect_between "$(incomplete_percent)" 0 1 "percent of incomplete chains"
	expect_between $(($(stat -c %s pmux.data) / $(figure samples))) 1000 8000 "bytes a sample"
}

# The dynamic linker, which has frame pointers, runs for some 2 million instructions first.
frame_pointers_are_said_to_fall_short()
{
	record -q -g -e "$EVENT" -- stacks $((30 * SCALE)) shares
	expect_between "$(incomplete_percent)" 90 100 "percent of incomplete chains"
	expect_match "$(pmux report)" 'Call chains .*--call-graph dwarf'
}

a_signal_s_frame_leads_to_what_it_interrupted()
{
	record -q --call-graph dwarf,16K -e "$EVENT" -- stacks $((2 * SCALE)) signal
	expect_eq "$(folded | grep ';shop::spin$' |
		     share "$MAIN;in_a_handler;interrupted;__kernel_rt_sigreturn;handler;")" 100 \
		"percent of whole stacks"
}

every_instruction_of_a_call_has_its_callers()
{
	record -q --call-graph dwarf,2K -e "inst_retired:u:$((2003 * SCALE))" -- stacks $((3 * SCALE)) brief
	folded | grep -E 'brief|tell_time|clock_gettime|vdso' >calls
	cat calls
	expect_match "$(<calls)" ';tell_time;clock_gettime@plt$'
	expect_match "$(<calls)" ';tell_time;[a-z_]*clock_gettime[^;]*;(__kernel_clock_gettime|\[vdso)'
	expect_eq "$(share "$MAIN;brief(\$|;tell_time)" <calls)" 100 "percent of whole stacks"
}

# With this variable, each call of the C library is looked up anew.
the_dynamic_linker_has_its_callers()
{
	record -q --call-graph dwarf -e "$EVENT" -- env LD_BIND_NOT=1 stacks "$SCALE" brief
	expect_between "$(folded | grep -E 'tell_time;(ld-linux|_dl_)' | share "$MAIN;brief;tell_time;")" \
		99 100 "percent of whole stacks"
}

a_stack_deeper_than_its_copy_is_named()
{
	record -q --call-graph dwarf -e "$EVENT" -- stacks $((2 * SCALE)) deep
	expect_match "$(pmux report)" 'Call chains .*copy more of the stack'
	record -q --call-graph dwarf,32768 -e "$EVENT" -- stacks $((2 * SCALE)) deep
	expect_eq "$(folded | grep ';shop::spin$' | sed 's/;descend/+/g' |
		     share "$MAIN;deep[+]{20};")" 100 "percent of whole stacks"
}

# The records are of many lengths, and wrap round so small a ring at many places.
a_small_ring_keeps_whole_copies()
{
	record -q --call-graph dwarf -m 64K -e "inst_retired:u:$((100003 * SCALE))" -- \
		stacks $((20 * SCALE)) shares
	expect_eq "$(folded | grep ';shop::spin$' | share "$MAIN;shares;shop::serve;")" 100 \
		"percent of whole stacks"
}

we_unwind_perf_s_copies()
{
	need_perf
	need_leased
	perf record -q -N -B --no-bpf-event --call-graph dwarf -e instructions:u -c $((20011 * SCALE)) \
		-m 16M -o theirs -- stacks $((10 * SCALE)) shares
	expect_call_shares "$MAIN" -i theirs
}

the_shares_outlast_the_program()
{
	cp "$WORKLOADS/stacks" .
	record -q --call-graph dwarf -e "$EVENT" -- ./stacks $((10 * SCALE)) shares
	rm stacks
	expect_call_shares "$MAIN"
}

chains_cross_into_the_kernel()
{
	record -q --call-graph dwarf -e "inst_retired:k:$((20011 * SCALE))" -- pingpong $((300 * SCALE))
	expect_match "$(pmux report --folded)" ';main;.*el0_svc.*;vfs_write[^;]*;(new_sync_write;)?(anon_)?pipe_write'
}

run_tests the_shares_of_calls_are_right a_thread_s_copy_ends_with_its_stack \
	frame_pointers_are_said_to_fall_short a_signal_s_frame_leads_to_what_it_interrupted \
	every_instruction_of_a_call_has_its_callers a_stack_deeper_than_its_copy_is_named \
	the_dynamic_linker_has_its_callers \
	a_small_ring_keeps_whole_copies we_unwind_perf_s_copies the_shares_outlast_the_program \
	chains_cross_into_the_kernel
