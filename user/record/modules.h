/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Modules that are loaded during a recording. perf events do not report them, but uevents do.
 * Each gets a mapping, and its symbols are copied at once, since it may be gone by the end.
 */
#ifndef PMUX_RECORD_MODULES_H
#define PMUX_RECORD_MODULES_H

#include "device/session.h"
#include "record/kernel_maps.h"
#include "record/sideband.h"

/* Starts zeroed. */
struct pmux_module_watch {
	struct pmux_session *session;	/* NULL unless it is open */
	struct pmux_sideband *sideband;
	int uevents;
	struct pmux_kernel_regions known;	/* at the last look */
	u64 looked_at;
};

/* Start to listen, and fill in @watch->known. */
int pmux_module_watch_open(struct pmux_module_watch *watch, struct pmux_session *session,
			   struct pmux_sideband *sideband);
/* If modules have come or gone, give their records to the side band. */
int pmux_module_watch_collect(struct pmux_module_watch *watch);
void pmux_module_watch_close(struct pmux_module_watch *watch);

#endif
