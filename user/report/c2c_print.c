// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "report/c2c_print.h"
#include "report/quality.h"
#include "util/alloc.h"

#define VARIABLES_NAMED	4

static const struct kind {
	const char *key, *name, *advice;
	enum pmux_colour colour;
} kinds[] = {
	[PMUX_C2C_UNCLEAR] = {
		"unclear", "unclear",
		"No sample shows one thread writing what another uses. Record for longer, with stores.",
		PMUX_DIM,
	},
	[PMUX_C2C_FALSE] = {
		"false", "false sharing",
		"The threads use different bytes. Give each thread's data a cache line of its own.",
		PMUX_RED,
	},
	[PMUX_C2C_TRUE] = {
		"true", "true sharing",
		"The threads use the same bytes, so padding will not help. Write them less often.",
		PMUX_YELLOW,
	},
	[PMUX_C2C_BOTH] = {
		"both", "false and true sharing",
		"Some bytes are truly shared. Move the others to another cache line.",
		PMUX_MAGENTA,
	},
};

const char *pmux_c2c_advice(const struct pmux_c2c_line *line)
{
	if (line->threads == 1)
		return "Only one thread was seen to use it. If that thread moves between cores, pin it.";
	if (line->kind == PMUX_C2C_TRUE && line->for_lock)
		return "The threads contend for a lock, so padding will not help. Take it less often.";
	return kinds[line->kind].advice;
}

const char *pmux_c2c_caveat(const struct pmux_c2c *c2c)
{
	if (!c2c->loads && !c2c->stores)
		return "No load or store with an address was sampled; record with 'pmux mem record'.";
	if (!c2c->stores)
		return "No store was sampled, so false sharing cannot be told from true.";
	if (!c2c->loads)
		return "No load was sampled, so only stores that missed L1 show contention.";
	if (!c2c->sourced_loads)
		return "No load has a known data source, so L1 misses stand in for peer loads; see --midr and --sources.";
	return NULL;
}

static bool is_among(const char *name, const struct pmux_c2c_access * const *accesses, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (!strcmp(accesses[i]->variable, name))
			return true;
	return false;
}

/* The most contended variables, in their order in the line. */
static void variables_cell(struct pmux_table *table, const struct pmux_c2c_line *line)
{
	const struct pmux_c2c_access *named[VARIABLES_NAMED];
	struct pmux_buffer text = {};
	bool more = false;
	size_t count = 0;

	pmux_array_for_each(access, line->accesses, line->nr_accesses) {
		size_t at = count;

		if (!access->variable || is_among(access->variable, named, count))
			continue;
		more = count == VARIABLES_NAMED;
		if (more)
			break;
		for (count++; at && named[at - 1]->offset > access->offset; at--)
			named[at] = named[at - 1];
		named[at] = access;
	}
	for (size_t i = 0; i < count; i++) {
		pmux_buffer_puts(&text, i ? ", " : "");
		pmux_buffer_puts(&text, named[i]->variable);
	}
	pmux_buffer_puts(&text, more ? ", ..." : "");
	pmux_buffer_putc(&text, '\0');
	pmux_table_text(table, count ? text.data : NULL);
	free(text.data);
}

static void count_columns(struct pmux_table *table)
{
	pmux_table_column(table, "loads", "Loads");
	pmux_table_column(table, "stores", "Stores");
	pmux_table_column(table, "peer_loads", "From peer");
	pmux_table_column(table, "other_misses", "Other misses");
	pmux_table_column(table, "lat_mean", "Latency");
}

static void count_cells(struct pmux_table *table, const u64 *counts)
{
	u64 latency = counts[PMUX_C2C_LATENCY];

	pmux_table_count(table, counts[PMUX_C2C_LOADS]);
	pmux_table_count(table, counts[PMUX_C2C_STORES]);
	pmux_table_count(table, counts[PMUX_C2C_PEER_LOADS]);
	pmux_table_count(table, counts[PMUX_C2C_OTHER_MISSES]);
	pmux_table_real(table, latency ? (double)latency / (double)pmux_c2c_contended(counts) : NAN,
			0);
}

void pmux_c2c_lines_table(const struct pmux_c2c *c2c, struct pmux_table *table)
{
	pmux_table_column(table, "percent", "Share");
	pmux_table_column(table, "address", "Cache line");
	pmux_table_column(table, "physical", "Physical");
	pmux_table_column(table, "sharing", NULL);
	pmux_table_column(table, NULL, "Kind");
	pmux_table_column(table, "threads", "Threads");
	count_columns(table);
	pmux_table_column(table, "mapping", "Mapping");
	pmux_table_column(table, "variables", "Variables");
	for (size_t i = 0; i < c2c->count; i++) {
		const struct pmux_c2c_line *line = &c2c->lines[i];

		pmux_table_percent(table, line->counts[PMUX_C2C_PERIOD], c2c->period);
		pmux_table_address(table, line->address);
		if (line->physical)
			pmux_table_address(table, line->physical);
		else
			pmux_table_absent(table);
		pmux_table_text(table, kinds[line->kind].key);
		pmux_table_text(table, kinds[line->kind].name);
		pmux_table_colour(table, kinds[line->kind].colour);
		pmux_table_count(table, line->threads);
		count_cells(table, line->counts);
		pmux_table_text(table, line->mapping);
		variables_cell(table, line);
	}
}

