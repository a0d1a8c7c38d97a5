// SPDX-License-Identifier: GPL-2.0-only
/* The configuration, decoded from the ID registers. The text form is made from this one. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "armpmu_x_reg.h"
#include "diagnose/probe.h"
#include "diagnose/probe_json.h"
#include "events/errata.h"
#include "events/spe_config.h"
#include "events/spe_terms.h"
#include "uncore/units.h"
#include "util/alloc.h"

#define DFR0(cpu, field)	ARMPMU_X_GET(ID_AA64DFR0_EL1, field, (cpu)->dfr0)
#define PMSIDR(cpu, field)	ARMPMU_X_GET(PMSIDR_EL1, field, (cpu)->pmsidr)
#define MIDR(cpu, field)	((unsigned int)ARMPMU_X_GET(MIDR_EL1, field, (cpu)->midr))

static bool was_read(const struct pmux_cpu_info *cpu, enum armpmu_x_attribute attribute)
{
	return cpu->attributes & BIT_ULL(attribute);
}

static json_t *pmu_version(u64 code)
{
	static const char * const names[] = {
		[1] = "3.0", [4] = "3.1", [5] = "3.4", [6] = "3.5", [7] = "3.7", [8] = "3.8",
		[9] = "3.9",
	};

	if (code < ARRAY_SIZE(names) && names[code])
		return json_string(names[code]);
	return json_sprintf("unknown (%" PRIu64 ")", code);
}

static json_t *pmu_json(const struct pmux_cpu_info *cpu)
{
	u64 version = DFR0(cpu, PMUVer), slots = ARMPMU_X_GET(PMMIR_EL1, SLOTS, cpu->pmmir);

	if (!version || version == ARMPMU_X_PMUVER_OTHER)
		return NULL;
	return json_pack("{s:o s:i s:i s:b s:i s:o*}", "version", pmu_version(version),
			 "counters", cpu->nr_counters,
			 "counter_bits", version >= ARMPMU_X_PMUVER_64_BIT ? 64 : 32,
			 "instruction_counter", !!ARMPMU_X_GET(ID_AA64DFR1_EL1, PMICNTR, cpu->dfr1),
			 "common_events", __builtin_popcountll(cpu->pmceid[0]) +
					  __builtin_popcountll(cpu->pmceid[1]),
			 "slots", slots ? pmux_json_count(slots) : NULL);
}

static json_t *filters_json(u64 pmsidr)
{
	static const struct {
		u64 bit;
		const char *name;
	} filters[] = {
		{ ARMPMU_X_BITS(PMSIDR_EL1, FT), "type" },
		{ ARMPMU_X_BITS(PMSIDR_EL1, FE), "event" },
		{ ARMPMU_X_BITS(PMSIDR_EL1, FL), "latency" },
		{ ARMPMU_X_BITS(PMSIDR_EL1, FnE), "inverse event" },
		{ ARMPMU_X_BITS(PMSIDR_EL1, FDS), "data source" },
		{ ARMPMU_X_BITS(PMSIDR_EL1, EFT), "extended type" },
	};
	json_t *names = json_array();

	for (size_t i = 0; i < ARRAY_SIZE(filters); i++)
		if (pmsidr & filters[i].bit)
			json_array_append_new(names, json_string(filters[i].name));
	return names;
}

static json_t *spe_json(const struct pmux_cpu_info *cpu)
{
	u64 version = DFR0(cpu, PMSVer);
	json_t *spe;

	if (!version)
		return NULL;
	spe = json_pack("{s:o}", "version", json_sprintf("1.%" PRIu64, version - 1));
	if (!was_read(cpu, ARMPMU_X_ATTR_PMSIDR))
		return spe;
	json_object_update_new(spe, json_pack("{s:s s:i s:i s:i s:i s:o s:b s:b}",
		"samples", PMSIDR(cpu, ArchInst) ? "instructions" : "micro-ops",
		"least_interval", pmux_spe_advised_period(cpu),
		"largest_record", 1 << PMSIDR(cpu, MaxSize),
		"alignment", 1 << ARMPMU_X_GET(PMBIDR_EL1, Align, cpu->pmbidr),
		"latency_bits", PMSIDR(cpu, CountSize) == 2 ? 12 : 16,
		"filters", filters_json(cpu->pmsidr), "data_sources", !!PMSIDR(cpu, LDS),
		"discard_mode", version >= ARMPMU_X_PMSVER_DISCARD));
	return spe;
}

static json_t *brbe_json(const struct pmux_cpu_info *cpu)
{
	if (!DFR0(cpu, BRBE))
		return NULL;
	return json_pack("{s:o s:s}", "version", json_sprintf("1.%d", (int)DFR0(cpu, BRBE) - 1),
			 "depth", "not read; see 'pmux reg read BRBIDR0'");
}

static json_t *errata_json(u64 midr)
{
	const struct pmux_erratum *erratum;
	json_t *errata = json_array();

	for (size_t i = 0; (erratum = pmux_erratum_at(midr, i)); i++)
		json_array_append_new(errata, json_pack("{s:s s:s s:s}", "number", erratum->number,
							"effect", erratum->effect,
							"handling", erratum->handling));
	return errata;
}

static json_t *core_json(const struct pmux_cpu_info *cpu, const struct pmux_cpus *cpus)
{
	struct pmux_core *core = pmux_core_for_midr(cpu->midr);
	char *list = pmux_cpus_format(cpus);
	json_t *object = json_pack("{s:s s:s* s:o s:o s:o* s:o* s:o* s:o}", "cpus", list,
		"name", core->midr ? core->name : NULL,
		"revision", json_sprintf("r%up%u", MIDR(cpu, Variant), MIDR(cpu, Revision)),
		"midr", pmux_json_address(cpu->midr), "pmu", pmu_json(cpu), "spe", spe_json(cpu),
		"brbe", brbe_json(cpu), "errata", errata_json(cpu->midr));

	free(list);
	pmux_core_free(core);
	return object;
}

static bool same_core_type(const struct pmux_cpu_info *a, const struct pmux_cpu_info *b)
{
	return a->midr == b->midr && a->dfr0 == b->dfr0 && a->dfr1 == b->dfr1 &&
	       a->pmsidr == b->pmsidr && a->pmbidr == b->pmbidr &&
	       a->nr_counters == b->nr_counters && !memcmp(a->pmceid, b->pmceid, sizeof(a->pmceid));
}

static json_t *cores_json(const struct pmux_machine *machine)
{
	json_t *cores = json_array();
	struct pmux_cpus reported = {};

	for (size_t i = 0; i < machine->nr_cpus; i++) {
		struct pmux_cpus alike = {};

		if (pmux_cpus_has(&reported, machine->cpus[i].cpu))
			continue;
		for (size_t j = i; j < machine->nr_cpus; j++) {
			if (!same_core_type(&machine->cpus[i], &machine->cpus[j]))
				continue;
			pmux_cpus_add(&alike, machine->cpus[j].cpu);
			pmux_cpus_add(&reported, machine->cpus[j].cpu);
		}
		json_array_append_new(cores, core_json(&machine->cpus[i], &alike));
	}
	return cores;
}

static json_t *module_json(const struct pmux_probe *probe)
{
	const struct pmux_machine *machine = &probe->machine;

	if (!probe->has_module)
		return json_pack("{s:b}", "loaded", probe->host.module_loaded);
	return json_pack("{s:b s:o s:s s:o*}", "loaded", true,
			 "version", pmux_json_text(machine->version),
			 "pmu_mode", machine->pmu_mode == ARMPMU_X_PMU_DIRECT ? "direct" :
				     machine->pmu_mode == ARMPMU_X_PMU_LEASED ? "leased" : "none",
			 "sessions",
			 probe->device.code ? NULL : pmux_json_count(probe->nr_sessions));
}

static json_t *kernel_json(const struct pmux_probe *probe)
{
	const struct pmux_host *host = &probe->host;
	u32 features = probe->machine.features;
	json_t *kernel = json_pack("{s:o s:o s:i s:b s:o s:o*}",
		"release", pmux_json_text(host->name.release),
		"architecture", pmux_json_text(host->name.machine), "page_size", getpagesize(),
		"secure_boot", host->secure_boot,
		"lockdown", pmux_json_text(*host->lockdown ? host->lockdown : "none"),
		"perf_event_paranoid", host->has_perf_events ? json_integer(host->paranoid) : NULL);

	if (host->arm64)
		json_object_update_new(kernel,
				       json_pack("{s:b s:b}", "pmu_driver", host->pmu_driver,
							 "spe_driver", host->spe_driver));
	if (probe->has_module)
		json_object_update_new(kernel, json_pack("{s:i s:b s:b}",
			"exception_level", features & ARMPMU_X_FEATURE_KERNEL_AT_EL2 ? 2 : 1,
			"kpti", !!(features & ARMPMU_X_FEATURE_KPTI),
			"spe_thread_ids", !!(features & ARMPMU_X_FEATURE_CONTEXT_ID)));
	return kernel;
}

static json_t *uncore_unit_json(const struct pmux_pmus *pmus, enum pmux_uncore_unit unit)
{
	json_t *names = json_array();
	struct pmux_explanation why = {};

	pmux_array_for_each(pmu, pmus->list, pmus->count)
		if (pmux_uncore_unit_of(pmu->name) == unit)
			json_array_append_new(names, pmux_json_text(pmu->name));
	if (!json_array_size(names))
		why = pmux_uncore_unit_explain(unit);
	return json_pack("{s:s s:o s:s* s:o* s:o*}", "unit", pmux_uncore_unit_name(unit),
			 "pmus", names, "code", why.code,
			 "cause", pmux_json_text(why.code ? why.message : NULL),
			 "cure", pmux_json_text(*why.hint ? why.hint : NULL));
}

/* Few machines have all of these, so a missing one is not among the problems. */
static json_t *uncore_json(void)
{
	struct pmux_pmus pmus = pmux_pmus_scan();
	json_t *units = json_array();

	for (enum pmux_uncore_unit unit = 0; unit < PMUX_UNCORE_OTHER; unit++)
		json_array_append_new(units, uncore_unit_json(&pmus, unit));
	pmux_pmus_free(&pmus);
	return units;
}

json_t *pmux_probe_json(const struct pmux_probe *probe)
{
	return json_pack("{s:{s:s} s:o s:o s:o s:o s:o}", "tool", "version", PMUX_VERSION,
			 "module", module_json(probe), "kernel", kernel_json(probe),
			 "cores", cores_json(&probe->machine), "uncore", uncore_json(),
			 "problems", pmux_probe_problems(probe));
}
