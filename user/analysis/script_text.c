// SPDX-License-Identifier: GPL-2.0-only
/* A sample as a line for people. A call chain or a branch stack follows it, an entry a line. */
#include "analysis/resolver.h"
#include "analysis/script.h"

#define COMM_WIDTH	16
#define ID_WIDTH	7

static __inlined void add_padded(struct pmux_buffer *out, u64 value, size_t width, char fill)
{
	char *digits = pmux_buffer_extend(out, width);

	memset(digits, fill, width);
	do {
		digits[--width] = (char)('0' + value % 10);
		value /= 10;
	} while (value && width);
}

void pmux_script_text_origin(struct pmux_buffer *out, const char *comm,
			     const struct pmux_perf_origin *origin)
{
	size_t start = out->length;

	pmux_buffer_text(out, comm ?: PMUX_UNKNOWN);
	pmux_buffer_spaces(out, COMM_WIDTH - MIN(out->length - start, COMM_WIDTH - 1));
	if (origin->tid < 0)
		pmux_buffer_puts(out, "      -");
	else
		add_padded(out, origin->tid, origin->tid > 9999999 ? 10 : ID_WIDTH, ' ');
	if (origin->cpu >= 0) {
		pmux_buffer_puts(out, " [");
		add_padded(out, origin->cpu, origin->cpu > 9999 ? 10 : 3 + (origin->cpu > 999), '0');
		pmux_buffer_putc(out, ']');
	}
	pmux_buffer_putc(out, ' ');
	if (!origin->timed)
		return;
	pmux_buffer_decimal(out, origin->time / NSEC_PER_SEC);
	pmux_buffer_putc(out, '.');
	add_padded(out, origin->time % NSEC_PER_SEC, 9, '0');
	pmux_buffer_puts(out, ": ");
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

/* " main+0x10 (prog)" */
static void describe_place(struct pmux_buffer *out, struct pmux_resolver *resolver,
			   const struct pmux_frame *frame)
{
	u64 code = pmux_frame_code(frame);
	const struct pmux_named *function = pmux_resolve_function(resolver, frame->image, code);

	pmux_buffer_putc(out, ' ');
	pmux_buffer_text(out, function->name);
	pmux_buffer_puts(out, "+0x");
	pmux_buffer_hex(out, pmux_offset_in_function(function, frame->image, code) + frame->is_return);
	pmux_buffer_puts(out, " (");
	pmux_buffer_text(out, frame->image->name);
	pmux_buffer_putc(out, ')');
}

/* Where the frame's description is in the resolver's texts, and how long. It is made once. */
static __inlined const u64 *description_of(struct pmux_resolver *resolver,
					   const struct pmux_frame *frame)
{
	u64 key[] = { pmux_word_of(frame->image->object) | frame->is_return,
		      frame->address - frame->image->bias };
	u64 *text = pmux_tally_values(&resolver->places,
				      pmux_tally_number(&resolver->places, key, ARRAY_SIZE(key)));

	if (unlikely(!text[1])) {
		text[0] = resolver->place_texts.length;
		describe_place(&resolver->place_texts, resolver, frame);
		text[1] = resolver->place_texts.length - text[0];
	}
	return text;
}

void pmux_script_text_prefetch(struct pmux_resolver *resolver, const struct pmux_sample *samples,
			       size_t count)
{
	for (size_t i = 0; i < count; i++) {
		struct pmux_frame frame = { samples[i].hw.pc, samples[i].image, false };
		const u64 *text;

		if (!frame.image)
			continue;
		text = description_of(resolver, &frame);
		__builtin_prefetch(resolver->place_texts.data + text[0]);
		__builtin_prefetch(resolver->place_texts.data + text[0] + text[1] / 2);
		__builtin_prefetch(resolver->place_texts.data + text[0] + text[1]);
	}
}

static void add_place(struct pmux_buffer *out, struct pmux_resolver *resolver,
		      const struct pmux_frame *frame)
{
	const u64 *text = frame->image ? description_of(resolver, frame) : NULL;

	pmux_buffer_hex(out, frame->address);
	if (text)
		pmux_buffer_add(out, resolver->place_texts.data + text[0], text[1]);
	else
		pmux_buffer_puts(out, " " PMUX_UNKNOWN);
}

static void add_code(struct pmux_buffer *out, struct pmux_resolver *resolver,
		     const struct pmux_sample *sample, u64 address)
{
	struct pmux_frame frame = { address, pmux_resolve_image(resolver, sample, address), false };

	add_place(out, resolver, &frame);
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

static void add_operation(struct pmux_buffer *out, struct pmux_resolver *resolver,
			  const struct pmux_sample *sample)
{
	const struct pmux_spe_record *hw = &sample->hw;
	char text[PMUX_SOURCE_NAME_SIZE];

	if (hw->op) {
		pmux_buffer_putc(out, ' ');
		pmux_buffer_puts(out, pmux_op_name(hw->op));
	}
	add_address(out, hw->has & PMUX_HAS_VA, " va=", hw->va);
	add_address(out, hw->has & PMUX_HAS_PA, " pa=", hw->pa);
	if (hw->has & PMUX_HAS_TARGET) {
		pmux_buffer_puts(out, " -> ");
		add_code(out, resolver, sample, hw->target);
	}
	add_number(out, hw->has & PMUX_HAS_LAT_TOTAL, " lat=", hw->lat_total);
	add_number(out, hw->has & PMUX_HAS_LAT_ISSUE, " issue=", hw->lat_issue);
	add_number(out, hw->has & PMUX_HAS_LAT_XLAT, " xlat=", hw->lat_xlat);
	if (hw->events) {
		pmux_buffer_putc(out, ' ');
		pmux_script_events(out, hw->events, ",");
	}
	if (pmux_sample_has_source(sample)) {
		pmux_buffer_puts(out, " [");
		pmux_buffer_text(out, pmux_sample_source_name(sample, text));
		pmux_buffer_putc(out, ']');
	}
}

static void add_chain(struct pmux_buffer *out, struct pmux_resolver *resolver,
		      const struct pmux_sample *sample)
{
	size_t count;
	const struct pmux_frame *frames = pmux_resolve_chain(resolver, sample, &count);

	for (size_t i = 0; i < count; i++) {
		pmux_buffer_putc(out, '\t');
		add_place(out, resolver, &frames[i]);
		pmux_buffer_putc(out, '\n');
	}
}

static void add_branch(struct pmux_buffer *out, struct pmux_resolver *resolver,
		       const struct pmux_sample *sample, struct pmux_perf_branch branch)
{
	const char *type = pmux_branch_type_name(branch.flags);
	u64 cycles = pmux_field_get(PMUX_BRANCH_CYCLES, branch.flags);

	pmux_buffer_putc(out, '\t');
	add_code(out, resolver, sample, branch.from);
	pmux_buffer_puts(out, " -> ");
	add_code(out, resolver, sample, branch.to);
	pmux_buffer_puts(out, type ? " " : "");
	pmux_buffer_puts(out, type ?: "");
	add_number(out, cycles, " cycles=", cycles);
	pmux_buffer_puts(out, branch.flags & PMUX_BRANCH_MISPREDICTED ? " MISPRED\n" : "\n");
}

void pmux_script_text(struct pmux_buffer *out, struct pmux_resolver *resolver,
		      const struct pmux_sample *sample)
{
	struct pmux_perf_origin origin = {
		.time = sample->time, .timed = sample->timed, .tid = sample->tid, .cpu = sample->cpu,
	};

	pmux_script_text_origin(out, sample->task->comm, &origin);
	add_number(out, sample->period, "", sample->period);
	pmux_buffer_spaces(out, !!sample->period);
	pmux_buffer_text(out, sample->event->name);
	pmux_buffer_putc(out, ':');
	if (sample->hw.has & PMUX_HAS_PC) {
		pmux_buffer_putc(out, ' ');
		add_place(out, resolver, &(struct pmux_frame){ sample->hw.pc, sample->image, false });
	}
	add_operation(out, resolver, sample);
	for (u32 i = 0; i < sample->count_count; i++) {
		pmux_buffer_putc(out, ' ');
		pmux_buffer_text(out, sample->counts[i].event->name);
		add_number(out, true, "=", sample->counts[i].value);
	}
	pmux_buffer_putc(out, '\n');
	if (sample->chain_length)
		add_chain(out, resolver, sample);
	for (u32 i = 0; i < sample->branch_count; i++)
		add_branch(out, resolver, sample, pmux_sample_branch(sample, i));
	if (sample->chain_length || sample->branch_count)
		pmux_buffer_putc(out, '\n');
}
