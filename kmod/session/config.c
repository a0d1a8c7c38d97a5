// SPDX-License-Identifier: GPL-2.0-only
/* Reading a session's configuration, and checking it against the ABI and against the CPUs. */
#include <linux/cred.h>
#include <linux/log2.h>
#include <linux/security.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "core/error.h"
#include "core/uaccess.h"
#include "pmu/counter.h"
#include "session/config.h"

#define ALL_LEVELS	(ARMPMU_X_LEVEL_USER | ARMPMU_X_LEVEL_KERNEL)
#define TASK_FLAGS	(ARMPMU_X_CONFIG_INHERIT | ARMPMU_X_CONFIG_PER_THREAD | \
			 ARMPMU_X_CONFIG_PAST_SETUID)
#define CONFIG_FLAGS	(2 * ARMPMU_X_CONFIG_PAST_SETUID - 1)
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

static int check_ring(u32 bytes, bool needed, struct armpmu_x_refusal *err)
{
	if (!needed)
		return bytes ? armpmu_x_malformed(err) : 0;
	if (!is_power_of_2(bytes) || bytes < PAGE_SIZE || bytes > ARMPMU_X_MAX_RING_BYTES)
		return armpmu_x_refuse(err, ARMPMU_X_REASON_RING_SIZE, 0);
	return 0;
}

static int read_cpus(struct armpmu_x_session_config *config, const struct armpmu_x_config *uconfig,
		     struct armpmu_x_refusal *err)
{
	const u32 __user *cpus = u64_to_user_ptr(uconfig->cpus);
	u32 cpu, lowest = 0;

	if (!uconfig->nr_cpus)
		return armpmu_x_malformed(err);
	for (u32 i = 0; i < uconfig->nr_cpus; i++) {
		if (get_user(cpu, cpus + i))
			return -EFAULT;
		if (cpu >= nr_cpu_ids || !cpu_possible(cpu)) {
			err->cpu = cpu;
			return armpmu_x_refuse(err, ARMPMU_X_REASON_BAD_CPU, 0);
		}
		if (cpu < lowest)
			return armpmu_x_malformed(err);
		cpumask_set_cpu(cpu, config->cpus);
		lowest = cpu + 1;
	}
	return 0;
}

static int read_cgroups(struct armpmu_x_session_config *config,
			const struct armpmu_x_config *uconfig, struct armpmu_x_refusal *err)
{
	u32 count = uconfig->nr_cgroups;

	if (count > ARMPMU_X_MAX_CGROUPS)
		return -E2BIG;
	config->cgroups = kvcalloc(count, sizeof(*config->cgroups), GFP_KERNEL_ACCOUNT);
	if (!config->cgroups)
		return -ENOMEM;
	config->nr_cgroups = count;
	if (copy_from_user(config->cgroups, u64_to_user_ptr(uconfig->cgroups),
			   count * sizeof(*config->cgroups)))
		return -EFAULT;
	for (u32 i = 1; i < count; i++) {
		if (config->cgroups[i] <= config->cgroups[i - 1])
			return armpmu_x_malformed(err);
	}
	return 0;
}

static int read_gate(struct armpmu_x_session_config *config, const struct armpmu_x_config *uconfig,
		     struct armpmu_x_refusal *err)
{
	bool by_user = config->flags & ARMPMU_X_CONFIG_USER;

	config->uid = make_kuid(current_user_ns(), uconfig->uid);
	config->gated = by_user || uconfig->nr_cgroups;
	if (by_user ? !uid_valid(config->uid) : uconfig->uid != 0)
		return armpmu_x_malformed(err);
	if ((config->flags & ARMPMU_X_CONFIG_PER_CGROUP) &&
	    (!uconfig->nr_cgroups || (config->flags & ARMPMU_X_CONFIG_PER_THREAD)))
		return armpmu_x_malformed(err);
	if (!uconfig->nr_cgroups)
		return 0;
	if (!IS_ENABLED(CONFIG_CGROUPS))
		return armpmu_x_malformed(err);
	return read_cgroups(config, uconfig, err);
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

static int read_events(struct armpmu_x_session_config *config,
		       const struct armpmu_x_config *uconfig,
		       struct armpmu_x_refusal *err)
{
	u32 leader = 0;
	int ret;

	if (uconfig->nr_events > ARMPMU_X_MAX_EVENTS)
		return -E2BIG;
	config->events = kvcalloc(uconfig->nr_events, sizeof(*config->events), GFP_KERNEL_ACCOUNT);
	if (!config->events)
		return -ENOMEM;
	config->nr_events = uconfig->nr_events;

