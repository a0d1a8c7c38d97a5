// SPDX-License-Identifier: GPL-2.0-only
/* The statement is made once, as rows for people and as JSON, and then shown in either form. */
#include <stdlib.h>

#include "profile/recording.h"
#include "report/quality.h"
#include "armpmu_x.h"
#include "events/errata.h"
#include "util/alloc.h"
#include "util/message.h"

#define RECORD_DEFERRED_CHAIN	22
#define MOST_TYPES_NAMED	32

struct statement {
	const struct pmux_recording *recording;
	const struct pmux_env *facts;
	struct pmux_losses losses;
	bool unreported;		/* a line names something in the file that reports pass over */
	struct pmux_table table;
	json_t *json, *warnings;
};

enum tone { FINE, AMISS };

static __printf(4, 5) void say(struct statement *statement, enum tone tone, const char *name,
			       const char *format, ...)
{
	char *text, *warning;
	va_list args;

	va_start(args, format);
	text = pmux_vformat(format, args);
	va_end(args);
	pmux_table_text(&statement->table, name);
	pmux_table_text(&statement->table, text);
	if (tone == AMISS) {
		pmux_table_colour(&statement->table, PMUX_YELLOW);
		warning = pmux_format("%s: %s", name, text);
		json_array_append_new(statement->warnings, pmux_json_text(warning));
		free(warning);
	}
	free(text);
}

static void set(struct statement *statement, const char *key, json_t *value)
{
	json_object_set_new(statement->json, key, value);
}

/* The causes from @first up to @end. People hear only of those that matter. */
static void state_losses(struct statement *statement, enum pmux_loss first, enum pmux_loss end)
{
	const struct pmux_losses *losses = &statement->losses;

	for (enum pmux_loss loss = first; loss < end; loss++) {
		const struct pmux_loss_cause *cause = &pmux_loss_causes[loss];
		char *text;

		if (losses->count[loss] || !cause->optional)
			set(statement, cause->key, pmux_json_count(losses->count[loss]));
		if (!pmux_loss_matters(losses, loss))
			continue;
		text = pmux_loss_describe(losses, loss);
		say(statement, AMISS, cause->name, "%s", text);
		free(text);
	}
}

static void state_spe_counters(struct statement *statement)
{
	static const char *const words[PMUX_SPE_COUNTERS][2] = {
		[PMUX_SAMPLE_POP] = { "operations_seen", "Operations seen" },
		[PMUX_SAMPLE_FEED] = { "operations_sampled", "Sampled" },
		[PMUX_SAMPLE_FILTRATE] = { "operations_kept", "Passed the filters" },
		[PMUX_SAMPLE_COLLISION] = { "collisions", "Collided" },
	};
	const struct pmux_spe_count *counts = statement->losses.spe_counts;
	bool any = false, estimated = false;

	for (int i = 0; i < PMUX_SPE_COUNTERS; i++) {
		u64 count = pmux_spe_count_rounded(&counts[i]);

		if (!counts[i].counted)
			continue;
		set(statement, words[i][0], pmux_json_count(count));
		say(statement, FINE, words[i][1], "%" PRIu64 "%s", count,
		    counts[i].estimated ? " (scaled: the counter yielded to others)" : "");
		any = true;
		estimated |= counts[i].estimated;
	}
	if (any)
		set(statement, "counts_scaled", json_boolean(estimated));
	else
		say(statement, FINE, "Operations seen", "not counted (%s)",
		    statement->facts->closed ? "no counter was free" : "the file does not say");
}

static void state_period(struct statement *statement)
{
	const struct pmux_spe_count *counts = statement->losses.spe_counts;
	double seen = counts[PMUX_SAMPLE_POP].scaled, sampled = counts[PMUX_SAMPLE_FEED].scaled;
	const struct perf_event_attr *attr = &statement->recording->spe_event->attr;
	u64 asked = statement->facts->spe.period ?: attr->freq ? 0 : attr->sample_period;

	if (asked)
		set(statement, "period", pmux_json_count(asked));
	if (seen > 0 && sampled > 0) {
		set(statement, "effective_period", json_real(seen / sampled));
		say(statement, FINE, "Effective period", "%.1f operations (%" PRIu64 " was set)",
		    seen / sampled, asked);
	} else if (asked) {
		say(statement, FINE, "Period", "%" PRIu64 " operations, as set", asked);
	}
}

