// SPDX-License-Identifier: GPL-2.0-only
#include "datatype/access.h"
#include "util/alloc.h"

/* Would the object start at an address that its type allows? */
static bool suits_address(const struct pmux_access *access, u64 address)
{
	u64 multiples;

	if (access->kind < PMUX_ACCESS_TYPE)
		return access->kind != PMUX_ACCESS_GLOBAL;
	multiples = access->place.type->alignment | access->stride;
	return !((address - access->place.offset) % (multiples & -multiples));
}

static struct pmux_access either(struct pmux_access a, const struct pmux_access *b)
{
	if (a.kind < PMUX_ACCESS_TYPE || b->kind < PMUX_ACCESS_TYPE ||
	    !pmux_type_same(a.place.type, b->place.type))
		return (struct pmux_access){};
	if (b->kind == PMUX_ACCESS_TYPE ||
	    pmux_place_fold(a.place).offset != pmux_place_fold(b->place).offset)
		a.kind = PMUX_ACCESS_TYPE;
	if (a.place.offset != b->place.offset || a.stride != b->stride)
		a.stride = 1;
	if (a.variable != b->variable)
		a.variable = NULL;
	return a;
}

bool pmux_access_is_placed(const struct pmux_access *access)
{
	const struct pmux_type *type = access->place.type;

	return access->kind == PMUX_ACCESS_FIELD &&
	       (!access->stride || (type->size && !type->is_open && !(access->stride % type->size)));
}

/* A pointer to a scalar says nothing of the object around it. */
static bool is_in_placed_struct(const struct pmux_access *access)
{
	return pmux_access_is_placed(access) && access->place.type->kind == PMUX_TYPE_STRUCT;
}

/* @b is to an address @distance above that of @a. Are their objects apart, or one in the other? */
static bool can_coexist(const struct pmux_access *a, const struct pmux_access *b, u64 distance)
{
	u64 gap = distance - b->place.offset + a->place.offset;

	if (!is_in_placed_struct(a) || !is_in_placed_struct(b))
		return true;
	return (gap >= a->place.type->size && -gap >= b->place.type->size) ||
	       pmux_place_starts((struct pmux_place){ a->place.type, gap }, b->place.type) ||
	       pmux_place_starts((struct pmux_place){ b->place.type, -gap }, a->place.type);
}

static bool leaves_room(const struct pmux_access *access, u64 address,
			const struct pmux_sighting *other)
{
	bool clashes = false;

	pmux_array_for_each(theirs, other->accesses.list, other->accesses.count) {
		if (!suits_address(theirs, other->address))
			continue;
		if (can_coexist(access, theirs, other->address - address))
			return true;
		clashes = true;
	}
	return !clashes;
}

struct pmux_access pmux_accesses_choose(struct pmux_sighting seen,
					const struct pmux_sighting *nearby, size_t nr_nearby)
{
	struct pmux_accesses accesses = seen.accesses;
	struct pmux_access chosen = {};
	bool first = true;

	pmux_array_for_each(access, accesses.list, accesses.count) {
		bool possible = suits_address(access, seen.address);

		for (size_t i = 0; possible && i < nr_nearby; i++)
			possible = leaves_room(access, seen.address, &nearby[i]);
		if (!possible)
			continue;
		chosen = first ? *access : either(chosen, access);
		first = false;
	}
	chosen.size = accesses.list->size;
	chosen.by_helper = accesses.list->by_helper;
	return chosen;
}

/* A program may keep objects of any type in an array of bytes, or in a union. */
static bool is_only_storage_for(struct pmux_place place, const struct pmux_type *type)
{
	bool is_storage = false;

	do {
		if (pmux_type_same(place.type, type) || place.type->is_lock)
			return false;
		is_storage |= place.type->kind == PMUX_TYPE_UNION || pmux_type_is_bytes(place.type);
	} while (pmux_place_enter(&place));
	return is_storage && type->kind == PMUX_TYPE_STRUCT;
}

struct pmux_access pmux_access_of_global(struct pmux_access own, const char *name,
					 struct pmux_place place)
{
	if (own.kind == PMUX_ACCESS_FIELD && is_only_storage_for(place, own.place.type))
		return own;
	if (!pmux_place_is_data(place))
		return (struct pmux_access){ .size = own.size };
	return (struct pmux_access){
		.kind = PMUX_ACCESS_FIELD, .size = own.size, .place = place, .variable = name,
		.is_global = true,
	};
}

static struct pmux_place first_element(struct pmux_place place)
{
	while (place.type->kind == PMUX_TYPE_ARRAY && pmux_place_enter(&place))
		;
	return place;
}

const char *pmux_access_type_name(const struct pmux_access *access)
{
	static const char *const untyped[PMUX_ACCESS_TYPE] = {
		[PMUX_ACCESS_SPILL] = "[spill]",
		[PMUX_ACCESS_JUMP_TABLE] = "[jump table]",
		[PMUX_ACCESS_GOT] = "[got]",
	};

	return access->kind < PMUX_ACCESS_TYPE ? untyped[access->kind] :
						 first_element(access->place).type->name;
}

char *pmux_access_field_name(const struct pmux_access *access)
{
	struct pmux_place place = first_element(access->place);
	struct pmux_buffer path = {};

	if (place.type->kind != PMUX_TYPE_STRUCT && !access->variable)
		return NULL;
	if (place.type->kind != PMUX_TYPE_STRUCT) {
		place = access->place;
		pmux_buffer_puts(&path, access->variable);
	}
	pmux_place_path(place, MAX(access->size, 1), false, &path);
	pmux_buffer_putc(&path, '\0');
	return path.data;
}

char *pmux_access_describe(const struct pmux_access *access)
{
	struct pmux_buffer path = {};
	u64 within = 0;

	pmux_buffer_puts(&path, access->variable ?: pmux_access_type_name(access));
	if (access->kind == PMUX_ACCESS_FIELD)
		within = pmux_place_path(access->variable ? access->place : first_element(access->place),
					 MAX(access->size, 1), !access->stride, &path);
	if (within) {
		pmux_buffer_putc(&path, '+');
		pmux_buffer_decimal(&path, within);
	}
	pmux_buffer_putc(&path, '\0');
	return path.data;
}
