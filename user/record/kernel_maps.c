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

struct region {
	u64 start, size;
	char name[80];
	bool module;
};

/* Some kernels do not list _text. */
static struct region find_kernel(void)
{
	FILE *kallsyms = fopen("/proc/kallsyms", "re");
	struct region kernel = { .size = UINT64_MAX };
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

/* "NAME SIZE USERS DEPENDENTS STATE ADDRESS [TAINTS]" */
static struct region parse_module(const char *line)
{
	const char *address = strstr(line, " 0x");
	struct region module = { .module = true };
	int length = (int)strcspn(line, " ");

	snprintf(module.name, sizeof(module.name), "[%.*s]", length, line);
	module.size = strtoull(line + length, NULL, 10);
	module.start = address ? strtoull(address, NULL, 16) : 0;
	return module;
}

static int compare_regions(const void *a, const void *b)
{
	return pmux_compare(((const struct region *)a)->start, ((const struct region *)b)->start);
}

static void encode_region(const struct pmux_writer *writer, struct pmux_buffer *out,
			  const struct region *region, u64 limit)
{
	struct pmux_perf_mmap2 record = {
		.header = { .type = PERF_RECORD_MMAP2, .misc = PERF_RECORD_MISC_KERNEL },
		.pid = -1,
		.start = region->start,
		.length = MIN(region->size, limit - region->start),
		.file_offset = region->module ? 0 : region->start,
		.prot = PROT_READ | PROT_EXEC,
	};

	if (!region->module)
		record.build_id_size = pmux_build_id_of_kernel(record.build_id);
	if (record.build_id_size)
		record.header.misc |= PERF_RECORD_MISC_MMAP_BUILD_ID;
	pmux_writer_encode_early(writer, out, &record, sizeof(record), region->name);
}

int pmux_kernel_synthesize_maps(struct pmux_writer *writer, u64 *text)
{
	struct region kernel = find_kernel(), *regions = NULL;
	struct pmux_buffer records = {};
	char *modules, *rest;
	size_t count = 0;
	int ret;

	*text = kernel.start;
	if (!kernel.start) {
		pmux_warn("/proc/kallsyms hides the kernel's addresses, so its samples will have no names\n"
			  "That needs sudo or CAP_SYSLOG, and kernel.kptr_restrict below 2.");
		return 0;
	}
	*pmux_array_push(regions, count) = kernel;
	modules = pmux_file_read("/proc/modules", NULL);
	for (char *line = modules ? strtok_r(modules, "\n", &rest) : NULL; line;
	     line = strtok_r(NULL, "\n", &rest))
		*pmux_array_push(regions, count) = parse_module(line);

	/* A module's size includes data that lies elsewhere, and the kernel's is not known. */
	qsort(regions, count, sizeof(*regions), compare_regions);
	for (size_t i = 0; i < count; i++)
		encode_region(writer, &records, &regions[i],
			      i + 1 < count ? regions[i + 1].start : UINT64_MAX);
	ret = pmux_writer_flush(writer, &records);
	free(records.data);
	free(regions);
	free(modules);
	return ret;
}
