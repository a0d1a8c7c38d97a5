// SPDX-License-Identifier: GPL-2.0-only
#include <dirent.h>
#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <unistd.h>

#include "perfdata/stored.h"
#include "record/recorder.h"
#include "record/recorder_notes.h"
#include "util/alloc.h"
#include "util/duration.h"
#include "util/message.h"
#include "util/text.h"

/* After a snapshot, the function's calls are ignored for so long. */
#define HOLD_OFF_NS	NSEC_PER_SEC

static char *path_of(const struct pmux_recorder *recorder, u64 number)
{
	return pmux_format("%s.%" PRIu64, recorder->opts->path, number);
}

static int open_part(const struct pmux_recorder *recorder, struct pmux_writer *writer, u64 number)
{
	char *path = path_of(recorder, number);
	int ret = recorder->opts->live ? pmux_writer_open_memory(writer, &recorder->plan->header) :
					 pmux_writer_open(writer, path, &recorder->plan->header);

	free(path);
	return ret;
}

int pmux_parts_open(struct pmux_recorder *recorder)
{
	const struct pmux_record_opts *opts = recorder->opts;
	struct pmux_writer *writer = &recorder->writer;
	int ret;

	if (!opts->overwrite && !opts->switches_output)
		return pmux_writer_open(writer, opts->path, &recorder->plan->header);
	ret = open_part(recorder, writer, 1);
	/* That was to find out now, and not in some days, whether a snapshot can be saved. */
	if (!ret && opts->overwrite) {
		pmux_writer_close(writer);
		pmux_writer_open_nothing(writer, &recorder->plan->header);
	}
	recorder->parts.log = pmux_task_log_new(opts->overwrite, recorder->plan->off_cpu_id);
	writer->observe = pmux_task_log_add;
	writer->observer = recorder->parts.log;
	return ret;
}

void pmux_parts_start(struct pmux_recorder *recorder)
{
	recorder->parts.from = recorder->clock.now;
	recorder->parts.due = pmux_time_after(pmux_now(), recorder->opts->switch_time);
	recorder->parts.rearm_at = PMUX_FOREVER;
}

void pmux_parts_set_aside(const struct pmux_recorder *recorder)
{
	const struct pmux_record_opts *opts = recorder->opts;
	char *copy = pmux_strdup(opts->path);
	DIR *folder = recorder->parts.log && !opts->live ? opendir(dirname(copy)) : NULL;

	/* Any name may suggest a number; only a file of ours is then found under it. */
	for (const struct dirent *entry; folder && (entry = readdir(folder));) {
		const char *dot = strrchr(entry->d_name, '.');
		char *path, *old;
		u64 number;

		if (!dot || pmux_parse_u64(dot + 1, &number) || number < (opts->overwrite ? 1 : 2))
			continue;
		path = path_of(recorder, number);
		old = pmux_format("%s.old", path);
		if (pmux_is_recording(path) && rename(path, old))
			pmux_warn("'%s' is from an earlier run, and cannot be renamed: %s", path,
				  strerror(errno));
		free(old);
		free(path);
	}
	if (folder)
		closedir(folder);
	free(copy);
}

static void announce(struct pmux_recorder *recorder, struct pmux_window window, const char *cause)
{
	const struct pmux_record_opts *opts = recorder->opts;
	struct pmux_parts *parts = &recorder->parts;

	free(parts->last_path);
	parts->last_path = path_of(recorder, ++parts->count);
	if (!opts->quiet)
		pmux_note("wrote %s: %.3f s, up to %s", parts->last_path,
			  (double)(window.until - MIN(window.from, window.until)) / NSEC_PER_SEC,
			  cause);
	if (opts->most_files && parts->count > opts->most_files) {
		char *oldest = path_of(recorder, parts->count - opts->most_files);

		unlink(oldest);
		free(oldest);
	}
}

/* Write the closing notes, unless there has been a @failure, and close @writer. */
static int finish(struct pmux_recorder *recorder, struct pmux_writer *writer,
		  struct pmux_window window, const char *cause, int failure)
{
	int ret = failure ?: pmux_recorder_write_closing(recorder, writer, window.from) ?:
			     pmux_writer_commit(writer);

	if (!ret && recorder->opts->live) {
		recorder->parts.count++;
		ret = recorder->take_part(recorder, writer->path);
	}
	ret = pmux_writer_close(writer) ?: ret;
	if (ret || recorder->opts->live || !recorder->parts.log)
		return ret;
	announce(recorder, window, cause);
	return recorder->run.end ? 0 : recorder->take_part(recorder, recorder->parts.last_path);
}

/* All CPUs' data starts at one time, or the shares of an idle one would be too large. */
static struct pmux_buffer copy_history(struct pmux_recorder *recorder, struct pmux_window *window)
{
	struct pmux_perf_time_conv clock = pmux_recorder_spe_clock(recorder);
	struct pmux_drain *drain = &recorder->drain;
	struct pmux_buffer records = {};

