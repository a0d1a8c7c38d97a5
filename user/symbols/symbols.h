/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Symbols for the addresses in a recording.
 *
 * A DSO is what a mapping shows: a file, the vDSO, JIT code, the kernel or
 * a module. It is indexed by offset: address - start + pgoff of an executable
 * mapping, or for most that are pmux_dso_is_absolute(), the address itself.
 *
 * No file is opened until a lookup needs it. A file that is missing or has
 * changed gets one warning, and its lookups find nothing. Everything returned
 * lives until pmux_symbols_free(). Lookups may run in many threads at once; the
 * calls that take a struct pmux_symbols may not.
 */
#ifndef PMUX_SYMBOLS_SYMBOLS_H
#define PMUX_SYMBOLS_SYMBOLS_H

#include "elf/symtab.h"
#include "util/message.h"

#define PMUX_KERNEL_PATH	"[kernel.kallsyms]"

struct pmux_buffer;
struct pmux_symbols;
struct pmux_dso;

struct pmux_symbols_options {
	const char *symfs;	/* --symfs: the recorded machine's files are under here */
	const char *kallsyms;	/* --kallsyms FILE: instead of the recording's */
	const char *vmlinux;	/* --vmlinux FILE: for the kernel's lines and instructions */
	const char *objdump;	/* --objdump PROGRAM */
	const char *arch;	/* the recorded machine's, such as "aarch64", if known */
	s64 recorded_at;	/* the recording's st_mtime, if known: a newer file has changed */
	bool is_of_this_boot;	/* as far as the recording's names and time can tell */
	bool no_demangle;
	bool quiet;		/* no warnings */
	bool offline;		/* ask no debuginfod server */
	bool archiving;		/* collect the files that are used; see carried.h */
};

/* What a recording says of a mapping. Leave 0 what it does not say. */
struct pmux_mapped_file {
	const char *path;	/* "/bin/ls", "[vdso]", "//anon", "[kernel.kallsyms]_text" */
	u8 build_id[PMUX_BUILD_ID_MAX];	/* from MMAP2 or the BUILD_ID feature, or a stamp */
	u8 build_id_size;
	bool kernel;		/* the kernel or a module */
	bool data;		/* not executable, so anonymous memory is not JIT code */
	u32 pid;		/* finds a container's files, and perf-PID.map */
	u64 inode;
	u64 start;		/* these two matter for the kernel only */
	u64 pgoff;
};

/* One level of source. What is unknown is NULL or 0. */
struct pmux_source_frame {
	const char *function;
	const char *file;	/* the whole path */
	unsigned int line;
};

/* The options are copied, but not their strings. */
struct pmux_symbols *pmux_symbols_new(const struct pmux_symbols_options *options);
void pmux_symbols_free(struct pmux_symbols *symbols);
bool pmux_symbols_are_quiet(const struct pmux_symbols *symbols);
#define pmux_symbols_warn(symbols, ...) \
	(pmux_symbols_are_quiet(symbols) ? (void)0 : pmux_warn(__VA_ARGS__))

/*
 * Hand over, before any lookup, a file that is embedded in the recording; see
 * embed.h. @data is copied, and appended to what @name already has.
 */
void pmux_symbols_attach(struct pmux_symbols *symbols, const char *name, const void *data,
			 size_t size);

/*
 * Never NULL, and the same pointer for the same DSO. A kernel address
 * outside every mapping belongs to { .path = PMUX_KERNEL_PATH, .kernel = true }.
 */
struct pmux_dso *pmux_symbols_dso(struct pmux_symbols *symbols,
				  const struct pmux_mapped_file *file);

/* What the recording says of the DSO's file. */
const struct pmux_mapped_file *pmux_dso_mapped_file(const struct pmux_dso *dso);
/* These four open nothing. The name is short: "libc.so.6", "[kernel.kallsyms]", "[xfs]". */
const char *pmux_dso_name(const struct pmux_dso *dso);
const char *pmux_dso_path(const struct pmux_dso *dso);
bool pmux_dso_is_absolute(const struct pmux_dso *dso);
bool pmux_dso_is_kernel(const struct pmux_dso *dso);

/* What to take from an address in the mapping @file of @dso, to get an offset. */
u64 pmux_dso_bias(const struct pmux_dso *dso, const struct pmux_mapped_file *file);
/* The address that nm and objdump give to @offset; @offset itself if there is no file. */
u64 pmux_dso_address(struct pmux_dso *dso, u64 offset);
/* The opposite of pmux_dso_address(), for code. */
u64 pmux_dso_offset(struct pmux_dso *dso, u64 address);
/* The lowest such address; 0 if there is no file. */
u64 pmux_dso_base(struct pmux_dso *dso);

/* All of a file's functions that have names. */
const struct pmux_symtab *pmux_dso_functions(struct pmux_dso *dso);
/* The function that holds @offset, or NULL. */
const struct pmux_symbol *pmux_dso_function(struct pmux_dso *dso, u64 offset);

/*
 * The variable at a data address, bss included, or NULL. Work out @offset from the
 * DSO's executable mapping, as if that ran on past both its ends. So try the
 * nearest such mapping below the address, then the nearest above. The offset in the
 * variable is pmux_dso_address() - start.
 */
const struct pmux_symbol *pmux_dso_variable(struct pmux_dso *dso, u64 offset);

/* Demangled, and labelled if it has twins. Foreign text, like every string here. */
const char *pmux_symbol_name(const struct pmux_dso *dso, const struct pmux_symbol *symbol);

struct pmux_buffer *pmux_symbols_embedded(struct pmux_symbols *symbols, const char *name);
/* A mapped file that is not ELF, of at most @most bytes. NULL after a warning. */
struct pmux_buffer *pmux_symbols_read_file(struct pmux_symbols *symbols,
					   const struct pmux_mapped_file *file, u64 most);
bool pmux_path_is_anonymous(const char *path);

#endif
