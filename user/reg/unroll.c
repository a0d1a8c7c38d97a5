// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

#include "reg/operand.h"
#include "reg/unroll.h"
#include "util/alloc.h"
#include "util/lines.h"

#define FOR_USAGE "for NAME in VALUE|FIRST..LAST ..."

void pmux_unroller_init(struct pmux_unroller *unroller, char *text)
{
	char *rest = pmux_lines_start(text);

	*unroller = (struct pmux_unroller){};
	for (char *line; (line = pmux_lines_next(&rest));) {
		char *slashes = strstr(line, "//");

		if (slashes)
			*slashes = '\0';
		*strchrnul(line, '#') = '\0';
		*pmux_array_push(unroller->lines, unroller->nr_lines) = line;
	}
}

static size_t name_length(const char *text)
{
	size_t length = 0;

	while (isalnum((u8)text[length]) || text[length] == '_')
		length++;
	return length;
}

static const struct pmux_script_loop *loop_of(const struct pmux_unroller *unroller, const char *name,
					      size_t length)
{
	for (size_t i = 0; i < unroller->depth; i++) {
		const struct pmux_script_loop *loop = &unroller->loops[i];

		if (loop->values && strlen(loop->variable) == length &&
		    !strncasecmp(loop->variable, name, length))
			return loop;
	}
	return NULL;
}

/* Add the value of the "$name" or "${name}" at *@at, and move past it. */
static char *substitute(struct pmux_unroller *unroller, const char **at)
{
	bool braces = (*at)[1] == '{';
	const char *name = *at + 1 + braces;
	size_t length = name_length(name);
	const struct pmux_script_loop *loop = loop_of(unroller, name, length);

	if (!length || (braces && name[length] != '}'))
		return pmux_strdup("a variable is written $name or ${name}");
	if (!loop)
		return pmux_format("no loop round this line has the variable '%.*s'; where letters follow one, write ${name}",
				   (int)MIN(length, PMUX_SCRIPT_MAX_WORD), name);
	pmux_buffer_puts(&unroller->text, loop->values[loop->turn]);
	*at = name + length + braces;
	return NULL;
}

static char *expand(struct pmux_unroller *unroller, const char *line)
{
	char *error = NULL;

	unroller->text.length = 0;
	for (const char *at = line; !error && *at && unroller->text.length <= PMUX_SCRIPT_MAX_UNROLLED;) {
		size_t plain = strcspn(at, "$");

		pmux_buffer_add(&unroller->text, at, plain);
		at += plain;
		if (*at)
			error = substitute(unroller, &at);
	}
	pmux_buffer_putc(&unroller->text, '\0');
	unroller->unrolled += MAX(unroller->text.length, strlen(line));
	if (!error && unroller->unrolled > PMUX_SCRIPT_MAX_UNROLLED)
		return pmux_format("with its loops unrolled, a script may have at most %d bytes",
				   PMUX_SCRIPT_MAX_UNROLLED);
	return error;
}

static char *next_word(char **rest)
{
	return strtok_r(NULL, PMUX_SCRIPT_BLANKS, rest);
}

static char *too_many_turns(void)
{
	return pmux_format("a loop may have from 1 to %d turns", PMUX_SCRIPT_MAX_TURNS);
}

/* The values count as text of the script, for an inner loop makes them again and again. */
static char *add_value(struct pmux_unroller *unroller, struct pmux_script_loop *loop, char *value)
{
	unroller->unrolled += strlen(value) + 1;
	*pmux_array_push(loop->values, loop->nr_turns) = value;
	return loop->nr_turns > PMUX_SCRIPT_MAX_TURNS ? too_many_turns() : NULL;
}

static char *add_values(struct pmux_unroller *unroller, struct pmux_script_loop *loop, char *word)
{
	/* As in a list of CPUs, a dash makes a range too. */
	char *dots = strstr(word, "..") ?: isdigit((u8)*word) ? strchr(word, '-') : NULL;
	u64 first, last;
	char *error;

	if (strlen(word) > PMUX_SCRIPT_MAX_WORD)
		return pmux_format("a word is longer than %d characters", PMUX_SCRIPT_MAX_WORD);
	if (!dots)
		return add_value(unroller, loop, pmux_strdup(word));
	if (dots == word || !dots[strspn(dots, ".-")])
		return pmux_format("the range '%s' lacks an end; write 0..5, with no blanks", word);
	error = pmux_number_parse(dots + (*dots == '.' ? 2 : 1), &last);
	*dots = '\0';
	error = error ?: pmux_number_parse(word, &first);
	if (!error && last < first)
		return pmux_format("the range from %" PRIu64 " to %" PRIu64 " runs backwards", first, last);
	for (u64 step = 0; !error && step <= last - first; step++)
		error = add_value(unroller, loop, pmux_format("%" PRIu64, first + step));
	return error;
}

