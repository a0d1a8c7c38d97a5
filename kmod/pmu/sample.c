// SPDX-License-Identifier: GPL-2.0-only
/* The records of the sample ring, laid out as armpmu_x.h describes. */
#include <linux/perf_event.h>
#include <linux/pgtable.h>
#include <linux/sched/clock.h>
#include <linux/sched/task_stack.h>
#include <linux/stacktrace.h>
#include <linux/uaccess.h>

#include "core/compat.h"
#include "pmu/overflow.h"
#include "pmu/sample.h"

/* Room for the handler's own frames, which come before those of the interrupted code. */
#define MAX_HANDLER_FRAMES	32
/* A sample's header, and what put_start() puts after it. */
#define START_WORDS		7
#define TTBR_ADDRESS		GENMASK_ULL(47, 1)

/* Where a sample was taken. */
struct sample_regs {
	u64 pc;
	u16 mode;			/* PERF_RECORD_MISC_USER or PERF_RECORD_MISC_KERNEL */
	struct pt_regs *kernel;		/* where each half of the call chain starts, or NULL */
	struct pt_regs *user;
};

static u64 id_of(const struct armpmu_x_context *context, const struct armpmu_x_event *attr)
{
	return attr->id + context->cpu->id;
}

/* An overflow can arrive just after the switch away from its task, or, as an NMI, just before. */
static bool is_in_other_task(const struct armpmu_x_context *context)
{
	return context->follows_tasks && context->last_task.running != current;
}

/* The pid and tid, packed as PERF_SAMPLE_TID has them. */
static __always_inline u64 current_ids(const struct armpmu_x_context *context)
{
	struct pid_namespace *ns = context->pid_ns;

	if (is_in_other_task(context))
		return context->last_task.pid | (u64)context->last_task.tid << 32;
	return armpmu_x_pid_of(current, ns) | (u64)armpmu_x_tid_of(current, ns) << 32;
}

/*
 * An NMI can arrive in a context switch or an exec, while the mapped memory is not that of
 * current->mm. With software PAN, each user access maps the right memory for itself.
 */
static bool sees_other_memory(void)
{
	return in_nmi() && !system_uses_ttbr0_pan() &&
	       (read_sysreg(ttbr0_el1) & TTBR_ADDRESS) != phys_to_ttbr(virt_to_phys(current->mm->pgd));
}

/*
 * Choose the PC and the registers for a sample. An overflow interrupt arrives some time after
 * its event, so @regs may belong to code that the event does not measure.
 */
static __always_inline struct sample_regs get_sample_regs(const struct armpmu_x_sampler *sampler,
							  struct pt_regs *regs)
{
	const struct armpmu_x_context *context = sampler->context;
	/* An event that excludes the kernel can skid into it, but must not reveal a kernel PC. */
	bool in_kernel = !user_mode(regs) && (sampler->attr->levels & ARMPMU_X_LEVEL_KERNEL);
	struct sample_regs sample = {
		.mode = in_kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER,
	};

	/* The stacks are another task's by now, so the sample gets a PC and no call chain. */
	if (is_in_other_task(context)) {
		sample.pc = in_kernel ? regs->pc : context->last_task.user_pc;
		return sample;
	}

	sample.user = user_mode(regs) ? regs : armpmu_x_user_regs(current);
	if (in_kernel) {
		sample.kernel = regs;
		sample.pc = regs->pc;
	} else if (sample.user) {
		/* After a skid into the kernel, this is where the task entered it. */
		sample.pc = sample.user->pc;
	}
	if (sample.user && !user_mode(regs) && sees_other_memory())
		sample.user = NULL;
	return sample;
}

/* The fields that every sample begins with. */
static __always_inline u64 *put_start(u64 *at, const struct armpmu_x_context *context, u64 id,
				      u64 pc, u64 period, u64 now)
{
	*at++ = id + context->cpu->id;
	*at++ = pc;
	*at++ = current_ids(context);
	*at++ = now;
	*at++ = context->cpu->id;
	*at++ = period;
	return at;
}

