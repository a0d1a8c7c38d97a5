/* SPDX-License-Identifier: GPL-2.0-only */
/* Writing pmux's own metadata to a recording. perfdata/notes.h has the layouts. */
#ifndef PMUX_RECORD_RECORDER_NOTES_H
#define PMUX_RECORD_RECORDER_NOTES_H

#include "record/recorder.h"

/* Before the first sample: the machine, its CPUs and the registers as programmed. */
int pmux_recorder_write_header(struct pmux_recorder *recorder);
/* Once the session has stopped: each CPU's samples and losses. */
int pmux_recorder_write_cpu_totals(struct pmux_recorder *recorder);
/* Last of all: the end time, and the losses that belong to no CPU. */
int pmux_recorder_write_end(struct pmux_recorder *recorder);

#endif
