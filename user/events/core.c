// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "events/tables.h"
#include "util/alloc.h"
#include "util/text.h"

#define MIDR_VARIANT	GENMASK_ULL(23, 20)
#define MIDR_REVISION	GENMASK_ULL(3, 0)
#define FAMILY		"neoverse-"

#define MIDR_COBALT_100	0x6d00d490
#define MIDR_N2_R0P0	0x410fd490

/* A model's rows go from the newest revision to the oldest. The last row fits any core. */
static const struct model {
	const char *name;
	u32 midr;		/* of the first revision that the row describes */
	u32 column;
	const char *topdown;
} models[] = {
	{ FAMILY "n1", 0x410fd0c0, N1, BY_CYCLES },
	{ FAMILY "n2", 0x410fd493, N2_LATE, BY_SLOTS },
	{ FAMILY "n2-r0p2", MIDR_N2_R0P0, N2_EARLY, BY_SLOTS },
	{ FAMILY "n3", 0x410fd8e0, N3, BY_SLOTS },
	{ FAMILY "v1", 0x410fd400, V1, BY_SLOTS },
	{ FAMILY "v2", 0x410fd4f0, V2, BY_SLOTS },
	{ FAMILY "v3", 0x410fd840, V3, BY_SLOTS },
	{ "common", 0, COMMON, BY_CYCLES },
};

static bool model_has_event(const struct model *model, const struct pmux_event_row *row)
{
	if (model->midr)
		return row->cores & model->column;
	return strncmp(row->info.name, PMUX_VENDOR_PREFIX, strlen(PMUX_VENDOR_PREFIX));
}

static struct pmux_core *core_new(const struct model *model)
{
	struct pmux_core *core = pmux_calloc(1, sizeof(*core));

	core->name = model->name;
	core->midr = model->midr;
	core->topdown = model->topdown;
	for (const struct pmux_event_row *row = pmux_event_rows; row->info.name; row++)
		if (model_has_event(model, row))
			*pmux_array_push(core->events, core->nr_events) = row->info;
	for (size_t i = 0; i < core->nr_events; i++)
		core->events[i].presumed = !model->midr;
	for (const struct pmux_metric_row *row = pmux_metric_rows; row->info.name; row++)
		if (row->cores & model->column)
			*pmux_array_push(core->metrics, core->nr_metrics) = row->info;
	for (const struct pmux_group_row *row = pmux_group_rows; row->info.name; row++)
		if (row->cores & model->column)
			*pmux_array_push(core->groups, core->nr_groups) = row->info;
	return core;
}

u64 pmux_midr_design(u64 midr)
{
	return (midr & PMUX_MIDR_MODEL) == MIDR_COBALT_100 ? MIDR_N2_R0P0 : midr;
}

static bool model_describes(const struct model *model, u64 midr)
{
	const u64 revision = MIDR_VARIANT | MIDR_REVISION;

	return !((model->midr ^ midr) & PMUX_MIDR_MODEL) &&
	       (midr & revision) >= (model->midr & revision);
}

struct pmux_core *pmux_core_for_midr(u64 midr)
{
	const struct model *model = models;

	while (model->midr && !model_describes(model, pmux_midr_design(midr)))
		model++;
	return core_new(model);
}

/* A Neoverse may be named without its family. */
static const char *short_name(const struct model *model)
{
	return model->name + (strncmp(model->name, FAMILY, strlen(FAMILY)) ? 0 : strlen(FAMILY));
}

struct pmux_core *pmux_core_named(const char *name)
{
	u64 midr;

	for (size_t i = 0; i < ARRAY_SIZE(models); i++)
		if (!strcasecmp(name, models[i].name) || !strcasecmp(name, short_name(&models[i])))
			return core_new(&models[i]);
	return pmux_parse_u64(name, &midr) ? NULL : pmux_core_for_midr(midr);
}

const char *pmux_core_name_at(size_t index)
{
	return index < ARRAY_SIZE(models) ? models[index].name : NULL;
}

void pmux_core_free(struct pmux_core *core)
{
	if (!core)
		return;
	for (size_t i = 0; i < core->nr_strings; i++)
		free(core->strings[i]);
	free(core->strings);
	free(core->events);
	free(core->metrics);
	free(core->groups);
	free(core);
}

char *pmux_core_keep(struct pmux_core *core, const char *text)
{
	char *copy = pmux_text_one_line(pmux_strdup(text ?: ""));

	*pmux_array_push(core->strings, core->nr_strings) = copy;
	return copy;
}

const struct pmux_event_info *pmux_core_event(const struct pmux_core *core, const char *name)
{
	for (size_t i = 0; i < core->nr_events; i++)
		if (!strcasecmp(name, core->events[i].name))
			return &core->events[i];
	return NULL;
}

const struct pmux_metric_info *pmux_core_metric(const struct pmux_core *core, const char *name)
{
	for (size_t i = 0; i < core->nr_metrics; i++)
		if (!strcasecmp(name, core->metrics[i].name))
			return &core->metrics[i];
	return NULL;
}

const struct pmux_group_info *pmux_core_group(const struct pmux_core *core, const char *name)
{
	for (size_t i = 0; i < core->nr_groups; i++)
		if (!strcasecmp(name, core->groups[i].name))
			return &core->groups[i];
	return NULL;
}

const struct pmux_event_info *pmux_core_event_by_code(const struct pmux_core *core, u32 code)
{
	for (size_t i = 0; i < core->nr_events; i++)
		if (core->events[i].code == code && !core->events[i].uncore &&
		    !core->events[i].unsupported)
			return &core->events[i];
	return NULL;
}

char *pmux_name_fold(char *name)
{
	for (char *letter = name; *letter; letter++)
		*letter = (char)tolower((unsigned char)*letter);
	return name;
}

bool pmux_list_next(const char **list, char name[PMUX_MAX_NAME + 1])
{
	size_t size;

	if (!*list || !**list)
		return false;
	size = strcspn(*list, " ");
	*(char *)mempcpy(name, *list, MIN(size, PMUX_MAX_NAME)) = '\0';
	*list += size + strspn(*list + size, " ");
	return true;
}
