// SPDX-License-Identifier: GPL-2.0-only
/* pmux c2c: its options and help. "c2c record" is "mem record". */
#include <errno.h>
#include <stdlib.h>

#include "cli/commands.h"
#include "cli/record_options.h"
#include "cli/report_common.h"
#include "cli/verb.h"
#include "hist/c2c.h"
#include "report/c2c_print.h"
#include "util/message.h"

struct c2c_args {
	struct pmux_report_args args;
	u64 line_bytes, threshold;
};

enum { OPT_LINE_SIZE = PMUX_OPT_OWN, OPT_DOUBLE, OPT_THRESHOLD };

static const struct option long_options[] = {
	PMUX_REPORT_LONG_OPTIONS,
	PMUX_ROWS_OPTION,
	{ "line-size", required_argument, NULL, OPT_LINE_SIZE },
	{ "double-cl", no_argument, NULL, OPT_DOUBLE },
	{ "threshold", required_argument, NULL, OPT_THRESHOLD },
	{}
};

static const char help[] =
	"Usage: pmux c2c [report] [OPTIONS]\n"
	"       pmux c2c record ...      the same as 'pmux mem record'\n\n"
	"Find cache lines that cores take from each other, tell false sharing from true,\n"
	"and name the variables, offsets, threads and source lines.\n\n"
	"      --rows N         cache lines to list (10); 0 is all\n"
	"      --line-size N    bytes in a line (64); --double-cl is 128\n"
	"      --threshold N    contended samples that a line needs (3)\n";

static int take(struct pmux_report_args *args, int option)
{
	struct c2c_args *options = (struct c2c_args *)args;

	if (option == OPT_LINE_SIZE)
		return pmux_report_args_number("--line-size", &options->line_bytes);
	if (option == OPT_THRESHOLD)
		return pmux_report_args_number("--threshold", &options->threshold);
	options->line_bytes = 2 * (u64)PMUX_CACHE_LINE_BYTES;
	return 0;
}

static int check(struct pmux_report_args *args)
{
	u64 bytes = ((struct c2c_args *)args)->line_bytes;

	if (bytes < 16 || bytes > PMUX_CACHE_LINE_BYTES_MAX || !powerof2(bytes))
		return pmux_fail(EINVAL, "--line-size takes a power of two from 16 to %d",
				 PMUX_CACHE_LINE_BYTES_MAX);
	return 0;
}

static int run(struct pmux_report_args *args, struct pmux_recording *recording, FILE *out)
{
	const struct c2c_args *options = (struct c2c_args *)args;
	struct pmux_c2c_options wanted = {
		.line_bytes = options->line_bytes,
		.threshold = options->threshold,
		.max_lines = pmux_report_args_rows(args, PMUX_C2C_LINES),
	};
	struct pmux_c2c c2c = pmux_c2c_find(recording, &wanted);
	const char *caveat = pmux_c2c_caveat(&c2c);

	if (caveat)
		pmux_warn("%s", caveat);
	pmux_c2c_print(recording, &c2c, args->format, out);
	pmux_c2c_free(&c2c);
	return 0;
}

int pmux_c2c_main(int argc, char **argv)
{
	static const struct pmux_report_command command = {
		.name = "c2c",
		.help = help,
		.letters = PMUX_REPORT_SHORT_OPTIONS,
		.options = long_options,
		.take = take,
		.check = check,
		.run = run,
	};
	struct c2c_args options = {
		.line_bytes = PMUX_CACHE_LINE_BYTES,
		.threshold = PMUX_C2C_THRESHOLD,
	};

	if (pmux_verb_take("report", argc, argv, command.letters, command.options))
		return pmux_report_command_main(&command, &options.args, argc - 1, argv + 1);
	/* In "c2c -i record", the word is a file. */
	if (pmux_verb_position(argc, argv, command.letters, command.options) < argc &&
	    pmux_mem_take_record_verb(argc, argv))
		return pmux_mem_record_main(argc, argv);
	return pmux_report_command_main(&command, &options.args, argc, argv);
}