	for (u32 i = 0; i < config->nr_events; i++) {
		struct armpmu_x_event *event = &config->events[i];

		err->index = i;
		ret = armpmu_x_copy_element_from_user(event, sizeof(*event), uconfig->events,
						      uconfig->event_size, i);
		if (ret)
			return ret;
		if (!is_well_formed(event, !i))
			return armpmu_x_malformed(err);
		if (!(event->flags & ARMPMU_X_EVENT_MEMBER)) {
			leader = i;
			config->nr_groups++;
		}
		/* No core has counters for this group, and a sample has no room for it. */
		if (i - leader >= ARMPMU_X_MAX_COUNTERS) {
			err->index = leader;
			return armpmu_x_refuse(err, ARMPMU_X_REASON_GROUP_TOO_BIG,
					       ARMPMU_X_CYCLE_COUNTER);
		}
		config->samples |= event->period != 0;
		config->units |= ARMPMU_X_UNIT_PMU;
	}
	err->index = -1;
	return check_ring(config->ring_bytes, config->samples, err);
}

static int read_window_events(struct armpmu_x_session_config *config, u32 event_size,
			      struct armpmu_x_refusal *err)
{
	for (u32 i = 0; i < config->windows.nr_events; i++) {
		struct armpmu_x_event *event = &config->window_events[i];
		int ret = armpmu_x_copy_element_from_user(event, sizeof(*event),
							  config->windows.events, event_size, i);

		if (ret)
			return ret;
		if (event->levels != ARMPMU_X_LEVEL_USER || event->period || event->id ||
		    (event->flags & ~(i ? ARMPMU_X_EVENT_MEMBER : 0)))
			return armpmu_x_malformed(err);
	}
	return 0;
}

static int read_windows(struct armpmu_x_session_config *config,
			const struct armpmu_x_config *uconfig, struct armpmu_x_refusal *err)
{
	struct armpmu_x_window_config *windows = &config->windows;
	int ret;

	if (!uconfig->windows)
		return 0;
	ret = armpmu_x_copy_struct_from_user(windows, sizeof(*windows),
					     u64_to_user_ptr(uconfig->windows));
	if (ret < 0)
		return ret;
	if (windows->nr_events > ARMPMU_X_MAX_EVENTS || windows->cycles > ARMPMU_X_MAX_WINDOW_CYCLES)
		return -E2BIG;
	if (!windows->nr_events || !windows->cycles || windows->reserved || !config->nr_events ||
	    !config->events->period)
		return armpmu_x_malformed(err);
	config->window_events = kvcalloc(windows->nr_events, sizeof(*config->window_events),
					 GFP_KERNEL_ACCOUNT);
	if (!config->window_events)
		return -ENOMEM;
	return read_window_events(config, uconfig->event_size, err);
}

static int read_spe(struct armpmu_x_session_config *config, u64 address,
		    struct armpmu_x_refusal *err)
{
	struct armpmu_x_spe_config *spe = &config->spe;
	int ret;

	if (!address)
		return 0;
	err->unit = ARMPMU_X_UNIT_SPE;
	ret = armpmu_x_copy_struct_from_user(spe, sizeof(*spe), u64_to_user_ptr(address));
	if (ret < 0)
		return ret;
	if ((spe->flags & ~SPE_FLAGS) || !are_levels(spe->levels) || !spe->period ||
	    spe->period % SPE_PERIOD_UNIT || ((spe->types | spe->type_masks) & ~SPE_TYPES))
		return armpmu_x_malformed(err);
	ret = check_ring(spe->ring_bytes, !(spe->flags & ARMPMU_X_SPE_DISCARD), err);
	if (ret)
		return ret;
	err->unit = 0;
	config->units |= ARMPMU_X_UNIT_SPE;
	return 0;
}

static int check_sample_contents(struct armpmu_x_session_config *config,
				 struct armpmu_x_refusal *err)
{
	bool chains = config->flags & ARMPMU_X_CONFIG_CALL_CHAINS;

	if ((chains || config->branch_types) && !config->samples)
		return armpmu_x_malformed(err);
	if ((config->stack_bytes && !chains) || !IS_ALIGNED(config->stack_bytes, sizeof(u64)) ||
	    config->stack_bytes > min_t(u32, ARMPMU_X_MAX_STACK_BYTES, config->ring_bytes / 2))
		return armpmu_x_malformed(err);
	/* Call chains come with the link register, which could hold any kernel secret. */
	for (u32 i = 0; chains && i < config->nr_events; i++) {
		if ((config->events[i].levels & ARMPMU_X_LEVEL_KERNEL) &&
		    security_locked_down(LOCKDOWN_PERF))
			return armpmu_x_refuse(err, ARMPMU_X_REASON_LOCKDOWN, 0);
	}
	if (!config->branch_types)
		return config->branch_levels ? armpmu_x_malformed(err) : 0;

