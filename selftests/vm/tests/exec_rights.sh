#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# An exec ends the following of a task exactly where perf's ends: if it leaves the task not dumpable.
#
# machine: --kernel 6.12 --el2
# machine: --kernel latest --el2 --direct --acpi
# soak: --kernel 5.10
# soak: --kernel debug --el2

# shellcheck source=selftests/board/lib/count.sh
. "$BOARD/lib/count.sh"

AS_USER=(setpriv --reuid=1000 --regid=1000 --clear-groups)

# expect_counted STEPS COMMAND...: the command, which runs ten steps of "loads", counts as so many.
expect_counted()
{
	local steps=$1
	shift

	count -e ld_spec:u -- "$@" "$(letters l 10)"
	expect_eq $(($(field ld_spec:u 1) / (10 * STEP))) $((steps / 10)) "tens of steps counted"
	expect_eq "$(count_lines 'counts leave out 1 ' said)" $((!steps)) warnings
	[[ $PMUX_MODE == leased ]] || return 0
	perf-6.12 stat -x, -o counts -e r70:u -- "$@" "$(letters l 10)"
	expect_eq $(($(field r70:u 1) / (10 * STEP))) $((steps / 10)) "tens that perf counted"
}

a_setuid_program_is_dropped()
{
	install -m 4755 "$WORKLOADS/loads" .
	expect_counted 0 "${AS_USER[@]}" ./loads
}

a_program_that_its_user_cannot_read_is_dropped()
{
	install -m 711 "$WORKLOADS/loads" .
	expect_counted 0 "${AS_USER[@]}" env ./loads
}

# As in a transition of SELinux or AppArmor, the exec is "secure" but brings no new right.
a_secure_exec_that_gains_nothing_is_followed()
{
	local capable=("${AS_USER[@]}" --inh-caps=+net_raw --ambient-caps=+net_raw env)

	install "$WORKLOADS/loads" /usr/bin/true .
	setcap cap_net_raw=ep loads cap_net_raw=ep true
	expect_eq "$("${capable[@]}" LD_SHOW_AUXV=1 ./true)" '' "what a secure loader shows"
	expect_counted 10 "${capable[@]}" ./loads
}

insmod /armpmu_x.ko
run_tests a_setuid_program_is_dropped a_program_that_its_user_cannot_read_is_dropped \
	a_secure_exec_that_gains_nothing_is_followed