static void id_cell(struct pmux_table *table, s64 id, bool known)
{
	if (known)
		pmux_table_id(table, id);
	else
		pmux_table_absent(table);
}

void pmux_c2c_accesses_table(const struct pmux_c2c_line *line, struct pmux_table *table)
{
	pmux_table_column(table, "offset", "Offset");
	pmux_table_column(table, "size", "Bytes");
	pmux_table_column(table, "variable", "Variable");
	pmux_table_column(table, "pid", NULL);
	pmux_table_column(table, "tid", "Thread");
	pmux_table_column(table, "cpu", "CPU");
	pmux_table_column(table, "comm", "Name");
	count_columns(table);
	pmux_table_column(table, "sym", "Function");
	pmux_table_column(table, "srcline", "Line");
	pmux_array_for_each(access, line->accesses, line->nr_accesses) {
		pmux_table_id(table, access->offset);
		id_cell(table, access->size, access->size);
		pmux_table_text(table, access->variable);
		id_cell(table, access->pid, access->pid >= 0);
		id_cell(table, access->tid, access->tid >= 0);
		id_cell(table, access->cpu, access->cpu >= 0);
		pmux_table_text(table, access->comm);
		count_cells(table, access->counts);
		pmux_table_function(table, access->function->name);
		pmux_table_text(table, access->source);
	}
}

static void print_line(const struct pmux_c2c_line *line, FILE *out)
{
	struct pmux_table accesses = { .indent = 2, .row_limit = PMUX_C2C_ACCESSES_SHOWN };

	fputc('\n', out);
	pmux_print_line(out, PMUX_BOLD, "Cache line 0x%" PRIx64 ": %s", line->address,
			kinds[line->kind].name);
	pmux_print_line(out, PMUX_PLAIN, "  %s", pmux_c2c_advice(line));
	pmux_c2c_accesses_table(line, &accesses);
	pmux_table_print(&accesses, out);
	pmux_table_free(&accesses);
}

static void print_text(const struct pmux_c2c *c2c, const struct pmux_table *lines, FILE *out)
{
	pmux_print_line(out, PMUX_BOLD, "%" PRIu64 " loads and %" PRIu64 " stores; %" PRIu64 " %s",
			c2c->loads, c2c->stores, c2c->peer_loads,
			"loads came from another core's cache");
	if (!c2c->count) {
		fputs("No contended cache line was found.\n", out);
		return;
	}
	fputc('\n', out);
	pmux_table_print(lines, out);
	if (c2c->unlisted)
		pmux_print_line(out, PMUX_DIM, "... and up to %zu more; --rows 0 lists all",
				c2c->unlisted);
	for (size_t i = 0; i < c2c->count; i++)
		print_line(&c2c->lines[i], out);
}

static void print_csv(const struct pmux_c2c *c2c, FILE *out)
{
	/* With no line there is still a header. */
	for (size_t i = 0; i < MAX(c2c->count, 1); i++) {
		static const struct pmux_c2c_line none;
		const struct pmux_c2c_line *line = c2c->count ? &c2c->lines[i] : &none;
		struct pmux_table first = {}, accesses = {};

		pmux_table_column(&first, "address", NULL);
		pmux_table_column(&first, "sharing", NULL);
		pmux_table_address(&first, line->address);
		pmux_table_text(&first, kinds[line->kind].key);
		pmux_c2c_accesses_table(line, &accesses);
		pmux_table_print_csv_after(&first, &accesses, !i, out);
		pmux_table_free(&first);
		pmux_table_free(&accesses);
	}
}

static json_t *lines_json(const struct pmux_c2c *c2c, const struct pmux_table *lines)
{
	json_t *array = pmux_table_json(lines);

	for (size_t i = 0; i < c2c->count; i++) {
		struct pmux_table accesses = {};

		pmux_c2c_accesses_table(&c2c->lines[i], &accesses);
		json_object_set_new(json_array_get(array, i), "uses", pmux_table_json(&accesses));
		pmux_table_free(&accesses);
	}
	return array;
}

void pmux_c2c_print(struct pmux_recording *recording, const struct pmux_c2c *c2c,
		    enum pmux_format format, FILE *out)
{
	struct pmux_table lines = {};

	pmux_c2c_lines_table(c2c, &lines);
	if (format == PMUX_FORMAT_JSON) {
		pmux_json_print(json_pack("{so,so,so,so,so}",
					  "loads", pmux_json_count(c2c->loads),
					  "stores", pmux_json_count(c2c->stores),
					  "peer_loads", pmux_json_count(c2c->peer_loads),
					  "lines", lines_json(c2c, &lines),
					  "quality", pmux_quality_json(recording)), out);
	} else if (format == PMUX_FORMAT_CSV) {
		print_csv(c2c, out);
		pmux_quality_warn(recording);
	} else {
		print_text(c2c, &lines, out);
		fputc('\n', out);
		pmux_quality_print(recording, out);
	}
	pmux_table_free(&lines);
}
