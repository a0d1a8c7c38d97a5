/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
/*
 * The interface of armpmu_x.ko.
 *
 * A session is an open file of ARMPMU_X_DEVICE:
 *
 *	open, CONFIGURE, [mmap], [FOLLOW], START, [poll, FLUSH, READ_*], STOP, close
 *
 * When its last descriptor and mapping are gone, the hardware stops.
 *
 * Each ioctl argument leads with its size as the caller knows it, and grows
 * only at the end. Zero means the old behaviour. Bytes and flags that the
 * module does not know must be zero; fields that it does not know read as zero.
 * Arrays come with the size of one element and follow the same rule.
 *
 * Errors, each with a reason that ARMPMU_X_GET_REFUSAL gives:
 *	EINVAL		malformed, or out of order
 *	E2BIG		an unknown field is set, or a limit is passed
 *	EOPNOTSUPP	not on this CPU
 *	EBUSY		owned by someone else
 *	EACCES		not allowed
 *	ESRCH		no such process
 *	ENOMEM, EFAULT, ENOTTY as usual
 *
 * A DSU or a DMC-620 that the module drives is no part of a session. perf_event_open()
 * counts its events, on the PMU armpmu_x_dsu_N or armpmu_x_dmc620_ADDRESS.
 *
 * Times are nanoseconds of the clock that perf events use by default.
 */
#ifndef _UAPI_ARMPMU_X_H
#define _UAPI_ARMPMU_X_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define ARMPMU_X_DEVICE			"/dev/armpmu_x"

#define ARMPMU_X_MAX_SESSIONS		64	/* configured, in the whole system */
#define ARMPMU_X_MAX_EVENTS		512	/* in a session */
#define ARMPMU_X_MAX_THREADS		65536	/* followed by a session */
#define ARMPMU_X_MAX_CGROUPS		4096	/* in a session */
#define ARMPMU_X_MAX_RING_BYTES		(1U << 30)
#define ARMPMU_X_MAX_FREQUENCY		100000	/* samples a second */
#define ARMPMU_X_MAX_CHAIN		127	/* addresses in a call chain */
#define ARMPMU_X_MAX_STACK_BYTES	65528	/* in a copy of the user stack */
#define ARMPMU_X_MAX_WINDOW_CYCLES	65535

/* Exception levels. The kernel is "kernel" whether it runs at EL1 or EL2. */
#define ARMPMU_X_LEVEL_USER		(1U << 0)
#define ARMPMU_X_LEVEL_KERNEL		(1U << 1)

/* Why a feature is unusable, or why a call failed. */
enum armpmu_x_reason {
	ARMPMU_X_REASON_NONE = 0,
	ARMPMU_X_REASON_MALFORMED = 1,
	ARMPMU_X_REASON_ORDER = 2,		/* configured twice, or not yet */
	ARMPMU_X_REASON_NO_PERFMON = 3,		/* needs CAP_PERFMON */
	ARMPMU_X_REASON_NO_RAWIO = 4,		/* needs CAP_SYS_RAWIO */
	ARMPMU_X_REASON_LOCKDOWN = 5,
	ARMPMU_X_REASON_SESSION_LIMIT = 6,
	ARMPMU_X_REASON_THREAD_LIMIT = 7,
	ARMPMU_X_REASON_RING_SIZE = 8,		/* not a power of two from a page to the limit */
	ARMPMU_X_REASON_MEMLOCK = 9,		/* over RLIMIT_MEMLOCK; detail: bytes allowed */
	ARMPMU_X_REASON_MEMORY_CAP = 10,	/* over a quarter of RAM; detail: bytes allowed */
	ARMPMU_X_REASON_BAD_CPU = 11,		/* no such CPU, or none of them is online */

	ARMPMU_X_REASON_ABSENT = 12,		/* the ID registers do not show the unit */
	ARMPMU_X_REASON_FIRMWARE_OWNED = 13,	/* SPE: PMBIDR_EL1.P is set */
	ARMPMU_X_REASON_KPTI = 14,		/* SPE: the buffer is unmapped at EL0 */
	ARMPMU_X_REASON_NO_INTERRUPT = 15,	/* none in the firmware's tables */
	ARMPMU_X_REASON_HELD_BY_DRIVER = 16,	/* SPE: another driver; BRBE, counters: perf */
	ARMPMU_X_REASON_HELD_BY_SESSION = 17,	/* detail: the holder's session id */
	ARMPMU_X_REASON_EL2_TRAPS = 18,		/* this kernel, at EL1, leaves it trapped to EL2 */
	ARMPMU_X_REASON_FORMAT = 19,		/* a record format or size that we do not know */
	ARMPMU_X_REASON_HELD_BY_RAW = 20,	/* raw register writes have not been restored */

	ARMPMU_X_REASON_NO_EVENT = 21,		/* no CPU of the session has the sampled event */
	ARMPMU_X_REASON_GROUP_TOO_BIG = 22,	/* detail: the CPU's general counters */

