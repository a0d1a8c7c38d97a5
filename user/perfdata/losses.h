/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The causes for which a recording, or a report of it, lacks something.
 *
 * The recorder sums the closing notes as it writes them, and a report sums the
 * same notes as it reads them, so both print the same lines. A report then adds
 * what only reading the file can show.
 */
#ifndef PMUX_PERFDATA_LOSSES_H
#define PMUX_PERFDATA_LOSSES_H

#include "perfdata/notes.h"
#include "util/cpus.h"

/* In the order of printing. */
enum pmux_loss {
	PMUX_LOSS_SPE_GAPS,
	PMUX_LOSS_SPE_DEAD_TIME,	/* ns */
	PMUX_LOSS_SPE_FAULTS,
	PMUX_LOSS_SPE_COLLISIONS,
	PMUX_LOSS_SPE_COLLIDED_CHUNKS,
	PMUX_LOSS_SPE_PARTIAL_CHUNKS,
	PMUX_LOSS_SPE_DAMAGED_RECORDS,
	PMUX_LOSS_SPE_CUT_RECORDS,
	PMUX_LOSS_SPE_UNATTRIBUTED_RECORDS,

	PMUX_LOSS_SAMPLES,		/* the first that is not SPE's */
	PMUX_LOSS_THROTTLES,
	PMUX_LOSS_UNSAMPLED_TIME,	/* ns */
	PMUX_LOSS_DISTURBED_COUNTERS,
	PMUX_LOSS_INCOMPLETE_CPUS,
	PMUX_LOSS_BRANCH_STACKS,
	PMUX_LOSS_SIDEBAND_RECORDS,
	PMUX_LOSS_UNREADABLE_PROCESSES,
	PMUX_LOSS_THREADS,
	PMUX_LOSS_UNREAD_BYTES,
	PMUX_LOSS_MALFORMED_RECORDS,
	PMUX_LOSS_USER_STACKS,
	PMUX_LOSS_OTHER_TRACE_BYTES,
	PMUX_NR_LOSSES
};

/* A SAMPLE_* event, summed over CPUs. */
struct pmux_spe_count {
	double scaled;
	bool counted;
	bool estimated;			/* it did not count all of the time, or on every CPU */
};

/* Starts zeroed. */
struct pmux_losses {
	u64 count[PMUX_NR_LOSSES];

	/* What the descriptions add to the counts. Only pmux's own files have these. */
	u64 samples;			/* that were kept */
	u64 time_enabled;
	u64 dropped_threads;		/* of PMUX_LOSS_THREADS */
	bool polled;			/* a timer drained SPE on some CPU */
	struct pmux_spe_count spe_counts[PMUX_SPE_COUNTERS];
	struct pmux_cpus incomplete_cpus;
	struct pmux_note_cpu_totals first_faulted, first_disturbed;
};

struct pmux_loss_cause {
	const char *key;		/* in JSON */
	const char *name;		/* for people */
	const char *meaning;		/* and the hint; or else @describe */
	char *(*describe)(const struct pmux_losses *losses, u64 count);
	bool optional;			/* 0 may mean unknown, and then JSON has no key */
};

extern const struct pmux_loss_cause pmux_loss_causes[PMUX_NR_LOSSES];

void pmux_losses_add_cpu_totals(struct pmux_losses *losses,
				const struct pmux_note_cpu_totals *totals);
void pmux_losses_add_end(struct pmux_losses *losses, const struct pmux_note_end *end);

/* Does @loss deserve a warning? Most do unless their count is 0. */
bool pmux_loss_matters(const struct pmux_losses *losses, enum pmux_loss loss);
/* What follows the cause's name: its count, meaning and hint, as a new string. */
char *pmux_loss_describe(const struct pmux_losses *losses, enum pmux_loss loss);
/* A line on standard error for each cause that matters. */
void pmux_losses_warn(const struct pmux_losses *losses);

u64 pmux_spe_count_rounded(const struct pmux_spe_count *count);

#endif
