// SPDX-License-Identifier: GPL-2.0-only
/* pmux monitor: the module's sessions, and then its netlink notices as they come. */
#include <errno.h>
#include <poll.h>
#include <pwd.h>
#include <stdlib.h>
#include <unistd.h>

#include "arm/registers.h"
#include "cli/bringup_options.h"
#include "cli/commands.h"
#include "device/explain.h"
#include "device/machine.h"
#include "output/table.h"
#include "util/alloc.h"
#include "util/duration.h"
#include "util/message.h"

/* Netlink does not tell a listener that the module has gone. */
#define UNLOAD_CHECK_MS 1000

static const struct notice_kind {
	const char *name;
	const char *value;		/* what its number is; NULL if it has none */
	bool about_session, about_cpu;
} kinds[] = {
	[ARMPMU_X_NOTICE_START] = { "start", NULL, true, false },
	[ARMPMU_X_NOTICE_STOP] = { "stop", NULL, true, false },
	[ARMPMU_X_NOTICE_LOSS] = { "loss", "samples lost so far", true, true },
	[ARMPMU_X_NOTICE_SPE_GAP] = { "spe-gap", "gaps so far", true, true },
	[ARMPMU_X_NOTICE_THROTTLE] = { "throttle", "times so far", true, true },
	[ARMPMU_X_NOTICE_BUFFER_FAULT] = { "buffer-fault", "PMBSR_EL1", true, true },
	[ARMPMU_X_NOTICE_CPU_ONLINE] = { "cpu-online", NULL, false, true },
	[ARMPMU_X_NOTICE_CPU_OFFLINE] = { "cpu-offline", NULL, false, true },
};

static void print_json_line(json_t *object)
{
	json_dumpf(object, stdout, JSON_COMPACT);
	putchar('\n');
	json_decref(object);
}

static void format_units(u32 units, char text[16])
{
	char *end = text;

	*end = '\0';
	for (u32 unit = ARMPMU_X_UNIT_PMU; unit <= ARMPMU_X_UNIT_BRBE; unit <<= 1)
		if (units & unit)
			end = stpcpy(stpcpy(end, end == text ? "" : ","), pmux_unit_name(unit));
}

static struct pmux_table table_of(const struct pmux_session_info *sessions, size_t count)
{
	struct pmux_table table = {};

	pmux_table_column(&table, "session", "Session");
	pmux_table_column(&table, "pid", "PID");
	pmux_table_column(&table, "uid", NULL);
	pmux_table_column(&table, "user", "User");
	pmux_table_column(&table, "comm", "Command");
	pmux_table_column(&table, "cpus", "CPUs");
	pmux_table_column(&table, "follows", "Follows");
	pmux_table_column(&table, "units", "Units");
	pmux_table_column(&table, "events", "Events");
	pmux_table_column(&table, "state", "State");
	for (const struct pmux_session_info *session = sessions; count--; session++) {
		const struct passwd *user = getpwuid(session->uid);
		char *cpus = pmux_cpus_format(&session->cpus);
		char units[16];

		format_units(session->units, units);
		pmux_table_id(&table, session->id);
		if (session->pid)
			pmux_table_id(&table, session->pid);
		else
			pmux_table_absent(&table);
		pmux_table_id(&table, session->uid);
		if (user)
			pmux_table_text(&table, user->pw_name);
		else
			pmux_table_textf(&table, "%u", session->uid);
		pmux_table_text(&table, session->comm);
		pmux_table_text(&table, cpus);
		pmux_table_text(&table,
				session->config_flags & ARMPMU_X_CONFIG_TASKS ? "tasks" : "CPUs");
		pmux_table_text(&table, units);
		pmux_table_count(&table, session->nr_events);
		pmux_table_text(&table, session->started ? "started" : "stopped");
		free(cpus);
	}
	return table;
}

static void print_sessions(const struct pmux_session_info *sessions, size_t count, bool json)
{
	struct pmux_table table = table_of(sessions, count);

	if (json)
		print_json_line(json_pack("{s:o}", "sessions", pmux_table_json(&table)));
	else if (count)
		pmux_table_print(&table, stdout);
	else
		puts("No sessions.");
	pmux_table_free(&table);
}

static void print_notice_json(const struct pmux_notice *notice, const struct notice_kind *kind)
{
	json_t *object = json_pack("{s:o s:s}", "time", pmux_json_count(notice->time),
				   "notice", kind->name);

	if (kind->about_session)
		json_object_set_new(object, "session", json_integer(notice->session.id));
	if (kind->about_cpu) {
		json_object_set_new(object, "cpu", json_integer(notice->cpu));
	} else {
		struct pmux_table table = table_of(&notice->session, 1);
		json_t *rows = pmux_table_json(&table);

		json_object_update(object, json_array_get(rows, 0));
		json_decref(rows);
		pmux_table_free(&table);
	}
	if (kind->value)
		json_object_set_new(object, "value", pmux_json_count(notice->value));
	print_json_line(object);
}

