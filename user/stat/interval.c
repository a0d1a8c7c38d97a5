// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "stat/interval.h"
#include "util/alloc.h"
#include "util/duration.h"
#include "util/file.h"
#include "util/message.h"

#define NAMES_ANNOUNCED 4

struct counting {
	struct pmux_stat_job *job;
	struct pmux_run run;
	struct pmux_stat_session session;
	struct pmux_stat_counts last;
	struct pmux_result *totals;	/* of each run */
	size_t nr_runs;
	bool paused;			/* by the delay, or a command */
	bool resting;			/* in a gap, or past the end */
	int error;			/* of the first start or stop that failed */
	int status;
};

static void add_name(struct pmux_buffer *text, size_t *count, const char *name)
{
	if (*count < NAMES_ANNOUNCED) {
		pmux_buffer_puts(text, *count ? ", " : "counting ");
		pmux_buffer_puts(text, name);
	}
	++*count;
}

/* The rows that cover the machine, or else those that cover the target. NULL if there are none. */
static char *describe_counts(const struct pmux_stat_plan *plan, bool uncore)
{
	struct pmux_buffer text = {};
	size_t count = 0;
	bool has_rows;

	pmux_array_for_each(row, plan->rows, plan->nr_rows) {
		const struct pmux_counter *counter = &plan->counters[row->counter];

		if (pmux_counter_is_uncore(counter) == uncore && !counter->uncore.is_part &&
		    !counter->uncore.is_time)
			add_name(&text, &count, row->name);
	}
	has_rows = count;
	pmux_array_for_each(metric, plan->metrics, plan->nr_metrics)
		if (!has_rows && metric->is_uncore == uncore)
			add_name(&text, &count, metric->name);
	if (!count)
		return NULL;
	if (count > NAMES_ANNOUNCED) {
		pmux_buffer_puts(&text, " and ");
		pmux_buffer_decimal(&text, count - NAMES_ANNOUNCED);
		pmux_buffer_puts(&text, " more");
	}
	pmux_buffer_puts(&text, plan->spe && !uncore ? " with SPE in discard mode" : "");
	pmux_buffer_putc(&text, '\0');
	return text.data;
}

static char *describe_schedule(const struct pmux_stat_job *job)
{
	const struct pmux_stat_schedule *schedule = &job->schedule;
	const struct pmux_target *target = job->setup.target;
	char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	if (!out)
		return NULL;
	if (schedule->interval)
		fprintf(out, "in rounds of %g s, ", pmux_seconds(schedule->interval));
	if (schedule->gap)
		fprintf(out, "%g s apart, ", pmux_seconds(schedule->gap));
	if (schedule->nr_intervals)
		fprintf(out, "%" PRIu64 " of them", schedule->nr_intervals);
	else if (schedule->duration)
		fprintf(out, "for %g s", pmux_seconds(schedule->duration));
	else
		fputs(target->command || target->nr_pids ? "until it ends" : "until Ctrl-C", out);
	if (schedule->repeats > 1)
		fprintf(out, ", %" PRIu64 " times", schedule->repeats);
	fclose(out);
	return text;
}

static void announce(const struct pmux_stat_job *job)
{
	const struct pmux_stat_plan *plan = job->setup.plan;
	char *doing = describe_counts(plan, false), *beyond = describe_counts(plan, true);
	const struct pmux_target *target = job->setup.target;
	char *how_long = describe_schedule(job);
	u32 levels = 0;

	for (size_t i = 0; i < plan->nr_counters; i++)
		if (!pmux_counter_is_uncore(&plan->counters[i]))
			levels |= pmux_event_levels(&plan->counters[i].event);
	if (doing)
		pmux_target_announce(target, doing, levels, how_long);
	if (beyond)
		pmux_note("%s for the whole machine%s, %s", beyond,
			  target->command ? ", not only the command" :
			  target->nr_pids ? ", not only the process" : "", how_long ?: "");
	free(how_long);
	free(beyond);
	free(doing);
}

