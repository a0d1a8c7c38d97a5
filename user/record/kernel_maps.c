// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <sys/mman.h>

#include "record/kernel_maps.h"
#include "symbols/embed.h"
#include "util/alloc.h"
#include "util/compare.h"
#include "util/file.h"
#include "util/message.h"

/* _text and _stext are among the first lines of kallsyms, and each line costs the kernel work. */
#define LINES_TO_SEARCH	16

/* Some kernels do not list _text. */
static struct pmux_kernel_region find_kernel(void)
{
	FILE *kallsyms = fopen("/proc/kallsyms", "re");
	struct pmux_kernel_region kernel = { .size = UINT64_MAX };
	char line[1024], *rest;

	if (!kallsyms)
		return kernel;
	for (int i = 0; i < LINES_TO_SEARCH && fgets(line, sizeof(line), kallsyms); i++) {
		u64 address = strtoull(line, &rest, 16);

		if (strcmp(rest + 2, " _text\n") != 0 && strcmp(rest + 2, " _stext\n") != 0)
			continue;
		kernel.start = address;
		snprintf(kernel.name, sizeof(kernel.name), PMUX_KERNEL_MAP_NAME "%.*s",
			 (int)strcspn(rest + 3, "\n"), rest + 3);
		break;
	}
	fclose(kallsyms);
	return kernel;
}

struct pmux_kernel_region pmux_kernel_image(void)
{
	struct pmux_kernel_region kernel = find_kernel();

	kernel.build_id_size = pmux_build_id_of_kernel(kernel.build_id);
	if (!kernel.start)
		pmux_warn("/proc/kallsyms hides the kernel's addresses, so its samples will have no names\n"
			  "That needs sudo or CAP_SYSLOG, and kernel.kptr_restrict below 2.");
	return kernel;
}

/* "NAME SIZE USERS DEPENDENTS STATE ADDRESS [TAINTS]" */
static struct pmux_kernel_region parse_module(const char *line)
{
	const char *address = strstr(line, " 0x");
	struct pmux_kernel_region module = { .module = true };
	int length = (int)strcspn(line, " ");

	snprintf(module.name, sizeof(module.name), "%.*s", length, line);
	module.size = strtoull(line + length, NULL, 10);
	module.start = address ? strtoull(address, NULL, 16) : 0;
	module.live = strstr(line, " Live 0x");
	module.loading = strstr(line, " Loading 0x");
	return module;
}

struct pmux_kernel_regions pmux_kernel_modules(void)
{
	char *text = pmux_file_read("/proc/modules", NULL), *rest = text, *line;
	struct pmux_kernel_regions modules = {};

	while (text && (line = strtok_r(rest, "\n", &rest)))
		*pmux_array_push(modules.list, modules.count) = parse_module(line);
	free(text);
	return modules;
}

void pmux_kernel_encode_region(const struct pmux_writer *writer, struct pmux_buffer *out,
			       const struct pmux_kernel_region *region)
{
	char *name = pmux_format(region->module ? "[%s]" : "%s", region->name);
	struct pmux_perf_mmap2 record = {
		.header = { .type = PERF_RECORD_MMAP2, .misc = PERF_RECORD_MISC_KERNEL },
		.pid = -1,
		.start = region->start,
		.length = region->size,
		.file_offset = region->module ? 0 : region->start,
		.prot = PROT_READ | PROT_EXEC,
	};

	record.build_id_size = region->build_id_size;
	memcpy(record.build_id, region->build_id, sizeof(record.build_id));
	if (record.build_id_size)
		record.header.misc |= PERF_RECORD_MISC_MMAP_BUILD_ID;
	pmux_writer_encode_early(writer, out, &record, sizeof(record), name);
	free(name);
}

static int compare_regions(const void *left, const void *right)
{
	const struct pmux_kernel_region *a = left, *b = right;

	return pmux_compare(a->start, b->start);
}

int pmux_kernel_synthesize_maps(struct pmux_writer *writer, const struct pmux_kernel_region *kernel,
				const struct pmux_kernel_regions *modules)
{
	struct pmux_kernel_region *regions = NULL;
	struct pmux_buffer records = {};
	size_t count = 0;
	int ret;

	*pmux_array_push(regions, count) = *kernel;
	pmux_array_for_each(module, modules->list, modules->count)
		*pmux_array_push(regions, count) = *module;

	/* A module's size includes data that lies elsewhere, and the kernel's is not known. */
	qsort(regions, count, sizeof(*regions), compare_regions);
	for (size_t i = 0; i < count; i++) {
		u64 limit = i + 1 < count ? regions[i + 1].start : UINT64_MAX;

		regions[i].size = MIN(regions[i].size, limit - regions[i].start);
		pmux_kernel_encode_region(writer, &records, &regions[i]);
	}
	ret = pmux_writer_flush(writer, &records);
	free(records.data);
	free(regions);
	return ret;
}
