/* SPDX-License-Identifier: GPL-2.0-only */
/* Why a feature does not work, and a hint of what to do, in one wording for all commands. */
#ifndef PMUX_DEVICE_EXPLAIN_H
#define PMUX_DEVICE_EXPLAIN_H

#include "armpmu_x.h"
#include "device/host.h"

struct pmux_explanation {
	const char *code;	/* for scripts, such as "kpti"; NULL if nothing is wrong */
	char message[512];
	char hint[512];		/* may be empty */
};

/* Opening the device failed with errno @error. Pass ENOENT if the netlink family is missing. */
struct pmux_explanation pmux_explain_device(int error);
/* perf_event_open() of a software event failed with errno @error. */
struct pmux_explanation pmux_explain_perf_event(int error);
/* The same, for an event that was to be of a cgroup if @in_cgroup. */
struct pmux_explanation pmux_explain_perf_event_in(int error, bool in_cgroup);

/*
 * Print "WHAT: MESSAGE" and then the hint, as an error, and return -@error:
 *
 *	return pmux_explanation_fail(pmux_explain_device(errno), errno, "cannot count");
 */
__printf(3, 4) int pmux_explanation_fail(struct pmux_explanation explanation, int error,
					 const char *what, ...);
/* The same as a warning, for a run that goes on without the feature. */
__printf(2, 3) void pmux_explanation_warn(struct pmux_explanation explanation, const char *what,
					  ...);

/* The formatted text is the message, then a newline and the hint if there is one. */
__printf(2, 3) struct pmux_explanation pmux_explanation_of(const char *code, const char *format,
							   ...);
/* As pmux_explain_device() and pmux_explain_perf_event(), for a @host that is already read. */
struct pmux_explanation pmux_host_explain_device(const struct pmux_host *host, int error);
struct pmux_explanation pmux_host_explain_perf_event(const struct pmux_host *host, int error);

#endif
