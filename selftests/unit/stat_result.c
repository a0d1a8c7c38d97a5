// SPDX-License-Identifier: GPL-2.0-only
/* Scaling and adding up, against answers worked out by hand. */
#include <math.h>

#include "unit/lib/counting.h"
#include "unit/lib/said.h"

#include <kselftest_harness.h>

static struct counting *planned(u64 midr0, u64 midr1, const char *line)
{
	struct counting *counting = counting_new(midr0, midr1);

	if (counting_plan(counting, line))
		abort();
	return counting;
}

static struct pmux_value total(const struct counting *counting)
{
	struct pmux_result result = counting_result(counting);

	return pmux_result_total(&result)->values[0];
}

static char *caveats(const struct counting *counting)
{
	struct pmux_result result = counting_result(counting);

	return SAID_BY(pmux_stat_print_caveats(&counting->plan, &result));
}

TEST(a_third_of_the_time_is_scaled_and_marked)
{
	struct counting *counting = planned(MIDR_V3, MIDR_V3, "-e ld_spec");

	counting_set_part(counting, "ld_spec", 0, 1000, 300, 900);
	EXPECT_EQ(3000, total(counting).count);
	EXPECT_EQ(1000, total(counting).raw);
	EXPECT_EQ(PMUX_SCALED, total(counting).status);
	EXPECT_CONTAINS(counting_output(counting), "(scaled from 33.33%)");
}

static struct counting *planned_in_a_guest(const char *line)
{
	struct counting *counting = counting_new(MIDR_V2, MIDR_V2);

	for (size_t i = 0; i < COUNTING_CPUS; i++)
		counting->cpus[i].pmceid[1] &= ~GENMASK_ULL(31, 29);	/* STALL_SLOT* */
	if (counting_plan(counting, line))
		abort();
	return counting;
}

TEST(a_hidden_event_that_stays_at_0_is_no_count)
{
	struct counting *counting = planned_in_a_guest("-A -e stall_slot");

	counting_set(counting, "stall_slot=0");
	EXPECT_EQ(PMUX_NOT_SUPPORTED, total(counting).status);
	EXPECT_CONTAINS(caveats(counting), "stall_slot: PMCEID hides the event, and it stayed at 0");

	/* Once it counts anywhere, a 0 is a count. */
	counting_set_part(counting, "stall_slot", 1, 7, 1000, 1000);
	EXPECT_EQ(7, total(counting).count);
	EXPECT_EQ(PMUX_COUNTED, counting_result(counting).scopes[0].values[0].status);
}

TEST(top_down_gives_no_verdict_from_blocked_events)
{
	struct counting *counting = planned_in_a_guest("--topdown");

	counting_set(counting, "cpu_cycles=1000 op_spec=900 op_retired=800 br_mis_pred=1");
	counting_set(counting, "stall_slot=0 stall_slot_frontend=0 stall_slot_backend=0");
	EXPECT_CONTAINS(counting_output(counting), "No verdict");
	EXPECT_CONTAINS(caveats(counting), "top-down needs stall_slot");
}

TEST(all_64_bits_survive)
{
	struct counting *counting = planned(MIDR_V3, MIDR_V3, "-e ld_spec");

	counting_set(counting, "ld_spec=18446744073709551613");
	EXPECT_CONTAINS(counting_output(counting), "18446744073709551613 ld_spec");
	counting_set_part(counting, "ld_spec", 0, BIT_ULL(62) + 1, 500, 1000);
	EXPECT_EQ(BIT_ULL(63) + 2, total(counting).count);
}

/* Pooling the times would give 1100 * 1000 / 550 = 2000. */
TEST(each_cpu_is_scaled_by_its_own_times)
{
	struct counting *counting = planned(MIDR_V3, MIDR_V3, "-e ld_spec");

	counting_set_part(counting, "ld_spec", 0, 1000, 50, 500);
	counting_set_part(counting, "ld_spec", 1, 100, 500, 500);
	EXPECT_EQ(10100, total(counting).count);
}

TEST(a_cpu_where_it_had_no_turn_gets_the_rate_of_the_others)
{
	struct counting *counting = planned(MIDR_V3, MIDR_V3, "-e ld_spec");

	counting_set_part(counting, "ld_spec", 0, 900, 900, 900);
	counting_set_part(counting, "ld_spec", 1, 0, 0, 100);
	EXPECT_EQ(1000, total(counting).count);
	EXPECT_EQ(PMUX_SCALED, total(counting).status);
}

TEST(mixed_cores_are_added_and_not_scaled)
{
	struct counting *counting = planned(MIDR_V3, MIDR_N1, "-e ld_spec");

	counting_set_part(counting, "ld_spec", 0, 700, 100, 100);
	counting_set_part(counting, "ld_spec", 1, 300, 900, 900);
	EXPECT_EQ(1000, total(counting).count);
	EXPECT_EQ(PMUX_COUNTED, total(counting).status);
	EXPECT_STREQ("", caveats(counting));
}

