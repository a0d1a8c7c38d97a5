// SPDX-License-Identifier: GPL-2.0-only
/* SPE's registers and its buffer, and the checks of how they are programmed. */
#include "model.h"
#include "kvm-consts.h"
#include "qemu/units.h"

#define PMSCR_EL1	SYSREG(3, 0, 9, 9, 0)
#define PMSCR_EL2	SYSREG(3, 4, 9, 9, 0)
#define PMSCR_EL12	SYSREG(3, 5, 9, 9, 0)
#define PMSNEVFR	SYSREG(3, 0, 9, 9, 1)
#define PMSICR		SYSREG(3, 0, 9, 9, 2)
#define PMSIRR		SYSREG(3, 0, 9, 9, 3)
#define PMSFCR		SYSREG(3, 0, 9, 9, 4)
#define PMSEVFR		SYSREG(3, 0, 9, 9, 5)
#define PMSLATFR	SYSREG(3, 0, 9, 9, 6)
#define PMSIDR		SYSREG(3, 0, 9, 9, 7)
#define PMBLIMITR	SYSREG(3, 0, 9, 10, 0)
#define PMBPTR		SYSREG(3, 0, 9, 10, 1)
#define PMBSR		SYSREG(3, 0, 9, 10, 3)
#define PMSDSFR		SYSREG(3, 0, 9, 10, 4)
#define PMBIDR		SYSREG(3, 0, 9, 10, 7)

#define PMSCR_USER	BIT_ULL(0)
#define PMSCR_KERNEL	BIT_ULL(1)

#define PMBLIMITR_E		BIT_ULL(0)
#define PMBLIMITR_FM		BITS(2, 1)
#define PMBLIMITR_DISCARD	BIT_ULL(2)
#define PMBLIMITR_PMFZ		BIT_ULL(5)
#define PMBLIMITR_LIMIT		BITS(63, 12)

#define PMBSR_DL		BIT_ULL(19)
#define PMBSR_CAUSE		(BITS(31, 26) | BITS(15, 0))
#define PMBSR_FULL		1
#define PMBSR_STAGE1_FAULT	(0x24ull << 26)
#define FSC_TRANSLATION_LEVEL3	7

#define PMBIDR_P	BIT_ULL(4)
#define PMBIDR_F	BIT_ULL(5)

/* FE, FT, FL, LDS; an interval of 1024, records of 64 bytes, counters of 12 bits */
#define PMSIDR_N1	0x00026417
/* Also ArchInst, ERnd, FnE, FDS, PBT, CRR, EFT, FPF; 256, 128 bytes, 16 bits */
#define PMSIDR_V3	0x0f0370ff

#define EVENTS_N1	(0xaa | BITS(15, 12) | BITS(31, 24) | BITS(63, 48))
#define EVENTS_V3	(BITS(15, 1) | BITS(23, 17) | BITS(63, 48))

#define MDCR_E2PB_EL1	BIT_ULL(13)
#define FAULT_AFTER	(64 * KiB)

/* The registers that hold a value, with the bits that each core has. */
static const struct field {
	const char *name;
	uint32_t reg;
	size_t offset;
	uint64_t n1_bits, v3_bits;
} fields[] = {
#define AT(member) offsetof(struct spe, member)
	{ "PMSCR_EL1", PMSCR_EL1, AT(pmscr_el1), 0x7b, 0xfb },
	{ "PMSCR_EL2", PMSCR_EL2, AT(pmscr_el2), 0x7b, 0xfb },
	{ "PMSIRR_EL1", PMSIRR, AT(pmsirr), 0xffffff01, 0xffffff01 },
	{ "PMSFCR_EL1", PMSFCR, AT(pmsfcr), 0x70007, 0x1f0000001f001f },
	{ "PMSEVFR_EL1", PMSEVFR, AT(pmsevfr), EVENTS_N1, EVENTS_V3 },
	{ "PMSNEVFR_EL1", PMSNEVFR, AT(pmsnevfr), 0, EVENTS_V3 },
	{ "PMSLATFR_EL1", PMSLATFR, AT(pmslatfr), 0xfff, 0xffff },
	{ "PMSDSFR_EL1", PMSDSFR, AT(pmsdsfr), 0, UINT64_MAX },
	{ "PMBLIMITR_EL1", PMBLIMITR, AT(pmblimitr), PMBLIMITR_LIMIT | 7, PMBLIMITR_LIMIT | 0x27 },
	{ "PMBPTR_EL1", PMBPTR, AT(pmbptr), UINT64_MAX, UINT64_MAX },
	{ "PMBSR_EL1", PMBSR, AT(pmbsr), 0xfc0fffff, 0xfc0fffff },
};

static const struct field *find_field(uint32_t reg)
{
	const struct field *field = fields;

	while (field->reg != reg)
		field++;
	return field;
}

