// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>

#include "export/flow.h"
#include "profile/recording.h"
#include "report/quality.h"

#define KEY_WORDS	(offsetof(struct pmux_edge, count) / sizeof(u64))
#define SUM_WORDS	(sizeof(struct pmux_edge) / sizeof(u64) - KEY_WORDS)

/* A signal breaks a range, and a probe replaces an instruction, but seldom. */
#define USUAL_MISFITS_PERCENT 1

/* Of one recording's branch records. */
struct fit {
	u64 records;
	u64 no_branch;			/* their source is no branch instruction */
	u64 broken;			/* the code cannot have run straight on to the next */
};

int pmux_flow_init(struct pmux_flow *flow, const char *binary)
{
	*flow = (struct pmux_flow){};
	pmux_hashmap_init(&flow->branches, KEY_WORDS, SUM_WORDS);
	pmux_hashmap_init(&flow->ranges, KEY_WORDS, SUM_WORDS);
	return pmux_binary_open(&flow->binary, binary);
}

void pmux_flow_free(struct pmux_flow *flow)
{
	pmux_hashmap_free(&flow->branches);
	pmux_hashmap_free(&flow->ranges);
	pmux_binary_close(&flow->binary);
}

static void add_edge(struct pmux_hashmap *edges, struct pmux_edge edge)
{
	u64 *sums = pmux_hashmap_at(edges, (u64[]){ edge.from, edge.to, edge.origin });

	sums[0] += edge.count;
	sums[1] += edge.mispredicted;
}

/* The range that begins at @to. Code with no symbol, such as the PLT, is of no use to optimisers. */
static void add_range(struct pmux_flow *flow, const struct pmux_trace *trace, u64 from, u64 to,
		      struct fit *fit)
{
	const struct pmux_binary *binary = &flow->binary;
	const struct pmux_symbol *function = pmux_symtab_find(&binary->functions, to);
	struct pmux_edge range = { .from = to, .origin = PMUX_RANGE_ENTERED, .count = trace->count };

	if (!function)
		return;
	range.to = trace->kind == PMUX_TRACE_STACK ? pmux_binary_address(binary, trace->next) :
						     pmux_binary_next_branch(binary, function, to);
	if (range.to == PMUX_OUTSIDE)
		return;
	if (!pmux_binary_falls_through(binary, function, to, range.to)) {
		fit->broken += trace->count;
		return;
	}
	if (from - function->start < function->size)
		range.origin = trace->kind == PMUX_TRACE_NOT_TAKEN ? PMUX_RANGE_NOT_TAKEN :
								     PMUX_RANGE_JUMPED;
	add_edge(&flow->ranges, range);
}

static void add_trace(struct pmux_flow *flow, const struct pmux_trace *trace, struct fit *fit)
{
	u64 from = pmux_binary_address(&flow->binary, trace->from);
	u64 to = pmux_binary_address(&flow->binary, trace->to);

	fit->records += trace->count;
	if (trace->from != PMUX_OUTSIDE &&
	    (from == PMUX_OUTSIDE || !pmux_binary_has_branch(&flow->binary, from))) {
		fit->no_branch += trace->count;
		return;
	}
	*(trace->kind == PMUX_TRACE_STACK ? &flow->from_stacks : &flow->from_spe) += trace->count;
	if (trace->kind != PMUX_TRACE_NOT_TAKEN)
		add_edge(&flow->branches, (struct pmux_edge){
			.from = from, .to = to, .count = trace->count,
			.mispredicted = trace->mispredicted });
	if (to != PMUX_OUTSIDE)
		add_range(flow, trace, from, to, fit);
}

static double percent_of(const struct fit *fit, u64 count)
{
	return 100.0 * (double)count / (double)fit->records;
}

static int judge(const struct fit *fit, const char *recording, const char *binary)
{
	if (percent_of(fit, fit->no_branch) > USUAL_MISFITS_PERCENT)
		return pmux_fail(ESTALE, "'%s' is not the code that '%s' recorded: it has no branch instruction where %.0f%% of the branches were. Give --binary the build that ran.",
				 binary, recording, percent_of(fit, fit->no_branch));
	if (percent_of(fit, fit->broken) > USUAL_MISFITS_PERCENT)
		pmux_warn("the branch stacks of '%s' have gaps: after %.0f%% of the branches, the code cannot have run straight on to the next. Those ranges are left out.",
			  recording, percent_of(fit, fit->broken));
	return 0;
}

/* Reports only list such an erratum. Here it skews the very counts that are exported. */
static void warn_of_bias(const struct pmux_recording *recording)
{
	json_t *quality = pmux_quality_json(recording), *erratum;
	size_t i;

	json_array_foreach(json_object_get(quality, "errata"), i, erratum)
		pmux_warn("'%s' is from a core with erratum %s: %s. So the counts of short blocks are doubtful.",
			  recording->file.name, json_string_value(json_object_get(erratum, "number")),
			  json_string_value(json_object_get(erratum, "effect")));
	json_decref(quality);
}

int pmux_flow_add(struct pmux_flow *flow, struct pmux_recording *recording)
{
	struct pmux_hashmap traces;
	u64 from_spe = flow->from_spe;
	struct fit fit = {};
	int ret = pmux_traces_collect(recording, &flow->binary, &traces);

	for (size_t i = 0; !ret && i < traces.count; i++)
		add_trace(flow, (const struct pmux_trace *)pmux_hashmap_key(&traces, i), &fit);
	pmux_hashmap_free(&traces);
	if (flow->from_spe > from_spe)
		warn_of_bias(recording);
	return ret ?: judge(&fit, recording->file.name, flow->binary.file->path);
}