TEST(cpus_that_lack_the_event_are_named)
{
	struct counting *counting = planned(MIDR_V3, MIDR_N1, "-A -e stall_backend_tlb");

	counting_set_part(counting, "stall_backend_tlb", 0, 700, 100, 100);
	counting_set_part(counting, "stall_backend_tlb", 1, 5, 900, 900);
	EXPECT_EQ(700, total(counting).count);
	EXPECT_CONTAINS(counting_output(counting), "CPU1 <not supported> stall_backend_tlb");
	EXPECT_CONTAINS(caveats(counting), "leaves out CPUs 1, which lack the event");
}

TEST(each_thread_has_its_own_times)
{
	struct counting *counting = planned(MIDR_V3, MIDR_V3, "--per-thread -x, -e ld_spec");
	struct armpmu_x_thread threads[] = { { 7, 7, "main" }, { 7, 8, "=1+2" } };
	struct armpmu_x_count counts[] = {
		{ .count = 100, .time_enabled = 900000000, .time_running = 450000000 },
		{ .count = 10, .time_enabled = 100000000, .time_running = 50000000 },
	};

	counting->now.threads = threads;
	counting->now.part_counts = counts;
	counting->now.nr_parts = 2;
	counting_set_part(counting, "ld_spec", 0, 110, 500, 1000);
	EXPECT_STREQ("main-7,200,,ld_spec,450000000,50.00,222.222222,/sec,scaled\n"
		     "\"'=1+2-8\",20,,ld_spec,50000000,50.00,200.000000,/sec,scaled\n",
		     counting_output(counting));
	counting->options.job.printer.format = PMUX_STAT_TEXT;
	EXPECT_CONTAINS(counting_output(counting), "total 220 ld_spec 220.000 /sec (scaled from 50.00%)");
}

TEST(what_was_not_counted_is_never_0)
{
	struct counting *counting = counting_new(MIDR_N1, MIDR_N1);

	for (int cpu = 0; cpu < COUNTING_CPUS; cpu++)
		counting->cpus[cpu].pmceid[0] &= ~BIT_ULL(0x08);
	ASSERT_EQ(0, counting_plan(counting, "-e instructions,sve_inst_spec,ld_spec -m ipc"));
	counting_set(counting, "cycles=10");
	counting_set_part(counting, "ld_spec", 0, 0, 0, 1000);
	EXPECT_CONTAINS(counting_output(counting),
			"<not supported> instructions\n<not supported> sve_inst_spec\n"
			"<not counted> ld_spec\n");
	EXPECT_CONTAINS(counting_output(counting), "<not supported> ipc");
	EXPECT_CONTAINS(caveats(counting), "ld_spec: no counter came free");
}

TEST(a_doubtful_0_has_a_note)
{
	struct counting *counting = planned(MIDR_V3, MIDR_V3,
					    "-e sample_pop,sample_feed_ld,rabcd,cs:u,ld_spec");

	counting_set(counting, "sample_pop=0 sample_feed_ld=0 rabcd=0 cs=0 ld_spec=0");
	EXPECT_STREQ("pmux: sample_pop, sample_feed_ld: it counts only while SPE runs; "
		     "add arm_spe/discard/ to -e\n"
		     "pmux: rabcd: 0 may mean that this core lacks the event: "
		     "no register or table says\n"
		     "pmux: cs:u: it happens only in the kernel, which was not counted\n",
		     caveats(counting));
}

TEST(a_disturbed_count_taints_its_metrics)
{
	struct counting *counting = planned(MIDR_V3, MIDR_V3, "-m ipc");

	counting_set(counting, "instructions=30 cycles=10");
	counting->now.cpu_counts[0].flags = ARMPMU_X_COUNT_DISTURBED;
	EXPECT_CONTAINS(counting_output(counting), "30 inst_retired (disturbed)\n");
	EXPECT_CONTAINS(counting_output(counting), "3.000 ipc per cycle (disturbed)\n");
	EXPECT_CONTAINS(caveats(counting), "inst_retired: something else reprogrammed");
}

/* 90, 100 and 110 have a standard deviation of 10, and so a standard error of 10 / sqrt(3). */
TEST(repeats_give_the_mean_and_its_error)
{
	struct counting *counting = planned(MIDR_V3, MIDR_V3, "-r 3 -e ld_spec");
	struct pmux_result runs[3], mean;

	for (int i = 0; i < 3; i++) {
		counting_set_part(counting, "ld_spec", 0, 90 + 10 * i, 1000, 1000);
		counting->now.time = (1 + i) * NSEC_PER_SEC;
		runs[i] = counting_result(counting);
	}
	mean = pmux_result_mean(&counting->plan, runs, 3);
	EXPECT_STREQ("\n100 ld_spec 100.000 /sec +- 5.77%\n\n"
		     "2.000000000 seconds time elapsed +- 28.87% (mean of 3 runs)\n",
		     counting_print(counting, &mean));
}

TEST_HARNESS_MAIN
