/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * An uncore unit: the PMU of one DSU or of one DMC-620, as firmware describes it.
 *
 * device.c finds the units and binds them, events.c offers each bound one to perf, and counters.c
 * keeps its counts. hold.c lends a unit to raw access. Only the back ends, dsu.c and dmc620.c,
 * know any registers.
 */
#ifndef ARMPMU_X_UNCORE_UNIT_H
#define ARMPMU_X_UNCORE_UNIT_H

#include <linux/cpumask.h>
#include <linux/perf_event.h>
#include <linux/platform_device.h>
#include <linux/pm_qos.h>
#include <linux/spinlock.h>

#include "core/cpu.h"

#define ARMPMU_X_UNCORE_COUNTERS	32
/* Each counter's type and value, and the registers that they share. */
#define ARMPMU_X_UNCORE_SAVED_WORDS	(2 * ARMPMU_X_UNCORE_COUNTERS + 4)

/*
 * Where a counter starts: 2^31 short of an overflow, whether it has 32 bits or 64. Only the low
 * 32 bits are read, so the width need not be known.
 */
#define ARMPMU_X_UNCORE_START		GENMASK_ULL(63, 31)

struct armpmu_x_uncore;

struct armpmu_x_uncore_ops {
	u32 kind;			/* ARMPMU_X_UNIT_DSU or ARMPMU_X_UNIT_DMC */
	const struct attribute_group **attr_groups;

	/* Set @name, @cpus, @address and @base from the firmware's tables. This touches no register. */
	int (*describe)(struct armpmu_x_uncore *unit);
	/* Before the unit is bound. An error leaves the device to other drivers. */
	int (*prepare)(struct armpmu_x_uncore *unit);
	/* The counters that could count this event, if they exist; 0 if it is malformed. */
	u32 (*counters_for)(const struct perf_event_attr *attr);

	/* The rest run with interrupts off, on one of the unit's CPUs. */

	/* The counters that exist. This may write to them. */
	u32 (*find_counters)(struct armpmu_x_uncore *unit);
	/* Stop every counter and clear its flag. With @enable, they may then be started. */
	void (*reset)(struct armpmu_x_uncore *unit, bool enable);
	/* Whether the unit has lost its registers since it started counter @n. */
	bool (*lost_power)(struct armpmu_x_uncore *unit, unsigned int n);
	/* Count from ARMPMU_X_UNCORE_START, with an interrupt at the overflow. */
	void (*start)(struct armpmu_x_uncore *unit, unsigned int n,
		      const struct perf_event_attr *attr);
	void (*stop)(struct armpmu_x_uncore *unit, unsigned int n);
	u32 (*read)(struct armpmu_x_uncore *unit, unsigned int n);
	/* Whether any overflow flag is set. With @clear, clear them. */
	bool (*overflowed)(struct armpmu_x_uncore *unit, bool clear);
	void (*save)(struct armpmu_x_uncore *unit, u64 words[ARMPMU_X_UNCORE_SAVED_WORDS]);
	void (*restore)(struct armpmu_x_uncore *unit, const u64 words[ARMPMU_X_UNCORE_SAVED_WORDS]);
};

struct armpmu_x_uncore_counter {
	const struct perf_event_attr *attr;
	u32 last;			/* the hardware's value when @pending was last added to */
	u64 pending;			/* events that perf has yet to be told of */
};

/* It lasts from load to unload, whether or not the module is its driver. */
struct armpmu_x_uncore {
	struct list_head link;
	const struct armpmu_x_uncore_ops *ops;
	struct platform_device *device;
	unsigned int index;		/* among those of its kind */
	char name[32];			/* of its perf PMU */
	struct cpumask cpus;		/* those that can reach its registers */
	phys_addr_t address;		/* of a DMC-620 */
	void __iomem *base;		/* likewise */
	u64 common_events;		/* of a DSU: a bit for each below 64 that it has */

	/* These change under hw_lock. */
	int irq;			/* 0 unless the module is its driver */
	/* Where its events are. That is one of @cpus, unless all of those are offline. */
	unsigned int cpu;
	struct pmu pmu;

	/* Guards the fields below, and the registers unless raw access holds the unit. */
	raw_spinlock_t lock;
	unsigned int nr_events;		/* that are open */
	u32 present;			/* masks of counters; this is 0 until the first event */
	u32 taken;
	unsigned long running;
	struct armpmu_x_uncore_counter counters[ARMPMU_X_UNCORE_COUNTERS];

	const struct armpmu_x_cpu *holder; /* through which raw access holds it; needs hw_lock too */
	bool irq_masked;		/* by an overflow while it was held */
	struct dev_pm_qos_request stay_awake;
	u64 saved[2][ARMPMU_X_UNCORE_SAVED_WORDS];
};

/* The list changes only at load and unload. */
extern struct list_head armpmu_x_uncore_units;

#define armpmu_x_for_each_uncore(unit) list_for_each_entry(unit, &armpmu_x_uncore_units, link)

static inline bool armpmu_x_uncore_is_local(const struct armpmu_x_uncore *unit)
{
	return cpumask_test_cpu(smp_processor_id(), &unit->cpus);
}

static inline struct armpmu_x_uncore *armpmu_x_uncore_of(struct pmu *pmu)
{
	return container_of(pmu, struct armpmu_x_uncore, pmu);
}

static inline bool armpmu_x_uncore_has_other_driver(const struct armpmu_x_uncore *unit)
{
	return !unit->irq && READ_ONCE(unit->device->dev.driver);
}

#endif
