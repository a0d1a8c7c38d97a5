// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "export/flow_text.h"
#include "util/alloc.h"
#include "util/compare.h"

/* llvm-profgen counts from the 4 KiB page in which the code begins, and has 1 for "elsewhere". */
#define LLVM_PAGE_BYTES	4096
#define LLVM_OUTSIDE	1

static int compare_edges(const void *left, const void *right)
{
	const struct pmux_edge *a = left, *b = right;

	return pmux_compare(a->from, b->from) ?: pmux_compare(a->to, b->to) ?:
	       pmux_compare(a->origin, b->origin);
}

/* A new array, in order of address, so that the same recording always gives the same file. */
static struct pmux_edge *sorted(const struct pmux_hashmap *edges)
{
	struct pmux_edge *list = pmux_calloc(edges->count, sizeof(*list));

	if (edges->count)
		memcpy(list, edges->entries, edges->count * sizeof(*list));
	qsort(list, edges->count, sizeof(*list), compare_edges);
	return list;
}

static void put_count(struct pmux_buffer *out, const char *before, u64 count, const char *after)
{
	pmux_buffer_puts(out, before);
	pmux_buffer_decimal(out, count);
	pmux_buffer_puts(out, after);
}

static void put_bolt_edge(struct pmux_buffer *out, char letter, u64 from, u64 to, u64 count)
{
	const u64 ends[] = { from, to };

	pmux_buffer_putc(out, letter);
	for (size_t i = 0; i < ARRAY_SIZE(ends); i++) {
		pmux_buffer_puts(out, ends[i] == PMUX_OUTSIDE ? " X:" : " ");
		pmux_buffer_hex(out, ends[i] == PMUX_OUTSIDE ? 0 : ends[i]);
	}
	put_count(out, " ", count, "");
}

/*
 * BOLT counts the edges between blocks that lie inside a range. So a branch that was not taken
 * belongs to the range after it. "f" is a range that may follow a call, whose edge BOLT then adds.
 */
void pmux_flow_write_bolt(const struct pmux_flow *flow, struct pmux_buffer *out)
{
	struct pmux_edge *branches = sorted(&flow->branches), *ranges = sorted(&flow->ranges);

	pmux_array_for_each(branch, branches, flow->branches.count) {
		put_bolt_edge(out, 'B', branch->from, branch->to, branch->count);
		put_count(out, " ", branch->mispredicted, "\n");
	}
	pmux_array_for_each(range, ranges, flow->ranges.count) {
		put_bolt_edge(out, range->origin == PMUX_RANGE_ENTERED ? 'f' : 'F',
			      range->from - (range->origin == PMUX_RANGE_NOT_TAKEN ? sizeof(u32) : 0),
			      range->to, range->count);
		pmux_buffer_putc(out, '\n');
	}
	free(branches);
	free(ranges);
}

/* How a format writes an address. */
typedef u64 place_fn(const struct pmux_binary *binary, u64 address);

/*
 * Their number, and then a line for each edge. A source that is outside is taken to be at
 * @outside; if that is PMUX_OUTSIDE, the edge is left out.
 */
static void put_list(struct pmux_buffer *out, const struct pmux_hashmap *edges, const char *joint,
		     const struct pmux_binary *binary, place_fn *place, u64 outside)
{
	struct pmux_edge *list = sorted(edges);
	size_t count = 0;

	pmux_array_for_each(edge, list, edges->count) {
		if (edge->from == PMUX_OUTSIDE)
			edge->from = outside;
		if (edge->from == PMUX_OUTSIDE || edge->to == PMUX_OUTSIDE)
			continue;
		if (count && list[count - 1].from == edge->from && list[count - 1].to == edge->to)
			list[count - 1].count += edge->count;
		else
			list[count++] = *edge;
	}
	put_count(out, "", count, "\n");
	pmux_array_for_each(edge, list, count) {
		pmux_buffer_hex(out, place(binary, edge->from));
		pmux_buffer_puts(out, joint);
		pmux_buffer_hex(out, place(binary, edge->to));
		put_count(out, ":", edge->count, "\n");
	}
	free(list);
}

static u64 llvm_offset(const struct pmux_binary *binary, u64 address)
{
	return address - (binary->segments->p_vaddr & -(u64)LLVM_PAGE_BYTES);
}

void pmux_flow_write_llvm(const struct pmux_flow *flow, struct pmux_buffer *out)
{
	put_list(out, &flow->ranges, "-", &flow->binary, llvm_offset, PMUX_OUTSIDE);
	put_list(out, &flow->branches, "->", &flow->binary, llvm_offset, LLVM_OUTSIDE);
}

void pmux_flow_write_gcov(const struct pmux_flow *flow, struct pmux_buffer *out)
{
	put_list(out, &flow->ranges, "-", &flow->binary, pmux_binary_offset, PMUX_OUTSIDE);
	/* A list of single addresses, which AutoFDO reads only for want of ranges. */
	pmux_buffer_puts(out, "0\n");
	put_list(out, &flow->branches, "->", &flow->binary, pmux_binary_offset, PMUX_OUTSIDE);
}
