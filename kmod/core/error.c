// SPDX-License-Identifier: GPL-2.0-only
/* Error details, and the errno that goes with each reason. */
#include <linux/errno.h>

#include "core/error.h"

static int errno_of(enum armpmu_x_reason reason)
{
	switch (reason) {
	case ARMPMU_X_REASON_MALFORMED:
	case ARMPMU_X_REASON_ORDER:
	case ARMPMU_X_REASON_RING_SIZE:
	case ARMPMU_X_REASON_BAD_CPU:
	case ARMPMU_X_REASON_RAW_READ_ONLY:
	case ARMPMU_X_REASON_RAW_WRITE_ONLY:
	case ARMPMU_X_REASON_RAW_BUFFER_ENABLED:
	case ARMPMU_X_REASON_RAW_BUFFER_BOUNDS:
		return -EINVAL;
	case ARMPMU_X_REASON_NO_PERFMON:
	case ARMPMU_X_REASON_NO_RAWIO:
	case ARMPMU_X_REASON_LOCKDOWN:
	case ARMPMU_X_REASON_RAW_UNLISTED:
	case ARMPMU_X_REASON_RAW_IMPDEF:
	case ARMPMU_X_REASON_RAW_MAY_TRAP:
		return -EACCES;
	case ARMPMU_X_REASON_SESSION_LIMIT:
	case ARMPMU_X_REASON_THREAD_LIMIT:
	case ARMPMU_X_REASON_MEMLOCK:
	case ARMPMU_X_REASON_MEMORY_CAP:
	case ARMPMU_X_REASON_RAW_LIMIT:
		return -E2BIG;
	case ARMPMU_X_REASON_HELD_BY_DRIVER:
	case ARMPMU_X_REASON_HELD_BY_SESSION:
	case ARMPMU_X_REASON_HELD_BY_RAW:
	case ARMPMU_X_REASON_RAW_BUFFER_IN_USE:
	case ARMPMU_X_REASON_RAW_OTHER_DRIVER:
	case ARMPMU_X_REASON_RAW_OPEN_EVENTS:
	case ARMPMU_X_REASON_RAW_OTHER_CPU:
		return -EBUSY;
	case ARMPMU_X_REASON_RAW_READ_BACK:
		return -EIO;
	default:
		return -EOPNOTSUPP;
	}
}

void armpmu_x_refusal_clear(struct armpmu_x_refusal *err)
{
	*err = (struct armpmu_x_refusal){ .cpu = -1, .index = -1 };
}

int armpmu_x_refuse(struct armpmu_x_refusal *err, enum armpmu_x_reason reason, u64 detail)
{
	err->reason = reason;
	err->detail = detail;
	return errno_of(reason);
}
