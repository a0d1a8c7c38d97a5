// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>

#include "discover/meter.h"
#include "selftest/counters.h"

#define ATTEMPTS 8

struct reading {
	u64 counts[PMUX_METER_SLOTS];
	u64 time_away;			/* from their counters, of all events together */
};

static int run_batch(struct pmux_meter *meter)
{
	meter->batch.flags = ARMPMU_X_RAW_HOLD;
	return pmux_rig_check(meter->rig, &meter->session,
			      pmux_batch_run(&meter->batch, &meter->session, meter->rig->cpu->cpu));
}

static int start_raw(struct pmux_meter *meter, const struct armpmu_x_event *events)
{
	int ret;

	meter->session.quiet = true;
	pmux_plan_quiet_pmu(&meter->batch, 0);
	for (size_t n = 0; n < meter->slots; n++)
		pmux_plan_counter(&meter->batch, n, ARMPMU_X_BITS(TYPE, P) | events[n].number, 0);
	ret = pmux_rig_check(meter->rig, &meter->session, pmux_session_open(&meter->session)) ?:
	      run_batch(meter);
	pmux_batch_free(&meter->batch);
	for (size_t n = 0; n < meter->slots; n++)
		pmux_batch_read(&meter->batch, ARMPMU_X_PMEVCNTR(n));
	return ret;
}

static int start_session(struct pmux_meter *meter, const struct armpmu_x_event *events)
{
	int ret = pmux_rig_start(meter->rig, &meter->session, (struct pmux_session_plan){
		.events = events, .nr_events = meter->slots, .flags = ARMPMU_X_CONFIG_EXCLUSIVE,
	}, NULL);

	return ret && meter->session.refusal.reason == ARMPMU_X_REASON_GROUP_TOO_BIG ? -EBUSY : ret;
}

static int read_slots(struct pmux_meter *meter, struct reading *reading)
{
	int ret = meter->raw ? run_batch(meter) :
		  pmux_rig_check(meter->rig, &meter->session,
				 pmux_session_read_counts(&meter->session, &meter->counts));

	reading->time_away = 0;
	for (size_t n = 0; !ret && n < meter->slots; n++) {
		const struct armpmu_x_count *count;

		if (meter->raw) {
			reading->counts[n] = pmux_batch_result(&meter->batch, n);
			continue;
		}
		count = pmux_counts_at(&meter->counts, 0, n);
		reading->counts[n] = count->count;
		reading->time_away += count->time_enabled - count->time_running;
		if (count->flags & ARMPMU_X_COUNT_DISTURBED)
			ret = pmux_rig_fail(meter->rig, EIO, pmux_explanation_of("disturbed",
				"something else reprogrammed the counters\n"
				"Run it again, with no 'pmux reg --force' meanwhile."));
	}
	return ret;
}

int pmux_meter_count(struct pmux_meter *meter, struct pmux_loop *loop, u64 *counts)
{
	struct reading before = {}, after = {};

	for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
		int ret = read_slots(meter, &before);

		if (!ret && loop)
			loop->run(loop);
		ret = ret ?: read_slots(meter, &after);
		if (ret)
			return ret;
		if (after.time_away != before.time_away)
			continue;
		/* A counter that is read by hand may have only 32 bits. */
		for (size_t n = 0; n < meter->slots; n++)
			counts[n] = (after.counts[n] - before.counts[n]) &
				    (meter->raw ? UINT32_MAX : UINT64_MAX);
		return 0;
	}
	return pmux_rig_fail(meter->rig, EBUSY, pmux_explanation_of("counters-busy",
		"other measurements keep taking the counters\n"
		"End them, or choose another CPU with -c. 'pmux monitor --once' lists pmux's own."));
}

/* The median of three runs, and its distance from the nearer of the other two. */
static int count_thrice(struct pmux_meter *meter, struct pmux_loop *loop, u64 *medians, u64 *noise)
{
	u64 a[PMUX_METER_SLOTS], b[PMUX_METER_SLOTS], c[PMUX_METER_SLOTS];
	int ret = pmux_meter_count(meter, loop, a) ?: pmux_meter_count(meter, loop, b) ?:
		  pmux_meter_count(meter, loop, c);

	for (size_t n = 0; !ret && n < meter->slots; n++) {
		u64 least = MIN(a[n], MIN(b[n], c[n])), most = MAX(a[n], MAX(b[n], c[n]));

		medians[n] = a[n] + b[n] + c[n] - least - most;
		noise[n] = MIN(medians[n] - least, most - medians[n]);
	}
	return ret;
}

int pmux_meter_rates(struct pmux_meter *meter, struct pmux_loop *loop, struct pmux_rate *rates)
{
	u64 medians[PMUX_METER_SLOTS], noise[PMUX_METER_SLOTS];
	int ret = count_thrice(meter, loop, medians, noise);

	for (size_t n = 0; !ret && n < meter->slots; n++)
		rates[n] = (struct pmux_rate){
			.value = (float)(medians[n] - MIN(medians[n], meter->overhead[n])) /
				 (float)loop->turns,
			.noise = (float)noise[n] / (float)loop->turns,
		};
	return ret;
}

int pmux_meter_open(struct pmux_meter *meter, struct pmux_rig *rig, const u16 *codes, size_t count,
		    bool raw)
{
	struct armpmu_x_event events[PMUX_METER_SLOTS] = {};
	u64 noise[PMUX_METER_SLOTS];

	*meter = (struct pmux_meter){ .rig = rig, .slots = count + 1, .raw = raw };
	for (size_t n = 0; n < meter->slots; n++)
		events[n] = (struct armpmu_x_event){
			.number = n ? codes[n - 1] : PMUX_EVENT_CYCLES,
			.levels = ARMPMU_X_LEVEL_USER,
			.flags = n ? ARMPMU_X_EVENT_MEMBER : 0,
		};
	return (raw ? start_raw(meter, events) : start_session(meter, events)) ?:
	       count_thrice(meter, NULL, meter->overhead, noise);
}

void pmux_meter_close(struct pmux_meter *meter)
{
	pmux_session_close(&meter->session);
	pmux_counts_free(&meter->counts);
	pmux_batch_free(&meter->batch);
}
