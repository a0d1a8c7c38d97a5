// SPDX-License-Identifier: GPL-2.0-only
/* pmux man: finding each name among this machine's cores, or else all known ones. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/lookup_options.h"
#include "cli/man_entry.h"
#include "events/names.h"
#include "uncore/list.h"
#include "uncore/metrics.h"
#include "util/message.h"
#include "util/text.h"

static void add_built_in(struct pmux_core_types *core_types)
{
	for (size_t i = 0; pmux_core_name_at(i); i++)
		pmux_core_types_add_core(core_types, pmux_core_named(pmux_core_name_at(i)));
}

/* Look through @core_types from @first on, and add the first match, or with @all every match. */
static size_t add_entries(json_t *entries, const struct pmux_core_types *core_types, size_t first,
			  bool all, const char *name)
{
	size_t found = 0;

	for (size_t i = first; i < core_types->nr_types && (all || !found); i++) {
		json_t *entry = pmux_man_entry_json(&core_types->types[i], name);

		if (!entry)
			continue;
		/* Only formulas differ from one core to the next. */
		all &= !!json_object_get(entry, "formula");
		json_array_append_new(entries, entry);
		found++;
	}
	return found;
}

static int look_up_uncore(const struct pmux_uncore *uncore, const char *word, json_t *entries)
{
	json_t *entry = pmux_uncore_entry_json(uncore, word);

	return entry ? json_array_append_new(entries, entry) : -ENOENT;
}

static int not_of_a_core(const struct pmux_core_types *core_types, const struct pmux_uncore *uncore,
			 const char *name, bool named_core, json_t *entries)
{
	struct pmux_suggest suggest = { .typed = name };

	if (!named_core && pmux_pmus_have_event(&uncore->pmus, name, &suggest))
		return look_up_uncore(uncore, name, entries);
	pmux_for_each_core_type(core_type, core_types) {
		pmux_event_suggest(core_type->core, &suggest);
		pmux_metric_suggest(core_type->core, &suggest);
	}
	return pmux_fail(ENOENT, "'%s' is not an event, metric or group of %s.%s", name,
			 named_core ? core_types->types->core->name : "any known core",
			 pmux_suggest_text(&suggest));
}

/* With no core named, what this machine lacks is shown for the cores that have it. */
static int look_up(const struct pmux_lookup_options *options, const struct pmux_uncore *uncore,
		   char *word, json_t *entries)
{
	struct pmux_core_types core_types = {};
	const char *core;
	int ret;

	/* CORE/NAME has one slash, and an uncore event has two. */
	if (strchr(word, '/') != strrchr(word, '/'))
		return look_up_uncore(uncore, word, entries);
	core = strchr(word, '/') ? strsep(&word, "/") : options->core;
	ret = pmux_lookup_core_types(&core_types, core, options->telemetry);
	pmux_uncore_metrics_add(&core_types, &uncore->pmus, true);
	if (!ret && !add_entries(entries, &core_types, 0, false, word)) {
		size_t searched = core_types.nr_types;

		if (!core)
			add_built_in(&core_types);
		if (!add_entries(entries, &core_types, searched, true, word))
			ret = not_of_a_core(&core_types, uncore, word, core, entries);
	}
	pmux_core_types_free(&core_types);
	return ret;
}

static void print_entries(json_t *entries, bool json)
{
	if (json) {
		pmux_json_print(json_pack("{s:O}", "entries", entries), stdout);
		return;
	}
	for (size_t i = 0; i < json_array_size(entries); i++) {
		fputs(i ? "\n" : "", stdout);
		pmux_man_entry_print(json_array_get(entries, i), stdout);
	}
}

int pmux_man_main(int argc, char **argv)
{
	static const char usage[] = "pmux man [OPTIONS] [CORE/]NAME[,...] ...\n\n"
				    "Explain events, metrics and groups of metrics.\n";
	struct pmux_lookup_options options = {};
	struct pmux_uncore uncore = {};
	int status = EXIT_SUCCESS;
	json_t *entries;

	if (pmux_lookup_options_parse(&options, usage, argc, argv))
		return PMUX_EXIT_USAGE;
	if (options.help)
		return EXIT_SUCCESS;
	if (!*options.words) {
		pmux_error("name an event, a metric or a group, as in 'pmux man ld_spec'");
		return PMUX_EXIT_USAGE;
	}
	entries = json_array();
	uncore.pmus = pmux_pmus_scan();
	for (char **words = options.words; *words; words++)
		for (char *rest = *words, *word; (word = pmux_text_next_word(&rest));)
			if (look_up(&options, &uncore, word, entries))
				status = EXIT_FAILURE;
	print_entries(entries, options.json);
	json_decref(entries);
	pmux_pmus_free(&uncore.pmus);
	return status;
}
