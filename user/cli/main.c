// SPDX-License-Identifier: GPL-2.0-only
/* The entry point: the table of commands, and the choice of one. */
#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "cli/commands.h"
#include "dialect/dialect.h"
#include "util/base.h"
#include "util/message.h"
#include "util/suggest.h"

static const struct command {
	const char *name;
	int (*main)(int argc, char **argv);
	const char *summary;
} commands[] = {
	{ "stat", pmux_stat_main, "count events and work out metrics" },
	{ "list", pmux_list_main, "list events, metrics and metric groups" },
	{ "man", pmux_man_main, "explain an event, a metric or a group" },
	{ "record", pmux_record_main, "sample a command with the PMU, SPE or BRBE" },
	{ "sample", pmux_sample_main, "sample what already runs" },
	{ "top", pmux_top_main, "show the hottest functions, live" },
	{ "report", pmux_report_main, "rank the hot spots of a recording" },
	{ "script", pmux_script_main, "print each sample of a recording" },
	{ "annotate", pmux_annotate_main, "show a function's samples by line and instruction" },
	{ "mem", pmux_mem_main, "record and report loads and stores" },
	{ "c2c", pmux_c2c_main, "find contended cache lines and false sharing" },
	{ "diff", pmux_diff_main, "compare two recordings, or two results of stat" },
	{ "archive", pmux_archive_main, "pack a recording with its names and lines" },
	{ "export", pmux_export_main, "convert recordings for pprof, Firefox, BOLT or AutoFDO" },
	{ "test", pmux_test_main, "show the configuration, and what blocks a feature" },
	{ "reg", pmux_reg_main, "read, write and experiment with raw registers" },
	{ "selftest", pmux_selftest_main, "check the silicon against known answers" },
	{ "discover", pmux_discover_main, "find what a new core's events and SPE's codes mean" },
	{ "board-report", pmux_board_report_main, "gather what a report from a board needs" },
	{ "monitor", pmux_monitor_main, "list sessions and follow the module's notices" },
	{ "version", pmux_version_main, "print the tool's and the module's versions" },
};

static void print_usage(FILE *out)
{
	fputs("Usage: pmux COMMAND [OPTIONS]\n"
	      "       pmux --help | --version\n\n"
	      "Count and sample with the Arm PMU, SPE and BRBE.\n\n", out);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		fprintf(out, "  %-13s %s\n", commands[i].name, commands[i].summary);
	fputs("\n'pmux COMMAND --help' gives a command's options.\n", out);
}

static int dispatch(int argc, char **argv)
{
	const char *name = argv[0];
	struct pmux_suggest suggest = { .typed = name };

	if (!strcmp(name, "--help") || !strcmp(name, "-h") || !strcasecmp(name, "help")) {
		print_usage(stdout);
		return EXIT_SUCCESS;
	}
	if (!strcmp(name, "--version"))
		name = "version";
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		if (!strcasecmp(name, commands[i].name))
			return commands[i].main(argc, argv);
		pmux_suggest_offer(&suggest, commands[i].name);
	}
	if (!pmux_explain_foreign_command(name))
		pmux_error("'%s' is not a command.%s 'pmux --help' lists them.", name,
			   pmux_suggest_text(&suggest));
	return PMUX_EXIT_USAGE;
}

int main(int argc, char **argv)
{
	int status;

	if (argc < 2) {
		print_usage(stderr);
		return PMUX_EXIT_USAGE;
	}
	/* Output is UTF-8, with the same numbers in every locale. */
	setlocale(LC_CTYPE, "C.UTF-8");

	status = dispatch(argc - 1, argv + 1);
	if (fflush(stdout) || ferror(stdout)) {
		pmux_error("cannot write to standard output: %s", strerror(errno));
		return status ?: EXIT_FAILURE;
	}
	return status;
}
