// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"
#include "util/buffer.h"
#include "util/function_name.h"

#define ELLIPSIS_LENGTH	(sizeof(PMUX_ELLIPSIS) - 1)
/* Brackets any deeper than this are the first to be emptied, all at once. */
#define DEPTH_MAX	4
/* The least that is shown around the place where two names differ. */
#define CONTEXT_MIN	16

/* The length of the sign after the word "operator", if it could be taken for something else. */
static size_t sign_length(const char *text)
{
	static const char * const signs[] = {
		"<<=", ">>=", "<=>", "->*", "<<", ">>", "<=", ">=", "->", "()", "[]", "<", ">", ",",
	};
	size_t blanks = strspn(text, " ");

	for (size_t i = 0; i < ARRAY_SIZE(signs); i++)
		if (!strncmp(text + blanks, signs[i], strlen(signs[i])))
			return blanks + strlen(signs[i]);
	return 0;
}

/* A token that is not in brackets. */
static size_t plain_length(const char *text)
{
	size_t length = 0;

	while (isalnum((u8)text[length]) || text[length] == '_')
		length++;
	if (length == strlen("operator") && !strncmp(text, "operator", length))
		return length + sign_length(text + length);
	return length ?: text[0] == '-' && text[1] == '>' ? 2 : !!*text;
}

/* Between round brackets and just after them, an angle may be a comparison or a shift. */
size_t pmux_name_token(const char *text)
{
	size_t length = 0;
	int round = 0, angle = 0;

	while (text[length]) {
		char first = text[length];

		length += plain_length(text + length);
		round += !!strchr("([{", first) - !!strchr(")]}", first);
		if (!round)
			angle += (first == '<') - (first == '>');
		if (round <= 0 && angle <= 0)
			break;
		if (first == ')')
			length += strspn(text + length, "<=");
	}
	return length;
}

char *pmux_name_without_parameters(const char *name)
{
	const char *parameters = NULL, *rest = NULL;

	for (const char *at = name, *next; *at; at = next) {
		next = at + pmux_name_token(at);
		/* In "f(int)::local" and "(anonymous namespace)::f", the brackets are a scope's. */
		if (*at == '(' && at != name)
			parameters = at;
		else if (*at == ':')
			parameters = NULL;
		if (parameters == at)
			rest = next;
	}
	if (!parameters)
		return pmux_strdup(name);
	rest += strcspn(rest, ".@[");
	rest -= *rest == '[' && rest[-1] == ' ';
	return pmux_format("%.*s%s", (int)(parameters - name), name, rest);
}

struct shortener {
	struct pmux_buffer out;
	const char *keep;
	size_t kept_at;		/* where @keep is in @out */
	int level;		/* brackets from this level inwards are emptied */
};

/* Each depth has two levels, so that a template's arguments go before the parameters do. */
static void add_tokens(struct shortener *job, const char *at, const char *end, int depth)
{
	for (size_t length; at < end; at += length) {
		int level = 2 * depth + (*at == '<');
		bool kept, brackets;

		length = MIN(pmux_name_token(at), (size_t)(end - at));
		kept = job->keep && job->keep >= at && job->keep < at + length;
		brackets = strchr("(<", *at) && length > 2 + ELLIPSIS_LENGTH &&
			   strcmp(at, &PMUX_INLINED[1]) != 0;
		if (!brackets || (kept && depth == 4 * DEPTH_MAX)) {
			if (kept)
				job->kept_at = job->out.length + (job->keep - at);
			pmux_buffer_add(&job->out, at, length);
			continue;
		}
		if (job->keep == at)
			job->kept_at = job->out.length;
		pmux_buffer_putc(&job->out, *at);
		if (level < job->level || kept)
			add_tokens(job, at + 1, at + length - 1, depth + 1);
		else
			pmux_buffer_puts(&job->out, PMUX_ELLIPSIS);
		if (job->keep == at + length - 1)
			job->kept_at = job->out.length;
		pmux_buffer_putc(&job->out, at[length - 1]);
	}
}

/* The start of the UTF-8 character that holds @text[@at], or that of the next if @step is 1. */
static int whole_character(const char *text, size_t at, int step)
{
	while (at && (text[at] & 0xc0) == 0x80)
		at += step;
	return (int)at;
}

/* Keep a third of @width from the start, and the rest from around @wanted. */
static char *cut(const char *text, size_t width, size_t wanted)
{
	size_t length = strlen(text), head = width / 3, rest = width - head - ELLIPSIS_LENGTH;
	size_t from = length - rest, to = length;
	int start;

	if (wanted < head + rest / 2)
		return pmux_format("%.*s" PMUX_ELLIPSIS,
				   whole_character(text, head + rest, -1), text);
	if (wanted < from + rest / 2 - ELLIPSIS_LENGTH) {
		from = wanted - rest / 2;
		to = from + rest - ELLIPSIS_LENGTH;
	}
	start = whole_character(text, from, 1);
	return pmux_format("%.*s" PMUX_ELLIPSIS "%.*s%s", whole_character(text, head, -1), text,
			   MAX(whole_character(text, to, -1) - start, 0), text + start,
			   to < length ? PMUX_ELLIPSIS : "");
}

/*
 * If *@wanted is between brackets, make room there, so that the function's own name is the last
 * thing to go. Returns a new string, and moves *@wanted to suit it.
 */
static char *narrow_brackets(const char *text, size_t width, size_t *wanted)
{
	size_t total = strlen(text), start = 0, length, room, from, to;
	const char *before, *after;

	while ((length = pmux_name_token(text + start)) && start + length <= *wanted)
		start += length;
	room = MAX(width - MIN(width, total - length + 2 + 2 * ELLIPSIS_LENGTH), CONTEXT_MIN);
	if (length <= room + 2 + 2 * ELLIPSIS_LENGTH || !strchr("(<", text[start]) ||
	    *wanted == start)
		return pmux_strdup(text);
	to = MIN(MAX(*wanted + room / 2, start + 1 + room), start + length - 1);
	from = whole_character(text, to - room, -1);
	from = MAX(from, start + 1);
	to = MAX((size_t)whole_character(text, to, 1), from);
	before = from > start + 1 ? PMUX_ELLIPSIS : "";
	after = to < start + length - 1 ? PMUX_ELLIPSIS : "";
	*wanted = start + 1 + strlen(before) + *wanted - from;
	return pmux_format("%.*s%s%.*s%s%s", (int)start + 1, text, before, (int)(to - from),
			   text + from, after, text + start + length - 1);
}

char *pmux_name_shorten(const char *name, size_t width, const char *keep)
{
	struct shortener job = { .keep = keep, .kept_at = SIZE_MAX };
	size_t length = strlen(name);
	char *narrow, *text;

	if (length <= width)
		return pmux_strdup(name);
	for (job.level = 2 * DEPTH_MAX; job.level >= 0; job.level--) {
		job.out.length = 0;
		add_tokens(&job, name, name + length, 0);
		pmux_buffer_putc(&job.out, '\0');
		if (job.out.length - 1 <= width)
			return job.out.data;
	}
	narrow = narrow_brackets(job.out.data, width, &job.kept_at);
	text = strlen(narrow) <= width ? pmux_strdup(narrow) : cut(narrow, width, job.kept_at);
	free(narrow);
	free(job.out.data);
	return text;
}
