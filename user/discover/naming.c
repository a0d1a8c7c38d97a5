// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "discover/naming.h"
#include "util/alloc.h"

struct naming {
	const struct pmux_finding *findings;
	size_t count;
	const struct pmux_workloads *workloads;
	const struct pmux_core *core;
	bool renumbered;
	json_t *events;
	bool *named;			/* for each finding */
};

/* Does it surely count something other than its name says? */
static bool counts_another(const struct pmux_finding *finding)
{
	return finding->verdict == PMUX_NOT_AS_NAMED && finding->nr_likenesses &&
	       !pmux_meaning_is_loose(finding->likenesses->meaning);
}

bool pmux_findings_are_renumbered(const struct pmux_finding *findings, size_t count)
{
	size_t right = 0, wrong = 0;

	pmux_array_for_each(finding, findings, count) {
		right += finding->verdict == PMUX_AS_NAMED;
		wrong += counts_another(finding);
	}
	return wrong > right && wrong > 2;
}

static void give_name(struct naming *naming, const char *name, const struct pmux_finding *finding)
{
	const struct pmux_event_info *info = pmux_core_event(naming->core, name);
	char *detail = pmux_finding_detail(finding, naming->workloads);

	json_object_set_new(naming->events, name, json_pack("{s:o s:o}",
		"code", pmux_json_address(finding->code),
		"description", json_sprintf("%s%sInferred: %s", info ? info->summary : "",
					    info ? ". " : "", detail)));
	naming->named[finding - naming->findings] = true;
	free(detail);
}

static void withdraw_name(struct naming *naming, const struct pmux_event_info *info)
{
	json_object_set_new(naming->events, info->name, json_pack("{s:o s:b s:s}",
		"code", pmux_json_address(info->code), "unsupported", true,
		"description", "Inferred: no event number was found to count this"));
}

static bool may_take_another_name(const struct naming *naming, const struct pmux_finding *finding)
{
	return !finding->by_hand && (naming->renumbered || !finding->name || counts_another(finding));
}

/*
 * The least is the best. A part of the stalls keeps within the same bounds as all of them, so there the
 * largest count wins. So would cycles, but they are closer to another meaning.
 */
static double rank(const struct naming *naming, const struct pmux_finding *finding,
		   const struct pmux_likeness *likeness)
{
	double sum = 0;

	if (!pmux_meaning_is_loose(likeness->meaning) || likeness != finding->likenesses)
		return likeness->fit.distance;
	for (size_t i = 0; i < naming->workloads->count; i++)
		sum += finding->behaviour->rates[i].value;
	return -sum;
}

static const struct pmux_finding *closest_to(const struct naming *naming,
					     const struct pmux_meaning *meaning)
{
	const struct pmux_finding *best = NULL;
	double least = 0;

	/* An unknown rate, or wide bounds on a core that is otherwise in order, are no grounds. */
	if (!meaning || meaning->rigour == PMUX_PROPORTIONAL ||
	    (pmux_meaning_is_loose(meaning) && !naming->renumbered))
		return NULL;
	pmux_array_for_each(finding, naming->findings, naming->count) {
		pmux_array_for_each(likeness, finding->likenesses, finding->nr_likenesses) {
			if (likeness->meaning != meaning || likeness->fit.scale != 1 ||
			    !may_take_another_name(naming, finding) ||
			    (best && rank(naming, finding, likeness) >= least))
				continue;
			best = finding;
			least = rank(naming, finding, likeness);
		}
	}
	return best;
}

static bool is_disproved(const struct pmux_finding *finding)
{
	return finding->verdict == PMUX_DEAD || counts_another(finding) ||
	       (finding->verdict == PMUX_MISCOUNTS && pmux_whole_scale(finding->own.scale));
}

static void place_name(struct naming *naming, const struct pmux_event_info *info)
{
	const struct pmux_meaning *meaning = pmux_meaning_of(info->name);
	const struct pmux_finding *own = NULL, *other = closest_to(naming, meaning);
	bool counts, sound;

	pmux_array_for_each(finding, naming->findings, naming->count)
		if (finding->code == info->code)
			own = finding;
	counts = own && own->behaviour && own->verdict != PMUX_RARE && own->verdict != PMUX_DEAD;
	/* The cycle counter is a counter of its own, which no numbering changes. */
	sound = counts && (own->verdict == PMUX_AS_NAMED ||
			   (own->verdict == PMUX_PLAUSIBLE && !strcmp(info->name, "cpu_cycles")) ||
			   (!naming->renumbered && !is_disproved(own)));

	if (sound && !own->by_hand)
		give_name(naming, info->name, own);
	else if (other && (own || naming->renumbered))
		give_name(naming, info->name, other);
	else if ((own && is_disproved(own)) || (naming->renumbered && (counts || meaning)))
		withdraw_name(naming, info);
}

/* A number that counts, and has no name yet, is called "vfp_spec_x2" or "event_00e1". */
static void make_up_name(struct naming *naming, const struct pmux_finding *finding)
{
	const struct pmux_likeness *like = finding->nr_likenesses ? finding->likenesses : NULL;
	char *name = NULL;

	if (finding->verdict == PMUX_AS_NAMED)
		name = pmux_strdup(finding->name);
	else if (finding->verdict == PMUX_MISCOUNTS)
		name = pmux_format("%s_x%.2g", finding->name, finding->own.scale);
	else if (like && like->fit.scale != 1 && !pmux_meaning_is_loose(like->meaning))
		name = pmux_format("%.*s_x%.2g", (int)strcspn(like->meaning->names, " "),
				   like->meaning->names, pmux_whole_scale(like->fit.scale));
	if (!name || json_object_get(naming->events, name)) {
		free(name);
		name = pmux_format("event_%04x", finding->code);
	}
	give_name(naming, name, finding);
	free(name);
}

json_t *pmux_findings_name(const struct pmux_finding *findings, size_t count,
			   const struct pmux_workloads *workloads, const struct pmux_core *core)
{
	struct naming naming = {
		.findings = findings, .count = count, .workloads = workloads, .core = core,
		.renumbered = pmux_findings_are_renumbered(findings, count),
		.events = json_object(), .named = pmux_calloc(count + 1, sizeof(bool)),
	};

	pmux_array_for_each(info, core->events, core->nr_events)
		place_name(&naming, info);
	for (size_t i = 0; i < count; i++)
		if (!naming.named[i] && !findings[i].by_hand && findings[i].verdict <= PMUX_RESPONDS &&
		    findings[i].verdict != PMUX_DEAD)
			make_up_name(&naming, &findings[i]);
	free(naming.named);
	return naming.events;
}
