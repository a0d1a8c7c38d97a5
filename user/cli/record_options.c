// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/record_options.h"
#include "cli/target_options.h"
#include "cli/verb.h"
#include "dialect/dialect.h"
#include "perfdata/compress.h"
#include "perfdata/writer.h"
#include "util/alloc.h"
#include "util/duration.h"
#include "util/message.h"
#include "util/text.h"
#include "workload/processes.h"

#define MAX_PERIOD	(BIT_ULL(62) - 1)
#define COMMON_LETTERS	"+e:F:gbj:m:M:o:s:S:z::qdiNBKUh"
#define MEMORY_LETTERS	COMMON_LETTERS "ac:C:kpt:G:u:D:"
#define TOP_LETTERS	"+e:F:gbj:m:s:S:qd:n:h" PMUX_TARGET_SHORT_OPTIONS
#define MAX_TOPDOWN_LEVELS 16
#define WINDOWS_IN_PERIOD 10	/* at least, so that a window ends before the next sample */
#define SNAPSHOTS_KEPT	10
#define ROUND_NS	(2 * NSEC_PER_SEC)

enum {
	OPTION_PERIOD = 256,
	OPTION_CALL_GRAPH,
	OPTION_PHYSICAL,
	OPTION_PID,
	OPTION_PROGRAM,
	OPTION_LATENCY,
	OPTION_ANNOTATE,
	OPTION_DISASSEMBLE,
	OPTION_DRY_RUN,
	OPTION_JSON,
	OPTION_IGNORED,
	OPTION_OFF_CPU,
	OPTION_OVERWRITE,
	OPTION_SNAPSHOT_AT,
	OPTION_SWITCH_OUTPUT,
	OPTION_MOST_FILES,
	OPTION_ROWS,
	OPTION_TOPDOWN,
	OPTION_TOPDOWN_LEVEL,
	OPTION_TELEMETRY,
	OPTION_WINDOW,
};

/* The first "pid" hides the target's, whose letter means something else to "mem record". */
#define SHARED_OPTIONS							\
	{ "event", required_argument, NULL, 'e' },			\
	{ "period", required_argument, NULL, OPTION_PERIOD },		\
	{ "count", required_argument, NULL, OPTION_PERIOD },		\
	{ "freq", required_argument, NULL, 'F' },			\
	{ "call-graph", required_argument, NULL, OPTION_CALL_GRAPH },	\
	{ "branch-any", no_argument, NULL, 'b' },			\
	{ "branch-filter", required_argument, NULL, 'j' },		\
	{ "off-cpu", no_argument, NULL, OPTION_OFF_CPU },		\
	{ "all-user", no_argument, NULL, 'U' },				\
	{ "all-kernel", no_argument, NULL, 'K' },			\
	{ "mmap-pages", required_argument, NULL, 'm' },			\
	{ "symbol", required_argument, NULL, 'S' },			\
	{ "json", no_argument, NULL, OPTION_JSON },			\
	{ "quiet", no_argument, NULL, 'q' },				\
	{ "help", no_argument, NULL, 'h' },				\
	{ "stdio", no_argument, NULL, OPTION_IGNORED },			\
	{ "pe_file", required_argument, NULL, OPTION_PROGRAM },		\
	{ "pid", required_argument, NULL, OPTION_PID },			\
	PMUX_TARGET_LONG_OPTIONS

static const struct option top_options[] = {
	{ "sort", required_argument, NULL, 's' },
	{ "rows", required_argument, NULL, OPTION_ROWS },
	{ "interval", required_argument, NULL, 'd' },
	{ "rounds", required_argument, NULL, 'n' },
	SHARED_OPTIONS,
	{}
};

