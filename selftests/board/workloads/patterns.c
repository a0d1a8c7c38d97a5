// SPDX-License-Identifier: GPL-2.0-only
/* patterns NAME TURNS: run one of a few loops whose instructions and misses are known. */
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define noipa __attribute__((noipa))
#define LINE 64
#define ROUNDS 16
/* No cache of the model holds so much. */
#define ARRAY_BYTES (16UL << 20)

static unsigned long turns;

/* A turn has 13 instructions: 3 loads, 2 stores, 1 floating-point, 2 SIMD, 4 integer, 1 branch. */
static noipa void mix(void)
{
	unsigned long left = turns, data[4] = {};

	asm volatile("1:	ldr	x9, [%[data]]\n"
		     "	ldrsw	x10, [%[data], #8]\n"
		     "	ldp	x11, x12, [%[data]]\n"
		     "	add	x9, x9, #1\n"
		     "	str	x9, [%[data]]\n"
		     "	stp	x11, x12, [%[data], #16]\n"
		     "	fadd	d0, d1, d1\n"
		     "	add	v2.4s, v2.4s, v2.4s\n"
		     "	eor	v3.16b, v3.16b, v2.16b\n"
		     "	mul	x10, x10, x10\n"
		     "	nop\n"
		     "	subs	%[left], %[left], #1\n"
		     "	b.ne	1b"
		     : [left] "+r" (left) : [data] "r" (data)
		     : "x9", "x10", "x11", "x12", "v0", "v2", "v3", "cc", "memory");
}

static char *new_array(void)
{
	char *array = mmap(NULL, ARRAY_BYTES, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

	if (array == MAP_FAILED)
		exit(1);
	return array;
}

/* A turn loads from the next line of the array. */
static noipa void stream(void)
{
	char *array = new_array();

	for (unsigned long i = 0, end = turns; i < end; i++)
		asm volatile("ldrb wzr, %0" : : "Q" (array[i * LINE % ARRAY_BYTES]));
}

/* A turn stores to it. */
static noipa void fill(void)
{
	char *array = new_array();

	for (unsigned long i = 0, end = turns; i < end; i++)
		asm volatile("strb wzr, %0" : "=Q" (array[i * LINE % ARRAY_BYTES]));
}

/* A turn has one branch that goes either way at random. */
static noipa void toss(void)
{
	unsigned long state = 1;

	for (unsigned long left = turns; left; left--) {
		state = state * 6364136223846793005ul + 1;
		asm volatile("tbz %0, #63, 1f; nop; 1:" : : "r" (state));
	}
}

static void all(void)
{
	mix();
	stream();
	/* Its mispredictions are the rarest thing here. */
	turns *= 3;
	toss();
}

struct writer {
	int cpu;
	unsigned long *counter;
};

static pthread_barrier_t round_begins;

static noipa void *increment(void *argument)
{
	const struct writer writer = *(struct writer *)argument;
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(writer.cpu, &cpus);
	if (sched_setaffinity(0, sizeof(cpus), &cpus))
		exit(1);
	/* A thread that is kept from its CPU would otherwise find the other gone. */
	for (int round = 0; round < ROUNDS; round++) {
		pthread_barrier_wait(&round_begins);
		for (unsigned long left = turns / ROUNDS; left; left--)
			asm volatile("ldr x9, %0; add x9, x9, #1; str x9, %0"
				     : "+Q" (*writer.counter) : : "x9");
	}
	return NULL;
}

/* Threads on CPUs 0 and 1 each increment a counter of their own, so many bytes apart. */
static void two_writers(size_t distance)
{
	static _Alignas(LINE) unsigned long counters[2 * LINE / sizeof(long)];
	struct writer first = { 0, counters }, second = { 1, counters + distance / sizeof(long) };
	pthread_t thread;

	pthread_barrier_init(&round_begins, NULL, 2);
	if (pthread_create(&thread, NULL, increment, &second))
		exit(1);
	increment(&first);
	pthread_join(thread, NULL);
}

static void shared(void)
{
	two_writers(sizeof(long));
}

static void padded(void)
{
	two_writers(LINE);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} patterns[] = {
		{ "mix", mix }, { "stream", stream }, { "toss", toss }, { "all", all },
		{ "fill", fill }, { "shared", shared }, { "padded", padded },
	};

	turns = argc == 3 ? strtoul(argv[2], NULL, 10) : 0;
	for (size_t i = 0; turns && i < sizeof(patterns) / sizeof(*patterns); i++) {
		if (!strcmp(argv[1], patterns[i].name)) {
			patterns[i].run();
			return 0;
		}
	}
	fputs("usage: patterns mix|stream|toss|all|fill|shared|padded TURNS\n", stderr);
	return 2;
}
