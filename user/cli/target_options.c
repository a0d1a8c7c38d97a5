// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <limits.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>

#include "cli/target_options.h"
#include "util/alloc.h"
#include "util/duration.h"
#include "util/message.h"
#include "util/text.h"

#define PERIOD_HINT "-c names CPUs here; for perf's sample period, use --period"

const char pmux_target_help[] =
	"  -c, --cpu LIST        pin the command to these CPUs and follow it; with -p, the\n"
	"                        process while it is on them; otherwise everything on them\n"
	"  -C LIST               everything on these CPUs; a command only sets the duration\n"
	"  -a, --all-cpus        everything on all CPUs (the default with no command)\n"
	"  -p, --pid PID,...     running processes, with their threads and children\n"
	"      --tid TID,...     these threads alone; with --inherit, what they start too\n"
	"  -G, --cgroup NAME,... the tasks in these cgroups, or below them\n"
	"  -u, --uid USER        the tasks of this user\n"
	"      --no-inherit      leave out children and new threads (default: --inherit)\n"
	"      --exclusive       keep the counters, even if perf or a guest then has none\n"
	"  -D, --delay MS        start this much later; -1 waits for 'enable'\n"
	"      --control HOW     fifo:CTL,ACK or fd:N,M, for the commands enable, disable,\n"
	"                        snapshot and stop\n"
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

static int add_pids(struct pmux_target *target, const char *list, bool threads)
{
	char *copy, *rest, *word;
	int ret = -EINVAL;

	if (target->nr_pids && target->threads != threads)
		return pmux_fail(EINVAL, "choose one of --pid and --tid");
	target->threads = threads;
	copy = pmux_strdup(list);
	rest = copy;
	/* Blanks separate too, as pidof and pgrep print them. */
	while ((word = pmux_text_next_word(&rest))) {
		u64 pid;

		ret = pmux_parse_u64(word, &pid) || !pid || pid > INT_MAX;
		if (ret)
			break;
		add_pid(target, (pid_t)pid);
	}
	free(copy);
	if (ret)
		return pmux_fail(EINVAL, "%s '%s' is not a %s id, or a list of them",
				 threads ? "--tid" : "-p", list, threads ? "thread" : "process");
	return 0;
}

static int set_user(struct pmux_target *target, const char *typed)
{
	char *copy = pmux_strdup(typed);
	u64 uid;
	bool is_name = pmux_parse_u64(typed, &uid);
	const struct passwd *entry = is_name ? getpwnam(pmux_text_trim(copy)) : NULL;

	free(copy);
	if (target->user)
		return pmux_fail(EINVAL, "-u takes one user, and was given two");
	if (!entry && (is_name || uid >= (uid_t)-1))
		return pmux_fail(EINVAL, "-u '%s' is not a user's name or number%s", typed,
				 *typed == '-' ? "; for the user level alone, use --all-user" : "");
	target->user = typed;
	target->uid = entry ? entry->pw_uid : (uid_t)uid;
	return 0;
}

static int set_delay(struct pmux_target *target, const char *text)
{
	const char *sign = pmux_text_skip_blanks(text);
	u64 number;

	target->delay = PMUX_FOREVER;
	if (*sign == '-' && !pmux_parse_u64(sign + 1, &number) && number == 1)
		return 0;
	return pmux_duration_parse("--delay", text, NSEC_PER_MSEC, &target->delay);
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
	case PMUX_OPT_THREAD:
		return add_pids(target, argument, option == PMUX_OPT_THREAD);
	case 'G':
		return pmux_cgroups_add(&target->cgroups, argument);
	case 'u':
		return set_user(target, argument);
	case 'D':
		return set_delay(target, argument);
	case PMUX_OPT_CONTROL:
		target->control = argument;
		return 0;
	case PMUX_OPT_TIMEOUT:
		return set_timeout(target, argument);
	case PMUX_OPT_INHERIT:
	case PMUX_OPT_NO_INHERIT:
		target->no_inherit = option == PMUX_OPT_NO_INHERIT;
		target->typed_inherit = true;
		return 0;
	case PMUX_OPT_EXCLUSIVE:
		target->exclusive = true;
		return 0;
	default:
		return 1;
	}
}

int pmux_check_cpus_online(const struct pmux_cpus *cpus, bool period_hint)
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
				period_hint && cpu >= 256 ? "\n" PERIOD_HINT : "");
		free(list);
		break;
	}
	return ret;
}

int pmux_target_resolve(struct pmux_target *target, char **rest)
{
	bool gated = target->cgroups.count || target->user;

	if (gated && target->nr_pids)
		return pmux_fail(EINVAL, "-G and -u choose among all tasks, so leave out --pid and --tid");
	if (target->delay == PMUX_FOREVER && !target->control)
		return pmux_fail(EINVAL, "-D -1 waits for the command 'enable'; give --control to send it through");
	if (target->everything && target->nr_pids)
		return pmux_fail(EINVAL, "-p follows a process, but -a and -C take every task\n"
				 "For a process while it is on certain CPUs, use -p with -c.");
	target->command = *rest ? rest : NULL;
	target->everything |= gated || (!target->command && !target->nr_pids);
	target->no_inherit |= target->threads && !target->typed_inherit;
	if (target->named_cpus)
		return pmux_check_cpus_online(&target->cpus, true);
	return pmux_cpus_present(&target->cpus);
}
