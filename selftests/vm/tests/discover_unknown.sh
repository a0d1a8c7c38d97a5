#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# pmux discover on a core that no table knows, whose numbers are shuffled. CPU 0 also has a dead event
# and one that counts double. The run is that of the manual's page.
#
# machine: --el2 --model unknown-core,bad-events=1,skid=2000,biased-spe
# soak: --kernel latest --acpi --direct --model unknown-core,bad-events=1,skid=2000,biased-spe

# shellcheck source=selftests/board/lib/count.sh
. "$BOARD/lib/count.sh"
# shellcheck source=selftests/vm/tests/lib/examples.sh
. "${0%/*}/lib/examples.sh"
# shellcheck source=selftests/vm/tests/lib/keys.sh
. "${0%/*}/lib/keys.sh"

insmod /armpmu_x.ko
RUN=~root/run.json

manual()
{
	run_examples discover.md
}

# The model's own table is the right answer.
each_name_gets_a_number_that_counts_it()
{
	expect_between "$(python3 "${0%/*}/lib/check_names.py" \
		"$PMUX_CHECKOUT/selftests/vm/model/events.c" ~root/names.json)" 75 200 "names that are right"
}

the_dead_event_and_the_double_one_are_found()
{
	expect_eq "$(jq -r '.events[] | select(.verdict == "dead").name' "$RUN")" br_retired
	expect_eq "$(jq -r '.events[] | select(.alike_scale == 2).alike[]' "$RUN")" vfp_spec
	expect_eq "$(pmux discover diff --json ~root/cpu[01].json | jq -r '.changes[].what' | xargs)" \
		"0x21 br_retired 0x3b op_spec"
}

stat_counts_by_the_inferred_names()
{
	count -c 0 --telemetry ~root/names.json -e ld_spec:u,instructions:u,vfp_spec:u -- loads l
	expect_loads 1
	expect_near "$(field instructions:u 1)" "3 * $STEP" 0.1 instructions
	expect_eq "$(field vfp_spec:u 8)" "not supported"
}

record_samples_by_the_inferred_names()
{
	# The period outlasts a tick, so that the kernel's lowest cap takes no sample.
	pmux record -q -c 0 --telemetry ~root/names.json -e ld_spec:u --period 5000000 -- \
		loads "$(printf 'l%.0s' {1..500})"
	expect_between "$(pmux report --json | jq '.events[0].samples')" 9 11 "samples of 50 million loads"
	expect_failure 'not supported' pmux record --telemetry ~root/names.json -e vfp_spec true
}

# The model adds up to 15 cycles for the distance to what is outside the core.
each_source_has_its_code_and_latency()
{
	local code name least most

	expect_eq "$(jq '.sources | map(select(.name)) | length' "$RUN")" 5 sources
	while IFS=, read -r code name least most; do
		expect_between "$(jq ".sources[] | select(.code == $code and .name == \"$name\").latency" "$RUN")" \
			"$least" "$most" "$name"
	done <<-'END'
		14,L1 data cache,4,4
		3,L2 cache,12,12
		33,L3 or system cache,48,63
		0,Peer CPU,80,95
		8,DRAM,200,215
	END
}

# QEMU takes the interrupt at the end of a block, which has up to 512 instructions.
the_skid_and_the_bias_are_the_model_s()
{
	expect_between "$(jq .skid.median "$RUN")" 2000 $((2000 + 2 * 512)) skid
	expect_eq "$(jq -c '.bias | [.biased, .most_at, .least_at]' "$RUN")" "[true,0,1]"
	expect_between "$(jq .bias.most "$RUN")" 1.7 2.3 "the first instruction's share"
}

a_terminal_gets_percentages()
{
	expect_match "$(python3 -c 'import pty; pty.spawn("pmux discover bias".split())' </dev/null)" \
		"sampling a uniform loop: +[0-9]+%"
}

# Only a core with no table has events that may be absent.
list_prints_the_documented_keys()
{
	keep list json pmux list --json
	expect_keys
}

run_tests manual each_name_gets_a_number_that_counts_it the_dead_event_and_the_double_one_are_found \
	stat_counts_by_the_inferred_names record_samples_by_the_inferred_names each_source_has_its_code_and_latency \
	the_skid_and_the_bias_are_the_model_s a_terminal_gets_percentages list_prints_the_documented_keys
