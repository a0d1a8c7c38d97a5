// SPDX-License-Identifier: GPL-2.0-only
/* From record's options to what the module is asked for, on machines that the lab cannot boot. */
#include <pthread.h>

#include "cli/record_options.h"
#include "record/plan_attrs.h"
#include "unit/lib/counting.h"
#include "unit/lib/said.h"
#include "util/alloc.h"

#include <kselftest_harness.h>

#define KIB 1024

static struct pmux_record_plan plan;

/* Plan "pmux record @line" for @count N1s, whose BRBE has @brbe_unavailable. */
static int plan_on(u32 count, u32 brbe_unavailable, const char *line)
{
	static struct pmux_record_args options;
	static struct pmux_cpu_info cpus[192];
	struct pmux_machine machine = { .cpus = cpus, .nr_cpus = count };
	char *rest = pmux_format("record %s", line), **words = NULL;
	size_t nr_words = 0;
	int ret;

	while (rest)
		*pmux_array_push(words, nr_words) = strsep(&rest, " ");
	*pmux_array_push(words, nr_words) = NULL;
	options = (struct pmux_record_args){ .command = PMUX_COMMAND_RECORD };
	ret = pmux_record_args_parse(&options, (int)nr_words - 1, words);

	options.opts.target.cpus = (struct pmux_cpus){};
	for (u32 cpu = 0; cpu < count; cpu++) {
		cpus[cpu] = (struct pmux_cpu_info){
			.cpu = cpu, .midr = MIDR_N1, .pmceid = { UINT64_MAX, UINT64_MAX },
			.nr_counters = 6, .brbe_unavailable = brbe_unavailable,
		};
		pmux_cpus_add(&options.opts.target.cpus, cpu);
	}
	return ret ?: pmux_record_plan_make(&plan, &options.opts, &machine);
}

static int plan_line(const char *line)
{
	return plan_on(2, ARMPMU_X_REASON_NONE, line);
}

static const char *described(const char *line)
{
	return plan_line(line) ? "refused" : pmux_record_plan_describe(&plan);
}

TEST(events_get_their_rates)
{
	EXPECT_STREQ("cycles (4000 a second)", described("-a"));
	EXPECT_STREQ("branches (100 a second) with branch stacks", described("-b"));
	EXPECT_STREQ("cycles (4000 a second) with branch stacks", described("-b -e cycles"));
	EXPECT_STREQ("cycles (99 a second), LD_SPEC (99 a second) with call chains",
		     described("-g -F 99 -e cycles -e LD_SPEC"));
	EXPECT_STREQ("branches:period=100000 (period 100000), cycles (read with it)",
		     described("-e cycles,branches:period=100000"));
	EXPECT_STREQ("r8 (period 7), r11 (read with it), r70 (period 7)",
		     described("--period 7 -e {r8,r11},r70"));
}

TEST(with_s_only_the_leader_is_sampled)
{
	EXPECT_STREQ("r8 (4000 a second), r11 (read with it)", described("-e {r8,r11}:S"));
	EXPECT_STREQ("r8 (period 7), r11 (read with it)", described("-e {r8,r11}:s:7"));
	EXPECT_STREQ("r8:5:S (period 5), r11:9 (read with it)", described("-e {r8:5:S,r11:9}"));
	EXPECT_STREQ("r70:9 (period 9), r8 (99 a second), r11 (read with it)",
		     described("-F 99 -e r70:9,{r8,r11}:Su"));
	EXPECT_EQ(ARMPMU_X_LEVEL_USER, plan.events[2].levels);
}

static const char *spe_sizes(u32 cpus, const char *line)
{
	if (plan_on(cpus, ARMPMU_X_REASON_ABSENT, line))
		return "refused";
	return pmux_format("period %u, ring %uK", plan.spe.period, plan.spe.ring_bytes / KIB);
}

/* Documentation/large-machines.md reckons with these. */
TEST(spe_defaults_follow_the_targets_size)
{
	EXPECT_STREQ("period 16384, ring 4096K", spe_sizes(1, "-a -e arm_spe//"));
	EXPECT_STREQ("period 32768, ring 4096K", spe_sizes(8, "-a -e arm_spe//"));
	EXPECT_STREQ("period 262144, ring 1024K", spe_sizes(64, "-a -e arm_spe//"));
	EXPECT_STREQ("period 786432, ring 512K", spe_sizes(192, "-a -e arm_spe//"));
	EXPECT_STREQ("period 16384, ring 4096K", spe_sizes(192, "-e arm_spe// true"));
	EXPECT_STREQ("period 4096, ring 4096K", spe_sizes(192, "-e arm_spe/period=4096/"));
}