	ARMPMU_X_REASON_SPE_DISCARD = 23,
	ARMPMU_X_REASON_SPE_TYPE_FILTER = 24,
	ARMPMU_X_REASON_SPE_EXTENDED_FILTER = 25, /* floating point, SIMD or a type mask */
	ARMPMU_X_REASON_SPE_EVENT_FILTER = 26,	/* detail: the bits that it lacks */
	ARMPMU_X_REASON_SPE_INV_EVENT_FILTER = 27, /* detail: the bits that it lacks */
	ARMPMU_X_REASON_SPE_LATENCY_FILTER = 28, /* detail: the most that it takes, or 0 */
	ARMPMU_X_REASON_SPE_SOURCE_FILTER = 29,
	ARMPMU_X_REASON_MAY_TRAP = 30,		/* needs firmware_allows; SPE's detail: the register */

	ARMPMU_X_REASON_UNKNOWN_DRIVER = 31,	/* a leased counter does not read back as expected */

	/* Raw registers. Unless told otherwise, detail is the register's encoding. */
	ARMPMU_X_REASON_RAW_UNLISTED = 32,	/* not a register that the module knows */
	ARMPMU_X_REASON_RAW_IMPDEF = 33,	/* needs the load parameter allow_impdef */
	ARMPMU_X_REASON_RAW_NOT_PROMISED = 34,	/* this CPU's ID registers do not show it */
	ARMPMU_X_REASON_RAW_NEEDS_EL2 = 35,
	ARMPMU_X_REASON_RAW_MAY_TRAP = 36,	/* needs firmware_allows or _RAW_ACCEPT_TRAPS */
	ARMPMU_X_REASON_RAW_READ_ONLY = 37,
	ARMPMU_X_REASON_RAW_WRITE_ONLY = 38,
	ARMPMU_X_REASON_RAW_LIMIT = 39,		/* detail: the ARMPMU_X_RAW_MAX_* that was passed */
	ARMPMU_X_REASON_RAW_BUFFER_ENABLED = 40, /* clear PMBLIMITR_EL1.E first */
	ARMPMU_X_REASON_RAW_BUFFER_BOUNDS = 41,	/* pointer or limit not within the scratch buffer */
	ARMPMU_X_REASON_RAW_BUFFER_MODE = 42,	/* PMBLIMITR_EL1.FM is not one that this CPU has */
	ARMPMU_X_REASON_RAW_BUFFER_IN_USE = 43,	/* even if forced; detail: the session's id */
	ARMPMU_X_REASON_RAW_READ_BACK = 44,	/* EIO: the hardware changed the pointer or limit */

	/* Raw registers of a DSU or a DMC-620. No write to them can be forced. */
	ARMPMU_X_REASON_RAW_NOT_DESCRIBED = 45,	/* the firmware's tables have no such unit */
	ARMPMU_X_REASON_RAW_OTHER_DRIVER = 46,	/* the kernel's own driver is bound to it */
	ARMPMU_X_REASON_RAW_OPEN_EVENTS = 47,	/* perf events are open on it */
	ARMPMU_X_REASON_RAW_OTHER_CPU = 48,	/* it has writes that were made on another CPU */
	ARMPMU_X_REASON_RAW_NO_COUNTER = 49,	/* CLUSTERPMSELR_EL1 selects none; ends the batch */
};

/* ARMPMU_X_GET_REFUSAL: why this file's latest failed call failed. Needs no privileges. */
struct armpmu_x_refusal {
	__u32 size;
	__u32 reason;		/* enum armpmu_x_reason */
	__s32 cpu;		/* or -1 */
	__s32 index;		/* of the event or operation, or -1 */
	__u32 unit;		/* ARMPMU_X_UNIT_*, or 0 */
	__u32 reserved;
	__u64 detail;
};

#define ARMPMU_X_UNIT_PMU		(1U << 0)
#define ARMPMU_X_UNIT_SPE		(1U << 1)
#define ARMPMU_X_UNIT_BRBE		(1U << 2)
#define ARMPMU_X_UNIT_DSU		(1U << 3) /* that of the CPU's cluster; raw access only */
#define ARMPMU_X_UNIT_DMC		(1U << 4) /* all the DMC-620s; raw access only */

/* ARMPMU_X_GET_CLOCK: for an SPE timestamp, ns = zero + (ticks * mult >> shift), modulo 2^64. */
struct armpmu_x_clock {
	__u32 size;
	__u32 frequency;	/* of the generic timer, in Hz */
	__u32 mult;
	__u32 shift;
	__u64 zero_virtual;
	__u64 zero_physical;	/* with ARMPMU_X_SPE_PHYSICAL_TIME */
	__u64 now;
	__u64 monotonic;	/* the caller's CLOCK_MONOTONIC at @now */
	__u64 realtime;		/* and CLOCK_REALTIME */
};

/*
 * One PMU event. An event and the members that follow it form a group, which
 * is on the hardware whole or not at all.
 *
 * A group whose first event has a period is sampled. It keeps its counters
 * until the session ends, and its members are read with each sample. Other
 * groups, of all sessions, are multiplexed on the remaining counters.
 *
 * In leased mode, without ARMPMU_X_CONFIG_EXCLUSIVE, perf and KVM may also take
 * any event's counter for a while. That shows in the event's own time_running.
 */
