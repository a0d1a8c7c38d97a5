/* SPDX-License-Identifier: GPL-2.0-only */
/* One recording, from a plan to a closed file. */
#ifndef PMUX_RECORD_RECORDER_H
#define PMUX_RECORD_RECORDER_H

#include "perfdata/losses.h"
#include "record/drain.h"
#include "record/modules.h"
#include "record/parts.h"
#include "record/sideband.h"
#include "workload/run.h"

/* Set the first members, and leave the others zeroed. */
struct pmux_recorder {
	const struct pmux_record_opts *opts;
	const struct pmux_machine *machine;
	const struct pmux_record_plan *plan;
	/* Given each file that is finished while the run goes on, and each live round. */
	int (*take_part)(struct pmux_recorder *recorder, const char *path);
	const void *context;		/* for that */
	/* May be NULL. Called when standard input is readable; false ends the run. */
	bool (*take_input)(void);

	struct pmux_run run;
	struct pmux_session session;
	struct pmux_writer writer;
	struct pmux_drain drain;
	struct pmux_sideband sideband;
	struct pmux_module_watch modules;
	struct pmux_parts parts;
	struct pmux_clocks clocks;
	u64 clocks_written;		/* the time of the last reading that the file has */
	u64 began_at;
	bool enabled;
	u64 kernel_text;

	struct armpmu_x_clock clock;
	struct armpmu_x_status *status;	/* for each CPU of the session */
	struct pmux_counts counts;
	/* The run's totals when the last file was finished. */
	struct pmux_note_cpu_totals *totals;
	struct pmux_note_end end;

	int exit_status;		/* the command's */
	bool has_samples;
	struct pmux_keep *keep;		/* or NULL; the caller finishes with it, and frees it */
	struct pmux_losses losses;	/* the caller warns of them, or a report of the file does */
};

/* Prints the reason for a failure. */
int pmux_recorder_run(struct pmux_recorder *recorder);
/* Read @status and @counts. */
int pmux_recorder_read_totals(struct pmux_recorder *recorder);
/* Print the registers that a run would program, and record nothing. */
int pmux_recorder_dry_run(struct pmux_recorder *recorder);

#endif