static const struct option long_options[] = {
	{ "topdown", no_argument, NULL, OPTION_TOPDOWN },
	{ "td-level", required_argument, NULL, OPTION_TOPDOWN_LEVEL },
	{ "metrics", required_argument, NULL, 'M' },
	{ "telemetry", required_argument, NULL, OPTION_TELEMETRY },
	{ "window", required_argument, NULL, OPTION_WINDOW },
	{ "phys-data", no_argument, NULL, OPTION_PHYSICAL },
	{ "type", required_argument, NULL, 't' },
	{ "ldlat", required_argument, NULL, OPTION_LATENCY },
	{ "output", required_argument, NULL, 'o' },
	{ "compression-level", optional_argument, NULL, 'z' },
	{ "annotate", no_argument, NULL, OPTION_ANNOTATE },
	{ "disassemble", no_argument, NULL, OPTION_DISASSEMBLE },
	{ "dry-run", no_argument, NULL, OPTION_DRY_RUN },
	{ "overwrite", no_argument, NULL, OPTION_OVERWRITE },
	{ "snapshot-at", required_argument, NULL, OPTION_SNAPSHOT_AT },
	{ "switch-output", optional_argument, NULL, OPTION_SWITCH_OUTPUT },
	{ "switch-max-files", required_argument, NULL, OPTION_MOST_FILES },
	{ "data", no_argument, NULL, OPTION_IGNORED },
	{ "no-buildid", no_argument, NULL, 'B' },
	{ "no-buildid-cache", no_argument, NULL, 'N' },
	{ "no-bpf-event", no_argument, NULL, OPTION_IGNORED },
	SHARED_OPTIONS,
	{}
};

static const char * const usages[] = {
	[PMUX_COMMAND_RECORD] =
	"Usage: pmux record [OPTIONS] [[--] COMMAND ...]\n\n"
	"Sample a command with the PMU, SPE or BRBE, and write perf.data.\n",
	[PMUX_COMMAND_SAMPLE] =
	"Usage: pmux sample [OPTIONS] [[--] COMMAND ...]\n\n"
	"Sample what already runs: CPUs, or with -p, processes. A command only sets the duration.\n",
	[PMUX_COMMAND_MEM_RECORD] =
	"Usage: pmux mem record [OPTIONS] [[--] COMMAND ...]\n\n"
	"Sample loads and stores with SPE, for 'pmux mem report' and 'pmux c2c'.\n",
	[PMUX_COMMAND_TOP] =
	"Usage: pmux top [OPTIONS] [[--] COMMAND ...]\n\n"
	"Show the hottest functions, round after round. A pipe gets plain text.\n",
};

static const char events_help[] =
	"  -e, --event LIST      ld_spec:100000, cycles:u:freq=997, arm_spe/load_filter/\n"
	"                        (default: cycles); beside an event with a period or a\n"
	"                        frequency, those with neither are read with its samples.\n"
	"                        Also page-faults, sched:sched_switch and their kind\n"
	"  -F, --freq N          about N samples a second (default: 4000)\n"
	"      --period N        one sample every N events\n"
	"  -g                    call chains, from frame pointers\n"
	"      --call-graph HOW  fp, which is -g; or dwarf[,BYTES], for code with no frame\n"
	"                        pointers: copy the stack (8192 bytes) for reports to unwind\n"
	"  -b                    branch stacks; with no BRBE, SPE's branch records\n"
	"  -j LIST               only these branches: any, call, return, indirect,\n"
	"                        indirect_jump, conditional; at these levels: u, k, hv\n"
	"      --off-cpu         also the time that threads are blocked or runnable\n";

static const char metrics_help[] =
	"Metrics for each function, from a short window of user code after each sample\n"
	"(2000 a second by default):\n"
	"      --topdown         the first level of top-down, IPC and miss rates\n"
	"      --td-level N      the same, down to level N\n"
	"  -M, --metrics LIST    these metrics and groups of them: ipc,mpki\n"
	"      --telemetry FILE  more events and metrics, in Arm's telemetry JSON\n"
	"      --window CYCLES   a window's length (default: 400)\n";

static const char memory_help[] =
	"  -t, --type LIST       load, store or both (the default)\n"
	"  -p, --phys-data       physical addresses too; for a process, spell out --pid\n"
	"      --ldlat N         only accesses that took N cycles or more\n"
	"      --period N        one sample every N operations\n"
	"  -e, --event EVENT     an arm_spe/TERMS/ of your own\n";

