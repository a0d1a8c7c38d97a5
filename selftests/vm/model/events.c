// SPDX-License-Identifier: GPL-2.0-only
/* The PMU's events, each a sum of tallies. Any other event counts nothing. */
#include "model.h"

/* An instruction fills all of its cycle's slots, so top-down's four parts add up to 100%. */
#define SLOTS		10

#define V3		BIT(0)	/* an N1 lacks it */
#define PER_SLOT	BIT(1)
#define SPE		BIT(2)	/* only with SPE */
#define STAYS		BIT(3)	/* the unknown core does not move it */
#define TWICE		BIT(4)

/* On the unknown core, a number counts the event that is so many movable rows further on. */
#define SHUFFLE		29
/* There, a number that no table names also counts DSB_SPEC. */
#define VENDOR_NUMBER	0x00e1
#define VENDOR_EVENT	0x007d

#define LOADS		T_LOAD, T_ATOMIC
#define STORES		T_STORE, T_ATOMIC
#define ACCESSES	T_LOAD, T_STORE, T_ATOMIC
#define IMMEDIATE	T_JUMP, T_CALL, T_CONDITIONAL
#define INDIRECT	T_INDIRECT_JUMP, T_INDIRECT_CALL, T_RETURN
#define BRANCHES	IMMEDIATE, INDIRECT, T_ERET
#define INSTRUCTIONS	T_INTEGER, T_FLOAT, T_SIMD, T_CRYPTO, T_SYSTEM, T_ISB, T_DSB, T_DMB, \
			T_SYSCALL, ACCESSES, BRANCHES
#define MISPREDICTED	T_WRONG_CONDITION, T_WRONG_TARGET, T_WRONG_RETURN
#define L2_LOAD_MISS	T_LOAD_PEER, T_LOAD_SYSTEM, T_LOAD_DRAM
#define L2_STORE_MISS	T_STORE_PEER, T_STORE_SYSTEM, T_STORE_DRAM
#define L1_LOAD_MISS	T_LOAD_L2, L2_LOAD_MISS
#define L1_STORE_MISS	T_STORE_L2, L2_STORE_MISS
#define DTLB_MISS	T_DTLB_LOAD_MISS, T_DTLB_STORE_MISS
#define FRONT_END	T_STALL_FETCH, T_STALL_ITLB, T_STALL_FLUSH
#define MEMORY_BOUND	T_STALL_L2, T_STALL_MEMORY, T_STALL_STORE, T_STALL_DTLB
#define BACK_END	MEMORY_BOUND, T_STALL_BUSY