	pmux_drain_hold(drain);
	window->from = MAX(window->from, pmux_task_log_whole_from(recorder->parts.log));
	pmux_array_for_each(cpu, drain->cpus, drain->nr_cpus)
		window->from = MAX(window->from, cpu->history.whole_from);
	/* The next round has no use for what came before this one. */
	if (recorder->opts->live)
		pmux_task_log_fold(recorder->parts.log, window->from - 1);
	pmux_task_log_copy(recorder->parts.log, *window, &records);
	pmux_array_for_each(cpu, drain->cpus, drain->nr_cpus)
		pmux_history_copy(&cpu->history, *window, &clock, &records);
	pmux_drain_resume(drain);
	return records;
}

static int take_snapshot(struct pmux_recorder *recorder, u64 until, const char *cause)
{
	struct pmux_window window = {
		recorder->opts->live ? recorder->parts.from : recorder->began_at, until,
	};
	struct pmux_buffer records = copy_history(recorder, &window);
	struct pmux_writer writer;
	int ret = open_part(recorder, &writer, recorder->parts.count + 1) ?:
		  pmux_recorder_write_header(recorder, &writer, window.from) ?:
		  pmux_writer_flush(&writer, &records);

	free(records.data);
	recorder->parts.from = until + 1;
	return finish(recorder, &writer, window, cause, ret);
}

/* The readers wait only while the files change places. The old one is finished after that. */
static int switch_file(struct pmux_recorder *recorder, u64 now, const char *cause)
{
	struct pmux_window window = { recorder->parts.from, now };
	struct pmux_buffer tasks = {};
	struct pmux_writer other;
	int ret = open_part(recorder, &other, recorder->parts.count + 2) ?:
		  pmux_recorder_write_header(recorder, &other, now) ?: pmux_writer_commit(&other);

	if (ret) {
		pmux_writer_close(&other);
		return ret;
	}
	pmux_drain_hold(&recorder->drain);
	pmux_task_log_fold(recorder->parts.log, now);
	pmux_task_log_copy(recorder->parts.log, (struct pmux_window){ now, UINT64_MAX }, &tasks);
	pmux_writer_flush(&other, &tasks);
	pmux_writer_exchange(&recorder->writer, &other);
	pmux_drain_resume(&recorder->drain);
	free(tasks.data);
	recorder->parts.from = now;
	ret = finish(recorder, &other, window, cause, 0);
	recorder->parts.count += !!ret;		/* its number is used up */
	return ret;
}

/* Why a part is due, or NULL. */
static const char *due_cause(struct pmux_recorder *recorder)
{
	u64 size = recorder->opts->switch_size;

	if (pmux_now() >= recorder->parts.due)
		return "the time for a new file";
	return size && pmux_writer_size(&recorder->writer) >= size ? "its full size" : NULL;
}

int pmux_parts_poll(struct pmux_recorder *recorder, bool asked)
{
	const struct pmux_record_opts *opts = recorder->opts;
	struct pmux_parts *parts = &recorder->parts;
	const char *cause;
	u64 called_at, until;
	int ret;

	if (asked && !parts->log)
		pmux_warn("a snapshot needs --overwrite or --switch-output; the recording goes on");
	if (!parts->log)
		return 0;
	if (pmux_now() >= parts->rearm_at) {
		parts->rearm_at = PMUX_FOREVER;
		pmux_sideband_rearm(&recorder->sideband);
	}
	called_at = pmux_sideband_take_call(&recorder->sideband);
	cause = called_at ? "the function's call" : asked ? "the request" : due_cause(recorder);
	if (!cause)
		return 0;

	ret = pmux_recorder_read_totals(recorder);
	if (ret)
		return ret;
	until = called_at ?: recorder->counts.time;
	pmux_sideband_cut(&recorder->sideband, until);
	ret = opts->overwrite ? take_snapshot(recorder, until, cause) :
				switch_file(recorder, until, cause);
	parts->failed |= ret;
	parts->due = pmux_time_after(pmux_now(), opts->switch_time);
	if (called_at)
		parts->rearm_at = pmux_now() + HOLD_OFF_NS;
	if (ret && opts->live)
		return ret;
	/* The request may have been for what came after the call. */
	return called_at && asked ? pmux_parts_poll(recorder, true) : 0;
}

int pmux_parts_close(struct pmux_recorder *recorder, int failure)
{
	const struct pmux_record_opts *opts = recorder->opts;
	struct pmux_parts *parts = &recorder->parts;
	struct pmux_window window = { parts->from, recorder->counts.time };
	const char *cause = "the end of the run";
	int ret;

	if (opts->overwrite) {
		/* Rounds that were ended on purpose need no short one more. */
		bool wanted = !opts->live || !parts->count || recorder->run.has_exited;

		ret = failure ?: wanted ? take_snapshot(recorder, window.until, cause) : 0;
		pmux_writer_close(&recorder->writer);
	} else {
		ret = finish(recorder, &recorder->writer, window, cause, failure);
	}
	pmux_task_log_free(parts->log);
	parts->log = NULL;
	return ret;
}
