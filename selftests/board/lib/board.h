/* SPDX-License-Identifier: GPL-2.0-only */
/* What the board tests share. They expect the module loaded, and pmux on the PATH. */
#ifndef PMUX_BOARD_H
#define PMUX_BOARD_H

#include <sys/types.h>

#include "device/machine.h"

/*
 * In a test: skip it, with the reason, unless some CPU can use all of the
 * ARMPMU_X_UNIT_* in @units. Yields the last such CPU.
 */
#define BOARD_REQUIRE(units) ({				\
	const char *__lack;				\
	int __cpu = board_find_cpu(units, &__lack);	\
							\
	if (__cpu < 0)					\
		SKIP(return, "%s", __lack);		\
	__cpu;						\
})

/* In a test: expect @low <= @value <= @high, and show all three if not. */
#define EXPECT_BETWEEN(low, value, high) do {					\
	double __low = (low), __value = (value), __high = (high);		\
										\
	EXPECT_TRUE(__low <= __value && __value <= __high)			\
		TH_LOG(#value " is %.10g, not %.10g to %.10g", __value, __low, __high); \
} while (0)

/* Read afresh by each call; valid until the next. NULL without the module. */
const struct pmux_machine *board_machine(void);
/* The last CPU that can use @units; or -1, with a skip's key and reason in @lack. */
int board_find_cpu(u32 units, const char **lack);
bool board_pin(unsigned int cpu);
/* Is PMUX_SOAK=1, asking for the long version of a test? */
bool board_soak(void);

/*
 * Shell lines. They run in a directory of this process's own, which is removed
 * when it ends, with the programs of workloads/ on the PATH.
 */
struct board_result {
	int status;			/* as a shell gives it */
	char *out, *err;
};

__printf(1, 2) struct board_result board_run(const char *format, ...);
/* Standard output. NULL if the line failed, which is then logged with its standard error. */
__printf(1, 2) char *board_output(const char *format, ...);
/* Run a line in the background. Begin it with "exec" for the pid to be the program's. */
__printf(1, 2) pid_t board_spawn(const char *format, ...);
/* Send @signal, unless it is 0, and wait. Returns the status as a shell gives it. */
int board_reap(pid_t pid, int signal);

#endif
