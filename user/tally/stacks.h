/* SPDX-License-Identifier: GPL-2.0-only */
/* A nested tally whose items are stacks, cut down to a tree that a page can hold. */
#ifndef PMUX_TALLY_STACKS_H
#define PMUX_TALLY_STACKS_H

#include "tally/names.h"
#include "tally/tally.h"

enum { PMUX_STACK_CALLER, PMUX_STACK_FRAME, PMUX_STACK_KEY_WORDS };
enum {
	PMUX_STACK_SAMPLES,
	PMUX_STACK_PERIOD,
	PMUX_STACK_PART,	/* of the period: runnable time, or the old side of a diff */
	PMUX_STACK_MEASURES
};

extern const char *const pmux_stack_measures[PMUX_STACK_MEASURES];

/* The stack of @caller with one more frame, which is a struct pmux_sym or a command's name. */
static inline size_t pmux_stacks_callee(struct pmux_tally *stacks, size_t caller, const void *frame)
{
	return pmux_hashmap_child(&stacks->items, (u64[]){ caller, pmux_word_of(frame) },
				  PMUX_STACK_KEY_WORDS);
}

static inline size_t pmux_stacks_root(struct pmux_tally *stacks)
{
	return pmux_stacks_callee(stacks, PMUX_NO_ITEM, NULL);
}

/*
 * What stacks.js reads. With @has_commands, the root's callees are commands. The page's room is
 * divided among @nr_events such trees.
 */
json_t *pmux_stacks_json(const struct pmux_tally *stacks, struct pmux_names *names,
			 bool has_commands, size_t nr_events);

#endif
