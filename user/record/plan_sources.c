// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>

#include "events/tracepoint.h"
#include "record/plan_sources.h"
#include "util/alloc.h"
#include "util/file.h"
#include "util/message.h"

#define UPROBE_TYPE	"/sys/bus/event_source/devices/uprobe/type"
/* x0 to x30, sp and pc. The kernel refuses SVE's vg on a CPU that lacks it. */
#define STACK_REGISTERS	GENMASK_ULL(32, 0)

static struct pmux_source *add_source(struct pmux_record_plan *plan, enum pmux_source_role role,
				      const char *name, u32 type, u64 config)
{
	struct pmux_source *source = pmux_array_push(plan->sources, plan->nr_sources);

	*source = (struct pmux_source){
		.role = role,
		.name = name,
		.id = PMUX_ID_SOURCE(plan->nr_sources - 1),
		.attr = {
			.type = type,
			.size = sizeof(source->attr),
			.config = config,
			.sample_period = 1,
			.sample_type = PMUX_COMMON_SAMPLE_TYPE | PERF_SAMPLE_PERIOD,
			.sample_id_all = 1,
			.disabled = 1,
		},
	};
	return source;
}

static void add_stacks(struct perf_event_attr *attr, u32 stack_bytes)
{
	attr->sample_type |= PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER |
			     (stack_bytes ? PERF_SAMPLE_STACK_USER : 0);
	attr->sample_regs_user = stack_bytes ? STACK_REGISTERS : PMUX_LINK_REGISTER_MASK;
	attr->sample_stack_user = stack_bytes;
	attr->exclude_callchain_user = !!stack_bytes;
}

/* As in perf, a tracepoint is sampled each time, and a software event at a frequency. */
static int add_event(struct pmux_record_plan *plan, const struct pmux_record_opts *opts,
		     const struct pmux_event *event)
{
	bool tracepoint = event->kind == PMUX_EVENT_TRACEPOINT;
	u64 period = event->freq ? 0 : event->period ?: opts->period;
	u64 frequency = event->freq ?: opts->frequency ?: tracepoint ? 0 : PMUX_DEFAULT_FREQUENCY;
	struct perf_event_attr *attr;

	if (event->group)
		return pmux_fail(EINVAL, "'%s' is the kernel's event, and cannot be in a group; list it beside the group",
				 event->name);
	attr = &add_source(plan, PMUX_SOURCE_SAMPLES, event->name,
			   tracepoint ? PERF_TYPE_TRACEPOINT : PERF_TYPE_SOFTWARE, event->code)->attr;
	attr->freq = !period && frequency;
	attr->sample_period = period ?: frequency ?: 1;
	/* With the period in its samples, the kernel would sample such an event each time. */
	if (!attr->freq && attr->sample_period > 1)
		attr->sample_type &= ~(u64)PERF_SAMPLE_PERIOD;
	attr->exclude_user = !event->user;
	attr->exclude_kernel = !event->kernel;
	if (opts->call_chains)
		add_stacks(attr, opts->stack_bytes);
	return 0;
}

/* Make @source a tracepoint that names a thread. Silent; on failure it is left as it was. */
static int trace_threads(struct pmux_source *source, const char *system, const char *name)
{
	int id = pmux_tracepoint_id(system, name);
	int tid_at = id < 0 ? id : pmux_tracepoint_offset(system, name, "pid");

	if (tid_at < 0)
		return tid_at;
	source->attr.type = PERF_TYPE_TRACEPOINT;
	source->attr.config = id;
	source->attr.sample_type |= PERF_SAMPLE_RAW;
	source->tid_at = tid_at;
	return 0;
}

static void add_off_cpu(struct pmux_record_plan *plan, const struct pmux_record_opts *opts)
{
	struct pmux_source *source = add_source(plan, PMUX_SOURCE_LEAVES, PMUX_OFF_CPU,
						PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES);
	int ret;

	plan->off_cpu_id = source->id;
	/* The kernel's part would end in the scheduler every time. */
	add_stacks(&source->attr, opts->stack_bytes);
	source->attr.exclude_callchain_kernel = 1;

	source = add_source(plan, PMUX_SOURCE_SCHEDULER, "the scheduler", PERF_TYPE_SOFTWARE,
			    PERF_COUNT_SW_DUMMY);
	source->attr.context_switch = 1;
	ret = trace_threads(source, "sched", "sched_wakeup");
	if (ret)
		pmux_warn("--off-cpu cannot see wake-ups, so a wait for a CPU after one will count as blocked: %s",
			  pmux_tracepoint_explain(ret));
	if (!opts->target.cgroups.count)
		return;

	source = add_source(plan, PMUX_SOURCE_MOVES, "moves between cgroups", PERF_TYPE_TRACEPOINT, 0);
	ret = trace_threads(source, "cgroup", "cgroup_attach_task");
	if (ret) {
		plan->nr_sources--;
		pmux_warn("--off-cpu cannot see tasks move, so a wait will count for the cgroup in which it began: %s",
			  pmux_tracepoint_explain(ret));
	}
}

static int add_triggers(struct pmux_record_plan *plan, const struct pmux_record_opts *opts)
{
	char *text = pmux_file_read(UPROBE_TYPE, NULL);
	u32 type = text ? strtoul(text, NULL, 10) : 0;

	free(text);
	if (!type)
		return pmux_fail(EOPNOTSUPP, "--snapshot-at needs a kernel with CONFIG_UPROBE_EVENTS; send SIGUSR2 or 'snapshot' instead");
	pmux_array_for_each(trigger, opts->triggers, opts->nr_triggers) {
		struct perf_event_attr *attr = &add_source(plan, PMUX_SOURCE_TRIGGER,
							   opts->snapshot_at, type, 0)->attr;

		attr->uprobe_path = (uintptr_t)trigger->path;
		attr->probe_offset = trigger->offset;
		attr->wakeup_events = 1;
	}
	return 0;
}

/* The kernel would give one's samples the other's id. */
static int check_twins(const struct pmux_record_plan *plan)
{
	pmux_array_for_each(source, plan->sources, plan->nr_sources)
		for (const struct pmux_source *other = plan->sources; other < source; other++)
			if (source->attr.type == PERF_TYPE_SOFTWARE && other->attr.type == source->attr.type &&
			    other->attr.config == source->attr.config)
				return pmux_fail(EINVAL, "%s and %s are the same event to the kernel, which mixes their samples up; give one",
						 other->name, source->name);
	return 0;
}

int pmux_record_plan_sources(struct pmux_record_plan *plan, const struct pmux_record_opts *opts)
{
	int ret = 0;

	pmux_array_for_each(event, plan->typed.events, plan->typed.count)
		if (!ret && pmux_event_is_the_kernels(event))
			ret = add_event(plan, opts, event);
	if (!ret && opts->off_cpu)
		add_off_cpu(plan, opts);
	if (!ret && opts->nr_triggers)
		ret = add_triggers(plan, opts);
	if (!ret && plan->nr_sources && opts->target.user)
		return pmux_fail(EINVAL, "the kernel cannot choose by user for %s; use -G user.slice/user-%u.slice, or --pid",
				 plan->sources->name, opts->target.uid);
	return ret ?: check_twins(plan);
}
