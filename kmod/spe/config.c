// SPDX-License-Identifier: GPL-2.0-only
/* Checking a session's SPE configuration against one CPU, and turning it into register values. */
#include <asm/virt.h>

#include "core/compat.h"
#include "core/error.h"
#include "core/sysreg.h"
#include "core/traps.h"
#include "spe/config.h"

#define BASIC_TYPES \
	(ARMPMU_X_SPE_TYPE_BRANCH | ARMPMU_X_SPE_TYPE_LOAD | ARMPMU_X_SPE_TYPE_STORE)
#define COUNTS_16_BIT	3
#define PHYSICAL_TIMER	1

static u64 pmscr_of(const struct armpmu_x_spe_config *config)
{
	bool context = (config->flags & ARMPMU_X_SPE_CONTEXT) &&
		       (armpmu_x_features() & ARMPMU_X_FEATURE_CONTEXT_ID);

	return ARMPMU_X_PUT(PMSCR, E0SPE, !!(config->levels & ARMPMU_X_LEVEL_USER)) |
	       ARMPMU_X_PUT(PMSCR, E1SPE, !!(config->levels & ARMPMU_X_LEVEL_KERNEL)) |
	       ARMPMU_X_PUT(PMSCR, CX, context) |
	       ARMPMU_X_PUT(PMSCR, PA, !!(config->flags & ARMPMU_X_SPE_PHYSICAL_ADDRESS)) |
	       ARMPMU_X_PUT(PMSCR, TS, !!(config->flags & ARMPMU_X_SPE_TIMESTAMPS)) |
	       ARMPMU_X_PUT(PMSCR, PCT,
			    config->flags & ARMPMU_X_SPE_PHYSICAL_TIME ? PHYSICAL_TIMER : 0);
}

/* A filter is enabled only if it has a value. ARMPMU_X_SPE_TYPE_* are in PMSFCR_EL1's order. */
static u64 pmsfcr_of(const struct armpmu_x_spe_config *config)
{
	return ARMPMU_X_PUT(PMSFCR_EL1, FE, !!config->event_filter) |
	       ARMPMU_X_PUT(PMSFCR_EL1, FT, config->types || config->type_masks) |
	       ARMPMU_X_PUT(PMSFCR_EL1, FL, !!config->min_latency) |
	       ARMPMU_X_PUT(PMSFCR_EL1, FnE, !!config->inv_event_filter) |
	       ARMPMU_X_PUT(PMSFCR_EL1, FDS, !!config->inv_source_filter) |
	       (u64)config->types << ARMPMU_X_LOW_PMSFCR_EL1_B |
	       (u64)config->type_masks << ARMPMU_X_LOW_PMSFCR_EL1_Bm;
}

static u32 longest_latency(u64 pmsidr)
{
	if (!ARMPMU_X_GET(PMSIDR_EL1, FL, pmsidr))
		return 0;
	return ARMPMU_X_GET(PMSIDR_EL1, CountSize, pmsidr) == COUNTS_16_BIT ? 0xffff : 0xfff;
}

static int check_features(const struct armpmu_x_spe_config *config,
			  const struct armpmu_x_caps *caps, struct armpmu_x_refusal *err)
{
	u64 id = caps->pmsidr;

	if ((config->flags & ARMPMU_X_SPE_DISCARD) && caps->spe_version < ARMPMU_X_PMSVER_DISCARD)
		return armpmu_x_refuse(err, ARMPMU_X_REASON_SPE_DISCARD, 0);
	if (config->types && !ARMPMU_X_GET(PMSIDR_EL1, FT, id))
		return armpmu_x_refuse(err, ARMPMU_X_REASON_SPE_TYPE_FILTER, 0);
	if (((config->types & ~BASIC_TYPES) || config->type_masks) &&
	    !ARMPMU_X_GET(PMSIDR_EL1, EFT, id))
		return armpmu_x_refuse(err, ARMPMU_X_REASON_SPE_EXTENDED_FILTER, 0);
	if (config->min_latency > longest_latency(id))
		return armpmu_x_refuse(err, ARMPMU_X_REASON_SPE_LATENCY_FILTER,
				       longest_latency(id));
	if (config->inv_source_filter && !ARMPMU_X_GET(PMSIDR_EL1, FDS, id))
		return armpmu_x_refuse(err, ARMPMU_X_REASON_SPE_SOURCE_FILTER, 0);
	if (config->inv_source_filter && !ARMPMU_X_EL1_REACHES_PMSDSFR && !is_kernel_in_hyp_mode())
		return armpmu_x_refuse(err, ARMPMU_X_REASON_EL2_TRAPS, 0);
	if (config->inv_source_filter && !armpmu_x_firmware_allows(ARMPMU_X_TRAP_PMSDSFR))
		return armpmu_x_refuse(err, ARMPMU_X_REASON_MAY_TRAP, ARMPMU_X_PMSDSFR_EL1);
	if (config->inv_event_filter && ARMPMU_X_GET(PMSIDR_EL1, FnE, id) &&
	    !armpmu_x_firmware_allows(ARMPMU_X_TRAP_PMSNEVFR))
		return armpmu_x_refuse(err, ARMPMU_X_REASON_MAY_TRAP, ARMPMU_X_PMSNEVFR_EL1);
	return 0;
}

