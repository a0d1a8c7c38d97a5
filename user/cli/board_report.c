// SPDX-License-Identifier: GPL-2.0-only
/* pmux board-report: its options, and the file that it writes. */
#include <stdlib.h>
#include <string.h>

#include "cli/bringup_options.h"
#include "cli/commands.h"
#include "diagnose/board_report.h"
#include "util/file.h"
#include "util/message.h"

#define DEFAULT_OUTPUT "pmux-board-report.json"

static const char usage[] =
	"pmux board-report [OPTIONS]\n\n"
	"Write one file with all that a report from a board needs: 'test', the kernel, the\n"
	"firmware, and for the first CPU of each type of core its ID registers, 'selftest'\n"
	"and 'discover'. It holds no address, host name or serial number, and nothing is\n"
	"sent. The file is " DEFAULT_OUTPUT "; with --json or -o -, standard output.\n";

static void summarise(const json_t *report, const char *path)
{
	const json_t *gaps = json_object_get(report, "not_gathered");

	for (size_t i = 0; i < json_array_size(gaps); i++)
		pmux_warn("the report lacks %s", json_string_value(json_array_get(gaps, i)));
	if (path)
		pmux_note("wrote %s, which is text. Read it before you send it.", path);
}

int pmux_board_report_main(int argc, char **argv)
{
	struct pmux_bringup_options options = {};
	struct pmux_output_file file = { .stream = stdout };
	const char *path;
	json_t *report;
	int ret = 0;

	if (pmux_bringup_options_parse(&options, PMUX_OPTION_CPU, usage, argc, argv))
		return PMUX_EXIT_USAGE;
	if (options.given & PMUX_OPTION_HELP)
		return EXIT_SUCCESS;
	path = options.output ?: options.given & PMUX_OPTION_JSON ? "-" : DEFAULT_OUTPUT;
	if (!strcmp(path, "-"))
		path = NULL;
	if (path && pmux_output_file_open(&file, path, false))
		return EXIT_FAILURE;

	report = pmux_board_report(options.given & PMUX_OPTION_CPU ? &options.cpus : NULL);
	pmux_json_print(json_incref(report), file.stream);
	if (path)
		ret = pmux_output_file_close(&file, true);
	if (!ret)
		summarise(report, path);
	json_decref(report);
	return ret ? EXIT_FAILURE : EXIT_SUCCESS;
}
