// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "discover/events.h"
#include "discover/naming.h"
#include "events/names.h"
#include "util/alloc.h"
#include "util/message.h"
#include "util/text.h"

/* The first look at a number, which only asks whether it counts at all, is this much shorter. */
#define SCREENING_PART		4
#define MOST_10_BIT_CODE	0x3ff
#define PMUVER_16_BIT_CODES	4

struct trial {
	struct pmux_rig *rig;
	struct pmux_workloads workloads;
	struct pmux_finding *findings;
	size_t count;
	size_t width;			/* how many events are counted at once */
};

/* One step of a trial, for the findings whose events the meter has. */
typedef int step_fn(struct trial *trial, struct pmux_meter *meter, struct pmux_finding **group);

static int parse_code(const char *word, u64 *code)
{
	struct pmux_core *core = pmux_core_for_midr(0);
	struct pmux_suggest suggest = { .typed = word };
	struct pmux_event event = {};
	int ret = pmux_parse_u64(word, code);

	if (ret == -EINVAL) {
		ret = pmux_event_resolve(word, core, &event) ?: event.kind == PMUX_EVENT_PMU ? 0 : -ENOENT;
		*code = event.code;
	}
	if (ret == -ENOENT) {
		pmux_event_suggest(core, &suggest);
		pmux_error("'%s' is not an event of the PMU.%s -e takes numbers, ranges such as 0xc0-0x1ff, names and 'all'.",
			   word, pmux_suggest_text(&suggest));
	} else if (ret || *code >= PMUX_EVENT_CODES) {
		ret = pmux_fail(ERANGE, "'%s' is past the last event number, which is 0xffff", word);
	}
	pmux_core_free(core);
	return ret;
}

int pmux_event_codes_parse(char *list, struct pmux_event_codes *codes)
{
	bool any = false;

	for (char *word; (word = pmux_text_next_word(&list)); any = true) {
		/* perf's names have dashes too. */
		char *dash = pmux_alias_find(word) ? NULL : strchr(word, '-');
		u64 first = 0, last = PMUX_EVENT_CODES - 1;

		if (dash && (dash == word || !dash[1]))
			return pmux_fail(EINVAL, "the range '%s' lacks an end; write 0xc0-0x1ff, with no blanks",
					 word);
		if (dash)
			*dash = '\0';
		if ((dash || strcasecmp(word, "all") != 0) &&
		    (parse_code(word, &first) || parse_code(dash ? dash + 1 : word, &last)))
			return -EINVAL;
		if (last < first)
			return pmux_fail(EINVAL, "the range from %#" PRIx64 " to %#" PRIx64 " runs backwards",
					 first, last);
		for (u64 code = first; code <= last; code++)
			codes->bits[code / 64] |= BIT_ULL(code % 64);
	}
	return any ? 0 : pmux_fail(EINVAL, "-e needs event numbers, such as 0xc0-0x1ff");
}

static void choose(struct trial *trial, const struct pmux_core *core, const struct pmux_event_codes *codes)
{
	const struct pmux_cpu_info *cpu = trial->rig->cpu;
	struct pmux_core *common = pmux_core_for_midr(0);
	bool short_codes = ARMPMU_X_GET(ID_AA64DFR0_EL1, PMUVer, cpu->dfr0) < PMUVER_16_BIT_CODES;

	for (u32 code = 0; code < PMUX_EVENT_CODES; code++) {
		const struct pmux_event_info *info = pmux_core_event_by_code(core, code);
		const struct pmux_event_info *architected;
		struct pmux_event event = { .kind = PMUX_EVENT_PMU, .code = code };
		enum pmux_support support = pmux_event_support(&event, core, cpu->pmceid);
		bool too_long = short_codes && code > MOST_10_BIT_CODE;

		if (codes ? !pmux_event_codes_has(codes, code) :
		    too_long || support == PMUX_UNSUPPORTED || (support != PMUX_SUPPORTED && !info))
			continue;
		architected = pmux_core_event_by_code(common, code);
		*pmux_array_push(trial->findings, trial->count) = (struct pmux_finding){
			.code = code,
			.name = info ? info->name : architected ? architected->name : NULL,
			.declared = support == PMUX_SUPPORTED,
			.by_hand = support == PMUX_UNSUPPORTED,
			.untried = too_long ? pmux_strdup("this PMU's event numbers have 10 bits") : NULL,
		};
	}
	pmux_core_free(common);
}

static int screen(struct trial *trial, struct pmux_meter *meter, struct pmux_finding **group)
{
	for (size_t i = 0; i < trial->workloads.count; i++) {
		struct pmux_loop *loop = &trial->workloads.list[i].loop;
		u64 counts[PMUX_METER_SLOTS], turns = loop->turns;
		int ret;

		loop->turns /= SCREENING_PART;
		ret = pmux_meter_count(meter, loop, counts);
		loop->turns = turns;
		if (ret)
			return ret;
		for (size_t n = 1; n < meter->slots; n++)
			if (counts[n] && !group[n - 1]->behaviour)
				group[n - 1]->behaviour = pmux_calloc(1, sizeof(struct pmux_behaviour));
	}
	return 0;
}