static void state_dead_time(struct statement *statement)
{
	if (!statement->facts->ours || statement->losses.count[PMUX_LOSS_SPE_DEAD_TIME])
		return;
	set(statement, pmux_loss_causes[PMUX_LOSS_SPE_DEAD_TIME].key, pmux_json_count(0));
	if (statement->losses.polled)
		say(statement, FINE, "Dead time", "none (SPE has no interrupt; a timer drained it)");
}

static void state_errata(struct statement *statement)
{
	json_t *errata = json_array();
	struct pmux_hashmap said;

	pmux_hashmap_init(&said, 1, 1);
	for (s32 cpu = -1; cpu < PMUX_MAX_CPUS; cpu++) {
		u64 midr = pmux_env_midr(statement->facts, cpu);
		const struct pmux_erratum *erratum;

		if (cpu >= 0 && !statement->facts->cpu_midr[cpu])
			continue;
		for (size_t i = 0; (erratum = pmux_erratum_at(midr, i)); i++) {
			if (!erratum->biases_spe ||
			    (*pmux_hashmap_at(&said, (u64[]){ pmux_word_of(erratum) }))++)
				continue;
			json_array_append_new(errata, json_pack("{ss ss}", "number", erratum->number,
								"effect", erratum->effect));
			say(statement, FINE, "Erratum", "%s: %s; %s", erratum->number,
			    erratum->effect, erratum->handling);
			pmux_table_colour(&statement->table, PMUX_YELLOW);
		}
	}
	pmux_hashmap_free(&said);
	set(statement, "errata", errata);
}

static void state_spe(struct statement *statement)
{
	const struct pmux_env *facts = statement->facts;
	const struct pmux_decoded *decoded = &facts->decoded;

	set(statement, "spe_records", pmux_json_count(decoded->records));
	say(statement, FINE, "SPE records", "%" PRIu64 "%s", decoded->records,
	    facts->spe.flags & ARMPMU_X_SPE_DISCARD ? " (discard mode stores none)" : "");
	state_spe_counters(statement);
	state_period(statement);
	state_dead_time(statement);
	state_losses(statement, PMUX_LOSS_SPE_GAPS, PMUX_LOSS_SAMPLES);
	state_errata(statement);
	if (facts->bare)
		return;
	set(statement, "untimed_records", pmux_json_count(decoded->untimed));
	if (decoded->untimed)
		say(statement, FINE, "Untimed records", "%" PRIu64 " (%s)", decoded->untimed,
		    "placed by their chunk; ts_enable=1 gives times");
}

static void state_file(struct statement *statement)
{
	const struct pmux_perf_file *file = &statement->recording->file;
	const struct pmux_env *facts = statement->facts;
	bool truncated = file->truncated || facts->losses.count[PMUX_LOSS_UNREAD_BYTES];
	bool unfinished = file->unfinished || (facts->ours && !facts->closed);

	set(statement, "truncated", json_boolean(truncated));
	set(statement, "unfinished", json_boolean(unfinished));
	if (truncated)
		say(statement, AMISS, "File", "truncated or damaged; what is whole is reported");
	else if (unfinished)
		say(statement, AMISS, "File", "unfinished: its recorder did not close it; %s",
		    "what it had written is reported");
}

static bool may_hold_samples(u64 type)
{
	return !pmux_perf_record_name(type) || type == PMUX_RECORD_COMPRESSED ||
	       type == PMUX_RECORD_COMPRESSED2 || type == RECORD_DEFERRED_CHAIN;
}

/* Returns whether samples may be among what was passed over. */
static bool state_skipped(struct statement *statement)
{
	const struct pmux_hashmap *skipped = &statement->facts->skipped;
	json_t *list = json_array();
	bool partial = false;

	for (size_t i = 0; i < skipped->count; i++) {
		u64 type = *pmux_hashmap_key(skipped, i), count = *pmux_hashmap_values(skipped, i);
		const char *name = pmux_perf_record_name(type);
		bool doubt = may_hold_samples(type);

		json_array_append_new(list, json_pack("{so ss* so}", "type", pmux_json_count(type),
						      "name", name, "count", pmux_json_count(count)));
		if (i < MOST_TYPES_NAMED || (doubt && !partial))
			say(statement, doubt ? AMISS : FINE, "Not reported",
			    "%" PRIu64 " of record type %" PRIu64 " (%s)%s", count, type,
			    name ?: "unknown", doubt ? ", so the report may be partial" : "");
		partial |= doubt;
		statement->unreported = true;
	}
	set(statement, "skipped_records", list);
	return partial;
}