struct armpmu_x_event {
	__u16 number;		/* as in PMEVTYPER */
	__u16 levels;		/* ARMPMU_X_LEVEL_*, at least one */
	__u32 flags;
	__u64 period;		/* events between samples, below 2^62; 0 to count only */
	__u64 id;		/* its records on CPU n carry id + n */
};

#define ARMPMU_X_EVENT_MEMBER		(1U << 0) /* joins the previous event's group */
#define ARMPMU_X_EVENT_FREQUENCY	(1U << 1) /* @period is samples a second of running time */
#define ARMPMU_X_EVENT_YIELDS		(1U << 2) /* a counted group that takes spare counters only */

/*
 * Counting windows. The session's first event must be sampled. Each of its
 * samples that interrupts user code opens a window, in which one group of these
 * events counts that task's user code. The groups take turns.
 *
 * Windows use two general counters, and as many more as their largest group has
 * events. They keep only three if other sessions or perf want the rest. A group
 * that then does not fit is counted in part, and another part each time. Events
 * that a CPU lacks are left out.
 */
struct armpmu_x_window_config {
	__u32 size;
	__u32 cycles;		/* a window's length, from 1 to ARMPMU_X_MAX_WINDOW_CYCLES */
	__u64 id;		/* the records of CPU n carry id + n */
	/* Levels are ARMPMU_X_LEVEL_USER. The only flag is _MEMBER, and period and id are 0. */
	__aligned_u64 events;	/* address of struct armpmu_x_event[nr_events], of event_size */
	__u32 nr_events;	/* from 1 to ARMPMU_X_MAX_EVENTS */
	__u16 return_event;	/* the number of an event that counts function returns */
	__u16 reserved;
};

/*
 * What a window counted: the RAW field of its record in the sample ring. A window has no
 * record if its task left the CPU, perf took a counter, or the ring was full.
 */
struct armpmu_x_window {
	__u32 size;		/* of the rest, as in any RAW field */
	__u16 flags;
	__u16 nr_counts;
	__u32 cycles;		/* with the interrupt's skid, unless it was frozen */
	__u32 returns;
	__u64 end_pc;		/* where the interrupt that ended it came */
	__u64 end_link;		/* and the link register there */
	struct {
		__u32 index;	/* in the windows' events */
		__u32 count;
	} counts[];
};

/*
 * In direct mode, on a PMU that can freeze on overflow and has no other user, the hardware ends
 * every other window of each group. Nothing is counted from there to @end_pc, not even returns.
 * But @returns is at least 1 if the link register is no longer as it was at the start.
 */
#define ARMPMU_X_WINDOW_FROZEN		(1U << 0)
#define ARMPMU_X_WINDOW_THAWED		(1U << 1) /* one of the windows between those */

/* Statistical profiling. CPUs where SPE is absent or blocked are left out, unless all are. */
struct armpmu_x_spe_config {
	__u32 size;
	__u32 flags;
	__u32 levels;		/* ARMPMU_X_LEVEL_*, at least one */
	__u32 period;		/* operations between samples: a multiple of 256 */
	__u32 types;		/* ARMPMU_X_SPE_TYPE_*: keep any of these; 0 keeps all */
	__u32 type_masks;	/* these types must equal their bit in @types instead */
	__u32 min_latency;	/* cycles */
	__u32 ring_bytes;	/* for each CPU; 0 with ARMPMU_X_SPE_DISCARD */
	__u64 event_filter;	/* keep records that have all of these events */
	__u64 inv_event_filter;	/* drop records that have any of these events */
	__u64 inv_source_filter; /* bit n drops loads from data source n */
};

#define ARMPMU_X_SPE_TIMESTAMPS		(1U << 0)
#define ARMPMU_X_SPE_PHYSICAL_ADDRESS	(1U << 1)
#define ARMPMU_X_SPE_PHYSICAL_TIME	(1U << 2) /* KVM moves the virtual count: prefer this */
#define ARMPMU_X_SPE_JITTER		(1U << 3)
#define ARMPMU_X_SPE_CONTEXT		(1U << 4) /* ignored without ARMPMU_X_FEATURE_CONTEXT_ID */
#define ARMPMU_X_SPE_DISCARD		(1U << 5)

#define ARMPMU_X_SPE_TYPE_BRANCH	(1U << 0)
#define ARMPMU_X_SPE_TYPE_LOAD		(1U << 1)
#define ARMPMU_X_SPE_TYPE_STORE		(1U << 2)
#define ARMPMU_X_SPE_TYPE_FLOAT		(1U << 3)
#define ARMPMU_X_SPE_TYPE_SIMD		(1U << 4)

