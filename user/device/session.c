// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "device/explain.h"
#include "device/explain_error.h"
#include "device/session.h"
#include "util/alloc.h"

/* No ring shrinks below this, which holds the largest sample twice. */
#define LEAST_RING_BYTES	(128U << 10)

int pmux_session_open(struct pmux_session *session)
{
	int error;

	session->fd = open(ARMPMU_X_DEVICE, O_RDWR | O_CLOEXEC);
	session->is_open = session->fd >= 0;
	if (session->is_open)
		return 0;
	error = errno;
	if (session->quiet)
		return -error;
	return pmux_explanation_fail(pmux_explain_device(error), error,
				     "cannot open " ARMPMU_X_DEVICE);
}

void pmux_session_close(struct pmux_session *session)
{
	if (session->is_open)
		close(session->fd);
	free(session->cpus);
	*session = (struct pmux_session){ .quiet = session->quiet };
}

static int call_silently(struct pmux_session *session, unsigned long request, void *argument)
{
	int error;

	if (ioctl(session->fd, request, argument) >= 0)
		return 0;
	error = errno;
	session->refusal = (struct armpmu_x_refusal){
		.size = sizeof(session->refusal), .cpu = -1, .index = -1,
	};
	ioctl(session->fd, ARMPMU_X_GET_REFUSAL, &session->refusal);
	return -error;
}

static int explain(const struct pmux_session *session, int ret, const char *verb,
		   const char *object)
{
	if (!ret || session->quiet)
		return ret;
	return pmux_explanation_fail(pmux_explain_error(-ret, &session->refusal), -ret,
				     "cannot %s %s", verb, object);
}

static int call(struct pmux_session *session, unsigned long request, void *argument,
		const char *verb, const char *object)
{
	return explain(session, call_silently(session, request, argument), verb, object);
}

int pmux_session_call(struct pmux_session *session, unsigned long request, void *argument)
{
	return call(session, request, argument, "use", "the module");
}

static int explain_configure(const struct pmux_session *session,
			     const struct pmux_session_plan *plan, int ret)
{
	const struct armpmu_x_refusal *refusal = &session->refusal;

	if (refusal->unit == ARMPMU_X_UNIT_SPE)
		return explain(session, ret, "use", "SPE");
	if (refusal->unit == ARMPMU_X_UNIT_BRBE)
		return explain(session, ret, "record", "branch stacks");
	if (plan->names && (size_t)refusal->index < plan->nr_events)
		return explain(session, ret, plan->events[refusal->index].period ? "sample" : "count",
			       plan->names[refusal->index]);
	return explain(session, ret, "set up", "the session");
}

/* After a refusal for want of memory, halve the larger ring that may shrink. False if none may. */
static bool shrink_rings(const struct pmux_session *session, const struct pmux_session_plan *plan,
			 u32 *ring_bytes, u32 *spe_ring_bytes)
{
	u32 samples = plan->ring_may_shrink ? *ring_bytes : 0;
	u32 spe = plan->spe_ring_may_shrink ? *spe_ring_bytes : 0;

	if ((session->refusal.reason != ARMPMU_X_REASON_MEMLOCK &&
	     session->refusal.reason != ARMPMU_X_REASON_MEMORY_CAP) ||
	    MAX(samples, spe) <= LEAST_RING_BYTES)
		return false;
	*(samples > spe ? ring_bytes : spe_ring_bytes) /= 2;
	return true;
}

int pmux_session_configure(struct pmux_session *session, const struct pmux_session_plan *plan)
{
	struct armpmu_x_spe_config spe = plan->spe ? *plan->spe : (struct armpmu_x_spe_config){};
	u32 *cpus = pmux_calloc(pmux_cpus_count(plan->cpus), sizeof(*cpus));
	struct armpmu_x_config config = {
		.size = sizeof(config),
		.flags = plan->flags,
		.cpus = (uintptr_t)cpus,
		.events = (uintptr_t)plan->events,
		.spe = plan->spe ? (uintptr_t)&spe : 0,
		.nr_events = plan->nr_events,
		.event_size = sizeof(*plan->events),
		.ring_bytes = plan->ring_bytes,
		.stack_bytes = plan->stack_bytes,
		.branch_types = plan->branch_types,
		.branch_levels = plan->branch_levels,
		.cgroups = (uintptr_t)plan->cgroups,
		.nr_cgroups = plan->nr_cgroups,
		.uid = plan->uid,
		.windows = (uintptr_t)plan->windows,
	};
	int ret;

	pmux_for_each_cpu(cpu, plan->cpus)
		cpus[config.nr_cpus++] = cpu;
	do
		ret = call_silently(session, ARMPMU_X_CONFIGURE, &config);
	while (ret && shrink_rings(session, plan, &config.ring_bytes, &spe.ring_bytes));
	if (ret) {
		free(cpus);
		return explain_configure(session, plan, ret);
	}
	session->id = config.session_id;
	session->cpus = cpus;
	session->nr_cpus = config.nr_cpus;
	session->nr_events = plan->nr_events;
	session->nr_cgroups = plan->nr_cgroups;
	session->ring_bytes = config.ring_bytes;
	session->spe_ring_bytes = spe.ring_bytes;
	return 0;
}

