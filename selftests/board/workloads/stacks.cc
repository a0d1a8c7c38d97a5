// SPDX-License-Identifier: GPL-2.0-only
// cflags: -fomit-frame-pointer -fno-optimize-sibling-calls -mbranch-protection=pac-ret
/*
 * stacks MILLIONS WAY...: for each of these ways, run about that many million instructions in
 * code with no frame pointers.
 *
 *	shares	in spin(): half for parse(), 30% for render(), and 20% for order(), through libc
 *	thread	the same, in a second thread
 *	signal	in a handler, while interrupted() runs
 *	brief	in calls so short that most samples hit a prologue, an epilogue, the PLT or the vDSO
 *	deep	under 20 frames of 1 KiB each
 */
#include <alloca.h>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <pthread.h>

#define noipa __attribute__((noipa))
#define keep(pointer) asm volatile("" : : "r" (pointer) : "memory")

namespace shop {
noipa void spin(long instructions)
{
	for (long left = instructions / 2; left; left--)
		asm volatile("");
}

inline __attribute__((always_inline)) void scan(long instructions)
{
	spin(instructions);
}

noipa void parse()
{
	scan(500000);
}

struct View {
	virtual void render(size_t bytes) const = 0;
};

struct Page : View {
	noipa void render(size_t bytes) const override
	{
		keep(alloca(bytes));
		spin(300000);
	}
};

noipa int compare(const void *, const void *)
{
	spin(200000);
	return 0;
}

noipa void order()
{
	int two[2] = {};

	qsort(two, 2, sizeof(*two), compare);
}

noipa void serve(const View &view, long millions)
{
	while (millions--) {
		parse();
		view.render(100 + millions % 7 * 100);
		order();
	}
}
}

static noipa void shares(long millions)
{
	shop::serve(shop::Page(), millions);
}

static noipa void *worker(void *millions)
{
	shares(*static_cast<long *>(millions));
	return nullptr;
}

static noipa void in_a_thread(long millions)
{
	pthread_t thread;

	if (pthread_create(&thread, nullptr, worker, &millions) || pthread_join(thread, nullptr))
		abort();
}

#ifdef __aarch64__ /* a benchmark runs the other ways on the host */
static noipa void handler(int, siginfo_t *, void *context)
{
	shop::spin(1000000);
	static_cast<ucontext_t *>(context)->uc_mcontext.pc += 4;
}

/* It has no frame, so only the signal's copy of the link register names its caller. */
static noipa void interrupted()
{
	asm volatile("udf #0");
}

static noipa void in_a_handler(long millions)
{
	struct sigaction action = {};

	action.sa_sigaction = handler;
	action.sa_flags = SA_SIGINFO;
	sigaction(SIGILL, &action, nullptr);
	while (millions--)
		interrupted();
}
#endif

static noipa void tell_time()
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
}

static noipa void brief(long millions)
{
	for (long left = millions * 5000; left; left--)
		tell_time();
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static noipa void descend(int depth, long millions)
{
	char room[1024];

	keep(room);
	if (depth > 1)
		descend(depth - 1, millions);
	else
		shop::spin(1000000 * millions);
}

static noipa void deep(long millions)
{
	descend(20, millions);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(long millions);
	} ways[] = {
		{ "shares", shares }, { "thread", in_a_thread }, { "brief", brief }, { "deep", deep },
#ifdef __aarch64__
		{ "signal", in_a_handler },
#endif
	};

	for (int i = 2; i < argc; i++)
		for (const auto &way : ways)
			if (!strcmp(argv[i], way.name))
				way.run(strtol(argv[1], nullptr, 10));
	return 0;
}
