// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "record/options.h"
#include "util/alloc.h"
#include "util/duration.h"
#include "util/message.h"
#include "util/text.h"

#define DEFAULT_STACK_BYTES	8192

/* Bytes for each unit of a size that ends in @suffix, or 0. */
static u64 unit_of(const char *suffix, size_t page_size)
{
	static const char letters[] = "BKMG";
	const char *letter = strchr(letters, toupper((u8)*suffix));

	if (!*suffix)
		return page_size;
	if (!letter || (suffix[1] && strcasecmp(suffix + 1, "B") && strcasecmp(suffix + 1, "iB")))
		return 0;
	return BIT_ULL(10 * (letter - letters));
}

static int parse_size(const char *text, size_t page_size, u32 *bytes)
{
	char *suffix;
	u64 count = strtoull(text, &suffix, 10), unit = unit_of(suffix, page_size), pages;

	if (!isdigit((u8)*text) || !unit)
		return pmux_fail(EINVAL, "-m '%s' is not a ring size: give pages, such as 128, or a size, such as 4M",
				 text);
	if (count > ARMPMU_X_MAX_RING_BYTES / unit)
		return pmux_fail(EINVAL,
				 "-m '%s' is too large: a ring holds at most %zu pages (1G)",
				 text, ARMPMU_X_MAX_RING_BYTES / page_size);
	pages = count * unit / page_size;
	if (!pages)
		return pmux_fail(EINVAL,
				 "-m '%s' is too small: a ring holds at least 1 page (%zuK)",
				 text, page_size >> 10);
	if (!powerof2(count * unit)) {
		u64 below = BIT_ULL(63 - __builtin_clzll(pages));

		return pmux_fail(EINVAL, "-m '%s' is not a power of two; try %" PRIu64 " or %" PRIu64 " pages",
				 text, below, 2 * below);
	}
	*bytes = count * unit;
	return 0;
}

int pmux_record_opts_ring_sizes(struct pmux_record_opts *opts, const char *text, size_t page_size)
{
	char *copy = pmux_strdup(text), *second = copy;
	const char *first = pmux_text_trim(strsep(&second, ","));
	int ret = 0;

	if (*first || !second)
		ret = parse_size(first, page_size, &opts->ring_bytes);
	if (!ret)
		ret = parse_size(second ? pmux_text_trim(second) : first, page_size,
				 &opts->spe_ring_bytes);
	free(copy);
	return ret;
}

static int parse_stack_size(const char *text, u32 *bytes)
{
	char *suffix;
	u64 count = strtoull(text, &suffix, 10), unit = unit_of(suffix, 1);

	/* 64K is a natural thing to ask for, and only a word more than a record could hold. */
	if (!isdigit((u8)*text) || !unit || !count || count > (UINT16_MAX + 1) / unit)
		return pmux_fail(EINVAL, "--call-graph dwarf takes a size from 8 to %d bytes, such as 16384 or 16K, not '%s'",
				 ARMPMU_X_MAX_STACK_BYTES, text);
	*bytes = MIN(roundup(count * unit, sizeof(u64)), ARMPMU_X_MAX_STACK_BYTES);
	return 0;
}

int pmux_record_opts_call_graph(struct pmux_record_opts *opts, const char *text)
{
	static const char separators[] = ", \t\r\n";
	char *copy = pmux_strdup(text), *rest;
	const char *mode = strtok_r(copy, separators, &rest) ?: "";
	const char *size = strtok_r(NULL, separators, &rest);
	bool dwarf = !strcasecmp(mode, "dwarf");
	int ret = 0;

	opts->call_chains = true;
	opts->stack_bytes = dwarf ? DEFAULT_STACK_BYTES : 0;
	if (dwarf ? !!strtok_r(NULL, separators, &rest) : size || strcasecmp(mode, "fp") != 0)
		ret = pmux_fail(EINVAL, "--call-graph takes fp, dwarf or dwarf,BYTES, not '%s'",
				text);
	else if (size)
		ret = parse_stack_size(size, &opts->stack_bytes);
	free(copy);
	return ret;
}

/* As in perf, "10m" is minutes and "10M" is megabytes. */
static int take_switch_limit(struct pmux_record_opts *opts, const char *word)
{
	static const char units[] = "BKMG";
	char *end;
	double number = strtod(word, &end);
	const char *unit = *end && *end != 'm' ? strchr(units, toupper((u8)*end)) : NULL;

	if (!strcasecmp(word, "signal"))
		return 0;
	if (end != word && *end == 'm' && tolower((u8)end[1]) == 'b')
		unit = strchr(units, 'M');
	if (unit && !strcasecmp(end, "ms"))
		unit = NULL;
	if (end == word || !*end || !(number > 0 && number < 1e9) ||
	    (unit && end[1] && strcasecmp(end + 1, "B") != 0 && strcasecmp(end + 1, "iB") != 0))
		return pmux_fail(EINVAL, "--switch-output takes a size such as 100M, a time such as 30s or 10m, or 'signal', not '%s'",
				 word);
	if (!unit)
		return pmux_duration_parse("--switch-output", word, NSEC_PER_SEC, &opts->switch_time);
	opts->switch_size = (u64)(number * (double)BIT_ULL(10 * (unit - units))) ?: 1;
	return 0;
}

int pmux_record_opts_switch_output(struct pmux_record_opts *opts, const char *text)
{
	char *copy = pmux_strdup(text), *rest = copy;
	const char *word;
	int ret = 0;

	opts->switches_output = true;
	while (!ret && (word = pmux_text_next_word(&rest)))
		ret = take_switch_limit(opts, word);
	free(copy);
	return ret;
}

void pmux_record_opts_free(struct pmux_record_opts *opts)
{
	pmux_array_for_each(trigger, opts->triggers, opts->nr_triggers)
		free(trigger->path);
	free(opts->triggers);
	for (size_t i = 0; i < opts->nr_event_strings; i++)
		free(opts->event_strings[i]);
	free(opts->event_strings);
	free(opts->windows.metrics);
	pmux_target_free(&opts->target);
}