/* PERF_SAMPLE_READ: the count and id of each event in the group. */
static u64 *put_group(u64 *at, const struct armpmu_x_sampler *sampler)
{
	const struct armpmu_x_event *attr = sampler->attr;
	const struct armpmu_x_pmu_event *event;

	*at++ = sampler->group->nr_events;
	armpmu_x_for_each_group_event(event, sampler->group) {
		*at++ = armpmu_x_pmu_event_read(event);
		*at++ = id_of(sampler->context, attr++);
	}
	return at;
}

/* The unwinder that modules can call starts here, so drop the frames before @regs->pc. */
static unsigned int walk_kernel(u64 *chain, const struct pt_regs *regs)
{
	unsigned int found = stack_trace_save((unsigned long *)chain,
					      MAX_HANDLER_FRAMES + ARMPMU_X_MAX_CHAIN, 0);

	for (unsigned int first = 0; first < found; first++) {
		if (chain[first] == regs->pc) {
			found = min_t(unsigned int, found - first, ARMPMU_X_MAX_CHAIN);
			memmove(chain, chain + first, found * sizeof(*chain));
			return found;
		}
	}
	chain[0] = regs->pc;
	return 1;
}

/* Follow the frame pointers. A frame that is not in memory ends the chain. */
static unsigned int walk_user(u64 *chain, unsigned int room, const struct pt_regs *regs)
{
	u64 frame = compat_user_mode(regs) ? 0 : regs->regs[29];
	unsigned int found = 0;

	chain[found++] = regs->pc;
	pagefault_disable();
	while (found < room && frame && IS_ALIGNED(frame, sizeof(u64))) {
		const u64 __user *record = u64_to_user_ptr(frame);
		u64 outer, caller;

		if (get_user(outer, record) || get_user(caller, record + 1) || !caller)
			break;
		chain[found++] = armpmu_x_strip_pac(caller);
		/* The stack grows down, so a frame that is not higher is corrupt, or a loop. */
		if (outer <= frame)
			break;
		frame = outer;
	}
	pagefault_enable();
	return found;
}

/* PERF_SAMPLE_CALLCHAIN. Either set of registers may be NULL. */
static u64 *put_callchain(u64 *at, struct pt_regs *kernel, struct pt_regs *user)
{
	unsigned int room = ARMPMU_X_MAX_CHAIN;
	u64 *length = at++;

	if (kernel) {
		*at++ = PERF_CONTEXT_KERNEL;
		room -= walk_kernel(at, kernel);
		at += ARMPMU_X_MAX_CHAIN - room;
	}
	if (user && room) {
		*at++ = PERF_CONTEXT_USER;
		at += walk_user(at, room, user);
	}
	*length = at - length - 1;
	return at;
}

static bool is_64_bit(const struct pt_regs *regs)
{
	return regs && !compat_user_mode(regs);
}

/* PERF_SAMPLE_REGS_USER or _INTR. The link register names the caller of a frameless function. */
static u64 *put_link_register(u64 *at, const struct pt_regs *regs)
{
	if (!is_64_bit(regs)) {
		*at++ = PERF_SAMPLE_REGS_ABI_NONE;
		return at;
	}
	*at++ = PERF_SAMPLE_REGS_ABI_64;
	*at++ = armpmu_x_strip_pac(regs->regs[30]);
	return at;
}

/* PERF_SAMPLE_REGS_USER, with ARMPMU_X_STACK_REGS. */
static u64 *put_stack_regs(u64 *at, const struct pt_regs *regs)
{
	if (!is_64_bit(regs)) {
		*at++ = PERF_SAMPLE_REGS_ABI_NONE;
		return at;
	}
	*at++ = PERF_SAMPLE_REGS_ABI_64;
	memcpy(at, regs->regs, 30 * sizeof(*at));
	at += 30;
	*at++ = armpmu_x_strip_pac(regs->regs[30]);
	*at++ = regs->sp;
	*at++ = regs->pc;
	*at++ = thread_get_sve_vl(&current->thread) / sizeof(u64);
	return at;
}

/*
 * How much of the stack above @sp to copy. What lies beyond its top is of no use, and could be
 * a device's registers. The first thread's frames end at the program's arguments. The C
 * library keeps another thread's own data, to which TPIDR_EL0 points, just above its frames.
 */
