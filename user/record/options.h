/* SPDX-License-Identifier: GPL-2.0-only */
/* A recording as the command line asks for it, before the machine is known. */
#ifndef PMUX_RECORD_OPTIONS_H
#define PMUX_RECORD_OPTIONS_H

#include "record/branch_filter.h"
#include "windows/plan.h"
#include "workload/target.h"

/* Where a function begins. */
struct pmux_trigger {
	char *path;
	u64 offset;
};

struct pmux_record_opts {
	struct pmux_target target;
	char **event_strings;		/* one for each -e */
	size_t nr_event_strings;
	u64 period, frequency;		/* for events that have neither; at most one is not 0 */
	u32 only_levels;		/* ARMPMU_X_LEVEL_* for every event, or 0 */
	bool call_chains;
	u32 stack_bytes;		/* of each copy of the user stack; 0 for frame pointers */
	bool physical_addresses;
	bool off_cpu;
	struct pmux_branch_filter branches;
	struct pmux_window_opts windows;
	u32 ring_bytes, spe_ring_bytes;	/* 0 for the default */

	bool overwrite;			/* keep the latest in memory, and write only snapshots */
	bool live;			/* those are rounds, for the caller alone, in memory too */
	const char *snapshot_at;	/* the function, as typed, or NULL */
	struct pmux_trigger *triggers;	/* each of that name */
	size_t nr_triggers;
	bool switches_output;
	u64 switch_time, switch_size;	/* ns and bytes; 0 for no limit, as is the next */
	u64 most_files;

	const char *path;
	u64 compression_level;		/* zstd's, or 0 for none */
	char **arguments;		/* pmux's own, from the command's name on */
	bool quiet, json, dry_run;
	bool no_cache;			/* -N: keep no file in the build-id cache */
};

/* The argument of -m: "PAGES" or "SIZE{K,M,G}" for all rings, or "SAMPLES,SPE". */
int pmux_record_opts_ring_sizes(struct pmux_record_opts *opts, const char *text, size_t page_size);
/* The argument of --call-graph: "fp", "dwarf" or "dwarf,BYTES". */
int pmux_record_opts_call_graph(struct pmux_record_opts *opts, const char *text);
/* The argument of --switch-output: "signal", a size, a time, or a list of those. */
int pmux_record_opts_switch_output(struct pmux_record_opts *opts, const char *text);
void pmux_record_opts_free(struct pmux_record_opts *opts);

#endif