static void *wait_for_ever(void *unused)
{
	while (pause())
		;
	return NULL;
}

TEST(spe_period_follows_a_running_process)
{
	char *line = pmux_format("-e arm_spe// -p %d", getpid());
	pthread_t thread;

	EXPECT_STREQ("period 16384, ring 4096K", spe_sizes(192, line));
	for (int threads = 1; threads < 16; threads++)
		ASSERT_EQ(0, pthread_create(&thread, NULL, wait_for_ever, NULL));
	EXPECT_STREQ("period 65536, ring 4096K", spe_sizes(192, line));
	EXPECT_STREQ("period 32768, ring 4096K", spe_sizes(8, line));
}

TEST(ring_sizes_are_read_as_typed)
{
	ASSERT_EQ(0, plan_line("-m 256k,16MiB -e cycles,arm_spe//"));
	EXPECT_EQ(256 * KIB, plan.session.ring_bytes);
	EXPECT_EQ(16384 * KIB, plan.spe.ring_bytes);
	ASSERT_EQ(0, plan_line("-m ,1M -e cycles,arm_spe//"));
	EXPECT_EQ(512 * KIB, plan.session.ring_bytes);
	EXPECT_EQ(1024 * KIB, plan.spe.ring_bytes);
	EXPECT_REFUSED(plan_line("-m 0"), "too small");
	EXPECT_REFUSED(plan_line("-m -8"), "not a ring size");
	EXPECT_REFUSED(plan_line("-m 99999999999999999999"), "too large");
}

static const char *stack_sizes(const char *line)
{
	if (plan_line(line))
		return "refused";
	return pmux_format("stack %u, ring %uK", plan.session.stack_bytes,
			   plan.session.ring_bytes / KIB);
}

TEST(the_ring_grows_with_the_stack_copies)
{
	EXPECT_STREQ("stack 0, ring 2048K", stack_sizes("--call-graph dwarf --call-graph FP"));
	EXPECT_STREQ("stack 8192, ring 4096K", stack_sizes("--call-graph dwarf -g"));
	EXPECT_STREQ("stack 1008, ring 2048K", stack_sizes("--call-graph DWARF,1001\r\n"));
	EXPECT_STREQ("stack 65528, ring 16384K", stack_sizes("--call-graph dwarf,64K"));
	EXPECT_REFUSED(plan_line("--call-graph dwarf,0"), "from 8 to 65528");
	EXPECT_REFUSED(plan_line("--call-graph dwarf,65537"), "from 8 to 65528");
	EXPECT_REFUSED(plan_line("--call-graph dwarf,8,8"), "takes fp, dwarf or");
	EXPECT_REFUSED(plan_line("--call-graph lbr"), "takes fp, dwarf or");
}

TEST(spe_stands_in_only_for_what_it_can_tell)
{
	ASSERT_EQ(0, plan_on(2, ARMPMU_X_REASON_ABSENT, "-j cond,u -e branches:4096"));
	EXPECT_EQ(ARMPMU_X_SPE_TYPE_BRANCH, plan.spe.types);
	EXPECT_EQ(ARMPMU_X_LEVEL_USER, plan.spe.levels);
	EXPECT_EQ(4096, plan.spe.period);
	EXPECT_EQ(0, plan.nr_user_events);
	EXPECT_REFUSED(plan_on(2, ARMPMU_X_REASON_ABSENT, "-j return"), "-j return (any_ret) cannot");
}

TEST(what_cannot_go_together_is_refused)
{
	EXPECT_REFUSED(plan_line("-F 9 --period 9"), "one of --period and -F");
	EXPECT_REFUSED(plan_line("-e arm_spe/ld/,arm_spe/st/"), "only once");
	EXPECT_REFUSED(plan_line("-e duration_time"), "only for 'pmux stat'");
	EXPECT_REFUSED(plan_line("-e {cycles,page-faults}"), "cannot be in a group");
	EXPECT_REFUSED(plan_line("--call-graph dwarf,64k -m 64k"), "too small for stacks");
	EXPECT_REFUSED(plan_line("--annotate -o -"), "no room for a report");
	EXPECT_REFUSED(plan_line("-j hv,any"), "runs at EL1");
}

TEST_HARNESS_MAIN
