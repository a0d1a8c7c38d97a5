// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "discover/meanings.h"
#include "events/core.h"

#define Q(name)		BIT_ULL(PMUX_Q_##name)
#define INSTRUCTIONS	GENMASK_ULL(PMUX_Q_RETURN, 0)
#define ACCESSES	(Q(LOAD) | Q(STORE))
#define DIRECT		(Q(TAKEN) | Q(NOT_TAKEN) | Q(JUMP))
#define INDIRECT	(Q(INDIRECT) | Q(RETURN))
#define BRANCHES	(DIRECT | INDIRECT)
/* A core may treat these as branches. */
#define REDIRECTS	(Q(ISB) | Q(SVC))
#define MISPREDICTED	(Q(WRONG_DIRECTION) | Q(WRONG_TARGET) | Q(WRONG_RETURN))
#define UNALIGNED	(Q(UNALIGNED_LOAD) | Q(UNALIGNED_STORE))
#define L1_MISSES	(Q(LOAD_L1_MISS) | Q(STORE_L1_MISS))
#define L2_MISSES	(Q(LOAD_L2_MISS) | Q(STORE_L2_MISS))
#define LL_MISSES	(Q(LOAD_LL_MISS) | Q(STORE_LL_MISS))
#define TLB_MISSES	(Q(LOAD_TLB_MISS) | Q(STORE_TLB_MISS))
#define WALKS		(Q(DATA_WALK) | Q(CODE_WALK))
/* The outer caches hold code and page tables too. */
#define NOT_DATA	(Q(CODE_MISS) | WALKS)
#define STALLS		(Q(FRONT_STALL) | Q(BACK_STALL))

