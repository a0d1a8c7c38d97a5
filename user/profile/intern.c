// SPDX-License-Identifier: GPL-2.0-only
#include <search.h>
#include <stdlib.h>

#include "datatype/datatype.h"
#include "profile/intern.h"
#include "util/alloc.h"

void pmux_intern_init(struct pmux_intern *intern)
{
	pthread_mutex_init(&intern->lock, NULL);
	intern->datatypes = pmux_datatypes_new();
	pmux_hashmap_init(&intern->objects, 1, 1);
	pmux_hashmap_init(&intern->locations, 2, 1);
	pmux_hashmap_init(&intern->syms, 2, 1);
}

void pmux_intern_start(struct pmux_intern *intern, const struct pmux_symbols_options *options,
		       const struct pmux_filter *filter)
{
	intern->symbols = pmux_symbols_new(options);
	intern->filter = filter;
}

void pmux_intern_free(struct pmux_intern *intern)
{
	for (size_t i = 0; i < intern->syms.count; i++)
		free(pmux_pointer_of(*pmux_hashmap_values(&intern->syms, i)));
	pmux_hashmap_free(&intern->syms);
	pmux_hashmap_free(&intern->locations);
	pmux_hashmap_free(&intern->objects);
	pmux_pool_free(&intern->pool);
	tdestroy(intern->strings, free);
	pmux_datatypes_free(intern->datatypes);
	if (intern->symbols)
		pmux_symbols_free(intern->symbols);
	pthread_mutex_destroy(&intern->lock);
}

static int compare_strings(const void *a, const void *b)
{
	return strcmp(a, b);
}

const char *pmux_intern_string(struct pmux_intern *intern, char *text)
{
	char *const *node;
	const char *kept;

	pthread_mutex_lock(&intern->lock);
	node = tsearch(text, &intern->strings, compare_strings);
	kept = node ? *node : text;
	pthread_mutex_unlock(&intern->lock);
	if (kept != text)
		free(text);
	return kept;
}

const struct pmux_map *pmux_intern_map(struct pmux_intern *intern,
				       const struct pmux_mapped_file *file)
{
	struct pmux_dso *dso = pmux_symbols_dso(intern->symbols, file);

	return pmux_intern_map_at(intern, dso, pmux_dso_bias(dso, file));
}

static const struct pmux_map_object *object_of(struct pmux_intern *intern, struct pmux_dso *dso,
					       u64 bias)
{
	u64 *known = pmux_hashmap_at(&intern->objects, (u64[]){ pmux_word_of(dso) });
	const struct pmux_name_list *wanted = &intern->filter->dsos;
	struct pmux_map_object *object;

	if (*known)
		return pmux_pointer_of(*known);
	object = pmux_pool_alloc(&intern->pool, sizeof(*object));
	object->first = (struct pmux_map){ dso, bias, object };
	object->name = pmux_intern_string(intern, pmux_strdup(pmux_dso_name(dso)));
	object->number = intern->objects.count;
	object->selected = pmux_name_list_has(wanted, object->name) ||
			   pmux_name_list_has(wanted, pmux_dso_path(dso));
	*known = pmux_word_of(object);
	return object;
}

const struct pmux_map *pmux_intern_map_at(struct pmux_intern *intern, struct pmux_dso *dso,
					  u64 bias)
{
	const struct pmux_map_object *object = object_of(intern, dso, bias);
	struct pmux_map *map;

	if (object->first.bias == bias)
		return &object->first;
	map = pmux_pool_alloc(&intern->pool, sizeof(*map));
	*map = (struct pmux_map){ dso, bias, object };
	return map;
}

const struct pmux_map *pmux_intern_location(struct pmux_intern *intern, const struct pmux_map *map)
{
	u64 *known;

	pthread_mutex_lock(&intern->lock);
	known = pmux_hashmap_at(&intern->locations, (u64[]){ pmux_word_of(map->dso), map->bias });
	*known = *known ?: pmux_word_of(map);
	map = pmux_pointer_of(*known);
	pthread_mutex_unlock(&intern->lock);
	return map;
}

static const char *name_of(struct pmux_intern *intern, const struct pmux_sym *sym)
{
	const char *dso = sym->dso_name;

	if (sym->symbol)
		return pmux_symbol_name(sym->dso, sym->symbol);
	if (!sym->dso)
		return PMUX_UNKNOWN;
	return dso[0] == '[' ? dso : pmux_intern_string(intern, pmux_format("[%s]", dso));
}

/* Returns the key's sym. If it has none, @fresh (may be NULL) becomes it; else @fresh is freed. */
static struct pmux_sym *exchange(struct pmux_intern *intern, const u64 *key,
				 struct pmux_sym *fresh)
{
	u64 *known, kept;

	pthread_mutex_lock(&intern->lock);
	known = pmux_hashmap_at(&intern->syms, key);
	kept = *known ?: pmux_word_of(fresh);
	*known = kept;
	pthread_mutex_unlock(&intern->lock);
	if (kept != pmux_word_of(fresh))
		free(fresh);
	return pmux_pointer_of(kept);
}

const struct pmux_sym *pmux_intern_sym(struct pmux_intern *intern, struct pmux_dso *dso,
				       const struct pmux_symbol *symbol)
{
	u64 key[] = { pmux_word_of(dso), pmux_word_of(symbol) };
	struct pmux_sym *sym = exchange(intern, key, NULL);

	if (sym)
		return sym;
	/* Demangling is slow, so it is done outside the lock. */
	sym = pmux_calloc(1, sizeof(*sym));
	sym->dso = dso;
	sym->symbol = symbol;
	if (dso)
		sym->dso_name = pmux_intern_string(intern, pmux_strdup(pmux_dso_name(dso)));
	sym->name = name_of(intern, sym);
	sym->selected = pmux_name_list_has_function(&intern->filter->symbols, sym);
	return exchange(intern, key, sym);
}

const struct pmux_sym *pmux_intern_inlined(struct pmux_intern *intern, struct pmux_dso *dso,
					   const char *name)
{
	const char *kept = pmux_intern_string(intern, pmux_strdup(name));
	u64 key[] = { pmux_word_of(dso), pmux_word_of(kept) };
	const struct pmux_sym *known = exchange(intern, key, NULL);
	struct {
		struct pmux_sym sym;
		struct pmux_symbol symbol;
	} *fresh;

	if (known)
		return known;
	fresh = pmux_calloc(1, sizeof(*fresh));
	fresh->symbol.raw_name = kept;
	fresh->sym = (struct pmux_sym){
		.dso = dso,
		.symbol = &fresh->symbol,
		.name = kept,
		.dso_name = pmux_intern_string(intern, pmux_strdup(pmux_dso_name(dso))),
		.inlined = true,
	};
	fresh->sym.selected = pmux_name_list_has_function(&intern->filter->symbols, &fresh->sym);
	return exchange(intern, key, &fresh->sym);
}

const char *pmux_intern_line(struct pmux_intern *intern, const struct pmux_source_frame *frame)
{
	if (!frame->file)
		return NULL;
	return pmux_intern_string(intern, pmux_format("%s:%u", basename(frame->file), frame->line));
}

void pmux_intern_select_again(struct pmux_intern *intern)
{
	for (size_t i = 0; i < intern->syms.count; i++) {
		struct pmux_sym *sym = pmux_pointer_of(*pmux_hashmap_values(&intern->syms, i));

		sym->selected = pmux_name_list_has_function(&intern->filter->symbols, sym);
	}
}
