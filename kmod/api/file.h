/* SPDX-License-Identifier: GPL-2.0-only */
/* An open file of the device. */
#ifndef ARMPMU_X_API_FILE_H
#define ARMPMU_X_API_FILE_H

#include <linux/mutex.h>
#include <linux/wait.h>

#include "armpmu_x.h"

struct armpmu_x_session;

struct armpmu_x_file {
	struct mutex lock;		/* one call at a time; taken before all other locks */
	struct armpmu_x_refusal refusal;
	wait_queue_head_t readers;
	struct armpmu_x_session *session; /* set once; mmap, poll and FLUSH load it unlocked */
};

static inline struct armpmu_x_session *armpmu_x_file_session(struct armpmu_x_file *file)
{
	/* Pairs with the release in armpmu_x_session_configure(). */
	return smp_load_acquire(&file->session);
}

int armpmu_x_get_clock(struct armpmu_x_file *file, void *clock);
int armpmu_x_get_symbol(struct armpmu_x_file *file, void *symbol);

int armpmu_x_chardev_init(void);
void armpmu_x_chardev_exit(void);

#endif
