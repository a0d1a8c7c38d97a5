/* SPDX-License-Identifier: GPL-2.0-only */
/* One copy of each string, image and symbol, so that pointers can serve as keys. */
#ifndef PMUX_PROFILE_INTERN_H
#define PMUX_PROFILE_INTERN_H

#include <pthread.h>

#include "profile/filter.h"
#include "profile/resolve.h"

struct pmux_names {
	struct pmux_symbols *symbols;
	const struct pmux_filter *filter;
	pthread_mutex_t lock;
	void *strings;			/* a tsearch() tree */
	struct pmux_tally images;	/* (object, bias) -> struct pmux_image * */
	struct pmux_tally first_images;	/* object -> one of those */
	struct pmux_tally named;	/* (object, symbol) -> struct pmux_named * */
};

void pmux_names_init(struct pmux_names *names);
/* Until this call, there are only strings. */
void pmux_names_start(struct pmux_names *names, const struct pmux_symbols_options *options,
		      const struct pmux_filter *filter);
void pmux_names_free(struct pmux_names *names);

/* Only while the index is built. */
const struct pmux_image *pmux_names_image(struct pmux_names *names,
					  const struct pmux_mapped_file *file);

/* From any thread. The first takes over @text, which is from malloc(). */
const char *pmux_names_string(struct pmux_names *names, char *text);
const struct pmux_named *pmux_names_symbol(struct pmux_names *names, struct pmux_object *object,
					   const struct pmux_symbol *symbol);
/* Between walks: apply --symbol afresh, once its closest matches are known. */
void pmux_names_select_again(struct pmux_names *names);

#endif