/* Kinds of branch for BRBE. Exceptions and their returns need ARMPMU_X_LEVEL_KERNEL. */
#define ARMPMU_X_BRANCH_DIRECT		(1U << 0)
#define ARMPMU_X_BRANCH_INDIRECT	(1U << 1)
#define ARMPMU_X_BRANCH_RETURN		(1U << 2)
#define ARMPMU_X_BRANCH_INDIRECT_CALL	(1U << 3)
#define ARMPMU_X_BRANCH_DIRECT_CALL	(1U << 4)
#define ARMPMU_X_BRANCH_CONDITIONAL	(1U << 5)
#define ARMPMU_X_BRANCH_EXCEPTION	(1U << 6)
#define ARMPMU_X_BRANCH_EXCEPTION_RETURN (1U << 7)

/*
 * ARMPMU_X_CONFIGURE: say what to measure, and claim the hardware. Once for a
 * file; after a failure it may be tried again. This call, mmap and all calls
 * below need CAP_PERFMON in the first user namespace, of both the caller and
 * the opener of the file.
 */
struct armpmu_x_config {
	__u32 size;
	__u32 flags;
	__aligned_u64 cpus;	/* address of __u32[nr_cpus], rising; offline ones join later */
	__aligned_u64 events;	/* address of struct armpmu_x_event[nr_events] */
	__aligned_u64 spe;	/* address of a struct armpmu_x_spe_config, or 0 */
	__u32 nr_cpus;
	__u32 nr_events;
	__u32 event_size;
	__u32 ring_bytes;	/* of each CPU's sample ring; 0 if no event is sampled */
	__u32 branch_types;	/* ARMPMU_X_BRANCH_*: add a branch stack to each sample */
	__u32 branch_levels;	/* ARMPMU_X_LEVEL_* */
	__u32 session_id;	/* out: as netlink shows it */
	__u32 reserved;
	/*
	 * With ARMPMU_X_CONFIG_CALL_CHAINS: copy the user registers and up to so much
	 * of the user stack, and follow no frame pointers there. A multiple of 8, and
	 * at most half of @ring_bytes.
	 */
	__u32 stack_bytes;
	__u32 reserved2;
	/*
	 * Measure a task only while it is in one of these version 2 cgroups, or below
	 * one. A cgroup's id is the inode number of its directory.
	 */
	__aligned_u64 cgroups;	/* address of __u64[nr_cgroups], rising */
	__u32 nr_cgroups;
	__u32 uid;		/* with ARMPMU_X_CONFIG_USER; otherwise 0 */
	__aligned_u64 windows;	/* address of a struct armpmu_x_window_config, or 0 */
};

#define ARMPMU_X_CONFIG_TASKS		(1U << 0) /* measure only followed tasks, on these CPUs */
#define ARMPMU_X_CONFIG_INHERIT		(1U << 1) /* and the threads and children that they make */
#define ARMPMU_X_CONFIG_PER_THREAD	(1U << 2) /* keep counts for ARMPMU_X_READ_THREADS */
#define ARMPMU_X_CONFIG_CALL_CHAINS	(1U << 3)
#define ARMPMU_X_CONFIG_EXCLUSIVE	(1U << 4) /* never give counters up to perf or KVM */
#define ARMPMU_X_CONFIG_USER		(1U << 5) /* measure only tasks whose real user is @uid */
#define ARMPMU_X_CONFIG_PER_CGROUP	(1U << 6) /* keep counts for ARMPMU_X_READ_CGROUPS instead */
#define ARMPMU_X_CONFIG_PAST_SETUID	(1U << 7) /* no exec ends the following of a task */

/* The user registers that come with a stack, in perf's numbers: x0 to x30, sp, pc and SVE's vg. */
#define ARMPMU_X_STACK_REGS		(0x1ffffffffULL | 1ULL << 46)

/*
 * ARMPMU_X_FOLLOW: follow all threads of a process, until each exits or an exec
 * leaves it not dumpable. Ids, here and in records, are those of the PID
 * namespace that configured the session.
 */
struct armpmu_x_follow {
	__u32 size;
	__u32 flags;
	__s32 pid;
	__u32 reserved;
};

#define ARMPMU_X_FOLLOW_FROM_EXEC	(1U << 0) /* only from its next exec on */
#define ARMPMU_X_FOLLOW_ONE_THREAD	(1U << 1) /* @pid names a thread, and only it is meant */

/* Totals since the session was configured. Multiplexed if @time_running < @time_enabled. */
struct armpmu_x_count {
	__u64 count;
	__u64 time_enabled;	/* started, and the target on this CPU */
	__u64 time_running;	/* the part of that with the event on a counter */
	__u32 flags;
	__u32 reserved;
};

#define ARMPMU_X_COUNT_UNSUPPORTED	(1U << 0) /* this CPU has no PMU, or PMCEID denies it */
#define ARMPMU_X_COUNT_DISTURBED	(1U << 1) /* reprogrammed or stopped by another */
#define ARMPMU_X_COUNT_THROTTLED	(1U << 2) /* a sampled event that was paused at times */

/*
 * ARMPMU_X_READ_COUNTS: at any time. A row for each CPU of the session, with a
 * count for each event. ARMPMU_X_READ_THREADS: a row for each thread that was ever
 * followed, oldest first. ARMPMU_X_READ_STATUS: one status for each CPU.
 * ARMPMU_X_READ_CGROUPS: counts alone, with a row for each cgroup of the session;
 * a task counts in the innermost of those that hold it.
 * Rows past @nr_rows are left out. An address of 0 skips that array.
 */
