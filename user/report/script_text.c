// SPDX-License-Identifier: GPL-2.0-only
/*
 * Text with call chains is also what stackcollapse-perf.pl reads. That finds a period only
 * between a colon and an event that ends the line, and a frame only if its object follows in
 * parentheses. It skips lines that begin with '#', so those hold the rest of such a sample.
 */
#include "profile/callchain.h"
#include "profile/resolver.h"
#include "report/script_text.h"
#include "spe/dump.h"
#include "util/alloc.h"

#define COMM_WIDTH	16
#define ID_WIDTH	7

#define BRANCH_IN_TRANSACTION	BIT_ULL(2)
#define BRANCH_ABORTED		BIT_ULL(3)

static __inlined void add_padded(struct pmux_buffer *out, u64 value, size_t width, char fill)
{
	char *digits = pmux_buffer_extend(out, width);

	memset(digits, fill, width);
	do {
		digits[--width] = (char)('0' + value % 10);
		value /= 10;
	} while (value && width);
}

static __inlined void add_id(struct pmux_buffer *out, s32 id)
{
	if (id < 0)
		pmux_buffer_puts(out, "      -");
	else
		add_padded(out, id, id > 9999999 ? 10 : ID_WIDTH, ' ');
}

void pmux_script_text_origin(struct pmux_buffer *out, u32 fields, const char *comm,
			     const struct pmux_perf_origin *origin)
{
	size_t start = out->length;

	if (fields & PMUX_FIELD_COMM) {
		pmux_buffer_text(out, comm ?: PMUX_UNKNOWN);
		pmux_buffer_spaces(out, COMM_WIDTH - MIN(out->length - start, COMM_WIDTH - 1));
	}
	if (fields & (PMUX_FIELD_PID | PMUX_FIELD_TID)) {
		add_id(out, fields & PMUX_FIELD_PID ? origin->pid : origin->tid);
		if ((fields & PMUX_FIELD_PID) && (fields & PMUX_FIELD_TID) && origin->tid >= 0) {
			pmux_buffer_putc(out, '/');
			pmux_buffer_decimal(out, origin->tid);
		}
		pmux_buffer_putc(out, ' ');
	}
	if ((fields & PMUX_FIELD_CPU) && origin->cpu >= 0) {
		pmux_buffer_putc(out, '[');
		add_padded(out, origin->cpu, origin->cpu > 9999 ? 10 : 3 + (origin->cpu > 999),
			   '0');
		pmux_buffer_puts(out, "] ");
	}
	if ((fields & PMUX_FIELD_TIME) && origin->timed) {
		pmux_buffer_decimal(out, origin->time / NSEC_PER_SEC);
		pmux_buffer_putc(out, '.');
		add_padded(out, origin->time % NSEC_PER_SEC, 9, '0');
		pmux_buffer_puts(out, ": ");
	}
}

void pmux_script_events(struct pmux_buffer *out, u64 events, const char *between)
{
	while (events) {
		unsigned int bit = __builtin_ctzll(events);
		const char *word = pmux_spe_event_word(bit);

		pmux_buffer_puts(out, word ?: "BIT-");
		if (!word)
			pmux_buffer_decimal(out, bit);
		events &= events - 1;
		for (const char *c = between; events && *c; c++)
			pmux_buffer_putc(out, *c);
	}
}

/* One sample's text, while it is being made. */
struct text {
	struct pmux_buffer *out;
	struct pmux_resolver *resolver;
	const struct pmux_sample *sample;
	u32 fields;
};

/* "main+0x10" */
static void add_function(struct pmux_buffer *out, struct pmux_resolver *resolver,
			 const struct pmux_frame *frame, bool with_offset)
{
	u64 code = pmux_frame_code(frame);
	const struct pmux_sym *function = pmux_resolve_function(resolver, frame->map, code);

	pmux_buffer_text(out, (frame->function ?: function)->name);
	if (with_offset && frame->map && (!frame->function || frame->function == function)) {
		pmux_buffer_puts(out, "+0x");
		pmux_buffer_hex(out, pmux_offset_in_function(function, frame->map, code) +
				     frame->is_return);
	}
}

static bool is_inlined(const struct pmux_frame *frame)
{
	return frame->function && frame->function->inlined;
}

