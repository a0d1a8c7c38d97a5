// SPDX-License-Identifier: GPL-2.0-only
/* An only child is printed straight under its parent, so that a deep tree stays narrow. */
#include <stdlib.h>

#include "report/calltree_print.h"
#include "util/alloc.h"
#include "util/compare.h"

struct tree_printer {
	const struct pmux_calltree_node *nodes;
	const struct pmux_calltree_node **shown;	/* by parent, and then the largest first */
	size_t nr_shown;
	u64 period;
	bool inverted;
	struct pmux_buffer margin;	/* the lines that lead down to later siblings */
	struct pmux_table table;
};

static int compare_nodes(const void *left, const void *right)
{
	const struct pmux_calltree_node *a = *(const struct pmux_calltree_node *const *)left;
	const struct pmux_calltree_node *b = *(const struct pmux_calltree_node *const *)right;

	return pmux_compare(a->parent, b->parent) ?: pmux_compare(b->total, a->total) ?:
	       strcmp(a->name, b->name);
}

/* Where the children of @parent begin among the nodes shown. */
static size_t first_child(const struct tree_printer *printer, size_t parent)
{
	size_t low = 0, high = printer->nr_shown;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (printer->shown[middle]->parent < parent)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static void add_row(struct tree_printer *printer, const struct pmux_calltree_node *node,
		    const char *branch)
{
	struct pmux_table *table = &printer->table;

	pmux_table_percent(table, node->total, printer->period);
	if (node->self && !printer->inverted)
		pmux_table_percent(table, node->self, printer->period);
	else
		pmux_table_absent(table);
	pmux_table_textf(table, "%.*s%s%s%s", (int)printer->margin.length,
			 printer->margin.data ?: "", branch, node->name,
			 node->function && node->function->inlined ? PMUX_INLINED : "");
}

/* NOLINTNEXTLINE(misc-no-recursion): a chain has at most PMUX_MAX_FRAMES */
static void add_children(struct tree_printer *printer, size_t parent)
{
	size_t first = first_child(printer, parent), end = first;
	size_t margin = printer->margin.length;

	while (end < printer->nr_shown && printer->shown[end]->parent == parent)
		end++;
	for (size_t i = first; i < end; i++) {
		bool forks = end - first > 1, last = i + 1 == end;

		add_row(printer, printer->shown[i], !forks ? "" : last ? "`- " : "|- ");
		if (forks)
			pmux_buffer_puts(&printer->margin, last ? "   " : "|  ");
		add_children(printer, printer->shown[i] - printer->nodes);
		printer->margin.length = margin;
	}
}

void pmux_calltree_print(const struct pmux_calltree *tree, const struct pmux_perf_event *event,
			 const struct pmux_report_options *options, FILE *out)
{
	struct tree_printer printer = {
		.nodes = tree->nodes,
		.inverted = options->tree_order == PMUX_CALLTREE_INVERTED,
	};
	bool cut = false;

	pmux_array_for_each(node, tree->nodes, tree->count)
		printer.period += node->event == event ? node->self : 0;
	pmux_array_for_each(node, tree->nodes, tree->count) {
		if (node->event != event)
			continue;
		if (100.0 * (double)node->total >= options->call_limit * (double)printer.period)
			*pmux_array_push(printer.shown, printer.nr_shown) = node;
		else
			cut = true;
	}
	if (printer.nr_shown)
		qsort(printer.shown, printer.nr_shown, sizeof(*printer.shown), compare_nodes);

	pmux_table_column(&printer.table, NULL, printer.inverted ? "Share" : "Total");
	pmux_table_column(&printer.table, NULL, "Self");
	pmux_table_column(&printer.table, NULL, printer.inverted ?
			  "Call tree, from the sampled function to its callers" : "Call tree");
	add_children(&printer, PMUX_CALLTREE_ROOT);
	fputc('\n', out);
	pmux_table_print(&printer.table, out);
	if (cut)
		pmux_print_line(out, PMUX_DIM, "... and calls below %g%%; -g 0 lists all",
				options->call_limit);
	pmux_table_free(&printer.table);
	free(printer.margin.data);
	free(printer.shown);
}
