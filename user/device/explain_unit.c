// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "arm/registers.h"
#include "device/explain.h"
#include "device/explain_unit.h"
#include "device/machine.h"
#include "events/core.h"

#define NEITHER (ARMPMU_X_UNIT_SPE | ARMPMU_X_UNIT_BRBE)

/* Units that a core was designed without, so that no hypervisor is to blame. */
static const struct {
	u32 model;
	u32 lacks;
} designs[] = {
	{ 0x4100d030, NEITHER },		/* Cortex-A53 */
	{ 0x4100d050, NEITHER },		/* Cortex-A55 */
	{ 0x4100d070, NEITHER },		/* Cortex-A57 */
	{ 0x4100d080, NEITHER },		/* Cortex-A72 */
	{ 0x4100d0b0, NEITHER },		/* Cortex-A76 */
	{ 0x4100d0c0, ARMPMU_X_UNIT_BRBE },	/* Neoverse N1 */
	{ 0x4100d400, ARMPMU_X_UNIT_BRBE },	/* Neoverse V1 */
	{ 0x4100d490, ARMPMU_X_UNIT_BRBE },	/* Neoverse N2 */
	{ 0x4100d4f0, ARMPMU_X_UNIT_BRBE },	/* Neoverse V2 */
};

static bool designed_without(u64 midr, u32 unit)
{
	for (size_t i = 0; i < ARRAY_SIZE(designs); i++)
		if (designs[i].model == (pmux_midr_design(midr) & PMUX_MIDR_MODEL))
			return designs[i].lacks & unit;
	return false;
}

/* The CPUs whose ID registers show @unit, as a new string. */
static char *cpus_with(const struct pmux_machine *machine, u32 unit)
{
	struct pmux_cpus cpus = {};

	for (size_t i = 0; i < machine->nr_cpus; i++)
		if (pmux_cpu_unavailable_reason(&machine->cpus[i], unit) != ARMPMU_X_REASON_ABSENT)
			pmux_cpus_add(&cpus, machine->cpus[i].cpu);
	return pmux_cpus_format(&cpus);
}

static const char *instead_of(u32 unit)
{
	if (unit == ARMPMU_X_UNIT_SPE)
		return "Sample with a PMU event instead: 'pmux record -e cycles'.";
	if (unit == ARMPMU_X_UNIT_BRBE)
		return "Sample branches with SPE instead, where there is one: 'pmux record -e arm_spe/branch_filter/'.";
	return "Only software events can be counted here.";
}

static struct pmux_explanation absent(const struct pmux_host *host,
				      const struct pmux_machine *machine, u32 unit, u64 midr)
{
	bool guest = host->guest && !(machine->features & ARMPMU_X_FEATURE_KERNEL_AT_EL2);
	char *others = cpus_with(machine, unit);
	const char *name = pmux_unit_name(unit);
	struct pmux_explanation explanation;

	if (*others)
		explanation = pmux_explanation_of("some-cpus",
			"%s is not in this core; only CPUs %s have it\nChoose them with '-c %s'.",
			name, others, others);
	else if (guest && !designed_without(midr, unit))
		explanation = pmux_explanation_of("hypervisor",
			"%s is hidden by the hypervisor, if the core has it: this is a virtual machine, and its ID registers show none\n"
			"Use the host, or a bare-metal instance%s.", name,
			unit == ARMPMU_X_UNIT_PMU ? ", or give the guest a virtual PMU" : "");
	else
		explanation = pmux_explanation_of("absent",
			"%s is not in this core: ID_AA64DFR0_EL1 shows none\n%s", name,
			instead_of(unit));
	free(others);
	return explanation;
}

static struct pmux_explanation no_interrupt(u32 unit)
{
	if (unit == ARMPMU_X_UNIT_SPE)
		return pmux_explanation_of("no-interrupt",
			"the firmware's tables give SPE no interrupt, so a timer drains the buffer and bursts can be lost\n"
			"Add the SPE interrupt to the MADT, or an arm,statistical-profiling-extension-v1 node to the device tree.");
	return pmux_explanation_of("no-interrupt",
		"the firmware's tables give the PMU no interrupt\n"
		"Add the performance interrupt to the MADT, or an arm,armv8-pmuv3 node to the device tree.");
}

static struct pmux_explanation held_by_driver(const struct pmux_host *host, u32 unit,
					      const char *driver)
{
	if (unit == ARMPMU_X_UNIT_PMU && !host->pmu_driver)
		return pmux_explanation_of("held-by-acpi",
			"the kernel has taken the PMU's interrupt although its driver is off, as it does with ACPI before Linux 6.2\n"
			"Boot with initcall_blacklist=armv8_pmu_driver_init,arm_pmu_acpi_init for direct mode.");
	if (unit != ARMPMU_X_UNIT_SPE)
		return pmux_explanation_of("held-by-perf",
			"the kernel's built-in driver is using %s for perf events\n"
			"Stop perf, or the NMI watchdog; or boot with initcall_blacklist=armv8_pmu_driver_init for direct mode.",
			unit == ARMPMU_X_UNIT_BRBE ? "BRBE" : "the counters");
	if (*driver && strcmp(driver, PMUX_SPE_DRIVER) != 0)
		return pmux_explanation_of("held-by-driver",
			"SPE is held by the driver %s\nUnload that driver.", driver);
	if (host->spe_driver_is_module)
		return pmux_explanation_of("held-by-driver",
			"SPE is held by the in-tree driver, " PMUX_SPE_DRIVER "\n"
			"Run 'sudo rmmod " PMUX_SPE_DRIVER "'; armpmu_x needs no reload. 'blacklist " PMUX_SPE_DRIVER "' in /etc/modprobe.d makes that last.");
	return pmux_explanation_of("held-by-built-in-driver",
		"SPE is held by the in-tree driver, " PMUX_SPE_DRIVER ", which is built into this kernel\n"
		"Boot with initcall_blacklist=arm_spe_pmu_init, or build with CONFIG_ARM_SPE_PMU=m.");
}

