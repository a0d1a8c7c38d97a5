// SPDX-License-Identifier: GPL-2.0-only
/*
 * counters packed|padded|same|heap|mutex [THOUSANDS]: two threads, on two CPUs, each count that
 * many thousand times. Their counters share a cache line (false sharing), have a line each, are
 * one and the same (true sharing), share a line on the heap, or are one under a mutex there.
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

/* The threads begin each round together, lest one do all its work while the other is held up. */
#define ROUNDS 8

static pthread_barrier_t ready OWN_LINE;
static long turns;	/* in a round */

static void produce(void *argument)
{
	volatile long *counter = argument;

	for (long left = turns; left; left--)
		++*counter;	/* the producer's line */
}

static void consume(void *argument)
{
	volatile long *counter = argument;

	for (long left = turns; left; left--)
		--*counter;	/* the consumer's line */
}

struct queue {
	pthread_mutex_t lock;
	volatile long head;
	volatile long tail;
};

static void push(void *argument)
{
	struct queue *queue = argument;

	for (long left = turns; left; left--)
		queue->head++;
}

static void pop(void *argument)
{
	struct queue *queue = argument;

	for (long left = turns; left; left--)
		queue->tail++;
}

static void push_locked(void *argument)
{
	struct queue *queue = argument;

	for (long left = turns; left; left--) {
		pthread_mutex_lock(&queue->lock);
		queue->head++;
		pthread_mutex_unlock(&queue->lock);
	}
}

struct job {
	const char *name;
	void (*work)(void *argument);
	void *counter;
};

static void *run_rounds(void *argument)
{
	const struct job *job = argument;

	pthread_setname_np(pthread_self(), job->name);
	for (int round = 0; round < ROUNDS; round++) {
		pthread_barrier_wait(&ready);
		job->work(job->counter);
	}
	return NULL;
}

/* Start a thread on the first of the @unused CPUs. */
static pthread_t spawn(struct job *job, cpu_set_t *unused)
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
	if (pthread_create(&thread, &attributes, run_rounds, job))
		abort();
	return thread;
}

int main(int argc, char **argv)
{
	struct queue *queue = aligned_alloc(128, 128);
	const struct {
		const char *name;
		void (*produce)(void *argument);
		void (*consume)(void *argument);
		void *produced, *consumed;
	} layouts[] = {
		{ "packed", produce, consume, &packed.produced, &packed.consumed },
		{ "padded", produce, consume, &padded.produced, &padded.consumed },
		{ "same", produce, consume, &same, &same },
		{ "heap", push, pop, queue, queue },
		{ "mutex", push_locked, push_locked, queue, queue },
	};
	pthread_t producer, consumer;
	cpu_set_t cpus;

	if (sched_getaffinity(0, sizeof(cpus), &cpus) || CPU_COUNT(&cpus) < 2) {
		fputs("counters: needs 2 CPUs\n", stderr);
		return 1;
	}
	*queue = (struct queue){ .lock = PTHREAD_MUTEX_INITIALIZER };
	turns = 1000 * (argc > 2 ? strtol(argv[2], NULL, 10) : 2000) / ROUNDS;
	pthread_barrier_init(&ready, NULL, 2);
	for (size_t i = 0; argc > 1 && i < sizeof(layouts) / sizeof(*layouts); i++) {
		struct job producing = { "producer", layouts[i].produce, layouts[i].produced };
		struct job consuming = { "consumer", layouts[i].consume, layouts[i].consumed };

		if (strcmp(argv[1], layouts[i].name))
			continue;
		producer = spawn(&producing, &cpus);
		consumer = spawn(&consuming, &cpus);
		return pthread_join(producer, NULL) || pthread_join(consumer, NULL);
	}
	fputs("usage: counters packed|padded|same|heap|mutex [THOUSANDS]\n", stderr);
	return 2;
}
