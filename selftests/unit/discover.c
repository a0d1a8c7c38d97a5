// SPDX-License-Identifier: GPL-2.0-only
/* What pmux discover concludes from counts that are unlike the model's: noisy, and speculated. */
#include <math.h>

#include "discover/bias.h"
#include "discover/caches.h"
#include "discover/events.h"
#include "discover/naming.h"
#include "discover/source_codes.h"
#include "discover/words.h"
#include "unit/lib/said.h"
#include "util/alloc.h"

#include <kselftest_harness.h>

#define KIB 1024.0
#define MIB (1024 * KIB)

struct hierarchy {
	double bytes[3], cycles[3], memory;
};

static double mean_latency(const struct hierarchy *chip, double footprint)
{
	double cycles = 0, served = 0;

	for (int level = 0; level < 3 && chip->bytes[level]; level++) {
		double share = fmin(chip->bytes[level], footprint) / footprint;

		cycles += (share - served) * chip->cycles[level];
		served = share;
	}
	return cycles + (1 - served) * chip->memory;
}

TEST(cache_sizes_are_found_through_noise_and_page_walks)
{
	static const struct hierarchy chips[] = {
		{ { 64 * KIB, 1 * MIB, 32 * MIB }, { 4, 11, 90 }, 330 },
		{ { 64 * KIB, 2 * MIB, 36 * MIB }, { 4, 11, 100 }, 400 },
		{ { 32 * KIB, 256 * KIB, 2 * MIB }, { 3, 10, 32 }, 200 },
		{ { 128 * KIB, 12 * MIB }, { 3, 18 }, 320 },
		{ { 48 * KIB, 1.25 * MIB, 24 * MIB }, { 5, 15, 70 }, 250 },
	};

	for (size_t trial = 0; trial < 100 * ARRAY_SIZE(chips); trial++) {
		const struct hierarchy *chip = &chips[trial % ARRAY_SIZE(chips)];
		struct pmux_sweep_point points[64];
		struct pmux_caches found;
		size_t count = 0;

		for (u64 bytes = 4096; bytes <= 256 * MIB;
		     bytes = powerof2(bytes) ? bytes / 2 * 3 : bytes / 3 * 4) {
			double walks = trial % 2 ? 25 * fmax(0, 1 - 8 * MIB / bytes) : 0;

			points[count++] = (struct pmux_sweep_point){
				bytes, (1 + mean_latency(chip, bytes) + walks) * (0.98 + 0.04 * drand48()),
			};
		}
		found = pmux_caches_from_sweep(points, count);
		ASSERT_EQ(chip->bytes[2] ? 3 : 2, found.count)
			TH_LOG("trial %zu", trial);
		for (size_t level = 0; level < found.count; level++) {
			ASSERT_TRUE(fabs(log(found.bytes[level] / chip->bytes[level])) <= log(1.51))
				TH_LOG("trial %zu, level %zu: %" PRIu64, trial, level, found.bytes[level]);
		}
	}
}

TEST(a_flat_sweep_finds_no_cache)
{
	struct pmux_sweep_point points[20];

	for (size_t i = 0; i < ARRAY_SIZE(points); i++)
		points[i] = (struct pmux_sweep_point){ 4096 << i, 7 };
	EXPECT_EQ(0, pmux_caches_from_sweep(points, ARRAY_SIZE(points)).count);
}

/* Rates for a turn of each workload that is named. A few stray events fall in every other. */
#define LOADS "load 4 unaligned-load 1 acquire 1 exclusive-load 1 exclusive-pair 1 load-l2 1 " \
	"load-llc 1 load-memory 1 load-pages 1 load-walks 1"
#define RETIRED_LOADS		LOADS " page-fault 1"
/* The faulting load is issued twice, and wrong paths run on. */
#define SPECULATED_LOADS	LOADS " page-fault 9 load-memory 1.2"
#define SPECULATED_RETURNS	"call 2.03 wrong-return 7.5"
#define RETIRED_RETURNS		"call 2 wrong-return 1"
#define DOUBLED_BARRIERS	"dmb 2.01"
/* A prefetcher adds refills, and so do the page walks and the kernel. */
#define PREFETCHED_REFILLS "load-l2 1.1 store-l2 0.8 load-llc 1.25 load-memory 1.3 store-memory 1 " \
	"load-walks 0.4 page-fault 0.7"
#define SOMETHING_ELSE		"simd 3 isb 17"

FIXTURE(core) {
	struct pmux_workloads workloads;
	struct pmux_finding findings[16];
	size_t count;
};

FIXTURE_SETUP(core)
{
	struct pmux_rig rig = { .caches = { 3, { 64 << 10, 2 << 20, 32 << 20 } }, .pool_bytes = 1 << 28 };

	pmux_workloads_make(&self->workloads, &rig);
}

FIXTURE_TEARDOWN(core)
{
	pmux_workloads_free(&self->workloads);
}

static struct pmux_finding *judge(FIXTURE_DATA(core) *self, u16 code, const char *rates)
{
	const struct pmux_event_info *info = pmux_core_event_by_code(pmux_core_for_midr(0), code);
	struct pmux_finding *finding = &self->findings[self->count++];
	char name[32];
	float rate;

