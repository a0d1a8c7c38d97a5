/* SPDX-License-Identifier: GPL-2.0-only */
/* The variable, mapping, type and field that a load or store touched. */
#ifndef PMUX_PROFILE_RESOLVE_DATA_H
#define PMUX_PROFILE_RESOLVE_DATA_H

#include "datatype/access.h"
#include "profile/resolve.h"

/* The variable at the sample's data address, and the @offset in it; or NULL. */
const struct pmux_sym *pmux_resolve_variable(struct pmux_resolver *resolver,
					     const struct pmux_sample *sample, u64 *offset);
/* The name of the mapping at the sample's data address, or NULL. */
const char *pmux_resolve_data_mapping(struct pmux_resolver *resolver,
				      const struct pmux_sample *sample);

/* All that the instruction at @pc may touch. */
struct pmux_accesses pmux_resolve_accesses(struct pmux_resolver *resolver,
					   const struct pmux_map *map, u64 pc);
/* From the instruction and DWARF, checked against the address. Unknown if it is no load or store. */
struct pmux_access pmux_resolve_access(struct pmux_resolver *resolver,
				       const struct pmux_sample *sample);
/* The same with no sample at hand. The last two are what pmux_resolve_variable() gave for it. */
struct pmux_access pmux_resolve_access_at(struct pmux_resolver *resolver, const struct pmux_map *map,
					  u64 pc, u64 address, const struct pmux_sym *variable,
					  u64 offset);
/* As pmux_access_field_name(), for any kind. PMUX_UNKNOWN if only the type is known. */
const char *pmux_resolve_field(struct pmux_resolver *resolver, const struct pmux_access *access);
/* "pool[2].next", for a global variable that has a type; or NULL. */
const char *pmux_resolve_element(struct pmux_resolver *resolver, const struct pmux_access *access);
/* Is @name a typedef of @type, in the code that has been asked about? */
bool pmux_type_has_alias(struct pmux_recording *recording, const struct pmux_type *type,
			 const char *name);

#endif
