// SPDX-License-Identifier: GPL-2.0-only
/*
 * Sharing a CPU's PMU with perf and KVM in leased mode.
 *
 * Leases are flexible perf events. So a neighbour's pinned events always come first, and perf
 * rotates the leases with its other CPU-wide events. But perf puts a task's flexible events
 * after all of those, where they could wait for ever. So a poll watches for events that lack
 * a counter, and the module then gives its leases back: until its target next runs on that CPU,
 * or, if the target is running there too, for every other poll.
 *
 * Optional counters forgo their leases, one by one, until nothing waits. So a lasting neighbour,
 * such as the NMI watchdog, does not leave the sampled event to take turns with them.
 *
 * A lease is made and released in a task, and installed by a call on its CPU. Updates run on
 * an unbound workqueue, which a busy CPU cannot hold up. When a target arrives on a parked
 * CPU, that CPU's real-time thread runs the update instead, and so preempts the target.
 */
#include <linux/cpu.h>
#include <linux/delay.h>
#include <linux/kthread.h>
#include <linux/sched/clock.h>
#include <linux/sched/prio.h>
#include <linux/sched/task.h>
#include <linux/smpboot.h>

#include "core/compat.h"
#include "core/context.h"
#include "core/error.h"
#include "pmu/cpu.h"
#include "pmu/lease.h"
#include "pmu/leased.h"
#include "pmu/share.h"

#define POLL_MS		20
#define RETRY_JIFFIES	HZ

/* What an update has to do outside the CPU's calls. The arrays go by a counter's slot. */
struct plan {
	bool pinned;
	u64 missing;			/* a bit for each counter that needs a lease */
	u8 kinds[ARMPMU_X_MAX_COUNTERS];
	struct perf_event *leases[ARMPMU_X_MAX_COUNTERS];
	enum armpmu_x_reason reason;	/* why a lease could not be used */
};

/* What the sessions with counters on this CPU ask for. */
struct demand {
	bool expected;			/* a target may run here */
	bool active;			/* one is running here */
	bool exclusive;
	u64 active_time;
};

static struct workqueue_struct *workqueue;
static struct delayed_work poll_work;
static DEFINE_PER_CPU(struct task_struct *, recall_threads);
static DEFINE_PER_CPU(struct task_struct *, stopped_threads);

static struct armpmu_x_share *share_of(unsigned int cpu)
{
	return &per_cpu_ptr(armpmu_x_pmu_cpus, cpu)->share;
}

static void give_back(struct armpmu_x_counter *counter)
{
	struct armpmu_x_share *share = &counter->pmu_cpu->share;

	if (counter->lease)
		share->returned[share->nr_returned++] = armpmu_x_leased_uninstall(counter);
}

void armpmu_x_share_add(struct armpmu_x_counter *counter)
{
	struct armpmu_x_share *share = &counter->pmu_cpu->share;

	share->gave_way = false;
	if (share->state == ARMPMU_X_SHARE_UNUSED)
		share->state = ARMPMU_X_SHARE_PARKED;
}

void armpmu_x_share_remove(struct armpmu_x_counter *counter)
{
	struct armpmu_x_share *share = &counter->pmu_cpu->share;

	give_back(counter);
	if (counter->pmu_cpu->nr_held == 1 && share->state == ARMPMU_X_SHARE_PARKED)
		share->state = ARMPMU_X_SHARE_UNUSED;
}

static struct demand demand_on(const struct armpmu_x_cpu *cpu)
{
	const struct armpmu_x_context *context;
	struct demand demand = {};
	u64 now = sched_clock();

	list_for_each_entry(context, &cpu->contexts, link) {
		if (!(context->units & ARMPMU_X_UNIT_PMU))
			continue;
		demand.expected |= cpumask_test_cpu(cpu->id, context->target_cpus);
		demand.active |= context->active;
		demand.exclusive |= context->config->flags & ARMPMU_X_CONFIG_EXCLUSIVE;
		demand.active_time += armpmu_x_context_time(context, now);
	}
	return demand;
}

