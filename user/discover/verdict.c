// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "discover/verdict.h"
#include "discover/words.h"
#include "events/core.h"
#include "util/alloc.h"

#define WHOLE_WITHIN	0.04
#define UNSTEADY	0.2	/* no two of the three runs are nearer than this */
#define MOST_FACTOR	4	/* by which a number may differ from what it behaves as */
#define NAMES_SHOWN	4

/* Of the meanings that fit a number, only those of the best kind are kept. */
enum kind_of_fit { FITS_AS_IT_IS, FITS_SCALED, FITS_LOOSELY, FITS_NOT };

const char *pmux_verdict_name(enum pmux_verdict verdict)
{
	static const char *const names[PMUX_VERDICTS] = {
		"as-named", "plausible", "miscounts", "not-as-named", "dead", "responds", "rare",
		"never", "untried",
	};

	return names[verdict];
}

double pmux_whole_scale(double scale)
{
	double whole = scale >= 1 ? round(scale) : 1 / round(1 / scale);

	return fabs(scale / whole - 1) <= WHOLE_WITHIN ? whole : 0;
}

static enum kind_of_fit kind_of(const struct pmux_likeness *likeness)
{
	double whole = pmux_whole_scale(likeness->fit.scale);

	if (!likeness->fit.fits)
		return FITS_NOT;
	if (pmux_meaning_is_loose(likeness->meaning))
		return FITS_LOOSELY;
	if (likeness->fit.scale == 1)
		return FITS_AS_IT_IS;
	/* With any factor allowed, much would fit by chance. */
	return whole >= 1.0 / MOST_FACTOR && whole <= MOST_FACTOR ? FITS_SCALED : FITS_NOT;
}

static int compare_likenesses(const void *first, const void *second)
{
	const struct pmux_likeness *a = first, *b = second;

	if (kind_of(a) != kind_of(b))
		return kind_of(a) < kind_of(b) ? -1 : 1;
	if (a->fit.distance != b->fit.distance)
		return a->fit.distance < b->fit.distance ? -1 : 1;
	return a->meaning < b->meaning ? -1 : 1;
}

static void find_likenesses(struct pmux_finding *finding, const struct pmux_workloads *workloads,
			    unsigned int slots)
{
	struct pmux_likeness *all = NULL;
	size_t count = 0, kept = 0;

	for (const struct pmux_meaning *meaning = pmux_meanings; meaning->names; meaning++)
		*pmux_array_push(all, count) = (struct pmux_likeness){
			meaning, pmux_meaning_fit(meaning, workloads, finding->behaviour, slots),
		};
	if (count)
		qsort(all, count, sizeof(*all), compare_likenesses);
	for (size_t i = 0; i < count && kind_of(&all[i]) != FITS_NOT && kind_of(&all[i]) == kind_of(all); i++)
		if (kind_of(all) != FITS_SCALED ||
		    pmux_whole_scale(all[i].fit.scale) == pmux_whole_scale(all->fit.scale))
			all[kept++] = all[i];
	finding->likenesses = all;
	finding->nr_likenesses = kept;
}

static bool responds_to(const struct pmux_finding *finding, const struct pmux_workloads *workloads,
			size_t i)
{
	return finding->behaviour &&
	       finding->behaviour->rates[i].value > pmux_noise_floor(&workloads->list[i]);
}

static enum pmux_verdict verdict_on(struct pmux_finding *finding, const struct pmux_workloads *workloads,
				    unsigned int slots)
{
	const struct pmux_meaning *meaning = pmux_meaning_of(finding->name);
	bool responds = false;

	for (size_t i = 0; i < workloads->count; i++)
		responds |= responds_to(finding, workloads, i);
	if (meaning && !pmux_meaning_is_caused(meaning, workloads))
		meaning = NULL;
	if (!responds && meaning && finding->declared)
		return PMUX_DEAD;
	if (!responds)
		return finding->behaviour ? PMUX_RARE : PMUX_NEVER;
	find_likenesses(finding, workloads, slots);
	if (!meaning)
		return PMUX_RESPONDS;
	finding->own = pmux_meaning_fit(meaning, workloads, finding->behaviour, slots);
	if (!finding->own.fits)
		return PMUX_NOT_AS_NAMED;
	if (pmux_meaning_is_loose(meaning))
		return PMUX_PLAUSIBLE;
	return finding->own.scale == 1 ? PMUX_AS_NAMED : PMUX_MISCOUNTS;
}

void pmux_finding_judge(struct pmux_finding *finding, const struct pmux_workloads *workloads,
			unsigned int slots)
{
	finding->verdict = finding->untried ? PMUX_UNTRIED : verdict_on(finding, workloads, slots);
}

/* The names of the events that it behaves as, but for its own. */
static json_t *alike_json(const struct pmux_finding *finding)
{
	char name[PMUX_MAX_NAME + 1];
	json_t *names = json_array();

	pmux_array_for_each(likeness, finding->likenesses, finding->nr_likenesses)
		for (const char *list = likeness->meaning->names; pmux_list_next(&list, name);)
			if (!finding->name || strcmp(name, finding->name) != 0)
				json_array_append_new(names, json_string(name));
	return names;
}

static double scale_of_likenesses(const struct pmux_finding *finding)
{
	if (!finding->nr_likenesses || kind_of(finding->likenesses) != FITS_SCALED)
		return 1;
	return pmux_whole_scale(finding->likenesses->fit.scale);
}

