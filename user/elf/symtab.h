/* SPDX-License-Identifier: GPL-2.0-only */
/* Symbols sorted by address. */
#ifndef PMUX_ELF_SYMTAB_H
#define PMUX_ELF_SYMTAB_H

#include "util/base.h"

#define PMUX_BUILD_ID_MAX	20

struct pmux_symbol {
	u64 start;		/* as pmux_dso_address() counts */
	u64 size;
	const char *raw_name;
	const char *module;	/* "[name]" if kallsyms puts it in a module, or else NULL */
	bool nameless;		/* a stripped file's function, named as "sort+0x4a20" */
	/* Private. */
	bool size_guessed;
	bool variable;		/* in kallsyms, which mixes code and data */
	u8 weakness;		/* among aliases: 0 global, 1 weak, 2 local */
	s32 twin;		/* how far it is to the next in its ring of twins; see twins.h */
	char *name;
	const char *label;	/* what tells it from a twin, such as its source file; or NULL */
};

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
