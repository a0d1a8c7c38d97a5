/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The first pass over a file. It reads each record once, collects side-band records and
 * losses, and notes where the samples are. It does not decode SPE data.
 */
#ifndef PMUX_PROFILE_INDEX_H
#define PMUX_PROFILE_INDEX_H

struct pmux_recording;

int pmux_recording_index(struct pmux_recording *recording);

#endif
