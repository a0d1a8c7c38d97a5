// SPDX-License-Identifier: GPL-2.0-only
/*
 * counters packed|padded|same [THOUSANDS]: two threads, on two CPUs, each count
 * that many thousand times. Their counters share a cache line (false sharing),
 * have a line each, or are one and the same (true sharing).
 */
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define OWN_LINE __attribute__((aligned(128)))

static struct {
	long produced;
	long consumed;
} packed OWN_LINE;

static struct {
	long produced;
	char padding[120];
	long consumed;
} padded OWN_LINE;

static long same OWN_LINE;

static pthread_barrier_t ready OWN_LINE;
static long turns;

static void start(const char *name)
{
	pthread_setname_np(pthread_self(), name);
	pthread_barrier_wait(&ready);
}

static void *produce(void *argument)
{
	volatile long *counter = argument;

	start("producer");
	for (long left = turns; left; left--)
		++*counter;	/* the producer's line */
	return NULL;
}

static void *consume(void *argument)
{
	volatile long *counter = argument;

	start("consumer");
	for (long left = turns; left; left--)
		--*counter;	/* the consumer's line */
	return NULL;
}

/* Start a thread on the first of the @unused CPUs. */
static pthread_t spawn(void *(*work)(void *), long *counter, cpu_set_t *unused)
{
	pthread_attr_t attributes;
	pthread_t thread;
	cpu_set_t one;
	int cpu = 0;

	while (!CPU_ISSET(cpu, unused))
		cpu++;
	CPU_CLR(cpu, unused);
	CPU_ZERO(&one);
	CPU_SET(cpu, &one);
	pthread_attr_init(&attributes);
	pthread_attr_setaffinity_np(&attributes, sizeof(one), &one);
	if (pthread_create(&thread, &attributes, work, counter))
		abort();
	return thread;
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		long *produced, *consumed;
	} layouts[] = {
		{ "packed", &packed.produced, &packed.consumed },
		{ "padded", &padded.produced, &padded.consumed },
		{ "same", &same, &same },
	};
	pthread_t producer, consumer;
	cpu_set_t cpus;

	if (sched_getaffinity(0, sizeof(cpus), &cpus) || CPU_COUNT(&cpus) < 2) {
		fputs("counters: needs 2 CPUs\n", stderr);
		return 1;
	}
	turns = 1000 * (argc > 2 ? strtol(argv[2], NULL, 10) : 2000);
	pthread_barrier_init(&ready, NULL, 2);
	for (size_t i = 0; argc > 1 && i < sizeof(layouts) / sizeof(*layouts); i++) {
		if (strcmp(argv[1], layouts[i].name))
			continue;
		producer = spawn(produce, layouts[i].produced, &cpus);
		consumer = spawn(consume, layouts[i].consumed, &cpus);
		return pthread_join(producer, NULL) || pthread_join(consumer, NULL);
	}
	fputs("usage: counters packed|padded|same [THOUSANDS]\n", stderr);
	return 2;
}
