// SPDX-License-Identifier: GPL-2.0-only
/* SPE's samples: which instructions are chosen, which pass the filters, and their records. */
#include "model.h"

#define PMSCR_CX	BIT_ULL(3)
#define PMSCR_PA	BIT_ULL(4)
#define PMSCR_TS	BIT_ULL(5)
#define PMSCR_PCT	BIT_ULL(6)
#define PMSIRR_RND	BIT_ULL(0)

/* Bits of PMSFCR: the enables, and the types from bit 16 up */
enum { FILTER_EVENTS = 1, FILTER_TYPE = 2, FILTER_LATENCY = 4, FILTER_NOT_EVENTS = 8,
	FILTER_SOURCE = 16 };
enum { TYPE_BRANCH = 1, TYPE_LOAD = 2, TYPE_STORE = 4, TYPE_FLOAT = 8, TYPE_SIMD = 16 };

enum event_bit {
	EV_EXCEPTION, EV_RETIRED, EV_L1_ACCESS, EV_L1_REFILL, EV_TLB_ACCESS, EV_TLB_WALK,
	EV_NOT_TAKEN, EV_MISPREDICTED, EV_LLC_ACCESS, EV_LLC_MISS, EV_MISALIGNED = 11,
	EV_L2_ACCESS = 19, EV_L2_MISS, EV_MODIFIED, EV_SNOOPED = 23,
};

enum header {
	END = 0x01, SOURCE = 0x43, OP_OTHER = 0x48, OP_ACCESS = 0x49, OP_BRANCH = 0x4a,
	EVENTS_16 = 0x52, EVENTS_32 = 0x62, CONTEXT_EL1 = 0x64, CONTEXT_EL2 = 0x65, TIMESTAMP = 0x71,
	TOTAL_LATENCY = 0x98, ISSUE_LATENCY = 0x99, TRANSLATION_LATENCY = 0x9a,
	PC = 0xb0, TARGET = 0xb1, VIRTUAL = 0xb2, PHYSICAL = 0xb3, PREVIOUS_TARGET = 0xb4,
};

#define NON_SECURE	BIT_ULL(63)
#define ISSUE_CYCLES	2
#define COLLIDE_EVERY	8

/* Arm's codes, and those of the unknown core */
static const uint8_t source_codes[][2] = {
	[FROM_L1] = { 0x0, 0xe }, [FROM_L2] = { 0x8, 0x3 }, [FROM_PEER] = { 0x9, 0x0 },
	[FROM_SYSTEM_CACHE] = { 0xb, 0x21 }, [FROM_DRAM] = { 0xe, 0x8 },
};

struct record {
	uint8_t bytes[SPE_LARGEST_RECORD + sizeof(uint64_t)];
	size_t size;
};

static uint8_t source_code(const struct operation *op)
{
	return source_codes[op->source][model_switches.unknown_core];
}

static unsigned int types_of(const struct operation *op)
{
	switch (op->run.kind) {
	case T_LOAD:
		return TYPE_LOAD;
	case T_STORE:
		return TYPE_STORE;
	case T_ATOMIC:
		return TYPE_LOAD | TYPE_STORE;
	case T_FLOAT:
		return TYPE_FLOAT;
	case T_SIMD:
	case T_CRYPTO:
		return TYPE_SIMD;
	default:
		return is_branch(op->run.kind) ? TYPE_BRANCH : 0;
	}
}

static uint32_t events_of(const struct core *core, const struct operation *op)
{
	uint32_t events = BIT(EV_RETIRED) | (op->run.kind == T_SYSCALL) << EV_EXCEPTION |
			  (op->run.kind == T_CONDITIONAL && !op->run.taken) << EV_NOT_TAKEN |
			  op->mispredicted << EV_MISPREDICTED;

	if (is_access(op->run.kind))
		events |= BIT(EV_L1_ACCESS) | BIT(EV_TLB_ACCESS) | op->tlb_walk << EV_TLB_WALK |
			  !!(op->address & op->run.alignment_mask) << EV_MISALIGNED;
	if (op->source > FROM_L1)
		events |= BIT(EV_L1_REFILL) | BIT(EV_L2_ACCESS);
	if (op->source > FROM_L2)
		events |= BIT(EV_L2_MISS) | BIT(EV_LLC_ACCESS);
	if (op->source == FROM_PEER)
		events |= BIT(EV_MODIFIED) | BIT(EV_SNOOPED);
	if (op->source == FROM_DRAM)
		events |= BIT(EV_LLC_MISS);
	return core->is_v3 ? events : events & BITS(10, 0);
}

