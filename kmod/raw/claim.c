// SPDX-License-Identifier: GPL-2.0-only
/* Claiming a CPU's units for raw access, and keeping persistent writes through idle and hotplug. */
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "core/context.h"
#include "core/error.h"
#include "core/pm.h"
#include "core/sysreg.h"
#include "pmu/counter.h"
#include "pmu/direct.h"
#include "raw/claim.h"
#include "spe/device.h"
#include "uncore/hold.h"

#define PMU	ARMPMU_X_UNIT_PMU
#define SPE	ARMPMU_X_UNIT_SPE
#define BRBE	ARMPMU_X_UNIT_BRBE
#define UNCORE	ARMPMU_X_UNITS_UNCORE

#define BRBE_RECORDING	(ARMPMU_X_BITS(BRBCR, E0BRE) | ARMPMU_X_BITS(BRBCR, E1BRE))

#define for_each_unit(unit, units) \
	for (u32 left_ = (units), unit; (unit = left_ & -left_); left_ &= ~unit)

static DEFINE_PER_CPU(struct armpmu_x_raw_cpu *, raw_cpus);

struct armpmu_x_raw_cpu *armpmu_x_raw_cpu(const struct armpmu_x_cpu *cpu)
{
	return per_cpu(raw_cpus, cpu->id);
}

u32 armpmu_x_raw_units_of(const struct armpmu_x_cpu *cpu, const void *owner)
{
	struct armpmu_x_raw_cpu *raw = armpmu_x_raw_cpu(cpu);
	u32 units = 0;

	armpmu_x_assert_hw_locked();
	for_each_unit(unit, cpu->raw_units)
		if (raw->owners[__ffs(unit)] == owner)
			units |= unit;
	return units;
}

/* The user must be able to read the event, so mask its interrupt instead of clearing it. */
static bool handle_buffer_event(void)
{
	struct armpmu_x_cpu *cpu = armpmu_x_this_cpu();
	struct armpmu_x_raw_cpu *raw = armpmu_x_raw_cpu(cpu);

	if (!(cpu->raw_units & SPE) || !(armpmu_x_read(PMBSR_EL1) & ARMPMU_X_BITS(PMBSR_EL1, S)))
		return false;
	armpmu_x_irq_mask(armpmu_x_spe_device_irq(cpu));
	raw->spe_masked = true;
	raw->spe_interrupts++;
	return true;
}

static void claim_device_local(void *unit)
{
	if (*(u32 *)unit == SPE)
		armpmu_x_spe_device_set_handler(handle_buffer_event);
	else
		armpmu_x_direct_claim(armpmu_x_this_cpu());
}

static void unclaim_devices_local(void *units)
{
	if (*(u32 *)units & SPE)
		armpmu_x_spe_device_set_handler(NULL);
	if (*(u32 *)units & PMU)
		armpmu_x_direct_unclaim(armpmu_x_this_cpu());
}

/* Take a unit's device and interrupt. BRBE has none, and nor has the PMU in leased mode. */
static int get_device(struct armpmu_x_cpu *cpu, u32 unit, struct armpmu_x_refusal *err)
{
	struct armpmu_x_raw_cpu *raw = armpmu_x_raw_cpu(cpu);
	int ret;

	if (raw->devices & unit)
		return armpmu_x_uncore_check_held(cpu, unit, err);
	if (unit & UNCORE)
		ret = armpmu_x_uncore_hold(cpu, unit, err);
	else if (unit == SPE)
		ret = armpmu_x_spe_device_get(cpu, err);
	else if (unit == PMU && armpmu_x_pmu_is_direct() && !armpmu_x_pmu->unavailable_reason(cpu))
		ret = armpmu_x_pmu->get(cpu, err);
	else
		return 0;
	if (ret)
		return ret;
	if (!(unit & UNCORE))
		armpmu_x_on_cpu(cpu, claim_device_local, &unit);
	raw->devices |= unit;
	return 0;
}

static void put_devices(struct armpmu_x_cpu *cpu, u32 units)
{
	struct armpmu_x_raw_cpu *raw = armpmu_x_raw_cpu(cpu);

	units &= raw->devices;
	armpmu_x_uncore_release(cpu, units);
	if (units & ~UNCORE)
		armpmu_x_on_cpu(cpu, unclaim_devices_local, &units);
	if (units & SPE)
		armpmu_x_spe_device_put(cpu);
	if (units & PMU)
		armpmu_x_pmu->put(cpu);
	raw->devices &= ~units;
}

