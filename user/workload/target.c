// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "armpmu_x.h"
#include "util/alloc.h"
#include "util/duration.h"
#include "util/message.h"
#include "util/text.h"
#include "workload/target.h"

#define PERIOD_HINT "-c names CPUs here; for perf's sample period, use --period"

const char pmux_target_help[] =
	"  -c, --cpu LIST        pin the command to these CPUs and follow it; with -p, the\n"
	"                        process while it is on them; otherwise everything on them\n"
	"  -C LIST               everything on these CPUs; a command only sets the duration\n"
	"  -a, --all-cpus        everything on all CPUs (the default with no command)\n"
	"  -p, --pid PID,...     running processes, with their threads and children\n"
	"      --no-inherit      leave out children and new threads (default: --inherit)\n"
	"      --timeout T       stop after T: seconds, or with ms, s, m, h or d\n";

static int add_cpus(struct pmux_target *target, int option, const char *list)
{
	int ret = pmux_cpus_parse(list, &target->cpus);

	target->named_cpus = true;
	if (ret == -ERANGE)
		return pmux_fail(EINVAL, "-%c '%s' is too big to be a CPU%s", option, list,
				 option == 'c' ? "\n" PERIOD_HINT : "");
	if (ret)
		return pmux_fail(EINVAL, "-%c '%s' is not a list of CPUs, such as 1 or 0-3,8",
				 option, list);
	return 0;
}

static void add_pid(struct pmux_target *target, pid_t pid)
{
	for (size_t i = 0; i < target->nr_pids; i++)
		if (target->pids[i] == pid)
			return;
	*pmux_array_push(target->pids, target->nr_pids) = pid;
}

static int add_pids(struct pmux_target *target, const char *list)
{
	char *copy = pmux_strdup(list), *rest;
	int ret = -EINVAL;

	/* Blanks separate too, as pidof and pgrep print them. */
	for (char *word = strtok_r(copy, "\n, ", &rest); word; word = strtok_r(NULL, "\n, ",
									       &rest)) {
		u64 pid;

		ret = pmux_parse_u64(word, &pid) || !pid || pid > INT_MAX;
		if (ret)
			break;
		add_pid(target, (pid_t)pid);
	}
	free(copy);
	return ret ? pmux_fail(EINVAL, "-p '%s' is not a process id, or a list of them", list) : 0;
}

static int set_timeout(struct pmux_target *target, const char *text)
{
	int ret = pmux_duration_parse("--timeout", text, NSEC_PER_SEC, &target->timeout);

	if (!ret && !target->timeout)
		return pmux_fail(EINVAL,
				 "--timeout '%s' leaves no time; leave it out to run without one",
				 text);
	return ret;
}

int pmux_target_option(struct pmux_target *target, int option, const char *argument)
{
	switch (option) {
	case 'a':
		target->everything = true;
		return 0;
	case 'C':
		target->everything = true;
		return add_cpus(target, option, argument);
	case 'c':
		return add_cpus(target, option, argument);
	case 'k':		/* WindowsPerf's "kernel too", which is our default */
		return 0;
	case 'p':
		return add_pids(target, argument);
	case PMUX_OPTION_TIMEOUT:
		return set_timeout(target, argument);
	case PMUX_OPTION_INHERIT:
	case PMUX_OPTION_NO_INHERIT:
		target->no_inherit = option == PMUX_OPTION_NO_INHERIT;
		return 0;
	default:
		return 1;
	}
}

static int check_online(const struct pmux_cpus *cpus)
{
	struct pmux_cpus online;
	int ret = pmux_cpus_online(&online);

	if (ret)
		return ret;
	pmux_for_each_cpu(cpu, cpus) {
		char *list;

		if (pmux_cpus_has(&online, cpu))
			continue;
		list = pmux_cpus_format(&online);
		ret = pmux_fail(EINVAL, "cpu '%u' is not online (online: %s)%s", cpu, list,
				cpu >= 256 ? "\n" PERIOD_HINT : "");
		free(list);
		break;
	}
	return ret;
}

int pmux_target_resolve(struct pmux_target *target, char **rest)
{
	if (target->everything && target->nr_pids)
		return pmux_fail(EINVAL, "-p follows a process, but -a and -C take every task\n"
				 "For a process while it is on certain CPUs, use -p with -c.");
	target->command = *rest ? rest : NULL;
	if (!target->command && !target->nr_pids)
		target->everything = true;
	return target->named_cpus ? check_online(&target->cpus) : pmux_cpus_present(&target->cpus);
}

void pmux_target_free(struct pmux_target *target)
{
	free(target->pids);
	*target = (struct pmux_target){};
}

u32 pmux_target_config_flags(const struct pmux_target *target)
{
	if (target->everything)
		return 0;
	return ARMPMU_X_CONFIG_TASKS | (target->no_inherit ? 0 : ARMPMU_X_CONFIG_INHERIT);
}

static void describe_tasks(const struct pmux_target *target, FILE *out)
{
	if (target->everything) {
		fputs("all tasks", out);
		return;
	}
	if (target->nr_pids)
		fputs(target->nr_pids > 1 ? "processes" : "process", out);
	else
		fprintf(out, "'%s'", target->command[0]);
	for (size_t i = 0; i < target->nr_pids; i++)
		fprintf(out, "%c%d", i ? ',' : ' ', target->pids[i]);
	if (!target->no_inherit)
		fputs(" and children", out);
}

static void describe_cpus(const struct pmux_target *target, FILE *out)
{
	char *list = pmux_cpus_format(&target->cpus);

	if (!target->named_cpus)
		fputs(target->everything ? " on all CPUs" : " on any CPU", out);
	else
		fprintf(out, " %s CPU%s %s", target->everything ||
			target->nr_pids ? "on" : "pinned to",
			pmux_cpus_count(&target->cpus) > 1 ? "s" : "", list);
	free(list);
}

static void describe_end(const struct pmux_target *target, FILE *out)
{
	if (target->timeout)
		fprintf(out, "for %s%.9g s", target->command || target->nr_pids ? "at most " : "",
			(double)target->timeout / NSEC_PER_SEC);
	else if (target->command && (target->everything || target->nr_pids))
		fprintf(out, "until '%s' exits", target->command[0]);
	else if (target->command)
		fputs("until it exits", out);
	else
		fputs(target->nr_pids ? "until exit or Ctrl-C" : "until Ctrl-C", out);
}

void pmux_target_announce(const struct pmux_target *target, const char *doing, u32 levels,
			  const char *how_long)
{
	char *line;
	size_t size;
	FILE *out = open_memstream(&line, &size);

	if (!out)
		return;
	fprintf(out, "%s in ", doing);
	describe_tasks(target, out);
	describe_cpus(target, out);
	fprintf(out, ", %s, ", levels == ARMPMU_X_LEVEL_USER ? "user only" :
			       levels == ARMPMU_X_LEVEL_KERNEL ? "kernel only" : "user and kernel");
	if (how_long)
		fputs(how_long, out);
	else
		describe_end(target, out);
	fclose(out);
	pmux_note("%s", line);
	free(line);
}
