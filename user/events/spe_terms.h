/* SPDX-License-Identifier: GPL-2.0-only */
/* The terms between the slashes of "arm_spe_0/load_filter=1,event_filter=l1d_refill/". */
#ifndef PMUX_EVENTS_SPE_TERMS_H
#define PMUX_EVENTS_SPE_TERMS_H

#include "events/parse.h"

#define PMUX_SPE_PERIOD_STEP	256
#define PMUX_SPE_MAX_PERIOD	0xffffff00

struct pmux_spe_terms {
	struct armpmu_x_spe_config config;	/* but for its size, levels, period and ring */
	u32 given_flags;			/* named by a term, whether on or off */
	u64 period;				/* as typed, or 0 */
};

/* The syntax alone. @midr gives the data sources their names. A failure is explained. */
int pmux_spe_terms_parse(const char *text, u64 midr, struct pmux_spe_terms *terms);

/* The name that event_filter takes for a bit of the events packet, or NULL. */
const char *pmux_spe_filter_event_name(unsigned int bit);

#endif
