// SPDX-License-Identifier: GPL-2.0-only
/* pmux annotate: its options and help. */
#include <errno.h>
#include <stdlib.h>

#include "cli/commands.h"
#include "cli/report_common.h"
#include "report/annotate.h"
#include "report/annotate_type.h"
#include "report/quality.h"
#include "util/alloc.h"
#include "util/message.h"
#include "util/text.h"

struct annotate_args {
	struct pmux_report_args args;
	struct pmux_annotate_options annotate;
	struct pmux_annotate_type_options types;
	bool by_type;
};

enum { OPT_LINES = PMUX_OPT_OWN, OPT_DISASSEMBLE, OPT_FULL, OPT_TYPE };

static const struct option long_options[] = {
	PMUX_REPORT_LONG_OPTIONS,
	PMUX_ROWS_OPTION,
	{ "lines", no_argument, NULL, OPT_LINES },
	{ "disassemble", no_argument, NULL, OPT_DISASSEMBLE },
	{ "full", no_argument, NULL, OPT_FULL },
	{ "type", required_argument, NULL, OPT_TYPE },
	{ "data-type", optional_argument, NULL, OPT_TYPE },
	{}
};

static const char help[] =
	"Usage: pmux annotate [OPTIONS] [FUNCTIONS]\n"
	"       pmux annotate [OPTIONS] --type NAME\n\n"
	"Show a function's samples by source line and by instruction, with inlined frames.\n"
	"For SPE, each also has its mean latency and its miss and misprediction rates.\n"
	"FUNCTIONS is a list, and matches as that of --symbol does.\n\n"
	"      --rows N         with no FUNCTIONS, the N hottest (5); 0 is all\n"
	"      --lines          source lines only\n"
	"      --full           also the stretches of a long function that have no samples\n"
	"      --type NAME      instead, draw this struct by cache line, with its holes and\n"
	"                       each member's samples, latency and misses; may be repeated\n"
	"      --data-type      the same for the hottest structs, or with =NAME, for that one\n";

static int take_type(struct annotate_args *options)
{
	options->by_type = true;
	if (!optarg)
		return 0;
	if (!*pmux_text_one_line(optarg))
		return pmux_fail(EINVAL, "--type needs a name; 'pmux mem report --sort type' lists them");
	*pmux_array_push(options->types.names, options->types.nr_names) = optarg;
	return 0;
}

static int take(struct pmux_report_args *args, int option)
{
	struct pmux_annotate_options *annotate = &((struct annotate_args *)args)->annotate;

	if (option == OPT_TYPE)
		return take_type((struct annotate_args *)args);
	if (option == OPT_FULL)
		annotate->full = true;
	else
		annotate->disassemble = option == OPT_DISASSEMBLE;
	return 0;
}

static int check(struct pmux_report_args *args)
{
	struct annotate_args *options = (struct annotate_args *)args;

	if (options->by_type && args->nr_words)
		return pmux_fail(EINVAL, "'%s' is left over. Name a type with --type, and to see only some functions' accesses to it, add --symbol",
				 *args->words);
	options->annotate.format = args->format;
	options->types.format = args->format;
	if (args->has_rows)
		options->annotate.functions = args->rows ?: SIZE_MAX;
	options->types.types = options->annotate.functions;
	return 0;
}

static int run(struct pmux_report_args *args, struct pmux_recording *recording, FILE *out)
{
	struct annotate_args *options = (struct annotate_args *)args;
	struct pmux_annotate_options *annotate = &options->annotate;
	int ret;

	if (options->by_type)
		ret = pmux_annotate_types(recording, &options->types, out);
	else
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
		.check = check,
		.run = run,
	};
	struct annotate_args options = { .annotate.disassemble = true };
	int status = pmux_report_command_main(&command, &options.args, argc, argv);

	free(options.types.names);
	return status;
}
