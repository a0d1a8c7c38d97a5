// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cli/snapshot_function.h"
#include "profile/name_list.h"
#include "profile/resolve.h"
#include "util/alloc.h"
#include "util/suggest.h"
#include "workload/processes.h"

/* Each takes an event on each CPU. */
#define MOST_FUNCTIONS	32

struct search {
	struct pmux_record_opts *opts;
	struct pmux_name_list names;
	struct pmux_suggest suggest;
	struct pmux_symbols *symbols;
	struct pmux_paths files;
};

static void visit_functions(struct search *search,
			    void (*take)(struct search *, const char *, const struct pmux_sym *))
{
	pmux_array_for_each(path, search->files.list, search->files.count) {
		struct pmux_dso *dso = pmux_symbols_dso(search->symbols,
							&(struct pmux_mapped_file){ .path = *path });
		const struct pmux_symtab *table = pmux_dso_functions(dso);

		pmux_array_for_each(symbol, table->symbols, table->count)
			take(search, *path, &(struct pmux_sym){
				.dso = dso, .symbol = symbol, .name = pmux_symbol_name(dso, symbol),
			});
	}
}

static void offer(struct search *search, const char *path, const struct pmux_sym *function)
{
	pmux_name_list_offer(&search->names, function);
}

static void add(struct search *search, const char *path, const struct pmux_sym *function)
{
	struct pmux_record_opts *opts = search->opts;

	if (pmux_name_list_has_function(&search->names, function))
		*pmux_array_push(opts->triggers, opts->nr_triggers) = (struct pmux_trigger){
			pmux_strdup(path), pmux_dso_offset(function->dso, function->symbol->start),
		};
}

static void suggest(struct search *search, const char *path, const struct pmux_sym *function)
{
	pmux_suggest_function(&search->suggest, function);
}

static int find(struct search *search)
{
	const char *typed = search->opts->snapshot_at;

	visit_functions(search, offer);
	pmux_array_for_each(name, search->names.names, search->names.count) {
		if (name->closest != PMUX_MATCH_NONE)
			continue;
		search->suggest.typed = name->typed;
		visit_functions(search, suggest);
		return pmux_fail(ENOENT, "--snapshot-at: there is no function '%s' in %s%s.%s\n"
				 "It may be inlined or stripped. For one in another file, write PATH:FUNCTION.",
				 name->typed, *search->files.list,
				 search->files.count > 1 ? " or the target's other files" : "",
				 pmux_suggest_text(&search->suggest));
	}
	visit_functions(search, add);
	if (search->opts->nr_triggers > MOST_FUNCTIONS)
		return pmux_fail(E2BIG, "--snapshot-at '%s' matches %zu functions, and the limit is %d",
				 typed, search->opts->nr_triggers, MOST_FUNCTIONS);
	return 0;
}

/* Choose the files to look in, and return the rest of what was typed. NULL after an error. */
static const char *choose_files(struct search *search)
{
	const char *typed = search->opts->snapshot_at, *colon = strchr(typed, ':');
	char *path, *real;

	if (!colon || !memchr(typed, '/', colon - typed)) {
		search->files = pmux_files_of_target(&search->opts->target);
		if (!search->files.count)
			pmux_error("--snapshot-at has no program in which to look for '%s'; write PATH:FUNCTION, with a slash in the path",
				   typed);
		return search->files.count ? typed : NULL;
	}
	path = pmux_strndup(typed, colon - typed);
	real = realpath(path, NULL);
	if (real)
		*pmux_array_push(search->files.list, search->files.count) = real;
	else
		pmux_error("--snapshot-at: cannot read '%s': %s", path, strerror(errno));
	free(path);
	return real ? colon + 1 : NULL;
}

int pmux_snapshot_function_find(struct pmux_record_opts *opts)
{
	const struct pmux_symbols_options local = { .quiet = true, .offline = true };
	struct search search = { .opts = opts, .symbols = pmux_symbols_new(&local) };
	const char *names = choose_files(&search);
	int ret = names ? pmux_name_list_parse(&search.names, "--snapshot-at", names) ?: find(&search) :
			  -ENOENT;

	pmux_array_for_each(path, search.files.list, search.files.count)
		free(*path);
	free(search.files.list);
	pmux_name_list_free(&search.names);
	pmux_symbols_free(search.symbols);
	return ret;
}