/* " main+0x10 (prog)"; or, as perf has it, " parse (inlined)" */
static void describe_frame(struct pmux_buffer *out, u32 fields, struct pmux_resolver *resolver,
			   const struct pmux_frame *frame)
{
	if (fields & PMUX_FIELD_SYM) {
		pmux_buffer_putc(out, ' ');
		add_function(out, resolver, frame, fields & PMUX_FIELD_SYMOFF);
	}
	if ((fields & (PMUX_FIELD_SYM | PMUX_FIELD_DSO)) && is_inlined(frame)) {
		pmux_buffer_puts(out, PMUX_INLINED);
	} else if (fields & PMUX_FIELD_DSO) {
		pmux_buffer_puts(out, " (");
		pmux_buffer_text(out, frame->map ? frame->map->object->name : PMUX_UNKNOWN);
		pmux_buffer_putc(out, ')');
	}
	if (fields & PMUX_FIELD_SRCLINE) {
		pmux_buffer_putc(out, ' ');
		pmux_buffer_text(out, pmux_frame_line(resolver, frame) ?: PMUX_UNKNOWN);
	}
}

static bool describes_frames(u32 fields)
{
	return fields & (PMUX_FIELD_SYM | PMUX_FIELD_DSO | PMUX_FIELD_SRCLINE);
}

static __inlined void description_key(const struct pmux_frame *frame, u64 key[2])
{
	key[0] = pmux_word_of(frame->map->dso) | frame->is_return;
	key[1] = frame->address - frame->map->bias;
}

/* Where the frame's description is in the resolver's texts, and how long. It is made once. */
static __inlined const u64 *description_of(u32 fields, struct pmux_resolver *resolver,
					   const struct pmux_frame *frame)
{
	u64 key[2], *text;

	description_key(frame, key);
	text = pmux_hashmap_at(&resolver->descriptions, key);
	if (unlikely(!text[1])) {
		text[0] = resolver->description_text.length;
		describe_frame(&resolver->description_text, fields, resolver, frame);
		text[1] = resolver->description_text.length - text[0];
	}
	return text;
}

static void prefetch_descriptions(u32 fields, struct pmux_resolver *resolver,
				  const struct pmux_frame *frames, size_t count)
{
	u64 keys[PMUX_HASHMAP_PREFETCHED][2] = {};

	for (size_t i = 0; i < count; i++)
		description_key(&frames[i], keys[i]);
	pmux_hashmap_prefetch(&resolver->descriptions, *keys, count);
	for (size_t i = 0; i < count; i++) {
		const u64 *text = description_of(fields, resolver, &frames[i]);

		__builtin_prefetch(resolver->description_text.data + text[0]);
		__builtin_prefetch(resolver->description_text.data + text[0] + text[1] / 2);
		__builtin_prefetch(resolver->description_text.data + text[0] + text[1]);
	}
}

void pmux_script_text_prefetch(u32 fields, struct pmux_resolver *resolver,
			       const struct pmux_sample *samples, size_t count)
{
	struct pmux_frame frames[PMUX_HASHMAP_PREFETCHED];
	size_t used = 0;

	if (!describes_frames(fields))
		return;
	pmux_array_for_each(sample, samples, count) {
		const struct pmux_spe_record *hw = &sample->hw;

		if (!sample->map)
			continue;
		frames[used++] = (struct pmux_frame){ .address = hw->pc, .map = sample->map };
		if ((fields & PMUX_FIELD_ADDR) && (hw->has & PMUX_HAS_TARGET)) {
			frames[used] = (struct pmux_frame){
				.address = hw->target,
				.map = pmux_resolve_map(resolver, sample, hw->target),
			};
			used += !!frames[used].map;
		}
		if (used + 2 > ARRAY_SIZE(frames)) {
			prefetch_descriptions(fields, resolver, frames, used);
			used = 0;
		}
	}
	prefetch_descriptions(fields, resolver, frames, used);
}

static void add_description(const struct text *to, const struct pmux_frame *frame)
{
	const u64 *text;

	/* Descriptions are kept by address, which inlined frames share with their host. */
	if (!frame->map || !describes_frames(to->fields) || is_inlined(frame) ||
	    (frame->call_line && (to->fields & PMUX_FIELD_SRCLINE)))
		return describe_frame(to->out, to->fields, to->resolver, frame);
	text = description_of(to->fields, to->resolver, frame);
	pmux_buffer_add(to->out, to->resolver->description_text.data + text[0], text[1]);
}

static void add_frame(const struct text *to, const struct pmux_frame *frame)
{
	pmux_buffer_hex(to->out, frame->address);
	add_description(to, frame);
}