const struct pmux_meaning pmux_meanings[] = {
	{ "inst_retired", PMUX_RETIRED, INSTRUCTIONS, Q(SVC) },
	{ "ld_retired", PMUX_RETIRED, Q(LOAD), 0 },
	{ "st_retired", PMUX_RETIRED, Q(STORE), 0 },
	{ "unaligned_ldst_retired", PMUX_RETIRED, UNALIGNED, 0 },
	{ "br_retired", PMUX_RETIRED, BRANCHES, REDIRECTS },
	{ "pc_write_retired", PMUX_RETIRED, BRANCHES, REDIRECTS | Q(NOT_TAKEN) },
	{ "br_immed_retired", PMUX_RETIRED, DIRECT, Q(ISB) | Q(NOT_TAKEN) },
	{ "br_immed_taken_retired", PMUX_RETIRED, Q(TAKEN) | Q(JUMP), Q(ISB) },
	{ "br_return_retired", PMUX_RETIRED, Q(RETURN), 0 },
	{ "br_ind_retired", PMUX_RETIRED, INDIRECT, 0 },
	{ "br_indnr_taken_retired", PMUX_RETIRED, Q(INDIRECT), 0 },
	{ "exc_taken", PMUX_RETIRED, Q(SVC) | Q(DATA_ABORT), 0 },
	{ "exc_svc", PMUX_RETIRED, Q(SVC), 0 },
	{ "exc_dabort", PMUX_RETIRED, Q(DATA_ABORT), 0 },

	/* A compare may fuse with its branch, and a hint may never be issued. */
	{ "inst_spec", PMUX_SPECULATED, INSTRUCTIONS, Q(COMPARE) | Q(HINT) },
	{ "dp_spec", PMUX_SPECULATED, Q(INTEGER) | Q(COMPARE) | Q(HINT),
	  Q(COMPARE) | Q(HINT) | REDIRECTS },
	{ "ld_spec", PMUX_SPECULATED, Q(LOAD), 0 },
	{ "st_spec", PMUX_SPECULATED, Q(STORE), 0 },
	{ "ldst_spec", PMUX_SPECULATED, ACCESSES, 0 },
	{ "vfp_spec", PMUX_SPECULATED, Q(DOUBLE) | Q(SINGLE), 0 },
	{ "fp_dp_spec", PMUX_SPECULATED, Q(DOUBLE), 0 },
	{ "fp_sp_spec", PMUX_SPECULATED, Q(SINGLE), 0 },
	{ "ase_spec ase_inst_spec simd_inst_spec ase_sve_int32_spec", PMUX_SPECULATED, Q(SIMD),
	  Q(CRYPTO) },
	{ "crypto_spec", PMUX_SPECULATED, Q(CRYPTO), 0 },
	{ "pc_write_spec br_pred", PMUX_SPECULATED, BRANCHES, REDIRECTS | Q(NOT_TAKEN) },
	{ "br_immed_spec", PMUX_SPECULATED, DIRECT, Q(ISB) | Q(NOT_TAKEN) },
	{ "br_return_spec", PMUX_SPECULATED, Q(RETURN), 0 },
	{ "br_indirect_spec", PMUX_SPECULATED, INDIRECT, 0 },
	{ "isb_spec", PMUX_SPECULATED, Q(ISB), 0 },
	{ "dsb_spec", PMUX_SPECULATED, Q(DSB), 0 },
	{ "dmb_spec", PMUX_SPECULATED, Q(DMB), 0 },
	{ "rc_ld_spec", PMUX_SPECULATED, Q(ACQUIRE), 0 },
	{ "rc_st_spec", PMUX_SPECULATED, Q(RELEASE), 0 },
	{ "ldrex_spec", PMUX_SPECULATED, Q(EXCLUSIVE_LOAD), 0 },
	{ "strex_spec strex_pass_spec", PMUX_SPECULATED, Q(EXCLUSIVE_STORE), 0 },
	{ "unaligned_ld_spec ld_align_lat", PMUX_SPECULATED, Q(UNALIGNED_LOAD), 0 },
	{ "unaligned_st_spec st_align_lat", PMUX_SPECULATED, Q(UNALIGNED_STORE), 0 },
	{ "unaligned_ldst_spec ldst_align_lat", PMUX_SPECULATED, UNALIGNED, 0 },

	{ "mem_access l1d_cache l1d_cache_rw l1d_tlb l1d_tlb_rw", PMUX_ACCESSED, ACCESSES,
	  UNALIGNED | Q(DATA_WALK) },
	{ "mem_access_rd l1d_cache_rd l1d_tlb_rd", PMUX_ACCESSED, Q(LOAD),
	  Q(UNALIGNED_LOAD) | Q(DATA_WALK) },
	{ "mem_access_wr l1d_cache_wr l1d_tlb_wr", PMUX_ACCESSED, Q(STORE), Q(UNALIGNED_STORE) },

	{ "br_mis_pred br_mis_pred_retired", PMUX_MISSED, MISPREDICTED, 0 },
	{ "br_immed_mis_pred_retired", PMUX_MISSED, Q(WRONG_DIRECTION), 0 },
	{ "br_ind_mis_pred_retired", PMUX_MISSED, Q(WRONG_TARGET) | Q(WRONG_RETURN), 0 },
	{ "br_indnr_mis_pred_retired", PMUX_MISSED, Q(WRONG_TARGET), 0 },
	{ "br_return_mis_pred_retired", PMUX_MISSED, Q(WRONG_RETURN), 0 },
	{ "l1d_cache_refill l1d_cache_miss", PMUX_MISSED, L1_MISSES, Q(DATA_WALK) },
	{ "l1d_cache_refill_rd l1d_cache_lmiss_rd", PMUX_MISSED, Q(LOAD_L1_MISS), Q(DATA_WALK) },
	{ "l1d_cache_refill_wr", PMUX_MISSED, Q(STORE_L1_MISS), 0 },
	{ "l2d_cache_refill l2d_cache_miss", PMUX_MISSED, L2_MISSES, NOT_DATA },
	/* A store's miss is a read of the line, to the caches further out. */
	{ "l2d_cache_refill_rd l2d_cache_lmiss_rd ll_cache_rd", PMUX_MISSED, Q(LOAD_L2_MISS),
	  NOT_DATA | Q(STORE_L2_MISS) },
	{ "l2d_cache_refill_wr", PMUX_MISSED, Q(STORE_L2_MISS), 0 },
	{ "ll_cache_miss_rd", PMUX_MISSED, Q(LOAD_LL_MISS), NOT_DATA | Q(STORE_LL_MISS) },
	{ "ll_cache_miss", PMUX_MISSED, LL_MISSES, NOT_DATA },
	{ "l1d_tlb_refill", PMUX_MISSED, TLB_MISSES, 0 },
	{ "l1d_tlb_refill_rd", PMUX_MISSED, Q(LOAD_TLB_MISS), 0 },
	{ "l1d_tlb_refill_wr", PMUX_MISSED, Q(STORE_TLB_MISS), 0 },
	{ "l2d_tlb", PMUX_MISSED, TLB_MISSES | Q(CODE_TLB_MISS), Q(CODE_TLB_MISS) },
	{ "l2d_tlb_refill", PMUX_MISSED, WALKS, Q(CODE_WALK) },
	{ "dtlb_walk", PMUX_MISSED, Q(DATA_WALK), 0 },
	{ "itlb_walk", PMUX_MISSED, Q(CODE_WALK), 0 },
	{ "l1i_cache_refill l1i_cache_lmiss", PMUX_MISSED, Q(CODE_MISS), 0 },
	{ "l1i_tlb_refill", PMUX_MISSED, Q(CODE_TLB_MISS), 0 },

	{ "l2d_cache l2d_cache_rw", PMUX_TRAFFIC, L1_MISSES, NOT_DATA },
	{ "l2d_cache_rd", PMUX_TRAFFIC, Q(LOAD_L1_MISS), NOT_DATA | Q(STORE_L1_MISS) },
	{ "l2d_cache_wr", PMUX_TRAFFIC, Q(STORE_L1_MISS), Q(LOAD_L1_MISS) | Q(DATA_WALK) },
	{ "ll_cache", PMUX_TRAFFIC, L2_MISSES, NOT_DATA },

	{ "cpu_cycles", PMUX_TIMED, Q(CYCLES), 0 },
	{ "stall_frontend", PMUX_TIMED, Q(FRONT_STALL), 0 },
	{ "stall_backend", PMUX_TIMED, Q(BACK_STALL), 0 },
	{ "stall", PMUX_TIMED, STALLS, 0 },
	{ "stall_slot_frontend", PMUX_SLOTTED, Q(FRONT_STALL), 0 },
	{ "stall_slot_backend", PMUX_SLOTTED, Q(BACK_STALL), 0 },
	{ "stall_slot", PMUX_SLOTTED, STALLS, 0 },
	{ "bus_cycles cnt_cycles", PMUX_PROPORTIONAL, Q(CYCLES), 0 },
	{ "op_retired op_spec", PMUX_PROPORTIONAL, INSTRUCTIONS, Q(COMPARE) | Q(HINT) },
	{}
};

