#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The recorder, killed at moments that span its life, leaves the hardware off and nothing behind.
#
# machine: --el2
# soak: --el2 --direct
# soak: --kernel debug --el2

# shellcheck source=selftests/board/lib/record.sh
. "$BOARD/lib/record.sh"

ALL=(-q -g -b -e "cycles:200003,arm_spe/period=16384/")

expect_all_off()
{
	await grep -qx 0 /sys/module/armpmu_x/refcnt
	expect_eq "$(pmux monitor --once --json | jq '.sessions | length')" 0 sessions
	expect_eq "$(pmux reg read -c "$CPU" --json PMBLIMITR_EL1 PMSCR_EL1 BRBCR_EL1 |
		jq '[.[].fields | (.E, .E0SPE, .E1SPE, .E0BRE, .E1BRE) | select(. != null)] |
		    [length, (map(select(. != 0 and . != "0x0")) | length)] | @csv' -r)" 5,0 \
		"enable bits read, and set"
}

# kill_at_any_moment NR_KILLS OPTION...
kill_at_any_moment()
{
	local start=${EPOCHREALTIME/./} kills=$1 life kill
	shift

	record "$@" -- split 3
	life=$((${EPOCHREALTIME/./} - start))
	for ((kill = 0; kill < kills; kill++)); do
		pmux record -c "$CPU" "$@" -- split 3 &
		sleep "$((life * kill / kills))e-6"
		kill -9 $! || true
		wait $! || true
		expect_all_off
	done
}

killed_with_every_unit()
{
	kill_at_any_moment $((${PMUX_SOAK:-0} ? 20 : 8)) "${ALL[@]}"
	record "${ALL[@]}" -- split 3
	expect_match "$(pmux report --no-branch-stack)" hot_90
}

killed_with_stacks_and_waits()
{
	kill_at_any_moment 10 -q -z --call-graph dwarf --off-cpu
}

killed_with_windows()
{
	kill_at_any_moment 10 -q --topdown
}

killed_with_a_probe()
{
	kill_at_any_moment 10 "${ALL[@]}" --snapshot-at cold_10 --switch-max-files 1
}

killed_with_a_cgroup()
{
	mkdir -p /sys/fs/cgroup/killed
	echo "$BASHPID" >/sys/fs/cgroup/killed/cgroup.procs
	kill_at_any_moment 10 "${ALL[@]}" -G killed --switch-output=0.2s --switch-max-files 1
}

insmod /armpmu_x.ko firmware_allows=all
tests=(killed_with_every_unit)
[[ ! ${PMUX_SOAK-} ]] || tests+=(killed_with_{stacks_and_waits,windows,a_probe,a_cgroup})
run_tests "${tests[@]}"
