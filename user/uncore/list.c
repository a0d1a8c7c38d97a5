// SPDX-License-Identifier: GPL-2.0-only
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "uncore/list.h"
#include "uncore/metrics.h"
#include "util/alloc.h"
#include "util/message.h"

bool pmux_list_matches(char **patterns, const char *name)
{
	for (char **pattern = patterns; *pattern; pattern++)
		if (strcasestr(name, *pattern) || !fnmatch(*pattern, name, FNM_CASEFOLD))
			return true;
	return !*patterns;
}

/* "uncore" finds them all, and the name of a unit finds its own. */
static bool wants_unit(char **patterns, enum pmux_uncore_unit unit)
{
	for (char **pattern = patterns; *pattern; pattern++)
		if (!strcasecmp(*pattern, "uncore") ||
		    !strcasecmp(*pattern, pmux_uncore_unit_name(unit) ?: "uncore"))
			return true;
	return false;
}

static bool wants_pmu(char **patterns, const struct pmux_pmu *pmu)
{
	return wants_unit(patterns, pmux_uncore_unit_of(pmu->name)) ||
	       pmux_list_matches(patterns, pmu->name) || pmux_list_matches(patterns, pmu->linux_name);
}

static bool wants_event(char **patterns, const struct pmux_pmu *pmu, const char *event)
{
	char *name = pmux_format("%s/%s/", pmu->name, event);
	bool wanted = wants_pmu(patterns, pmu) || pmux_list_matches(patterns, event) ||
		      pmux_list_matches(patterns, name);

	free(name);
	return wanted;
}

/* A cell with the text of @file, or else of @fallback. */
static void file_cell(struct pmux_table *table, const struct pmux_pmu *pmu, const char *file,
		      const char *fallback)
{
	char *text = pmux_pmu_read(pmu, "%s", file) ?: pmux_pmu_read(pmu, "%s", fallback);

	pmux_table_text(table, text);
	free(text);
}

static void terms_cell(struct pmux_table *table, struct pmux_pmu *pmu)
{
	const struct pmux_pmu_names *terms = pmux_pmu_terms(pmu);
	struct pmux_buffer text = {};

	for (size_t i = 0; i < terms->count; i++) {
		pmux_buffer_puts(&text, i ? " " : "");
		pmux_buffer_puts(&text, terms->names[i]);
	}
	pmux_buffer_putc(&text, '\0');
	pmux_table_text(table, terms->count ? text.data : NULL);
	free(text.data);
}

static void list_pmus(struct pmux_uncore_listing *listing, const struct pmux_pmus *pmus)
{
	struct pmux_table *table = &listing->pmus;
	s64 dmc = -1;

	pmux_table_column(table, "name", "PMU");
	pmux_table_column(table, "unit", "Unit");
	pmux_table_column(table, "dmc", "--dmc");
	pmux_table_column(table, "cpus", "CPUs");
	pmux_table_column(table, "terms", "Terms");
	pmux_array_for_each(pmu, pmus->list, pmus->count) {
		enum pmux_uncore_unit unit = pmux_uncore_unit_of(pmu->name);

		dmc += unit == PMUX_UNCORE_DMC620;
		if (!wants_pmu(listing->patterns, pmu))
			continue;
		pmux_table_text(table, pmu->name);
		pmux_table_text(table, pmux_uncore_unit_name(unit));
		if (unit == PMUX_UNCORE_DMC620)
			pmux_table_id(table, dmc);
		else
			pmux_table_absent(table);
		file_cell(table, pmu, "associated_cpus", "cpumask");
		terms_cell(table, pmu);
	}
}

static bool are_siblings(const struct pmux_pmu *a, const struct pmux_pmu *b)
{
	size_t length = pmux_pmu_family_length(a->name);

	return length == pmux_pmu_family_length(b->name) && !strncmp(a->name, b->name, length);
}

/* How many of the PMUs from @first to @end are of @pmu's family, and list @event. */
static size_t count_siblings(char **patterns, struct pmux_pmu *first, const struct pmux_pmu *end,
			     const struct pmux_pmu *pmu, const char *event)
{
	size_t count = 0;

	for (struct pmux_pmu *other = first; other < end; other++)
		count += are_siblings(other, pmu) && wants_event(patterns, other, event) &&
			 pmux_pmu_names_find(pmux_pmu_events(other), event);
	return count;
}

static void add_event(struct pmux_table *table, const struct pmux_pmu *pmu, const char *event,
		      bool for_family)
{
	size_t length = for_family ? pmux_pmu_family_length(pmu->name) : strlen(pmu->name);
	char *terms = pmux_pmu_read(pmu, "events/%s", event);
	struct pmux_count_measure measure;

	pmux_count_measure_read(pmu, event, &measure);
	pmux_table_textf(table, "%.*s/%s/", (int)length, pmu->name, event);
	pmux_table_text(table, "uncore");
	pmux_table_text(table, pmu->name);
	pmux_table_text(table, pmux_uncore_unit_summary(pmux_uncore_unit_of(pmu->name)) ?:
			       "An uncore PMU");
	if (measure.scale)
		pmux_table_real(table, measure.scale, 9);
	else
		pmux_table_absent(table);
	pmux_table_text(table, *measure.unit ? measure.unit : NULL);
	pmux_table_text(table, terms);
	free(terms);
}