static void state_unused_fields(struct statement *statement)
{
	const struct pmux_perf_events *events = &statement->recording->file.events;
	json_t *list = json_array();

	for (unsigned int bit = 0; bit < 64; bit++) {
		const char *name = NULL;
		u64 samples = 0;

		for (size_t i = 0; i < events->count; i++) {
			const char *unused = pmux_perf_unused_field(&events->list[i]->attr, bit);

			samples += unused ? events->list[i]->samples : 0;
			name = name ?: unused;
		}
		if (!samples)
			continue;
		json_array_append_new(list, json_pack("{ss so}", "name", name,
						      "samples", pmux_json_count(samples)));
		say(statement, FINE, "Not reported", "the field %s of %" PRIu64 " samples", name, samples);
		statement->unreported = true;
	}
	set(statement, "unused_fields", list);
}

static void state_unreported(struct statement *statement)
{
	bool elsewhere = statement->recording->file.has_data_files;
	const u64 *count = statement->losses.count;

	state_unused_fields(statement);
	set(statement, "partial", json_boolean(state_skipped(statement) || elsewhere ||
					       count[PMUX_LOSS_OTHER_TRACE_BYTES] ||
					       count[PMUX_LOSS_USER_STACKS]));
	if (elsewhere)
		say(statement, AMISS, "Not reported",
		    "the samples in its folder's other files; join them with 'perf inject'");
}

/* The last line of a statement that has no warning. */
static const char *harmless_loss(const struct statement *statement)
{
	if (statement->losses.count[PMUX_LOSS_SPE_COLLISIONS])
		return "only the few samples that collided";
	return statement->unreported ? "no samples" : "nothing";
}

static struct pmux_losses all_losses(const struct pmux_env *facts)
{
	struct pmux_losses losses = facts->losses;

	losses.count[PMUX_LOSS_SPE_DAMAGED_RECORDS] = facts->decoded.damaged;
	losses.count[PMUX_LOSS_SPE_CUT_RECORDS] = facts->decoded.cut;
	losses.count[PMUX_LOSS_SPE_UNATTRIBUTED_RECORDS] = facts->bare ? 0 : facts->decoded.unattributed;
	return losses;
}

static struct statement make_statement(const struct pmux_recording *recording)
{
	struct statement statement = {
		.recording = recording,
		.facts = &recording->facts,
		.losses = all_losses(&recording->facts),
		.table = { .indent = 2, .no_header = true },
		.json = json_object(),
		.warnings = json_array(),
	};

	pmux_table_column(&statement.table, "name", "Name");
	pmux_table_column(&statement.table, "value", "Value");
	if (recording->spe_event)
		state_spe(&statement);
	if (!recording->facts.bare) {
		state_losses(&statement, PMUX_LOSS_SAMPLES, PMUX_NR_LOSSES);
		state_file(&statement);
		state_unreported(&statement);
	}
	if (!json_array_size(statement.warnings))
		say(&statement, FINE, "Lost", "%s", harmless_loss(&statement));
	set(&statement, "warnings", statement.warnings);
	return statement;
}

void pmux_quality_table(const struct pmux_recording *recording, struct pmux_table *table)
{
	struct statement statement = make_statement(recording);

	*table = statement.table;
	json_decref(statement.json);
}

void pmux_quality_print(const struct pmux_recording *recording, FILE *out)
{
	struct pmux_table table;

	pmux_quality_table(recording, &table);
	pmux_print_line(out, PMUX_BOLD, "Quality");
	pmux_table_print(&table, out);
	pmux_table_free(&table);
}

json_t *pmux_quality_json(const struct pmux_recording *recording)
{
	struct statement statement = make_statement(recording);

	pmux_table_free(&statement.table);
	return statement.json;
}

void pmux_quality_warn(const struct pmux_recording *recording)
{
	json_t *json = pmux_quality_json(recording), *warnings = json_object_get(json, "warnings");

	for (size_t i = 0; i < json_array_size(warnings); i++)
		pmux_warn("%s", json_string_value(json_array_get(warnings, i)));
	json_decref(json);
}
