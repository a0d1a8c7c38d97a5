#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Branch stacks from BRBE, and SPE's branch records in their place.

# shellcheck source=selftests/board/lib/record.sh
. "${0%/*}/lib/record.sh"

EVENT=inst_retired:u:$((100003 * SCALE))
TURNS=$((100000 * SCALE))
# A stack on a line, oldest first.
STACK='select(.branches) | [.branches[] | "\(.from)>\(.to)"] | reverse | join(" ")'

# Into the file "route" goes what the workload says of its branches.
record_route()
{
	record -q "$@" -- route "$TURNS"
	mv output route
}

# expect_turns KINDS STACKS: all stacks but the first few are runs of the route's branches of
# those kinds, in order, with none left out.
expect_turns()
{
	local turn stack turns='' count=0

	turn=$(awk -v kinds="^($1)$" '$1 ~ kinds { printf "%s>%s ", $2, $3 }' route)
	for _ in {0..64}; do
		turns+=$turn
	done
	while read -r stack; do
		[[ $turns == *"$stack"* ]] || fail "expected turns of $turn, saw $stack"
		[[ $stack != *\ *\ *\ *\ *\ *\ *\ * ]] || count=$((count + 1))
	done < <(tail -n 10 "$2")
	# Hardware may drop its records at any time.
	expect_between "$count" 8 10 "of 10 stacks, those with at least 8 branches"
}

each_filter_gives_its_exact_sequence()
{
	local filter kinds

	need_brbe
	while read -r filter kinds; do
		record_route -j "$filter" -e "$EVENT"
		samples "$STACK" >stacks
		expect_turns "$kinds" stacks
	done <<-END
		any .*
		call call|indirect_call
		return return
		indirect indirect_call
		indirect_jump indirect_jump
		conditional conditional
		u,ANY_CALL,any_ret call|indirect_call|return
	END
}

perf_reads_the_stacks()
{
	need_brbe
	need_perf
	record_route -b -e "$EVENT"
	perf script -i pmux.data -F brstack >entries
	awk '{
		for (i = NF; i; i--) {
			split($i, part, "/")
			printf "%s>%s ", part[1], part[2]
		}
		print ""
	}' entries >stacks
	expect_turns '.*' stacks
	tail -n 1 entries | tr -s ' ' '\n' >last
	expect_match "$(<last)" "^$(awk '$1 == "indirect_call" { print $2 "/" $3 }' route)/P/.*/IND_CALL"
	expect_match "$(<last)" '^[^/]*/[^/]*/P/-/-/[1-9]'
}

# One of the loop's two branches goes either way at random.
mispredictions_are_marked()
{
	need_brbe
	record -q -j conditional -e "$EVENT" -- patterns toss $((500000 * SCALE))
	expect_between "$(rows mispredict | share '^(true|[Yy]|[Mm])')" 8 30 "percent mispredicted"
}

# The neighbour makes many calls and the command few, so a leak would stay in its stacks for long.
one_tasks_branches_stay_out_of_anothers()
{
	local target

	need_brbe
	neighbour route 0 >addresses
	for target in -c -C; do
		pmux record -q "$target" "$CPU" -j call,u -e "inst_retired:u:$((400009 * SCALE))" -- \
			taskset -c "$CPU" split $((20 * SCALE))
		samples "select(.pc and .comm == \"split\") | .branches //= [] | $STACK" >stacks
		# Many are empty, since a switch clears the records.
		expect_between "$(wc -l <stacks)" 20 60 "stacks with $target"
		expect_eq "$(percent "$(awk '$1 == "call" { print $2 }' addresses)" stacks)" 0 \
			"percent with the neighbour's calls, with $target"
	done
	expect_match "$(samples "select(.comm == \"route\") | $STACK")" \
		"$(awk '$1 == "call" { print $2 }' addresses)"
}

