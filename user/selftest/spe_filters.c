// SPDX-License-Identifier: GPL-2.0-only
/* Self-tests of SPE's filters. Each must let through what it should, and nothing else. */
#include <stdlib.h>

#include "selftest/sampling.h"
#include "selftest/spe_filters.h"

#define PMSFCR(field)	ARMPMU_X_BITS(PMSFCR_EL1, field)
#define SOURCE_BITS	0x3f

/* With these settings, some records are kept and all of them meet @test. */
#define EXPECT_KEEPS(check, sampling, test, what) do {					\
	if (!pmux_sample_loop(check, sampling))						\
		break;									\
	pmux_expect_some(check, pmux_count_records(sampling, test), "%s: kept", what);	\
	pmux_expect_count(check, pmux_count_records(sampling, !(test)), 0,		\
			  "%s: others kept", what);					\
} while (0)

#define REQUIRE(check, field, name) ({						\
	bool __has = ARMPMU_X_GET(PMSIDR_EL1, field, (check)->cpu->pmsidr);	\
										\
	if (!__has)								\
		pmux_check_skip(check, "this core's SPE has no %s", name);	\
	__has;									\
})

void pmux_test_spe_level_filter(struct pmux_check *check)
{
	struct pmux_sampling sampling = {};

	if (pmux_sample_loop(check, &sampling))
		pmux_expect_some(check, sampling.count, "the kernel's records, when asked for");
	sampling.pmscr = ARMPMU_X_BITS(PMSCR, E0SPE);
	if (pmux_sample_loop(check, &sampling))
		pmux_expect_count(check, sampling.count, 0, "the same, when only EL0 is asked for");
	free(sampling.records);
}

void pmux_test_spe_type_filter(struct pmux_check *check)
{
	static const struct {
		u64 bit;
		enum pmux_op op;
		const char *name;
	} types[] = {
		{ PMSFCR(LD), PMUX_OP_LOAD, "loads" },
		{ PMSFCR(ST), PMUX_OP_STORE, "stores" },
		{ PMSFCR(B), PMUX_OP_BRANCH, "branches" },
	};
	struct pmux_sampling sampling = { .longer = 2 };

	if (!REQUIRE(check, FT, "type filter"))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		sampling.pmsfcr = PMSFCR(FT) | types[i].bit;
		EXPECT_KEEPS(check, &sampling, record->op == types[i].op, types[i].name);
	}
	free(sampling.records);
}

void pmux_test_spe_type_masks(struct pmux_check *check)
{
	struct pmux_sampling sampling = { .pmsfcr = PMSFCR(FT) | PMSFCR(LDm) };

	if (!REQUIRE(check, EFT, "extended type filter, which came with SPE v1.5"))
		return;
	EXPECT_KEEPS(check, &sampling, record->op != PMUX_OP_LOAD, "all but loads");
	sampling.pmsfcr = PMSFCR(FT) | PMSFCR(FP) | PMSFCR(SIMD);
	if (pmux_sample_loop(check, &sampling))
		pmux_expect_count(check, sampling.count, 0, "floating point and SIMD, in integer code");
	free(sampling.records);
}

/* Nearly every operation of the loop retires, and nearly none is mispredicted. */
static void check_event_filter(struct pmux_check *check, u16 filter, u64 enable, u64 passing,
			       u64 blocking)
{
	struct pmux_sampling sampling = {
		.pmsfcr = enable, .filter = filter, .filter_value = passing,
	};
	bool inverse = filter == ARMPMU_X_PMSNEVFR_EL1;

	EXPECT_KEEPS(check, &sampling, !(record->events & passing) == inverse,
		     inverse ? "not mispredicted" : "retired");
	sampling.filter_value = blocking;
	if (pmux_sample_loop(check, &sampling))
		pmux_expect_count(check, pmux_count_records(&sampling,
							    !(record->events & blocking) !=
							    inverse),
				  0, "%s: others kept", inverse ? "not retired" : "mispredicted");
	free(sampling.records);
}

void pmux_test_spe_event_filter(struct pmux_check *check)
{
	if (REQUIRE(check, FE, "event filter"))
		check_event_filter(check, ARMPMU_X_PMSEVFR_EL1, PMSFCR(FE), PMUX_SPE_EV_RETIRED,
				   PMUX_SPE_EV_MISPREDICT);
}

void pmux_test_spe_inverse_filter(struct pmux_check *check)
{
	if (REQUIRE(check, FnE, "inverse event filter, which came with SPE v1.2"))
		check_event_filter(check, ARMPMU_X_PMSNEVFR_EL1, PMSFCR(FnE),
				   PMUX_SPE_EV_MISPREDICT,
				   PMUX_SPE_EV_RETIRED);
}

/* A latency that about a tenth of the samples reach. */
static u64 high_latency(const struct pmux_sampling *sampling)
{
	for (u64 latency = 1;; latency++) {
		u64 slower = pmux_count_records(sampling, record->lat_total > latency);

		if (slower * 10 <= sampling->count)
			return latency;
	}
}

void pmux_test_spe_latency_filter(struct pmux_check *check)
{
	struct pmux_sampling sampling = { .longer = 2 };
	u64 latency;

	if (!REQUIRE(check, FL, "latency filter") || !pmux_sample_loop(check, &sampling))
		return;
	latency = high_latency(&sampling);
	sampling.pmsfcr = PMSFCR(FL);
	sampling.filter = ARMPMU_X_PMSLATFR_EL1;
	sampling.filter_value = latency;
	EXPECT_KEEPS(check, &sampling, record->lat_total >= latency, "the slowest");
	free(sampling.records);
}

void pmux_test_spe_source_filter(struct pmux_check *check)
{
	struct pmux_sampling sampling = { .longer = 2 };
	u64 sources = 0;

	if (!REQUIRE(check, FDS, "data source filter, which came with SPE v1.4"))
		return;
	if (!(check->machine->features & ARMPMU_X_FEATURE_KERNEL_AT_EL2)) {
		pmux_check_skip(check, "the data source filter needs a kernel at EL2");
		return;
	}
	if (!pmux_sample_loop(check, &sampling))
		return;
	pmux_for_each_record(record, &sampling)
		if (record->has & PMUX_HAS_SOURCE)
			sources |= BIT_ULL(record->source & SOURCE_BITS);
	sampling.pmsfcr = PMSFCR(FDS);
	sampling.filter = ARMPMU_X_PMSDSFR_EL1;
	for (int keep = 1; keep >= 0; keep--) {
		u64 kept;

		sampling.filter_value = keep ? sources : ~sources;
		if (!pmux_sample_loop(check, &sampling))
			break;
		kept = pmux_count_records(&sampling, (record->has & PMUX_HAS_SOURCE) &&
					  (sources & BIT_ULL(record->source & SOURCE_BITS)));
		pmux_expect_range(check, kept, keep, keep ? UINT64_MAX : 0,
				  "loads from the usual sources, with those %s",
				  keep ? "listed" : "left out");
	}
	free(sampling.records);
}
