// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "report/annotate.h"
#include "report/calltree_print.h"
#include "report/header.h"
#include "report/hist_table.h"
#include "report/quality.h"
#include "report/report_metrics.h"
#include "report/report_print.h"
#include "util/alloc.h"

#define CALLS_SHOWN 8

struct printer {
	struct pmux_recording *recording;
	const struct pmux_report_options *options;
	const struct pmux_hists *hists;
	struct pmux_resolver *resolver;
	struct pmux_report_metrics *metrics;	/* or NULL */
	FILE *out;
};

/* An event that could have had samples is listed even if it has none. */
static bool is_listed(const struct pmux_hists *hists, const struct pmux_hist *rows)
{
	const struct pmux_perf_event *event = rows->event;
	u64 needed = hists->options.mode == PMUX_HIST_MEMORY ? PERF_SAMPLE_DATA_SRC :
		     hists->options.mode == PMUX_HIST_BRANCHES ? PERF_SAMPLE_BRANCH_STACK : 0;

	if (rows->nr_rows || rows->rows_below_limit || event->spe)
		return true;
	return event->attr.sample_period && !pmux_perf_event_is_dummy(event) &&
	       (event->attr.sample_type & needed) == needed;
}

#define for_each_listed(event, hists)							\
	for (const struct pmux_hist *event = (hists)->events;			\
	     (event) < (hists)->events + (hists)->nr_events; (event)++)		\
		if (is_listed(hists, event))

static bool shows(const struct printer *printer, int direction)
{
	return direction == PMUX_CALLERS ? printer->options->callers : printer->options->callees;
}

static struct pmux_annotate_options annotate_options(const struct printer *printer)
{
	return (struct pmux_annotate_options){ .disassemble = printer->options->disassemble };
}

/* An event's rows for CSV and JSON. */
static void data_table(const struct printer *printer, const struct pmux_hist *event,
		       struct pmux_table *table)
{
	pmux_hist_table(printer->hists, event, printer->resolver, table);
	if (printer->metrics)
		pmux_report_metrics_widen(printer->metrics, event, table);
}

static void add_calls_json(const struct printer *printer, const struct pmux_hist_entry *row,
			   json_t *json)
{
	for (int way = 0; way < PMUX_DIRECTIONS; way++) {
		struct pmux_table table = {};

		if (!shows(printer, way))
			continue;
		pmux_hist_calls_table(printer->hists, row, way, printer->resolver, &table);
		json_object_set_new(json, way == PMUX_CALLERS ? "callers" : "callees",
				    pmux_table_json(&table));
		pmux_table_free(&table);
	}
}

static json_t *event_json(const struct printer *printer, const struct pmux_hist *event)
{
	bool branches = printer->hists->options.mode == PMUX_HIST_BRANCHES;
	struct pmux_table table = {};
	json_t *rows;

	data_table(printer, event, &table);
	rows = pmux_table_json(&table);
	pmux_table_free(&table);
	for (size_t i = 0; i < event->nr_rows && event->rows[i].calls; i++)
		add_calls_json(printer, &event->rows[i], json_array_get(rows, i));
	return json_pack("{so,so,so*,so,so,so}", "name", pmux_json_text(event->event->name),
			 "samples", pmux_json_count(event->samples),
			 "branches", branches ? pmux_json_count(event->stat->samples) : NULL,
			 "period", pmux_json_count(event->period),
			 "weight", pmux_json_count(event->stat->weight), "rows", rows);
}

static void print_json(const struct printer *printer)
{
	struct pmux_annotate_options annotate = annotate_options(printer);
	json_t *events = json_array(), *root;

	for_each_listed(event, printer->hists)
		json_array_append_new(events, event_json(printer, event));
	root = json_pack("{so so}", "events", events,
			 "quality", pmux_quality_json(printer->recording));
	if (printer->metrics)
		json_object_set_new(root, "windows", pmux_report_metrics_json(printer->metrics));
	if (printer->options->header)
		json_object_set_new(root, "header", pmux_header_json(&printer->recording->file));
	if (printer->options->annotate)
		json_object_set_new(root, "functions",
				    pmux_annotate_json(printer->recording, &annotate));
	pmux_json_print(root, printer->out);
}

static void print_csv(const struct printer *printer)
{
	bool header = true;

	for_each_listed(event, printer->hists) {
		struct pmux_table first = {}, table = {};

		pmux_table_column(&first, "event", NULL);
		pmux_table_text(&first, event->event->name);
		data_table(printer, event, &table);
		pmux_table_print_csv_after(&first, &table, header, printer->out);
		pmux_table_free(&first);
		pmux_table_free(&table);
		header = false;
	}
}

static void print_calls(const struct printer *printer, const struct pmux_hist *event,
			const struct pmux_hist_entry *row)
{
	const struct pmux_sort *sort = &printer->hists->options.sort;
	struct pmux_table title = { .no_header = true };

	pmux_table_column(&title, NULL, "Total");
	pmux_sort_columns(sort, &title);
	pmux_table_percent(&title, row->stat->total_period, event->period);
	pmux_sort_cells(sort, row->key, printer->resolver, &title);
	fputc('\n', printer->out);
	pmux_table_print(&title, printer->out);
	pmux_table_free(&title);
	for (int way = 0; way < PMUX_DIRECTIONS; way++) {
		struct pmux_table table = {
			.no_header = true, .indent = 4,
			.row_limit = printer->options->rows ? CALLS_SHOWN : 0,
		};

		if (!shows(printer, way))
			continue;
		pmux_hist_calls_table(printer->hists, row, way, printer->resolver, &table);
		pmux_table_print(&table, printer->out);
		pmux_table_free(&table);
	}
}

