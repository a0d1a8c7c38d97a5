// SPDX-License-Identifier: GPL-2.0-only
#include <stddef.h>

#include "cli/dialect.h"

int pmux_getopt(const char *command, int argc, char **argv, const char *letters,
		const struct option *options)
{
	return getopt_long(argc, argv, letters, options, NULL);
}
