// SPDX-License-Identifier: GPL-2.0-only
/*
 * lookup [THOUSANDS]: look up that many thousand random keys in a table that no
 * L1 cache or TLB holds. One load, in an inlined function, takes the misses,
 * and one branch is a toss of a coin.
 */
#include <stdlib.h>

#define PAGES	4096
#define SLOTS	(PAGES * 4096UL / sizeof(long))

static long table[SLOTS];
static volatile long heads;

static inline __attribute__((always_inline)) long fetch(unsigned long key)
{
	return table[key % SLOTS];	/* the miss */
}

static __attribute__((noinline)) long search(long turns)
{
	unsigned long key = 1;
	long value = 0;

	while (turns--) {
		/* Each key depends on the last value, so that misses cannot overlap. */
		key = (key + value) * 6364136223846793005UL + 1442695040888963407UL;
		value = fetch(key >> 32);	/* the call */
		if (key >> 63)	/* the toss */
			heads = turns;
	}
	return value;
}

int main(int argc, char **argv)
{
	/* Until it is written, every page is the same page of zeros. */
	for (unsigned long page = 0; page < PAGES; page++)
		table[page * SLOTS / PAGES] = 2;
	return search(1000 * (argc > 1 ? strtol(argv[1], NULL, 10) : 500)) > 2;
}