static uint64_t *field_value(struct core *core, const struct field *field)
{
	return (uint64_t *)((char *)&core->spe + field->offset);
}

static uint64_t field_bits(const struct core *core, const struct field *field)
{
	return core->is_v3 ? field->v3_bits : field->n1_bits;
}

static unsigned int largest_record(const struct core *core)
{
	return core->is_v3 ? SPE_LARGEST_RECORD : 64;
}

static bool is_running(const struct spe *spe)
{
	return (spe->pmblimitr & PMBLIMITR_E) && !(spe->pmbsr & PMBSR_S);
}

static bool discards(const struct core *core)
{
	return core->is_v3 && (core->spe.pmblimitr & PMBLIMITR_FM) == PMBLIMITR_DISCARD;
}

static uint64_t room(const struct spe *spe)
{
	uint64_t limit = spe->pmblimitr & PMBLIMITR_LIMIT;

	return limit > spe->pmbptr ? limit - spe->pmbptr : 0;
}

bool spe_owned_by_el2(const struct core *core)
{
	return arm_is_el2_enabled(core->env) && !(core->env->cp15.mdcr_el2 & MDCR_E2PB_EL1);
}

bool spe_freezes_pmu(const struct core *core)
{
	const struct spe *spe = &core->spe;

	return (spe->pmblimitr & PMBLIMITR_E) && (spe->pmblimitr & PMBLIMITR_PMFZ) &&
	       (spe->pmbsr & PMBSR_S);
}

static bool samples_this_level(const struct core *core)
{
	uint64_t bit = core->el ? PMSCR_KERNEL : PMSCR_USER;

	if (core->el == 2 || (arm_hcr_el2_eff(core->env) & HCR_TGE))
		return spe_owned_by_el2(core) && (core->spe.pmscr_el2 & bit);
	return core->spe.pmscr_el1 & bit;
}

bool spe_update(struct core *core)
{
	struct spe *spe = &core->spe;

	spe->sampling = is_running(spe) && samples_this_level(core);
	core_set_irq(core, core->spe_interrupt, &spe->irq,
		     (spe->pmbsr & PMBSR_S) && !model_switches.lost_spe_irq);
	return spe->sampling;
}

static void stop_with(struct core *core, uint64_t status)
{
	core->spe.pmbsr = (core->spe.pmbsr & ~PMBSR_CAUSE) | PMBSR_S | status;
	pmu_catch_up(core);
	core_update(core);
}

/* Store within one page, by the owner's page tables. Returns a fault status code, or 0. */
static unsigned int store(struct core *core, const uint8_t *bytes, size_t size)
{
	ARMMMUIdx regime = ARMMMUIdx_E10_1;
	struct spe *spe = &core->spe;
	GetPhysAddrResult result = {};
	ARMMMUFaultInfo fault = {};

	if (spe_owned_by_el2(core))
		regime = core->env->cp15.hcr_el2 & HCR_E2H ? ARMMMUIdx_E20_2 : ARMMMUIdx_E2;
	if (model_switches.spe_fault && spe->written >= FAULT_AFTER) {
		spe->written = 0;
		return FSC_TRANSLATION_LEVEL3;
	}
	if (get_phys_addr(core->env, spe->pmbptr, MMU_DATA_STORE, 0, regime, &result, &fault))
		return arm_fi_to_lfsc(&fault);

	address_space_write(env_cpu(core->env)->as, result.f.phys_addr, result.f.attrs, bytes, size);
	spe->pmbptr += size;
	spe->written += size;
	return 0;
}

void spe_write_record(struct core *core, const uint8_t *record, size_t size)
{
	struct spe *spe = &core->spe;
	size_t done = 0;

	if (discards(core))
		return;
	while (done < size && room(spe)) {
		size_t part = MIN(size - done, 4 * KiB - spe->pmbptr % (4 * KiB));
		unsigned int fault = store(core, record + done, part);

		if (fault) {
			stop_with(core, PMBSR_STAGE1_FAULT | fault | (done ? PMBSR_DL : 0));
			return;
		}
		done += part;
	}
	if (room(spe) < (model_switches.partial_records ? 1 : largest_record(core)))
		stop_with(core, PMBSR_FULL | (done < size ? PMBSR_DL : 0));
}

void spe_psb_csync(CPUARMState *env)
{
	struct core *core = env->model_core;

	if (core->spe.drained_at != core->tally[T_SPE_POPULATION])
		core->spe.dsb_seen = false;
	core->spe.drained_at = core->tally[T_SPE_POPULATION];
}

