// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reading a CPU's ID registers. Accessing a register that is not implemented is an
 * undefined instruction, so each one is read only after an earlier one has shown that
 * it exists.
 */
#include <linux/arch_topology.h>
#include <linux/cpumask.h>
#include <linux/bits.h>
#include <linux/mm_types.h>
#include <asm/mmu.h>
#include <asm/virt.h>

#include "core/caps.h"
#include "core/compat.h"
#include "core/sysreg.h"
#include "core/traps.h"

#define PMUVER_16_BIT_EVENTS	4
#define MAX_10_BIT_EVENT	0x3ff
#define EXTENDED_EVENTS		0x4000

#define OP_SPEC			0x3b
#define STALL_SLOT_BACKEND	0x3d
#define STALL_SLOT		0x3f

/* Limits, as log2 of bytes, within which a ring of one page still works. */
#define SPE_MIN_RECORD		4
#define SPE_MAX_RECORD		11
#define SPE_MAX_ALIGNMENT	11

static void probe_pmu(struct armpmu_x_caps *caps)
{
	u8 version = ARMPMU_X_GET(ID_AA64DFR0_EL1, PMUVer, caps->dfr0);

	if (!version || version == ARMPMU_X_PMUVER_OTHER)
		return;
	caps->pmu_version = version;
	caps->nr_counters = ARMPMU_X_GET(PMCR_EL0, N, armpmu_x_read(PMCR_EL0));
	caps->pmceid[0] = armpmu_x_read(PMCEID0_EL0);
	caps->pmceid[1] = armpmu_x_read(PMCEID1_EL0);
	if (version >= ARMPMU_X_PMUVER_PMMIR)
		caps->pmmir = armpmu_x_read(PMMIR_EL1);
}

static void probe_spe(struct armpmu_x_caps *caps)
{
	caps->spe_version = ARMPMU_X_GET(ID_AA64DFR0_EL1, PMSVer, caps->dfr0);
	if (!caps->spe_version)
		return;
	caps->pmbidr = armpmu_x_read(PMBIDR_EL1);
	/* If a higher exception level owns the buffer, all other SPE registers trap to it. */
	if (!ARMPMU_X_GET(PMBIDR_EL1, P, caps->pmbidr))
		caps->pmsidr = armpmu_x_read(PMSIDR_EL1);
}

/* Firmware may trap BRBIDR0_EL1, so it is not read until a session asks for branches. */
void armpmu_x_caps_probe(struct armpmu_x_caps *caps)
{
	*caps = (struct armpmu_x_caps){
		.midr = armpmu_x_read(MIDR_EL1),
		.revidr = armpmu_x_read(REVIDR_EL1),
		.mpidr = read_cpuid_mpidr(),
		.dfr0 = armpmu_x_read(ID_AA64DFR0_EL1),
		.dfr1 = armpmu_x_read(ID_AA64DFR1_EL1),
	};
	probe_pmu(caps);
	probe_spe(caps);
}

/*
 * KVM shows a guest no slots in PMMIR_EL1, and for that reason takes the STALL_SLOT events out
 * of PMCEID. They still count. It leaves OP_SPEC, which cores have with them.
 */
static bool may_be_hidden(const struct armpmu_x_caps *caps, u16 number)
{
	return number >= STALL_SLOT_BACKEND && number <= STALL_SLOT &&
	       !ARMPMU_X_GET(PMMIR_EL1, SLOTS, caps->pmmir) &&
	       (caps->pmceid[1] & BIT_ULL(OP_SPEC - 32));
}

/* PMCEID covers only events 0 to 63 and 0x4000 to 0x403f. Assume that any other exists. */
bool armpmu_x_caps_has_event(const struct armpmu_x_caps *caps, u16 number)
{
	u16 within = number & ~EXTENDED_EVENTS;

	if (!caps->pmu_version)
		return false;
	if (number > MAX_10_BIT_EVENT && caps->pmu_version < PMUVER_16_BIT_EVENTS)
		return false;
	if (within >= 64 || may_be_hidden(caps, number))
		return true;
	return caps->pmceid[within / 32] & BIT_ULL(within % 32 + (number == within ? 0 : 32));
}

enum armpmu_x_reason armpmu_x_spe_unavailable_reason(const struct armpmu_x_caps *caps)
{
	u64 record = ARMPMU_X_GET(PMSIDR_EL1, MaxSize, caps->pmsidr);

	if (!caps->spe_version)
		return ARMPMU_X_REASON_ABSENT;
	if (ARMPMU_X_GET(PMBIDR_EL1, P, caps->pmbidr))
		return ARMPMU_X_REASON_FIRMWARE_OWNED;
	if (arm64_kernel_unmapped_at_el0())
		return ARMPMU_X_REASON_KPTI;
	if (ARMPMU_X_GET(PMSIDR_EL1, Format, caps->pmsidr) || record < SPE_MIN_RECORD ||
	    record > SPE_MAX_RECORD ||
	    ARMPMU_X_GET(PMBIDR_EL1, Align, caps->pmbidr) > SPE_MAX_ALIGNMENT)
		return ARMPMU_X_REASON_FORMAT;
	return ARMPMU_X_REASON_NONE;
}

enum armpmu_x_reason armpmu_x_brbe_unavailable_reason(const struct armpmu_x_caps *caps)
{
	if (!ARMPMU_X_GET(ID_AA64DFR0_EL1, BRBE, caps->dfr0))
		return ARMPMU_X_REASON_ABSENT;
	if (!ARMPMU_X_EL1_REACHES_BRBE && !is_kernel_in_hyp_mode() && !armpmu_x_kernel_uses_brbe())
		return ARMPMU_X_REASON_EL2_TRAPS;
	if (!armpmu_x_firmware_allows(ARMPMU_X_TRAP_BRBE))
		return ARMPMU_X_REASON_MAY_TRAP;
	return ARMPMU_X_REASON_NONE;
}

bool armpmu_x_is_thread(unsigned int cpu)
{
	return cpu_topology[cpu].thread_id != -1;
}

static bool has_threads(void)
{
	unsigned int id;

	for_each_online_cpu(id) {
		if (armpmu_x_is_thread(id))
			return true;
	}
	return false;
}

u32 armpmu_x_features(void)
{
	return (is_kernel_in_hyp_mode() ? ARMPMU_X_FEATURE_KERNEL_AT_EL2 : 0) |
	       (has_threads() ? ARMPMU_X_FEATURE_SMT : 0) |
	       (IS_ENABLED(CONFIG_PID_IN_CONTEXTIDR) ? ARMPMU_X_FEATURE_CONTEXT_ID : 0) |
	       (arm64_kernel_unmapped_at_el0() ? ARMPMU_X_FEATURE_KPTI : 0);
}
