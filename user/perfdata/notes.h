/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Notes: what perf.data has no place for. Each is the data of an EVENT_UPDATE
 * record whose type is one of those below, which perf passes over. A note only
 * grows at its end: read what a shorter one lacks as 0, and skip unknown types.
 *
 * MACHINE, CPU, SPE, PROGRAMMED, PART, WINDOWS, METRIC and the first CLOCK precede all
 * samples. CPU_TOTALS, FILE, FILE_ID and END follow them, so a recording that was
 * cut short lacks those.
 */
#ifndef PMUX_PERFDATA_NOTES_H
#define PMUX_PERFDATA_NOTES_H

#include "util/base.h"

#define PMUX_NOTE_BASE		UINT64_C(0x706d757800000000)	/* "pmux" */
#define PMUX_NOTE_MACHINE	(PMUX_NOTE_BASE + 1)
#define PMUX_NOTE_CPU		(PMUX_NOTE_BASE + 2)
#define PMUX_NOTE_SPE		(PMUX_NOTE_BASE + 3)
#define PMUX_NOTE_PROGRAMMED	(PMUX_NOTE_BASE + 4)
#define PMUX_NOTE_CPU_TOTALS	(PMUX_NOTE_BASE + 5)
#define PMUX_NOTE_FILE		(PMUX_NOTE_BASE + 6)
#define PMUX_NOTE_END		(PMUX_NOTE_BASE + 7)
#define PMUX_NOTE_FILE_ID	(PMUX_NOTE_BASE + 8)
#define PMUX_NOTE_CLOCK		(PMUX_NOTE_BASE + 9)
#define PMUX_NOTE_PART		(PMUX_NOTE_BASE + 10)
#define PMUX_NOTE_WINDOWS	(PMUX_NOTE_BASE + 11)
#define PMUX_NOTE_METRIC	(PMUX_NOTE_BASE + 12)
#define PMUX_NOTE_PADDING	(PMUX_NOTE_BASE + 13)		/* zeros, to align what follows */

struct pmux_note_machine {
	u32 pmu_mode;			/* enum armpmu_x_pmu_mode */
	u32 features;			/* ARMPMU_X_FEATURE_* */
	u32 timer_frequency;		/* Hz */
	u32 page_size;
	char module_version[32];
	char boot_id[40];
};

/* One for each online CPU, after the samples if it came late. A register that it lacks is 0. */
struct pmux_note_cpu {
	u32 cpu;
	u32 nr_counters;
	u64 midr, revidr, dfr0, dfr1;
	u64 pmceid[2], pmmir;
	u64 pmbidr, pmsidr;
};

/* What was asked of SPE; the fields are those of struct armpmu_x_spe_config. */
struct pmux_note_spe {
	u32 flags;
	u32 levels;
	u32 period;
	u32 types, type_masks;
	u32 min_latency;
	u64 event_filter, inv_event_filter, inv_source_filter;
	/* Not 0 if SPE stood in for BRBE: the ARMPMU_X_BRANCH_* kinds that the recorder kept. */
	u32 branch_types;
	u32 ring_bytes;
	u32 follows_tasks;		/* SPE ran only for some tasks, from the start of their switch */
	u32 reserved;
};

/* One for each CPU that was recorded. */
struct pmux_note_programmed {
	u32 cpu;
	u32 reserved;
	u64 pmscr, pmsirr, pmsfcr, pmsevfr, pmsnevfr, pmslatfr, pmsdsfr, pmblimitr;
	u64 brbcr, brbfcr;
};

enum pmux_clock { PMUX_CLOCK_RECORDED, PMUX_CLOCK_MONOTONIC, PMUX_CLOCK_REALTIME, PMUX_NR_CLOCKS };

/* What each clock showed at one moment. There is a note whenever they have drifted apart. */
struct pmux_note_clock {
	u64 time[PMUX_NR_CLOCKS];
};

/* The file begins in the middle of a run, so the running totals in its samples do not start at 0. */
struct pmux_note_part {
	u64 start_time;
};

/* The recording has counting windows; see struct armpmu_x_window_config. */
struct pmux_note_windows {
	u32 cycles;
	u32 return_event;
	char core[64];			/* whose formulas the metrics have */
};

#define PMUX_NOTE_METRIC_EVENTS	64
#define PMUX_WINDOW_CYCLES	0xffff	/* in place of an event: the window's own cycles */

/* One for each metric that the windows were counted for. Strings are NUL-terminated. */
struct pmux_note_metric {
	u32 level;			/* in the top-down tree, from 1; 0 outside it */
	u32 nr_events;
	/* For each event, in the order that @formula first names them: its index in a window. */
	u16 events[PMUX_NOTE_METRIC_EVENTS];
	u64 unsure;			/* a bit for each of those that the core may lack */
	char name[128];
	char unit[64];
	char formula[];
};

enum pmux_spe_counter {			/* in the order of their event numbers, from 0x4000 */
	PMUX_SAMPLE_POP,		/* operations seen */
	PMUX_SAMPLE_FEED,		/* sampled */
	PMUX_SAMPLE_FILTRATE,		/* and let through by the filters */
	PMUX_SAMPLE_COLLISION,
	PMUX_SPE_COUNTERS
};

/* Unscaled. Not counted if @time_running is 0, and partial if it is below @time_enabled. */
struct pmux_note_count {
	u64 count, time_enabled, time_running;
	u32 flags;			/* ARMPMU_X_COUNT_* */
	u32 reserved;
};

/*
 * One for each CPU that was recorded; see struct armpmu_x_status. These are
 * totals: LOST, THROTTLE and AUX records tell of the same losses, one by one.
 */
struct pmux_note_cpu_totals {
	u32 cpu;
	u32 flags;			/* ARMPMU_X_STATUS_* */
	u32 units;			/* ARMPMU_X_UNIT_* */
	u32 branch_records;
	u64 time_enabled;
	u64 samples, lost_samples, throttles, lost_branch_stacks;
	u64 spe_bytes, spe_gaps;
	u64 spe_gap_time;		/* the dead time, in ns */
	u64 spe_collisions, spe_fault;
	struct pmux_note_count spe_counters[PMUX_SPE_COUNTERS];
	u64 spe_partial_chunks;
	u32 missing_units;		/* ARMPMU_X_UNIT_* lacking while the target ran here */
	u32 disturbed_counters;		/* of the user's events */
	char disturbed_event[64];	/* the name of the first, cut to fit */
	u64 time_unsampled;		/* of @time_enabled, the most that any event had no counter */
};

/* A piece of a file that is embedded in the recording (symbols/embed.h). Pieces come in order. */
struct pmux_note_file {
	u32 size;			/* of @data, without its padding */
	u32 reserved;
	char name[64];			/* NUL-terminated */
	u8 data[];
};

/* From @time on, the MMAP2 records that name this inode, and no build id, mean the file @id. */
struct pmux_note_file_id {
	u64 time;
	u32 major, minor;
	u64 inode;
	u8 id_size;
	u8 reserved[3];
	u8 id[20];			/* its build id, or a stamp (elf/elf_file.h) */
};

/* The last record of a recording that was closed in good order. */
struct pmux_note_end {
	u64 start_time, end_time;
	u64 wakeups;
	u64 lost_sideband_records;		/* also in the dummy event's LOST records */
	u64 missed_threads, dropped_threads;
	u64 unreadable_processes;	/* that ran already, and whose mappings are missing */
};

#endif