static unsigned int latency_of(const struct operation *op)
{
	if (is_access(op->run.kind))
		return ISSUE_CYCLES + op->translation_latency + op->memory_latency;
	return ISSUE_CYCLES + (types_of(op) & (TYPE_FLOAT | TYPE_SIMD) ? 3 : 1);
}

/* The types whose mask bit is set must all match; of the others, any one that is listed. */
static bool type_passes(uint64_t pmsfcr, unsigned int types)
{
	unsigned int listed = extract64(pmsfcr, 16, 5), masked = extract64(pmsfcr, 48, 5);
	unsigned int any = listed & ~masked;

	return !((types ^ listed) & masked) && (!any || (types & any));
}

static bool passes_filters(struct core *core, const struct operation *op)
{
	const struct spe *spe = &core->spe;
	unsigned int types = types_of(op), failed = 0;
	uint64_t events = events_of(core, op);

	if (spe->pmsevfr & ~events)
		failed |= FILTER_EVENTS;
	if (spe->pmsnevfr & events)
		failed |= FILTER_NOT_EVENTS;
	if (!type_passes(spe->pmsfcr, types) && !model_switches.ignore_filter)
		failed |= FILTER_TYPE;
	if (latency_of(op) < spe->pmslatfr)
		failed |= FILTER_LATENCY;
	if ((types & TYPE_LOAD) && !(spe->pmsdsfr & BIT_ULL(source_code(op))))
		failed |= FILTER_SOURCE;

	core->tally[T_SPE_BRANCH] += !!(types & TYPE_BRANCH);
	core->tally[T_SPE_LOAD] += !!(types & TYPE_LOAD);
	core->tally[T_SPE_STORE] += !!(types & TYPE_STORE);
	core->tally[T_SPE_TYPE] += !(failed & FILTER_TYPE);
	core->tally[T_SPE_EVENT] += !(failed & (FILTER_EVENTS | FILTER_NOT_EVENTS));
	core->tally[T_SPE_LATENCY] += !(failed & FILTER_LATENCY);
	return !(failed & spe->pmsfcr);
}

static void put(struct record *record, enum header header, uint64_t payload)
{
	size_t size = header == END ? 0 : BIT(extract32(header, 4, 2));

	record->bytes[record->size++] = header;
	stq_le_p(record->bytes + record->size, size ? extract64(payload, 0, size * 8) : 0);
	record->size += size;
}

static uint64_t code_address(uint64_t address, int el)
{
	return NON_SECURE | (uint64_t)el << 61 | extract64(address, 0, 56);
}

static void put_access(struct record *record, const struct operation *op, bool with_physical)
{
	union run run = op->run;
	unsigned int special = (run.kind == T_ATOMIC) << 2 | run.exclusive << 3 | run.ordered << 4;

	put(record, OP_ACCESS, (run.kind == T_STORE) | (special ? special | 2 : run.vector << 2));
	put(record, VIRTUAL, op->address);
	put(record, TRANSLATION_LATENCY, op->translation_latency);
	if (with_physical)
		put(record, PHYSICAL, NON_SECURE | op->physical);
	if (run.kind != T_STORE)
		put(record, SOURCE, source_code(op));
}

static void put_branch(struct record *record, const struct core *core, const struct operation *op)
{
	enum tally kind = op->run.kind;
	unsigned int link = kind == T_CALL || kind == T_INDIRECT_CALL ? 1 : kind == T_RETURN ? 2 : 3;
	int el = core->el;

	if (kind == T_ERET)
		el = extract64(core->env->banked_spsr[aarch64_banked_spsr_index(el)], 2, 2);
	put(record, OP_BRANCH, (kind == T_CONDITIONAL) | (kind >= T_INDIRECT_JUMP) << 1 |
			       (core->is_v3 ? link << 3 : 0));
	put(record, TARGET, code_address(op->address, el));
}

