// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "events/names.h"
#include "events/uncore_names.h"
#include "uncore/spelling.h"
#include "uncore/units.h"
#include "util/alloc.h"
#include "util/buffer.h"
#include "util/text.h"

/* WindowsPerf's classes of event. */
static const struct class {
	const char *name;
	enum pmux_uncore_unit unit;
	const struct pmux_uncore_names *events;
	const char *terms;	/* to go with a number */
} classes[] = {
	{ "dsu", PMUX_UNCORE_DSU, &pmux_dsu_names, "" },
	{ "dmc_clk", PMUX_UNCORE_DMC620, &pmux_dmc_clk_names, ",clkdiv2=0" },
	{ "dmc_clkdiv2", PMUX_UNCORE_DMC620, &pmux_dmc_clkdiv2_names, ",clkdiv2=1" },
};

static char *terms_in_class(const struct class *class, const char *event)
{
	const struct pmux_uncore_name *known = pmux_uncore_name_find(class->events, event);
	u64 number = known ? known->number : 0;

	if (known ? known->unlisted :
		    !pmux_parse_u64(event, &number) || !pmux_event_raw_number(event, &number))
		return pmux_format("event=%#" PRIx64 "%s", number, class->terms);
	/* WindowsPerf misspells this one. */
	if (!strcasecmp(event, "upload_stal"))
		event = "upload_stall";
	return pmux_format("%s%s", class->events->prefix, known ? known->name : event);
}

static int parse_class(const char *name, const char *event, struct pmux_spelling *spelling,
		       struct pmux_encoding *encoding)
{
	pmux_array_for_each(class, classes, ARRAY_SIZE(classes)) {
		if (!*event || strcasecmp(class->name, name) != 0)
			continue;
		spelling->pmu = pmux_strdup(pmux_uncore_unit_family(class->unit));
		spelling->terms = terms_in_class(class, event);
		return 0;
	}
	return pmux_encoding_fail(encoding, EINVAL,
				  "write /dsu/EVENT, /dmc_clk/EVENT or /dmc_clkdiv2/EVENT, or else PMU/EVENT/");
}

/* If @term is "@key=VALUE", keep the value. */
static bool take_term(const char *term, const char *key, char **value)
{
	const char *rest;

	if (*value || strncasecmp(term, key, strlen(key)))
		return false;
	rest = pmux_text_skip_blanks(term + strlen(key));
	if (*rest != '=' || !*pmux_text_skip_blanks(rest + 1))
		return false;
	*value = pmux_strdup(pmux_text_skip_blanks(rest + 1));
	return true;
}

static void parse_terms(char *terms, struct pmux_spelling *spelling)
{
	struct pmux_buffer kept = {};

	while (terms) {
		const char *term = pmux_text_trim(strsep(&terms, ","));

		if (take_term(term, "name", &spelling->name) ||
		    take_term(term, "ports", &spelling->ports))
			continue;
		pmux_buffer_puts(&kept, kept.length ? "," : "");
		pmux_buffer_puts(&kept, term);
	}
	pmux_buffer_putc(&kept, '\0');
	spelling->terms = kept.data;
}

static int refuse_modifiers(struct pmux_encoding *encoding)
{
	return pmux_encoding_fail(encoding, EINVAL, PMUX_UNCORE_HAS_NO_LEVELS);
}

static int parse_copy(char *rest, struct pmux_spelling *spelling, struct pmux_encoding *encoding)
{
	char *first = pmux_text_trim(strsep(&rest, "/"));
	char *second = rest ? pmux_text_trim(strsep(&rest, "/")) : NULL;

	if (!second) {
		spelling->terms = pmux_strdup(first);
		return strchr(first, ':') ? refuse_modifiers(encoding) : 0;
	}
	if (!*first) {
		const char *event = rest ? pmux_text_trim(strsep(&rest, "/")) : "";

		if (strchr(event, ':') || (rest && *rest))
			return refuse_modifiers(encoding);
		return parse_class(second, event, spelling, encoding);
	}
	if (!rest)
		return pmux_encoding_fail(encoding, EINVAL, "it lacks its closing '/'");
	spelling->pmu = pmux_strdup(first);
	parse_terms(second, spelling);
	return *rest ? refuse_modifiers(encoding) : 0;
}

int pmux_spelling_parse(const char *text, struct pmux_spelling *spelling,
			struct pmux_encoding *encoding)
{
	char *copy = pmux_strdup(text);
	int ret;

	*spelling = (struct pmux_spelling){};
	ret = parse_copy(copy, spelling, encoding);
	free(copy);
	return ret;
}

void pmux_spelling_free(struct pmux_spelling *spelling)
{
	free(spelling->pmu);
	free(spelling->terms);
	free(spelling->name);
	free(spelling->ports);
}

static bool matches(const char *typed, const char *name)
{
	size_t family = pmux_pmu_family_length(name);

	return !fnmatch(typed, name, FNM_CASEFOLD) ||
	       (strlen(typed) == family && !strncasecmp(typed, name, family));
}

bool pmux_spelling_covers(const struct pmux_spelling *spelling, const struct pmux_pmu *pmu)
{
	const char *typed = spelling->pmu, *name = pmu->linux_name;

	return matches(typed, pmu->name) || matches(typed, name) ||
	       (!strncmp(name, "arm_", strlen("arm_")) && matches(typed, name + strlen("arm_")));
}
