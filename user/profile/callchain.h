/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A sample's call chain as frames. A function with no frame record of its own is missing its
 * caller from a frame-pointer chain; that caller is put back from the link register.
 */
#ifndef PMUX_PROFILE_CALLCHAIN_H
#define PMUX_PROFILE_CALLCHAIN_H

#include "profile/resolve.h"

/*
 * The call chain, from the sampled instruction outwards, with a leaf's caller
 * put back. There is at least one frame. Good until the next call.
 */
const struct pmux_frame *pmux_resolve_callchain(struct pmux_resolver *resolver,
						const struct pmux_sample *sample, size_t *count);
/* Does any frame pass --symbol and --dso? */
bool pmux_resolve_selects_callchain(struct pmux_resolver *resolver, const struct pmux_frame *frames,
				    size_t count);

#endif
