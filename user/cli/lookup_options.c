// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <getopt.h>
#include <stdio.h>

#include "cli/lookup_options.h"
#include "device/machine.h"
#include "dialect/dialect.h"

static void print_help(const char *usage)
{
	printf("Usage: %s\n", usage);
	printf("  --core NAME           another core: neoverse-v2, n1, common, or a MIDR\n");
	printf("  --telemetry FILE      more events and metrics, in Arm's telemetry JSON\n");
	printf("  --json                for scripts\n");
}

int pmux_lookup_options_parse(struct pmux_lookup_options *options, const char *usage, int argc,
			      char **argv)
{
	static const struct option long_options[] = {
		{ "core", required_argument, NULL, 'C' },
		{ "telemetry", required_argument, NULL, 'T' },
		{ "json", no_argument, NULL, 'J' },
		{ "verbose", no_argument, NULL, 'v' },
		{ "help", no_argument, NULL, 'h' },
		{}
	};
	int option;

	while ((option = pmux_getopt(argv[0], argc, argv, "vh", long_options)) != -1) {
		if (option == '?')
			return -EINVAL;
		options->core = option == 'C' ? optarg : options->core;
		options->telemetry = option == 'T' ? optarg : options->telemetry;
		options->json |= option == 'J';
		options->verbose |= option == 'v';
		options->help |= option == 'h';
	}
	options->words = argv + optind;
	if (options->help)
		print_help(usage);
	return 0;
}

int pmux_lookup_core_types(struct pmux_core_types *types, const char *core, const char *telemetry)
{
	struct pmux_machine machine = {};
	int ret;

	/* A failed probe leaves the machine without CPUs, and sysfs is read instead. */
	if (!core)
		pmux_machine_probe(&machine);
	ret = pmux_core_types_choose(types, &machine, core, telemetry);
	pmux_machine_free(&machine);
	return ret;
}
