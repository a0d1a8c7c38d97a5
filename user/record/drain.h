/* SPDX-License-Identifier: GPL-2.0-only */
/* The reader threads, which copy a session's rings to the file, or to memory. */
#ifndef PMUX_RECORD_DRAIN_H
#define PMUX_RECORD_DRAIN_H

#include "device/ring.h"
#include "flight/history.h"
#include "perfdata/writer.h"
#include "record/plan.h"
#include "record/sideband.h"

/* Only its thread touches one of these, and it has its cache lines to itself. */
struct pmux_drain_cpu {
	struct pmux_ring ring;
	u64 lost_reported;			/* samples that LOST records account for */
	u64 partial_chunks;
	struct pmux_history history;		/* if the writer discards */
} __attribute__((__aligned__(128)));

struct pmux_drain_thread;

struct pmux_drain {
	const struct pmux_record_plan *plan;
	struct pmux_session *session;
	struct pmux_writer *writer;
	struct pmux_sideband *sideband;

	struct pmux_drain_cpu *cpus;	/* those of the session, if it has rings */
	size_t nr_cpus;
	struct pmux_drain_thread *threads;
	size_t nr_threads;
	bool stopping;

	u64 wakeups, spe_bytes;		/* once stopped */
};

/* Set the first four members. Map the rings and wait on them, before the session starts. */
int pmux_drain_start(struct pmux_drain *drain);
/* Have a thread write the pending side-band records. */
void pmux_drain_wake(struct pmux_drain *drain);
/* Take in all that there is now, and keep the threads from the writer and the histories. */
void pmux_drain_hold(struct pmux_drain *drain);
void pmux_drain_resume(struct pmux_drain *drain);
/* Once the session has stopped: write what is left. Safe on a zeroed drain, and to repeat. */
void pmux_drain_stop(struct pmux_drain *drain);
void pmux_drain_free(struct pmux_drain *drain);

#endif
