// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "discover/caches.h"
#include "discover/meter.h"

#define FIRST_BYTES	4096
#define MOST_POINTS	64
#define TURNS		8192

/* Up to this footprint, a line in each page still fits any level 1. */
#define TLB_CONTROL_BYTES	(1 << 20)
#define SMALL_PAGE_BYTES	4096

#define L1_CYCLES	4	/* near enough for any core */
#define KNEE		1.4	/* a latency so many times a plateau's ends the plateau */
#define NEW_LEVEL	1.6	/* a plateau so many times the one before is another cache */
#define LEAST_STEPS	3	/* a shorter plateau is only the slope between two */

/* What the lines that step @i adds cost. Unlike the mean, this is level between two knees. */
static double marginal_cycles(const struct pmux_sweep_point *points, size_t i)
{
	const struct pmux_sweep_point *from = &points[i - 1], *to = &points[i];

	return (to->cycles * (double)to->bytes - from->cycles * (double)from->bytes) /
	       (double)(to->bytes - from->bytes) - points->cycles + L1_CYCLES;
}

static double median_of_three(double a, double b, double c)
{
	return fmax(fmin(a, b), fmin(fmax(a, b), c));
}

/* The same, without a lone step that noise has thrown off. */
static double smoothed_cycles(const struct pmux_sweep_point *points, size_t count, size_t i)
{
	return median_of_three(marginal_cycles(points, MAX(i - 1, 1)), marginal_cycles(points, i),
			       marginal_cycles(points, MIN(i + 1, count - 1)));
}

struct pmux_caches pmux_caches_from_sweep(const struct pmux_sweep_point *points, size_t count)
{
	double plateau = L1_CYCLES, last_level = 0, memory;
	struct pmux_caches caches = {};
	size_t start = 0;

	if (count < 2)
		return caches;
	memory = smoothed_cycles(points, count, count - 1);
	for (size_t i = 1; i < count; i++) {
		double cycles = smoothed_cycles(points, count, i);

		/* The first step of a plateau is often still on the slope. */
		if (i == start + 2 && start && cycles <= KNEE * plateau)
			plateau = fmax(plateau, cycles);
		if (cycles <= KNEE * plateau)
			continue;
		if (plateau < NEW_LEVEL * last_level) {
			/* The same cache, but for the walks that began part of the way through it. */
			caches.bytes[caches.count - 1] = points[i - 1].bytes;
		} else if (i - 1 - start >= LEAST_STEPS && NEW_LEVEL * plateau < memory &&
			   caches.count < PMUX_MAX_CACHES) {
			caches.bytes[caches.count++] = points[i - 1].bytes;
			last_level = plateau;
		}
		start = i - 1;
		plateau = cycles;
	}
	return caches;
}

u64 pmux_caches_footprint(const struct pmux_caches *caches, size_t level)
{
	u64 bytes = caches->bytes[level], inner = level ? caches->bytes[level - 1] : 0;

	return MAX(bytes / 2, MIN(2 * inner, bytes / 4 * 3));
}

static int time_loop(struct pmux_meter *meter, struct pmux_loop loop, double *cycles)
{
	struct pmux_rate rate = {};
	int ret;

	loop.turns = TURNS;
	ret = pmux_meter_rates(meter, &loop, &rate);
	*cycles = rate.value;
	return ret;
}

/* Without huge pages, the end of the first TLB would look like the end of a cache. */
static int time_pages(struct pmux_meter *meter, u64 bytes, double *cycles)
{
	struct pmux_loop loop = pmux_rig_scatter(meter->rig, pmux_loop_scatter_load, bytes);

	loop.places = MIN(bytes, TLB_CONTROL_BYTES) / SMALL_PAGE_BYTES;
	loop.stride = SMALL_PAGE_BYTES + PMUX_LINE_BYTES;
	return time_loop(meter, loop, cycles);
}

static int sweep(struct pmux_rig *rig, struct pmux_sweep_point *points, size_t *count)
{
	double one_page = 0, pages = 0;
	struct pmux_meter meter;
	u64 bytes = FIRST_BYTES, touched = 0;
	int ret = pmux_meter_open(&meter, rig, NULL, 0, false) ?: time_pages(&meter, bytes, &one_page);

	pmux_rig_stage(rig, "timing the caches", rig->pool_bytes);
	for (*count = 0; !ret && *count < MOST_POINTS && bytes <= rig->pool_bytes; (*count)++) {
		struct pmux_sweep_point *point = &points[*count];

		if (bytes <= TLB_CONTROL_BYTES)
			ret = time_pages(&meter, bytes, &pages);
		pmux_rig_touch(rig, bytes <= TLB_CONTROL_BYTES ? 0 : touched, bytes);
		touched = bytes;
		*point = (struct pmux_sweep_point){ .bytes = bytes };
		ret = ret ?: time_loop(&meter, pmux_rig_scatter(rig, pmux_loop_scatter_load, bytes),
				       &point->cycles);
		point->cycles -= pages - one_page;
		pmux_progress_show(&rig->progress, bytes);
		bytes = powerof2(bytes) ? bytes / 2 * 3 : bytes / 3 * 4;
	}
	pmux_meter_close(&meter);
	return ret;
}

json_t *pmux_discover_caches(struct pmux_rig *rig)
{
	struct pmux_sweep_point points[MOST_POINTS];
	const char *origin = rig->caches.count ? "given" : "measured";
	json_t *sizes, *times;
	size_t count = 0;

	if (pmux_rig_make_pool(rig) || (!rig->caches.count && sweep(rig, points, &count)))
		return NULL;
	if (!rig->caches.count)
		rig->caches = pmux_caches_from_sweep(points, count);
	if (rig->caches.count < 2) {
		rig->caches = (struct pmux_caches){ 2, { 64 << 10, 1 << 20 } };
		origin = "assumed";
	}
	sizes = json_array();
	times = json_array();
	for (size_t level = 0; level < rig->caches.count; level++)
		json_array_append_new(sizes, pmux_json_count(rig->caches.bytes[level]));
	for (size_t i = 0; i < count; i++)
		json_array_append_new(times, json_pack("{s:o s:o}", "bytes", pmux_json_count(points[i].bytes),
						       "cycles", pmux_json_rounded(points[i].cycles, 1)));
	return json_pack("{s:s s:o s:o s:o}", "origin", origin, "bytes", sizes,
			 "memory_bytes", pmux_json_count(rig->pool_bytes), "sweep", times);
}
