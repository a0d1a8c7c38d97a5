// SPDX-License-Identifier: GPL-2.0-only
/* Checking a telemetry file's entries, and adding them to a core. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "events/formula.h"
#include "events/names.h"
#include "events/telemetry.h"
#include "events/telemetry_cmn.h"
#include "util/alloc.h"
#include "util/buffer.h"

struct loader {
	const struct pmux_telemetry *file;
	struct pmux_core *core;
	const char *section;	/* the JSON path of the entries that are being read */
	const char *name;	/* the current entry's, or NULL */
};

#define DECISION_TREE "methodologies.topdown_methodology.decision_tree"

/* Reject the member @key of the current entry, or the entry itself if @key is NULL. */
#define fail(loader, key, ...) \
	pmux_telemetry_fail((loader)->file, (loader)->section, (loader)->name, key, __VA_ARGS__)

/* The row that @found points at, or a new one. */
#define row_for(rows, count, found) ({						\
	__auto_type __found = (found);						\
										\
	__found ? &(rows)[__found - (rows)] : pmux_array_push(rows, count);	\
})

static int add_event(struct loader *loader, json_t *entry)
{
	struct pmux_event_info *event;
	u64 code;

	if (pmux_telemetry_number(pmux_telemetry_member(entry, "code"), PMUX_MAX_EVENT_CODE, &code))
		return fail(loader, "code", "an event needs a \"code\" from \"0x0\" to \"%#x\"",
			    PMUX_MAX_EVENT_CODE);
	event = pmux_telemetry_put_event(loader->core, loader->name, entry);
	event->code = code;
	event->unsupported = json_is_true(pmux_telemetry_member(entry, "unsupported"));
	return 0;
}

static int check_formula(struct loader *loader, const char *text)
{
	struct pmux_formula formula;
	int ret = pmux_formula_parse(text, &formula);

	if (ret)
		ret = fail(loader, "formula", "bad formula: %s", formula.error);
	else if (!formula.nr_events)
		ret = fail(loader, "formula", "its formula names no event");
	for (size_t i = 0; !ret && i < formula.nr_events; i++) {
		struct pmux_suggest suggest = { .typed = formula.events[i] };
		struct pmux_event event = {};

		if (!pmux_event_resolve(suggest.typed, loader->core, &event))
			continue;
		pmux_event_suggest(loader->core, &suggest);
		ret = fail(loader, "formula", "its formula uses '%s', which is not an event.%s",
			   suggest.typed, pmux_suggest_text(&suggest));
	}
	pmux_formula_free(&formula);
	return ret;
}

static int add_metric(struct loader *loader, json_t *entry)
{
	const char *formula = pmux_telemetry_text(entry, "formula");
	struct pmux_core *core = loader->core;
	struct pmux_metric_info *metric;
	int ret;

	if (!formula)
		return fail(loader, "formula", "a metric needs a \"formula\", as a string");
	ret = check_formula(loader, formula);
	if (ret)
		return ret;
	metric = row_for(core->metrics, core->nr_metrics, pmux_core_metric(core, loader->name));
	metric->name = pmux_name_fold(pmux_core_keep(core, loader->name));
	metric->formula = pmux_name_fold(pmux_core_keep(core, formula));
	metric->unit = pmux_core_keep(core, pmux_telemetry_text(entry, "units"));
	metric->summary = pmux_telemetry_summary(core, entry);
	return 0;
}

static int check_member(struct loader *loader, const char *key, const char *name, bool may_be_group)
{
	struct pmux_suggest suggest = { .typed = name };
	const struct pmux_core *core = loader->core;

	if (!name)
		return fail(loader, key, "its list holds something that is not a name");
	if (pmux_core_metric(core, name) || (may_be_group && pmux_core_group(core, name)))
		return 0;
	pmux_metric_suggest(core, &suggest);
	return fail(loader, key, "it lists '%s', which is not a metric.%s", name,
		    pmux_suggest_text(&suggest));
}

/* Make a list from the array at @key, which names metrics. */
static int read_list(struct loader *loader, json_t *entry, const char *key, bool may_name_groups,
		     const char **list)
{
	json_t *names = pmux_telemetry_member(entry, key);
	struct pmux_buffer joined = {};
	int ret = 0;

	if (!json_is_array(names) || json_array_size(names) > PMUX_MAX_TELEMETRY_ENTRIES)
		return fail(loader, key, "it needs \"%s\": a list of at most %d names", key,
			    PMUX_MAX_TELEMETRY_ENTRIES);
	for (size_t i = 0; !ret && i < json_array_size(names); i++) {
		const char *name = json_string_value(json_array_get(names, i));

		ret = check_member(loader, key, name, may_name_groups);
		pmux_buffer_puts(&joined, i ? " " : "");
		pmux_buffer_puts(&joined, name ?: "");
	}
	pmux_buffer_putc(&joined, '\0');
	*list = pmux_name_fold(pmux_core_keep(loader->core, joined.data));
	free(joined.data);
	return ret;
}

