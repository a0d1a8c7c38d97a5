// SPDX-License-Identifier: GPL-2.0-only
/* All that the web page shows, gathered as JSON. */
#include <stdlib.h>

#include "hist/c2c.h"
#include "hist/calltree.h"
#include "profile/recording.h"
#include "report/annotate_table.h"
#include "report/c2c_print.h"
#include "report/charts.h"
#include "report/html.h"
#include "report/page.h"
#include "report/quality.h"
#include "util/alloc.h"

/* These bound the page's size, for each event. */
#define FUNCTIONS_LISTED	500
#define FUNCTIONS_ANNOTATED	30
#define FLAME_RESOLUTION	10000	/* a frame needs one part in this many */
#define LINES_LISTED		20

struct views {
	struct pmux_insn_hists insn_hists;
	struct pmux_calltree calltree;
	struct pmux_charts charts;
};

/* Frees @table. */
static json_t *take_table(struct pmux_table *table)
{
	json_t *json = pmux_table_for_page(table);

	pmux_table_free(table);
	return json;
}

static json_t *frame_json(const struct pmux_calltree_node *node, json_int_t parent)
{
	const struct pmux_sym *function = node->function;
	const char *kind = !function ? "command" : !function->symbol ? "unknown" :
			   pmux_dso_is_kernel(function->dso) ? "kernel" : "user";
	json_t *name = pmux_json_text(node->name ?: PMUX_UNKNOWN);

	return json_pack("{sI,so,so*,so*,ss,so,so}", "parent", parent, "name", name,
			 "inlined", function && function->inlined ? json_true() : NULL,
			 "dso", pmux_json_text(function ? function->dso_name : NULL),
			 "kind", kind,
			 "self", pmux_json_count(node->self),
			 "total", pmux_json_count(node->total));
}

/* Parents come first. No frame is wider than its parent, so none is left an orphan. */
static json_t *flame_json(const struct pmux_calltree *calltree, const struct pmux_insn_hist *hist)
{
	json_int_t *numbers = pmux_calloc(calltree->count, sizeof(*numbers));
	json_t *frames = json_array();

	for (size_t i = 0; i < calltree->count; i++) {
		const struct pmux_calltree_node *node = &calltree->nodes[i];
		json_int_t parent = node->parent == PMUX_CALLTREE_ROOT ? -1 : numbers[node->parent];

		if (node->event != hist->event ||
		    node->total < hist->event_period / FLAME_RESOLUTION)
			continue;
		numbers[i] = (json_int_t)json_array_size(frames);
		json_array_append_new(frames, frame_json(node, parent));
	}
	free(numbers);
	return frames;
}

static json_t *annotation_json(const struct pmux_insn_hist *hist)
{
	struct pmux_annotation annotation = { .readable = true, .abridged = true };
	json_t *json;

	pmux_annotate_lines(&annotation, hist);
	pmux_annotate_instructions(&annotation, hist);
	json = json_pack("{so,so,so*}", "lines", pmux_table_for_page(&annotation.lines),
			 "instructions", pmux_table_for_page(&annotation.instructions),
			 "no_code", pmux_json_text(annotation.no_code));
	pmux_annotation_free(&annotation);
	return json;
}

static json_t *functions_json(const struct pmux_insn_hist *hist, size_t count)
{
	json_t *annotations = json_array();
	struct pmux_table table = {};
	size_t annotated = 0;

	pmux_table_column(&table, NULL, "Function");
	pmux_table_column(&table, NULL, "Object");
	pmux_insn_stat_columns(&table);
	for (size_t i = 0; i < MIN(count, FUNCTIONS_LISTED); i++) {
		bool opens = hist[i].function->symbol && annotated++ < FUNCTIONS_ANNOTATED;

		pmux_table_text(&table, hist[i].function->name);
		pmux_table_text(&table, hist[i].function->dso_name);
		pmux_insn_stat_cells(&table, &hist[i].stat, hist->event_period);
		json_array_append_new(annotations, opens ? annotation_json(&hist[i]) : json_null());
	}
	return json_pack("{so,so,so}", "table", take_table(&table), "annotations", annotations,
			 "count", pmux_json_count(count));
}

