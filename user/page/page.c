// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "page/page.h"
#include "util/alloc.h"
#include "util/buffer.h"

#define JSON_FLAGS		(JSON_COMPACT | JSON_REAL_PRECISION(12))
/* Higher levels take several times as long over columns of numbers, to gain a few percent. */
#define COMPRESSION_LEVEL	5

#define PART(file) ".incbin \"user/page/" file "\"\n"
#define EMBED(name, parts)							\
	asm(".pushsection .rodata\n" #name ":\n" parts ".byte 0\n.popsection");	\
	extern const char name[] __attribute__((__visibility__("hidden")))

EMBED(page_markup, PART("page.html"));
EMBED(page_style, PART("page.css"));
EMBED(page_script,
	/* What the pages share. The first of them makes all strict. */
	PART("elements.js") PART("state.js") PART("sections.js") PART("table.js")
	PART("plot.js") PART("tally.js") PART("stacks.js") PART("frames.js")
	PART("flame_layout.js") PART("flame.js")
	/* The views of a report. */
	PART("profile.js") PART("activity.js") PART("threads.js") PART("code.js")
	PART("functions.js") PART("waits.js") PART("latency.js") PART("sharing.js")
	PART("branches.js") PART("fields.js") PART("figures.js") PART("metrics.js")
	/* The pages. */
	PART("report.js") PART("diff.js") PART("stat.js") PART("page.js"));

/* '<' can only be inside a string. Spelt as an escape, it cannot end the script element. */
static int write_escaped(const char *text, size_t size, void *out)
{
	for (const char *bracket; (bracket = memchr(text, '<', size)); text = bracket + 1) {
		fwrite(text, 1, bracket - text, out);
		fputs("\\u003c", out);
		size -= bracket + 1 - text;
	}
	fwrite(text, 1, size, out);
	return 0;
}

static int add_to_buffer(const char *text, size_t size, void *buffer)
{
	pmux_buffer_add(buffer, text, size);
	return 0;
}

/* With no padding, which a browser does not need. */
static void write_base64(const u8 *bytes, size_t size, FILE *out)
{
	static const char digits[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

	for (size_t bit = 0; bit < 8 * size; bit += 6) {
		size_t at = bit / 8;
		unsigned int pair = bytes[at] << 8 | (at + 1 < size ? bytes[at + 1] : 0);

		fputc_unlocked(digits[pair >> (10 - bit % 8) & 63], out);
	}
}

static void write_compressed(const json_t *data, FILE *out)
{
	struct pmux_buffer text = {};
	uLongf size;
	u8 *packed;

	json_dump_callback(data, add_to_buffer, &text, JSON_FLAGS);
	size = compressBound(text.length);
	packed = pmux_calloc(size, 1);
	/* With room for the worst case, only a lack of memory fails. The page then says so. */
	if (compress2(packed, &size, (u8 *)text.data, text.length, COMPRESSION_LEVEL) == Z_OK)
		write_base64(packed, size, out);
	free(packed);
	free(text.data);
}

void pmux_page_write(json_t *about, json_t *data, FILE *out)
{
	fprintf(out, "%s<style>\n%s</style>\n", page_markup, page_style);
	fputs("<script id=\"about\" type=\"application/json\">", out);
	json_dump_callback(about, write_escaped, out, JSON_FLAGS);
	fputs("</script>\n<script id=\"data\" type=\"application/octet-stream\">", out);
	write_compressed(data, out);
	fprintf(out, "</script>\n<script>\n%s</script>\n", page_script);
	json_decref(about);
	json_decref(data);
}
