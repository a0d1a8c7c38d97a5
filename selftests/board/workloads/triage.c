// SPDX-License-Identifier: GPL-2.0-only
// cflags: -Wl,--emit-relocs -fno-optimize-sibling-calls
/*
 * triage [MILLIONS]: put that many million numbers through classify(). Of every 11, it passes 8
 * to usual(), 2 to odd() and 1 to rare(). The compiler is told the opposite, so it lays the code
 * out badly, and a profile lets an optimiser do better.
 */
#include <stdio.h>
#include <stdlib.h>

#define OPAQUE __attribute__((noinline))

static volatile unsigned long sum;

static inline unsigned long scramble(unsigned long number)
{
	return (number ^ number >> 7) * 0x9e3779b97f4a7c15;
}

OPAQUE void usual(unsigned long number)
{
	sum += scramble(number);
}

OPAQUE void odd(unsigned long number)
{
	sum -= number;
}

OPAQUE void rare(unsigned long number)
{
	sum ^= number;
}

OPAQUE void classify(unsigned long number)
{
	if (__builtin_expect(number % 11 == 0, 1))
		rare(number);
	else if (__builtin_expect(number % 11 < 3, 1))
		odd(number);
	else
		usual(number);
	sum++;
}

int main(int argc, char **argv)
{
	unsigned long count = (argc > 1 ? strtoul(argv[1], NULL, 10) : 2) * 1000000;

	for (unsigned long number = 0; number < count; number++)
		classify(number);
	printf("%lx\n", sum);
	return 0;
}
