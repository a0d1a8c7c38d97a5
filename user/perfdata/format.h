/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * perf.data on disk, little-endian. The kernel's record types and sample
 * layouts are those of <linux/perf_event.h>.
 *
 *   file: header | ids, attr entries | records | feature table | features
 *   pipe: magic and size | records, with attrs and features among them
 */
#ifndef PMUX_PERFDATA_FORMAT_H
#define PMUX_PERFDATA_FORMAT_H

#include <linux/perf_event.h>

#include "util/base.h"

/* These came with the headers of Linux 5.12. Before, build_id was the lowest reserved bit. */
#ifdef PERF_RECORD_MISC_MMAP_BUILD_ID
#define pmux_attr_build_id(attr)	((attr)->build_id)
#else
#define pmux_attr_build_id(attr)	((attr)->__reserved_1)
#define PERF_RECORD_MISC_MMAP_BUILD_ID	(1 << 14)
#define PERF_SAMPLE_WEIGHT_STRUCT	(1U << 24)
#define PERF_SAMPLE_WEIGHT_TYPE		(PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT)
#endif

#define PMUX_PERF_MAGIC		UINT64_C(0x32454c4946524550)	/* "PERFILE2" */
#define PMUX_DEFAULT_FILE	"pmux.data"
#define PMUX_KERNEL_MAP_NAME	"[kernel.kallsyms]"		/* then a symbol: "_text" */

/*
 * The event whose periods are nanoseconds off the CPU. A sample of it with this flag is of time for
 * which the thread was runnable, and not blocked. perf takes the flag to mean an exact address.
 */
#define PMUX_OFF_CPU		"off-cpu"
#define PMUX_PERF_MISC_RUNNABLE	PERF_RECORD_MISC_SWITCH_OUT_PREEMPT

struct pmux_perf_section {
	u64 offset;
	u64 size;
};

struct pmux_perf_pipe_header {
	u64 magic;
	u64 size;			/* of this header */
};

struct pmux_perf_header {
	u64 magic;
	u64 size;			/* of this header */
	u64 attr_size;			/* of an entry: an attr, then the section of its u64 ids */
	struct pmux_perf_section attrs;
	struct pmux_perf_section data;
	struct pmux_perf_section unused;
	u64 features[4];		/* each set bit has a section in the table after the data */
};

/* A feature's string is a u32 length, then that many bytes of NUL-padded text. */
#define PMUX_PERF_STRING_ALIGN 64

enum pmux_perf_feature {
	PMUX_FEATURE_BUILD_ID = 2,	/* struct pmux_perf_build_id, repeated */
	PMUX_FEATURE_HOSTNAME = 3,	/* string */
	PMUX_FEATURE_OSRELEASE = 4,	/* string */
	PMUX_FEATURE_VERSION = 5,	/* string */
	PMUX_FEATURE_ARCH = 6,		/* string */
	PMUX_FEATURE_NRCPUS = 7,	/* u32 available, u32 online */
	PMUX_FEATURE_CPUDESC = 8,	/* string */
	PMUX_FEATURE_CPUID = 9,		/* string: on Arm, the MIDR in hexadecimal */
	PMUX_FEATURE_CMDLINE = 11,	/* u32 count, strings */
	/* u32 count, u32 attr size; for each: attr, u32 id count, name string, u64 ids */
	PMUX_FEATURE_EVENT_DESC = 12,
	PMUX_FEATURE_BRANCH_STACK = 15,	/* empty */
	PMUX_FEATURE_PMU_MAPPINGS = 16,	/* u32 count; for each: u32 type, name string */
	PMUX_FEATURE_GROUP_DESC = 17,	/* u32 count; for each: string, u32 leader, u32 members */
	PMUX_FEATURE_AUXTRACE = 18,	/* u64 count, the section of each AUXTRACE record */
	PMUX_FEATURE_DIR_FORMAT = 24,
	PMUX_FEATURE_COMPRESSED = 27,
	PMUX_FEATURE_BITS = 256,
};

/* Records that tools write. They never end in a sample id. */
enum pmux_perf_record_type {
	PMUX_RECORD_FIRST_USER = 64,
	PMUX_RECORD_HEADER_ATTR = 64,	/* attr, u64 ids */
	PMUX_RECORD_HEADER_EVENT_TYPE = 65,
	PMUX_RECORD_HEADER_TRACING_DATA = 66,	/* u32 size of the bytes after the record */
	PMUX_RECORD_HEADER_BUILD_ID = 67,
	PMUX_RECORD_FINISHED_ROUND = 68,
	PMUX_RECORD_ID_INDEX = 69,
	PMUX_RECORD_AUXTRACE_INFO = 70,
	PMUX_RECORD_AUXTRACE = 71,
	PMUX_RECORD_AUXTRACE_ERROR = 72,
	PMUX_RECORD_THREAD_MAP = 73,
	PMUX_RECORD_CPU_MAP = 74,
	PMUX_RECORD_STAT_CONFIG = 75,
	PMUX_RECORD_STAT = 76,
	PMUX_RECORD_STAT_ROUND = 77,
	PMUX_RECORD_EVENT_UPDATE = 78,
	PMUX_RECORD_TIME_CONV = 79,
	PMUX_RECORD_HEADER_FEATURE = 80,
	PMUX_RECORD_COMPRESSED = 81,	/* a piece of one zstd stream of records */
	PMUX_RECORD_FINISHED_INIT = 82,
	PMUX_RECORD_COMPRESSED2 = 83,	/* u64 size, such a piece, padding */
};

