// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>

#include "output/json.h"
#include "util/buffer.h"

static json_t *string_of(struct pmux_buffer *buffer)
{
	json_t *string = json_stringn_nocheck(buffer->data, buffer->length);

	free(buffer->data);
	return string;
}

json_t *pmux_json_text(const char *text)
{
	struct pmux_buffer buffer = {};

	if (!text)
		return NULL;
	pmux_buffer_text(&buffer, text);
	return string_of(&buffer);
}

json_t *pmux_json_address(u64 address)
{
	struct pmux_buffer buffer = {};

	pmux_buffer_puts(&buffer, "0x");
	pmux_buffer_hex(&buffer, address);
	return string_of(&buffer);
}

json_t *pmux_json_count(u64 count)
{
	/* jansson's integers are signed. */
	return count > INT64_MAX ? json_real((double)count) : json_integer((json_int_t)count);
}

json_t *pmux_json_rounded(double value, unsigned int decimals)
{
	return json_real(round(value * pow(10, decimals)) / pow(10, decimals));
}

void pmux_json_print(json_t *root, FILE *out)
{
	json_dumpf(root, out, JSON_INDENT(1) | JSON_REAL_PRECISION(12));
	fputc('\n', out);
	json_decref(root);
}
