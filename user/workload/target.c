// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <stdlib.h>

#include "armpmu_x.h"
#include "util/alloc.h"
#include "util/duration.h"
#include "util/message.h"
#include "workload/target.h"

void pmux_target_free(struct pmux_target *target)
{
	free(target->pids);
	pmux_cgroups_free(&target->cgroups);
	*target = (struct pmux_target){};
}

struct pmux_session_plan pmux_target_session_plan(const struct pmux_target *target)
{
	struct pmux_session_plan plan = {
		.cpus = &target->cpus,
		.flags = (target->exclusive ? ARMPMU_X_CONFIG_EXCLUSIVE : 0) |
			 (target->user ? ARMPMU_X_CONFIG_USER : 0),
		.uid = target->uid,
	};

	if (target->each_thread)
		plan.flags |= ARMPMU_X_CONFIG_PAST_SETUID;
	if (target->each_thread || !target->everything)
		plan.flags |= ARMPMU_X_CONFIG_TASKS | (target->no_inherit ? 0 : ARMPMU_X_CONFIG_INHERIT);
	pmux_array_for_each(cgroup, target->cgroups.list, target->cgroups.count)
		*pmux_array_push(plan.cgroups, plan.nr_cgroups) = cgroup->id;
	return plan;
}

static void describe_everything(const struct pmux_target *target, FILE *out)
{
	const char *before = " of cgroup";

	fputs("all tasks", out);
	if (target->user)
		fprintf(out, " of user %s", target->user);
	pmux_array_for_each(cgroup, target->cgroups.list, target->cgroups.count) {
		if (cgroup->outermost)
			fprintf(out, "%s '%s'", before, cgroup->name);
		before = " and";
	}
}

static void describe_tasks(const struct pmux_target *target, FILE *out)
{
	if (target->everything) {
		describe_everything(target, out);
		return;
	}
	if (target->threads)
		fputs(target->nr_pids > 1 ? "threads" : "thread", out);
	else if (target->nr_pids)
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
	if (target->delay == PMUX_FOREVER)
		fputs("once enabled, ", out);
	else if (target->delay)
		fprintf(out, "after %g s, ", (double)target->delay / NSEC_PER_SEC);
	if (how_long)
		fputs(how_long, out);
	else
		describe_end(target, out);
	fclose(out);
	pmux_note("%s", line);
	free(line);
}
