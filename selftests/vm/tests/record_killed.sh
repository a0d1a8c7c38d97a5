#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The recorder, killed at moments that span its life, leaves the hardware off and nothing behind.
#
# machine: --el2
# soak: --el2 --direct

# shellcheck source=selftests/board/lib/record.sh
. "$BOARD/lib/record.sh"

ALL=(-q -g -b -e "cycles:200003,arm_spe/period=16384/")
KILLS=$((${PMUX_SOAK:-0} ? 40 : 8))

expect_all_off()
{
	await grep -qx 0 /sys/module/armpmu_x/refcnt
	expect_eq "$(pmux monitor --once --json | jq '.sessions | length')" 0 sessions
	expect_eq "$(pmux reg read -c "$CPU" --json PMBLIMITR_EL1 PMSCR_EL1 BRBCR_EL1 |
		jq '[.[].fields | (.E, .E0SPE, .E1SPE, .E0BRE, .E1BRE) | select(. != null)] |
		    [length, (map(select(. != 0 and . != "0x0")) | length)] | @csv' -r)" 5,0 \
		"enable bits read, and set"
}

killed_at_any_moment()
{
	local start=${EPOCHREALTIME/./} life kill

	record "${ALL[@]}" -- split 3
	life=$((${EPOCHREALTIME/./} - start))
	for ((kill = 0; kill < KILLS; kill++)); do
		pmux record -c "$CPU" "${ALL[@]}" -- split 3 &
		sleep "$((life * kill / KILLS))e-6"
		kill -9 $! || true
		wait $! || true
		expect_all_off
	done
	record "${ALL[@]}" -- split 3
	expect_match "$(pmux report --no-branch-stack)" hot_90
}

insmod /armpmu_x.ko firmware_allows=all
run_tests killed_at_any_moment
