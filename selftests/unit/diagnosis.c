// SPDX-License-Identifier: GPL-2.0-only
/* The diagnoses of machines that the lab cannot boot. vm/diagnosis.sh has the others. */
#include <errno.h>

#include "device/explain.h"
#include "device/explain_unit.h"
#include "diagnose/probe.h"
#include "unit/lib/said.h"

#include <kselftest_harness.h>

static char *problems_of(struct pmux_probe survey)
{
	if (!survey.has_module)
		survey.device = pmux_host_explain_device(&survey.host, ENOENT);
	return json_dumps(pmux_probe_problems(&survey), 0);
}

TEST(secure_boot_keeps_the_module_out)
{
	const char *problems = problems_of((struct pmux_probe){
		.host = { .arm64 = true, .secure_boot = true, .signed_modules_only = true,
			  .spe_device = true },
	});

	EXPECT_CONTAINS(problems, "\"secure-boot\"");
	EXPECT_CONTAINS(problems, "mokutil --import");
	EXPECT_EQ(NULL, strstr(problems, "\"SPE\""));
}

TEST(a_built_in_spe_driver_needs_a_reboot)
{
	struct pmux_cpu_info cpu = {
		.spe_unavailable = ARMPMU_X_REASON_HELD_BY_DRIVER, .spe_driver = PMUX_SPE_DRIVER,
	};
	struct pmux_probe survey = {
		.host = { .arm64 = true, .spe_driver = true },
		.machine = { .cpus = &cpu, .nr_cpus = 1 },
	};

	for (int loaded = 0; loaded <= 1; loaded++) {
		survey.has_module = loaded;
		survey.host.spe_driver_is_module = false;
		EXPECT_CONTAINS(problems_of(survey), "initcall_blacklist=arm_spe_pmu_init");
		survey.host.spe_driver_is_module = true;
		EXPECT_CONTAINS(problems_of(survey), "rmmod arm_spe_pmu");
	}
}

TEST(a_core_that_needs_kpti_gets_a_warning_with_the_cure)
{
	EXPECT_CONTAINS(problems_of((struct pmux_probe){
		.host = { .arm64 = true, .meltdown_kpti = true },
	}), "kpti=off, but only if all users are trusted");
}

TEST(a_guest_blames_the_hypervisor_only_for_what_the_core_may_have)
{
	struct pmux_cpu_info n1 = { .midr = 0x413fd0c1 };
	struct pmux_machine machine = { .cpus = &n1, .nr_cpus = 1 };
	struct pmux_host guest = { .arm64 = true, .guest = true }, host = { .arm64 = true };

	n1.spe_unavailable = n1.brbe_unavailable = ARMPMU_X_REASON_ABSENT;
	EXPECT_STREQ("hypervisor", pmux_host_explain_unit(&guest, &machine, ARMPMU_X_UNIT_SPE,
							  n1.spe_unavailable, 0).code);
	EXPECT_STREQ("absent", pmux_host_explain_unit(&guest, &machine, ARMPMU_X_UNIT_BRBE,
						      n1.brbe_unavailable, 0).code);
	EXPECT_STREQ("absent", pmux_host_explain_unit(&host, &machine, ARMPMU_X_UNIT_SPE,
						      n1.spe_unavailable, 0).code);
}

TEST_HARNESS_MAIN
