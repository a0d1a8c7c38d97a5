/* SPDX-License-Identifier: GPL-2.0-only */
/* From an event's name and terms to the bits of perf_event_attr, by a PMU's files in sysfs. */
#ifndef PMUX_UNCORE_TERMS_H
#define PMUX_UNCORE_TERMS_H

#include <stdio.h>

#include "events/pmus.h"

#define PMUX_NR_CONFIGS 4	/* config, and config1 to config3 */

/* Where a term's value goes: its lowest bit to the lowest bit of the mask, and so on. */
struct pmux_term_field {
	unsigned int config;
	u64 mask;
};

/* What a count means. */
struct pmux_count_measure {
	double scale;		/* the count times this is in @unit; 0 if there is no factor */
	char unit[32];
	bool snapshot;		/* it is a present level, and not a running total */
};

struct pmux_encoding {
	u64 config[PMUX_NR_CONFIGS];
	struct pmux_count_measure measure;
	char error[1024];
};

/* As pmux_fail(), but the message is left in @encoding. */
#define pmux_encoding_fail(encoding, code, ...) \
	(snprintf((encoding)->error, sizeof((encoding)->error), __VA_ARGS__), -(code))

/* Silent; -ENOENT if the PMU has no such term, or -EPROTO if its file makes no sense. */
int pmux_term_field(struct pmux_pmu *pmu, const char *term, struct pmux_term_field *field);
/* -ERANGE if @value does not fit. */
int pmux_term_set(struct pmux_term_field field, u64 value, u64 config[PMUX_NR_CONFIGS]);
/* The value of @term, or 0 if the PMU has no such term. */
u64 pmux_term_get(struct pmux_pmu *pmu, const char *term, const u64 config[PMUX_NR_CONFIGS]);

/* Silent; -EPROTO if the event's scale is no number. */
int pmux_count_measure_read(const struct pmux_pmu *pmu, const char *event,
			    struct pmux_count_measure *measure);
/*
 * Encode "NAME,TERM=VALUE,TERM", in which the name is optional and a bare term is 1. Silent: the
 * cause of a failure is in @encoding->error. -ENOENT means that this PMU has no such name.
 */
int pmux_terms_encode(struct pmux_pmu *pmu, const char *terms, struct pmux_encoding *encoding);

#endif