static int follow(struct pmux_session *session, pid_t pid, u32 flags, bool may_be_gone)
{
	struct armpmu_x_follow args = { .size = sizeof(args), .flags = flags, .pid = pid };
	int ret = call_silently(session, ARMPMU_X_FOLLOW, &args);
	char process[32];

	if (ret == -ESRCH && may_be_gone)
		return 0;
	snprintf(process, sizeof(process), "%s %d",
		 flags & ARMPMU_X_FOLLOW_ONE_THREAD ? "thread" : "process", pid);
	return explain(session, ret, "follow", process);
}

int pmux_session_follow(struct pmux_session *session, pid_t pid, u32 flags)
{
	return follow(session, pid, flags, false);
}

int pmux_session_follow_if_alive(struct pmux_session *session, pid_t pid)
{
	return follow(session, pid, 0, true);
}

int pmux_session_start(struct pmux_session *session)
{
	return call(session, ARMPMU_X_START, NULL, "start", "the session");
}

int pmux_session_stop(struct pmux_session *session)
{
	return call(session, ARMPMU_X_STOP, NULL, "stop", "the session");
}

int pmux_session_clock(struct pmux_session *session, struct armpmu_x_clock *clock)
{
	*clock = (struct armpmu_x_clock){ .size = sizeof(*clock) };
	return call(session, ARMPMU_X_GET_CLOCK, clock, "read", "the clock");
}

/* Leaves in counts->nr_rows how many rows exist, which may be more than @room. */
static int read_rows(struct pmux_session *session, unsigned long request, size_t room,
		     struct pmux_counts *counts)
{
	struct armpmu_x_read args = {
		.size = sizeof(args), .nr_rows = room, .count_size = sizeof(*counts->counts),
	};
	int ret;

	counts->nr_events = session->nr_events;
	counts->counts = pmux_realloc(counts->counts, room * session->nr_events + 1,
				      sizeof(*counts->counts));
	args.counts = (uintptr_t)counts->counts;
	if (request == ARMPMU_X_READ_THREADS) {
		counts->threads = pmux_realloc(counts->threads, room, sizeof(*counts->threads));
		args.rows = (uintptr_t)counts->threads;
		args.row_size = sizeof(*counts->threads);
	}
	ret = call(session, request, &args, "read", "the counts");
	counts->nr_rows = ret ? 0 : args.nr_rows;
	counts->time = args.time;
	counts->missed_threads = args.missed_threads;
	counts->dropped_threads = args.dropped_threads;
	return ret;
}

int pmux_session_read_counts(struct pmux_session *session, struct pmux_counts *counts)
{
	return read_rows(session, ARMPMU_X_READ_COUNTS, session->nr_cpus, counts);
}

int pmux_session_read_cgroups(struct pmux_session *session, struct pmux_counts *counts)
{
	return read_rows(session, ARMPMU_X_READ_CGROUPS, session->nr_cgroups, counts);
}

int pmux_session_read_threads(struct pmux_session *session, struct pmux_counts *counts)
{
	size_t room;
	int ret;

	do {
		room = counts->nr_rows + counts->nr_rows / 8 + 16;
		ret = read_rows(session, ARMPMU_X_READ_THREADS, room, counts);
	} while (counts->nr_rows > room);
	return ret;
}

int pmux_session_read_status(struct pmux_session *session, struct armpmu_x_status *status)
{
	struct armpmu_x_read args = {
		.size = sizeof(args),
		.nr_rows = session->nr_cpus,
		.rows = (uintptr_t)status,
		.row_size = sizeof(*status),
	};

	return call(session, ARMPMU_X_READ_STATUS, &args, "read", "the session's status");
}

int pmux_session_set_wakeup(struct pmux_session *session, unsigned int cpu, int eventfd)
{
	struct armpmu_x_cpu_arg args = { .size = sizeof(args), .cpu = (s32)cpu, .fd = eventfd };

	return call(session, ARMPMU_X_SET_WAKEUP, &args, "set up", "a reader");
}

int pmux_session_flush(const struct pmux_session *session, int cpu)
{
	struct armpmu_x_cpu_arg args = { .size = sizeof(args), .cpu = cpu };

	return ioctl(session->fd, ARMPMU_X_FLUSH, &args) ? -errno : 0;
}

void pmux_counts_free(struct pmux_counts *counts)
{
	free(counts->counts);
	free(counts->threads);
	*counts = (struct pmux_counts){};
}
