// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>

#include "record/bpf.h"
#include "record/dry_run.h"
#include "record/kernel_maps.h"
#include "record/kernel_symbols.h"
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

static int configure(struct pmux_recorder *recorder)
{
	struct pmux_session *session = &recorder->session;
	int ret;

	ret = pmux_session_open(session) ?: pmux_session_configure(session,
								   &recorder->plan->session);
	if (ret)
		return ret;
	recorder->status = pmux_calloc(session->nr_cpus, sizeof(*recorder->status));
	return pmux_session_read_status(session, recorder->status) ?:
	       pmux_session_clock(session, &recorder->clock);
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
	if (!recorder->session.ring_bytes && !recorder->session.spe_ring_bytes)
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
	return pmux_sideband_open(&recorder->sideband) ?: describe_kernel(recorder) ?:
	       pmux_jit_clock_read(&recorder->jit_clock, &recorder->session);
}

static int follow(struct pmux_recorder *recorder)
{
	struct pmux_pids followed = {};
	int ret = pmux_run_follow(&recorder->run, &recorder->session, &followed) ?:
		  pmux_sideband_synthesize(&recorder->sideband, &followed);

	free(followed.ids);
	return ret;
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
	      pmux_writer_open(&recorder->writer, opts->path, &recorder->plan->header) ?:
	      pmux_recorder_write_header(recorder) ?: open_sideband(recorder) ?:
	      follow(recorder) ?: pmux_drain_start(&recorder->drain);
	if (ret)
		return ret;
	pmux_recorder_print_start(recorder);
	ret = pmux_session_clock(session, &recorder->clock) ?: pmux_session_start(session);
	recorder->end.start_time = recorder->clock.now;
	return ret ?: pmux_run_release(run) ?: pmux_writer_commit(&recorder->writer);
}

/*
 * This thread leaves writing to the readers, so that it goes on emptying the
 * kernel's rings while a slow disk or a full pipe holds them up.
 */
static int collect_sideband(struct pmux_recorder *recorder)
{
	int ret = pmux_sideband_collect(&recorder->sideband) ?:
		  pmux_module_watch_collect(&recorder->modules) ?:
		  pmux_jit_clock_read(&recorder->jit_clock, &recorder->session);
	size_t backlog = pmux_sideband_backlog(&recorder->sideband);

	if (backlog >= SIDEBAND_BACKLOG_BYTES)
		return ret ?: pmux_sideband_flush(&recorder->sideband);
	if (backlog >= SIDEBAND_BATCH_BYTES)
		pmux_drain_wake(&recorder->drain);
	return ret;
}

static int wait_for_end(struct pmux_recorder *recorder)
{
	int fd = recorder->sideband.embed ? recorder->sideband.fd : -1;
	int ret = 0;

	while (!ret &&
	       pmux_run_wait(&recorder->run, pmux_now() + SIDEBAND_INTERVAL, fd) != PMUX_RUN_ENDED)
		ret = pmux_writer_has_failed(&recorder->writer) ? -EIO : collect_sideband(recorder);
	return ret;
}

static int stop(struct pmux_recorder *recorder)
{
	struct pmux_session *session = &recorder->session;
	int ret = pmux_session_stop(session) ?: pmux_module_watch_collect(&recorder->modules) ?:
		  pmux_sideband_stop(&recorder->sideband);

	pmux_drain_stop(&recorder->drain);
	return ret ?: pmux_session_read_status(session, recorder->status) ?:
	       pmux_session_read_counts(session, &recorder->counts) ?:
	       pmux_sideband_flush(&recorder->sideband) ?: pmux_recorder_write_cpu_totals(recorder);
}

static int attach_nothing(void *context, const char *name, const void *data, size_t size)
{
	return 0;
}

/* Called after the command has ended, as some JITs write their map only then. */
static int attach_symbols(struct pmux_recorder *recorder, int failure)
{
	struct pmux_writer *writer = &recorder->writer;
	int ret = 0;

	if (recorder->sideband.embed)
		ret = pmux_embed_finish(recorder->sideband.embed,
					failure ? attach_nothing : pmux_writer_attach, writer);
	if (!failure && !ret)
		ret = pmux_keep_write_ids(recorder->keep, writer);
	ret = pmux_jit_files_finish(recorder->sideband.jits, &recorder->jit_clock,
				    failure || ret ? NULL : writer) ?: ret;
	if (!failure && !ret && recorder->kernel_text)
		ret = pmux_kernel_attach_symbols(&recorder->session, writer, recorder->kernel_text);
	return failure ?: ret;
}

static void release(struct pmux_recorder *recorder)
{
	pmux_session_close(&recorder->session);
	pmux_counts_free(&recorder->counts);
	pmux_module_watch_close(&recorder->modules);
	free(recorder->jit_clock.readings);
	free(recorder->status);
}

int pmux_recorder_run(struct pmux_recorder *recorder)
{
	int ret = begin(recorder) ?: wait_for_end(recorder) ?: stop(recorder);
	int close_error;

	pmux_drain_stop(&recorder->drain);
	pmux_sideband_close(&recorder->sideband);
	recorder->exit_status = pmux_run_finish(&recorder->run);
	ret = attach_symbols(recorder, ret) ?: pmux_recorder_write_end(recorder);
	close_error = pmux_writer_close(&recorder->writer);
	if (!ret && !close_error)
		pmux_recorder_print_outcome(recorder);
	pmux_drain_free(&recorder->drain);
	release(recorder);
	return ret ?: close_error;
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
