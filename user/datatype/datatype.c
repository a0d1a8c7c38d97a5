// SPDX-License-Identifier: GPL-2.0-only
#include <search.h>
#include <stdlib.h>

#include "datatype/datatype.h"
#include "datatype/flow.h"
#include "datatype/variables.h"
#include "symbols/arm64.h"
#include "symbols/dso.h"
#include "util/alloc.h"

#define HELPER_CALLERS_MAX	256

struct dso_types {
	struct pmux_type_reader reader;
	struct pmux_hashmap accesses;	/* an instruction's address -> struct pmux_accesses */
	struct pmux_hashmap helpers;	/* the same, by where an atomic helper starts */
	struct pmux_access **lists;	/* which those point into */
	size_t nr_lists;
};

struct pmux_datatypes {
	pthread_mutex_t lock;		/* taken before a DSO's */
	struct pmux_hashmap dsos;	/* a DSO -> struct dso_types * */
	void *names;
};

static const struct pmux_access unknown_access;
static const struct pmux_accesses unknown = { &unknown_access, 1 };
static const struct pmux_access got_access = { .kind = PMUX_ACCESS_GOT, .size = sizeof(u64) };

struct pmux_datatypes *pmux_datatypes_new(void)
{
	struct pmux_datatypes *datatypes = pmux_calloc(1, sizeof(*datatypes));

	pthread_mutex_init(&datatypes->lock, NULL);
	pmux_hashmap_init(&datatypes->dsos, 1, 1);
	return datatypes;
}

static struct dso_types *types_number(const struct pmux_datatypes *datatypes, size_t number)
{
	return pmux_pointer_of(*pmux_hashmap_values(&datatypes->dsos, number));
}

void pmux_datatypes_free(struct pmux_datatypes *datatypes)
{
	for (size_t i = 0; i < datatypes->dsos.count; i++) {
		struct dso_types *types = types_number(datatypes, i);

		for (size_t j = 0; j < types->nr_lists; j++)
			free(types->lists[j]);
		free(types->lists);
		pmux_hashmap_free(&types->accesses);
		pmux_hashmap_free(&types->helpers);
		pmux_type_reader_free(&types->reader);
		free(types);
	}
	pmux_hashmap_free(&datatypes->dsos);
	tdestroy(datatypes->names, free);
	pthread_mutex_destroy(&datatypes->lock);
	free(datatypes);
}

static struct dso_types *lock_dso(struct pmux_datatypes *datatypes, struct pmux_dso *dso)
{
	struct dso_types *types;
	u64 *known;

	pthread_mutex_lock(&datatypes->lock);
	pthread_mutex_lock(&dso->lock);
	known = pmux_hashmap_at(&datatypes->dsos, (u64[]){ pmux_word_of(dso) });
	if (*known)
		return pmux_pointer_of(*known);
	pmux_dso_load(dso, PMUX_PART_UNITS);
	types = pmux_calloc(1, sizeof(*types));
	pmux_type_reader_init(&types->reader, dso, &datatypes->names);
	pmux_hashmap_init(&types->accesses, 1, sizeof(struct pmux_accesses) / sizeof(u64));
	pmux_hashmap_init(&types->helpers, 1, sizeof(struct pmux_accesses) / sizeof(u64));
	*known = pmux_word_of(types);
	return types;
}

static void unlock_dso(struct pmux_datatypes *datatypes, struct pmux_dso *dso)
{
	pthread_mutex_unlock(&dso->lock);
	pthread_mutex_unlock(&datatypes->lock);
}

static struct pmux_accesses *accesses_at(struct pmux_hashmap *map, u64 address)
{
	return (struct pmux_accesses *)pmux_hashmap_at(map, &address);
}

static struct pmux_access *new_list(struct dso_types *types, size_t count)
{
	struct pmux_access *list = pmux_calloc(count, sizeof(*list));

	*pmux_array_push(types->lists, types->nr_lists) = list;
	return list;
}

static void analyse(struct dso_types *types, struct pmux_function *function)
{
	struct pmux_access *accesses = new_list(types, function->nr_steps);

	pmux_flow_find_frame(function);
	pmux_function_read_variables(function);
	pmux_flow_find_accesses(function, accesses);
	for (size_t i = 0; i < function->nr_steps; i++)
		if (function->steps[i].insn.size)
			*accesses_at(&types->accesses, function->steps[i].address) =
				(struct pmux_accesses){ &accesses[i], 1 };
}

static struct pmux_accesses own_access(struct dso_types *types, u64 address, u32 size)
{
	struct pmux_function function;

