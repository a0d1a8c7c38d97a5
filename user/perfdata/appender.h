/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The growing end of a recording, shared by threads. A file takes one write at a time. So a thread
 * that finds a write under way copies its records to a backlog, which another thread writes, and
 * goes back to its rings. Records reach the file in the order of the calls.
 */
#ifndef PMUX_PERFDATA_APPENDER_H
#define PMUX_PERFDATA_APPENDER_H

#include "perfdata/direct.h"
#include "perfdata/format.h"

enum pmux_append {
	PMUX_APPEND_RECORDS,
	PMUX_APPEND_CHUNK,		/* the spans are as direct.h lays them out */
	PMUX_APPEND_LATER,		/* others wait for the caller, so it should not write */
};

struct pmux_appender;

/* @fd is at the end of @data. Unless it is a @pipe, its header follows each write. */
struct pmux_appender *pmux_appender_new(int fd, bool pipe, struct pmux_perf_section data,
					u64 note_id);
/* Callers wait once the backlog has so many bytes. At first that is 0, and there is none. */
void pmux_appender_set_room(struct pmux_appender *appender, size_t bytes);
/* @spans are used up. The first failure may show only in a later call, and nothing follows it. */
int pmux_appender_add(struct pmux_appender *appender, struct iovec *spans, int count,
		      enum pmux_append how);
/* The first failure, and in @size the bytes of records so far. It never waits for a write. */
int pmux_appender_peek(struct pmux_appender *appender, u64 *size);
/* Wait until all is written. */
int pmux_appender_settle(struct pmux_appender *appender);
/* It must have settled. The file stays open. */
void pmux_appender_free(struct pmux_appender *appender);

#endif