/* @hist is the first of the event's @count functions. */
static json_t *event_json(const struct views *views, const struct pmux_insn_hist *hist,
			  size_t count)
{
	return json_pack("{so,so,so,ss,so,so,so*,so}",
			 "name", pmux_json_text(hist->event->name),
			 "samples", pmux_json_count(hist->event_samples),
			 "period", pmux_json_count(hist->event_period),
			 "unit", hist->event->spe ? "sample" : "event",
			 "flame", flame_json(&views->calltree, hist),
			 "functions", functions_json(hist, count),
			 "activity", pmux_charts_activity(&views->charts, hist, count),
			 "latency", pmux_charts_latency(&views->charts, hist->event));
}

static json_t *events_json(struct pmux_recording *recording)
{
	json_t *events = json_array();
	struct views views;

	views.insn_hists = pmux_insn_hists_build(recording);
	views.calltree = pmux_calltree_build(recording, PMUX_CALLTREE_TOP_DOWN);
	views.charts = pmux_charts_gather(recording);
	for (size_t first = 0, end = 0; first < views.insn_hists.count; first = end) {
		const struct pmux_insn_hist *all = views.insn_hists.functions;

		while (end < views.insn_hists.count && all[end].event == all[first].event)
			end++;
		json_array_append_new(events, event_json(&views, &all[first], end - first));
	}
	pmux_charts_free(&views.charts);
	free(views.calltree.nodes);
	pmux_insn_hists_free(&views.insn_hists);
	return events;
}

static json_t *c2c_json(struct pmux_recording *recording)
{
	static const struct pmux_c2c_options options = {
		.line_bytes = PMUX_CACHE_LINE_BYTES,
		.threshold = PMUX_C2C_THRESHOLD,
		.max_lines = LINES_LISTED,
	};
	struct pmux_c2c c2c = pmux_c2c_find(recording, &options);
	json_t *details = json_array(), *json;
	struct pmux_table lines = {};

	for (size_t i = 0; i < c2c.count; i++) {
		struct pmux_c2c_line line = c2c.lines[i];
		size_t all = line.nr_accesses;
		struct pmux_table accesses = {};

		line.nr_accesses = MIN(all, PMUX_C2C_ACCESSES_SHOWN);
		pmux_c2c_accesses_table(&line, &accesses);
		json_array_append_new(details, json_pack("{ss,so,so}",
			"advice", pmux_c2c_advice(&line), "count", pmux_json_count(all),
			"table", take_table(&accesses)));
	}
	pmux_c2c_lines_table(&c2c, &lines);
	json = json_pack("{so,so,so,si,ss*}", "table", take_table(&lines), "details", details,
			 "unlisted", pmux_json_count(c2c.unlisted), "bytes", options.line_bytes,
			 "caveat", pmux_c2c_caveat(&c2c));
	pmux_c2c_free(&c2c);
	return json;
}

void pmux_html_report(struct pmux_recording *recording, FILE *out)
{
	const struct pmux_perf_file *file = &recording->file;
	json_t *events = events_json(recording), *c2c = c2c_json(recording);
	struct pmux_table quality = {};

	pmux_quality_table(recording, &quality);
	pmux_page_write(json_pack("{so,so*,so*,so*,sb,so,so,so}",
				  "file", pmux_json_text(file->name),
				  "command", pmux_json_text(file->command),
				  "host", pmux_json_text(file->hostname),
				  "arch", pmux_json_text(file->arch),
				  "filtered", recording->filter.active,
				  "quality", take_table(&quality),
				  "events", events, "sharing", c2c), out);
}
