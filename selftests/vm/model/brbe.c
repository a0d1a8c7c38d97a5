// SPDX-License-Identifier: GPL-2.0-only
/* BRBE: the last 64 taken branches, exceptions and exception returns. */
#include "model.h"

#define BRBCR_EL1	SYSREG(2, 1, 9, 0, 0)
#define BRBCR_EL2	SYSREG(2, 4, 9, 0, 0)
#define BRBCR_EL12	SYSREG(2, 5, 9, 0, 0)
#define BRBFCR		SYSREG(2, 1, 9, 0, 1)
#define BRBTS		SYSREG(2, 1, 9, 0, 2)
#define BRBINFINJ	SYSREG(2, 1, 9, 1, 0)
#define BRBSRCINJ	SYSREG(2, 1, 9, 1, 1)
#define BRBTGTINJ	SYSREG(2, 1, 9, 1, 2)
#define BRBIDR0		SYSREG(2, 1, 9, 2, 0)
#define BRB_IALL	SYSREG(1, 1, 7, 2, 4)
#define BRB_INJ		SYSREG(1, 1, 7, 2, 5)
/* Part 0 is BRBINF, 1 is BRBSRC and 2 is BRBTGT. */
#define BRB_RECORD(n, part) SYSREG(2, 1, 8, (n) % 16, (n) / 16 * 4 + (part))

#define BRBCR_USER	BIT_ULL(0)
#define BRBCR_KERNEL	BIT_ULL(1)
#define BRBCR_CC	BIT_ULL(3)
#define BRBCR_MPRED	BIT_ULL(4)
#define BRBCR_PHYSICAL	BIT_ULL(6)
#define BRBCR_FZP	BIT_ULL(8)
#define BRBCR_ERTN	BIT_ULL(22)
#define BRBCR_EXCEPTION	BIT_ULL(23)
#define BRBCR_BITS	0xc0017b

#define BRBFCR_PAUSED	BIT_ULL(7)
#define BRBFCR_INVERT	BIT_ULL(16)
#define BRBFCR_BANK_1	BIT_ULL(28)
#define BRBFCR_BITS	0x307f0080

#define INFO_TARGET	BIT_ULL(0)
#define INFO_SOURCE	BIT_ULL(1)
#define INFO_MPRED	BIT_ULL(5)
#define INFO_CCU	BIT_ULL(46)
#define INFO_BITS	(BITS(46, 32) | BITS(13, 5) | BITS(1, 0))

#define TYPE_ERET	0x07
#define BANK_SIZE	32
#define CC_20_BITS	0x5000

static const struct {
	uint8_t type, filter_bit;
} branches[] = {
	[T_JUMP] = { 0x00, 17 },
	[T_INDIRECT_JUMP] = { 0x01, 18 },
	[T_RETURN] = { 0x05, 19 },
	[T_INDIRECT_CALL] = { 0x03, 20 },
	[T_CALL] = { 0x02, 21 },
	[T_CONDITIONAL] = { 0x08, 22 },
};

static unsigned int exception_type(int exception)
{
	switch (exception) {
	case EXCP_SWI:
	case EXCP_HVC:
		return 0x22;
	case EXCP_PREFETCH_ABORT:
		return 0x2b;
	case EXCP_DATA_ABORT:
		return 0x2c;
	case EXCP_IRQ:
		return 0x2e;
	case EXCP_FIQ:
		return 0x2f;
	default:
		return 0x23;
	}
}

static uint64_t control_of(const struct core *core, int el)
{
	bool el2 = el == 2 || (arm_hcr_el2_eff(core->env) & HCR_TGE);

	return el2 ? core->brbe.brbcr_el2 : core->brbe.brbcr_el1;
}

static bool records_at(const struct core *core, int el)
{
	return core->has_brbe && !(core->brbe.brbfcr & BRBFCR_PAUSED) &&
	       (control_of(core, el) & (el ? BRBCR_KERNEL : BRBCR_USER));
}

