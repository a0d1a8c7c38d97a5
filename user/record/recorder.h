/* SPDX-License-Identifier: GPL-2.0-only */
/* One recording, from a plan to a closed file. */
#ifndef PMUX_RECORD_RECORDER_H
#define PMUX_RECORD_RECORDER_H

#include "perfdata/losses.h"
#include "record/drain.h"
#include "record/jit_clock.h"
#include "record/modules.h"
#include "record/sideband.h"
#include "workload/run.h"

/* Set the first three members, and leave the others zeroed. */
struct pmux_recorder {
	const struct pmux_record_opts *opts;
	const struct pmux_machine *machine;
	const struct pmux_record_plan *plan;

	struct pmux_run run;
	struct pmux_session session;
	struct pmux_writer writer;
	struct pmux_drain drain;
	struct pmux_sideband sideband;
	struct pmux_module_watch modules;
	struct pmux_jit_clock jit_clock;
	u64 kernel_text;

	struct armpmu_x_clock clock;
	struct armpmu_x_status *status;	/* for each CPU of the session */
	struct pmux_counts counts;
	struct pmux_note_end end;

	int exit_status;		/* the command's */
	bool has_samples;
	struct pmux_keep *keep;		/* or NULL; the caller finishes with it, and frees it */
	struct pmux_losses losses;	/* the caller warns of them, or a report of the file does */
};

/* Prints the reason for a failure. */
int pmux_recorder_run(struct pmux_recorder *recorder);
/* Print the registers that a run would program, and record nothing. */
int pmux_recorder_dry_run(struct pmux_recorder *recorder);

#endif
