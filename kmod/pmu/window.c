// SPDX-License-Identifier: GPL-2.0-only
/*
 * Counting windows. Counts that are read over a whole sampling period belong to every
 * function that ran in it. A window is short enough to belong to one:
 *
 *	-----------------------|=====|-----------------------|=====|----
 *	                     sample  timer                 sample  timer
 *	                       group 1                       group 2
 *
 * A sample's handler gives the next group of events to the windows' counters, and arms one
 * of them, the timer, to overflow a few hundred cycles later. The timer's handler writes
 * what they counted. They count user code alone, so no work of either handler is in a window.
 *
 * The interrupt comes late, by its skid. That only lengthens the window: all the counters
 * stop when the CPU enters the kernel, at the PC that the record gives.
 *
 * The counters run on between windows, because a write of an event's type is costly in a
 * KVM guest. Any of them can play any part, so a window makes do with those that perf has
 * left on the hardware.
 */
#include <linux/err.h>
#include <linux/slab.h>

#include "core/compat.h"
#include "pmu/alloc.h"
#include "pmu/context.h"
#include "pmu/sample.h"
#include "pmu/window.h"

#define LEAST_COUNTERS	(ARMPMU_X_WINDOW_EVENTS + 1)

static const struct armpmu_x_session_config *config_of(const struct armpmu_x_windows *windows)
{
	return windows->pmu->context->config;
}

/* How many events the group has that begins with event @first. */
static u32 group_size(const struct armpmu_x_session_config *config, u32 first)
{
	u32 end = first + 1;

	while (end < config->windows.nr_events &&
	       (config->window_events[end].flags & ARMPMU_X_EVENT_MEMBER))
		end++;
	return end - first;
}

static unsigned long switches_of(const struct task_struct *task)
{
	return task->nvcsw + task->nivcsw;
}

/* Both terms only grow. */
static u64 upsets_of(const struct armpmu_x_counter *counter)
{
	return armpmu_x_pmu->absence(counter, 0) + counter->disturbances;
}

static u64 link_of(const struct pt_regs *user)
{
	return armpmu_x_strip_pac(user->regs[compat_user_mode(user) ? 14 : 30]);
}

static void start_slot(struct armpmu_x_windows *windows, u16 number, u32 index)
{
	struct armpmu_x_window_slot *slot = &windows->slots[windows->nr_slots++];
	u32 type = armpmu_x_type_of(number, ARMPMU_X_LEVEL_USER);

	armpmu_x_counter_set_type(slot->counter, type);
	slot->index = index;
	slot->start = armpmu_x_pmu->read(slot->counter);
	slot->upsets = upsets_of(slot->counter);
}

/* A group that is too big for @room slots begins at another of its events each time. */
static void start_group(struct armpmu_x_windows *windows, u32 room)
{
	const struct armpmu_x_session_config *config = config_of(windows);
	u32 size = group_size(config, windows->next);
	u32 offset = ARMPMU_X_WINDOW_EVENTS + size > room ? windows->round / 2 : 0;

	for (u32 i = 0; i < size && windows->nr_slots < room; i++) {
		u32 index = windows->next + (offset + i) % size;
		u16 number = config->window_events[index].number;

		if (armpmu_x_caps_has_event(&windows->pmu->context->cpu->caps, number))
			start_slot(windows, number, index);
	}
	windows->next += size;
	if (windows->next == config->windows.nr_events) {
		windows->next = 0;
		windows->round++;
	}
}

/*
 * A freeze stops every general counter, so there must be no other user of them. It also stops
 * the count of returns, which then misses a callee that returns during the skid. A reader can
 * tell from the link register that a window is open to that doubt, and every other round is
 * left unfrozen so that it has windows to use instead.
 */
static u32 choose_freeze(const struct armpmu_x_windows *windows)
{
	const struct armpmu_x_pmu_cpu *pmu_cpu = windows->pmu->pmu_cpu;

	if (!armpmu_x_direct_can_freeze(pmu_cpu->cpu) || pmu_cpu->nr_held > windows->nr_counters + 1)
		return 0;
	return windows->round % 2 ? ARMPMU_X_WINDOW_THAWED : ARMPMU_X_WINDOW_FROZEN;
}

