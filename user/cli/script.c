// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>

#include "analysis/script.h"
#include "cli/commands.h"
#include "cli/reading.h"
#include "util/message.h"

struct options {
	struct pmux_reading reading;
	struct pmux_script_options script;
	bool dump;
};

enum { OPT_INCIDENTS = PMUX_OPT_OWN };

static const struct option known[] = {
	PMUX_READING_LONG_OPTIONS,
	{ "dump-raw-trace", no_argument, NULL, 'D' },
	{ "incidents", no_argument, NULL, OPT_INCIDENTS },
	{}
};

static const char help[] =
	"Usage: pmux script [OPTIONS]\n\n"
	"Print each sample in the order of time, with its call chain and branches.\n"
	"Text also shows losses, throttling and exits where they happened.\n\n"
	"  -D, --dump-raw-trace every SPE packet: offset, bytes and meaning\n"
	"      --incidents      with --json, a line for each loss, throttling and exit\n";

static int take(struct pmux_reading *reading, int option)
{
	struct options *options = (struct options *)reading;

	options->dump |= option == 'D';
	options->script.incidents |= option == OPT_INCIDENTS;
	return 0;
}

static int settle(struct pmux_reading *reading)
{
	struct options *options = (struct options *)reading;
	const struct pmux_input *input = &reading->input;

	if (options->dump && reading->format != PMUX_FORMAT_TEXT)
		return pmux_fail(EINVAL, "-D prints text; without it, --json and --csv give each record");
	if (options->dump && (input->symbol || input->comm || input->dso || input->pid ||
			      input->tid || input->time))
		return pmux_fail(EINVAL, "-D prints whole buffers, so --cpu is its only filter");
	if (options->script.incidents && reading->format == PMUX_FORMAT_CSV)
		return pmux_fail(EINVAL, "CSV holds only samples; use --incidents with --json");
	options->script.format = reading->format;
	return 0;
}

static int run(struct pmux_reading *reading, struct pmux_recording *recording, FILE *out)
{
	const struct options *options = (struct options *)reading;

	if (options->dump)
		return pmux_script_dump(recording, out);
	pmux_script(recording, &options->script, out);
	return 0;
}

int pmux_script_main(int argc, char **argv)
{
	static const struct pmux_reading_command command = {
		.name = "script",
		.help = help,
		.letters = PMUX_READING_SHORT_OPTIONS "D",
		.options = known,
		.take = take,
		.settle = settle,
		.run = run,
	};
	struct options options = {};

	return pmux_reading_main(&command, &options.reading, argc, argv);
}
