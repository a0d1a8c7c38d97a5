// SPDX-License-Identifier: GPL-2.0-only
/* What each sort key takes from a sample. For a branch, the PC is its source. */
#include "hist/c2c.h"
#include "hist/sort_keys.h"
#include "profile/resolve_data.h"
#include "profile/resolver.h"

#define WORD_OF(name) \
	static u64 name(struct pmux_resolver *resolver, const struct pmux_sample *sample)

static u64 if_present(const struct pmux_sample *sample, u32 field, u64 value)
{
	return sample->hw.has & field ? value : PMUX_NO_VALUE;
}

static u64 name_of_map(const struct pmux_map *map)
{
	return map ? pmux_word_of(map->object->name) : 0;
}

WORD_OF(command)
{
	return pmux_word_of(sample->task->comm);
}

WORD_OF(process)
{
	return (s64)sample->pid;
}

WORD_OF(thread)
{
	return (s64)sample->tid;
}

WORD_OF(cpu)
{
	return (s64)sample->cpu;
}

WORD_OF(state)
{
	return pmux_word_of(pmux_sample_state(sample));
}

WORD_OF(code_map)
{
	return pmux_word_of(pmux_resolve_location(resolver, sample->map));
}

WORD_OF(dso)
{
	return name_of_map(sample->map);
}

WORD_OF(function)
{
	if (sample->frame)
		return pmux_word_of(sample->frame->function);
	return pmux_word_of(pmux_resolve_function(resolver, sample->map, sample->hw.pc));
}

WORD_OF(line)
{
	if (sample->frame)
		return pmux_word_of(pmux_frame_line(resolver, sample->frame));
	return pmux_word_of(pmux_resolve_line(resolver, sample->map, sample->hw.pc));
}

WORD_OF(pc)
{
	return if_present(sample, PMUX_HAS_PC, sample->hw.pc);
}

/* Processes load a file at different addresses. Its first map stands for them all. */
WORD_OF(first_map)
{
	return sample->map ? pmux_word_of(&sample->map->object->first) : 0;
}

WORD_OF(instruction)
{
	const struct pmux_map *map = sample->map;

	return map ? sample->hw.pc - map->bias + map->object->first.bias : pc(resolver, sample);
}

WORD_OF(operation)
{
	return pmux_word_of(pmux_op_name(sample->hw.op));
}

WORD_OF(source)
{
	const char *name = pmux_sample_source_name(sample, NULL);

	return name ? pmux_word_of(name) : sample->hw.source;
}

/* Only a load's code has a meaning. */
WORD_OF(source_code)
{
	return if_present(sample, sample->hw.op == PMUX_OP_LOAD ? PMUX_HAS_SOURCE : 0,
			  sample->hw.source);
}

WORD_OF(level)
{
	return pmux_word_of(pmux_mem_level_name(pmux_sample_mem_level(sample)));
}

WORD_OF(snoop)
{
	struct pmux_mem_level access = pmux_sample_mem_level(sample);

	return pmux_word_of(access.modified ? "Modified" : access.peer ? "Peer" : NULL);
}

WORD_OF(tlb)
{
	union perf_mem_data_src given = { .val = sample->data_source };
	u64 events = sample->hw.events;

	if ((events & PMUX_SPE_EV_TLB_WALK) || (given.mem_dtlb & PERF_MEM_TLB_MISS))
		return pmux_word_of("TLB miss");
	if ((events & PMUX_SPE_EV_TLB_ACCESS) || (given.mem_dtlb & PERF_MEM_TLB_HIT))
		return pmux_word_of("TLB hit");
	return 0;
}

WORD_OF(variable)
{
	u64 offset;
	const struct pmux_sym *sym = pmux_resolve_variable(resolver, sample, &offset);

	return sym ? pmux_word_of(sym->name) : 0;
}

WORD_OF(data_type)
{
	struct pmux_access access = pmux_resolve_access(resolver, sample);

	return pmux_word_of(pmux_access_type_name(&access));
}