/*
 * Factors on a workload's bounds, and on the median over all workloads. They are reasoned from the
 * architecture. The second pair is narrower, so that a count that is double throughout shows.
 */
static const struct tolerance {
	double least, most, least_ratio, most_ratio;
	bool wrong_path;
} tolerances[] = {
	[PMUX_RETIRED] = { 0.99, 1.01, 0.99, 1.01, false },
	[PMUX_SPECULATED] = { 0.9, 1.5, 0.75, 1.3, true },
	[PMUX_ACCESSED] = { 0.45, 2, 0.7, 1.4, true },
	[PMUX_MISSED] = { 1, 1.2, 0.5, 1.7, false },
	[PMUX_TRAFFIC] = { 1, 3, 0.5, 3, false },
	[PMUX_TIMED] = { 0.9, 1.1, 0, 1.1, false },
	[PMUX_SLOTTED] = { 0.9, 1.1, 0, 1.1, false },
	[PMUX_PROPORTIONAL] = { 0.5, 2, 1, 1, true },
};

/* The events of entering and leaving a loop, beyond what a reading's overhead accounts for. */
#define STRAY_EVENTS	48
#define LEAST_NOISE	0.03
/* A likely rate below this is too small to divide by. */
#define LEAST_LIKELY	0.2
#define MOST_SCALE	64
#define MOST_SLOTS	16

const struct pmux_meaning *pmux_meaning_of(const char *name)
{
	char listed[PMUX_MAX_NAME + 1];

	for (const struct pmux_meaning *meaning = pmux_meanings; name && meaning->names; meaning++)
		for (const char *list = meaning->names; pmux_list_next(&list, listed);)
			if (!strcmp(name, listed))
				return meaning;
	return NULL;
}

double pmux_noise_floor(const struct pmux_workload *workload)
{
	return fmax(LEAST_NOISE, (double)STRAY_EVENTS / (double)workload->loop.turns);
}

/* What @meaning comes to in a turn of @workload, before any tolerance. */
static struct pmux_bounds sum_content(const struct pmux_meaning *meaning,
				      const struct pmux_workload *workload)
{
	struct pmux_bounds sum = {};

	for (int quantity = 0; quantity < PMUX_QUANTITIES; quantity++) {
		const struct pmux_bounds *part = &workload->content[quantity];
		bool counted = meaning->counted & BIT_ULL(quantity);
		bool optional = meaning->optional & BIT_ULL(quantity);

		sum.least += counted && !optional ? part->least : 0;
		sum.likely += counted ? part->likely : 0;
		sum.most += counted || optional ? part->most : 0;
	}
	return sum;
}

bool pmux_meaning_is_caused(const struct pmux_meaning *meaning,
			    const struct pmux_workloads *workloads)
{
	for (size_t i = 0; i < workloads->count; i++)
		if (sum_content(meaning, &workloads->list[i]).least >= LEAST_LIKELY)
			return true;
	return false;
}

