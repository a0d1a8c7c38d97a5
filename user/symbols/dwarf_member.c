// SPDX-License-Identifier: GPL-2.0-only
/* The members and elements of a variable, from its type in DWARF. */
#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

#include "symbols/dso.h"
#include "symbols/dwarf_member.h"
#include "symbols/srcline.h"

#define DEPTH_MAX	32
#define DIMENSIONS_MAX	8

#define for_each_child(child, parent) \
	for (bool more = !dwarf_child(parent, child); more; more = !dwarf_siblingof(child, child))

/* Where a variable's definition puts it, or 0. */
static u64 address_of(Dwarf_Die *die)
{
	Dwarf_Attribute location, indexed;
	Dwarf_Addr address;
	Dwarf_Op *op;
	size_t count;

	if (!dwarf_attr(die, DW_AT_location, &location) ||
	    dwarf_getlocation(&location, &op, &count) || count != 1)
		return 0;
	if (op->atom == DW_OP_addr)
		return op->number;
	if (op->atom != DW_OP_addrx && op->atom != DW_OP_GNU_addr_index)
		return 0;
	return dwarf_getlocation_attr(&location, op, &indexed) ||
	       dwarf_formaddr(&indexed, &address) ? 0 : address;
}

static void index_scope(struct pmux_hashmap *definitions, Dwarf_Die *scope, int depth)
{
	Dwarf_Die child;

	for_each_child(&child, scope) {
		int tag = dwarf_tag(&child);
		u64 address = tag == DW_TAG_variable ? address_of(&child) : 0;

		if (address)
			memcpy(pmux_hashmap_at(definitions, &address), &child, sizeof(child));
		else if ((tag == DW_TAG_namespace || tag == DW_TAG_subprogram) && depth < DEPTH_MAX)
			index_scope(definitions, &child, depth + 1);
	}
}

/* Index one unit after another, and stop at the one that defines the variable. */
static bool find_definition(struct pmux_dso *dso, u64 address, Dwarf_Die *found)
{
	struct pmux_hashmap *definitions = &dso->definitions;
	const u64 *die;
	Dwarf_Die *unit;

	if (!definitions->key_words)
		pmux_hashmap_init(definitions, 1, howmany(sizeof(*found), sizeof(u64)));
	while (!(die = pmux_hashmap_find(definitions, &address)) &&
	       (unit = pmux_source_next_unit(dso)))
		index_scope(definitions, unit, 0);
	if (die)
		memcpy(found, die, sizeof(*found));
	return die;
}

/* The type of @die, past typedefs and qualifiers. */
static bool type_of(Dwarf_Die *die, Dwarf_Die *type)
{
	Dwarf_Attribute attribute;

	return dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), type) &&
	       !dwarf_peel_type(type, type);
}

static u64 size_of(Dwarf_Die *type)
{
	Dwarf_Word size;

	return dwarf_aggregate_size(type, &size) ? 0 : size;
}

/* Each of these two names one step inwards, and moves @type and @within along. */
static bool enter_array(Dwarf_Die *type, u64 *within, struct pmux_buffer *path)
{
	u64 strides[DIMENSIONS_MAX];
	size_t dimensions = 0;
	Dwarf_Die element, range;

	if (!type_of(type, &element))
		return false;
	for_each_child(&range, type) {
		u64 length = pmux_die_number(&range, DW_AT_count) ?:
			     pmux_die_number(&range, DW_AT_upper_bound) + 1;

		if (dimensions == DIMENSIONS_MAX)
			return false;
		for (size_t i = 0; i < dimensions; i++)
			strides[i] *= length;
		strides[dimensions++] = size_of(&element);
	}
	for (size_t i = 0; i < dimensions; i++) {
		if (!strides[i])
			return false;
		pmux_buffer_putc(path, '[');
		pmux_buffer_decimal(path, *within / strides[i]);
		pmux_buffer_putc(path, ']');
		*within %= strides[i];
	}
	*type = element;
	return true;
}

static bool enter_member(Dwarf_Die *type, u64 *within, struct pmux_buffer *path)
{
	Dwarf_Die member, inner;

	for_each_child(&member, type) {
		u64 start = pmux_die_number(&member, DW_AT_data_member_location);
		const char *name = dwarf_diename(&member);

		if (!dwarf_hasattr(&member, DW_AT_data_member_location) ||
		    dwarf_hasattr(&member, DW_AT_bit_size) || !type_of(&member, &inner) ||
		    *within - start >= size_of(&inner))
			continue;
		/* Do not name the private members of a library's type, such as std::atomic. */
		if (name && (!strncmp(name, "_M_", 3) || !strncmp(name, "__a_", 4)) && !start &&
		    dwarf_tag(&inner) != DW_TAG_array_type)
			return false;
		if (name) {
			pmux_buffer_putc(path, '.');
			pmux_buffer_puts(path, name);
		}
		*within -= start;
		*type = inner;
		return true;
	}
	return false;
}

static bool enter(Dwarf_Die *type, u64 *within, struct pmux_buffer *path)
{
	switch (dwarf_tag(type)) {
	case DW_TAG_array_type:
		return enter_array(type, within, path);
	case DW_TAG_structure_type:
	case DW_TAG_class_type:
		return enter_member(type, within, path);
	default:
		/* Stop at a union: DWARF cannot say which member is in use. */
		return false;
	}
}

char *pmux_dso_member(struct pmux_dso *dso, const struct pmux_symbol *variable, u64 within)
{
	struct pmux_buffer path = {};
	Dwarf_Die die, type;

	pmux_dso_load(dso, PMUX_PART_UNITS);
	pthread_mutex_lock(&dso->lock);
	if (find_definition(dso, variable->start - dso->kernel_shift, &die) &&
	    type_of(&die, &type)) {
		pmux_buffer_puts(&path, pmux_symbol_name(dso, variable));
		for (int depth = 0; depth < DEPTH_MAX && enter(&type, &within, &path); depth++)
			;
		if (within) {
			pmux_buffer_putc(&path, '+');
			pmux_buffer_decimal(&path, within);
		}
		pmux_buffer_putc(&path, '\0');
	}
	pthread_mutex_unlock(&dso->lock);
	return path.data;
}