static char *parse_for(struct pmux_unroller *unroller, struct pmux_script_loop *loop, char *rest)
{
	const char *name = next_word(&rest), *in = next_word(&rest);
	char *error = NULL;

	if (!in || strcasecmp(in, "in") != 0 || name[name_length(name)] ||
	    strlen(name) > PMUX_SCRIPT_MAX_WORD)
		return pmux_strdup("a loop begins: " FOR_USAGE);
	if (loop_of(unroller, name, strlen(name)))
		return pmux_format("'%s' is already the variable of a loop round this one", name);
	loop->variable = pmux_strdup(name);
	for (char *word; !error && (word = next_word(&rest));)
		error = add_values(unroller, loop, word);
	return error ?: loop->nr_turns ? NULL : pmux_strdup("the values are missing in: " FOR_USAGE);
}

static char *parse_repeat(struct pmux_script_loop *loop, char *rest)
{
	const char *count = next_word(&rest);
	char *error;
	u64 turns;

	if (!count || next_word(&rest))
		return pmux_strdup("repeat takes one number");
	error = pmux_number_parse(count, &turns);
	if (error || !turns || turns > PMUX_SCRIPT_MAX_TURNS)
		return error ?: too_many_turns();
	loop->nr_turns = turns;
	return NULL;
}

static void free_loop(struct pmux_script_loop *loop)
{
	for (size_t i = 0; loop->values && i < loop->nr_turns; i++)
		free(loop->values[i]);
	free(loop->values);
	free(loop->variable);
}

static char *begin_loop(struct pmux_unroller *unroller, bool is_for, char *rest)
{
	struct pmux_script_loop loop = { .line = unroller->line };
	char *error;

	if (unroller->depth == PMUX_SCRIPT_MAX_DEPTH)
		return pmux_format("loops may be nested at most %d deep", PMUX_SCRIPT_MAX_DEPTH);
	error = is_for ? parse_for(unroller, &loop, rest) : parse_repeat(&loop, rest);
	if (error)
		free_loop(&loop);
	else
		unroller->loops[unroller->depth++] = loop;
	return error;
}

static char *end_turn(struct pmux_unroller *unroller, char *rest)
{
	struct pmux_script_loop *loop;

	if (!unroller->depth)
		return pmux_strdup("'end' has no 'for' or 'repeat' before it");
	if (next_word(&rest))
		return pmux_strdup("nothing may follow 'end' on its line");
	loop = &unroller->loops[unroller->depth - 1];
	if (loop->turn + 1 < loop->nr_turns) {
		loop->turn++;
		unroller->line = loop->line;
		return NULL;
	}
	free_loop(loop);
	unroller->depth--;
	return NULL;
}

/* What follows @keyword, if the line begins with that; or NULL. */
static char *after(char *line, const char *keyword)
{
	char *word = line + strspn(line, PMUX_SCRIPT_BLANKS);
	size_t length = strcspn(word, PMUX_SCRIPT_BLANKS);

	return length == strlen(keyword) && !strncasecmp(word, keyword, length) ? word + length : NULL;
}

char *pmux_unroller_next(struct pmux_unroller *unroller, const char **line)
{
	char *error = NULL, *rest;

	for (*line = NULL; !error && !*line && unroller->line < unroller->nr_lines;) {
		error = expand(unroller, unroller->lines[unroller->line++]);
		if (error)
			break;
		rest = after(unroller->text.data, "for");
		if (rest || after(unroller->text.data, "repeat"))
			error = begin_loop(unroller, rest, rest ?: after(unroller->text.data, "repeat"));
		else if (after(unroller->text.data, "end"))
			error = end_turn(unroller, after(unroller->text.data, "end"));
		else
			*line = unroller->text.data;
	}
	if (error || *line || !unroller->depth)
		return error;
	unroller->line = unroller->loops[unroller->depth - 1].line;
	while (unroller->depth)
		free_loop(&unroller->loops[--unroller->depth]);
	return pmux_strdup("this loop has no 'end'");
}

char *pmux_unroller_turn(const struct pmux_unroller *unroller)
{
	char *text = NULL;

	for (size_t i = 0; i < unroller->depth; i++) {
		const struct pmux_script_loop *loop = &unroller->loops[i];
		char *outer = text;

		if (loop->variable)
			text = pmux_format("%s%s%s=%s", outer ?: "", outer ? ", " : "", loop->variable,
					   loop->values[loop->turn]);
		else
			text = pmux_format("%s%sturn %zu", outer ?: "", outer ? ", " : "", loop->turn + 1);
		free(outer);
	}
	return text;
}

void pmux_unroller_free(struct pmux_unroller *unroller)
{
	while (unroller->depth)
		free_loop(&unroller->loops[--unroller->depth]);
	free(unroller->lines);
	free(unroller->text.data);
}
