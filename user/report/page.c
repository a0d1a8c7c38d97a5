// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "report/page.h"

#define PART(file) ".incbin \"user/report/page/" file "\"\n"
#define EMBED(name, parts)							\
	asm(".pushsection .rodata\n" #name ":\n" parts ".byte 0\n.popsection");	\
	extern const char name[] __attribute__((__visibility__("hidden")))

EMBED(page_markup, PART("page.html"));
EMBED(page_style, PART("page.css"));
EMBED(page_script, PART("elements.js") PART("table.js") PART("flame.js") PART("charts.js")
		   PART("sharing.js") PART("page.js"));

/* '<' can only be inside a string. Spelt as an escape, it cannot end the script element. */
static int write_data(const char *text, size_t size, void *out)
{
	for (const char *bracket; (bracket = memchr(text, '<', size)); text = bracket + 1) {
		fwrite(text, 1, bracket - text, out);
		fputs("\\u003c", out);
		size -= bracket + 1 - text;
	}
	fwrite(text, 1, size, out);
	return 0;
}

void pmux_page_write(json_t *report, FILE *out)
{
	fprintf(out, "%s<style>\n%s</style>\n", page_markup, page_style);
	fputs("<script id=\"report\" type=\"application/json\">", out);
	json_dump_callback(report, write_data, out, JSON_COMPACT | JSON_REAL_PRECISION(9));
	fprintf(out, "</script>\n<script>\n%s</script>\n", page_script);
	json_decref(report);
}
