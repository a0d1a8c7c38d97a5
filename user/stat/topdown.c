// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "stat/print_text.h"
#include "stat/topdown.h"
#include "util/alloc.h"
#include "workload/target_words.h"

#define BAR_CELLS 20

/* Whether the branch at @level that leads to node @index goes on below it. */
static bool has_later_sibling(const struct pmux_stat_plan *plan, size_t index, unsigned int level)
{
	for (index++; index < plan->nr_metrics && plan->metrics[index].level >= level; index++)
		if (plan->metrics[index].level == level)
			return true;
	return false;
}

static void name_cell(struct pmux_table *table, const struct pmux_stat_plan *plan, size_t index)
{
	const struct pmux_metric *node = &plan->metrics[index];
	struct pmux_buffer lines = {};

	for (unsigned int level = 2; level < node->level; level++)
		pmux_buffer_puts(&lines, has_later_sibling(plan, index, level) ? "│  " : "   ");
	if (node->level > 1)
		pmux_buffer_puts(&lines,
				 has_later_sibling(plan, index, node->level) ? "├─ " : "└─ ");
	pmux_buffer_putc(&lines, '\0');
	pmux_table_textf(table, "%s%s", lines.data, node->name);
	free(lines.data);
}

static void bar_cell(struct pmux_table *table, double percent)
{
	struct pmux_buffer bar = {};

	for (int cell = 0; !isnan(percent) && cell < BAR_CELLS; cell++)
		pmux_buffer_puts(&bar, cell + 0.5 <= percent * BAR_CELLS / 100 ? "█" : "·");
	pmux_buffer_putc(&bar, '\0');
	pmux_table_text(table, bar.data);
	free(bar.data);
}

/* The largest child of @parent, or the largest root if that is NULL. */
static const struct pmux_metric *largest_child(const struct pmux_stat_plan *plan,
					       const struct pmux_metric *parent,
					       const struct pmux_value *values)
{
	size_t at = parent ? parent - plan->metrics + 1 : 0;
	unsigned int level = parent ? parent->level + 1 : 1;
	const struct pmux_metric *largest = NULL;
	double most = 0;

	for (; at < plan->nr_metrics && plan->metrics[at].level >= level; at++) {
		const struct pmux_metric *node = &plan->metrics[at];
		struct pmux_metric_value value = pmux_metric_value(node, values);

		if (node->level != level)
			continue;
		/* A missing share could be the largest. */
		if (value.status >= PMUX_NOT_COUNTED)
			return NULL;
		if (value.value > most) {
			most = value.value;
			largest = node;
		}
	}
	return largest;
}

const struct pmux_metric *pmux_topdown_worst(const struct pmux_stat_plan *plan,
					     const struct pmux_value *values)
{
	const struct pmux_metric *worst = NULL, *child;

	while ((child = largest_child(plan, worst, values)))
		worst = child;
	return worst;
}

static void print_advice(const struct pmux_metric *worst, FILE *out)
{
	char *next;

	if (!worst) {
		fputs("  No verdict: the first level was not counted in full.\n", out);
		return;
	}
	pmux_print_line(out, PMUX_PLAIN, "  %s: %s", worst->name, worst->info->summary);
	if (!worst->info->next || !*worst->info->next)
		return;
	next = pmux_strdup(worst->info->next);
	for (char *space = next; (space = strchr(space, ' '));)
		*space = ',';
	pmux_print_line(out, PMUX_PLAIN, "  Measure next: pmux stat -m %s", next);
	free(next);
}

void pmux_topdown_print(const struct pmux_stat_plan *plan, const struct pmux_scope *scope,
			FILE *out)
{
	const struct pmux_metric *worst = pmux_topdown_worst(plan, scope->values);
	const struct pmux_metric *on_path = largest_child(plan, NULL, scope->values);
	struct pmux_table table = { .no_header = true, .indent = 2 };

	for (int i = 0; i < 6; i++)
		pmux_table_column(&table, NULL, "");
	for (size_t i = 0; i < plan->nr_metrics && plan->metrics[i].level; i++) {
		const struct pmux_metric *node = &plan->metrics[i];
		struct pmux_metric_value value = pmux_metric_value(node, scope->values);

		name_cell(&table, plan, i);
		pmux_metric_cell(&table, &value, 1);
		pmux_table_text(&table, node->level > 1 ? "% of parent" : node->info->unit);
		bar_cell(&table, value.value);
		if (node == on_path) {
			pmux_table_colour(&table, PMUX_RED);
			on_path = largest_child(plan, node, scope->values);
		}
		pmux_spread_cell(&table, pmux_metric_spread(node, scope));
		pmux_trust_cell(&table, value.status, value.share);
	}
	pmux_table_print(&table, out);
	pmux_table_free(&table);
	fputc('\n', out);
	print_advice(worst, out);
}

/* --topdown gives the first level, and -M the nodes from there down to the largest. */
static void add_metric_words(const struct pmux_stat_printer *printer,
			     const struct pmux_metric *node, const struct pmux_value *values,
			     struct pmux_buffer *line)
{
	pmux_buffer_puts(line, " --topdown");
	while ((node = largest_child(printer->plan, node, values))) {
		pmux_buffer_puts(line, node->level == 2 ? " -M " : ",");
		pmux_shell_quote(line, node->info->name);
	}
	if (printer->telemetry) {
		pmux_buffer_puts(line, " --telemetry ");
		pmux_shell_quote(line, printer->telemetry);
	}
}

void pmux_topdown_print_record_line(const struct pmux_stat_printer *printer,
				    const struct pmux_result *result)
{
	const struct pmux_value *values = pmux_result_total(result)->values;
	const struct pmux_metric *root = largest_child(printer->plan, NULL, values);
	struct pmux_buffer line = {};

	if (!root)
		return;
	/* Windows count user code only, so for the kernel a plain profile must do. */
	if (root->formula.nr_events && !printer->plan->counters[*root->counters].event.user)
		pmux_buffer_puts(&line, " --all-kernel");
	else
		add_metric_words(printer, root, values, &line);
	if (printer->target)
		pmux_target_add_words(printer->target, &line);
	pmux_buffer_putc(&line, '\0');
	fputc('\n', printer->out);
	pmux_print_line(printer->out, PMUX_PLAIN, "  Find the functions: pmux record%s", line.data);
	free(line.data);
}
