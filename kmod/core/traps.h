/* SPDX-License-Identifier: GPL-2.0-only */
/* Which of the registers that firmware can trap are known to be safe. */
#ifndef ARMPMU_X_CORE_TRAPS_H
#define ARMPMU_X_CORE_TRAPS_H

#include <linux/types.h>

/* Firmware has one control for each of these. */
enum armpmu_x_trap {
	ARMPMU_X_TRAP_BRBE,
	ARMPMU_X_TRAP_PMSNEVFR,
	ARMPMU_X_TRAP_PMSDSFR,
	ARMPMU_X_TRAP_PMICNTR,
	ARMPMU_X_TRAP_DSU,	/* writes to its PMU */
	ARMPMU_X_NR_TRAPS,
};

/* At load, once the online CPUs' ID registers have been read. Not under cpus_read_lock(). */
void armpmu_x_traps_init(void);

/* Whether the kernel's own driver uses BRBE, which shows that neither EL2 nor EL3 traps it. */
bool armpmu_x_kernel_uses_brbe(void);
/* The administrator may change the answer at any time. */
bool armpmu_x_firmware_allows(enum armpmu_x_trap trap);
/* Call @listener, which may sleep, after each such change. With NULL, wait for it and stop. */
void armpmu_x_traps_listen(void (*listener)(void));

#endif
