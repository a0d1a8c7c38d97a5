/* SPDX-License-Identifier: GPL-2.0-only */
/* stat --html: the intervals of a run, kept until it ends and then written as a web page. */
#ifndef PMUX_STAT_TIMELINE_PAGE_H
#define PMUX_STAT_TIMELINE_PAGE_H

#include "stat/print.h"

/* Starts zeroed. With no @path, the functions do nothing. */
struct pmux_timeline_page {
	const char *path;

	json_t *numbers;		/* a series' scope, kind and name -> its number */
	struct pmux_series *series;
	size_t nr_series;
	size_t nr_sums;			/* in a point, over all series */
	struct pmux_point *points;	/* in time: each is one interval, or several */
	size_t nr_points;
	u64 nr_intervals;
	unsigned int halvings;		/* a point has 2 to this power of intervals */
	bool is_partial;		/* some series did not fit */
};

/* Can the file be written? Ask before the run, so that none is wasted. Explained. */
int pmux_timeline_page_check(const struct pmux_timeline_page *page);
void pmux_timeline_page_add(struct pmux_timeline_page *page,
			    const struct pmux_stat_printer *printer,
			    const struct pmux_result *interval);
/* Write it if it has any interval, and free it. @command may be NULL. Explained. */
int pmux_timeline_page_finish(struct pmux_timeline_page *page, char *const *command);

#endif
