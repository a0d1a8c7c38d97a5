/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Symbols that a report needs and only the recording machine has. Each set is
 * embedded in the recording as a named file, which the reader gives to
 * pmux_symbols_attach():
 *
 *	kallsyms	text in the form of /proc/kallsyms
 *	vdso		the vDSO's ELF image
 *	jit/PID		the perf-PID.map of a process
 *	jitdump/PID-INODE	a jitdump, with its times in the recording's clock
 *	elf/BUILDID	the symbols of a file that only a container could see, or of a
 *			module that was loaded during the recording
 */
#ifndef PMUX_SYMBOLS_EMBED_H
#define PMUX_SYMBOLS_EMBED_H

#include "symbols/symbols.h"

#define PMUX_EMBEDDED_KALLSYMS	"kallsyms"
#define PMUX_EMBEDDED_VDSO	"vdso"
#define PMUX_EMBEDDED_JIT	"jit/"
#define PMUX_EMBEDDED_JITDUMP	"jitdump/"
#define PMUX_EMBEDDED_ELF	"elf/"

struct pmux_embed;

typedef int pmux_embed_emit_fn(void *context, const char *name, const void *data, size_t size);

struct pmux_embed *pmux_embed_new(void);
/* Call for each executable user mapping, as soon as it is known: the process may exit. */
void pmux_embed_mapping(struct pmux_embed *embed, const struct pmux_mapped_file *file);
/* A file that the caller has made. Takes @name, and copies @contents unless the name is taken. */
void pmux_embed_add(struct pmux_embed *embed, char *name, const struct pmux_buffer *contents);
/* Emit all but kallsyms and the files of JITs. Returns the first failure. Both are safe on NULL. */
int pmux_embed_emit(const struct pmux_embed *embed, pmux_embed_emit_fn *emit, void *context);
void pmux_embed_free(struct pmux_embed *embed);

/* A file's build id, for mappings that the kernel did not report. Returns its size, or 0. */
size_t pmux_build_id_of_file(const char *path, u8 id[PMUX_BUILD_ID_MAX]);
/* The same for the running kernel, and for a module that is loaded. */
size_t pmux_build_id_of_kernel(u8 id[PMUX_BUILD_ID_MAX]);
size_t pmux_build_id_of_module(const char *name, u8 id[PMUX_BUILD_ID_MAX]);

/* A copy of this process's vDSO, or NULL. */
void *pmux_vdso_copy(size_t *size);
/* The name under which a container's file is embedded; a new string. */
char *pmux_embed_name(const struct pmux_mapped_file *file);
char *pmux_embed_jitdump_name(const struct pmux_mapped_file *file);

#endif
