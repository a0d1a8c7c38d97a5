// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

#include "cli/stat_options.h"
#include "cli/target_options.h"
#include "dialect/dialect.h"
#include "util/alloc.h"
#include "util/duration.h"
#include "util/message.h"
#include "util/text.h"

#define MAX_REPEATS		10000
#define MAX_TOPDOWN_LEVELS	16
#define TIMELINE_INTERVAL		NSEC_PER_SEC
#define TIMELINE_GAP		(60 * NSEC_PER_SEC)

enum {
	OPTION_TOPDOWN = 256,
	OPTION_TOPDOWN_LEVEL,
	OPTION_TELEMETRY,
	OPTION_DMC,
	OPTION_ALL_USER,
	OPTION_ALL_KERNEL,
	OPTION_PER_CORE,
	OPTION_PER_THREAD,
	OPTION_PER_CGROUP,
	OPTION_METRIC_ONLY,
	OPTION_JSON,
	OPTION_OUTPUT_CSV,
	OPTION_HTML,
};

static const struct option long_options[] = {
	{ "event", required_argument, NULL, 'e' },
	{ "metrics", required_argument, NULL, 'm' },
	{ "detailed", no_argument, NULL, 'd' },
	{ "topdown", no_argument, NULL, OPTION_TOPDOWN },
	{ "td-level", required_argument, NULL, OPTION_TOPDOWN_LEVEL },
	{ "telemetry", required_argument, NULL, OPTION_TELEMETRY },
	{ "dmc", required_argument, NULL, OPTION_DMC },
	{ "all-user", no_argument, NULL, OPTION_ALL_USER },
	{ "all-kernel", no_argument, NULL, OPTION_ALL_KERNEL },
	{ "per-cpu", no_argument, NULL, 'A' },
	{ "no-aggr", no_argument, NULL, 'A' },
	{ "per-core", no_argument, NULL, OPTION_PER_CORE },
	{ "metric-only", no_argument, NULL, OPTION_METRIC_ONLY },
	{ "per-thread", no_argument, NULL, OPTION_PER_THREAD },
	{ "per-cgroup", no_argument, NULL, OPTION_PER_CGROUP },
	{ "repeat", required_argument, NULL, 'r' },
	{ "interval-print", required_argument, NULL, 'I' },
	{ "interval-count", required_argument, NULL, 'n' },
	{ "timeline", no_argument, NULL, 't' },
	{ "field-separator", required_argument, NULL, 'x' },
	{ "json", no_argument, NULL, OPTION_JSON },
	{ "json-output", no_argument, NULL, 'j' },
	{ "output", required_argument, NULL, 'o' },
	{ "output-csv", required_argument, NULL, OPTION_OUTPUT_CSV },
	{ "html", required_argument, NULL, OPTION_HTML },
	{ "quiet", no_argument, NULL, 'q' },
	{ "help", no_argument, NULL, 'h' },
	PMUX_TARGET_LONG_OPTIONS,
	{}
};

