/* SPDX-License-Identifier: GPL-2.0-only */
/* --dry-run: the values that the module would program, with the CPUs that share each. */
#ifndef PMUX_RECORD_DRY_RUN_H
#define PMUX_RECORD_DRY_RUN_H

#include "record/recorder.h"

void pmux_recorder_print_registers(const struct pmux_recorder *recorder);

#endif
