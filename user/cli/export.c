// SPDX-License-Identifier: GPL-2.0-only
/* pmux export: its options and help, its inputs, and the file that it writes. */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>

#include "cli/commands.h"
#include "cli/report_common.h"
#include "export/export.h"
#include "perfdata/writer.h"
#include "profile/filter_match.h"
#include "report/quality.h"
#include "util/alloc.h"

struct export_args {
	struct pmux_report_args args;
	const char *format, *binary;
	bool no_inline, quiet;
	const struct pmux_exporter *exporter;
	const char **paths;
	size_t nr_paths;
};

enum { OPT_FORMAT = PMUX_OPT_OWN, OPT_BINARY, OPT_NO_INLINE };

static const struct option long_options[] = {
	PMUX_INPUT_LONG_OPTIONS,
	{ "format", required_argument, NULL, OPT_FORMAT },
	{ "binary", required_argument, NULL, OPT_BINARY },
	{ "no-inline", no_argument, NULL, OPT_NO_INLINE },
	{ "output", required_argument, NULL, 'o' },
	{ "quiet", no_argument, NULL, 'q' },
	{ "help", no_argument, NULL, 'h' },
	{}
};

static const char help[] =
	"Usage: pmux export --format FORMAT [OPTIONS] [RECORDING...]\n\n"
	"Write recordings, pmux's or perf's, for another viewer or for an optimiser. Several\n"
	"recordings are added up, except for firefox.\n\n"
	"      --format FORMAT  one of those below\n"
	"      --binary FILE    the program or library to optimise, with its symbols\n"
	"      --no-inline      give inlined functions no frames\n"
	"  -o, --output FILE    write there; - is standard output\n"
	"  -q, --quiet          print only warnings\n"
	"\nFormats, with their usual output:\n"
	"  pprof    pmux.pb.gz     for pprof and fleet profilers\n"
	"  firefox  pmux.json.gz   for the Firefox Profiler\n"
	"  bolt     pmux.bolt.txt  branches, for BOLT's perf2bolt\n"
	"  llvm     pmux.llvm.txt  branches, for llvm-profgen and then clang\n"
	"  gcov     pmux.gcov.txt  branches, for AutoFDO's create_gcov and then gcc\n";

static int take_once(const char **value, const char *name)
{
	if (*value)
		return pmux_fail(EINVAL, "%s is given twice, with '%s' and '%s'; run 'pmux export' once for each",
				 name, *value, optarg);
	*value = optarg;
	return 0;
}

static int take(struct pmux_report_args *args, int option)
{
	struct export_args *options = (struct export_args *)args;

	options->no_inline |= option == OPT_NO_INLINE;
	options->quiet |= option == 'q';
	if (option == OPT_FORMAT)
		return take_once(&options->format, "--format");
	return option == OPT_BINARY ? take_once(&options->binary, "--binary") : 0;
}

static int add_path(struct export_args *options, const char *path)
{
	pmux_array_for_each(other, options->paths, options->nr_paths)
		if (!strcmp(*other, path) || pmux_is_same_file(*other, path))
			return pmux_fail(EINVAL, "'%s' and '%s' are one recording, which would count twice",
					 *other, path);
	*pmux_array_push(options->paths, options->nr_paths) = path;
	return 0;
}

static int check_format(const struct export_args *options)
{
	const struct pmux_input *input = &options->args.input;
	const char *name = options->exporter->name;

	if (options->exporter->most_timed && options->nr_paths > 1)
		return pmux_fail(EINVAL, "a %s profile has one timeline, so it takes one recording; --format pprof adds several up",
				 name);
	if (options->exporter->write_stacks)
		return !options->binary ? 0 :
		       pmux_fail(EINVAL, "a %s profile has all programs, and takes no --binary; --dso narrows it, and --symfs finds files",
				 name);
	if (!options->binary)
		return pmux_fail(EINVAL, "a %s profile is for one program or library; name it with --binary FILE",
				 name);
	if (input->symbol || input->dso || options->no_inline)
		return pmux_fail(EINVAL, "a %s profile has all the branches of --binary, and takes no --symbol, --dso or --no-inline",
				 name);
	if (input->raw)
		return pmux_fail(EINVAL, "a bare SPE buffer does not say where '%s' was loaded; record with 'pmux record -b'",
				 options->binary);
	return 0;
}

static int check(struct pmux_report_args *args)
{
	struct export_args *options = (struct export_args *)args;
	int ret = 0;

	options->exporter = pmux_exporter_find(options->format);
	if (!options->exporter)
		return -EINVAL;
	if (args->input.path || !args->nr_words)
		ret = add_path(options, args->input.path ?: PMUX_DEFAULT_FILE);
	for (int i = 0; !ret && i < args->nr_words; i++)
		ret = add_path(options, args->words[i]);
	args->output = args->output ?: options->exporter->usual_output;
	/* Only then need each sample's chain have its inlined functions. */
	args->input.inlined = args->input.symbol && !options->no_inline;
	if (!ret && options->binary && pmux_is_same_file(args->output, options->binary))
		return pmux_fail(EEXIST, "the output would replace '%s'; -o names the profile",
				 options->binary);
	return ret ?: check_format(options);
}

static int add_recording(struct pmux_export *export, struct pmux_input input, const char *path)
{
	struct pmux_recording *recording;
	int ret;

	input.path = path;
	ret = pmux_recording_open(&input, &recording);
	if (ret)
		return ret;
	ret = pmux_filter_prepare(recording, &input) ?: pmux_export_add(export, recording) ?:
	      pmux_perf_file_check_unchanged(&recording->file);
	if (!ret) {
		pmux_quality_warn(recording);
		pmux_filter_warn_if_empty(recording);
	}
	pmux_recording_close(recording);
	return ret;
}

static int convert(struct pmux_report_args *args, void *export, FILE *out)
{
	const struct export_args *options = (struct export_args *)args;
	int ret = 0;

	for (size_t i = 0; !ret && i < options->nr_paths; i++)
		ret = add_recording(export, args->input, options->paths[i]);
	return ret ?: pmux_export_write(export, args->output, out);
}

static int run(struct export_args *options)
{
	struct pmux_export export = {};
	int ret = pmux_export_start(&export, options->exporter, options->binary, !options->no_inline);

	ret = ret ?: pmux_report_args_write(&options->args, options->paths, options->nr_paths, convert,
					    &export);
	if (!ret && !options->quiet && !pmux_path_is_stdout(options->args.output))
		pmux_export_summarize(&export, options->args.output);
	pmux_export_free(&export);
	return ret;
}

int pmux_export_main(int argc, char **argv)
{
	static const struct pmux_report_command command = {
		.name = "export",
		.help = help,
		.letters = PMUX_REPORT_SHORT_OPTIONS "q",
		.options = long_options,
		.most_words = INT_MAX,
		.has_own_formats = true,
		.take = take,
		.check = check,
	};
	struct export_args options = {};
	int ret = pmux_report_command_parse(&command, &options.args, argc, argv);
	int status = ret > 0 ? EXIT_SUCCESS : PMUX_EXIT_USAGE;

	if (!ret)
		status = run(&options) ? EXIT_FAILURE : EXIT_SUCCESS;
	free(options.paths);
	return status;
}
