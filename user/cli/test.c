// SPDX-License-Identifier: GPL-2.0-only
/* pmux test: probe the machine, and print what was found. */
#include <stdlib.h>

#include "cli/bringup_options.h"
#include "cli/commands.h"
#include "diagnose/probe.h"
#include "diagnose/probe_json.h"
#include "diagnose/probe_print.h"

int pmux_test_main(int argc, char **argv)
{
	static const char usage[] = "pmux test [OPTIONS]\n\n"
		"Show the configuration of tool, module, kernel and cores, and for each\n"
		"missing feature its cause and cure.\n";
	struct pmux_bringup_options options = {};
	struct pmux_probe probe;
	json_t *root;

	if (pmux_bringup_options_parse(&options, 0, usage, argc, argv))
		return PMUX_EXIT_USAGE;
	if (options.given & PMUX_OPTION_HELP)
		return EXIT_SUCCESS;
	if (pmux_bringup_redirect(&options))
		return EXIT_FAILURE;

	pmux_probe_run(&probe);
	root = pmux_probe_json(&probe);
	if (options.given & PMUX_OPTION_JSON)
		pmux_json_print(json_incref(root), stdout);
	else
		pmux_probe_print(root, stdout);
	json_decref(root);
	pmux_probe_free(&probe);
	return EXIT_SUCCESS;
}
