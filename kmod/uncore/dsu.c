// SPDX-License-Identifier: GPL-2.0-only
/*
 * Firmware traps writes to these registers unless it has set CLUSTERPMUEN in ACTLR_EL3. Reads
 * pass either way, so they show nothing, and the module binds a DSU only with the administrator's
 * consent. Even then, it writes nothing until an event is opened.
 */
#include <linux/acpi.h>
#include <linux/cpu.h>
#include <linux/of.h>

#include "armpmu_x_uncore_events.h"
#include "core/sysreg.h"
#include "core/traps.h"
#include "uncore/dsu.h"
#include "uncore/events.h"

#define SYSREG(name)		ARMPMU_X_DSU_SYSREG(ARMPMU_X_CLUSTERPM##name##_EL1)
#define dsu_read(name)		armpmu_x_mrs(SYSREG(name))
#define dsu_write(name, value)	armpmu_x_msr(SYSREG(name), value)

#define ENABLE		ARMPMU_X_BITS(CLUSTERPMCR_EL1, E)
#define CYCLE_COUNTER	31
#define EVENT_CYCLES	0x11

enum { SAVED_CR, SAVED_CNTEN, SAVED_INTEN, SAVED_OVS, SAVED_SELR, SAVED_CCNTR, SAVED_COUNTERS };

#define EVENT(name, number) ARMPMU_X_UNCORE_ATTR(name, number, "event=" #number),

static struct attribute *event_attrs[] = {
	ARMPMU_X_DSU_EVENTS(EVENT)
	NULL,
};

static umode_t event_mode(struct kobject *object, struct attribute *attr, int index)
{
	const struct armpmu_x_uncore *unit = armpmu_x_uncore_of(dev_get_drvdata(kobj_to_dev(object)));
	u64 number = container_of(attr, struct perf_pmu_events_attr, attr.attr)->id;

	return unit->common_events & BIT_ULL(number) ? attr->mode : 0;
}

static struct attribute *format_attrs[] = {
	ARMPMU_X_UNCORE_ATTR(event, 0, "config:0-31"),
	NULL,
};

static const struct attribute_group events_group = {
	.name = "events", .attrs = event_attrs, .is_visible = event_mode,
};

static const struct attribute_group format_group = { .name = "format", .attrs = format_attrs };

static const struct attribute_group *attr_groups[] = {
	&events_group, &format_group, &armpmu_x_uncore_cpus_group, NULL,
};

static bool is_listed(const struct device_node *dsu, const struct device_node *cpu)
{
	struct device_node *listed;

	for (int i = 0; (listed = of_parse_phandle(dsu, "cpus", i)); i++) {
		of_node_put(listed);
		if (listed == cpu)
			return true;
	}
	return false;
}

/* ACPI puts a DSU in the processor container of its CPUs. */
static bool is_sibling(struct device *dsu, struct device *cpu)
{
#ifdef CONFIG_ACPI
	return ACPI_COMPANION(dsu) && ACPI_COMPANION(cpu) &&
	       ACPI_COMPANION(dsu)->dev.parent == ACPI_COMPANION(cpu)->dev.parent;
#else
	return false;
#endif
}

static int dsu_describe(struct armpmu_x_uncore *unit)
{
	struct device *dsu = &unit->device->dev;
	unsigned int id;

	snprintf(unit->name, sizeof(unit->name), KBUILD_MODNAME "_dsu_%u", unit->index);
	for_each_possible_cpu(id) {
		struct device *cpu = get_cpu_device(id);

		if (cpu && (dsu->of_node ? is_listed(dsu->of_node, cpu->of_node) :
					   is_sibling(dsu, cpu)))
			cpumask_set_cpu(id, &unit->cpus);
	}
	return 0;
}

static void read_common_events(void *events)
{
	*(u64 *)events = dsu_read(CEID1) << 32 | lower_32_bits(dsu_read(CEID0));
}

static int dsu_prepare(struct armpmu_x_uncore *unit)
{
	if (!armpmu_x_firmware_allows(ARMPMU_X_TRAP_DSU) || cpumask_empty(&unit->cpus))
		return -ENODEV;
	/* If the whole cluster is offline, it cannot be asked, so all the events are listed. */
	if (smp_call_function_any(&unit->cpus, read_common_events, &unit->common_events, 1))
		unit->common_events = U64_MAX;
	return 0;
}

static u32 dsu_counters_for(const struct perf_event_attr *attr)
{
	if (attr->config & ~ARMPMU_X_BITS(CLUSTERPMXEVTYPER_EL1, evtCount))
		return 0;
	return attr->config == EVENT_CYCLES ? U32_MAX : ~(u32)BIT(CYCLE_COUNTER);
}

static unsigned int nr_general_counters(void)
{
	return ARMPMU_X_GET(CLUSTERPMCR_EL1, N, dsu_read(CR));
}

bool armpmu_x_dsu_lacks_selected(u16 encoding)
{
	if (encoding != ARMPMU_X_CLUSTERPMXEVTYPER_EL1 && encoding != ARMPMU_X_CLUSTERPMXEVCNTR_EL1)
		return false;
	isb(); /* a selection that was just written */
	return ARMPMU_X_GET(CLUSTERPMSELR_EL1, SEL, dsu_read(SELR)) >= nr_general_counters();
}

