// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "events/names.h"
#include "uncore/terms.h"
#include "util/alloc.h"
#include "util/buffer.h"
#include "util/text.h"

struct term {
	const char *key;
	const char *value;	/* NULL if it is bare */
};

struct terms {
	char *text;
	struct term *list;
	size_t count;
};

static const char * const config_names[PMUX_NR_CONFIGS] = {
	"config", "config1", "config2", "config3",
};

static int config_index(const char *name)
{
	for (int i = 0; i < PMUX_NR_CONFIGS; i++)
		if (!strcasecmp(name, config_names[i]))
			return i;
	return -ENOENT;
}

/* "config2:3-8", or with several ranges, "config:0-7,32-35". */
static int parse_format(char *text, struct pmux_term_field *field)
{
	int config = config_index(strsep(&text, ":"));

	if (config < 0 || !text)
		return -EPROTO;
	*field = (struct pmux_term_field){ .config = config };
	while (text) {
		char *last = strsep(&text, ",");
		const char *first = strsep(&last, "-");
		u64 low, high;

		if (pmux_parse_u64(first, &low) || pmux_parse_u64(last ?: first, &high) ||
		    low > high || high > 63)
			return -EPROTO;
		field->mask |= GENMASK_ULL(high, low);
	}
	return 0;
}

int pmux_term_field(struct pmux_pmu *pmu, const char *term, struct pmux_term_field *field)
{
	const char *file = pmux_pmu_names_find(pmux_pmu_terms(pmu), term);
	char *text;
	int ret;

	if (!file) {
		ret = config_index(term);
		*field = (struct pmux_term_field){ MAX(ret, 0), UINT64_MAX };
		return MIN(ret, 0);
	}
	text = pmux_pmu_read(pmu, "format/%s", file);
	ret = text ? parse_format(text, field) : -EPROTO;
	free(text);
	return ret;
}

int pmux_term_set(struct pmux_term_field field, u64 value, u64 config[PMUX_NR_CONFIGS])
{
	config[field.config] &= ~field.mask;
	for (u64 left = field.mask; left; left &= left - 1, value >>= 1)
		if (value & 1)
			config[field.config] |= left & -left;
	return value ? -ERANGE : 0;
}

u64 pmux_term_get(struct pmux_pmu *pmu, const char *term, const u64 config[PMUX_NR_CONFIGS])
{
	struct pmux_term_field field;
	u64 value = 0, bit = 1;

	if (pmux_term_field(pmu, term, &field))
		return 0;
	for (u64 left = field.mask; left; left &= left - 1, bit <<= 1)
		if (config[field.config] & left & -left)
			value |= bit;
	return value;
}

int pmux_count_measure_read(const struct pmux_pmu *pmu, const char *event,
			    struct pmux_count_measure *measure)
{
	char *scale = pmux_pmu_read(pmu, "events/%s.scale", event), *end = NULL;
	char *unit = pmux_pmu_read(pmu, "events/%s.unit", event);
	char *snapshot = pmux_pmu_read(pmu, "events/%s.snapshot", event);
	double factor = scale ? strtod(scale, &end) : 1;
	bool valid = isfinite(factor) && factor > 0 && (!end || !*end);

	*measure = (struct pmux_count_measure){
		.scale = valid && factor != 1 ? factor : 0,
		.snapshot = snapshot && strcmp(snapshot, "0") != 0,
	};
	snprintf(measure->unit, sizeof(measure->unit), "%s", unit ?: "");
	free(snapshot);
	free(unit);
	free(scale);
	return valid ? 0 : -EPROTO;
}

static struct terms split_terms(const char *text)
{
	struct terms terms = { .text = pmux_strdup(text) };

	for (char *rest = terms.text; rest;) {
		char *value = strsep(&rest, ",");
		const char *key = pmux_text_trim(strsep(&value, "="));

		if (*key || value)
			*pmux_array_push(terms.list, terms.count) =
				(struct term){ key, value ? pmux_text_trim(value) : NULL };
	}
	return terms;
}

static void free_terms(struct terms *terms)
{
	free(terms->list);
	free(terms->text);
}

static const struct term *find_term(const struct terms *terms, const char *key)
{
	pmux_array_for_each(term, terms->list, terms->count)
		if (!strcasecmp(term->key, key))
			return term;
	return NULL;
}

static int no_such_name(struct pmux_pmu *pmu, const struct term *term,
			struct pmux_encoding *encoding)
{
	const struct pmux_pmu_names *events = pmux_pmu_events(pmu), *terms = pmux_pmu_terms(pmu);
	struct pmux_suggest suggest = { .typed = term->key };

