// SPDX-License-Identifier: GPL-2.0-only
/* The way from MRS and MSR to a unit. A register that no unit defines is UNDEFINED. */
#include "model.h"

#define OP1_EL2		4
#define OP1_EL12	5

static bool in_host(CPUARMState *env)
{
	return arm_current_el(env) == 2 && (arm_hcr_el2_eff(env) & HCR_E2H);
}

/* Under VHE, the EL1 name of PMSCR or BRBCR means the EL2 register, and EL12 means EL1's. */
static uint32_t resolve(CPUARMState *env, const ARMCPRegInfo *info)
{
	bool has_el2_twin = info->crn == 9 && !info->opc2 && info->crm == (info->opc0 == 3 ? 9 : 0);
	int op1 = info->opc1;

	if (op1 == OP1_EL12)
		op1 = info->opc0 == 3 ? 0 : 1;
	else if (has_el2_twin && in_host(env))
		op1 = OP1_EL2;
	return SYSREG(info->opc0, op1, info->crn, info->crm, info->opc2);
}

static CPAccessResult check_access(CPUARMState *env, const ARMCPRegInfo *info, bool is_read)
{
	const struct unit *unit = info->opaque;
	const char *trapper;

	if (info->opc1 == OP1_EL12 && !in_host(env))
		return CP_ACCESS_UNDEFINED;
	trapper = unit->trapped_by ? unit->trapped_by(env->model_core, resolve(env, info)) : NULL;
	if (!trapper)
		return CP_ACCESS_OK;
	core_violation(env->model_core, "%s of %s, which %s traps", is_read ? "read" : "write",
		       info->name, trapper);
	return CP_ACCESS_UNDEFINED;
}

/* Whether EL2 has left armed a fine-grained trap of the kind that is armed by a 0. */
bool register_trapped_to_el2(struct core *core, uint64_t untrap_bit)
{
	return arm_fgt_active(core->env, arm_current_el(core->env)) &&
	       !(core->env->cp15.fgt_read[FGTREG_HDFGRTR] & untrap_bit);
}

static uint64_t read_register(CPUARMState *env, const ARMCPRegInfo *info)
{
	const struct unit *unit = info->opaque;

	return unit->read(env->model_core, resolve(env, info));
}

static void write_register(CPUARMState *env, const ARMCPRegInfo *info, uint64_t value)
{
	const struct unit *unit = info->opaque;
	struct core *core = env->model_core;

	pmu_catch_up(core);
	unit->write(core, resolve(env, info), value);
	core_update(core);
}

void register_define(struct core *core, const struct unit *unit, const char *name, uint32_t reg,
		     CPAccessRights access)
{
	ARMCPRegInfo info = {
		.name = name, .state = ARM_CP_STATE_AA64, .type = ARM_CP_NO_RAW, .access = access,
		.opc0 = extract32(reg, CP_REG_ARM64_SYSREG_OP0_SHIFT, 2),
		.opc1 = extract32(reg, CP_REG_ARM64_SYSREG_OP1_SHIFT, 3),
		.crn = extract32(reg, CP_REG_ARM64_SYSREG_CRN_SHIFT, 4),
		.crm = extract32(reg, CP_REG_ARM64_SYSREG_CRM_SHIFT, 4),
		.opc2 = extract32(reg, CP_REG_ARM64_SYSREG_OP2_SHIFT, 3),
		.accessfn = check_access, .readfn = read_register, .writefn = write_register,
	};

	define_one_arm_cp_reg_with_opaque(env_archcpu(core->env), &info, (void *)unit);
}

/* Serve one of QEMU's own registers, if this core has it. QEMU's checks of access stay. */
void register_take_over(struct core *core, const struct unit *unit, uint32_t reg)
{
	ARMCPRegInfo *info = (ARMCPRegInfo *)get_arm_cp_reginfo(env_archcpu(core->env)->cp_regs, reg);

	if (!info)
		return;
	info->type = ARM_CP_NO_RAW;
	info->fieldoffset = 0;
	info->opaque = (void *)unit;
	info->readfn = read_register;
	info->writefn = write_register;
}
