#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# pmux stat and pmux list on the DSU and the DMC-620, under Linux's drivers and under the module.
# The judges are perf over Linux's drivers, a stream of known size, and the units' clocks.
#
# machine: --smp 3 --icount --acpi --model dsu,dmc
# soak: --smp 3 --icount --el2 --cpu n1 --model dsu
# soak: --kernel debug --smp 3 --acpi --model dsu,dmc

# shellcheck source=selftests/vm/tests/lib/uncore.sh
. "${0%/*}/lib/uncore.sh"

# Before the stream reads its array, the kernel zeroes it: each line is fetched, and written back.
ARRAY_BYTES=$((16 << 20))
# What perf counts outside pmux's run differs by 50,000 lines between runs. That is 0.6% of these.
STREAM_LINES=$((1 << 23))
READ_BYTES=$((STREAM_LINES * 64))
CPUS=/sys/devices/system/cpu

# drive_with none|linux|module
drive_with()
{
	local module

	for module in armpmu_x arm_dsu_pmu arm_dmc620_pmu; do
		[[ ! -d /sys/module/$module ]] || rmmod "$module"
	done
	case $1 in
	linux) PREFIX=arm && modprobe -a arm_dsu_pmu arm_dmc620_pmu ;;
	module) PREFIX=armpmu_x && insmod /armpmu_x.ko firmware_allows=dsu ;;
	esac
}

measure()
{
	pmux stat -q --json -o result "$@"
}

# field NAME KEY: of an event or a metric, in the last result.
field()
{
	jq -er --arg name "$1" ".events + .metrics | .[] | select(.name == \$name).$2" result
}

# expect_near SEEN EXPECTED PERCENT WHAT
expect_near()
{
	expect_between "$1" $(($2 * (100 - $3) / 100)) $(($2 * (100 + $3) / 100)) "$4"
}

megahertz_of()
{
	jq "$(field "$1" count) / .elapsed / 1e6" result
}

# expect_megahertz NAME EXPECTED
expect_megahertz()
{
	expect_near "$(megahertz_of "$1")" "$2" 2 "megahertz of $1"
}

# expect_bytes METRIC EXPECTED: what its bandwidth comes to, over the elapsed time.
expect_bytes()
{
	local bytes

	bytes=$(jq "$(field "$1" value) * .elapsed | round" result)
	note "$1 gives $bytes bytes of $2"
	expect_near "$bytes" "$2" 5 "bytes by $1"
}

a_missing_unit_is_explained()
{
	drive_with none
	expect_failure 'no DSU to count: the firmware describes one, but no driver' \
		pmux stat -m l3_cache true
	expect_failure 'no CMN to count: .*describes none' pmux stat -e arm_cmn/dtc_cycles/ true
	if has_dmc; then
		expect_failure 'no DMC-620 to count: .*no driver' pmux stat -m ddr_bw true
	else
		expect_failure 'no DMC-620 or CMN to count: .*describes none' pmux stat -m ddr_bw true
	fi
	insmod /armpmu_x.ko
	expect_failure 'firmware_allows=dsu' pmux stat -e /dsu/l3d_cache true
	expect_failure '^DSU +the firmware describes one' pmux list dsu
}

# side_by_side EVENTS METRICS COMMAND...: what perf counts around pmux goes in $beside, and what
# pmux counts in $seen.
side_by_side()
{
	read -ra beside < <(counts "$1" pmux stat -q --json -o result -e "$1" -m "$2" "${@:3}")
	read -ra seen < <(jq -r "[.events[:${#beside[@]}][].count] | join(\" \")" result)
}

# Both see the same stream, but perf also sees pmux start and end. A run with a short stream shows
# how much that is, once another has left the caches as it will. From one run to the next, what is
# left in the system cache changes the counts by up to 3%.
both_routes_agree_with_perf()
{
	local list route beside under_linux=() seen own=() i metrics=l3_cache

	taskset -pc 0 "$BASHPID"
	! has_dmc || metrics+=,ddr_bw
	for route in linux module; do
		drive_with "$route"
		list=$(events dsu_0 l3d_cache l3d_cache_refill bus_access)
		! has_dmc || list+=,$(both_dmcs clkdiv2_rdwr)
		for i in warm measured; do
			side_by_side "$list" "$metrics" taskset -c 1 patterns stream "$ARRAY_LINES"
		done
		for i in "${!beside[@]}"; do
			own[i]=$((beside[i] - seen[i]))
		done
		side_by_side "$list" "$metrics" taskset -c 1 patterns stream "$STREAM_LINES"
		for i in "${!beside[@]}"; do
			beside[i]=$((beside[i] - own[i]))
		done
		note "under $route, perf: ${beside[*]}, without pmux's own ${own[*]}; pmux: ${seen[*]}"
		[[ $route != linux ]] || under_linux=("${beside[@]}")
		expect_eq "$(jq -r '[.events[].status] | unique[]' result)" counted
		for i in "${!beside[@]}"; do
			expect_near "${seen[i]}" "${beside[i]}" 2 "count $i, beside perf"
			expect_near "${seen[i]}" "${under_linux[i]}" 4 "count $i, and perf under Linux's driver"
		done
		expect_bytes l3_bandwidth $((READ_BYTES + ARRAY_BYTES))
		expect_bytes "${PREFIX}_dsu_0/l3_bandwidth/" $((READ_BYTES + ARRAY_BYTES))
		expect_between "$(field "${PREFIX}_dsu_0/l3_miss_rate/" value)" 95 100 "miss rate"
		! has_dmc || expect_bytes ddr_bw $((READ_BYTES + 2 * ARRAY_BYTES))
	done
}

