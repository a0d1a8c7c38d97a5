#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The model's DSU and DMC-620, under Linux's arm_dsu_pmu and arm_dmc620_pmu, and perf.
#
# machine: --smp 3 --icount --acpi --model dsu,dmc
# soak: --smp 3 --icount --el2 --cpu n1 --model dsu

# shellcheck source=selftests/vm/tests/lib/uncore.sh
. "${0%/*}/lib/uncore.sh"

PREFIX=arm

modprobe -a arm_dsu_pmu arm_dmc620_pmu
tests=(firmware_describes_the_units a_stream_shows_in_its_own_cluster overflows_lose_nothing)
! has_dmc || tests+=(a_stream_is_shared_between_the_controllers)
run_tests "${tests[@]}"