void armpmu_x_window_open(struct armpmu_x_windows *windows, struct pt_regs *regs, u64 period)
{
	const struct armpmu_x_window_config *config = &config_of(windows)->windows;
	const struct armpmu_x_context *context = windows->pmu->context;
	u32 room = 0;

	/* So this never interrupts the module's own changes to the counters, even as an NMI. */
	if (!user_mode(regs) || !context->active)
		return;
	for (u32 i = 0; i < windows->nr_counters; i++) {
		if (armpmu_x_pmu->is_present(windows->counters[i]))
			windows->slots[room++].counter = windows->counters[i];
	}
	windows->open = room >= LEAST_COUNTERS;
	if (!windows->open)
		return;

	windows->counting = true;
	windows->flags = choose_freeze(windows);
	windows->task = current;
	windows->switches = switches_of(current);
	windows->pc = regs->pc;
	windows->link = link_of(regs);
	windows->period = period;
	windows->nr_slots = 0;
	start_slot(windows, ARMPMU_X_EVENT_CYCLES, 0);
	start_slot(windows, config->return_event, 0);
	start_group(windows, room);
	armpmu_x_pmu->arm(windows->slots[ARMPMU_X_WINDOW_TIMER].counter, config->cycles,
			  ARMPMU_X_MAX_LEFT);
	armpmu_x_direct_freeze(context->cpu, windows->flags & ARMPMU_X_WINDOW_FROZEN);
}

/* Whether the counters saw all that one task ran in the window, and nothing else. */
static bool is_whole(const struct armpmu_x_windows *windows)
{
	if (windows->task != current || windows->switches != switches_of(current))
		return false;
	for (u32 i = 0; i < windows->nr_slots; i++) {
		const struct armpmu_x_window_slot *slot = &windows->slots[i];

		/* The kernel may have stopped the timer to throttle it, but only just now. */
		if (slot->upsets != upsets_of(slot->counter) ||
		    (i != ARMPMU_X_WINDOW_TIMER && !armpmu_x_pmu->is_present(slot->counter)))
			return false;
	}
	return true;
}

static u32 count_of(const struct armpmu_x_window_slot *slot)
{
	return armpmu_x_pmu->read(slot->counter) - slot->start;
}

static void write_window(const struct armpmu_x_windows *windows, const struct pt_regs *user,
			 u32 cycles)
{
	struct armpmu_x_window *window = armpmu_x_window_record(windows->pmu);

	*window = (struct armpmu_x_window){
		.flags = windows->flags,
		.nr_counts = windows->nr_slots - ARMPMU_X_WINDOW_EVENTS,
		.cycles = cycles,
		.returns = count_of(&windows->slots[ARMPMU_X_WINDOW_RETURNS]),
		.end_pc = user->pc,
		.end_link = link_of(user),
	};
	/* In the skid, the function may even have returned and been called again. */
	if ((windows->flags & ARMPMU_X_WINDOW_FROZEN) && window->end_link != windows->link)
		window->returns = window->returns ?: 1;
	for (u32 i = 0; i < window->nr_counts; i++) {
		const struct armpmu_x_window_slot *slot = &windows->slots[ARMPMU_X_WINDOW_EVENTS + i];

		window->counts[i].index = slot->index;
		window->counts[i].count = count_of(slot);
	}
	armpmu_x_window_write(windows->pmu, windows->pc, windows->period);
}

static void close_window(struct armpmu_x_windows *windows)
{
	WRITE_ONCE(windows->open, false);
	armpmu_x_direct_freeze(windows->pmu->context->cpu, false);
}

void armpmu_x_window_overflow(struct armpmu_x_windows *windows, struct armpmu_x_counter *counter,
			      struct pt_regs *regs)
{
	const struct armpmu_x_window_slot *timer = &windows->slots[ARMPMU_X_WINDOW_TIMER];
	u32 length = config_of(windows)->windows.cycles;

