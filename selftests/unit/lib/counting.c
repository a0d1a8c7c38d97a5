// SPDX-License-Identifier: GPL-2.0-only
#include <locale.h>
#include <stdlib.h>

#include "counting.h"
#include "events/names.h"
#include "util/alloc.h"

struct counting *counting_new(u64 midr0, u64 midr1)
{
	struct counting *counting = pmux_calloc(1, sizeof(*counting));

	setlocale(LC_CTYPE, "C.UTF-8");
	for (u32 cpu = 0; cpu < COUNTING_CPUS; cpu++)
		counting->cpus[cpu] = (struct pmux_cpu_info){
			.cpu = cpu,
			.midr = cpu ? midr1 : midr0,
			.pmceid = { UINT64_MAX, UINT64_MAX },
			.nr_counters = 6,
		};
	return counting;
}

static int parse_line(struct pmux_stat_options *options, const char *line)
{
	char *rest = pmux_format("stat %s%strue", line, *line ? " " : ""), **words = NULL;
	size_t count = 0;

	while (rest)
		*pmux_array_push(words, count) = strsep(&rest, " ");
	*pmux_array_push(words, count) = NULL;
	*options = (struct pmux_stat_options){};
	optind = 0;
	return pmux_stat_options_parse(options, (int)count - 1, words);
}

int counting_plan(struct counting *counting, const char *line)
{
	static const u32 numbers[COUNTING_CPUS] = { 0, 1 };
	struct pmux_machine machine = { .cpus = counting->cpus, .nr_cpus = COUNTING_CPUS };
	int ret;

	pmux_core_types_free(&counting->core_types);
	pmux_core_types_add_machine(&counting->core_types, &machine, NULL);
	ret = parse_line(&counting->options, line) ?:
	      pmux_stat_plan(&counting->options.request, &counting->core_types, &counting->plan);
	counting->options.job.printer.plan = &counting->plan;
	if (!ret && counting->options.metric_only) {
		counting->columns = pmux_metric_columns(&counting->plan);
		counting->options.job.printer.columns = &counting->columns;
	}
	counting->before = (struct pmux_stat_counts){};
	counting->now = (struct pmux_stat_counts){
		.cpu_counts = pmux_calloc(COUNTING_CPUS * counting->plan.nr_counters,
					  sizeof(struct armpmu_x_count)),
		.cpus = numbers,
		.nr_cpus = COUNTING_CPUS,
		.time = NSEC_PER_SEC,
	};
	return ret;
}

void counting_set_part(struct counting *counting, const char *name, unsigned int cpu, u64 count,
		       u64 running, u64 enabled)
{
	const struct pmux_stat_plan *plan = &counting->plan;
	struct pmux_event event = {};

	if (pmux_event_resolve(name, pmux_stat_plan_core(plan), &event))
		abort();
	for (size_t i = 0; i < plan->nr_counters; i++)
		if (plan->counters[i].event.kind == event.kind &&
		    plan->counters[i].event.code == event.code)
			counting->now.cpu_counts[cpu * plan->nr_counters + i] =
				(struct armpmu_x_count){
					.count = count,
					.time_enabled = enabled * NSEC_PER_MSEC,
					.time_running = running * NSEC_PER_MSEC,
				};
}

void counting_set(struct counting *counting, const char *counts)
{
	char *copy = pmux_strdup(counts);

	for (char *rest = copy; rest;) {
		const char *name = strsep(&rest, "=");
		u64 count = strtoull(strsep(&rest, " "), NULL, 0);

		counting_set_part(counting, name, 0, count, 1000, 1000);
	}
	free(copy);
}

struct pmux_result counting_result(const struct counting *counting)
{
	return pmux_result_between(&counting->plan, &counting->before, &counting->now,
				   counting->options.job.setup.by);
}

char *counting_print(struct counting *counting, const struct pmux_result *result)
{
	struct pmux_stat_printer *printer = &counting->options.job.printer;
	char *text, *end;
	size_t size;

	printer->out = open_memstream(&text, &size);
	pmux_stat_print(printer, result);
	fclose(printer->out);
	end = text;
	for (const char *at = text; *at; at++)
		if (*at != ' ' || (end > text && !strchr("\n ", end[-1])))
			*end++ = *at;
	*end = '\0';
	return text;
}

char *counting_output(struct counting *counting)
{
	struct pmux_result result = counting_result(counting);
	char *text = counting_print(counting, &result);

	pmux_result_free(&result);
	return text;
}