static int add_group(struct loader *loader, json_t *entry)
{
	struct pmux_core *core = loader->core;
	struct pmux_group_info group = {
		.name = pmux_name_fold(pmux_core_keep(core, loader->name)),
		.summary = pmux_telemetry_summary(core, entry),
	};
	int ret = read_list(loader, entry, "metrics", false, &group.metrics);

	if (!ret)
		*row_for(core->groups, core->nr_groups, pmux_core_group(core, group.name)) = group;
	return ret;
}

static size_t count_spellings(json_t *entries, const char *name)
{
	const char *other;
	size_t count = 0;
	json_t *entry;

	json_object_foreach(entries, other, entry)
		count += !strcasecmp(name, other);
	return count;
}

static int add_each(struct loader *loader, const char *section, json_t *entries,
		    int (*add)(struct loader *loader, json_t *entry))
{
	json_t *entry;

	loader->section = section;
	loader->name = NULL;
	if (!entries)
		return 0;
	if (!json_is_object(entries) || json_object_size(entries) > PMUX_MAX_TELEMETRY_ENTRIES)
		return fail(loader, NULL, "expected an object of at most %d named entries",
			    PMUX_MAX_TELEMETRY_ENTRIES);
	json_object_foreach(entries, loader->name, entry) {
		int ret;

		if (!pmux_telemetry_is_name(loader->name))
			return fail(loader, NULL, PMUX_TELEMETRY_NAME_RULE, PMUX_MAX_NAME - 1);
		if (count_spellings(entries, loader->name) > 1)
			return fail(loader, NULL, "it is defined twice, in different letter case");
		ret = add(loader, entry);
		if (ret)
			return ret;
	}
	return 0;
}

static int add_node(struct loader *loader, json_t *node, size_t index)
{
	struct pmux_core *core = loader->core;
	const char *name = pmux_telemetry_text(node, "name");
	char *element = pmux_format("metrics[%zu]", index);
	int ret;

	loader->name = element;
	ret = check_member(loader, "name", name, false) ?:
	      read_list(loader, node, "next_items", true,
			&core->metrics[pmux_core_metric(core, name) - core->metrics].next);
	loader->name = NULL;
	free(element);
	return ret;
}

static int add_topdown(struct loader *loader)
{
	json_t *methods = pmux_telemetry_member(loader->file->root, "methodologies");
	json_t *method = pmux_telemetry_member(methods, "topdown_methodology");
	json_t *tree = pmux_telemetry_member(method, "decision_tree");
	json_t *nodes = pmux_telemetry_member(tree, "metrics");
	int ret;

	if (!tree)
		return 0;
	loader->section = DECISION_TREE;
	loader->name = NULL;
	ret = read_list(loader, tree, "root_nodes", false, &loader->core->topdown);
	for (size_t i = 0; !ret && i < json_array_size(nodes); i++)
		ret = add_node(loader, json_array_get(nodes, i), i);
	return ret;
}

static int add_mesh(struct loader *loader)
{
	json_t *metrics = json_object(), *groups = json_object();
	int ret = pmux_telemetry_cmn_flatten(loader->file, loader->core, metrics, groups) ?:
		  add_each(loader, "metrics", metrics, add_metric) ?:
		  add_each(loader, "groups.metrics", groups, add_group);

	json_decref(groups);
	json_decref(metrics);
	return ret;
}

int pmux_telemetry_apply(const struct pmux_telemetry *file, struct pmux_core *core)
{
	struct loader loader = { .file = file, .core = core };
	json_t *groups = pmux_telemetry_member(file->root, "groups");

	if (file->is_mesh)
		return add_mesh(&loader);
	if (!core->midr && file->product)
		core->name = pmux_core_keep(core, file->product);
	if (groups && !pmux_telemetry_member(groups, "metrics") &&
	    !pmux_telemetry_member(groups, "function"))
		return pmux_telemetry_fail(file, "groups", NULL, NULL,
					   "groups of metrics go in its \"metrics\" object");
	return add_each(&loader, "events", pmux_telemetry_member(file->root, "events"),
			add_event) ?:
	       add_each(&loader, "metrics", pmux_telemetry_member(file->root, "metrics"),
			add_metric) ?:
	       add_each(&loader, "groups.metrics", pmux_telemetry_member(groups, "metrics"),
			add_group) ?:
	       add_topdown(&loader);
}
