// SPDX-License-Identifier: GPL-2.0-only
// cflags: -static -nostdlib -mgeneral-regs-only -fno-stack-protector
/*
 * loads STEPS: for each letter, take that step and then make exactly 100,000
 * loads. There is no C library, so user space makes no others.
 *
 *	l	nothing more
 *	f	fork; both processes take the steps that follow
 *	t	the same, with a thread
 *	m	move to the next CPU that is online
 *	s	sleep for 20 ms
 *	w	write a newline, then wait for a byte on standard input
 */
#include <linux/sched.h>
#include <signal.h>
#include <sys/cdefs.h>
#include <sys/syscall.h>

#define LOADS_A_STEP	100000
#define SLEEP_NS	20000000
#define MAX_CPUS	64

static __always_inline long call(long number, long first, long second, long third)
{
	register long x8 asm("x8") = number;
	register long x0 asm("x0") = first;
	register long x1 asm("x1") = second;
	register long x2 asm("x2") = third;
	register long x3 asm("x3") = 0;

	asm volatile("svc #0" : "+r" (x0) : "r" (x1), "r" (x2), "r" (x3), "r" (x8) : "memory");
	return x0;
}

static __always_inline void load(const char *address, unsigned long count)
{
	asm volatile("1:	ldrb	wzr, [%[address]]\n"
		     "	subs	%[count], %[count], #1\n"
		     "	b.ne	1b"
		     : [count] "+r" (count) : [address] "r" (address) : "cc");
}

static __always_inline unsigned int move_on(unsigned int cpu)
{
	unsigned long mask;

	do {
		cpu = (cpu + 1) % MAX_CPUS;
		mask = 1UL << cpu;
	} while (call(SYS_sched_setaffinity, 0, sizeof(mask), (long)&mask));
	return cpu;
}

static __always_inline void doze(void)
{
	/* An initializer would be loaded from memory. */
	volatile long time[2];

	time[0] = 0;
	time[1] = SLEEP_NS;
	call(SYS_nanosleep, (long)time, 0, 0);
}

/*
 * A new task fetches no letter for its first step, but does fetch the end.
 * A thread shares this stack, which holds only what system calls read.
 */
static __attribute__((used, noreturn)) void run(const char *step)
{
	/* Fetching the argument and its end are two of the first step's loads. */
	unsigned long made = 2;
	unsigned int cpu = 0;

	for (char letter; (letter = *step++); made = 0) {
		char byte = '\n';

		if (letter == 'f')
			call(SYS_clone, SIGCHLD, 0, 0);
		if (letter == 't')
			call(SYS_clone, CLONE_VM | CLONE_SIGHAND | CLONE_THREAD, 0, 0);
		if (letter == 'm')
			cpu = move_on(cpu);
		if (letter == 's')
			doze();
		if (letter == 'w' && call(SYS_write, 1, (long)&byte, 1) == 1)
			call(SYS_read, 0, (long)&byte, 1);
		load(step - 1, LOADS_A_STEP - 1 - made);
	}
	while (call(SYS_wait4, -1, 0, 0) > 0)
		;
	for (;;)
		call(SYS_exit, 0, 0, 0);
}

asm(".globl _start\n"
	"_start:	ldr	x0, [sp, #16]\n"
	"	b	run");
