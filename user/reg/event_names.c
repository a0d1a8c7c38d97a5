// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <string.h>

#include "device/host.h"
#include "events/names.h"
#include "events/tables.h"
#include "reg/event_names.h"
#include "util/alloc.h"

#define EXTENDED_EVENTS 0x4000

bool pmux_operand_takes_event(const struct pmux_operand *operand)
{
	const struct pmux_field *event = pmux_field_named(&operand->reg, "evtCount");

	return event && (!operand->field || operand->field == event) &&
	       !strncmp(operand->reg.name, "PMEVTYPER", strlen("PMEVTYPER"));
}

char *pmux_event_number_parse(const char *name, u64 midr, u64 *number)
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
	struct pmux_core *core;
	json_t *events;

	if (reg->encoding != ARMPMU_X_PMCEID0_EL0 && reg->encoding != ARMPMU_X_PMCEID1_EL0)
		return NULL;
	core = pmux_core_for_midr(0);
	events = json_array();
	for (u64 left = value; left; left &= left - 1) {
		u32 bit = __builtin_ctzll(left);
		u32 code = bit % 32 + (bit >= 32 ? EXTENDED_EVENTS : 0) +
			   (reg->encoding == ARMPMU_X_PMCEID1_EL0 ? 32 : 0);
		const struct pmux_event_info *info = pmux_core_event_by_code(core, code);

		json_array_append_new(events, json_pack("{s:o s:s*}", "code", pmux_json_address(code),
							"name", info ? info->name : NULL));
	}
	pmux_core_free(core);
	return events;
}
