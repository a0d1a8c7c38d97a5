/* SPDX-License-Identifier: GPL-2.0-only */
/* What the module tells over netlink: itself, the CPUs, the sessions, and notices. */
#ifndef PMUX_DEVICE_MACHINE_H
#define PMUX_DEVICE_MACHINE_H

#include "armpmu_x.h"
#include "util/cpus.h"

struct pmux_cpu_info {
	u32 cpu;
	u64 attributes;			/* BIT_ULL(ARMPMU_X_ATTR_*) of those given; others are 0 */
	u64 midr, revidr, dfr0, dfr1;
	u64 pmceid[2], pmmir;
	u64 pmbidr, pmsidr;
	u32 nr_counters;
	u32 pmu_block, spe_block, brbe_block;	/* enum armpmu_x_reason */
	char spe_driver[64];
};

struct pmux_machine {
	char version[64];		/* the module's */
	u32 pmu_mode;			/* enum armpmu_x_pmu_mode */
	u32 features;			/* ARMPMU_X_FEATURE_* */
	struct pmux_cpu_info *cpus;	/* the online ones, rising; at least one */
	size_t nr_cpus;
};

/* Silent; -ENOENT if the module is not loaded. */
int pmux_machine_probe(struct pmux_machine *machine);
/* The same, but a failure is explained. */
int pmux_machine_read(struct pmux_machine *machine);
void pmux_machine_free(struct pmux_machine *machine);
/* NULL if @cpu is offline. */
const struct pmux_cpu_info *pmux_machine_cpu(const struct pmux_machine *machine, unsigned int cpu);
/* The first online CPU of @cpus; failing that, of the machine. */
const struct pmux_cpu_info *pmux_machine_first(const struct pmux_machine *machine,
					       const struct pmux_cpus *cpus);

static inline bool pmux_cpu_has_spe(const struct pmux_cpu_info *cpu)
{
	return !cpu->spe_block || cpu->spe_block == ARMPMU_X_REASON_NO_INTERRUPT;
}

struct pmux_session_info {
	u32 id, pid, uid;
	u32 units;			/* ARMPMU_X_UNIT_* */
	u32 config_flags;		/* ARMPMU_X_CONFIG_* */
	u32 nr_events;
	bool started;
	char comm[16];
	struct pmux_cpus cpus;
};

/* A new array of the sessions of the whole system. Silent; -ENOENT, -EPERM or -EACCES. */
int pmux_sessions_list(struct pmux_session_info **sessions, size_t *count);

/* Fields that a kind of notice lacks are 0. */
struct pmux_notice {
	u32 kind;			/* enum armpmu_x_notice */
	u32 cpu;
	u64 time, value;
	struct pmux_session_info session;
};

struct pmux_notices;

/* Listen from now on. Silent; -ENOENT, or -EPERM without CAP_NET_ADMIN. */
int pmux_notices_open(struct pmux_notices **notices);
/* Readable when a notice waits. */
int pmux_notices_fd(const struct pmux_notices *notices);
/* Never blocks. 1 with a notice, 0 if none waits, -ENOBUFS once if some were dropped. */
int pmux_notices_next(struct pmux_notices *notices, struct pmux_notice *notice);
void pmux_notices_close(struct pmux_notices *notices);

#endif
