// SPDX-License-Identifier: GPL-2.0-only
/* pmux annotate: its options and help. */
#include "cli/commands.h"
#include "cli/report_common.h"
#include "report/annotate.h"
#include "report/quality.h"

struct annotate_args {
	struct pmux_report_args args;
	struct pmux_annotate_options annotate;
};

enum { OPT_LINES = PMUX_OPT_OWN, OPT_DISASSEMBLE, OPT_FULL };

static const struct option long_options[] = {
	PMUX_REPORT_LONG_OPTIONS,
	PMUX_ROWS_OPTION,
	{ "lines", no_argument, NULL, OPT_LINES },
	{ "disassemble", no_argument, NULL, OPT_DISASSEMBLE },
	{ "full", no_argument, NULL, OPT_FULL },
	{}
};

static const char help[] =
	"Usage: pmux annotate [OPTIONS] [FUNCTIONS]\n\n"
	"Show a function's samples by source line and by instruction, with inlined frames.\n"
	"For SPE, each also has its mean latency and its miss and misprediction rates.\n"
	"FUNCTIONS is a list, and matches as that of --symbol does.\n\n"
	"      --rows N         with no FUNCTIONS, the N hottest (5); 0 is all\n"
	"      --lines          source lines only\n"
	"      --full           also the stretches of a long function that have no samples\n";

static int take(struct pmux_report_args *args, int option)
{
	struct pmux_annotate_options *annotate = &((struct annotate_args *)args)->annotate;

	if (option == OPT_FULL)
		annotate->full = true;
	else
		annotate->disassemble = option == OPT_DISASSEMBLE;
	return 0;
}

static int run(struct pmux_report_args *args, struct pmux_recording *recording, FILE *out)
{
	struct pmux_annotate_options *annotate = &((struct annotate_args *)args)->annotate;
	int ret;

	annotate->format = args->format;
	if (args->has_rows)
		annotate->functions = args->rows ?: SIZE_MAX;
	ret = pmux_name_list_parse(&annotate->names, "annotate", *args->words) ?:
	      pmux_annotate(recording, annotate, out);
	pmux_name_list_free(&annotate->names);
	fflush(out);
	pmux_quality_warn(recording);
	return ret;
}

int pmux_annotate_main(int argc, char **argv)
{
	static const struct pmux_report_command command = {
		.name = "annotate",
		.help = help,
		.letters = PMUX_REPORT_SHORT_OPTIONS "d:",
		.options = long_options,
		.most_words = 1,
		.take = take,
		.run = run,
	};
	struct annotate_args options = { .annotate.disassemble = true };

	return pmux_report_command_main(&command, &options.args, argc, argv);
}
