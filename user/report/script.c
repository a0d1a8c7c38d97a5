// SPDX-License-Identifier: GPL-2.0-only
/* Incidents as lines, and the dump of packets. */
#include <errno.h>
#include <stdlib.h>

#include "profile/for_each.h"
#include "report/quality.h"
#include "report/script.h"
#include "spe/packet.h"
#include "util/message.h"

static const char *non_sample_name(const struct pmux_non_sample *non_sample)
{
	switch (non_sample->type) {
	case PERF_RECORD_EXIT:
		return "exit";
	case PERF_RECORD_THROTTLE:
		return "throttle";
	case PERF_RECORD_UNTHROTTLE:
		return "unthrottle";
	case PERF_RECORD_AUX:
		return non_sample->value & PERF_AUX_FLAG_TRUNCATED ? "gap" :
		       non_sample->value & PERF_AUX_FLAG_PARTIAL ? "partial" : "collision";
	default:
		return "lost";
	}
}

static bool is_loss(const struct pmux_non_sample *non_sample)
{
	return non_sample->type == PERF_RECORD_LOST || non_sample->type == PERF_RECORD_LOST_SAMPLES;
}

static json_t *id_json(s32 id)
{
	return id < 0 ? NULL : json_integer(id);
}

static void add_non_sample_json(struct pmux_buffer *out, const struct pmux_non_sample *non_sample,
				const char *comm)
{
	const struct pmux_perf_origin *origin = &non_sample->origin;
	json_t *json = json_pack("{ss so* so* so* so* so* so*}", "incident", non_sample_name(non_sample),
				 "time", origin->timed ? pmux_json_count(origin->time) : NULL,
				 "cpu", id_json(origin->cpu), "pid", id_json(origin->pid),
				 "tid", id_json(origin->tid), "comm", pmux_json_text(comm),
				 "lost", is_loss(non_sample) ? pmux_json_count(non_sample->value) : NULL);
	char *text = json_dumps(json, JSON_COMPACT);

	pmux_buffer_puts(out, text);
	pmux_buffer_putc(out, '\n');
	free(text);
	json_decref(json);
}

static bool shows_any_chains(const struct pmux_script_options *options,
			     const struct pmux_perf_events *events)
{
	for (size_t i = 0; i < events->count; i++)
		if (pmux_script_shows_chains(options, events->list[i]))
			return true;
	return false;
}

/* Among call chains it is a comment, or stackcollapse-perf.pl would take it for a sample. */
static void add_non_sample_text(struct pmux_buffer *out, const struct pmux_script_options *options,
				const struct pmux_recording *recording,
				const struct pmux_non_sample *non_sample, const char *comm)
{
	if (shows_any_chains(options, &recording->file.events))
		pmux_buffer_puts(out, "# ");
	pmux_script_text_origin(out, options->fields, comm, &non_sample->origin);
	pmux_buffer_puts(out, "*** ");
	pmux_buffer_puts(out, non_sample_name(non_sample));
	if (is_loss(non_sample)) {
		pmux_buffer_putc(out, ' ');
		pmux_buffer_decimal(out, non_sample->value);
	}
	pmux_buffer_putc(out, '\n');
}

void pmux_script_non_sample(struct pmux_buffer *out, const struct pmux_script_options *options,
			    const struct pmux_recording *recording,
			    const struct pmux_non_sample *non_sample)
{
	const struct pmux_task *task = pmux_threads_find(&recording->threads, non_sample->origin.tid,
							 non_sample->origin.time);

	if (options->format == PMUX_FORMAT_TEXT && (options->fields & PMUX_FIELD_INCIDENTS))
		add_non_sample_text(out, options, recording, non_sample, task ? task->comm : NULL);
	else if (options->format == PMUX_FORMAT_JSON && options->incidents)
		add_non_sample_json(out, non_sample, task ? task->comm : NULL);
}

int pmux_script_dump(struct pmux_recording *recording, FILE *out)
{
	const struct pmux_filter *filter = &recording->filter;
	u64 first, last;

	if (!recording->spe_event)
		return pmux_fail(ENODATA, "'%s' has no SPE packets; without -D, script prints its samples",
				 recording->file.name);
	for (size_t i = 0; i < recording->nr_extents; i++) {
		const struct pmux_extent *extent = &recording->extents[i];
		struct pmux_bytes bytes = extent->bytes;

		if (!extent->spe || (filter->by_cpu && !pmux_cpus_has(&filter->cpus, (u32)extent->cpu)))
			continue;
		fprintf(out, ". ... ARM SPE data: size %#zx bytes", bytes.size);
		if (extent->cpu >= 0)
			fprintf(out, ", CPU %d", extent->cpu);
		fputc('\n', out);
		pmux_spe_dump(out, bytes.data, bytes.size, pmux_recording_sources(recording, extent->cpu));
		pmux_input_map_drop(&recording->file.input, bytes.data, bytes.data + bytes.size);
	}
	/* Any walk finds the damage. */
	pmux_samples_time_range(recording, &first, &last);
	fflush(out);
	pmux_quality_warn(recording);
	return 0;
}
