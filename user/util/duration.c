// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

#include "util/duration.h"
#include "util/message.h"
#include "util/text.h"

#define SECONDS_PER_DAY	86400
#define MAX_DAYS	3650

static u64 unit_named(const char *name, u64 bare)
{
	static const struct {
		const char *name;
		u64 ns;
	} units[] = {
		{ "ms", NSEC_PER_MSEC },
		{ "s", NSEC_PER_SEC },
		{ "m", 60 * NSEC_PER_SEC },
		{ "h", 3600 * NSEC_PER_SEC },
		{ "d", SECONDS_PER_DAY * NSEC_PER_SEC },
	};

	for (size_t i = 0; i < ARRAY_SIZE(units); i++)
		if (!strncasecmp(name, units[i].name, strlen(units[i].name)) &&
		    !*pmux_text_skip_blanks(name + strlen(units[i].name)))
			return units[i].ns;
	return *name ? 0 : bare;
}

int pmux_duration_parse(const char *option, const char *text, u64 unit, u64 *ns)
{
	const char *start = pmux_text_skip_blanks(text);
	char *end;
	double value = strtod(start, &end);

	unit = unit_named(pmux_text_skip_blanks(end), unit);
	/* strtod() also takes signs, exponents and "inf". */
	if (!unit || end == start || end != start + strspn(start, "0123456789."))
		return pmux_fail(EINVAL, "%s '%s' is not a length of time, such as 3, 10.5, 250ms, 2m, 1h or 1d",
				 option, text);
	value *= (double)unit;
	if (value > (double)(NSEC_PER_SEC * SECONDS_PER_DAY * MAX_DAYS))
		return pmux_fail(ERANGE, "%s '%s' is too long: the limit is %dd", option, text,
				 MAX_DAYS);
	*ns = llround(value);
	return 0;
}

u64 pmux_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}
