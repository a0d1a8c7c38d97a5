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

struct times {
	long elapsed, running;
};

static struct times lock_times, disk_times;
static long requests;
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

/* Add the clocks' readings to @sum, with a @sign of -1 before a wait and 1 after it. */
static void add_times(struct times *sum, long sign)
{
	__atomic_add_fetch(&sum->elapsed, sign * now(), __ATOMIC_RELAXED);
	__atomic_add_fetch(&sum->running, sign * read_clock(CLOCK_THREAD_CPUTIME_ID),
			   __ATOMIC_RELAXED);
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
	add_times(&disk_times, -1);
	nanosleep(&(struct timespec){ .tv_nsec = DISK_NS }, NULL);
	add_times(&disk_times, 1);
}

static noipa void lock_log(void)
{
	add_times(&lock_times, -1);
	pthread_mutex_lock(&log_lock);
	add_times(&lock_times, 1);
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
	printf("lock: %ld ns, %ld on a CPU\n", lock_times.elapsed, lock_times.running);
	printf("disk: %ld ns, %ld on a CPU\n", disk_times.elapsed, disk_times.running);
	return 0;
}