static void check_buffer_write(struct core *core, const struct field *field, uint64_t value)
{
	const struct spe *spe = &core->spe;

	if (!(spe->pmblimitr & PMBLIMITR_E) || discards(core))
		return;
	if (field->reg != PMBLIMITR || (value & PMBLIMITR_E)) {
		if (is_running(spe))
			core_violation(core, "write of %s while the buffer is enabled", field->name);
	} else if (spe->drained_at != core->tally[T_SPE_POPULATION] || !spe->dsb_seen) {
		core_violation(core, "buffer disabled with no drain (PSB CSYNC, DSB) after sampling");
	}
}

static void check_buffer_start(struct core *core)
{
	const struct spe *spe = &core->spe;
	const char *fault = NULL;

	if (!is_running(spe) || discards(core))
		return;
	if (spe->pmblimitr & PMBLIMITR_FM)
		fault = "a mode that this core lacks";
	else if (room(spe) < largest_record(core))
		fault = "the pointer past the limit, or less than a record below it";
	else if (spe->pmbptr % spe_alignment(core))
		fault = "a misaligned pointer";
	if (fault)
		core_violation(core, "buffer enabled with %s: PMBPTR %#" PRIx64 ", PMBLIMITR %#" PRIx64,
			       fault, spe->pmbptr, spe->pmblimitr);
}

/* For each PSCI call. A kexec takes the same way out of Linux, but resets nothing. */
void model_check_shutdown(ARMCPU *cpu)
{
	struct core *core = cpu->env.model_core;
	uint64_t call = cpu->env.xregs[0];

	if ((call == QEMU_PSCI_0_2_FN_SYSTEM_RESET || call == QEMU_PSCI_0_2_FN_SYSTEM_OFF) &&
	    (core->spe.pmblimitr & PMBLIMITR_E))
		core_violation(core, "shutdown while the buffer is enabled");
}

static uint64_t spe_read(struct core *core, uint32_t reg)
{
	switch (reg) {
	case PMSIDR:
		return core->is_v3 ? PMSIDR_V3 : PMSIDR_N1;
	case PMBIDR:
		return ctz32(spe_alignment(core)) | PMBIDR_F |
		       (model_switches.spe_owned ? PMBIDR_P : 0);
	case PMSICR:
		return core->spe.count | (uint64_t)core->spe.extra_count << 56;
	default:
		return *field_value(core, find_field(reg));
	}
}

static void spe_write(struct core *core, uint32_t reg, uint64_t value)
{
	bool of_buffer = reg == PMBLIMITR || reg == PMBPTR || reg == PMBSR;
	struct spe *spe = &core->spe;
	const struct field *field;

	if (reg == PMSICR) {
		spe->count = value;
		spe->extra_count = core->is_v3 ? value >> 56 : 0;
		return;
	}
	field = find_field(reg);
	if (of_buffer)
		check_buffer_write(core, field, value);
	if (!(spe->pmblimitr & PMBLIMITR_E)) {
		spe->drained_at = core->tally[T_SPE_POPULATION];
		spe->dsb_seen = true;
		spe->previous_target = 0;
	}
	*field_value(core, field) = value & field_bits(core, field);
	if (of_buffer)
		check_buffer_start(core);
}

static const char *spe_trapped_by(struct core *core, uint32_t reg)
{
	if ((model_switches.spe_owned && reg != PMBIDR) ||
	    (model_switches.trap_pmsnevfr && reg == PMSNEVFR) ||
	    (model_switches.trap_pmsdsfr && reg == PMSDSFR))
		return "firmware";
	if (reg == PMSNEVFR && register_trapped_to_el2(core, R_HDFGRTR_EL2_NPMSNEVFR_EL1_MASK))
		return "EL2";
	return NULL;
}

void spe_power_up(struct core *core)
{
	struct spe *spe = &core->spe;

	for (const struct field *field = fields; field < fields + ARRAY_SIZE(fields); field++)
		*field_value(core, field) = core_random(core) & field_bits(core, field);
	spe->count = core_random(core);
	spe->pmblimitr &= ~PMBLIMITR_E;
	spe->pmbsr &= ~PMBSR_S;
	spe->sampling = false;
}

void spe_define_registers(struct core *core)
{
	static const struct unit unit = { spe_read, spe_write, spe_trapped_by };

	for (const struct field *field = fields; field < fields + ARRAY_SIZE(fields); field++)
		if (field_bits(core, field))
			register_define(core, &unit, field->name, field->reg,
					field->reg == PMSCR_EL2 ? PL2_RW : PL1_RW);
	register_define(core, &unit, "PMSCR_EL12", PMSCR_EL12, PL2_RW);
	register_define(core, &unit, "PMSICR_EL1", PMSICR, PL1_RW);
	register_define(core, &unit, "PMSIDR_EL1", PMSIDR, PL1_R);
	register_define(core, &unit, "PMBIDR_EL1", PMBIDR, PL1_R);
}
