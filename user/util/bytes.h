/* SPDX-License-Identifier: GPL-2.0-only */
/* Bytes of a file, taken from the front. Taking too many yields zeros and sets @overrun. */
#ifndef PMUX_UTIL_BYTES_H
#define PMUX_UTIL_BYTES_H

#include <string.h>

#include "util/base.h"

struct pmux_bytes {
	const u8 *data;
	size_t size;
	bool overrun;
};

/* The next @count items of @size bytes. */
static inline struct pmux_bytes pmux_take(struct pmux_bytes *bytes, u64 count, size_t size)
{
	struct pmux_bytes taken = { .data = bytes->data };

	if (unlikely(__builtin_mul_overflow(count, size, &taken.size) ||
		     taken.size > bytes->size)) {
		bytes->size = 0;
		bytes->overrun = true;
		return (struct pmux_bytes){ .data = bytes->data, .overrun = true };
	}
	bytes->data += taken.size;
	bytes->size -= taken.size;
	return taken;
}

static inline bool pmux_take_copy(struct pmux_bytes *bytes, void *copy, size_t size)
{
	struct pmux_bytes taken = pmux_take(bytes, 1, size);

	if (taken.overrun)
		memset(copy, 0, size);
	else
		memcpy(copy, taken.data, size);
	return !taken.overrun;
}

static inline u64 pmux_take_u64(struct pmux_bytes *bytes)
{
	u64 value;

	pmux_take_copy(bytes, &value, sizeof(value));
	return value;
}

static inline u32 pmux_take_u32(struct pmux_bytes *bytes)
{
	u32 value;

	pmux_take_copy(bytes, &value, sizeof(value));
	return value;
}

/* A little-endian number of @size bytes. */
static inline u64 pmux_take_number(struct pmux_bytes *bytes, size_t size)
{
	u64 value = 0;

	pmux_take_copy(bytes, &value, MIN(size, sizeof(value)));
	return value;
}

/* DWARF's numbers of any length. */
static inline u64 pmux_take_leb128(struct pmux_bytes *bytes, bool is_signed)
{
	u64 value = 0, shift = 0, byte;

	do {
		byte = pmux_take_number(bytes, 1);
		value |= shift < 64 ? (byte & 0x7f) << shift : 0;
		shift += 7;
	} while (byte & 0x80);
	return is_signed && (byte & 0x40) && shift < 64 ? value | UINT64_MAX << shift : value;
}

/* @size bytes at @offset. */
static inline struct pmux_bytes pmux_slice(struct pmux_bytes bytes, u64 offset, u64 size)
{
	struct pmux_bytes slice;

	pmux_take(&bytes, offset, 1);
	slice = pmux_take(&bytes, size, 1);
	slice.overrun = bytes.overrun;
	return slice;
}

static inline u64 pmux_word_at(const u8 *data, size_t index)
{
	u64 value;

	memcpy(&value, data + index * sizeof(value), sizeof(value));
	return value;
}

#endif
