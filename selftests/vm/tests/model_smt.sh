#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The model's SMT cores, under a driver that still gives cycles the cycle counter there.
#
# soak: --kernel 6.12 --model smt --icount
# soak: --kernel 6.12 --model smt --icount --el2 --acpi

# shellcheck source=selftests/vm/tests/lib/perf.sh
. "${0%/*}/lib/perf.sh"

linux_sees_threads()
{
	expect_eq "$(</sys/devices/system/cpu/cpu0/topology/thread_siblings_list)" 0-1 siblings
}

# The first event gets the cycle counter, and the second a general one.
only_the_cycle_counter_runs_in_wfi()
{
	local fixed general

	perf stat -C 1 -x, -o counts -e '{r11,r11}' -- taskset -c 0 sleep 1
	read -r fixed general < <(awk -F, '/^[0-9]/ { printf "%s ", $1 } END { print "" }' counts)
	expect_between "$fixed" 0.9e9 1.5e9 "cycles in a second on the cycle counter"
	expect_between "$general" 1 1e8 "cycles on a general counter"
}

run_tests linux_sees_threads only_the_cycle_counter_runs_in_wfi
