// SPDX-License-Identifier: GPL-2.0-only
/* pmux report: its options and help, and the choice of a view. */
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

#include "cli/commands.h"
#include "cli/report_common.h"
#include "hist/calltree.h"
#include "report/folded.h"
#include "report/header.h"
#include "report/quality.h"
#include "report/report.h"
#include "tally/html.h"
#include "util/alloc.h"
#include "util/message.h"
#include "util/text.h"

#define DEFAULT_TREE_LIMIT	0.5	/* percent, as in perf */

struct report_args {
	struct pmux_report_args args;
	struct pmux_report_options report;
	const char *html;
	bool folded, header_only;
	bool call_graph, no_inline, has_call_limit;
	bool hides_callers, hides_callees;	/* by a word of -g */
	bool bare_call_graph;		/* -g came with no argument attached */
};

enum {
	OPT_HTML = PMUX_OPT_OWN,
	OPT_FOLDED,
	OPT_CALLERS,
	OPT_CALLEES,
	OPT_CHILDREN,
	OPT_NO_CHILDREN,
	OPT_INLINE,
	OPT_NO_INLINE,
	OPT_NO_BRANCHES,
	OPT_ANNOTATE,
	OPT_DISASSEMBLE,
	OPT_PERCENT_LIMIT,
	OPT_HEADER,
	OPT_HEADER_ONLY,
};

static const struct option long_options[] = {
	PMUX_REPORT_LONG_OPTIONS,
	PMUX_ROWS_OPTION,
	{ "sort", required_argument, NULL, 's' },
	{ "html", required_argument, NULL, OPT_HTML },
	{ "folded", no_argument, NULL, OPT_FOLDED },
	{ "percent-limit", required_argument, NULL, OPT_PERCENT_LIMIT },
	{ "header", no_argument, NULL, OPT_HEADER },
	{ "header-only", no_argument, NULL, OPT_HEADER_ONLY },
	{ "call-graph", optional_argument, NULL, 'g' },
	{ "callers", no_argument, NULL, OPT_CALLERS },
	{ "callees", no_argument, NULL, OPT_CALLEES },
	{ "children", no_argument, NULL, OPT_CHILDREN },
	{ "no-children", no_argument, NULL, OPT_NO_CHILDREN },
	{ "inline", no_argument, NULL, OPT_INLINE },
	{ "no-inline", no_argument, NULL, OPT_NO_INLINE },
	{ "branch-stack", no_argument, NULL, 'b' },
	{ "no-branch-stack", no_argument, NULL, OPT_NO_BRANCHES },
	{ "annotate", no_argument, NULL, OPT_ANNOTATE },
	{ "disassemble", no_argument, NULL, OPT_DISASSEMBLE },
	{ "show-nr-samples", no_argument, NULL, 'n' },
	{}
};

static const char help[] =
	"Usage: pmux report [OPTIONS]\n\n"
	"Rank a recording's samples by their share of each event, and state its quality.\n\n"
	"  -s, --sort KEYS      what makes a row (comm,dso,sym)\n"
	"      --rows N         rows for each event (50); 0 is all\n"
	"      --percent-limit N  leave out rows and calls below N% of their event\n"
	"  -d NAMES             the same as --dso\n"
	"      --header         begin with where and how it was recorded; or --header-only\n"
	"      --annotate       go on to the hottest functions' source lines\n"
	"      --disassemble    and to their instructions\n"
	"      --html FILE      write one web page that works offline\n"
	"\nCall chains (recorded with -g or --call-graph):\n"
	"  -g [inverted][,N]    add a call tree, top-down or inverted, down to N% (0.5)\n"
	"      --callers        who called each row\n"
	"      --callees        whom it called\n"
	"      --children       order by total, and not by self\n"
	"      --no-children    leave out the totals\n"
	"      --folded         a line for each stack, for flame-graph tools\n"
	"      --no-inline      give inlined functions no frames; --inline is the default\n"
	"\nBranches (the default for a recording made with -b or -j):\n"
	"  -b, --branch-stack   rank branches by source and target\n"
	"      --no-branch-stack  rank the samples\n"
	PMUX_SORT_KEYS_HELP
	PMUX_BRANCH_KEYS_HELP;

