/* SPDX-License-Identifier: GPL-2.0-only */
/* Allocation that ends the program when memory runs out. Bound sizes from files first. */
#ifndef PMUX_UTIL_ALLOC_H
#define PMUX_UTIL_ALLOC_H

#include <stdarg.h>

#include "util/base.h"

#define PMUX_HUGE_PAGE_BYTES	(2U << 20)

#define __nonnull_result __attribute__((__returns_nonnull__))

__nonnull_result void *pmux_calloc(size_t count, size_t size);
__nonnull_result void *pmux_realloc(void *old, size_t count, size_t size);
__nonnull_result char *pmux_strdup(const char *text);
__nonnull_result char *pmux_strndup(const char *text, size_t most);
__nonnull_result __printf(1, 2) char *pmux_format(const char *format, ...);
__nonnull_result __printf(1, 0) char *pmux_vformat(const char *format, va_list args);
__nonnull_result void *pmux_array_grow(void *items, size_t count, size_t size);
/* For a large table that is read at random: it takes fewer faults and TLB misses. */
void pmux_prefer_huge_pages(void *memory, size_t size);
/* Such a table, zeroed and aligned to suit the cache. */
__nonnull_result void *pmux_random_access_alloc(size_t count, size_t size);
/* Zero a part of such a table. Whole huge pages are given back until they are next written. */
void pmux_random_access_clear(void *part, size_t size);

/*
 * Many small things that are freed together, with no overhead for each. Starts zeroed. An obstack
 * will not do: libiberty has functions of the same names as the C library's, for another layout.
 */
struct pmux_pool {
	u64 **chunks;
	size_t nr_chunks;
	size_t words_left;		/* at the start of the last chunk */
};

/* Zeroed. */
__nonnull_result void *pmux_pool_alloc(struct pmux_pool *pool, u8 size);
void pmux_pool_free(struct pmux_pool *pool);

/*
 * Add a zeroed element to an array that only this macro has sized (start from
 * NULL and 0), and yield a pointer to it. Earlier pointers may go stale.
 */
#define pmux_array_push(items, count) ({					\
	__auto_type __items = &(items);						\
	__auto_type __count = &(count);						\
										\
	*__items = pmux_array_grow(*__items, *__count, sizeof(**__items));	\
	&(*__items)[(*__count)++];						\
})

/* Point a new variable at each element in turn. Even NULL + 0 would be undefined. */
#define pmux_array_for_each(item, items, count) \
	for (typeof(*(items)) *item = (items); (count) && item < (items) + (count); item++)

#endif