static void print_heading(const struct printer *printer, const struct pmux_hist *event)
{
	enum pmux_hist_mode mode = printer->hists->options.mode;
	char branches[48] = "";

	if (mode == PMUX_HIST_BRANCHES)
		snprintf(branches, sizeof(branches), "%" PRIu64 " branches in ",
			 event->stat->samples);
	pmux_print_line(printer->out, PMUX_BOLD, "%s%" PRIu64 " sample%s of %s%s%s", branches,
			event->reached && mode == PMUX_HIST_CHAINS ?
			event->reached : event->samples,
			event->samples == 1 ? "" : "s", event->event->name,
			printer->recording->filter.active ? ", after the filters" : "",
			mode == PMUX_HIST_MEMORY ? " (loads and stores; latencies in cycles)" : "");
}

/* Do rows whose @key is "[unknown]" outweigh the others that are listed? */
static bool is_mostly_unknown(const struct pmux_hist *event, unsigned int key)
{
	u64 unknown = 0, listed = 0;

	pmux_array_for_each(row, event->rows, event->nr_rows) {
		unknown += row->key[key] ? 0 : row->stat->period;
		listed += row->stat->period;
	}
	return 2 * unknown > listed;
}

static void print_data_hint(const struct printer *printer, const struct pmux_hist *event)
{
	const struct pmux_sort *sort = &printer->hists->options.sort;
	unsigned int type = pmux_sort_find(sort, "type"), variable = pmux_sort_find(sort, "symbol_daddr");

	if (type < sort->count && is_mostly_unknown(event, type))
		pmux_print_line(printer->out, PMUX_DIM,
				"Types need arm64 code with debug information; --sort dso,type shows what has none.");
	else if (type == sort->count && variable < sort->count && is_mostly_unknown(event, variable))
		pmux_print_line(printer->out, PMUX_DIM,
				"Only globals are variables here; --sort type,field names the heap and the stack.");
}

static void print_event(const struct printer *printer, const struct pmux_hist *event)
{
	struct pmux_table table = {};

	print_heading(printer, event);
	if (!event->nr_rows && !event->rows_below_limit)
		return;
	fputc('\n', printer->out);
	pmux_hist_table(printer->hists, event, printer->resolver, &table);
	pmux_table_print(&table, printer->out);
	pmux_table_free(&table);
	if (event->rows_left_out)
		pmux_print_line(printer->out, PMUX_DIM, "... and %zu more%s",
				event->rows_left_out, printer->options->is_round ? "" :
				printer->options->brief ? "; see 'pmux report'" : "; --rows 0 lists all");
	if (event->rows_below_limit)
		pmux_print_line(printer->out, PMUX_DIM, "... and %zu below %g%%",
				event->rows_below_limit, printer->options->row_limit);
	if (printer->hists->options.mode == PMUX_HIST_MEMORY)
		print_data_hint(printer, event);
	for (size_t i = 0; i < event->nr_rows && event->rows[i].calls; i++)
		print_calls(printer, event, &event->rows[i]);
	if (printer->options->tree)
		pmux_calltree_print(&printer->hists->tree, event->event, printer->options,
				    printer->out);
}

static void print_text(const struct printer *printer)
{
	struct pmux_annotate_options annotate = annotate_options(printer);
	const char *gap = "";

	if (printer->options->header)
		pmux_header_print(&printer->recording->file, printer->out);
	for_each_listed(event, printer->hists) {
		fputs(gap, printer->out);
		print_event(printer, event);
		if (printer->metrics && event == printer->hists->events)
			pmux_report_metrics_print(printer->metrics, printer->options,
						  printer->resolver, printer->out);
		gap = "\n";
	}
	if (printer->options->annotate) {
		fputs(gap, printer->out);
		pmux_annotate(printer->recording, &annotate, printer->out);
	}
	if (!printer->options->brief) {
		fputs(gap, printer->out);
		pmux_quality_print(printer->recording, printer->out);
	}
}

void pmux_report_print(struct pmux_recording *recording, const struct pmux_report_options *options,
		       const struct pmux_hists *hists, FILE *out)
{
	struct printer printer = {
		.recording = recording, .options = options, .hists = hists, .out = out,
		.resolver = pmux_resolver_new(recording),
		.metrics = pmux_report_metrics_new(recording, hists),
	};

	if (options->format == PMUX_FORMAT_JSON)
		print_json(&printer);
	else if (options->format == PMUX_FORMAT_CSV)
		print_csv(&printer);
	else
		print_text(&printer);
	pmux_report_metrics_free(printer.metrics);
	pmux_resolver_free(printer.resolver);
	if (options->format != PMUX_FORMAT_TEXT || options->brief) {
		fflush(out);
		pmux_quality_warn(recording);
	}
}