/* Whether perf has a task's events waiting for a counter, or had them in its last rotation. */
static bool task_waits(struct armpmu_x_pmu_cpu *pmu_cpu)
{
	const struct armpmu_x_counter *counter;

	armpmu_x_for_each_counter(counter, pmu_cpu) {
		if (counter->lease)
			return armpmu_x_perf_task_waits(counter->lease) ||
			       !armpmu_x_perf_cpu_waits(counter->lease);
	}
	return false;
}

static bool is_crowded(const struct armpmu_x_share *share)
{
	const unsigned int *rotating = READ_ONCE(share->rotating);

	return rotating && READ_ONCE(*rotating);
}

static enum armpmu_x_share_state next_state(struct armpmu_x_pmu_cpu *pmu_cpu,
					    const struct demand *demand)
{
	struct armpmu_x_share *share = &pmu_cpu->share;

	if (!pmu_cpu->nr_held)
		return ARMPMU_X_SHARE_UNUSED;
	if (demand->exclusive || share->recalled)
		return ARMPMU_X_SHARE_LEASED;
	if (!demand->active && (!demand->expected || share->gave_way))
		return ARMPMU_X_SHARE_PARKED;
	if (share->state == ARMPMU_X_SHARE_LEASED && share->polled && is_crowded(share)) {
		share->gave_way = demand->active_time == share->active_time;
		if (share->gave_way)
			return ARMPMU_X_SHARE_PARKED;
		if (task_waits(pmu_cpu))
			return ARMPMU_X_SHARE_AWAY;
	}
	if (share->state == ARMPMU_X_SHARE_AWAY && !share->polled)
		return ARMPMU_X_SHARE_AWAY;
	return ARMPMU_X_SHARE_LEASED;
}

static void forgo(struct armpmu_x_counter *counter)
{
	struct armpmu_x_share *share = &counter->pmu_cpu->share;

	counter->forgone = true;
	WRITE_ONCE(share->retry_at, jiffies + RETRY_JIFFIES);
	WRITE_ONCE(share->forgoes, true);
}

static bool is_time_to_retry(const struct armpmu_x_share *share)
{
	return READ_ONCE(share->forgoes) && time_after(jiffies, READ_ONCE(share->retry_at));
}

/* The first optional counter that has, or has not, @forgone its lease. */
static struct armpmu_x_counter *find_optional(struct armpmu_x_pmu_cpu *pmu_cpu, bool forgone)
{
	struct armpmu_x_counter *counter;

	armpmu_x_for_each_counter(counter, pmu_cpu) {
		if (counter->held && counter->optional && counter->forgone == forgone)
			return counter;
	}
	return NULL;
}

static void review_optional(struct armpmu_x_pmu_cpu *pmu_cpu, const struct demand *demand)
{
	struct armpmu_x_share *share = &pmu_cpu->share;
	struct armpmu_x_counter *counter;

	if (share->state != ARMPMU_X_SHARE_LEASED || !share->polled)
		return;
	if (is_crowded(share) && !demand->exclusive) {
		counter = find_optional(pmu_cpu, false);
		if (counter)
			forgo(counter);
	} else if (is_time_to_retry(share)) {
		counter = find_optional(pmu_cpu, true);
		if (counter)
			counter->forgone = false;
		WRITE_ONCE(share->retry_at, jiffies + RETRY_JIFFIES);
		WRITE_ONCE(share->forgoes, !!counter);
	}
}

static bool is_of_sampled_group(const struct armpmu_x_counter *counter)
{
	const struct armpmu_x_pmu_cpu *pmu_cpu = counter->pmu_cpu;

	return counter->held && !counter->windows &&
	       !(pmu_cpu->mux.shared & BIT_ULL(counter - pmu_cpu->counters));
}

