// SPDX-License-Identifier: GPL-2.0-only
/* assess() builds the quality as a table and as JSON together, so that the two agree. */
#include <stdlib.h>

#include "armpmu_x.h"
#include "events/errata.h"
#include "profile/recording.h"
#include "report/nameless.h"
#include "report/quality.h"
#include "symbols/stripped.h"
#include "util/alloc.h"
#include "util/message.h"

#define RECORD_DEFERRED_CHAIN	22
#define MAX_TYPES_NAMED	32
#define MAX_STRIPPED_NAMED	3
#define MANY_INCOMPLETE_PERCENT	10

struct quality {
	const struct pmux_recording *recording;
	const struct pmux_env *env;
	struct pmux_losses losses;
	bool unreported;		/* a line names data that reports do not use */
	struct pmux_table table;
	json_t *json, *warnings;
};

enum severity { INFO, WARNING };

static __printf(4, 5) void add_line(struct quality *quality, enum severity severity,
				    const char *name, const char *format, ...)
{
	char *text, *warning;
	va_list args;

	va_start(args, format);
	text = pmux_vformat(format, args);
	va_end(args);
	pmux_table_text(&quality->table, name);
	pmux_table_text(&quality->table, text);
	if (severity == WARNING) {
		pmux_table_colour(&quality->table, PMUX_YELLOW);
		warning = pmux_format("%s: %s", name, text);
		json_array_append_new(quality->warnings, pmux_json_text(warning));
		free(warning);
	}
	free(text);
}

static void set(struct quality *quality, const char *key, json_t *value)
{
	json_object_set_new(quality->json, key, value);
}

/* The causes from @first up to @end. The table gets only those that matter. */
static void add_losses(struct quality *quality, enum pmux_loss first, enum pmux_loss end)
{
	const struct pmux_losses *losses = &quality->losses;

	for (enum pmux_loss loss = first; loss < end; loss++) {
		const struct pmux_loss_cause *cause = &pmux_loss_causes[loss];
		char *text;

		if (losses->count[loss] || !cause->optional)
			set(quality, cause->key, pmux_json_count(losses->count[loss]));
		if (!pmux_loss_matters(losses, loss))
			continue;
		text = pmux_loss_describe(losses, loss);
		add_line(quality, WARNING, cause->name, "%s", text);
		free(text);
	}
}

static void add_spe_counters(struct quality *quality)
{
	static const char *const words[PMUX_SPE_COUNTERS][2] = {
		[PMUX_SAMPLE_POP] = { "operations_seen", "Operations seen" },
		[PMUX_SAMPLE_FEED] = { "operations_sampled", "Sampled" },
		[PMUX_SAMPLE_FILTRATE] = { "operations_kept", "Passed the filters" },
		[PMUX_SAMPLE_COLLISION] = { "collisions", "Collided" },
	};
	const struct pmux_spe_count *counts = quality->losses.spe_counts;
	bool any = false, estimated = false;

	for (int i = 0; i < PMUX_SPE_COUNTERS; i++) {
		u64 count = pmux_spe_count_rounded(&counts[i]);

		if (!counts[i].counted)
			continue;
		set(quality, words[i][0], pmux_json_count(count));
		add_line(quality, INFO, words[i][1], "%" PRIu64 "%s", count,
			 counts[i].estimated ? " (scaled: the counter yielded to others)" : "");
		any = true;
		estimated |= counts[i].estimated;
	}
	if (any)
		set(quality, "counts_scaled", json_boolean(estimated));
	else
		add_line(quality, INFO, "Operations seen", "not counted (%s)",
			 quality->env->closed ? "no counter was free, or this is a snapshot" :
						"the file does not say");
}

