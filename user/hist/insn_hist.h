/* SPDX-License-Identifier: GPL-2.0-only */
/* What each sampled instruction cost, gathered by function. */
#ifndef PMUX_HIST_INSN_HIST_H
#define PMUX_HIST_INSN_HIST_H

#include "output/table.h"
#include "profile/resolve.h"

enum pmux_cost_part {
	PMUX_COST_SAMPLES,
	PMUX_COST_PERIOD,	/* of pmux_sample_period(); shares and order go by it */
	PMUX_COST_TIMED,	/* samples with a latency */
	PMUX_COST_LATENCY,	/* their sum */
	PMUX_COST_ACCESSES,	/* loads and stores whose events are known */
	PMUX_COST_L1_MISSES,
	PMUX_COST_LLC_MISSES,
	PMUX_COST_TLB_MISSES,
	PMUX_COST_BRANCHES,	/* branches whose events are known */
	PMUX_COST_MISPREDICTED,
	PMUX_COST_PARTS
};

struct pmux_cost {
	u64 of[PMUX_COST_PARTS];
};

struct pmux_hot_place {
	const struct pmux_perf_event *event;
	const struct pmux_named *function;
	u64 offset;
	struct pmux_cost cost;
};

struct pmux_hot_function {
	const struct pmux_perf_event *event;
	const struct pmux_named *function;
	struct pmux_cost cost;
	u64 event_samples, event_period;
	const struct pmux_hot_place *places;	/* by offset */
	size_t place_count;
};

struct pmux_hot_spots {
	struct pmux_hot_function *functions;	/* by event, then the largest period first */
	size_t count;
	struct pmux_hot_place *places;
};

struct pmux_hot_spots pmux_hot_spots_find(struct pmux_recording *recording);
void pmux_hot_spots_free(struct pmux_hot_spots *spots);

void pmux_cost_add(struct pmux_cost *sum, const struct pmux_cost *cost);
void pmux_cost_columns(struct pmux_table *table);
/* The cells for those columns; blank if @cost is NULL. */
void pmux_cost_cells(struct pmux_table *table, const struct pmux_cost *cost, u64 all_period);

/*
 * A function by source line, the hottest first, and by instruction. For
 * people (@readable), paths are short and source lines stand between instructions.
 */
struct pmux_annotation {
	bool readable;
	bool abridged;			/* leave out a long function's cold stretches */
	struct pmux_table lines;
	struct pmux_table instructions;
	char *no_code;			/* why the instructions are bare addresses, or NULL */
};

void pmux_annotate_lines(struct pmux_annotation *annotation, const struct pmux_hot_function *hot);
void pmux_annotate_instructions(struct pmux_annotation *annotation,
				const struct pmux_hot_function *hot);
void pmux_annotation_free(struct pmux_annotation *annotation);

#endif
