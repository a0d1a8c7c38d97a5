// SPDX-License-Identifier: GPL-2.0-only
/* The table of allowed registers, and an MRS and an MSR for each of them. */
#include <linux/bits.h>
#include <linux/io.h>
#include <linux/moduleparam.h>

#include "core/sysreg.h"
#include "core/traps.h"
#include "raw/regs.h"
#include "uncore/device.h"
#include "uncore/dmc620.h"

static bool allow_impdef;
module_param_unsafe(allow_impdef, bool, 0444);
MODULE_PARM_DESC(allow_impdef,
		 "Allow raw access to S3_n_C11_* and S3_n_C15_*; a wrong one crashes the kernel");

const struct armpmu_x_register armpmu_x_registers[ARMPMU_X_NR_ROWS] = {
#define REG(name, layout, encoding_, unit_, flags_, writable_, id_, field, min_) {		\
	.encoding = (encoding_), .unit = ARMPMU_X_UNIT_##unit_, .flags = (flags_),		\
	.writable = (writable_), .id_row = ARMPMU_X_ROW_##id_, .id_min = (min_),		\
	.id_shift = ARMPMU_X_LOW_##id_##_##field,						\
	.id_width = ARMPMU_X_HIGH_##id_##_##field - ARMPMU_X_LOW_##id_##_##field + 1,		\
},
#include "armpmu_x_reg_table.h"
};

static const struct armpmu_x_register impdef = {
	.unit = ARMPMU_X_UNIT_IMPDEF,
	.writable = ~0ULL,
};

const struct armpmu_x_register *armpmu_x_register_find(u16 encoding, enum armpmu_x_reason *reason)
{
	if (ARMPMU_X_IS_IMPDEF(encoding)) {
		*reason = ARMPMU_X_REASON_RAW_IMPDEF;
		return allow_impdef ? &impdef : NULL;
	}
	for (unsigned int row = 0; row < ARMPMU_X_NR_ROWS; row++)
		if (armpmu_x_registers[row].encoding == ARMPMU_X_LISTED(encoding))
			return &armpmu_x_registers[row];
	*reason = ARMPMU_X_REASON_RAW_UNLISTED;
	return NULL;
}

bool armpmu_x_register_is_described(u16 encoding, const struct armpmu_x_cpu *cpu)
{
	if (ARMPMU_X_IS_DSU(encoding))
		return armpmu_x_uncore_dsu(cpu);
	return !ARMPMU_X_IS_DMC(encoding) || armpmu_x_dmc620_register(encoding);
}

static enum armpmu_x_reason unit_unavailable_reason(const struct armpmu_x_register *reg,
						    const struct armpmu_x_caps *caps)
{
	enum armpmu_x_reason reason;

	switch (reg->unit) {
	case ARMPMU_X_UNIT_PMU:
		return caps->pmu_version ? ARMPMU_X_REASON_NONE : ARMPMU_X_REASON_ABSENT;
	case ARMPMU_X_UNIT_SPE:
		if (!caps->spe_version)
			return ARMPMU_X_REASON_ABSENT;
		if (ARMPMU_X_GET(PMBIDR_EL1, P, caps->pmbidr) &&
		    reg->encoding != ARMPMU_X_PMBIDR_EL1)
			return ARMPMU_X_REASON_FIRMWARE_OWNED;
		return ARMPMU_X_REASON_NONE;
	case ARMPMU_X_UNIT_BRBE:
		/* A batch may accept the risk of a trap, so that is checked apart. */
		reason = armpmu_x_brbe_unavailable_reason(caps);
		return reason == ARMPMU_X_REASON_MAY_TRAP ? ARMPMU_X_REASON_NONE : reason;
	default:
		return ARMPMU_X_REASON_NONE;
	}
}

/* The ID register is a global one or the unit's own, so it is safe to read if the unit exists. */
static bool is_implemented(const struct armpmu_x_register *reg)
{
	u64 id = armpmu_x_register_read(armpmu_x_registers[reg->id_row].encoding);

	return (id >> reg->id_shift & (BIT_ULL(reg->id_width) - 1)) >= reg->id_min;
}

enum armpmu_x_reason armpmu_x_register_unavailable_reason(const struct armpmu_x_register *reg,
							  const struct armpmu_x_caps *caps)
{
	enum armpmu_x_reason reason = unit_unavailable_reason(reg, caps);

	if (reason)
		return reason;
	if (!is_implemented(reg))
		return ARMPMU_X_REASON_RAW_NOT_PROMISED;
	if (armpmu_x_features() & ARMPMU_X_FEATURE_KERNEL_AT_EL2)
		return ARMPMU_X_REASON_NONE;
	if (reg->flags & ARMPMU_X_REG_AT_EL2)
		return ARMPMU_X_REASON_RAW_NEEDS_EL2;
	return reg->encoding == ARMPMU_X_PMSDSFR_EL1 ? ARMPMU_X_REASON_EL2_TRAPS :
						       ARMPMU_X_REASON_NONE;
}