static void put_context(struct record *record, const struct core *core)
{
	CPUARMState *env = core->env;

	if ((core->spe.pmscr_el1 & PMSCR_CX) && core->el < 2 && !(arm_hcr_el2_eff(env) & HCR_TGE))
		put(record, CONTEXT_EL1, env->cp15.contextidr_el[1]);
	else if ((core->spe.pmscr_el2 & PMSCR_CX) && arm_is_el2_enabled(env))
		put(record, CONTEXT_EL2, env->cp15.contextidr_el[2]);
}

static void write_sample(struct core *core, const struct operation *op)
{
	const struct spe *spe = &core->spe;
	uint64_t pmscr = spe_owned_by_el2(core) ? spe->pmscr_el2 : spe->pmscr_el1;
	struct record record = {};

	put(&record, PC, code_address(op->pc, core->el));
	put_context(&record, core);
	if (is_access(op->run.kind))
		put_access(&record, op, pmscr & PMSCR_PA);
	else if (is_branch(op->run.kind))
		put_branch(&record, core, op);
	else
		put(&record, OP_OTHER, core->is_v3 ? types_of(op) >> 2 : 0);
	put(&record, core->is_v3 ? EVENTS_32 : EVENTS_16, events_of(core, op));
	put(&record, ISSUE_LATENCY, ISSUE_CYCLES);
	put(&record, TOTAL_LATENCY, latency_of(op));
	if (core->is_v3 && spe->previous_target)
		put(&record, PREVIOUS_TARGET, code_address(spe->previous_target, core->el));

	/* Padding goes before the last packet, as on a Neoverse N1. */
	record.size += -(record.size + (pmscr & PMSCR_TS ? 9 : 1)) % spe_alignment(core);
	if (pmscr & PMSCR_TS)
		put(&record, TIMESTAMP, core_timestamp(core, pmscr & PMSCR_PCT));
	else
		put(&record, END, 0);
	spe_write_record(core, record.bytes, record.size);
}

static void take_sample(struct core *core, const struct operation *op)
{
	uint64_t chosen = core->tally[T_SPE_SAMPLE] + core->tally[T_SPE_COLLISION] + 1;

	if (model_switches.collisions && chosen % COLLIDE_EVERY == 0) {
		core->tally[T_SPE_COLLISION]++;
		core->spe.pmbsr |= PMBSR_COLL;
		return;
	}
	core->tally[T_SPE_SAMPLE]++;
	if (passes_filters(core, op)) {
		core->tally[T_SPE_KEPT]++;
		write_sample(core, op);
	}
}

static uint8_t jitter(struct core *core)
{
	return core->spe.pmsirr & PMSIRR_RND ? core_random(core) : 0;
}

/*
 * Count one instruction down, and say whether it is chosen. An N1's jitter lengthens the interval.
 * A V3's only delays the sample, by a second counter (PMSIDR.ERnd).
 */
static bool count_down(struct core *core)
{
	struct spe *spe = &core->spe;
	bool chosen = spe->extra_count && !--spe->extra_count;

	if (!spe->count)
		spe->count = MAX(spe->pmsirr & ~PMSIRR_RND, 256) + (core->is_v3 ? 0 : jitter(core));
	if (--spe->count)
		return chosen;
	spe->extra_count = core->is_v3 ? jitter(core) : 0;
	return chosen || !spe->extra_count;
}

/* The slow way through a run, for when one of its instructions may be chosen. */
void sample_select(struct core *core, const struct operation *op)
{
	struct operation follower = { .run.kind = T_INTEGER };
	/* With the fault, a branch's target takes the samples of the instruction after it. */
	int last_for_op = model_switches.biased_spe && op->pc == core->spe.previous_target;

	for (int i = 0; i <= op->run.followers && core->spe.sampling; i++) {
		follower.pc = op->pc + 4 * i;
		core->tally[T_SPE_POPULATION]++;
		if (count_down(core))
			take_sample(core, i > last_for_op ? &follower : op);
	}
}
