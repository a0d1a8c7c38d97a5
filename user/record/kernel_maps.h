/* SPDX-License-Identifier: GPL-2.0-only */
/* Where the kernel and its modules are. */
#ifndef PMUX_RECORD_KERNEL_MAPS_H
#define PMUX_RECORD_KERNEL_MAPS_H

#include "perfdata/writer.h"

struct pmux_kernel_region {
	u64 start, size;
	char name[80];
	u8 build_id[PMUX_PERF_BUILD_ID_MAX];
	u8 build_id_size;
	bool module;
	bool loading, live;		/* a module's state */
	bool removed;			/* it is known to have gone since */
};

struct pmux_kernel_regions {
	struct pmux_kernel_region *list;
	size_t count;
};

/* Starts at 0, after a warning, if the kernel hides its addresses. */
struct pmux_kernel_region pmux_kernel_image(void);
/* What /proc/modules lists, without build ids. free() the list. */
struct pmux_kernel_regions pmux_kernel_modules(void);
/* Its MMAP2 record, of time 0. */
void pmux_kernel_encode_region(const struct pmux_writer *writer, struct pmux_buffer *out,
			       const struct pmux_kernel_region *region);
/* Write the records of them all. */
int pmux_kernel_synthesize_maps(struct pmux_writer *writer, const struct pmux_kernel_region *kernel,
				const struct pmux_kernel_regions *modules);

#endif
