#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# SPE's samples of running programs get the right types and fields.

# shellcheck source=selftests/board/lib/count.sh
. "${0%/*}/lib/count.sh"

record_memory()
{
	need_spe
	pmux mem record -q --all-user --period $((1024 * SCALE)) -- "$@"
}

# For each order, add_up() loads three of its members, and loads and stores one total.
each_member_has_its_share()
{
	local field

	record_memory orders $((16 * SCALE))
	rows field --symbol add_up >fields
	expect_eq "$(share '^(next|region|price|revenue)$' <fields)" 100 "percent in the four fields"
	for field in next region price; do
		expect_between "$(share "^$field\$" <fields)" 14 26 "percent in $field"
	done
	rows element --symbol add_up | grep totals >elements
	expect_eq "$(share '^totals.[02].\.revenue$' <elements)" 100 "percent in regions 0 and 2"
	expect_between "$(share '^totals.2' <elements)" 88 98 "percent in region 2, of 15 orders in 16"
	expect_eq "$(pmux annotate --type order --symbol add_up --json |
		     jq -r '.types[].members[] | select(.samples > 0) | "\(.field):\(.cache_line)"' |
		     xargs)" 'next:0 region:0 price:1' "members and their cache lines"
}

# The kind of sharing of the most contended line, and its variables.
verdict()
{
	pmux c2c --json | jq -r '.lines[0] | "\(.sharing): \(.variables)"'
}

fields_on_the_heap_are_falsely_shared()
{
	need_cpus 2
	record_memory counters heap $((2000 * SCALE))
	expect_eq "$(verdict)" 'false: struct queue.head, struct queue.tail'
}

a_mutex_is_not_to_be_split()
{
	need_cpus 2
	record_memory counters mutex $((200 * SCALE))
	expect_match "$(verdict)" '^true: .*struct queue\.lock'
}

run_tests each_member_has_its_share fields_on_the_heap_are_falsely_shared a_mutex_is_not_to_be_split