/* Sampled groups keep their leases through a neighbour's turn, if they leave it half the PMU. */
static bool needs_lease(const struct armpmu_x_counter *counter)
{
	const struct armpmu_x_pmu_cpu *pmu_cpu = counter->pmu_cpu;
	const struct armpmu_x_counter *other;
	unsigned int sampled = 0;

	if (pmu_cpu->share.state != ARMPMU_X_SHARE_AWAY)
		return pmu_cpu->share.state == ARMPMU_X_SHARE_LEASED && !counter->forgone;
	armpmu_x_for_each_counter(other, pmu_cpu)
		sampled += is_of_sampled_group(other);
	return is_of_sampled_group(counter) && sampled <= (counter->cpu->caps.nr_counters + 1) / 2;
}

/* The decoy must be placed before any other lease of cycles. */
static bool needs_pinning(const struct armpmu_x_counter *counter, const struct plan *plan)
{
	return plan->pinned || counter == counter->pmu_cpu->decoy;
}

/* Choose the CPU's state, and give back the leases that do not suit it. */
static void decide_local(void *argument)
{
	struct armpmu_x_pmu_cpu *pmu_cpu = armpmu_x_this_pmu_cpu();
	struct armpmu_x_share *share = &pmu_cpu->share;
	struct demand demand = demand_on(pmu_cpu->cpu);
	struct armpmu_x_counter *counter;
	struct plan *plan = argument;

	review_optional(pmu_cpu, &demand);
	WRITE_ONCE(share->state, next_state(pmu_cpu, &demand));
	share->gave_way &= share->state == ARMPMU_X_SHARE_PARKED;
	if (share->polled)
		share->active_time = demand.active_time;
	share->polled = false;
	share->recalled = false;
	plan->pinned = demand.exclusive;

	armpmu_x_for_each_counter(counter, pmu_cpu) {
		unsigned int slot = counter - pmu_cpu->counters;
		const struct perf_event *lease = counter->lease;

		if (!counter->held)
			continue;
		if (lease && (!needs_lease(counter) || lease->state == PERF_EVENT_STATE_ERROR ||
			      lease->attr.pinned != needs_pinning(counter, plan)))
			give_back(counter);
		if (!counter->lease && needs_lease(counter)) {
			plan->missing |= BIT_ULL(slot);
			plan->kinds[slot] = counter->kind;
		}
	}
	/* A decoy matters only when other leases are placed. */
	if (pmu_cpu->decoy && plan->missing == BIT_ULL(pmu_cpu->decoy - pmu_cpu->counters))
		plan->missing = 0;
	memcpy(plan->leases, share->returned, share->nr_returned * sizeof(*share->returned));
	share->nr_returned = 0;
}

/* Install the new leases whose counters still want them, and leave the others in the plan. */
static void install_local(void *argument)
{
	struct armpmu_x_pmu_cpu *pmu_cpu = armpmu_x_this_pmu_cpu();
	struct plan *plan = argument;

	for (unsigned int slot = 0; slot < ARMPMU_X_MAX_COUNTERS; slot++) {
		struct armpmu_x_counter *counter = &pmu_cpu->counters[slot];
		struct perf_event *lease = plan->leases[slot];

		if (!lease || !counter->held || counter->kind != plan->kinds[slot])
			continue;
		/* Someone else has the cycle counter, so a decoy would only waste a general one. */
		if (counter == pmu_cpu->decoy &&
		    armpmu_x_lease_index(counter->cpu, lease) != ARMPMU_X_CYCLE_COUNTER)
			continue;
		if (counter->optional && lease->state != PERF_EVENT_STATE_ACTIVE) {
			forgo(counter);
		} else if (lease->state == PERF_EVENT_STATE_ERROR) {
			plan->reason = ARMPMU_X_REASON_HELD_BY_DRIVER;
		} else if (!armpmu_x_lease_reads_back(counter->cpu, lease)) {
			plan->reason = ARMPMU_X_REASON_UNKNOWN_DRIVER;
		} else {
			WRITE_ONCE(pmu_cpu->share.rotating, armpmu_x_perf_rotating(lease));
			armpmu_x_leased_install(counter, lease);
			plan->leases[slot] = NULL;
		}
	}
}

