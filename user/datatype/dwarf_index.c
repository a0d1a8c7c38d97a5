// SPDX-License-Identifier: GPL-2.0-only
#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

#include "datatype/dwarf_index.h"
#include "symbols/srcline.h"
#include "util/alloc.h"

#define DEPTH_MAX	32
#define DIE_WORDS	howmany(sizeof(Dwarf_Die), sizeof(u64))
#define DISPUTED	DIE_WORDS

void pmux_dwarf_index_init(struct pmux_dwarf_index *index, struct pmux_dso *dso)
{
	index->dso = dso;
	pmux_hashmap_init(&index->units, 1, 0);
	pmux_hashmap_init(&index->parents, 1, DIE_WORDS);
	pmux_hashmap_init(&index->variables, 1, DIE_WORDS);
	pmux_hashmap_init(&index->definitions, 1, DIE_WORDS + 1);
}

void pmux_dwarf_index_free(struct pmux_dwarf_index *index)
{
	pmux_hashmap_free(&index->units);
	pmux_hashmap_free(&index->parents);
	pmux_hashmap_free(&index->variables);
	pmux_hashmap_free(&index->definitions);
}

bool pmux_die_follow(Dwarf_Die *die, unsigned int attribute, Dwarf_Die *to)
{
	Dwarf_Attribute found;

	return dwarf_formref_die(dwarf_attr_integrate(die, attribute, &found), to);
}

static bool look_up(const struct pmux_hashmap *dies, u64 key, Dwarf_Die *die)
{
	const u64 *found = pmux_hashmap_find(dies, &key);

	if (found)
		memcpy(die, found, sizeof(*die));
	return found;
}

static void keep(struct pmux_hashmap *dies, u64 key, const Dwarf_Die *die)
{
	memcpy(pmux_hashmap_at(dies, &key), die, sizeof(*die));
}

/* Where a variable's definition puts it, or 0. */
static u64 address_of(Dwarf_Die *die)
{
	Dwarf_Attribute location, indexed;
	Dwarf_Addr address;
	Dwarf_Op *op;
	size_t count;
	u64 past;

	if (!dwarf_attr(die, DW_AT_location, &location) ||
	    dwarf_getlocation(&location, &op, &count) || !count)
		return 0;
	/* Clang merges small variables, and gives each as a distance from the first. */
	past = count == 2 && op[1].atom == DW_OP_plus_uconst ? op[1].number : 0;
	if (count > 1 && !past)
		return 0;
	if (op->atom == DW_OP_addr)
		return op->number + past;
	if (op->atom != DW_OP_addrx && op->atom != DW_OP_GNU_addr_index)
		return 0;
	return dwarf_getlocation_attr(&location, op, &indexed) ||
	       dwarf_formaddr(&indexed, &address) ? 0 : address + past;
}

u64 pmux_hash_text(u64 hash, const char *text)
{
	for (; text && *text; text++)
		hash = pmux_hash_word(hash, (u8)*text);
	return pmux_hash_word(hash, 1);
}

/* Of the name of @die and those of the scopes around it. */
static u64 hash_of_name(const struct pmux_dwarf_index *index, Dwarf_Die die)
{
	u64 hash = 0;
	int depth = 0;

	do {
		hash = pmux_hash_text(hash, dwarf_diename(&die));
	} while (++depth < DEPTH_MAX && look_up(&index->parents, pmux_word_of(die.addr), &die));
	return hash;
}

static u64 hash_of_layout(Dwarf_Die *die)
{
	u64 hash = pmux_die_number(die, DW_AT_byte_size);
	Dwarf_Die member;

	pmux_die_for_each_child(&member, die)
		if (dwarf_hasattr(&member, DW_AT_data_member_location))
			hash = pmux_hash_text(hash, dwarf_diename(&member));
	return hash;
}

