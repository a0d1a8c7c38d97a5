// SPDX-License-Identifier: GPL-2.0-only
/* pmux record, sample and "mem record": plan, record, and print the closing report. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>

#include "archive/needs.h"
#include "cli/commands.h"
#include "cli/record_options.h"
#include "device/machine.h"
#include "profile/filter_match.h"
#include "record/recorder.h"
#include "report/report.h"

#define HOTTEST_ROWS 10

static bool reports_in_full(const struct pmux_record_args *args)
{
	return args->opts.json || args->annotate || args->disassemble;
}

static bool has_report(const struct pmux_record_args *args,
		       const struct pmux_recorder *recorder)
{
	if (recorder->writer.pipe)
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

static int report(const struct pmux_record_args *args)
{
	const struct pmux_record_opts *opts = &args->opts;
	struct pmux_input input = { .path = opts->path, .symbol = args->symbol };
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
static void keep_needed_files(const struct pmux_record_opts *opts,
			      const struct pmux_recorder *recorder)
{
	struct pmux_input input = {
		.path = opts->path, .symbols = { .quiet = true, .offline = true },
	};
	struct pmux_recording *recording;
	struct pmux_needs needs;

	/* Past the limit of a file's size, let the copy fail and be explained. */
	signal(SIGXFSZ, SIG_IGN);
	if (recorder->writer.pipe && !opts->target.everything)
		pmux_keep_waiting(recorder->keep, NULL);
	if (recorder->writer.pipe || pmux_recording_open(&input, &recording))
		return;
	needs = pmux_needs_find(recording);
	for (size_t i = 0; i < needs.dsos.count; i++)
		pmux_keep_waiting(recorder->keep, pmux_dso_mapped_file(pmux_needs_dso(&needs, i)));
	pmux_needs_free(&needs);
	pmux_recording_close(recording);
}

/* A report names the recording's losses, so the recorder does that only where there is none. */
static int conclude(const struct pmux_record_args *args, const struct pmux_recorder *recorder)
{
	bool reports = has_report(args, recorder);
	int ret = reports ? report(args) : 0;

	if (!reports || ret)
		pmux_losses_warn(&recorder->losses);
	return ret;
}

static int run_plan(const struct pmux_record_args *args, const struct pmux_machine *machine,
		    const struct pmux_record_plan *plan)
{
	struct pmux_recorder recorder = {
		.opts = &args->opts, .machine = machine, .plan = plan,
	};
	int ret;

	if (args->opts.dry_run)
		return pmux_recorder_dry_run(&recorder) ? EXIT_FAILURE : EXIT_SUCCESS;
	ret = pmux_recorder_run(&recorder);
	if (!ret) {
		pmux_run_restore_signals(&recorder.run);
		if (pmux_keep_stop(recorder.keep))
			keep_needed_files(&args->opts, &recorder);
	}
	pmux_keep_free(recorder.keep);
	ret = ret ?: conclude(args, &recorder);
	return recorder.exit_status ?: ret ? EXIT_FAILURE : EXIT_SUCCESS;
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

int pmux_mem_record_main(int argc, char **argv)
{
	return command_main(PMUX_COMMAND_MEM_RECORD, argc, argv);
}
