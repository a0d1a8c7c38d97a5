/* SPDX-License-Identifier: GPL-2.0-only */
/* One copy of each string, map and symbol, so that pointers can serve as keys. */
#ifndef PMUX_PROFILE_INTERN_H
#define PMUX_PROFILE_INTERN_H

#include <pthread.h>

#include "profile/filter.h"
#include "profile/resolve.h"
#include "util/alloc.h"

struct pmux_intern {
	struct pmux_symbols *symbols;
	struct pmux_datatypes *datatypes;
	const struct pmux_filter *filter;
	pthread_mutex_t lock;
	void *strings;			/* a tsearch() tree */
	struct pmux_pool pool;		/* of the maps and objects */
	struct pmux_hashmap objects;	/* dso -> struct pmux_map_object * */
	struct pmux_hashmap locations;	/* (dso, bias) -> one struct pmux_map * of those */
	struct pmux_hashmap syms;	/* (dso, symbol or inlined name) -> struct pmux_sym * */
};

void pmux_intern_init(struct pmux_intern *intern);
/* Until this call, there are only strings. */
void pmux_intern_start(struct pmux_intern *intern, const struct pmux_symbols_options *options,
		       const struct pmux_filter *filter);
void pmux_intern_free(struct pmux_intern *intern);

/* Only while the index is built. Equal maps may have different pointers. */
const struct pmux_map *pmux_intern_map(struct pmux_intern *intern,
				       const struct pmux_mapped_file *file);
const struct pmux_map *pmux_intern_map_at(struct pmux_intern *intern, struct pmux_dso *dso,
					  u64 bias);

static inline const struct pmux_map_object *pmux_intern_object(const struct pmux_intern *intern,
							       u32 number)
{
	return pmux_pointer_of(*pmux_hashmap_values(&intern->objects, number - 1));
}

/* From any thread. The first takes over @text, which is from malloc(). */
const char *pmux_intern_string(struct pmux_intern *intern, char *text);
const struct pmux_sym *pmux_intern_sym(struct pmux_intern *intern, struct pmux_dso *dso,
				       const struct pmux_symbol *symbol);
/* The one map that stands for all those equal to @map. */
const struct pmux_map *pmux_intern_location(struct pmux_intern *intern, const struct pmux_map *map);
/* A function that is inlined somewhere in @dso. */
const struct pmux_sym *pmux_intern_inlined(struct pmux_intern *intern, struct pmux_dso *dso,
					   const char *name);
/* "file.c:12", or NULL. */
const char *pmux_intern_line(struct pmux_intern *intern, const struct pmux_source_frame *frame);
/* Between passes: apply --symbol afresh, once its closest matches are known. */
void pmux_intern_select_again(struct pmux_intern *intern);

#endif
