// SPDX-License-Identifier: GPL-2.0-only
/*
 * jit dump|map THOUSANDS: put the functions "first", "second" and "third" at one address in turn,
 * and loop in them that many thousand times once, twice and three times.
 *
 * With "dump" they are logged in a jitdump, in the working directory. With "map" the second runs
 * in a child, there is no third, and each process has a perf-PID.map.
 */
#include <elf.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* 1: subs x0, x0, #1; b.ne 1b; ret */
static const uint32_t code[] = { 0xf1000400, 0x54ffffe1, 0xd65f03c0 };
static char *page;
static FILE *dump;

#define PUT(type, ...) do {				\
	const type items[] = { __VA_ARGS__ };		\
	fwrite(items, sizeof(items), 1, dump);		\
} while (0)

static uint64_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000UL + time.tv_nsec;
}

static FILE *create(const char *start, const char *ending)
{
	char path[64];
	FILE *file;

	snprintf(path, sizeof(path), "%s-%d.%s", start, getpid(), ending);
	file = fopen(path, "w+");
	if (!file)
		abort();
	return file;
}

static void open_dump(void)
{
	dump = create("jit", "dump");
	PUT(uint32_t, 0x4a695444, 1, 40, EM_AARCH64, 0, getpid());
	PUT(uint64_t, now(), 0);
	if (mmap(NULL, 40, PROT_READ | PROT_EXEC, MAP_PRIVATE, fileno(dump), 0) == MAP_FAILED)
		abort();
}

static void run(const char *name, unsigned int number, unsigned long turns)
{
	if (dump) {
		PUT(uint32_t, 0, 56 + strlen(name) + 1 + sizeof(code));
		PUT(uint64_t, now());
		PUT(uint32_t, getpid(), getpid());
		PUT(uint64_t, (uintptr_t)page, (uintptr_t)page, sizeof(code), number);
		fwrite(name, strlen(name) + 1, 1, dump);
		fwrite(code, sizeof(code), 1, dump);
	} else {
		FILE *map = create("/tmp/perf", "map");

		fprintf(map, "%p %zx %s\n", page, sizeof(code), name);
		fclose(map);
	}
	((void (*)(unsigned long))page)(number * turns);
}

int main(int argc, char **argv)
{
	unsigned long turns = argc == 3 ? 1000 * strtoul(argv[2], NULL, 10) : 0;

	page = mmap(NULL, sizeof(code), PROT_READ | PROT_WRITE | PROT_EXEC,
		    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (page == MAP_FAILED || !turns)
		return 2;
	memcpy(page, code, sizeof(code));
	__builtin___clear_cache(page, page + sizeof(code));
	if (!strcmp(argv[1], "dump"))
		open_dump();
	run("first", 1, turns);
	if (!dump && fork())
		return wait(NULL) < 0;
	run("second", 2, turns);
	if (dump)
		run("third", 3, turns);
	return 0;
}