bool armpmu_x_register_may_trap(const struct armpmu_x_register *reg, bool writes)
{
	/* Below EL2, a hypervisor may trap even a read, with HCR_EL2.TIDCP. */
	if (reg->flags & ARMPMU_X_REG_WRITE_MAY_TRAP)
		return (writes || !(armpmu_x_features() & ARMPMU_X_FEATURE_KERNEL_AT_EL2)) &&
		       !armpmu_x_firmware_allows(ARMPMU_X_TRAP_DSU);
	if (!(reg->flags & ARMPMU_X_REG_MAY_TRAP))
		return false;
	switch (reg->encoding) {
	case ARMPMU_X_PMSNEVFR_EL1:
		return !armpmu_x_firmware_allows(ARMPMU_X_TRAP_PMSNEVFR);
	case ARMPMU_X_PMSDSFR_EL1:
		return !armpmu_x_firmware_allows(ARMPMU_X_TRAP_PMSDSFR);
	case ARMPMU_X_PMICNTR_EL0:
	case ARMPMU_X_PMICFILTR_EL0:
		return !armpmu_x_firmware_allows(ARMPMU_X_TRAP_PMICNTR);
	default:
		return reg->unit != ARMPMU_X_UNIT_BRBE ||
		       !armpmu_x_firmware_allows(ARMPMU_X_TRAP_BRBE);
	}
}

#define MRS_X0		0xd5380000
#define MSR_X0		0xd5180000
#define STUB_BYTES	12

/*
 * An encoding is part of its instruction, so there is a stub for each of the 2048 that are
 * implementation defined. A stub's number is op1, the bit that tells C15 from C11, CRm and op2.
 */
#define RUN_IMPDEF_STUB(opcode, encoding, input) ({					\
	u64 __offset = STUB_BYTES * (((encoding) >> 11 & 7) << 8 |			\
				     ((encoding) >> 9 & 1) << 7 | ((encoding) & 0x7f));	\
	register u64 __x0 asm("x0") = (input);						\
											\
	asm volatile("	adr	x9, 1f\n"						\
		     "	add	x9, x9, %[offset]\n"					\
		     "	br	x9\n"							\
		     "1:	.set	.Lstub, 0\n"						\
		     "	.rept	2048\n"							\
		     "	hint	#36\n" /* bti j */					\
		     "	.inst	%c[base] | (.Lstub >> 8) << 16 | "			\
				"(11 | (.Lstub >> 5 & 4)) << 12 | (.Lstub & 127) << 5\n"	\
		     "	b	2f\n"							\
		     "	.set	.Lstub, .Lstub + 1\n"					\
		     "	.endr\n"							\
		     "2:"								\
		     : "+r" (__x0) : [offset] "r" (__offset), [base] "i" ((u64)(opcode))	\
		     : "x9", "memory");							\
	__x0;										\
})

/* The compiler underestimates the stubs' length, so keep its short branches away from them. */
static noinline u64 read_impdef(u16 encoding)
{
	return RUN_IMPDEF_STUB(MRS_X0, encoding, 0);
}

static noinline void write_impdef(u16 encoding, u64 value)
{
	RUN_IMPDEF_STUB(MSR_X0, encoding, value);
}

/* A DSU's registers are reached by the stubs, which ignore op0. A DMC-620's are in memory. */
#define IS_UNCORE(unit)	((unit) & ARMPMU_X_UNITS_UNCORE)

u64 armpmu_x_register_read(u16 encoding)
{
	switch (encoding) {
#define REG(name, layout, known, unit, flags, ...)					\
	case (known):									\
		if (IS_UNCORE(ARMPMU_X_UNIT_##unit))					\
			break;								\
		return (flags) & ARMPMU_X_REG_WRITE_ONLY ? 0 : armpmu_x_mrs(known);
#include "armpmu_x_reg_table.h"
	}
	if (ARMPMU_X_IS_DMC(encoding))
		return readl(armpmu_x_dmc620_register(encoding));
	return read_impdef(encoding);
}

void armpmu_x_register_write(u16 encoding, u64 value)
{
	switch (encoding) {
#define REG(name, layout, known, unit, flags, ...)	\
	case (known):					\
		if (IS_UNCORE(ARMPMU_X_UNIT_##unit))	\
			break;				\
		if (!((flags) & ARMPMU_X_REG_READ_ONLY))	\
			armpmu_x_msr(known, value);	\
		return;
#include "armpmu_x_reg_table.h"
	}
	if (ARMPMU_X_IS_DMC(encoding))
		writel(value, armpmu_x_dmc620_register(encoding));
	else
		write_impdef(encoding, value);
}