	if (READ_ONCE(windows->open) && counter == timer->counter) {
		/* After a skid into the kernel, the window ended where the task entered it. */
		const struct pt_regs *user = user_mode(regs) ? regs : armpmu_x_user_regs(current);
		u32 cycles = count_of(timer);

		/* The last window's overflow came in one interrupt with this window's sample. */
		if (cycles < length) {
			armpmu_x_pmu->arm(counter, length - cycles, ARMPMU_X_MAX_LEFT);
			return;
		}
		if (user && is_whole(windows))
			write_window(windows, user, cycles);
		close_window(windows);
	}
	armpmu_x_pmu->arm(counter, ARMPMU_X_MAX_LEFT, ARMPMU_X_MAX_LEFT);
}

void armpmu_x_windows_stop(struct armpmu_x_windows *windows)
{
	lockdep_assert_irqs_disabled();
	if (!windows->counting)
		return;
	close_window(windows);
	barrier(); /* after this, no NMI reads the counters */
	for (u32 i = 0; i < windows->nr_counters; i++) {
		struct armpmu_x_counter *counter = windows->counters[i];

		armpmu_x_counter_set_type(counter, armpmu_x_type_of((u16)counter->type, 0));
	}
	windows->counting = false;
}

static bool add_counter(struct armpmu_x_windows *windows, struct armpmu_x_counter *counter)
{
	if (IS_ERR(counter))
		return false;
	counter->optional = windows->nr_counters >= LEAST_COUNTERS;
	windows->counters[windows->nr_counters++] = counter;
	WRITE_ONCE(counter->windows, windows);
	return true;
}

static void remove_counter(struct armpmu_x_windows *windows)
{
	struct armpmu_x_counter *counter = windows->counters[windows->nr_counters - 1];

	armpmu_x_windows_stop(windows);
	windows->nr_counters--;
	WRITE_ONCE(counter->windows, NULL);
	barrier(); /* after this, no NMI can reach the windows through it */
	armpmu_x_counter_put(counter);
}

int armpmu_x_windows_attach(struct armpmu_x_windows *windows)
{
	struct armpmu_x_pmu_cpu *pmu_cpu = windows->pmu->pmu_cpu;

	while (windows->nr_counters < LEAST_COUNTERS) {
		if (!add_counter(windows, armpmu_x_alloc_pinned(pmu_cpu, ARMPMU_X_KIND_GENERAL)))
			return -EBUSY;
	}
	return 0;
}

void armpmu_x_windows_detach(struct armpmu_x_windows *windows)
{
	while (windows->nr_counters)
		remove_counter(windows);
}

void armpmu_x_windows_grow(struct armpmu_x_pmu_cpu *pmu_cpu)
{
	const struct armpmu_x_counter *counter;

	armpmu_x_for_each_counter(counter, pmu_cpu) {
		struct armpmu_x_windows *windows = counter->windows;

		while (windows && windows->nr_counters < windows->wanted) {
			if (!add_counter(windows, armpmu_x_counter_get(pmu_cpu, ARMPMU_X_KIND_GENERAL)))
				return;
		}
	}
}

bool armpmu_x_windows_shrink(struct armpmu_x_pmu_cpu *pmu_cpu)
{
	const struct armpmu_x_counter *counter;

	armpmu_x_for_each_counter(counter, pmu_cpu) {
		if (counter->windows && counter->optional) {
			remove_counter(counter->windows);
			return true;
		}
	}
	return false;
}

struct armpmu_x_windows *armpmu_x_windows_create(struct armpmu_x_pmu_context *pmu)
{
	const struct armpmu_x_session_config *config = pmu->context->config;
	struct armpmu_x_windows *windows;
	u32 largest = 0;

	windows = kzalloc_node(sizeof(*windows), GFP_KERNEL_ACCOUNT,
			       cpu_to_node(pmu->context->cpu->id));
	if (!windows)
		return NULL;
	for (u32 first = 0, size; first < config->windows.nr_events; first += size) {
		size = group_size(config, first);
		largest = max(largest, size);
	}
	windows->pmu = pmu;
	windows->wanted = min_t(u32, ARMPMU_X_WINDOW_EVENTS + largest, ARRAY_SIZE(windows->counters));
	return windows;
}
