// SPDX-License-Identifier: GPL-2.0-only
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "elf/spans.h"
#include "elf/symtab.h"
#include "util/alloc.h"

#define DIGIT_BITS	11
#define DIGIT_MASK	(BIT_ULL(DIGIT_BITS) - 1)
/* How many small symbols inside a large one may hide it. */
#define NESTED_MAX	16

struct pmux_symbol *pmux_symtab_add(struct pmux_symtab *table, u64 start, u64 size,
				    const char *name)
{
	struct pmux_symbol *symbol = pmux_array_push(table->symbols, table->count);

	*symbol = (struct pmux_symbol){ .start = start, .size = size, .raw_name = name };
	return symbol;
}

static void sort_by_digit(const struct pmux_symbol *from, struct pmux_symbol *to, size_t count,
			  unsigned int shift)
{
	size_t next[DIGIT_MASK + 2] = {};

	for (size_t i = 0; i < count; i++)
		next[((from[i].start >> shift) & DIGIT_MASK) + 1]++;
	for (size_t digit = 1; digit <= DIGIT_MASK; digit++)
		next[digit] += next[digit - 1];
	for (size_t i = 0; i < count; i++)
		to[next[(from[i].start >> shift) & DIGIT_MASK]++] = from[i];
}

/* A stable radix sort: with a million symbols, qsort() would be most of a report's time. */
static void sort_by_start(struct pmux_symtab *table)
{
	struct pmux_symbol *spare;
	bool sorted = true;
	u64 varying = 0;

	for (size_t i = 1; i < table->count; i++) {
		varying |= table->symbols[i].start ^ table->symbols[0].start;
		sorted &= table->symbols[i - 1].start <= table->symbols[i].start;
	}
	if (sorted)
		return;

	spare = pmux_calloc(table->count, sizeof(*spare));
	while (varying) {
		unsigned int shift = __builtin_ctzll(varying);
		struct pmux_symbol *from = table->symbols;

		sort_by_digit(from, spare, table->count, shift);
		table->symbols = spare;
		spare = from;
		varying &= ~(DIGIT_MASK << shift);
	}
	free(spare);
}

/* So "malloc" wins over "__libc_malloc", and "free" over "cfree". */
static bool is_better_known(const struct pmux_symbol *a, const struct pmux_symbol *b)
{
	size_t a_underscores = strspn(a->raw_name, "_"), b_underscores = strspn(b->raw_name, "_");

	if (!a->size != !b->size)
		return a->size;
	if (a_underscores != b_underscores)
		return a_underscores < b_underscores;
	if (a->weakness != b->weakness)
		return a->weakness < b->weakness;
	return strcspn(a->raw_name, "@") < strcspn(b->raw_name, "@");
}

/* Of the symbols at one address, each takes the place of the one before it if it is @better. */
static void sort_and_merge(struct pmux_symtab *table,
			   bool (*better)(const struct pmux_symbol *, const struct pmux_symbol *))
{
	struct pmux_symbol *symbols;
	size_t kept = 0;

	sort_by_start(table);
	symbols = table->symbols;
	for (size_t i = 0; i < table->count; i++) {
		if (!kept || symbols[kept - 1].start != symbols[i].start)
			symbols[kept++] = symbols[i];
		else if (better(&symbols[i], &symbols[kept - 1]))
			symbols[kept - 1] = symbols[i];
	}
	table->count = kept;
}

void pmux_symtab_sort(struct pmux_symtab *table)
{
	sort_and_merge(table, is_better_known);
}

bool pmux_symtab_overlaps(struct pmux_symtab *table)
{
	sort_by_start(table);
	return pmux_spans_are_needed(table);
}

