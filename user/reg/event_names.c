// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <string.h>

#include "device/host.h"
#include "events/names.h"
#include "events/tables.h"
#include "events/uncore_names.h"
#include "reg/event_names.h"
#include "util/alloc.h"

#define EXTENDED_EVENTS 0x4000

bool pmux_operand_takes_event(const struct pmux_operand *operand)
{
	const struct pmux_field *event;

	/* It is a count of a dump's records, such as "loads", and no register. */
	if (!operand->reg.layout)
		return false;
	event = pmux_field_named(&operand->reg, "evtCount");
	if (operand->reg.unit == ARMPMU_X_UNIT_DMC)
		return operand->field && operand->field == pmux_field_named(&operand->reg, "EVENT");
	return event && (!operand->field || operand->field == event) &&
	       (operand->reg.unit == ARMPMU_X_UNIT_DSU ||
		!strncmp(operand->reg.name, "PMEVTYPER", strlen("PMEVTYPER")));
}

static const struct pmux_uncore_names *uncore_names_of(const struct pmux_register *reg)
{
	if (reg->unit == ARMPMU_X_UNIT_DSU)
		return &pmux_dsu_names;
	return ARMPMU_X_LISTED(reg->encoding) < ARMPMU_X_DMC0_CONTROL8 ? &pmux_dmc_clkdiv2_names :
									 &pmux_dmc_clk_names;
}

static char *parse_uncore_event(const struct pmux_uncore_names *names, const char *name, u64 *number)
{
	const struct pmux_uncore_name *event = pmux_uncore_name_find(names, name);
	struct pmux_suggest suggest = { .typed = name };

	if (event) {
		*number = event->number;
		return NULL;
	}
	pmux_array_for_each(each, names->list, names->count)
		pmux_suggest_offer(&suggest, each->name);
	return pmux_format("'%s' is not a number, or an event of %s.%s 'pmux list uncore' shows the events.",
			   name, names->counters, pmux_suggest_text(&suggest));
}

static char *parse_core_event(const char *name, u64 midr, u64 *number)
{
	struct pmux_core *core = pmux_core_for_midr(midr);
	struct pmux_suggest suggest = { .typed = name };
	struct pmux_event event = {};
	int ret = pmux_event_resolve(name, core, &event);
	char *error = NULL;

	if (ret == -ERANGE) {
		error = pmux_format("'%s' is past the last event number, which is 0xffff", name);
	} else if (ret) {
		pmux_event_suggest(core, &suggest);
		error = pmux_format("'%s' is not a number or an event.%s 'pmux list' shows the events.",
				    name, pmux_suggest_text(&suggest));
	} else if (event.kind != PMUX_EVENT_PMU) {
		error = pmux_format("'%s' is not an event of the core's PMU", name);
	} else if (event.table_name && !pmux_core_event(core, event.table_name) &&
		   !strncmp(event.table_name, PMUX_VENDOR_PREFIX, strlen(PMUX_VENDOR_PREFIX))) {
		error = pmux_format("'%s' is a vendor's event that these CPUs are not all known to have; give its number",
				    name);
	}
	*number = event.code;
	pmux_core_free(core);
	return error;
}

char *pmux_event_number_parse(const struct pmux_operand *operand, const char *name, u64 midr,
			      u64 *number)
{
	if (operand->reg.unit & ARMPMU_X_UNITS_UNCORE)
		return parse_uncore_event(uncore_names_of(&operand->reg), name, number);
	return parse_core_event(name, midr, number);
}

u64 pmux_shared_midr(const struct pmux_cpus *cpus)
{
	u64 midr = pmux_host_midr(pmux_cpus_next(cpus, 0));

	pmux_for_each_cpu(cpu, cpus)
		if ((pmux_host_midr(cpu) ^ midr) & PMUX_MIDR_MODEL)
			return 0;
	return midr;
}

json_t *pmux_pmceid_events(const struct pmux_register *reg, u64 value)
{
	bool second = reg->encoding == ARMPMU_X_PMCEID1_EL0 || reg->encoding == ARMPMU_X_CLUSTERPMCEID1_EL1;
	bool of_dsu = reg->unit == ARMPMU_X_UNIT_DSU;
	struct pmux_core *core;
	json_t *events;

	if (!second && reg->encoding != ARMPMU_X_PMCEID0_EL0 && reg->encoding != ARMPMU_X_CLUSTERPMCEID0_EL1)
		return NULL;
	core = pmux_core_for_midr(0);
	events = json_array();
	for (u64 left = of_dsu ? (u32)value : value; left; left &= left - 1) {
		u32 bit = __builtin_ctzll(left);
		u32 code = bit % 32 + (bit >= 32 ? EXTENDED_EVENTS : 0) + (second ? 32 : 0);
		const struct pmux_event_info *info = pmux_core_event_by_code(core, code);
		const char *name = of_dsu ? pmux_uncore_name_of(&pmux_dsu_names, code) :
				   info ? info->name : NULL;

		json_array_append_new(events, json_pack("{s:o s:s*}", "code", pmux_json_address(code),
							"name", name));
	}
	pmux_core_free(core);
	return events;
}
