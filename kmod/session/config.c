// SPDX-License-Identifier: GPL-2.0-only
/* Reading a session's configuration, and refusing what is malformed on any CPU. */
#include <linux/log2.h>
#include <linux/security.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "core/error.h"
#include "core/uaccess.h"
#include "pmu/counter.h"
#include "session/session.h"

#define ALL_LEVELS	(ARMPMU_X_LEVEL_USER | ARMPMU_X_LEVEL_KERNEL)
#define TASK_FLAGS	(ARMPMU_X_CONFIG_INHERIT | ARMPMU_X_CONFIG_PER_THREAD)
#define CONFIG_FLAGS	(ARMPMU_X_CONFIG_TASKS | TASK_FLAGS | ARMPMU_X_CONFIG_CALL_CHAINS)
#define EVENT_FLAGS	(ARMPMU_X_EVENT_MEMBER | ARMPMU_X_EVENT_FREQUENCY | ARMPMU_X_EVENT_YIELDS)
#define SPE_FLAGS	(2 * ARMPMU_X_SPE_DISCARD - 1)
#define SPE_TYPES	(2 * ARMPMU_X_SPE_TYPE_SIMD - 1)
#define BRANCH_TYPES	(2 * ARMPMU_X_BRANCH_EXCEPTION_RETURN - 1)
#define KERNEL_BRANCHES	(ARMPMU_X_BRANCH_EXCEPTION | ARMPMU_X_BRANCH_EXCEPTION_RETURN)
#define SPE_PERIOD_UNIT	256
#define MAX_PERIOD	(BIT_ULL(62) - 1)

static bool are_levels(u32 levels)
{
	return levels && !(levels & ~ALL_LEVELS);
}

static int check_ring(u32 bytes, bool needed, struct armpmu_x_refusal *why)
{
	if (!needed)
		return bytes ? armpmu_x_malformed(why) : 0;
	if (!is_power_of_2(bytes) || bytes < PAGE_SIZE || bytes > ARMPMU_X_MAX_RING_BYTES)
		return armpmu_x_refuse(why, ARMPMU_X_REASON_RING_SIZE, 0);
	return 0;
}

static int read_cpus(struct armpmu_x_request *request, const struct armpmu_x_config *config,
		     struct armpmu_x_refusal *why)
{
	const u32 __user *cpus = u64_to_user_ptr(config->cpus);
	u32 cpu, lowest = 0;

	if (!config->nr_cpus)
		return armpmu_x_malformed(why);
	for (u32 i = 0; i < config->nr_cpus; i++) {
		if (get_user(cpu, cpus + i))
			return -EFAULT;
		if (cpu >= nr_cpu_ids || !cpu_possible(cpu)) {
			why->cpu = cpu;
			return armpmu_x_refuse(why, ARMPMU_X_REASON_BAD_CPU, 0);
		}
		if (cpu < lowest)
			return armpmu_x_malformed(why);
		cpumask_set_cpu(cpu, request->cpus);
		lowest = cpu + 1;
	}
	return 0;
}

static bool is_well_formed(const struct armpmu_x_event *event, bool first)
{
	if (!are_levels(event->levels) || (event->flags & ~EVENT_FLAGS))
		return false;
	if (event->flags & ARMPMU_X_EVENT_MEMBER)
		return !first && !event->period && event->flags == ARMPMU_X_EVENT_MEMBER;
	if (event->flags & ARMPMU_X_EVENT_YIELDS)
		return !event->period && event->flags == ARMPMU_X_EVENT_YIELDS;
	if (event->flags & ARMPMU_X_EVENT_FREQUENCY)
		return event->period && event->period <= ARMPMU_X_MAX_FREQUENCY;
	return event->period <= MAX_PERIOD;
}

static int read_events(struct armpmu_x_request *request, const struct armpmu_x_config *config,
		       struct armpmu_x_refusal *why)
{
	u32 leader = 0;
	int ret;

	if (config->nr_events > ARMPMU_X_MAX_EVENTS)
		return -E2BIG;
	request->events = kvcalloc(config->nr_events, sizeof(*request->events), GFP_KERNEL_ACCOUNT);
	if (!request->events)
		return -ENOMEM;
	request->nr_events = config->nr_events;