static void add_period(struct quality *quality)
{
	const struct pmux_spe_count *counts = quality->losses.spe_counts;
	double seen = counts[PMUX_SAMPLE_POP].scaled, sampled = counts[PMUX_SAMPLE_FEED].scaled;
	const struct perf_event_attr *attr = &quality->recording->spe_event->attr;
	u64 asked = quality->env->spe.period ?: attr->freq ? 0 : attr->sample_period;

	if (asked)
		set(quality, "period", pmux_json_count(asked));
	if (seen > 0 && sampled > 0) {
		set(quality, "effective_period", json_real(seen / sampled));
		add_line(quality, INFO, "Effective period", "%.1f operations (%" PRIu64 " was set)",
			 seen / sampled, asked);
	} else if (asked) {
		add_line(quality, INFO, "Period", "%" PRIu64 " operations, as set", asked);
	}
}

static void add_dead_time(struct quality *quality)
{
	if (quality->losses.polled)
		add_line(quality, INFO, "Drained by", "a timer (SPE has no interrupt)");
	if (quality->env->ours && !quality->losses.count[PMUX_LOSS_SPE_DEAD_TIME])
		set(quality, pmux_loss_causes[PMUX_LOSS_SPE_DEAD_TIME].key, pmux_json_count(0));
}

static void add_errata(struct quality *quality)
{
	json_t *errata = json_array();
	struct pmux_hashmap listed;

	pmux_hashmap_init(&listed, 1, 1);
	for (s32 cpu = -1; cpu < PMUX_MAX_CPUS; cpu++) {
		u64 midr = pmux_env_midr(quality->env, cpu);
		const struct pmux_erratum *erratum;

		if (cpu >= 0 && !quality->env->cpu_midr[cpu])
			continue;
		for (size_t i = 0; (erratum = pmux_erratum_at(midr, i)); i++) {
			if (!erratum->biases_spe ||
			    (*pmux_hashmap_at(&listed, (u64[]){ pmux_word_of(erratum) }))++)
				continue;
			json_array_append_new(errata,
					      json_pack("{ss ss}", "number", erratum->number,
							"effect", erratum->effect));
			add_line(quality, INFO, "Erratum", "%s: %s; %s", erratum->number,
				 erratum->effect, erratum->handling);
			pmux_table_colour(&quality->table, PMUX_YELLOW);
		}
	}
	pmux_hashmap_free(&listed);
	set(quality, "errata", errata);
}

static void add_spe(struct quality *quality)
{
	const struct pmux_env *env = quality->env;
	const struct pmux_decoded *decoded = &env->decoded;

	set(quality, "spe_records", pmux_json_count(decoded->records));
	add_line(quality, INFO, "SPE records", "%" PRIu64 "%s", decoded->records,
		 env->spe.flags & ARMPMU_X_SPE_DISCARD ? " (discard mode stores none)" : "");
	add_spe_counters(quality);
	add_period(quality);
	add_dead_time(quality);
	add_losses(quality, PMUX_LOSS_SPE_GAPS, PMUX_LOSS_SAMPLES);
	add_errata(quality);
	if (env->bare)
		return;
	set(quality, "untimed_records", pmux_json_count(decoded->untimed));
	if (decoded->untimed)
		add_line(quality, INFO, "Untimed records", "%" PRIu64 " (%s)", decoded->untimed,
			 "placed by their chunk; ts_enable=1 gives times");
}

static const char *chains_advice(const struct pmux_chain_counts *chains)
{
	if (!chains->unwound)
		return "for code without frame pointers, record with --call-graph dwarf";
	if (chains->short_copies >= chains->incomplete - chains->short_copies)
		return "copy more of the stack, as with --call-graph dwarf,32768";
	return "some code has no file or no unwind tables, or a page of its stack was not in memory";
}

static void add_chains(struct quality *quality)
{
	const struct pmux_chain_counts *chains = &quality->env->decoded.chains;
	double percent;
	bool many;

	if (!chains->all)
		return;
	percent = 100.0 * (double)chains->incomplete / (double)chains->all;
	many = percent >= MANY_INCOMPLETE_PERCENT;
	set(quality, "call_chains", pmux_json_count(chains->all));
	set(quality, "incomplete_chains", pmux_json_count(chains->incomplete));
	add_line(quality, many ? WARNING : INFO, "Call chains",
		 "%.1f%% of %" PRIu64 " end early or skip a caller%s%s", percent, chains->all,
		 many ? "; " : "", many ? chains_advice(chains) : "");
}

