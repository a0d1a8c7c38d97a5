// SPDX-License-Identifier: GPL-2.0-only
#include "output/csv.h"
#include "profile/callchain.h"
#include "report/script_fields.h"
#include "report/script_text.h"

/* Where a sample's fields go. The functions below are inlined, so each form gets its own code. */
struct fields {
	enum { AS_JSON, AS_CSV, AS_CSV_HEADER } form;
	struct pmux_buffer *out;
	struct pmux_csv *csv;		/* writes to @out; NULL for JSON */
};

/* Begin a field. True if its value must follow, and then end(). */
static __inlined bool begin(struct fields to, const char *key, bool present)
{
	if (to.form == AS_CSV_HEADER) {
		pmux_csv_text(to.csv, key);
		return false;
	}
	if (to.form == AS_CSV) {
		pmux_csv_field(to.csv);
	} else if (present) {
		pmux_buffer_putc(to.out, '"');
		pmux_buffer_puts(to.out, key);
		pmux_buffer_puts(to.out, "\":");
	}
	return present;
}

/* Every JSON value ends in a comma, and close_list() takes the last one back. */
static __inlined void end(struct fields to)
{
	if (to.form == AS_JSON)
		pmux_buffer_putc(to.out, ',');
}

static void close_list(struct pmux_buffer *out, const char *ending)
{
	out->length -= out->data[out->length - 1] == ',';
	pmux_buffer_puts(out, ending);
}

static __inlined void number(struct fields to, const char *key, bool present, u64 value)
{
	if (!begin(to, key, present))
		return;
	pmux_buffer_decimal(to.out, value);
	end(to);
}

static __inlined void address(struct fields to, const char *key, bool present, u64 value)
{
	if (!begin(to, key, present))
		return;
	pmux_buffer_puts(to.out, to.form == AS_JSON ? "\"0x" : "0x");
	pmux_buffer_hex(to.out, value);
	if (to.form == AS_JSON)
		pmux_buffer_putc(to.out, '"');
	end(to);
}

static __inlined void text(struct fields to, const char *key, const char *value)
{
	if (to.form == AS_CSV && value) {
		pmux_csv_text(to.csv, value);
	} else if (begin(to, key, value)) {
		pmux_buffer_json(to.out, value);
		end(to);
	}
}

/* The names of an SPE record's events: a list in JSON, and words in CSV. */
static __inlined void events(struct fields to, const char *key, bool present, u64 bits)
{
	if (!begin(to, key, present))
		return;
	if (to.form == AS_JSON) {
		pmux_buffer_puts(to.out, bits ? "[\"" : "[");
		pmux_script_events(to.out, bits, "\",\"");
		pmux_buffer_puts(to.out, bits ? "\"]" : "]");
	} else {
		pmux_script_events(to.out, bits, " ");
	}
	end(to);
}

static const char *symbol_at(struct pmux_resolver *resolver, const struct pmux_map *map, u64 pc)
{
	const struct pmux_sym *function = pmux_resolve_function(resolver, map, pc);

	return function->symbol ? function->name : NULL;
}

static __inlined void add_origin(struct fields to, struct pmux_resolver *resolver,
				 const struct pmux_sample *sample)
{
	number(to, "time", sample->timed, pmux_resolver_shown_time(resolver, sample->time));
	number(to, "cpu", sample->cpu >= 0, sample->cpu);
	number(to, "pid", sample->pid >= 0, sample->pid);
	number(to, "tid", sample->tid >= 0, sample->tid);
	text(to, "comm", sample->task->comm);
	text(to, "event", sample->event->name);
	address(to, "pc", sample->hw.has & PMUX_HAS_PC, sample->hw.pc);
	text(to, "sym", symbol_at(resolver, sample->map, sample->hw.pc));
	text(to, "dso", sample->map ? sample->map->object->name : NULL);
	number(to, "period", sample->period, sample->period);
}

static __inlined void add_operation(struct fields to, const struct pmux_sample *sample)
{
	const struct pmux_spe_record *hw = &sample->hw;
	char name[PMUX_SOURCE_NAME_SIZE];

	number(to, "el", sample->event->spe && (hw->has & PMUX_HAS_PC), hw->el);
	text(to, "op", pmux_op_name(hw->op));
	events(to, "events", hw->has & PMUX_HAS_EVENTS, hw->events);
	number(to, "lat_total", hw->has & PMUX_HAS_LAT_TOTAL, hw->lat_total);
	number(to, "lat_issue", hw->has & PMUX_HAS_LAT_ISSUE, hw->lat_issue);
	number(to, "lat_xlat", hw->has & PMUX_HAS_LAT_XLAT, hw->lat_xlat);
	address(to, "va", hw->has & PMUX_HAS_VA, hw->va);
	address(to, "pa", hw->has & PMUX_HAS_PA, hw->pa);
	address(to, "target", hw->has & PMUX_HAS_TARGET, hw->target);
	address(to, "previous_target", hw->has & PMUX_HAS_PREVIOUS_TARGET, hw->previous_target);
	number(to, "source_code", hw->has & PMUX_HAS_SOURCE, hw->source);
	text(to, "source",
	     pmux_sample_has_source(sample) ? pmux_sample_source_name(sample, name) : NULL);
	number(to, "ticks", hw->has & PMUX_HAS_TICKS, hw->ticks);
	number(to, "context", hw->has & PMUX_HAS_CONTEXT, hw->context);
}

