// SPDX-License-Identifier: GPL-2.0-only
/* Does each counter's overflow reach the module? A session's samples tell, in either PMU mode. */
#include <unistd.h>

#include "selftest/counters.h"

#define PERIOD		4
#define CYCLES_PERIOD	100000
#define RING_BYTES	(1 << 16)
#define WAIT_STEP_US	5000
#define WAIT_STEPS	40

static bool start_sampling(struct pmux_check *check, struct pmux_session *session, u16 number,
			   u64 period, size_t count)
{
	struct armpmu_x_event events[32];
	struct pmux_cpus cpus = {};
	struct pmux_session_plan plan = {
		.cpus = &cpus, .events = events, .nr_events = count, .ring_bytes = RING_BYTES,
	};

	pmux_cpus_add(&cpus, check->cpu->cpu);
	for (size_t i = 0; i < count; i++)
		events[i] = (struct armpmu_x_event){
			.number = number, .levels = ARMPMU_X_LEVEL_KERNEL, .period = period,
		};
	return pmux_check_call(check, session, pmux_session_open(session) ?:
			       pmux_session_configure(session, &plan) ?: pmux_session_start(session));
}

/* The overflows served so far, once they are more than @before or the wait is over. */
static u64 await_overflows(struct pmux_check *check, struct pmux_session *session, u64 before)
{
	struct armpmu_x_status status = {};

	for (int step = 0; step < WAIT_STEPS; step++) {
		if (!pmux_check_call(check, session, pmux_session_read_status(session, &status)) ||
		    status.samples + status.lost_samples > before)
			break;
		usleep(WAIT_STEP_US);
	}
	return status.samples + status.lost_samples;
}

/* With every counter on software increments, each can be made to overflow alone. */
static void check_general_counters(struct pmux_check *check, struct pmux_session *session)
{
	u64 before = 0;

	if (!start_sampling(check, session, PMUX_EVENT_SW_INCR, PERIOD, check->cpu->nr_counters))
		return;
	for (unsigned int n = 0; n < check->cpu->nr_counters; n++) {
		struct pmux_batch *batch = pmux_check_batch(check);
		u64 now;

		for (int i = 0; i < PERIOD; i++) {
			pmux_batch_write(batch, ARMPMU_X_PMSWINC_EL0, BIT_ULL(n));
			pmux_batch_step(batch, ARMPMU_X_RAW_ISB);
		}
		if (!pmux_check_run(check, 0))
			return;
		now = await_overflows(check, session, before);
		pmux_expect_count(check, now - before, 1, "PMEVCNTR%u_EL0: interrupts for an overflow",
				  n);
		before = now;
	}
}

static void check_cycle_counter(struct pmux_check *check, struct pmux_session *session)
{
	if (!start_sampling(check, session, PMUX_EVENT_CYCLES, CYCLES_PERIOD, 1))
		return;
	pmux_batch_spin(pmux_check_batch(check), ARMPMU_X_RAW_LOOP_PLAIN, UINT64_C(16) * CYCLES_PERIOD);
	if (pmux_check_run(check, 0))
		pmux_expect_some(check, await_overflows(check, session, 0),
				 "PMCCNTR_EL0: interrupts for its overflows");
}

void pmux_test_pmu_interrupt(struct pmux_check *check)
{
	struct pmux_session session = { .quiet = true };

	if (check->cpu->nr_counters)
		check_general_counters(check, &session);
	pmux_session_close(&session);
	check_cycle_counter(check, &session);
	pmux_session_close(&session);
}