	for (size_t i = 0; !term->value && i < events->count; i++)
		pmux_suggest_offer(&suggest, events->names[i]);
	for (size_t i = 0; i < terms->count; i++)
		pmux_suggest_offer(&suggest, terms->names[i]);
	return pmux_encoding_fail(encoding, ENOENT,
		"%s has no %s '%.64s'.%s 'pmux list %s' shows them all.",
		pmu->name, term->value ? "term" : "event", term->key,
		pmux_suggest_text(&suggest), pmu->name);
}

static int apply_term(struct pmux_pmu *pmu, const struct term *term, struct pmux_encoding *encoding)
{
	struct pmux_term_field field;
	int ret = pmux_term_field(pmu, term->key, &field);
	u64 value = 1;

	/* perf's rHEX is the whole of config. */
	if (ret == -ENOENT && !term->value && !pmux_event_raw_number(term->key, &value))
		ret = pmux_term_field(pmu, "config", &field);
	if (ret == -ENOENT)
		return no_such_name(pmu, term, encoding);
	if (ret)
		return pmux_encoding_fail(encoding, EPROTO,
			"cannot understand " PMUX_PMU_DIRECTORY "/%s/format/%s",
			pmu->name, term->key);
	if ((term->value && pmux_parse_u64(term->value, &value)) ||
	    pmux_term_set(field, value, encoding->config))
		return pmux_encoding_fail(encoding, ERANGE,
			"%s takes a number from 0 to %#" PRIx64 ", not '%.64s'",
			term->key, UINT64_MAX >> (64 - __builtin_popcountll(field.mask)),
			term->value ?: term->key);
	return 0;
}

/* In an event's file, "TERM=?" leaves the value to the user. */
static int apply_event(struct pmux_pmu *pmu, const char *name, const struct terms *typed,
		       struct pmux_encoding *encoding)
{
	char *text = pmux_pmu_read(pmu, "events/%s", name);
	struct terms terms = split_terms(text ?: "");
	struct pmux_buffer missing = {};
	int ret = terms.count ? pmux_count_measure_read(pmu, name, &encoding->measure) : -EPROTO;

	for (size_t i = 0; !ret && i < terms.count; i++) {
		const struct term *term = &terms.list[i];

		if (!term->value || strcmp(term->value, "?") != 0) {
			ret = apply_term(pmu, term, encoding);
		} else if (!find_term(typed, term->key)) {
			pmux_buffer_putc(&missing, ',');
			pmux_buffer_puts(&missing, term->key);
			pmux_buffer_puts(&missing, "=N");
		}
	}
	if (ret)
		ret = pmux_encoding_fail(encoding, EPROTO,
			"cannot understand " PMUX_PMU_DIRECTORY "/%s/events/%s, or its scale",
			pmu->name, name);
	else if (missing.length)
		ret = pmux_encoding_fail(encoding, EINVAL,
			"%s needs more values: add %.*s", name,
			(int)missing.length, missing.data);
	free(missing.data);
	free_terms(&terms);
	free(text);
	return ret;
}

static const char *event_named(struct pmux_pmu *pmu, const struct term *term)
{
	if (term->value || pmux_pmu_names_find(pmux_pmu_terms(pmu), term->key))
		return NULL;
	return pmux_pmu_names_find(pmux_pmu_events(pmu), term->key);
}

/* The named event goes first, so that typed terms override its own. */
static int apply_typed(struct pmux_pmu *pmu, const struct terms *typed,
		       struct pmux_encoding *encoding)
{
	const char *event = NULL;
	int ret = 0;

	if (!typed->count)
		return pmux_encoding_fail(encoding, EINVAL,
			"name an event between the slashes; 'pmux list %s' shows them",
			pmu->name);
	pmux_array_for_each(term, typed->list, typed->count) {
		const char *name = event_named(pmu, term);

		if (find_term(typed, term->key) != term)
			return pmux_encoding_fail(encoding, EINVAL,
				"it has '%.64s' twice", term->key);
		if (name && event)
			return pmux_encoding_fail(encoding, EINVAL,
				"it names two events; give each its own slashes");
		event = name ?: event;
	}
	if (event)
		ret = apply_event(pmu, event, typed, encoding);
	for (size_t i = 0; !ret && i < typed->count; i++)
		if (!event_named(pmu, &typed->list[i]))
			ret = apply_term(pmu, &typed->list[i], encoding);
	return ret;
}

int pmux_terms_encode(struct pmux_pmu *pmu, const char *terms, struct pmux_encoding *encoding)
{
	struct terms typed = split_terms(terms);
	int ret;

	*encoding = (struct pmux_encoding){};
	ret = apply_typed(pmu, &typed, encoding);
	free_terms(&typed);
	return ret;
}
