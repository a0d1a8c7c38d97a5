// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "record/bpf.h"
#include "record/dry_run.h"
#include "record/kernel_maps.h"
#include "record/recorder.h"
#include "record/recorder_messages.h"
#include "record/recorder_notes.h"
#include "util/alloc.h"
#include "util/duration.h"
#include "util/file.h"

/* Collect often enough to find most processes alive: their files may have to be embedded. */
#define SIDEBAND_INTERVAL	(100 * NSEC_PER_MSEC)
/* Pending side-band records: enough to be worth a write, and the most that is kept in memory. */
#define SIDEBAND_BATCH_BYTES	(1U << 20)
#define SIDEBAND_BACKLOG_BYTES	(64U << 20)

static int read_clocks(struct pmux_recorder *recorder)
{
	struct armpmu_x_clock *clock = &recorder->clock;
	int ret = pmux_session_clock(&recorder->session, clock);

	if (!ret)
		pmux_clocks_offer(&recorder->clocks, &(struct pmux_note_clock){
			{ clock->now, clock->monotonic, clock->realtime },
		});
	return ret;
}

static int configure(struct pmux_recorder *recorder)
{
	struct pmux_session *session = &recorder->session;
	int ret;

	ret = pmux_session_open(session) ?: pmux_session_configure(session,
								   &recorder->plan->session);
	if (ret)
		return ret;
	recorder->status = pmux_calloc(session->nr_cpus, sizeof(*recorder->status));
	recorder->totals = pmux_calloc(session->nr_cpus, sizeof(*recorder->totals));
	return pmux_session_read_status(session, recorder->status) ?: read_clocks(recorder);
}

/* Comes after the side band has begun to listen, so that nothing slips in between. */
static int describe_kernel(struct pmux_recorder *recorder)
{
	struct pmux_kernel_region kernel;

	if (!(recorder->plan->levels & ARMPMU_X_LEVEL_KERNEL))
		return 0;
	kernel = pmux_kernel_image();
	recorder->kernel_text = kernel.start;
	if (!kernel.start)
		return 0;
	return pmux_module_watch_open(&recorder->modules, &recorder->session, &recorder->sideband) ?:
	       pmux_kernel_synthesize_maps(&recorder->writer, &kernel, &recorder->modules.known) ?:
	       pmux_bpf_synthesize(&recorder->session, &recorder->writer);
}

static int open_sideband(struct pmux_recorder *recorder)
{
	if (!pmux_record_plan_has_data(recorder->plan))
		return 0;
	/* An event for each CPU outgrows the usual soft limit. The forked command keeps its own. */
	pmux_allow_more_files();
	recorder->keep = pmux_keep_new(&recorder->session, !recorder->opts->no_cache);
	recorder->sideband = (struct pmux_sideband){
		.plan = recorder->plan,
		.target = &recorder->opts->target,
		.writer = &recorder->writer,
		.embed = pmux_embed_new(),
		.keep = recorder->keep,
		.jits = pmux_jit_files_new(),
		.child = recorder->run.child,
	};
	if (pmux_sideband_open(&recorder->sideband) || describe_kernel(recorder))
		return -EIO;
	return recorder->take_input ? pmux_sideband_watch(&recorder->sideband, STDIN_FILENO) : 0;
}

static int follow(struct pmux_recorder *recorder)
{
	const struct pmux_record_opts *opts = recorder->opts;
	struct pmux_pids followed = {};
	int ret;

	pmux_keep_defer(recorder->keep, opts->overwrite || opts->target.everything);
	ret = pmux_run_follow(&recorder->run, &recorder->session, &followed) ?:
	      pmux_sideband_synthesize(&recorder->sideband, &followed);
	pmux_keep_defer(recorder->keep, opts->overwrite);
	free(followed.ids);
	return ret;
}

/* The module starts last and stops first, so that it measures the least of our own work. */
static int enable(struct pmux_recorder *recorder, bool on)
{
	int ret;

	if (on == recorder->enabled)
		return 0;
	recorder->enabled = on;
	ret = (on ? 0 : pmux_session_stop(&recorder->session)) ?: read_clocks(recorder);
	pmux_sideband_enable(&recorder->sideband, on, recorder->clock.now);
	if (ret || !on)
		return ret;
	if (recorder->plan->off_cpu_id) {
		ret = read_clocks(recorder);
		pmux_sideband_count_waits(&recorder->sideband, recorder->clock.now);
	}
	return ret ?: pmux_session_start(&recorder->session);
}

