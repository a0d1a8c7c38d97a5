/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A sample's call chain as frames. The user's part comes from a copy of the stack, if the sample
 * has one, or else from frame pointers. A function with no frame record of its own is missing its
 * caller from a frame-pointer chain; that caller is put back from the link register.
 */
#ifndef PMUX_PROFILE_CALLCHAIN_H
#define PMUX_PROFILE_CALLCHAIN_H

#include "profile/resolve.h"

/*
 * The call chain, from the sampled instruction outwards. There is at least one frame. Good until
 * the next call. Each call counts in the recording's struct pmux_chain_counts.
 */
const struct pmux_frame *pmux_resolve_callchain(struct pmux_resolver *resolver,
						const struct pmux_sample *sample, size_t *count);
/* Does a frame of such a chain pass --symbol and --dso? And does any? */
bool pmux_resolve_selects_frame(struct pmux_resolver *resolver, const struct pmux_frame *frame);
bool pmux_resolve_selects_callchain(struct pmux_resolver *resolver, const struct pmux_frame *frames,
				    size_t count);

#endif
