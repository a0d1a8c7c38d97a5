/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A model of the PMU, SPE and BRBE for QEMU.
 *
 * While any of them is enabled, translated code reports each instruction to model_retire(), which
 * runs the caches and the branch predictor and adds to the core's tallies. The PMU's counters
 * follow those tallies lazily; SPE and BRBE are handed the instruction.
 */
#ifndef MODEL_H
#define MODEL_H

#include "qemu/osdep.h"
#include "cpu.h"
#include "cpregs.h"
#include "internals.h"
#include "hooks.h"

#define BITS(high, low) MAKE_64BIT_MASK(low, (high) - (low) + 1)
#define SYSREG(op0, op1, crn, crm, op2) \
	ENCODE_AA64_CP_REG(CP_REG_ARM64_SYSREG_CP, crn, crm, op0, op1, op2)

/* The machine, as $PMUX_MODEL describes it. */
struct switches {
	uint64_t spe_cpus, n1_cpus, bad_event_cpus, skid;
	bool no_spe, hypervisor, spe_owned, no_spe_irq, spe_fault, partial_records, collisions;
	bool dsu, dsu_110, dsu_120, dsu_power_down, trap_dsu, dmc, lost_uncore_irq;
	bool trap_brbe, trap_pmsnevfr, trap_pmsdsfr, deep_idle;
	bool stuck_bit, ignore_filter, lost_pmu_irq, lost_spe_irq, biased_spe, unknown_core;
	bool no_slot_events, smt, shifted_writes, lenient;
};

extern struct switches model_switches;

/* What a core adds up. Each instruction is of exactly one kind, from T_INTEGER to T_ERET. */
enum tally {
	T_END,
	T_INTEGER, T_FLOAT, T_SIMD, T_CRYPTO,
	T_SYSTEM, T_ISB, T_DSB, T_DMB, T_SYSCALL,
	T_LOAD, T_STORE, T_ATOMIC,
	T_JUMP, T_CALL, T_CONDITIONAL, T_INDIRECT_JUMP, T_INDIRECT_CALL, T_RETURN, T_ERET,

	T_CYCLES,
	T_WRONG_CONDITION, T_WRONG_TARGET, T_WRONG_RETURN,
	T_LOAD_EXCLUSIVE, T_STORE_EXCLUSIVE, T_LOAD_ORDERED, T_STORE_ORDERED,
	T_LOAD_UNALIGNED, T_STORE_UNALIGNED,
	/* Level 1 misses, in the order of enum source */
	T_LOAD_L2, T_LOAD_PEER, T_LOAD_SYSTEM, T_LOAD_DRAM,
	T_STORE_L2, T_STORE_PEER, T_STORE_SYSTEM, T_STORE_DRAM,
	T_DTLB_LOAD_MISS, T_DTLB_STORE_MISS, T_DTLB_WALK,
	T_FETCH, T_FETCH_MISS, T_ITLB_MISS, T_ITLB_WALK,
	/* Cycles in which no instruction retires */
	T_STALL_FETCH, T_STALL_ITLB, T_STALL_FLUSH, T_WRONG_PATH,
	T_STALL_L2, T_STALL_MEMORY, T_STALL_STORE, T_STALL_DTLB, T_STALL_BUSY,
	T_EXC_SVC, T_EXC_IRQ, T_EXC_FETCH, T_EXC_DATA, T_EXC_OTHER,
	T_SPE_POPULATION, T_SPE_SAMPLE, T_SPE_KEPT, T_SPE_COLLISION,
	T_SPE_BRANCH, T_SPE_LOAD, T_SPE_STORE, T_SPE_TYPE, T_SPE_EVENT, T_SPE_LATENCY,
	T_BRANCH_RECORD,
	TALLIES
};

/* An instruction as the translator describes it, and the integer ones that directly follow it. */
union run {
	struct {
		uint8_t kind;
		uint8_t followers;
		uint8_t alignment_mask;
		bool taken : 1, vector : 1, exclusive : 1, ordered : 1;
	};
	uint32_t packed;
};

enum source { FROM_L1, FROM_L2, FROM_PEER, FROM_SYSTEM_CACHE, FROM_DRAM };

/* What became of one instruction. */
struct operation {
	union run run;
	uint64_t pc;
	uint64_t address;	/* of the data, or of the next instruction after a branch */
	uint64_t physical;
	enum source source;
	unsigned int memory_latency, translation_latency;
	bool tlb_walk, mispredicted;
};

static inline bool is_access(enum tally kind)
{
	return kind >= T_LOAD && kind <= T_ATOMIC;
}

static inline bool is_branch(enum tally kind)
{
	return kind >= T_JUMP && kind <= T_ERET;
}

/* A miss of level 2, and what it made the system cache ask of DRAM. */
struct system_access {
	uint64_t line, evicted_line;
	bool refill, write_back;
};

#define for_each_counter(n, mask) \
	for (uint32_t left = (mask), n; n = ctz32(left), left; left &= left - 1)

#define PMU_COUNTERS		6
#define PMU_CYCLE_COUNTER	31

struct event {
	uint16_t number;
	uint8_t flags;
	uint8_t tallies[T_CYCLES + 1];	/* summed, up to T_END */
};

struct counter {
	uint64_t value, type;
	const struct event *event;	/* NULL if no tally feeds it */
	uint64_t seen;			/* the event's total that value includes */
};

