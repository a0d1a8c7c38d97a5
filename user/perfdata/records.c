// SPDX-License-Identifier: GPL-2.0-only
#include "perfdata/records.h"

/* Newer than the oldest headers that we build with. */
#define FORMAT_LOST		BIT_ULL(4)
#define BRANCH_COUNTERS		BIT_ULL(19)

#define ARM64_LINK_REGISTER	30

u64 pmux_perf_trace_size(const struct pmux_perf_record *record)
{
	struct pmux_bytes body = record->body;

	if (record->type == PMUX_RECORD_AUXTRACE)
		return pmux_take_u64(&body);
	if (record->type == PMUX_RECORD_HEADER_TRACING_DATA)
		return roundup((u64)pmux_take_u32(&body), 8);
	return 0;
}

bool pmux_perf_record_next(struct pmux_bytes *records, struct pmux_perf_record *record)
{
	struct perf_event_header header;
	u64 size;

	if (records->size < sizeof(header))
		return false;
	memcpy(&header, records->data, sizeof(header));
	if (header.size < sizeof(header) || header.size > records->size)
		return false;
	record->type = header.type;
	record->misc = header.misc;
	record->whole = pmux_take(records, 1, header.size);
	record->body = record->whole;
	pmux_take(&record->body, 1, sizeof(header));
	size = pmux_perf_trace_size(record);
	record->trace = pmux_take(records, MIN(size, records->size), 1);
	record->trace.overrun = record->trace.size < size;
	return true;
}

const char *pmux_perf_record_name(u32 type)
{
	static const char *const names[] = {
		[1] = "MMAP", "LOST", "COMM", "EXIT", "THROTTLE", "UNTHROTTLE", "FORK", "READ",
		"SAMPLE", "MMAP2", "AUX", "ITRACE_START", "LOST_SAMPLES", "SWITCH",
		"SWITCH_CPU_WIDE", "NAMESPACES", "KSYMBOL", "BPF_EVENT", "CGROUP", "TEXT_POKE",
		"AUX_OUTPUT_HW_ID", "CALLCHAIN_DEFERRED",
		[PMUX_RECORD_FIRST_USER] = "ATTR", "EVENT_TYPE", "TRACING_DATA", "BUILD_ID",
		"FINISHED_ROUND", "ID_INDEX", "AUXTRACE_INFO", "AUXTRACE", "AUXTRACE_ERROR",
		"THREAD_MAP", "CPU_MAP", "STAT_CONFIG", "STAT", "STAT_ROUND", "EVENT_UPDATE",
		"TIME_CONV", "FEATURE", "COMPRESSED", "FINISHED_INIT", "COMPRESSED2",
		"BPF_METADATA",
	};

	return type < ARRAY_SIZE(names) ? names[type] : NULL;
}

static u64 take_if(struct pmux_bytes *body, u64 present)
{
	return present ? pmux_take_u64(body) : 0;
}

static void take_read(struct pmux_bytes *body, u64 format, struct pmux_perf_sample *sample)
{
	u64 count = pmux_take_u64(body);	/* or, with no group, the one value */

	take_if(body, format & PERF_FORMAT_TOTAL_TIME_ENABLED);
	take_if(body, format & PERF_FORMAT_TOTAL_TIME_RUNNING);
	sample->group_stride = 8 * (1 + !!(format & PERF_FORMAT_ID) + !!(format & FORMAT_LOST));
	if (!(format & PERF_FORMAT_GROUP))
		pmux_take(body, 1, sample->group_stride - 8);
	else if (format & PERF_FORMAT_ID)
		sample->group = pmux_take(body, count, sample->group_stride);
	else
		pmux_take(body, count, sample->group_stride);
}

static void take_branches(struct pmux_bytes *body, u64 type, struct pmux_perf_sample *sample)
{
	u64 count = pmux_take_u64(body);

	take_if(body, type & PERF_SAMPLE_BRANCH_HW_INDEX);
	sample->branches = pmux_take(body, count, sizeof(struct pmux_perf_branch));
	if (type & BRANCH_COUNTERS)
		pmux_take(body, count, sizeof(u64));
}

/* NULL unless they are those of 64-bit code. */
static const u8 *take_registers(struct pmux_bytes *body, u64 mask)
{
	u64 abi = pmux_take_u64(body);
	struct pmux_bytes registers = pmux_take(body, abi ? __builtin_popcountll(mask) : 0, 8);

	return registers.size && abi == PERF_SAMPLE_REGS_ABI_64 ? registers.data : NULL;
}

static u64 link_register_of(const u8 *registers, u64 mask)
{
	if (!registers || !(mask & BIT_ULL(ARM64_LINK_REGISTER)))
		return 0;
	return pmux_word_at(registers,
			    __builtin_popcountll(mask & (BIT_ULL(ARM64_LINK_REGISTER) - 1)));
}