/*
 * The fixed parts of records. The kernel's (types below 64) go on with any
 * name, NUL-padded to 8 bytes, and then the sample id.
 */
struct pmux_perf_mmap {
	struct perf_event_header header;
	u32 pid, tid;
	u64 start, length, file_offset;
	char name[];
};

#define PMUX_PERF_BUILD_ID_MAX 20

struct pmux_perf_mmap2 {
	struct perf_event_header header;
	u32 pid, tid;
	u64 start, length, file_offset;
	union {
		struct {
			u32 major, minor;
			u64 inode, inode_generation;
		};
		struct {		/* with PERF_RECORD_MISC_MMAP_BUILD_ID */
			u8 build_id_size;
			u8 reserved[3];
			u8 build_id[PMUX_PERF_BUILD_ID_MAX];
		};
	};
	u32 prot, flags;
	char name[];
};

struct pmux_perf_comm {
	struct perf_event_header header;
	u32 pid, tid;
	char name[];
};

struct pmux_perf_ksymbol {
	struct perf_event_header header;
	u64 start;
	u32 length;
	u16 type, flags;		/* PERF_RECORD_KSYMBOL_* */
	char name[];
};

struct pmux_perf_task {			/* FORK and EXIT */
	struct perf_event_header header;
	u32 pid, parent_pid;
	u32 tid, parent_tid;
	u64 time;
};

struct pmux_perf_switch_cpu_wide {
	struct perf_event_header header;
	u32 other_pid, other_tid;	/* the next task when switching out, else the last */
};

struct pmux_perf_lost {
	struct perf_event_header header;
	u64 id, lost;
};

struct pmux_perf_lost_samples {
	struct perf_event_header header;
	u64 lost;
};

struct pmux_perf_throttle {		/* THROTTLE and UNTHROTTLE */
	struct perf_event_header header;
	u64 time, id, stream_id;
};

struct pmux_perf_aux {
	struct perf_event_header header;
	u64 offset, size, flags;	/* PERF_AUX_FLAG_* */
};

#define PMUX_PERF_MISC_BUILD_ID_SIZE 0x8000	/* build_id_size is valid; else it is 20 */

struct pmux_perf_build_id {
	struct perf_event_header header;
	s32 pid;
	u8 build_id[PMUX_PERF_BUILD_ID_MAX];
	u8 build_id_size;
	u8 reserved[3];
	char name[];
};

#define PMUX_PERF_AUXTRACE_SPE 4
/* In the config of SPE's attr: keep branches, loads, stores. */
#define PMUX_PERF_SPE_TYPES GENMASK_ULL(34, 32)

struct pmux_perf_auxtrace_info {
	struct perf_event_header header;
	u32 type, reserved;
	/*
	 * SPE, version 1: exactly the attr's type and a per-CPU flag.
	 * Version 2: 2, words in this header, the attr's type, CPUs; then for each
	 * CPU a magic, its number, a count of further words, its MIDR, and so on.
	 */
	u64 words[];
};

struct pmux_perf_auxtrace {
	struct perf_event_header header;
	u64 size;			/* of the trace that follows, outside header.size */
	u64 offset, reference;
	u32 index, tid, cpu, reserved;
};

#define PMUX_PERF_UPDATE_NAME 2

struct pmux_perf_event_update {
	struct perf_event_header header;
	u64 type, id;
	u8 data[];
};

/* ns = zero + (ticks * mult >> shift). Old files end after @zero. */
struct pmux_perf_time_conv {
	struct perf_event_header header;
	u64 shift, mult, zero;
	u64 cycles, mask;		/* with cap_short: ticks wrap at @mask, from @cycles */
	u8 cap_zero, cap_short;
	u8 reserved[6];
};

struct pmux_perf_header_feature {
	struct perf_event_header header;
	u64 feature;
	u8 data[];
};

static inline u64 pmux_ticks_to_ns(const struct pmux_perf_time_conv *clock, u64 ticks)
{
	if (clock->cap_short)
		ticks = clock->cycles + ((ticks - clock->cycles) & clock->mask);
	return clock->zero + (u64)((__uint128_t)ticks * clock->mult >> (clock->shift & 63));
}

/* An entry of a branch stack. The masks keep old kernel headers from mattering. */
struct pmux_perf_branch {
	u64 from, to, flags;
};

#define PMUX_BRANCH_MISPREDICTED	BIT_ULL(0)
#define PMUX_BRANCH_PREDICTED		BIT_ULL(1)
#define PMUX_BRANCH_CYCLES		GENMASK_ULL(19, 4)
#define PMUX_BRANCH_TYPE		GENMASK_ULL(23, 20)	/* PERF_BR_* */
#define PMUX_BRANCH_NEW_TYPE		GENMASK_ULL(29, 26)	/* if the type is 15 */

#endif
