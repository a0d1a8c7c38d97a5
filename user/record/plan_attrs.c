// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "record/plan_attrs.h"
#include "util/alloc.h"

/* The config word of the kernel's own SPE driver, which other readers of perf.data expect. */
#define PERF_SPE_TIMESTAMPS	BIT_ULL(0)
#define PERF_SPE_PHYSICAL	BIT_ULL(1)
#define PERF_SPE_PHYSICAL_TIME	BIT_ULL(2)
#define PERF_SPE_JITTER		BIT_ULL(16)
#define PERF_SPE_DISCARD	BIT_ULL(35)

static struct perf_event_attr common_attr(u32 type, u64 config, u32 levels)
{
	return (struct perf_event_attr){
		.type = type,
		.size = PMUX_WRITTEN_ATTR_SIZE,
		.config = config,
		.sample_type = PMUX_COMMON_SAMPLE_TYPE,
		.sample_id_all = 1,
		.exclude_user = !(levels & ARMPMU_X_LEVEL_USER),
		.exclude_kernel = !(levels & ARMPMU_X_LEVEL_KERNEL),
		.exclude_hv = !(levels & ARMPMU_X_LEVEL_KERNEL),
	};
}

static bool is_member(const struct pmux_record_plan *plan, size_t index)
{
	return index < plan->nr_user_events && (plan->events[index].flags & ARMPMU_X_EVENT_MEMBER);
}

static struct perf_event_attr pmu_attr(const struct pmux_record_plan *plan, size_t index,
				       const struct pmux_branch_filter *branches)
{
	const struct armpmu_x_event *event = &plan->events[index];
	struct perf_event_attr attr = common_attr(PERF_TYPE_RAW, event->number, event->levels);

	attr.sample_type |= PERF_SAMPLE_PERIOD;
	attr.sample_period = event->period;
	attr.freq = !!(event->flags & ARMPMU_X_EVENT_FREQUENCY);
	if (is_member(plan, index) || is_member(plan, index + 1)) {
		attr.sample_type |= PERF_SAMPLE_READ;
		attr.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_ID;
	}
	if (plan->session.flags & ARMPMU_X_CONFIG_CALL_CHAINS) {
		attr.sample_type |= PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER |
				    PERF_SAMPLE_REGS_INTR;
		attr.sample_regs_user = PMUX_LINK_REGISTER_MASK;
		attr.sample_regs_intr = PMUX_LINK_REGISTER_MASK;
	}
	if (plan->session.stack_bytes) {
		attr.sample_type |= PERF_SAMPLE_STACK_USER;
		attr.sample_regs_user = ARMPMU_X_STACK_REGS;
		attr.sample_stack_user = plan->session.stack_bytes;
		attr.exclude_callchain_user = 1;
	}
	if (plan->session.branch_types) {
		attr.sample_type |= PERF_SAMPLE_BRANCH_STACK;
		attr.branch_sample_type = pmux_branch_filter_attr(branches,
								  plan->session.branch_levels);
	}
	return attr;
}

static struct perf_event_attr windows_attr(void)
{
	struct perf_event_attr attr = common_attr(PERF_TYPE_RAW, PMUX_CPU_CYCLES,
						  ARMPMU_X_LEVEL_USER);

	attr.sample_type |= PERF_SAMPLE_PERIOD | PERF_SAMPLE_RAW;
	return attr;
}

static struct perf_event_attr spe_attr(const struct armpmu_x_spe_config *spe)
{
	bool physical = spe->flags & ARMPMU_X_SPE_PHYSICAL_ADDRESS;
	u64 config = pmux_field_prep(PMUX_PERF_SPE_TYPES, spe->types) |
		     (physical ? PERF_SPE_PHYSICAL : 0) |
		     (spe->flags & ARMPMU_X_SPE_TIMESTAMPS ? PERF_SPE_TIMESTAMPS : 0) |
		     (spe->flags & ARMPMU_X_SPE_PHYSICAL_TIME ? PERF_SPE_PHYSICAL_TIME : 0) |
		     (spe->flags & ARMPMU_X_SPE_JITTER ? PERF_SPE_JITTER : 0) |
		     (spe->flags & ARMPMU_X_SPE_DISCARD ? PERF_SPE_DISCARD : 0);
	struct perf_event_attr attr = common_attr(PMUX_SPE_ATTR_TYPE, config, spe->levels);

	attr.config1 = spe->event_filter;
	attr.config2 = spe->min_latency;
	attr.sample_period = spe->period;
	attr.sample_type |= PERF_SAMPLE_DATA_SRC | (physical ? PERF_SAMPLE_PHYS_ADDR : 0);
	return attr;
}

/* perf would want a tracepoint's format in the file. This is the type of its own made-up samples. */
static struct perf_event_attr source_attr(const struct pmux_source *source)
{
	struct perf_event_attr attr = source->attr;

