// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/bringup_options.h"
#include "cli/target_options.h"
#include "dialect/dialect.h"
#include "util/duration.h"
#include "util/file.h"
#include "util/message.h"

/* In the order of enum pmux_bringup_option. */
static const struct option long_options[] = {
	{ "cpu", required_argument, NULL, 'c' },
	{ "force", no_argument, NULL, 'f' },
	{ "all", no_argument, NULL, 'A' },
	{ "once", no_argument, NULL, 'O' },
	{ "timeout", required_argument, NULL, 'T' },
	{ "verbose", no_argument, NULL, 'v' },
	{ "json", no_argument, NULL, 'J' },
	{ "output", required_argument, NULL, 'o' },
	{ "help", no_argument, NULL, 'h' },
	{}
};

static const char * const help[] = {
	"-c, --cpu LIST        on these CPUs, such as 0-3,8",
	"-f, --force           write even to a unit that a session or perf is using",
	"--all                 also touch what firmware may trap, at the risk of a crash",
	"--once                list the sessions, and end",
	"--timeout TIME        end after this many seconds",
	"-v, --verbose         show more: all fields, records or measurements",
	"--json                for scripts",
	"-o, --output FILE     print to this file",
};

static void print_help(const char *usage, u32 allowed)
{
	printf("Usage: %s\n", usage);
	for (size_t i = 0; i < ARRAY_SIZE(help); i++)
		if (allowed & BIT_ULL(i))
			printf("  %s\n", help[i]);
}

static u32 option_of(int letter)
{
	for (size_t i = 0; long_options[i].name; i++)
		if (long_options[i].val == letter)
			return BIT_ULL(i);
	return 0;
}

static int take_argument(struct pmux_bringup_options *options, u32 option)
{
	if (option == PMUX_OPTION_OUTPUT)
		options->output = optarg;
	if (option == PMUX_OPTION_TIMEOUT)
		return pmux_duration_parse("--timeout", optarg, NSEC_PER_SEC, &options->timeout);
	if (option == PMUX_OPTION_CPU && pmux_cpus_parse(optarg, &options->cpus))
		return pmux_fail(EINVAL, "'%s' is not a list of CPUs, such as 0-3,8", optarg);
	return 0;
}

int pmux_bringup_options_parse(struct pmux_bringup_options *options, u32 allowed,
			       const char *usage, int argc, char **argv)
{
	int letter;

	allowed |= PMUX_OPTION_JSON | PMUX_OPTION_OUTPUT | PMUX_OPTION_HELP;
	while ((letter = pmux_getopt(argv[0], argc, argv, "c:C:fvo:h", long_options)) != -1) {
		u32 option = option_of(letter == 'C' ? 'c' : letter);

		if (!option)
			return -EINVAL;
		if (!(option & allowed))
			return pmux_fail(EINVAL, "'pmux %s' has no --%s; --help lists its options",
					 argv[0], long_options[__builtin_ctz(option)].name);
		if (take_argument(options, option))
			return -EINVAL;
		options->given |= option;
	}
	options->words = argv + optind;
	if (*options->words && !(allowed & PMUX_OPTION_WORDS))
		return pmux_fail(EINVAL, "'pmux %s' takes only options, not '%s'", argv[0],
				 *options->words);
	if (options->given & PMUX_OPTION_HELP)
		print_help(usage, allowed);
	if (options->given & PMUX_OPTION_CPU)
		return pmux_check_cpus_online(&options->cpus, false);
	return pmux_cpus_online(&options->cpus);
}

int pmux_bringup_redirect(const struct pmux_bringup_options *options)
{
	const char *path = options->output;

	if (path && strcmp(path, "-") != 0 && !freopen(path, pmux_file_write_mode(path), stdout))
		return pmux_fail(errno, "cannot write %s: %s", path, strerror(errno));
	return 0;
}
