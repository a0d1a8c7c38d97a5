// SPDX-License-Identifier: GPL-2.0-only
#include <search.h>
#include <stdlib.h>

#include "profile/intern.h"
#include "util/alloc.h"

void pmux_intern_init(struct pmux_intern *names)
{
	pthread_mutex_init(&names->lock, NULL);
	pmux_hashmap_init(&names->images, 2, 1);
	pmux_hashmap_init(&names->first_images, 1, 1);
	pmux_hashmap_init(&names->named, 2, 1);
}

void pmux_intern_start(struct pmux_intern *names, const struct pmux_symbols_options *options,
		       const struct pmux_filter *filter)
{
	names->symbols = pmux_symbols_new(options);
	names->filter = filter;
}

static void free_with_values(struct pmux_hashmap *tally)
{
	for (size_t i = 0; i < tally->count; i++)
		free(pmux_pointer_of(*pmux_hashmap_values(tally, i)));
	pmux_hashmap_free(tally);
}

void pmux_intern_free(struct pmux_intern *names)
{
	free_with_values(&names->named);
	free_with_values(&names->images);
	pmux_hashmap_free(&names->first_images);
	tdestroy(names->strings, free);
	if (names->symbols)
		pmux_symbols_free(names->symbols);
	pthread_mutex_destroy(&names->lock);
}

static int compare_strings(const void *a, const void *b)
{
	return strcmp(a, b);
}

const char *pmux_intern_string(struct pmux_intern *names, char *text)
{
	char *const *node;
	const char *kept;

	pthread_mutex_lock(&names->lock);
	node = tsearch(text, &names->strings, compare_strings);
	kept = node ? *node : text;
	pthread_mutex_unlock(&names->lock);
	if (kept != text)
		free(text);
	return kept;
}

const struct pmux_map *pmux_intern_map(struct pmux_intern *names,
				       const struct pmux_mapped_file *file)
{
	struct pmux_dso *object = pmux_symbols_dso(names->symbols, file);
	u64 bias = pmux_dso_is_absolute(object) ? 0 : file->start - file->pgoff;
	u64 *known = pmux_hashmap_at(&names->images, (u64[]){ pmux_word_of(object), bias });
	struct pmux_map *image;
	u64 *first;

	if (*known)
		return pmux_pointer_of(*known);
	image = pmux_calloc(1, sizeof(*image));
	image->object = object;
	image->name = pmux_intern_string(names, pmux_strdup(pmux_dso_name(object)));
	image->bias = bias;
	image->selected = pmux_name_list_has(&names->filter->dsos, image->name) ||
			  pmux_name_list_has(&names->filter->dsos, pmux_dso_path(object));
	*known = pmux_word_of(image);

	first = pmux_hashmap_at(&names->first_images, (u64[]){ pmux_word_of(object) });
	*first = *first ?: *known;
	image->first = pmux_pointer_of(*first);
	image->object_number = image->first->object_number ?: names->first_images.count;
	return image;
}

static const char *name_of(struct pmux_intern *names, const struct pmux_sym *named)
{
	const char *object = named->object_name;

	if (named->symbol)
		return pmux_symbol_name(named->object, named->symbol);
	if (!named->object)
		return PMUX_UNKNOWN;
	return object[0] == '[' ? object : pmux_intern_string(names, pmux_format("[%s]", object));
}

/* Keep @fresh, which may be NULL, unless the key has an entry. Returns the entry. */
static struct pmux_sym *exchange(struct pmux_intern *names, const u64 *key,
				 struct pmux_sym *fresh)
{
	u64 *known, kept;

	pthread_mutex_lock(&names->lock);
	known = pmux_hashmap_at(&names->named, key);
	kept = *known ?: pmux_word_of(fresh);
	*known = kept;
	pthread_mutex_unlock(&names->lock);
	if (kept != pmux_word_of(fresh))
		free(fresh);
	return pmux_pointer_of(kept);
}

const struct pmux_sym *pmux_intern_sym(struct pmux_intern *names, struct pmux_dso *object,
				       const struct pmux_symbol *symbol)
{
	u64 key[] = { pmux_word_of(object), pmux_word_of(symbol) };
	struct pmux_sym *named = exchange(names, key, NULL);

	if (named)
		return named;
	/* Demangling is slow, so it is done outside the lock. */
	named = pmux_calloc(1, sizeof(*named));
	named->object = object;
	named->symbol = symbol;
	if (object)
		named->object_name = pmux_intern_string(names, pmux_strdup(pmux_dso_name(object)));
	named->name = name_of(names, named);
	named->selected = pmux_name_list_has_function(&names->filter->symbols, named);
	return exchange(names, key, named);
}

void pmux_intern_select_again(struct pmux_intern *names)
{
	for (size_t i = 0; i < names->named.count; i++) {
		struct pmux_sym *named = pmux_pointer_of(*pmux_hashmap_values(&names->named, i));

		named->selected = pmux_name_list_has_function(&names->filter->symbols, named);
	}
}