windowsperfs_names_choose_the_units()
{
	local route

	for route in linux module; do
		drive_with "$route"
		expect_eq "$(pmux list --json dsu | jq -r '.pmus[] | .name, .cpus' | xargs)" \
			"${PREFIX}_dsu_0 0-1 ${PREFIX}_dsu_1 2"
		measure -e /dsu/cycles,/dsu/0x1d --timeout 0.5
		expect_megahertz "${PREFIX}_dsu_1/cycles/" 2000
		expect_megahertz /dsu/cycles 4000
		expect_megahertz /dsu/0x1d 2000
		measure -e /dsu/cycles -c 2 --timeout 0.5
		expect_eq "$(field /dsu/cycles 'sum_of[]')" "${PREFIX}_dsu_1/cycles/"
		has_dmc || continue
		measure -e /dmc_clk/cycle_count,/dmc_clkdiv2/cycle_count --dmc 1 --timeout 0.5
		expect_megahertz "${PREFIX}_dmc620_90d0/clk_cycle_count/" 1600
		expect_megahertz /dmc_clkdiv2/cycle_count 800
	done
}

# Seven events for six counters. The kernel's running times include each change-over, which on the
# debug kernel is over a tenth of a turn. There pmux must do no worse than perf.
multiplexed_counts_are_scaled()
{
	local route list least=1000

	for route in linux module; do
		drive_with "$route"
		list=$(events dsu_0 bus_cycles bus_access memory_error l3d_cache{,_{refill,wb,allocate}})
		[[ $PMUX_KERNEL != debug ]] || read -r least _ < <(rates "$list" sleep "$SCALE")
		measure -e "$list" --timeout "$SCALE"
		expect_eq "$(field "${PREFIX}_dsu_0/bus_cycles/" status)" scaled "under $route"
		expect_between "$(megahertz_of "${PREFIX}_dsu_0/bus_cycles/")" $((least * 98 / 100)) 1020 \
			"megahertz under $route"
	done
}

# The gaps between rounds are not counted. The stream's loads are its cluster's accesses. pmux
# shares their CPU, because QEMU runs CPUs in turns that are nearly as long as these rounds.
a_timeline_has_the_core_and_the_uncore()
{
	local duration loads accesses cycles

	drive_with module
	taskset -c 2 pmux stat -q -c 2 -e ld_spec:u,arm_dsu_1/l3d_cache/,arm_dsu_1/cycles/ \
		-D $((100 * SCALE ** 2)) -t -n 2 --timeout $((4 * SCALE ** 3))ms -i 0.004 \
		patterns stream 1000000000 >rows
	expect_eq "$(count_lines ',counted,' rows)" 2 rounds
	while IFS=, read -r _ duration loads accesses cycles _; do
		note "$duration s: $loads loads, $accesses accesses, $cycles cycles"
		expect_near "$accesses" "$loads" 5 "accesses"
		expect_near "$(jq -n "$cycles / $duration / 1e6")" 2000 5 megahertz
	done < <(tail -n +2 rows)
}

# CPU 2 is the whole of the second cluster. Linux's driver loses the event with it, and the module
# counts on when it is back.
a_lost_event_is_not_passed_off_as_whole()
{
	local script="sleep 0.2; echo 0 >$CPUS/cpu2/online; echo 1 >$CPUS/cpu2/online; sleep 0.2"

	drive_with linux
	measure -e /dsu/cycles bash -ec "$script"
	expect_eq "$(jq -r '.events[].status' result | xargs)" "counted disturbed disturbed"
	drive_with module
	measure -e /dsu/cycles bash -ec "$script"
	expect_between "$(jq "$(field armpmu_x_dsu_1/cycles/ count) / 2e9" result)" 0.4 \
		"$(jq .elapsed result)" "seconds that were counted"
}

refusals_name_their_cause()
{
	local route

	for route in linux module; do
		drive_with "$route"
		expect_failure 'not permitted to count on .*_dsu_0' \
			setpriv --reuid 1000 --regid 1000 --clear-groups pmux stat -m l3_cache true
		expect_failure 'cannot count this group' pmux stat -e "{$(events dsu_0 event=0x{1..7})}" true
	done
	expect_failure "'pmux stat' counts uncore" pmux record -e /dsu/cycles true
	expect_failure "use 'pmux stat -M l3_cache'" pmux record -M l3_cache true
	echo '{"metrics": {"mine": {"formula": "arm_dsu@l3d_cache@"}}}' >mine.json
	expect_failure "'pmux stat" pmux record --telemetry mine.json -M mine true
	pmux reg write -c 2 CLUSTERPMSELR=1
	expect_failure 'pmux reg restore' pmux stat -e /dsu/cycles true
	pmux reg restore
}

run_tests a_missing_unit_is_explained both_routes_agree_with_perf windowsperfs_names_choose_the_units \
	multiplexed_counts_are_scaled a_timeline_has_the_core_and_the_uncore \
	a_lost_event_is_not_passed_off_as_whole refusals_name_their_cause