static void release_leases(struct plan *plan)
{
	for (unsigned int slot = 0; slot < ARMPMU_X_MAX_COUNTERS; slot++) {
		if (plan->leases[slot])
			perf_event_release_kernel(plan->leases[slot]);
		plan->leases[slot] = NULL;
	}
}

static int create_leases(struct armpmu_x_pmu_cpu *pmu_cpu, struct plan *plan)
{
	for (u64 missing = plan->missing; missing; missing &= missing - 1) {
		unsigned int slot = __ffs64(missing);
		struct perf_event *lease;

		lease = armpmu_x_leased_create(pmu_cpu->cpu->id, plan->kinds[slot],
					       needs_pinning(&pmu_cpu->counters[slot], plan));
		if (IS_ERR(lease))
			return PTR_ERR(lease);
		plan->leases[slot] = lease;
	}
	return 0;
}

static bool needs_polling(const struct armpmu_x_share *share)
{
	return READ_ONCE(share->state) >= ARMPMU_X_SHARE_LEASED;
}

static void update(struct armpmu_x_pmu_cpu *pmu_cpu)
{
	struct armpmu_x_share *share = &pmu_cpu->share;
	struct plan plan = {};
	int ret = 0;

	mutex_lock(&share->lock);
	armpmu_x_on_cpu(pmu_cpu->cpu, decide_local, &plan);
	release_leases(&plan);
	if (plan.missing) {
		ret = create_leases(pmu_cpu, &plan);
		armpmu_x_on_cpu(pmu_cpu->cpu, install_local, &plan);
		release_leases(&plan);
	}
	WRITE_ONCE(share->error, ret ?: plan.reason);
	mutex_unlock(&share->lock);
	if (needs_polling(share))
		queue_delayed_work(workqueue, &poll_work, msecs_to_jiffies(POLL_MS));
}

static void update_work(struct work_struct *work)
{
	update(container_of(work, struct armpmu_x_pmu_cpu, share.update));
}

/* This reads each CPU's state from afar, and interrupts only one that has something to do. */
static void poll(struct work_struct *work)
{
	bool again = false;
	unsigned int id;

	for_each_online_cpu(id) {
		struct armpmu_x_share *share = share_of(id);

		if (!needs_polling(share))
			continue;
		again = true;
		if (is_crowded(share) || READ_ONCE(share->error) || is_time_to_retry(share) ||
		    READ_ONCE(share->state) == ARMPMU_X_SHARE_AWAY) {
			WRITE_ONCE(share->polled, true);
			queue_work(workqueue, &share->update);
		}
	}
	if (again)
		queue_delayed_work(workqueue, &poll_work, msecs_to_jiffies(POLL_MS));
}

void armpmu_x_share_review(const struct cpumask *cpus)
{
	unsigned int id;

	for_each_cpu(id, cpus) {
		if (needs_polling(share_of(id)))
			queue_work(workqueue, &share_of(id)->update);
	}
}

int armpmu_x_share_settle(const struct cpumask *cpus, const struct cpumask *wanted,
			  struct armpmu_x_refusal *err)
{
	unsigned int id;
	int ret = 0;

	armpmu_x_assert_hw_locked();
	armpmu_x_share_review(cpus);
	for_each_cpu_and(id, cpus, wanted) {
		if (READ_ONCE(share_of(id)->state) == ARMPMU_X_SHARE_PARKED)
			queue_work(workqueue, &share_of(id)->update);
	}
	for_each_cpu(id, cpus) {
		struct armpmu_x_share *share = share_of(id);
		int error;

		flush_work(&share->update);
		mutex_lock(&share->lock);
		error = share->error;
		mutex_unlock(&share->lock);
		if (error && err && !ret) {
			err->unit = ARMPMU_X_UNIT_PMU;
			err->cpu = id;
			ret = error < 0 ? error : armpmu_x_refuse(err, error, 0);
		}
	}
	return ret;
}

