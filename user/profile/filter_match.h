/* SPDX-License-Identifier: GPL-2.0-only */
/* What the filters match in a recording, and warnings of those that match nothing. */
#ifndef PMUX_PROFILE_FILTER_MATCH_H
#define PMUX_PROFILE_FILTER_MATCH_H

struct pmux_input;
struct pmux_recording;

/*
 * Call between opening a recording and reporting on it. It works out the range of --time and
 * the functions that --symbol means, which can each take a pass over the samples, and warns
 * of names that match nothing.
 */
int pmux_filter_prepare(struct pmux_recording *recording, const struct pmux_input *input);
/* After the report: warn if no sample passed the filters, unless a name has explained that. */
void pmux_filter_warn_if_empty(const struct pmux_recording *recording);

#endif