static const char output_help[] =
	"  -o, --output FILE     default: pmux.data, with the last one kept as .old;\n"
	"                        - is standard output\n"
	"  -m PAGES[,PAGES]      each CPU's ring, or its sample ring and its SPE ring:\n"
	"                        a power of two, or a size such as 16M\n"
	"  -z, --compression-level[=N]  compress all but SPE's records with zstd, at a\n"
	"                        level from 1 (the default) to 22\n"
	"      --overwrite       keep the latest in memory; SIGUSR2, 'snapshot' and the end\n"
	"                        save it, as FILE.1, FILE.2 and so on\n"
	"      --snapshot-at F   and so does a call of [PATH:]FUNCTION, up to that moment\n"
	"      --switch-output[=WHEN]  begin a new file on SIGUSR2, and after a size or a\n"
	"                        time such as 100M or 30s\n"
	"      --switch-max-files N  keep the last N files (default: all, or 10 snapshots)\n"
	"  -N                    keep no copies of the programs in ~/.debug\n"
	"      --annotate        end with the hot source lines\n"
	"      --disassemble     and the hot instructions\n"
	"  -s, --symbol LIST     narrow the closing report to these functions\n"
	"      --json            the closing report, or --dry-run, as JSON\n"
	"      --dry-run         print the register values, and record nothing\n"
	"  -q, --quiet           print only warnings\n";

static const char top_help[] =
	"  -d, --interval T      the length of a round (default: 2 s)\n"
	"  -n, --rounds N        end after N rounds\n"
	"  -s, --sort KEYS       what makes a row (default: sym,dso); see 'pmux report --help'\n"
	"  -S, --symbol LIST     only these functions\n"
	"      --rows N          rows for each event (default: as many as fit, or 20)\n"
	"      --json            each round as a report in JSON\n"
	"  -m PAGES[,PAGES]      each CPU's ring; a round shows at most about two of them\n"
	"  -q, --quiet           do not say what is being measured\n";

static const char terms_help[] =
	"  period=N              operations between samples; a multiple of 256\n"
	"  jitter                vary the period (the default if no period is given)\n"
	"  ts_enable, ts         timestamps (the default)\n"
	"  pct_enable, pct       from the physical counter (the default at EL2)\n"
	"  pa_enable, pa         physical addresses\n"
	"  load_filter, ld       keep loads; likewise store_filter (st), branch_filter (b),\n"
	"                        float_filter and simd_filter\n"
	"  load_filter_mask      require load_filter's value to match; likewise the others\n"
	"  min_latency=N, min    keep operations that took N cycles or more\n"
	"  event_filter=A+B      keep those with all of these events: names or a mask\n"
	"  inv_event_filter=A+B  drop those with any of them\n"
	"  data_src_filter=A+B   keep only loads from these data sources\n"
	"  inv_data_src_filter=  drop loads from them\n"
	"  discard               sample, but write nothing: for the SAMPLE_* events\n";

static void print_help(enum pmux_record_command command)
{
	printf("%s\nWhat:\n%s", usages[command],
	       command == PMUX_COMMAND_MEM_RECORD ? memory_help : events_help);
	printf("      --all-user        user level only (--all-kernel: kernel only)\n");
	if (command == PMUX_COMMAND_RECORD || command == PMUX_COMMAND_SAMPLE)
		fputs(metrics_help, stdout);
	printf("Where and when:\n%s", pmux_target_help);
	printf("      --pe_file FILE    the processes that run this program, by its path or name\n");
	printf("Output:\n%s", command == PMUX_COMMAND_TOP ? top_help : output_help);
	printf("Terms of arm_spe/TERM,TERM/, where a bare term means =1:\n%s", terms_help);
}

static int set_only_level(struct pmux_record_opts *opts, u32 level)
{
	if (opts->only_levels & ~level)
		return pmux_fail(EINVAL, "choose one of --all-user and --all-kernel; both levels are the default");
	opts->only_levels = level;
	return 0;
}

/* These return 1 for an option that is not theirs. */
static int take_what(struct pmux_record_opts *opts, int option)
{
	switch (option) {
	case 'e':
		*pmux_array_push(opts->event_strings, opts->nr_event_strings) =
			pmux_strdup(optarg);
		return 0;
	case OPTION_PERIOD:
		return pmux_option_number("--period", 1, MAX_PERIOD, &opts->period);
	case 'F':
		opts->frequency = ARMPMU_X_MAX_FREQUENCY;
		if (!strcasecmp(optarg, "max"))
			return 0;
		return pmux_option_number("-F", 1, ARMPMU_X_MAX_FREQUENCY, &opts->frequency);
	case OPTION_CALL_GRAPH:
		return pmux_record_opts_call_graph(opts, optarg);
	case 'g':
		opts->call_chains = true;
		return 0;
	case 'b':
	case 'j':
		return pmux_branch_filter_parse(option == 'b' ? "any" : optarg, &opts->branches);
	case 'U':
		return set_only_level(opts, ARMPMU_X_LEVEL_USER);
	case 'K':
		return set_only_level(opts, ARMPMU_X_LEVEL_KERNEL);
	case OPTION_OFF_CPU:
		opts->off_cpu = true;
		return 0;
	case OPTION_PHYSICAL:
		opts->physical_addresses = true;
		return 0;
	}
	return 1;
}

