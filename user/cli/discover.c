// SPDX-License-Identifier: GPL-2.0-only
/* pmux discover: its options and help, and the files that it writes. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "cli/commands.h"
#include "cli/report_common.h"
#include "cli/target_options.h"
#include "dialect/dialect.h"
#include "discover/compare.h"
#include "discover/inferred.h"
#include "discover/print.h"
#include "discover/run.h"
#include "util/alloc.h"
#include "util/file.h"
#include "util/message.h"
#include "util/suggest.h"
#include "util/text.h"

#define LEAST_CACHE_KIB	4
#define MOST_CACHE_KIB	(4 << 20)

/* The options that name a file to write, in the order in which they are written. */
enum { OPT_SAVE = 256, OPT_TELEMETRY, OPT_SOURCES, OPT_OUTPUT, OPT_JSON, OPT_CACHES };

#define FILES (OPT_OUTPUT - OPT_SAVE + 1)

struct discover_args {
	struct pmux_discover_plan plan;
	struct pmux_event_codes codes;
	struct pmux_cpus cpus;
	const char *input, *paths[FILES];
	char **compared;		/* two paths, or NULL */
	bool verbose, json;
};

static const struct option long_options[] = {
	{ "cpu", required_argument, NULL, 'c' },
	{ "event", required_argument, NULL, 'e' },
	{ "caches", required_argument, NULL, OPT_CACHES },
	{ "input", required_argument, NULL, 'i' },
	{ "save", required_argument, NULL, OPT_SAVE },
	{ "write-telemetry", required_argument, NULL, OPT_TELEMETRY },
	{ "write-sources", required_argument, NULL, OPT_SOURCES },
	{ "output", required_argument, NULL, 'o' },
	{ "json", no_argument, NULL, OPT_JSON },
	{ "verbose", no_argument, NULL, 'v' },
	{ "quiet", no_argument, NULL, 'q' },
	{ "help", no_argument, NULL, 'h' },
	{}
};

static const char help[] =
	"Usage: pmux discover [OPTIONS] [events|skid|sources|bias ...]\n"
	"       pmux discover diff [-c N] [--json] [-o FILE] OLD NEW\n\n"
	"Find what a core's events count, the skid of an overflow, what SPE's data-source\n"
	"codes mean and SPE's bias, by running workloads whose content is known.\n\n"
	"  -c, --cpu N             on this CPU, or the run on it in a board's report\n"
	"  -e, --event LIST        these numbers, ranges and names, such as 0xc0-0x1ff, or\n"
	"                          all; without it, the declared ones\n"
	"      --caches LIST       the data caches' sizes in KiB, such as 64,1024,32768;\n"
	"                          without it, they are measured\n"
	"  -i, --input FILE        measure nothing, and use this saved run or board's report\n"
	"      --save FILE         save the run, for -i and diff\n"
	"      --write-telemetry FILE  write the inferred names, for --telemetry\n"
	"      --write-sources FILE    write the inferred data sources, for --sources\n"
	"  -o, --output FILE       print to this file\n"
	"      --json              for scripts\n"
	"  -v, --verbose           also the events that never count, and each measurement\n"
	"  -q, --quiet             show no progress\n";

static int parse_caches(struct pmux_caches *caches, char *list)
{
	u64 kibibytes, before = LEAST_CACHE_KIB / 2;
	bool sound = true;

	caches->count = 0;
	for (const char *word; sound && (word = pmux_text_next_word(&list)); before = kibibytes) {
		sound = !pmux_parse_u64(word, &kibibytes) && kibibytes >= 2 * before &&
			kibibytes <= MOST_CACHE_KIB && caches->count < PMUX_MAX_CACHES;
		if (!sound)
			break;
		caches->bytes[caches->count++] = kibibytes << 10;
	}
	if (sound && caches->count >= 2)
		return 0;
	return pmux_fail(EINVAL, "--caches takes 2 to %d numbers of KiB, such as 64,1024,32768: from %d to %d, and each at least twice the one before",
			 PMUX_MAX_CACHES, LEAST_CACHE_KIB, MOST_CACHE_KIB);
}

