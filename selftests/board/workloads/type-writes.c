// SPDX-License-Identifier: GPL-2.0-only
/*
 * type-writes: print how often any CPU has written PMEVTYPER or PMCCFILTR.
 * Only the lab's model has the register that tells.
 */
#include <stdio.h>

int main(void)
{
	unsigned long writes;

	asm volatile("mrs %0, s3_3_c15_c0_0" : "=r" (writes));
	printf("%lu\n", writes);
	return 0;
}
