// SPDX-License-Identifier: GPL-2.0-only
/*
 * An event's count in a row is estimated as its rate, in the windows that had it, times the
 * row's cycles. So a formula's events need not all have been in the same windows.
 *
 * The margin is the jackknife's: the formula is worked out again with each batch of windows left
 * out in turn. That allows for events that rise and fall together, whatever the formula.
 */
#include <math.h>
#include <stdlib.h>

#include "armpmu_x.h"
#include "metrics/figures.h"
#include "profile/recording.h"
#include "util/alloc.h"
#include "util/student.h"

#define FALSE_ALARMS	0.05
/* An event that was never seen may still have a mean of so many, with 95% confidence. */
#define UNSEEN_EVENTS	3
#define NO_BATCH	PMUX_WINDOW_BATCHES

static bool read_metric(struct pmux_recorded_metric *metric, struct pmux_bytes bytes)
{
	struct pmux_note_metric note;

	pmux_take_copy(&bytes, &note, sizeof(note));
	*metric = (struct pmux_recorded_metric){
		.name = pmux_strndup(note.name, sizeof(note.name)),
		.unit = pmux_strndup(note.unit, sizeof(note.unit)),
		.text = pmux_strndup((const char *)bytes.data, bytes.size),
		.level = note.level,
		.unsure = note.unsure,
	};
	memcpy(metric->events, note.events, sizeof(metric->events));
	return !pmux_formula_parse(metric->text, &metric->formula) && *metric->name &&
	       metric->formula.nr_events == note.nr_events &&
	       note.nr_events <= PMUX_NOTE_METRIC_EVENTS;
}

static void free_metric(struct pmux_recorded_metric *metric)
{
	free(metric->name);
	free(metric->unit);
	free(metric->text);
	pmux_formula_free(&metric->formula);
}

void pmux_recorded_metrics_read(struct pmux_recorded_metrics *metrics,
				const struct pmux_recording *recording)
{
	const struct pmux_env *env = &recording->env;

	*metrics = (struct pmux_recorded_metrics){
		.core = pmux_strndup(env->windows.core, sizeof(env->windows.core)),
		.window_cycles = env->windows.cycles,
	};
	pmux_array_for_each(note, env->metrics, env->nr_metrics) {
		struct pmux_recorded_metric metric;

		if (read_metric(&metric, pmux_buffer_bytes(note)) &&
		    metrics->count < ARMPMU_X_MAX_EVENTS) {
			*pmux_array_push(metrics->list, metrics->count) = metric;
		} else {
			free_metric(&metric);
			metrics->unreadable++;
		}
	}
}

void pmux_recorded_metrics_free(struct pmux_recorded_metrics *metrics)
{
	pmux_array_for_each(metric, metrics->list, metrics->count)
		free_metric(metric);
	free(metrics->list);
	free(metrics->core);
}

const char *pmux_metric_silent_event(const struct pmux_recorded_metric *metric,
				     const struct pmux_window_sums *sums)
{
	for (size_t i = 0; i < metric->formula.nr_events; i++)
		if ((metric->unsure & BIT_ULL(i)) &&
		    pmux_window_event_is_silent(sums, metric->events[i]))
			return metric->formula.events[i];
	return NULL;
}

void pmux_recorded_metrics_check(struct pmux_recorded_metrics *metrics,
				 const struct pmux_window_sums *sums)
{
	pmux_array_for_each(metric, metrics->list, metrics->count)
		metric->silent_event = pmux_metric_silent_event(metric, sums);
}

/* One row's sums, for each event of one formula. */
struct estimate {
	const struct pmux_recorded_metric *metric;
	struct pmux_window_tally tally;
	struct pmux_window_sum whole[PMUX_NOTE_METRIC_EVENTS];
	/* The last of each is empty, for NO_BATCH. */
	struct pmux_window_sum batches[PMUX_NOTE_METRIC_EVENTS][PMUX_WINDOW_BATCHES + 1];
	bool in_use[PMUX_WINDOW_BATCHES];
};

/* The first event from @i on that has a counter of its own, as the cycles have not. */
static size_t next_counted(const struct pmux_recorded_metric *metric, size_t i)
{
	while (i < metric->formula.nr_events && metric->events[i] == PMUX_WINDOW_CYCLES)
		i++;
	return i;
}

