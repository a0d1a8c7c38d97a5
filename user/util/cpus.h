/* SPDX-License-Identifier: GPL-2.0-only */
/* Sets of CPUs, and lists such as "0-3,8". */
#ifndef PMUX_UTIL_CPUS_H
#define PMUX_UTIL_CPUS_H

#include "util/base.h"

#define PMUX_MAX_CPUS 4096

struct pmux_cpus {
	u64 bits[PMUX_MAX_CPUS / 64];
};

static inline bool pmux_cpus_has(const struct pmux_cpus *cpus, u64 cpu)
{
	return cpu < PMUX_MAX_CPUS && (cpus->bits[cpu / 64] & BIT_ULL(cpu % 64));
}

static inline void pmux_cpus_add(struct pmux_cpus *cpus, unsigned int cpu)
{
	cpus->bits[cpu / 64] |= BIT_ULL(cpu % 64);
}

/* The first member from @cpu on, or PMUX_MAX_CPUS. */
unsigned int pmux_cpus_next(const struct pmux_cpus *cpus, unsigned int cpu);
unsigned int pmux_cpus_count(const struct pmux_cpus *cpus);

#define pmux_for_each_cpu(cpu, cpus)							\
	for (unsigned int cpu = pmux_cpus_next(cpus, 0); (cpu) < PMUX_MAX_CPUS;	\
	     (cpu) = pmux_cpus_next(cpus, (cpu) + 1))

/* Add a list's CPUs to @cpus. Silent; -EINVAL, or -ERANGE if a number is too big for a CPU. */
int pmux_cpus_parse(const char *list, struct pmux_cpus *cpus);
/* The set as a new string. */
char *pmux_cpus_format(const struct pmux_cpus *cpus);
/* This machine's online CPUs. */
int pmux_cpus_online(struct pmux_cpus *cpus);
/* Those, and the ones that could be brought online. */
int pmux_cpus_present(struct pmux_cpus *cpus);
/* Those that the calling thread may run on now. Silent; 0 or -errno. */
int pmux_cpus_allowed(struct pmux_cpus *cpus);
/* Keep the calling thread on @cpu. Silent; 0 or -errno. */
int pmux_stay_on_cpu(unsigned int cpu);

#endif
