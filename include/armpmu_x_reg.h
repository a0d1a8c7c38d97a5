/* SPDX-License-Identifier: GPL-2.0-only */
/* Constants made from the table of registers, for the module and the tool alike. */
#ifndef ARMPMU_X_REG_H
#define ARMPMU_X_REG_H

#include "armpmu_x.h"

#define ARMPMU_X_UNIT_ID		0
#define ARMPMU_X_UNITS_UNCORE		(ARMPMU_X_UNIT_DSU | ARMPMU_X_UNIT_DMC)

#define ARMPMU_X_REG_READ_ONLY		(1U << 0)
#define ARMPMU_X_REG_WRITE_ONLY		(1U << 1)
#define ARMPMU_X_REG_SETS		(1U << 2) /* writing 1 sets a bit, and 0 does nothing */
#define ARMPMU_X_REG_CLEARS		(1U << 3) /* writing 1 clears a bit; follows its SETS row */
#define ARMPMU_X_REG_AT_EL2		(1U << 4) /* only for a kernel that runs at EL2 */
#define ARMPMU_X_REG_MAY_TRAP		(1U << 5) /* firmware can trap it, and no ID bit tells */
#define ARMPMU_X_REG_WRITE_MAY_TRAP	(1U << 6) /* likewise a write, and at EL1 a read too */

#define ARMPMU_X_PMEVCNTR(n)		ARMPMU_X_ENCODING(3, 3, 14, 8 + (n) / 8, (n) % 8)
#define ARMPMU_X_PMEVTYPER(n)		ARMPMU_X_ENCODING(3, 3, 14, 12 + (n) / 8, (n) % 8)
#define ARMPMU_X_BRBINF(n)		ARMPMU_X_ENCODING(2, 1, 8, (n) % 16, (n) / 16 * 4)
#define ARMPMU_X_BRBSRC(n)		(ARMPMU_X_BRBINF(n) + 1)
#define ARMPMU_X_BRBTGT(n)		(ARMPMU_X_BRBINF(n) + 2)

#define ARMPMU_X_IS_DSU(encoding)	((encoding) >> 14 == 1)
/* What an MRS or an MSR has for a DSU's register. */
#define ARMPMU_X_DSU_SYSREG(encoding)	((encoding) | ARMPMU_X_ENCODING(3, 0, 0, 0, 0))

/* The table lists the registers of the first DMC-620, which stand for those of the others. */
#define ARMPMU_X_IS_DMC(encoding)	((encoding) < ARMPMU_X_DMC_ENCODING(ARMPMU_X_MAX_DMCS, 0))
#define ARMPMU_X_DMC_INDEX(encoding)	((encoding) >> 7)
#define ARMPMU_X_DMC_OFFSET(encoding)	(((encoding) & 127) * 4)
#define ARMPMU_X_LISTED(encoding)	(ARMPMU_X_IS_DMC(encoding) ? (encoding) & 127 : (encoding))

/* From a register of counter 0 to the same register of counter @n. */
#define ARMPMU_X_DMC_OF_COUNTER(encoding, n)	((encoding) + ARMPMU_X_DMC_ENCODING(0, 0x28) * (n))
#define ARMPMU_X_DMC_COUNTERS		10
#define ARMPMU_X_DMC_CLKDIV2_COUNTERS	8	/* the first ones; the rest count on clk */

/* Encodings: ARMPMU_X_PMCR_EL0, and so on. */
enum {
#define REG(name, layout, encoding, ...) ARMPMU_X_##name = (encoding),
#include "armpmu_x_reg_table.h"
};

enum {
#define FIELD(layout, name, high, low, meaning) \
	ARMPMU_X_HIGH_##layout##_##name = (high), ARMPMU_X_LOW_##layout##_##name = (low),
#include "armpmu_x_reg_table.h"
};

/* A field's mask, such as ARMPMU_X_BITS(PMCR_EL0, N). */
#define ARMPMU_X_BITS(layout, name)					\
	((~0ULL >> (63 - ARMPMU_X_HIGH_##layout##_##name)) &		\
	 (~0ULL << ARMPMU_X_LOW_##layout##_##name))

/* A field of the register value @value. */
#define ARMPMU_X_GET(layout, name, value) \
	(((value) & ARMPMU_X_BITS(layout, name)) >> ARMPMU_X_LOW_##layout##_##name)

/* A register value that has @field in one field. */
#define ARMPMU_X_PUT(layout, name, field) \
	(((__u64)(field) << ARMPMU_X_LOW_##layout##_##name) & ARMPMU_X_BITS(layout, name))

#define ARMPMU_X_PMUVER_OTHER		15	/* a PMU that is not PMUv3 */
#define ARMPMU_X_PMUVER_64_BIT		6
#define ARMPMU_X_PMUVER_FREEZES		7	/* has PMCR_EL0.FZO */
#define ARMPMU_X_PMSVER_DISCARD		3
#define ARMPMU_X_FM_FILL		0
#define ARMPMU_X_FM_DISCARD		2

/* S3_n_C11_* and S3_n_C15_* */
#define ARMPMU_X_IS_IMPDEF(encoding) \
	(((encoding) & ARMPMU_X_ENCODING(3, 0, 11, 0, 0)) == ARMPMU_X_ENCODING(3, 0, 11, 0, 0))

#endif