/* Cycle counts and mispredictions need their bit at both levels. */
static bool both_enable(const struct core *core, uint64_t bit)
{
	return (core->brbe.brbcr_el1 & bit) &&
	       ((core->brbe.brbcr_el2 & bit) || !arm_is_el2_enabled(core->env));
}

/* EL1's FZP governs, under VHE too. The cycle counter's overflow freezes nothing. */
static void freeze_on_overflow(struct core *core, int el)
{
	struct brbe *brbe = &core->brbe;

	if ((core->pmu.overflows & ~BIT(PMU_CYCLE_COUNTER)) && (brbe->brbcr_el1 & BRBCR_FZP) &&
	    records_at(core, el)) {
		brbe->brbfcr |= BRBFCR_PAUSED;
		brbe->brbts = core_timestamp(core, control_of(core, el) & BRBCR_PHYSICAL);
	}
}

bool brbe_update(struct core *core)
{
	freeze_on_overflow(core, core->el);
	core->brbe.recording = records_at(core, core->el);
	if (!core->brbe.recording)
		core->brbe.last_cycle = 0;
	return core->brbe.recording;
}

/* The cycles since the last record, as a mantissa of eight bits below an exponent. */
static uint64_t cycle_count(struct core *core)
{
	uint64_t last = core->brbe.last_cycle, cycles = core->tally[T_CYCLES] - last;
	int exponent = MAX(56 - clz64(cycles), 0);

	core->brbe.last_cycle = core->tally[T_CYCLES];
	if (!last || !both_enable(core, BRBCR_CC))
		return INFO_CCU;
	if (cycles >= BIT(20))
		return BITS(45, 32);
	return (exponent << 8 | (cycles >> MAX(exponent - 1, 0) & 0xff)) << 32;
}

static void push(struct core *core, struct branch_record record)
{
	core->brbe.records[++core->brbe.newest % BRBE_RECORDS] = record;
	core->tally[T_BRANCH_RECORD]++;
}

void brbe_branch(struct core *core, const struct operation *op)
{
	uint64_t brbfcr = core->brbe.brbfcr;
	uint64_t info = INFO_SOURCE | INFO_TARGET | core->el << 6 | branches[op->run.kind].type << 8;

	if (extract64(brbfcr, branches[op->run.kind].filter_bit, 1) == !!(brbfcr & BRBFCR_INVERT))
		return;
	if (op->mispredicted && both_enable(core, BRBCR_MPRED))
		info |= INFO_MPRED;
	push(core, (struct branch_record){ info | cycle_count(core), op->pc, op->address });
}

/* An exception, or with a negative number a return. A level that is not recorded loses its half. */
void brbe_change_level(struct core *core, int from_el, int exception)
{
	int to_el = arm_current_el(core->env);
	bool is_return = exception < 0;
	struct branch_record record = {
		.info = (is_return ? TYPE_ERET : exception_type(exception)) << 8,
	};

	if (!(is_return ? control_of(core, from_el) & BRBCR_ERTN :
			  control_of(core, to_el) & BRBCR_EXCEPTION))
		return;
	freeze_on_overflow(core, from_el);
	if (records_at(core, from_el)) {
		record.info |= INFO_SOURCE;
		record.source = is_return ? core->last_pc : core->env->elr_el[to_el];
	}
	if (records_at(core, to_el)) {
		record.info |= INFO_TARGET | to_el << 6;
		record.target = core->env->pc;
	}
	if (record.info & (INFO_SOURCE | INFO_TARGET)) {
		record.info |= cycle_count(core);
		push(core, record);
	}
}

static uint64_t read_record(const struct brbe *brbe, uint32_t reg)
{
	unsigned int age = extract32(reg, 3, 4) + (reg & 4 ? 16 : 0) +
			   (brbe->brbfcr & BRBFCR_BANK_1 ? BANK_SIZE : 0);
	const struct branch_record *record = &brbe->records[(brbe->newest - age) % BRBE_RECORDS];

	return reg & 2 ? record->target : reg & 1 ? record->source : record->info;
}

