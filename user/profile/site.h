/* SPDX-License-Identifier: GPL-2.0-only */
/* All that a call chain needs to know about one address in code, found with one look-up. */
#ifndef PMUX_PROFILE_SITE_H
#define PMUX_PROFILE_SITE_H

#include "profile/resolve.h"

struct pmux_cfi_row;

struct pmux_inlined_call {
	const struct pmux_sym *function;
	const char *line;		/* of the call, as "file.c:12"; or NULL */
};

struct pmux_site {
	const struct pmux_sym *function;
	const struct pmux_cfi_row *row;	/* for user code that has one; or NULL */
	struct pmux_inlined_call *inlined;	/* innermost first, if the report shows them */
	u32 nr_inlined;
	bool lacks_frame_record;	/* following frame pointers from here skips the caller */
};

/* @map may be NULL. */
struct pmux_site pmux_resolve_site(struct pmux_resolver *resolver, const struct pmux_map *map,
				   u64 address);
/* Before the sites of the callers in @sample's recorded chain are resolved. */
void pmux_sites_prefetch(struct pmux_resolver *resolver, const struct pmux_sample *sample);

void pmux_sites_init(struct pmux_hashmap *sites);
void pmux_sites_free(struct pmux_hashmap *sites);

#endif
