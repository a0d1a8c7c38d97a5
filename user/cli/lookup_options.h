/* SPDX-License-Identifier: GPL-2.0-only */
/* The options that list and man share. */
#ifndef PMUX_CLI_LOOKUP_OPTIONS_H
#define PMUX_CLI_LOOKUP_OPTIONS_H

#include "events/core_types.h"

struct pmux_lookup_options {
	const char *core, *telemetry;
	char **words;		/* what is not an option; ends with NULL */
	bool verbose, json, help;
};

/* Prints @usage and the options for --help. */
int pmux_lookup_options_parse(struct pmux_lookup_options *options, const char *usage, int argc,
			      char **argv);
/* pmux_core_types_choose() for this machine, whether or not the module is loaded. */
int pmux_lookup_core_types(struct pmux_core_types *types, const char *core, const char *telemetry);

#endif
