// SPDX-License-Identifier: GPL-2.0-only
/* Counters that belong to no core, and the traffic of the system cache that feeds them. */
#include "uncore.h"

#define SPI_BASE	32
/* A read always sees an overflow, but its interrupt may be this late. */
#define POLL_NS		(2 * SCALE_MS)

static uint64_t progress(const struct uncore_counter *counter)
{
	if (counter->total)
		return qatomic_read(counter->total);
	return muldiv64(qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL), counter->megahertz, 1000);
}

void uncore_catch_up(struct uncore_pmu *pmu)
{
	for_each_counter(n, pmu->running) {
		struct uncore_counter *counter = &pmu->counters[n];
		uint64_t mask = pmu->wide & BIT(n) ? UINT64_MAX : UINT32_MAX;
		uint64_t amount = progress(counter) - counter->seen;

		if (amount > mask - counter->value)
			pmu->overflows |= BIT(n);
		counter->value = (counter->value + amount) & mask;
		counter->seen += amount;
	}
	pmu->update_irq(pmu);
}

static void poll_counters(void *opaque)
{
	struct uncore_pmu *pmu = opaque;

	uncore_catch_up(pmu);
	if (pmu->running)
		timer_mod(pmu->timer, qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL) + POLL_NS);
}

/* The core's next exception works this out again, and so ends a watch that is no longer needed. */
static void start_watching(CPUState *cpu, run_on_cpu_data unused)
{
	cpu_env(cpu)->model_watching = true;
}

static void set_watching(struct uncore_pmu *pmu, bool watching)
{
	if (pmu->watching == watching)
		return;
	pmu->watching = watching;
	for (int i = 0; i < pmu->cpus; i++) {
		CPUState *cpu = qemu_get_cpu(pmu->first + i);

		qatomic_add(&cpu_env(cpu)->model_core->uncore_watchers, watching ? 1 : -1);
		if (watching)
			async_run_on_cpu(cpu, start_watching, RUN_ON_CPU_NULL);
	}
}

void uncore_run(struct uncore_pmu *pmu, uint32_t running)
{
	bool watching = false;

	for_each_counter(n, running) {
		struct uncore_counter *counter = &pmu->counters[n];

		/* One that goes on keeps its place, so that it misses nothing. */
		if (!(pmu->running & BIT(n)))
			counter->seen = progress(counter);
		watching |= counter->total != NULL;
	}
	pmu->running = running;
	set_watching(pmu, watching);
	pmu->update_irq(pmu);
	if (running && !timer_pending(pmu->timer))
		poll_counters(pmu);
}

void uncore_pmu_init(struct uncore_pmu *pmu, int first, int cpus,
		     void (*update_irq)(struct uncore_pmu *pmu))
{
	pmu->first = first;
	pmu->cpus = cpus;
	pmu->update_irq = update_irq;
	pmu->timer = timer_new_ns(QEMU_CLOCK_VIRTUAL, poll_counters, pmu);
}

void uncore_count(const struct core *core, const struct system_access *access)
{
	if (model_switches.dsu)
		dsu_count(core, access->refill, access->write_back);
	if (access->refill)
		dmc_count(access->line);
	if (access->write_back)
		dmc_count(access->evicted_line);
}

Aml *uncore_acpi_device(const char *name, const char *id, int index, Aml *resources, int spi,
			AmlShared shared)
{
	Aml *device = aml_device("%s%02X", name, index);
	uint32_t interrupt = SPI_BASE + spi;

	aml_append(device, aml_name_decl("_HID", aml_string("%s", id)));
	aml_append(device, aml_name_decl("_UID", aml_int(index)));
	aml_append(resources,
		   aml_interrupt(AML_CONSUMER, AML_LEVEL, AML_ACTIVE_HIGH, shared, &interrupt, 1));
	aml_append(device, aml_name_decl("_CRS", resources));
	return device;
}

void uncore_wire(void *fdt, DeviceState *gic)
{
	if (model_switches.dsu)
		dsu_wire(fdt, gic);
	if (model_switches.dmc)
		dmc_wire(gic);
}