/* The workloads that it responds to, the strongest first. */
static json_t *responses_json(const struct pmux_finding *finding, const struct pmux_workloads *workloads)
{
	json_t *names = json_array();

	for (size_t i = 0; i < workloads->count; i++) {
		size_t stronger = 0;

		if (!responds_to(finding, workloads, i))
			continue;
		for (size_t j = 0; j < i; j++)
			stronger += responds_to(finding, workloads, j) &&
				    finding->behaviour->rates[j].value >= finding->behaviour->rates[i].value;
		json_array_insert_new(names, stronger, json_string(workloads->list[i].name));
	}
	return names;
}

static const char *unsteady_in(const struct pmux_finding *finding, const struct pmux_workloads *workloads)
{
	for (size_t i = 0; finding->behaviour && i < workloads->count; i++) {
		const struct pmux_rate *rate = &finding->behaviour->rates[i];

		if (rate->noise > UNSTEADY * rate->value + pmux_noise_floor(&workloads->list[i]))
			return workloads->list[i].name;
	}
	return NULL;
}

static char *describe_behaviour(const struct pmux_finding *finding, const struct pmux_workloads *workloads)
{
	json_t *names = finding->nr_likenesses ? alike_json(finding) : responses_json(finding, workloads);
	char *list = pmux_words_join(names, NAMES_SHOWN, finding->nr_likenesses ? "or" : "and");
	char *text;

	if (!finding->nr_likenesses)
		text = pmux_format("responds to %s", list);
	else if (kind_of(finding->likenesses) == FITS_LOOSELY)
		text = pmux_format("within the bounds of %s", list);
	else if (kind_of(finding->likenesses) == FITS_SCALED)
		text = pmux_format("behaves as %.3g times %s", scale_of_likenesses(finding), list);
	else
		text = pmux_format("behaves as %s", list);
	json_decref(names);
	free(list);
	return text;
}

static char *describe_misfit(const struct pmux_finding *finding, const struct pmux_workloads *workloads)
{
	const struct pmux_fit *own = &finding->own;
	double seen = finding->behaviour->rates[own->workload].value;
	char *behaviour = describe_behaviour(finding, workloads);
	char *text;

	if (finding->nr_likenesses)
		return behaviour;
	text = pmux_format("%.2f a turn of %s, where its name means at %s %.2f; %s", seen,
			   workloads->list[own->workload].name, seen < own->least ? "least" : "most",
			   seen < own->least ? own->least : own->most, behaviour);
	free(behaviour);
	return text;
}

static char *describe_verdict(const struct pmux_finding *finding, const struct pmux_workloads *workloads)
{
	switch (finding->verdict) {
	case PMUX_AS_NAMED:
	case PMUX_MISCOUNTS:
		return pmux_format("%.2f times the expected count, give or take %.0f%%",
				   finding->own.ratio, 100 * finding->own.worst);
	case PMUX_PLAUSIBLE:
		return pmux_strdup("within bounds; no exact count is known");
	case PMUX_NOT_AS_NAMED:
		return describe_misfit(finding, workloads);
	case PMUX_DEAD:
		return pmux_strdup("declared, but it does not count the workloads that cause it");
	case PMUX_RESPONDS:
		return describe_behaviour(finding, workloads);
	case PMUX_RARE:
		return pmux_strdup("counted a few, but not in step with any workload");
	case PMUX_NEVER:
		return pmux_strdup(pmux_meaning_of(finding->name) ? "never counted, and is not declared" :
				   "never counted; no workload is known to cause it");
	default:
		return pmux_strdup(finding->untried);
	}
}

char *pmux_finding_detail(const struct pmux_finding *finding, const struct pmux_workloads *workloads)
{
	const char *unsteady = unsteady_in(finding, workloads);
	char *verdict = describe_verdict(finding, workloads);
	char *text = pmux_format("%s%s%s%s", verdict,
				 finding->by_hand && finding->behaviour ? "; PMCEID denies it" : "",
				 unsteady ? "; doubtful, since the runs differ in " : "", unsteady ?: "");

	free(verdict);
	return text;
}

json_t *pmux_finding_json(const struct pmux_finding *finding, const struct pmux_workloads *workloads)
{
	char *detail = pmux_finding_detail(finding, workloads);
	json_t *object = json_pack("{s:o s:s* s:b s:b s:s s:s s:o}", "code", pmux_json_address(finding->code),
				   "name", finding->name, "declared", finding->declared,
				   "denied", finding->by_hand,
				   "verdict", pmux_verdict_name(finding->verdict), "detail", detail,
				   "responds_to", responses_json(finding, workloads));
	bool measured = finding->verdict == PMUX_AS_NAMED || finding->verdict == PMUX_MISCOUNTS;
	json_t *rates;

	free(detail);
	if (!finding->behaviour)
		return object;
	rates = json_object();
	for (size_t i = 0; i < workloads->count; i++)
		if (responds_to(finding, workloads, i))
			json_object_set_new(rates, workloads->list[i].name,
					    pmux_json_rounded(finding->behaviour->rates[i].value, 3));
	json_object_update_new(object, json_pack("{s:o* s:o* s:b s:o s:f s:o}",
		"ratio", measured ? pmux_json_rounded(finding->own.ratio, 3) : NULL,
		"spread", measured ? pmux_json_rounded(finding->own.worst, 3) : NULL,
		"doubtful", !!unsteady_in(finding, workloads), "alike", alike_json(finding),
		"alike_scale", scale_of_likenesses(finding), "rates", rates));
	return object;
}

void pmux_finding_free(struct pmux_finding *finding)
{
	free(finding->untried);
	free(finding->behaviour);
	free(finding->likenesses);
}