static void print_help(void)
{
	printf("Usage: pmux stat [OPTIONS] [[--] COMMAND ...]\n\n");
	printf("Count events, and work out metrics from them.\n\n");
	printf("What:\n");
	printf("  -e, --event LIST      events: cycles,ld_spec:u,r4000,{l1d_cache,l2d_cache}\n");
	printf("                        or the uncore's: arm_dsu/l3d_cache/,/dmc_clkdiv2/rdwr\n");
	printf("  -m, -M LIST           metrics and groups of them: ipc,imix,mpki:u,ddr_bw\n");
	printf("  -d, --detailed        add caches; twice, TLBs; three times, prefetches\n");
	printf("  --topdown             show where the pipeline's time goes, as a tree\n");
	printf("  --td-level N          the same, down to level N only\n");
	printf("  --telemetry FILE      more events and metrics, in Arm's telemetry JSON\n");
	printf("  --dmc LIST            only these DMC-620 memory controllers, from 0\n");
	printf("  --all-user            user level only (--all-kernel: kernel only)\n");
	printf("Where and when:\n%s", pmux_target_help);
	printf("  -r, --repeat N        run N times, and give the mean and its spread\n");
	printf("  -I MS                 print at every interval, with no gaps\n");
	printf("  -t, --timeline        a CSV row for each round of --timeout (default 1 s)\n");
	printf("  -i T                  the gap between a timeline's rounds (default 60 s)\n");
	printf("  -n N                  end after N rounds or intervals\n");
	printf("Output:\n");
	printf("  -A, --per-cpu         each CPU, then the total\n");
	printf("  --per-core            each core, with its CPUs added up, then the total\n");
	printf("  --per-thread          each thread, then the total\n");
	printf("  --per-cgroup          each cgroup, of -G or of the machine, then the total\n");
	printf("  --metric-only         a column for each ratio and metric, and no counts\n");
	printf("  -x SEPARATOR          perf's rows, as fields; they leave out the total\n");
	printf("  -j, --json-output     the same rows, as perf's lines of JSON\n");
	printf("  --json                JSON; with -I or -t, one object a line\n");
	printf("  -o, --output FILE     write there; - is standard output. Without it, a\n");
	printf("                        command keeps that, and text goes to standard error\n");
	printf("  --output-csv FILE     the timeline's CSV; without -t or -I, the run is one row\n");
	printf("  --html FILE           with -I or -t, also plot the run on one web page\n");
	printf("  -q, --quiet           do not say what is being measured\n");
}

static int parse_interval(const char *text, u64 *interval)
{
	int ret = pmux_duration_parse("-I", text, NSEC_PER_MSEC, interval);

	if (!ret && *interval < NSEC_PER_MSEC)
		return pmux_fail(EINVAL, "-I takes at least 1 ms, not '%s'", text);
	return ret;
}

static int choose_breakdown(struct pmux_stat_setup *setup, enum pmux_breakdown by)
{
	if (setup->by && setup->by != by)
		return pmux_fail(EINVAL, "choose one of --per-cpu, --per-core, --per-thread and --per-cgroup");
	setup->by = by;
	return 0;
}

/* These return 1 for an option that is not theirs. */
static int take_what(struct pmux_stat_options *options, int option)
{
	struct pmux_stat_request *request = &options->request;
	u64 levels = MAX_TOPDOWN_LEVELS;

	switch (option) {
	case 'e':
		*pmux_array_push(request->events, request->nr_events) = optarg;
		return 0;
	case 'm':
	case 'M':
		*pmux_array_push(request->metrics, request->nr_metrics) = optarg;
		return 0;
	case 'd':
		request->detail++;
		return 0;
	case OPTION_TOPDOWN:
		request->topdown_levels = request->topdown_levels ?: levels;
		return 0;
	case OPTION_TOPDOWN_LEVEL:
		if (pmux_option_number("--td-level", 1, MAX_TOPDOWN_LEVELS, &levels))
			return -EINVAL;
		request->topdown_levels = levels;
		return 0;
	case OPTION_TELEMETRY:
		if (options->telemetry)
			return pmux_fail(EINVAL, "--telemetry takes one file, and was given two");
		options->telemetry = optarg;
		return 0;
	case OPTION_DMC:
		if (pmux_cpus_parse(optarg, &options->dmcs))
			return pmux_fail(EINVAL, "--dmc takes controllers' numbers, such as 0 or 0,2-3, not '%s'",
					 optarg);
		return 0;
	case OPTION_ALL_USER:
		request->no_kernel = true;
		return 0;
	case OPTION_ALL_KERNEL:
		request->no_user = true;
		return 0;
	}
	return 1;
}

static int take_when(struct pmux_stat_options *options, int option)
{
	struct pmux_stat_schedule *schedule = &options->job.schedule;

	switch (option) {
	case 'r':
		return pmux_option_number("-r", 1, MAX_REPEATS, &schedule->repeats);
	case 'I':
		return parse_interval(optarg, &schedule->interval);
	case 't':
		options->timeline = true;
		return 0;
	case 'i':
		options->has_gap = true;
		return pmux_duration_parse("-i", optarg, NSEC_PER_SEC, &schedule->gap);
	case 'n':
		return pmux_option_number("-n", 1, UINT32_MAX, &schedule->nr_intervals);
	}
	return 1;
}

