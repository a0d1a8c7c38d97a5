// SPDX-License-Identifier: GPL-2.0-only
/*
 * phases ROUNDS [FUNCTION]: in each round, spend a few thousand instructions in each of three
 * functions that have different bottlenecks. Or call only one of them, or else parent().
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define noipa __attribute__((noipa))
#define LINE 64

/* Silicon's caches are larger than the lab's. */
static size_t table_bytes = 256 << 20;
static unsigned long *table;
static unsigned long state = 1, result;

static inline unsigned long next_random(unsigned long value)
{
	return value * 6364136223846793005ul + 1;
}

/* Each load is from a random line of a table that no cache holds, and needs the one before. */
static noipa void gather(void)
{
	unsigned long value = state, mask = table_bytes / LINE - 1;

	for (int i = 0; i < 500; i++)
		value = next_random(value + table[(value >> 40 & mask) * (LINE / sizeof(*table))]);
	state = value;
}

/* Each turn has two branches that go either way at random. */
static noipa void decide(void)
{
	unsigned long value = state;

	for (int i = 0; i < 500; i++) {
		value = next_random(value);
		asm volatile("tbz %0, #63, 1f; nop; 1: tbz %0, #62, 2f; nop; 2:" : : "r" (value));
	}
	state = value;
}

static inline __attribute__((always_inline)) void mix(int turns)
{
	unsigned long a = result, b = 1;

	for (int i = 0; i < turns; i++)
		asm volatile("add %0, %0, #3; eor %1, %1, #1; ror %0, %0, #7; add %1, %1, #5"
			     : "+r" (a), "+r" (b));
	result = a + b;
}

static noipa void compute(void)
{
	mix(700);
}

/* Shorter than a window, and nearly all of it floating point. */
static noipa void child(void)
{
	asm volatile(".rept 150; fadd d0, d1, d1; .endr" : : : "v0");
}

/* It has no floating point of its own, so any in its figures is its child's. */
static noipa void parent(void)
{
	for (int i = 0; i < 4; i++) {
		mix(400);
		child();
	}
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} functions[] = {
		{ "gather", gather }, { "decide", decide }, { "compute", compute },
		{ "parent", parent },
	};
	unsigned long rounds = argc > 1 ? strtoul(argv[1], NULL, 10) : 0;
	size_t first = 0, end = 3;

	if (argc > 2) {
		while (first < 4 && strcmp(argv[2], functions[first].name) != 0)
			first++;
		end = first + 1;
	}
	if (!rounds || end > 4) {
		fputs("usage: phases ROUNDS [gather|decide|compute|parent]\n", stderr);
		return 2;
	}
	if (getenv("PMUX_LAB"))
		table_bytes = 8 << 20;
	if (!first)
		table = mmap(NULL, table_bytes, PROT_READ | PROT_WRITE,
			     MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
	if (table == MAP_FAILED)
		return 1;
	while (rounds--)
		for (size_t i = first; i < end; i++)
			functions[i].run();
	return 0;
}
