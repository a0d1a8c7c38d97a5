/* SPDX-License-Identifier: GPL-2.0-only */
/* What the DSU and the DMC-620 share. QEMU's big lock guards all of it but the totals. */
#ifndef MODEL_UNCORE_H
#define MODEL_UNCORE_H

#include "model.h"
#include "hw/acpi/aml-build.h"
#include "qemu/timer.h"

/* A counter follows a total that the caches add to, or a clock, or else nothing. */
struct uncore_counter {
	uint64_t value;
	const uint64_t *total;
	unsigned int megahertz;
	uint64_t seen;		/* the total or the ticks that value includes */
};

/* One PMU. Its owner fills in the counters, and says which of them run. */
struct uncore_pmu {
	struct uncore_counter counters[32];
	uint32_t running, wide, overflows;	/* a bit for each counter; wide ones have 64 bits */
	int first, cpus;			/* whose accesses it counts */
	bool watching;
	void (*update_irq)(struct uncore_pmu *pmu);
	QEMUTimer *timer;
};

/* uncore.c */
void uncore_pmu_init(struct uncore_pmu *pmu, int first, int cpus,
		     void (*update_irq)(struct uncore_pmu *pmu));
/* Before any access to the registers. */
void uncore_catch_up(struct uncore_pmu *pmu);
/* After any write to them. */
void uncore_run(struct uncore_pmu *pmu, uint32_t running);
/* An ACPI device with one level interrupt, and with @resources before that. */
Aml *uncore_acpi_device(const char *name, const char *id, int index, Aml *resources, int spi,
			AmlShared shared);

/* dsu.c */
void dsu_wire(void *fdt, DeviceState *gic);
void dsu_count(const struct core *core, bool refill, bool write_back);

/* dmc.c */
void dmc_wire(DeviceState *gic);
void dmc_count(uint64_t line);

#endif