static int take_output(struct pmux_stat_options *options, int option)
{
	struct pmux_stat_job *job = &options->job;

	switch (option) {
	case 'A':
		return choose_breakdown(&job->setup, PMUX_PER_CPU);
	case OPTION_METRIC_ONLY:
		options->metric_only = true;
		return 0;
	case OPTION_PER_CORE:
		return choose_breakdown(&job->setup, PMUX_PER_CORE);
	case OPTION_PER_THREAD:
		return choose_breakdown(&job->setup, PMUX_PER_THREAD);
	case OPTION_PER_CGROUP:
		return choose_breakdown(&job->setup, PMUX_PER_CGROUP);
	case 'x':
		job->printer.separator = strcmp(optarg, "\\t") ? optarg : "\t";
		return *optarg ? 0 : pmux_fail(EINVAL, "-x needs a separator, as in -x,");
	case OPTION_JSON:
		options->json = true;
		return 0;
	case 'j':
		options->perf_json = true;
		return 0;
	case OPTION_OUTPUT_CSV:
		options->csv_pattern = optarg;
		return 0;
	case OPTION_HTML:
		job->page.path = optarg;
		return 0;
	case 'o':
		options->output = optarg;
		return 0;
	case 'q':
		job->quiet = true;
		return 0;
	}
	return 1;
}

static int take_option(struct pmux_stat_options *options, int option)
{
	int ret = take_what(options, option);

	if (ret > 0)
		ret = take_when(options, option);
	if (ret > 0)
		ret = take_output(options, option);
	if (ret > 0)
		ret = pmux_target_option(&options->target, option, optarg);
	return ret > 0 ? -EINVAL : ret;	/* only '?' is left, which pmux_getopt() explained */
}

/* Why the options do not go together, or NULL. */
static const char *conflict(const struct pmux_stat_options *options)
{
	const struct pmux_stat_schedule *schedule = &options->job.schedule;
	enum pmux_breakdown by = options->job.setup.by;
	bool timed = options->timeline || schedule->interval;

	if (options->json + options->perf_json + !!options->job.printer.separator > 1)
		return "choose one of -x, -j and --json";
	if (options->metric_only && options->timeline)
		return "a timeline holds the counts too; for metrics alone, use -I MS in place of -t";
	if (options->csv_pattern && !strcmp(options->csv_pattern, options->output ?: "-"))
		return "--output-csv takes a file of its own; for CSV on standard output, use -t or -x,";
	if (options->job.page.path && !timed)
		return "--html plots intervals, and needs -I MS or -t";
	if (options->job.page.path && !strcmp(options->job.page.path, options->output ?: "-"))
		return "--html takes a file of its own";
	if (options->request.no_user && options->request.no_kernel)
		return "choose one of --all-user and --all-kernel; both levels are the default";
	if (options->has_gap && !options->timeline)
		return "-i is a timeline's gap, and needs -t; perf's -i is --no-inherit here";
	if (options->has_gap && schedule->interval)
		return "-I leaves no gaps: drop -i, or set the round's length with --timeout";
	if (schedule->nr_intervals && !timed)
		return "-n counts rounds or intervals, and needs -t or -I; -r repeats a run";
	if (schedule->repeats > 1 && (timed || by >= PMUX_PER_THREAD))
		return "-r gives the mean of whole runs, so it excludes -t, -I, --per-thread and --per-cgroup";
	if (schedule->repeats > 1 && !options->target.command && !options->target.timeout)
		return "-r needs a run that ends: give a command or --timeout";
	if (by == PMUX_PER_CGROUP && !options->target.everything)
		return "--per-cgroup divides all tasks: give -a, -C or -G, and no --pid";
	return NULL;
}

/* A launched command owns standard output, unless data for a script was asked for. */
static void choose_output(struct pmux_stat_printer *printer, const char *path, bool has_command)
{
	if (!path)
		printer->out = has_command && printer->format == PMUX_STAT_TEXT ? stderr : stdout;
	else if (!strcmp(path, "-"))
		printer->out = stdout;
	else
		printer->path = path;
}