static int take_option(struct discover_args *args, int option)
{
	switch (option) {
	case 'c':
	case 'C':
		if (pmux_cpus_parse(optarg, &args->cpus) || pmux_cpus_count(&args->cpus) != 1)
			return pmux_fail(EINVAL, "-c takes one CPU, not '%s'; run it once for each type of core",
					 optarg);
		return 0;
	case 'e':
		args->plan.codes = &args->codes;
		return pmux_event_codes_parse(optarg, &args->codes);
	case OPT_CACHES:
		return parse_caches(&args->plan.caches, optarg);
	case 'i':
		args->input = optarg;
		return 0;
	case 'o':
	case OPT_SAVE ... OPT_SOURCES:
		args->paths[(option == 'o' ? OPT_OUTPUT : option) - OPT_SAVE] = optarg;
		return 0;
	default:
		args->json |= option == OPT_JSON;
		args->verbose |= option == 'v';
		args->plan.quiet |= option == 'q';
		return option == '?' ? -EINVAL : 0;
	}
}

static int take_part(u32 *parts, const char *word)
{
	struct pmux_suggest suggest = { .typed = word };

	for (int part = 0; part < PMUX_PARTS; part++) {
		if (!strcasecmp(word, pmux_part_name(part))) {
			*parts |= BIT_ULL(part);
			return 0;
		}
		pmux_suggest_offer(&suggest, pmux_part_name(part));
	}
	return pmux_fail(EINVAL, "'%s' is not events, skid, sources, bias or diff.%s A saved run goes after -i.",
			 word, pmux_suggest_text(&suggest));
}

static int check_paths(const struct discover_args *args)
{
	const char * const inputs[] = {
		args->input, args->compared ? args->compared[0] : NULL,
		args->compared ? args->compared[1] : NULL,
	};

	for (size_t i = 0; i < FILES; i++) {
		for (size_t j = 0; args->paths[i] && j < i + ARRAY_SIZE(inputs); j++) {
			const char *other = j < i ? args->paths[j] : inputs[j - i];

			if (other && ((j < i && !strcmp(other, args->paths[i])) ||
				      pmux_is_same_file(other, args->paths[i])))
				return pmux_fail(EINVAL, "'%s' is named twice, so one would replace the other",
						 other);
		}
	}
	return 0;
}

static int take_words(struct discover_args *args, int count, char **words)
{
	bool measures = args->plan.codes || args->plan.caches.count;
	int ret = 0;

	if (count && !strcasecmp(*words, "diff")) {
		args->compared = words + 1;
		if (count != 3 || measures || args->input || args->paths[0] || args->paths[1] ||
		    args->paths[2])
			return pmux_fail(EINVAL, "'pmux discover diff' takes two saved runs, and only -c, --json and -o");
		return 0;
	}
	for (int i = 0; i < count; i++)
		for (char *word; !ret && (word = pmux_text_next_word(&words[i]));)
			ret = take_part(&args->plan.parts, word);
	if (!ret && args->input && (measures || count))
		return pmux_fail(EINVAL, "-i shows a whole saved run, so it takes no -e, --caches or parts");
	if (!ret && args->plan.codes && args->plan.parts && !(args->plan.parts & BIT_ULL(PMUX_PART_EVENTS)))
		return pmux_fail(EINVAL, "-e is for the part 'events', which is not among those named");
	return ret;
}

/* 1 if help was asked for. */
static int parse(struct discover_args *args, int argc, char **argv)
{
	int option;

	while ((option = pmux_getopt("discover", argc, argv, "c:C:e:i:o:vqh", long_options)) != -1) {
		if (option == 'h')
			return 1;
		if (take_option(args, option))
			return -EINVAL;
	}
	return take_words(args, argc - optind, argv + optind) ?: check_paths(args);
}

static const char *path_of(const struct discover_args *args, int option)
{
	return args->paths[option - OPT_SAVE];
}

static json_t *measure(const struct discover_args *args)
{
	struct pmux_discover_plan plan = args->plan;
	struct pmux_session session = {};
	struct pmux_cpus cpus = args->cpus;
	struct pmux_machine machine;
	json_t *run = NULL;
	int ret;

	if (!plan.parts)
		plan.parts = plan.codes ? BIT_ULL(PMUX_PART_EVENTS) : PMUX_ALL_PARTS;
	plan.parts |= (path_of(args, OPT_TELEMETRY) ? BIT_ULL(PMUX_PART_EVENTS) : 0) |
		      (path_of(args, OPT_SOURCES) ? BIT_ULL(PMUX_PART_SOURCES) : 0);
	ret = pmux_machine_read(&machine) ?: pmux_session_open(&session);
	pmux_session_close(&session);
	if (!ret && pmux_cpus_count(&cpus))
		ret = pmux_check_cpus_online(&cpus, false);
	else
		pmux_cpus_allowed(&cpus);
	if (!ret)
		run = pmux_discover_run(&plan, &machine, pmux_machine_first(&machine, &cpus));
	pmux_machine_free(&machine);
	return run;
}

