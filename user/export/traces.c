// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>

#include "armpmu_x.h"
#include "export/traces.h"
#include "profile/for_each.h"
#include "profile/recording.h"
#include "util/alloc.h"

#define KEY_WORDS	(offsetof(struct pmux_trace, count) / sizeof(u64))

/* Newer than the oldest headers that we build with. */
#define BRANCH_SPECULATION	GENMASK_ULL(25, 24)
#define BRANCH_WRONG_PATH	1
#define FIRST_EXCEPTION_TYPE	11	/* PERF_BR_ERET; all after it are exceptions too */

#define ALL_BRANCH_INSTRUCTIONS	(ARMPMU_X_BRANCH_EXCEPTION - 1)

/* The state of the pass. Each thread has one, and one more holds their sum. */
struct collector {
	const struct pmux_binary *binary;
	const bool *usable;		/* by event */
	struct pmux_hashmap traces;
	struct pmux_hashmap matches;	/* dso -> 1 + enum pmux_binary_match */
	u64 branches;			/* anywhere */
};

static void init_tables(struct collector *collector)
{
	pmux_hashmap_init(&collector->traces, KEY_WORDS,
			  sizeof(struct pmux_trace) / sizeof(u64) - KEY_WORDS);
	pmux_hashmap_init(&collector->matches, 1, 1);
}

static void *start_thread(void *context)
{
	struct collector *part = pmux_calloc(1, sizeof(*part));

	*part = *(struct collector *)context;
	init_tables(part);
	return part;
}

static void finish_thread(void *context, void *state)
{
	struct collector *whole = context, *part = state;

	pmux_hashmap_merge(&whole->traces, &part->traces);
	for (size_t i = 0; i < part->matches.count; i++)
		*pmux_hashmap_at(&whole->matches, pmux_hashmap_key(&part->matches, i)) =
			*pmux_hashmap_values(&part->matches, i);
	whole->branches += part->branches;
	pmux_hashmap_free(&part->traces);
	pmux_hashmap_free(&part->matches);
	free(part);
}

static u64 offset_of(struct collector *collector, struct pmux_resolver *resolver,
		     const struct pmux_sample *sample, u64 address)
{
	const struct pmux_map *map = pmux_resolve_map(resolver, sample, address);
	u64 *match;

	if (!map)
		return PMUX_OUTSIDE;
	match = pmux_hashmap_at(&collector->matches, (u64[]){ pmux_word_of(map->dso) });
	if (unlikely(!*match))
		*match = 1 + pmux_binary_match(collector->binary, map->dso);
	return *match - 1 >= PMUX_BINARY_SAME_NAME ? address - map->bias : PMUX_OUTSIDE;
}

/* Returns the offset of its source. */
static u64 count_branch(struct collector *collector, struct pmux_resolver *resolver,
			const struct pmux_sample *sample, struct pmux_perf_branch branch,
			enum pmux_trace_kind kind, u64 next)
{
	u64 from = offset_of(collector, resolver, sample, branch.from);
	u64 to = offset_of(collector, resolver, sample, branch.to);
	struct pmux_trace *trace;

	collector->branches++;
	if (from == PMUX_OUTSIDE && to == PMUX_OUTSIDE)
		return from;
	trace = (struct pmux_trace *)pmux_hashmap_key(&collector->traces,
		pmux_hashmap_number(&collector->traces, (u64[]){ kind, from, to, next }, KEY_WORDS));
	trace->count++;
	trace->mispredicted += !!(branch.flags & PMUX_BRANCH_MISPREDICTED);
	return from;
}

/* A program goes on from where the kernel interrupted it, so the kernel's part is left out. */
static bool is_program_flow(struct pmux_perf_branch branch)
{
	u64 type = pmux_field_get(PMUX_BRANCH_TYPE, branch.flags);

	return (s64)branch.from > 0 && (s64)branch.to > 0 && type < FIRST_EXCEPTION_TYPE &&
	       type != PERF_BR_SYSCALL && type != PERF_BR_SYSRET &&
	       pmux_field_get(BRANCH_SPECULATION, branch.flags) != BRANCH_WRONG_PATH;
}

static void take_stack(struct collector *collector, struct pmux_resolver *resolver,
		       const struct pmux_sample *sample)
{
	u64 next = PMUX_OUTSIDE;

	for (size_t i = 0; i < pmux_sample_nr_branches(sample); i++) {
		struct pmux_perf_branch branch = pmux_sample_branch(sample, i);

		if (is_program_flow(branch))
			next = count_branch(collector, resolver, sample, branch, PMUX_TRACE_STACK, next);
	}
}

/* SPE also samples operations on a wrong path, which never retire. */
static void take_record(struct collector *collector, struct pmux_resolver *resolver,
			const struct pmux_sample *sample)
{
	bool taken = !(sample->hw.events & PMUX_SPE_EV_NOT_TAKEN);
	struct pmux_perf_branch branch;

	if (!pmux_sample_nr_branches(sample) || !(sample->hw.events & PMUX_SPE_EV_RETIRED))
		return;
	branch = pmux_sample_branch(sample, 0);
	if (!taken)
		branch.to = branch.from + sizeof(u32);
	if (is_program_flow(branch))
		count_branch(collector, resolver, sample, branch,
			     taken ? PMUX_TRACE_TAKEN : PMUX_TRACE_NOT_TAKEN, PMUX_OUTSIDE);
}

