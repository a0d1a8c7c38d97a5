// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "report/annotate_table.h"
#include "symbols/disassemble.h"
#include "symbols/source_text.h"
#include "symbols/srcline.h"
#include "util/alloc.h"
#include "util/compare.h"
#include "util/function_name.h"

#define INLINE_DEPTH_MAX	32
#define SHORT_FUNCTION		64	/* instructions; it is never abridged */
#define CONTEXT			3	/* instructions kept on each side of a sampled one */

/* Where code came from. With no debug information, all is NULL or 0. */
struct origin {
	struct pmux_source_frame frame;
	char *inlined;		/* "inner, inlined at a.h:3 in outer, inlined at b.c:9" */
};

struct line {
	struct origin origin;
	struct pmux_insn_stat stat;
};

static const struct rate {
	const char *key, *title;
	enum pmux_insn_stat_part part, whole;
} rates[] = {
	{ "l1_miss_percent", "L1 miss", PMUX_INSN_L1_MISSES, PMUX_INSN_ACCESSES },
	{ "llc_miss_percent", "LLC miss", PMUX_INSN_LLC_MISSES, PMUX_INSN_ACCESSES },
	{ "tlb_miss_percent", "TLB miss", PMUX_INSN_TLB_MISSES, PMUX_INSN_ACCESSES },
	{ "mispredict_percent", "Mispredict", PMUX_INSN_MISPREDICTED, PMUX_INSN_BRANCHES },
};

void pmux_insn_stat_columns(struct pmux_table *table)
{
	pmux_table_column(table, "percent", "Share");
	pmux_table_column(table, "samples", "Samples");
	pmux_table_column(table, "lat_mean", "Latency (cycles)");
	for (size_t i = 0; i < ARRAY_SIZE(rates); i++)
		pmux_table_column(table, rates[i].key, rates[i].title);
}

void pmux_insn_stat_cells(struct pmux_table *table, const struct pmux_insn_stat *stat,
			  u64 all_period)
{
	static const struct pmux_insn_stat nothing;
	const u64 *of = (stat ?: &nothing)->of;
	u64 timed = of[PMUX_INSN_TIMED];

	pmux_table_percent(table, of[PMUX_INSN_PERIOD], stat ? all_period : 0);
	if (stat)
		pmux_table_count(table, of[PMUX_INSN_SAMPLES]);
	else
		pmux_table_absent(table);
	pmux_table_real(table, timed ? (double)of[PMUX_INSN_LATENCY] / (double)timed : NAN, 1);
	for (size_t i = 0; i < ARRAY_SIZE(rates); i++) {
		pmux_table_percent(table, of[rates[i].part], of[rates[i].whole]);
		if (!of[rates[i].part])
			pmux_table_colour(table, PMUX_DIM);
	}
}

static struct origin origin_of(struct pmux_dso *dso, u64 offset, bool readable)
{
	struct pmux_source_frame frames[INLINE_DEPTH_MAX] = {};
	size_t count = pmux_dso_source(dso, offset, frames, ARRAY_SIZE(frames));
	struct pmux_buffer text = {};

	for (size_t i = 1; i < count; i++) {
		char *name = pmux_name_shorten(frames[i - 1].function ?: "?",
					       readable ? PMUX_WIDEST_COLUMN : SIZE_MAX, NULL);

		pmux_buffer_puts(&text, i > 1 ? " in " : "");
		pmux_buffer_puts(&text, name);
		free(name);
		pmux_buffer_puts(&text, ", inlined at ");
		pmux_buffer_puts(&text, basename(frames[i].file ?: "?"));
		pmux_buffer_putc(&text, ':');
		pmux_buffer_decimal(&text, frames[i].line);
	}
	if (text.length)
		pmux_buffer_putc(&text, '\0');
	return (struct origin){ frames[0], text.data };
}

static int compare_origins(const struct origin *a, const struct origin *b)
{
	return strcmp(a->frame.file ?: "", b->frame.file ?: "") ?:
	       pmux_compare(a->frame.line, b->frame.line) ?:
	       strcmp(a->inlined ?: "", b->inlined ?: "");
}

