// SPDX-License-Identifier: GPL-2.0-only
/* A saved run of pmux discover: printed, made into the inferred files, and compared. */
#include <assert.h>

#include "discover/compare.h"
#include "discover/inferred.h"
#include "discover/print.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	json_t *run = json_loadb((const char *)data, size, 0, NULL), *comparison;

	if (!run)
		return 0;
	pmux_discover_print(run, true, stdout);
	json_decref(pmux_inferred_telemetry(run));
	json_decref(pmux_inferred_sources(run));
	comparison = pmux_discover_compare(run, run);
	assert(comparison);
	pmux_discover_comparison_print(comparison, stdout);
	json_decref(comparison);
	json_decref(run);
	return 0;
}