static void add_file(struct quality *quality)
{
	const struct pmux_perf_file *file = &quality->recording->file;
	const struct pmux_env *env = quality->env;
	bool truncated = file->truncated || env->losses.count[PMUX_LOSS_UNREAD_BYTES];
	bool unfinished = file->unfinished || (env->ours && !env->closed);

	set(quality, "truncated", json_boolean(truncated));
	set(quality, "unfinished", json_boolean(unfinished));
	if (truncated)
		add_line(quality, WARNING, "File",
			 "truncated or damaged; what is whole is reported");
	else if (unfinished)
		add_line(quality, WARNING, "File", "unfinished: its recorder did not close it; %s",
			 "what it had written is reported");
}

static bool may_hold_samples(u64 type)
{
	return !pmux_perf_record_name(type) || type == PMUX_RECORD_COMPRESSED ||
	       type == PMUX_RECORD_COMPRESSED2 || type == RECORD_DEFERRED_CHAIN;
}

/* Returns whether samples may be among what was passed over. */
static bool add_skipped(struct quality *quality)
{
	const struct pmux_hashmap *skipped = &quality->env->skipped;
	json_t *list = json_array();
	bool partial = false;

	for (size_t i = 0; i < skipped->count; i++) {
		u64 type = *pmux_hashmap_key(skipped, i), count = *pmux_hashmap_values(skipped, i);
		const char *name = pmux_perf_record_name(type);
		bool doubt = may_hold_samples(type);

		json_array_append_new(list, json_pack("{so ss* so}", "type", pmux_json_count(type),
						      "name", name,
						      "count", pmux_json_count(count)));
		if (i < MAX_TYPES_NAMED || (doubt && !partial))
			add_line(quality, doubt ? WARNING : INFO, "Not reported",
				 "%" PRIu64 " of record type %" PRIu64 " (%s)%s", count, type,
				 name ?: "unknown", doubt ? ", so the report may be partial" : "");
		partial |= doubt;
		quality->unreported = true;
	}
	set(quality, "skipped_records", list);
	return partial;
}

static void add_unused_fields(struct quality *quality)
{
	const struct pmux_perf_events *events = &quality->recording->file.events;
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
		add_line(quality, INFO, "Not reported", "the field %s of %" PRIu64 " samples", name,
			 samples);
		quality->unreported = true;
	}
	set(quality, "unused_fields", list);
}

static void add_unreported(struct quality *quality)
{
	bool elsewhere = quality->recording->file.has_data_files;
	const u64 *count = quality->losses.count;

	add_unused_fields(quality);
	set(quality, "partial", json_boolean(add_skipped(quality) || elsewhere ||
					     count[PMUX_LOSS_OTHER_TRACE_BYTES] ||
					     count[PMUX_LOSS_USER_STACKS]));
	if (elsewhere)
		add_line(quality, WARNING, "Not reported",
			 "the samples in the files data.N beside it; give -i their directory");
}

/* The value of the "Lost" line, which is shown when there is no warning. */
static const char *harmless_loss(const struct quality *quality)
{
	if (quality->losses.count[PMUX_LOSS_SPE_COLLISIONS])
		return "only the few samples that collided";
	return quality->unreported ? "no samples" : "nothing";
}