static const struct event events[] = {
	{ 0x0000, STAYS },					/* SW_INCR */
	{ 0x0001, 0, { T_FETCH_MISS } },			/* L1I_CACHE_REFILL */
	{ 0x0002, 0, { T_ITLB_MISS } },				/* L1I_TLB_REFILL */
	{ 0x0003, 0, { L1_LOAD_MISS, L1_STORE_MISS } },		/* L1D_CACHE_REFILL */
	{ 0x0004, 0, { ACCESSES } },				/* L1D_CACHE */
	{ 0x0005, 0, { DTLB_MISS } },				/* L1D_TLB_REFILL */
	{ 0x0008, 0, { INSTRUCTIONS } },			/* INST_RETIRED */
	{ 0x0009, STAYS, { T_EXC_SVC, T_EXC_IRQ, T_EXC_FETCH, T_EXC_DATA, T_EXC_OTHER } },
	{ 0x000a, STAYS, { T_ERET } },				/* EXC_RETURN */
	{ 0x000d, V3, { IMMEDIATE } },				/* BR_IMMED_RETIRED */
	{ 0x000e, V3, { T_RETURN } },				/* BR_RETURN_RETIRED */
	{ 0x0010, 0, { MISPREDICTED } },			/* BR_MIS_PRED */
	{ 0x0011, STAYS, { T_CYCLES } },			/* CPU_CYCLES */
	{ 0x0012, 0, { BRANCHES } },				/* BR_PRED */
	{ 0x0013, 0, { ACCESSES } },				/* MEM_ACCESS */
	{ 0x0014, 0, { T_FETCH } },				/* L1I_CACHE */
	{ 0x0016, 0, { L1_LOAD_MISS, L1_STORE_MISS } },		/* L2D_CACHE */
	{ 0x0017, 0, { L2_LOAD_MISS, L2_STORE_MISS } },		/* L2D_CACHE_REFILL */
	{ 0x0019, 0, { L2_LOAD_MISS, L2_STORE_MISS } },		/* BUS_ACCESS */
	{ 0x001b, 0, { INSTRUCTIONS } },			/* INST_SPEC */
	{ 0x001d, 0, { T_CYCLES } },				/* BUS_CYCLES */
	{ 0x001e, STAYS },					/* CHAIN */
	{ 0x0021, STAYS, { BRANCHES } },			/* BR_RETIRED */
	{ 0x0022, 0, { MISPREDICTED } },			/* BR_MIS_PRED_RETIRED */
	{ 0x0023, 0, { FRONT_END } },				/* STALL_FRONTEND */
	{ 0x0024, 0, { BACK_END } },				/* STALL_BACKEND */
	{ 0x0025, 0, { ACCESSES } },				/* L1D_TLB */
	{ 0x0026, 0, { T_FETCH } },				/* L1I_TLB */
	{ 0x002d, 0, { T_DTLB_WALK, T_ITLB_WALK } },		/* L2D_TLB_REFILL */
	{ 0x002f, 0, { DTLB_MISS, T_ITLB_MISS } },		/* L2D_TLB */
	{ 0x0034, 0, { T_DTLB_WALK } },				/* DTLB_WALK */
	{ 0x0035, 0, { T_ITLB_WALK } },				/* ITLB_WALK */
	{ 0x0036, 0, { L2_LOAD_MISS } },			/* LL_CACHE_RD */
	{ 0x0037, 0, { T_LOAD_DRAM } },				/* LL_CACHE_MISS_RD */
	{ 0x0039, V3, { L1_LOAD_MISS } },			/* L1D_CACHE_LMISS_RD */
	{ 0x003a, V3 | PER_SLOT, { INSTRUCTIONS } },		/* OP_RETIRED */
	{ 0x003b, V3 | PER_SLOT, { INSTRUCTIONS, T_WRONG_PATH } },	/* OP_SPEC */
	{ 0x003c, V3, { FRONT_END, BACK_END } },		/* STALL */
	{ 0x003d, V3 | PER_SLOT, { BACK_END } },		/* STALL_SLOT_BACKEND */
	{ 0x003e, V3 | PER_SLOT, { FRONT_END } },		/* STALL_SLOT_FRONTEND */
	{ 0x003f, V3 | PER_SLOT, { FRONT_END, BACK_END } },	/* STALL_SLOT */
	{ 0x0040, 0, { LOADS } },				/* L1D_CACHE_RD */
	{ 0x0041, 0, { T_STORE } },				/* L1D_CACHE_WR */
	{ 0x0042, 0, { L1_LOAD_MISS } },			/* L1D_CACHE_REFILL_RD */
	{ 0x0043, 0, { L1_STORE_MISS } },			/* L1D_CACHE_REFILL_WR */
	{ 0x004c, 0, { T_DTLB_LOAD_MISS } },			/* L1D_TLB_REFILL_RD */
	{ 0x004d, 0, { T_DTLB_STORE_MISS } },			/* L1D_TLB_REFILL_WR */
	{ 0x004e, 0, { LOADS } },				/* L1D_TLB_RD */
	{ 0x004f, 0, { T_STORE } },				/* L1D_TLB_WR */
	{ 0x0050, 0, { L1_LOAD_MISS } },			/* L2D_CACHE_RD */
	{ 0x0051, 0, { L1_STORE_MISS } },			/* L2D_CACHE_WR */
	{ 0x0052, 0, { L2_LOAD_MISS } },			/* L2D_CACHE_REFILL_RD */
	{ 0x0053, 0, { L2_STORE_MISS } },			/* L2D_CACHE_REFILL_WR */
	{ 0x0066, 0, { LOADS } },				/* MEM_ACCESS_RD */
	{ 0x0067, 0, { T_STORE } },				/* MEM_ACCESS_WR */
	{ 0x0068, 0, { T_LOAD_UNALIGNED } },			/* UNALIGNED_LD_SPEC */
	{ 0x0069, 0, { T_STORE_UNALIGNED } },			/* UNALIGNED_ST_SPEC */
	{ 0x006a, 0, { T_LOAD_UNALIGNED, T_STORE_UNALIGNED } },	/* UNALIGNED_LDST_SPEC */
	{ 0x006c, 0, { T_LOAD_EXCLUSIVE } },			/* LDREX_SPEC */
	{ 0x006f, 0, { T_STORE_EXCLUSIVE } },			/* STREX_SPEC */
	{ 0x0070, 0, { LOADS } },				/* LD_SPEC */
	{ 0x0071, 0, { STORES } },				/* ST_SPEC */
	{ 0x0072, 0, { ACCESSES } },				/* LDST_SPEC */
	{ 0x0073, 0, { T_INTEGER, T_SYSTEM } },			/* DP_SPEC */
	{ 0x0074, 0, { T_SIMD } },				/* ASE_SPEC */
	{ 0x0075, 0, { T_FLOAT } },				/* VFP_SPEC */
	{ 0x0076, 0, { BRANCHES } },				/* PC_WRITE_SPEC */
	{ 0x0077, 0, { T_CRYPTO } },				/* CRYPTO_SPEC */
	{ 0x0078, 0, { IMMEDIATE } },				/* BR_IMMED_SPEC */
	{ 0x0079, 0, { T_RETURN } },				/* BR_RETURN_SPEC */
	{ 0x007a, 0, { INDIRECT, T_ERET } },			/* BR_INDIRECT_SPEC */
	{ 0x007c, 0, { T_ISB } },				/* ISB_SPEC */
	{ 0x007d, 0, { T_DSB } },				/* DSB_SPEC */
	{ 0x007e, 0, { T_DMB } },				/* DMB_SPEC */
	{ 0x0082, 0, { T_EXC_SVC } },				/* EXC_SVC */
	{ 0x0083, STAYS, { T_EXC_FETCH } },			/* EXC_PABORT */
	{ 0x0084, 0, { T_EXC_DATA } },				/* EXC_DABORT */
	{ 0x0086, STAYS, { T_EXC_IRQ } },			/* EXC_IRQ */
	{ 0x0090, 0, { T_LOAD_ORDERED } },			/* RC_LD_SPEC */
	{ 0x0091, 0, { T_STORE_ORDERED } },			/* RC_ST_SPEC */
	{ 0x4000, SPE, { T_SPE_POPULATION } },			/* SAMPLE_POP */
	{ 0x4001, SPE, { T_SPE_SAMPLE } },			/* SAMPLE_FEED */
	{ 0x4002, SPE, { T_SPE_KEPT } },			/* SAMPLE_FILTRATE */
	{ 0x4003, SPE, { T_SPE_COLLISION } },			/* SAMPLE_COLLISION */
	{ 0x4005, V3, { T_STALL_MEMORY } },			/* STALL_BACKEND_MEM */
	{ 0x4006, V3, { T_FETCH_MISS } },			/* L1I_CACHE_LMISS */
	{ 0x4009, V3, { L2_LOAD_MISS } },			/* L2D_CACHE_LMISS_RD */
	{ 0x8005, V3, { T_SIMD } },				/* ASE_INST_SPEC */
	{ 0x8111, V3, { T_WRONG_CONDITION } },			/* BR_IMMED_MIS_PRED_RETIRED */
	{ 0x8113, V3, { T_WRONG_TARGET, T_WRONG_RETURN } },	/* BR_IND_MIS_PRED_RETIRED */
	{ 0x8115, V3, { T_WRONG_RETURN } },			/* BR_RETURN_MIS_PRED_RETIRED */
	{ 0x8117, V3, { T_WRONG_TARGET } },			/* BR_INDNR_MIS_PRED_RETIRED */
	{ 0x811d, V3, { INDIRECT, T_ERET } },			/* BR_IND_RETIRED */
	{ 0x811f, V3 | STAYS, { T_BRANCH_RECORD } },		/* BRB_FILTRATE */
	{ 0x812a, V3 | SPE, { T_SPE_BRANCH } },			/* SAMPLE_FEED_BR */
	{ 0x812b, V3 | SPE, { T_SPE_LOAD } },			/* SAMPLE_FEED_LD */
	{ 0x812c, V3 | SPE, { T_SPE_STORE } },			/* SAMPLE_FEED_ST */
	{ 0x812d, V3 | SPE, { T_SPE_TYPE } },			/* SAMPLE_FEED_OP */
	{ 0x812e, V3 | SPE, { T_SPE_EVENT } },			/* SAMPLE_FEED_EVENT */
	{ 0x812f, V3 | SPE, { T_SPE_LATENCY } },		/* SAMPLE_FEED_LAT */
	{ 0x8158, V3, { T_STALL_FETCH, T_STALL_ITLB } },	/* STALL_FRONTEND_MEMBOUND */
	{ 0x8159, V3, { T_STALL_FETCH } },			/* STALL_FRONTEND_L1I */
	{ 0x815c, V3, { T_STALL_ITLB } },			/* STALL_FRONTEND_TLB */
	{ 0x8160, V3, { T_STALL_FLUSH } },			/* STALL_FRONTEND_CPUBOUND */
	{ 0x8162, V3, { T_STALL_FLUSH } },			/* STALL_FRONTEND_FLUSH */
	{ 0x8164, V3, { MEMORY_BOUND } },			/* STALL_BACKEND_MEMBOUND */
	{ 0x8165, V3, { T_STALL_L2 } },				/* STALL_BACKEND_L1D */
	{ 0x8167, V3, { T_STALL_DTLB } },			/* STALL_BACKEND_TLB */
	{ 0x8168, V3, { T_STALL_STORE } },			/* STALL_BACKEND_ST */
	{ 0x816a, V3, { T_STALL_BUSY } },			/* STALL_BACKEND_CPUBOUND */
	{ 0x816b, V3, { T_STALL_BUSY } },			/* STALL_BACKEND_BUSY */
};