/* Unless the field is empty, its last word says how much of it was filled. */
static void take_stack(struct pmux_bytes *body, struct pmux_user_state *user)
{
	struct pmux_bytes stack = pmux_take(body, pmux_take_u64(body), 1);
	u64 filled = take_if(body, stack.size);

	user->stack = stack.data;
	user->stack_size = MIN(filled, stack.size);
}

static void take_fixed_fields(struct pmux_bytes *body, u64 type, struct pmux_perf_sample *sample)
{
	take_if(body, type & PERF_SAMPLE_IDENTIFIER);
	sample->ip = take_if(body, type & PERF_SAMPLE_IP);
	if (type & PERF_SAMPLE_TID) {
		sample->origin.pid = pmux_take_u32(body);
		sample->origin.tid = pmux_take_u32(body);
	}
	sample->origin.time = take_if(body, type & PERF_SAMPLE_TIME);
	sample->origin.timed = (type & PERF_SAMPLE_TIME) && sample->origin.time != UINT64_MAX;
	sample->address = take_if(body, type & PERF_SAMPLE_ADDR);
	take_if(body, type & PERF_SAMPLE_ID);
	take_if(body, type & PERF_SAMPLE_STREAM_ID);
	if (type & PERF_SAMPLE_CPU)
		sample->origin.cpu = (u32)pmux_take_u64(body);
	if (type & PERF_SAMPLE_PERIOD)
		sample->period = pmux_take_u64(body);
}

static void take_other_fields(struct pmux_bytes *body, const struct perf_event_attr *attr,
			      struct pmux_perf_sample *sample)
{
	u64 type = attr->sample_type;

	if (type & PERF_SAMPLE_READ)
		take_read(body, attr->read_format, sample);
	if (type & PERF_SAMPLE_CALLCHAIN)
		sample->chain = pmux_take(body, pmux_take_u64(body), sizeof(u64));
	if (type & PERF_SAMPLE_RAW) {
		struct pmux_bytes size = *body;

		sample->raw = pmux_take(body, sizeof(u32) + (u64)pmux_take_u32(&size), 1);
	}
	if (type & PERF_SAMPLE_BRANCH_STACK)
		take_branches(body, attr->branch_sample_type, sample);
	if (type & PERF_SAMPLE_REGS_USER) {
		sample->user.registers = take_registers(body, attr->sample_regs_user);
		sample->user_link_register = link_register_of(sample->user.registers,
							      attr->sample_regs_user);
	}
	if (type & PERF_SAMPLE_STACK_USER)
		take_stack(body, &sample->user);
	sample->weight = take_if(body, type & (PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT));
	if (type & PERF_SAMPLE_WEIGHT_STRUCT)
		sample->weight = (u32)sample->weight;
	sample->data_source = take_if(body, type & PERF_SAMPLE_DATA_SRC);
	take_if(body, type & PERF_SAMPLE_TRANSACTION);
	if (type & PERF_SAMPLE_REGS_INTR)
		sample->link_register = link_register_of(take_registers(body, attr->sample_regs_intr),
							 attr->sample_regs_intr);
	sample->physical_address = take_if(body, type & PERF_SAMPLE_PHYS_ADDR);
}

bool pmux_perf_sample_parse(const struct pmux_perf_events *events, struct pmux_bytes body,
			    struct pmux_perf_sample *sample)
{
	struct pmux_perf_event *event = pmux_perf_event_of_sample(events, body);

	if (!event)
		return false;
	*sample = (struct pmux_perf_sample){
		.origin = { .event = event, .pid = -1, .tid = -1, .cpu = -1 },
		.period = event->attr.freq ? 1 : event->attr.sample_period,
	};
	take_fixed_fields(&body, event->attr.sample_type, sample);
	take_other_fields(&body, &event->attr, sample);
	return !body.overrun;
}

const char *pmux_perf_unused_field(const struct perf_event_attr *attr, unsigned int bit)
{
	static const char *const names[] = {
		[4] = "READ", [10] = "RAW", [12] = "REGS_USER", [17] = "TRANSACTION",
		"REGS_INTR", [20] = "AUX", "CGROUP", "DATA_PAGE_SIZE", "CODE_PAGE_SIZE",
	};
	const u64 group_with_ids = PERF_FORMAT_GROUP | PERF_FORMAT_ID;
	u64 field = attr->sample_type & BIT_ULL(bit);

	if (!field ||
	    (field == PERF_SAMPLE_READ && (attr->read_format & group_with_ids) == group_with_ids) ||
	    (field == PERF_SAMPLE_REGS_USER &&
	     (attr->sample_regs_user == BIT_ULL(ARM64_LINK_REGISTER) ||
	      (attr->sample_type & PERF_SAMPLE_STACK_USER))) ||
	    (field == PERF_SAMPLE_REGS_INTR &&
	     attr->sample_regs_intr == BIT_ULL(ARM64_LINK_REGISTER)))
		return NULL;
	if (field > PERF_SAMPLE_WEIGHT_STRUCT)
		return "unknown";
	return bit < ARRAY_SIZE(names) ? names[bit] : NULL;
}