static void select_counter(unsigned int n)
{
	dsu_write(SELR, n);
	isb(); /* the selection, before the selected registers */
}

static void dsu_reset(struct armpmu_x_uncore *unit, bool enable)
{
	dsu_write(CNTENCLR, U32_MAX);
	dsu_write(INTENCLR, U32_MAX);
	isb(); /* nothing overflows after its flag is cleared */
	dsu_write(OVSCLR, U32_MAX);
	dsu_write(CR, enable ? ENABLE : 0);
	isb(); /* before lost_power() looks */
}

/* A DSU-120 has no cycle counter. No ID bit says so, but its register ignores writes. */
static u32 dsu_find_counters(struct armpmu_x_uncore *unit)
{
	dsu_reset(unit, false);
	dsu_write(CCNTR, ARMPMU_X_UNCORE_START);
	isb(); /* the write, before it is read back */
	return (BIT(nr_general_counters()) - 1) | (dsu_read(CCNTR) ? BIT(CYCLE_COUNTER) : 0);
}

/* The enable bit is the one setting that has a known value after a reset. */
static bool dsu_lost_power(struct armpmu_x_uncore *unit, unsigned int n)
{
	return !(dsu_read(CR) & ENABLE);
}

static void dsu_start(struct armpmu_x_uncore *unit, unsigned int n,
		      const struct perf_event_attr *attr)
{
	if (n == CYCLE_COUNTER) {
		dsu_write(CCNTR, ARMPMU_X_UNCORE_START);
	} else {
		select_counter(n);
		dsu_write(XEVTYPER, attr->config);
		dsu_write(XEVCNTR, ARMPMU_X_UNCORE_START);
	}
	dsu_write(INTENSET, BIT(n));
	isb(); /* the settings, before it counts */
	dsu_write(CNTENSET, BIT(n));
	isb(); /* and it counts from here */
}

static void dsu_stop(struct armpmu_x_uncore *unit, unsigned int n)
{
	dsu_write(CNTENCLR, BIT(n));
	isb(); /* it has stopped before it is read */
}

static u32 dsu_read_counter(struct armpmu_x_uncore *unit, unsigned int n)
{
	if (n == CYCLE_COUNTER)
		return dsu_read(CCNTR);
	select_counter(n);
	return dsu_read(XEVCNTR);
}

static bool dsu_overflowed(struct armpmu_x_uncore *unit, bool clear)
{
	u32 flags = dsu_read(OVSCLR);

	if (flags && clear) {
		dsu_write(OVSCLR, flags);
		isb(); /* the interrupt is withdrawn */
	}
	return flags;
}

static void dsu_save(struct armpmu_x_uncore *unit, u64 words[ARMPMU_X_UNCORE_SAVED_WORDS])
{
	u64 *word = &words[SAVED_COUNTERS];

	BUILD_BUG_ON(SAVED_COUNTERS + 2 * CYCLE_COUNTER > ARMPMU_X_UNCORE_SAVED_WORDS);
	words[SAVED_CR] = dsu_read(CR);
	words[SAVED_CNTEN] = dsu_read(CNTENSET);
	words[SAVED_INTEN] = dsu_read(INTENSET);
	words[SAVED_OVS] = dsu_read(OVSSET);
	words[SAVED_SELR] = dsu_read(SELR);
	words[SAVED_CCNTR] = dsu_read(CCNTR);
	for (unsigned int n = 0; n < nr_general_counters(); n++) {
		select_counter(n);
		*word++ = dsu_read(XEVTYPER);
		*word++ = dsu_read(XEVCNTR);
	}
	select_counter(words[SAVED_SELR]);
}

static void dsu_restore(struct armpmu_x_uncore *unit, const u64 words[ARMPMU_X_UNCORE_SAVED_WORDS])
{
	const u64 *word = &words[SAVED_COUNTERS];

	dsu_reset(unit, false);
	for (unsigned int n = 0; n < nr_general_counters(); n++) {
		select_counter(n);
		dsu_write(XEVTYPER, *word++);
		dsu_write(XEVCNTR, *word++);
	}
	dsu_write(CCNTR, words[SAVED_CCNTR]);
	dsu_write(OVSSET, words[SAVED_OVS]);
	dsu_write(INTENSET, words[SAVED_INTEN]);
	dsu_write(CNTENSET, words[SAVED_CNTEN]);
	select_counter(words[SAVED_SELR]);
	dsu_write(CR, words[SAVED_CR]);
	isb(); /* all of them, before whatever comes next */
}

const struct armpmu_x_uncore_ops armpmu_x_dsu_ops = {
	.kind = ARMPMU_X_UNIT_DSU,
	.attr_groups = attr_groups,
	.describe = dsu_describe,
	.prepare = dsu_prepare,
	.counters_for = dsu_counters_for,
	.find_counters = dsu_find_counters,
	.reset = dsu_reset,
	.lost_power = dsu_lost_power,
	.start = dsu_start,
	.stop = dsu_stop,
	.read = dsu_read_counter,
	.overflowed = dsu_overflowed,
	.save = dsu_save,
	.restore = dsu_restore,
};
