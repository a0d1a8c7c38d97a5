/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The files that an archive carries, which reports use before any of this machine's. Each is
 * embedded (see embed.h) as ROLE/HASH, where HASH stands for what a report knows the file by.
 * It holds the file's time of modification, as an s64, and then one zstd frame.
 */
#ifndef PMUX_SYMBOLS_CARRIED_H
#define PMUX_SYMBOLS_CARRIED_H

#include "elf/elf_file.h"
#include "symbols/embed.h"

/* The roles. */
#define PMUX_CARRIED_FILE		"file"
#define PMUX_CARRIED_DEBUG_FILE		"debug"
#define PMUX_CARRIED_SHARED_DEBUG_FILE	"dwz"
#define PMUX_CARRIED_SOURCE		"source"	/* known by its path */
#define PMUX_CARRIED_TEXT		"text"		/* kallsyms, or a JIT's names */

/* Reading. NULL if the recording does not carry the file; one that is damaged gets a warning. */

bool pmux_symbols_is_archive(struct pmux_symbols *symbols);
/* A new copy, with a NUL after it. @size and @modified may be NULL. */
char *pmux_carried_data(struct pmux_symbols *symbols, const char *role, const char *key,
			size_t *size, s64 *modified);
struct pmux_elf *pmux_carried_elf(const struct pmux_dso *dso, const char *role);
/* What is carried as @key; or else the file at @path, which an archive under way then takes. */
char *pmux_carried_or_read(struct pmux_symbols *symbols, const char *key, const char *path,
			   size_t *size);

/* Making an archive, with the option @archiving. */

struct pmux_carrier *pmux_carrier_new(void);
void pmux_carrier_free(struct pmux_carrier *carrier);
/* Does nothing without that option, or if the file is carried already. For any thread. */
void pmux_carry_data(struct pmux_symbols *symbols, const char *role, const char *key,
		     const void *data, size_t size, s64 modified);
/* Find and carry all the files that reports could use for @dso. */
void pmux_carry_dso(struct pmux_dso *dso);
/* Emit all that was carried. Returns the first failure, which has been explained. */
int pmux_carry_finish(struct pmux_symbols *symbols, pmux_embed_emit_fn *emit, void *context);

#endif
