/* SPDX-License-Identifier: GPL-2.0-only */
/* One hardware counter, and the operations of the two modes that can provide it. */
#ifndef ARMPMU_X_PMU_COUNTER_H
#define ARMPMU_X_PMU_COUNTER_H

#include <linux/types.h>

#include "armpmu_x_reg.h"

/* Hardware indexes 0 to 30 are general counters, 31 counts cycles and 32 instructions. */
#define ARMPMU_X_CYCLE_COUNTER		31
#define ARMPMU_X_INSTRUCTION_COUNTER	32
#define ARMPMU_X_MAX_COUNTERS		33

#define ARMPMU_X_EVENT_INSTRUCTIONS	0x08
#define ARMPMU_X_EVENT_CYCLES		0x11

/*
 * The longest distance to an overflow. Only 32 bits of a counter are used, and half of
 * that range is left for the events that come before a delayed interrupt is handled.
 */
#define ARMPMU_X_MAX_LEFT		0x7fffffffU

/* The bits of PMEVTYPER with which a counter counts at no exception level. */
#define ARMPMU_X_FILTER_EXCLUDE_ALL	((u32)(ARMPMU_X_BITS(TYPE, P) | ARMPMU_X_BITS(TYPE, U)))

struct armpmu_x_cpu;
struct armpmu_x_pmu_cpu;
struct armpmu_x_refusal;
struct armpmu_x_sampler;
struct armpmu_x_windows;
struct irq_work;
struct perf_event;
struct pt_regs;

/*
 * What a counter can count. One that was acquired for cycles or instructions may be
 * that event's fixed counter, so it is never given another event.
 */
enum armpmu_x_kind {
	ARMPMU_X_KIND_CYCLES,
	ARMPMU_X_KIND_INSTRUCTIONS,
	ARMPMU_X_KIND_GENERAL,
	ARMPMU_X_NR_KINDS,
};

/* A leased counter's overflows in the kernel's current tick. */
struct armpmu_x_tick {
	unsigned long number;		/* the value of jiffies */
	u32 overflows;
	u32 throttles;			/* those of them that the kernel throttled */
	u32 cap;			/* the overflow in a tick that it last began to throttle at */
};

struct armpmu_x_counter {
	struct armpmu_x_cpu *cpu;
	struct armpmu_x_pmu_cpu *pmu_cpu;
	struct armpmu_x_sampler *sampler; /* that handles its overflows, or NULL */
	struct armpmu_x_windows *windows; /* likewise */
	enum armpmu_x_kind kind;
	bool held;
	bool optional;			/* its windows can do without it */
	u32 type;			/* PMEVTYPER, as last written */
	u32 host_type;			/* what that is to be again, while @in_guest */
	bool in_guest;
	u32 disturbances;		/* how often someone else was seen to change it */

	u64 count;			/* the total while it has no lease, or at @last */

	/* Leased mode */
	struct perf_event *lease;	/* or NULL */
	bool forgone;			/* it is optional, and has left its lease to a neighbour */
	u32 left;			/* while it has none: what arm() was asked for */
	u32 period;
	u64 absence;			/* what absence() adds to the lease's own times */
	struct armpmu_x_tick tick;

	/* Direct mode */
	u32 last;			/* what the register held when the total was @count */
	u8 index;			/* in the hardware */
};

struct armpmu_x_pmu_ops {
	enum armpmu_x_pmu_mode mode;

	/* These may sleep, and need hw_lock. Get a CPU's PMU before acquiring counters there. */
	enum armpmu_x_reason (*unavailable_reason)(const struct armpmu_x_cpu *cpu);
	int (*get)(struct armpmu_x_cpu *cpu, struct armpmu_x_refusal *err);
	void (*put)(struct armpmu_x_cpu *cpu);

	/*
	 * The rest run on the counter's CPU, with interrupts off. A new counter's filter excludes
	 * every level. read() gives a 64-bit total that never wraps. absence() is a clock that
	 * runs while the counter is off the hardware, and needs no @now while it is_present().
	 * set_type() and check() add to @disturbances if the registers are not as the module
	 * left them.
	 */
	int (*acquire)(struct armpmu_x_counter *counter);
	void (*release)(struct armpmu_x_counter *counter);
	u64 (*read)(struct armpmu_x_counter *counter);
	u64 (*absence)(const struct armpmu_x_counter *counter, u64 now);
	bool (*is_present)(const struct armpmu_x_counter *counter);
	void (*set_type)(struct armpmu_x_counter *counter, u32 type);
	void (*check)(struct armpmu_x_counter *counter);
	/* Overflow after @left events. If that overflow is missed, after @period more. */
	void (*arm)(struct armpmu_x_counter *counter, u32 left, u32 period);
};

/* The operations of the mode that was chosen at load. */
extern const struct armpmu_x_pmu_ops *armpmu_x_pmu;

static inline bool armpmu_x_pmu_is_direct(void)
{
	return armpmu_x_pmu->mode == ARMPMU_X_PMU_DIRECT;
}

int armpmu_x_pmu_choose_mode(void);

enum armpmu_x_kind armpmu_x_kind_of(const struct armpmu_x_cpu *cpu, u16 number);
u16 armpmu_x_kind_event(enum armpmu_x_kind kind);
/* Whether so many counters of each kind can be on @cpu's PMU at once. */
bool armpmu_x_kinds_fit(const struct armpmu_x_cpu *cpu, const u32 counts[ARMPMU_X_NR_KINDS]);
/* The value of PMEVTYPER that counts event @number at @levels, which may be none. */
u32 armpmu_x_type_of(u16 number, u16 levels);

/* On the CPU, with interrupts off. If no counter is free, the error is -EBUSY. */
struct armpmu_x_counter *armpmu_x_counter_get(struct armpmu_x_pmu_cpu *pmu_cpu,
					      enum armpmu_x_kind kind);
void armpmu_x_counter_put(struct armpmu_x_counter *counter);

static inline void armpmu_x_counter_set_type(struct armpmu_x_counter *counter, u32 type)
{
	if (unlikely(counter->in_guest)) {
		counter->host_type = type;
		type |= ARMPMU_X_FILTER_EXCLUDE_ALL;
	}
	armpmu_x_pmu->set_type(counter, type);
}

/* Whether the module must itself keep a KVM guest's execution out of its counters. */
bool armpmu_x_counters_see_guests(void);
/* This CPU is about to run a guest, or has left it. */
void armpmu_x_counters_set_in_guest(bool in_guest);

/*
 * Handle an overflow, with the PMU stopped and its flags cleared. This may run in an NMI.
 * @throttled means that it has reached the kernel's cap on overflows: see @counter->tick.
 */
void armpmu_x_counter_overflow(struct armpmu_x_counter *counter, struct pt_regs *regs,
			       bool throttled);

/* On @cpu with interrupts off, after raw writes to its PMU: mark every count as disturbed. */
void armpmu_x_counters_disturb(struct armpmu_x_cpu *cpu);

#endif