	if (accesses_at(&types->accesses, address)->count)
		return *accesses_at(&types->accesses, address);
	if (pmux_function_read(&function, &types->reader, address))
		analyse(types, &function);
	pmux_function_free(&function);
	if (!accesses_at(&types->accesses, address)->count) {
		struct pmux_access *access = new_list(types, 1);

		access->size = size;
		*accesses_at(&types->accesses, address) = (struct pmux_accesses){ access, 1 };
	}
	return *accesses_at(&types->accesses, address);
}

/* Where the file's code branches to @target, up to @most places. Returns how many. */
static size_t find_callers(struct pmux_dso *dso, u64 target, u64 *callers, size_t most)
{
	Elf_Scn *section = NULL;
	size_t count = 0;
	GElf_Shdr header;

	while ((section = elf_nextscn(dso->file->elf, section))) {
		const u8 *code = NULL;

		if (gelf_getshdr(section, &header) && (header.sh_flags & SHF_EXECINSTR))
			code = pmux_dso_file_bytes(dso, header.sh_addr, &header.sh_size);
		for (u64 at = 0; code && at + sizeof(u32) <= header.sh_size && count < most; at += 4) {
			u32 word;

			memcpy(&word, code + at, sizeof(word));
			if (pmux_a64_branches_to(word, header.sh_addr + at, target))
				callers[count++] = header.sh_addr + at;
		}
	}
	return count;
}

/* A sample does not say who called the helper, so it may have touched what any caller passes. */
static struct pmux_accesses helper_accesses(struct dso_types *types, u64 start, u32 size)
{
	struct pmux_accesses *known = accesses_at(&types->helpers, start);
	u64 callers[HELPER_CALLERS_MAX + 1];
	struct pmux_access *list;
	size_t count;

	if (known->count)
		return *known;
	count = find_callers(types->reader.index.dso, start, callers, ARRAY_SIZE(callers));
	if (count > HELPER_CALLERS_MAX)
		count = 0;
	list = new_list(types, MAX(count, 1));
	list->size = size;
	for (size_t i = 0; i < count; i++)
		list[i] = *own_access(types, callers[i], size).list;
	list->by_helper = true;
	*known = (struct pmux_accesses){ list, MAX(count, 1) };
	return *known;
}

struct pmux_accesses pmux_datatypes_accesses(struct pmux_datatypes *datatypes, struct pmux_dso *dso,
					     u64 offset)
{
	struct pmux_accesses accesses = unknown;
	const struct pmux_symbol *function;
	struct pmux_a64 insn, helper;
	struct dso_types *types;
	u64 address;

	if (!dso)
		return unknown;
	insn = pmux_a64_decode(pmux_dso_instruction(dso, offset), 0);
	if (insn.op != PMUX_A64_ACCESS)
		return unknown;
	function = pmux_dso_function(dso, offset);
	if (function && insn.loads && strstr(function->raw_name, "@plt"))
		return (struct pmux_accesses){ &got_access, 1 };
	types = lock_dso(datatypes, dso);
	/* Besides its operand, a helper loads a global flag: whether the CPU has atomic instructions. */
	if (function && pmux_atomic_helper_access(dso, function->start, &helper) && helper.rn == insn.rn)
		accesses = helper_accesses(types, function->start, insn.size);
	else if (pmux_dso_file_address(dso, offset, &address))
		accesses = own_access(types, address, insn.size);
	unlock_dso(datatypes, dso);
	return accesses;
}

const struct pmux_type *pmux_datatypes_variable(struct pmux_datatypes *datatypes,
						struct pmux_dso *dso,
						const struct pmux_symbol *variable)
{
	struct dso_types *types = lock_dso(datatypes, dso);
	const struct pmux_type *type = pmux_type_of_global(&types->reader,
							   variable->start - dso->kernel_shift);

	unlock_dso(datatypes, dso);
	return type;
}

bool pmux_datatypes_is_alias(struct pmux_datatypes *datatypes, const struct pmux_type *type,
			     const char *name)
{
	bool found = false;

	pthread_mutex_lock(&datatypes->lock);
	for (size_t i = 0; i < datatypes->dsos.count; i++) {
		const struct pmux_hashmap *aliases = &types_number(datatypes, i)->reader.aliases;

		for (size_t j = 0; j < aliases->count; j++)
			found |= pmux_hashmap_key(aliases, j)[0] == pmux_word_of(type->name) &&
				 !strcmp(pmux_pointer_of(pmux_hashmap_key(aliases, j)[1]), name);
	}
	pthread_mutex_unlock(&datatypes->lock);
	return found;
}