	attr.disabled = 0;
	if (attr.type == PERF_TYPE_TRACEPOINT || source->role == PMUX_SOURCE_LEAVES) {
		attr.type = PERF_TYPE_SOFTWARE;
		attr.config = PERF_COUNT_SW_BPF_OUTPUT;
	}
	return attr;
}

static struct perf_event_attr sideband_attr(const struct pmux_record_plan *plan)
{
	struct perf_event_attr attr = common_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY,
						  ARMPMU_X_LEVEL_USER);
	const struct armpmu_x_spe_config *spe = &plan->spe;

	attr.sample_period = 1;
	attr.mmap = 1;
	attr.mmap2 = 1;
	pmux_attr_build_id(&attr) = 1;
	attr.comm = 1;
	attr.comm_exec = 1;
	attr.task = 1;
	attr.ksymbol = !!(plan->levels & ARMPMU_X_LEVEL_KERNEL);
	if (spe->ring_bytes) {
		attr.mmap_data = spe->types != ARMPMU_X_SPE_TYPE_BRANCH || spe->type_masks;
		attr.context_switch = !(spe->flags & ARMPMU_X_SPE_CONTEXT);
	}
	return attr;
}

void pmux_record_plan_header(struct pmux_record_plan *plan, const struct pmux_record_opts *opts,
			     const struct pmux_machine *machine)
{
	struct pmux_perf_header_event *events = pmux_calloc(plan->nr_user_events + plan->nr_sources + 3,
							    sizeof(*events));
	size_t count = 0;

	if (plan->spe_name)
		events[count++] = (struct pmux_perf_header_event){
			spe_attr(&plan->spe), plan->spe_name, PMUX_ID_SPE,
		};
	for (size_t i = 0; i < plan->nr_user_events; i++)
		events[count++] = (struct pmux_perf_header_event){
			pmu_attr(plan, i, &opts->branches), plan->names[i], plan->events[i].id,
		};
	if (plan->session.windows)
		events[count++] = (struct pmux_perf_header_event){
			windows_attr(), "windows", PMUX_ID_WINDOWS,
		};
	pmux_array_for_each(source, plan->sources, plan->nr_sources)
		if (pmux_source_has_samples(source))
			events[count++] = (struct pmux_perf_header_event){
				source_attr(source), source->name, source->id,
			};
	events[count++] = (struct pmux_perf_header_event){
		sideband_attr(plan), "dummy:u", PMUX_ID_SIDEBAND,
	};

	plan->header_events = events;
	plan->header = (struct pmux_header_desc){
		.events = events,
		.nr_events = count,
		.cpus = &plan->present,
		.midr = pmux_machine_first(machine, plan->session.cpus)->midr,
		.arguments = opts->arguments,
		.compression_level = (int)opts->compression_level,
	};
}

static void describe_event(struct pmux_buffer *out, const char *name, u64 period, u32 flags)
{
	pmux_buffer_puts(out, out->length ? ", " : "");
	pmux_buffer_puts(out, name);
	if (!period) {
		pmux_buffer_puts(out, " (read with it)");
		return;
	}
	pmux_buffer_puts(out, flags & ARMPMU_X_EVENT_FREQUENCY ? " (" : " (period ");
	pmux_buffer_decimal(out, period);
	pmux_buffer_puts(out, flags & ARMPMU_X_EVENT_FREQUENCY ? " a second)" : ")");
}

char *pmux_record_plan_describe(const struct pmux_record_plan *plan)
{
	struct pmux_buffer out = {};

	if (plan->spe_name)
		describe_event(&out, plan->spe_name, plan->spe.period, 0);
	for (size_t i = 0; i < plan->nr_user_events; i++)
		describe_event(&out, plan->names[i], plan->events[i].period, plan->events[i].flags);
	pmux_array_for_each(source, plan->sources, plan->nr_sources) {
		if (source->role == PMUX_SOURCE_SAMPLES)
			describe_event(&out, source->name, source->attr.sample_period,
				       source->attr.freq ? ARMPMU_X_EVENT_FREQUENCY : 0);
		else if (source->role == PMUX_SOURCE_LEAVES)
			pmux_buffer_puts(&out, " and the time off the CPU");
	}
	if (plan->session.flags & ARMPMU_X_CONFIG_CALL_CHAINS)
		pmux_buffer_puts(&out, plan->session.stack_bytes ? " with stack copies" :
								   " with call chains");
	if (plan->session.branch_types)
		pmux_buffer_puts(&out, " with branch stacks");
	if (plan->session.windows) {
		pmux_buffer_puts(&out, " with windows of ");
		pmux_buffer_decimal(&out, plan->session.windows->cycles);
		pmux_buffer_puts(&out, " cycles");
	}
	pmux_buffer_putc(&out, '\0');
	return out.data;
}
