/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A run that makes several recordings, each of them whole: FILE.1, FILE.2 and so on. With
 * --switch-output they follow one another. With --overwrite each is a snapshot of what is in memory.
 */
#ifndef PMUX_RECORD_PARTS_H
#define PMUX_RECORD_PARTS_H

#include "flight/task_log.h"

struct pmux_recorder;

/* Starts zeroed. */
struct pmux_parts {
	struct pmux_task_log *log;	/* NULL if the run makes one file */
	u64 count;			/* of those that are finished */
	char *last_path;		/* of the latest of them, or NULL */
	bool failed;			/* one could not be written */

	u64 from;			/* the recording's time at the end of the last one */
	u64 due, rearm_at;		/* pmux_now() for the next by time, and for the function */
};

/* Open @recorder->writer, for one file, the first of several, or memory. */
int pmux_parts_open(struct pmux_recorder *recorder);
/* When the run begins. */
void pmux_parts_start(struct pmux_recorder *recorder);
/* Once it has begun: rename an earlier run's numbered files, which would pass for this one's. */
void pmux_parts_set_aside(const struct pmux_recorder *recorder);
/* Make a part if one is @asked for or due. A failure to write it does not end the run. */
int pmux_parts_poll(struct pmux_recorder *recorder, bool asked);
/* After the run: finish the last file, unless there has been a @failure, and close the writer. */
int pmux_parts_close(struct pmux_recorder *recorder, int failure);

#endif
