// SPDX-License-Identifier: GPL-2.0-only
/* What a report from a board leaves out. */
#include "diagnose/platform.h"
#include "diagnose/redact.h"
#include "util/alloc.h"

#include <kselftest_harness.h>

TEST(addresses_are_withheld_and_small_numbers_stay)
{
	json_t *value = json_loads("{\"a\": [{\"b\": \"saw 0xffff00000427e8f8, 281474976710656\"}],"
				   "\"c\": \"arm_dmc620_10008c000 0x410fd841 0x0000000000020001 40000\"}",
				   0, NULL);

	pmux_redact_addresses(value);
	EXPECT_STREQ("{\"a\": [{\"b\": \"saw (withheld), (withheld)\"}], "
		     "\"c\": \"arm_dmc620_(withheld) 0x410fd841 0x0000000000020001 40000\"}",
		     json_dumps(value, 0));
}

TEST(a_pmu_s_address_is_withheld_however_short)
{
	json_t *units = json_pack("[{s:[s]} {s:[s s]} {s:[s]}]", "pmus", "arm_dsu_10", "pmus", "armpmu_x_dmc620_90c0",
				  "arm_dmc620_10008c000", "pmus", "smmuv3_pmcg_2b420");

	pmux_redact_pmu_names(units);
	EXPECT_STREQ("[{\"pmus\": [\"arm_dsu_10\"]}, "
		     "{\"pmus\": [\"armpmu_x_dmc620_(withheld)\", \"arm_dmc620_(withheld)\"]}, "
		     "{\"pmus\": [\"smmuv3_pmcg_(withheld)\"]}]", json_dumps(units, 0));
}

TEST(the_host_s_name_is_withheld)
{
	json_t *value = json_pack("[s s]", "6.12.0-RACK7+ rack70", "built on rack7.example.org");

	pmux_redact_host(value, "rack7.example.org");
	EXPECT_STREQ("[\"6.12.0-(withheld)+ rack70\", \"built on (withheld)\"]", json_dumps(value, 0));
}

TEST(only_the_arguments_that_bear_on_profiling_are_kept)
{
	char *line = pmux_strdup("root=UUID=0b5a ip=192.0.2.7::192.0.2.1 kpti=off earlycon=pl011,0x9000000 nokaslr\n");

	EXPECT_STREQ("[\"kpti=off\", \"nokaslr\"]", json_dumps(pmux_kernel_arguments_json(line), 0));
}

TEST_HARNESS_MAIN