static void add_stripped(struct quality *quality)
{
	size_t count;
	struct pmux_nameless *files = pmux_nameless_files(&quality->recording->intern, &count);
	json_t *list = json_array();

	for (size_t i = 0; i < count; i++) {
		struct pmux_dso *dso = files[i].dso;
		char *id = pmux_stripped_build_id(dso), *advice;

		json_array_append_new(list, json_pack("{so ss* so}",
						      "path", pmux_json_text(pmux_dso_path(dso)),
						      "build_id", id,
						      "functions", pmux_json_count(files[i].nameless)));
		free(id);
		if (i >= MAX_STRIPPED_NAMED)
			continue;
		advice = pmux_stripped_advice(dso);
		add_line(quality, INFO, "No names", "%s", advice);
		json_object_set_new(json_array_get(list, i), "advice", pmux_json_text(advice));
		free(advice);
	}
	if (count > MAX_STRIPPED_NAMED)
		add_line(quality, INFO, "No names", "%zu more stripped; --json has their build ids",
			 count - MAX_STRIPPED_NAMED);
	set(quality, "stripped", list);
	free(files);
}

/* Nearly every recording has nameless functions of the C library, which need no remark. */
static bool is_c_library(const struct pmux_dso *dso)
{
	const char *name = pmux_dso_name(dso);

	return !strncmp(name, "libc.so", strlen("libc.so")) || !strncmp(name, "ld-", strlen("ld-"));
}

static void note_stripped(const struct pmux_recording *recording)
{
	size_t count, noted = 0;
	struct pmux_nameless *files = pmux_nameless_files(&recording->intern, &count);

	for (size_t i = 0; i < count && noted < MAX_STRIPPED_NAMED; i++) {
		char *advice;

		if (files[i].nameless <= files[i].named || is_c_library(files[i].dso))
			continue;
		advice = pmux_stripped_advice(files[i].dso);
		pmux_note("%s", advice);
		free(advice);
		noted++;
	}
	free(files);
}

static struct pmux_losses all_losses(const struct pmux_env *env)
{
	struct pmux_losses losses = env->losses;

	losses.count[PMUX_LOSS_SPE_DAMAGED_RECORDS] = env->decoded.damaged;
	losses.count[PMUX_LOSS_SPE_CUT_RECORDS] = env->decoded.cut;
	losses.count[PMUX_LOSS_SPE_UNATTRIBUTED_RECORDS] =
		env->bare ? 0 : env->decoded.unattributed;
	return losses;
}

static struct quality assess(const struct pmux_recording *recording)
{
	struct quality quality = {
		.recording = recording,
		.env = &recording->env,
		.losses = all_losses(&recording->env),
		.table = { .indent = 2, .no_header = true },
		.json = json_object(),
		.warnings = json_array(),
	};

	pmux_table_column(&quality.table, "name", "Name");
	pmux_table_column(&quality.table, "value", "Value");
	if (recording->spe_event)
		add_spe(&quality);
	if (!recording->env.bare) {
		add_losses(&quality, PMUX_LOSS_SAMPLES, PMUX_NR_LOSSES);
		add_chains(&quality);
		add_file(&quality);
		add_unreported(&quality);
	}
	if (!json_array_size(quality.warnings))
		add_line(&quality, INFO, "Lost", "%s", harmless_loss(&quality));
	set(&quality, "warnings", quality.warnings);
	return quality;
}

void pmux_quality_table(const struct pmux_recording *recording, struct pmux_table *table)
{
	struct quality quality = assess(recording);

	add_stripped(&quality);
	*table = quality.table;
	json_decref(quality.json);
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
	struct quality quality = assess(recording);

	add_stripped(&quality);
	pmux_table_free(&quality.table);
	return quality.json;
}

static void warn_all(const struct pmux_recording *recording, bool by_name)
{
	struct quality quality = assess(recording);

	for (size_t i = 0; i < json_array_size(quality.warnings); i++)
		pmux_warn("%s%s%s", by_name ? recording->file.name : "", by_name ? ": " : "",
			  json_string_value(json_array_get(quality.warnings, i)));
	note_stripped(recording);
	pmux_table_free(&quality.table);
	json_decref(quality.json);
}

void pmux_quality_warn(const struct pmux_recording *recording)
{
	warn_all(recording, false);
}

void pmux_quality_warn_by_name(const struct pmux_recording *recording)
{
	warn_all(recording, true);
}
