// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "cli/commands.h"
#include "cli/report_common.h"
#include "dialect/dialect.h"
#include "perfdata/folder.h"
#include "profile/filter_match.h"
#include "util/file.h"
#include "util/message.h"
#include "util/text.h"

static const char output_help[] =
	"\nOutput:\n"
	"      --json, --csv    for scripts and spreadsheets, with every row\n"
	"  -o, --output FILE    write there, and not to standard output; a file that\n"
	"                       can hold addresses is for its owner alone\n";

int pmux_report_args_number(const char *name, u64 *value)
{
	if (pmux_parse_u64(optarg, value))
		return pmux_fail(EINVAL, "%s takes a whole number, not '%s'", name, optarg);
	return 0;
}

int pmux_report_args_percent(const char *name, const char *typed, double most, double *percent)
{
	char *end;

	*percent = strtod(typed, &end);
	if (end == typed || end[strspn(end, "%" PMUX_BLANKS)] || !(*percent >= 0 && *percent <= most))
		return pmux_fail(EINVAL, "%s takes a percentage from 0 to %.0f, not '%s'", name, most,
				 typed);
	return 0;
}

int pmux_report_args_reject_word(const char *command, const char *word)
{
	return pmux_fail(EINVAL, "'pmux %s' does not take '%s'; name a recording with -i FILE",
			 command, word);
}

size_t pmux_report_args_rows(const struct pmux_report_args *args, size_t usual)
{
	if (args->has_rows)
		return args->rows;
	return args->format == PMUX_FORMAT_TEXT ? usual : 0;
}

static int choose_format(struct pmux_report_args *args, enum pmux_format format)
{
	if (args->format != PMUX_FORMAT_TEXT && args->format != format)
		return pmux_fail(EINVAL, "choose one of --json and --csv");
	args->format = format;
	return 0;
}

static int take_option(const struct pmux_report_command *command, struct pmux_report_args *args,
		       int option)
{
	int ret;

	switch (option) {
	case '?':
		return -EINVAL;
	case 'o':
		args->output = optarg;
		return 0;
	case PMUX_OPT_JSON:
		return choose_format(args, PMUX_FORMAT_JSON);
	case PMUX_OPT_CSV:
		return choose_format(args, PMUX_FORMAT_CSV);
	case PMUX_OPT_ROWS:
		args->has_rows = true;
		return pmux_report_args_number("--rows", &args->rows);
	default:
		ret = pmux_input_option(&args->input, option, optarg);
		return ret == -ENOENT ? command->take(args, option) : ret;
	}
}

/* 1 if help was asked for. */
static int parse(const struct pmux_report_command *command, struct pmux_report_args *args, int argc,
		 char **argv)
{
	int option, ret;

	optind = 0;
	while ((option = pmux_getopt(command->name, argc, argv, command->letters,
				     command->options)) != -1) {
		ret = option == 'h' ? 1 : take_option(command, args, option);
		if (ret)
			return ret;
	}
	args->words = argv + optind;
	args->nr_words = argc - optind;
	if (args->nr_words > command->most_words && command->most_words > 1)
		return pmux_fail(EINVAL, "'pmux %s' takes %d files, not %d", command->name,
				 command->most_words, args->nr_words);
	if (args->nr_words > command->most_words)
		return pmux_report_args_reject_word(command->name, args->words[command->most_words]);
	return command->check ? command->check(args) : 0;
}

bool pmux_is_same_file(const char *left, const char *right)
{
	struct stat a, b;

	return !stat(left, &a) && !stat(right, &b) && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

int pmux_report_args_write(struct pmux_report_args *args, const char *const *inputs, size_t nr_inputs,
			   int (*print)(struct pmux_report_args *args, void *context, FILE *out),
			   void *context)
{
	const char *path = args->output;
	struct pmux_output_file file;
	bool is_input = false;
	int ret;

	if (!path || !strcmp(path, "-"))
		return print(args, context, stdout);
	for (size_t i = 0; i < nr_inputs; i++)
		is_input |= pmux_is_same_file(path, inputs[i]);
	if (is_input || pmux_is_recording(path) || pmux_is_folder_part(path))
		return pmux_fail(EEXIST, "'%s' is a recording, and the output would replace it; %s",
				 path, nr_inputs > 1 ? "-o names the output" : "-i names the input");
	ret = pmux_output_file_open(&file, path, !args->only_names);
	if (ret)
		return ret;
	ret = print(args, context, file.stream);
	return pmux_output_file_close(&file, !ret) ?: ret;
}

struct job {
	const struct pmux_report_command *command;
	struct pmux_recording *recording;
};

static int run(struct pmux_report_args *args, void *context, FILE *out)
{
	const struct job *job = context;
	int ret = job->command->run(args, job->recording, out);

	return pmux_perf_file_check_unchanged(&job->recording->file) ?: ret;
}

int pmux_report_command_parse(const struct pmux_report_command *command,
			      struct pmux_report_args *args, int argc, char **argv)
{
	int ret = parse(command, args, argc, argv);

	if (ret > 0)
		printf("%s%s%s", command->help, command->has_own_formats ? "" : output_help,
		       pmux_input_help);
	return ret;
}

int pmux_report_command_main(const struct pmux_report_command *command,
			     struct pmux_report_args *args, int argc, char **argv)
{
	struct job job = { .command = command };
	int ret = pmux_report_command_parse(command, args, argc, argv);

	if (ret)
		return ret > 0 ? EXIT_SUCCESS : PMUX_EXIT_USAGE;
	if (pmux_recording_open(&args->input, &job.recording))
		return EXIT_FAILURE;
	ret = pmux_filter_prepare(job.recording, &args->input) ?:
	      pmux_report_args_write(args, &job.recording->file.name, 1, run, &job);
	if (!ret)
		pmux_filter_warn_if_empty(job.recording);
	pmux_recording_close(job.recording);
	return ret ? EXIT_FAILURE : EXIT_SUCCESS;
}
