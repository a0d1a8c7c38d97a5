/* SPDX-License-Identifier: GPL-2.0-only */
/* The verdict on an event number, from how it behaved in the workloads. */
#ifndef PMUX_DISCOVER_VERDICT_H
#define PMUX_DISCOVER_VERDICT_H

#include "discover/meanings.h"
#include "output/json.h"

enum pmux_verdict {
	PMUX_AS_NAMED,
	PMUX_PLAUSIBLE,		/* within the wide bounds that are all that its name gives */
	PMUX_MISCOUNTS,		/* what its name says, times a factor */
	PMUX_NOT_AS_NAMED,
	PMUX_DEAD,		/* declared, and caused by a workload, yet it does not count */
	PMUX_RESPONDS,		/* it has no name, or no workload has an answer for its name */
	PMUX_RARE,		/* it counted, but less than noise */
	PMUX_NEVER,
	PMUX_UNTRIED,
	PMUX_VERDICTS
};

/* An event that a number behaves as. */
struct pmux_likeness {
	const struct pmux_meaning *meaning;
	struct pmux_fit fit;
};

struct pmux_finding {
	u16 code;
	const char *name;			/* or NULL */
	bool declared;				/* by PMCEID, or by the table of a known core */
	bool by_hand;				/* PMCEID denies it, so no session can count it */
	char *untried;				/* why, or NULL */
	struct pmux_behaviour *behaviour;	/* NULL if it stayed at 0 */

	/* From pmux_finding_judge(). */
	enum pmux_verdict verdict;
	struct pmux_fit own;			/* to its name's meaning, if that is known */
	struct pmux_likeness *likenesses;	/* the closest first; all have one scale */
	size_t nr_likenesses;
};

void pmux_finding_judge(struct pmux_finding *finding, const struct pmux_workloads *workloads,
			unsigned int slots);
/* The verdict's grounds, in a sentence without its full stop. A new string. */
char *pmux_finding_detail(const struct pmux_finding *finding, const struct pmux_workloads *workloads);
json_t *pmux_finding_json(const struct pmux_finding *finding, const struct pmux_workloads *workloads);
void pmux_finding_free(struct pmux_finding *finding);

/* "as-named" and so on. */
const char *pmux_verdict_name(enum pmux_verdict verdict);
/* The whole number, or the inverse of one, that @scale is near to; or else 0. */
double pmux_whole_scale(double scale);

#endif
