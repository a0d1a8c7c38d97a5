// SPDX-License-Identifier: GPL-2.0-only
/* Register scripts, from text to batch. */
#include "reg/script.h"
#include "unit/lib/said.h"
#include "util/alloc.h"

#include <kselftest_harness.h>

static struct pmux_reg_script parse(const char *text)
{
	struct pmux_reg_script script = {};

	pmux_reg_script_parse(&script, text, strlen(text));
	return script;
}

TEST(every_spelling_gives_the_same_batch)
{
	static const struct armpmu_x_raw_op expected[] = {
		{ ARMPMU_X_RAW_WRITE, ARMPMU_X_PMSIRR_EL1, .mask = 0xffffff00, .value = 0x500 },
		{ ARMPMU_X_RAW_WRITE, ARMPMU_X_PMBPTR_EL1, ARMPMU_X_RAW_OP_BUFFER, .mask = ~0ULL,
		  .value = 64 },
		{ .type = ARMPMU_X_RAW_PSB },
		{ ARMPMU_X_RAW_SPIN, ARMPMU_X_RAW_LOOP_BRANCHES, ARMPMU_X_RAW_OP_PAUSE, .value = 10 },
		{ ARMPMU_X_RAW_READ, ARMPMU_X_PMSCR_EL12, ARMPMU_X_RAW_OP_OPTIONAL, .mask = 0 },
		{ .type = ARMPMU_X_RAW_COLLECT },
		{ ARMPMU_X_RAW_READ, ARMPMU_X_PMBSR_EL1, .mask = 0 },
	};
	static const char * const spellings[] = {
		"write PMSIRR_EL1.INTERVAL=5 PMBPTR_EL1=buffer+64\npsb\nspin 10 branches pause\n"
		"try read PMSCR_EL12\ndump\nexpect records>0 PMBSR_EL1.S=1\n",

		"\xef\xbb\xbf# An experiment\r\n\r\nWRITE pmsirr.interval = 0x5, pmbptr = BUFFER + 0X40\r\n"
		"\tPSB CSYNC // drain\r\nSpin 0b1010 BRANCHES Pause\r\nTRY read s3_5_c9_c9_0\r\n"
		"dump \r\nexpect RECORDS > 0\r\nexpect pmbsr.s == 1",

		"write PMSIRR.INTERVAL 5\rwrite PMBPTR buffer+64\rpsb\rspin 10 branches pause\r"
		"try read PMSCR_EL12\rdump packets\rexpect PMBSR.S != 0\r",
	};

	for (size_t i = 0; i < ARRAY_SIZE(spellings); i++) {
		struct pmux_reg_script script = parse(spellings[i]);

		ASSERT_STREQ("", script.error ?: "");
		ASSERT_EQ(ARRAY_SIZE(expected), script.batch.nr_ops);
		EXPECT_EQ(0, memcmp(expected, script.batch.ops, sizeof(expected)));
	}
}

TEST(a_loop_is_its_turns_written_out)
{
	static const char * const spellings[] = {
		"for n in 1..2\nfor e in ld_spec r8\nwrite PMEVTYPER$n=$e PMCNTENSET=BIT($n)\nend\n"
		"repeat 2\nread PMEVCNTR${n}_EL0\nend\nend\n",

		"FOR N IN 0x1-2\r\n\r\n\tFor E in LD_SPEC, instructions # $both\r\n"
		"write pmevtyper$n = $e, pmcntenset = bit($N)\r\n\tEnd\r\n"
		"REPEAT 0b10\r\nread pmevcntr$n\r\nEND\r\nend // done",
	};
	struct pmux_reg_script flat = parse("write PMEVTYPER1=0x70 PMCNTENSET=2 PMEVTYPER1=8 PMCNTENSET=2\n"
					    "read PMEVCNTR1 PMEVCNTR1\n"
					    "write PMEVTYPER2=0x70 PMCNTENSET=4 PMEVTYPER2=8 PMCNTENSET=4\n"
					    "read PMEVCNTR2 PMEVCNTR2\n");

	ASSERT_EQ(12, flat.batch.nr_ops);
	for (size_t i = 0; i < ARRAY_SIZE(spellings); i++) {
		struct pmux_reg_script script = parse(spellings[i]);

		ASSERT_STREQ("", script.error ?: "");
		ASSERT_EQ(flat.batch.nr_ops, script.batch.nr_ops);
		EXPECT_EQ(0, memcmp(flat.batch.ops, script.batch.ops, 12 * sizeof(*flat.batch.ops)));
	}
	EXPECT_STREQ("n=2, turn 1", parse(spellings[0]).steps[10].turn);
	EXPECT_EQ(6, parse(spellings[0]).steps[10].line);
}

TEST(a_vendor_s_event_needs_its_core)
{
	static const char text[] = "write PMEVTYPER0.evtCount=imp_ct_flush";
	struct pmux_reg_script script = { .midr = 0x410fd841 };

	ASSERT_EQ(0, pmux_reg_script_parse(&script, text, strlen(text)));
	EXPECT_EQ(0x120, script.batch.ops->value);
	EXPECT_CONTAINS(parse(text).error ?: "", "give its number");
}