	*finding = (struct pmux_finding){ .code = code, .name = info ? info->name : NULL, .declared = code < 64 };
	if (rates)
		finding->behaviour = pmux_calloc(1, sizeof(*finding->behaviour));
	for (size_t i = 0; rates && i < self->workloads.count; i++) {
		finding->behaviour->rates[i].value = 0.004;
		finding->behaviour->cycles[i] = 20;
		for (int at = 0, length; sscanf(rates + at, "%31s %f%n", name, &rate, &length) == 2; at += length)
			if (!strcmp(name, self->workloads.list[i].name))
				finding->behaviour->rates[i].value = rate;
	}
	pmux_finding_judge(finding, &self->workloads, 8);
	return finding;
}

#define DETAIL(finding) pmux_finding_detail(finding, &self->workloads)

static json_t *names_of(FIXTURE_DATA(core) *self)
{
	return pmux_findings_name(self->findings, self->count, &self->workloads, pmux_core_for_midr(0));
}

static const char *code_of(const json_t *names, const char *name)
{
	const json_t *entry = json_object_get(names, name);

	return json_object_get(entry, "unsupported") ? "withdrawn" : pmux_json_get(entry, "code") ?: "none";
}

TEST_F(core, speculation_and_prefetching_are_no_fault)
{
	EXPECT_EQ(PMUX_AS_NAMED, judge(self, 0x70, SPECULATED_LOADS)->verdict);
	EXPECT_EQ(PMUX_AS_NAMED, judge(self, 0x79, SPECULATED_RETURNS)->verdict);
	EXPECT_EQ(PMUX_AS_NAMED, judge(self, 0x03, PREFETCHED_REFILLS)->verdict);
	EXPECT_EQ(PMUX_AS_NAMED, judge(self, 0x06, RETIRED_LOADS)->verdict);
}

TEST_F(core, a_retired_event_may_not_speculate)
{
	struct pmux_finding *finding = judge(self, 0x0e, SPECULATED_RETURNS);

	EXPECT_EQ(PMUX_NOT_AS_NAMED, finding->verdict);
	EXPECT_STREQ("behaves as br_return_spec", DETAIL(finding));
}

TEST_F(core, what_cannot_be_told_apart_is_listed)
{
	EXPECT_STREQ("behaves as br_return_retired or br_return_spec",
		     DETAIL(judge(self, 0x1234, RETIRED_RETURNS)));
}

TEST_F(core, dead_double_and_unexplained)
{
	struct pmux_finding *doubled = judge(self, 0x7e, DOUBLED_BARRIERS);

	EXPECT_EQ(PMUX_MISCOUNTS, doubled->verdict);
	EXPECT_CONTAINS(DETAIL(doubled), "2.01 times");
	EXPECT_EQ(PMUX_DEAD, judge(self, 0x08, NULL)->verdict);
	EXPECT_EQ(PMUX_DEAD, judge(self, 0x21, "")->verdict);
	/* Nothing declares the first, and nothing causes the second. */
	EXPECT_EQ(PMUX_NEVER, judge(self, 0x71, NULL)->verdict);
	EXPECT_EQ(PMUX_NEVER, judge(self, 0x1a, NULL)->verdict);
	EXPECT_EQ(PMUX_RARE, judge(self, 0x86, "")->verdict);
	EXPECT_STREQ("responds to isb and simd", DETAIL(judge(self, 0xe1, SOMETHING_ELSE)));
	EXPECT_CONTAINS(DETAIL(judge(self, 0x7d, SOMETHING_ELSE)), "where its name means at");
}

TEST_F(core, runs_that_disagree_make_a_verdict_doubtful)
{
	struct pmux_finding *finding = judge(self, 0x06, RETIRED_LOADS);

	EXPECT_EQ(NULL, strstr(DETAIL(finding), "doubtful"));
	finding->behaviour->rates[0].noise = 0.5;
	EXPECT_CONTAINS(DETAIL(finding), "doubtful, since the runs differ in integer");
}

/* On real cores, write-backs follow refills closely. That must not rename them. */
TEST_F(core, a_core_in_order_keeps_its_names)
{
	json_t *names;

	judge(self, 0x06, RETIRED_LOADS);
	judge(self, 0x03, NULL);
	judge(self, 0x15, PREFETCHED_REFILLS);
	judge(self, 0x0e, NULL);
	judge(self, 0x1234, RETIRED_RETURNS);
	judge(self, 0x7e, DOUBLED_BARRIERS);
	judge(self, 0xe1, SOMETHING_ELSE);
	names = names_of(self);
	EXPECT_FALSE(pmux_findings_are_renumbered(self->findings, self->count));
	EXPECT_STREQ("0x6", code_of(names, "ld_retired"));
	EXPECT_STREQ("0x15", code_of(names, "l1d_cache_wb"));
	EXPECT_STREQ("withdrawn", code_of(names, "l1d_cache_refill"));
	EXPECT_STREQ("0x1234", code_of(names, "br_return_retired"));
	EXPECT_STREQ("withdrawn", code_of(names, "dmb_spec"));
	EXPECT_STREQ("0x7e", code_of(names, "dmb_spec_x2"));
	EXPECT_STREQ("0xe1", code_of(names, "event_00e1"));
	EXPECT_STREQ("none", code_of(names, "inst_retired"));
}

