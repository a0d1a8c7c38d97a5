// SPDX-License-Identifier: GPL-2.0-only
#include "output/table.h"
#include "report/header.h"

static void add_text(struct pmux_table *table, const char *key, const char *title, const char *text)
{
	pmux_table_column(table, key, title);
	pmux_table_text(table, text);
}

/* One row. The titles are perf's, which scripts look for. */
static struct pmux_table machine_table(const struct pmux_perf_file *file)
{
	struct pmux_table table = {};

	add_text(&table, "file", "file", file->name);
	add_text(&table, "hostname", "hostname", file->hostname);
	add_text(&table, "os_release", "os release", file->os_release);
	add_text(&table, "version", "version", file->version);
	add_text(&table, "arch", "arch", file->arch);
	pmux_table_column(&table, "cpus", "nrcpus avail");
	if (file->nr_cpus)
		pmux_table_count(&table, file->nr_cpus);
	else
		pmux_table_absent(&table);
	add_text(&table, "cpuid", "cpuid", file->cpuid);
	add_text(&table, "cmdline", "cmdline", file->command);
	return table;
}

static const char *rate_name(const struct pmux_perf_event *event)
{
	return event->attr.freq ? "sample_freq" : "sample_period";
}

void pmux_header_print(const struct pmux_perf_file *file, FILE *out)
{
	struct pmux_table table = machine_table(file);

	for (size_t i = 0; i < table.nr_columns; i++) {
		const struct pmux_cell *cell = pmux_table_cell(&table, 0, i);
		const char *title = table.columns[i].title;

		if (cell->type == PMUX_CELL_TEXT)
			pmux_print_line(out, PMUX_DIM, "# %s : %s", title,
					pmux_cell_text(&table, cell));
		else if (cell->type == PMUX_CELL_COUNT)
			pmux_print_line(out, PMUX_DIM, "# %s : %" PRIu64, title, cell->number);
	}
	pmux_table_free(&table);
	for (size_t i = 0; i < file->events.count; i++) {
		const struct pmux_perf_event *event = file->events.list[i];

		pmux_print_line(out, PMUX_DIM, "# event : name = %s, %s = %" PRIu64, event->name,
				rate_name(event), (u64)event->attr.sample_period);
	}
	pmux_print_line(out, PMUX_DIM, "#");
}

json_t *pmux_header_json(const struct pmux_perf_file *file)
{
	struct pmux_table table = machine_table(file);
	json_t *rows = pmux_table_json(&table), *events = json_array();
	json_t *header = json_incref(json_array_get(rows, 0));

	json_decref(rows);
	pmux_table_free(&table);
	for (size_t i = 0; i < file->events.count; i++) {
		const struct pmux_perf_event *event = file->events.list[i];

		json_array_append_new(events,
				      json_pack("{so so}", "name", pmux_json_text(event->name),
						rate_name(event),
						pmux_json_count(event->attr.sample_period)));
	}
	json_object_set_new(header, "events", events);
	return header;
}
