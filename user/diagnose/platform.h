/* SPDX-License-Identifier: GPL-2.0-only */
/* The kernel and the firmware, from /proc and /sys. Only listed items are read, and no serial number. */
#ifndef PMUX_DIAGNOSE_PLATFORM_H
#define PMUX_DIAGNOSE_PLATFORM_H

#include "output/json.h"

json_t *pmux_kernel_json(void);
json_t *pmux_firmware_json(void);
/* Those words of a kernel's @command_line that bear on profiling. It is cut up in place. */
json_t *pmux_kernel_arguments_json(char *command_line);

#endif