WORD_OF(data_field)
{
	struct pmux_access access = pmux_resolve_access(resolver, sample);

	return pmux_word_of(pmux_resolve_field(resolver, &access));
}

WORD_OF(element)
{
	struct pmux_access access = pmux_resolve_access(resolver, sample);

	return pmux_word_of(pmux_resolve_element(resolver, &access));
}

WORD_OF(data_mapping)
{
	return pmux_word_of(pmux_resolve_data_mapping(resolver, sample));
}

WORD_OF(data_address)
{
	return if_present(sample, PMUX_HAS_VA, sample->hw.va);
}

WORD_OF(cache_line)
{
	return if_present(sample, PMUX_HAS_VA, sample->hw.va & -(u64)PMUX_CACHE_LINE_BYTES);
}

WORD_OF(page)
{
	return if_present(sample, PMUX_HAS_VA,
			  sample->hw.va & -(u64)resolver->recording->env.page_size);
}

/* The kernel's addresses are the same in every process. */
WORD_OF(data_owner)
{
	return if_present(sample, (s64)sample->hw.va < 0 ? 0 : PMUX_HAS_VA, (s64)sample->pid);
}

WORD_OF(physical_address)
{
	return if_present(sample, PMUX_HAS_PA, sample->hw.pa);
}

WORD_OF(target)
{
	return sample->hw.target;
}

WORD_OF(target_map)
{
	return pmux_word_of(pmux_resolve_location(resolver, sample->target_map));
}

WORD_OF(target_dso)
{
	return name_of_map(sample->target_map);
}

WORD_OF(target_function)
{
	return pmux_word_of(pmux_resolve_function(resolver, sample->target_map,
						  sample->hw.target));
}

WORD_OF(target_line)
{
	return pmux_word_of(pmux_resolve_line(resolver, sample->target_map, sample->hw.target));
}

WORD_OF(branch_type)
{
	return pmux_word_of(pmux_branch_type_name(sample->branch_flags));
}

WORD_OF(mispredicted)
{
	if (!(sample->branch_flags & (PMUX_BRANCH_MISPREDICTED | PMUX_BRANCH_PREDICTED)))
		return PMUX_NO_VALUE;
	return !!(sample->branch_flags & PMUX_BRANCH_MISPREDICTED);
}

#define TASK	PMUX_KEY_OF_TASK
#define THREAD	(PMUX_KEY_OF_TASK | PMUX_KEY_OF_THREAD)
#define OP	PMUX_KEY_OF_OPERATION
#define EVENTS	(PMUX_KEY_OF_OPERATION | PMUX_KEY_OF_EVENTS)
#define DATA	PMUX_KEY_OF_OTHER
#define CODE	(PMUX_KEY_OF_TASK | PMUX_KEY_OF_CODE)
#define BRANCH	(PMUX_KEY_OF_TASK | PMUX_KEY_OF_BRANCH)

static const struct pmux_key location = {
	"location", NULL, "Location", PMUX_KEY_LOCATION, CODE, code_map, NULL
}, first_location = {
	"location", NULL, "Location", PMUX_KEY_LOCATION, CODE, first_map, NULL
}, location_from = {
	"location_from", NULL, "From location", PMUX_KEY_LOCATION, BRANCH, code_map, NULL
}, location_to = {
	"location_to", NULL, "To location", PMUX_KEY_LOCATION, BRANCH, target_map, NULL
}, owner = {
	"pid", NULL, "PID", PMUX_KEY_ID, THREAD, data_owner, NULL
}, type = {
	"type", NULL, "Type", PMUX_KEY_NAME, TASK | DATA, data_type, NULL
}, own_pc = {
	"pc", NULL, "PC", PMUX_KEY_ADDRESS, CODE | PMUX_KEY_OF_OTHER, pc, &location
};

