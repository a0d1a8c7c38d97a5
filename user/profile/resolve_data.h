/* SPDX-License-Identifier: GPL-2.0-only */
/* The variable and the mapping that a data address belongs to. */
#ifndef PMUX_PROFILE_RESOLVE_DATA_H
#define PMUX_PROFILE_RESOLVE_DATA_H

#include "profile/resolve.h"

/* The variable at the sample's data address, and the @offset in it; or NULL. */
const struct pmux_sym *pmux_resolve_variable(struct pmux_resolver *resolver,
					     const struct pmux_sample *sample, u64 *offset);
/* The name of the mapping at the sample's data address, or NULL. */
const char *pmux_resolve_data_mapping(struct pmux_resolver *resolver,
				      const struct pmux_sample *sample);

#endif
