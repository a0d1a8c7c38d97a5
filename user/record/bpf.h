/* SPDX-License-Identifier: GPL-2.0-only */
/* The BPF programs that are loaded already. The kernel itself reports those that come later. */
#ifndef PMUX_RECORD_BPF_H
#define PMUX_RECORD_BPF_H

#include "device/session.h"
#include "perfdata/writer.h"

/* Write a KSYMBOL for each function. Without CAP_SYS_ADMIN there are none: kallsyms must do. */
int pmux_bpf_synthesize(struct pmux_session *session, struct pmux_writer *writer);

#endif