static struct pmux_bounds expected(const struct pmux_meaning *meaning,
				   const struct pmux_workload *workload, float cycles,
				   unsigned int slots)
{
	const struct tolerance *tolerance = &tolerances[meaning->rigour];
	struct pmux_bounds sum = sum_content(meaning, workload);

	if (meaning->counted >> PMUX_Q_CYCLES)
		sum = (struct pmux_bounds){
			sum.least * cycles, sum.likely * cycles, fminf(sum.most, 1) * cycles,
		};
	else if (tolerance->wrong_path && workload->speculates && sum.most >= LEAST_LIKELY)
		sum = (struct pmux_bounds){ sum.least, NAN, INFINITY };
	/* The cycle counter is everything else's measure, so it is held to the chain's length. */
	if (meaning->rigour == PMUX_TIMED && meaning->counted == Q(CYCLES) &&
	    workload->loop.run == pmux_loop_chain) {
		sum.least = fmaxf(sum.least, PMUX_CHAIN_LENGTH);
		sum.most = fminf(sum.most, 4 * PMUX_CHAIN_LENGTH);
	}
	if (meaning->rigour == PMUX_SLOTTED)
		sum = (struct pmux_bounds){
			sum.least * (float)(slots ?: 2), slots ? sum.likely * (float)slots : NAN,
			sum.most * (float)(slots ?: MOST_SLOTS),
		};
	sum.least *= (float)tolerance->least;
	sum.most *= (float)tolerance->most;
	return sum;
}

static int compare_reals(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median_ratio(const struct pmux_bounds *bounds, const struct tolerance *tolerance,
			   const struct pmux_rate *rates, size_t count)
{
	double ratios[PMUX_MAX_WORKLOADS];
	size_t found = 0;

	/* Where a core may throw work away, the ratio counts only if nothing else gives one. */
	for (int pass = 0; pass < 2 && !found; pass++) {
		for (size_t i = 0; i < count; i++) {
			double likely = pass && isinf(bounds[i].most) ?
					bounds[i].least / tolerance->least : bounds[i].likely;

			if (likely >= LEAST_LIKELY && bounds[i].least > 0)
				ratios[found++] = rates[i].value / likely;
		}
	}
	qsort(ratios, found, sizeof(*ratios), compare_reals);
	return found ? ratios[found / 2] : NAN;
}

static struct pmux_fit fit_at_scale(const struct pmux_bounds *bounds,
				    const struct pmux_workloads *workloads,
				    const struct pmux_rate *rates, double scale)
{
	struct pmux_fit fit = { .fits = true, .scale = scale };
	double furthest = 0;

	for (size_t i = 0; i < workloads->count; i++) {
		double seen = rates[i].value / scale, likely = bounds[i].likely;
		double slack = pmux_noise_floor(&workloads->list[i]) * fmax(1, 1 / scale);
		double out = fmax(bounds[i].least - seen, seen - bounds[i].most) - slack;

		if (out / (1 + seen) > furthest) {
			furthest = out / (1 + seen);
			fit.fits = false;
			fit.workload = i;
			fit.least = bounds[i].least;
			fit.most = bounds[i].most;
		}
		if (!isnan(likely))
			fit.distance += fmax(0, fabs(seen - likely) - slack) / (1 + likely);
		if (likely >= LEAST_LIKELY && bounds[i].least > 0)
			fit.worst = fmax(fit.worst, fabs(seen / likely - 1));
	}
	return fit;
}

struct pmux_fit pmux_meaning_fit(const struct pmux_meaning *meaning,
				 const struct pmux_workloads *workloads,
				 const struct pmux_behaviour *behaviour, unsigned int slots)
{
	const struct tolerance *tolerance = &tolerances[meaning->rigour];
	struct pmux_bounds bounds[PMUX_MAX_WORKLOADS];
	struct pmux_fit fit, scaled;
	double ratio;

	for (size_t i = 0; i < workloads->count; i++)
		bounds[i] = expected(meaning, &workloads->list[i], behaviour->cycles[i], slots);
	ratio = median_ratio(bounds, tolerance, behaviour->rates, workloads->count);
	fit = fit_at_scale(bounds, workloads, behaviour->rates, 1);
	if ((ratio < tolerance->least_ratio || ratio > tolerance->most_ratio) &&
	    meaning->rigour != PMUX_TIMED && meaning->rigour != PMUX_SLOTTED &&
	    ratio >= 1.0 / MOST_SCALE && ratio <= MOST_SCALE) {
		scaled = fit_at_scale(bounds, workloads, behaviour->rates, ratio);
		if (scaled.fits)
			fit = scaled;
	}
	fit.ratio = ratio;
	fit.fits &= pmux_meaning_is_caused(meaning, workloads);
	return fit;
}
