// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>

#include "device/host.h"
#include "output/table.h"
#include "reg/access.h"
#include "reg/describe.h"
#include "reg/run.h"
#include "spe/decode.h"
#include "spe/dump.h"
#include "spe/packet.h"
#include "spe/sources.h"
#include "util/alloc.h"
#include "util/message.h"

#define RECORDS_SHOWN 8

struct run {
	const struct pmux_batch *batch;
	bool verbose;
	json_t *steps;			/* NULL to print text */
	unsigned int expected, failed;
	const char *turn;		/* the latest that was printed */
	/* Of the latest dump, by enum pmux_op. */
	u64 records[PMUX_OP_BRANCH + 1];
};

static void add_step(struct run *run, const struct pmux_step *step, json_t *details)
{
	json_t *object = json_pack("{s:i s:o*}", "line", step->line, "turn", pmux_json_text(step->turn));

	json_object_update_new(object, details);
	json_array_append_new(run->steps, object);
}

static void show_read(struct run *run, const struct pmux_step *step)
{
	const struct armpmu_x_raw_op *op = &run->batch->ops[step->op];
	const struct pmux_operand *operand = &step->operand;
	char *text;

	if (run->steps) {
		add_step(run, step, op->reason ? json_pack("{s:s}", "name", operand->reg.name) :
						 pmux_value_json(&operand->reg, op->result));
		return;
	}
	text = pmux_operand_format(operand, op->result);
	printf("%4u  %s %s%s\n", step->line, operand->name, op->reason ? "is absent" : "= ",
	       op->reason ? "" : text);
	if (run->verbose && !operand->field && !op->reason)
		pmux_fields_print(&operand->reg, &(u64){ op->result }, stdout);
	free(text);
}

static u64 count_records(const struct run *run, u32 ops)
{
	u64 count = 0;

	for (size_t op = 0; op < ARRAY_SIZE(run->records); op++)
		if (ops & BIT_ULL(op))
			count += run->records[op];
	return count;
}

static char *format_value(const struct pmux_step *step, u64 value)
{
	if (step->record_ops)
		return pmux_format("%" PRIu64, value);
	return step->operand.field ? pmux_operand_format(&step->operand, value) :
				     pmux_format("%#" PRIx64, value);
}

static void show_expect(struct run *run, const struct pmux_step *step)
{
	const struct pmux_operand *operand = &step->operand;
	const struct pmux_relation *relation = step->relation;
	u64 wanted = pmux_operand_value(operand, run->batch->outcome.buffer);
	u64 seen = step->record_ops ? count_records(run, step->record_ops) :
				      pmux_batch_result(run->batch, step->op) & operand->mask;
	bool held = seen == wanted ? relation->equal :
		    seen < wanted ? relation->less : relation->greater;
	char *wanted_text = format_value(step, wanted), *seen_text = format_value(step, seen);

	run->expected++;
	run->failed += !held;
	if (run->steps)
		add_step(run, step, json_pack("{s:s s:s s:o s:o s:b}", "name", operand->name,
			"relation", relation->text,
			"expected", pmux_json_address(pmux_field_get(operand->mask, wanted)),
			"seen", pmux_json_address(pmux_field_get(operand->mask, seen)), "ok",
					      held));
	else
		pmux_print_line(stdout, held ? PMUX_PLAIN : PMUX_RED, "%4u  %s: %s %s %s%s%s",
				step->line, held ? "ok" : "FAILED", operand->name, relation->text,
				wanted_text, seen == wanted && held ? "" : ", saw ",
				seen == wanted && held ? "" : seen_text);
	free(wanted_text);
	free(seen_text);
}

static void add_cell(struct pmux_table *table, bool present,
		     void (*add)(struct pmux_table *table, u64 value), u64 value)
{
	if (present)
		add(table, value);
	else
		pmux_table_absent(table);
}

