// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "events/names.h"
#include "events/tables.h"

#define PC_WRITE_RETIRED	0x0c
#define BR_MIS_PRED		0x10
#define OP_SPEC			0x3b
#define STALL_SLOT_BACKEND	0x3d
#define STALL_SLOT		0x3f
#define SAMPLE_POP		0x4000
#define SAMPLE_COLLISION	0x4003
#define SAMPLE_FEED_BR		0x812a
#define SAMPLE_FEED_LAT		0x812f

#define HARDWARE(name, event)		{ name, event, 0, NULL }
#define SOFTWARE(name, code, summary)	{ name, NULL, PERF_COUNT_SW_##code, summary }

const struct pmux_alias pmux_aliases[] = {
	HARDWARE("cycles", "cpu_cycles"),
	HARDWARE("cpu-cycles", "cpu_cycles"),
	HARDWARE("cycle", "cpu_cycles"),
	HARDWARE("instructions", "inst_retired"),
	{ "branches", "br_retired", PC_WRITE_RETIRED, NULL },
	{ "branch-instructions", "br_retired", PC_WRITE_RETIRED, NULL },
	{ "branch-misses", "br_mis_pred_retired", BR_MIS_PRED, NULL },
	HARDWARE("cache-references", "l1d_cache"),
	HARDWARE("cache-misses", "l1d_cache_refill"),
	HARDWARE("bus-cycles", "bus_cycles"),
	HARDWARE("stalled-cycles-frontend", "stall_frontend"),
	HARDWARE("idle-cycles-frontend", "stall_frontend"),
	HARDWARE("stalled-cycles-backend", "stall_backend"),
	HARDWARE("idle-cycles-backend", "stall_backend"),
	HARDWARE("L1-dcache-loads", "l1d_cache"),
	HARDWARE("L1-dcache-load-misses", "l1d_cache_refill"),
	HARDWARE("L1-dcache-stores", "l1d_cache_wr"),
	HARDWARE("L1-dcache-store-misses", "l1d_cache_refill_wr"),
	HARDWARE("L1-dcache-prefetches", "l1d_cache_hwprf"),
	HARDWARE("L1-dcache-prefetch-misses", "l1d_cache_refill_hwprf"),
	HARDWARE("L1-icache-loads", "l1i_cache"),
	HARDWARE("L1-icache-load-misses", "l1i_cache_refill"),
	HARDWARE("L1-icache-prefetches", "l1i_cache_hwprf"),
	HARDWARE("LLC-loads", "ll_cache_rd"),
	HARDWARE("LLC-load-misses", "ll_cache_miss_rd"),
	HARDWARE("dTLB-loads", "l1d_tlb"),
	HARDWARE("dTLB-load-misses", "l1d_tlb_refill"),
	HARDWARE("dTLB-stores", "l1d_tlb_wr"),
	HARDWARE("dTLB-store-misses", "l1d_tlb_refill_wr"),
	HARDWARE("iTLB-loads", "l1i_tlb"),
	HARDWARE("iTLB-load-misses", "l1i_tlb_refill"),
	HARDWARE("branch-loads", "br_pred"),
	HARDWARE("branch-load-misses", "br_mis_pred"),
	HARDWARE("node-loads", "bus_access_rd"),
	HARDWARE("node-stores", "bus_access_wr"),
	SOFTWARE("task-clock", TASK_CLOCK, "Time that the tasks ran"),
	SOFTWARE("cpu-clock", CPU_CLOCK, "Time by each CPU's clock"),
	SOFTWARE("context-switches", CONTEXT_SWITCHES, "Times that a task left its CPU"),
	SOFTWARE("cs", CONTEXT_SWITCHES, "Short for context-switches"),
	SOFTWARE("cpu-migrations", CPU_MIGRATIONS, "Moves of a task to another CPU"),
	SOFTWARE("migrations", CPU_MIGRATIONS, "Short for cpu-migrations"),
	SOFTWARE("page-faults", PAGE_FAULTS, "Page faults of any kind"),
	SOFTWARE("faults", PAGE_FAULTS, "Short for page-faults"),
	SOFTWARE("minor-faults", PAGE_FAULTS_MIN, "Page faults served from memory"),
	SOFTWARE("major-faults", PAGE_FAULTS_MAJ, "Page faults that waited for a device"),
	SOFTWARE("alignment-faults", ALIGNMENT_FAULTS, "Misaligned accesses that Linux mended"),
	SOFTWARE("emulation-faults", EMULATION_FAULTS, "Instructions that Linux emulated"),
	{ "duration_time", NULL, PMUX_DURATION_TIME, "Nanoseconds that passed while counting" },
	{}
};

const struct pmux_alias *pmux_alias_find(const char *name)
{
	for (const struct pmux_alias *alias = pmux_aliases; alias->name; alias++)
		if (!strcasecmp(name, alias->name))
			return alias;
	return NULL;
}

int pmux_event_raw_number(const char *name, u64 *number)
{
	const char *digits = name + (strncasecmp(name, "r0x", 3) ? 1 : 3);

	if (strncasecmp(name, "r", 1) || !*digits ||
	    digits[strspn(digits, "0123456789abcdefABCDEF")])
		return -ENOENT;
	errno = 0;
	*number = strtoull(digits, NULL, 16);
	return errno ? -ERANGE : 0;
}