# Most overflows fall in the kernel, where they do not freeze a recording of user code.
processes_that_yield_keep_their_own_branches()
{
	local pid address other loops

	need_brbe
	record -q -e "cycles:$((100003 * SCALE))" -j any,u -- relay $((4000 * SCALE)) 20 pair
	samples 'select(.branches) | "\(.pid) \([.branches[].from[:-2]] | unique | join(" ")) "' >blocks
	loops=$(<output)
	while read -r pid address; do
		other=$(awk -v pid="$pid" '$1 != pid { print $1 }' <<<"$loops")
		expect_between "$(count_lines "^$pid.* ${address%??} " blocks)" 10 100000 \
			"stacks of $pid with its own loop"
		expect_eq "$(count_lines "^$other.* ${address%??} " blocks)" 0 \
			"stacks of $other with the loop of $pid"
	done <<<"$loops"
}

# A sample in one of the relay's loops has that loop's branch as its newest. The rest allows for
# skid out of the loop, and for a stack that a restart has just emptied.
expect_fresh_stacks()
{
	samples 'select(.sym == "left" or .sym == "right") |
		 if (.branches[0].from // "")[:-2] == .pc[:-2] then "fresh" else "stale" end' >ages
	expect_between "$(wc -l <ages)" 100 100000 "samples in the loops"
	expect_between "$(percent fresh ages)" 97 100 "percent of fresh stacks"
}

perfs_overflows_leave_no_stale_stack()
{
	local perf=(perf record -q -N -B --no-bpf-event -o theirs)

	need_brbe
	need_perf
	need_leased
	record -q -j any,u -e "$EVENT" -- \
		"${perf[@]}" -e instructions:u -c $((170003 * SCALE)) relay 800 $((3000 * SCALE))
	expect_fresh_stacks
	# When perf switches a task's counter out, an overflow that is pending raises no interrupt.
	record -q -j any,u,k -e "$EVENT" -- \
		"${perf[@]}" -e instructions:k -c 20011 relay 1000 $((3000 * SCALE)) pair
	expect_fresh_stacks
}

levels_are_kept_apart()
{
	local work=(-e "inst_retired:$((200003 * SCALE))" -- pingpong $((500 * SCALE)))

	need_brbe
	record -q -j any,u "${work[@]}"
	samples "$STACK" | grep . >stacks
	expect_eq "$(percent '0xff[0-9a-f]{14}' stacks)" 0 "percent of user stacks with the kernel's addresses"
	record -q -j any,k "${work[@]}"
	samples '.branches[]? | .from, .to | values' | grep -vx 0x0 >addresses
	expect_eq "$(percent '^0xff[0-9a-f]{14}$' addresses)" 100 "percent of kernel addresses"
}

spe_stands_in()
{
	! has_brbe || skip no-brbe "this CPU has BRBE"
	need_spe
	record_route -b --all-user --period $((1024 * SCALE))
	expect_match "$(<said)" "taking SPE's branch records, with a period of $((1024 * SCALE)) operations"
	expect_match "$(pmux report)" 'take_route.*take_route'
	samples 'select(.sym == "take_route") | "\(.pc) \(.target)"' >pairs
	expect_match "$(<pairs)" "^$(awk '$1 == "indirect_jump" { print $2, $3 }' route)$"

	record_route -j cond,u
	samples 'select(.sym == "take_route") | .pc' | sort -u >branches
	expect_eq "$(wc -l <branches)" 2 "conditional branches in the loop"
	expect_match "$(<branches)" "^$(awk '$1 == "conditional" { print $2 }' route)$"
	can -j call || expect_failure '-j call .* cannot be honoured' pmux record -j call true
}

run_tests each_filter_gives_its_exact_sequence perf_reads_the_stacks mispredictions_are_marked \
	one_tasks_branches_stay_out_of_anothers processes_that_yield_keep_their_own_branches \
	perfs_overflows_leave_no_stale_stack levels_are_kept_apart spe_stands_in
