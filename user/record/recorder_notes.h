/* SPDX-License-Identifier: GPL-2.0-only */
/* What the recorder writes before and after the samples. The layouts are in perfdata/notes.h. */
#ifndef PMUX_RECORD_RECORDER_NOTES_H
#define PMUX_RECORD_RECORDER_NOTES_H

#include "record/recorder.h"

struct pmux_perf_time_conv pmux_recorder_spe_clock(const struct pmux_recorder *recorder);

/* The file's samples begin at the time @from, which is 0 for the start of the run. */
int pmux_recorder_write_header(struct pmux_recorder *recorder, struct pmux_writer *writer, u64 from);
/* Have the new readings of the clocks go to the file with the side band. */
void pmux_recorder_note_clocks(struct pmux_recorder *recorder);
/* The totals since the last file, the symbols, and the end. Sets @recorder->losses, of the run. */
int pmux_recorder_write_closing(struct pmux_recorder *recorder, struct pmux_writer *writer, u64 from);

#endif