struct pmu {
	struct counter counters[32];
	uint64_t pmcr;
	uint32_t enabled, interrupts, overflows;
	uint32_t counting;	/* enabled, and not filtered out at this level */
	uint64_t deadline;	/* no counter overflows before this cycle */
	uint64_t irq_due;	/* the cycle at which a skidding interrupt comes, or 0 */
	uint64_t asleep_since;	/* the time of a WFI that the cycle counter has yet to count, or 0 */
	bool irq;
};

struct spe {
	uint64_t pmscr_el1, pmscr_el2, pmsirr, pmsfcr, pmsevfr, pmsnevfr, pmslatfr, pmsdsfr;
	uint64_t pmblimitr, pmbptr, pmbsr;
	uint32_t count;		/* PMSICR's two fields */
	uint8_t extra_count;
	bool sampling, irq;
	uint64_t previous_target;
	uint64_t written;	/* bytes since the last fault */
	uint64_t drained_at;	/* the population at the last PSB CSYNC */
	bool dsb_seen;		/* since then */
};

#define BRBE_RECORDS 64

struct branch_record {
	uint64_t info, source, target;
};

struct brbe {
	uint64_t brbcr_el1, brbcr_el2, brbfcr, brbts;
	struct branch_record records[BRBE_RECORDS], injected;
	unsigned int newest;
	uint64_t last_cycle;	/* of the newest record, or 0 if the time since then is unknown */
	bool recording;
};

struct predictor {
	uint8_t bias[4096], history;
	uint64_t targets[512], returns[32];
	unsigned int depth;
};

struct core {
	CPUARMState *env;
	int index;
	bool is_v3, has_spe, has_brbe;
	int el;
	uint64_t last_pc, fetched_line, random;
	uint64_t tally[TALLIES];
	struct pmu pmu;
	struct spe spe;
	struct brbe brbe;
	struct predictor predictor;
	struct caches *caches;
	int uncore_watchers;	/* DSUs and memory controllers that are counting its accesses */
	qemu_irq spe_interrupt;
};

static inline void stall(struct core *core, enum tally cause, unsigned int cycles)
{
	core->tally[cause] += cycles;
	core->tally[T_CYCLES] += cycles;
}

/* The registers of one unit. An access is by the encoding that is left after VHE's renaming. */
struct unit {
	uint64_t (*read)(struct core *core, uint32_t reg);
	void (*write)(struct core *core, uint32_t reg, uint64_t value);
	/* Who traps this access, or NULL. */
	const char *(*trapped_by)(struct core *core, uint32_t reg);
};

/* switches.c */
void switches_parse(void);

/* core.c */
void core_update(struct core *core);
void core_power_up(struct core *core);
uint64_t core_random(struct core *core);
uint64_t core_timestamp(struct core *core, bool physical);
void core_set_irq(struct core *core, qemu_irq line, bool *state, bool level);
void core_violation(struct core *core, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* identity.c */
void identity_define_registers(struct core *core);

/* registers.c */
void register_define(struct core *core, const struct unit *unit, const char *name, uint32_t reg,
		     CPAccessRights access);
void register_take_over(struct core *core, const struct unit *unit, uint32_t reg);
bool register_trapped_to_el2(struct core *core, uint64_t untrap_bit);

/* decode.c */
union run decode(uint32_t insn);

/* retire.c */
void model_retire(CPUARMState *env, uint32_t run, uint64_t pc, uint64_t address);

/* cache.c */
struct caches *caches_new(void);
void cache_fetch(struct core *core, uint64_t pc);
void cache_access(struct core *core, struct operation *op);

/* events.c */
const struct event *event_find(const struct core *core, unsigned int number);
uint64_t event_total(const struct core *core, const struct event *event);
unsigned int event_most_per_cycle(const struct event *event);
uint64_t event_pmceid(const struct core *core, unsigned int first);
uint64_t event_pmmir(void);

/* pmu.c */
void pmu_define_registers(struct core *core);
void pmu_power_up(struct core *core);
void pmu_catch_up(struct core *core);
bool pmu_update(struct core *core);
void pmu_wfi(CPUARMState *env);

/* spe.c */
void spe_define_registers(struct core *core);
void spe_power_up(struct core *core);
bool spe_update(struct core *core);
bool spe_owned_by_el2(const struct core *core);
bool spe_freezes_pmu(const struct core *core);
void spe_write_record(struct core *core, const uint8_t *record, size_t size);
void spe_psb_csync(CPUARMState *env);

/* sample.c */
void sample_select(struct core *core, const struct operation *op);

/* idle.c */
void idle_describe(void *fdt);

/* uncore.c */
void uncore_wire(void *fdt, DeviceState *gic);
void uncore_count(const struct core *core, const struct system_access *access);

/* dsu.c */
void dsu_define_registers(struct core *core);
void dsu_core_lost_power(struct core *core);

/* brbe.c */
void brbe_define_registers(struct core *core);
void brbe_power_up(struct core *core);
bool brbe_update(struct core *core);
void brbe_branch(struct core *core, const struct operation *op);
void brbe_change_level(struct core *core, int from_el, int exception);

#define PMBSR_COLL	BIT_ULL(16)
#define PMBSR_S		BIT_ULL(17)

/* Records are padded to a multiple of this. */
static inline unsigned int spe_alignment(const struct core *core)
{
	return core->is_v3 ? 16 : 64;
}

#define SPE_LARGEST_RECORD 128

#endif