static void list_events(struct pmux_uncore_listing *listing, const struct pmux_pmus *pmus)
{
	const struct pmux_pmu *end = pmus->count ? pmus->list + pmus->count : NULL;
	struct pmux_table *table = &listing->events;
	char **patterns = listing->patterns;

	pmux_table_column(table, "name", "Event");
	pmux_table_column(table, "type", NULL);
	pmux_table_column(table, "pmu", NULL);
	pmux_table_column(table, "description", NULL);
	pmux_table_column(table, "scale", "Scale");
	pmux_table_column(table, "unit", "Unit");
	pmux_table_column(table, "terms", "Terms");
	pmux_array_for_each(pmu, pmus->list, pmus->count) {
		const struct pmux_pmu_names *events = pmux_pmu_events(pmu);

		pmux_array_for_each(event, events->names, events->count) {
			if (!wants_event(patterns, pmu, *event))
				continue;
			if (listing->each_instance)
				add_event(table, pmu, *event, false);
			else if (!count_siblings(patterns, pmus->list, pmu, pmu, *event))
				add_event(table, pmu, *event,
					  count_siblings(patterns, pmu, end, pmu, *event) > 1);
		}
	}
}

static bool wants_absent(char **patterns, enum pmux_uncore_unit unit)
{
	const char *metric = pmux_uncore_metric_of(unit);

	for (char **pattern = patterns; *pattern; pattern++)
		if (pmux_uncore_unit_of(*pattern) == unit)
			return true;
	return wants_unit(patterns, unit) ||
	       pmux_list_matches(patterns, pmux_uncore_unit_family(unit)) ||
	       (metric && pmux_list_matches(patterns, metric));
}

static void list_absent(struct pmux_uncore_listing *listing, const struct pmux_pmus *pmus)
{
	struct pmux_table *table = &listing->absent;

	pmux_table_column(table, "unit", "Not here");
	pmux_table_column(table, "code", NULL);
	pmux_table_column(table, "message", "Because");
	pmux_table_column(table, "hint", "");
	for (enum pmux_uncore_unit unit = 0; unit < PMUX_UNCORE_OTHER; unit++) {
		struct pmux_explanation why;

		if (pmux_uncore_unit_count(pmus, unit) || !wants_absent(listing->patterns, unit))
			continue;
		why = pmux_uncore_unit_explain(unit);
		pmux_table_text(table, pmux_uncore_unit_name(unit));
		pmux_table_text(table, why.code);
		pmux_table_text(table, why.message);
		pmux_table_text(table, *why.hint ? why.hint : NULL);
	}
}

void pmux_uncore_list(struct pmux_uncore_listing *listing, const struct pmux_pmus *pmus)
{
	list_pmus(listing, pmus);
	list_events(listing, pmus);
	list_absent(listing, pmus);
}

static json_t *instance_json(const struct pmux_uncore_instance *instance)
{
	const u64 *config = instance->attrs->config;

	return json_pack("{s:o, s:o}", "name", pmux_json_text(instance->pmu->name), "description",
			 json_sprintf("config=%#" PRIx64 ",config1=%#" PRIx64 ",config2=%#" PRIx64,
				      config[0], config[1], config[2]));
}

static json_t *entry_json(const struct pmux_uncore_event *event, const char *text)
{
	enum pmux_uncore_unit unit = pmux_uncore_unit_of(event->instances->pmu->name);
	json_t *pmus = json_array();

	pmux_array_for_each(instance, event->instances, event->nr_instances)
		json_array_append_new(pmus, instance_json(instance));
	return json_pack("{s:o, s:s, s:s, s:s, s:s, s:o*, s:o}", "name", pmux_json_text(text),
			 "type", "uncore event", "core", pmux_uncore_unit_name(unit) ?: "uncore",
			 "description", pmux_uncore_unit_summary(unit) ?: "An uncore PMU",
			 "note", "It counts for the whole machine.",
			 "unit", *event->measure.unit ? pmux_json_text(event->measure.unit) : NULL,
			 "pmus", pmus);
}

json_t *pmux_uncore_entry_json(const struct pmux_uncore *uncore, const char *text)
{
	struct pmux_uncore_event event;
	json_t *entry = NULL;

	if (pmux_uncore_event_bind(uncore, text, &event))
		pmux_error("'%s': %s", text, event.last.error);
	else
		entry = entry_json(&event, text);
	pmux_uncore_event_free(&event);
	return entry;
}
