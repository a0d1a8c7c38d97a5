// SPDX-License-Identifier: GPL-2.0-only
/*
 * Count a loop's instructions and cycles through the module's interface alone.
 *
 *	cc -O2 -o count-loop count-loop.c && sudo ./count-loop
 */
#include <armpmu_x.h>
#include <err.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define ITERATIONS	1000000
#define NR_EVENTS	2

static const char * const names[NR_EVENTS] = { "instructions", "cycles" };

/* One group, so that both are counted over the same time. */
static const struct armpmu_x_event events[NR_EVENTS] = {
	{ .number = 0x08, .levels = ARMPMU_X_LEVEL_USER },
	{ .number = 0x11, .levels = ARMPMU_X_LEVEL_USER, .flags = ARMPMU_X_EVENT_MEMBER },
};

static void call(int fd, unsigned long request, void *argument, const char *what)
{
	struct armpmu_x_refusal refusal = { .size = sizeof(refusal) };

	if (!ioctl(fd, request, argument))
		return;
	warn("cannot %s", what);
	if (!ioctl(fd, ARMPMU_X_GET_REFUSAL, &refusal))
		warnx("the reason is %u of enum armpmu_x_reason", refusal.reason);
	exit(EXIT_FAILURE);
}

/* Follow this thread, on whichever CPU it runs. */
static void configure(int fd, unsigned int nr_cpus)
{
	uint32_t cpus[nr_cpus];
	struct armpmu_x_config config = {
		.size = sizeof(config),
		.flags = ARMPMU_X_CONFIG_TASKS,
		.cpus = (uintptr_t)cpus,
		.nr_cpus = nr_cpus,
		.events = (uintptr_t)events,
		.nr_events = NR_EVENTS,
		.event_size = sizeof(*events),
	};
	struct armpmu_x_follow follow = { .size = sizeof(follow), .pid = getpid() };

	for (unsigned int cpu = 0; cpu < nr_cpus; cpu++)
		cpus[cpu] = cpu;
	call(fd, ARMPMU_X_CONFIGURE, &config, "configure");
	call(fd, ARMPMU_X_FOLLOW, &follow, "follow");
}

/* Two instructions in each iteration. */
static void loop(unsigned long iterations)
{
	asm volatile("1:	subs	%0, %0, #1\n"
		     "	b.ne	1b" : "+r" (iterations) : : "cc");
}

static void print_counts(int fd, unsigned int nr_cpus)
{
	struct armpmu_x_count counts[nr_cpus][NR_EVENTS];
	struct armpmu_x_read request = {
		.size = sizeof(request),
		.nr_rows = nr_cpus,
		.counts = (uintptr_t)counts,
		.count_size = sizeof(**counts),
	};

	call(fd, ARMPMU_X_READ_COUNTS, &request, "read");
	for (int event = 0; event < NR_EVENTS; event++) {
		unsigned long long total = 0;
		const char *doubt = "";

		for (unsigned int cpu = 0; cpu < nr_cpus; cpu++) {
			const struct armpmu_x_count *count = &counts[cpu][event];

			total += count->count;
			if (count->flags || count->time_running < count->time_enabled)
				doubt = " (not counted in full)";
		}
		printf("%llu %s%s\n", total, names[event], doubt);
	}
}

int main(void)
{
	unsigned int nr_cpus = sysconf(_SC_NPROCESSORS_CONF);
	int fd = open(ARMPMU_X_DEVICE, O_RDWR | O_CLOEXEC);

	if (fd < 0)
		err(EXIT_FAILURE, ARMPMU_X_DEVICE);
	configure(fd, nr_cpus);
	call(fd, ARMPMU_X_START, NULL, "start");
	loop(ITERATIONS);
	call(fd, ARMPMU_X_STOP, NULL, "stop");
	print_counts(fd, nr_cpus);
	return close(fd);
}