static struct pmux_frame frame_at(const struct text *to, u64 address)
{
	const struct pmux_map *map = pmux_resolve_map(to->resolver, to->sample, address);

	return (struct pmux_frame){ .address = address, .map = map };
}

static void add_code(const struct text *to, u64 address)
{
	struct pmux_frame frame = frame_at(to, address);

	add_frame(to, &frame);
}

static inline void add_address(struct pmux_buffer *out, bool present, const char *label, u64 value)
{
	if (present) {
		pmux_buffer_puts(out, label);
		pmux_buffer_hex(out, value);
	}
}

static inline void add_number(struct pmux_buffer *out, bool present, const char *label, u64 value)
{
	if (present) {
		pmux_buffer_puts(out, label);
		pmux_buffer_decimal(out, value);
	}
}

/* Few sets of events occur, so their texts are kept among the descriptions, with no dso. */
static void add_events(const struct text *to, u64 events)
{
	struct pmux_buffer *texts = &to->resolver->description_text;
	u64 *text = pmux_hashmap_at(&to->resolver->descriptions, (u64[]){ 0, events });

	if (unlikely(!text[1])) {
		text[0] = texts->length;
		pmux_buffer_putc(texts, ' ');
		pmux_script_events(texts, events, ",");
		text[1] = texts->length - text[0];
	}
	pmux_buffer_add(to->out, texts->data + text[0], text[1]);
}

static void add_operation(const struct text *to)
{
	const struct pmux_spe_record *hw = &to->sample->hw;
	char name[PMUX_SOURCE_NAME_SIZE];
	struct pmux_buffer *out = to->out;
	u32 fields = to->fields;

	if ((fields & PMUX_FIELD_OP) && hw->op) {
		pmux_buffer_putc(out, ' ');
		pmux_buffer_puts(out, pmux_op_name(hw->op));
	}
	add_address(out, (fields & PMUX_FIELD_ADDR) && (hw->has & PMUX_HAS_VA), " va=", hw->va);
	add_address(out, (fields & PMUX_FIELD_PHYS_ADDR) && (hw->has & PMUX_HAS_PA), " pa=",
		    hw->pa);
	if ((fields & PMUX_FIELD_ADDR) && (hw->has & PMUX_HAS_TARGET)) {
		pmux_buffer_puts(out, " -> ");
		add_code(to, hw->target);
	}
	if (fields & PMUX_FIELD_WEIGHT) {
		add_number(out, hw->has & PMUX_HAS_LAT_TOTAL, " lat=", hw->lat_total);
		add_number(out, hw->has & PMUX_HAS_LAT_ISSUE, " issue=", hw->lat_issue);
		add_number(out, hw->has & PMUX_HAS_LAT_XLAT, " xlat=", hw->lat_xlat);
	}
	if ((fields & PMUX_FIELD_OP) && hw->events)
		add_events(to, hw->events);
	if ((fields & PMUX_FIELD_DATA_SRC) && pmux_sample_has_source(to->sample)) {
		pmux_buffer_puts(out, " [");
		pmux_buffer_text(out, pmux_sample_source_name(to->sample, name));
		pmux_buffer_putc(out, ']');
	}
}

static void add_brstack_end(const struct text *to, u64 address, bool by_name)
{
	struct pmux_frame frame = frame_at(to, address);

	if (by_name)
		add_function(to->out, to->resolver, &frame, true);
	else
		add_address(to->out, true, "0x", address);
	pmux_buffer_putc(to->out, '/');
}

/* perf's form, which compilers' tools read: from/to/prediction/transaction/abort/cycles. */
static void add_brstack(const struct text *to, bool by_name)
{
	for (size_t i = 0; i < pmux_sample_nr_branches(to->sample); i++) {
		struct pmux_perf_branch branch = pmux_sample_branch(to->sample, i);

		pmux_buffer_putc(to->out, ' ');
		add_brstack_end(to, branch.from, by_name);
		add_brstack_end(to, branch.to, by_name);
		pmux_buffer_puts(to->out, branch.flags & PMUX_BRANCH_MISPREDICTED ? "M" :
					  branch.flags & PMUX_BRANCH_PREDICTED ? "P" : "-");
		pmux_buffer_puts(to->out, branch.flags & BRANCH_IN_TRANSACTION ? "/X" : "/-");
		pmux_buffer_puts(to->out, branch.flags & BRANCH_ABORTED ? "/A" : "/-");
		add_number(to->out, true, "/", pmux_field_get(PMUX_BRANCH_CYCLES, branch.flags));
	}
}

