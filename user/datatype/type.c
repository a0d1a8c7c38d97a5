// SPDX-License-Identifier: GPL-2.0-only
#include "datatype/type.h"
#include "util/alloc.h"

/* A lock that is known only from the C library's functions has no members to compare. */
bool pmux_type_same(const struct pmux_type *a, const struct pmux_type *b)
{
	return a->name == b->name &&
	       (a->layout == b->layout || (a->is_lock && (!a->nr_members || !b->nr_members)));
}

/* These prefixes are those of libstdc++ and libc++. The elements of a std::array are worth naming. */
bool pmux_type_hides_members(const struct pmux_type *type)
{
	const struct pmux_member *first = type->members;

	return type->is_lock ||
	       (first && (!strncmp(first->name, "_M_", 3) || !strncmp(first->name, "__a_", 4)) &&
		first->type->kind != PMUX_TYPE_ARRAY);
}

bool pmux_type_is_bytes(const struct pmux_type *type)
{
	while (type->kind == PMUX_TYPE_ARRAY)
		type = type->element;
	return type->kind == PMUX_TYPE_NUMBER && type->size == 1;
}

const struct pmux_member *pmux_place_member(struct pmux_place place)
{
	const struct pmux_type *type = place.type;
	const struct pmux_member *found = NULL;

	for (size_t i = 0; i < type->nr_members && type->members[i].offset <= place.offset; i++) {
		const struct pmux_member *member = &type->members[i];

		if (place.offset - member->offset >= member->size &&
		    !(type->is_open && i == type->nr_members - 1))
			continue;
		/* Bit fields share bytes. Otherwise a later member lies in an earlier one's padding. */
		if (member->bits)
			return member;
		found = member;
	}
	return found;
}

bool pmux_place_enter(struct pmux_place *place)
{
	const struct pmux_type *type = place->type;
	const struct pmux_member *member;

	if (type->kind == PMUX_TYPE_ARRAY && type->element->size) {
		*place = (struct pmux_place){ type->element, place->offset % type->element->size };
		return true;
	}
	member = type->kind == PMUX_TYPE_STRUCT ? pmux_place_member(*place) : NULL;
	if (member)
		*place = (struct pmux_place){ member->type, place->offset - member->offset };
	return member;
}

struct pmux_place pmux_place_innermost(struct pmux_place place)
{
	while (pmux_place_enter(&place))
		;
	return place;
}

bool pmux_place_is_data(struct pmux_place place)
{
	if (place.offset >= place.type->size && !place.type->is_open)
		return false;
	return pmux_place_innermost(place).type->kind != PMUX_TYPE_STRUCT;
}

bool pmux_place_starts(struct pmux_place place, const struct pmux_type *inner)
{
	if (place.offset >= place.type->size && !place.type->is_open)
		return false;
	do {
		if (!place.offset && pmux_type_same(place.type, inner))
			return true;
		pmux_array_for_each(base, place.type->bases, place.type->nr_bases)
			if (base->offset == place.offset && pmux_type_same(base->type, inner))
				return true;
	} while (pmux_place_enter(&place));
	return false;
}

struct pmux_place pmux_place_fold(struct pmux_place place)
{
	struct pmux_place outer = place, inner = place;

	for (; pmux_place_enter(&inner); outer = inner)
		if (outer.type->kind == PMUX_TYPE_ARRAY)
			place.offset -= outer.offset - inner.offset;
	return place;
}

/* Each of these two names one step inwards. False if that is as far as the name goes. */
static bool name_element(struct pmux_place *place, u64 size, bool indices, struct pmux_buffer *path)
{
	u64 offset = place->offset;

	if (!pmux_place_enter(place))
		return false;
	pmux_buffer_putc(path, '[');
	if (indices)
		pmux_buffer_decimal(path, offset / place->type->size);
	pmux_buffer_putc(path, ']');
	return place->offset + size <= place->type->size || place->type->kind == PMUX_TYPE_ARRAY;
}

static bool name_member(struct pmux_place *place, u64 size, struct pmux_buffer *path)
{
	const struct pmux_member *first = pmux_place_member(*place), *last = first;
	const struct pmux_type *type = place->type;
	bool whole = !place->offset && size >= type->size;

	if (!first || (path->length && pmux_type_hides_members(type)))
		return false;
	while (last + 1 < type->members + type->nr_members && last[1].offset < place->offset + size)
		last++;
	if (last != first && whole && path->length)
		return false;
	pmux_buffer_puts(path, path->length ? "." : "");
	pmux_buffer_puts(path, first->name);
	if (last != first) {
		pmux_buffer_puts(path, "..");
		pmux_buffer_puts(path, last->name);
	}
	pmux_place_enter(place);
	return last == first;
}

u64 pmux_place_path(struct pmux_place place, u64 size, bool indices, struct pmux_buffer *path)
{
	while (place.type->kind == PMUX_TYPE_ARRAY ? name_element(&place, size, indices, path) :
	       place.type->kind == PMUX_TYPE_STRUCT && name_member(&place, size, path))
		;
	return place.offset;
}