/* A batch can be forced on a session, but never on the buffer that the session's SPE is using. */
static int claim_from_session(struct armpmu_x_cpu *cpu, struct armpmu_x_raw_claim *claim, u32 unit,
			      struct armpmu_x_refusal *err)
{
	if (unit == SPE && claim->buffer)
		return armpmu_x_refuse(err, ARMPMU_X_REASON_RAW_BUFFER_IN_USE,
				       armpmu_x_unit_session(cpu, unit));
	if (!(claim->flags & ARMPMU_X_RAW_FORCE))
		return armpmu_x_refuse(err, ARMPMU_X_REASON_HELD_BY_SESSION,
				       armpmu_x_unit_session(cpu, unit));
	claim->forced |= unit;
	return unit == PMU ? get_device(cpu, unit, err) : 0;
}

static int claim_spe(struct armpmu_x_cpu *cpu, struct armpmu_x_raw_claim *claim,
		     struct armpmu_x_refusal *err)
{
	struct armpmu_x_raw_cpu *raw = armpmu_x_raw_cpu(cpu);
	struct armpmu_x_raw_buffer *buffer = &raw->buffer;
	int ret = get_device(cpu, SPE, err);

	/* Likewise, a batch can be forced on the kernel's driver if it leaves the buffer alone. */
	if (ret == -EBUSY && (claim->flags & ARMPMU_X_RAW_FORCE) && !claim->buffer) {
		armpmu_x_refusal_clear(err);
		claim->forced |= SPE;
		return 0;
	}
	if (ret || buffer->base)
		return ret;
	raw->spe_interrupts = 0;
	buffer->base = vzalloc_node(ARMPMU_X_RAW_BUFFER_BYTES, cpu_to_node(cpu->id));
	return buffer->base ? 0 : -ENOMEM;
}

static int claim_unit(struct armpmu_x_cpu *cpu, struct armpmu_x_raw_claim *claim, u32 unit,
		      struct armpmu_x_refusal *err)
{
	u32 ours = armpmu_x_raw_units_of(cpu, claim->owner);

	/* HOLD cannot join kept writes, or closing the file would undo those too. */
	if (!(claim->flags & ARMPMU_X_RAW_HOLD))
		ours |= armpmu_x_raw_units_of(cpu, NULL);
	if (cpu->raw_units & ~ours & unit)
		return armpmu_x_refuse(err, ARMPMU_X_REASON_HELD_BY_RAW, 0);
	if (cpu->session_units & unit)
		return claim_from_session(cpu, claim, unit, err);
	return unit == SPE ? claim_spe(cpu, claim, err) : get_device(cpu, unit, err);
}

static int create_raw_cpu(struct armpmu_x_cpu *cpu)
{
	struct armpmu_x_raw_cpu *raw = kzalloc_node(sizeof(*raw), GFP_KERNEL, cpu_to_node(cpu->id));

	if (!raw)
		return -ENOMEM;
	raw->buffer.caps = &cpu->caps;
	/* The CPU reads this only after a cross-call has given raw access a unit or a device. */
	per_cpu(raw_cpus, cpu->id) = raw;
	return 0;
}

int armpmu_x_raw_claim(struct armpmu_x_cpu *cpu, struct armpmu_x_raw_claim *claim,
		       struct armpmu_x_refusal *err)
{
	int ret = armpmu_x_raw_cpu(cpu) ? 0 : create_raw_cpu(cpu);
	struct armpmu_x_raw_cpu *raw = armpmu_x_raw_cpu(cpu);

	armpmu_x_assert_hw_locked();
	if (ret)
		return ret;
	for_each_unit(unit, claim->units) {
		ret = claim_unit(cpu, claim, unit, err);
		if (ret) {
			err->unit = unit & ~ARMPMU_X_UNIT_IMPDEF;
			return ret;
		}
	}
	if (armpmu_x_raw_claim_persists(claim) && !raw->has_pm_ref) {
		armpmu_x_pm_get();
		raw->has_pm_ref = true;
	}
	return 0;
}

