// SPDX-License-Identifier: GPL-2.0-only
/* The PMUs of two DMC-620 memory controllers, which take alternate lines and share an interrupt. */
#include "uncore.h"
#include "exec/address-spaces.h"
#include "hw/boards.h"
#include "hw/irq.h"

#define CONTROLLERS	2
#define ADDRESS(n)	(0x090c0a00 + 0x10000 * (n))
#define BYTES		0x200
#define SPI		200

/* Counters 0 to 7 run on the divided clock, and 8 and 9 on the full one. */
#define CLKDIV2_COUNTERS	8
#define COUNTERS		10

#define OVERFLOW_CLKDIV2	0x08
#define OVERFLOW_CLK		0x0c
#define FIRST_COUNTER		0x10
#define COUNTER_BYTES		0x28

/* A counter's words. The mask and the match are kept, but filter nothing. */
enum { MASK_LOW, MASK_HIGH, MATCH_LOW, MATCH_HIGH, CONTROL, VALUE = 8 };

#define CONTROL_ENABLE	BIT(0)

enum { CYCLE_COUNT, CLK_REQUEST = 1, ALLOCATE = 1, ENQUEUE = 7, RDWR = 0x12 };

static struct dmc {
	struct uncore_pmu pmu;
	uint64_t lines;		/* read and written */
	uint32_t settings[COUNTERS][CONTROL + 1];
	MemoryRegion region;
} dmcs[CONTROLLERS];

static qemu_irq irq;

void dmc_count(uint64_t line)
{
	qatomic_inc(&dmcs[line % CONTROLLERS].lines);
}

static void update_irq(struct uncore_pmu *unused)
{
	bool level = false;

	for (int i = 0; i < CONTROLLERS; i++)
		level |= dmcs[i].pmu.overflows != 0;
	qemu_set_irq(irq, level && !model_switches.lost_uncore_irq);
}

static uint64_t dmc_read(void *opaque, hwaddr offset, unsigned int size)
{
	hwaddr n = (offset - FIRST_COUNTER) / COUNTER_BYTES;
	hwaddr word = (offset - FIRST_COUNTER) % COUNTER_BYTES / 4;
	struct dmc *dmc = opaque;

	uncore_catch_up(&dmc->pmu);
	if (offset == OVERFLOW_CLKDIV2)
		return extract32(dmc->pmu.overflows, 0, CLKDIV2_COUNTERS);
	if (offset == OVERFLOW_CLK)
		return dmc->pmu.overflows >> CLKDIV2_COUNTERS;
	if (n >= COUNTERS)
		return 0;
	return word == VALUE ? dmc->pmu.counters[n].value :
	       word <= CONTROL ? dmc->settings[n][word] : 0;
}

/* Returns the counters that then run. */
static uint32_t set_control(struct dmc *dmc, int n, uint32_t control)
{
	struct uncore_counter *counter = &dmc->pmu.counters[n];
	unsigned int event = extract32(control, 2, 5);
	bool divided = n < CLKDIV2_COUNTERS;
	bool counts_lines = divided ? event == ALLOCATE || event == ENQUEUE || event == RDWR :
				      event == CLK_REQUEST;

	counter->megahertz = event != CYCLE_COUNT ? 0 : divided ? 800 : 1600;
	counter->total = counts_lines ? &dmc->lines : NULL;
	dmc->pmu.running &= ~BIT(n);
	return dmc->pmu.running | (control & CONTROL_ENABLE) << n;
}

static void dmc_write(void *opaque, hwaddr offset, uint64_t value, unsigned int size)
{
	static const uint32_t writable[] = { UINT32_MAX, 0x1fff, UINT32_MAX, 0x1fff, 0x1ff };
	hwaddr n = (offset - FIRST_COUNTER) / COUNTER_BYTES;
	hwaddr word = (offset - FIRST_COUNTER) % COUNTER_BYTES / 4;
	struct dmc *dmc = opaque;
	struct uncore_pmu *pmu = &dmc->pmu;

	uncore_catch_up(pmu);
	/* A zero clears a flag, and nothing sets one. */
	if (offset == OVERFLOW_CLKDIV2)
		pmu->overflows &= deposit32(UINT32_MAX, 0, CLKDIV2_COUNTERS, value);
	else if (offset == OVERFLOW_CLK)
		pmu->overflows &= deposit32(UINT32_MAX, CLKDIV2_COUNTERS, 2, value);
	else if (n < COUNTERS && word == VALUE)
		pmu->counters[n].value = value;
	else if (n < COUNTERS && word <= CONTROL)
		dmc->settings[n][word] = value & writable[word];
	uncore_run(pmu, n < COUNTERS && word == CONTROL ? set_control(dmc, n, value) : pmu->running);
}

void dmc_wire(DeviceState *gic)
{
	/* An access of any other size is an external abort. */
	static const MemoryRegionOps operations = {
		.read = dmc_read, .write = dmc_write, .endianness = DEVICE_LITTLE_ENDIAN,
		.valid = { .min_access_size = 4, .max_access_size = 4 },
	};

	irq = qdev_get_gpio_in(gic, SPI);
	for (int i = 0; i < CONTROLLERS; i++) {
		uncore_pmu_init(&dmcs[i].pmu, 0, current_machine->smp.cpus, update_irq);
		memory_region_init_io(&dmcs[i].region, NULL, &operations, &dmcs[i], "dmc620", BYTES);
		memory_region_add_subregion(get_system_memory(), ADDRESS(i), &dmcs[i].region);
	}
}

/* Linux's driver knows no device-tree binding. The last comes first, as ACPI promises no order. */
void model_acpi_memory_controllers(Aml *bus)
{
	for (int i = CONTROLLERS - 1; model_switches.dmc && i >= 0; i--) {
		Aml *resources = aml_resource_template();

		aml_append(resources, aml_memory32_fixed(ADDRESS(i), BYTES, AML_READ_WRITE));
		aml_append(bus, uncore_acpi_device("MC", "ARMHD620", i, resources, SPI, AML_SHARED));
	}
}