static uint64_t *find_register(struct brbe *brbe, uint32_t reg, uint64_t *bits)
{
	*bits = UINT64_MAX;
	switch (reg) {
	case BRBCR_EL1:
	case BRBCR_EL2:
		*bits = BRBCR_BITS;
		return reg == BRBCR_EL1 ? &brbe->brbcr_el1 : &brbe->brbcr_el2;
	case BRBFCR:
		*bits = BRBFCR_BITS;
		return &brbe->brbfcr;
	case BRBTS:
		return &brbe->brbts;
	case BRBINFINJ:
		*bits = INFO_BITS;
		return &brbe->injected.info;
	case BRBSRCINJ:
		return &brbe->injected.source;
	case BRBTGTINJ:
		return &brbe->injected.target;
	default:
		return NULL;
	}
}

static uint64_t brbe_read(struct core *core, uint32_t reg)
{
	uint64_t bits, *value = find_register(&core->brbe, reg, &bits);

	if (value)
		return *value;
	return reg == BRBIDR0 ? CC_20_BITS | BRBE_RECORDS : read_record(&core->brbe, reg);
}

static void brbe_write(struct core *core, uint32_t reg, uint64_t value)
{
	struct brbe *brbe = &core->brbe;
	uint64_t bits, *place = find_register(brbe, reg, &bits);

	if (place) {
		*place = value & bits;
	} else if (reg == BRB_INJ) {
		push(core, brbe->injected);
	} else {
		memset(brbe->records, 0, sizeof(brbe->records));
		brbe->last_cycle = 0;
	}
}

static const char *brbe_trapped_by(struct core *core, uint32_t reg)
{
	if (model_switches.trap_brbe)
		return "firmware";
	return register_trapped_to_el2(core, R_HDFGRTR_EL2_NBRBCTL_MASK) ? "EL2" : NULL;
}

void brbe_power_up(struct core *core)
{
	uint64_t unknown = BRBCR_BITS & ~(BRBCR_USER | BRBCR_KERNEL);
	struct brbe *brbe = &core->brbe;

	brbe->brbcr_el1 = core_random(core) & unknown;
	brbe->brbcr_el2 = core_random(core) & unknown;
	brbe->brbfcr = core_random(core) & BRBFCR_BITS;
	brbe->brbts = core_random(core);
	brbe->recording = false;
	for (int i = 0; i < BRBE_RECORDS; i++)
		brbe->records[i] = (struct branch_record){
			INFO_SOURCE | INFO_TARGET | INFO_CCU, core_random(core), core_random(core)
		};
}

void brbe_define_registers(struct core *core)
{
	static const struct unit unit = { brbe_read, brbe_write, brbe_trapped_by };
	static const char *const parts[] = { "BRBINF<n>_EL1", "BRBSRC<n>_EL1", "BRBTGT<n>_EL1" };

	register_define(core, &unit, "BRBCR_EL1", BRBCR_EL1, PL1_RW);
	register_define(core, &unit, "BRBCR_EL2", BRBCR_EL2, PL2_RW);
	register_define(core, &unit, "BRBCR_EL12", BRBCR_EL12, PL2_RW);
	register_define(core, &unit, "BRBFCR_EL1", BRBFCR, PL1_RW);
	register_define(core, &unit, "BRBTS_EL1", BRBTS, PL1_RW);
	register_define(core, &unit, "BRBINFINJ_EL1", BRBINFINJ, PL1_RW);
	register_define(core, &unit, "BRBSRCINJ_EL1", BRBSRCINJ, PL1_RW);
	register_define(core, &unit, "BRBTGTINJ_EL1", BRBTGTINJ, PL1_RW);
	register_define(core, &unit, "BRBIDR0_EL1", BRBIDR0, PL1_R);
	register_define(core, &unit, "BRB IALL", BRB_IALL, PL1_W);
	register_define(core, &unit, "BRB INJ", BRB_INJ, PL1_W);
	for (int n = 0; n < BANK_SIZE; n++)
		for (int part = 0; part < ARRAY_SIZE(parts); part++)
			register_define(core, &unit, parts[part], BRB_RECORD(n, part), PL1_R);
}
