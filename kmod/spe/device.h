/* SPDX-License-Identifier: GPL-2.0-only */
/* Owning SPE's platform device and its interrupt, for a session or for raw access. */
#ifndef ARMPMU_X_SPE_DEVICE_H
#define ARMPMU_X_SPE_DEVICE_H

#include "core/cpu.h"
#include "core/irq.h"

/*
 * Called in the interrupt for a buffer event, on the CPU that raised it. The handler must clear
 * the event or mask the interrupt. If it returns false instead, SPE is reset.
 */
typedef bool (*armpmu_x_spe_handler_t)(void);

/*
 * Bind each SPE platform device that no other driver has. Calls are counted. Do not hold
 * hw_lock: another driver's probe may hold the device's lock while it waits for hotplug.
 */
int armpmu_x_spe_reserve(void);
void armpmu_x_spe_unreserve(void);

/*
 * Under hw_lock, for a CPU whose ID registers allow SPE. A session also needs a reservation.
 * The caller sees to it that a CPU has one owner at a time.
 */
int armpmu_x_spe_device_get(struct armpmu_x_cpu *cpu, struct armpmu_x_refusal *err);
void armpmu_x_spe_device_put(struct armpmu_x_cpu *cpu);
/*
 * On the CPU with interrupts off, between those two. Reset SPE, and send its interrupt to
 * @handler. Set NULL before putting the device.
 */
void armpmu_x_spe_device_set_handler(armpmu_x_spe_handler_t handler);

/* For the device's owner: @cpu's interrupt, or NULL if firmware names none. */
struct armpmu_x_irq *armpmu_x_spe_device_irq(const struct armpmu_x_cpu *cpu);

/* Needs no lock. NONE, NO_INTERRUPT, or HELD_BY_DRIVER with its name in @driver if known. */
enum armpmu_x_reason
armpmu_x_spe_device_unavailable_reason(const struct armpmu_x_cpu *cpu,
				       char driver[ARMPMU_X_DRIVER_NAME_BYTES]);

/* On a CPU that has come online, once its capabilities are known. */
void armpmu_x_spe_clear_stale_irq(const struct armpmu_x_cpu *cpu);

/* On the CPU, with interrupts off: stop sampling, drain, and disable the buffer. */
void armpmu_x_spe_halt(void);
/* Halt, then clear any buffer event and the registers that a power-up leaves unknown. */
void armpmu_x_spe_reset(void);

#endif
