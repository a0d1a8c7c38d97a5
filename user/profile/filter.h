/* SPDX-License-Identifier: GPL-2.0-only */
/* Which samples a report is narrowed to. An empty list lets all through. */
#ifndef PMUX_PROFILE_FILTER_H
#define PMUX_PROFILE_FILTER_H

#include "profile/name_list.h"
#include "profile/options.h"
#include "util/cpus.h"

struct pmux_id_list {
	s32 *ids;
	size_t count;
};

struct pmux_filter {
	bool active;			/* any of it is set */
	bool by_cpu, by_time;
	bool is_dated;			/* a time was typed with its date */
	struct pmux_name_list symbols, comms, dsos;
	struct pmux_id_list pids, tids;
	struct pmux_cpus cpus;
	u64 first_time, last_time;

	/* So far, has a sample passed the other filters, and an address --symbol and --dso? */
	bool passed_sample, passed_code;
	bool has_unmatched;		/* a name that matches nothing has had its warning */
};

/* All but the time, which may depend on the recording's span. */
int pmux_filter_parse(struct pmux_filter *filter, const struct pmux_input *input);
bool pmux_filter_time_is_relative(const char *typed);
int pmux_filter_set_time(struct pmux_filter *filter, const char *typed, u64 first, u64 last);
void pmux_filter_free(struct pmux_filter *filter);

bool pmux_id_list_has(const struct pmux_id_list *list, s32 id);

#endif
