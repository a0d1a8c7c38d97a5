/* SPDX-License-Identifier: GPL-2.0-only */
/* What a recording says of itself: its cores, its clock, its settings and its losses. */
#ifndef PMUX_PROFILE_ENV_H
#define PMUX_PROFILE_ENV_H

#include "perfdata/clocks.h"
#include "perfdata/file.h"
#include "perfdata/losses.h"
#include "symbols/symbols.h"
#include "util/cpus.h"

/* Of the call chains that have a part in user code. */
struct pmux_chain_counts {
	u64 all;
	u64 unwound;			/* from a copy of the stack */
	u64 incomplete;			/* they end early, or skip a caller */
	u64 short_copies;		/* of those: the stack was deeper than its copy */
};

/* What the last pass over the samples found in the SPE data. */
struct pmux_decoded {
	u64 records, damaged, cut;
	u64 untimed, unattributed;	/* records with no time, and with no known thread */
	struct pmux_chain_counts chains;	/* of the last pass that followed any */
};

struct pmux_env {
	bool bare;			/* an SPE buffer and nothing else */
	bool ours, closed;		/* it has pmux's first note, and its last */
	bool is_part;			/* it begins in the middle of a run */
	struct pmux_clocks clocks;
	enum pmux_clock shown_clock;	/* that times are typed and printed in */
	u64 given_midr, file_midr;
	u64 cpu_midr[PMUX_MAX_CPUS];
	u32 page_size;
	bool has_clock;
	struct pmux_perf_time_conv clock;
	u32 trace_type, spe_pmu_type;	/* from AUXTRACE_INFO */
	struct pmux_note_spe spe;	/* all 0 in other tools' files */
	struct pmux_note_windows windows;
	struct pmux_buffer *metrics;	/* each a struct pmux_note_metric */
	size_t nr_metrics;

	struct pmux_losses losses;	/* but for those in @decoded */
	struct pmux_hashmap skipped;	/* record type -> how many were not used */
	struct pmux_decoded decoded;

	/* Gathered by the first pass, for pmux_env_finish(). */
	u64 seen[PMUX_NR_LOSSES];	/* in the records; pmux's closing notes have totals too */
	u64 lost_on_dummy, lost_by_event;
	struct pmux_buffer *attachments;
	size_t nr_attachments;
};

void pmux_env_init(struct pmux_env *env);
void pmux_env_free(struct pmux_env *env);
/* Take in an EVENT_UPDATE, TIME_CONV or AUXTRACE_INFO record. */
void pmux_env_absorb(struct pmux_env *env, const struct pmux_perf_record *record);
/* Reconcile the accounts of loss, and give @symbols the files that came with the recording. */
void pmux_env_finish(struct pmux_env *env, const struct pmux_perf_file *file,
		     struct pmux_symbols *symbols);

/* Apply --clock, which may be NULL. Explained. */
int pmux_env_choose_clock(struct pmux_env *env, const struct pmux_perf_file *file, const char *typed);

static inline u64 pmux_env_shown_time(const struct pmux_env *env, u64 time)
{
	return likely(!env->shown_clock) ? time :
	       pmux_clocks_convert(&env->clocks, time, PMUX_CLOCK_RECORDED, env->shown_clock);
}

/* 0 if unknown. @cpu may be -1. */
u64 pmux_env_midr(const struct pmux_env *env, s32 cpu);

#endif
