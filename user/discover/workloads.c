// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <sys/mman.h>
#include <unistd.h>

#include "discover/caches.h"
#include "discover/workloads.h"

#define TURNS		8192
#define SLOW_TURNS	512

/* More pages than a first TLB holds and fewer than a second does; and more than a second does. */
#define FEW_PAGES	256
#define MANY_PAGES	8192
#define MOST_CODE_BYTES	(64 << 20)
#define CODE_LINES	8192

#define HAS(quantity, n)		[PMUX_Q_##quantity] = { n, n, n }
#define ABOUT(quantity, least, n, most)	[PMUX_Q_##quantity] = { least, n, most }
#define BOUNDS(least, likely, most)	((struct pmux_bounds){ least, likely, most })
#define UP_TO(most)			BOUNDS(0, NAN, most)
/* A prefetcher may add a few, and a TLB may join neighbouring pages in one entry. */
#define MOSTLY				BOUNDS(0.3F, 0.8F, 1.3F)
/* The same, for code: it goes round in one order, and so finds nothing that it left. */
#define NEARLY_ALL			BOUNDS(0.3F, 1, 1.3F)

#define WORKLOAD(title, function, text, ...) \
	{ .name = title, .summary = text, .loop.run = pmux_loop_##function, .content = { __VA_ARGS__ } }

/* The content leaves out the subtraction and the branch that end each turn. */
static const struct pmux_workload simple[] = {
	WORKLOAD("integer", integer, "8 independent integer operations", HAS(INTEGER, 8)),
	WORKLOAD("chain", chain, "8 integer operations that each wait for the last",
		 HAS(INTEGER, PMUX_CHAIN_LENGTH)),
	WORKLOAD("double", double, "4 additions of doubles", HAS(DOUBLE, 4)),
	WORKLOAD("single", single, "4 additions of floats", HAS(SINGLE, 4)),
	WORKLOAD("simd", simd, "4 NEON additions of 32-bit integers", HAS(SIMD, 4)),
	WORKLOAD("crypto", crypto, "4 rounds of AES", HAS(CRYPTO, 4)),
	WORKLOAD("load", load, "4 loads that hit level 1", HAS(LOAD, 4)),
	WORKLOAD("store", store, "4 stores that hit level 1", HAS(STORE, 4)),
	WORKLOAD("unaligned-load", unaligned_load, "a load across two cache lines",
		 HAS(LOAD, 1), HAS(UNALIGNED_LOAD, 1)),
	WORKLOAD("unaligned-store", unaligned_store, "a store across two cache lines",
		 HAS(STORE, 1), HAS(UNALIGNED_STORE, 1)),
	WORKLOAD("acquire", acquire, "an LDAR", HAS(LOAD, 1), HAS(ACQUIRE, 1)),
	WORKLOAD("release", release, "an STLR", HAS(STORE, 1), HAS(RELEASE, 1)),
	WORKLOAD("exclusive-load", exclusive_load, "an LDXR", HAS(LOAD, 1), HAS(EXCLUSIVE_LOAD, 1)),
	WORKLOAD("exclusive-pair", exclusive_pair, "an LDXR and an STXR", HAS(LOAD, 1),
		 HAS(EXCLUSIVE_LOAD, 1), HAS(STORE, 1), HAS(EXCLUSIVE_STORE, 1)),
	WORKLOAD("isb", isb, "an ISB", HAS(ISB, 1)),
	WORKLOAD("dsb", dsb, "a DSB", HAS(DSB, 1)),
	WORKLOAD("dmb", dmb, "a DMB", HAS(DMB, 1)),
	WORKLOAD("jump", jump, "4 direct jumps", HAS(JUMP, 4)),
	WORKLOAD("not-taken", not_taken, "4 branches that are not taken", HAS(NOT_TAKEN, 4)),
	WORKLOAD("call", call, "2 calls and their returns", HAS(JUMP, 2), HAS(RETURN, 2)),
	WORKLOAD("indirect", indirect, "2 indirect jumps that never change their targets",
		 HAS(INDIRECT, 2), HAS(HINT, 2)),
	WORKLOAD("random-branch", random_branch, "a branch that is taken at random",
		 HAS(INTEGER, 1.5F), HAS(TAKEN, 0.5F), HAS(NOT_TAKEN, 0.5F),
		 ABOUT(WRONG_DIRECTION, 0.4F, 0.5F, 0.7F)),
	WORKLOAD("random-target", random_target, "an indirect jump to one of two targets at random",
		 HAS(INTEGER, 3), HAS(INDIRECT, 1), HAS(HINT, 1), HAS(JUMP, 1),
		 ABOUT(WRONG_TARGET, 0.4F, 0.5F, 1)),
	WORKLOAD("wrong-return", wrong_return, "a return that does not go back to its call",
		 HAS(JUMP, 1), HAS(INTEGER, 1), HAS(RETURN, 1), ABOUT(WRONG_RETURN, 0.4F, 1, 1)),
	WORKLOAD("syscall", syscall, "a system call", HAS(SVC, 1)),
	WORKLOAD("page-fault", page_fault, "a system call, and a load that faults",
		 HAS(INTEGER, 1), HAS(SVC, 1), HAS(LOAD, 1), HAS(DATA_ABORT, 1)),
};

static bool has(const struct pmux_workload *workload, enum pmux_quantity quantity)
{
	return workload->content[quantity].most > 0;
}

static void add_exactly(struct pmux_bounds *bounds, float count)
{
	*bounds = BOUNDS(bounds->least + count, bounds->likely + count, bounds->most + count);
}

static struct pmux_workload *add(struct pmux_workloads *workloads, struct pmux_workload from)
{
	struct pmux_workload *workload = &workloads->list[workloads->count++];

	*workload = from;
	workload->loop.turns = TURNS;
	workload->loop.increment |= 1;
	if (from.loop.run != pmux_loop_hops) {
		add_exactly(&workload->content[PMUX_Q_COMPARE], 1);
		add_exactly(&workload->content[PMUX_Q_TAKEN], 1);
	}
	workload->content[PMUX_Q_CYCLES] = BOUNDS(1, 1, 1);
	workload->content[PMUX_Q_FRONT_STALL] = UP_TO(1);
	workload->content[PMUX_Q_BACK_STALL] = UP_TO(1);
	return workload;
}

/* Give @workload small pages of its own, or drop it. */
static bool map(struct pmux_workloads *workloads, struct pmux_workload *workload, int protection)
{
	size_t bytes = workload->loop.places * workload->loop.stride;
	u8 *base = mmap(NULL, bytes, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (base == MAP_FAILED) {
		workloads->count--;
		return false;
	}
	madvise(base, bytes, MADV_NOHUGEPAGE);
	workload->loop.base = base;
	workload->mapped_bytes = bytes;
	return true;
}

static void add_simple(struct pmux_workloads *workloads, const struct pmux_workload *from)
{
	struct pmux_workload *workload = add(workloads, *from);

	workload->loop.places = 1;
	workload->loop.stride = getpagesize();
	workload->speculates = has(from, PMUX_Q_WRONG_DIRECTION) || has(from, PMUX_Q_WRONG_TARGET) ||
			       has(from, PMUX_Q_WRONG_RETURN) || has(from, PMUX_Q_ISB) ||
			       has(from, PMUX_Q_SVC);
	if (has(from, PMUX_Q_SVC)) {
		/* The kernel's part is not counted, but it changes the caches and the predictors. */
		workload->loop.turns = SLOW_TURNS;
		for (int quantity = PMUX_Q_WRONG_DIRECTION; quantity < PMUX_Q_CYCLES; quantity++)
			workload->content[quantity] = UP_TO(4);
	}
	if (from->loop.run == pmux_loop_integer) {
		workload->content[PMUX_Q_FRONT_STALL] = BOUNDS(0, 0, 0.6F);
		workload->content[PMUX_Q_BACK_STALL] = BOUNDS(0, 0, 0.6F);
	}
	map(workloads, workload, PROT_READ | PROT_WRITE);
}

/* The cache's size may be out by half, and an uneven use of its sets adds misses. */
static struct pmux_bounds misses(u64 cache_bytes, u64 footprint)
{
	float fits = (float)cache_bytes / (float)footprint;

	if (fits >= 1)
		return BOUNDS(0, 0, 0.6F / fits);
	return BOUNDS(fmaxf(0, 0.8F * (1 - 1.5F * fits)), 1 - fits, 1.3F);
}

static struct pmux_workload *add_scatter(struct pmux_workloads *workloads, const struct pmux_rig *rig,
					 const char *name, const char *summary, bool store,
					 u64 bytes)
{
	struct pmux_workload *workload = add(workloads, (struct pmux_workload){
		.name = name, .summary = summary,
		.loop = pmux_rig_scatter(rig, store ? pmux_loop_scatter_store : pmux_loop_scatter_load,
					 bytes),
	});

	add_exactly(&workload->content[PMUX_Q_INTEGER], store ? 3 : 4);
	add_exactly(&workload->content[store ? PMUX_Q_STORE : PMUX_Q_LOAD], 1);
	return workload;
}

static void add_level(struct pmux_workloads *workloads, const struct pmux_rig *rig, const char *name,
		      const char *summary, bool store, size_t level)
{
	const struct pmux_caches *caches = &rig->caches;
	bool cached = level < caches->count;
	u64 bytes = cached ? pmux_caches_footprint(caches, level) : rig->pool_bytes;
	struct pmux_workload *workload = add_scatter(workloads, rig, name, summary, store, bytes);
	struct pmux_bounds *content = workload->content;
	struct pmux_bounds *miss = &content[store ? PMUX_Q_STORE_L1_MISS : PMUX_Q_LOAD_L1_MISS];

	miss[0] = misses(caches->bytes[0], bytes);
	miss[1] = misses(caches->bytes[1], bytes);
	miss[2] = misses(caches->bytes[caches->count - 1], bytes);
	/* The pool may or may not have got huge pages. */
	content[store ? PMUX_Q_STORE_TLB_MISS : PMUX_Q_LOAD_TLB_MISS] = UP_TO(1.3F);
	if (bytes > (u64)FEW_PAGES * getpagesize())
		content[PMUX_Q_DATA_WALK] = UP_TO(1.3F);
	if (!cached) {
		content[PMUX_Q_BACK_STALL] = BOUNDS(store ? 0.3F : 0.6F, 1, 1);
		content[PMUX_Q_FRONT_STALL] = BOUNDS(0, 0, 0.3F);
	} else {
		content[PMUX_Q_BACK_STALL].likely = 1;
	}
	workload->warm_bytes = cached ? bytes : 0;
}

/* A little over a page, so that the places spread over the sets of any cache and TLB. */
static u64 page_stride(void)
{
	return getpagesize() + getpagesize() / 16 + PMUX_LINE_BYTES;
}

/* Pages that are only read are all the kernel's page of zeros, so these miss no cache. */
static void add_pages(struct pmux_workloads *workloads, const struct pmux_rig *rig, const char *name,
		      const char *summary, bool store, u64 pages)
{
	struct pmux_workload *workload = add_scatter(workloads, rig, name, summary, store, 0);
	struct pmux_loop *loop = &workload->loop;

	workload->content[store ? PMUX_Q_STORE_TLB_MISS : PMUX_Q_LOAD_TLB_MISS] = MOSTLY;
	workload->content[PMUX_Q_DATA_WALK] = pages > FEW_PAGES ? MOSTLY : BOUNDS(0, 0, 0.1F);
	/* That one page may be larger than level 1. */
	workload->content[store ? PMUX_Q_STORE_L1_MISS : PMUX_Q_LOAD_L1_MISS] =
		pages > FEW_PAGES ? UP_TO(1.3F) : BOUNDS(0, 0, 0.15F);
	loop->places = pages;
	loop->stride = page_stride();
	if (!map(workloads, workload, store ? PROT_READ | PROT_WRITE : PROT_READ))
		return;
	for (u8 *at = loop->base; at < loop->base + pages * loop->stride; at += loop->stride) {
		if (store)
			*at = 0;
		asm volatile("" : : "r" (*at));
	}
}

static void add_code(struct pmux_workloads *workloads, const char *name, const char *summary,
		     u64 places, u64 stride)
{
	struct pmux_workload *workload;
	struct pmux_bounds *content;

	while (places * stride > MOST_CODE_BYTES)
		places /= 2;
	workload = add(workloads, (struct pmux_workload){
		.name = name, .summary = summary, .speculates = true,
		.loop = { .run = pmux_loop_hops, .places = places, .stride = stride },
		/* The caller's loop is the compiler's, and runs once for all the places. */
		.content = { HAS(JUMP, 1), ABOUT(INTEGER, 0, 0, 0.03F), ABOUT(LOAD, 0, 0, 0.03F) },
	});
	content = workload->content;
	content[PMUX_Q_WRONG_DIRECTION] = UP_TO(1);
	/* A core may fetch a few lines past each jump. With large pages, the lines may all fit. */
	content[PMUX_Q_CODE_MISS] = places >= CODE_LINES / 2 ? BOUNDS(0.4F, 1, 4) : UP_TO(4);
	content[PMUX_Q_CODE_TLB_MISS] = stride > PMUX_LINE_BYTES ? NEARLY_ALL : UP_TO(1.3F);
	if (stride > PMUX_LINE_BYTES)
		content[PMUX_Q_CODE_WALK] = places == MANY_PAGES ? NEARLY_ALL :
					    places > FEW_PAGES ? UP_TO(1.3F) : BOUNDS(0, 0, 0.1F);
	if (places >= CODE_LINES / 2) {
		content[PMUX_Q_FRONT_STALL] = BOUNDS(0.3F, 1, 1);
		content[PMUX_Q_BACK_STALL] = BOUNDS(0, 0, 0.3F);
	} else if (places <= FEW_PAGES) {
		content[PMUX_Q_CODE_MISS].likely = 0;
	}
	if (!map(workloads, workload, PROT_READ | PROT_WRITE))
		return;
	pmux_loop_write_hops(&workload->loop);
	/* A security module may forbid new code. */
	if (mprotect(workload->loop.base, workload->mapped_bytes, PROT_READ | PROT_EXEC)) {
		munmap(workload->loop.base, workload->mapped_bytes);
		workloads->count--;
	}
}

void pmux_workloads_make(struct pmux_workloads *workloads, const struct pmux_rig *rig)
{
	size_t memory = rig->caches.count;

	workloads->count = 0;
	for (size_t i = 0; i < ARRAY_SIZE(simple); i++)
		if (!has(&simple[i], PMUX_Q_CRYPTO) || pmux_loops_have_crypto())
			add_simple(workloads, &simple[i]);
	add_level(workloads, rig, "load-l2", "a load from level 2", false, 1);
	add_level(workloads, rig, "store-l2", "a store to level 2", true, 1);
	if (memory > 2)
		add_level(workloads, rig, "load-llc", "a load from the last cache", false, memory - 1);
	add_level(workloads, rig, "load-memory", "a load from memory", false, memory);
	add_level(workloads, rig, "store-memory", "a store to memory", true, memory);
	add_pages(workloads, rig, "load-pages", "a load from one of 256 pages", false, FEW_PAGES);
	add_pages(workloads, rig, "store-pages", "a store to one of 256 pages", true, FEW_PAGES);
	add_pages(workloads, rig, "load-walks", "a load from one of 8192 pages", false, MANY_PAGES);
	add_code(workloads, "code-lines", "a jump to one of 8192 cache lines", CODE_LINES,
		 PMUX_LINE_BYTES);
	add_code(workloads, "code-pages", "a jump to one of 256 pages", FEW_PAGES, page_stride());
	add_code(workloads, "code-walks", "a jump to one of up to 8192 pages", MANY_PAGES,
		 page_stride());
}

void pmux_workloads_free(struct pmux_workloads *workloads)
{
	for (size_t i = 0; i < workloads->count; i++)
		if (workloads->list[i].mapped_bytes)
			munmap(workloads->list[i].loop.base, workloads->list[i].mapped_bytes);
	workloads->count = 0;
}

void pmux_workload_warm(struct pmux_workload *workload, const struct pmux_rig *rig)
{
	pmux_rig_touch(rig, 0, workload->warm_bytes);
}
