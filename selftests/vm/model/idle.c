// SPDX-License-Identifier: GPL-2.0-only
/* An idle state that powers the core down, for the switch deep-idle. */
#include "model.h"
#include "exec/cputlb.h"
#include "exec/helper-proto.h"
#include "hw/acpi/aml-build.h"
#include "kvm-consts.h"
#include "system/device_tree.h"

#define PSCI_POWER_DOWN	BIT(16)
#define LATENCY_US	10
#define RESIDENCY_US	100

#define ICC_IGRPEN1_EL1	SYSREG(3, 0, 12, 12, 7)

/*
 * PSCI's CPU_SUSPEND to that state. The core wakes at the given address with its MMU off and the
 * model's registers lost. Its timers and its GIC interface are always on.
 */
bool model_power_down(ARMCPU *cpu)
{
	const ARMCPRegInfo *group_enable = get_arm_cp_reginfo(cpu->cp_regs, ICC_IGRPEN1_EL1);
	CPUARMState *env = &cpu->env;
	int el = arm_feature(env, ARM_FEATURE_EL2) ? 2 : 1;

	if (env->xregs[0] != QEMU_PSCI_0_2_FN64_CPU_SUSPEND || !(env->xregs[1] & PSCI_POWER_DOWN))
		return false;

	/* Linux has shut the interface. A real GIC would now wake the core by a signal of its own. */
	group_enable->writefn(env, group_enable, 1);

	env->pc = env->xregs[2];
	env->xregs[0] = env->xregs[3];
	env->cp15.sctlr_el[1] = cpu->reset_sctlr;
	env->cp15.sctlr_el[2] = cpu->reset_sctlr;
	env->cp15.hcr_el2 &= ~(HCR_E2H | HCR_TGE | HCR_VM);
	pstate_write(env, PSTATE_DAIF | aarch64_pstate_mode(el, true));
	arm_rebuild_hflags(env);
	tlb_flush(CPU(cpu));

	core_power_up(env->model_core);
	core_update(env->model_core);
	helper_wfi(env, 4);
	return true;
}

void idle_describe(void *fdt)
{
	const char *state = "/cpus/idle-states/core-off";
	CPUState *cpu;

	if (!model_switches.deep_idle)
		return;
	qemu_fdt_add_path(fdt, state);
	qemu_fdt_setprop_string(fdt, "/cpus/idle-states", "entry-method", "psci");
	qemu_fdt_setprop_string(fdt, state, "compatible", "arm,idle-state");
	qemu_fdt_setprop_cell(fdt, state, "arm,psci-suspend-param", PSCI_POWER_DOWN);
	qemu_fdt_setprop_cell(fdt, state, "entry-latency-us", LATENCY_US);
	qemu_fdt_setprop_cell(fdt, state, "exit-latency-us", LATENCY_US);
	qemu_fdt_setprop_cell(fdt, state, "min-residency-us", RESIDENCY_US);
	qemu_fdt_setprop_cell(fdt, state, "phandle", qemu_fdt_alloc_phandle(fdt));

	CPU_FOREACH(cpu) {
		g_autofree char *path = g_strdup_printf("/cpus/cpu@%d", cpu->cpu_index);

		qemu_fdt_setprop_string(fdt, path, "enable-method", "psci");
		qemu_fdt_setprop_phandle(fdt, path, "cpu-idle-states", state);
	}
}

static Aml *acpi_register(AmlAddressSpace space, int width, uint64_t address)
{
	Aml *resource = aml_resource_template();
	uint8_t descriptor[15] = { 0x82, 12, 0, space, width, 0, width ? AML_DWORD_ACC : 0 };

	stq_le_p(descriptor + 7, address);
	g_array_append_vals(resource->buf, descriptor, sizeof(descriptor));
	return resource;
}

static Aml *acpi_state(const char *name, uint32_t psci_state, bool loses_context)
{
	const int numbers[] = {
		loses_context ? RESIDENCY_US : 1, loses_context ? LATENCY_US : 1,
		true /* enabled */, loses_context, 0 /* counter's frequency */, 0 /* parent's state */
	};
	Aml *state = aml_package(ARRAY_SIZE(numbers) + 4);

	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		aml_append(state, aml_int(numbers[i]));
	aml_append(state, acpi_register(AML_AS_FFH, 32, psci_state));
	aml_append(state, acpi_register(AML_AS_SYSTEM_MEMORY, 0, 0));	/* no counter of time */
	aml_append(state, acpi_register(AML_AS_SYSTEM_MEMORY, 0, 0));	/* nor of entries */
	aml_append(state, aml_string("%s", name));
	return state;
}

void model_acpi_idle_states(Aml *bus, Aml *processor, int index)
{
	Aml *states;

	if (!model_switches.deep_idle)
		return;
	if (!index) {
		/* Linux reads _LPI only if _OSC agrees, so grant all that it asks. */
		Aml *osc = aml_method("_OSC", 4, AML_NOTSERIALIZED);

		aml_append(osc, aml_return(aml_arg(3)));
		aml_append(bus, osc);
	}
	states = aml_package(5);
	aml_append(states, aml_int(0));		/* revision */
	aml_append(states, aml_int(0));		/* level */
	aml_append(states, aml_int(2));		/* count */
	aml_append(states, acpi_state("WFI", UINT32_MAX, false));
	aml_append(states, acpi_state("core-off", PSCI_POWER_DOWN, true));
	aml_append(processor, aml_name_decl("_LPI", states));
}
