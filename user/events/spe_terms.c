// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "events/spe_terms.h"
#include "spe/sources.h"
#include "util/alloc.h"
#include "util/message.h"
#include "util/suggest.h"
#include "util/text.h"

#define MAX_LATENCY	0xffff
#define NAME_SIZE	64

enum kind { FLAG, TYPE, TYPE_MASK, LATENCY, PERIOD, EVENTS, INV_EVENTS, SOURCES, INV_SOURCES };

static const struct term {
	const char *name, *short_name;
	enum kind kind;
	u32 bit;
} known_terms[] = {
	{ "ts_enable", "ts", FLAG, ARMPMU_X_SPE_TIMESTAMPS },
	{ "pa_enable", "pa", FLAG, ARMPMU_X_SPE_PHYSICAL_ADDRESS },
	{ "pct_enable", "pct", FLAG, ARMPMU_X_SPE_PHYSICAL_TIME },
	{ "jitter", NULL, FLAG, ARMPMU_X_SPE_JITTER },
	{ "discard", NULL, FLAG, ARMPMU_X_SPE_DISCARD },
	{ "branch_filter", "b", TYPE, ARMPMU_X_SPE_TYPE_BRANCH },
	{ "load_filter", "ld", TYPE, ARMPMU_X_SPE_TYPE_LOAD },
	{ "store_filter", "st", TYPE, ARMPMU_X_SPE_TYPE_STORE },
	{ "float_filter", NULL, TYPE, ARMPMU_X_SPE_TYPE_FLOAT },
	{ "simd_filter", NULL, TYPE, ARMPMU_X_SPE_TYPE_SIMD },
	{ "branch_filter_mask", NULL, TYPE_MASK, ARMPMU_X_SPE_TYPE_BRANCH },
	{ "load_filter_mask", NULL, TYPE_MASK, ARMPMU_X_SPE_TYPE_LOAD },
	{ "store_filter_mask", NULL, TYPE_MASK, ARMPMU_X_SPE_TYPE_STORE },
	{ "float_filter_mask", NULL, TYPE_MASK, ARMPMU_X_SPE_TYPE_FLOAT },
	{ "simd_filter_mask", NULL, TYPE_MASK, ARMPMU_X_SPE_TYPE_SIMD },
	{ "min_latency", "min", LATENCY, 0 },
	{ "period", NULL, PERIOD, 0 },
	{ "event_filter", NULL, EVENTS, 0 },
	{ "inv_event_filter", NULL, INV_EVENTS, 0 },
	{ "data_src_filter", NULL, SOURCES, 0 },
	{ "inv_data_src_filter", NULL, INV_SOURCES, 0 },
};

/* Names for the bits of a mask. A bit's first name is its usual one. */
struct bit_name {
	char name[NAME_SIZE];
	unsigned int bit;
};

struct bit_names {
	const char *what;
	const struct bit_name *names;
	size_t count;
};

static const struct bit_name event_names[] = {
	{ "retired", 1 }, { "l1d_access", 2 }, { "l1d_refill", 3 }, { "l1d_miss", 3 },
	{ "tlb_access", 4 }, { "tlb_walk", 5 }, { "tlb_refill", 5 }, { "tlb_miss", 5 },
	{ "not_taken", 6 }, { "mispredict", 7 }, { "mispred", 7 }, { "llc_access", 8 },
	{ "llc_miss", 9 }, { "llc_refill", 9 }, { "remote", 10 }, { "remote_access", 10 },
	{ "misaligned", 11 }, { "transactional", 16 }, { "partial_predicate", 17 },
	{ "empty_predicate", 18 }, { "l2d_access", 19 }, { "l2d_miss", 20 },
	{ "data_modified", 21 }, { "recently_fetched", 22 }, { "snooped", 23 },
	{ "streaming_sve", 24 }, { "smcu", 25 },
};

const char *pmux_spe_filter_event_name(unsigned int bit)
{
	for (size_t i = 0; i < ARRAY_SIZE(event_names); i++)
		if (event_names[i].bit == bit)
			return event_names[i].name;
	return NULL;
}

/* "L1 data cache", "L1-data-cache" and "l1_data_cache" all become the last. */
static void make_name(const char *text, char name[NAME_SIZE])
{
	size_t size = 0;

	for (; *text && size < NAME_SIZE - 1; text++)
		if (!strchr(" ,-_", *text))
			name[size++] = (char)tolower((u8)*text);
		else if (size && name[size - 1] != '_')
			name[size++] = '_';
	name[size] = '\0';
}

static int unknown_bit(const char *term, const char *word, const struct bit_names *names)
{
	char *list = pmux_strdup(names->count ? "" : " none on this core");

	for (size_t i = 0; i < names->count; i++) {
		char *longer;

		if (i && names->names[i].bit == names->names[i - 1].bit)
			continue;
		longer = pmux_format("%s %s", list, names->names[i].name);
		free(list);
		list = longer;
	}
	pmux_error("%s: '%s' is neither a mask nor the name of %s\nNames, to join with '+':%s",
		   term,
		   word, names->what, list);
	free(list);
	return -EINVAL;
}

static u64 bit_named(const char *word, const struct bit_names *names)
{
	char name[NAME_SIZE];

	make_name(word, name);
	for (size_t i = 0; i < names->count; i++)
		if (!strcmp(name, names->names[i].name))
			return BIT_ULL(names->names[i].bit);
	return 0;
}

