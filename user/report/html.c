// SPDX-License-Identifier: GPL-2.0-only
/* All that the web page shows, gathered as JSON. */
#include <stdlib.h>

#include "hist/c2c.h"
#include "hist/calltree.h"
#include "profile/recording.h"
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

struct findings {
	struct pmux_insn_hists spots;
	struct pmux_calltree stacks;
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
			   pmux_dso_is_kernel(function->object) ? "kernel" : "user";

	return json_pack("{sI,so,so*,ss,so,so}", "parent", parent,
			 "name", pmux_json_text(node->name ?: PMUX_UNKNOWN),
			 "dso", pmux_json_text(function ? function->object_name : NULL),
			 "kind", kind,
			 "self", pmux_json_count(node->self), "total", pmux_json_count(node->total));
}

/* Parents come first. No frame is wider than its parent, so none is left an orphan. */
static json_t *flame_json(const struct pmux_calltree *stacks, const struct pmux_insn_hist *hot)
{
	json_int_t *numbers = pmux_calloc(stacks->count, sizeof(*numbers));
	json_t *frames = json_array();

	for (size_t i = 0; i < stacks->count; i++) {
		const struct pmux_calltree_node *node = &stacks->nodes[i];
		json_int_t parent = node->parent == PMUX_CALLTREE_ROOT ? -1 : numbers[node->parent];

		if (node->event != hot->event || node->total < hot->event_period / FLAME_RESOLUTION)
			continue;
		numbers[i] = (json_int_t)json_array_size(frames);
		json_array_append_new(frames, frame_json(node, parent));
	}
	free(numbers);
	return frames;
}

static json_t *annotation_json(const struct pmux_insn_hist *hot)
{
	struct pmux_annotation annotation = { .readable = true, .abridged = true };
	json_t *json;

	pmux_annotate_lines(&annotation, hot);
	pmux_annotate_instructions(&annotation, hot);
	json = json_pack("{so,so,so*}", "lines", pmux_table_for_page(&annotation.lines),
			 "instructions", pmux_table_for_page(&annotation.instructions),
			 "no_code", pmux_json_text(annotation.no_code));
	pmux_annotation_free(&annotation);
	return json;
}

static json_t *functions_json(const struct pmux_insn_hist *hot, size_t count)
{
	json_t *annotations = json_array();
	struct pmux_table table = {};
	size_t annotated = 0;

	pmux_table_column(&table, NULL, "Function");
	pmux_table_column(&table, NULL, "Object");
	pmux_insn_stat_columns(&table);
	for (size_t i = 0; i < MIN(count, FUNCTIONS_LISTED); i++) {
		bool opens = hot[i].function->symbol && annotated++ < FUNCTIONS_ANNOTATED;

		pmux_table_text(&table, hot[i].function->name);
		pmux_table_text(&table, hot[i].function->object_name);
		pmux_insn_stat_cells(&table, &hot[i].cost, hot->event_period);
		json_array_append_new(annotations, opens ? annotation_json(&hot[i]) : json_null());
	}
	return json_pack("{so,so,so}", "table", take_table(&table), "annotations", annotations,
			 "count", pmux_json_count(count));
}

/* @hot is the first of the event's @count functions. */
static json_t *event_json(const struct findings *findings, const struct pmux_insn_hist *hot,
			  size_t count)
{
	return json_pack("{so,so,so,ss,so,so,so*,so}",
			 "name", pmux_json_text(hot->event->name),
			 "samples", pmux_json_count(hot->event_samples),
			 "period", pmux_json_count(hot->event_period),
			 "unit", hot->event->spe ? "sample" : "event",
			 "flame", flame_json(&findings->stacks, hot),
			 "functions", functions_json(hot, count),
			 "activity", pmux_charts_activity(&findings->charts, hot, count),
			 "latency", pmux_charts_latency(&findings->charts, hot->event));
}

static json_t *events_json(struct pmux_recording *recording)
{
	json_t *events = json_array();
	struct findings findings;

	findings.spots = pmux_insn_hists_build(recording);
	findings.stacks = pmux_calltree_build(recording);
	findings.charts = pmux_charts_gather(recording);
	for (size_t first = 0, end = 0; first < findings.spots.count; first = end) {
		const struct pmux_insn_hist *all = findings.spots.functions;

		while (end < findings.spots.count && all[end].event == all[first].event)
			end++;
		json_array_append_new(events, event_json(&findings, &all[first], end - first));
	}
	pmux_charts_free(&findings.charts);
	free(findings.stacks.nodes);
	pmux_insn_hists_free(&findings.spots);
	return events;
}

static json_t *sharing_json(struct pmux_recording *recording)
{
	static const struct pmux_c2c_options options = {
		.line_bytes = PMUX_CACHE_LINE_BYTES,
		.threshold = PMUX_C2C_THRESHOLD,
		.most_lines = LINES_LISTED,
	};
	struct pmux_c2c sharing = pmux_c2c_find(recording, &options);
	json_t *details = json_array(), *json;
	struct pmux_table lines = {};

	for (size_t i = 0; i < sharing.count; i++) {
		struct pmux_c2c_line line = sharing.lines[i];
		size_t all = line.use_count;
		struct pmux_table uses = {};

		line.use_count = MIN(all, PMUX_C2C_ACCESSES);
		pmux_c2c_accesses_table(&line, &uses);
		json_array_append_new(details, json_pack("{ss,so,so}",
			"advice", pmux_c2c_advice(&line), "count", pmux_json_count(all),
			"table", take_table(&uses)));
	}
	pmux_c2c_lines_table(&sharing, &lines);
	json = json_pack("{so,so,so,si,ss*}", "table", take_table(&lines), "details", details,
			 "unlisted", pmux_json_count(sharing.unlisted), "bytes", options.line_bytes,
			 "caveat", pmux_c2c_caveat(&sharing));
	pmux_c2c_free(&sharing);
	return json;
}

void pmux_html_report(struct pmux_recording *recording, FILE *out)
{
	const struct pmux_perf_file *file = &recording->file;
	json_t *events = events_json(recording), *sharing = sharing_json(recording);
	struct pmux_table quality = {};

	pmux_quality_table(recording, &quality);
	pmux_page_write(json_pack("{so,so*,so*,so*,sb,so,so,so}",
				  "file", pmux_json_text(file->name),
				  "command", pmux_json_text(file->command),
				  "host", pmux_json_text(file->hostname),
				  "arch", pmux_json_text(file->arch),
				  "filtered", recording->filter.active,
				  "quality", take_table(&quality),
				  "events", events, "sharing", sharing), out);
}