static int resolve_raw(const char *name, struct pmux_event *event)
{
	u64 code;
	int ret = pmux_event_raw_number(name, &code);

	if (ret)
		return ret;
	if (code > PMUX_MAX_EVENT_CODE)
		return -ERANGE;
	event->code = code;
	return 0;
}

static const struct pmux_event_info *event_of_any_core(const char *name)
{
	for (const struct pmux_event_row *row = pmux_event_rows; row->info.name; row++)
		if (!strcasecmp(name, row->info.name))
			return &row->info;
	return NULL;
}

int pmux_event_resolve(const char *name, const struct pmux_core *core, struct pmux_event *event)
{
	const struct pmux_alias *alias = pmux_alias_find(name);
	const struct pmux_event_info *info;

	if (alias && !alias->event) {
		event->kind = PMUX_EVENT_SOFTWARE;
		event->code = alias->code;
		return 0;
	}
	if (strchr(name, '/')) {
		event->kind = PMUX_EVENT_UNCORE;
		event->uncore = name;
		return 0;
	}
	event->kind = PMUX_EVENT_PMU;
	if (alias) {
		name = alias->event;
		event->fallback = alias->code;
	}
	info = pmux_core_event(core, name) ?: event_of_any_core(name);
	if (!info)
		return resolve_raw(name, event);
	if (info->uncore)
		event->kind = PMUX_EVENT_UNCORE;
	event->uncore = info->uncore;
	event->code = info->code;
	event->table_name = info->name;
	return 0;
}

void pmux_event_suggest(const struct pmux_core *core, struct pmux_suggest *suggest)
{
	for (const struct pmux_alias *alias = pmux_aliases; alias->name; alias++)
		pmux_suggest_offer(suggest, alias->name);
	for (size_t i = 0; i < core->nr_events; i++)
		pmux_suggest_offer(suggest, core->events[i].name);
}

void pmux_metric_suggest(const struct pmux_core *core, struct pmux_suggest *suggest)
{
	for (size_t i = 0; i < core->nr_metrics; i++)
		pmux_suggest_offer(suggest, core->metrics[i].name);
	for (size_t i = 0; i < core->nr_groups; i++)
		pmux_suggest_offer(suggest, core->groups[i].name);
}

bool pmux_event_needs_spe(const struct pmux_event *event)
{
	return event->kind == PMUX_EVENT_PMU &&
	       ((event->code >= SAMPLE_POP && event->code <= SAMPLE_COLLISION) ||
		(event->code >= SAMPLE_FEED_BR && event->code <= SAMPLE_FEED_LAT));
}

/* PMCEID's low words cover events 0 to 0x3f, and its high words 0x4000 to 0x403f. */
static enum pmux_support pmceid_support(u32 code, const u64 pmceid[2])
{
	unsigned int bit = code % 32 + (code & 0x4000 ? 32 : 0);

	if (!pmceid || (code & ~0x403fU))
		return PMUX_MAYBE_SUPPORTED;
	return pmceid[code / 32 % 2] & BIT_ULL(bit) ? PMUX_SUPPORTED : PMUX_UNSUPPORTED;
}

/*
 * KVM takes the STALL_SLOT events out of a guest's PMCEID, because it does not pass on the
 * number of slots, but they still count. It leaves OP_SPEC, which cores have with them.
 */
static bool may_be_hidden(u32 code, const u64 pmceid[2])
{
	return code >= STALL_SLOT_BACKEND && code <= STALL_SLOT &&
	       pmceid_support(OP_SPEC, pmceid) == PMUX_SUPPORTED;
}

enum pmux_support pmux_event_support(const struct pmux_event *event, const struct pmux_core *core,
				     const u64 pmceid[2])
{
	enum pmux_support support = pmceid_support(event->code, pmceid);
	const struct pmux_event_info *info;

	info = event->table_name ? pmux_core_event(core, event->table_name) : NULL;
	if (info && info->unsupported)
		return PMUX_UNSUPPORTED;
	if (support == PMUX_UNSUPPORTED && may_be_hidden(event->code, pmceid)) {
		info = pmux_core_event_by_code(core, event->code);
		return info && !info->presumed ? PMUX_HIDDEN : PMUX_UNSUPPORTED;
	}
	if (support != PMUX_MAYBE_SUPPORTED)
		return support;
	if (event->table_name)
		info = pmux_core_event(core, event->table_name);
	else
		info = pmux_core_event_by_code(core, event->code);
	if (info && info->code == event->code)
		return info->presumed ? PMUX_MAYBE_SUPPORTED : PMUX_SUPPORTED;
	/* A raw number may be an event that no table lists. */
	return event->table_name ? PMUX_UNSUPPORTED : PMUX_MAYBE_SUPPORTED;
}

void pmux_event_adapt(struct pmux_event *event, const u64 pmceid[2])
{
	if (event->fallback && pmceid_support(event->code, pmceid) == PMUX_UNSUPPORTED &&
	    pmceid_support(event->fallback, pmceid) == PMUX_SUPPORTED) {
		event->code = event->fallback;
		event->table_name = NULL;
	}
}