static int take_metrics(struct pmux_window_opts *windows, int option)
{
	switch (option) {
	case 'M':
		*pmux_array_push(windows->metrics, windows->nr_metrics) = optarg;
		return 0;
	case OPTION_TOPDOWN:
		windows->topdown_levels = windows->topdown_levels ?: 1;
		return 0;
	case OPTION_TOPDOWN_LEVEL:
		return pmux_option_number("--td-level", 1, MAX_TOPDOWN_LEVELS,
					  &windows->topdown_levels);
	case OPTION_TELEMETRY:
		if (windows->telemetry)
			return pmux_fail(EINVAL, "--telemetry takes one file, and was given two");
		windows->telemetry = optarg;
		return 0;
	case OPTION_WINDOW:
		return pmux_option_number("--window", PMUX_LEAST_WINDOW, ARMPMU_X_MAX_WINDOW_CYCLES,
					  &windows->cycles);
	}
	return 1;
}

static int take_output(struct pmux_record_args *args, int option)
{
	struct pmux_record_opts *opts = &args->opts;

	switch (option) {
	case 'm':
		return pmux_record_opts_ring_sizes(opts, optarg, getpagesize());
	case 'o':
		opts->path = optarg;
		return 0;
	case 'z':
		opts->compression_level = 1;
		return optarg ? pmux_option_number("-z", 0, PMUX_MAX_COMPRESSION_LEVEL,
						   &opts->compression_level) : 0;
	case 'q':
		opts->quiet = true;
		return 0;
	case OPTION_JSON:
		opts->json = true;
		return 0;
	case OPTION_DRY_RUN:
		opts->dry_run = true;
		return 0;
	case OPTION_ANNOTATE:
		args->annotate = true;
		return 0;
	case OPTION_DISASSEMBLE:
		args->disassemble = true;
		return 0;
	case 's':
	case 'S':
		args->symbol = optarg;
		return 0;
	}
	return 1;
}

static int take_files(struct pmux_record_opts *opts, int option)
{
	switch (option) {
	case OPTION_SNAPSHOT_AT:
		if (opts->snapshot_at)
			return pmux_fail(EINVAL, "--snapshot-at is given twice; give it once, with a list");
		opts->snapshot_at = optarg;
		opts->overwrite = true;
		return 0;
	case OPTION_OVERWRITE:
		opts->overwrite = true;
		return 0;
	case OPTION_SWITCH_OUTPUT:
		return pmux_record_opts_switch_output(opts, optarg ?: "");
	case OPTION_MOST_FILES:
		return pmux_option_number("--switch-max-files", 1, UINT32_MAX, &opts->most_files);
	}
	return 1;
}

static int take_round(const char *text, u64 *length)
{
	int ret = pmux_duration_parse("-d", text, NSEC_PER_SEC, length);

	if (!ret && *length < NSEC_PER_SEC / 10)
		return pmux_fail(EINVAL, "-d takes at least 0.1 s, not '%s'", text);
	return ret;
}

static int take_top(struct pmux_record_args *args, int option)
{
	switch (option) {
	case 'd':
		return take_round(optarg, &args->opts.switch_time);
	case 'n':
		return pmux_option_number("-n", 1, UINT32_MAX, &args->rounds);
	case 's':
		return pmux_sort_parse(&args->sort, optarg);
	case OPTION_ROWS:
		if (pmux_option_number("--rows", 0, UINT32_MAX, &args->rows))
			return -EINVAL;
		args->rows = args->rows ?: UINT32_MAX;
		return 0;
	}
	return 1;
}

static int parse_access_types(struct pmux_record_args *args)
{
	char *copy = pmux_strdup(optarg), *rest = copy;
	const char *word = pmux_text_next_word(&rest) ?: "";
	int ret = 0;

	for (; word && !ret; word = pmux_text_next_word(&rest)) {
		if (!strcasecmp(word, "load"))
			args->loads = true;
		else if (!strcasecmp(word, "store"))
			args->stores = true;
		else
			ret = pmux_fail(EINVAL, "-t takes load, store or load,store, not '%s'",
					optarg);
	}
	free(copy);
	return ret;
}

