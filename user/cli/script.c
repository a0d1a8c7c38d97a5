// SPDX-License-Identifier: GPL-2.0-only
/* pmux script: its options, help and field names. */
#include <errno.h>
#include <stdlib.h>

#include "cli/commands.h"
#include "cli/report_common.h"
#include "report/header.h"
#include "report/script.h"
#include "util/alloc.h"
#include "util/message.h"
#include "util/suggest.h"
#include "util/text.h"

struct script_args {
	struct pmux_report_args args;
	struct pmux_script_options script;
	bool dump, has_fields, header;
};

enum { OPT_INCIDENTS = PMUX_OPT_OWN, OPT_HEADER, OPT_INLINE, OPT_NO_INLINE };

static const struct option long_options[] = {
	PMUX_REPORT_LONG_OPTIONS,
	{ "dump-raw-trace", no_argument, NULL, 'D' },
	{ "fields", required_argument, NULL, 'F' },
	{ "hide-call-graph", no_argument, NULL, 'G' },
	{ "inline", no_argument, NULL, OPT_INLINE },
	{ "no-inline", no_argument, NULL, OPT_NO_INLINE },
	{ "header", no_argument, NULL, OPT_HEADER },
	{ "incidents", no_argument, NULL, OPT_INCIDENTS },
	{}
};

static const char help[] =
	"Usage: pmux script [OPTIONS]\n\n"
	"Print each sample in the order of time, with its call chain and branches.\n"
	"Text also shows losses, throttling and exits where they happened.\n\n"
	"  -F, --fields FIELDS  the text's only fields; or +FIELD and -FIELD to change the usual\n"
	"  -G, --hide-call-graph  leave call chains out of the text\n"
	"      --no-inline      give inlined functions no frames; --inline is the default\n"
	"      --header         begin with where and how it was recorded\n"
	"  -D, --dump-raw-trace every SPE packet: offset, bytes and meaning\n"
	"      --incidents      with --json, a line for each loss, throttling and exit\n"
	"\nFields:\n"
	"  usual     comm tid cpu time period event ip sym symoff dso op addr phys_addr\n"
	"            weight data_src counts branches incidents\n"
	"  others    pid srcline brstack brstacksym\n";

static const struct {
	const char *name;
	u32 bit;
} field_names[] = {
	{ "comm", PMUX_FIELD_COMM },
	{ "pid", PMUX_FIELD_PID },
	{ "tid", PMUX_FIELD_TID },
	{ "cpu", PMUX_FIELD_CPU },
	{ "time", PMUX_FIELD_TIME },
	{ "period", PMUX_FIELD_PERIOD },
	{ "event", PMUX_FIELD_EVENT },
	{ "ip", PMUX_FIELD_IP },
	{ "sym", PMUX_FIELD_SYM },
	{ "symoff", PMUX_FIELD_SYMOFF },
	{ "dso", PMUX_FIELD_DSO },
	{ "srcline", PMUX_FIELD_SRCLINE },
	{ "op", PMUX_FIELD_OP },
	{ "addr", PMUX_FIELD_ADDR },
	{ "phys_addr", PMUX_FIELD_PHYS_ADDR },
	{ "weight", PMUX_FIELD_WEIGHT },
	{ "data_src", PMUX_FIELD_DATA_SRC },
	{ "counts", PMUX_FIELD_COUNTS },
	{ "branches", PMUX_FIELD_BRANCHES },
	{ "brstack", PMUX_FIELD_BRSTACK },
	{ "brstacksym", PMUX_FIELD_BRSTACKSYM },
	{ "incidents", PMUX_FIELD_INCIDENTS },
	/* A tracepoint's data, which is never printed. Recipes for flame graphs ask for it. */
	{ "trace", 0 },
};

static int find_field(const char *name, u32 *bit)
{
	struct pmux_suggest suggest = { .typed = name };

	for (size_t i = 0; i < ARRAY_SIZE(field_names); i++) {
		*bit = field_names[i].bit;
		if (!strcasecmp(name, field_names[i].name))
			return 0;
		pmux_suggest_offer(&suggest, field_names[i].name);
	}
	return pmux_fail(EINVAL, "'%s' is not a field; 'pmux script --help' lists them.%s", name,
			 pmux_suggest_text(&suggest));
}

static int take_fields(u32 *fields)
{
	char *copy = pmux_strdup(optarg), *rest = copy, *word;
	u32 named = 0, added = 0, removed = 0, bit = 0;
	int ret = 0;

	while (!ret && (word = pmux_text_next_word(&rest))) {
		u32 *set = *word == '+' ? &added : *word == '-' ? &removed : &named;

		ret = find_field(word + (set != &named), &bit);
		*set |= bit;
	}
	free(copy);
	if (!ret && !(named | added | removed))
		return pmux_fail(EINVAL, "-F is given no field; 'pmux script --help' lists them");
	*fields = ((named ?: *fields) | added) & ~removed;
	return ret;
}

static int take(struct pmux_report_args *args, int option)
{
	struct script_args *options = (struct script_args *)args;

	options->dump |= option == 'D';
	options->script.incidents |= option == OPT_INCIDENTS;
	options->header |= option == OPT_HEADER;
	options->script.no_chains |= option == 'G';
	options->has_fields |= option == 'F' || option == 'G';
	if (option == OPT_INLINE || option == OPT_NO_INLINE)
		args->input.inlined = option == OPT_INLINE;
	return option == 'F' ? take_fields(&options->script.fields) : 0;
}

static int check(struct pmux_report_args *args)
{
	struct script_args *options = (struct script_args *)args;
	const struct pmux_input *input = &args->input;

	if (options->dump && args->format != PMUX_FORMAT_TEXT)
		return pmux_fail(EINVAL,
				 "-D prints text; without it, --json and --csv give each record");
	if (options->dump && (input->symbol || input->comm || input->dso || input->pid ||
			      input->tid || input->time))
		return pmux_fail(EINVAL, "-D prints whole buffers, so --cpu is its only filter");
	if (options->script.incidents && args->format == PMUX_FORMAT_CSV)
		return pmux_fail(EINVAL, "CSV holds only samples; use --incidents with --json");
	if (options->has_fields && (options->dump || args->format != PMUX_FORMAT_TEXT))
		return pmux_fail(EINVAL, "-F and -G shape the text of samples; -D, --json and --csv give every field");
	if (options->header && args->format != PMUX_FORMAT_TEXT)
		return pmux_fail(EINVAL, "--header adds lines of text; 'pmux report --header --json' gives it as JSON");
	if (options->script.incidents)
		options->script.fields |= PMUX_FIELD_INCIDENTS;
	options->script.format = args->format;
	return 0;
}

static int run(struct pmux_report_args *args, struct pmux_recording *recording, FILE *out)
{
	const struct script_args *options = (struct script_args *)args;

	if (options->header)
		pmux_header_print(&recording->file, out);
	if (options->dump)
		return pmux_script_dump(recording, out);
	pmux_script(recording, &options->script, out);
	return 0;
}

int pmux_script_main(int argc, char **argv)
{
	static const struct pmux_report_command command = {
		.name = "script",
		.help = help,
		.letters = PMUX_REPORT_SHORT_OPTIONS "DF:G",
		.options = long_options,
		.take = take,
		.check = check,
		.run = run,
	};
	struct script_args options = {
		.args.input.inlined = true,
		.script.fields = PMUX_DEFAULT_FIELDS,
	};

	return pmux_report_command_main(&command, &options.args, argc, argv);
}