/* Called only once counting can start, so that an earlier error leaves the old file alone. */
static int open_output(struct pmux_stat_printer *printer)
{
	if (!printer->path)
		return 0;
	printer->out = fopen(printer->path, pmux_file_write_mode(printer->path));
	if (!printer->out)
		return pmux_fail(errno, "cannot write '%s': %s", printer->path, strerror(errno));
	return 0;
}

/* main() checks standard output, and a broken standard error can carry no message. */
static int close_output(struct pmux_stat_printer *printer)
{
	FILE *out = printer->out;

	if (!printer->path)
		return out == stderr && ferror(out) ? -EIO : 0;
	if (out && (ferror(out) | fclose(out)))
		return pmux_fail(EIO, "cannot write '%s': %s", printer->path, strerror(errno));
	return 0;
}

static int begin_first_run(struct pmux_stat_job *job)
{
	int ret = pmux_timeline_page_check(&job->page) ?: open_output(&job->printer) ?:
		  open_output(&job->csv);

	if (!ret && !job->quiet)
		announce(job);
	return ret;
}

static void print_result(struct pmux_stat_job *job, const struct pmux_result *result)
{
	pmux_stat_print(&job->printer, result);
	if (job->csv.out)
		pmux_stat_print(&job->csv, result);
}

static int set_resting(struct counting *counting, bool resting)
{
	counting->resting = resting;
	counting->error = counting->error ?:
			  pmux_stat_session_switch(&counting->session, !resting && !counting->paused);
	return counting->error;
}

/* False if the run ended first, or counting failed. */
static bool lasts_until(struct counting *counting, u64 deadline)
{
	for (;;) {
		enum pmux_run_event event = pmux_run_wait(&counting->run, deadline, -1);

		if (event == PMUX_RUN_ENDED || event == PMUX_RUN_DEADLINE)
			return event == PMUX_RUN_DEADLINE;
		if (event == PMUX_RUN_SNAPSHOT)
			pmux_warn("stat takes no snapshots; -I prints the counts as it goes");
		else
			counting->paused = event == PMUX_RUN_DISABLE;
		if (set_resting(counting, counting->resting))
			return false;
	}
}

static int end_interval(struct counting *counting, u64 origin)
{
	struct pmux_stat_job *job = counting->job;
	struct pmux_stat_counts counts;
	int ret = pmux_stat_session_read(&counting->session, &counts);

	if (!ret && job->printer.timed) {
		u64 time = pmux_now() - origin;
		struct pmux_result interval = pmux_result_between(job->setup.plan, &counting->last,
								  &counts, job->setup.by);

		interval.time = job->schedule.gap || job->setup.target->control ? time : counts.time;
		print_result(job, &interval);
		pmux_timeline_page_add(&job->page, &job->printer, &interval);
		pmux_result_free(&interval);
	}
	pmux_stat_counts_free(&counting->last);
	counting->last = counts;
	return ret;
}

/* Without a gap the counters never stop, and each interval starts where the last was read. */
static int count_intervals(struct counting *counting)
{
	const struct pmux_stat_schedule *schedule = &counting->job->schedule;
	u64 origin = pmux_now(), start = origin;
	u64 finish = pmux_time_after(origin, schedule->duration);

	for (u64 interval = 1;; interval++) {
		u64 end = MIN(pmux_time_after(start, schedule->interval), finish);
		bool last = !lasts_until(counting, end) || end == finish ||
			    interval == schedule->nr_intervals;
		int ret = set_resting(counting, last || schedule->gap) ?: end_interval(counting, origin);

		if (ret || last || ferror(counting->job->printer.out))
			return ret;
		/* Keep the intervals' boundaries evenly spaced, and skip any that were missed. */
		start = end + (pmux_now() - end) / schedule->interval * schedule->interval;
		if (!schedule->gap)
			continue;
		if (!lasts_until(counting, pmux_time_after(pmux_now(), schedule->gap)))
			return counting->error;
		ret = set_resting(counting, false);
		if (ret)
			return ret;
		start = pmux_now();
	}
}

