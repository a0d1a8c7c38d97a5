// SPDX-License-Identifier: GPL-2.0-only
#include "events/core.h"
#include "events/errata.h"

#define ARM(part)		(0x41000000U | (part) << 4)
#define REVISION(r, p)		((r) << 4 | (p))
#define NEVER			0x100

#define NEOVERSE_N1		ARM(0xd0c)
#define NEOVERSE_N2		ARM(0xd49)
#define NEOVERSE_V1		ARM(0xd40)
#define NEOVERSE_V2		ARM(0xd4f)
#define CORTEX_A78		ARM(0xd41)
#define CORTEX_A78AE		ARM(0xd42)
#define CORTEX_A78C		ARM(0xd4b)
#define CORTEX_X1		ARM(0xd44)
#define CORTEX_X1C		ARM(0xd4c)
#define CORTEX_X3		ARM(0xd4e)
#define CORTEX_X4		ARM(0xd82)

/* An erratum's number begins with "like" if it is that of the same flaw in another core. */
#define BIAS(number) {									\
	number, "SPE over-samples branch targets, and under-samples what follows them",	\
	"trust totals for functions more than for single instructions", true		\
}
#define DEADLOCK(number, which) {							\
	number, which "the core can deadlock if SPE's pointer is past its limit",	\
	"the module checks the pair before it enables the buffer", false		\
}
#define READ_ONLY(number, which) {							\
	number, which "SPE may write to a read-only page without a fault",		\
	"the module does not rely on guard pages", false				\
}
#define EARLY "in early revisions, "

static const struct {
	u32 model;
	u32 fixed_in;
	struct pmux_erratum erratum;
} errata[] = {
	{ NEOVERSE_N1, REVISION(4, 1), BIAS("1694299") },
	{ NEOVERSE_V1, REVISION(1, 1), BIAS("1694300") },

	{ NEOVERSE_N1, NEVER, DEADLOCK("1978083", "") },
	{ NEOVERSE_V1, NEVER, DEADLOCK("1978082", EARLY) },
	{ CORTEX_A78, NEVER, DEADLOCK("like 1978083", EARLY) },
	{ CORTEX_A78AE, NEVER, DEADLOCK("like 1978083", EARLY) },
	{ CORTEX_A78C, NEVER, DEADLOCK("like 1978083", EARLY) },
	{ CORTEX_X1, NEVER, DEADLOCK("like 1978083", EARLY) },
	{ CORTEX_X1C, NEVER, DEADLOCK("like 1978083", EARLY) },

	{ NEOVERSE_N1, NEVER, READ_ONLY("3023823", "") },
	{ NEOVERSE_N2, NEVER, READ_ONLY("like 3023823", "") },
	{ NEOVERSE_V1, NEVER, READ_ONLY("like 3023823", "") },
	{ NEOVERSE_V2, NEVER, READ_ONLY("like 3023823", "") },
	{ CORTEX_A78, NEVER, READ_ONLY("like 3023823", "") },
	{ CORTEX_A78AE, NEVER, READ_ONLY("like 3023823", "") },
	{ CORTEX_A78C, NEVER, READ_ONLY("like 3023823", "") },
	{ CORTEX_X1, NEVER, READ_ONLY("like 3023823", "") },
	{ CORTEX_X1C, NEVER, READ_ONLY("like 3023823", "") },
	{ CORTEX_X3, NEVER, READ_ONLY("like 3023823", "") },
	{ CORTEX_X4, NEVER, READ_ONLY("like 3023823", EARLY) },
};

const struct pmux_erratum *pmux_erratum_at(u64 midr, size_t index)
{
	u64 design = pmux_midr_design(midr);
	u32 revision = REVISION(pmux_field_get(GENMASK_ULL(23, 20), design), design & 0xf);

	for (size_t i = 0; i < ARRAY_SIZE(errata); i++) {
		if (errata[i].model != (design & PMUX_MIDR_MODEL) || revision >= errata[i].fixed_in)
			continue;
		if (!index--)
			return &errata[i].erratum;
	}
	return NULL;
}
