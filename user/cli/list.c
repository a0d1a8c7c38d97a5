// SPDX-License-Identifier: GPL-2.0-only
/* pmux list: the events, metrics and groups of each type of core, and the uncore's. */
#include <stdlib.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/lookup_options.h"
#include "events/core_types.h"
#include "events/formula.h"
#include "events/names.h"
#include "output/table.h"
#include "uncore/list.h"
#include "uncore/metrics.h"
#include "util/alloc.h"
#include "util/message.h"

struct listing {
	const struct pmux_lookup_options *options;
	const struct pmux_core_type *core_type;
	struct pmux_table table;
};

static bool is_wanted(const struct listing *listing, const char *name)
{
	return pmux_list_matches(listing->options->words, name);
}

static enum pmux_support event_support(const struct pmux_core_type *core_type, const char *name,
				       struct pmux_event *event)
{
	*event = (struct pmux_event){};
	if (pmux_event_resolve(name, core_type->core, event))
		return PMUX_UNSUPPORTED;
	if (event->kind != PMUX_EVENT_PMU)
		return PMUX_SUPPORTED;
	pmux_event_adapt(event, core_type->pmceid);
	return pmux_core_type_support(core_type, event);
}

static bool has_metric(const struct pmux_core_type *core_type,
		       const struct pmux_metric_info *metric)
{
	struct pmux_formula formula;
	bool has = !pmux_formula_parse(metric->formula, &formula);
	struct pmux_event event;

	for (size_t i = 0; has && i < formula.nr_events; i++)
		has = event_support(core_type, formula.events[i], &event) != PMUX_UNSUPPORTED;
	pmux_formula_free(&formula);
	return has;
}

/* A column that the text has only with -v. */
static void detail_column(struct listing *listing, const char *key, const char *title)
{
	pmux_table_column(&listing->table, key, listing->options->verbose ? title : NULL);
}

static void add_event(struct listing *listing, const char *name, const char *type,
		      const char *summary)
{
	struct pmux_event event;
	enum pmux_support support = event_support(listing->core_type, name, &event);

	if (support == PMUX_UNSUPPORTED || !is_wanted(listing, name))
		return;
	pmux_table_text(&listing->table, name);
	if (event.kind == PMUX_EVENT_PMU)
		pmux_table_address(&listing->table, event.code);
	else
		pmux_table_absent(&listing->table);
	pmux_table_text(&listing->table, type);
	pmux_table_text(&listing->table, summary);
	pmux_table_text(&listing->table,
			support == PMUX_SUPPORTED ||
			!listing->core_type->probed ? NULL : "may be absent");
}

/* PMCEID can promise events that no table names. */
static void add_unnamed_events(struct listing *listing)
{
	for (u32 code = 0x4000; listing->core_type->probed && code < 0x4040; code++) {
		char name[16];

		snprintf(name, sizeof(name), "r%x", code);
		if (!pmux_core_event_by_code(listing->core_type->core, code))
			add_event(listing, name, "raw", "Known only from PMCEID");
	}
}

static void add_alias(struct listing *listing, const struct pmux_alias *alias)
{
	const struct pmux_event_info *info;
	struct pmux_event event;

	event_support(listing->core_type, alias->name, &event);
	info = pmux_core_event_by_code(listing->core_type->core, event.code);
	if (!alias->event)
		add_event(listing, alias->name, "software", alias->summary);
	else if (info)
		add_event(listing, alias->name, "generic", info->summary);
}

static void list_events(struct listing *listing)
{
	const struct pmux_core *core = listing->core_type->core;
	struct pmux_table *table = &listing->table;

	pmux_table_column(table, "name", "Event");
	detail_column(listing, "code", "Number");
	detail_column(listing, "type", "Type");
	pmux_table_column(table, "description", "Counts");
	pmux_table_column(table, "note", "Note");
	for (size_t i = 0; i < core->nr_events; i++)
		add_event(listing, core->events[i].name, core->events[i].uncore ? "uncore" : "core",
			  core->events[i].summary);
	add_unnamed_events(listing);
	for (const struct pmux_alias *alias = pmux_aliases; alias->name; alias++)
		add_alias(listing, alias);
	if (!listing->core_type->has_spe || !is_wanted(listing, "arm_spe_0//"))
		return;
	pmux_table_text(table, "arm_spe_0//");
	pmux_table_absent(table);
	pmux_table_text(table, "spe");
	pmux_table_text(table, "Sampled operations, for pmux record");
	pmux_table_absent(table);
}

