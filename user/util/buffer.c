// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "util/alloc.h"
#include "util/buffer.h"
#include "util/text.h"

void pmux_buffer_grow(struct pmux_buffer *buffer, size_t more)
{
	buffer->capacity = 2 * (buffer->length + more) + 64;
	buffer->data = pmux_realloc(buffer->data, buffer->capacity, 1);
}

void pmux_buffer_decimal(struct pmux_buffer *buffer, u64 value)
{
	size_t length = 1;
	char *digits;

	for (u64 rest = value / 10; rest; rest /= 10)
		length++;
	for (digits = pmux_buffer_extend(buffer, length); length--; value /= 10)
		digits[length] = (char)('0' + value % 10);
}

void pmux_buffer_grouped(struct pmux_buffer *buffer, u64 value)
{
	char group[sizeof(",999")];

	if (value < 1000)
		return pmux_buffer_decimal(buffer, value);
	pmux_buffer_grouped(buffer, value / 1000);
	pmux_buffer_add(buffer, group, sprintf(group, ",%03" PRIu64, value % 1000));
}

/* Eight digits at once, the most significant in the lowest byte. */
static u64 hex_digits(u32 value)
{
	u64 nibbles = value;

	nibbles = (nibbles | nibbles << 16) & 0x0000ffff0000ffff;
	nibbles = (nibbles | nibbles << 8) & 0x00ff00ff00ff00ff;
	nibbles = (nibbles | nibbles << 4) & 0x0f0f0f0f0f0f0f0f;
	return __builtin_bswap64(nibbles + 0x3030303030303030 + ('a' - '9' - 1) *
				 ((nibbles + 0x0606060606060606) >> 4 & 0x0101010101010101));
}

void pmux_buffer_hex(struct pmux_buffer *buffer, u64 value)
{
	unsigned int zeros = __builtin_clzll(value | 1) / 4;
	u64 leading = value << 4 * zeros;
	u64 digits[] = { hex_digits(leading >> 32), hex_digits(leading) };

	pmux_buffer_add(buffer, digits, sizeof(digits));
	buffer->length -= zeros;
}

void pmux_buffer_real(struct pmux_buffer *buffer, double value, unsigned int decimals)
{
	char *text = pmux_format("%.*f", decimals, value);

	pmux_buffer_puts(buffer, text);
	free(text);
}

void pmux_buffer_text(struct pmux_buffer *buffer, const char *text)
{
	size_t plain = 0;
	char *rest;

	while (text[plain] >= ' ' && text[plain] <= '~')
		plain++;
	pmux_buffer_add(buffer, text, plain);
	if (likely(!text[plain]))
		return;

	rest = pmux_text_printable(text + plain);
	pmux_buffer_puts(buffer, rest);
	free(rest);
}

void pmux_buffer_escaped(struct pmux_buffer *buffer, const char *text, const char *special,
			 char escape)
{
	size_t start = buffer->length;
	char *copy;

	pmux_buffer_text(buffer, text);
	buffer->data[buffer->length] = '\0';
	if (likely(!strpbrk(buffer->data + start, special)))
		return;

	copy = pmux_strdup(buffer->data + start);
	buffer->length = start;
	for (const char *c = copy; *c; c++) {
		if (strchr(special, *c))
			pmux_buffer_putc(buffer, escape);
		pmux_buffer_putc(buffer, *c);
	}
	free(copy);
}

void pmux_buffer_json(struct pmux_buffer *buffer, const char *text)
{
	pmux_buffer_putc(buffer, '"');
	pmux_buffer_escaped(buffer, text, "\"\\", '\\');
	pmux_buffer_putc(buffer, '"');
}

void pmux_buffer_flush(struct pmux_buffer *buffer, FILE *out)
{
	if (buffer->length)
		fwrite(buffer->data, 1, buffer->length, out);
	buffer->length = 0;
}
