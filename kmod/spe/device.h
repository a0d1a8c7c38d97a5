/* SPDX-License-Identifier: GPL-2.0-only */
/* Holding SPE against other drivers, and its interrupt. */
#ifndef ARMPMU_X_SPE_DEVICE_H
#define ARMPMU_X_SPE_DEVICE_H

#include "core/cpu.h"

#define ARMPMU_X_DRIVER_NAME_BYTES	32

/*
 * Bind SPE's platform devices that no other driver has. Counted. Call these
 * outside the claims lock: a driver's probe holds a device and waits for hotplug.
 */
int armpmu_x_spe_reserve(void);
void armpmu_x_spe_unreserve(void);

/*
 * With a reservation, under the claims lock, for a CPU whose ID registers allow SPE. Getting it
 * resets SPE there, and sets @cpu->spe_line if firmware names an interrupt.
 * Putting it stops SPE. A CPU has one holder: a session, or raw access.
 */
int armpmu_x_spe_device_get(struct armpmu_x_cpu *cpu, struct armpmu_x_refusal *err);
void armpmu_x_spe_device_put(struct armpmu_x_cpu *cpu);

/* NONE, NO_INTERRUPT, or HELD_BY_DRIVER and perhaps its name. Under the claims lock. */
enum armpmu_x_reason armpmu_x_spe_device_unavailable_reason(const struct armpmu_x_cpu *cpu,
							    char driver[ARMPMU_X_DRIVER_NAME_BYTES]);

/* On a CPU that has come online, once its capabilities are known. */
void armpmu_x_spe_clear_stale_irq(const struct armpmu_x_cpu *cpu);

/* On the CPU, with interrupts off: stop sampling, drain, and disable the buffer. */
void armpmu_x_spe_halt(void);
/* The same, and then clear what a power-up leaves unknown, and any buffer event. */
void armpmu_x_spe_reset(void);

#endif
