// SPDX-License-Identifier: GPL-2.0-only
// cflags: -mbranch-protection=pac-ret -fno-optimize-sibling-calls -momit-leaf-frame-pointer
/*
 * calls [MILLIONS]: run about that many million instructions in leaf(), which has no frame:
 * three quarters by way of outer() and middle(), and a quarter by way of direct().
 * Return addresses on the stack are signed, where the core can do that.
 */
#include <stdlib.h>

#define noipa __attribute__((noipa))

static noipa void leaf(unsigned long instructions)
{
	for (unsigned long left = instructions / 2; left; left--)
		asm volatile("");
}

static noipa void middle(void)
{
	leaf(750000);
}

static noipa void outer(void)
{
	middle();
}

static noipa void direct(void)
{
	leaf(250000);
}

int main(int argc, char **argv)
{
	for (long left = argc > 1 ? strtol(argv[1], NULL, 10) : 100; left > 0; left--) {
		outer();
		direct();
	}
	return 0;
}