static void add_details(const struct text *to)
{
	const struct pmux_sample *sample = to->sample;

	add_operation(to);
	for (u32 i = 0; i < sample->nr_counts && (to->fields & PMUX_FIELD_COUNTS); i++) {
		pmux_buffer_putc(to->out, ' ');
		pmux_buffer_text(to->out, sample->counts[i].event->name);
		add_number(to->out, true, "=", sample->counts[i].value);
	}
	if (to->fields & PMUX_FIELD_BRSTACK)
		add_brstack(to, false);
	if (to->fields & PMUX_FIELD_BRSTACKSYM)
		add_brstack(to, true);
}

/* From the end of the sample's first line. */
static void add_chain(const struct text *to)
{
	size_t count, start;
	const struct pmux_frame *frames = pmux_resolve_callchain(to->resolver, to->sample, &count);

	for (size_t i = 0; i < count; i++) {
		pmux_buffer_puts(to->out, "\n\t");
		add_frame(to, &frames[i]);
	}
	pmux_buffer_puts(to->out, "\n#");
	start = to->out->length;
	add_details(to);
	if (to->out->length == start)
		to->out->length -= strlen("\n#");
}

static void add_branch(const struct text *to, struct pmux_perf_branch branch)
{
	const char *type = pmux_branch_type_name(branch.flags);
	u64 cycles = pmux_field_get(PMUX_BRANCH_CYCLES, branch.flags);
	struct pmux_buffer *out = to->out;

	add_code(to, branch.from);
	pmux_buffer_puts(out, " -> ");
	add_code(to, branch.to);
	pmux_buffer_puts(out, type ? " " : "");
	pmux_buffer_puts(out, type ?: "");
	add_number(out, cycles, " cycles=", cycles);
	pmux_buffer_puts(out, branch.flags & PMUX_BRANCH_MISPREDICTED ? " MISPRED\n" : "\n");
}

/* Up to the event, with no blank at the end. */
static void add_heading(const struct text *to, bool chain)
{
	const struct pmux_sample *sample = to->sample;
	struct pmux_perf_origin origin = {
		.time = pmux_resolver_shown_time(to->resolver, sample->time), .timed = sample->timed,
		.pid = sample->pid, .tid = sample->tid, .cpu = sample->cpu,
	};
	struct pmux_buffer *out = to->out;
	size_t start = out->length;

	pmux_script_text_origin(out, to->fields, sample->task->comm, &origin);
	if (chain && (to->fields & PMUX_FIELD_TIME) && !sample->timed)
		pmux_buffer_puts(out, ": ");
	if ((to->fields & PMUX_FIELD_PERIOD) && sample->period) {
		pmux_buffer_decimal(out, sample->period);
		pmux_buffer_putc(out, ' ');
	}
	if (to->fields & PMUX_FIELD_EVENT) {
		pmux_buffer_text(out, sample->event->name);
		pmux_buffer_putc(out, ':');
	} else if (out->length > start) {
		out->length--;
	}
}

bool pmux_script_shows_chains(const struct pmux_script_options *options,
			      const struct pmux_perf_event *event)
{
	return (event->attr.sample_type & PERF_SAMPLE_CALLCHAIN) &&
	       (options->fields & PMUX_FIELD_IP) && !options->no_chains;
}

void pmux_script_text(struct pmux_buffer *out, const struct pmux_script_options *options,
		      struct pmux_resolver *resolver, const struct pmux_sample *sample)
{
	u32 branches = options->fields & PMUX_FIELD_BRANCHES ? sample->nr_branches : 0;
	bool chain = pmux_script_shows_chains(options, sample->event) &&
		     (sample->chain_length || !sample->event->spe);
	const struct text to = { out, resolver, sample, options->fields };

	add_heading(&to, chain);
	if (chain) {
		add_chain(&to);
	} else {
		if (sample->hw.has & PMUX_HAS_PC) {
			struct pmux_frame frame = { .address = sample->hw.pc, .map = sample->map };

			add_address(out, to.fields & PMUX_FIELD_IP, " ", sample->hw.pc);
			add_description(&to, &frame);
		}
		add_details(&to);
	}
	pmux_buffer_putc(out, '\n');
	for (u32 i = 0; i < branches; i++) {
		pmux_buffer_puts(out, chain ? "#\t" : "\t");
		add_branch(&to, pmux_sample_branch(sample, i));
	}
	if (chain || branches)
		pmux_buffer_putc(out, '\n');
}
