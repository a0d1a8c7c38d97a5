/* SPDX-License-Identifier: GPL-2.0-only */
/* What the filters match in a recording, and warnings of those that match nothing. */
#ifndef PMUX_PROFILE_FILTER_MATCH_H
#define PMUX_PROFILE_FILTER_MATCH_H

struct pmux_recording;

/* Before a report's walk: settle which functions --symbol means, and check every typed name. */
void pmux_filter_match_names(struct pmux_recording *recording);
/* After it: warn if the filters let no sample through, unless a name has explained that. */
void pmux_filter_warn_if_empty(const struct pmux_recording *recording);

#endif