static int compare_lines(const void *left, const void *right)
{
	return compare_origins(&((const struct line *)left)->origin,
			       &((const struct line *)right)->origin);
}

static int compare_line_periods(const void *left, const void *right)
{
	const struct line *a = left, *b = right;

	return pmux_compare(b->stat.of[PMUX_INSN_PERIOD], a->stat.of[PMUX_INSN_PERIOD]) ?:
	       compare_lines(a, b);
}

static void origin_columns(struct pmux_table *table)
{
	pmux_table_column(table, "file", NULL);
	pmux_table_column(table, "line", NULL);
	pmux_table_column(table, "inlined", NULL);
}

static void origin_cells(struct pmux_table *table, const struct origin *origin)
{
	pmux_table_text(table, origin->frame.file);
	if (origin->frame.line)
		pmux_table_id(table, origin->frame.line);
	else
		pmux_table_absent(table);
	pmux_table_text(table, origin->inlined);
}

static void location_cell(struct pmux_table *table, const struct origin *origin)
{
	if (origin->frame.file)
		pmux_table_textf(table, "%s:%u", basename(origin->frame.file), origin->frame.line);
	else
		pmux_table_text(table, PMUX_UNKNOWN);
}

/* The line's text, and for people how it was inlined. */
static void source_cell(struct pmux_table *table, struct pmux_dso *dso,
			const struct origin *origin, bool readable)
{
	const char *text = pmux_dso_source_text(dso, &origin->frame);

	if (readable && origin->inlined)
		pmux_table_textf(table, "%s%s[%s]", text ?: "", text ? "  " : "", origin->inlined);
	else
		pmux_table_text(table, text);
}

/* Returns how many lines there are. */
static size_t gather_lines(const struct pmux_insn_hist *hist, bool readable, struct line *lines)
{
	size_t kept = 0;

	for (size_t i = 0; i < hist->nr_entries; i++) {
		lines[i].origin = origin_of(hist->function->dso, hist->entries[i].offset, readable);
		lines[i].stat = hist->entries[i].stat;
	}
	qsort(lines, hist->nr_entries, sizeof(*lines), compare_lines);
	for (size_t i = 0; i < hist->nr_entries; i++) {
		if (kept && !compare_lines(&lines[kept - 1], &lines[i])) {
			pmux_insn_stat_add_to_line(&lines[kept - 1].stat, &lines[i].stat);
			free(lines[i].origin.inlined);
		} else {
			lines[kept++] = lines[i];
		}
	}
	qsort(lines, kept, sizeof(*lines), compare_line_periods);
	return kept;
}

void pmux_annotate_lines(struct pmux_annotation *annotation, const struct pmux_insn_hist *hist)
{
	struct line *lines = pmux_calloc(hist->nr_entries, sizeof(*lines));
	struct pmux_table *table = &annotation->lines;
	size_t count = gather_lines(hist, annotation->readable, lines);

	pmux_insn_stat_columns(table);
	origin_columns(table);
	pmux_table_column(table, NULL, "Line");
	pmux_table_column(table, "source", "Source");
	for (size_t i = 0; i < count; i++) {
		const struct origin *origin = &lines[i].origin;

		/* One row of nothing but "[unknown]" would say nothing. */
		if (count == 1 && !origin->frame.file)
			break;
		pmux_insn_stat_cells(table, &lines[i].stat, hist->stat.of[PMUX_INSN_PERIOD]);
		origin_cells(table, origin);
		location_cell(table, origin);
		source_cell(table, hist->function->dso, origin, annotation->readable);
		free(origin->inlined);
	}
	free(lines);
}

struct row {
	u64 offset;
	const char *text;
	struct pmux_insn_stat stat;
};

/* Lay the samples on the instructions. One that fits none gets a row with no text. */
static size_t gather_rows(const struct pmux_insn_hist *hist, const struct pmux_listing *listing,
			  struct row *rows)
{
	const struct pmux_insn_entry *entry = hist->entries, *end = entry + hist->nr_entries;
	size_t count = 0, next = 0;