	for (u32 i = 0; i < request->nr_events; i++) {
		struct armpmu_x_event *event = &request->events[i];

		why->index = i;
		ret = armpmu_x_element_get(event, sizeof(*event), config->events,
					   config->event_size, i);
		if (ret)
			return ret;
		if (!is_well_formed(event, !i))
			return armpmu_x_malformed(why);
		if (!(event->flags & ARMPMU_X_EVENT_MEMBER)) {
			leader = i;
			request->nr_groups++;
		}
		/* No core could hold it, and a sample has room for no more. */
		if (i - leader >= ARMPMU_X_MAX_COUNTERS) {
			why->index = leader;
			return armpmu_x_refuse(why, ARMPMU_X_REASON_GROUP_TOO_BIG,
					       ARMPMU_X_CYCLE_COUNTER);
		}
		request->samples |= event->period != 0;
		request->units |= ARMPMU_X_UNIT_PMU;
	}
	why->index = -1;
	return check_ring(request->ring_bytes, request->samples, why);
}

static int read_spe(struct armpmu_x_request *request, u64 address, struct armpmu_x_refusal *why)
{
	struct armpmu_x_spe_config *spe = &request->spe;
	int ret;

	if (!address)
		return 0;
	why->unit = ARMPMU_X_UNIT_SPE;
	ret = armpmu_x_sized_get(spe, sizeof(*spe), u64_to_user_ptr(address));
	if (ret < 0)
		return ret;
	if ((spe->flags & ~SPE_FLAGS) || !are_levels(spe->levels) || !spe->period ||
	    spe->period % SPE_PERIOD_UNIT || ((spe->types | spe->type_masks) & ~SPE_TYPES))
		return armpmu_x_malformed(why);
	ret = check_ring(spe->ring_bytes, !(spe->flags & ARMPMU_X_SPE_DISCARD), why);
	if (ret)
		return ret;
	why->unit = 0;
	request->units |= ARMPMU_X_UNIT_SPE;
	return 0;
}

static int check_sample_contents(struct armpmu_x_request *request, struct armpmu_x_refusal *why)
{
	bool chains = request->flags & ARMPMU_X_CONFIG_CALL_CHAINS;

	if ((chains || request->branch_types) && !request->samples)
		return armpmu_x_malformed(why);
	/* A chain comes with a register, which may hold any secret of the kernel's. */
	for (u32 i = 0; chains && i < request->nr_events; i++) {
		if ((request->events[i].levels & ARMPMU_X_LEVEL_KERNEL) &&
		    security_locked_down(LOCKDOWN_PERF))
			return armpmu_x_refuse(why, ARMPMU_X_REASON_LOCKDOWN, 0);
	}
	if (!request->branch_types)
		return request->branch_levels ? armpmu_x_malformed(why) : 0;

	if ((request->branch_types & ~BRANCH_TYPES) || !are_levels(request->branch_levels) ||
	    ((request->branch_types & KERNEL_BRANCHES) &&
	     !(request->branch_levels & ARMPMU_X_LEVEL_KERNEL))) {
		why->unit = ARMPMU_X_UNIT_BRBE;
		return armpmu_x_malformed(why);
	}
	request->units |= ARMPMU_X_UNIT_BRBE;
	return 0;
}

/* Free @request even on failure. */
int armpmu_x_request_read(struct armpmu_x_request *request, const struct armpmu_x_config *config,
			  struct armpmu_x_refusal *why)
{
	if (!zalloc_cpumask_var(&request->cpus, GFP_KERNEL))
		return -ENOMEM;
	if ((config->flags & ~CONFIG_FLAGS) || config->reserved ||
	    ((config->flags & TASK_FLAGS) && !(config->flags & ARMPMU_X_CONFIG_TASKS)) ||
	    (!config->nr_events && !config->spe))
		return armpmu_x_malformed(why);
	request->flags = config->flags;
	request->ring_bytes = config->ring_bytes;
	request->branch_types = config->branch_types;
	request->branch_levels = config->branch_levels;

	return read_cpus(request, config, why) ?: read_events(request, config, why) ?:
	       read_spe(request, config->spe, why) ?: check_sample_contents(request, why);
}

void armpmu_x_request_free(struct armpmu_x_request *request)
{
	kvfree(request->events);
	free_cpumask_var(request->cpus);
}
