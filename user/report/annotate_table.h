/* SPDX-License-Identifier: GPL-2.0-only */
/* One function's tables of source lines and of instructions. */
#ifndef PMUX_REPORT_ANNOTATE_TABLE_H
#define PMUX_REPORT_ANNOTATE_TABLE_H

#include "hist/insn_hist.h"
#include "output/table.h"

/* The columns that show a struct pmux_insn_stat: share, samples, latency and miss rates. */
void pmux_insn_stat_columns(struct pmux_table *table);
/* The cells for those columns; blank if @stat is NULL. */
void pmux_insn_stat_cells(struct pmux_table *table, const struct pmux_insn_stat *stat,
			  u64 all_period);
/* Begin a row that holds only a remark, for the caller to add as its last cell. */
void pmux_annotate_begin_remark(struct pmux_table *table);

/*
 * A function by source line, the hottest first, and by instruction. For
 * people (@readable), paths are short and source lines stand between instructions.
 */
struct pmux_annotation {
	bool readable;
	bool abridged;			/* leave out the unsampled parts of a long function */
	struct pmux_table lines;
	struct pmux_table instructions;
	char *no_code;			/* why the instructions are bare addresses, or NULL */
};

void pmux_annotate_lines(struct pmux_annotation *annotation, const struct pmux_insn_hist *hist);
void pmux_annotate_instructions(struct pmux_annotation *annotation,
				const struct pmux_insn_hist *hist);
void pmux_annotation_free(struct pmux_annotation *annotation);

#endif
