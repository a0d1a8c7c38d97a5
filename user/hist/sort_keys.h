/* SPDX-License-Identifier: GPL-2.0-only */
/* Sort keys. Each reduces a sample to a 64-bit word, and equal words share a row. */
#ifndef PMUX_HIST_SORT_KEYS_H
#define PMUX_HIST_SORT_KEYS_H

#include "profile/resolve.h"

#define PMUX_NO_VALUE	UINT64_MAX

enum pmux_key_kind {
	PMUX_KEY_NAME,			/* a string that has one copy; NULL is "[unknown]" */
	PMUX_KEY_WORD,			/* the same, but NULL is absent */
	PMUX_KEY_SOURCE,		/* a name, or a code that has none */
	PMUX_KEY_FUNCTION,		/* a struct pmux_sym */
	PMUX_KEY_LOCATION,		/* the map of the address in the word before */
	PMUX_KEY_ID,			/* these three may be PMUX_NO_VALUE */
	PMUX_KEY_ADDRESS,
	PMUX_KEY_FLAG,
};

/* What a key reads. hist/spe_cache.c puts records in one row if they agree in all of it. */
#define PMUX_KEY_OF_TASK	(1U << 0)	/* the sample's task or map */
#define PMUX_KEY_OF_CODE	(1U << 1)	/* its dso and offset, which differ by frame */
#define PMUX_KEY_OF_BRANCH	(1U << 2)	/* a branch; it makes the report one of branches */
#define PMUX_KEY_OF_THREAD	(1U << 3)	/* its pid or tid */
#define PMUX_KEY_OF_CPU		(1U << 4)
#define PMUX_KEY_OF_OPERATION	(1U << 5)	/* hw.op, hw.source or hw.has */
#define PMUX_KEY_OF_EVENTS	(1U << 6)	/* bits 0 to 23 of hw.events */
#define PMUX_KEY_OF_COMM	(1U << 7)
#define PMUX_KEY_OF_OTHER	(1U << 8)	/* anything else, such as an address or a latency */

struct pmux_key {
	const char *name, *alias;
	const char *title;
	enum pmux_key_kind kind;
	unsigned int flags;
	u64 (*word)(struct pmux_resolver *resolver, const struct pmux_sample *sample);
	/* An address or a field means nothing without this second key, which comes with it. */
	const struct pmux_key *companion;
};

/* The keys that a user can name; the last has no name. */
extern const struct pmux_key pmux_keys[];

/* The variant of @key to use when each row is of one process. */
const struct pmux_key *pmux_key_within_process(const struct pmux_key *key);

/* Is this word of a PMUX_KEY_SOURCE a data-source code, and not a pointer to its name? */
static inline bool pmux_is_unnamed_source(u64 word)
{
	return word <= UINT16_MAX;
}

#endif
