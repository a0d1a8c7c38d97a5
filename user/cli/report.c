// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>

#include "analysis/html.h"
#include "analysis/quality.h"
#include "analysis/report.h"
#include "analysis/stacks.h"
#include "cli/commands.h"
#include "cli/reading.h"
#include "util/message.h"

struct options {
	struct pmux_reading reading;
	struct pmux_report_options report;
	const char *html;
	bool folded;
};

enum {
	OPT_HTML = PMUX_OPT_OWN,
	OPT_FOLDED,
	OPT_CALLERS,
	OPT_CALLEES,
	OPT_CHILDREN,
	OPT_NO_CHILDREN,
	OPT_NO_BRANCHES,
	OPT_ANNOTATE,
	OPT_DISASSEMBLE,
};

static const struct option known[] = {
	PMUX_READING_LONG_OPTIONS,
	PMUX_ROWS_OPTION,
	{ "sort", required_argument, NULL, 's' },
	{ "html", required_argument, NULL, OPT_HTML },
	{ "folded", no_argument, NULL, OPT_FOLDED },
	{ "call-graph", no_argument, NULL, 'g' },
	{ "callers", no_argument, NULL, OPT_CALLERS },
	{ "callees", no_argument, NULL, OPT_CALLEES },
	{ "children", no_argument, NULL, OPT_CHILDREN },
	{ "no-children", no_argument, NULL, OPT_NO_CHILDREN },
	{ "branch-stack", no_argument, NULL, 'b' },
	{ "no-branch-stack", no_argument, NULL, OPT_NO_BRANCHES },
	{ "annotate", no_argument, NULL, OPT_ANNOTATE },
	{ "disassemble", no_argument, NULL, OPT_DISASSEMBLE },
	{ "show-nr-samples", no_argument, NULL, 'n' },
	{}
};

static const char help[] =
	"Usage: pmux report [OPTIONS]\n\n"
	"Rank a recording's samples, the most sampled first, and state its quality.\n\n"
	"  -s, --sort KEYS      what makes a row (comm,dso,sym)\n"
	"      --rows N         rows for each event (50); 0 is all\n"
	"      --annotate       go on to the hottest functions' source lines\n"
	"      --disassemble    and to their instructions\n"
	"      --html FILE      write one web page that works offline\n"
	"\nCall chains (recorded with -g):\n"
	"      --callers        who called each row\n"
	"      --callees        whom it called; -g is both\n"
	"      --children       order by total, and not by self\n"
	"      --no-children    leave out the totals\n"
	"      --folded         a line for each stack, for flame-graph tools\n"
	"\nBranches (the default for a recording made with -b or -j):\n"
	"  -b, --branch-stack   rank branches by source and target\n"
	"      --no-branch-stack  rank the samples\n"
	PMUX_SORT_KEYS_HELP
	"  branches  symbol_from symbol_to dso_from dso_to srcline_from srcline_to\n"
	"            addr_from addr_to branch_type mispredict\n";

static int take(struct pmux_reading *reading, int option)
{
	struct options *options = (struct options *)reading;
	struct pmux_report_options *report = &options->report;

	options->html = option == OPT_HTML ? optarg : options->html;
	options->folded |= option == OPT_FOLDED;
	report->callers |= option == OPT_CALLERS || option == 'g';
	report->callees |= option == OPT_CALLEES || option == 'g';
	report->by_total |= option == OPT_CHILDREN;
	report->no_totals |= option == OPT_NO_CHILDREN;
	report->branches |= option == 'b';
	report->no_branches |= option == OPT_NO_BRANCHES;
	report->annotate |= option == OPT_ANNOTATE || option == OPT_DISASSEMBLE;
	report->disassemble |= option == OPT_DISASSEMBLE;
	return option == 's' ? pmux_sort_parse(&report->sort, optarg) : 0;
}

/* Why the options do not go together, or NULL. */
static const char *conflict(const struct options *options)
{
	const struct pmux_report_options *report = &options->report;
	bool branches = report->branches || (report->sort.flags & PMUX_KEY_OF_BRANCH);
	bool calls = report->callers || report->callees;
	enum pmux_format format = options->reading.format;

	if (!!options->html + options->folded + (format != PMUX_FORMAT_TEXT) > 1)
		return "choose one of --html, --folded, --json and --csv";
	if (options->html && options->reading.output)
		return "--html names its own file; leave out -o";
	if ((options->html || options->folded) && (report->sort.count || branches))
		return "--html and --folded go by function, and take neither --sort nor -b";
	if (format == PMUX_FORMAT_CSV && (calls || report->annotate))
		return "CSV holds one table; for callers or callees use --json, and for lines 'pmux annotate --csv'";
	if (branches && (calls || report->by_total || report->no_branches))
		return "a report of branches excludes --callers, --callees, --children and --no-branch-stack";
	if (report->by_total && report->no_totals)
		return "choose one of --children and --no-children";
	return NULL;
}

static int settle(struct pmux_reading *reading)
{
	struct options *options = (struct options *)reading;
	const char *clash = conflict(options);

	if (clash)
		return pmux_fail(EINVAL, "%s", clash);
	reading->output = options->html ?: reading->output;
	options->report.format = reading->format;
	options->report.rows = pmux_reading_rows(reading, PMUX_DEFAULT_ROWS);
	return 0;
}

static int run(struct pmux_reading *reading, struct pmux_recording *recording, FILE *out)
{
	const struct options *options = (struct options *)reading;
	struct pmux_stacks stacks;

	if (options->html) {
		pmux_html_report(recording, out);
	} else if (options->folded) {
		stacks = pmux_stacks_build(recording);
		pmux_stacks_print_folded(&stacks, out);
		free(stacks.nodes);
	} else {
		return pmux_report(recording, &options->report, out);
	}
	pmux_quality_warn(recording);
	return 0;
}

int pmux_report_main(int argc, char **argv)
{
	static const struct pmux_reading_command command = {
		.name = "report",
		.help = help,
		.letters = PMUX_READING_SHORT_OPTIONS "s:gbn",
		.options = known,
		.take = take,
		.settle = settle,
		.run = run,
	};
	struct options options = {};

	return pmux_reading_main(&command, &options.reading, argc, argv);
}
