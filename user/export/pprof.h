/* SPDX-License-Identifier: GPL-2.0-only */
/* pprof's format: the protocol buffer of its profile.proto. */
#ifndef PMUX_EXPORT_PPROF_H
#define PMUX_EXPORT_PPROF_H

#include "export/stacks.h"
#include "util/buffer.h"

/* The sort keys that are labels. */
#define PMUX_PPROF_LABELS "comm,pid,tid,state,op,hw_dsrc,mem,tlb"

void pmux_pprof_write(struct pmux_stacks *stacks, struct pmux_buffer *out);

#endif
