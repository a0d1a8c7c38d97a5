// SPDX-License-Identifier: GPL-2.0-only
/* A telemetry file, through to the top-down tree that it plans and its last metric and group. */
#include <assert.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cli/man_entry.h"
#include "stat/plan.h"

static void use(const struct pmux_core_types *core_types)
{
	const struct pmux_core *core = core_types->types->core;
	const char *names[2] = {
		core->metrics[core->nr_metrics - 1].name, core->groups[core->nr_groups - 1].name,
	};
	struct pmux_stat_request request = {
		.metrics = names, .nr_metrics = ARRAY_SIZE(names), .topdown_levels = 16,
	};
	struct pmux_stat_plan plan;

	pmux_stat_plan(&request, core_types, &plan);
	pmux_stat_plan_free(&plan);
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		json_t *entry = pmux_man_entry_json(core_types->types, names[i]);

		assert(entry);
		pmux_man_entry_print(entry, stdout);
		json_decref(entry);
	}
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	int fd = memfd_create("telemetry", 0);
	ssize_t written = write(fd, data, size);
	struct pmux_core_types core_types = {};
	char path[32];

	assert(written == size);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	if (!pmux_core_types_load(&core_types, path))
		use(&core_types);
	pmux_core_types_free(&core_types);
	close(fd);
	return 0;
}
