// SPDX-License-Identifier: GPL-2.0-only
/* Preloaded, writes the nanoseconds from a program's start to its exit into the file "elapsed". */
#include <stdio.h>
#include <time.h>
#include <unistd.h>

static long long start;
static pid_t timed;

static long long nanoseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static __attribute__((constructor)) void start_watch(void)
{
	timed = getpid();
	start = nanoseconds();
}

static __attribute__((destructor)) void stop_watch(void)
{
	long long elapsed = nanoseconds() - start;
	FILE *file = getpid() == timed ? fopen("elapsed", "w") : NULL;

	if (file) {
		fprintf(file, "%lld\n", elapsed);
		fclose(file);
	}
}