bool armpmu_x_share_recall(struct armpmu_x_share *share, const struct task_struct *next)
{
	lockdep_assert_irqs_disabled();
	share->recalled = true;
	share->preempts = next->prio >= MAX_RT_PRIO;
	irq_work_queue(&share->recall);
	return share->preempts;
}

/* A real-time target might keep the thread off its CPU for ever. */
static void start_recall(struct irq_work *work)
{
	struct armpmu_x_share *share = container_of(work, typeof(*share), recall);

	if (share->preempts)
		wake_up_process(__this_cpu_read(recall_threads));
	else
		queue_work(workqueue, &share->update);
}

static int recall_should_run(unsigned int cpu)
{
	return READ_ONCE(share_of(cpu)->recalled);
}

static void run_recall(unsigned int cpu)
{
	update(per_cpu_ptr(armpmu_x_pmu_cpus, cpu));
}

static void set_up_thread(unsigned int cpu)
{
	sched_set_fifo_low(current);
}

static struct smp_hotplug_thread threads = {
	.store = &recall_threads,
	.setup = set_up_thread,
	.thread_should_run = recall_should_run,
	.thread_fn = run_recall,
	.thread_comm = KBUILD_MODNAME "/%u",
};

int armpmu_x_share_init(void)
{
	unsigned int id;
	int ret;

	for_each_possible_cpu(id) {
		struct armpmu_x_share *share = share_of(id);

		mutex_init(&share->lock);
		INIT_WORK(&share->update, update_work);
		share->recall = IRQ_WORK_INIT_HARD(start_recall);
	}
	INIT_DELAYED_WORK(&poll_work, poll);
	if (armpmu_x_pmu_is_direct())
		return 0;
	workqueue = alloc_workqueue(KBUILD_MODNAME, WQ_UNBOUND | WQ_HIGHPRI, 0);
	if (!workqueue)
		return -ENOMEM;
	ret = smpboot_register_percpu_thread(&threads);
	if (ret)
		destroy_workqueue(workqueue);
	return ret;
}

/*
 * A stopped thread has yet to finish its exit. As it is a CPU's own thread, the scheduler would not
 * move it off a CPU that went offline meanwhile.
 */
static void await_death(struct task_struct *thread)
{
	while (armpmu_x_task_state(thread) != TASK_DEAD)
		usleep_range(USEC_PER_MSEC / 10, USEC_PER_MSEC);
	put_task_struct(thread);
}

/* Many stable kernels warn if a CPU's thread is stopped while it is not parked. */
static void stop_threads(void)
{
	unsigned int id;

	cpu_hotplug_disable();
	for_each_online_cpu(id)
		kthread_park(per_cpu(recall_threads, id));
	for_each_possible_cpu(id) {
		struct task_struct *thread = per_cpu(recall_threads, id);

		per_cpu(stopped_threads, id) = thread ? get_task_struct(thread) : NULL;
	}
	smpboot_unregister_percpu_thread(&threads);
	for_each_possible_cpu(id) {
		if (per_cpu(stopped_threads, id))
			await_death(per_cpu(stopped_threads, id));
	}
	cpu_hotplug_enable();
}

/* No session is left, so nothing here queues itself again. */
void armpmu_x_share_exit(void)
{
	unsigned int id;

	if (armpmu_x_pmu_is_direct())
		return;
	for_each_possible_cpu(id)
		irq_work_sync(&share_of(id)->recall);
	stop_threads();
	flush_workqueue(workqueue);
	cancel_delayed_work_sync(&poll_work);
	destroy_workqueue(workqueue);
}