static int take_memory(struct pmux_record_args *args, int option)
{
	bool is_mem = args->command == PMUX_COMMAND_MEM_RECORD;

	if (option == 'p' && is_mem) {
		args->opts.physical_addresses = true;
		return 0;
	}
	if (option != 't' && option != OPTION_LATENCY)
		return 1;
	if (!is_mem)
		return pmux_fail(EINVAL, "--type and --ldlat belong to 'pmux mem record'; here, use the terms of arm_spe");
	return option == 't' ? parse_access_types(args) :
			       pmux_option_number("--ldlat", 0, UINT16_MAX, &args->min_latency);
}

static int take_option(struct pmux_record_args *args, int option)
{
	int ret = args->command == PMUX_COMMAND_TOP ? take_top(args, option) : 1;

	if (ret <= 0)
		return ret;
	if (option == 'i')
		return pmux_fail(EINVAL, "-i means opposite things to other tools; say --inherit (the default) or --no-inherit");
	args->opts.no_cache |= option == 'N' || option == 'B';
	if (option == OPTION_IGNORED || option == 'd' || option == 'N' || option == 'B')
		return 0;
	if (option == OPTION_PROGRAM) {
		args->program = optarg;
		return 0;
	}
	ret = take_what(&args->opts, option);
	if (ret > 0)
		ret = take_metrics(&args->opts.windows, option);
	if (ret > 0)
		ret = take_output(args, option);
	if (ret > 0)
		ret = take_memory(args, option);
	if (ret > 0)
		ret = take_files(&args->opts, option);
	if (ret > 0)
		ret = pmux_target_option(&args->opts.target,
					 option == OPTION_PID ? 'p' : option, optarg);
	return ret > 0 ? -EINVAL : ret;	/* only '?' is left, which pmux_getopt() explained */
}

static const char *metrics_conflict(const struct pmux_record_args *args)
{
	const struct pmux_record_opts *opts = &args->opts;
	const struct pmux_window_opts *windows = &opts->windows;

	if (!pmux_window_opts_any(windows))
		return windows->cycles ? "--window sets the length of the windows, which need --topdown or -M" : NULL;
	if (args->command == PMUX_COMMAND_MEM_RECORD)
		return "'mem record' samples loads and stores; for metrics, use 'pmux record'";
	if (opts->nr_event_strings || opts->branches.perf_bits)
		return "--topdown and -M sample cycles, and take the other counters; leave out -e, -b and -j, and set the rate with -F";
	if (opts->only_levels == ARMPMU_X_LEVEL_KERNEL)
		return "metrics by function are of user code only; for the kernel's, use 'pmux stat --all-kernel'";
	if (opts->period && opts->period < WINDOWS_IN_PERIOD * (windows->cycles ?: PMUX_DEFAULT_WINDOW))
		return "--period must be at least ten times as long as a window; lengthen it, or shorten --window";
	return NULL;
}

/* Why the options do not go together, or NULL. */
static const char *conflict(const struct pmux_record_args *args)
{
	const struct pmux_record_opts *opts = &args->opts;
	bool reports = args->annotate || args->disassemble || opts->json;
	bool has_parts = opts->overwrite || opts->switches_output;
	struct stat status;

	if (has_parts && (pmux_path_is_stdout(opts->path) ||
			  (!stat(opts->path, &status) && !S_ISREG(status.st_mode))))
		return "--overwrite and --switch-output make several files, so -o must give the start of their names";
	if (opts->overwrite && opts->switch_size)
		return "with --overwrite nothing is written, so --switch-output takes a time, and no size";
	if (opts->most_files && !has_parts)
		return "--switch-max-files needs --switch-output or --overwrite";
	if (opts->period && opts->frequency)
		return "choose one of --period and -F";
	if (reports && !opts->dry_run && pmux_path_is_stdout(opts->path))
		return "standard output carries the recording, so there is no room for a report; name a file with -o";
	if (args->command != PMUX_COMMAND_MEM_RECORD)
		return NULL;
	if (opts->branches.perf_bits)
		return "'mem record' samples loads and stores; for branches, use 'pmux record -b'";
	if (opts->nr_event_strings && (args->loads || args->stores || args->min_latency))
		return "-e replaces the event that -t and --ldlat shape; give it load_filter, store_filter or min_latency";
	return NULL;
}

