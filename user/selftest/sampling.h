/* SPDX-License-Identifier: GPL-2.0-only */
/* Sample the module's memory loop with SPE, by hand, for the self-tests. */
#ifndef PMUX_SELFTEST_SAMPLING_H
#define PMUX_SELFTEST_SAMPLING_H

#include "selftest/check.h"
#include "spe/decode.h"

/* Real cores fuse and split instructions, and lose samples that collide. */
#define PMUX_SAMPLES_AIMED	96
#define PMUX_SAMPLES_LEAST	(PMUX_SAMPLES_AIMED / 3)
#define PMUX_SAMPLES_MOST	(PMUX_SAMPLES_AIMED * 5 / 2)

/* A zeroed struct takes about PMUX_SAMPLES_AIMED samples, and keeps them all. */
struct pmux_sampling {
	u64 pmscr;			/* 0: the kernel's level alone */
	u64 pmsfcr;
	u16 filter;			/* a register to write too, or 0 */
	u64 filter_value;
	u64 pmblimitr;			/* 0: the whole scratch buffer */
	u64 start;			/* the pointer's offset in it */
	unsigned int slower;		/* multiplies the interval, unless 0 */
	unsigned int longer;		/* multiplies the spin, unless 0 */
	u32 flags;			/* of the batch */

	/* Results. free() the records. */
	struct pmux_spe_record *records;	/* those from within the loop */
	size_t count, bytes;
	u64 damaged;
	u64 loop, data;			/* addresses */
	u64 ticks_before, ticks_after;
	u64 pmbsr, pmbptr;		/* the latter as an offset */
};

/* Adds to what the check's batch already holds, and runs it. It may be called again. */
bool pmux_sample_loop(struct pmux_check *check, struct pmux_sampling *sampling);

#define pmux_for_each_record(record, sampling)					\
	for (const struct pmux_spe_record *record = (sampling)->records;	\
	     (size_t)((record) - (sampling)->records) < (sampling)->count; (record)++)

/* How many records meet @test, an expression in "record". */
#define pmux_count_records(sampling, test) ({	\
	u64 __count = 0;			\
						\
	pmux_for_each_record(record, sampling)	\
		__count += !!(test);		\
	__count;				\
})

#endif
