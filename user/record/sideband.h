/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Side-band records: COMM, MMAP2, FORK, EXIT, SWITCH and KSYMBOL. The kernel reports them
 * through a dummy software event on each CPU, and they go to the file as they are. Their rings
 * also carry the samples of kernel_events.h.
 */
#ifndef PMUX_RECORD_SIDEBAND_H
#define PMUX_RECORD_SIDEBAND_H

#include <pthread.h>

#include "device/machine.h"
#include "perfdata/writer.h"
#include "record/jit_files.h"
#include "record/keep.h"
#include "record/kernel_events.h"
#include "symbols/embed.h"

struct pmux_sideband {
	const struct pmux_record_plan *plan;
	const struct pmux_target *target;
	struct pmux_writer *writer;
	struct pmux_embed *embed;
	struct pmux_keep *keep;
	struct pmux_jit_files *jits;
	pid_t child;

	int fd;				/* readable when a ring fills, or a CPU comes online */
	u64 lost;			/* records */
	u64 samples;			/* of the kernel's events, once stopped */
	u64 unreadable;			/* running processes that could not be described */

	/* Private. */
	pthread_mutex_t write_lock;	/* orders writes, and guards @writing; taken first */
	struct pmux_buffer writing;
	pthread_mutex_t lock;		/* guards @lost and what follows; never held in a write */
	struct pmux_sideband_ring *rings;	/* one for each present CPU */
	size_t nr_rings;
	unsigned int halvings;		/* of their size, to fit the limits on locked memory */
	bool cpu_wide;			/* or else the events follow @child */
	struct pmux_kernel_events events;
	struct pmux_id_set processes;	/* those whose records are wanted, unless all are */
	struct pmux_notices *notices;
	struct pmux_buffer waiting, records;
	struct pmux_buffer mappings;	/* and forks: kept, but not yet shown to @embed */
};

/* Set the first six members. Start to listen. */
int pmux_sideband_open(struct pmux_sideband *sideband);
/* Then, before any flush: synthesize records for @followed, or for every process. */
int pmux_sideband_synthesize(struct pmux_sideband *sideband, const struct pmux_pids *followed);
/* Make @sideband->fd readable when @fd becomes so. */
int pmux_sideband_watch(const struct pmux_sideband *sideband, int fd);
/* Records of our own, which go to the file with the next flush. */
void pmux_sideband_add(struct pmux_sideband *sideband, const struct pmux_buffer *records);

/* The rest are safe on a zeroed struct. */

/* Empty the kernel's rings into memory, follow hotplug and feed @embed. This never writes. */
int pmux_sideband_collect(struct pmux_sideband *sideband);
/* The bytes that wait in memory. */
size_t pmux_sideband_backlog(struct pmux_sideband *sideband);
/* Write all that has arrived, from any thread. */
int pmux_sideband_flush(struct pmux_sideband *sideband);
/* Start or stop the kernel's events, at the recording's time @now. */
void pmux_sideband_enable(struct pmux_sideband *sideband, bool on, u64 now);
/* Starting them can be slow. Waits count only from this call's @now, when the module starts. */
void pmux_sideband_count_waits(struct pmux_sideband *sideband, u64 now);
/* Make samples of the waits up to @time, as a file ends there. */
void pmux_sideband_cut(struct pmux_sideband *sideband, u64 time);
/* When the function of --snapshot-at was called, or 0. If it was, it is watched no longer. */
u64 pmux_sideband_take_call(struct pmux_sideband *sideband);
void pmux_sideband_rearm(struct pmux_sideband *sideband);
/* Collect for the last time, after which @lost is whole. A flush must follow. */
int pmux_sideband_stop(struct pmux_sideband *sideband);
void pmux_sideband_close(struct pmux_sideband *sideband);

#endif