static char *describe(const struct pmux_notice *notice, const struct notice_kind *kind)
{
	const struct pmux_session_info *session = &notice->session;
	char *cpus, *text, units[16];

	if (!kind->about_session)
		return pmux_format("CPU %u", notice->cpu);
	if (notice->kind == ARMPMU_X_NOTICE_BUFFER_FAULT)
		return pmux_format("session %u, CPU %u: %s is %#" PRIx64, session->id, notice->cpu,
				   kind->value, notice->value);
	if (kind->value)
		return pmux_format("session %u, CPU %u: %" PRIu64 " %s", session->id, notice->cpu,
				   notice->value, kind->value);
	format_units(session->units, units);
	cpus = pmux_cpus_format(&session->cpus);
	text = pmux_format("session %u of %s (pid %u, uid %u): %s on CPUs %s", session->id,
			   session->comm, session->pid, session->uid, units, cpus);
	free(cpus);
	return text;
}

static void print_notice(const struct pmux_notice *notice, bool json)
{
	const struct notice_kind *kind;
	char *text;

	if (notice->kind >= ARRAY_SIZE(kinds)) {
		pmux_warn("the module sent a notice of kind %u, which needs a newer pmux",
			  notice->kind);
		return;
	}
	kind = &kinds[notice->kind];
	if (json) {
		print_notice_json(notice, kind);
		return;
	}
	text = describe(notice, kind);
	pmux_print_line(stdout, kind->value ? PMUX_YELLOW : PMUX_PLAIN, "%12.6f  %-12s  %s",
			(double)notice->time / NSEC_PER_SEC, kind->name, text);
	free(text);
}

static int explain_failure(const char *what, const char *capability, int ret)
{
	if (ret == -EPERM || ret == -EACCES)
		return pmux_fail(-ret, "cannot %s: you are not permitted to, without %s\n"
				 "  Run pmux with sudo, outside any user namespace.", what,
				 capability);
	if (ret == -EOPNOTSUPP)
		return pmux_fail(-ret, "cannot %s: this kernel cannot keep them from other users\n"
				 "  List the sessions with --once, or update the kernel.", what);
	return pmux_explanation_fail(pmux_explain_device(-ret), -ret, "cannot %s", what);
}

static int print_waiting(struct pmux_notices *notices, bool json)
{
	struct pmux_notice notice;
	int ret;

	while ((ret = pmux_notices_next(notices, &notice))) {
		if (ret > 0)
			print_notice(&notice, json);
		else if (ret == -ENOBUFS)
			pmux_warn("notices came faster than they were read, and some were dropped");
		else
			return pmux_fail(-ret, "cannot read notices: %s", strerror(-ret));
	}
	return fflush(stdout) ? -errno : 0;
}

static int follow(struct pmux_notices *notices, const struct pmux_bringup_options *options)
{
	u64 end = options->given & PMUX_OPTION_TIMEOUT ? pmux_now() + options->timeout : UINT64_MAX;
	struct pollfd waiting = { .fd = pmux_notices_fd(notices), .events = POLLIN };

	for (;;) {
		bool loaded = !access("/sys/module/armpmu_x", F_OK);
		u64 now = pmux_now();
		int ret = print_waiting(notices, options->given & PMUX_OPTION_JSON);

		if (ret || now >= end)
			return ret;
		if (!loaded) {
			pmux_note("the module was unloaded");
			return 0;
		}
		poll(&waiting, 1, (int)MIN((end - now) / NSEC_PER_MSEC + 1, UNLOAD_CHECK_MS));
	}
}

static int monitor(const struct pmux_bringup_options *options)
{
	struct pmux_notices *notices = NULL;
	struct pmux_session_info *sessions;
	size_t count;
	/* Listen first, so that no session falls between the list and the notices. */
	int listening = options->given & PMUX_OPTION_ONCE ? 0 : pmux_notices_open(&notices);
	int ret = pmux_sessions_list(&sessions, &count);

	ret = ret ? explain_failure("list the sessions", "CAP_PERFMON", ret) :
		    pmux_bringup_redirect(options);
	if (!ret)
		print_sessions(sessions, count, options->given & PMUX_OPTION_JSON);
	free(sessions);
	if (!ret && listening)
		ret = explain_failure("follow the notices", "CAP_NET_ADMIN", listening);
	if (!ret && notices)
		ret = follow(notices, options);
	pmux_notices_close(notices);
	return ret;
}

int pmux_monitor_main(int argc, char **argv)
{
	static const char usage[] = "pmux monitor [OPTIONS]\n\n"
		"List the sessions and their owners, then follow the module's notices.\n";
	struct pmux_bringup_options options = {};

	if (pmux_bringup_options_parse(&options, PMUX_OPTION_ONCE | PMUX_OPTION_TIMEOUT, usage,
				       argc, argv))
		return PMUX_EXIT_USAGE;
	if (options.given & PMUX_OPTION_HELP)
		return EXIT_SUCCESS;
	return monitor(&options) ? EXIT_FAILURE : EXIT_SUCCESS;
}
