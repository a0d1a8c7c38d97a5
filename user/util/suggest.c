// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "util/suggest.h"

static int fold(char letter)
{
	return letter == '-' ? '_' : tolower((unsigned char)letter);
}

/* Letters added, dropped, changed or swapped; UINT_MAX past @most. Three rows are kept. */
static unsigned int edit_distance(const char *a, size_t a_size, const char *b, size_t b_size,
				  unsigned int most)
{
	unsigned int rows[3][PMUX_SUGGEST_LONGEST + 1] = {};

	for (size_t j = 0; j <= b_size; j++)
		rows[0][j] = j;
	for (size_t i = 1; i <= a_size; i++) {
		unsigned int *row = rows[i % 3], *above = rows[(i + 2) % 3];
		unsigned int least = i;

		row[0] = i;
		for (size_t j = 1; j <= b_size; j++) {
			row[j] = MIN(above[j], row[j - 1]) + 1;
			row[j] = MIN(row[j], above[j - 1] + (fold(a[i - 1]) != fold(b[j - 1])));
			if (i > 1 && j > 1 && fold(a[i - 1]) == fold(b[j - 2]) &&
			    fold(a[i - 2]) == fold(b[j - 1]))
				row[j] = MIN(row[j], rows[(i + 1) % 3][j - 2] + 1);
			least = MIN(least, row[j]);
		}
		if (least > most)
			return UINT_MAX;
	}
	return rows[a_size % 3][b_size] <= most ? rows[a_size % 3][b_size] : UINT_MAX;
}

/* UINT_MAX if too far to be worth naming. A name that contains the typed text never is. */
static unsigned int distance(const char *typed, const char *name)
{
	size_t typed_size = strnlen(typed, PMUX_SUGGEST_LONGEST + 1), size = strlen(name);
	unsigned int most = 1 + typed_size / 4;

	if (typed_size > PMUX_SUGGEST_LONGEST || size > PMUX_SUGGEST_LONGEST)
		return UINT_MAX;
	if (typed_size >= 3 && strcasestr(name, typed))
		return size - typed_size;
	if (MAX(size, typed_size) - MIN(size, typed_size) > most)
		return UINT_MAX;
	return edit_distance(typed, typed_size, name, size, most);
}

void pmux_suggest_offer(struct pmux_suggest *suggest, const char *name)
{
	unsigned int edits = distance(suggest->typed, name);
	size_t at = suggest->count;

	if (edits == UINT_MAX)
		return;
	for (size_t i = 0; i < suggest->count; i++)
		if (!strcasecmp(suggest->names[i], name))
			return;
	if (at < PMUX_SUGGESTIONS)
		suggest->count++;
	else if (edits >= suggest->distances[--at])
		return;
	for (; at && edits < suggest->distances[at - 1]; at--) {
		memcpy(suggest->names[at], suggest->names[at - 1], sizeof(suggest->names[at]));
		suggest->distances[at] = suggest->distances[at - 1];
	}
	memcpy(suggest->names[at], name, strlen(name) + 1);
	suggest->distances[at] = edits;
}

const char *pmux_suggest_text(struct pmux_suggest *suggest)
{
	size_t used = 0;

	suggest->text[0] = '\0';
	for (size_t i = 0; i < suggest->count; i++) {
		bool last = i + 1 == suggest->count;
		const char *joint = last ? " or " : ", ";

		used += snprintf(suggest->text + used, sizeof(suggest->text) - used, "%s%s%s",
				 i ? joint : " Did you mean ", suggest->names[i], last ? "?" : "");
	}
	return suggest->text;
}
