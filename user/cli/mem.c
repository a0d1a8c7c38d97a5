// SPDX-License-Identifier: GPL-2.0-only
/* pmux mem: the options and help of "mem report", and the choice between it and "mem record". */
#include <errno.h>
#include <stdlib.h>

#include "cli/commands.h"
#include "cli/record_options.h"
#include "cli/report_common.h"
#include "cli/verb.h"
#include "report/report.h"
#include "util/alloc.h"
#include "util/message.h"
#include "util/text.h"

struct mem_args {
	struct pmux_report_args args;
	struct pmux_report_options report;
};

static const struct option long_options[] = {
	PMUX_REPORT_LONG_OPTIONS,
	PMUX_ROWS_OPTION,
	{ "sort", required_argument, NULL, 's' },
	{ "type", required_argument, NULL, 't' },
	{ "phys-data", no_argument, NULL, 'p' },
	{ "show-nr-samples", no_argument, NULL, 'n' },
	{}
};

static const char usage[] =
	"Usage: pmux mem record [OPTIONS] [--] [COMMAND]\n"
	"       pmux mem report [OPTIONS]\n\n"
	"Record loads and stores with SPE, and rank them. Each has a --help of its own.\n";

static const char help[] =
	"Usage: pmux mem report [OPTIONS]\n\n"
	"Rank loads and stores, with their shares of the samples and of the latency, and\n"
	"their median and 99th-percentile latency, split into issue, translation and the rest.\n\n"
	"  -s, --sort KEYS      what makes a row (hw_dsrc,sym,symbol_daddr,dso_daddr)\n"
	"  -t, --type TYPES     load, store or both\n"
	"  -p, --phys-data      add phys_daddr to the default keys\n"
	"      --rows N         rows for each event (50); 0 is all\n"
	PMUX_SORT_KEYS_HELP;

static int take_types(unsigned int *ops)
{
	char *copy = pmux_strdup(optarg), *rest = copy, *name;
	int ret = 0;

	while (!ret && (name = pmux_text_next_word(&rest))) {
		if (!strcasecmp(name, "load"))
			*ops |= 1U << PMUX_OP_LOAD;
		else if (!strcasecmp(name, "store"))
			*ops |= 1U << PMUX_OP_STORE;
		else
			ret = pmux_fail(EINVAL, "--type takes load, store or load,store, not '%s'",
					name);
	}
	free(copy);
	return ret;
}

static int take(struct pmux_report_args *args, int option)
{
	struct pmux_report_options *report = &((struct mem_args *)args)->report;

	report->physical |= option == 'p';
	if (option == 't')
		return take_types(&report->ops);
	return option == 's' ? pmux_sort_parse(&report->sort, optarg) : 0;
}

static int run(struct pmux_report_args *args, struct pmux_recording *recording, FILE *out)
{
	struct pmux_report_options *report = &((struct mem_args *)args)->report;

	report->ops = report->ops ?: 1U << PMUX_OP_LOAD | 1U << PMUX_OP_STORE;
	report->format = args->format;
	report->rows = pmux_report_args_rows(args, PMUX_DEFAULT_ROWS);
	return pmux_report(recording, report, out);
}

int pmux_mem_main(int argc, char **argv)
{
	static const struct pmux_report_command command = {
		.name = "mem report",
		.help = help,
		.letters = PMUX_REPORT_SHORT_OPTIONS "s:t:pn",
		.options = long_options,
		.take = take,
		.run = run,
	};
	struct mem_args options = {};

	if (pmux_verb_take("report", argc, argv, command.letters, command.options))
		return pmux_report_command_main(&command, &options.args, argc - 1, argv + 1);
	if (pmux_mem_take_record_verb(argc, argv))
		return pmux_mem_record_main(argc, argv);
	if (argc > 1 && (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h"))) {
		fputs(usage, stdout);
		return EXIT_SUCCESS;
	}
	pmux_error("'pmux mem' is followed by record or report, and then the options");
	return PMUX_EXIT_USAGE;
}
