// SPDX-License-Identifier: GPL-2.0-only
/* pmux record, sample, top and "mem record": plan, record, and print the closing report. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>

#include "archive/needs.h"
#include "cli/commands.h"
#include "cli/record_options.h"
#include "cli/snapshot_function.h"
#include "device/machine.h"
#include "output/screen.h"
#include "profile/filter_match.h"
#include "record/recorder.h"
#include "report/round.h"

#define HOTTEST_ROWS 10

static bool reports_in_full(const struct pmux_record_args *args)
{
	return args->opts.json || args->annotate || args->disassemble;
}

static bool has_report(const struct pmux_record_args *args,
		       const struct pmux_recorder *recorder)
{
	if (recorder->writer.pipe || args->opts.live)
		return false;
	return reports_in_full(args) || (!args->opts.quiet && recorder->has_samples);
}

static struct pmux_report_options closing_report(const struct pmux_record_args *args)
{
	struct pmux_report_options hottest = {
		.rows = HOTTEST_ROWS, .no_totals = true, .brief = true,
	};

	if (reports_in_full(args))
		return (struct pmux_report_options){
			.format = args->opts.json ? PMUX_FORMAT_JSON : PMUX_FORMAT_TEXT,
			.rows = args->opts.json ? 0 : PMUX_DEFAULT_ROWS,
			.annotate = args->annotate || args->disassemble,
			.disassemble = args->disassemble,
		};
	pmux_sort_parse(&hottest.sort, "sym,dso");
	return hottest;
}

static int report(const struct pmux_record_args *args, const char *path)
{
	const struct pmux_record_opts *opts = &args->opts;
	struct pmux_input input = { .path = path, .symbol = args->symbol };
	struct pmux_report_options wanted = closing_report(args);
	/* A launched command owns standard output, unless JSON was asked for. */
	FILE *out = opts->target.command && !opts->json ? stderr : stdout;
	struct pmux_recording *recording;
	int ret = pmux_recording_open(&input, &recording);

	if (ret)
		return ret;
	ret = pmux_filter_prepare(recording, &input) ?: pmux_report(recording, &wanted, out);
	if (!ret)
		pmux_filter_warn_if_empty(recording);
	pmux_recording_close(recording);
	return ret;
}

/* Copy those of the waiting files that have samples. A pipe cannot be read back to tell. */
static int keep_needed_files(struct pmux_recorder *recorder, const char *path)
{
	struct pmux_input input = { .path = path, .symbols = { .quiet = true, .offline = true } };
	struct pmux_recording *recording;
	struct pmux_needs needs;

	if (!pmux_keep_stop(recorder->keep))
		return 0;
	/* Past the limit of a file's size, let the copy fail and be explained. */
	signal(SIGXFSZ, SIG_IGN);
	if (recorder->writer.pipe && !recorder->opts->target.everything)
		pmux_keep_waiting(recorder->keep, NULL);
	if (recorder->writer.pipe || pmux_recording_open(&input, &recording))
		return 0;
	needs = pmux_needs_find(recording);
	for (size_t i = 0; i < needs.dsos.count; i++)
		pmux_keep_waiting(recorder->keep, pmux_dso_mapped_file(pmux_needs_dso(&needs, i)));
	pmux_needs_free(&needs);
	pmux_recording_close(recording);
	return 0;
}

static int show_round(struct pmux_recorder *recorder, const char *path)
{
	const struct pmux_record_args *args = recorder->context;
	struct pmux_input input = {
		.path = path, .symbol = args->symbol,
		.symbols = { .quiet = recorder->parts.count > 1, .offline = true },
	};
	struct pmux_report_options wanted = {
		.sort = args->sort, .rows = args->rows, .brief = true, .is_round = true,
		.format = args->opts.json ? PMUX_FORMAT_JSON : PMUX_FORMAT_TEXT,
	};
	int ret;

	if (!wanted.sort.count && !args->opts.branches.perf_bits)
		pmux_sort_parse(&wanted.sort, args->opts.off_cpu ? "sym,dso,state" : "sym,dso");
	ret = pmux_round_print(&input, wanted);
	recorder->run.stopped |= recorder->parts.count == args->rounds || ret == -EPIPE;
	if (ret != -EPIPE)
		return ret;
	/* A reader such as head has had enough. */
	if (errno == EPIPE)
		clearerr(stdout);
	return 0;
}

