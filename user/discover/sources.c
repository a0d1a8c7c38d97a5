// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "armpmu_x_reg.h"
#include "discover/caches.h"
#include "discover/peer.h"
#include "discover/sampler.h"
#include "discover/source_codes.h"
#include "discover/sources.h"
#include "util/alloc.h"

#define WANTED_LOADS	128
#define TURNS		16384
/* Give up on a placement after so many times the turns that should have been enough. */
#define PATIENCE	8
#define MOST_PLACEMENTS	(PMUX_MAX_CACHES + 1 + 2 * PMUX_DISTANCES)

#define PEER(text, where, ...) { .name = text, .level = PMUX_LEVEL_##where, .peer = true, __VA_ARGS__ }

/* The levels are those that perf gives to the like sources of Arm's cores. */
static const struct pmux_spe_source peers[PMUX_DISTANCES][2] = {
	{ PEER("Peer CPU", L2), PEER("Peer CPU, modified", L2, .modified = true) },
	{ PEER("Peer cluster", L3), PEER("Peer cluster, modified", L3, .modified = true) },
	{ PEER("Remote cache", CACHE, .remote = true),
	  PEER("Remote cache, modified", CACHE, .remote = true, .modified = true) },
};

static const struct pmux_spe_source caches[PMUX_MAX_CACHES] = {
	{ .name = "L1 data cache", .level = PMUX_LEVEL_L1 },
	{ .name = "L2 cache", .level = PMUX_LEVEL_L2 },
	{ .name = "L3 or system cache", .level = PMUX_LEVEL_L3 },
	{ .name = "L4 or system cache", .level = PMUX_LEVEL_CACHE },
};

static const struct pmux_spe_source memory = { .name = "DRAM", .level = PMUX_LEVEL_RAM };

struct survey {
	struct pmux_rig *rig;
	struct pmux_sampler sampler;
	struct pmux_loop loop;
	struct pmux_placement placements[MOST_PLACEMENTS];
	size_t count;
	u64 fresh;			/* where in the pool the next lines for a peer begin */
	json_t *not_placed;
};

static void take_load(const struct pmux_spe_record *record, void *context)
{
	struct survey *survey = context;
	struct pmux_placement *placement = &survey->placements[survey->count - 1];
	u32 waits = record->lat_issue + record->lat_xlat;

	if (record->pc == survey->loop.pc && record->op == PMUX_OP_LOAD &&
	    (record->has & PMUX_HAS_SOURCE) && placement->count < PMUX_PLACEMENT_LOADS)
		placement->loads[placement->count++] = (struct pmux_sampled_load){
			record->source, record->lat_total - MIN(record->lat_total, waits),
		};
}

/* Lines that this core has not touched for as long as the pool allows. Each is read only once. */
static void hand_to_peer(struct survey *survey, struct pmux_peer *peer)
{
	struct pmux_loop *loop = &survey->loop;
	u64 bytes = loop->places * PMUX_LINE_BYTES;

	if (survey->fresh + bytes > survey->rig->pool_bytes)
		survey->fresh = 0;
	loop->base = survey->rig->pool + survey->fresh;
	survey->fresh += bytes;
	/* With its low bits 0, the generator counts modulo the places, and meets each in a lap. */
	loop->turns = loop->places;
	loop->increment = BIT_ULL(64 - __builtin_ctzll(loop->places));
	loop->random = 0;
	pmux_peer_load(peer, loop->base, loop->places);
}

static int place(struct survey *survey, const struct pmux_spe_source *where, u64 bytes,
		 struct pmux_peer *peer)
{
	struct pmux_placement *placement = &survey->placements[survey->count++];
	struct pmux_sampler *sampler = &survey->sampler;
	struct pmux_rig *rig = survey->rig;
	int ret = pmux_sampler_open(sampler, rig, peer ? peer->cpu : rig->cpu->cpu);
	u64 enough = (u64)WANTED_LOADS * sampler->period;

	placement->place = *where;
	survey->loop = pmux_rig_scatter(rig, pmux_loop_lone_load, bytes);
	survey->loop.turns = TURNS;
	if (!ret && !peer && bytes < rig->pool_bytes)
		pmux_rig_touch(rig, 0, bytes);
	for (u64 turns = 0; !ret && placement->count < WANTED_LOADS && turns < PATIENCE * enough;
	     turns += survey->loop.turns) {
		if (peer)
			hand_to_peer(survey, peer);
		survey->loop.run(&survey->loop);
		ret = pmux_sampler_drain(sampler, take_load, survey);
	}
	pmux_sampler_close(sampler);
	pmux_progress_show(&rig->progress, survey->count);
	return ret;
}

static int place_in_peer(struct survey *survey, const struct pmux_spe_source *where, unsigned int cpu)
{
	/* A power of two that fits the peer's level 2. */
	u64 bytes = BIT_ULL(63 - __builtin_clzll(survey->rig->caches.bytes[1] / 2));
	struct pmux_peer peer;
	int ret = pmux_peer_start(&peer, cpu, where->modified);

	if (ret) {
		json_array_append_new(survey->not_placed, json_sprintf("%s: pmux may not run on CPU %u: %s",
								       where->name, cpu, strerror(-ret)));
		return 0;
	}
	ret = place(survey, where, bytes, &peer);
	pmux_peer_stop(&peer);
	return ret;
}

static int place_everywhere(struct survey *survey)
{
	struct pmux_rig *rig = survey->rig;
	int ret = 0;

	for (size_t level = 0; !ret && level < rig->caches.count; level++)
		ret = place(survey, &caches[level], pmux_caches_footprint(&rig->caches, level), NULL);
	ret = ret ?: place(survey, &memory, rig->pool_bytes, NULL);
	survey->fresh = rig->pool_bytes / 2;
	for (int distance = 0; !ret && distance < PMUX_DISTANCES; distance++) {
		int cpu = pmux_peer_find(rig, distance);

		if (cpu >= 0)
			ret = place_in_peer(survey, &peers[distance][false], cpu) ?:
			      place_in_peer(survey, &peers[distance][true], cpu);
		else if (distance == PMUX_NEAR_PEER)
			json_array_append_new(survey->not_placed,
					      json_string("Peer CPU: no other core of this socket is online"));
	}
	return ret;
}

json_t *pmux_discover_sources(struct pmux_rig *rig)
{
	struct survey *survey;
	json_t *result = NULL;

	if (!ARMPMU_X_GET(PMSIDR_EL1, LDS, rig->cpu->pmsidr)) {
		rig->failure = pmux_explanation_of("absent",
			"this core's SPE gives no data sources: PMSIDR_EL1.LDS is 0");
		return NULL;
	}
	survey = pmux_calloc(1, sizeof(*survey));
	survey->rig = rig;
	survey->not_placed = json_array();
	pmux_rig_stage(rig, "placing data for SPE", MOST_PLACEMENTS);
	if (!place_everywhere(survey)) {
		if (survey->placements->count)
			result = json_pack("{s:o s:o s:O}",
				"sources", pmux_source_codes_infer(survey->placements, survey->count),
				"placements", pmux_placements_json(survey->placements, survey->count),
				"not_placed", survey->not_placed);
		else
			rig->failure = pmux_explanation_of("no-samples",
				"SPE gave no record of the loads with a data source\nRun 'pmux selftest spe'.");
	}
	json_decref(survey->not_placed);
	free(survey);
	return result;
}
