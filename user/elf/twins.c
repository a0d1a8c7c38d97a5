// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "elf/demangle.h"
#include "elf/twins.h"
#include "util/alloc.h"
#include "util/compare.h"
#include "util/hashmap.h"

/* The end of an older Rust name: "17h", a hash of 16 digits, and "E". */
#define RUST_HASH_LENGTH 20

struct twin {
	struct pmux_symbol *symbol;
	char *name;
	const char *label;	/* or NULL */
};

/*
 * The same for names that demangle alike. It passes over a version, Rust's hash, the 'L' of a
 * static C++ function, the digit that tells which constructor or destructor a function is, and
 * a thunk's offsets.
 */
static u64 hash_of(const char *name)
{
	size_t length = strcspn(name, "@");
	bool mangled = name[0] == '_';
	u64 hash = 0;

	if (mangled && length > RUST_HASH_LENGTH &&
	    !strncmp(name + length - RUST_HASH_LENGTH, "17h", 3))
		length -= RUST_HASH_LENGTH;
	for (size_t i = 0; i < length; i++) {
		if (i == 3 && !strncmp(name, "_ZT", 3))
			i += strspn(name + i, "chnv_0123456789");
		hash = mangled && name[i] == 'L' ? hash : 33 * hash + (u8)name[i];
		i += mangled && (name[i] == 'C' || name[i] == 'D') && (u8)(name[i + 1] - '0') < 6;
	}
	return hash;
}

void pmux_twins_link(struct pmux_symtab *table)
{
	struct pmux_hashmap firsts;

	pmux_hashmap_init(&firsts, 1, 1);
	pmux_array_for_each(symbol, table->symbols, table->count) {
		u64 *known = pmux_hashmap_at(&firsts, (u64[]){ hash_of(symbol->raw_name) });
		struct pmux_symbol *first = pmux_pointer_of(*known);

		if (first) {
			symbol->twin = (s32)(first + first->twin - symbol);
			first->twin = (s32)(symbol - first);
		} else {
			*known = pmux_word_of(symbol);
		}
	}
	pmux_hashmap_free(&firsts);
}

static int compare_labels(const struct twin *a, const struct twin *b)
{
	return strcmp(a->name, b->name) ?: strcmp(a->label ?: "", b->label ?: "");
}

static int compare_twins(const void *left, const void *right)
{
	const struct twin *a = left, *b = right;

	return compare_labels(a, b) ?: pmux_compare(a->symbol->start, b->symbol->start);
}

/* @number counts, from 1, the twins that have the same label too; it is 0 if there are none. */
static char *labelled(const struct twin *twin, size_t number)
{
	if (number)
		return pmux_format("%s [%s#%zu]", twin->name, twin->label ?: "", number);
	return twin->label ? pmux_format("%s [%s]", twin->name, twin->label) :
			     pmux_strdup(twin->name);
}

static void name_sorted(const struct twin *twins, size_t count)
{
	size_t number = 0;

	for (size_t i = 0; i < count; i++) {
		const struct twin *before = i ? &twins[i - 1] : NULL;
		const struct twin *after = i + 1 < count ? &twins[i + 1] : NULL;
		struct twin twin = twins[i];

		if (before && !compare_labels(before, &twin))
			number++;
		else
			number = after && !compare_labels(after, &twin);
		if (!(before && !strcmp(before->name, twin.name)) &&
		    !(after && !strcmp(after->name, twin.name)))
			twin.label = NULL;
		/* Pairs with the acquire in pmux_symbol_name(). */
		__atomic_store_n(&twin.symbol->name, labelled(&twin, number), __ATOMIC_RELEASE);
	}
}

void pmux_twins_name(struct pmux_symbol *symbol, bool demangle)
{
	struct pmux_symbol *at = symbol;
	struct twin *twins = NULL;
	size_t count = 0;

	do {
		*pmux_array_push(twins, count) = (struct twin){
			.symbol = at,
			.name = demangle ? pmux_demangle(at->raw_name) : pmux_strdup(at->raw_name),
			.label = pmux_is_deleting_destructor(at->raw_name) ? "deleting" : at->label,
		};
		at += at->twin;
	} while (at != symbol);
	qsort(twins, count, sizeof(*twins), compare_twins);
	name_sorted(twins, count);
	for (size_t i = 0; i < count; i++)
		free(twins[i].name);
	free(twins);
}
