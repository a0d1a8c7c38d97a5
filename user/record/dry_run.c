// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "output/table.h"
#include "record/dry_run.h"
#include "util/alloc.h"

#define REGISTER(name, member, unit) \
	{ name, offsetof(struct armpmu_x_status, member), ARMPMU_X_UNIT_##unit }

#define PMEVTYPER_NO_EL1	BIT_ULL(31)
#define PMEVTYPER_NO_EL0	BIT_ULL(30)
#define PMEVTYPER_EL2		BIT_ULL(27)

static const struct programmed {
	const char *name;
	size_t offset;
	u32 unit;
} registers[] = {
	REGISTER("PMSCR_EL1", pmscr, SPE),
	REGISTER("PMSIRR_EL1", pmsirr, SPE),
	REGISTER("PMSFCR_EL1", pmsfcr, SPE),
	REGISTER("PMSEVFR_EL1", pmsevfr, SPE),
	REGISTER("PMSNEVFR_EL1", pmsnevfr, SPE),
	REGISTER("PMSLATFR_EL1", pmslatfr, SPE),
	REGISTER("PMSDSFR_EL1", pmsdsfr, SPE),
	REGISTER("PMBLIMITR_EL1", pmblimitr, SPE),
	REGISTER("BRBCR_EL1", brbcr, BRBE),
	REGISTER("BRBFCR_EL1", brbfcr, BRBE),
};

static u64 value_of(const struct armpmu_x_status *status, const struct programmed *reg)
{
	return *(const u64 *)((const char *)status + reg->offset);
}

static bool uses(const struct armpmu_x_status *status, u32 unit)
{
	return unit == ARMPMU_X_UNIT_SPE ? status->pmsirr : status->brbfcr;
}

static void add_row(struct pmux_table *table, const char *name, u64 value,
		    const struct pmux_cpus *cpus, const char *event)
{
	char *list = pmux_cpus_format(cpus);

	pmux_table_text(table, name);
	pmux_table_address(table, value);
	pmux_table_text(table, list);
	pmux_table_text(table, event);
	free(list);
}

static void add_register(struct pmux_table *table, const struct pmux_recorder *recorder,
			 const struct programmed *reg)
{
	const struct armpmu_x_status *end = recorder->status + recorder->session.nr_cpus;
	struct pmux_cpus done = {};

	for (const struct armpmu_x_status *first = recorder->status; first < end; first++) {
		struct pmux_cpus alike = {};

		if (!uses(first, reg->unit) || pmux_cpus_has(&done, first->cpu))
			continue;
		for (const struct armpmu_x_status *other = first; other < end; other++) {
			if (!uses(other, reg->unit) || value_of(other, reg) != value_of(first, reg))
				continue;
			pmux_cpus_add(&alike, other->cpu);
			pmux_cpus_add(&done, other->cpu);
		}
		add_row(table, reg->name, value_of(first, reg), &alike, NULL);
	}
}

static u64 event_type(const struct armpmu_x_event *event, const struct pmux_machine *machine)
{
	u64 type = event->number | (event->levels & ARMPMU_X_LEVEL_USER ? 0 : PMEVTYPER_NO_EL0);

	if (!(event->levels & ARMPMU_X_LEVEL_KERNEL))
		return type | PMEVTYPER_NO_EL1;
	return type | (machine->features & ARMPMU_X_FEATURE_KERNEL_AT_EL2 ? PMEVTYPER_EL2 : 0);
}

static void add_window_event(struct pmux_table *table, const struct pmux_recorder *recorder,
			     u16 number, size_t group)
{
	const struct pmux_record_plan *plan = recorder->plan;
	const struct armpmu_x_event event = { .number = number, .levels = ARMPMU_X_LEVEL_USER };
	const struct pmux_event_info *info =
		pmux_core_event_by_code(pmux_stat_plan_core(&plan->windows.counting), number);
	const char *name = info ? info->name : "an event";
	char *text = group ? pmux_format("%s, in windows of group %zu", name, group) :
			     pmux_format("%s, in every window", name);

	add_row(table, "PMEVTYPER<n>_EL0", event_type(&event, recorder->machine),
		plan->session.cpus, text);
	free(text);
}

static void add_windows(struct pmux_table *table, const struct pmux_recorder *recorder)
{
	const struct pmux_window_plan *windows = &recorder->plan->windows;
	size_t group = 0;

	add_window_event(table, recorder, PMUX_CPU_CYCLES, group);
	add_window_event(table, recorder, windows->config.return_event, group);
	pmux_array_for_each(event, windows->events, windows->nr_events) {
		group += !(event->flags & ARMPMU_X_EVENT_MEMBER);
		add_window_event(table, recorder, event->number, group);
	}
}

void pmux_recorder_print_registers(const struct pmux_recorder *recorder)
{
	const struct pmux_record_plan *plan = recorder->plan;
	struct pmux_table table = {};

	pmux_table_column(&table, "name", "Register");
	pmux_table_column(&table, "value", "Value");
	pmux_table_column(&table, "cpus", "CPUs");
	pmux_table_column(&table, "event", "Event");
	for (size_t i = 0; i < plan->nr_user_events; i++)
		add_row(&table, "PMEVTYPER<n>_EL0", event_type(&plan->events[i], recorder->machine),
			plan->session.cpus, plan->names[i]);
	if (plan->session.windows)
		add_windows(&table, recorder);
	for (size_t i = 0; i < ARRAY_SIZE(registers); i++)
		add_register(&table, recorder, &registers[i]);
	pmux_table_write(&table, recorder->opts->json ? PMUX_FORMAT_JSON : PMUX_FORMAT_TEXT,
			 stdout);
	pmux_table_free(&table);
}
