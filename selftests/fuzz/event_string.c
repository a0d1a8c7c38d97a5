// SPDX-License-Identifier: GPL-2.0-only
/* What -e and -m take, through to the plan of counters and SPE's terms. */
#include <assert.h>
#include <stdlib.h>

#include "events/spe_terms.h"
#include "stat/plan.h"
#include "util/alloc.h"

static const struct pmux_core_types *one_v3(void)
{
	static struct pmux_core_types core_types;
	struct pmux_cpu_info cpu = {
		.midr = 0x410fd841, .pmceid = { 0xffff0fff, UINT64_MAX }, .nr_counters = 4,
	};

	if (!core_types.nr_types)
		pmux_core_types_add_machine(&core_types,
					    &(struct pmux_machine){ .cpus = &cpu, .nr_cpus = 1 },
					    NULL);
	return &core_types;
}

static void parse(const char *text)
{
	const struct pmux_core *core = one_v3()->types->core;
	struct pmux_event_list list = {};
	int ret = pmux_events_parse(text, core, &list);

	for (size_t i = 0; !ret && i < list.count; i++) {
		const struct pmux_event *event = &list.events[i];
		struct pmux_spe_terms terms;

		assert(pmux_event_levels(event) && event->code <= UINT16_MAX);
		assert(!(event->period && event->freq) && event->group <= list.nr_groups);
		if (event->kind == PMUX_EVENT_SPE)
			pmux_spe_terms_parse(event->spe_terms, core->midr, &terms);
	}
	pmux_events_free(&list);
}

static void plan(const struct pmux_stat_request *request)
{
	struct pmux_stat_plan made;

	if (!pmux_stat_plan(request, one_v3(), &made))
		for (size_t i = 0; i < made.nr_rows; i++)
			assert(made.rows[i].counter < made.nr_counters);
	pmux_stat_plan_free(&made);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	char *copy = pmux_strndup((const char *)data, size);
	const char *text = copy;

	parse(text);
	plan(&(struct pmux_stat_request){ .events = &text, .nr_events = 1 });
	plan(&(struct pmux_stat_request){ .metrics = &text, .nr_metrics = 1 });
	free(copy);
	return 0;
}