/* What takes their rows' places on the CPUs of bad-events. */
static const struct event bad_events[] = {
	{ 0x0021 },						/* BR_RETIRED is dead */
	{ 0x0075, TWICE, { T_FLOAT } },				/* VFP_SPEC counts double */
};

static int compare_number(const void *number, const void *event)
{
	return *(const int *)number - ((const struct event *)event)->number;
}

static bool is_stall_slot(unsigned int number)
{
	return number >= 0x3d && number <= 0x3f;
}

static const struct event *row_of(unsigned int number)
{
	return bsearch(&number, events, ARRAY_SIZE(events), sizeof(*events), compare_number);
}

static const struct event *row_on_unknown_core(unsigned int number)
{
	const struct event *event = row_of(number);

	if (number == VENDOR_NUMBER)
		return row_of(VENDOR_EVENT);
	if (!event || (event->flags & (SPE | STAYS)))
		return event;
	for (int rows = 0; rows < SHUFFLE; rows += !(event->flags & (SPE | STAYS)))
		event = &events[(event - events + 1) % ARRAY_SIZE(events)];
	return event;
}

const struct event *event_find(const struct core *core, unsigned int number)
{
	const struct event *event = model_switches.unknown_core ? row_on_unknown_core(number) :
								  row_of(number);
	unsigned int lacking = (core->is_v3 ? 0 : V3) | (core->has_spe ? 0 : SPE);

	if (model_switches.no_slot_events && is_stall_slot(number))
		return NULL;
	for (size_t i = 0; event && i < ARRAY_SIZE(bad_events); i++)
		if ((model_switches.bad_event_cpus & BIT_ULL(core->index)) &&
		    event->number == bad_events[i].number)
			return &bad_events[i];
	return event && !(event->flags & lacking) ? event : NULL;
}

unsigned int event_most_per_cycle(const struct event *event)
{
	if (event->flags & TWICE)
		return 2;
	return event->flags & PER_SLOT ? SLOTS : 1;
}

uint64_t event_total(const struct core *core, const struct event *event)
{
	uint64_t sum = 0;

	for (const uint8_t *tally = event->tallies; *tally; tally++)
		sum += core->tally[*tally];
	return sum * event_most_per_cycle(event);
}

uint64_t event_pmceid(const struct core *core, unsigned int first)
{
	uint64_t bits = 0;

	for (int i = 0; i < 64; i++) {
		unsigned int number = first + i % 32 + (i < 32 ? 0 : 0x4000);

		if (event_find(core, number) && !(model_switches.hypervisor && is_stall_slot(number)))
			bits |= BIT_ULL(i);
	}
	return bits;
}

uint64_t event_pmmir(void)
{
	return model_switches.hypervisor ? 0 : SLOTS;
}