static void list_metrics(struct listing *listing)
{
	const struct pmux_core *core = listing->core_type->core;
	struct pmux_table *table = &listing->table;

	pmux_table_column(table, "name", "Metric");
	pmux_table_column(table, "unit", "Unit");
	detail_column(listing, "formula", "Formula");
	pmux_table_column(table, "description", listing->options->verbose ? NULL : "Meaning");
	for (size_t i = 0; i < core->nr_metrics; i++) {
		const struct pmux_metric_info *metric = &core->metrics[i];

		if (!is_wanted(listing, metric->name) || !has_metric(listing->core_type, metric))
			continue;
		pmux_table_text(table, metric->name);
		pmux_table_text(table, metric->unit);
		pmux_table_text(table, metric->formula);
		pmux_table_text(table, metric->summary);
	}
}

static bool has_group(const struct pmux_core_type *core_type, const struct pmux_group_info *group)
{
	char name[PMUX_MAX_NAME + 1];

	for (const char *list = group->metrics; pmux_list_next(&list, name);)
		if (has_metric(core_type, pmux_core_metric(core_type->core, name)))
			return true;
	return false;
}

static void list_groups(struct listing *listing)
{
	const struct pmux_core *core = listing->core_type->core;
	struct pmux_table *table = &listing->table;

	pmux_table_column(table, "name", "Group");
	pmux_table_column(table, "description", "About");
	detail_column(listing, "metrics", "Metrics");
	for (size_t i = 0; i < core->nr_groups; i++) {
		const struct pmux_group_info *group = &core->groups[i];

		if (!is_wanted(listing, group->name) || !has_group(listing->core_type, group))
			continue;
		pmux_table_text(table, group->name);
		pmux_table_text(table, group->summary);
		pmux_table_text(table, group->metrics);
	}
}

static void print_heading(const struct pmux_core_type *core_type, const char *cpus)
{
	if (core_type->probed)
		pmux_print_line(stdout, PMUX_BOLD, "%s (MIDR %#" PRIx64 "), CPUs %s: %u counters",
				core_type->core->name, core_type->midr, cpus,
				core_type->nr_counters);
	else
		pmux_print_line(stdout, PMUX_BOLD, "%s, from its table; the hardware was not asked",
				core_type->core->name);
}

/* Print one type of core, or add it to @json. Returns the number of rows. */
static size_t list_core_type(const struct pmux_lookup_options *options,
			     const struct pmux_core_type *core_type, json_t *json)
{
	static const struct {
		const char *key;
		void (*fill)(struct listing *listing);
	} sections[] = {
		{ "events", list_events }, { "metrics", list_metrics }, { "groups", list_groups },
	};
	char *cpus = pmux_cpus_format(&core_type->cpus);
	size_t rows = 0;

	json_object_set_new(json, "core", pmux_json_text(core_type->core->name));
	json_object_set_new(json, "cpus",
			    pmux_cpus_count(&core_type->cpus) ? json_string(cpus) : NULL);
	for (size_t i = 0; i < ARRAY_SIZE(sections); i++) {
		struct listing listing = { .options = options, .core_type = core_type };

		sections[i].fill(&listing);
		if (options->json) {
			json_object_set_new(json, sections[i].key, pmux_table_json(&listing.table));
		} else if (pmux_table_rows(&listing.table)) {
			if (!rows)
				print_heading(core_type, cpus);
			putchar('\n');
			pmux_table_print(&listing.table, stdout);
		}
		rows += pmux_table_rows(&listing.table);
		pmux_table_free(&listing.table);
	}
	free(cpus);
	return rows;
}