TEST(an_uncore_counter_takes_the_names_of_its_own_events)
{
	struct pmux_reg_script named = parse("write CLUSTERPMXEVTYPER=L3D_CACHE CLUSTERPMXEVTYPER.evtCount=cycles\n"
					     "write DMC1_CONTROL7.EVENT=rdwr DMC0_CONTROL0.EVENT=clkdiv2_refresh\n"
					     "write DMC1_CONTROL8.EVENT=request\n");
	static const u64 expected[] = { 0x2b, 0x11, 0x12 << 2, 0x13 << 2, 1 << 2 };

	ASSERT_STREQ("", named.error ?: "");
	ASSERT_EQ(ARRAY_SIZE(expected), named.batch.nr_ops);
	for (size_t i = 0; i < ARRAY_SIZE(expected); i++)
		EXPECT_EQ(expected[i], named.batch.ops[i].value);
}

TEST(a_mistake_gets_its_line_and_cause)
{
	static const char * const mistakes[][2] = {
		{ "wirte PMCR=1", "Did you mean write" },
		{ "read PMCRR", "'PMCRR' is not a register" },
		{ "read", "a register's name is missing" },
		{ "write PMCR.E", "a value is missing after PMCR_EL0.E" },
		{ "write PMCR.E=2", "does not fit" },
		{ "write PMCR=0x10000000000000000", "does not fit in 64 bits" },
		{ "write MIDR=1", "read-only" },
		{ "write PMCR=buffer", "take an address" },
		{ "write PMBLIMITR.LIMIT=buffer+1", "a multiple of 4096" },
		{ "expect PMCR 1", "must follow PMCR_EL0" },
		{ "expect loads=1", "no dump came before" },
		{ "spin -1", "not a number" },
		{ "spin 16777217", "at most 16777216 instructions" },
		{ "isb now", "'now' is out of place" },
		{ "try spin 1", "read or write must follow" },
		{ "write PMEVTYPER0=ld_spce", "Did you mean ld_spec" },
		{ "write PMEVTYPER0=page-faults", "not an event of the core's PMU" },
		{ "write CLUSTERPMXEVTYPER=ld_spec", "an event of a DSU" },
		{ "write DMC0_CONTROL9.EVENT=rdwr", "counters 8 and 9" },
		{ "write DMC0_CONTROL0.EVENT=rdwrr", "Did you mean rdwr" },
		{ "write DMC0_CONTROL0=rdwr", "not a number" },
		{ "write PMCR=ld_spec", "not a number" },
		{ "write PMCNTENSET=BIT(64)", "is not a bit" },
		{ "read PMEVCNTR$n", "has the variable 'n'" },
		{ "for n in 0..1", "has no 'end'" },
		{ "end", "no 'for' or 'repeat'" },
		{ "for n 0..1", "a loop begins" },
		{ "for n in", "values are missing" },
		{ "for n in 3..1", "runs backwards" },
		{ "for n in 0 .. 5", "lacks an end" },
		{ "for n in 0..0xffffffffffffffff", "from 1 to 4096 turns" },
		{ "repeat 0", "from 1 to 4096 turns" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(mistakes); i++) {
		struct pmux_reg_script script = parse(pmux_format("isb\r\n\r\n# no\r\n%s\r\nisb",
								  mistakes[i][0]));

		EXPECT_CONTAINS(script.error ?: "", mistakes[i][1]);
		EXPECT_EQ(4, script.line);
	}
}

TEST(a_count_of_records_is_compared_only_with_a_number)
{
	struct pmux_reg_script script = parse(pmux_strdup("dump\nexpect loads>many"));

	EXPECT_CONTAINS(script.error ?: "", "'many' is not a number");
}

static char *repeat(const char *text, size_t times)
{
	char *all = pmux_calloc(strlen(text) * times + 1, 1);

	for (char *end = all; times--;)
		end = stpcpy(end, text);
	return all;
}

TEST(limits)
{
	struct pmux_reg_script utf16 = {};

	EXPECT_EQ(NULL, parse(repeat("isb\n", ARMPMU_X_RAW_MAX_OPS)).error);
	EXPECT_CONTAINS(parse(repeat("isb\n", ARMPMU_X_RAW_MAX_OPS + 1)).error, "at most 4096 steps");
	EXPECT_CONTAINS(parse(repeat("\n", PMUX_SCRIPT_MAX_BYTES + 1)).error, "at most 1048576 bytes");
	EXPECT_CONTAINS(parse(repeat("x", PMUX_SCRIPT_MAX_WORD + 1)).error, "longer than 80");
	EXPECT_EQ(NULL, parse("repeat 64\nrepeat 64\nisb\nend\nend").error);
	EXPECT_CONTAINS(parse("repeat 65\nrepeat 64\nisb\nend\nend").error,
			"at turn 65, turn 1: a script may have at most 4096 steps");
	EXPECT_CONTAINS(parse(repeat("repeat 1\n", 9)).error, "at most 8 deep");
	EXPECT_CONTAINS(parse(pmux_format("%s%s", repeat("repeat 4096\n", 8), repeat("end\n", 8))).error,
			"at most 4194304 bytes");
	EXPECT_CONTAINS(parse("# nothing\n").error, "no statement");
	pmux_reg_script_parse(&utf16, "i\0s\0b\0", 6);
	EXPECT_CONTAINS(utf16.error, "save it as UTF-8");
}

TEST_HARNESS_MAIN
