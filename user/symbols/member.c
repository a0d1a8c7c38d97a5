// SPDX-License-Identifier: GPL-2.0-only
/* The members and elements of a variable, from its type in DWARF. */
#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

#include "symbols/code.h"
#include "symbols/object.h"

#define DEPTH_MAX	32
#define DIMENSIONS_MAX	8

#define for_each_child(child, parent) \
	for (bool more = !dwarf_child(parent, child); more; more = !dwarf_siblingof(child, child))

/* A definition is known by its address; a declaration by its name. */
static bool describes(Dwarf_Die *die, const struct pmux_symbol *variable)
{
	Dwarf_Attribute location;
	const char *name;
	Dwarf_Op *place;
	size_t count;

	if (dwarf_attr(die, DW_AT_location, &location) &&
	    !dwarf_getlocation(&location, &place, &count) && count == 1 && place->atom == DW_OP_addr &&
	    place->number == variable->start)
		return true;
	name = pmux_die_string(die, DW_AT_linkage_name) ?: pmux_die_string(die, DW_AT_name);
	return name && !strcmp(name, variable->raw_name);
}

static bool find_variable(Dwarf_Die *scope, const struct pmux_symbol *variable, int depth,
			  Dwarf_Die *found)
{
	Dwarf_Die child;

	for_each_child(&child, scope) {
		if (dwarf_tag(&child) == DW_TAG_variable && describes(&child, variable)) {
			*found = child;
			return true;
		}
		if (dwarf_tag(&child) == DW_TAG_namespace && depth < DEPTH_MAX &&
		    find_variable(&child, variable, depth + 1, found))
			return true;
	}
	return false;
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
		/* The inside of a std::atomic, say, is the library's own business. */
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
		/* Of a union, no one knows which member is in use. */
		return false;
	}
}

char *pmux_object_member(struct pmux_object *object, u64 offset,
			 const struct pmux_symbol *variable, u64 within)
{
	struct pmux_buffer path = {};
	Dwarf_Die *unit, die, type;

	pthread_mutex_lock(&object->lock);
	unit = pmux_source_unit(object, offset);
	if (unit && find_variable(unit, variable, 0, &die) && type_of(&die, &type)) {
		pmux_buffer_puts(&path, pmux_symbol_name(object, variable));
		for (int depth = 0; depth < DEPTH_MAX && enter(&type, &within, &path); depth++)
			;
		if (within) {
			pmux_buffer_putc(&path, '+');
			pmux_buffer_decimal(&path, within);
		}
		pmux_buffer_putc(&path, '\0');
	}
	pthread_mutex_unlock(&object->lock);
	return path.data;
}
