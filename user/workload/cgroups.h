/* SPDX-License-Identifier: GPL-2.0-only */
/* Version 2 cgroups, by the names that users give them. */
#ifndef PMUX_WORKLOAD_CGROUPS_H
#define PMUX_WORKLOAD_CGROUPS_H

#include "util/base.h"

/* Starts zeroed. The list is in rising order of id, so a cgroup comes before those below it. */
struct pmux_cgroups {
	struct pmux_cgroup {
		u64 id;
		char *path;
		const char *name;	/* the end of @path: "/" or "/system.slice" */
		bool outermost;		/* it is below none of the others */
		bool removed;
	} *list;
	size_t count;
};

/* Add those in a list of names, each from the root of the cgroups or of all files. Explained. */
int pmux_cgroups_add(struct pmux_cgroups *cgroups, const char *names);
/* Add all that are below them now, or with an empty list, all. Explained. */
int pmux_cgroups_add_descendants(struct pmux_cgroups *cgroups);
/* Warn of each outermost one that has been removed since the last call. False if all are gone. */
bool pmux_cgroups_check(const struct pmux_cgroups *cgroups);
/* Whether @name, as /proc/PID/cgroup gives it, is one of them or is below one. */
bool pmux_cgroups_hold(const struct pmux_cgroups *cgroups, const char *name);
void pmux_cgroups_free(struct pmux_cgroups *cgroups);

#endif