struct armpmu_x_read {
	__u32 size;
	__u32 nr_rows;		/* in: rows there is room for; out: how many exist */
	__aligned_u64 counts;	/* address of struct armpmu_x_count[nr_rows][nr_events] */
	__aligned_u64 rows;	/* address of struct armpmu_x_thread or _status [nr_rows] */
	__u32 count_size;
	__u32 row_size;
	__u64 time;		/* out */
	__u64 missed_threads;	/* out: new ones not followed, for lack of memory or the limit */
	__u64 dropped_threads;	/* out: dropped because an exec left them not dumpable */
};

struct armpmu_x_thread {
	__s32 pid;
	__s32 tid;
	char comm[16];
};

struct armpmu_x_status {
	__u32 cpu;
	__u32 flags;
	__u32 units;		/* ARMPMU_X_UNIT_* that the session has used on this CPU */
	__u32 branch_records;	/* BRBE's depth */
	__u64 time_enabled;

	__u64 samples;		/* put in the ring */
	__u64 lost_samples;	/* the ring was full; samples + lost_samples = overflows */
	__u64 throttles;
	__u64 lost_branch_stacks; /* samples with an empty stack, because perf took or froze BRBE */

	__u64 spe_bytes;
	__u64 spe_gaps;		/* times that SPE stopped because its ring was full */
	__u64 spe_gap_time;	/* for how long; an upper bound with ARMPMU_X_STATUS_SPE_POLLED */
	__u64 spe_collisions;	/* drains that found PMBSR_EL1.COLL set */
	__u64 spe_fault;	/* PMBSR_EL1 of the fault that ended SPE here, or 0 */

	/* What the module programs, known once configured. PMBLIMITR has no address. */
	__u64 pmscr;
	__u64 pmsirr;
	__u64 pmsfcr;
	__u64 pmsevfr;
	__u64 pmsnevfr;
	__u64 pmslatfr;
	__u64 pmsdsfr;
	__u64 pmblimitr;
	__u64 brbcr;
	__u64 brbfcr;
};

#define ARMPMU_X_STATUS_OFFLINE		(1U << 0)
#define ARMPMU_X_STATUS_SPE_POLLED	(1U << 1) /* no interrupt: a timer drains the buffer */
#define ARMPMU_X_STATUS_INCOMPLETE	(1U << 2) /* came online, and a unit was unavailable */

/*
 * Rings. Map each area whole, with MAP_SHARED; only the control page (one page)
 * may be writable. Mappings are not inherited over fork.
 */
#define ARMPMU_X_AREA_CONTROL		0
#define ARMPMU_X_AREA_SAMPLES		1
#define ARMPMU_X_AREA_SPE		2
#define ARMPMU_X_MMAP_OFFSET(cpu, area)	((((__u64)(cpu) << 4) | (area)) << 16)

/* A run of whole SPE records, and padding, that does not wrap. */
struct armpmu_x_chunk {
	__u64 offset;		/* never wraps: take it modulo the ring's size */
	__u32 length;		/* may be 0, to carry a flag */
	__u32 flags;
	__u64 time;		/* when it was drained */
	__u64 reserved;
};

#define ARMPMU_X_CHUNK_GAP		(1U << 0) /* SPE stopped after it: consume, and FLUSH */
#define ARMPMU_X_CHUNK_PARTIAL		(1U << 1) /* its last record may be cut short */
#define ARMPMU_X_CHUNK_COLLISION	(1U << 2)
#define ARMPMU_X_CHUNK_FAULT		(1U << 3) /* SPE has ended on this CPU */

#define ARMPMU_X_NR_CHUNKS		64

/*
 * A CPU's control page. Load a head with acquire, use the data, then store the
 * tail with release. Heads and tails never wrap.
 *
 * The sample ring holds records of <linux/perf_event.h>, which may wrap round
 * its end: PERF_RECORD_SAMPLE, _LOST, _THROTTLE and _UNTHROTTLE. They are those
 * of an attr with sample_id_all and this sample_type:
 *
 *	IDENTIFIER | IP | TID | TIME | CPU | PERIOD
 *	| READ, in a group with members; read_format is GROUP | ID
 *	| CALLCHAIN | REGS_USER | REGS_INTR, with ARMPMU_X_CONFIG_CALL_CHAINS;
 *	  both register masks hold the link register alone, which names the
 *	  caller of a function that has no frame of its own
 *	| STACK_USER, with stack_bytes; then CALLCHAIN has the kernel's part alone,
 *	  and REGS_USER has ARMPMU_X_STACK_REGS. A copy ends early at the top of
 *	  the stack, at a page that is not in memory, or when the record is full
 *	| BRANCH_STACK, with branch_types; there is no hardware index
 *
 * A window's record is a PERF_RECORD_SAMPLE too, though struct armpmu_x_status does
 * not count it. Its IP and PERIOD are those of the sample that opened it:
 *
 *	IDENTIFIER | IP | TID | TIME | CPU | PERIOD | RAW
 *
 * A loss is written before the next sample that fits, so the last one may show
 * only in struct armpmu_x_status.
 */
