// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "discover/source_codes.h"
#include "util/alloc.h"
#include "util/compare.h"

/*
 * No placement is pure: some lines are found in a nearer cache, and some were evicted. So a code
 * belongs to the placement where it is commonest, if it has at least this share there.
 */
#define LEAST_SHARE	0.15
#define LEAST_LOADS	8
/* A code with this share is the placement's usual one. */
#define USUAL_SHARE	0.5

static size_t count_code(const struct pmux_placement *placement, u32 code)
{
	size_t count = 0;

	for (size_t i = 0; i < placement->count; i++)
		count += placement->loads[i].code == code;
	return count;
}

static double share_of(const struct pmux_placement *placement, u32 code)
{
	return (double)count_code(placement, code) / (double)MAX(placement->count, 1);
}

/* The least code from @code on that any placement gave, or one past the largest there can be. */
static u32 next_code(const struct pmux_placement *placements, size_t count, u32 code)
{
	u32 next = UINT16_MAX + 1;

	pmux_array_for_each(placement, placements, count)
		for (size_t i = 0; i < placement->count; i++)
			if (placement->loads[i].code >= code)
				next = MIN(next, placement->loads[i].code);
	return next;
}

#define for_each_code(code, placements, count)					\
	for (u32 code = next_code(placements, count, 0); (code) <= UINT16_MAX;	\
	     (code) = next_code(placements, count, (code) + 1))

static bool is_common_in(const struct pmux_placement *placement, u32 code)
{
	return count_code(placement, code) >= LEAST_LOADS && share_of(placement, code) >= LEAST_SHARE;
}

/* A peer's line may come by way of a shared cache, so a peer gets only the codes that are left. */
static const struct pmux_placement *owner_of(const struct pmux_placement *placements, size_t count,
					     u32 code)
{
	const struct pmux_placement *owner = NULL;

	pmux_array_for_each(placement, placements, count) {
		if (!is_common_in(placement, code) || (owner && placement->place.peer))
			continue;
		/* A near tie goes to the nearer level. */
		if (!owner || share_of(placement, code) > share_of(owner, code) + LEAST_SHARE)
			owner = placement;
	}
	return owner;
}

static bool owns_a_code(const struct pmux_placement *placements, size_t count,
			const struct pmux_placement *placement)
{
	for_each_code(code, placement, 1)
		if (owner_of(placements, count, code) == placement)
			return true;
	return false;
}

static int compare_latencies(const void *a, const void *b)
{
	return pmux_compare(*(const u16 *)a, *(const u16 *)b);
}

static json_t *median_latency(const struct pmux_placement *placement, u32 code)
{
	u16 latencies[PMUX_PLACEMENT_LOADS];
	size_t count = 0;

	for (size_t i = 0; i < placement->count; i++)
		if (placement->loads[i].code == code)
			latencies[count++] = placement->loads[i].latency;
	qsort(latencies, count, sizeof(*latencies), compare_latencies);
	return count ? json_integer(latencies[count / 2]) : NULL;
}

static json_t *stray_code_json(const struct pmux_placement *placements, size_t count, u32 code)
{
	const struct pmux_placement *most = placements;

	pmux_array_for_each(placement, placements, count)
		if (share_of(placement, code) > share_of(most, code))
			most = placement;
	return json_pack("{s:i s:o* s:o s:s}", "code", code, "latency", median_latency(most, code),
			 "loads", pmux_json_count(count_code(most, code)), "seen_in", most->place.name);
}

static json_t *code_json(const struct pmux_placement *placements, size_t count, u32 code)
{
	const struct pmux_placement *owner = owner_of(placements, count, code), *named = owner;
	json_t *also;

	if (!owner)
		return stray_code_json(placements, count, code);
	/* A code says "modified" only if the same peer's clean lines have another. */
	if (owner->place.modified && owner > placements && !owns_a_code(placements, count, owner - 1))
		named = owner - 1;
	also = json_array();
	pmux_array_for_each(placement, placements, count)
		if (placement != owner && share_of(placement, code) >= USUAL_SHARE &&
		    !owns_a_code(placements, count, placement))
			json_array_append_new(also, json_string(placement->place.name));
	return json_pack("{s:i s:s s:s s:b s:b s:b s:o* s:o s:s s:o}", "code", code,
			 "name", named->place.name, "level", pmux_level_name(owner->place.level),
			 "peer", owner->place.peer, "remote", owner->place.remote,
			 "modified", named->place.modified, "latency", median_latency(owner, code),
			 "loads", pmux_json_count(count_code(owner, code)),
			 "seen_in", owner->place.name, "also", also);
}

json_t *pmux_source_codes_infer(const struct pmux_placement *placements, size_t count)
{
	json_t *rows = json_array();

	for_each_code(code, placements, count)
		json_array_append_new(rows, code_json(placements, count, code));
	return rows;
}

json_t *pmux_placements_json(const struct pmux_placement *placements, size_t count)
{
	json_t *rows = json_array();

	pmux_array_for_each(placement, placements, count) {
		json_t *codes = json_array();

		for_each_code(code, placement, 1)
			json_array_append_new(codes, json_pack("{s:i s:o}", "code", code, "loads",
							       pmux_json_count(count_code(placement, code))));
		json_array_append_new(rows, json_pack("{s:s s:o}", "name", placement->place.name,
						      "codes", codes));
	}
	return rows;
}
