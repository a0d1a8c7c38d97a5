/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A whole run of "pmux discover" on one CPU. Its result is the JSON that Documentation/json.md
 * describes. Printing, the inferred files and comparing all work from that, saved or not.
 */
#ifndef PMUX_DISCOVER_RUN_H
#define PMUX_DISCOVER_RUN_H

#include "discover/events.h"
#include "discover/words.h"

#define PMUX_DISCOVER_FORMAT	1
/* As many as a source file may have. */
#define PMUX_MOST_SOURCE_CODES	1024

enum pmux_part {
	PMUX_PART_EVENTS,
	PMUX_PART_SKID,
	PMUX_PART_SOURCES,
	PMUX_PART_BIAS,
	PMUX_PARTS
};

#define PMUX_ALL_PARTS (BIT_ULL(PMUX_PARTS) - 1)

struct pmux_discover_plan {
	u32 parts;				/* a bit for each enum pmux_part */
	const struct pmux_event_codes *codes;	/* NULL for the usual ones */
	struct pmux_caches caches;		/* none, to have them measured */
	bool quiet;
};

/* Its key in the result, and its word on the command line. */
const char *pmux_part_name(enum pmux_part part);

/* Each part adds its keys, or else says why not in "not_measured". This thread stays on @cpu. */
json_t *pmux_discover_run(const struct pmux_discover_plan *plan, const struct pmux_machine *machine,
			  const struct pmux_cpu_info *cpu);
/*
 * A saved run, or one out of a board's report: that of @cpu, or the first if @cpu is negative.
 * NULL after a failure, which is explained.
 */
json_t *pmux_discover_load(const char *path, int cpu);

static inline bool pmux_part_ran(const json_t *run, enum pmux_part part)
{
	return json_object_get(run, pmux_part_name(part));
}

/* The "code", "cause" and "cure" of a part that was asked for and could not run; or NULL. */
static inline const json_t *pmux_part_problem(const json_t *run, enum pmux_part part)
{
	return json_object_get(json_object_get(run, "not_measured"), pmux_part_name(part));
}

#endif
