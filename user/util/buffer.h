/* SPDX-License-Identifier: GPL-2.0-only */
/* Output built in memory, without printf(), for when there are millions of values. */
#ifndef PMUX_UTIL_BUFFER_H
#define PMUX_UTIL_BUFFER_H

#include <stdio.h>
#include <string.h>
#include <sys/uio.h>

#include "util/bytes.h"

/* Starts zeroed; free() the data. The data has no final NUL. */
struct pmux_buffer {
	char *data;
	size_t length;
	size_t capacity;
};

void pmux_buffer_grow(struct pmux_buffer *buffer, size_t more);

static inline struct pmux_bytes pmux_buffer_bytes(const struct pmux_buffer *buffer)
{
	return (struct pmux_bytes){ .data = (const u8 *)buffer->data, .size = buffer->length };
}

/* Lengthen the buffer by @length bytes, for the caller to fill. */
static inline char *pmux_buffer_extend(struct pmux_buffer *buffer, size_t length)
{
	if (unlikely(buffer->capacity - buffer->length <= length))
		pmux_buffer_grow(buffer, length);
	buffer->length += length;
	return buffer->data + buffer->length - length;
}

static inline void pmux_buffer_add(struct pmux_buffer *buffer, const void *bytes, size_t length)
{
	memcpy(pmux_buffer_extend(buffer, length), bytes, length);
}

static inline void pmux_buffer_add_spans(struct pmux_buffer *buffer, const struct iovec *spans,
					 int count)
{
	for (int i = 0; i < count; i++)
		if (spans[i].iov_len)
			pmux_buffer_add(buffer, spans[i].iov_base, spans[i].iov_len);
}

/* Text of our own, as it is. */
static inline void pmux_buffer_puts(struct pmux_buffer *buffer, const char *text)
{
	pmux_buffer_add(buffer, text, strlen(text));
}

static inline void pmux_buffer_putc(struct pmux_buffer *buffer, char c)
{
	*pmux_buffer_extend(buffer, 1) = c;
}

static inline void pmux_buffer_spaces(struct pmux_buffer *buffer, size_t count)
{
	memset(pmux_buffer_extend(buffer, count), ' ', count);
}

void pmux_buffer_decimal(struct pmux_buffer *buffer, u64 value);
/* With commas: 1,234,567. */
void pmux_buffer_grouped(struct pmux_buffer *buffer, u64 value);
/* Lower case, with no prefix. */
void pmux_buffer_hex(struct pmux_buffer *buffer, u64 value);
void pmux_buffer_real(struct pmux_buffer *buffer, double value, unsigned int decimals);

/* Foreign text, made harmless: for a terminal, and as a JSON string. */
void pmux_buffer_text(struct pmux_buffer *buffer, const char *text);
void pmux_buffer_json(struct pmux_buffer *buffer, const char *text);
/* As for a terminal, with @escape before each character that is in @special. */
void pmux_buffer_escaped(struct pmux_buffer *buffer, const char *text, const char *special,
			 char escape);

/* Write the contents and empty the buffer. A failure shows in ferror(). */
void pmux_buffer_flush(struct pmux_buffer *buffer, FILE *out);

#endif
