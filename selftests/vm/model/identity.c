// SPDX-License-Identifier: GPL-2.0-only
/* The kinds of core, and what their ID registers say. */
#include "model.h"

#define MIDR_NEOVERSE_V3	0x410fd841
#define MIDR_ALTRA		0x413fd0c1	/* Neoverse N1 r3p1 */
#define MIDR_CORTEX_A76		0x414fd0b1	/* the N1's sibling, which has no SPE */
#define MIDR_UNKNOWN		0x000f1230	/* implementer 0 is reserved for software */

#define CTR_NO_CACHE_UPKEEP	BITS(29, 28)

#define MPIDR_EL1		SYSREG(3, 0, 0, 0, 5)
#define MPIDR_MT		BIT_ULL(24)

#define SET_ID(cpu, member, reg, field, value) \
	((cpu)->isar.member = FIELD_DP64((cpu)->isar.member, reg, field, value))

/* QEMU's N1, and those later features that matter to a profiler. Others only slow emulation. */
static void neoverse_v3_init(Object *object)
{
	ObjectClass *n1 = object_class_by_name(ARM_CPU_TYPE_NAME("neoverse-n1"));
	ARMCPU *cpu = ARM_CPU(object);

	ARM_CPU_CLASS(n1)->info->initfn(object);
	cpu->midr = MIDR_NEOVERSE_V3;
	cpu->dtb_compatible = "arm,neoverse-v3";
	cpu->ctr |= CTR_NO_CACHE_UPKEEP;
	SET_ID(cpu, id_aa64pfr0, ID_AA64PFR0, EL0, 1);		/* no AArch32 */
	SET_ID(cpu, id_aa64pfr0, ID_AA64PFR0, CSV2, 3);
	SET_ID(cpu, id_aa64mmfr0, ID_AA64MMFR0, FGT, 1);
	SET_ID(cpu, id_aa64mmfr2, ID_AA64MMFR2, E0PD, 1);	/* so Linux needs no KPTI */
	SET_ID(cpu, id_aa64isar1, ID_AA64ISAR1, APA, PauthFeat_FPACCOMBINED);
	aarch64_add_pauth_properties(object);
}

static void register_v3(void)
{
	static const ARMCPUInfo v3 = { .name = "neoverse-v3", .initfn = neoverse_v3_init };

	aarch64_cpu_register(&v3);
}
type_init(register_v3);

void model_set_identity(ARMCPU *cpu)
{
	const struct switches *sw = &model_switches;
	struct core *core = g_new0(struct core, 1);
	uint64_t bit;

	switches_parse();
	cpu->env.model_core = core;
	core->env = &cpu->env;
	core->index = CPU(cpu)->cpu_index;
	core->random = core->index + 1;
	core->caches = caches_new();

	bit = BIT_ULL(core->index % 64);
	core->is_v3 = cpu->midr == MIDR_NEOVERSE_V3 && !(sw->n1_cpus & bit) && !sw->no_spe;
	core->has_spe = (sw->spe_cpus & bit) && !sw->no_spe && !sw->hypervisor;
	core->has_brbe = core->is_v3 && !sw->hypervisor;
	/* A cluster shares translated code, into which QEMU folds the ID registers. */
	CPU(cpu)->cluster_index = core->is_v3 << 1 | core->has_spe;
	if (!core->is_v3) {
		cpu->midr = sw->no_spe ? MIDR_CORTEX_A76 : MIDR_ALTRA;
		cpu->dtb_compatible = sw->no_spe ? "arm,cortex-a76" : "arm,neoverse-n1";
	}
	if (sw->unknown_core) {
		cpu->midr = MIDR_UNKNOWN;
		cpu->dtb_compatible = "arm,armv8";
	}

	/* PMUv3p7 and SPEv1p4, or PMUv3p1 and the first SPE */
	SET_ID(cpu, id_aa64dfr0, ID_AA64DFR0, PMUVER, core->is_v3 ? 7 : 4);
	SET_ID(cpu, id_aa64dfr0, ID_AA64DFR0, PMSVER, !core->has_spe ? 0 : core->is_v3 ? 5 : 1);
	SET_ID(cpu, id_aa64dfr0, ID_AA64DFR0, BRBE, core->has_brbe);
}

static CPReadFn *read_qemu_mpidr;

/* Neoverse cores set MT even with one thread, so only the firmware's topology shows SMT. */
static uint64_t read_mpidr(CPUARMState *env, const ARMCPRegInfo *info)
{
	return read_qemu_mpidr(env, info) | MPIDR_MT;
}

void identity_define_registers(struct core *core)
{
	GHashTable *registers = env_archcpu(core->env)->cp_regs;
	ARMCPRegInfo *mpidr = (ARMCPRegInfo *)get_arm_cp_reginfo(registers, MPIDR_EL1);

	read_qemu_mpidr = mpidr->readfn;
	mpidr->readfn = read_mpidr;
}
