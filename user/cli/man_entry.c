// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "cli/man_entry.h"
#include "events/formula.h"
#include "events/names.h"
#include "output/table.h"

static json_t *entry_new(const struct pmux_core *core, const char *type, const char *name,
			 const char *summary)
{
	return json_pack("{s:o, s:s, s:o, s:o}", "name", pmux_json_text(name), "type", type,
			 "core", pmux_json_text(core->name),
			 "description", pmux_json_text(summary));
}

/* Add to the array at @key, which is left out while it is empty. */
static void refer(json_t *entry, const char *key, const char *name, const char *summary)
{
	if (!json_object_get(entry, key))
		json_object_set_new(entry, key, json_array());
	json_array_append_new(json_object_get(entry, key),
			      json_pack("{s:o, s:o*}", "name", pmux_json_text(name),
					"description", pmux_json_text(summary)));
}

static void refer_by_name(json_t *entry, const char *key, const struct pmux_core *core,
			  const char *name)
{
	const struct pmux_metric_info *metric = pmux_core_metric(core, name);
	const struct pmux_group_info *group = pmux_core_group(core, name);
	const struct pmux_event_info *event = pmux_core_event(core, name);

	if (event)
		refer(entry, key, name, event->summary);
	else if (metric)
		refer(entry, key, name, metric->summary);
	else
		refer(entry, key, name, group ? group->summary : NULL);
}

static void refer_to_list(json_t *entry, const char *key, const struct pmux_core *core,
			  const char *list)
{
	char name[PMUX_MAX_NAME + 1];

	while (pmux_list_next(&list, name))
		refer_by_name(entry, key, core, name);
}

static bool uses(const struct pmux_metric_info *metric, const char *event)
{
	struct pmux_formula formula;
	bool found = false;

	pmux_formula_parse(metric->formula, &formula);
	for (size_t i = 0; i < formula.nr_events; i++)
		found |= !strcmp(formula.events[i], event);
	pmux_formula_free(&formula);
	return found;
}

static void refer_to_users(json_t *entry, const struct pmux_core *core,
			   const struct pmux_event_info *info)
{
	for (size_t i = 0; i < core->nr_metrics; i++)
		if (uses(&core->metrics[i], info->name))
			refer(entry, "metrics", core->metrics[i].name, core->metrics[i].summary);
}

static json_t *event_entry(const struct pmux_core_type *core_type, const struct pmux_event *event,
			   const struct pmux_event_info *info)
{
	static const char * const answers[] = {
		[PMUX_UNSUPPORTED] = "no",
		[PMUX_SUPPORTED] = "yes",
		[PMUX_MAYBE_SUPPORTED] = "unknown",
		[PMUX_HIDDEN] = "unknown",
	};
	const struct pmux_core *core = core_type->core;
	json_t *entry = entry_new(core, "event", info->name, info->summary);

	json_object_set_new(entry, "code", pmux_json_address(info->code));
	if (core_type->probed)
		json_object_set_new(entry, "supported",
				    json_string(answers[pmux_core_type_support(core_type, event)]));
	if (pmux_event_needs_spe(event))
		json_object_set_new(entry, "note", json_string("It counts only while SPE runs."));
	for (const struct pmux_alias *alias = pmux_aliases; alias->name; alias++)
		if (alias->event && !strcmp(alias->event, info->name))
			refer(entry, "aliases", alias->name, NULL);
	refer_to_users(entry, core, info);
	return entry;
}

static json_t *uncore_entry(const struct pmux_core *core, const struct pmux_event_info *info)
{
	json_t *entry = entry_new(core, "uncore event", info->name, info->summary);

	json_object_set_new(entry, "event", pmux_json_text(info->uncore));
	refer_to_users(entry, core, info);
	return entry;
}