static bool take_keys(void)
{
	for (char key; (key = pmux_screen_key());)
		if (key == 'q' || key == 'Q')
			return false;
	return true;
}

/* A report names the recording's losses, so the recorder does that only where there is none. */
static int conclude(const struct pmux_record_args *args, const struct pmux_recorder *recorder,
		    const char *path)
{
	bool reports = has_report(args, recorder);
	int ret;

	if (reports && recorder->parts.count > 1 && !args->opts.quiet)
		pmux_note("in %s:", path);
	ret = reports ? report(args, path) : 0;
	if (!reports || ret || (recorder->parts.count > 1 && !args->opts.overwrite))
		pmux_losses_warn(&recorder->losses);
	return ret;
}

static int run_plan(const struct pmux_record_args *args, const struct pmux_machine *machine,
		    const struct pmux_record_plan *plan)
{
	bool live = args->opts.live;
	struct pmux_recorder recorder = {
		.opts = &args->opts, .machine = machine, .plan = plan,
		.take_part = live ? show_round : keep_needed_files, .context = args,
		.take_input = live && pmux_screen_has_keys() ? take_keys : NULL,
	};
	const char *path;
	int ret;

	if (args->opts.dry_run)
		return pmux_recorder_dry_run(&recorder) ? EXIT_FAILURE : EXIT_SUCCESS;
	/* A round is drawn in one piece. */
	if (live)
		setvbuf(stdout, NULL, _IOFBF, 0);
	ret = pmux_recorder_run(&recorder);
	pmux_screen_leave();
	path = recorder.parts.last_path ?: args->opts.path;
	if (!ret) {
		pmux_run_restore_signals(&recorder.run);
		keep_needed_files(&recorder, path);
	}
	pmux_keep_free(recorder.keep);
	ret = ret ?: conclude(args, &recorder, path);
	free(recorder.parts.last_path);
	return recorder.exit_status ?: ret || recorder.parts.failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int record(const struct pmux_record_args *args)
{
	struct pmux_machine machine;
	struct pmux_record_plan plan;
	int status;

	if (pmux_machine_read(&machine))
		return EXIT_FAILURE;
	status = pmux_record_plan_make(&plan, &args->opts, &machine);
	if (status)
		status = status == -EINVAL ? PMUX_EXIT_USAGE : EXIT_FAILURE;
	else
		status = run_plan(args, &machine, &plan);
	pmux_record_plan_free(&plan);
	pmux_machine_free(&machine);
	return status;
}

static int command_main(enum pmux_record_command command, int argc, char **argv)
{
	struct pmux_record_args args = { .command = command, .opts.arguments = argv };
	int extra_words = command == PMUX_COMMAND_MEM_RECORD;	/* in the command's name */
	int status = EXIT_SUCCESS;

	if (pmux_record_args_parse(&args, argc - extra_words, argv + extra_words))
		status = PMUX_EXIT_USAGE;
	else if (!args.help && args.opts.snapshot_at && pmux_snapshot_function_find(&args.opts))
		status = EXIT_FAILURE;
	else if (!args.help)
		status = record(&args);
	pmux_record_opts_free(&args.opts);
	return status;
}

int pmux_record_main(int argc, char **argv)
{
	return command_main(PMUX_COMMAND_RECORD, argc, argv);
}

int pmux_sample_main(int argc, char **argv)
{
	return command_main(PMUX_COMMAND_SAMPLE, argc, argv);
}

int pmux_top_main(int argc, char **argv)
{
	return command_main(PMUX_COMMAND_TOP, argc, argv);
}

int pmux_mem_record_main(int argc, char **argv)
{
	return command_main(PMUX_COMMAND_MEM_RECORD, argc, argv);
}