/* Whatever can fail comes before the commit, so that an error leaves the previous file alone. */
static int begin(struct pmux_recorder *recorder)
{
	const struct pmux_record_opts *opts = recorder->opts;
	struct pmux_session *session = &recorder->session;
	struct pmux_run *run = &recorder->run;
	int ret;

	run->stdout_to_stderr = opts->json || pmux_path_is_stdout(opts->path);
	recorder->drain = (struct pmux_drain){
		.plan = recorder->plan,
		.session = session,
		.writer = &recorder->writer,
		.sideband = &recorder->sideband,
	};
	ret = pmux_run_prepare(run, &opts->target) ?: configure(recorder) ?:
	      pmux_parts_open(recorder) ?:
	      pmux_recorder_write_header(recorder, &recorder->writer, 0) ?:
	      open_sideband(recorder) ?: follow(recorder) ?: pmux_drain_start(&recorder->drain);
	if (ret)
		return ret;
	pmux_recorder_print_start(recorder);
	ret = read_clocks(recorder);
	recorder->began_at = recorder->clock.now;
	pmux_parts_start(recorder);
	/* With a delay, it is not the command's exec that starts the kernel's events. */
	recorder->sideband.events.awaits_exec = !opts->target.delay;
	ret = ret ?: enable(recorder, !opts->target.delay) ?: pmux_run_release(run) ?:
	      pmux_writer_commit(&recorder->writer);
	if (!ret)
		pmux_parts_set_aside(recorder);
	return ret;
}

/*
 * This thread leaves writing to the readers, so that it goes on emptying the
 * kernel's rings while a slow disk or a full pipe holds them up.
 */
static int collect_sideband(struct pmux_recorder *recorder)
{
	int ret = pmux_sideband_collect(&recorder->sideband) ?:
		  pmux_module_watch_collect(&recorder->modules) ?: read_clocks(recorder);
	size_t backlog = pmux_sideband_backlog(&recorder->sideband);

	pmux_recorder_note_clocks(recorder);
	if (backlog >= SIDEBAND_BACKLOG_BYTES)
		return ret ?: pmux_sideband_flush(&recorder->sideband);
	if (backlog >= SIDEBAND_BATCH_BYTES)
		pmux_drain_wake(&recorder->drain);
	return ret;
}

static int serve(struct pmux_recorder *recorder, enum pmux_run_event event)
{
	int ret;

	if (pmux_writer_has_failed(&recorder->writer))
		return -EIO;
	if (recorder->take_input && !recorder->take_input())
		recorder->run.stopped = true;
	/* Nothing is done after the start, because the acknowledgement follows. */
	ret = (event == PMUX_RUN_DISABLE ? enable(recorder, false) : 0) ?:
	      collect_sideband(recorder) ?: pmux_parts_poll(recorder, event == PMUX_RUN_SNAPSHOT);
	return ret ?: event == PMUX_RUN_ENABLE ? enable(recorder, true) : 0;
}

static int wait_for_end(struct pmux_recorder *recorder)
{
	int fd = recorder->sideband.embed ? recorder->sideband.fd : -1;
	int ret = 0;

	while (!ret) {
		u64 deadline = MIN(pmux_now() + SIDEBAND_INTERVAL, recorder->parts.due);
		enum pmux_run_event event = pmux_run_wait(&recorder->run, deadline, fd);

		if (event == PMUX_RUN_ENDED)
			break;
		ret = serve(recorder, event);
	}
	return ret;
}

int pmux_recorder_read_totals(struct pmux_recorder *recorder)
{
	return pmux_session_read_status(&recorder->session, recorder->status) ?:
	       pmux_session_read_counts(&recorder->session, &recorder->counts);
}

static int stop(struct pmux_recorder *recorder)
{
	int ret = enable(recorder, false) ?: pmux_module_watch_collect(&recorder->modules) ?:
		  pmux_sideband_stop(&recorder->sideband);

	pmux_recorder_note_clocks(recorder);
	/* The function may have been the last thing that the target did. */
	if (!ret && recorder->opts->snapshot_at)
		ret = pmux_parts_poll(recorder, false);
	pmux_drain_stop(&recorder->drain);
	return ret ?: pmux_recorder_read_totals(recorder) ?: pmux_sideband_flush(&recorder->sideband);
}

static void release(struct pmux_recorder *recorder)
{
	pmux_session_close(&recorder->session);
	pmux_counts_free(&recorder->counts);
	pmux_module_watch_close(&recorder->modules);
	pmux_embed_free(recorder->sideband.embed);
	pmux_jit_files_free(recorder->sideband.jits);
	free(recorder->clocks.readings);
	free(recorder->totals);
	free(recorder->status);
}

int pmux_recorder_run(struct pmux_recorder *recorder)
{
	int ret = begin(recorder) ?: wait_for_end(recorder) ?: stop(recorder);

	pmux_drain_stop(&recorder->drain);
	pmux_sideband_close(&recorder->sideband);
	recorder->exit_status = pmux_run_finish(&recorder->run);
	/* This waits for the command to end, as some JITs write their map only then. */
	ret = pmux_parts_close(recorder, ret);
	if (!ret)
		pmux_recorder_print_outcome(recorder);
	pmux_drain_free(&recorder->drain);
	release(recorder);
	return ret;
}

int pmux_recorder_dry_run(struct pmux_recorder *recorder)
{
	int ret = configure(recorder);

	if (!ret) {
		pmux_recorder_print_start(recorder);
		pmux_recorder_print_registers(recorder);
	}
	release(recorder);
	return ret;
}
