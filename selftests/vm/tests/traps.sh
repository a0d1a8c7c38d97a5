#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# What firmware may trap is left alone until it is known to be allowed. Under the model's
# switches, one access to it would end the machine.
#
# machine: --el2 --model spe-owned
# machine: --el2 --model trap-brbe,trap-pmsnevfr,trap-pmsdsfr
# soak: --el2 --direct --deep-idle --model trap-brbe,trap-pmsnevfr,trap-pmsdsfr
# soak: --el2 --model trap-brbe
# soak: --el2 --model trap-pmsnevfr
# soak: --el2 --model trap-pmsdsfr
# soak: --kernel latest --el2
# soak: --kernel latest --el2 --direct --acpi

# shellcheck source=selftests/board/lib/record.sh
. "$BOARD/lib/record.sh"

ALLOWS=/sys/module/armpmu_x/parameters/firmware_allows
declare -A REGISTER=([brbe]=BRBCR_EL1 [pmsnevfr]=PMSNEVFR_EL1 [pmsdsfr]=PMSDSFR_EL1)
declare -A OPTIONS=([brbe]=-b [pmsnevfr]='-e arm_spe/inv_event_filter=0x40/'
		    [pmsdsfr]='-e arm_spe/inv_data_src_filter=1/')

# Those that the machine has, and that nothing has shown to be safe.
UNPROVED=()
grep -qs '^[1-9]' /sys/bus/event_source/devices/armv8*/caps/branches || UNPROVED+=(brbe)
[[ $PMUX_MODEL == spe-owned ]] || UNPROVED+=(pmsnevfr pmsdsfr)

branches_come_from_what_is_safe()
{
	if [[ ${UNPROVED[0]} != brbe ]]; then
		record -b -e cycles:u:100003 -- route 100000
		expect_eq "$(samples '.branches | length' | sort -n | tail -n 1)" 64 "the deepest stack"
		expect_eq "$(pmux test --json | jq '.problems | length')" 0 problems
		return
	fi
	expect_match "$(pmux test --json | jq -r '.problems[] | "\(.feature) \(.code) \(.cure)"')" \
		'^BRBE may-trap .*firmware_allows=brbe'
	if [[ $PMUX_MODEL == spe-owned ]]; then
		expect_failure firmware_allows=brbe pmux record -b true
		return
	fi
	record -b --all-user --period 1024 -- route 20000
	expect_match "$(<said)" "taking SPE's branch records"
	expect_match "$(<said)" firmware_allows=brbe
	expect_match "$(samples 'select(.sym == "take_route") | "\(.pc) \(.target)"')" \
		"^$(awk '$1 == "indirect_jump" { print $2, $3 }' output)$"
}

# shellcheck disable=SC2086 # The options are several words.
the_rest_is_refused_with_the_cure()
{
	local word cure register

	for word in "${UNPROVED[@]}"; do
		cure=firmware_allows=$word register=${REGISTER[$word]}
		expect_failure "$cure" pmux reg read "$register"
		expect_failure "$cure" pmux reg write "$register=0"
		expect_failure "$cure" pmux reg probe "$register"
		[[ $word == brbe ]] || expect_failure "$cure" pmux record ${OPTIONS[$word]} true
	done
	[[ ${UNPROVED[0]} == brbe ]] || return 0
	expect_failure firmware_allows=brbe pmux reg run - <<<'brb iall'
	expect_failure firmware_allows=brbe pmux reg run - <<<'spin 100 plain pause'
	expect_match "$(pmux selftest -c "$CPU" brbe.order)" 'brbe.order # SKIP .*firmware_allows'
}

other_commands_touch_none_of_it()
{
	expect_match "$(pmux list)" inst_retired
	expect_match "$(pmux stat -e cycles true 2>&1)" '[1-9].* cycles'
	expect_match "$(pmux reg dump)" PMCR_EL0
	pmux reg diff 0 1
	"$BOARD/reg.sh" every_register_is_read_or_refused
	pmux selftest -c "$CPU" >results || fail "$(<results)"
	[[ $PMUX_MODEL != spe-owned ]] || return 0
	expect_match "$(<results)" 'spe.inverse_filter # SKIP .*firmware_allows'
	expect_match "$(<results)" 'spe.source_filter # SKIP .*firmware_allows'
	pmux mem record -q -- split 1
	expect_match "$(pmux reg write PMSFCR_EL1.FnE=1 PMSFCR_EL1.FDS=1 && pmux reg restore)" restored
}

# shellcheck disable=SC2086 # Likewise.
a_word_allows_only_its_own()
{
	local word other

	trap 'echo none >$ALLOWS' EXIT
	for word in "${UNPROVED[@]}"; do
		[[ $PMUX_MODEL != *trap-$word* ]] || continue
		echo "$word" >$ALLOWS
		expect_match "$(pmux reg read "${REGISTER[$word]}")" "^${REGISTER[$word]} = 0x"
		record ${OPTIONS[$word]} -- split 1
		expect_eq "$(count_lines firmware_allows said)" 0 "mentions of the parameter"
		for other in "${UNPROVED[@]}"; do
			[[ $other == "$word" ]] ||
				expect_failure "firmware_allows=$other" pmux reg read "${REGISTER[$other]}"
		done
	done
}

the_list_is_read_as_typed()
{
	trap 'echo none >$ALLOWS' EXIT
	expect_eq "$(<"$ALLOWS")" none
	printf ' PMSDSFR, brbe\r\n' >"$ALLOWS"
	expect_eq "$(<"$ALLOWS")" brbe,pmsdsfr
	expect_failure 'Invalid argument' tee "$ALLOWS" <<<pmicntr,brb
	expect_eq "$(<"$ALLOWS")" brbe,pmsdsfr
	echo all >"$ALLOWS"
	expect_eq "$(<"$ALLOWS")" brbe,pmsnevfr,pmsdsfr,pmicntr,dsu
}

insmod /armpmu_x.ko
run_tests branches_come_from_what_is_safe the_rest_is_refused_with_the_cure \
	other_commands_touch_none_of_it a_word_allows_only_its_own the_list_is_read_as_typed