struct armpmu_x_control {
	__u64 sample_head;	/* bytes */
	__u64 chunk_head;	/* chunks; number n is in chunks[n % ARMPMU_X_NR_CHUNKS] */
	__u64 reserved_module[14];
	__u64 sample_tail;	/* the reader's half, on a cache line of its own */
	__u64 chunk_tail;
	__u64 reserved_reader[14];
	struct armpmu_x_chunk chunks[ARMPMU_X_NR_CHUNKS];
};

/*
 * poll() gives EPOLLIN while a sample ring is at least a quarter full or a
 * chunk waits.
 *
 * ARMPMU_X_SET_WAKEUP: for one CPU, signal an eventfd instead, so that several
 * readers can each wait for their own CPUs. Once for a CPU, before START.
 *
 * ARMPMU_X_FLUSH: publish the SPE records written so far as a chunk, and
 * restart SPE if it has stopped and there is room again. @fd is 0.
 */
struct armpmu_x_cpu_arg {
	__u32 size;
	__s32 cpu;		/* FLUSH takes -1 for all */
	__s32 fd;
	__u32 reserved;
};

/* ARMPMU_X_GET_SYMBOL: the kernel's name for an address. The file need not be configured. */
struct armpmu_x_symbol {
	__u32 size;
	__u32 reserved;
	__u64 address;
	__u64 start;		/* out, as is the rest: all 0 if the address is in no symbol */
	__u64 length;
	char name[512];
	char module[64];	/* empty for the kernel itself */
};

/* Raw registers. armpmu_x_reg_table.h lists them, with the bits that may be written. */
#define ARMPMU_X_ENCODING(op0, op1, crn, crm, op2) \
	((op0) << 14 | (op1) << 11 | (crn) << 7 | (crm) << 3 | (op2))

/*
 * No system register has an op0 below 2, so those encodings are given to the uncore. The DMC-620s
 * are numbered in order of address, and an offset is in bytes. A DSU's register is really
 * S3_0_C15_crm_op2, but on a core with no DSU that may be any implementation-defined register.
 */
#define ARMPMU_X_DMC_ENCODING(controller, offset)	((controller) << 7 | (offset) / 4)
#define ARMPMU_X_MAX_DMCS		128
#define ARMPMU_X_DSU_ENCODING(crm, op2)	ARMPMU_X_ENCODING(1, 0, 15, crm, op2)

#define ARMPMU_X_RAW_MAX_OPS		4096	/* in a batch */
#define ARMPMU_X_RAW_MAX_SPIN		(1U << 24) /* instructions, in all spins of a batch */
#define ARMPMU_X_RAW_MAX_IMPDEF		32	/* writes to them in a batch; registers kept */
#define ARMPMU_X_RAW_BUFFER_BYTES	(1U << 18) /* a CPU's scratch buffer for SPE */

/* One step of a batch. Fields that its type does not name are 0. */
struct armpmu_x_raw_op {
	__u16 type;		/* enum armpmu_x_raw_type */
	__u16 target;		/* an ARMPMU_X_ENCODING(), or an enum armpmu_x_raw_loop */
	__u16 flags;
	__u16 reason;		/* out: why an optional step was left out */
	__u64 mask;
	__u64 value;
	__u64 result;		/* out */
};

enum armpmu_x_raw_type {
	ARMPMU_X_RAW_READ = 1,	/* result: the register */
	/*
	 * Give the writable bits of @mask their values in @value; result: what was
	 * written. SPE is paused and drained around a write to its filters or buffer.
	 */
	ARMPMU_X_RAW_WRITE = 2,
	ARMPMU_X_RAW_ISB = 3,
	ARMPMU_X_RAW_DSB = 4,
	ARMPMU_X_RAW_PSB = 5,
	ARMPMU_X_RAW_BRB_IALL = 6, /* invalidate the branch records; counts as a write to BRBE */
	/* Run whole iterations of a loop, at most @value instructions; result: its address. */
	ARMPMU_X_RAW_SPIN = 7,
	/*
	 * Drain SPE, and append to the batch's data what lies between the last
	 * address written to PMBPTR_EL1 and the pointer now; result: how many bytes.
	 * Counts as a write to SPE.
	 */
	ARMPMU_X_RAW_COLLECT = 8,
};

#define ARMPMU_X_RAW_OP_OPTIONAL	(1U << 0) /* READ, WRITE: skip what this CPU lacks */
#define ARMPMU_X_RAW_OP_BUFFER		(1U << 1) /* WRITE: add the scratch buffer's address */
#define ARMPMU_X_RAW_OP_PAUSE		(1U << 2) /* SPIN: pause BRBE as soon as the loop ends */

