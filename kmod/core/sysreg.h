/* SPDX-License-Identifier: GPL-2.0-only */
/* Access to system registers by the encodings of armpmu_x_reg.h, which must be constants. */
#ifndef ARMPMU_X_CORE_SYSREG_H
#define ARMPMU_X_CORE_SYSREG_H

#include <linux/types.h>
#include <asm/barrier.h>

#include "armpmu_x_reg.h"

#define ARMPMU_X_OPERANDS(encoding)						\
	"i" ((encoding) >> 14), "i" ((encoding) >> 11 & 7),			\
	"i" ((encoding) >> 7 & 15), "i" ((encoding) >> 3 & 15), "i" ((encoding) & 7)

#define armpmu_x_mrs(encoding) ({						\
	u64 __value;								\
										\
	asm volatile("mrs %0, S%c1_%c2_C%c3_C%c4_%c5"				\
		     : "=r" (__value) : ARMPMU_X_OPERANDS(encoding));		\
	__value;								\
})

#define armpmu_x_msr(encoding, value)						\
	asm volatile("msr S%c1_%c2_C%c3_C%c4_%c5, %x0"				\
		     : : "rZ" ((u64)(value)), ARMPMU_X_OPERANDS(encoding) : "memory")

#define armpmu_x_read(name)		armpmu_x_mrs(ARMPMU_X_##name)
#define armpmu_x_write(name, value)	armpmu_x_msr(ARMPMU_X_##name, value)

/* A register's number is part of the instruction, so a switch needs a case for each. */
#define ARMPMU_X_0_TO_30(CASE)								\
	CASE(0) CASE(1) CASE(2) CASE(3) CASE(4) CASE(5) CASE(6) CASE(7) CASE(8)		\
	CASE(9) CASE(10) CASE(11) CASE(12) CASE(13) CASE(14) CASE(15) CASE(16)		\
	CASE(17) CASE(18) CASE(19) CASE(20) CASE(21) CASE(22) CASE(23) CASE(24)		\
	CASE(25) CASE(26) CASE(27) CASE(28) CASE(29) CASE(30)

/* BRB IALL, spelled so that an assembler need not know BRBE. */
static inline void armpmu_x_invalidate_branches(void)
{
	isb(); /* so that no earlier branch is recorded after it */
	asm volatile("sys #1, c7, c2, #4" : : : "memory");
	isb(); /* and no later one before it */
}

#endif
