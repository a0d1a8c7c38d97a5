// SPDX-License-Identifier: GPL-2.0-only
/*
 * relay ROUNDS TURNS [pair]: in each round, loop TURNS times in left() and then in right().
 * With "pair", each function has a process to itself, which yields after each round.
 * It prints "PID ADDRESS" for each function. Each has an aligned block of 256 bytes to itself.
 */
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define LEG __attribute__((noinline, no_reorder, aligned(256)))

static LEG void left(unsigned long turns)
{
	while (turns--)
		asm volatile("nop");
}

static LEG void right(unsigned long turns)
{
	while (turns--)
		asm volatile("nop; nop");
}

/* It begins the next block, so that no code of both processes shares that of right(). */
static LEG void announce(void (*leg)(unsigned long))
{
	printf("%d %p\n", getpid(), (void *)leg);
	fflush(stdout);
}

static int run_pair(unsigned long rounds, unsigned long turns)
{
	pid_t child = fork();
	void (*leg)(unsigned long) = child ? left : right;

	if (child < 0)
		return 1;
	announce(leg);
	while (rounds--) {
		leg(turns);
		sched_yield();
	}
	return child && wait(NULL) != child;
}

int main(int argc, char **argv)
{
	unsigned long rounds = argc > 1 ? strtoul(argv[1], NULL, 10) : 1000;
	unsigned long turns = argc > 2 ? strtoul(argv[2], NULL, 10) : 1000;

	if (argc > 3)
		return run_pair(rounds, turns);
	announce(left);
	announce(right);
	while (rounds--) {
		left(turns);
		right(turns);
	}
	return 0;
}