	if ((config->branch_types & ~BRANCH_TYPES) || !are_levels(config->branch_levels) ||
	    ((config->branch_types & KERNEL_BRANCHES) &&
	     !(config->branch_levels & ARMPMU_X_LEVEL_KERNEL))) {
		err->unit = ARMPMU_X_UNIT_BRBE;
		return armpmu_x_malformed(err);
	}
	config->units |= ARMPMU_X_UNIT_BRBE;
	return 0;
}

int armpmu_x_config_read(struct armpmu_x_session_config *config,
			 const struct armpmu_x_config *uconfig,
			 struct armpmu_x_refusal *err)
{
	if (!zalloc_cpumask_var(&config->cpus, GFP_KERNEL))
		return -ENOMEM;
	if ((uconfig->flags & ~CONFIG_FLAGS) || uconfig->reserved || uconfig->reserved2 ||
	    ((uconfig->flags & TASK_FLAGS) && !(uconfig->flags & ARMPMU_X_CONFIG_TASKS)) ||
	    (!uconfig->nr_events && !uconfig->spe))
		return armpmu_x_malformed(err);
	config->flags = uconfig->flags;
	config->ring_bytes = uconfig->ring_bytes;
	config->stack_bytes = uconfig->stack_bytes;
	config->branch_types = uconfig->branch_types;
	config->branch_levels = uconfig->branch_levels;

	return read_cpus(config, uconfig, err) ?: read_gate(config, uconfig, err) ?:
	       read_events(config, uconfig, err) ?: read_windows(config, uconfig, err) ?:
	       read_spe(config, uconfig->spe, err) ?: check_sample_contents(config, err);
}

void armpmu_x_config_free(struct armpmu_x_session_config *config)
{
	kvfree(config->events);
	kvfree(config->window_events);
	kvfree(config->cgroups);
	free_cpumask_var(config->cpus);
}

static enum armpmu_x_reason pmu_unavailable_reason(const struct armpmu_x_caps *caps)
{
	return caps->pmu_version ? ARMPMU_X_REASON_NONE : ARMPMU_X_REASON_ABSENT;
}

/* Fails if the session asks for @unit, and none of its online CPUs can use it. */
static int check_unit(const struct armpmu_x_session_config *config, u32 unit,
		      enum armpmu_x_reason (*unavailable_reason)(const struct armpmu_x_caps *caps),
		      struct armpmu_x_refusal *err)
{
	enum armpmu_x_reason reason = ARMPMU_X_REASON_NONE;
	unsigned int id, culprit = 0;

	if (!(config->units & unit))
		return 0;
	for_each_cpu_and(id, config->cpus, cpu_online_mask) {
		enum armpmu_x_reason cpu_reason = unavailable_reason(&armpmu_x_cpu(id)->caps);

		if (!cpu_reason)
			return 0;
		/* Prefer any reason to ABSENT, since the user can act on the others. */
		if (!reason || (reason == ARMPMU_X_REASON_ABSENT && cpu_reason != reason)) {
			reason = cpu_reason;
			culprit = id;
		}
	}
	err->unit = unit;
	err->cpu = culprit;
	return armpmu_x_refuse(err, reason, 0);
}

static bool any_cpu_has(const struct armpmu_x_session_config *config, u16 number)
{
	unsigned int id;

	for_each_cpu_and(id, config->cpus, cpu_online_mask) {
		if (armpmu_x_caps_has_event(&armpmu_x_cpu(id)->caps, number))
			return true;
	}
	return false;
}

static int check_sampled_events(const struct armpmu_x_session_config *config,
				struct armpmu_x_refusal *err)
{
	for (u32 i = 0; i < config->nr_events; i++) {
		if (config->events[i].period && !any_cpu_has(config, config->events[i].number)) {
			err->unit = ARMPMU_X_UNIT_PMU;
			err->index = i;
			return armpmu_x_refuse(err, ARMPMU_X_REASON_NO_EVENT, 0);
		}
	}
	return 0;
}

int armpmu_x_config_check_caps(const struct armpmu_x_session_config *config,
			       struct armpmu_x_refusal *err)
{
	armpmu_x_assert_hw_locked();
	if (!cpumask_intersects(config->cpus, cpu_online_mask)) {
		err->cpu = cpumask_first(config->cpus);
		return armpmu_x_refuse(err, ARMPMU_X_REASON_BAD_CPU, 0);
	}
	/* With no PMU a count is reported as unsupported, but a recording would be empty. */
	return check_unit(config, config->samples ? ARMPMU_X_UNIT_PMU : 0, pmu_unavailable_reason,
			  err) ?:
	       check_sampled_events(config, err) ?:
	       check_unit(config, ARMPMU_X_UNIT_SPE, armpmu_x_spe_unavailable_reason, err) ?:
	       check_unit(config, ARMPMU_X_UNIT_BRBE, armpmu_x_brbe_unavailable_reason, err);
}
