/* SPDX-License-Identifier: GPL-2.0-only */
/* Copying structs of which user space may know an older or a newer size. */
#ifndef ARMPMU_X_CORE_UACCESS_H
#define ARMPMU_X_CORE_UACCESS_H

#include <linux/types.h>

#define ARMPMU_X_MAX_STRUCT_BYTES	4096

/* Copy a struct whose first field is its size. Returns that size, or a negative errno. */
int armpmu_x_copy_struct_from_user(void *to, size_t size, const void __user *from);

/* Copy element @index of the user's array at @address, whose elements have @user_size bytes. */
int armpmu_x_copy_element_from_user(void *to, size_t size, u64 address, u32 user_size, u64 index);
int armpmu_x_copy_element_to_user(const void *from, size_t size, u64 address, u32 user_size,
				  u64 index);

#endif
