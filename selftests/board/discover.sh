#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# pmux discover and pmux board-report, on a core that has no faults.

# shellcheck source=selftests/board/lib/count.sh
. "${0%/*}/lib/count.sh"

# These sizes only save the time of measuring them, in tests that judge no cache.
QUICKLY=(-q -c "$CPU" --caches "64,1024" --json)

# verdicts FILE: "NAME:VERDICT ..."
verdicts()
{
	jq -r '.events[] | "\(.name):\(.verdict)"' "$1" | xargs
}

# The model's caches, latencies and events are known. Silicon's are what the report is for.
expect_the_model()
{
	local least=60

	expect_eq "$(jq -c '.caches | [.origin, .bytes[:2], (.bytes | length)]' run)" '["measured",[65536,1048576],3]'
	expect_between "$(jq '.caches.bytes[2] / 1048576' run)" 3 6 "the last cache's MiB"
	expect_eq "$(jq -r '.events[] | select(.verdict | IN("miscounts", "not-as-named")) | .name' run)" ""
	expect_eq "$(jq -r '.events[] | select(.verdict == "dead" and (.code | length) <= 4 and
		.code < "0x40") | .name' run)" ""
	# The model's N1 has no more than that with a known count.
	[[ $PMUX_CPU != n1 ]] || least=58
	expect_between "$(jq '.totals["as-named"]' run)" "$least" 200 "events that count as named"
	expect_between "$(jq .skid.median run)" 0 512 "the skid, which ends with QEMU's block"
	can -e arm_spe// || return 0
	expect_eq "$(jq -r '.sources[] | select(.name) | "\(.code):\(.level):\(.peer)"' run | xargs)" \
		"0:L1:false 8:L2:false$( ((CPU == 0)) || echo " 9:L2:true") 11:L3:false 14:RAM:false"
	expect_eq "$(jq .bias.biased run)" false
}

a_report_has_every_part_and_no_address_or_name()
{
	local host=bench-$RANDOM

	# A kernel's release and the board's model may hold the host's name too. The unit test has that.
	unshare --uts sh -c "echo $host >/proc/sys/kernel/hostname && exec pmux board-report -c $CPU"
	mv pmux-board-report.json report
	expect_eq "$(count_lines "$host|0xffff[0-9a-f]*[0-9a-e][0-9a-f]{6}\b" report)" 0 "names and addresses"
	expect_eq "$(jq -r .test.module.loaded report)" true
	expect_eq "$(jq -r .kernel.online_cpus report)" "$(</sys/devices/system/cpu/online)"
	expect_eq "$(jq -r '.registers[] | select(.name | test("^(CTR|CLI|M[PI]|PMCEID0)")).name' report | sort | xargs)" \
		"CLIDR_EL1 CTR_EL0 MIDR_EL1 MPIDR_EL1 PMCEID0_EL0"
	expect_eq "$(jq -r '.selftest[] | select(.name == "pmu.width").status' report)" pass
	pmux discover -i report --json >run
	expect_match "$(verdicts run)" "inst_retired:as-named"
	[[ ${PMUX_LAB-} == model ]] || return 0
	expect_eq "$(jq -r .firmware.tables report)" \
		"$([[ $PMUX_FIRMWARE == acpi ]] && echo ACPI || echo "device tree")"
	expect_the_model
}

# Memory errors are no workload's doing, and the PMU may deny that event.
a_denied_number_leaves_the_pmu_free()
{
	pmux discover "${QUICKLY[@]}" -e memory_error,inst_retired >run
	expect_eq "$(verdicts run)" "inst_retired:as-named memory_error:never"
	expect_eq "$(jq -c '.events[1].responds_to' run)" "[]"
	count -c "$CPU" -e ld_spec:u -- loads l
	expect_loads 1
}

perf_keeps_counters_meanwhile()
{
	need_perf
	need_leased
	perf stat -C "$CPU" -e cycles:D,r8:D,r1b:D,r70,r71 -o perf -- \
		pmux discover "${QUICKLY[@]}" -e 0x70-0x72,0x7c-0x7e -o run
	expect_eq "$(jq '.totals["as-named"]' run)" 6 "$(verdicts run): as named"
}

run_tests a_report_has_every_part_and_no_address_or_name a_denied_number_leaves_the_pmu_free \
	perf_keeps_counters_meanwhile