static void add_events(struct pmux_table *table, u64 events)
{
	struct pmux_buffer words = {};

	for (unsigned int bit = 0; bit < 64; bit++) {
		if (!(events & BIT_ULL(bit)) || !pmux_spe_event_word(bit))
			continue;
		pmux_buffer_puts(&words, words.length ? " " : "");
		pmux_buffer_puts(&words, pmux_spe_event_word(bit));
	}
	pmux_buffer_putc(&words, '\0');
	pmux_table_text(table, words.data);
	free(words.data);
}

static void add_columns(struct pmux_table *table)
{
	pmux_table_column(table, "pc", "PC");
	pmux_table_column(table, "el", "EL");
	pmux_table_column(table, "op", "Op");
	pmux_table_column(table, "va", "Address");
	pmux_table_column(table, "pa", "Physical");
	pmux_table_column(table, "target", "Target");
	pmux_table_column(table, "lat_total", "Latency");
	pmux_table_column(table, "source_code", "Source");
	pmux_table_column(table, "ticks", "Ticks");
	pmux_table_column(table, "events", "Events");
}

static void add_record(struct pmux_table *table, const struct pmux_spe_record *record)
{
	add_cell(table, record->has & PMUX_HAS_PC, pmux_table_address, record->pc);
	add_cell(table, record->has & PMUX_HAS_PC, pmux_table_count, record->el);
	pmux_table_text(table, pmux_op_name(record->op));
	add_cell(table, record->has & PMUX_HAS_VA, pmux_table_address, record->va);
	add_cell(table, record->has & PMUX_HAS_PA, pmux_table_address, record->pa);
	add_cell(table, record->has & PMUX_HAS_TARGET, pmux_table_address, record->target);
	add_cell(table, record->has & PMUX_HAS_LAT_TOTAL, pmux_table_count, record->lat_total);
	add_cell(table, record->has & PMUX_HAS_SOURCE, pmux_table_count, record->source);
	add_cell(table, record->has & PMUX_HAS_TICKS, pmux_table_count, record->ticks);
	add_cell(table, record->has & PMUX_HAS_EVENTS, add_events, record->events);
}

static void print_dump(const struct run *run, const struct pmux_step *step,
		       struct pmux_spe_decoder *decoder, const struct pmux_table *table)
{
	u64 midr = pmux_host_midr(run->batch->outcome.cpu);

	printf("%4u  %zu records in %zu bytes: %" PRIu64 " loads, %" PRIu64 " stores, %" PRIu64 " branches%s%s\n",
	       step->line, pmux_table_rows(table), decoder->size, run->records[PMUX_OP_LOAD],
	       run->records[PMUX_OP_STORE], run->records[PMUX_OP_BRANCH],
	       decoder->damaged ? "; some bytes are no record" : "",
	       decoder->cut ? "; the last record is cut short" : "");
	decoder->at = 0;
	if (step->kind == PMUX_STEP_DUMP_PACKETS)
		pmux_spe_dump(stdout, decoder, pmux_spe_sources_for(midr, NULL));
	else if (pmux_table_rows(table))
		pmux_table_print(table, stdout);
}

static void show_dump(struct run *run, const struct pmux_step *step)
{
	struct pmux_table table = { .indent = 6, .row_limit = run->verbose ? 0 : RECORDS_SHOWN };
	struct pmux_spe_decoder decoder;
	struct pmux_spe_record record;

	add_columns(&table);
	memset(run->records, 0, sizeof(run->records));
	pmux_spe_decoder_init(&decoder, pmux_batch_collected(run->batch, step->op),
			      pmux_batch_result(run->batch, step->op));
	while (pmux_spe_next(&decoder, &record)) {
		run->records[record.op]++;
		add_record(&table, &record);
	}
	if (run->steps)
		add_step(run, step, json_pack("{s:o s:o s:b s:o}",
			"bytes", pmux_json_count(decoder.size),
			"damaged", pmux_json_count(decoder.damaged), "cut", !!decoder.cut,
			"records", pmux_table_json(&table)));
	else
		print_dump(run, step, &decoder, &table);
	pmux_table_free(&table);
}

