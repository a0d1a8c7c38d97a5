// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "elf/spans.h"
#include "util/alloc.h"

/* The symbols that have begun, with the one of the last line on top. Some may have ended. */
struct heap {
	const struct pmux_symbol **items;
	size_t count;
};

static u64 end_of(const struct pmux_symbol *symbol)
{
	return symbol->start + MIN(symbol->size, UINT64_MAX - symbol->start);
}

static bool is_later(const struct pmux_symbol *a, const struct pmux_symbol *b)
{
	return a->raw_name > b->raw_name;
}

static void push(struct heap *heap, const struct pmux_symbol *symbol)
{
	size_t at = heap->count++;

	for (; at && is_later(symbol, heap->items[(at - 1) / 2]); at = (at - 1) / 2)
		heap->items[at] = heap->items[(at - 1) / 2];
	heap->items[at] = symbol;
}

static void pop(struct heap *heap)
{
	const struct pmux_symbol **items = heap->items, *last = items[--heap->count];
	size_t at = 0;

	for (size_t child = 1; child < heap->count; at = child, child = 2 * child + 1) {
		child += child + 1 < heap->count && is_later(items[child + 1], items[child]);
		if (!is_later(items[child], last))
			break;
		items[at] = items[child];
	}
	items[at] = last;
}

bool pmux_spans_are_needed(const struct pmux_symtab *table)
{
	for (size_t i = 1; i < table->count; i++)
		if (end_of(&table->symbols[i - 1]) > table->symbols[i].start)
			return true;
	return false;
}

/* Two symbols of different names that reach furthest, of those that have begun. */
struct rivals {
	const struct pmux_symbol *first;
	u64 second_end;
};

static void add_rival(struct rivals *rivals, const struct pmux_symbol *symbol)
{
	const struct pmux_symbol *first = rivals->first ?: symbol;

	if (strcmp(first->raw_name, symbol->raw_name) != 0)
		rivals->second_end = MAX(rivals->second_end, MIN(end_of(first), end_of(symbol)));
	rivals->first = end_of(symbol) > end_of(first) ? symbol : first;
}

/* A sweep upwards through the addresses. It stops where a symbol begins or the winner ends. */
void pmux_spans_build(struct pmux_symtab *table)
{
	const struct pmux_symbol *symbols = table->symbols;
	struct rivals rivals = {};
	struct heap heap = {};
	size_t next = 0;

	if (!pmux_spans_are_needed(table))
		return;
	heap.items = pmux_calloc(table->count, sizeof(const struct pmux_symbol *));
	for (u64 at = 0, stop; at < UINT64_MAX; at = stop) {
		for (; next < table->count && symbols[next].start == at; next++) {
			push(&heap, &symbols[next]);
			add_rival(&rivals, &symbols[next]);
		}
		while (heap.count && end_of(*heap.items) <= at)
			pop(&heap);
		stop = next < table->count ? symbols[next].start : UINT64_MAX;
		if (!heap.count)
			continue;
		stop = MIN(stop, end_of(*heap.items));
		*pmux_array_push(table->spans, table->nr_spans) =
			(struct pmux_span){ at, stop, rivals.second_end, *heap.items };
	}
	free(heap.items);
}

static int compare_to_span(const void *key, const void *element)
{
	const struct pmux_span *span = element;
	const u64 *address = key;

	return *address < span->start ? -1 : *address >= span->end;
}

static const struct pmux_span *find_span(const struct pmux_symtab *table, u64 address)
{
	if (!table->spans)
		return NULL;
	return bsearch(&address, table->spans, table->nr_spans, sizeof(*table->spans),
		       compare_to_span);
}

const struct pmux_symbol *pmux_spans_symbol(const struct pmux_symtab *table, u64 address)
{
	const struct pmux_span *span = find_span(table, address);

	return span ? span->symbol : NULL;
}

bool pmux_spans_disputed(const struct pmux_symtab *table, u64 address)
{
	const struct pmux_span *span = find_span(table, address);

	return span && address < span->disputed_end;
}
