/* SPDX-License-Identifier: GPL-2.0-only */
/* The names and mappings of what ran before the recording began, from /proc. */
#ifndef PMUX_RECORD_SYNTHESIZE_H
#define PMUX_RECORD_SYNTHESIZE_H

#include "perfdata/writer.h"
#include "symbols/embed.h"
#include "workload/processes.h"

struct pmux_running {
	struct pmux_writer *writer;
	struct pmux_capture *capture;
	bool with_data;			/* mappings that are not executable too */
	u64 unreadable;			/* out: processes whose mappings we may not read */
};

/* Write COMM and MMAP2 records, as of time 0. Processes that are gone are passed over. */
int pmux_running_describe(struct pmux_running *running, const struct pmux_pids *pids);

/* Tell @capture of a mapping's record, the kernel's or ours. */
void pmux_capture_record(struct pmux_capture *capture, const struct pmux_perf_mmap2 *record);

#endif