const struct pmux_symbol *pmux_symtab_find(const struct pmux_symtab *table, u64 address)
{
	size_t low = 0, high = table->count;

	if (table->spans)
		return pmux_spans_symbol(table, address);
	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (table->symbols[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	for (size_t back = 1; back <= MIN(low, NESTED_MAX); back++) {
		const struct pmux_symbol *symbol = &table->symbols[low - back];

		if (address - symbol->start < symbol->size)
			return symbol;
	}
	return NULL;
}

void pmux_symtab_free(struct pmux_symtab *table)
{
	for (size_t i = 0; i < table->count; i++)
		free(table->symbols[i].name);
	free(table->symbols);
	free(table->spans);
	free(table->text);
	*table = (struct pmux_symtab){};
}

static char *skip_blanks(char *text)
{
	return text + strspn(text, " \t");
}

/* Cut the next line from @text, with no blanks at its end. NULL when there are no more. */
static char *take_line(char **text)
{
	char *line = strsep(text, "\r\n");

	for (size_t end = line ? strlen(line) : 0; end && strchr(" \t", line[end - 1]); end--)
		line[end - 1] = '\0';
	return line;
}

/* A hexadecimal field and the blanks after it. */
static bool take_hex(char **line, u64 *value)
{
	char *end;

	*value = strtoull(*line, &end, 16);
	*line = skip_blanks(end);
	return *line != end && **line;
}

char *pmux_skip_byte_order_mark(char *text)
{
	return strncmp(text, "\xef\xbb\xbf", 3) ? text : text + 3;
}

void pmux_symtab_parse_map(struct pmux_symtab *table, char *text)
{
	u64 start, size;

	table->text = text;
	text = pmux_skip_byte_order_mark(text);
	for (char *line = take_line(&text); line; line = take_line(&text))
		if (take_hex(&line, &start) && take_hex(&line, &size))
			pmux_symtab_add(table, start, size, line);
	sort_by_start(table);
	pmux_spans_build(table);
}

static void add_kernel_symbol(struct pmux_symtab *table, char *line)
{
	struct pmux_symbol *symbol;
	char *name, *rest;
	u64 start;

	/* Without the right to see them, addresses read as 0. */
	if (!take_hex(&line, &start) || !start || strchr("aA", *line))
		return;
	rest = skip_blanks(line + 1);
	name = strsep(&rest, " \t");
	if (!*name || *name == '$' || !strncmp(name, ".L", 2))
		return;

	symbol = pmux_symtab_add(table, start, 0, name);
	symbol->module = rest ? strchr(rest, '[') : NULL;
	symbol->variable = !strchr("tTwW", *line);
}

bool pmux_kallsyms_is_marker(const char *name)
{
	static const char * const patterns[] = {
		"_text", "_[se]text", "_[se]inittext", "_data", "_[se]data", "_end",
		"__start_*", "__stop_*", "__end_*", "__*_start", "__*_begin", "__*_end",
	};

	for (size_t i = 0; *name == '_' && i < ARRAY_SIZE(patterns); i++)
		if (!fnmatch(patterns[i], name, 0))
			return true;
	return false;
}

/*
 * Of the names at one address, kallsyms lists first the one that the kernel itself prints,
 * which is also the one that a small recording holds. So keep that, unless it is a marker.
 */
static bool replaces_marker(const struct pmux_symbol *later, const struct pmux_symbol *first)
{
	return pmux_kallsyms_is_marker(first->raw_name) &&
	       !pmux_kallsyms_is_marker(later->raw_name);
}

/* kallsyms has no sizes, so a symbol runs to the next, unless that is far away. */
static u64 kernel_symbol_size(const struct pmux_symbol *symbol, const struct pmux_symbol *next)
{
	static const char * const ends[] = { "_etext", "_einittext", "_edata", "_end" };
	u64 gap = next ? next->start - symbol->start : UINT64_MAX;
	u64 most = symbol->variable && !symbol->module ? 64 << 20 : 256 << 10;

	for (size_t i = 0; symbol->raw_name[0] == '_' && i < ARRAY_SIZE(ends); i++)
		if (!strcmp(symbol->raw_name, ends[i]))
			return 0;
	return gap <= most ? gap : 8192 - symbol->start % 4096;
}

void pmux_symtab_parse_kallsyms(struct pmux_symtab *table, char *text)
{
	table->text = text;
	text = pmux_skip_byte_order_mark(text);
	for (char *line = take_line(&text); line; line = take_line(&text))
		add_kernel_symbol(table, line);
	sort_and_merge(table, replaces_marker);
	for (size_t i = 0; i < table->count; i++) {
		struct pmux_symbol *symbol = &table->symbols[i];

		symbol->size = kernel_symbol_size(symbol, i + 1 < table->count ? symbol + 1 : NULL);
	}
}

u64 pmux_kallsyms_address(const char *text, const char *name)
{
	size_t length = strlen(name);

	text = pmux_skip_byte_order_mark((char *)text);
	for (const char *at = strstr(text, name); length && at; at = strstr(at + 1, name)) {
		if (at == text || !strchr(" \t", at[-1]) || !strchr(" \t\r\n", at[length]))
			continue;
		while (at > text && !strchr("\r\n", at[-1]))
			at--;
		return strtoull(at, NULL, 16);
	}
	return 0;
}
