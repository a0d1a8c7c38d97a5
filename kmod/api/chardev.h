/* SPDX-License-Identifier: GPL-2.0-only */
/* The character device. */
#ifndef ARMPMU_X_API_CHARDEV_H
#define ARMPMU_X_API_CHARDEV_H

int armpmu_x_chardev_init(void);
void armpmu_x_chardev_exit(void);

#endif
