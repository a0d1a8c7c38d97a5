/* SPDX-License-Identifier: GPL-2.0-only */
/* What the files of this folder share. Others use symbols.h. */
#ifndef PMUX_SYMBOLS_DSO_H
#define PMUX_SYMBOLS_DSO_H

#include <elfutils/libdwfl.h>
#include <pthread.h>

#include "symbols/elf_file.h"
#include "util/buffer.h"
#include "util/hashmap.h"

#define PMUX_DEBUG_DIR "/usr/lib/debug"

enum pmux_object_kind {
	PMUX_OBJECT_FILE,
	PMUX_OBJECT_VDSO,
	PMUX_OBJECT_JIT,
	PMUX_OBJECT_KERNEL,
	PMUX_OBJECT_MODULE,
	PMUX_OBJECT_MEMORY,	/* a stack, a heap: nothing in it has a name */
};

/* What is loaded on first use. */
enum pmux_object_part {
	PMUX_PART_FILE,
	PMUX_PART_DEBUG_FILE,
	PMUX_PART_FUNCTIONS,
	PMUX_PART_PLT,
	PMUX_PART_VARIABLES,
	PMUX_PART_DWARF,
	PMUX_PART_UNITS,
	PMUX_PART_CFI,
};

struct pmux_attachment {
	char *name;
	struct pmux_buffer contents;
};

struct pmux_symbols {
	struct pmux_symbols_options options;
	void *objects;			/* a tsearch() tree */
	struct pmux_object *kernel;
	void *source_files;		/* a tsearch() tree */
	struct pmux_attachment *attachments;
	size_t attachment_count;
	unsigned int missing;		/* files not found so far */
};

struct pmux_segment {
	u64 offset;
	u64 size;
	u64 address;
};

struct pmux_object {
	struct pmux_symbols *symbols;
	enum pmux_object_kind kind;
	struct pmux_mapped_file mapped;	/* owns its path */
	char *name;
	char *reference;		/* the kernel symbol that was at mapped.pgoff */

	/* Recursive. Guards loading, and every call into libelf and libdw. */
	pthread_mutex_t lock;
	unsigned int loaded;		/* a bit for each enum pmux_object_part */

	struct pmux_elf *file;
	struct pmux_elf *debug_file;
	struct pmux_elf *shared_debug_file;	/* what dwz moved out of the debug file */
	struct pmux_segment *segments;		/* the executable ones */
	size_t segment_count;
	u64 kernel_shift;		/* from vmlinux's addresses to the recording's */
	bool module_names_doubtful;	/* kallsyms was read after the recording */

	struct pmux_symtab functions;
	struct pmux_symtab plt;
	struct pmux_symtab variables;

	Dwfl *relocator;		/* lays out a module, and owns its Dwarf */
	Dwfl_Module *module;
	Dwarf *dwarf;
	Dwarf *shared_dwarf;
	Dwarf_CFI *cfi;
	struct pmux_source_index *source;
	struct pmux_tally definitions;	/* a variable's address -> its Dwarf_Die */
};

/* symbols.c */
struct pmux_buffer *pmux_symbols_attachment(struct pmux_symbols *symbols, const char *name);
bool pmux_path_is_anonymous(const char *path);
#define pmux_object_warn(object, ...) \
	((object)->symbols->options.quiet ? (void)0 : pmux_warn(__VA_ARGS__))

/* object.c */
void pmux_object_load(struct pmux_object *object, enum pmux_object_part part);
void pmux_object_free(void *pointer);
/* The object's own file or its debug file, whichever has @section; or NULL. */
struct pmux_elf *pmux_object_file_with(struct pmux_object *object, const char *section);
/* Where @offset is in the file's sections and debug information. Hold the lock. */
bool pmux_object_file_address(struct pmux_object *object, u64 offset, u64 *address);
/* The file's bytes at @offset, as pmux_elf_bytes() gives them. */
const u8 *pmux_object_bytes(struct pmux_object *object, u64 offset, u64 *size);
/* The opposite of pmux_object_address(), for code. */
u64 pmux_object_offset(struct pmux_object *object, u64 address);

/* locate.c */
struct pmux_elf *pmux_locate_file(struct pmux_object *object);
struct pmux_elf *pmux_locate_debug_file(struct pmux_object *object);
struct pmux_elf *pmux_locate_shared_debug_file(struct pmux_object *object,
					       const struct pmux_elf *user);
/* A new path to @leaf in the entry that perf's build-id cache has for @object, or NULL. */
char *pmux_locate_in_perf_cache(const struct pmux_object *object, const char *leaf);

/* kernel.c */
void pmux_kernel_load_file(struct pmux_object *kernel);
void pmux_kernel_load_symbols(struct pmux_object *kernel);
const struct pmux_symbol *pmux_kernel_symbol(struct pmux_object *object, u64 address,
					     bool variable);
void pmux_module_load_file(struct pmux_object *module);
bool pmux_module_file_address(struct pmux_object *module, u64 offset, u64 *address);

/* source.c */
void pmux_source_load_dwarf(struct pmux_object *object);
void pmux_source_load_units(struct pmux_object *object);
void pmux_source_free(struct pmux_object *object);
/* Each unit once, and then NULL. Hold the lock. */
Dwarf_Die *pmux_source_next_unit(struct pmux_object *object);
/* A string attribute of @die or of what it stands for, or NULL. */
const char *pmux_die_string(Dwarf_Die *die, unsigned int name);
/* A number attribute, or 0. */
u64 pmux_die_number(Dwarf_Die *die, unsigned int name);

/* source_text.c */
void pmux_source_file_free(void *node);

/* capture.c */
/* A copy of this process's vDSO, or NULL. */
void *pmux_vdso_copy(size_t *size);
/* The name under which a container's file travels; a new string. */
char *pmux_capture_name(const struct pmux_mapped_file *file);

#endif
