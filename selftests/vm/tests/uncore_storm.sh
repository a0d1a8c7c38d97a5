#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Events, raw writes, hotplug, consent and reloading, all at once. Most of the commands
# may be refused. The kernel must stay sound, and the units must count afterwards.
#
# soak: --kernel debug --smp 3 --acpi --deep-idle --model dsu-power-down,dmc
# soak: --smp 3 --icount --acpi --deep-idle --model dsu-power-down,dmc

# shellcheck source=selftests/vm/tests/lib/uncore.sh
. "${0%/*}/lib/uncore.sh"

PREFIX=armpmu_x
ROUNDS=12

count()
{
	perf stat -a -I 20 -e "$(events dsu_$((RANDOM % 2)) bus_cycles{,,,,,,} l3d_cache)" \
		-e "$(both_dmcs clk_cycle_count clkdiv2_rdwr)" sleep 0.1
}

write()
{
	local cpu=$((RANDOM % 3))

	pmux reg write -c "$cpu" CLUSTERPMCR.E=1 CLUSTERPMINTENSET=1 CLUSTERPMOVSSET=1
	pmux reg write -c "$cpu" DMC0_VALUE9=0xffffff00 DMC0_CONTROL9=1
	pmux reg restore
	sleep $((RANDOM % SCALE))
}

hotplug()
{
	local online=/sys/devices/system/cpu/cpu$((RANDOM % 3))/online

	echo 0 >"$online"
	sleep 0.1
	echo 1 >"$online"
}

reload()
{
	rmmod armpmu_x
	insmod /armpmu_x.ko
	echo dsu >"$ALLOWS"
	sleep $((5 * SCALE ** 2))e-1
}

# The other jobs go on until the counting has had its rounds.
storm()
{
	local job round

	for job in write hotplug reload; do
		while [[ ! -e calm ]]; do
			$job &>/dev/null || true
		done &
	done
	for ((round = 0; round < ROUNDS; round++)); do
		! count &>/dev/null || echo >>counted
	done
	touch calm
	wait
	expect_between "$(wc -l <counted)" 1 "$ROUNDS" "rounds that counted"
}

the_units_count_afterwards()
{
	pmux reg restore
	expect_eq "$(rates "$(both_dmcs clk_cycle_count)" sleep "$RATE_SECONDS")" "1600 1600" \
		megahertz
	pmux selftest -c 0,2 dsu.interrupt dmc.interrupt >results || fail "$(<results)"
	expect_match "$(<results)" ' 0 skipped$'
}

insmod /armpmu_x.ko firmware_allows=dsu
run_tests storm the_units_count_afterwards