/* In C, two files may each have a struct of their own under one name. */
static void add_definition(struct pmux_dwarf_index *index, Dwarf_Die *die)
{
	u64 key = hash_of_name(index, *die);
	Dwarf_Die other;

	if (!look_up(&index->definitions, key, &other))
		keep(&index->definitions, key, die);
	else if (hash_of_layout(die) != hash_of_layout(&other))
		pmux_hashmap_find(&index->definitions, &key)[DISPUTED] = true;
}

static bool is_record(int tag)
{
	return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

static void index_unit(struct pmux_dwarf_index *index, Dwarf_Die *unit, int depth);

static void index_scope(struct pmux_dwarf_index *index, Dwarf_Die *scope, int depth)
{
	bool qualifies = dwarf_tag(scope) == DW_TAG_namespace || is_record(dwarf_tag(scope));
	Dwarf_Die child, imported;

	if (depth == DEPTH_MAX)
		return;
	pmux_die_for_each_child(&child, scope) {
		int tag = dwarf_tag(&child);
		bool is_scope = tag == DW_TAG_namespace || is_record(tag);
		u64 address = tag == DW_TAG_variable ? address_of(&child) : 0;
		bool defined = !dwarf_hasattr(&child, DW_AT_declaration);

		if (address)
			keep(&index->variables, address, &child);
		if (qualifies && (is_scope || tag == DW_TAG_typedef || tag == DW_TAG_enumeration_type))
			keep(&index->parents, pmux_word_of(child.addr), scope);
		if (is_record(tag) && defined && dwarf_diename(&child))
			add_definition(index, &child);
		if (is_scope || (defined && (tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block)))
			index_scope(index, &child, depth + 1);
		if (tag == DW_TAG_imported_unit && pmux_die_follow(&child, DW_AT_import, &imported))
			index_unit(index, &imported, depth + 1);
	}
}

static void index_unit(struct pmux_dwarf_index *index, Dwarf_Die *unit, int depth)
{
	u64 key = pmux_word_of(unit->addr);

	if (pmux_hashmap_find(&index->units, &key))
		return;
	pmux_hashmap_insert(&index->units, &key);
	index_scope(index, unit, depth);
}

static void index_unit_of(struct pmux_dwarf_index *index, Dwarf_Die *die)
{
	Dwarf_Die unit;

	if (dwarf_diecu(die, &unit, NULL, NULL))
		index_unit(index, &unit, 0);
}

static bool index_next_unit(struct pmux_dwarf_index *index)
{
	Dwarf_Die *unit = pmux_source_next_unit(index->dso);

	if (unit)
		index_unit(index, unit, 0);
	return unit;
}

char *pmux_dwarf_qualified_name(struct pmux_dwarf_index *index, Dwarf_Die *die, const char *name)
{
	char *whole = pmux_strdup(name);
	Dwarf_Die scope = *die;

	/* A class may be defined outside the scope that declares it. */
	pmux_die_follow(die, DW_AT_specification, &scope);
	index_unit_of(index, &scope);
	while (look_up(&index->parents, pmux_word_of(scope.addr), &scope)) {
		char *inner = whole;

		if (!dwarf_diename(&scope))
			continue;
		whole = pmux_format("%s::%s", dwarf_diename(&scope), inner);
		free(inner);
	}
	return whole;
}

bool pmux_dwarf_find_definition(struct pmux_dwarf_index *index, Dwarf_Die *die)
{
	u64 key;

	index_unit_of(index, die);
	while (index_next_unit(index))
		;
	key = hash_of_name(index, *die);
	return look_up(&index->definitions, key, die) &&
	       !pmux_hashmap_find(&index->definitions, &key)[DISPUTED];
}

bool pmux_dwarf_find_variable(struct pmux_dwarf_index *index, u64 address, Dwarf_Die *variable)
{
	while (!look_up(&index->variables, address, variable))
		if (!index_next_unit(index))
			return false;
	return true;
}
