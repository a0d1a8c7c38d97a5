// SPDX-License-Identifier: GPL-2.0-only
/* Address spaces of random mappings, both short lists and trees, against the plain rule. */
#include <stdlib.h>

#include "profile/maps.h"

#include <kselftest_harness.h>

#define ADDRESSES	40
#define MOST_MAPPINGS	24

/* A mapping lasts until a later one covers it. */
static const char *name_at(const struct pmux_mapping *mappings, size_t count, u64 address, u64 time)
{
	while (count--)
		if (mappings[count].time <= time && address >= mappings[count].start &&
		    address < mappings[count].end)
			return mappings[count].name;
	return NULL;
}

/* Is the answer right at every address and time for which it claims to hold? */
static bool is_right(const struct pmux_maps_hit *hit, const struct pmux_mapping *mappings,
		     size_t count)
{
	for (u64 address = hit->low; address <= MIN(hit->high, ADDRESSES); address++)
		for (u64 time = hit->from; time <= MIN(hit->until, MOST_MAPPINGS); time++)
			if (name_at(mappings, count, address, time) !=
			    (hit->mapping ? hit->mapping->name : NULL))
				return false;
	return true;
}

TEST(the_newest_mapping_is_found_wherever_the_answer_holds)
{
	static const char names[MOST_MAPPINGS];
	unsigned short seed[3] = {};

	for (size_t round = 0; round < 10 * MOST_MAPPINGS; round++) {
		struct pmux_mapping mappings[MOST_MAPPINGS];
		size_t count = round % MOST_MAPPINGS;
		struct pmux_maps maps = {};

		for (size_t i = 0; i < count; i++) {
			mappings[i].start = nrand48(seed) % (ADDRESSES - 10);
			mappings[i].end = mappings[i].start + nrand48(seed) % 10;
			mappings[i].time = (i ? mappings[i - 1].time : 0) + nrand48(seed) % 2;
			mappings[i].name = &names[i];
			pmux_maps_add(&maps, PMUX_MAP_DATA, &mappings[i]);
		}
		pmux_maps_seal(&maps);
		for (u64 at = 0; at < (u64)ADDRESSES * MOST_MAPPINGS; at++) {
			u64 address = at % ADDRESSES, time = at / ADDRESSES;
			struct pmux_maps_hit hit = pmux_maps_find(&maps, PMUX_MAP_DATA, address, time);

			ASSERT_TRUE(pmux_maps_hit_holds(&hit, address, time));
			ASSERT_TRUE(is_right(&hit, mappings, count)) TH_LOG("round %zu", round);
		}
		pmux_maps_release(&maps);
	}
}

TEST_HARNESS_MAIN
