// SPDX-License-Identifier: GPL-2.0-only
/* From stat's options to counters and their groups. */
#include "events/names.h"
#include "unit/lib/counting.h"
#include "unit/lib/said.h"
#include "util/alloc.h"

#include <kselftest_harness.h>

#define DEFAULT_VIEW								\
	"task-clock context-switches cpu-migrations page-faults cycles "	\
	"stalled-cycles-frontend stalled-cycles-backend instructions branches branch-misses "
#define DETAIL_1 "L1-dcache-loads L1-dcache-load-misses LLC-loads LLC-load-misses "
#define DETAIL_2 "L1-icache-loads L1-icache-load-misses dTLB-loads dTLB-load-misses "	\
		 "iTLB-loads iTLB-load-misses "
#define DETAIL_3 "L1-dcache-prefetches L1-dcache-prefetch-misses "

static const char *rows_of(const char *line)
{
	struct counting *counting = counting_new(MIDR_V3, MIDR_V3);
	static char names[1024];
	char *end = names;

	if (counting_plan(counting, line))
		return "refused";
	for (size_t i = 0; i < counting->plan.nr_rows; i++)
		end = stpcpy(stpcpy(end, counting->plan.rows[i].name), " ");
	return names;
}

TEST(views)
{
	EXPECT_STREQ(DEFAULT_VIEW, rows_of(""));
	EXPECT_STREQ(DEFAULT_VIEW DETAIL_1, rows_of("-d"));
	EXPECT_STREQ(DEFAULT_VIEW DETAIL_1 DETAIL_2, rows_of("-d -d"));
	EXPECT_STREQ(DEFAULT_VIEW DETAIL_1 DETAIL_2 DETAIL_3, rows_of("-d -d -d"));
	EXPECT_STREQ(DEFAULT_VIEW DETAIL_1 DETAIL_2 DETAIL_3, rows_of("-dddd"));
	EXPECT_STREQ("R70 " DETAIL_1, rows_of("-e R70 -d"));
}

TEST(sets_have_the_events_of_windowsperf)
{
	EXPECT_STREQ("l1i_cache inst_spec dp_spec vfp_spec ase_spec ld_spec st_spec ",
		     rows_of("-m imix -e l1i_cache"));
	EXPECT_STREQ("l1i_cache l1i_cache_refill l2i_cache l2i_cache_refill inst_retired ",
		     rows_of("-m icache"));
	EXPECT_STREQ("l1d_cache l1d_cache_refill l2d_cache l2d_cache_refill inst_retired ",
		     rows_of("-M DCACHE"));
	EXPECT_STREQ("l1i_tlb l1i_tlb_refill l2i_tlb l2i_tlb_refill inst_retired ",
		     rows_of("-m itlb"));
	EXPECT_STREQ("l1d_tlb:u l1d_tlb_refill:u l2d_tlb:u l2d_tlb_refill:u inst_retired:u ",
		     rows_of("-m dtlb:u"));
}

static unsigned int general_counters_of(const struct pmux_stat_plan *plan, unsigned int group)
{
	unsigned int count = 0;

	for (size_t i = 0; i < plan->nr_counters; i++)
		count += plan->counters[i].event.group == group &&
			 plan->counters[i].event.code != PMUX_CPU_CYCLES;
	return count;
}

/* Every metric of every core at once. */
TEST(each_formula_stays_in_one_group_that_fits)
{
	for (size_t n = 0; pmux_core_name_at(n); n++) {
		const struct pmux_core *core = pmux_core_named(pmux_core_name_at(n));
		struct counting *counting = counting_new(core->midr, core->midr);
		const struct pmux_stat_plan *plan = &counting->plan;
		char *line = "--topdown";

		for (size_t i = 0; i < core->nr_metrics; i++)
			line = pmux_format("%s -m %s", line, core->metrics[i].name);
		ASSERT_EQ(0, counting_plan(counting, line));
		ASSERT_EQ(core->nr_metrics, plan->nr_metrics);
		for (size_t i = 0; i < plan->nr_metrics; i++) {
			const struct pmux_metric *metric = &plan->metrics[i];
			unsigned int group = plan->counters[*metric->counters].event.group;

			EXPECT_NE(0, group);
			EXPECT_GE(6, general_counters_of(plan, group));
			for (size_t j = 0; j < metric->formula.nr_events; j++)
				EXPECT_EQ(group, plan->counters[metric->counters[j]].event.group);
		}
	}
}

