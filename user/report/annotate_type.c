// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>

#include "hist/c2c.h"
#include "profile/resolve_data.h"
#include "report/annotate.h"
#include "report/annotate_table.h"
#include "report/annotate_type.h"
#include "report/quality.h"
#include "util/alloc.h"
#include "util/message.h"
#include "util/suggest.h"

/* With fewer of its objects at the start of a cache line, a type's drawing gets a caveat. */
#define ALIGNED_PERCENT	90

enum closeness { NO_MATCH, IN_ANY_CASE, IN_PART, WHOLE };

static const char *without_keyword(const char *name)
{
	static const char *const keywords[] = { "struct ", "class " };

	for (size_t i = 0; i < ARRAY_SIZE(keywords); i++)
		if (!strncasecmp(name, keywords[i], strlen(keywords[i])))
			return name + strlen(keywords[i]);
	return name;
}

/* A name may leave out its outer scopes, and the arguments of its template. */
static enum closeness closeness_of(struct pmux_recording *recording,
				   const struct pmux_type_hist *hist, const char *typed)
{
	const char *name = without_keyword(hist->name), *wanted = without_keyword(typed);
	size_t length = strlen(wanted);
	int depth = 0;

	if (!strcmp(name, wanted) || pmux_type_has_alias(recording, hist->type, wanted))
		return WHOLE;
	for (const char *at = name; *at; at++) {
		depth += (*at == '<') - (*at == '>');
		if (depth || (at != name && at[-1] != ':') || strncasecmp(at, wanted, length) != 0)
			continue;
		if (!at[length] || (at[length] == '<' && strchr(at, '\0')[-1] == '>'))
			return strncmp(at, wanted, length) ? IN_ANY_CASE : IN_PART;
	}
	return NO_MATCH;
}

static int choose_by_name(struct pmux_recording *recording, const struct pmux_type_hists *all,
			  const char *typed, bool *chosen)
{
	struct pmux_suggest suggest = { .typed = without_keyword(typed) };
	enum closeness closest = NO_MATCH;

	pmux_array_for_each(hist, all->types, all->count) {
		closest = MAX(closest, closeness_of(recording, hist, typed));
		pmux_suggest_offer(&suggest, without_keyword(hist->name));
	}
	if (closest == NO_MATCH)
		return pmux_fail(ENOENT, "no struct or class named '%s' has samples.%s\n  %s", typed,
				 pmux_suggest_text(&suggest),
				 "'pmux mem report --sort type' lists the types that do.");
	for (size_t i = 0; i < all->count; i++)
		chosen[i] |= closeness_of(recording, &all->types[i], typed) == closest;
	return 0;
}

static int choose(struct pmux_recording *recording, const struct pmux_type_hists *all,
		  const struct pmux_annotate_type_options *options, bool *chosen)
{
	size_t limit = options->types ?: options->nr_names ? SIZE_MAX : PMUX_ANNOTATE_FUNCTIONS;
	size_t taken = 0;
	int ret = 0;

	if (!all->count)
		return pmux_fail(ENODATA, "no sampled load or store is known to touch a struct.\n  %s",
				 "Build the program with -g, and record it with 'pmux mem record'.");
	for (size_t i = 0; i < options->nr_names; i++)
		ret = choose_by_name(recording, all, options->names[i], chosen) ?: ret;
	for (size_t i = 0; i < all->count; i++) {
		if (i && all->types[i].event != all->types[i - 1].event)
			taken = 0;
		chosen[i] = (chosen[i] || !options->nr_names) && taken++ < limit;
	}
	return ret;
}

static void add_line_remark(struct pmux_table *table, u64 line)
{
	pmux_annotate_begin_remark(table);
	pmux_table_textf(table, "// cache line %" PRIu64, line);
	pmux_table_colour(table, PMUX_GREEN);
}

/* The member as people read it. */
static void member_cell(struct pmux_table *table, const struct pmux_member_row *row)
{
	u64 first = row->offset / PMUX_CACHE_LINE_BYTES;
	u64 last = (row->offset + MAX(row->size, 1) - 1) / PMUX_CACHE_LINE_BYTES;
	char runs[48] = "";

	if (last != first)
		snprintf(runs, sizeof(runs), "  // runs into line %" PRIu64, last);
	pmux_table_textf(table, "%s%s%.0u%s", row->name ?: "(hole)", row->bits ? ":" : "", row->bits,
			 runs);
	if (!row->name)
		pmux_table_colour(table, PMUX_YELLOW);
}

static void count_if(struct pmux_table *table, bool shown, u64 count)
{
	if (shown)
		pmux_table_count(table, count);
	else
		pmux_table_absent(table);
}

void pmux_type_members_table(const struct pmux_type_hist *hist, bool readable,
			     struct pmux_table *table)
{
	static const char *const columns[][2] = {
		{ "stores", "Stores" }, { "l1_misses", NULL }, { "cache_line", NULL },
		{ "offset", "Offset" }, { "size", "Bytes" }, { "bits", NULL }, { "hole", NULL },
		{ "field_type", "Type" }, { "field", NULL }, { NULL, "Member" },
	};
	u64 line = UINT64_MAX;

