// SPDX-License-Identifier: GPL-2.0-only
/*
 * Caches and TLBs. Each core has a level 1 and a level 2; all share a system cache and a
 * directory that keeps them coherent. Threads race on the shared two without a lock: a lost
 * update changes only the source of one access.
 */
#include "model.h"
#include "qemu/units.h"
#include "qemu/xxhash.h"

#define LINE_SHIFT	6
#define PAGE_SHIFT	12
#define WAYS		4
#define SETS(bytes)	((bytes) / WAYS >> LINE_SHIFT)

#define TLB_HIT_CYCLES	1
#define TLB_L2_CYCLES	5
#define TLB_WALK_CYCLES	29
#define FETCH_CYCLES	4

/* Tags, the last used first. A tag is a physical line number above a directory version. */
struct set {
	uint64_t tags[WAYS];
};

#define VERSION_BITS 16

/* The private caches are indexed by virtual address, so page allocation cannot change a result. */
struct caches {
	struct set l1[SETS(64 * KiB)], l2[SETS(1 * MiB)];
	uint64_t instructions[64 * KiB >> LINE_SHIFT];
	uint64_t itlb[64], dtlb[64], l2_tlb[2048];
};

struct directory_entry {
	uint16_t version;	/* a copy with another version is stale */
	uint16_t thread;	/* that wrote last */
	uint8_t owner;		/* 1 + the core that holds the line modified, or 0 */
	uint8_t debtor;		/* 1 + the core that owes transfers, or 0 */
	bool dirty;		/* DRAM has yet to get the last write */
	uint32_t writes;	/* by the owner */
	uint32_t debt;
};

static struct set system_cache[SETS(4 * MiB)];
static struct directory_entry directory[256 * MiB >> LINE_SHIFT];

static const unsigned int latency[] = {
	[FROM_L1] = 4, [FROM_L2] = 12, [FROM_PEER] = 80, [FROM_SYSTEM_CACHE] = 48, [FROM_DRAM] = 200,
};

struct caches *caches_new(void)
{
	return g_new0(struct caches, 1);
}

static bool hit_direct(uint64_t *tags, size_t count, uint64_t index, uint64_t tag)
{
	bool hit = tags[index % count] == tag;

	tags[index % count] = tag;
	return hit;
}

#define HIT_DIRECT(tags, index, tag) hit_direct(tags, ARRAY_SIZE(tags), index, tag)

/* Put a tag first. Returns the one that it replaces: the same line's, or else the oldest. */
static uint64_t touch(struct set *set, uint64_t tag)
{
	uint64_t moved = tag;

	for (int way = 0; way < WAYS; way++) {
		uint64_t old = set->tags[way];

		set->tags[way] = moved;
		moved = old;
		if (!((old ^ tag) >> VERSION_BITS))
			break;
	}
	return moved;
}

#define SET_OF(sets, address) (&(sets)[((address) >> LINE_SHIFT) % ARRAY_SIZE(sets)])

/* Hashed, as on a mesh, so that no choice of physical pages crowds some sets and spares others. */
static struct set *system_set_of(uint64_t line)
{
	return &system_cache[qemu_xxhash2(line) % ARRAY_SIZE(system_cache)];
}

void cache_fetch(struct core *core, uint64_t pc)
{
	uint64_t line = pc >> LINE_SHIFT, page = pc >> PAGE_SHIFT;
	struct caches *caches = core->caches;

	core->fetched_line = line;
	core->tally[T_FETCH]++;
	if (!HIT_DIRECT(caches->instructions, line, line)) {
		core->tally[T_FETCH_MISS]++;
		stall(core, T_STALL_FETCH, FETCH_CYCLES);
	}
	if (!HIT_DIRECT(caches->itlb, page, page)) {
		bool walk = !HIT_DIRECT(caches->l2_tlb, page, page);

		core->tally[T_ITLB_MISS]++;
		core->tally[T_ITLB_WALK] += walk;
		stall(core, T_STALL_ITLB, (walk ? TLB_WALK_CYCLES : TLB_L2_CYCLES) / 4);
	}
}

/* The access has just been made, so QEMU's own TLB holds its page. */
static bool find_physical(CPUState *cpu, int mmu_index, struct operation *op)
{
	const CPUTLBDescFast *tlb = &cpu->neg.tlb.f[mmu_index];
	size_t index = (op->address >> PAGE_SHIFT) & (tlb->mask >> CPU_TLB_ENTRY_BITS);

	if ((tlb->table[index].addr_read ^ op->address) >> PAGE_SHIFT)
		return false;
	op->physical = deposit64(cpu->neg.tlb.d[mmu_index].fulltlb[index].phys_addr, 0, PAGE_SHIFT,
				 op->address);
	return true;
}

