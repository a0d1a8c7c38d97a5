/* SPDX-License-Identifier: GPL-2.0-only */
/* One shape for a PMU sample, an SPE record and an entry of a branch stack. */
#ifndef PMUX_PROFILE_SAMPLE_H
#define PMUX_PROFILE_SAMPLE_H

#include "perfdata/records.h"
#include "spe/decode.h"
#include "spe/sources.h"
#include "symbols/symbols.h"

/* A dso at one load address. A build has millions, so they are kept small. */
struct pmux_map {
	struct pmux_dso *dso;
	u64 bias;			/* an address, less this, is an offset in the dso */
	const struct pmux_map_object *object;
};

/* What all the maps of one dso share. */
struct pmux_map_object {
	struct pmux_map first;		/* of those maps */
	const char *name;		/* pmux_dso_name(); equal names have equal pointers */
	u32 number;			/* from 1 */
	bool selected;			/* passes --dso */
};

/* A thread, for as long as its name and its address space stay the same. */
struct pmux_task {
	u64 from, until;
	s32 pid, tid;
	const char *comm;		/* or NULL; equal names have equal pointers */
	const struct pmux_maps *maps;	/* or NULL */
	bool selected;			/* passes --comm */
};

/* What another event of the group counted since the previous sample. */
struct pmux_count {
	const struct pmux_perf_event *event;
	u64 value;
};

struct pmux_sample {
	/* Test hw.has. A PMU sample fills what it knows: pc, and perhaps op, va, pa, lat_total. */
	struct pmux_spe_record hw;

	const struct pmux_perf_event *event;	/* event->spe tells the two kinds apart */
	u64 time;			/* ns if @timed; else only good for look-ups */
	bool timed;
	bool kernel, guest;
	bool runnable;			/* if the event is off-cpu; or else blocked */
	s32 cpu, pid, tid;		/* -1 if unknown */
	const struct pmux_task *task;	/* never NULL */
	const struct pmux_map *map;	/* of hw.pc; NULL if nothing is mapped there */
	const struct pmux_spe_sources *sources;	/* of this CPU, or NULL */
	u64 weight;			/* total latency if there is one, or else @period */

	/* PMU samples only. The arrays are as in the file, and may be unaligned. */
	u64 period;
	u64 data_source;		/* union perf_mem_data_src, or 0 */
	u64 link_register, kernel_link_register;	/* or 0 */
	const u8 *chain, *branches;
	struct pmux_user_state user;
	const struct pmux_count *counts;
	u32 chain_length, nr_branches, nr_counts;
	struct pmux_bytes window;	/* a struct armpmu_x_window, if the event has those */

	/* Where the sample stands for one branch, from hw.pc to hw.target. */
	u64 branch_flags;
	const struct pmux_map *target_map;

	/* Where it stands for one frame of its call chain, at hw.pc; or else NULL. */
	const struct pmux_frame *frame;
};

extern const char *const pmux_state_names[2];

/* What the sample adds to a share: the events that it stands for, or 1 for an SPE record. */
static inline u64 pmux_sample_period(const struct pmux_sample *sample)
{
	return sample->event->spe ? 1 : sample->period ?: 1;
}

/* "blocked" or "runnable", for time off the CPU; or else NULL. */
static inline const char *pmux_sample_state(const struct pmux_sample *sample)
{
	return sample->event->off_cpu ? pmux_state_names[sample->runnable] : NULL;
}

/* Where a load's data was found. */
struct pmux_mem_level {
	enum pmux_level level;
	bool missed;			/* it was not at @level, and no more is known */
	bool peer, remote, modified;	/* as in struct pmux_spe_source */
};

/* Is it a load that says where its data came from? */
static inline bool pmux_sample_has_source(const struct pmux_sample *sample)
{
	return sample->hw.op == PMUX_OP_LOAD &&
	       ((sample->hw.has & PMUX_HAS_SOURCE) || sample->data_source);
}

/* The entry for a load's source code. NULL for other samples, and unknown codes and cores. */
const struct pmux_spe_source *pmux_sample_source(const struct pmux_sample *sample);
/* From the source code, or else from the event bits or perf's data_src. */
struct pmux_mem_level pmux_sample_mem_level(const struct pmux_sample *sample);
/* Such as "L2 hit"; NULL if nothing is known. */
const char *pmux_mem_level_name(struct pmux_mem_level access);

/* The hw_dsrc key. A code with no name is written in @text; with no @text, it gives NULL. */
#define PMUX_SOURCE_NAME_SIZE	48
#define PMUX_UNNAMED_SOURCE	"source %u"
const char *pmux_sample_source_name(const struct pmux_sample *sample, char *text);

/* The sample's branches, newest first: its stack, or an SPE record's own branch. */
size_t pmux_sample_nr_branches(const struct pmux_sample *sample);
struct pmux_perf_branch pmux_sample_branch(const struct pmux_sample *sample, size_t index);
/* "call", "cond" and so on, as perf has them but in lower case; NULL if unknown. */
const char *pmux_branch_type_name(u64 flags);

#endif
