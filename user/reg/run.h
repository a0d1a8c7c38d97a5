/* SPDX-License-Identifier: GPL-2.0-only */
/* "pmux reg run": run a parsed script on each CPU, and print its results. */
#ifndef PMUX_REG_RUN_H
#define PMUX_REG_RUN_H

#include "reg/access.h"
#include "reg/script.h"

/* Fails too if an expectation does. */
int pmux_reg_access_run(struct pmux_reg_access *access, struct pmux_reg_script *script,
			const char *path);

#endif