static void translate(struct core *core, struct operation *op)
{
	ARMMMUIdx user = core->el == 2 ? ARMMMUIdx_E20_0 : ARMMMUIdx_E10_0;
	uint64_t page = op->address >> PAGE_SHIFT, tag;
	CPUState *cpu = env_cpu(core->env);

	if (!find_physical(cpu, EX_TBFLAG_ANY(core->env->hflags, MMUIDX), op))
		find_physical(cpu, arm_to_core_mmu_idx(user), op);	/* LDTR and STTR */

	/* With the frame in the tag, neither address spaces nor invalidation need a model. */
	tag = page ^ (op->physical >> PAGE_SHIFT << 36);
	op->translation_latency = TLB_HIT_CYCLES;
	if (likely(HIT_DIRECT(core->caches->dtlb, page, tag)))
		return;
	op->tlb_walk = !HIT_DIRECT(core->caches->l2_tlb, page, tag);
	op->translation_latency = op->tlb_walk ? TLB_WALK_CYCLES : TLB_L2_CYCLES;
	core->tally[T_DTLB_LOAD_MISS + (op->run.kind == T_STORE)]++;
	core->tally[T_DTLB_WALK] += op->tlb_walk;
	stall(core, T_STALL_DTLB, op->translation_latency / 4);
}

/* Some kernels put no thread id in CONTEXTIDR. Each thread's own data is on other pages. */
static uint16_t current_thread(const struct core *core)
{
	const CPUARMState *env = core->env;

	return (env->cp15.contextidr_el[1] ^ env->cp15.contextidr_el[2]) ?:
	       env->cp15.tpidr_el[0] >> 12;
}

static struct directory_entry *entry_of(uint64_t line)
{
	return &directory[line % ARRAY_SIZE(directory)];
}

/*
 * Emulated cores take turns, for milliseconds, where real ones would fight over a line at every
 * access. So a core that gets back a line which another thread has written N times meanwhile pays
 * for N transfers, one an access, as if the two had run side by side.
 */
static void take_from_peer(struct core *core, struct directory_entry *entry, bool had_it)
{
	if (had_it && entry->thread != current_thread(core)) {
		entry->debtor = core->index + 1;
		entry->debt = entry->writes - 1;
	}
	entry->owner = 0;
}

/* Tell the DSU and the memory controllers. A line that was written goes to DRAM as it is evicted. */
static void count_system_access(struct core *core, uint64_t line, uint64_t evicted,
				enum source source)
{
	struct system_access access = {
		.line = line, .evicted_line = evicted, .refill = source == FROM_DRAM,
		.write_back = evicted != line && entry_of(evicted)->dirty,
	};

	if (access.write_back)
		entry_of(evicted)->dirty = false;
	uncore_count(core, &access);
}

static enum source refill(struct core *core, const struct operation *op, uint64_t tag)
{
	uint64_t old = touch(SET_OF(core->caches->l2, op->address), tag);
	uint64_t line = tag >> VERSION_BITS, old_line = old >> VERSION_BITS, evicted;
	struct directory_entry *entry = entry_of(line);
	enum source source;

	if (old == tag)
		return FROM_L2;
	if (old_line != line && entry_of(old_line)->owner == core->index + 1)
		entry_of(old_line)->owner = 0;

	evicted = touch(system_set_of(line), line << VERSION_BITS) >> VERSION_BITS;
	source = evicted == line ? FROM_SYSTEM_CACHE : FROM_DRAM;
	if (entry->owner && entry->owner != core->index + 1 && (evicted == line || old_line == line)) {
		take_from_peer(core, entry, old_line == line);
		source = FROM_PEER;
	}
	if (model_switches.dsu || model_switches.dmc)
		count_system_access(core, line, evicted, source);
	return source;
}

static void write_line(struct core *core, const struct operation *op, struct directory_entry *entry)
{
	if (entry->owner != core->index + 1) {
		uint64_t tag = op->physical >> LINE_SHIFT << VERSION_BITS | ++entry->version;

		entry->owner = core->index + 1;
		entry->writes = 0;
		touch(SET_OF(core->caches->l1, op->address), tag);
		touch(SET_OF(core->caches->l2, op->address), tag);
	}
	entry->thread = current_thread(core);
	entry->dirty = true;
	entry->writes++;
}

/* Misses overlap with other work, so only part of the latency stalls the core. */
static void count_miss(struct core *core, struct operation *op)
{
	if (op->source != FROM_L2)
		op->memory_latency += (op->address >> LINE_SHIFT) % 16;	/* the distance on the mesh */

	if (op->run.kind == T_STORE) {
		core->tally[T_STORE_L2 + op->source - FROM_L2]++;
		stall(core, T_STALL_STORE, op->memory_latency / 8);
	} else {
		core->tally[T_LOAD_L2 + op->source - FROM_L2]++;
		stall(core, op->source == FROM_L2 ? T_STALL_L2 : T_STALL_MEMORY,
		      op->memory_latency / 4);
	}
}

void cache_access(struct core *core, struct operation *op)
{
	struct set *l1 = SET_OF(core->caches->l1, op->address);
	struct directory_entry *entry;
	uint64_t tag;

	translate(core, op);
	entry = entry_of(op->physical >> LINE_SHIFT);
	tag = op->physical >> LINE_SHIFT << VERSION_BITS | entry->version;

	if (l1->tags[0] != tag && touch(l1, tag) != tag) {
		op->source = refill(core, op, tag);
	} else if (unlikely(entry->debt) && entry->debtor == core->index + 1) {
		entry->debt--;
		op->source = FROM_PEER;
	}
	if (op->run.kind != T_LOAD)
		write_line(core, op, entry);

	op->memory_latency = latency[op->source];
	if (op->source != FROM_L1)
		count_miss(core, op);
}