static int measure(struct trial *trial, struct pmux_meter *meter, struct pmux_finding **group)
{
	for (size_t i = 0; i < trial->workloads.count; i++) {
		struct pmux_workload *workload = &trial->workloads.list[i];
		struct pmux_rate rates[PMUX_METER_SLOTS];
		int ret;

		pmux_workload_warm(workload, trial->rig);
		ret = pmux_meter_rates(meter, &workload->loop, rates);
		if (ret)
			return ret;
		for (size_t n = 1; n < meter->slots; n++) {
			group[n - 1]->behaviour->rates[i] = rates[n];
			group[n - 1]->behaviour->cycles[i] = rates[0].value;
		}
	}
	return 0;
}

static int run_group(struct trial *trial, step_fn *step, struct pmux_finding **group, size_t count)
{
	u16 codes[PMUX_METER_SLOTS];
	struct pmux_meter meter;
	int ret;

	for (size_t n = 0; n < count; n++)
		codes[n] = group[n]->code;
	ret = pmux_meter_open(&meter, trial->rig, codes, count, group[0]->by_hand) ?:
	      step(trial, &meter, group);
	pmux_meter_close(&meter);
	return ret;
}

/* Run @step for each finding that is still in the trial, as many at once as the counters allow. */
static int run_all(struct trial *trial, step_fn *step, const char *doing, bool by_hand)
{
	struct pmux_finding **due = NULL;
	size_t count = 0, done = 0;
	int ret = 0;

	pmux_array_for_each(finding, trial->findings, trial->count)
		if (!finding->untried && finding->by_hand == by_hand &&
		    (step == screen || finding->behaviour))
			*pmux_array_push(due, count) = finding;
	if (count)
		pmux_rig_stage(trial->rig, doing, count);
	while (!ret && done < count) {
		/* By hand, cycles take a general counter. */
		size_t width = by_hand ? MAX(trial->rig->cpu->nr_counters - 1, 1) : trial->width;

		width = MIN(width, count - done);
		ret = run_group(trial, step, due + done, width);
		if (!ret)
			done += width;
		if (ret == -EBUSY && !by_hand && width > 1) {
			trial->width = width - 1;
			ret = 0;
		}
		pmux_progress_show(&trial->rig->progress, done);
	}
	/* Raw access may be forbidden where sessions are not, and the rest is still worth having. */
	for (; by_hand && done < count; done++, ret = 0) {
		due[done]->untried = pmux_format("PMCEID denies it, so it needs raw access: %s",
						 trial->rig->failure.message);
		free(due[done]->behaviour);
		due[done]->behaviour = NULL;
	}
	free(due);
	return ret;
}

/* As pairs of the first and the last number of each run. */
static json_t *tried_json(const struct trial *trial)
{
	json_t *ranges = json_array(), *range = NULL;

	pmux_array_for_each(finding, trial->findings, trial->count) {
		if (range && finding[-1].code + 1 == finding->code) {
			json_array_set_new(range, 1, json_integer(finding->code));
			continue;
		}
		range = json_pack("[i i]", finding->code, finding->code);
		json_array_append_new(ranges, range);
	}
	return ranges;
}

static json_t *trial_json(struct trial *trial, const struct pmux_core *core)
{
	unsigned int slots = ARMPMU_X_GET(PMMIR_EL1, SLOTS, trial->rig->cpu->pmmir);
	json_t *list = json_array(), *totals = json_object(), *workloads = json_object();
	size_t verdicts[PMUX_VERDICTS] = {};

	pmux_array_for_each(finding, trial->findings, trial->count) {
		pmux_finding_judge(finding, &trial->workloads, slots);
		verdicts[finding->verdict]++;
		/* Of a wide range, nearly all numbers are nothing. */
		if (finding->name || finding->declared || finding->behaviour ||
		    (finding->by_hand && finding->untried))
			json_array_append_new(list, pmux_finding_json(finding, &trial->workloads));
	}
	for (int verdict = 0; verdict < PMUX_VERDICTS; verdict++)
		json_object_set_new(totals, pmux_verdict_name(verdict), pmux_json_count(verdicts[verdict]));
	for (size_t i = 0; i < trial->workloads.count; i++)
		json_object_set_new(workloads, trial->workloads.list[i].name,
				    json_string(trial->workloads.list[i].summary));
	return json_pack("{s:o s:o s:o s:o s:b s:o}", "events", list, "workloads", workloads,
			 "tried", tried_json(trial), "totals", totals,
			 "renumbered", pmux_findings_are_renumbered(trial->findings, trial->count),
			 "names", pmux_findings_name(trial->findings, trial->count, &trial->workloads, core));
}

json_t *pmux_discover_events(struct pmux_rig *rig, const struct pmux_event_codes *codes)
{
	struct pmux_core *core = pmux_core_for_midr(rig->cpu->midr);
	struct trial *trial = pmux_calloc(1, sizeof(*trial));
	json_t *result = NULL;

	trial->rig = rig;
	trial->width = MAX(rig->cpu->nr_counters, 1);
	choose(trial, core, codes);
	pmux_workloads_make(&trial->workloads, rig);
	if (!run_all(trial, screen, "finding the events that count", false) &&
	    !run_all(trial, measure, "measuring them", false) &&
	    !run_all(trial, screen, "trying those that PMCEID denies", true) &&
	    !run_all(trial, measure, "measuring those", true))
		result = trial_json(trial, core);
	pmux_workloads_free(&trial->workloads);
	pmux_array_for_each(finding, trial->findings, trial->count)
		pmux_finding_free(finding);
	free(trial->findings);
	free(trial);
	pmux_core_free(core);
	return result;
}
