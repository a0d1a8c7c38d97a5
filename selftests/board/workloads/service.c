// SPDX-License-Identifier: GPL-2.0-only
/*
 * service REQUESTS [fixed]: two threads serve that many requests each. It has two faults, unless it
 * is "fixed": it holds a lock while it waits for its log's disk, and one request in 20 rebuilds
 * an index. It logs each slow request, and ends with how long it waited, by its own clock.
 */
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define noipa		__attribute__((noipa))
#define DISK_NS		50000000
#define SLOW_EVERY	20

static pthread_mutex_t log_lock = PTHREAD_MUTEX_INITIALIZER;
static long requests, lock_ns, disk_ns, disk_elapsed_ns;
static bool fixed;

static long read_clock(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return time.tv_sec * 1000000000 + time.tv_nsec;
}

static long now(void)
{
	return read_clock(CLOCK_MONOTONIC);
}

/* A clock that runs while this thread does not. */
static long off_cpu(void)
{
	return now() - read_clock(CLOCK_THREAD_CPUTIME_ID);
}

static inline __attribute__((always_inline)) void spin(long instructions)
{
	for (long left = instructions / 2; left; left--)
		asm volatile("");
}

static noipa void parse(void)
{
	spin(400000);
}

static noipa void rebuild_index(void)
{
	spin(20000000);
}

static noipa void report_slow(long from, long until)
{
	printf("slow request: %.6f,%.6f\n", (double)from / 1e9, (double)until / 1e9);
}

static noipa void apologize(void)
{
	spin(1000000);
}

static noipa void wait_for_disk(void)
{
	long start = now(), before = off_cpu();

	nanosleep(&(struct timespec){ .tv_nsec = DISK_NS }, NULL);
	__atomic_add_fetch(&disk_ns, off_cpu() - before, __ATOMIC_RELAXED);
	__atomic_add_fetch(&disk_elapsed_ns, now() - start, __ATOMIC_RELAXED);
}

static noipa void lock_log(void)
{
	long before = off_cpu();

	pthread_mutex_lock(&log_lock);
	lock_ns += off_cpu() - before;
}

static noipa void *serve(void *has_index)
{
	for (long request = 1; request <= requests; request++) {
		long start = now();

		parse();
		if (has_index && !fixed && request % SLOW_EVERY == 0) {
			rebuild_index();
			report_slow(start, now());
			apologize();
		}
		lock_log();
		if (!fixed)
			wait_for_disk();
		pthread_mutex_unlock(&log_lock);
		if (fixed)
			wait_for_disk();
	}
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t other;

	requests = argc > 1 ? strtol(argv[1], NULL, 10) : SLOW_EVERY;
	fixed = argc > 2;
	if (pthread_create(&other, NULL, serve, NULL))
		return 1;
	serve(&requests);
	pthread_join(other, NULL);
	printf("waited: %ld ns for the lock, %ld ns for the disk, which took %ld ns in all\n",
	       lock_ns, disk_ns, disk_elapsed_ns);
	return 0;
}
