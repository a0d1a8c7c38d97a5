/* SPDX-License-Identifier: GPL-2.0-only */
/* What the recorder tells its user, before and after. -q silences all but the warnings. */
#ifndef PMUX_RECORD_RECORDER_MESSAGES_H
#define PMUX_RECORD_RECORDER_MESSAGES_H

#include "record/recorder.h"

void pmux_recorder_print_start(const struct pmux_recorder *recorder);
/* Also sets @recorder->has_samples. */
void pmux_recorder_print_outcome(struct pmux_recorder *recorder);

#endif
