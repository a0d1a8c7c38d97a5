/* SPDX-License-Identifier: GPL-2.0-only */
/* The generic netlink family. */
#ifndef ARMPMU_X_API_NETLINK_H
#define ARMPMU_X_API_NETLINK_H

int armpmu_x_netlink_init(void);
void armpmu_x_netlink_exit(void);

#endif
