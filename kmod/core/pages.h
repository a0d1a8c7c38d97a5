/* SPDX-License-Identifier: GPL-2.0-only */
/* Buffers that user space maps: zeroed, limited in size, and charged to the user. */
#ifndef ARMPMU_X_CORE_PAGES_H
#define ARMPMU_X_CORE_PAGES_H

#include <linux/list.h>
#include <linux/uidgid.h>

#include "armpmu_x.h"

struct vm_area_struct;

/* One session's share of the limits on mapped memory. */
struct armpmu_x_charge {
	struct list_head link;
	kuid_t uid;
	u64 bytes;
};

/* Single pages, which are contiguous at @base in the kernel's address space. */
struct armpmu_x_buffer {
	void *base;
	struct page **pages;
	u32 bytes;
};

int armpmu_x_charge(struct armpmu_x_charge *charge, u64 bytes, struct armpmu_x_refusal *err);
void armpmu_x_uncharge(struct armpmu_x_charge *charge);

/* @buffer starts zeroed, and stays so if @bytes is 0. Free it even if this fails. */
int armpmu_x_buffer_alloc(struct armpmu_x_buffer *buffer, u32 bytes, unsigned int cpu);
void armpmu_x_buffer_free(struct armpmu_x_buffer *buffer);
int armpmu_x_buffer_map(const struct armpmu_x_buffer *buffer, struct vm_area_struct *vma,
			bool writable);

#endif
