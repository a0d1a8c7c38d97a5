#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# What software puts in the way. Lockdown cannot be left, so this has a machine of its own.
#
# soak: --el2 --append lsm=lockdown,capability

# shellcheck source=selftests/vm/tests/lib/diagnosis.sh
. "${0%/*}/lib/diagnosis.sh"

USER=(setpriv --reuid user --regid user --clear-groups)

not_loaded()
{
	expect_problems module:not-loaded
	expect_same_words pmux stat -e cycles true
	expect_eq "$(jq -r '.cores[0].name' survey)" neoverse-v3
	insmod /armpmu_x.ko firmware_allows=all
	expect_problems ""
}

describes_the_machine()
{
	expect_eq "$(pmux test --json | jq -c '[.module.pmu_mode, .kernel.exception_level,
		(.cores[] | .cpus, .pmu.version, .pmu.counters, .spe.version, .spe.least_interval,
			    .spe.largest_record, (.spe.filters | length))]')" \
		'["leased",2,"0-1","3.7",6,"1.4",256,128,6]'
}

in_tree_driver()
{
	modprobe arm_spe_pmu
	expect_problems SPE:held-by-driver
	expect_same_words pmux record -e arm_spe// true
	expect_same_words pmux discover bias
	expect_failure "held by the in-tree driver" pmux reg write PMSLATFR=1
	rmmod arm_spe_pmu
	expect_problems ""
}

not_permitted()
{
	sysctl -q kernel.perf_event_paranoid=3
	expect_problems "module:not-permitted software events:paranoid" "${USER[@]}"
	expect_same_words "${USER[@]}" pmux stat -e cycles true
	chmod 666 /dev/armpmu_x
	expect_problems "software events:paranoid raw registers:not-permitted" \
		"${USER[@]}" --inh-caps +perfmon --ambient-caps +perfmon
}

own_registers_need_the_parameter()
{
	# CPUECTLR_EL1, which QEMU holds constant.
	local register=S3_0_C15_C1_4

	expect_failure allow_impdef=1 pmux reg read "$register"
	rmmod armpmu_x
	insmod /armpmu_x.ko allow_impdef=1
	expect_eq $(($(</proc/sys/kernel/tainted) & 64)) 64 "the user's taint"
	expect_match "$(pmux reg read "$register")" "$register = 0x0000000961563010 "
	expect_match "$(pmux reg write "$register=0x961563015" 2>&1)" "bits 0x5 .* do not read back"
	# The core has no DSU, so an access to one would end the machine.
	expect_eq "$(pmux reg dump | count_lines CLUSTERPM)" 0 "registers of a DSU in a dump"
	expect_failure 'describes no DSU' pmux reg read CLUSTERPMCR
	expect_eq "$(pmux selftest -c 0 --all dsu dmc | count_lines 'SKIP the firmware describes no')" 8
}

unloading_restores()
{
	pmux reg write -c 1 PMSELR=3 PMBPTR=buffer PMBLIMITR=buffer+0x10001 PMSIRR=256 PMSCR=3
	rmmod armpmu_x
	insmod /armpmu_x.ko firmware_allows=all
	pmux reg run -c 1 - <<<"expect PMSELR=0 PMSCR=0 PMBLIMITR.E=0"
}

lockdown()
{
	echo integrity >/sys/kernel/security/lockdown
	expect_problems "raw registers:lockdown"
	expect_same_words pmux reg read PMCR
	expect_match "$(pmux discover -q --caches 64,1024 -e memory_error)" "untried +PMCEID denies it.*lock"
	count -e ld_spec:u -- loads l
	expect_loads 1
	rmmod armpmu_x
	expect_failure "" insmod /armpmu_x.ko
	expect_problems module:signature
}

run_tests not_loaded describes_the_machine in_tree_driver not_permitted \
	own_registers_need_the_parameter unloading_restores lockdown
