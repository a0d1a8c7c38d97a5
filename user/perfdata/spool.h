/* SPDX-License-Identifier: GPL-2.0-only */
/* A nameless file for what must be read twice, and cannot be read again where it came from. */
#ifndef PMUX_PERFDATA_SPOOL_H
#define PMUX_PERFDATA_SPOOL_H

#include "perfdata/content.h"

/* Starts zeroed. The file is made for the first bytes. */
struct pmux_spool {
	bool is_open;
	int fd;
	u64 size;
};

/* Add @bytes to the spool, and so to the end of @content. */
int pmux_spool_add(struct pmux_spool *spool, struct pmux_bytes bytes, struct pmux_content *content);
void pmux_spool_close(struct pmux_spool *spool);

#endif