	while (entry < end || next < listing->count) {
		u64 sampled = entry < end ? entry->offset : UINT64_MAX;
		struct row *row = &rows[count++];

		row->offset = sampled;
		if (next < listing->count && listing->instructions[next].offset <= sampled) {
			row->offset = listing->instructions[next].offset;
			row->text = listing->instructions[next++].text;
		}
		if (entry < end && row->offset == sampled)
			row->stat = entry++->stat;
	}
	return count;
}

static bool is_near_a_sample(const struct row *rows, size_t count, size_t index)
{
	for (size_t i = index - MIN(index, CONTEXT); i < MIN(count, index + CONTEXT + 1); i++)
		if (rows[i].stat.of[PMUX_INSN_SAMPLES])
			return true;
	return false;
}

void pmux_annotate_begin_remark(struct pmux_table *table)
{
	for (size_t i = 1; i < table->nr_columns; i++)
		pmux_table_absent(table);
}

static void add_source_remark(struct pmux_table *table, struct pmux_dso *dso,
			      const struct origin *origin)
{
	const char *text = pmux_dso_source_text(dso, &origin->frame);

	pmux_annotate_begin_remark(table);
	pmux_table_textf(table, "// %s:%u%s%s%s%s%s", basename(origin->frame.file),
			 origin->frame.line, text ? "  " : "", text ?: "",
			 origin->inlined ? "  [" : "", origin->inlined ?: "",
			 origin->inlined ? "]" : "");
	pmux_table_colour(table, PMUX_GREEN);
}

static void add_gap_remark(struct pmux_table *table, size_t skipped)
{
	if (!skipped)
		return;
	pmux_annotate_begin_remark(table);
	pmux_table_textf(table, "... %zu with no samples", skipped);
	pmux_table_colour(table, PMUX_DIM);
}

static void add_instruction(struct pmux_annotation *annotation, const struct pmux_insn_hist *hist,
			    const struct row *row, struct origin *previous)
{
	bool blank = annotation->readable && !row->stat.of[PMUX_INSN_SAMPLES];
	struct pmux_dso *dso = hist->function->dso;
	struct origin origin = origin_of(dso, row->offset, annotation->readable);
	struct pmux_table *table = &annotation->instructions;
	u64 address = pmux_dso_address(dso, row->offset);

	if (annotation->readable && origin.frame.file && compare_origins(&origin, previous))
		add_source_remark(table, dso, &origin);
	pmux_insn_stat_cells(table, blank ? NULL : &row->stat, hist->stat.of[PMUX_INSN_PERIOD]);
	origin_cells(table, &origin);
	pmux_table_address(table, address);
	pmux_table_count(table, address - hist->function->symbol->start);
	pmux_table_text(table, row->text);
	free(previous->inlined);
	*previous = origin;
}

void pmux_annotate_instructions(struct pmux_annotation *annotation,
				const struct pmux_insn_hist *hist)
{
	struct pmux_listing listing = pmux_dso_disassemble(hist->function->dso,
							   hist->function->symbol);
	struct row *rows = pmux_calloc(listing.count + hist->nr_entries, sizeof(*rows));
	size_t count = gather_rows(hist, &listing, rows), skipped = 0;
	struct pmux_table *table = &annotation->instructions;
	struct origin previous = {};

	pmux_insn_stat_columns(table);
	origin_columns(table);
	pmux_table_column(table, "address", "Address");
	pmux_table_column(table, "offset", NULL);
	pmux_table_column(table, "instruction", "Instruction");
	for (size_t i = 0; i < count; i++) {
		if (annotation->abridged && count > SHORT_FUNCTION &&
		    !is_near_a_sample(rows, count, i)) {
			skipped++;
			continue;
		}
		add_gap_remark(table, skipped);
		skipped = 0;
		add_instruction(annotation, hist, &rows[i], &previous);
	}
	add_gap_remark(table, skipped);
	annotation->no_code = listing.failure ? pmux_strdup(listing.failure) : NULL;
	free(previous.inlined);
	free(rows);
	pmux_listing_free(&listing);
}

void pmux_annotation_free(struct pmux_annotation *annotation)
{
	pmux_table_free(&annotation->lines);
	pmux_table_free(&annotation->instructions);
	free(annotation->no_code);
}