/* Each loop's instructions, in the order of their addresses. */
enum armpmu_x_raw_loop {
	ARMPMU_X_RAW_LOOP_PLAIN = 0,	/* subs; b.ne */
	ARMPMU_X_RAW_LOOP_MEMORY = 1,	/* ldr from spin_data; add; str to it + 8; subs; b.ne */
	/* bl and blr to the last two; b and br to the next; bti; subs; b.ne; b out; bti; ret */
	ARMPMU_X_RAW_LOOP_BRANCHES = 2,
};

/* The instructions that one iteration runs. */
#define ARMPMU_X_RAW_LOOP_LENGTH(loop) \
	((loop) == ARMPMU_X_RAW_LOOP_PLAIN ? 2 : (loop) == ARMPMU_X_RAW_LOOP_MEMORY ? 5 : 11)

/*
 * ARMPMU_X_RAW_RUN: validate a whole batch, run it on one CPU with interrupts
 * off, and restore the registers. The file need not be configured. This call
 * and the next need CAP_SYS_RAWIO in the first user namespace, of both the caller
 * and the opener of the file, and a kernel that is not locked down.
 *
 * Writes to a unit that a session or perf is using on that CPU need
 * ARMPMU_X_RAW_FORCE, and mark its counts as disturbed. Writes to PMSWINC_EL0
 * are exempt, and are not undone.
 */
struct armpmu_x_raw_batch {
	__u32 size;
	__u32 flags;
	__u32 cpu;
	__u32 nr_ops;
	__aligned_u64 ops;	/* address of struct armpmu_x_raw_op[nr_ops] */
	__aligned_u64 data;	/* address of room for what is collected; the rest is dropped */
	__u32 op_size;
	__u32 data_size;	/* at most ARMPMU_X_RAW_BUFFER_BYTES */
	__u64 buffer;		/* out: the scratch buffer's address, or 0 if there is none */
	__u64 spin_data;	/* out: see ARMPMU_X_RAW_LOOP_MEMORY */
	__u32 held_units;	/* out: ARMPMU_X_UNIT_* with writes that await their restore */
	__u32 spe_interrupts;	/* out: taken since SPE was first held */
	__u32 uncore_interrupts; /* out: DSUs and DMC-620s that have raised one while held here */
	__u32 reserved;
};

#define ARMPMU_X_RAW_FORCE		(1U << 0)
#define ARMPMU_X_RAW_ACCEPT_TRAPS	(1U << 1) /* even those that firmware_allows leaves out */
#define ARMPMU_X_RAW_HOLD		(1U << 2) /* writes last until the file is closed */
#define ARMPMU_X_RAW_KEEP		(1U << 3) /* writes last until the module is unloaded */
#define ARMPMU_X_RAW_VET_ONLY		(1U << 4) /* validate the batch, and run nothing */

/* ARMPMU_X_RAW_RESTORE: undo now the writes that are kept, and those that this file holds. */
struct armpmu_x_raw_restore {
	__u32 size;
	__s32 cpu;		/* or -1 for all */
	__u32 nr_restored;	/* out: CPUs that had any */
	__u32 reserved;
};

#define ARMPMU_X_IOCTL(nr)		_IO(0xd9, nr)
#define ARMPMU_X_GET_REFUSAL		ARMPMU_X_IOCTL(0)
#define ARMPMU_X_GET_CLOCK		ARMPMU_X_IOCTL(1)
#define ARMPMU_X_CONFIGURE		ARMPMU_X_IOCTL(2)
#define ARMPMU_X_FOLLOW			ARMPMU_X_IOCTL(3)
#define ARMPMU_X_START			ARMPMU_X_IOCTL(4) /* argument 0; again after STOP resumes */
#define ARMPMU_X_STOP			ARMPMU_X_IOCTL(5) /* argument 0; publishes all data */
#define ARMPMU_X_READ_COUNTS		ARMPMU_X_IOCTL(6)
#define ARMPMU_X_READ_THREADS		ARMPMU_X_IOCTL(7)
#define ARMPMU_X_READ_STATUS		ARMPMU_X_IOCTL(8)
#define ARMPMU_X_SET_WAKEUP		ARMPMU_X_IOCTL(9)
#define ARMPMU_X_FLUSH			ARMPMU_X_IOCTL(10)
#define ARMPMU_X_GET_SYMBOL		ARMPMU_X_IOCTL(11)
#define ARMPMU_X_READ_CGROUPS		ARMPMU_X_IOCTL(12)
#define ARMPMU_X_RAW_RUN		ARMPMU_X_IOCTL(16)
#define ARMPMU_X_RAW_RESTORE		ARMPMU_X_IOCTL(17)

/* Generic netlink: what is not specific to one session. */
#define ARMPMU_X_GENL_NAME		"armpmu_x"
#define ARMPMU_X_GENL_VERSION		1
#define ARMPMU_X_GENL_NOTICES		"notices" /* multicast; joining needs CAP_NET_ADMIN */

enum armpmu_x_command {
	ARMPMU_X_CMD_UNSPEC = 0,
	ARMPMU_X_CMD_GET_MODULE = 1,	/* request: VERSION, PMU_MODE, FEATURES */
	ARMPMU_X_CMD_GET_CPUS = 2,	/* dump of the online CPUs: CPU, and MIDR to SPE_DRIVER */
	ARMPMU_X_CMD_GET_SESSIONS = 3,	/* dump, needs CAP_PERFMON: SESSION to NR_EVENTS */
	ARMPMU_X_CMD_NOTICE = 4,	/* NOTICE, TIME, and what each notice lists */
};

