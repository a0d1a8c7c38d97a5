/* SPDX-License-Identifier: GPL-2.0-only */
/* The optimisers' text formats. In all of them, addresses are hex and counts are decimal. */
#ifndef PMUX_EXPORT_FLOW_TEXT_H
#define PMUX_EXPORT_FLOW_TEXT_H

#include "export/flow.h"
#include "util/buffer.h"

/* For "perf2bolt --pa". */
void pmux_flow_write_bolt(const struct pmux_flow *flow, struct pmux_buffer *out);
/* For "llvm-profgen --unsymbolized-profile". */
void pmux_flow_write_llvm(const struct pmux_flow *flow, struct pmux_buffer *out);
/* For AutoFDO's create_gcov and create_llvm_prof, with "--profiler=text". */
void pmux_flow_write_gcov(const struct pmux_flow *flow, struct pmux_buffer *out);

#endif
