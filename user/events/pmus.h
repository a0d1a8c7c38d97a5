/* SPDX-License-Identifier: GPL-2.0-only */
/* The PMUs beyond the core, as sysfs describes them. */
#ifndef PMUX_EVENTS_PMUS_H
#define PMUX_EVENTS_PMUS_H

#include "util/suggest.h"

#define PMUX_PMU_DIRECTORY "/sys/bus/event_source/devices"

/* The files of a directory, in order of name. */
struct pmux_pmu_names {
	char **names;
	size_t count;
	bool listed;
};

struct pmux_pmu {
	char *name;
	char *linux_name;	/* "arm_dsu_0" for the module's "armpmu_x_dsu_0"; else @name */
	/* Listed on first use, since a mesh has a thousand events. */
	struct pmux_pmu_names events, terms;
};

/* The instances of a family are side by side, in order of number or address. */
struct pmux_pmus {
	struct pmux_pmu *list;
	size_t count;
};

/* Silent. Without sysfs there are none. */
struct pmux_pmus pmux_pmus_scan(void);
void pmux_pmus_free(struct pmux_pmus *pmus);

/* One of the PMU's files as a new string, without its line end. Silent; NULL if there is none. */
__printf(2, 3) char *pmux_pmu_read(const struct pmux_pmu *pmu, const char *format, ...);
const struct pmux_pmu_names *pmux_pmu_events(struct pmux_pmu *pmu);
const struct pmux_pmu_names *pmux_pmu_terms(struct pmux_pmu *pmu);
/* The spelling in sysfs of @name, which may be in any letter case; or NULL. */
const char *pmux_pmu_names_find(const struct pmux_pmu_names *names, const char *name);
/* The length of "arm_dsu" in "arm_dsu_3": of @name, less the instance's number or address. */
size_t pmux_pmu_family_length(const char *name);
/* @name as Linux's own driver would have it, in a new string. */
char *pmux_pmu_linux_name(const char *name);

/* Whether any PMU has an event of this name. If none has, @suggest was offered all that exist. */
bool pmux_pmus_have_event(const struct pmux_pmus *pmus, const char *name,
			  struct pmux_suggest *suggest);

#endif