const struct pmux_key pmux_keys[] = {
	{ "comm", NULL, "Command", PMUX_KEY_NAME, TASK | PMUX_KEY_OF_COMM, command, NULL },
	{ "pid", NULL, "PID", PMUX_KEY_ID, THREAD, process, NULL },
	{ "tid", NULL, "TID", PMUX_KEY_ID, THREAD, thread, NULL },
	{ "cpu", NULL, "CPU", PMUX_KEY_ID, PMUX_KEY_OF_CPU, cpu, NULL },
	{ "state", NULL, "State", PMUX_KEY_WORD, 0, state, NULL },
	{ "dso", NULL, "Object", PMUX_KEY_NAME, CODE, dso, NULL },
	{ "sym", "symbol", "Function", PMUX_KEY_FUNCTION, CODE, function, NULL },
	{ "srcline", NULL, "Line", PMUX_KEY_NAME, CODE, line, NULL },
	{ "pc", NULL, "PC", PMUX_KEY_ADDRESS, CODE, instruction, &first_location },
	{ "addr", NULL, "Code address", PMUX_KEY_ADDRESS, CODE | PMUX_KEY_OF_OTHER, pc,
	  &location },

	{ "op", NULL, "Operation", PMUX_KEY_WORD, OP, operation, NULL },
	{ "hw_dsrc", "data_src", "Data source", PMUX_KEY_SOURCE, OP, source, NULL },
	{ "source_code", NULL, "Code", PMUX_KEY_ID, OP, source_code, NULL },
	{ "mem", NULL, "Level", PMUX_KEY_NAME, EVENTS, level, NULL },
	{ "snoop", NULL, "Snoop", PMUX_KEY_WORD, EVENTS, snoop, NULL },
	{ "tlb", NULL, "TLB", PMUX_KEY_WORD, EVENTS, tlb, NULL },
	{ "symbol_daddr", NULL, "Variable", PMUX_KEY_NAME, TASK | DATA, variable, NULL },
	{ "type", NULL, "Type", PMUX_KEY_NAME, TASK | DATA, data_type, NULL },
	{ "field", "typeoff", "Field", PMUX_KEY_WORD, TASK | DATA, data_field, &type },
	{ "element", NULL, "Element", PMUX_KEY_WORD, TASK | DATA, element, NULL },
	{ "dso_daddr", "mapping", "Mapping", PMUX_KEY_NAME, TASK | DATA, data_mapping, NULL },
	{ "daddr", "va", "Address", PMUX_KEY_ADDRESS, DATA, data_address, &owner },
	{ "dcacheline", NULL, "Cache line", PMUX_KEY_ADDRESS, DATA, cache_line, &owner },
	{ "page", NULL, "Page", PMUX_KEY_ADDRESS, DATA, page, &owner },
	{ "phys_daddr", "pa", "Physical address", PMUX_KEY_ADDRESS, DATA, physical_address, NULL },

	{ "symbol_from", NULL, "From", PMUX_KEY_FUNCTION, BRANCH, function, NULL },
	{ "symbol_to", NULL, "To", PMUX_KEY_FUNCTION, BRANCH, target_function, NULL },
	{ "dso_from", NULL, "From object", PMUX_KEY_NAME, BRANCH, dso, NULL },
	{ "dso_to", NULL, "To object", PMUX_KEY_NAME, BRANCH, target_dso, NULL },
	{ "srcline_from", NULL, "From line", PMUX_KEY_NAME, BRANCH, line, NULL },
	{ "srcline_to", NULL, "To line", PMUX_KEY_NAME, BRANCH, target_line, NULL },
	{ "addr_from", NULL, "From address", PMUX_KEY_ADDRESS, BRANCH, pc, &location_from },
	{ "addr_to", NULL, "To address", PMUX_KEY_ADDRESS, BRANCH, target, &location_to },
	{ "branch_type", NULL, "Type", PMUX_KEY_WORD, BRANCH, branch_type, NULL },
	{ "mispredict", NULL, "Mispredict", PMUX_KEY_FLAG, BRANCH, mispredicted, NULL },
	{}
};

const struct pmux_key *pmux_key_within_process(const struct pmux_key *key)
{
	if (key->word == instruction)
		return &own_pc;
	return key == &first_location ? &location : key;
}
