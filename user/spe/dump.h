/* SPDX-License-Identifier: GPL-2.0-only */
/* SPE packets in the words of "perf script -D", so that the two can be compared. */
#ifndef PMUX_SPE_DUMP_H
#define PMUX_SPE_DUMP_H

#include <stdio.h>

#include "spe/decode.h"
#include "spe/sources.h"

/*
 * A line for each packet from the decoder's position on: offset, bytes and meaning. @sources names
 * the source codes, and may be NULL.
 */
void pmux_spe_dump(FILE *out, struct pmux_spe_decoder *decoder, const struct pmux_spe_sources *sources);
/* perf's word for an event bit, such as "L1D-REFILL"; NULL if it has none. */
const char *pmux_spe_event_word(unsigned int bit);

#endif