struct pmux_explanation pmux_explain_trap(const char *what, const char *word)
{
	return pmux_explanation_of("may-trap",
		"firmware may trap %s, which would crash the machine, and nothing shows whether it does\n"
		"If you know that it does not, load the module with firmware_allows=%s, or add %s to the list in /sys/module/armpmu_x/parameters/firmware_allows.",
		what, word, word);
}

struct pmux_explanation pmux_host_explain_unit(const struct pmux_host *host,
					       const struct pmux_machine *machine, u32 unit,
					       u32 reason,
					       int cpu)
{
	static const struct pmux_cpu_info unknown;
	const struct pmux_cpu_info *info =
		machine->nr_cpus ? pmux_machine_cpu(machine, cpu) ?: machine->cpus : &unknown;
	const char *name = pmux_unit_name(unit);

	switch (reason) {
	case ARMPMU_X_REASON_ABSENT:
		return absent(host, machine, unit, info->midr);
	case ARMPMU_X_REASON_FIRMWARE_OWNED:
		return pmux_explanation_of("firmware-owned",
			"SPE's buffer is owned by firmware or a hypervisor (PMBIDR_EL1.P is set)\n"
			"Enable SPE in the firmware's settings, or get firmware that hands it over with MDCR_EL3.NSPB.");
	case ARMPMU_X_REASON_KPTI:
		return pmux_explanation_of("kpti",
			"KPTI unmaps SPE's buffer while user code runs\n"
			"Boot with kpti=off%s.", host->meltdown_kpti ?
			", but only if all users are trusted: this core needs KPTI against Meltdown" : "");
	case ARMPMU_X_REASON_NO_INTERRUPT:
		return no_interrupt(unit);
	case ARMPMU_X_REASON_HELD_BY_DRIVER:
		return held_by_driver(host, unit, info->spe_driver);
	case ARMPMU_X_REASON_EL2_TRAPS:
		return pmux_explanation_of("el2-traps",
			"this kernel runs at EL1, and leaves %s trapped to EL2\n"
			"Boot at EL2 with VHE (not in a guest, and without kvm-arm.mode=nvhe or protected).",
			unit == ARMPMU_X_UNIT_SPE ?
			"data_src_filter and inv_data_src_filter" : name);
	case ARMPMU_X_REASON_MAY_TRAP:
		return pmux_explain_trap(name, "brbe");
	case ARMPMU_X_REASON_FORMAT:
		return pmux_explanation_of("format",
			"this core's %s has a record format or size that the module does not know\n"
			"Use a newer module. 'pmux reg read %s' shows what the core reports.", name,
			unit == ARMPMU_X_UNIT_SPE ? "PMSIDR_EL1 PMBIDR_EL1" : "BRBIDR0_EL1");
	case ARMPMU_X_REASON_HELD_BY_RAW:
		return pmux_explanation_of("held-by-raw",
			"raw register writes have not been restored\n"
			"Run 'pmux reg restore', or wait for a running 'pmux selftest' to end.");
	default:
		return (struct pmux_explanation){};
	}
}

struct pmux_explanation pmux_explain_unit(u32 unit, u32 reason, int cpu)
{
	struct pmux_host host = pmux_host_read();
	struct pmux_explanation explanation;
	struct pmux_machine machine = {};

	if (pmux_machine_probe(&machine))
		return pmux_host_explain_unit(&host, &(struct pmux_machine){}, unit, reason, cpu);
	explanation = pmux_host_explain_unit(&host, &machine, unit, reason, cpu);
	pmux_machine_free(&machine);
	return explanation;
}

struct pmux_explanation pmux_explain_conflict(u32 unit, u64 id)
{
	const char *name = unit == ARMPMU_X_UNIT_PMU ? "the PMU" : pmux_unit_name(unit);
	struct pmux_session_info *sessions;
	struct pmux_explanation explanation;
	size_t count;

	explanation = pmux_explanation_of("held-by-session", "%s is held by session %" PRIu64 "\n"
		"Wait for it to end, or choose other CPUs. 'pmux monitor' lists the sessions.",
		name, id);
	if (pmux_sessions_list(&sessions, &count))
		return explanation;
	for (size_t i = 0; i < count; i++) {
		const struct pmux_session_info *holder = &sessions[i];
		char *cpus;

		if (holder->id != id)
			continue;
		cpus = pmux_cpus_format(&holder->cpus);
		explanation = pmux_explanation_of("held-by-session",
			"%s is held by session %u of %s (pid %u, uid %u), on CPUs %s\n"
			"Wait for it to end, stop it, or choose other CPUs.",
			name, holder->id, holder->comm, holder->pid, holder->uid, cpus);
		free(cpus);
	}
	free(sessions);
	return explanation;
}
