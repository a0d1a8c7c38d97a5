// SPDX-License-Identifier: GPL-2.0-only
/*
 * split [MILLIONS]: run that many million instructions, 90% of them in hot_90()
 * and 10% in cold_10(). Both have the same loop, so cycles split the same way.
 * With 0, run until killed.
 */
#include <stdlib.h>

#define LOOP_INSTRUCTIONS 5

static inline __attribute__((always_inline)) void spin(unsigned long instructions)
{
	unsigned long turns = instructions / LOOP_INSTRUCTIONS, sum = 0;

	asm volatile("1:	add	%[sum], %[sum], %[turns]\n"
		     "	eor	%[sum], %[sum], #1\n"
		     "	ror	%[sum], %[sum], #3\n"
		     "	subs	%[turns], %[turns], #1\n"
		     "	b.ne	1b"
		     : [turns] "+r" (turns), [sum] "+r" (sum) : : "cc");
}

static __attribute__((noipa)) void hot_90(void)
{
	spin(900000);
}

static __attribute__((noipa)) void cold_10(void)
{
	spin(100000);
}

int main(int argc, char **argv)
{
	unsigned long millions = argc > 1 ? strtoul(argv[1], NULL, 10) : 100;

	for (unsigned long i = 0; !millions || i < millions; i++) {
		hot_90();
		cold_10();
	}
	return 0;
}