TEST_F(core, a_renumbered_core_gets_names_by_behaviour)
{
	json_t *names;

	judge(self, 0x08, SPECULATED_RETURNS);
	judge(self, 0x03, RETIRED_RETURNS);
	judge(self, 0x0e, SPECULATED_LOADS);
	judge(self, 0x15, PREFETCHED_REFILLS);
	names = names_of(self);
	EXPECT_STREQ("0x3", code_of(names, "br_return_retired"));
	EXPECT_STREQ("0xe", code_of(names, "ld_spec"));
	EXPECT_STREQ("0x15", code_of(names, "l1d_cache_refill"));
	EXPECT_STREQ("withdrawn", code_of(names, "ld_retired"));
	EXPECT_STREQ("withdrawn", code_of(names, "l1d_cache_wb"));
	EXPECT_STREQ("withdrawn", code_of(names, "inst_retired"));
}

TEST(lists_of_event_numbers)
{
	static const char *const mistakes[][2] = {
		{ "0x10000", "past the last" }, { "5-3", "backwards" }, { "1 - 3", "lacks an end" },
		{ "ld_spce", "Did you mean ld_spec" }, { " ", "needs event numbers" },
		{ "page-faults", "not an event of the PMU" },
	};
	struct pmux_event_codes codes = {};
	size_t count = 0;

	ASSERT_EQ(0, pmux_event_codes_parse(pmux_strdup("0XC0-0xc3, LD_SPEC\r\nr8 cpu-cycles,65535"), &codes));
	for (u32 code = 0; code < PMUX_EVENT_CODES; code++)
		count += pmux_event_codes_has(&codes, code) ? code : 0;
	EXPECT_EQ(0xc0 + 0xc1 + 0xc2 + 0xc3 + 0x70 + 8 + 0x11 + 0xffff, count);
	for (size_t i = 0; i < ARRAY_SIZE(mistakes); i++)
		EXPECT_REFUSED(pmux_event_codes_parse(pmux_strdup(mistakes[i][0]), &codes), mistakes[i][1]);
}

/* @loads: pairs of a code and how many loads gave it. A load's latency is ten times its code. */
static struct pmux_placement placement(struct pmux_spe_source place, const char *loads)
{
	struct pmux_placement result = { .place = place };

	for (int code, count, length; sscanf(loads, "%d %d%n", &code, &count, &length) == 2; loads += length)
		while (count--)
			result.loads[result.count++] = (struct pmux_sampled_load){ code, 10 * code };
	return result;
}

#define PLACE(text, loads, ...) placement((struct pmux_spe_source){ .name = text, __VA_ARGS__ }, loads)

TEST(source_codes_come_out_of_impure_placements)
{
	struct pmux_placement placements[] = {
		PLACE("L1", "1 126 2 2"),
		PLACE("L2", "1 20 2 80 3 28"),
		PLACE("L3", "2 20 3 60 4 45 9 3"),
		PLACE("DRAM", "3 22 4 106"),
		PLACE("near", "5 100 3 28", .peer = true),
		PLACE("near, modified", "6 128", .peer = true, .modified = true),
		PLACE("far", "3 128", .peer = true),
		PLACE("far, modified", "7 128", .peer = true, .modified = true),
	};
	static const char *const expected[] = { "L1", "L2", "L3", "DRAM", "near", "near, modified", "far", "" };
	json_t *rows = pmux_source_codes_infer(placements, ARRAY_SIZE(placements));

	ASSERT_EQ(ARRAY_SIZE(expected), json_array_size(rows));
	for (size_t i = 0; i < ARRAY_SIZE(expected); i++) {
		const json_t *row = json_array_get(rows, i);

		EXPECT_STREQ(expected[i], pmux_json_word(row, "name"));
		EXPECT_EQ(10 * (int)pmux_json_real(row, "code"), (int)pmux_json_real(row, "latency"));
		EXPECT_EQ(i == 5, json_is_true(json_object_get(row, "modified")));
		EXPECT_STREQ(i == 2 ? "far" : "", pmux_words_join(json_object_get(row, "also"), 9, "or"));
	}
}

/* @extra: so many more samples in a thousand go to the first instruction. */
static bool is_biased(int extra)
{
	u64 samples[PMUX_UNIFORM_LENGTH] = {};

	for (int i = 0; i < 400 * PMUX_UNIFORM_LENGTH; i++)
		samples[lrand48() % 1000 < extra ? 0 : lrand48() % PMUX_UNIFORM_LENGTH]++;
	return json_is_true(json_object_get(pmux_bias_judge(samples), "biased"));
}

TEST(chance_is_no_bias_but_two_thirds_more_on_one_instruction_is)
{
	for (int trial = 0; trial < 100; trial++) {
		ASSERT_FALSE(is_biased(0));
		ASSERT_TRUE(is_biased(12));
	}
}

TEST_HARNESS_MAIN
