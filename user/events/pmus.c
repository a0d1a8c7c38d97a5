// SPDX-License-Identifier: GPL-2.0-only
#include <dirent.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "events/pmus.h"
#include "util/alloc.h"
#include "util/compare.h"
#include "util/file.h"
#include "util/text.h"

#define MODULE_PREFIX	"armpmu_x_"
/* The kernel's own sources of events, the cores, and units that trace and do not count. */
#define NOT_UNCORE	"@(software|tracepoint|breakpoint|[ku]probe|cpu|armv[89]_*|arm_spe*|cs_etm)"
/* What describes the event that it is named after. */
#define NOT_AN_EVENT	"*.@(scale|unit|per-pkg|snapshot)"

static int is_entry(const struct dirent *entry)
{
	return *entry->d_name != '.' && fnmatch(NOT_AN_EVENT, entry->d_name, FNM_EXTMATCH);
}

static void list_directory(const char *path, struct pmux_pmu_names *names)
{
	struct dirent **entries = NULL;
	int count = scandir(path, &entries, is_entry, versionsort);

	for (int i = 0; i < count; i++) {
		*pmux_array_push(names->names, names->count) = pmux_strdup(entries[i]->d_name);
		free(entries[i]);
	}
	free(entries);
	names->listed = true;
}

static void free_names(struct pmux_pmu_names *names)
{
	for (size_t i = 0; i < names->count; i++)
		free(names->names[i]);
	free(names->names);
}

size_t pmux_pmu_family_length(const char *name)
{
	const char *last = strrchr(name, '_');

	if (last && last[1] && !last[1 + strspn(last + 1, "0123456789abcdef")])
		return last - name;
	return strlen(name);
}

char *pmux_pmu_linux_name(const char *name)
{
	if (strncasecmp(name, MODULE_PREFIX, strlen(MODULE_PREFIX)))
		return pmux_strdup(name);
	return pmux_format("arm_%s", name + strlen(MODULE_PREFIX));
}

/* Of two numbers in any one base, the shorter is the smaller. */
static int compare_pmus(const void *left, const void *right)
{
	const char *a = ((const struct pmux_pmu *)left)->linux_name;
	const char *b = ((const struct pmux_pmu *)right)->linux_name;
	size_t family_a = pmux_pmu_family_length(a), family_b = pmux_pmu_family_length(b);

	return strncmp(a, b, MIN(family_a, family_b)) ?: pmux_compare(family_a, family_b) ?:
	       pmux_compare(strlen(a), strlen(b)) ?: strcmp(a, b);
}

/* Whatever its name, a core's PMU has the file "cpus". */
static bool is_uncore(char *name)
{
	char *cpus;
	bool uncore;

	if (!fnmatch(NOT_UNCORE, name, FNM_EXTMATCH))
		return false;
	cpus = pmux_pmu_read(&(struct pmux_pmu){ .name = name }, "cpus");
	uncore = !cpus;
	free(cpus);
	return uncore;
}

struct pmux_pmus pmux_pmus_scan(void)
{
	struct pmux_pmu_names found = {};
	struct pmux_pmus pmus = {};

	list_directory(PMUX_PMU_DIRECTORY, &found);
	for (size_t i = 0; i < found.count; i++)
		if (is_uncore(found.names[i]))
			*pmux_array_push(pmus.list, pmus.count) = (struct pmux_pmu){
				.name = pmux_strdup(found.names[i]),
				.linux_name = pmux_pmu_linux_name(found.names[i]),
			};
	free_names(&found);
	if (pmus.count)
		qsort(pmus.list, pmus.count, sizeof(*pmus.list), compare_pmus);
	return pmus;
}

void pmux_pmus_free(struct pmux_pmus *pmus)
{
	pmux_array_for_each(pmu, pmus->list, pmus->count) {
		free(pmu->name);
		free(pmu->linux_name);
		free_names(&pmu->events);
		free_names(&pmu->terms);
	}
	free(pmus->list);
	*pmus = (struct pmux_pmus){};
}

char *pmux_pmu_read(const struct pmux_pmu *pmu, const char *format, ...)
{
	char *file, *path, *text, *trimmed;
	va_list args;

	va_start(args, format);
	file = pmux_vformat(format, args);
	va_end(args);
	path = pmux_format(PMUX_PMU_DIRECTORY "/%s/%s", pmu->name, file);
	text = pmux_file_read(path, NULL);
	trimmed = text ? pmux_strdup(pmux_text_trim(text)) : NULL;
	free(text);
	free(path);
	free(file);
	return trimmed;
}

static const struct pmux_pmu_names *listed(const struct pmux_pmu *pmu, const char *directory,
					   struct pmux_pmu_names *names)
{
	if (!names->listed) {
		char *path = pmux_format(PMUX_PMU_DIRECTORY "/%s/%s", pmu->name, directory);

		list_directory(path, names);
		free(path);
	}
	return names;
}

const struct pmux_pmu_names *pmux_pmu_events(struct pmux_pmu *pmu)
{
	return listed(pmu, "events", &pmu->events);
}

const struct pmux_pmu_names *pmux_pmu_terms(struct pmux_pmu *pmu)
{
	return listed(pmu, "format", &pmu->terms);
}

const char *pmux_pmu_names_find(const struct pmux_pmu_names *names, const char *name)
{
	for (size_t i = 0; i < names->count; i++)
		if (!strcasecmp(names->names[i], name))
			return names->names[i];
	return NULL;
}

bool pmux_pmus_have_event(const struct pmux_pmus *pmus, const char *name,
			  struct pmux_suggest *suggest)
{
	pmux_array_for_each(pmu, pmus->list, pmus->count) {
		const struct pmux_pmu_names *events = pmux_pmu_events(pmu);

		if (pmux_pmu_names_find(events, name))
			return true;
		for (size_t i = 0; i < events->count; i++)
			pmux_suggest_offer(suggest, events->names[i]);
	}
	return false;
}