/* Addresses in records mean little without those of the loop and its data. */
static void show_spin(struct run *run, const struct pmux_step *step)
{
	u64 loop = pmux_batch_result(run->batch, step->op);

	if (run->steps)
		add_step(run, step, json_pack("{s:o}", "loop", pmux_json_address(loop)));
	else if (run->verbose)
		printf("%4u  the loop is at %#" PRIx64 ", and its data at %#" PRIx64 "\n",
		       step->line,
		       loop, (u64)run->batch->outcome.spin_data);
}

/* A heading for the lines that one turn of a loop prints. */
static void show_turn(struct run *run, const struct pmux_step *step)
{
	bool spins = run->batch->ops[step->op].type == ARMPMU_X_RAW_SPIN;

	if (run->steps || (step->kind == PMUX_STEP_SILENT && !(spins && run->verbose)) ||
	    !strcmp(step->turn ?: "", run->turn ?: ""))
		return;
	pmux_print_line(stdout, PMUX_BOLD, "%s:", step->turn ?: "after the loop");
	run->turn = step->turn;
}

static void show_step(struct run *run, const struct pmux_step *step)
{
	show_turn(run, step);
	switch (step->kind) {
	case PMUX_STEP_READ:
		show_read(run, step);
		break;
	case PMUX_STEP_EXPECT:
	case PMUX_STEP_EXPECT_RECORDS:
		show_expect(run, step);
		break;
	case PMUX_STEP_DUMP:
	case PMUX_STEP_DUMP_PACKETS:
		show_dump(run, step);
		break;
	case PMUX_STEP_SILENT:
		if (run->batch->ops[step->op].type == ARMPMU_X_RAW_SPIN)
			show_spin(run, step);
		break;
	}
}

static bool show_run(struct pmux_reg_access *access, const struct pmux_reg_script *script)
{
	const struct armpmu_x_raw_batch *outcome = &script->batch.outcome;
	struct run run = {
		.batch = &script->batch,
		.verbose = access->verbose,
		.steps = access->json ? json_array() : NULL,
	};
	u64 collected = 0;

	for (size_t i = 0; i < script->nr_steps; i++)
		show_step(&run, &script->steps[i]);
	for (size_t i = 0; i < script->batch.nr_ops; i++)
		if (script->batch.ops[i].type == ARMPMU_X_RAW_COLLECT)
			collected += script->batch.ops[i].result;
	if (collected == ARMPMU_X_RAW_BUFFER_BYTES)
		pmux_warn("the dumps have filled their %u KiB; any further records were dropped",
			  ARMPMU_X_RAW_BUFFER_BYTES / 1024);
	if (access->json)
		json_array_append_new(access->json, json_pack("{s:i s:b s:o* s:o s:o}",
			"cpu", outcome->cpu, "ok", !run.failed,
			"buffer", outcome->buffer ? pmux_json_address(outcome->buffer) : NULL,
			"spin_data", pmux_json_address(outcome->spin_data), "steps", run.steps));
	else
		printf("CPU %u: %u of %u expectations held\n", outcome->cpu,
		       run.expected - run.failed, run.expected);
	return !run.failed;
}

static int explain(const struct pmux_reg_access *access, const struct pmux_reg_script *script,
		   const char *path, int ret)
{
	const struct pmux_step *step = pmux_reg_script_step_of(script, access->session.refusal.index);
	char *what = step ? pmux_format("%s, line %u: %s%s%srefused", path, step->line,
					step->turn ? "at " : "", step->turn ?: "",
					step->turn ? ": " : "") :
			    pmux_format("cannot run %s", path);

	pmux_reg_access_explain(access, ret, what);
	free(what);
	return ret;
}

int pmux_reg_access_run(struct pmux_reg_access *access, struct pmux_reg_script *script,
			const char *path)
{
	bool held = true;

	script->batch.flags = access->flags;
	pmux_for_each_cpu(cpu, access->cpus) {
		int ret = pmux_batch_run(&script->batch, &access->session, cpu);

		if (ret)
			return explain(access, script, path, ret);
		held &= show_run(access, script);
	}
	return held ? 0 : -EDOM;
}
