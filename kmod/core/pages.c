// SPDX-License-Identifier: GPL-2.0-only
/* Allocating, charging and mapping the buffers that user space reads. */
#include <linux/capability.h>
#include <linux/cred.h>
#include <linux/mutex.h>
#include <linux/sched/signal.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "core/compat.h"
#include "core/error.h"
#include "core/pages.h"

/* Added to RLIMIT_MEMLOCK, whose usual value is too small for a ring on each CPU of a server. */
#define ALLOWANCE_PER_CPU	SZ_1M

/* An allocation that is too big must fail, and not start the OOM killer. */
#define RING_GFP	(GFP_KERNEL_ACCOUNT | __GFP_ZERO | __GFP_RETRY_MAYFAIL | __GFP_NOWARN)

static DEFINE_MUTEX(charges_lock);
static LIST_HEAD(charges);

/* All users together may have a quarter of RAM. Each is also held to its RLIMIT_MEMLOCK. */
static int check_limits(u64 bytes, struct armpmu_x_refusal *err)
{
	u64 cap = (u64)totalram_pages() * PAGE_SIZE / 4;
	u64 allowed = min_t(u64, rlimit(RLIMIT_MEMLOCK), cap) +
		      (u64)num_online_cpus() * ALLOWANCE_PER_CPU;
	struct armpmu_x_charge *other;
	u64 all = 0, own = 0;

	lockdep_assert_held(&charges_lock);
	list_for_each_entry(other, &charges, link) {
		all += other->bytes;
		own += uid_eq(other->uid, current_uid()) ? other->bytes : 0;
	}
	if (all + bytes > cap)
		return armpmu_x_refuse(err, ARMPMU_X_REASON_MEMORY_CAP, cap - min(all, cap));
	if (own + bytes > allowed && !capable(CAP_IPC_LOCK))
		return armpmu_x_refuse(err, ARMPMU_X_REASON_MEMLOCK, allowed - min(own, allowed));
	return 0;
}

int armpmu_x_charge(struct armpmu_x_charge *charge, u64 bytes, struct armpmu_x_refusal *err)
{
	int ret;

	if (!bytes)
		return 0;
	mutex_lock(&charges_lock);
	ret = check_limits(bytes, err);
	if (!ret) {
		charge->uid = current_uid();
		charge->bytes = bytes;
		list_add(&charge->link, &charges);
	}
	mutex_unlock(&charges_lock);
	return ret;
}

void armpmu_x_uncharge(struct armpmu_x_charge *charge)
{
	if (!charge->bytes)
		return;
	mutex_lock(&charges_lock);
	list_del(&charge->link);
	mutex_unlock(&charges_lock);
	charge->bytes = 0;
}

/* Every page is mapped from the start, because SPE cannot take a page fault. */
int armpmu_x_buffer_alloc(struct armpmu_x_buffer *buffer, u32 bytes, unsigned int cpu)
{
	unsigned int nr_pages = bytes / PAGE_SIZE;

	if (!bytes)
		return 0;
	buffer->pages = kvcalloc(nr_pages, sizeof(*buffer->pages), GFP_KERNEL_ACCOUNT);
	if (!buffer->pages)
		return -ENOMEM;
	buffer->bytes = bytes;
	for (unsigned int i = 0; i < nr_pages; i++) {
		/* As in vmalloc(). The caller is dying, and will never see the error. */
		if (fatal_signal_pending(current))
			return -ENOMEM;
		buffer->pages[i] = alloc_pages_node(cpu_to_node(cpu), RING_GFP, 0);
		if (!buffer->pages[i])
			return -ENOMEM;
		cond_resched();
	}
	buffer->base = vmap(buffer->pages, nr_pages, VM_MAP, PAGE_KERNEL);
	return buffer->base ? 0 : -ENOMEM;
}

void armpmu_x_buffer_free(struct armpmu_x_buffer *buffer)
{
	vunmap(buffer->base);
	for (unsigned int i = 0; i < buffer->bytes / PAGE_SIZE && buffer->pages[i]; i++) {
		__free_page(buffer->pages[i]);
		cond_resched();
	}
	kvfree(buffer->pages);
	*buffer = (struct armpmu_x_buffer){};
}

/* The mapping holds a reference to the file, which keeps the session and @buffer alive. */
int armpmu_x_buffer_map(const struct armpmu_x_buffer *buffer, struct vm_area_struct *vma,
			bool writable)
{
	unsigned long nr_pages = vma_pages(vma);

	if (!(vma->vm_flags & VM_MAYSHARE) || vma->vm_end - vma->vm_start != buffer->bytes)
		return -EINVAL;
	if ((vma->vm_flags & VM_EXEC) || (!writable && (vma->vm_flags & VM_WRITE)))
		return -EACCES;
	vm_flags_clear(vma, VM_MAYEXEC | (writable ? 0 : VM_MAYWRITE));
	vm_flags_set(vma, VM_DONTCOPY | VM_DONTEXPAND | VM_DONTDUMP);
	return vm_insert_pages(vma, vma->vm_start, buffer->pages, &nr_pages);
}