	pmux_insn_stat_columns(table);
	for (size_t i = 0; i < ARRAY_SIZE(columns); i++)
		pmux_table_column(table, columns[i][0], columns[i][1]);
	pmux_array_for_each(row, hist->rows, hist->nr_rows) {
		bool has_figures = row->name && (!readable || row->stat.of[PMUX_INSN_SAMPLES]);

		if (readable && row->offset / PMUX_CACHE_LINE_BYTES != line)
			add_line_remark(table, row->offset / PMUX_CACHE_LINE_BYTES);
		line = row->offset / PMUX_CACHE_LINE_BYTES;
		pmux_insn_stat_cells(table, has_figures ? &row->stat : NULL,
				     hist->stat.of[PMUX_INSN_PERIOD]);
		count_if(table, has_figures, row->stores);
		count_if(table, has_figures, row->stat.of[PMUX_INSN_L1_MISSES]);
		pmux_table_id(table, (s64)line);
		pmux_table_id(table, (s64)row->offset);
		pmux_table_count(table, row->size);
		count_if(table, row->bits, row->bits);
		pmux_table_bool(table, !row->name);
		pmux_table_function(table, row->type_name);
		pmux_table_text(table, row->name);
		member_cell(table, row);
	}
}

static u64 hole_bytes(const struct pmux_type_hist *hist)
{
	u64 bytes = 0;

	pmux_array_for_each(row, hist->rows, hist->nr_rows)
		bytes += row->name ? 0 : row->size;
	return bytes;
}

static double share_of(const struct pmux_type_hist *hist)
{
	return 100.0 * (double)hist->stat.of[PMUX_INSN_PERIOD] / (double)hist->event_period;
}

static double aligned_percent(const struct pmux_type_hist *hist)
{
	return 100.0 * (double)hist->line_aligned / (double)hist->placed;
}

static void print_type(const struct pmux_type_hist *hist, FILE *out)
{
	u64 samples = hist->stat.of[PMUX_INSN_SAMPLES];
	struct pmux_table table = {};

	pmux_print_line(out, PMUX_BOLD, "%s: %" PRIu64 " sample%s, %.2f%% of the loads and stores of %s",
			hist->name, samples, samples == 1 ? "" : "s", share_of(hist), hist->event->name);
	pmux_print_line(out, PMUX_PLAIN, "Size %" PRIu64 ", with %" PRIu64 " in holes", hist->size,
			hole_bytes(hist));
	fputc('\n', out);
	pmux_type_members_table(hist, true, &table);
	pmux_table_print(&table, out);
	pmux_table_free(&table);
	if (hist->unresolved)
		pmux_print_line(out, PMUX_DIM, "The member is unknown for %" PRIu64 " of the samples.",
				hist->unresolved);
	if (hist->placed && aligned_percent(hist) < ALIGNED_PERCENT)
		pmux_print_line(out, PMUX_DIM,
				"The lines are those of an object that starts one, as %.0f%% of those sampled did.",
				aligned_percent(hist));
}

static void print_csv(const struct pmux_type_hist *hist, bool header, FILE *out)
{
	struct pmux_table first = {}, members = {};

	pmux_table_column(&first, "event", NULL);
	pmux_table_column(&first, "type", NULL);
	pmux_table_text(&first, hist->event->name);
	pmux_table_text(&first, hist->name);
	pmux_type_members_table(hist, false, &members);
	pmux_table_print_csv_after(&first, &members, header, out);
	pmux_table_free(&first);
	pmux_table_free(&members);
}

static json_t *type_json(const struct pmux_type_hist *hist)
{
	struct pmux_table members = {};
	json_t *json;

	pmux_type_members_table(hist, false, &members);
	json = json_pack("{so,so,so,so,so,so,sf,so,so*,so}",
			 "event", pmux_json_text(hist->event->name),
			 "type", pmux_json_text(hist->name),
			 "size", pmux_json_count(hist->size),
			 "hole_bytes", pmux_json_count(hole_bytes(hist)),
			 "samples", pmux_json_count(hist->stat.of[PMUX_INSN_SAMPLES]),
			 "period", pmux_json_count(hist->stat.of[PMUX_INSN_PERIOD]),
			 "percent", share_of(hist),
			 "unknown_field", pmux_json_count(hist->unresolved),
			 "line_aligned_percent", hist->placed ? json_real(aligned_percent(hist)) : NULL,
			 "members", pmux_table_json(&members));
	pmux_table_free(&members);
	return json;
}

int pmux_annotate_types(struct pmux_recording *recording,
			const struct pmux_annotate_type_options *options, FILE *out)
{
	struct pmux_type_hists all = pmux_type_hists_build(recording);
	bool *chosen = pmux_calloc(all.count, sizeof(*chosen));
	int ret = choose(recording, &all, options, chosen);
	json_t *types = json_array();

	for (size_t i = 0, printed = 0; !ret && i < all.count; i++) {
		if (!chosen[i])
			continue;
		if (options->format == PMUX_FORMAT_JSON) {
			json_array_append_new(types, type_json(&all.types[i]));
		} else if (options->format == PMUX_FORMAT_CSV) {
			print_csv(&all.types[i], !printed++, out);
		} else {
			fputs(printed++ ? "\n" : "", out);
			print_type(&all.types[i], out);
		}
	}
	if (!ret && options->format == PMUX_FORMAT_JSON)
		pmux_json_print(json_pack("{sO,so}", "types", types,
					  "quality", pmux_quality_json(recording)), out);
	json_decref(types);
	free(chosen);
	pmux_type_hists_free(&all);
	return ret;
}