struct event_filters {
	u64 keep;
	u64 drop;
};

/*
 * Clear from @argument the events that this CPU can filter by. No ID field lists them,
 * but only their bits of the filter registers can be set.
 */
static void probe_event_filters_local(void *argument)
{
	u64 id = armpmu_x_this_cpu()->caps.pmsidr;
	struct event_filters *filters = argument;

	if (filters->keep && ARMPMU_X_GET(PMSIDR_EL1, FE, id)) {
		armpmu_x_write(PMSEVFR_EL1, U64_MAX);
		filters->keep &= ~armpmu_x_read(PMSEVFR_EL1);
	}
	if (filters->drop && ARMPMU_X_GET(PMSIDR_EL1, FnE, id)) {
		armpmu_x_write(PMSNEVFR_EL1, U64_MAX);
		filters->drop &= ~armpmu_x_read(PMSNEVFR_EL1);
	}
}

int armpmu_x_spe_config_prepare(struct armpmu_x_context *context, struct armpmu_x_refusal *err)
{
	const struct armpmu_x_spe_config *config = &context->config->spe;
	struct event_filters lacking = { config->event_filter, config->inv_event_filter };
	struct armpmu_x_status *status = &context->status;
	int ret = check_features(config, &context->cpu->caps, err);

	armpmu_x_assert_hw_locked();
	if (ret)
		return ret;
	if (lacking.keep || lacking.drop)
		armpmu_x_on_cpu(context->cpu, probe_event_filters_local, &lacking);
	if (lacking.keep)
		return armpmu_x_refuse(err, ARMPMU_X_REASON_SPE_EVENT_FILTER, lacking.keep);
	if (lacking.drop)
		return armpmu_x_refuse(err, ARMPMU_X_REASON_SPE_INV_EVENT_FILTER, lacking.drop);

	status->pmscr = pmscr_of(config);
	status->pmsirr = config->period |
			 ARMPMU_X_PUT(PMSIRR_EL1, RND, !!(config->flags & ARMPMU_X_SPE_JITTER));
	status->pmsfcr = pmsfcr_of(config);
	status->pmsevfr = config->event_filter;
	status->pmsnevfr = config->inv_event_filter;
	status->pmslatfr = config->min_latency;
	status->pmsdsfr = config->inv_source_filter ? ~config->inv_source_filter : 0;
	status->pmblimitr = ARMPMU_X_BITS(PMBLIMITR_EL1, E) |
			    ARMPMU_X_PUT(PMBLIMITR_EL1, FM, config->flags & ARMPMU_X_SPE_DISCARD ?
					 ARMPMU_X_FM_DISCARD : ARMPMU_X_FM_FILL);
	return 0;
}

/* Firmware may trap PMSNEVFR_EL1 and PMSDSFR_EL1, so write them only if they were asked for. */
void armpmu_x_spe_config_write(const struct armpmu_x_status *status)
{
	lockdep_assert_irqs_disabled();
	armpmu_x_write(PMSFCR_EL1, status->pmsfcr);
	armpmu_x_write(PMSEVFR_EL1, status->pmsevfr);
	armpmu_x_write(PMSLATFR_EL1, status->pmslatfr);
	if (ARMPMU_X_GET(PMSFCR_EL1, FnE, status->pmsfcr))
		armpmu_x_write(PMSNEVFR_EL1, status->pmsnevfr);
	if (ARMPMU_X_GET(PMSFCR_EL1, FDS, status->pmsfcr))
		armpmu_x_write(PMSDSFR_EL1, status->pmsdsfr);
	armpmu_x_write(PMSIRR_EL1, status->pmsirr);
	isb(); /* the interval is in place before its counter is loaded */
}