void armpmu_x_raw_release_unused(struct armpmu_x_cpu *cpu)
{
	struct armpmu_x_raw_cpu *raw = armpmu_x_raw_cpu(cpu);

	armpmu_x_assert_hw_locked();
	if (!raw)
		return;
	put_devices(cpu, ~cpu->raw_units);
	/* Putting the device has stopped SPE, so nothing writes to the buffer. */
	if (!(cpu->raw_units & SPE)) {
		vfree(raw->buffer.base);
		raw->buffer.base = NULL;
	}
	if (!cpu->raw_units && raw->has_pm_ref) {
		armpmu_x_pm_put();
		raw->has_pm_ref = false;
	}
}

u32 armpmu_x_raw_others_counters(const struct armpmu_x_cpu *cpu)
{
	struct armpmu_x_raw_cpu *raw = armpmu_x_raw_cpu(cpu);

	if (armpmu_x_pmu_is_direct() || !cpu->caps.pmu_version)
		return 0;
	return armpmu_x_read(PMCNTENSET_EL0) & ~raw->enabled;
}

/* The kernel's driver has no call that tells what it is using, so read the registers. */
int armpmu_x_raw_check_perf(struct armpmu_x_cpu *cpu, struct armpmu_x_raw_claim *claim,
			    struct armpmu_x_refusal *err)
{
	u32 unchecked = claim->units & ~claim->forced, busy = 0;

	lockdep_assert_irqs_disabled();
	if ((unchecked & PMU) && armpmu_x_raw_others_counters(cpu))
		busy |= PMU;
	if ((unchecked & ~cpu->raw_units & BRBE) && armpmu_x_raw_others_counters(cpu) &&
	    (armpmu_x_read(BRBCR_EL1) & BRBE_RECORDING))
		busy |= BRBE;
	claim->forced |= busy;
	if (!busy || (claim->flags & ARMPMU_X_RAW_FORCE))
		return 0;
	err->unit = busy & -busy;
	return armpmu_x_refuse(err, ARMPMU_X_REASON_HELD_BY_DRIVER, 0);
}

void armpmu_x_raw_persist(struct armpmu_x_cpu *cpu, const struct armpmu_x_raw_claim *claim,
			  u32 others_counters)
{
	struct armpmu_x_raw_cpu *raw = armpmu_x_raw_cpu(cpu);

	lockdep_assert_irqs_disabled();
	for_each_unit(unit, claim->units)
		raw->owners[__ffs(unit)] = claim->flags & ARMPMU_X_RAW_KEEP ? NULL : claim->owner;
	if (claim->units & PMU)
		raw->enabled = armpmu_x_read(PMCNTENSET_EL0) & ~others_counters;
	raw->forced |= claim->forced;
	cpu->raw_units |= claim->units;
}

void armpmu_x_raw_unmask(struct armpmu_x_cpu *cpu)
{
	struct armpmu_x_raw_cpu *raw = armpmu_x_raw_cpu(cpu);

	lockdep_assert_irqs_disabled();
	if (!raw->spe_masked || (armpmu_x_read(PMBSR_EL1) & ARMPMU_X_BITS(PMBSR_EL1, S)))
		return;
	armpmu_x_irq_unmask(armpmu_x_spe_device_irq(cpu));
	raw->spe_masked = false;
}

/*
 * Load @state into the registers of @units. perf may have taken counters since the raw
 * writes; leave those alone, unless the writes were forced on it.
 */
static void load(struct armpmu_x_cpu *cpu, const struct armpmu_x_raw_state *state, u32 units)
{
	struct armpmu_x_raw_cpu *raw = armpmu_x_raw_cpu(cpu);
	bool forced = raw->forced & units & PMU;

	armpmu_x_raw_state_load(state, units, forced ? 0 : armpmu_x_raw_others_counters(cpu),
				&raw->buffer);
	if (forced)
		armpmu_x_counters_disturb(cpu);
	armpmu_x_raw_unmask(cpu);
}

/* Drop the record of the persistent writes to @units. */
static void forget(struct armpmu_x_cpu *cpu, u32 units)
{
	struct armpmu_x_raw_cpu *raw = armpmu_x_raw_cpu(cpu);

	armpmu_x_raw_set_drop(&raw->original.set, units);
	if (units & PMU)
		raw->enabled = 0;
	raw->forced &= ~units;
	cpu->raw_units &= ~units;
}

