// SPDX-License-Identifier: GPL-2.0-only
#include "discover/words.h"
#include "util/buffer.h"

char *pmux_words_join(const json_t *words, size_t most, const char *conjunction)
{
	size_t count = json_array_size(words), parts = MIN(count, most);
	struct pmux_buffer text = {};

	for (size_t i = 0; i < parts; i++) {
		if (i)
			pmux_buffer_puts(&text, i + 1 < parts ? ", " : " ");
		if (i && i + 1 == parts) {
			pmux_buffer_puts(&text, conjunction);
			pmux_buffer_putc(&text, ' ');
		}
		if (i + 1 < parts || parts == count) {
			pmux_buffer_puts(&text, json_string_value(json_array_get(words, i)) ?: "");
		} else {
			pmux_buffer_decimal(&text, count - i);
			pmux_buffer_puts(&text, " more");
		}
	}
	pmux_buffer_putc(&text, '\0');
	return text.data;
}