static void take_sample(void *state, struct pmux_resolver *resolver,
			const struct pmux_sample *sample)
{
	struct collector *collector = state;

	if (!collector->usable[sample->event->index])
		return;
	if (sample->event->spe)
		take_record(collector, resolver, sample);
	else
		take_stack(collector, resolver, sample);
}

/* What keeps SPE's records from being a fair sample of all branches; or NULL. */
static const char *spe_flaw(const struct pmux_recording *recording)
{
	const struct pmux_perf_event *event = recording->spe_event;
	const struct pmux_note_spe *note = &recording->env.spe;
	u64 types = pmux_field_get(PMUX_PERF_SPE_TYPES, event->attr.config);

	if (types && !(types & ARMPMU_X_SPE_TYPE_BRANCH))
		return "SPE's filter left the branches out";
	if (note->branch_types && (~note->branch_types & ALL_BRANCH_INSTRUCTIONS))
		return "-j kept only some kinds of branch from SPE";
	/* In a file of perf's, the inverse filter is in a part of the attr that we do not keep. */
	if ((event->attr.config1 & ~PMUX_SPE_EV_RETIRED) || note->inv_event_filter ||
	    strstr(event->name, "inv_event_filter"))
		return "SPE's filter kept only the branches with certain events";
	return event->attr.config2 ? "SPE's filter kept only the slow branches" : NULL;
}

static const char *stack_flaw(const struct perf_event_attr *attr)
{
	if ((attr->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK) ||
	    !(attr->branch_sample_type & PERF_SAMPLE_BRANCH_ANY))
		return "its branch stacks have only some kinds of branch";
	return NULL;
}

static int choose_events(const struct pmux_recording *recording, bool *usable)
{
	const struct pmux_perf_events *events = &recording->file.events;
	const char *flaw = NULL;
	bool any = false;

	for (size_t i = 0; i < events->count; i++) {
		const struct pmux_perf_event *event = events->list[i];

		if (event != recording->spe_event &&
		    (!(event->attr.sample_type & PERF_SAMPLE_BRANCH_STACK) || !event->samples))
			continue;
		flaw = event->spe ? spe_flaw(recording) : stack_flaw(&event->attr);
		usable[i] = !flaw;
		any |= usable[i];
	}
	if (any)
		return 0;
	if (!flaw)
		return pmux_fail(ENODATA, "'%s' has no branches; record with -b", recording->file.name);
	return pmux_fail(ENODATA, "'%s' cannot tell how often each part of the code ran, because %s; record with -b and no filter",
			 recording->file.name, flaw);
}

static int explain_other_build(const char *name, const struct pmux_elf *file,
			       const struct pmux_dso *dso)
{
	const struct pmux_mapped_file *mapped = pmux_dso_mapped_file(dso);
	bool had_id = !pmux_build_id_is_stamp(mapped->build_id, mapped->build_id_size);
	char *recorded = pmux_build_id_format(mapped->build_id, had_id ? mapped->build_id_size : 0);
	char *given = pmux_build_id_format(file->build_id, file->build_id_size);

	pmux_error("'%s' is not the build that '%s' recorded: its build id is %s, and that of %s was %s. Give --binary that build, or record this one.",
		   file->path, name, *given ? given : "missing", mapped->path,
		   *recorded ? recorded : "missing");
	free(recorded);
	free(given);
	return -ESTALE;
}

static int check_matches(const struct collector *collector, const struct pmux_recording *recording)
{
	const struct pmux_dso *found[PMUX_BINARY_MATCHES] = {};
	const struct pmux_elf *file = collector->binary->file;
	const char *name = recording->file.name;

	for (size_t i = 0; i < collector->matches.count; i++)
		found[*pmux_hashmap_values(&collector->matches, i) - 1] =
			pmux_pointer_of(*pmux_hashmap_key(&collector->matches, i));
	if (!collector->branches)
		return pmux_fail(ENODATA, "'%s' has no branches in user code%s; record for longer, with -b",
				 name, recording->filter.active ? " that pass the filters" : "");
	if (!collector->traces.count && found[PMUX_BINARY_OTHER_BUILD])
		return explain_other_build(name, file, found[PMUX_BINARY_OTHER_BUILD]);
	if (!collector->traces.count)
		return pmux_fail(ENODATA, "'%s' has no branches in '%s'; 'pmux report -b --sort dso_from' lists the objects that have some",
				 name, file->path);
	if (found[PMUX_BINARY_OTHER_BUILD])
		pmux_warn("'%s' also has branches in another build of %s, which are left out", name,
			  pmux_dso_name(found[PMUX_BINARY_OTHER_BUILD]));
	if (found[PMUX_BINARY_SAME_NAME])
		pmux_warn("'%s' has no build id for %s, so '%s' is taken for it by its name", name,
			  pmux_dso_path(found[PMUX_BINARY_SAME_NAME]), file->path);
	return 0;
}

int pmux_traces_collect(struct pmux_recording *recording, const struct pmux_binary *binary,
			struct pmux_hashmap *traces)
{
	static const struct pmux_sample_ops ops = {
		.start = start_thread, .sample = take_sample, .finish = finish_thread,
	};
	bool *usable = pmux_calloc(recording->file.events.count, sizeof(*usable));
	struct collector whole = { .binary = binary, .usable = usable };
	int ret = choose_events(recording, usable);

	init_tables(&whole);
	if (!ret) {
		pmux_for_each_sample(recording, &ops, &whole);
		ret = check_matches(&whole, recording);
	}
	*traces = whole.traces;
	pmux_hashmap_free(&whole.matches);
	free(usable);
	return ret;
}