static void undo_local(void *units)
{
	struct armpmu_x_cpu *cpu = armpmu_x_this_cpu();
	struct armpmu_x_raw_cpu *raw = armpmu_x_raw_cpu(cpu);

	load(cpu, &raw->original, *(u32 *)units);
	armpmu_x_uncore_restore(cpu, *(u32 *)units, ARMPMU_X_BEFORE_PERSISTENT_WRITES);
	forget(cpu, *(u32 *)units);
}

void armpmu_x_raw_undo(struct armpmu_x_cpu *cpu, u32 units)
{
	struct armpmu_x_raw_cpu *raw = armpmu_x_raw_cpu(cpu);

	armpmu_x_assert_hw_locked();
	if (!units)
		return;
	if (raw->offline)
		forget(cpu, units);
	else
		armpmu_x_on_cpu(cpu, undo_local, &units);
	armpmu_x_raw_release_unused(cpu);
}

void armpmu_x_raw_suspend(struct armpmu_x_cpu *cpu)
{
	struct armpmu_x_raw_cpu *raw = armpmu_x_raw_cpu(cpu);

	lockdep_assert_irqs_disabled();
	if (!cpu->raw_units || raw->offline)
		return;
	raw->asleep.set = (struct armpmu_x_raw_set){};
	armpmu_x_raw_state_save(&raw->asleep, &raw->original.set, &raw->buffer);
	if (raw->devices & cpu->raw_units & SPE)
		armpmu_x_spe_halt();
}

void armpmu_x_raw_resume(struct armpmu_x_cpu *cpu)
{
	struct armpmu_x_raw_cpu *raw = armpmu_x_raw_cpu(cpu);

	lockdep_assert_irqs_disabled();
	if (cpu->raw_units && !raw->offline)
		load(cpu, &raw->asleep, cpu->raw_units);
}

static void offline_local(void *argument)
{
	struct armpmu_x_cpu *cpu = argument;
	struct armpmu_x_raw_cpu *raw = armpmu_x_raw_cpu(cpu);

	armpmu_x_raw_suspend(cpu);
	load(cpu, &raw->original, cpu->raw_units);
	raw->offline = true;
}

/*
 * Forced writes end here, because the sessions that they were forced on are about to
 * detach. So do those to uncore units, which the other CPUs must be able to use. Other
 * persistent writes are saved, to be loaded when the CPU is back.
 */
void armpmu_x_raw_cpu_offline(struct armpmu_x_cpu *cpu)
{
	struct armpmu_x_raw_cpu *raw = armpmu_x_raw_cpu(cpu);

	armpmu_x_assert_hw_locked();
	if (cpu->raw_units)
		armpmu_x_raw_undo(cpu, raw->forced | (cpu->raw_units & UNCORE));
	if (!cpu->raw_units)
		return;
	armpmu_x_on_cpu(cpu, offline_local, cpu);
	put_devices(cpu, cpu->raw_units);
}

static void online_local(void *argument)
{
	struct armpmu_x_cpu *cpu = argument;
	struct armpmu_x_raw_cpu *raw = armpmu_x_raw_cpu(cpu);

	raw->offline = false;
	armpmu_x_raw_resume(cpu);
}

void armpmu_x_raw_cpu_online(struct armpmu_x_cpu *cpu)
{
	struct armpmu_x_raw_cpu *raw = armpmu_x_raw_cpu(cpu);
	struct armpmu_x_refusal err;

	armpmu_x_assert_hw_locked();
	if (!raw || !raw->offline)
		return;
	for_each_unit(unit, cpu->raw_units) {
		if (!get_device(cpu, unit, &err))
			continue;
		pr_warn("CPU %u: raw writes are lost, as their unit was taken while it was offline\n",
			cpu->id);
		armpmu_x_raw_undo(cpu, unit);
	}
	armpmu_x_on_cpu(cpu, online_local, cpu);
}

/* With no unit in cpu->raw_units, the CPU's idle path does not use this memory. */
void armpmu_x_raw_cpu_free(struct armpmu_x_cpu *cpu)
{
	armpmu_x_assert_hw_locked();
	kfree(armpmu_x_raw_cpu(cpu));
	per_cpu(raw_cpus, cpu->id) = NULL;
}