/* WindowsPerf's placeholders. Its class of events is always "core" here. */
static char *expand_csv_path(const char *pattern, const struct pmux_cpus *cpus)
{
	char stamp[32], cpu[16];
	const char * const fields[][2] = {
		{ "{timestamp}", stamp }, { "{core}", cpu }, { "{class}", "core" },
	};
	struct pmux_buffer path = {};
	time_t now = time(NULL);

	strftime(stamp, sizeof(stamp), "%Y_%m_%d_%H_%M_%S", localtime_r(&now, &(struct tm){}));
	snprintf(cpu, sizeof(cpu), "%u", pmux_cpus_next(cpus, 0));
	while (*pattern) {
		size_t i = 0;

		while (i < ARRAY_SIZE(fields) &&
		       strncasecmp(pattern, *fields[i], strlen(*fields[i])))
			i++;
		if (i == ARRAY_SIZE(fields)) {
			pmux_buffer_putc(&path, *pattern++);
			continue;
		}
		pmux_buffer_puts(&path, fields[i][1]);
		pattern += strlen(*fields[i]);
	}
	pmux_buffer_putc(&path, '\0');
	return path.data;
}

/* --output-csv replaces standard output for a timeline, and is a copy beside other output. */
static void choose_csv_output(struct pmux_stat_options *options)
{
	struct pmux_stat_job *job = &options->job;
	bool alone = job->printer.format == PMUX_STAT_TIMELINE && !options->output;

	options->csv_path = expand_csv_path(options->csv_pattern, &options->target.cpus);
	*(alone ? &job->printer : &job->csv) = (struct pmux_stat_printer){
		.format = PMUX_STAT_TIMELINE,
		.separator = job->printer.separator,
		.timed = job->printer.timed,
		.path = options->csv_path,
	};
}

static void finish_options(struct pmux_stat_options *options)
{
	struct pmux_stat_printer *printer = &options->job.printer;
	struct pmux_stat_schedule *schedule = &options->job.schedule;

	if (options->timeline && !schedule->interval) {
		schedule->interval = options->target.timeout ?: TIMELINE_INTERVAL;
		schedule->gap = options->has_gap ? schedule->gap : TIMELINE_GAP;
	} else {
		schedule->duration = options->target.timeout;
	}
	printer->timed = schedule->interval;
	if (options->json)
		printer->format = PMUX_STAT_JSON;
	else if (options->perf_json)
		printer->format = PMUX_STAT_PERF_JSON;
	else if (options->timeline)
		printer->format = PMUX_STAT_TIMELINE;
	else if (printer->separator)
		printer->format = PMUX_STAT_CSV;
	printer->separator = printer->separator ?: ",";
	choose_output(printer, options->output, options->target.command);
	if (options->csv_pattern)
		choose_csv_output(options);
	options->target.each_thread = options->target.everything &&
				      options->job.setup.by == PMUX_PER_THREAD;
	options->job.setup.target = &options->target;
}

int pmux_stat_options_parse(struct pmux_stat_options *options, int argc, char **argv)
{
	const char *letters = "+e:m:M:dAr:I:ti:n:x:jo:qh" PMUX_TARGET_SHORT_OPTIONS;
	const char *clash;
	int option, ret;

	while ((option = pmux_getopt("stat", argc, argv, letters, long_options)) != -1) {
		if (option == 'h') {
			options->help = true;
			print_help();
			return 0;
		}
		ret = take_option(options, option);
		if (ret)
			return ret;
	}
	ret = pmux_target_resolve(&options->target, argv + optind);
	if (ret)
		return ret;
	clash = conflict(options);
	if (clash)
		return pmux_fail(EINVAL, "%s", clash);
	finish_options(options);
	if (options->job.setup.by == PMUX_PER_CGROUP)
		return pmux_cgroups_add_descendants(&options->target.cgroups);
	return 0;
}

void pmux_stat_options_free(struct pmux_stat_options *options)
{
	free(options->csv_path);
	free(options->request.events);
	free(options->request.metrics);
	pmux_target_free(&options->target);
}
