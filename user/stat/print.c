// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "stat/print.h"
#include "stat/print_csv.h"
#include "stat/print_json.h"
#include "stat/print_text.h"
#include "util/alloc.h"
#include "util/message.h"

void pmux_stat_print(struct pmux_stat_printer *printer, const struct pmux_result *result)
{
	static void (*const formats[])(const struct pmux_stat_printer *,
				     const struct pmux_result *) = {
		[PMUX_STAT_TEXT] = pmux_stat_print_text,
		[PMUX_STAT_CSV] = pmux_stat_print_csv,
		[PMUX_STAT_TIMELINE] = pmux_stat_print_timeline,
		[PMUX_STAT_JSON] = pmux_stat_print_json,
		[PMUX_STAT_PERF_JSON] = pmux_stat_print_perf_json,
	};

	formats[printer->format](printer, result);
	printer->started = true;
	fflush(printer->out);
}

/* One message for all the rows from @first on that share its caveat. */
static void print_caveat(const struct pmux_stat_plan *plan, char **caveats, size_t first)
{
	struct pmux_buffer names = {};

	pmux_buffer_puts(&names, plan->rows[first].name);
	for (size_t i = first + 1; i < plan->nr_rows; i++) {
		if (!caveats[i] || strcmp(caveats[i], caveats[first]) != 0)
			continue;
		pmux_buffer_puts(&names, ", ");
		pmux_buffer_puts(&names, plan->rows[i].name);
		free(caveats[i]);
		caveats[i] = NULL;
	}
	pmux_note("%.*s: %s", (int)names.length, names.data, caveats[first]);
	free(names.data);
}

/* The events of the top-down tree have no rows of their own. */
static void print_blocked_topdown(const struct pmux_stat_plan *plan,
				  const struct pmux_value *totals)
{
	for (size_t i = 0; i < plan->nr_counters; i++) {
		if (!totals[i].blocked || plan->counters[i].shown)
			continue;
		pmux_note("top-down needs %s: " PMUX_HIDDEN_IN_VAIN "\n"
			  "Stalled cycles can stand in: -e cycles,stall_frontend,stall_backend",
			  plan->counters[i].event.table_name);
		return;
	}
}

void pmux_stat_print_caveats(const struct pmux_stat_plan *plan, const struct pmux_result *result)
{
	const struct pmux_value *totals = pmux_result_total(result)->values;
	char **caveats = pmux_calloc(plan->nr_rows, sizeof(*caveats));

	for (size_t i = 0; i < plan->nr_rows; i++)
		caveats[i] = pmux_count_caveat(plan, plan->rows[i].counter,
					       &totals[plan->rows[i].counter]);
	for (size_t i = 0; i < plan->nr_rows; i++) {
		if (caveats[i])
			print_caveat(plan, caveats, i);
		free(caveats[i]);
	}
	free(caveats);
	print_blocked_topdown(plan, totals);
}

const char *pmux_count_unit(const struct pmux_counter *counter)
{
	if (pmux_event_is_clock(&counter->event))
		return "msec";
	return pmux_event_is_duration(&counter->event) ? "ns" : counter->uncore.measure.unit;
}

double pmux_count_real(const struct pmux_counter *counter, const struct pmux_value *value)
{
	if (pmux_event_is_clock(&counter->event))
		return (double)value->count / NSEC_PER_MSEC;
	return value->factor ? pmux_value_amount(value) : NAN;
}

char *pmux_scope_label(const struct pmux_scope *scope)
{
	const struct armpmu_x_thread *thread = &scope->thread;
	const struct pmux_topology *topology = &scope->topology;

	if (scope->nr_cpus && topology->core >= 0)
		return pmux_format("S%d-D%d-C%d", topology->socket, topology->die, topology->core);
	if (scope->cgroup)
		return pmux_strdup(scope->cgroup);
	if (thread->tid)
		return pmux_format("%.*s-%d", (int)sizeof(thread->comm), thread->comm, thread->tid);
	return scope->cpu < 0 ? pmux_strdup("total") : pmux_format("CPU%d", scope->cpu);
}
