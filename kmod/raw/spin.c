// SPDX-License-Identifier: GPL-2.0-only
#include "core/sysreg.h"
#include "raw/spin.h"

/* @body runs from its label 1, @loops times, and leaves at label 9. */
#define SPIN(body) ({									\
	u64 __address;									\
											\
	asm volatile("	adr	%[address], 1f\n"					\
		     "	cbz	%[loops], 9f\n"						\
		     body								\
		     "9:	cbz	%[brbfcr], 8f\n"					\
		     "	msr	S2_1_C9_C0_1, %[brbfcr]\n"				\
		     "	isb\n" /* the pause, before the next branch */			\
		     "8:"								\
		     : [address] "=&r" (__address), [loops] "+&r" (loops)		\
		     : [brbfcr] "r" (brbfcr), [data] "r" (data)				\
		     : "x9", "x10", "x30", "cc", "memory");				\
	__address;									\
})

u64 armpmu_x_raw_spin(enum armpmu_x_raw_loop loop, u64 instructions, bool pause, u64 data[2])
{
	u64 brbfcr = pause ? armpmu_x_read(BRBFCR_EL1) | ARMPMU_X_BITS(BRBFCR_EL1, PAUSED) : 0;
	u64 loops = instructions / ARMPMU_X_RAW_LOOP_LENGTH(loop);

	switch (loop) {
	case ARMPMU_X_RAW_LOOP_PLAIN:
		return SPIN("1:	subs	%[loops], %[loops], #1\n"
			    "	b.ne	1b\n");
	case ARMPMU_X_RAW_LOOP_MEMORY:
		return SPIN("1:	ldr	x9, [%[data]]\n"
			    "	add	x9, x9, #1\n"
			    "	str	x9, [%[data], #8]\n"
			    "	subs	%[loops], %[loops], #1\n"
			    "	b.ne	1b\n");
	default:
		return SPIN("	adr	x9, 4f\n"
			    "	adr	x10, 3f\n"
			    "1:	bl	4f\n"
			    "	blr	x9\n"
			    "	b	2f\n"
			    "2:	br	x10\n"
			    "3:	hint	#36\n" /* bti j */
			    "	subs	%[loops], %[loops], #1\n"
			    "	b.ne	1b\n"
			    "	b	9f\n"
			    "4:	hint	#34\n" /* bti c */
			    "	ret\n");
	}
}
