/* SPDX-License-Identifier: GPL-2.0-only */
/* The functions and commands that a page names. Its views refer to them by number. */
#ifndef PMUX_TALLY_NAMES_H
#define PMUX_TALLY_NAMES_H

#include "output/json.h"
#include "profile/recording.h"

enum {
	PMUX_NAME_ALL,		/* the root of all stacks */
	PMUX_NAME_RARE,		/* any name that there was no room for */
	PMUX_NAME_FOLDED,	/* frames that were left out of a rare stack */
};

struct pmux_names {
	const struct pmux_recording *filtered;	/* whose filters hide some functions; or NULL */
	struct pmux_hashmap numbers;		/* a function or command -> its number */
	json_t *list;
	size_t room;			/* bytes for more names; each user adds what it may take */
};

void pmux_names_init(struct pmux_names *names, const struct pmux_recording *filtered);
/* Frees @names, and gives the list. */
json_t *pmux_names_finish(struct pmux_names *names);

/* Ask for the most important first. @command has one copy. */
u64 pmux_names_function(struct pmux_names *names, const struct pmux_sym *function);
u64 pmux_names_command(struct pmux_names *names, const char *command);

#endif
