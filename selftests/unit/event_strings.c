// SPDX-License-Identifier: GPL-2.0-only
/* Event strings: names, numbers, modifiers and groups, and which core has which event. */
#include <linux/perf_event.h>

#include "events/errata.h"
#include "events/names.h"
#include "unit/lib/said.h"
#include "util/alloc.h"

#include <kselftest_harness.h>

static struct pmux_event_list list;

static int parse_on(const char *core, const char *text)
{
	pmux_events_free(&list);
	return pmux_events_parse(text, pmux_core_named(core), &list);
}

static int parse(const char *text)
{
	return parse_on("v3", text);
}

TEST(every_spelling_gives_the_number)
{
	static const struct {
		const char *text;
		u32 code;
	} cases[] = {
		{ "ld_spec", 0x70 }, { "LD_SPEC", 0x70 }, { " ld_spec\r\n", 0x70 },
		{ "r70", 0x70 }, { "R812B", 0x812b }, { "r0x4000", 0x4000 }, { "rffff", 0xffff },
		{ "cycles", 0x11 }, { "cycles:p", 0x11 }, { "instructions", 0x08 },
		{ "branches", 0x21 }, { "branch-misses", 0x22 }, { "cache-misses", 0x03 },
		{ "l1-DCACHE-loads", 0x04 }, { "LLC-load-misses", 0x37 }, { "iTLB-loads", 0x26 },
		{ "instructions/period=5000/u", 0x08 },
		{ "armv8_pmuv3_0/event=0x11/", 0x11 }, { "armv8_pmuv3/config=112,long/", 0x70 },
		{ "armv9_neoverse_v2/st_spec/", 0x71 }, { "SAMPLE_FEED_LD", 0x812b },
		{ "remote_access", 0x31 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		ASSERT_EQ(0, parse(cases[i].text));
		ASSERT_EQ(1, list.count);
		EXPECT_EQ(PMUX_EVENT_PMU, list.events->kind);
		EXPECT_EQ(cases[i].code, list.events->code)
			TH_LOG("%s", cases[i].text);
	}
}

TEST(levels)
{
	static const u32 levels[] = { 3, 1, 2, 3, 1, 2, 1, 2 };

	ASSERT_EQ(0, parse("r1,r2:u,r3:K,r4:uk,cpu/event=5/u,cpu/event=6/:k,{r7,r8:k}:u"));
	ASSERT_EQ(ARRAY_SIZE(levels), list.count);
	for (size_t i = 0; i < list.count; i++) {
		EXPECT_EQ(i + 1, list.events[i].code);
		EXPECT_EQ(levels[i], pmux_event_levels(&list.events[i]));
	}
	EXPECT_STREQ("r3:K", list.events[2].name);
}

TEST(groups_are_numbered_across_lists)
{
	static const unsigned int groups[] = { 0, 1, 1, 2, 0, 3, 3 };

	ASSERT_EQ(0, parse("r1, { r2 , r3 }, {r4},r5"));
	ASSERT_EQ(0, pmux_events_parse("{r6,r7}", pmux_core_named("v3"), &list));
	ASSERT_EQ(ARRAY_SIZE(groups), list.count);
	for (size_t i = 0; i < list.count; i++)
		EXPECT_EQ(groups[i], list.events[i].group);
}

TEST(line_ends_separate_events_and_stay_out_of_their_names)
{
	static const unsigned int groups[] = { 0, 0, 1, 1, 2, 0, 0 };

	ASSERT_EQ(0, parse("\r\nr1\r\n\r\nr2,\n{\n\tr3\n\tr4,\n} :u\n{r5}\r"
			   "cpu/r6,\r\n\tperiod = 7/ \r\n,r7,\n"));
	ASSERT_EQ(ARRAY_SIZE(groups), list.count);
	for (size_t i = 0; i < list.count; i++) {
		EXPECT_EQ(i + 1, list.events[i].code);
		EXPECT_EQ(groups[i], list.events[i].group);
	}
	EXPECT_FALSE(list.events[3].kernel);
	EXPECT_EQ(7, list.events[5].period);
	EXPECT_STREQ("cpu/r6, period = 7/", list.events[5].name);
}

TEST(periods_and_frequencies)
{
	ASSERT_EQ(0, parse("ld_spec:100000,r1:period=0x10:u,branches:freq=100,cpu/r2,period=7/"));
	EXPECT_EQ(100000, list.events[0].period);
	EXPECT_EQ(16, list.events[1].period);
	EXPECT_FALSE(list.events[1].kernel);
	EXPECT_EQ(100, list.events[2].freq);
	EXPECT_EQ(0, list.events[2].period);
	EXPECT_EQ(7, list.events[3].period);
}

TEST(spe_and_software_events)
{
	ASSERT_EQ(0, parse("ARM_SPE/discard,period=4096/u,faults,arm_spe_0//"));
	ASSERT_EQ(3, list.count);
	EXPECT_EQ(PMUX_EVENT_SPE, list.events[0].kind);
	EXPECT_STREQ("discard,period=4096", list.events[0].spe_terms);
	EXPECT_FALSE(list.events[0].kernel);
	EXPECT_EQ(PMUX_EVENT_SOFTWARE, list.events[1].kind);
	EXPECT_EQ(PERF_COUNT_SW_PAGE_FAULTS, list.events[1].code);
	EXPECT_STREQ("", list.events[2].spe_terms);
}

TEST(mistakes_name_their_cause)
{
	static const char * const cases[][2] = {
		{ "", "name is missing" },
		{ "cycles,,r1", "missing before ,r1" },
		{ "ld_spce", "Did you mean ld_spec" },
		{ "ipc", "use 'pmux stat -m ipc'" },
		{ "0x70", "as 'r70'" },
		{ "r10000", "from 0 to 0xffff" },
		{ "r10000000000000011", "from 0 to 0xffff" },
		{ "cycles:z", "'z' is not a modifier" },
		{ "cycles:0", "above 0" },
		{ "cycles:10:freq=5", "two periods" },
		{ "{cycles,r1", "closing '}'" },
		{ "{r1,{r2}}", "another group" },
		{ "{r1}r2", "expected a comma" },
		{ "arm_spe_0", "needs its slashes" },
		{ "arm_spe_0/ld", "closing '/'" },
		{ "/dsu/l3d_cache", "'pmux stat' counts uncore PMUs" },
		{ "cpu//", "must name one event" },
		{ "cpu/event=1,umask=2/", "'umask=2' is not a term" },
		{ "\033[2J", "'\\x1b[2J' is not an event" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		EXPECT_REFUSED(parse(cases[i][0]), cases[i][1]);
}

TEST(limits)
{
	char *text = pmux_calloc(PMUX_MAX_EVENT_STRING + 2, 1), *end = stpcpy(text, "r1");

	for (int i = 1; i < PMUX_MAX_EVENTS; i++)
		end = stpcpy(end, ",r1");
	EXPECT_EQ(0, parse(text));
	stpcpy(end, ",r1");
	EXPECT_REFUSED(parse(text), "the limit is 1024");
	memset(text, ' ', PMUX_MAX_EVENT_STRING + 1);
	EXPECT_REFUSED(parse(text), "the limit is 65536 bytes");
	free(text);
}

static enum pmux_support support(const char *core, const char *text, const u64 *pmceid)
{
	if (parse_on(core, text))
		abort();
	pmux_event_adapt(list.events, pmceid);
	return pmux_event_support(list.events, pmux_core_named(core), pmceid);
}

TEST(pmceid_decides_within_its_ranges)
{
	const u64 pmceid[2] = { BIT_ULL(0x11) | BIT_ULL(32 + 1), BIT_ULL(3) | BIT_ULL(32) };

	EXPECT_EQ(PMUX_SUPPORTED, support("common", "cycles", pmceid));
	EXPECT_EQ(PMUX_SUPPORTED, support("common", "sample_feed", pmceid));
	EXPECT_EQ(PMUX_SUPPORTED, support("common", "stall_frontend", pmceid));
	EXPECT_EQ(PMUX_SUPPORTED, support("common", "r4020", pmceid));
	EXPECT_EQ(PMUX_UNSUPPORTED, support("v3", "instructions", pmceid));
	EXPECT_EQ(PMUX_UNSUPPORTED, support("v3", "r4011", pmceid));
	EXPECT_EQ(PMUX_UNSUPPORTED, support("v3", "r1", pmceid));
}

TEST(a_guests_slot_events_are_tried_where_the_table_has_them)
{
	const u64 pmceid[2] = { UINT64_MAX, UINT64_MAX & ~GENMASK_ULL(31, 29) }, none[2] = {};

	EXPECT_EQ(PMUX_HIDDEN, support("v2", "stall_slot", pmceid));
	EXPECT_EQ(PMUX_HIDDEN, support("n2", "r3d", pmceid));
	EXPECT_EQ(PMUX_UNSUPPORTED, support("n1", "r3e", pmceid));
	EXPECT_EQ(PMUX_UNSUPPORTED, support("common", "stall_slot", pmceid));
	EXPECT_EQ(PMUX_UNSUPPORTED, support("v2", "stall_slot", none));
}

TEST(cobalt_100_is_an_early_n2)
{
	const u64 cobalt = 0x6d0fd490;

	EXPECT_STREQ("neoverse-n2-r0p2", pmux_core_for_midr(cobalt)->name);
	EXPECT_STREQ("common", pmux_core_for_midr(0x6d0fd480)->name);
	ASSERT_NE(NULL, pmux_erratum_at(cobalt, 0));
	EXPECT_EQ(pmux_erratum_at(0x410fd490, 0), pmux_erratum_at(cobalt, 0));
}

TEST(tables_decide_outside_them)
{
	const u64 pmceid[2] = {};

	EXPECT_EQ(PMUX_SUPPORTED, support("n1", "ld_spec", pmceid));
	EXPECT_EQ(PMUX_SUPPORTED, support("v3", "sample_feed_ld", pmceid));
	EXPECT_EQ(PMUX_UNSUPPORTED, support("n1", "sample_feed_ld", pmceid));
	EXPECT_EQ(PMUX_MAYBE_SUPPORTED, support("n1", "r812b", pmceid));
	EXPECT_EQ(PMUX_MAYBE_SUPPORTED, support("common", "ld_spec", pmceid));
}

TEST(generic_names_take_their_second_choice)
{
	const u64 pmceid[2] = { BIT_ULL(0x0c) | BIT_ULL(0x10), 0 };

	EXPECT_EQ(PMUX_SUPPORTED, support("common", "branches", pmceid));
	EXPECT_EQ(0x0c, list.events->code);
	EXPECT_EQ(PMUX_SUPPORTED, support("common", "branch-misses", pmceid));
	EXPECT_EQ(0x10, list.events->code);
	EXPECT_EQ(PMUX_UNSUPPORTED, support("common", "br_retired", pmceid));
}

TEST(every_alias_names_an_event)
{
	for (const struct pmux_alias *alias = pmux_aliases; alias->name; alias++)
		EXPECT_EQ(0, parse_on("common", alias->name));
}

TEST_HARNESS_MAIN
