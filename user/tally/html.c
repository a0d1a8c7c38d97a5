// SPDX-License-Identifier: GPL-2.0-only
/* One pass over the samples fills the tallies of all the views. */
#include <stdlib.h>

#include "page/page.h"
#include "profile/callchain.h"
#include "profile/for_each.h"
#include "report/quality.h"
#include "tally/grid.h"
#include "tally/html.h"
#include "tally/view.h"
#include "util/alloc.h"

/* The stacks come first, because they name the hottest functions first. */
static const struct pmux_view *const views[] = {
	&pmux_stacks_view, &pmux_activity_view, &pmux_code_view, &pmux_latency_view,
	&pmux_branches_view, &pmux_branch_lines_view, &pmux_sharing_view, &pmux_fields_view,
	&pmux_metrics_view,
};

#define NR_VIEWS ARRAY_SIZE(views)

/* Each thread has one, and one more holds their sum. */
struct gatherer {
	const struct pmux_grid *grid;
	void *states[NR_VIEWS];
	struct pmux_tally **tallies;	/* for each event: one for each view, or NULL */
	unsigned short seed[3];
};

static size_t nr_events_of(const struct gatherer *gatherer)
{
	return gatherer->grid->recording->file.events.count;
}

static struct pmux_tally *tallies_of(struct gatherer *gatherer, size_t event)
{
	size_t nr_sampled = MAX(gatherer->grid->nr_sampled_events, 1);
	struct pmux_tally **tallies = &gatherer->tallies[event];

	if (likely(*tallies))
		return *tallies;
	*tallies = pmux_calloc(NR_VIEWS, sizeof(**tallies));
	for (size_t i = 0; i < NR_VIEWS; i++)
		pmux_tally_init(&(*tallies)[i], views[i]->key_words, views[i]->nr_measures,
				howmany(views[i]->most_rows, nr_sampled));
	return *tallies;
}

static void free_tallies(struct gatherer *gatherer)
{
	for (size_t event = 0; event < nr_events_of(gatherer); event++) {
		for (size_t i = 0; gatherer->tallies[event] && i < NR_VIEWS; i++)
			pmux_tally_free(&gatherer->tallies[event][i]);
		free(gatherer->tallies[event]);
	}
	free(gatherer->tallies);
}

static void *start_thread(void *context)
{
	struct gatherer *whole = context, *part = pmux_calloc(1, sizeof(*part));

	whole->seed[2]++;
	*part = *whole;
	part->tallies = pmux_calloc(nr_events_of(whole), sizeof(*part->tallies));
	return part;
}

static void take_sample(void *state, struct pmux_resolver *resolver,
			const struct pmux_sample *sample)
{
	struct gatherer *gatherer = state;
	struct pmux_tally *tallies = tallies_of(gatherer, pmux_grid_event_of(sample));
	bool is_window = pmux_perf_event_has_windows(sample->event);
	struct pmux_visit visit = {
		.resolver = resolver,
		.sample = sample,
		.spot = pmux_grid_spot(gatherer->grid, sample, gatherer->seed),
		.selected = pmux_resolve_selects(resolver, sample->map, sample->hw.pc),
	};

	visit.frames = pmux_resolve_callchain(resolver, sample, &visit.nr_frames);
	visit.reached = pmux_resolve_selects_callchain(resolver, visit.frames, visit.nr_frames);
	for (size_t i = 0; i < NR_VIEWS; i++)
		if (!is_window || views[i]->windows)
			views[i]->take(gatherer->states[i], &tallies[i], &visit);
}

static void finish_thread(void *context, void *state)
{
	struct gatherer *whole = context, *part = state;

	for (size_t event = 0; event < nr_events_of(whole); event++) {
		if (!whole->tallies[event]) {
			whole->tallies[event] = part->tallies[event];
			part->tallies[event] = NULL;
		}
		for (size_t i = 0; part->tallies[event] && i < NR_VIEWS; i++)
			pmux_tally_merge(&whole->tallies[event][i], &part->tallies[event][i],
					 views[i]->nested);
	}
	free_tallies(part);
	free(part);
}

