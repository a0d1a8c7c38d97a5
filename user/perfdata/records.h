/* SPDX-License-Identifier: GPL-2.0-only */
/* The framing of records, and the fields of a SAMPLE. */
#ifndef PMUX_PERFDATA_RECORDS_H
#define PMUX_PERFDATA_RECORDS_H

#include "perfdata/events.h"

struct pmux_perf_record {
	u32 type;
	u16 misc;
	struct pmux_bytes whole;	/* with the header */
	struct pmux_bytes body;		/* without it */
	struct pmux_bytes trace;	/* what follows outside its size; overrun if cut short */
};

/*
 * Take the next record. False at the end, and where no whole record follows:
 * then @records keeps the bytes that could not be read.
 */
bool pmux_perf_record_next(struct pmux_bytes *records, struct pmux_perf_record *record);
/* How many bytes @record says that its trace has. */
u64 pmux_perf_trace_size(const struct pmux_perf_record *record);

/* Copy a record's fixed part to *@fixed, and yield the rest; overrun if it is too short. */
#define pmux_perf_record_unpack(record, fixed) \
	pmux_perf_record_split(record, fixed, sizeof(*(fixed)))

static inline struct pmux_bytes pmux_perf_record_split(const struct pmux_perf_record *record,
						       void *fixed, size_t size)
{
	struct pmux_bytes rest = record->whole;

	pmux_take_copy(&rest, fixed, size);
	return rest;
}

/* As perf names it, without "PERF_RECORD_"; NULL if the type is newer than this reader. */
const char *pmux_perf_record_name(u32 type);

/* What unwinding starts from. The bytes are as in the file, and may be unaligned. */
struct pmux_user_state {
	const u8 *registers;		/* of a 64-bit task, as attr.sample_regs_user says; or NULL */
	const u8 *stack;		/* from the stack pointer up; NULL if not asked for */
	size_t stack_size;
};

/* What attr.sample_type does not ask for is 0. */
struct pmux_perf_sample {
	struct pmux_perf_origin origin;
	u64 ip, address, physical_address, period, weight, data_source;
	u64 user_link_register, link_register;
	struct pmux_bytes chain;	/* u64s */
	struct pmux_bytes raw;		/* with its size */
	struct pmux_user_state user;
	struct pmux_bytes branches;	/* of struct pmux_perf_branch */
	struct pmux_bytes group;	/* for each event: a value, an id, perhaps more */
	size_t group_stride;
};

/* False if the record is of no known event, or too short for its fields. */
bool pmux_perf_sample_parse(const struct pmux_perf_events *events, struct pmux_bytes body,
			    struct pmux_perf_sample *sample);

/* The name of @bit of attr->sample_type, if it is set and reports ignore its data; or NULL. */
const char *pmux_perf_unused_field(const struct perf_event_attr *attr, unsigned int bit);

#endif
