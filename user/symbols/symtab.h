/* SPDX-License-Identifier: GPL-2.0-only */
/* Symbols sorted by address. */
#ifndef PMUX_SYMBOLS_SYMTAB_H
#define PMUX_SYMBOLS_SYMTAB_H

#include "symbols/symbols.h"

/* Where symbols overlap: addresses that belong to one of them. */
struct pmux_span {
	u64 start, end;
	u64 disputed_end;	/* below this, a symbol of another name claims them too */
	const struct pmux_symbol *symbol;
};

/* Starts zeroed. */
struct pmux_symtab {
	struct pmux_symbol *symbols;
	size_t count;
	char *text;		/* where the names are, if the table owns them */
	struct pmux_span *spans;	/* in order; only if a map's lines overlap */
	size_t nr_spans;
};

/* @name is not copied. Earlier pointers go stale. */
struct pmux_symbol *pmux_symtab_add(struct pmux_symtab *table, u64 start, u64 size,
				    const char *name);
/* Sort, and of the names at one address keep the one that people know. */
void pmux_symtab_sort(struct pmux_symtab *table);
/* Sort, and tell whether any two symbols share an address. */
bool pmux_symtab_overlaps(struct pmux_symtab *table);
const struct pmux_symbol *pmux_symtab_find(const struct pmux_symtab *table, u64 address);
void pmux_symtab_free(struct pmux_symtab *table);

/*
 * Fill a table from text, which it then owns: lines of "START SIZE NAME" as in
 * perf-PID.map, or those of /proc/kallsyms. Other lines are passed over.
 * Where lines of a map overlap, the later one wins.
 */
void pmux_symtab_parse_map(struct pmux_symtab *table, char *text);
void pmux_symtab_parse_kallsyms(struct pmux_symtab *table, char *text);
/* Does a symbol only mark the edge of a section, as "_stext" and "__sched_text_start" do? */
bool pmux_kallsyms_is_marker(const char *name);
/* The address that kallsyms @text gives to @name, or 0. */
u64 pmux_kallsyms_address(const char *text, const char *name);

char *pmux_skip_byte_order_mark(char *text);

#endif
