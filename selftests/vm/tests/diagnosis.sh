#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Each awkward machine gets its own diagnosis, from "pmux test" and from the command that fails.
#
# soak: --model no-spe
# soak: --model hypervisor
# soak: --el2 --model spe-cpus=1
# machine: --el2 --model spe-owned
# soak: --el2 --model no-spe-irq
# soak: --el2 --kpti

# shellcheck source=selftests/vm/tests/lib/diagnosis.sh
. "${0%/*}/lib/diagnosis.sh"

insmod /armpmu_x.ko firmware_allows=all

names_the_cause()
{
	local spe=(pmux record -q -C 1 -e arm_spe// true)

	case $PMUX_MODEL${PMUX_KPTI:+kpti} in
	no-spe)
		expect_problems "SPE:absent BRBE:absent"
		expect_same_words "${spe[@]}"
		;;
	hypervisor)
		expect_problems "SPE:hypervisor BRBE:hypervisor"
		expect_same_words "${spe[@]}"
		expect_same_words pmux reg read PMSIDR
		;;
	spe-cpus=1)
		expect_problems SPE:some-cpus
		expect_same_words "${spe[@]}"
		;;
	spe-owned)
		expect_problems SPE:firmware-owned
		expect_same_words "${spe[@]}"
		expect_same_words pmux reg read PMSIDR
		;;
	no-spe-irq)
		expect_problems SPE:no-interrupt
		;;
	kpti)
		expect_problems SPE:kpti
		expect_same_words "${spe[@]}"
		;;
	*)
		fail "no diagnosis is expected of this machine"
		;;
	esac
}

what_is_there_is_sound()
{
	pmux reg dump -o dump
	pmux reg diff 0 1
	expect_match "$(<dump)" "^ +1  PMCR_EL0"
	pmux selftest -c 1 >results || fail "$(<results)"
	expect_match "$(<results)" "^ok . cpu1 pmu.interrupt$"
}

discover_says_what_is_lacking()
{
	pmux test --json >survey
	if [[ $PMUX_MODEL == no-spe-irq ]]; then
		expect_match "$(pmux discover -c 1 bias)" "None found"
	else
		expect_failure "cannot measure the sources: .*SPE" pmux discover -c 1 sources
		expect_failure "Not measured: .*SPE" pmux discover -c 1 bias
		[[ $PMUX_MODEL == spe-cpus=1 ]] || expect_same_words pmux discover -c 1 bias
	fi
}

every_register()
{
	"$BOARD/reg.sh" every_register_is_read_or_refused
}

run_tests names_the_cause what_is_there_is_sound discover_says_what_is_lacking every_register