static u32 stack_bytes_above(u64 sp, u32 most)
{
	u64 first_top = READ_ONCE(current->mm->start_stack);
	u64 thread_top = untagged_addr(read_sysreg(tpidr_el0));

	/* A top that is below @sp is another stack's, and gives a huge difference. */
	return min_t(u64, most, min(first_top - sp, thread_top - sp));
}

/*
 * Write the sample that is in ring->record, with PERF_SAMPLE_STACK_USER put in @split bytes from
 * its start. That field is a size and, unless it is 0, so many bytes and the size again.
 */
static bool write_with_stack(struct armpmu_x_ring *ring, u32 split, const struct pt_regs *regs,
			     u32 most)
{
	struct perf_event_header *header = (void *)ring->record;
	u32 rest = header->size - split, fixed = header->size + 2 * sizeof(u64);
	u64 sp = 0, bytes = 0;
	u32 at = split;

	if (is_64_bit(regs)) {
		sp = untagged_addr(regs->sp);
		bytes = stack_bytes_above(sp, min_t(u32, most, U16_MAX - fixed));
	}
	if (!armpmu_x_ring_reserve(ring, fixed + bytes))
		return false;
	bytes = armpmu_x_ring_put_user(ring, at + sizeof(bytes), u64_to_user_ptr(sp), bytes);
	bytes = round_down(bytes, sizeof(u64));
	armpmu_x_ring_put(ring, at, &bytes, sizeof(bytes));
	at += sizeof(bytes) + bytes;
	if (bytes) {
		armpmu_x_ring_put(ring, at, &bytes, sizeof(bytes));
		at += sizeof(bytes);
	}
	armpmu_x_ring_put(ring, at, (void *)header + split, rest);
	header->size = at + rest;
	armpmu_x_ring_put(ring, 0, header, split);
	armpmu_x_ring_commit(ring, header->size);
	return true;
}

/* Write a record that is no sample: @nr_words of @body, and what sample_id_all appends. */
static bool write_other(const struct armpmu_x_sampler *sampler, u32 type, const u64 *body,
			u32 nr_words, u64 now)
{
	const struct armpmu_x_context *context = sampler->context;
	struct armpmu_x_ring *ring = &sampler->pmu->ring;
	u64 trailer[] = {
		current_ids(context), now, context->cpu->id, id_of(context, sampler->attr),
	};
	u32 bytes = nr_words * sizeof(*body);
	struct perf_event_header header = {
		.type = type,
		.size = sizeof(header) + bytes + sizeof(trailer),
	};

	if (!armpmu_x_ring_reserve(ring, header.size))
		return false;
	armpmu_x_ring_put(ring, 0, &header, sizeof(header));
	armpmu_x_ring_put(ring, sizeof(header), body, bytes);
	armpmu_x_ring_put(ring, sizeof(header) + bytes, trailer, sizeof(trailer));
	armpmu_x_ring_commit(ring, header.size);
	return true;
}

/* Write PERF_RECORD_LOST for the samples that did not fit. Returns whether that fitted. */
static bool report_losses(const struct armpmu_x_sampler *sampler, u64 now)
{
	struct armpmu_x_ring *ring = &sampler->pmu->ring;
	u64 body[] = { id_of(sampler->context, sampler->attr), ring->unreported_losses };

	if (!write_other(sampler, PERF_RECORD_LOST, body, ARRAY_SIZE(body), now))
		return false;
	ring->unreported_losses = 0;
	return true;
}

static __always_inline void put_header(u64 *record, u16 mode, u16 bytes)
{
	*(struct perf_event_header *)record = (struct perf_event_header){
		.type = PERF_RECORD_SAMPLE, .misc = mode, .size = bytes,
	};
}

