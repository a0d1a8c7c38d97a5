// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <sys/stat.h>

#include "armpmu_x_reg.h"
#include "events/spe_config.h"
#include "events/spe_terms.h"
#include "util/message.h"

#define FIRST_PID_NAMESPACE	0xeffffffcU	/* its inode, in every kernel */

/*
 * The default period grows with the CPUs that the target keeps busy, so that a
 * target of any size writes about as much a second as four cores do.
 */
#define DEFAULT_PERIOD_PER_CPU	4096
#define DEFAULT_PERIOD_LEAST	16384
#define RING_BYTES_MOST		(4U << 20)
#define RING_BYTES_LEAST	(512U << 10)
#define RING_OPERATIONS		(1ULL << 32)	/* about a second's worth */
#define RECORD_BYTES		64		/* on Neoverse cores */

u32 pmux_spe_advised_period(const struct pmux_cpu_info *cpu)
{
	static const u16 periods[] = { 256, 4096, 512, 768, 1024, 1536, 2048, 3072 };
	u64 code = ARMPMU_X_GET(PMSIDR_EL1, Interval, cpu->pmsidr);

	return code < ARRAY_SIZE(periods) ? periods[code] : 4096;
}

static u32 fit_period(u64 asked, const struct pmux_cpu_info *cpu)
{
	u32 period = MAX(MIN(asked, PMUX_SPE_MAX_PERIOD) / PMUX_SPE_PERIOD_STEP, 1) *
		     PMUX_SPE_PERIOD_STEP;

	if (period != asked)
		pmux_note("SPE's period %" PRIu64 " is rounded to %u: the hardware takes multiples of %d, up to %u",
			  asked, period, PMUX_SPE_PERIOD_STEP, PMUX_SPE_MAX_PERIOD);
	if (period < pmux_spe_advised_period(cpu))
		pmux_warn("this core advises an SPE period of at least %u; at %u, expect collisions",
			  pmux_spe_advised_period(cpu), period);
	return period;
}

/* Rings are pinned and zeroed, so hundreds of CPUs at a long period get smaller ones. */
static u32 default_ring_bytes(u32 period)
{
	u32 bytes = RING_BYTES_LEAST;

	while (bytes < RING_BYTES_MOST && bytes / RECORD_BYTES < RING_OPERATIONS / period)
		bytes *= 2;
	return bytes;
}

/* Context packets hold ids of the first PID namespace, which mean other tasks in ours. */
static bool context_serves(const struct pmux_machine *machine)
{
	struct stat pid_namespace;

	return (machine->features & ARMPMU_X_FEATURE_CONTEXT_ID) &&
	       !stat("/proc/self/ns/pid", &pid_namespace) &&
	       pid_namespace.st_ino == FIRST_PID_NAMESPACE;
}

static u32 default_flags(const struct pmux_machine *machine, bool default_period)
{
	u32 flags = ARMPMU_X_SPE_TIMESTAMPS;

	if (machine->features & ARMPMU_X_FEATURE_KERNEL_AT_EL2)
		flags |= ARMPMU_X_SPE_PHYSICAL_TIME;
	if (context_serves(machine))
		flags |= ARMPMU_X_SPE_CONTEXT;
	/* A round period would keep sampling the same instruction of a loop. */
	if (default_period)
		flags |= ARMPMU_X_SPE_JITTER;
	return flags;
}

static const struct pmux_cpu_info *first_with_spe(const struct pmux_machine *machine,
						  const struct pmux_cpus *cpus)
{
	for (size_t i = 0; i < machine->nr_cpus; i++)
		if (pmux_cpus_has(cpus, machine->cpus[i].cpu) &&
		    pmux_cpu_has_spe(&machine->cpus[i]))
			return &machine->cpus[i];
	return pmux_machine_first(machine, cpus);
}

int pmux_spe_config_of(const struct pmux_event *event, const struct pmux_machine *machine,
		       const struct pmux_cpus *cpus, u32 busy_cpus,
		       struct armpmu_x_spe_config *config)
{
	const struct pmux_cpu_info *cpu = first_with_spe(machine, cpus);
	struct pmux_spe_terms terms;
	u64 period;
	int ret;

	ret = pmux_spe_terms_parse(event->spe_terms, cpu->midr, &terms);
	if (ret)
		return ret;
	if (event->freq)
		return pmux_fail(EINVAL, "'%s': SPE has a period and no frequency; use period=N",
				 event->name);
	period = terms.period ?: event->period;

	*config = terms.config;
	config->size = sizeof(*config);
	config->flags |= default_flags(machine, !period) & ~terms.given_flags;
	config->levels = pmux_event_levels(event);
	config->period = period ? fit_period(period, cpu) :
			 MAX(DEFAULT_PERIOD_LEAST, DEFAULT_PERIOD_PER_CPU * busy_cpus);
	if (!(config->flags & ARMPMU_X_SPE_DISCARD))
		config->ring_bytes = default_ring_bytes(config->period);
	return 0;
}
