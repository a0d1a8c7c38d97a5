// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "discover/bias.h"
#include "discover/sampler.h"

#define WANTED_SAMPLES		(400 * PMUX_UNIFORM_LENGTH)
#define SAMPLES_IN_A_ROUND	2000
#define MOST_ROUNDS		(8 * WANTED_SAMPLES / SAMPLES_IN_A_ROUND)
/* A fair sampler is further out than this once in some 30,000 runs. */
#define DEVIATIONS		4

struct histogram {
	struct pmux_loop loop;
	u64 samples[PMUX_UNIFORM_LENGTH];
	u64 total;
};

/* Pearson's statistic as standard deviations, by Wilson and Hilferty's cube root. */
static double deviations(const u64 *samples, double mean)
{
	double freedom = PMUX_UNIFORM_LENGTH - 1, variance = 2 / (9 * freedom), chi_squared = 0;

	for (size_t i = 0; i < PMUX_UNIFORM_LENGTH; i++)
		chi_squared += pow((double)samples[i] - mean, 2) / mean;
	return (cbrt(chi_squared / freedom) - 1 + variance) / sqrt(variance);
}

json_t *pmux_bias_judge(const u64 samples[PMUX_UNIFORM_LENGTH])
{
	size_t least = 0, most = 0;
	json_t *each = json_array();
	double mean;
	u64 total = 0;

	for (size_t i = 0; i < PMUX_UNIFORM_LENGTH; i++) {
		total += samples[i];
		least = samples[i] < samples[least] ? i : least;
		most = samples[i] > samples[most] ? i : most;
		json_array_append_new(each, pmux_json_count(samples[i]));
	}
	mean = (double)total / PMUX_UNIFORM_LENGTH;
	return json_pack("{s:b s:o s:o s:i s:o s:i s:o s:o}",
			 "biased", deviations(samples, mean) > DEVIATIONS,
			 "samples", pmux_json_count(total),
			 "least", pmux_json_rounded((double)samples[least] / mean, 2), "least_at", (int)least,
			 "most", pmux_json_rounded((double)samples[most] / mean, 2), "most_at", (int)most,
			 "chance", pmux_json_rounded(DEVIATIONS / sqrt(mean), 2), "each", each);
}

static void take_sample(const struct pmux_spe_record *record, void *context)
{
	struct histogram *histogram = context;
	u64 index = (record->pc - histogram->loop.pc) / sizeof(u32);

	if (index < PMUX_UNIFORM_LENGTH) {
		histogram->samples[index]++;
		histogram->total++;
	}
}

json_t *pmux_discover_bias(struct pmux_rig *rig)
{
	struct histogram histogram = {};
	struct pmux_sampler sampler;
	json_t *result = NULL;
	int ret = pmux_sampler_open(&sampler, rig, rig->cpu->cpu);

	histogram.loop.turns = (u64)SAMPLES_IN_A_ROUND * sampler.period / PMUX_UNIFORM_LENGTH;
	if (!ret)
		pmux_rig_stage(rig, "sampling a uniform loop", WANTED_SAMPLES);
	for (int round = 0; !ret && histogram.total < WANTED_SAMPLES && round < MOST_ROUNDS; round++) {
		pmux_loop_uniform(&histogram.loop);
		ret = pmux_sampler_drain(&sampler, take_sample, &histogram);
		pmux_progress_show(&rig->progress, MIN(histogram.total, WANTED_SAMPLES));
	}
	if (!ret && histogram.total < WANTED_SAMPLES / 4) {
		rig->failure = pmux_explanation_of("no-samples",
			"SPE gave only %" PRIu64 " records of the loop\nRun 'pmux selftest spe'.",
			histogram.total);
	} else if (!ret) {
		json_t *bias = pmux_bias_judge(histogram.samples);

		json_object_update_new(bias, json_pack("{s:i s:b}", "period", sampler.period,
						       "collisions", sampler.collided));
		result = json_pack("{s:o}", "bias", bias);
	}
	pmux_sampler_close(&sampler);
	return result;
}
