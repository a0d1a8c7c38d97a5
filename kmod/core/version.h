/* SPDX-License-Identifier: GPL-2.0-only */
/* The same as VERSION in the top Makefile, which DKMS does not run. */
#ifndef ARMPMU_X_CORE_VERSION_H
#define ARMPMU_X_CORE_VERSION_H

#define ARMPMU_X_VERSION	"0.2.0"

#endif