static void add_memory_event(struct pmux_record_args *args)
{
	struct pmux_record_opts *opts = &args->opts;
	char *latency = pmux_format(",min_latency=%" PRIu64, args->min_latency);
	bool both = args->loads == args->stores;

	*pmux_array_push(opts->event_strings, opts->nr_event_strings) =
		pmux_format("arm_spe_0/ts_enable=1,jitter=1%s%s%s%s/",
			    opts->physical_addresses ? ",pa_enable=1" : "",
			    both || args->loads ? ",load_filter=1" : "",
			    both || args->stores ? ",store_filter=1" : "",
			    args->min_latency ? latency : "");
	free(latency);
}

/* WindowsPerf's --pe_file. A command that is launched and followed is the target already. */
static int find_program(struct pmux_record_args *args, bool has_command)
{
	struct pmux_target *target = &args->opts.target;

	if (!args->program || (has_command && args->command != PMUX_COMMAND_SAMPLE))
		return 0;
	if (target->everything || target->nr_pids)
		return pmux_fail(EINVAL, "--pe_file chooses the processes to follow, so leave out -a, -C and --pid");
	return pmux_processes_of_program(args->program, &target->pids, &target->nr_pids);
}

bool pmux_mem_take_record_verb(int argc, char **argv)
{
	return pmux_verb_take("record", argc, argv, MEMORY_LETTERS, long_options);
}

static const char *command_name(const struct pmux_record_args *args)
{
	if (args->command == PMUX_COMMAND_TOP)
		return "top";
	if (args->command != PMUX_COMMAND_MEM_RECORD)
		return args->command == PMUX_COMMAND_SAMPLE ? "sample" : "record";
	return strcasecmp(*args->opts.arguments, "c2c") ? "mem record" : "c2c record";
}

/* getopt leaves the argument of "--switch-output 30s" or "-z 3" for a word of its own. */
static void take_detached_argument(int option, char **argv)
{
	const char *word = argv[optind];
	u64 number;

	if (optarg || !word)
		return;
	if (option == 'z' ? !pmux_parse_u64(word, &number) :
	    option == OPTION_SWITCH_OUTPUT && (isdigit((u8)*word) || !strcmp(word, "signal")))
		optarg = argv[optind++];
}

/* top is a flight recorder that takes a snapshot at the end of each round. */
static void set_defaults(struct pmux_record_args *args)
{
	struct pmux_record_opts *opts = &args->opts;

	if (args->command == PMUX_COMMAND_TOP) {
		opts->live = true;
		opts->overwrite = true;
		opts->no_cache = true;
		opts->switch_time = opts->switch_time ?: ROUND_NS;
	}
	if (opts->overwrite)
		opts->most_files = opts->most_files ?: SNAPSHOTS_KEPT;
}

int pmux_record_args_parse(struct pmux_record_args *args, int argc, char **argv)
{
	bool is_mem = args->command == PMUX_COMMAND_MEM_RECORD;
	bool is_top = args->command == PMUX_COMMAND_TOP;
	const char *letters = is_mem ? MEMORY_LETTERS : is_top ? TOP_LETTERS :
			      COMMON_LETTERS PMUX_TARGET_SHORT_OPTIONS;
	const struct option *options = is_top ? top_options : long_options;
	struct pmux_record_opts *opts = &args->opts;
	const char *name = command_name(args);
	const char *clash;
	int option, ret;

	opts->path = PMUX_DEFAULT_FILE;
	optind = 0;
	while ((option = pmux_getopt(name, argc, argv, letters, options)) != -1) {
		take_detached_argument(option, argv);
		if (option == 'h') {
			args->help = true;
			print_help(args->command);
			return 0;
		}
		ret = take_option(args, option);
		if (ret)
			return ret;
	}
	clash = conflict(args) ?: metrics_conflict(args);
	if (clash)
		return pmux_fail(EINVAL, "%s", clash);
	set_defaults(args);
	ret = find_program(args, optind < argc);
	if (ret)
		return ret;
	if (is_mem && !opts->nr_event_strings)
		add_memory_event(args);
	if (args->command == PMUX_COMMAND_SAMPLE && !opts->target.nr_pids)
		opts->target.everything = true;
	return pmux_target_resolve(&opts->target, argv + optind);
}
