// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "dialect/clashes.h"
#include "util/text.h"
#include "workload/processes.h"

/* A bare --timeout from here on is more likely to be perf's milliseconds than seconds. */
#define MANY_SECONDS 100

static bool is_id_list(const char *value, char **rest)
{
	return strpbrk(value, "0123456789") && !value[strspn(value, "0123456789," PMUX_BLANKS)];
}

static bool is_not_a_number(const char *value, char **rest)
{
	value = pmux_text_skip_blanks(value);
	return !isdigit((u8)value[*value == '.' || *value == '-']);
}

/* perf's "-m ,1M" gives only the second of two sizes. */
static bool is_not_a_ring_size(const char *value, char **rest)
{
	value = pmux_text_skip_blanks(value);
	return is_not_a_number(value + (*value == ','), rest);
}

static bool is_many_seconds(const char *value, char **rest)
{
	u64 number;

	return !pmux_parse_u64(value, &number) && number >= MANY_SECONDS;
}

static bool is_file(const char *path)
{
	struct stat status;

	return !stat(path, &status) && S_ISREG(status.st_mode);
}

static bool is_metrics_file(const char *value, char **rest)
{
	return is_not_a_number(value, rest) && is_file(value);
}

static bool is_clock(const char *value, char **rest)
{
	static const char * const clocks[] = {
		"monotonic", "mono", "monotonic_raw", "raw", "realtime", "real", "boottime", "boot",
		"tai",
	};

	for (size_t i = 0; i < ARRAY_SIZE(clocks); i++)
		if (!strcasecmp(value, clocks[i]))
			return true;
	return is_id_list(value, rest) || !strncasecmp(value, "clock_", strlen("clock_"));
}

static bool is_not_a_user(const char *value, char **rest)
{
	return is_not_a_number(value, rest) && !getpwnam(value);
}

static bool is_always(const char *value, char **rest)
{
	return true;
}

static bool is_program(const char *name)
{
	char *path = pmux_program_find(name);
	bool found = path;

	free(path);
	return found;
}

/* A function may share a program's name. Then the line goes on to a command or to a duration. */
static bool is_not_a_symbol(const char *value, char **rest)
{
	if (*value == '-')
		return true;
	for (; *rest; rest++)
		if (!strcmp(*rest, "--") || !strncmp(*rest, "--timeout", strlen("--timeout")))
			return false;
	return is_program(value);
}

#define STOP(...) { __VA_ARGS__, .warning = false }
#define WARN(...) { __VA_ARGS__, .warning = true }

const struct pmux_flag_clash pmux_flag_clashes[] = {
	STOP(IN_STAT, "-t", is_id_list, "asks for a timeline",
	     "for perf's threads, use ", "--tid TID"),
	STOP(IN_STAT, "-i", is_not_a_number, "takes a timeline's gap",
	     "perf's -i is ", "--no-inherit"),
	STOP(IN_STAT, "-n", is_not_a_number, "takes a number of rounds",
	     "for perf's run with no counters, use ", "-e duration_time"),
	STOP(IN_STAT, "-C", is_metrics_file, "takes CPUs",
	     "the nearest to WindowsPerf's file of metrics is ", "--telemetry FILE"),
	WARN(IN_STAT, "--timeout", is_many_seconds, "counts in seconds",
	     "for perf's milliseconds, add the unit, as in ", "--timeout 500ms"),

	STOP(IN_C2C_RECORD, "-k", is_always, "would record both levels",
	     "for perf's kernel only, use ", "--all-kernel"),
	STOP(IN_MEM_RECORDERS, "-u", is_not_a_user, "takes a user", "for perf's user level only, use ",
	     "--all-user"),
	STOP(IN_RECORDERS, "-k", is_clock, "adds the kernel, and takes no clock",
	     "any recording can be read in another clock, with ", "pmux report --clock monotonic"),
	STOP(IN_RECORD, "-m", is_not_a_ring_size, "takes the size of a ring", "for metrics, use ",
	     "-M LIST"),
	STOP(IN_RECORD | IN_MEM_RECORDERS, "-s", is_not_a_symbol, "is short for --symbol FUNCTION",
	     "leave it out, or for perf's counts of each thread, use ", "pmux stat --per-thread"),
	STOP(IN_RECORD | IN_MEM_RECORDERS, "-S", is_not_a_symbol, "is short for --symbol FUNCTION",
	     "for perf's snapshots, use ", "--overwrite"),
	STOP(IN_MEM_RECORDERS | IN_MEM_REPORT, "-p", is_id_list, "asks for physical addresses",
	     "for a process, use ", "--pid PID"),

	STOP(IN_REPORTS | IN_SCRIPT, "-c", is_not_a_number, "takes CPUs",
	     "perf's -c is ", "--comm NAMES"),
	STOP(IN_REPORTS, "--threads", is_not_a_number, "takes the number of threads that decode",
	     "for perf's rows for each thread, use ", "--sort pid,tid"),
	STOP(IN_C2C, "-c", is_not_a_number, "takes CPUs",
	     "pmux has no equivalent of perf's --coalesce", ""),
	{}
};