TEST(what_fits_at_once_does_not_take_turns)
{
	struct counting *counting = counting_new(MIDR_V2, MIDR_V2);

	ASSERT_EQ(0, counting_plan(counting, "-m imix -e ld_spec,cycles"));
	EXPECT_EQ(7, counting->plan.nr_counters);
	ASSERT_EQ(0, counting_plan(counting, "--topdown"));
	EXPECT_EQ(7, counting->plan.nr_counters);
	EXPECT_EQ(1, counting->plan.nr_groups);
}

TEST(a_set_is_never_cut_short)
{
	struct counting *counting = counting_new(MIDR_N1, MIDR_N1);

	counting->cpus[1].nr_counters = 2;
	ASSERT_EQ(0, counting_plan(counting, "-m imix"));
	EXPECT_EQ(6, counting->plan.nr_rows);
	EXPECT_EQ(5, counting->plan.nr_groups);
	EXPECT_CONTAINS(SAID_BY(counting_plan(counting, "-m branch_percentage")),
			"branch_percentage needs more than this core's 2 counters");
}

TEST(a_group_fits_or_is_refused)
{
	struct counting *counting = counting_new(MIDR_V3, MIDR_V3);

	EXPECT_EQ(0, counting_plan(counting, "-e {cycles,r1,r2,r3,r4,r5,r8,faults}"));
	EXPECT_REFUSED(counting_plan(counting, "-e {r1,r2,r3,r4,r5,r8,r9}"),
		       "needs 7 counters, and this core has 6");
	EXPECT_REFUSED(counting_plan(counting, "-e {cycles,cycles:u,r1,r2,r3,r4,r5,r8}"),
		       "needs 7 counters");
}

TEST(levels_for_all)
{
	struct counting *counting = counting_new(MIDR_V3, MIDR_V3);
	const struct pmux_stat_plan *plan = &counting->plan;

	ASSERT_EQ(0, counting_plan(counting, "--all-user -e r1,r2:k -m ipc"));
	ASSERT_EQ(4, plan->nr_counters);
	for (size_t i = 0; i < plan->nr_counters; i++)
		EXPECT_EQ(plan->counters[i].event.code == 2 ? ARMPMU_X_LEVEL_KERNEL :
							      ARMPMU_X_LEVEL_USER,
			  pmux_event_levels(&plan->counters[i].event));
}

TEST(mixed_cores_need_a_formula_in_common)
{
	struct counting *counting = counting_new(MIDR_V3, MIDR_V2);

	EXPECT_EQ(0, counting_plan(counting, "-m ipc,imix"));
	EXPECT_REFUSED(counting_plan(counting, "--topdown"),
		       "not the same on neoverse-v3 and neoverse-v2: choose CPUs of one kind");
}

TEST(mistakes_name_their_cause)
{
	static const char * const cases[][2] = {
		{ "-m imx", "Did you mean imix" },
		{ "-m cycles", "use -e cycles" },
		{ "-m ipc:p", "only :u or :k" },
		{ "-m ,", "-m needs a metric" },
		{ "-e cycles:1000", "use 'pmux record'" },
		{ "-e arm_spe/discard/", "nothing to count" },
		{ "-e arm_spe/discard/,arm_spe_0//,r1", "name it once" },
		{ "-x, --json", "choose one of -x, -j and --json" },
		{ "-A --per-thread", "choose one of --per-cpu, --per-core, --per-thread" },
		{ "-p 1 --per-cgroup", "give -a, -C or -G" },
		{ "-p 1 -u 0", "leave out --pid" },
		{ "-D -1", "give --control" },
		{ "--all-user --all-kernel", "choose one of" },
		{ "-i 1", "perf's -i is --no-inherit here" },
		{ "-t -I 10 -i 1", "-I leaves no gaps" },
		{ "-n 3", "needs -t or -I" },
		{ "-r 2 -I 10", "mean of whole runs" },
		{ "-r 0", "from 1 to 10000" },
		{ "-I 0.1", "at least 1 ms" },
	};
	struct counting *counting = counting_new(MIDR_V3, MIDR_V3);
	char *line = "-e r1";

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		EXPECT_REFUSED(counting_plan(counting, cases[i][0]), cases[i][1]);
	for (int i = 0; i < ARMPMU_X_MAX_EVENTS; i++)
		line = pmux_format("%s,r1", line);
	EXPECT_REFUSED(counting_plan(counting, line), "513 events are too many");
}

TEST_HARNESS_MAIN
