// SPDX-License-Identifier: GPL-2.0-only
/* Copying structs whose size user space states. */
#include <linux/kernel.h>
#include <linux/uaccess.h>

#include "core/uaccess.h"

static int check_size(u32 user_size)
{
	if (user_size < sizeof(u32))
		return -EINVAL;
	return user_size > ARMPMU_X_MAX_STRUCT_BYTES ? -E2BIG : 0;
}

int armpmu_x_copy_struct_from_user(void *to, size_t size, const void __user *from)
{
	u32 user_size;
	int ret;

	if (get_user(user_size, (const u32 __user *)from))
		return -EFAULT;
	ret = check_size(user_size) ?: copy_struct_from_user(to, size, from, user_size);
	if (ret)
		return ret;
	/* The copy fetched the size again, and another thread may have changed it. */
	*(u32 *)to = user_size;
	return user_size;
}

int armpmu_x_copy_element_from_user(void *to, size_t size, u64 address, u32 user_size, u64 index)
{
	const void __user *from = u64_to_user_ptr(address + index * user_size);

	return check_size(user_size) ?: copy_struct_from_user(to, size, from, user_size);
}

int armpmu_x_copy_element_to_user(const void *from, size_t size, u64 address, u32 user_size,
				  u64 index)
{
	void __user *to = u64_to_user_ptr(address + index * user_size);
	size_t known = min_t(size_t, size, user_size);
	int ret = check_size(user_size);

	if (ret)
		return ret;
	return copy_to_user(to, from, known) || clear_user(to + known, user_size - known) ?
	       -EFAULT : 0;
}