static void warn_of_threads(const struct pmux_stat_counts *counts)
{
	if (counts->missed_threads)
		pmux_warn("the counts leave out %" PRIu64 " threads: past %d, or out of memory",
			  (u64)counts->missed_threads, ARMPMU_X_MAX_THREADS);
	if (counts->dropped_threads)
		pmux_warn("the counts leave out %" PRIu64 " setuid or unreadable programs",
			  (u64)counts->dropped_threads);
}

static int count_released(struct counting *counting)
{
	const struct pmux_stat_setup *setup = &counting->job->setup;
	u64 delay = setup->target->delay;
	int ret;

	counting->paused = delay;
	ret = (counting->nr_runs ? 0 : begin_first_run(counting->job)) ?:
	      set_resting(counting, false) ?: pmux_run_release(&counting->run);
	if (ret)
		return ret;
	if (delay && delay != PMUX_FOREVER &&
	    !lasts_until(counting, pmux_time_after(pmux_now(), delay)))
		ret = set_resting(counting, true) ?: end_interval(counting, pmux_now());
	else
		ret = count_intervals(counting);
	/* A run that was cut short would spoil the mean of the whole ones. */
	if (ret || (counting->run.signal && counting->nr_runs))
		return ret;
	warn_of_threads(&counting->last);
	*pmux_array_push(counting->totals, counting->nr_runs) =
		pmux_result_between(setup->plan, &(struct pmux_stat_counts){}, &counting->last,
				    setup->by);
	return 0;
}

/* A Ctrl-C that ended both pmux and the command needs no warning. */
static void warn_of_signal(const struct pmux_run *run, const struct pmux_target *target)
{
	if (run->command_signal && run->command_signal != run->signal)
		pmux_warn("'%s' died of signal %d (%s); the counts end there", target->command[0],
			  run->command_signal, strsignal(run->command_signal));
}

static int count_once(struct counting *counting)
{
	const struct pmux_stat_setup *setup = &counting->job->setup;
	int ret = pmux_run_prepare(&counting->run, setup->target);
	int status;

	if (!ret) {
		ret = pmux_stat_session_open(&counting->session, setup, &counting->run) ?:
		      count_released(counting);
		pmux_stat_counts_free(&counting->last);
		pmux_stat_session_close(&counting->session);
	}
	status = pmux_run_finish(&counting->run);
	warn_of_signal(&counting->run, setup->target);
	counting->status = status ?: counting->status;
	return ret;
}

static void print_totals(struct counting *counting)
{
	struct pmux_stat_job *job = counting->job;
	struct pmux_result mean = {}, *result = counting->totals;

	if (job->schedule.repeats > 1) {
		mean = pmux_result_mean(job->setup.plan, counting->totals, counting->nr_runs);
		result = &mean;
	}
	if (!job->printer.timed)
		print_result(job, result);
	pmux_stat_print_caveats(job->setup.plan, result);
	pmux_result_free(&mean);
}

int pmux_stat_run(struct pmux_stat_job *job)
{
	struct counting counting = {
		.job = job,
		.run.ignore_timeout = true,
		.run.stdout_to_stderr = job->printer.out == stdout &&
					job->printer.format != PMUX_STAT_TEXT,
	};
	int ret;

	do
		ret = count_once(&counting);
	while (!ret && !counting.run.signal && counting.nr_runs < job->schedule.repeats);
	if (counting.nr_runs)
		print_totals(&counting);
	for (size_t i = 0; i < counting.nr_runs; i++)
		pmux_result_free(&counting.totals[i]);
	free(counting.totals);
	ret = close_output(&job->printer) ?: ret;
	ret = close_output(&job->csv) ?: ret;
	ret = pmux_timeline_page_finish(&job->page, job->setup.target->command) ?: ret;
	return counting.status ?: ret ? EXIT_FAILURE : EXIT_SUCCESS;
}
