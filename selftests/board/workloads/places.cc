// SPDX-License-Identifier: GPL-2.0-only
/*
 * places THOUSANDS PLACE...: loop that many thousand times in each of these
 * kinds of place, which are each named in a different way.
 */
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

typedef void spin_fn(unsigned long turns);

namespace shop {
template <typename Item> struct Queue {
	static __attribute__((noipa)) void drain(unsigned long turns)
	{
		asm volatile("1: subs %0, %0, #1; b.ne 1b" : "+r" (turns) : : "cc");
	}
};
}

/* drain() stores no frame record, so a frame-pointer chain would skip this caller. */
static __attribute__((noipa)) void calls_a_leaf(unsigned long turns)
{
	shop::Queue<int>::drain(turns);
	asm volatile("");
}

static void through_the_plt(unsigned long turns)
{
	for (turns /= 4; turns; turns--)
		dlerror();
}

static void in_the_vdso(unsigned long turns)
{
	struct timespec resolution;

	for (turns /= 16; turns; turns--)
		clock_getres(CLOCK_MONOTONIC, &resolution);
}

static void in_a_plugin(unsigned long turns)
{
	void *plugin = dlopen("libplugin.so", RTLD_NOW);

	if (!plugin)
		abort();
	reinterpret_cast<spin_fn *>(dlsym(plugin, "plugin_spin"))(turns / 3);
	dlclose(plugin);
}

static void in_generated_code(unsigned long turns)
{
	/* 1: subs x0, x0, #1; b.ne 1b; ret */
	static const unsigned int code[] = { 0xf1000400, 0x54ffffe1, 0xd65f03c0 };
	char *page = static_cast<char *>(mmap(nullptr, sizeof(code),
					      PROT_READ | PROT_WRITE | PROT_EXEC,
					      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
	char path[32];
	FILE *map;

	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	map = fopen(path, "w");
	if (page == MAP_FAILED || !map)
		abort();
	fprintf(map, "%p %zx JS:*tick app.js:7\n", page, sizeof(code));
	fclose(map);
	memcpy(page, code, sizeof(code));
	__builtin___clear_cache(page, page + sizeof(code));
	reinterpret_cast<spin_fn *>(page)(turns);
}

/* A request that the module does not know still runs its handler. */
static void in_a_module(unsigned long turns)
{
	int device = open("/dev/armpmu_x", O_RDWR);

	if (device < 0)
		abort();
	for (turns /= 100; turns; turns--)
		ioctl(device, 0);
	close(device);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		spin_fn *spin;
	} places[] = {
		{ "leaf", calls_a_leaf }, { "plt", through_the_plt }, { "vdso", in_the_vdso },
		{ "plugin", in_a_plugin }, { "jit", in_generated_code }, { "module", in_a_module },
	};

	for (int i = 2; i < argc; i++)
		for (const auto &place : places)
			if (!strcmp(argv[i], place.name))
				place.spin(1000 * strtoul(argv[1], nullptr, 10));
	return 0;
}