/* Build a sample with any fields in the scratch space, and copy it to the ring if it fits. */
static noinline void write_by_copy(const struct armpmu_x_sampler *sampler, struct pt_regs *regs,
				   u64 period, u64 now)
{
	struct armpmu_x_context *context = sampler->context;
	const struct armpmu_x_session_config *config = context->config;
	struct armpmu_x_ring *ring = &sampler->pmu->ring;
	struct perf_event_header *header = (void *)ring->record;
	bool chains = config->flags & ARMPMU_X_CONFIG_CALL_CHAINS;
	struct sample_regs sample = get_sample_regs(sampler, regs);
	u32 stack_bytes = config->stack_bytes, before_stack;
	u64 *at = put_start(ring->record + 1, context, sampler->attr->id, sample.pc, period, now);

	if (sampler->group->nr_events > 1)
		at = put_group(at, sampler);
	if (chains)
		at = put_callchain(at, sample.kernel, stack_bytes ? NULL : sample.user);
	if (config->branch_types)
		at = armpmu_x_brbe_write(at, &sampler->pmu->brbe);
	if (stack_bytes)
		at = put_stack_regs(at, sample.user);
	else if (chains)
		at = put_link_register(at, sample.user);
	before_stack = (void *)at - (void *)header;
	if (chains)
		at = put_link_register(at, sample.kernel ?: sample.user);
	put_header(ring->record, sample.mode, (void *)at - (void *)header);

	if ((!ring->unreported_losses || report_losses(sampler, now)) &&
	    (stack_bytes ? write_with_stack(ring, before_stack, sample.user, stack_bytes) :
			   armpmu_x_ring_write(ring, header, header->size))) {
		context->status.samples++;
	} else {
		context->status.lost_samples++;
		ring->unreported_losses++;
	}
}

/* A sample with no optional field is built in the ring, for half the instructions. */
void armpmu_x_sample_write(const struct armpmu_x_sampler *sampler, struct pt_regs *regs,
			   u64 period, u64 now)
{
	struct armpmu_x_context *context = sampler->context;
	struct armpmu_x_ring *ring = &sampler->pmu->ring;
	struct sample_regs sample;
	u64 *record = NULL;

	if (sampler->plain && !ring->unreported_losses)
		record = armpmu_x_ring_reserve_in_place(ring, START_WORDS * sizeof(u64));
	if (!record) {
		write_by_copy(sampler, regs, period, now);
		return;
	}
	sample = get_sample_regs(sampler, regs);
	put_header(record, sample.mode, START_WORDS * sizeof(u64));
	put_start(record + 1, context, sampler->attr->id, sample.pc, period, now);
	context->status.samples++;
	armpmu_x_ring_commit(ring, START_WORDS * sizeof(u64));
}

bool armpmu_x_sample_is_plain(const struct armpmu_x_sampler *sampler)
{
	const struct armpmu_x_session_config *config = sampler->context->config;

	return sampler->group->nr_events == 1 && !(config->flags & ARMPMU_X_CONFIG_CALL_CHAINS) &&
	       !config->branch_types && !config->stack_bytes;
}

struct armpmu_x_window *armpmu_x_window_record(const struct armpmu_x_pmu_context *pmu)
{
	return (void *)(pmu->ring.record + START_WORDS);
}

/* A window that does not fit is no lost sample. A reader sees that its sample has no window. */
void armpmu_x_window_write(struct armpmu_x_pmu_context *pmu, u64 pc, u64 period)
{
	struct armpmu_x_window *window = armpmu_x_window_record(pmu);
	struct perf_event_header *header = (void *)pmu->ring.record;
	u32 bytes = struct_size(window, counts, window->nr_counts);

	put_start(pmu->ring.record + 1, pmu->context, pmu->context->config->windows.id, pc, period,
		  sched_clock());
	window->size = bytes - sizeof(window->size);
	put_header(pmu->ring.record, PERF_RECORD_MISC_USER, START_WORDS * sizeof(u64) + bytes);
	armpmu_x_ring_write(&pmu->ring, header, header->size);
}

/* If the ring has no room for the record, the status still counts the throttle. */
void armpmu_x_throttle_write(const struct armpmu_x_sampler *sampler, u32 type, u64 now)
{
	u64 id = id_of(sampler->context, sampler->attr);
	u64 body[] = { now, id, id };	/* the time, the id and the stream's id */

	write_other(sampler, type, body, ARRAY_SIZE(body), now);
}