void pmux_script_csv(struct pmux_buffer *out, struct pmux_resolver *resolver,
		     const struct pmux_sample *sample)
{
	struct fields to = { AS_CSV, out, &(struct pmux_csv){ .out = out } };

	add_origin(to, resolver, sample);
	add_operation(to, sample);
	pmux_csv_end_row(to.csv);
}

void pmux_script_csv_header(struct pmux_buffer *out, struct pmux_resolver *resolver)
{
	struct fields to = { AS_CSV_HEADER, out, &(struct pmux_csv){ .out = out } };
	struct pmux_perf_event event = {};
	struct pmux_task task = {};
	const struct pmux_sample blank = { .event = &event, .task = &task };

	add_origin(to, resolver, &blank);
	add_operation(to, &blank);
	pmux_csv_end_row(to.csv);
}

static void add_chain(struct fields to, struct pmux_resolver *resolver,
		      const struct pmux_sample *sample)
{
	size_t count;
	const struct pmux_frame *frame = pmux_resolve_callchain(resolver, sample, &count);

	pmux_buffer_puts(to.out, "\"callchain\":[");
	for (; count--; frame++) {
		pmux_buffer_putc(to.out, '{');
		address(to, "pc", true, frame->address);
		text(to, "sym", frame->function->symbol ? frame->function->name : NULL);
		text(to, "dso", frame->map ? frame->map->object->name : NULL);
		if (begin(to, "inlined", frame->function->inlined))
			pmux_buffer_puts(to.out, "true");
		close_list(to.out, "},");
	}
	close_list(to.out, "],");
}

static void add_branch(struct fields to, struct pmux_resolver *resolver,
		       const struct pmux_sample *sample, struct pmux_perf_branch branch)
{
	u64 cycles = pmux_field_get(PMUX_BRANCH_CYCLES, branch.flags);

	pmux_buffer_putc(to.out, '{');
	address(to, "from", true, branch.from);
	address(to, "to", true, branch.to);
	text(to, "type", pmux_branch_type_name(branch.flags));
	text(to, "symbol_from",
	     symbol_at(resolver, pmux_resolve_map(resolver, sample, branch.from), branch.from));
	text(to, "symbol_to",
	     symbol_at(resolver, pmux_resolve_map(resolver, sample, branch.to), branch.to));
	number(to, "cycles", cycles, cycles);
	if (begin(to, "mispredict",
		  branch.flags & (PMUX_BRANCH_MISPREDICTED | PMUX_BRANCH_PREDICTED)))
		pmux_buffer_puts(to.out,
				 branch.flags & PMUX_BRANCH_MISPREDICTED ? "true" : "false");
	close_list(to.out, "},");
}

static void add_counts(struct pmux_buffer *out, const struct pmux_sample *sample)
{
	pmux_buffer_puts(out, "\"counts\":{");
	for (u32 i = 0; i < sample->nr_counts; i++) {
		pmux_buffer_json(out, sample->counts[i].event->name);
		pmux_buffer_putc(out, ':');
		pmux_buffer_decimal(out, sample->counts[i].value);
		pmux_buffer_putc(out, ',');
	}
	close_list(out, "},");
}

void pmux_script_json(struct pmux_buffer *out, struct pmux_resolver *resolver,
		      const struct pmux_sample *sample)
{
	size_t branches = pmux_sample_nr_branches(sample);
	struct fields to = { AS_JSON, out, NULL };

	pmux_buffer_putc(out, '{');
	add_origin(to, resolver, sample);
	add_operation(to, sample);
	text(to, "state", pmux_sample_state(sample));
	if (sample->nr_counts)
		add_counts(out, sample);
	if (sample->chain_length || sample->user.stack)
		add_chain(to, resolver, sample);
	if (begin(to, "branches", branches)) {
		pmux_buffer_putc(out, '[');
		for (size_t i = 0; i < branches; i++)
			add_branch(to, resolver, sample, pmux_sample_branch(sample, i));
		close_list(out, "],");
	}
	close_list(out, "}\n");
}
