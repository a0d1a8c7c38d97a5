// SPDX-License-Identifier: GPL-2.0-only
/* pmux archive: its options and help, and the file that it writes. */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "archive/archive.h"
#include "cli/commands.h"
#include "cli/report_common.h"
#include "dialect/dialect.h"
#include "perfdata/folder.h"
#include "perfdata/writer.h"
#include "symbols/carried.h"
#include "util/file.h"
#include "util/message.h"

#define DEFAULT_OUTPUT "pmux-archive.data"

struct archive_args {
	struct pmux_input input;
	const char *output;
	bool no_source, quiet;
};

static const struct option long_options[] = {
	{ "input", required_argument, NULL, 'i' },
	{ "output", required_argument, NULL, 'o' },
	{ "no-source", no_argument, NULL, PMUX_OPT_OWN },
	{ "symfs", required_argument, NULL, PMUX_OPT_SYMFS },
	{ "kallsyms", required_argument, NULL, PMUX_OPT_KALLSYMS },
	{ "vmlinux", required_argument, NULL, PMUX_OPT_VMLINUX },
	{ "quiet", no_argument, NULL, 'q' },
	{ "help", no_argument, NULL, 'h' },
	{}
};

static const char help[] =
	"Usage: pmux archive [OPTIONS] [RECORDING]\n\n"
	"Write a copy of a recording that gives the same names, lines and annotations on any\n"
	"machine. It carries the programs that have samples, their debug files, and the\n"
	"source lines of the sampled functions.\n\n"
	"  -i, --input FILE     the recording (pmux.data); - is standard input\n"
	"  -o, --output FILE    the archive (" DEFAULT_OUTPUT "); - is standard output\n"
	"      --no-source      leave out the text of source lines\n"
	"      --symfs DIR      the recorded machine's files are under DIR\n"
	"      --kallsyms FILE  the kernel's symbols, in place of the recording's\n"
	"      --vmlinux FILE   the kernel's image, for its lines and instructions\n"
	"  -q, --quiet          print only warnings\n";

/* 1 if help was asked for. */
static int parse(struct archive_args *args, int argc, char **argv)
{
	int option;

	optind = 0;
	while ((option = pmux_getopt("archive", argc, argv, "i:o:qh", long_options)) != -1) {
		if (option == 'h')
			return 1;
		if (option == 'o')
			args->output = optarg;
		else if (option == 'q')
			args->quiet = true;
		else if (option == PMUX_OPT_OWN)
			args->no_source = true;
		else if (option == '?' || pmux_input_option(&args->input, option, optarg))
			return -EINVAL;
	}
	/* As perf archive takes it. */
	if (optind < argc && !args->input.path)
		args->input.path = argv[optind++];
	return optind < argc ? pmux_report_args_reject_word("archive", argv[optind]) : 0;
}

static int write_to(const struct archive_args *args, struct pmux_recording *recording, FILE *out,
		    struct pmux_archive_summary *summary)
{
	if (isatty(fileno(out)))
		return pmux_fail(EINVAL, "an archive is not for a terminal; pipe it, or name a file with -o");
	return pmux_archive_write(recording, !args->no_source, out, summary) ?:
	       pmux_perf_file_check_unchanged(&recording->file);
}

/* An older archive can be made again, and the input is in its archive. Others would be lost. */
static bool would_lose_recording(const char *path, const struct pmux_recording *recording)
{
	struct pmux_input input = { .path = path, .symbols.quiet = true };
	struct pmux_recording *old;
	bool archive;

	if (pmux_is_folder_part(path))
		return true;
	if (!pmux_is_recording(path) || pmux_is_same_file(path, recording->file.name))
		return false;
	if (pmux_recording_open(&input, &old))
		return true;
	archive = pmux_symbols_is_archive(old->intern.symbols);
	pmux_recording_close(old);
	return !archive;
}

static int run(const struct archive_args *args, struct pmux_recording *recording)
{
	struct pmux_archive_summary summary = {};
	struct pmux_output_file file;
	int ret;

	if (pmux_path_is_stdout(args->output))
		return write_to(args, recording, stdout, &summary);
	if (would_lose_recording(args->output, recording))
		return pmux_fail(EEXIST, "'%s' is another recording, and the archive would replace it; -i names the input",
				 args->output);
	ret = pmux_output_file_open(&file, args->output, true);
	if (ret)
		return ret;
	ret = write_to(args, recording, file.stream, &summary);
	ret = pmux_output_file_close(&file, !ret) ?: ret;
	if (!ret && !args->quiet)
		pmux_note("wrote %s: the recording and %zu more file%s, which take %.1f MiB",
			  args->output, summary.files, summary.files == 1 ? "" : "s",
			  (double)summary.bytes / (1 << 20));
	return ret;
}

int pmux_archive_main(int argc, char **argv)
{
	struct archive_args args = { .input.symbols.archiving = true, .output = DEFAULT_OUTPUT };
	struct pmux_recording *recording;
	int ret = parse(&args, argc, argv);

	if (ret > 0)
		fputs(help, stdout);
	if (ret)
		return ret > 0 ? EXIT_SUCCESS : PMUX_EXIT_USAGE;
	if (pmux_recording_open(&args.input, &recording))
		return EXIT_FAILURE;
	ret = run(&args, recording);
	pmux_recording_close(recording);
	return ret ? EXIT_FAILURE : EXIT_SUCCESS;
}