/* The words of perf's "-g graph,0.5,caller". Its orders name the end that a tree starts from. */
static const struct call_graph_word {
	const char *name;
	bool no_callers, no_callees, folded;
} call_graph_words[] = {
	{ .name = "none", .no_callers = true, .no_callees = true },
	{ .name = "caller", .no_callers = true },
	{ .name = "callee", .no_callees = true },
	{ .name = "top-down", .no_callers = true },
	{ .name = "inverted", .no_callees = true },
	{ .name = "folded", .no_callers = true, .no_callees = true, .folded = true },
	{ .name = "graph" }, { .name = "fractal" }, { .name = "flat" },
	{ .name = "function" }, { .name = "percent" },
};

static int take_call_graph_word(struct report_args *options, const char *word)
{
	if (isdigit((u8)*word) || *word == '.') {
		options->has_call_limit = true;
		return pmux_report_args_percent("-g", word, 100, &options->report.call_limit);
	}
	for (size_t i = 0; i < ARRAY_SIZE(call_graph_words); i++) {
		const struct call_graph_word *each = &call_graph_words[i];

		if (strcasecmp(word, each->name) != 0)
			continue;
		options->hides_callers |= each->no_callers;
		options->hides_callees |= each->no_callees;
		options->folded |= each->folded;
		return 0;
	}
	return pmux_fail(EINVAL, "-g takes top-down (or caller), inverted (or callee), none, folded or a percentage, not '%s'; name a recording with -i FILE",
			 word);
}

static int take_call_graph(struct report_args *options, const char *typed)
{
	char *copy = pmux_strdup(typed), *rest = copy, *word;
	int ret = 0;

	while (!ret && (word = pmux_text_next_word(&rest)))
		ret = take_call_graph_word(options, word);
	free(copy);
	return ret;
}

static int take(struct pmux_report_args *args, int option)
{
	struct report_args *options = (struct report_args *)args;
	struct pmux_report_options *report = &options->report;

	options->html = option == OPT_HTML ? optarg : options->html;
	options->folded |= option == OPT_FOLDED;
	report->callers |= option == OPT_CALLERS;
	report->callees |= option == OPT_CALLEES;
	options->call_graph |= option == 'g';
	if (option == OPT_INLINE || option == OPT_NO_INLINE)
		options->no_inline = option == OPT_NO_INLINE;
	report->by_total |= option == OPT_CHILDREN;
	report->no_totals |= option == OPT_NO_CHILDREN;
	report->branches |= option == 'b';
	report->no_branches |= option == OPT_NO_BRANCHES;
	report->annotate |= option == OPT_ANNOTATE || option == OPT_DISASSEMBLE;
	report->disassemble |= option == OPT_DISASSEMBLE;
	options->header_only |= option == OPT_HEADER_ONLY;
	report->header |= option == OPT_HEADER || option == OPT_HEADER_ONLY;
	options->bare_call_graph |= option == 'g' && !optarg;
	if (option == 'g' && optarg)
		return take_call_graph(options, optarg);
	if (option == OPT_PERCENT_LIMIT)
		return pmux_report_args_percent("--percent-limit", optarg, 100, &report->row_limit);
	return option == 's' ? pmux_sort_parse(&report->sort, optarg) : 0;
}

/* Why the options do not go together, or NULL. */
static const char *conflict(const struct report_args *options)
{
	const struct pmux_report_options *report = &options->report;
	bool branches = report->branches || (report->sort.flags & PMUX_KEY_OF_BRANCH);
	bool calls = report->callers || report->callees || report->tree;
	enum pmux_format format = options->args.format;

	if (!!options->html + options->folded + (format != PMUX_FORMAT_TEXT) > 1)
		return "choose one of --html, --folded, --json and --csv";
	if (options->html && options->args.output)
		return "--html names its own file; leave out -o";
	if ((options->html || options->folded) && (report->sort.count || branches))
		return "--html and --folded go by function, and take neither --sort nor -b";
	if ((options->html || options->folded) && (report->row_limit > 0 || report->call_limit > 0))
		return "--html and --folded show every stack, and take no limit in percent";
	if (report->header && (options->html || options->folded || format == PMUX_FORMAT_CSV))
		return "--header goes with text or --json";
	if (format == PMUX_FORMAT_CSV && (calls || report->annotate))
		return "CSV holds one table; for callers or callees use --json, and for lines 'pmux annotate --csv'";
	if (branches && (calls || report->by_total || report->no_branches))
		return "a report of branches excludes -g, --callers, --callees, --children and --no-branch-stack";
	if (report->by_total && report->no_totals)
		return "choose one of --children and --no-children";
	return NULL;
}

