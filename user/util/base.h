/* SPDX-License-Identifier: GPL-2.0-only */
/* The kernel's integer types and small macros, for user space. */
#ifndef PMUX_UTIL_BASE_H
#define PMUX_UTIL_BASE_H

#include <inttypes.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/param.h>	/* MIN(), MAX(), roundup(), howmany(), powerof2() */

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef int8_t s8;
typedef int16_t s16;
typedef int32_t s32;
typedef int64_t s64;

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof(*(array)))
#define container_of(pointer, type, member) ((type *)((char *)(pointer) - offsetof(type, member)))
#define BIT_ULL(n)		((u64)1 << (n))
#define GENMASK_ULL(high, low)	((UINT64_MAX >> (63 - (high))) & (UINT64_MAX << (low)))

#define __printf(text, first)	__attribute__((__format__(__printf__, text, first)))
#define __inlined		inline __attribute__((__always_inline__))
#define likely(test)		__builtin_expect(!!(test), 1)
#define unlikely(test)		__builtin_expect(!!(test), 0)

#define NSEC_PER_MSEC		UINT64_C(1000000)
#define NSEC_PER_SEC		UINT64_C(1000000000)

static inline u64 pmux_field_get(u64 mask, u64 value)
{
	return (value & mask) >> __builtin_ctzll(mask);
}

static inline u64 pmux_field_prep(u64 mask, u64 field)
{
	return (field << __builtin_ctzll(mask)) & mask;
}

#endif
