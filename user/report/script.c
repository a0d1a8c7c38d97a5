// SPDX-License-Identifier: GPL-2.0-only
/* Incidents as lines, and the dump of packets. */
#include <errno.h>
#include <stdlib.h>

#include "profile/for_each.h"
#include "report/quality.h"
#include "report/script.h"
#include "spe/packet.h"
#include "util/message.h"

static const char *incident_name(const struct pmux_non_sample *incident)
{
	switch (incident->type) {
	case PERF_RECORD_EXIT:
		return "exit";
	case PERF_RECORD_THROTTLE:
		return "throttle";
	case PERF_RECORD_UNTHROTTLE:
		return "unthrottle";
	case PERF_RECORD_AUX:
		return incident->value & PERF_AUX_FLAG_TRUNCATED ? "gap" :
		       incident->value & PERF_AUX_FLAG_PARTIAL ? "partial" : "collision";
	default:
		return "lost";
	}
}

static bool is_loss(const struct pmux_non_sample *incident)
{
	return incident->type == PERF_RECORD_LOST || incident->type == PERF_RECORD_LOST_SAMPLES;
}

static json_t *id_json(s32 id)
{
	return id < 0 ? NULL : json_integer(id);
}

static void add_incident_json(struct pmux_buffer *out, const struct pmux_non_sample *incident,
			      const char *comm)
{
	const struct pmux_perf_origin *origin = &incident->origin;
	json_t *json = json_pack("{ss so* so* so* so* so* so*}", "incident", incident_name(incident),
				 "time", origin->timed ? pmux_json_count(origin->time) : NULL,
				 "cpu", id_json(origin->cpu), "pid", id_json(origin->pid),
				 "tid", id_json(origin->tid), "comm", pmux_json_text(comm),
				 "lost", is_loss(incident) ? pmux_json_count(incident->value) : NULL);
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
static void add_incident_text(struct pmux_buffer *out, const struct pmux_script_options *options,
			      const struct pmux_recording *recording,
			      const struct pmux_non_sample *incident, const char *comm)
{
	if (shows_any_chains(options, &recording->file.events))
		pmux_buffer_puts(out, "# ");
	pmux_script_text_origin(out, options->fields, comm, &incident->origin);
	pmux_buffer_puts(out, "*** ");
	pmux_buffer_puts(out, incident_name(incident));
	if (is_loss(incident)) {
		pmux_buffer_putc(out, ' ');
		pmux_buffer_decimal(out, incident->value);
	}
	pmux_buffer_putc(out, '\n');
}

void pmux_script_non_sample(struct pmux_buffer *out, const struct pmux_script_options *options,
			    const struct pmux_recording *recording,
			    const struct pmux_non_sample *incident)
{
	const struct pmux_task *task = pmux_threads_find(&recording->tasks, incident->origin.tid,
							 incident->origin.time);

	if (options->format == PMUX_FORMAT_TEXT && (options->fields & PMUX_FIELD_INCIDENTS))
		add_incident_text(out, options, recording, incident, task ? task->comm : NULL);
	else if (options->format == PMUX_FORMAT_JSON && options->incidents)
		add_incident_json(out, incident, task ? task->comm : NULL);
}

int pmux_script_dump(struct pmux_recording *recording, FILE *out)
{
	const struct pmux_filter *filter = &recording->filter;
	u64 first, last;

	if (!recording->spe_event)
		return pmux_fail(ENODATA, "'%s' has no SPE packets; without -D, script prints its samples",
				 recording->file.name);
	for (size_t i = 0; i < recording->extent_count; i++) {
		const struct pmux_extent *extent = &recording->extents[i];
		struct pmux_bytes bytes = extent->bytes;

		if (!extent->spe || (filter->by_cpu && !pmux_cpus_has(&filter->cpus, (u32)extent->cpu)))
			continue;
		fprintf(out, ". ... ARM SPE data: size %#zx bytes", bytes.size);
		if (extent->cpu >= 0)
			fprintf(out, ", CPU %d", extent->cpu);
		fputc('\n', out);
		pmux_spe_dump(out, bytes.data, bytes.size, pmux_recording_sources(recording, extent->cpu));
		pmux_input_map_drop(&recording->file.store, bytes.data, bytes.data + bytes.size);
	}
	/* Any walk finds the damage. */
	pmux_samples_time_range(recording, &first, &last);
	fflush(out);
	pmux_quality_warn(recording);
	return 0;
}
