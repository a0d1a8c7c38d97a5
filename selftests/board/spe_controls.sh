#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Each of SPE's controls does what it says, and each filter passes what it should and no more.

# shellcheck source=selftests/board/lib/record.sh
. "${0%/*}/lib/record.sh"

PERIOD=$((2048 * SCALE))

# sample TERMS [PATTERN]: leave the records of the workload's loops in "records".
sample()
{
	pmux record -q -c "$CPU" -e "arm_spe/jitter,period=$PERIOD,$1/u" -- \
		patterns "${2:-all}" $((100000 * SCALE))
	pmux script --json | grep -E '"(mix|stream|toss)"' >records
}

# How many instructions of a loop are in "records". What comes before and after it runs only once.
looped()
{
	jq .pc records | sort | uniq -d | wc -l
}

# Read lines of "TERMS CONDITION". The condition is jq's, and holds of just what the terms keep.
expect_filters()
{
	local terms condition all wanted kept passing

	sample ''
	mv records unfiltered
	while read -r terms condition; do
		condition="def has(\$name): .events | map(ascii_downcase) | any(test(\$name));
			   \"\\(length) \\(map(select($condition)) | length)\""
		read -r all wanted < <(jq -rs "$condition" unfiltered)
		expect_between "$wanted" 20 $((all - 20)) "of $all records, those that $terms should keep"
		sample "$terms"
		read -r kept passing < <(jq -rs "$condition" records)
		expect_eq "$passing" "$kept" "records that $terms rightly kept"
		# Both counts are random, so their difference has a variance of about their sum.
		expect_between $(((kept - wanted) ** 2)) 0 $((16 * (kept + wanted) + wanted ** 2 / 25)) \
			"squared difference of $kept records with $terms from $wanted"
	done
}

first_filters_work()
{
	need_spe
	expect_filters <<-'END'
		load_filter=1 .op == "load"
		st .op == "store"
		b=1 .op == "branch"
		ld,st .op == "load" or .op == "store"
		min_latency=30 .lat_total >= 30
		event_filter=mispredict has("mispred")
		ld,event_filter=l1d_refill+retired .op == "load" and has("l1d.(refill|miss)")
	END
}

newer_filters_work()
{
	can -e arm_spe/inv_event_filter=not_taken,float_filter/ ||
		skip spe-filters "CPU $CPU lacks the filters of SPE v1.2 and later, or firmware_allows does"
	expect_filters <<-'END'
		b,inv_event_filter=0x40 .op == "branch" and (has("not.taken") | not)
		load_filter_mask,load_filter=0 .op != "load"
	END
	sample float_filter mix
	expect_eq "$(looped)" 1 "floating-point instructions"
	sample simd_filter mix
	expect_eq "$(looped)" 2 "SIMD instructions"
}

source_filters_work()
{
	if ! can -e arm_spe/inv_data_src_filter=1/; then
		! grep -q EL2 "$TAP_DIR/registers" ||
			skip spe-source-filter "the data source filter needs EL2"
		skip spe-source-filter "CPU $CPU lacks the data source filter, or firmware_allows does"
	fi
	expect_filters <<-'END'
		ld,data_src_filter=l1d .op == "load" and .source_code == 0
		ld,inv_data_src_filter=1 .op == "load" and .source_code != 0
	END
}

packets_come_when_asked_for()
{
	need_spe
	sample ld,pa_enable,pct_enable mix
	expect_eq "$(jq -s 'all(.ticks and .pa[-3:] == .va[-3:])' records)" true "times and addresses"
	pmux record -q -c "$CPU" -e "arm_spe/ts_enable=0,ld/u" -- patterns mix $((200000 * SCALE))
	expect_eq "$(samples '.ticks // .pa // "neither"' | sort -u)" neither "packets"
	# With no time to find a switch by, only a context packet can name the thread.
	if [[ $(pmux test --json | jq .kernel.spe_thread_ids) == true ]]; then
		expect_match "$(rows sym)" ' mix$'
	else
		expect_match "$(pmux report)" 'Unknown thread'
	fi
}

# 3328 is 256 turns of the loop. Without jitter, the lab picks the same instruction for ever.
jitter_breaks_step_with_a_loop()
{
	need_spe
	PERIOD=$((3328 * SCALE)) sample '' mix
	expect_between "$(looped)" 10 13 "instructions with jitter"
	[[ ${PMUX_LAB-} ]] || return 0
	PERIOD=3328 sample jitter=0 mix
	expect_between "$(looped)" 1 3 "instructions without"
}

# Three of the loop's 13 instructions are loads.
the_statement_of_quality_adds_up()
{
	local seen sampled kept records period

	need_spe
	pmux record -q -c "$CPU" -e "arm_spe/jitter,ld,period=$PERIOD/u" -- \
		patterns mix $((400000 * SCALE))
	read -r seen sampled kept records period < <(pmux report --json | jq -r '.quality |
		[.operations_seen, .operations_sampled, .operations_kept, .spe_records,
		 .effective_period] | @tsv')
	expect_between "$seen" $((5000000 * SCALE)) $((8000000 * SCALE)) "operations seen"
	expect_between "$period" $((PERIOD * 99 / 100)) $((PERIOD * 12 / 10)) "effective period"
	expect_between $((100 * kept / sampled)) 15 30 "percent that passed the filter"
	expect_eq "$records" "$kept" "records in the file"
}

a_dry_run_shows_the_registers()
{
	need_spe
	pmux record --dry-run --json -c "$CPU" \
		-e arm_spe/period=5000,jitter,ld,st,min=40,event_filter=l1d_refill+tlb_walk/u \
		-- touch ran 2>said | jq -r '.[] | "\(.name) \(.value)"' >registers
	expect_match "$(<said)" 'period 5000 is rounded to 4864'
	expect_eq "$(grep -E '^PMS(IRR|FCR|EVFR|LATFR)' registers | xargs)" \
		"PMSIRR_EL1 0x1301 PMSFCR_EL1 0x60007 PMSEVFR_EL1 0x28 PMSLATFR_EL1 0x28"
	[[ ! -e ran && ! -e pmux.data ]]
}

what_the_core_lacks_is_refused_by_name()
{
	local term

	need_spe
	expect_failure 'does not have bits 0x1 of event_filter' \
		pmux record -e arm_spe/event_filter=1/ true
	for term in discard inv_event_filter=2 simd_filter inv_data_src_filter=1 min_latency=5000; do
		can -e "arm_spe/$term/" || expect_match "$(<"$TAP_DIR/registers")" \
			"error.*${term%=*}|Leave ${term%=*}|trap PMSDSFR"
	done
}

run_tests first_filters_work newer_filters_work source_filters_work packets_come_when_asked_for \
	jitter_breaks_step_with_a_loop the_statement_of_quality_adds_up a_dry_run_shows_the_registers \
	what_the_core_lacks_is_refused_by_name