/* A bare buffer's rows are addresses, and annotation has them and source lines too. */
static bool shows_only_names(const struct report_args *options)
{
	const struct pmux_sort *sort = &options->report.sort;

	for (unsigned int i = 0; i < sort->count; i++)
		if (sort->keys[i]->kind == PMUX_KEY_ADDRESS)
			return false;
	return !options->html && !options->report.annotate && !options->args.input.raw;
}

/* In text, -g is a tree. The other formats get each row's callers and callees. */
static void apply_call_graph(struct report_args *options)
{
	struct pmux_report_options *report = &options->report;

	if (!options->call_graph || (options->hides_callers && options->hides_callees))
		return;
	if (options->args.format == PMUX_FORMAT_TEXT) {
		report->tree = true;
		report->tree_order = options->hides_callees ? PMUX_CALLTREE_INVERTED :
							      PMUX_CALLTREE_TOP_DOWN;
	} else {
		report->callers |= !options->hides_callers;
		report->callees |= !options->hides_callees;
	}
}

/* Finding inlined functions takes time, and a plain ranking by self would list them last. */
static bool has_use_for_inlined(const struct report_args *options)
{
	const struct pmux_report_options *report = &options->report;

	return report->tree || report->callers || report->callees || report->by_total ||
	       options->folded || options->html ||
	       (options->args.input.symbol && !report->no_totals && !report->annotate);
}

static int check(struct pmux_report_args *args)
{
	struct report_args *options = (struct report_args *)args;
	const char *clash;

	/* getopt leaves the argument of "-g none" for a word of its own. */
	if (args->nr_words && !options->bare_call_graph)
		return pmux_report_args_reject_word("report", *args->words);
	if (args->nr_words && take_call_graph(options, *args->words))
		return -EINVAL;
	apply_call_graph(options);
	clash = conflict(options);
	if (clash)
		return pmux_fail(EINVAL, "%s", clash);
	args->output = options->html ?: args->output;
	args->only_names = shows_only_names(options);
	args->input.inlined = !options->no_inline && has_use_for_inlined(options);
	if (!options->has_call_limit)
		options->report.call_limit = options->report.row_limit ?:
					     options->report.tree ? DEFAULT_TREE_LIMIT : 0;
	options->report.format = args->format;
	options->report.rows = pmux_report_args_rows(args, PMUX_DEFAULT_ROWS);
	return 0;
}

static void print_header(const struct pmux_report_args *args, const struct pmux_perf_file *file,
			 FILE *out)
{
	if (args->format == PMUX_FORMAT_JSON)
		pmux_json_print(json_pack("{so}", "header", pmux_header_json(file)), out);
	else
		pmux_header_print(file, out);
}

static int run(struct pmux_report_args *args, struct pmux_recording *recording, FILE *out)
{
	const struct report_args *options = (struct report_args *)args;
	struct pmux_calltree tree;

	if (options->header_only) {
		/* No sample is read, so it is not the filters that leave none. */
		recording->filter.active = false;
		print_header(args, &recording->file, out);
		return 0;
	}
	if (options->html) {
		pmux_html_report(recording, &args->input, out);
	} else if (options->folded) {
		tree = pmux_calltree_build(recording, PMUX_CALLTREE_TOP_DOWN);
		pmux_calltree_print_folded(&tree, out);
		free(tree.nodes);
	} else {
		return pmux_report(recording, &options->report, out);
	}
	pmux_quality_warn(recording);
	return 0;
}

int pmux_report_main(int argc, char **argv)
{
	static const struct pmux_report_command command = {
		.name = "report",
		.help = help,
		.letters = PMUX_REPORT_SHORT_OPTIONS "s:d:g::bn",
		.options = long_options,
		.most_words = 1,
		.take = take,
		.check = check,
		.run = run,
	};
	struct report_args options = {};

	return pmux_report_command_main(&command, &options.args, argc, argv);
}
