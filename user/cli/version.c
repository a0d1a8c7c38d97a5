// SPDX-License-Identifier: GPL-2.0-only
/* pmux version: the versions of the tool and of the loaded module. */
#include <stdlib.h>

#include "cli/commands.h"
#include "device/machine.h"
#include "output/json.h"
#include "util/buffer.h"
#include "util/message.h"
#include "util/text.h"

#define USAGE "Usage: pmux --version [--json]"

static void print_versions(const char *module, bool json)
{
	char *printable = pmux_text_printable(module ?: "not loaded");

	if (json)
		pmux_json_print(json_pack("{s:s, s:o*}", "pmux", PMUX_VERSION, "armpmu_x",
					  pmux_json_text(module)), stdout);
	else
		printf("pmux " PMUX_VERSION "\narmpmu_x %s\n", printable);
	free(printable);
}

int pmux_version_main(int argc, char **argv)
{
	const char *option = argc > 1 ? argv[1] : "";
	bool json = !strcmp(option, "--json");
	struct pmux_machine machine;

	if (!strcmp(option, "--help") || !strcmp(option, "-h")) {
		puts(USAGE "\n\nPrint the versions of the tool and of the loaded module.");
		return EXIT_SUCCESS;
	}
	if (argc > 1 + json) {
		pmux_error("'%s' is not an option\n" USAGE, argv[1 + json]);
		return PMUX_EXIT_USAGE;
	}
	print_versions(pmux_machine_probe(&machine) ? NULL : machine.version, json);
	pmux_machine_free(&machine);
	return EXIT_SUCCESS;
}