json_t *pmux_html_event(const struct pmux_perf_event *event)
{
	bool is_clock = event->attr.type == PERF_TYPE_SOFTWARE &&
			event->attr.config <= PERF_COUNT_SW_TASK_CLOCK;
	const char *unit = event->spe ? "sample" : event->off_cpu || is_clock ? "ns" : "event";

	return json_pack("{so,ss,sb}", "name", pmux_json_text(event->name), "unit", unit,
			 "off_cpu", event->off_cpu);
}

static json_t *event_json(const struct gatherer *gatherer, struct pmux_view_output *output)
{
	const struct pmux_tally *tallies = gatherer->tallies[output->event->index];
	json_t *json = pmux_html_event(output->event);
	void *const *states = gatherer->states;

	for (size_t i = 0; i < NR_VIEWS; i++)
		if (tallies[i].items.count)
			json_object_set_new(json, views[i]->name,
					    views[i]->json(states[i], &tallies[i], output));
	return json;
}

static json_t *data_json(const struct gatherer *gatherer, struct pmux_recording *recording)
{
	json_t *events = json_array();
	struct pmux_view_output output = {
		.recording = recording,
		.resolver = pmux_resolver_new(recording),
		.nr_events = MAX(gatherer->grid->nr_sampled_events, 1),
		.data = json_pack("{so,so}", "grid", pmux_grid_json(gatherer->grid),
				  "events", events),
	};

	pmux_names_init(&output.names, recording);
	for (size_t i = 0; i < nr_events_of(gatherer); i++) {
		output.event = recording->file.events.list[i];
		if (gatherer->tallies[i])
			json_array_append_new(events, event_json(gatherer, &output));
	}
	for (size_t i = 0; i < NR_VIEWS; i++)
		if (views[i]->finish)
			views[i]->finish(gatherer->states[i], &output);
	json_object_set_new(output.data, "names", pmux_names_finish(&output.names));
	pmux_resolver_free(output.resolver);
	return output.data;
}

json_t *pmux_html_about(const struct pmux_recording *recording, const struct pmux_input *input)
{
	const char *const typed[][2] = {
		{ "--symbol", input->symbol }, { "--dso", input->dso }, { "--comm", input->comm },
		{ "--cpu", input->cpu }, { "--pid", input->pid }, { "--tid", input->tid },
		{ "--time", input->time },
	};
	const struct pmux_perf_file *file = &recording->file;
	json_t *filters = json_object(), *about;
	struct pmux_table quality = {};

	for (size_t i = 0; i < ARRAY_SIZE(typed); i++)
		json_object_set_new(filters, typed[i][0], pmux_json_text(typed[i][1]));
	pmux_quality_table(recording, &quality);
	about = json_pack("{so,so*,so*,so*,so*,so,so}", "file", pmux_json_text(file->name),
			  "command", pmux_json_text(file->command),
			  "host", pmux_json_text(file->hostname),
			  "arch", pmux_json_text(file->arch),
			  "clock", pmux_json_text(input->clock), "filters", filters,
			  "quality", pmux_table_for_page(&quality));
	pmux_table_free(&quality);
	return about;
}

void pmux_html_report(struct pmux_recording *recording, const struct pmux_input *input, FILE *out)
{
	static const struct pmux_sample_ops ops = {
		.start = start_thread, .sample = take_sample, .finish = finish_thread,
		.filters_code = true, .windows = true,
	};
	struct pmux_grid grid;
	struct gatherer gatherer = { .grid = &grid };
	json_t *data;

	pmux_grid_survey(&grid, recording);
	for (size_t i = 0; i < NR_VIEWS; i++)
		if (views[i]->prepare)
			gatherer.states[i] = views[i]->prepare(recording);
	gatherer.tallies = pmux_calloc(nr_events_of(&gatherer), sizeof(*gatherer.tallies));
	pmux_for_each_sample(recording, &ops, &gatherer);
	data = data_json(&gatherer, recording);
	free_tallies(&gatherer);
	pmux_grid_free(&grid);
	pmux_page_write(json_pack("{ss s[o]}", "kind", "report",
				  "recordings", pmux_html_about(recording, input)), data, out);
}