static json_t *metric_entry(const struct pmux_core *core, const struct pmux_metric_info *metric)
{
	json_t *entry = entry_new(core, "metric", metric->name, metric->summary);
	char name[PMUX_MAX_NAME + 1];
	struct pmux_formula formula;

	json_object_set_new(entry, "formula", pmux_json_text(metric->formula));
	json_object_set_new(entry, "unit", pmux_json_text(metric->unit));
	pmux_formula_parse(metric->formula, &formula);
	for (size_t i = 0; i < formula.nr_events; i++)
		refer_by_name(entry, "events", core, formula.events[i]);
	pmux_formula_free(&formula);
	for (size_t i = 0; i < core->nr_groups; i++)
		for (const char *list = core->groups[i].metrics; pmux_list_next(&list, name);)
			if (!strcmp(name, metric->name))
				refer_by_name(entry, "groups", core, core->groups[i].name);
	refer_to_list(entry, "next", core, metric->next);
	return entry;
}

static json_t *group_entry(const struct pmux_core *core, const struct pmux_group_info *group)
{
	json_t *entry = entry_new(core, "group", group->name, group->summary);

	refer_to_list(entry, "events", core, group->events);
	refer_to_list(entry, "metrics", core, group->metrics);
	return entry;
}

json_t *pmux_man_entry_json(const struct pmux_core_type *core_type, const char *name)
{
	const struct pmux_core *core = core_type->core;
	const struct pmux_metric_info *metric = pmux_core_metric(core, name);
	const struct pmux_group_info *group = pmux_core_group(core, name);
	const struct pmux_event_info *info;
	struct pmux_event event = {};

	if (metric)
		return metric_entry(core, metric);
	if (group)
		return group_entry(core, group);
	if (pmux_event_resolve(name, core, &event))
		return NULL;
	if (event.kind == PMUX_EVENT_SOFTWARE)
		return entry_new(core, "software event", pmux_alias_find(name)->name,
				 pmux_alias_find(name)->summary);
	if (event.kind == PMUX_EVENT_UNCORE)
		return event.table_name ? uncore_entry(core, pmux_core_event(core, name)) : NULL;
	pmux_event_adapt(&event, core_type->pmceid);
	info = event.table_name ? pmux_core_event(core, event.table_name) :
				  pmux_core_event_by_code(core, event.code);
	return info ? event_entry(core_type, &event, info) : NULL;
}

static const char *text_at(json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key));
}

static void print_references(json_t *references, const char *title, FILE *out)
{
	struct pmux_table table = { .no_header = true, .indent = 4 };

	pmux_table_column(&table, NULL, "");
	pmux_table_column(&table, NULL, "");
	for (size_t i = 0; i < json_array_size(references); i++) {
		pmux_table_text(&table, text_at(json_array_get(references, i), "name"));
		pmux_table_text(&table, text_at(json_array_get(references, i), "description"));
	}
	fprintf(out, "  %s\n", title);
	pmux_table_print(&table, out);
	pmux_table_free(&table);
}

void pmux_man_entry_print(json_t *entry, FILE *out)
{
	static const char * const parts[][2] = {
		{ "code", "Number:" }, { "supported", "Here:" }, { "note", "Note:" },
		{ "formula", "Formula:" }, { "unit", "Unit:" }, { "aliases", "Also called:" },
		{ "events", "Events:" }, { "metrics", "Metrics:" }, { "groups", "Groups:" },
		{ "event", "Event:" }, { "pmus", "PMUs:" }, { "next", "If it is high, measure:" },
	};

	pmux_print_line(out, PMUX_BOLD, "%s: %s (%s)", text_at(entry, "name"),
			text_at(entry, "type"), text_at(entry, "core"));
	pmux_print_line(out, PMUX_PLAIN, "  %s", text_at(entry, "description"));
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		json_t *part = json_object_get(entry, parts[i][0]);

		if (json_is_array(part))
			print_references(part, parts[i][1], out);
		else if (part)
			pmux_print_line(out, PMUX_PLAIN, "  %-9s%s", parts[i][1],
					json_string_value(part));
	}
}