static void print_uncore(const struct pmux_uncore_listing *listing, bool follows)
{
	const struct pmux_table *tables[] = { &listing->pmus, &listing->events, &listing->absent };
	bool started = false;

	for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
		if (!pmux_table_rows(tables[i]))
			continue;
		if (!started && follows)
			putchar('\n');
		if (!started)
			pmux_print_line(stdout, PMUX_BOLD, "Uncore PMUs, which count for the whole machine");
		started = true;
		putchar('\n');
		pmux_table_print(tables[i], stdout);
	}
}

/*
 * Print the uncore, or add it to @json. Returns the number of rows that can be counted, and sets
 * @absent if a pattern asks for a unit that has no PMU here.
 */
static size_t list_uncore(const struct pmux_lookup_options *options, const struct pmux_pmus *pmus,
			  bool follows, json_t *json, bool *absent)
{
	struct pmux_uncore_listing listing = {
		.patterns = options->words,
		.each_instance = options->json || options->verbose,
	};
	size_t rows;

	pmux_uncore_list(&listing, pmus);
	if (options->json) {
		json_t *events = pmux_table_json(&listing.events);

		json_array_extend(json_object_get(json, "events"), events);
		json_decref(events);
		json_object_set_new(json, "pmus", pmux_table_json(&listing.pmus));
		json_object_set_new(json, "absent", pmux_table_json(&listing.absent));
	} else {
		print_uncore(&listing, follows);
	}
	rows = pmux_table_rows(&listing.pmus) + pmux_table_rows(&listing.events);
	*absent = pmux_table_rows(&listing.absent);
	pmux_table_free(&listing.pmus);
	pmux_table_free(&listing.events);
	pmux_table_free(&listing.absent);
	return rows;
}

static int list_all(const struct pmux_lookup_options *options,
		    const struct pmux_core_types *core_types, const struct pmux_pmus *pmus)
{
	struct pmux_suggest suggest = { .typed = *options->words };
	json_t *root = json_object(), *others = json_array();
	bool absent = false;
	size_t rows = list_core_type(options, core_types->types, root);

	for (size_t i = 1; i < core_types->nr_types; i++) {
		json_t *other = json_object();

		if (rows && !options->json)
			putchar('\n');
		rows += list_core_type(options, &core_types->types[i], other);
		json_array_append_new(others, other);
		json_object_set(root, "other_cores", others);
	}
	json_decref(others);
	if (!options->core)
		rows += list_uncore(options, pmus, rows, root, &absent);
	if (options->json)
		pmux_json_print(root, stdout);
	else
		json_decref(root);
	if (rows)
		return EXIT_SUCCESS;
	fflush(stdout);
	if (absent) {
		pmux_error("this machine has no PMU for '%s'", suggest.typed);
		return EXIT_FAILURE;
	}
	pmux_event_suggest(core_types->types->core, &suggest);
	pmux_metric_suggest(core_types->types->core, &suggest);
	pmux_pmus_have_event(pmus, suggest.typed, &suggest);
	pmux_error("nothing that this core (%s) has matches '%s'.%s", core_types->types->core->name,
		   suggest.typed, pmux_suggest_text(&suggest));
	return EXIT_FAILURE;
}

int pmux_list_main(int argc, char **argv)
{
	static const char usage[] = "pmux list [OPTIONS] [PATTERN ...]\n\n"
		"List this machine's events, metrics, groups and uncore PMUs. A pattern is part\n"
		"of a name, or a glob.\n\n"
		"  -v, --verbose         add numbers, formulas, members of groups and instances";
	struct pmux_lookup_options options = {};
	struct pmux_core_types core_types = {};
	struct pmux_pmus pmus = {};
	int status = EXIT_FAILURE;

	if (pmux_lookup_options_parse(&options, usage, argc, argv))
		return PMUX_EXIT_USAGE;
	if (options.help)
		return EXIT_SUCCESS;
	if (!options.core)
		pmus = pmux_pmus_scan();
	if (!pmux_lookup_core_types(&core_types, options.core, options.telemetry)) {
		pmux_uncore_metrics_add(&core_types, &pmus, false);
		status = list_all(&options, &core_types, &pmus);
	}
	pmux_pmus_free(&pmus);
	pmux_core_types_free(&core_types);
	return status;
}