static int parse_mask(const char *term, char *value, const struct bit_names *names, u64 *mask)
{
	*mask = 0;
	while (value) {
		const char *word = pmux_text_trim(strsep(&value, "+|"));
		u64 bits = bit_named(word, names);

		if (!bits && pmux_parse_u64(word, &bits))
			return unknown_bit(term, word, names);
		*mask |= bits;
	}
	return 0;
}

static int parse_events(const char *term, char *value, __u64 *filter)
{
	const struct bit_names names = { "an event", event_names, ARRAY_SIZE(event_names) };
	u64 mask;
	int ret = parse_mask(term, value, &names, &mask);

	*filter |= mask;
	return ret;
}

static int parse_sources(const struct term *term, char *value, u64 midr, __u64 *dropped)
{
	const struct pmux_spe_sources *sources = pmux_spe_sources_for(midr, NULL);
	struct bit_name *list = NULL;
	size_t count = 0;
	u64 mask;
	int ret;

	for (size_t i = 0; sources && i < sources->count; i++) {
		const struct pmux_spe_source *source = &sources->list[i];
		unsigned int bit = source->code % 64;

		*pmux_array_push(list, count) = (struct bit_name){ .bit = bit };
		make_name(source->name, list[count - 1].name);
		if (!strcmp(list[count - 1].name, "l1_data_cache"))
			*pmux_array_push(list, count) = (struct bit_name){ "l1d", bit };
		else if (!strcmp(list[count - 1].name, "l2_cache"))
			*pmux_array_push(list, count) = (struct bit_name){ "l2", bit };
	}
	ret = parse_mask(term->name, value, &(struct bit_names){ "a data source", list, count },
			 &mask);
	*dropped |= term->kind == SOURCES && mask ? ~mask : mask;
	free(list);
	return ret;
}

static int parse_number(const char *term, const char *value, u64 least, u64 most, u64 *number)
{
	if (!pmux_parse_u64(value, number) && *number >= least && *number <= most)
		return 0;
	if (most == 1)
		return pmux_fail(EINVAL, "%s takes 0 or 1, not '%s'", term, value);
	return pmux_fail(EINVAL, "%s takes a number from %" PRIu64 " to %" PRIu64 ", not '%s'",
			 term,
			 least, most, value);
}

static int parse_switch(const struct term *term, const char *value, __u32 *bits)
{
	u64 on;
	int ret = parse_number(term->name, value, 0, 1, &on);

	if (!ret)
		*bits = on ? *bits | term->bit : *bits & ~term->bit;
	return ret;
}

static int apply(const struct term *term, char *value, u64 midr, struct pmux_spe_terms *terms)
{
	struct armpmu_x_spe_config *config = &terms->config;
	u64 latency = 0;
	int ret;

	switch (term->kind) {
	case FLAG:
		terms->given_flags |= term->bit;
		return parse_switch(term, value, &config->flags);
	case TYPE:
		return parse_switch(term, value, &config->types);
	case TYPE_MASK:
		return parse_switch(term, value, &config->type_masks);
	case LATENCY:
		ret = parse_number(term->name, value, 0, MAX_LATENCY, &latency);
		config->min_latency = latency;
		return ret;
	case PERIOD:
		return parse_number(term->name, value, 1, UINT32_MAX, &terms->period);
	case EVENTS:
		return parse_events(term->name, value, &config->event_filter);
	case INV_EVENTS:
		return parse_events(term->name, value, &config->inv_event_filter);
	default:
		return parse_sources(term, value, midr, &config->inv_source_filter);
	}
}

static int parse_term(char *value, u64 midr, struct pmux_spe_terms *terms)
{
	const char *name = pmux_text_trim(strsep(&value, "="));
	struct pmux_suggest suggest = { .typed = name };
	char one[] = "1";

	if (!*name && !value)
		return 0;
	for (const struct term *term = known_terms; term < known_terms + ARRAY_SIZE(known_terms);
	     term++) {
		if (!strcasecmp(name, term->name) ||
		    (term->short_name && !strcasecmp(name, term->short_name)))
			return apply(term, value ? pmux_text_trim(value) : one, midr, terms);
		pmux_suggest_offer(&suggest, term->name);
	}
	return pmux_fail(EINVAL, "'%s' is not a term of arm_spe.%s\n'pmux record --help' lists them.",
			 name, pmux_suggest_text(&suggest));
}

static int check_contradiction(const struct armpmu_x_spe_config *config)
{
	u64 both = config->event_filter & config->inv_event_filter;
	unsigned int bit;

	if (!both)
		return 0;
	bit = __builtin_ctzll(both);
	return pmux_fail(EINVAL, "bit %u (%s) is in both event_filter and inv_event_filter; no record could pass",
			 bit, pmux_spe_filter_event_name(bit) ?: "no name");
}

int pmux_spe_terms_parse(const char *text, u64 midr, struct pmux_spe_terms *terms)
{
	char *copy = pmux_strdup(text), *rest = copy;
	int ret = 0;

	*terms = (struct pmux_spe_terms){};
	while (rest && !ret)
		ret = parse_term(strsep(&rest, ","), midr, terms);
	free(copy);
	return ret ?: check_contradiction(&terms->config);
}
