// SPDX-License-Identifier: GPL-2.0-only
/* The samples themselves: by their stacks, and as one item for the chart of activity. */
#include "tally/stacks.h"
#include "tally/view.h"

static void add_sample(struct pmux_tally *tally, size_t item, const struct pmux_visit *visit)
{
	const struct pmux_sample *sample = visit->sample;
	u64 period = pmux_sample_period(sample);
	u64 measures[PMUX_STACK_MEASURES] = {
		[PMUX_STACK_SAMPLES] = 1,
		[PMUX_STACK_PERIOD] = period,
		[PMUX_STACK_PART] = sample->event->off_cpu && sample->runnable ? period : 0,
	};

	pmux_tally_add(tally, item, measures, &visit->spot);
}

static void take_activity(const void *state, struct pmux_tally *tally,
			  const struct pmux_visit *visit)
{
	if (visit->reached)
		add_sample(tally, pmux_stacks_root(tally), visit);
}

static json_t *activity_json(const void *state, const struct pmux_tally *tally,
			     struct pmux_view_output *output)
{
	return pmux_tally_json(tally, pmux_stack_measures, (size_t[]){ 0 }, 1);
}

const struct pmux_view pmux_activity_view = {
	.name = "activity",
	.key_words = PMUX_STACK_KEY_WORDS,
	.nr_measures = PMUX_STACK_MEASURES,
	.most_rows = 100000,
	.take = take_activity,
	.json = activity_json,
};

static void take_stack(const void *state, struct pmux_tally *tally, const struct pmux_visit *visit)
{
	size_t stack;

	if (!visit->reached)
		return;
	stack = pmux_stacks_callee(tally, pmux_stacks_root(tally), visit->sample->task->comm);
	for (size_t i = visit->nr_frames; i--;)
		stack = pmux_stacks_callee(tally, stack, visit->frames[i].function);
	add_sample(tally, stack, visit);
}

static json_t *stacks_json(const void *state, const struct pmux_tally *tally,
			   struct pmux_view_output *output)
{
	return pmux_stacks_json(tally, &output->names, true, output->nr_events);
}

const struct pmux_view pmux_stacks_view = {
	.name = "stacks",
	.key_words = PMUX_STACK_KEY_WORDS,
	.nr_measures = PMUX_STACK_MEASURES,
	.most_rows = 400000,
	.nested = true,
	.take = take_stack,
	.json = stacks_json,
};
