/* SPDX-License-Identifier: GPL-2.0-only */
/* The insides of a DSO, for the files of this directory and of datatype/. Others use symbols.h. */
#ifndef PMUX_SYMBOLS_DSO_H
#define PMUX_SYMBOLS_DSO_H

#include <elfutils/libdwfl.h>
#include <pthread.h>

#include "elf/frame_table.h"
#include "symbols/symbols.h"
#include "util/buffer.h"
#include "util/hashmap.h"

#define PMUX_DEBUG_DIR "/usr/lib/debug"

enum pmux_dso_kind {
	PMUX_DSO_FILE,
	PMUX_DSO_VDSO,
	PMUX_DSO_JIT,
	PMUX_DSO_GENERATED,	/* one function; see generated.h */
	PMUX_DSO_KERNEL,
	PMUX_DSO_MODULE,
	PMUX_DSO_MEMORY,	/* a stack, a heap: nothing in it has a name */
};

/* What is loaded on first use. */
enum pmux_dso_part {
	PMUX_PART_FILE,
	PMUX_PART_DEBUG_FILE,
	PMUX_PART_FUNCTIONS,
	PMUX_PART_PLT,
	PMUX_PART_NAMELESS,
	PMUX_PART_VARIABLES,
	PMUX_PART_DWARF,
	PMUX_PART_UNITS,
	PMUX_PART_EH_FRAME,
	PMUX_PART_DEBUG_FRAME,
};

struct pmux_embedded_file {
	char *name;
	struct pmux_buffer contents;
};

struct pmux_symbols {
	struct pmux_symbols_options options;
	void *dsos;			/* a tsearch() tree */
	struct pmux_dso *kernel;
	struct pmux_dso **generated;
	size_t nr_generated;
	void *late_modules;		/* a tsearch() tree of the names of those with own_symbols */
	void *source_files;		/* a tsearch() tree */
	struct pmux_source_file *last_source_file;
	struct pmux_embedded_file *embedded;
	size_t nr_embedded;
	struct pmux_carrier *carrier;	/* while an archive is made */
	unsigned int missing;		/* files not found so far */
};

struct pmux_segment {
	u64 offset;
	u64 size;
	u64 address;
};

struct pmux_dso {
	struct pmux_symbols *symbols;
	enum pmux_dso_kind kind;
	struct pmux_mapped_file mapped;	/* owns its path */
	char *name;
	char *reference;		/* the kernel symbol that was at mapped.pgoff */

	/* Recursive. Guards loading, and every call into libelf and libdw. */
	pthread_mutex_t lock;
	unsigned int loaded;		/* a bit for each enum pmux_dso_part */

	struct pmux_elf *file;
	struct pmux_elf *debug_file;
	struct pmux_elf *shared_debug_file;	/* what dwz moved out of the debug file */
	struct pmux_segment *segments;		/* the executable ones */
	size_t nr_segments;
	u64 kernel_shift;		/* from vmlinux's addresses to the recording's */
	bool module_names_doubtful;	/* kallsyms was read after the recording */
	bool own_symbols;		/* not named by kallsyms, though it may be the kernel's */
	bool warned_of_map;
	struct pmux_generated *generated;

	struct pmux_symtab functions;
	struct pmux_symtab plt;
	struct pmux_symtab nameless;	/* all that .eh_frame covers */
	struct pmux_symtab variables;

	Dwfl *relocator;		/* lays out a module, and owns its Dwarf */
	Dwfl_Module *module;
	Dwarf *dwarf;
	Dwarf *shared_dwarf;
	char *dwarf_fault;		/* why some of it cannot be read, or NULL */
	struct pmux_frame_table eh_frame;
	struct pmux_frame_table debug_frame;
	void *cfi_rows;			/* a tsearch() tree of struct pmux_cfi_row */
	struct pmux_source_index *source;
};

#define pmux_dso_warn(dso, ...) pmux_symbols_warn((dso)->symbols, __VA_ARGS__)

/* A copy of @key, with its name. */
struct pmux_dso *pmux_dso_new(const struct pmux_dso *key);
void pmux_dso_load(struct pmux_dso *dso, enum pmux_dso_part part);
void pmux_dso_free(void *pointer);
/* Fill @table from the embedded file @name, which is freed. False if there is none. */
bool pmux_dso_load_embedded_map(struct pmux_dso *dso, char *name, struct pmux_symtab *table);
/* The DSO's own file or its debug file, whichever has @section; or NULL. */
struct pmux_elf *pmux_dso_file_with(struct pmux_dso *dso, const char *section);
/* Where @offset is in the file's sections and debug information. Hold the lock. */
bool pmux_dso_file_address(struct pmux_dso *dso, u64 offset, u64 *address);
/* The file's bytes at such an @address, as pmux_elf_bytes() gives them. Hold the lock. */
const u8 *pmux_dso_file_bytes(struct pmux_dso *dso, u64 address, u64 *size);
/* The file's bytes at @offset, as pmux_elf_bytes() gives them. */
const u8 *pmux_dso_bytes(struct pmux_dso *dso, u64 offset, u64 *size);

#endif
