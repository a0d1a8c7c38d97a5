/* SPDX-License-Identifier: GPL-2.0-only */
/* The samples, latency and misses of each sampled instruction, grouped by function. */
#ifndef PMUX_HIST_INSN_HIST_H
#define PMUX_HIST_INSN_HIST_H

#include "profile/resolve.h"

enum pmux_insn_stat_part {
	PMUX_INSN_SAMPLES,
	PMUX_INSN_PERIOD,	/* of pmux_sample_period(); shares and order go by it */
	PMUX_INSN_TIMED,	/* samples with a latency */
	PMUX_INSN_LATENCY,	/* their sum */
	PMUX_INSN_ACCESSES,	/* loads and stores whose events are known */
	PMUX_INSN_L1_MISSES,
	PMUX_INSN_LLC_MISSES,
	PMUX_INSN_TLB_MISSES,
	PMUX_INSN_BRANCHES,	/* branches whose events are known */
	PMUX_INSN_MISPREDICTED,
	PMUX_INSN_PARTS
};

struct pmux_insn_stat {
	u64 of[PMUX_INSN_PARTS];
};

struct pmux_insn_entry {
	const struct pmux_perf_event *event;
	const struct pmux_sym *function;
	u64 offset;
	struct pmux_insn_stat stat;
};

struct pmux_insn_hist {
	const struct pmux_perf_event *event;
	const struct pmux_sym *function;
	struct pmux_insn_stat stat;
	u64 event_samples, event_period;
	const struct pmux_insn_entry *entries;	/* by offset */
	size_t nr_entries;
};

struct pmux_insn_hists {
	struct pmux_insn_hist *functions;	/* by event, then the largest period first */
	size_t count;
	struct pmux_insn_entry *entries;
};

struct pmux_insn_hists pmux_insn_hists_build(struct pmux_recording *recording);
void pmux_insn_hists_free(struct pmux_insn_hists *insn_hists);

/* Add @sample to the parts of a struct pmux_insn_stat. */
void pmux_insn_count(u64 stat[PMUX_INSN_PARTS], const struct pmux_sample *sample);
void pmux_insn_stat_add(struct pmux_insn_stat *sum, const struct pmux_insn_stat *stat);
/*
 * Add one instruction to its source line. A mean over a slow load and a cheap addition describes
 * neither, so the line keeps the latency of one instruction: the one with the most cycles in all,
 * out of those that missed L1 if any did.
 */
void pmux_insn_stat_add_to_line(struct pmux_insn_stat *line, const struct pmux_insn_stat *stat);

#endif
