/* SPDX-License-Identifier: GPL-2.0-only */
/* Known errata of the profiling units, by MIDR. */
#ifndef PMUX_EVENTS_ERRATA_H
#define PMUX_EVENTS_ERRATA_H

#include "util/base.h"

struct pmux_erratum {
	const char *number;
	const char *effect;	/* a phrase, such as "SPE over-samples branch targets" */
	const char *handling;	/* what pmux does about it, or what the user should */
	bool biases_spe;	/* reports from SPE should carry a warning */
};

/* Erratum number @index of the core with this MIDR, or NULL past the last. */
const struct pmux_erratum *pmux_erratum_at(u64 midr, size_t index);

#endif
