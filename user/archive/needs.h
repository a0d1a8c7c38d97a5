/* SPDX-License-Identifier: GPL-2.0-only */
/* The DSOs that reports of a recording can ask about: those that its samples lead to. */
#ifndef PMUX_ARCHIVE_NEEDS_H
#define PMUX_ARCHIVE_NEEDS_H

#include "profile/recording.h"

struct pmux_needs {
	struct pmux_hashmap dsos;	/* the keys are struct pmux_dso *, in no order */
	struct pmux_hashmap code;	/* the keys are (dso, offset) of sampled instructions */
};

/* This makes a pass over the samples. */
struct pmux_needs pmux_needs_find(struct pmux_recording *recording);
void pmux_needs_free(struct pmux_needs *needs);

static inline struct pmux_dso *pmux_needs_dso(const struct pmux_needs *needs, size_t number)
{
	return pmux_pointer_of(*pmux_hashmap_key(&needs->dsos, number));
}

#endif
