/* SPDX-License-Identifier: GPL-2.0-only */
/* Synthesizing side-band records, from /proc, for tasks that ran before the recording began. */
#ifndef PMUX_RECORD_SYNTHESIZE_H
#define PMUX_RECORD_SYNTHESIZE_H

#include "perfdata/writer.h"
#include "record/jit_files.h"
#include "record/keep.h"
#include "symbols/embed.h"
#include "workload/processes.h"

struct pmux_synthesizer {
	struct pmux_writer *writer;
	struct pmux_embed *embed;
	struct pmux_keep *keep;
	struct pmux_jit_files *jits;
	bool with_data;			/* mappings that are not executable too */
	u64 unreadable;			/* out: processes whose mappings we may not read */
};

/* Write COMM and MMAP2 records, as of time 0. Processes that are gone are passed over. */
int pmux_synthesize_tasks(struct pmux_synthesizer *synthesizer, const struct pmux_pids *pids);

/* Tell @embed and @keep of a mapping's record, the kernel's or ours. */
void pmux_embed_record(struct pmux_embed *embed, struct pmux_keep *keep,
		       const struct pmux_perf_mmap2 *record);

#endif