#define for_each_counted(i, metric)							\
	for (size_t i = next_counted(metric, 0); (i) < (metric)->formula.nr_events;	\
	     (i) = next_counted(metric, (i) + 1))

/* False if an event has too few windows. */
static bool gather(struct estimate *estimate, const struct pmux_window_sums *sums, const u64 *key)
{
	for_each_counted(i, estimate->metric) {
		struct pmux_window_sum *whole = &estimate->whole[i];

		for (unsigned int batch = 0; batch < PMUX_WINDOW_BATCHES; batch++) {
			struct pmux_window_sum sum = pmux_window_sum(sums, key,
								     estimate->metric->events[i], batch);

			estimate->batches[i][batch] = sum;
			estimate->in_use[batch] |= sum.windows != 0;
			whole->windows += sum.windows;
			whole->count += sum.count;
			whole->cycles += sum.cycles;
		}
		if (whole->windows < PMUX_LEAST_WINDOWS)
			return false;
	}
	return true;
}

/* Fill in the row's estimated @counts, from all batches but one. */
static void count_without(const struct estimate *estimate, unsigned int batch, double *counts)
{
	for (size_t i = 0; i < estimate->metric->formula.nr_events; i++)
		counts[i] = (double)estimate->tally.period;
	for_each_counted(i, estimate->metric) {
		const struct pmux_window_sum *whole = &estimate->whole[i];
		const struct pmux_window_sum *part = &estimate->batches[i][batch];

		counts[i] *= (double)(whole->count - part->count) /
			     (double)(whole->cycles - part->cycles);
	}
}

double pmux_margin_factor(double batches)
{
	return pmux_student_critical(FALSE_ALARMS, batches - 1);
}

static double jackknife_margin(const struct estimate *estimate)
{
	double counts[PMUX_NOTE_METRIC_EVENTS] = {}, mean = 0, squares = 0, used = 0;

	for (unsigned int batch = 0; batch < PMUX_WINDOW_BATCHES; batch++) {
		double value, step;

		if (!estimate->in_use[batch])
			continue;
		count_without(estimate, batch, counts);
		value = pmux_formula_value(&estimate->metric->formula, counts);
		step = value - mean;
		used++;
		mean += step / used;
		squares += step * (value - mean);
	}
	return pmux_margin_factor(used) * sqrt(squares * (used - 1) / used);
}

/* Batches that agree do not show that a rare event never happens. */
static double rarity_margin(const struct estimate *estimate, double *counts, double value)
{
	double window_cycles = (double)estimate->tally.cycles / (double)estimate->tally.kept;
	double margin = 0;

	for_each_counted(i, estimate->metric) {
		double count = counts[i], cycles = (double)estimate->whole[i].windows * window_cycles;

		counts[i] += UNSEEN_EVENTS * (double)estimate->tally.period / cycles;
		margin = hypot(margin, pmux_formula_value(&estimate->metric->formula, counts) - value);
		counts[i] = count;
	}
	return margin;
}

static struct pmux_figure work_out(const struct estimate *estimate)
{
	double counts[PMUX_NOTE_METRIC_EVENTS] = {};
	struct pmux_figure figure;

	count_without(estimate, NO_BATCH, counts);
	figure.value = pmux_formula_value(&estimate->metric->formula, counts);
	figure.margin = hypot(jackknife_margin(estimate),
			      rarity_margin(estimate, counts, figure.value));
	if (!isfinite(figure.margin))
		return (struct pmux_figure){ NAN, NAN };
	return figure;
}

struct pmux_figure pmux_figure_of(const struct pmux_recorded_metric *metric,
				  const struct pmux_window_sums *sums, const u64 *key)
{
	struct pmux_window_tally tally = pmux_window_tally(sums, key);
	struct pmux_figure figure = { NAN, NAN };
	struct estimate *estimate;

	if (metric->silent_event || tally.kept < PMUX_LEAST_WINDOWS)
		return figure;
	estimate = pmux_calloc(1, sizeof(*estimate));
	estimate->metric = metric;
	estimate->tally = tally;
	if (gather(estimate, sums, key))
		figure = work_out(estimate);
	free(estimate);
	return figure;
}
