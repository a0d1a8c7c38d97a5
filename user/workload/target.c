// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <stdlib.h>

#include "armpmu_x.h"
#include "util/duration.h"
#include "util/message.h"
#include "workload/target.h"

void pmux_target_free(struct pmux_target *target)
{
	free(target->pids);
	*target = (struct pmux_target){};
}

u32 pmux_target_config_flags(const struct pmux_target *target)
{
	u32 flags = target->exclusive ? ARMPMU_X_CONFIG_EXCLUSIVE : 0;

	if (target->everything)
		return flags;
	return flags | ARMPMU_X_CONFIG_TASKS | (target->no_inherit ? 0 : ARMPMU_X_CONFIG_INHERIT);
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