enum armpmu_x_attribute {
	ARMPMU_X_ATTR_UNSPEC = 0,
	ARMPMU_X_ATTR_PAD = 1,
	ARMPMU_X_ATTR_VERSION = 2,	/* string */
	ARMPMU_X_ATTR_PMU_MODE = 3,	/* u32, enum armpmu_x_pmu_mode */
	ARMPMU_X_ATTR_FEATURES = 4,	/* u32, ARMPMU_X_FEATURE_* */

	ARMPMU_X_ATTR_CPU = 5,		/* u32 */
	ARMPMU_X_ATTR_MIDR = 6,		/* u64, as are the registers below */
	ARMPMU_X_ATTR_REVIDR = 7,
	ARMPMU_X_ATTR_DFR0 = 8,		/* ID_AA64DFR0_EL1 */
	ARMPMU_X_ATTR_DFR1 = 9,
	ARMPMU_X_ATTR_PMCEID0 = 10,	/* registers that the CPU lacks are left out */
	ARMPMU_X_ATTR_PMCEID1 = 11,
	ARMPMU_X_ATTR_PMMIR = 12,
	ARMPMU_X_ATTR_PMBIDR = 13,
	ARMPMU_X_ATTR_PMSIDR = 14,
	ARMPMU_X_ATTR_NR_COUNTERS = 15,	/* u32, general ones */
	ARMPMU_X_ATTR_PMU_BLOCK = 16,	/* u32, enum armpmu_x_reason; NONE if usable */
	ARMPMU_X_ATTR_SPE_BLOCK = 17,	/* likewise; with NO_INTERRUPT it works, by timer */
	ARMPMU_X_ATTR_BRBE_BLOCK = 18,	/* likewise */
	ARMPMU_X_ATTR_SPE_DRIVER = 19,	/* string: the other driver that holds SPE */

	ARMPMU_X_ATTR_SESSION = 20,	/* u32 */
	ARMPMU_X_ATTR_PID = 21,		/* u32, of the owner; 0 outside the asker's namespace */
	ARMPMU_X_ATTR_UID = 22,		/* u32 */
	ARMPMU_X_ATTR_COMM = 23,	/* string */
	ARMPMU_X_ATTR_CPUS = 24,	/* string, such as "0-3,8" */
	ARMPMU_X_ATTR_UNITS = 25,	/* u32, ARMPMU_X_UNIT_* */
	ARMPMU_X_ATTR_CONFIG_FLAGS = 26, /* u32, ARMPMU_X_CONFIG_* */
	ARMPMU_X_ATTR_STARTED = 27,	/* flag */
	ARMPMU_X_ATTR_NR_EVENTS = 28,	/* u32 */

	ARMPMU_X_ATTR_NOTICE = 29,	/* u32, enum armpmu_x_notice */
	ARMPMU_X_ATTR_TIME = 30,	/* u64 */
	ARMPMU_X_ATTR_VALUE = 31,	/* u64 */

	__ARMPMU_X_ATTR_END,
};

#define ARMPMU_X_ATTR_MAX		(__ARMPMU_X_ATTR_END - 1)

enum armpmu_x_pmu_mode {
	ARMPMU_X_PMU_NONE = 0,
	ARMPMU_X_PMU_DIRECT = 1,	/* the module owns the PMU and its interrupt */
	ARMPMU_X_PMU_LEASED = 2,	/* it borrows counters from the kernel's driver */
};

#define ARMPMU_X_FEATURE_KERNEL_AT_EL2	(1U << 0)
#define ARMPMU_X_FEATURE_CONTEXT_ID	(1U << 1) /* SPE context is the root namespace's thread id */
#define ARMPMU_X_FEATURE_KPTI		(1U << 2)
#define ARMPMU_X_FEATURE_SMT		(1U << 3) /* cycles take a general counter, like any event */

/* Notices about trouble come at most ten times a second for a session's CPU. */
enum armpmu_x_notice {
	ARMPMU_X_NOTICE_START = 0,	/* SESSION to NR_EVENTS */
	ARMPMU_X_NOTICE_STOP = 1,	/* likewise */
	ARMPMU_X_NOTICE_LOSS = 2,	/* SESSION, CPU, VALUE: lost samples so far */
	ARMPMU_X_NOTICE_SPE_GAP = 3,	/* SESSION, CPU, VALUE: gaps so far */
	ARMPMU_X_NOTICE_THROTTLE = 4,	/* SESSION, CPU, VALUE: throttles so far */
	ARMPMU_X_NOTICE_BUFFER_FAULT = 5, /* SESSION, CPU, VALUE: PMBSR_EL1 */
	ARMPMU_X_NOTICE_CPU_ONLINE = 6,	/* CPU */
	ARMPMU_X_NOTICE_CPU_OFFLINE = 7, /* CPU */
};

#endif
