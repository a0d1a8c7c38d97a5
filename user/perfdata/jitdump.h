/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * jit-PID.dump, in which a JIT logs each function that it makes, with its time, its code and
 * its lines. The JIT maps the file as executable, so that a recording says where it is.
 */
#ifndef PMUX_PERFDATA_JITDUMP_H
#define PMUX_PERFDATA_JITDUMP_H

#include "util/bytes.h"

#define PMUX_JITDUMP_MAGIC		0x4a695444
#define PMUX_JITDUMP_MAX_BYTES		(UINT64_C(1) << 30)
/* Times are ticks of the CPU's timer, and not CLOCK_MONOTONIC. */
#define PMUX_JITDUMP_ARCH_TIMESTAMP	BIT_ULL(0)

struct pmux_jitdump_header {
	u32 magic, version, size;
	u32 machine;			/* as in ELF */
	u32 padding, pid;
	u64 time, flags;
};

enum pmux_jitdump_type { PMUX_JIT_CODE_LOAD, PMUX_JIT_CODE_MOVE, PMUX_JIT_CODE_DEBUG_INFO };

struct pmux_jitdump_prefix {
	u32 type, size;
	u64 time;
};

/* A record of one of those types. The fields of another type are 0. */
struct pmux_jitdump_record {
	enum pmux_jitdump_type type;
	u64 time;
	u64 address;			/* of the code; after a move, the new one */
	u32 pid;			/* a load or a move */
	u64 index;			/* the same: the function's number */
	const char *name;		/* a load */
	struct pmux_bytes code;		/* the same */
	struct pmux_bytes lines;	/* debug information, for the next load at @address */
	u64 nr_lines;
};

struct pmux_jitdump_line {
	u64 address;
	u32 line;
	const char *file;
};

struct pmux_jitdump {
	struct pmux_jitdump_header header;
	struct pmux_bytes rest;		/* at the end, what was no whole record */
	u64 damaged;			/* records that were passed over */
};

bool pmux_path_is_jitdump(const char *path);
/* False if @bytes are no jitdump. What is read from it points into them. */
bool pmux_jitdump_open(struct pmux_jitdump *dump, const void *data, size_t size);
bool pmux_jitdump_next(struct pmux_jitdump *dump, struct pmux_jitdump_record *record);
/* Do the lines of @record all lie in the function that @load brings? */
bool pmux_jitdump_lines_fit(const struct pmux_jitdump *dump, struct pmux_jitdump_record record,
			    const struct pmux_jitdump_record *load);
/* Take the next line from @record. @line starts zeroed, and is kept between calls. */
bool pmux_jitdump_next_line(const struct pmux_jitdump *dump, struct pmux_jitdump_record *record,
			    struct pmux_jitdump_line *line);
/* Replace the time of each record. */
void pmux_jitdump_retime(void *data, size_t size, u64 (*convert)(const void *context, u64 time),
			 const void *context);

#endif
