/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Loops whose instructions are known. Each turn ends with a subtraction and a conditional branch.
 * They are Arm64 code, and elsewhere they do nothing.
 */
#ifndef PMUX_DISCOVER_LOOPS_H
#define PMUX_DISCOVER_LOOPS_H

#include "util/base.h"

struct pmux_loop {
	void (*run)(struct pmux_loop *loop);
	u64 turns;			/* at least 1 */
	/* The loops that scatter go to one of these places in each turn. */
	u8 *base;
	u64 places, stride;
	/* A linear congruential generator, whose top bits choose the place. It runs on. */
	u64 random, increment;
	u64 pc;				/* out: of the instruction that matters to a sampler */
};

#define PMUX_RANDOM_MULTIPLIER	UINT64_C(6364136223846793005)
#define PMUX_CHAIN_LENGTH	8
#define PMUX_SLED_LENGTH	4096
/* With the end of the turn that is 61, a prime, which no interval of SPE keeps step with. */
#define PMUX_UNIFORM_LENGTH	59

/* workloads.c says what a turn of each holds. */
#define PMUX_LOOPS(each)								\
	each(integer) each(chain) each(double) each(single) each(simd) each(crypto)	\
	each(load) each(store) each(unaligned_load) each(unaligned_store)		\
	each(acquire) each(release) each(exclusive_load) each(exclusive_pair)		\
	each(isb) each(dsb) each(dmb) each(jump) each(not_taken) each(call)		\
	each(indirect) each(random_branch) each(random_target) each(wrong_return)	\
	each(syscall) each(page_fault) each(scatter_load) each(scatter_store)

#define PMUX_DECLARE_LOOP(name) void pmux_loop_##name(struct pmux_loop *loop);
PMUX_LOOPS(PMUX_DECLARE_LOOP)

/* As scatter_load, but each load is alone in the pipeline. @pc is the load's. */
void pmux_loop_lone_load(struct pmux_loop *loop);
/* A load of the 0 at @base, at @pc, and then a chain of PMUX_SLED_LENGTH operations. */
void pmux_loop_sled(struct pmux_loop *loop);
/* PMUX_UNIFORM_LENGTH equal instructions, from @pc on. */
void pmux_loop_uniform(struct pmux_loop *loop);

/* Write at @base a function that jumps once to each place, of which there are a power of two. */
void pmux_loop_write_hops(const struct pmux_loop *loop);
/* Call it. A turn is one jump, so @turns is a multiple of @places. */
void pmux_loop_hops(struct pmux_loop *loop);

bool pmux_loops_have_crypto(void);

#endif
