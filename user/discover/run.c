// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "device/explain_unit.h"
#include "discover/bias.h"
#include "discover/caches.h"
#include "discover/run.h"
#include "discover/skid.h"
#include "discover/sources.h"
#include "events/core.h"
#include "util/alloc.h"
#include "util/json_file.h"
#include "util/message.h"

#define MAX_SAVED_BYTES (64 << 20)

struct run {
	const struct pmux_discover_plan *plan;
	struct pmux_rig rig;
	json_t *root;
};

const char *pmux_part_name(enum pmux_part part)
{
	static const char *const names[PMUX_PARTS] = { "events", "skid", "sources", "bias" };

	return names[part];
}

static bool has_unit(struct pmux_rig *rig, u32 unit)
{
	u32 reason = pmux_cpu_unavailable_reason(rig->cpu, unit);

	/* Counting needs no interrupt, and a timer drains SPE without one. */
	if (!reason || reason == ARMPMU_X_REASON_NO_INTERRUPT)
		return true;
	rig->failure = pmux_explain_unit(unit, reason, (int)rig->cpu->cpu);
	return false;
}

static bool has_caches(struct run *run)
{
	return json_object_get(run->root, "caches") ||
	       ((run->rig.caches.count || has_unit(&run->rig, ARMPMU_X_UNIT_PMU)) &&
		!json_object_set_new(run->root, "caches", pmux_discover_caches(&run->rig)));
}

/* The number is one that was seen to count loads, for its name may not be true. */
static json_t *run_skid(struct run *run)
{
	int code = pmux_skid_event(run->root);

	/* Without a run of the events, try the usual few, and then all the declared ones. */
	for (int wide = 0; code < 0 && wide < 2; wide++) {
		struct pmux_event_codes *codes = pmux_calloc(1, sizeof(*codes));
		char list[] = "ld_spec,mem_access_rd,l1d_cache_rd";
		json_t *events;

		pmux_event_codes_parse(list, codes);
		events = pmux_discover_events(&run->rig, wide ? NULL : codes);
		free(codes);
		if (!events)
			return NULL;
		code = pmux_skid_event(events);
		json_decref(events);
	}
	if (code >= 0)
		return pmux_discover_skid(&run->rig, code);
	run->rig.failure = pmux_explanation_of("no-load-event", "no event was found to count loads");
	return NULL;
}

static json_t *run_part(struct run *run, enum pmux_part part)
{
	struct pmux_rig *rig = &run->rig;

	if (!has_unit(rig, part <= PMUX_PART_SKID ? ARMPMU_X_UNIT_PMU : ARMPMU_X_UNIT_SPE) ||
	    (part != PMUX_PART_BIAS && !has_caches(run)))
		return NULL;
	switch (part) {
	case PMUX_PART_EVENTS:
		return pmux_discover_events(rig, run->plan->codes);
	case PMUX_PART_SKID:
		return run_skid(run);
	case PMUX_PART_SOURCES:
		return pmux_discover_sources(rig);
	default:
		return pmux_discover_bias(rig);
	}
}

json_t *pmux_discover_run(const struct pmux_discover_plan *plan, const struct pmux_machine *machine,
			  const struct pmux_cpu_info *cpu)
{
	struct pmux_core *core = pmux_core_for_midr(cpu->midr);
	struct run run = {
		.plan = plan,
		.rig = { .machine = machine, .cpu = cpu, .caches = plan->caches, .quiet = plan->quiet },
		.root = json_pack("{s:i s:s s:i s:o s:o s:s*}", "discover_format", PMUX_DISCOVER_FORMAT,
				  "version", PMUX_VERSION, "cpu", cpu->cpu,
				  "midr", pmux_json_address(cpu->midr),
				  "revidr", pmux_json_address(cpu->revidr),
				  "core", core->midr ? core->name : NULL),
	};
	json_t *problems = json_object();
	int pin_error = pmux_stay_on_cpu(cpu->cpu);

	pmux_core_free(core);
	if (pin_error)
		run.rig.failure = pmux_explanation_of("cpuset", "pmux may not run on CPU %u: %s\n"
			"Choose with -c a CPU that its cpuset allows.", cpu->cpu, strerror(-pin_error));
	for (int part = 0; part < PMUX_PARTS; part++) {
		const struct pmux_explanation *why = &run.rig.failure;
		json_t *result;

		if (!(plan->parts & BIT_ULL(part)))
			continue;
		result = pin_error ? NULL : run_part(&run, part);
		if (result)
			json_object_update_new(run.root, result);
		else
			json_object_set_new(problems, pmux_part_name(part), json_pack("{s:s* s:o s:o*}",
				"code", why->code, "cause", pmux_json_text(why->message),
				"cure", pmux_json_text(*why->hint ? why->hint : NULL)));
	}
	json_object_set_new(run.root, "not_measured", problems);
	pmux_progress_end(&run.rig.progress);
	pmux_rig_free_pool(&run.rig);
	return run.root;
}

static bool is_of_cpu(const json_t *run, int cpu)
{
	return cpu < 0 || json_integer_value(json_object_get(run, "cpu")) == cpu;
}

/* A board's report has a run for each type of core. */
static json_t *choose_run(const char *path, json_t *root, int cpu)
{
	const json_t *runs = json_object_get(root, "discover");

	if (json_is_array(runs) && !json_array_size(runs)) {
		pmux_error("%s has no run of 'pmux discover'; its \"not_gathered\" says why", path);
		return NULL;
	}
	if (cpu < 0 && json_array_size(runs) > 1)
		pmux_note("%s has runs on %zu CPUs. This is the first, and -c chooses another.", path,
			  json_array_size(runs));
	for (size_t i = 0; i < json_array_size(runs); i++)
		if (is_of_cpu(json_array_get(runs, i), cpu))
			return json_array_get(runs, i);
	if (!json_array_size(runs) && is_of_cpu(root, cpu))
		return root;
	pmux_error("%s has no run on CPU %d", path, cpu);
	return NULL;
}

json_t *pmux_discover_load(const char *path, int cpu)
{
	json_t *root = pmux_json_file_load(path, MAX_SAVED_BYTES);
	json_t *run = root ? choose_run(path, root, cpu) : NULL;
	json_int_t format = json_integer_value(json_object_get(run, "discover_format"));

	if (run && !format)
		pmux_error("%s is not a run of 'pmux discover'; save one with --save FILE", path);
	else if (run && format != PMUX_DISCOVER_FORMAT)
		pmux_error("%s has a format that this pmux does not know; use the version that saved it",
			   path);
	run = format == PMUX_DISCOVER_FORMAT ? json_incref(run) : NULL;
	json_decref(root);
	return run;
}
