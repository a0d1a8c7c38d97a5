// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "elf/spans.h"
#include "symbols/carried.h"
#include "symbols/dso.h"
#include "symbols/embed.h"
#include "symbols/jit_map.h"
#include "util/alloc.h"

static char *path_of(const struct pmux_dso *dso)
{
	return pmux_format("%s/tmp/perf-%u.map", dso->symbols->options.symfs ?: "",
			   dso->mapped.pid);
}

void pmux_jit_map_load(struct pmux_dso *dso)
{
	char *path, *text;

	if (pmux_dso_load_embedded_map(dso, pmux_format(PMUX_EMBEDDED_JIT "%u", dso->mapped.pid),
				       &dso->functions))
		return;
	path = path_of(dso);
	text = pmux_carried_or_read(dso->symbols, basename(path), path, NULL);
	if (text)
		pmux_symtab_parse_map(&dso->functions, text);
	free(path);
}

const struct pmux_symtab *pmux_jit_map(struct pmux_dso *dso)
{
	pmux_dso_load(dso, PMUX_PART_FUNCTIONS);
	return &dso->functions;
}

void pmux_jit_map_is_optional(struct pmux_dso *dso)
{
	dso->warned_of_map = true;
}

static void warn(struct pmux_dso *dso)
{
	char *path = path_of(dso);

	if (dso->functions.count)
		pmux_dso_warn(dso, "perf-%u.map has several names for some sampled code, and no times; the last is used\n"
			      "  A jitdump has times. Have the runtime write one, as with node --perf-prof.",
			      dso->mapped.pid);
	else
		pmux_dso_warn(dso, "process %u ran generated code, and no %s names it\n"
			      "  Have its runtime write one, as with node --perf-basic-prof.",
			      dso->mapped.pid, path);
	free(path);
}

const struct pmux_symbol *pmux_jit_map_function(struct pmux_dso *dso, u64 address)
{
	const struct pmux_symtab *map = pmux_jit_map(dso);

	if ((!map->count || pmux_spans_disputed(map, address)) &&
	    !__atomic_exchange_n(&dso->warned_of_map, true, __ATOMIC_RELAXED))
		warn(dso);
	return pmux_symtab_find(map, address);
}
