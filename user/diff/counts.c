// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include "diff/counts.h"
#include "util/alloc.h"
#include "util/lines.h"
#include "util/message.h"

#define MOST_BYTES	(64U << 20)

struct result {
	const char *path;
	json_t *root;
	double runs;
};

/* A mean, and its variance or NaN. */
struct figure {
	double value, variance;
};

static int load(struct result *result)
{
	size_t size;
	char *text = pmux_lines_load(result->path, MOST_BYTES, &size);
	json_error_t error = {};

	if (!text)
		return -ENOENT;
	if (size <= MOST_BYTES)
		result->root = json_loads(pmux_lines_start(text), 0, &error);
	free(text);
	if (size > MOST_BYTES)
		return pmux_fail(E2BIG, "'%s' is not a recording, and is past the limit of %u MiB for counts",
				 result->path, MOST_BYTES >> 20);
	if (!result->root)
		return pmux_fail(EINVAL, "'%s' is neither a recording nor the UTF-8 output of one 'pmux stat --json' without -I or -t: line %d: %s",
				 result->path, error.line, error.text);
	if (!json_is_array(json_object_get(result->root, "metrics")))
		return pmux_fail(EINVAL, "'%s' is JSON, but not from 'pmux stat --json'; to compare reports, name their recordings",
				 result->path);
	result->runs = json_number_value(json_object_get(result->root, "runs"));
	return 0;
}

static double number_at(const json_t *object, const char *key)
{
	const json_t *number = json_object_get(object, key);

	return json_is_number(number) ? json_number_value(number) : NAN;
}

static struct figure figure_of(const json_t *object, const char *key, const char *spread_key)
{
	double value = number_at(object, key), error = value * number_at(object, spread_key) / 100;

	return (struct figure){ value, error * error };
}

/* Welch's test, which does not assume that both vary alike. */
static void add_change(struct pmux_changes *changes, const char *name, bool is_metric,
		       const struct result *results, struct figure old, struct figure new)
{
	struct pmux_compared *compared = pmux_array_push(changes->list, changes->count);
	double variance = results[0].runs > 1 && results[1].runs > 1 ? old.variance + new.variance : NAN;

	*compared = (struct pmux_compared){ .name = pmux_strdup(name), .is_metric = is_metric };
	*pmux_array_push(compared->list, compared->count) = (struct pmux_change){
		.old = old.value,
		.new = new.value,
		.variance = variance,
		.freedom = variance > 0 ? variance * variance /
					  (old.variance * old.variance / (results[0].runs - 1) +
					   new.variance * new.variance / (results[1].runs - 1)) :
					  INFINITY,
	};
}

/* NULL, after a warning, if @result has no sound figure of that name. */
static const json_t *find(const struct result *result, const char *list, const char *key,
			  const char *name)
{
	const json_t *each;
	size_t i;

	json_array_foreach(json_object_get(result->root, list), i, each)
		if (!strcasecmp(pmux_json_get(each, "name") ?: "", name) && !isnan(number_at(each, key)) &&
		    strcmp(pmux_json_get(each, "status") ?: "", "disturbed") != 0)
			return each;
	pmux_warn("'%s' has no sound %s for %s, so that is left out", result->path, key, name);
	return NULL;
}

static void compare_lists(const struct result *results, bool metrics, struct pmux_changes *changes)
{
	const char *list = metrics ? "metrics" : "events", *key = metrics ? "value" : "count";

	for (int side = 0; side < 2; side++) {
		const json_t *each, *other;
		size_t i;

		json_array_foreach(json_object_get(results[side].root, list), i, each) {
			const char *name = pmux_json_get(each, "name");

			if (!name || isnan(number_at(each, key)))
				continue;
			other = find(&results[!side], list, key, name);
			if (side && other && strcmp(pmux_json_get(each, "status") ?: "", "disturbed") != 0)
				add_change(changes, name, metrics, results,
					   figure_of(other, key, "spread_percent"),
					   figure_of(each, key, "spread_percent"));
		}
	}
}

int pmux_diff_counts(const char *old_path, const char *new_path, struct pmux_changes *changes)
{
	struct result results[] = { { .path = old_path }, { .path = new_path } };
	int ret = load(&results[0]) ?: load(&results[1]);

	if (!ret) {
		compare_lists(results, false, changes);
		compare_lists(results, true, changes);
	}
	if (!ret && !changes->count)
		ret = pmux_fail(EINVAL, "'%s' and '%s' have no count in common; count both with the same -e",
				old_path, new_path);
	json_decref(results[0].root);
	json_decref(results[1].root);
	return ret;
}
