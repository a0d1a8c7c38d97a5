// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "output/fit.h"
#include "util/alloc.h"
#include "util/function_name.h"

struct long_name {
	const char *whole;
	char **shown;
};

static int compare_names(const void *left, const void *right)
{
	const struct long_name *a = left, *b = right;

	return strcmp(*a->shown, *b->shown) ?: strcmp(a->whole, b->whole);
}

static size_t common_length(const char *a, const char *b)
{
	size_t length = 0;

	while (a[length] && a[length] == b[length])
		length++;
	return length;
}

/* @alike is sorted, so the name that is most like another is next to it. */
static void show_differences(struct long_name *alike, size_t count, size_t width)
{
	size_t before = 0;

	for (size_t first = 0, end = 0; first < count; first = end) {
		const char *whole = alike[first].whole;
		size_t after;

		while (end < count && !strcmp(alike[end].whole, whole))
			end++;
		after = end < count ? common_length(whole, alike[end].whole) : 0;
		for (size_t i = first; i < end; i++) {
			free(*alike[i].shown);
			*alike[i].shown = pmux_name_shorten(whole, width,
							    whole + MAX(before, after));
		}
		before = after;
	}
}

/* Shorten anew, to @width, each set of different names that look the same. */
static void tell_apart(struct long_name *names, size_t count, size_t width)
{
	qsort(names, count, sizeof(*names), compare_names);
	for (size_t first = 0, end = 0; first < count; first = end) {
		while (end < count && !strcmp(*names[end].shown, *names[first].shown))
			end++;
		if (strcmp(names[first].whole, names[end - 1].whole) != 0)
			show_differences(names + first, end - first, width);
	}
}

char **pmux_fit_names(const char * const *names, size_t count, size_t width)
{
	struct long_name *long_names = NULL;
	char **shown = pmux_calloc(count, sizeof(*shown));
	size_t nr_long = 0;

	for (size_t i = 0; i < count; i++) {
		if (!names[i] || strnlen(names[i], width + 1) <= width)
			continue;
		shown[i] = pmux_name_shorten(names[i], width, NULL);
		*pmux_array_push(long_names, nr_long) = (struct long_name){ names[i], &shown[i] };
	}
	if (nr_long) {
		tell_apart(long_names, nr_long, width);
		/* Where they differ in several places, give them more room, and then all. */
		tell_apart(long_names, nr_long, 2 * width);
		tell_apart(long_names, nr_long, SIZE_MAX);
	}
	free(long_names);
	return shown;
}
