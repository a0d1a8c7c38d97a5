// SPDX-License-Identifier: GPL-2.0-only
/* What the units share: power-up, changes of exception level, interrupt lines and time. */
#include "model.h"
#include "hw/irq.h"
#include "qemu/main-loop.h"
#include "system/cpu-timers.h"

#define EXIT_VIOLATION 86

void core_violation(struct core *core, const char *format, ...)
{
	g_autofree char *text = NULL;
	va_list args;

	va_start(args, format);
	text = g_strdup_vprintf(format, args);
	va_end(args);
	fprintf(stderr, "model: cpu%d: %s, near pc 0x%" PRIx64 "\n", core->index, text,
		core->env->pc);
	if (!model_switches.lenient)
		_exit(EXIT_VIOLATION);
}

/* The same sequence in every run: a linear congruential generator, with its weak half folded. */
uint64_t core_random(struct core *core)
{
	core->random = core->random * 6364136223846793005ull + 1;
	return core->random ^ core->random >> 32;
}

/* Under -icount, QEMU allows the clock and interrupts only where it expects I/O. */
static bool set_can_do_io(struct core *core, bool allowed)
{
	CPUState *cpu = env_cpu(core->env);
	bool before = cpu->neg.can_do_io;

	cpu->neg.can_do_io = allowed;
	return before;
}

uint64_t core_timestamp(struct core *core, bool physical)
{
	bool before = set_can_do_io(core, true);
	uint64_t count = gt_get_countervalue(core->env);

	set_can_do_io(core, before);
	return physical ? count : count - gt_direct_access_timer_offset(core->env, GTIMER_VIRT);
}

/*
 * QEMU fires the generic timers from another thread, which a busy host can hold up while this one
 * runs on. Silicon never takes hundreds of overflows with its tick overdue.
 */
static void fire_overdue_timers(struct core *core)
{
	ARMCPU *cpu = env_archcpu(core->env);

	for (int n = 0; n < NUM_GTIMERS; n++) {
		QEMUTimer *timer = cpu->gt_timer[n];

		if (timer && timer_expired(timer, qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL) / timer->scale))
			timer->cb(timer->opaque);
	}
}

void core_set_irq(struct core *core, qemu_irq line, bool *state, bool level)
{
	if (*state != level) {
		BQL_LOCK_GUARD();
		bool before = set_can_do_io(core, true);

		if (level && !icount_enabled())
			fire_overdue_timers(core);
		*state = level;
		qemu_set_irq(line, level);
		set_can_do_io(core, before);
	}
}

/* Work out what follows from the registers and the level. The counters must have caught up. */
void core_update(struct core *core)
{
	bool watch;

	core->el = arm_current_el(core->env);
	watch = spe_update(core);
	watch |= brbe_update(core);
	watch |= pmu_update(core);
	core->env->model_watching = watch || qatomic_read(&core->uncore_watchers);
}

/* All that the architecture leaves unknown is garbage. */
void core_power_up(struct core *core)
{
	pmu_power_up(core);
	spe_power_up(core);
	brbe_power_up(core);
	dsu_core_lost_power(core);
}

void model_reset(ARMCPU *cpu)
{
	struct core *core = cpu->env.model_core;

	core_power_up(core);
	/* Not after deep idle too: Linux's driver leaves the interrupt on, and would drown in it. */
	if (core->has_spe)
		core->spe.pmbsr |= PMBSR_S;
	cpu->env.model_watching = false;
	core_set_irq(core, cpu->pmu_interrupt, &core->pmu.irq, false);
}

static enum tally exception_tally(int exception)
{
	switch (exception) {
	case EXCP_SWI:
		return T_EXC_SVC;
	case EXCP_IRQ:
		return T_EXC_IRQ;
	case EXCP_PREFETCH_ABORT:
		return T_EXC_FETCH;
	case EXCP_DATA_ABORT:
		return T_EXC_DATA;
	default:
		return T_EXC_OTHER;
	}
}

/* After an exception or a return from one. The model still holds the old level. */
static void level_changed(ARMCPU *cpu, void *opaque)
{
	int exception = CPU(cpu)->exception_index;
	struct core *core = opaque;

	if (exception >= 0)
		core->tally[exception_tally(exception)]++;
	pmu_catch_up(core);
	brbe_change_level(core, core->el, exception);
	core->spe.previous_target = 0;
	core_update(core);
}

void model_define_registers(ARMCPU *cpu)
{
	struct core *core = cpu->env.model_core;

	/* The only hooks so far serve QEMU's own PMU, which ours replaces. */
	QLIST_INIT(&cpu->pre_el_change_hooks);
	QLIST_INIT(&cpu->el_change_hooks);
	arm_register_el_change_hook(cpu, level_changed, core);

	identity_define_registers(core);
	pmu_define_registers(core);
	if (core->has_spe)
		spe_define_registers(core);
	if (core->has_brbe)
		brbe_define_registers(core);
	if (model_switches.dsu)
		dsu_define_registers(core);
}