static json_t *load(const struct discover_args *args, const char *path)
{
	return pmux_discover_load(path, pmux_cpus_count(&args->cpus) ?
				  (int)pmux_cpus_next(&args->cpus, 0) : -1);
}

static json_t *compare(const struct discover_args *args)
{
	json_t *old = load(args, args->compared[0]);
	json_t *new = old ? load(args, args->compared[1]) : NULL;
	json_t *comparison = new ? pmux_discover_compare(old, new) : NULL;

	json_decref(old);
	json_decref(new);
	return comparison;
}

static void print(const struct discover_args *args, int option, json_t *document, FILE *out)
{
	if (option != OPT_OUTPUT || args->json)
		pmux_json_print(json_incref(document), out);
	else if (args->compared)
		pmux_discover_comparison_print(document, out);
	else
		pmux_discover_print(document, args->verbose, out);
}

static int write_file(const struct discover_args *args, int option, json_t *result)
{
	json_t *document = option == OPT_TELEMETRY ? pmux_inferred_telemetry(result) :
			   option == OPT_SOURCES ? pmux_inferred_sources(result) : json_incref(result);
	const char *path = path_of(args, option);
	struct pmux_output_file file;
	int ret = document ? 0 : -ENODATA;

	if (!ret && (!path || !strcmp(path, "-"))) {
		print(args, option, document, stdout);
	} else if (!ret) {
		ret = pmux_output_file_open(&file, path, false);
		if (!ret)
			print(args, option, document, file.stream);
		ret = ret ?: pmux_output_file_close(&file, true);
	}
	json_decref(document);
	return ret;
}

/* Before the work, which may be long. */
static int check_writable(const struct discover_args *args)
{
	struct pmux_output_file file;
	struct stat status;

	for (size_t i = 0; i < FILES; i++) {
		const char *path = args->paths[i];

		/* Opening a FIFO and closing it again would end its reader. */
		if (!path || !strcmp(path, "-") || (!stat(path, &status) && S_ISFIFO(status.st_mode)))
			continue;
		if (pmux_output_file_open(&file, path, false))
			return -EIO;
		pmux_output_file_close(&file, false);
	}
	return 0;
}

/* A machine that lacks SPE is no failure, unless that part was asked for. */
static int check_parts_ran(const struct discover_args *args, const json_t *run)
{
	u32 needed = args->plan.parts ?: BIT_ULL(PMUX_PART_EVENTS);

	for (int part = 0; part < PMUX_PARTS; part++)
		if ((needed & BIT_ULL(part)) && !pmux_part_ran(run, part))
			return pmux_fail(EIO, "cannot measure the %s: %s", pmux_part_name(part),
					 pmux_json_word(pmux_part_problem(run, part), "cause"));
	return 0;
}

static int run(const struct discover_args *args)
{
	bool failed = false, to_stdout = false;
	json_t *result;

	if (check_writable(args))
		return EXIT_FAILURE;
	result = args->compared ? compare(args) : args->input ? load(args, args->input) : measure(args);
	if (!result)
		return EXIT_FAILURE;
	for (int option = OPT_SAVE; option <= OPT_OUTPUT; option++) {
		const char *path = path_of(args, option);

		if (path || (option == OPT_OUTPUT && !to_stdout))
			failed |= !!write_file(args, option, result);
		to_stdout |= path && !strcmp(path, "-");
	}
	fflush(stdout);
	if (!args->compared && !args->input)
		failed |= !!check_parts_ran(args, result);
	json_decref(result);
	return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

int pmux_discover_main(int argc, char **argv)
{
	struct discover_args args = {};
	int ret = parse(&args, argc, argv);

	if (ret > 0)
		fputs(help, stdout);
	if (ret)
		return ret > 0 ? EXIT_SUCCESS : PMUX_EXIT_USAGE;
	return run(&args);
}
