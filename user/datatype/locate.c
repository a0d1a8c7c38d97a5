// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "datatype/locate.h"
#include "symbols/dso.h"
#include "util/alloc.h"

#define POINTER_BYTES	8
/* Members to look through for one answer. Types that nest in each other can have vast numbers. */
#define SEARCH_BUDGET	4096

static bool holds(const struct pmux_local *outer, const struct pmux_local *inner)
{
	return pmux_place_starts((struct pmux_place){ outer->type, inner->start - outer->start },
				 inner->type);
}

/* Variables whose lives do not overlap may share their bytes, though both are in scope. */
static const struct pmux_local *local_at(const struct pmux_function *function, size_t at, u64 offset)
{
	const struct pmux_local *found = NULL;

	pmux_array_for_each(local, function->locals, function->nr_locals) {
		if (offset - local->start >= local->type->size || at < local->first || at >= local->end)
			continue;
		if (found && !holds(found, local) && !holds(local, found))
			return NULL;
		/* Of two scalars, neither a name nor a member would tell which is meant. */
		if (found && found->name != local->name && holds(found, local) && holds(local, found) &&
		    !local->type->nr_members)
			return NULL;
		if (!found || !holds(found, local))
			found = local;
	}
	return found;
}

bool pmux_frame_slot_is_private(const struct pmux_function *function, u64 offset, u64 past)
{
	u64 nearest = past;

	pmux_array_for_each(escape, function->escapes, function->nr_escapes)
		nearest = MIN(nearest, offset - *escape);
	pmux_array_for_each(local, function->locals, function->nr_locals) {
		if (offset - local->start < local->type->size)
			return false;
		/* That address was this variable's, or its end, so there is no temporary there. */
		if (offset - nearest - local->start <= local->type->size)
			past = 0;
	}
	return nearest >= past;
}

/* Fill in the object that @address starts from. False if it has no type. */
static bool find_object(const struct pmux_function *function, size_t at, struct pmux_value address,
			struct pmux_access *access)
{
	struct pmux_dso *dso = function->reader->index.dso;
	const struct pmux_symbol *global;
	const struct pmux_local *local;

	if (address.kind == PMUX_VALUE_POINTER) {
		access->place = (struct pmux_place){ address.type, address.offset };
	} else if (address.kind == PMUX_VALUE_FRAME) {
		local = local_at(function, at, address.offset);
		if (!local)
			return false;
		access->place = (struct pmux_place){ local->type, address.offset - local->start };
		access->variable = local->name;
	} else if (address.kind == PMUX_VALUE_FILE) {
		global = pmux_dso_variable(dso, pmux_dso_offset(dso, address.offset + dso->kernel_shift));
		if (!global)
			return false;
		access->place.type = pmux_type_of_global(function->reader,
							 global->start - dso->kernel_shift);
		access->place.offset = address.offset + dso->kernel_shift - global->start;
	}
	return access->place.type;
}

/* The arrays in @type that an index of this stride could be meant for. At least 2 means many. */
static unsigned int count_arrays(const struct pmux_type *type, u64 stride, unsigned int *budget)
{
	unsigned int count = 0;

	if (!*budget)
		return 2;
	--*budget;
	if (type->kind == PMUX_TYPE_ARRAY)
		return type->element->size && !(stride % type->element->size) ? 1 :
		       count_arrays(type->element, stride, budget);
	for (size_t i = 0; i < type->nr_members && count < 2; i++)
		count += count_arrays(type->members[i].type, stride, budget);
	return count;
}

static bool has_one_array(const struct pmux_type *type, u64 stride)
{
	unsigned int budget = SEARCH_BUDGET;

	return count_arrays(type, stride, &budget) == 1;
}

/*
 * Is @place, and each other that @address was seen to have, in one array that suits its stride?
 * A compiler turns b[i - 1] into an offset that lies before b, perhaps in another array. So an
 * index that could be anything must start from the first element, unless there is @no_other.
 */
static bool stays_in_array(struct pmux_place place, struct pmux_value address, bool no_other)
{
	u64 stride = abs(address.stride), below = address.below, above = address.above;
	bool open = false;

	if (!pmux_place_is_data(place))
		return false;
	do {
		const struct pmux_type *type = place.type;
		u64 each = type->kind == PMUX_TYPE_ARRAY ? type->element->size : 0;

		if (each && !(stride % each))
			return below <= place.offset && (open || place.offset + above < type->size) &&
			       (!address.opaque || no_other || place.offset - below < each);
		if (each) {
			below %= each;
			above %= each;
		}
		open = type->is_open && pmux_place_member(place) == &type->members[type->nr_members - 1];
	} while (pmux_place_enter(&place));
	return false;
}

/*
 * Outside its object, a pointer to a struct may have reached the next element of an array, or the
 * struct around it, or data that follows it. Only its stride can show that it is the first.
 */
static bool wrap_into_object(struct pmux_place *place, u64 stride)
{
	s64 size = (s64)place->type->size;

	if (!size || place->type->is_open || stride % size)
		return false;
	if (place->offset >= (u64)size && place->type->nr_members && stride != (u64)size)
		return false;
	place->offset = ((s64)place->offset % size + size) % size;
	return true;
}

static enum pmux_access_kind settle(struct pmux_place *place, struct pmux_value address)
{
	bool is_pointer = address.kind == PMUX_VALUE_POINTER, no_other;
	u64 stride = abs(address.stride);
	struct pmux_place next = { place->type, place->offset + stride };

	if ((is_pointer && !address.alone && wrap_into_object(place, stride)) || !stride)
		return pmux_place_is_data(*place) ? PMUX_ACCESS_FIELD : PMUX_ACCESS_UNKNOWN;
	no_other = is_pointer && has_one_array(place->type, stride);
	if (stays_in_array(*place, address, no_other))
		return PMUX_ACCESS_FIELD;
	if (no_other && address.opaque && !address.below && !address.above &&
	    stays_in_array(next, address, false)) {
		*place = next;
		return PMUX_ACCESS_FIELD;
	}
	/* A choice between members, as in "less ? node->left : node->right". */
	if (!address.opaque && place->type->kind == PMUX_TYPE_STRUCT &&
	    place->offset < place->type->size && address.below <= place->offset &&
	    place->offset + address.above < place->type->size)
		return PMUX_ACCESS_TYPE;
	return PMUX_ACCESS_UNKNOWN;
}

struct pmux_access pmux_value_locate(const struct pmux_function *function, size_t at,
				     struct pmux_value address)
{
	struct pmux_access access = { .stride = abs(address.stride) };

	if (find_object(function, at, address, &access))
		access.kind = settle(&access.place, address);
	return access.kind ? access : (struct pmux_access){};
}

static bool same_pointer(struct pmux_value a, struct pmux_value b)
{
	return a.kind == PMUX_VALUE_POINTER && b.kind == PMUX_VALUE_POINTER &&
	       pmux_type_same(a.type, b.type);
}

/* What is loaded from a union and then used as an address must be one of its pointers. */
static struct pmux_value stored_at(struct pmux_type_reader *reader, struct pmux_place place,
				   unsigned int *budget)
{
	struct pmux_value found = {};

	place = pmux_place_innermost(place);
	if (!*budget)
		return PMUX_UNKNOWN_VALUE;
	--*budget;
	if (place.type->kind == PMUX_TYPE_POINTER && !place.offset)
		return pmux_value_pointer(pmux_type_target(reader, place.type), 0);
	if (place.type->kind == PMUX_TYPE_NUMBER && place.type->size > 1)
		return PMUX_SOME_NUMBER;
	if (place.type->kind != PMUX_TYPE_UNION)
		return PMUX_UNKNOWN_VALUE;
	pmux_array_for_each(member, place.type->members, place.type->nr_members) {
		struct pmux_place inner = { member->type, place.offset - member->offset };
		struct pmux_value value;

		if (inner.offset >= member->size || member->size < POINTER_BYTES)
			continue;
		value = stored_at(reader, inner, budget);
		if (found.kind == PMUX_VALUE_UNSET || found.kind == PMUX_VALUE_NUMBER)
			found = value;
		else if (value.kind != PMUX_VALUE_NUMBER && !same_pointer(found, value))
			return PMUX_UNKNOWN_VALUE;
	}
	return found.kind == PMUX_VALUE_UNSET ? PMUX_UNKNOWN_VALUE : found;
}

struct pmux_value pmux_value_stored_at(struct pmux_type_reader *reader, struct pmux_place place,
				       u64 size)
{
	unsigned int budget = SEARCH_BUDGET;

	return size < POINTER_BYTES ? PMUX_SOME_NUMBER : stored_at(reader, place, &budget);
}

struct pmux_value pmux_value_load(const struct pmux_function *function, size_t at,
				  struct pmux_value address, u64 size)
{
	struct pmux_access access;
	struct pmux_value low, high;

	if (size < POINTER_BYTES)
		return PMUX_SOME_NUMBER;
	/* A path that loads through a null pointer goes no further. */
	if (address.kind == PMUX_VALUE_UNSET || pmux_value_is_constant(address))
		return (struct pmux_value){};
	access = pmux_value_locate(function, at, address);
	if (access.kind == PMUX_ACCESS_FIELD)
		return pmux_value_stored_at(function->reader, access.place, size);
	if (access.kind != PMUX_ACCESS_TYPE || address.below + address.above != access.stride)
		return PMUX_UNKNOWN_VALUE;
	access.place.offset -= address.below;
	low = pmux_value_stored_at(function->reader, access.place, size);
	access.place.offset += access.stride;
	high = pmux_value_stored_at(function->reader, access.place, size);
	return same_pointer(low, high) ? low : PMUX_UNKNOWN_VALUE;
}

/* How much a pointer's type says. Programs reach anything through a pointer to bytes. */
enum detail { BYTES, SCALAR, UNION, STRUCT };

static enum detail detail_of(const struct pmux_type *type)
{
	while (type->kind == PMUX_TYPE_ARRAY)
		type = type->element;
	if (type->kind == PMUX_TYPE_STRUCT)
		return type->nr_members ? STRUCT : BYTES;
	return type->kind == PMUX_TYPE_UNION ? UNION : type->size > 1 ? SCALAR : BYTES;
}

static bool points_around(struct pmux_value outer, struct pmux_value inner)
{
	return pmux_place_starts((struct pmux_place){ outer.type, outer.offset - inner.offset },
				 inner.type);
}

struct pmux_value pmux_value_of_both_variables(struct pmux_value a, struct pmux_value b)
{
	if (a.kind == PMUX_VALUE_UNKNOWN || b.kind == PMUX_VALUE_NUMBER)
		return a;
	if (a.kind == PMUX_VALUE_NUMBER)
		return b;
	/* Of two elements of one array, the register's own is the likelier to be used. */
	if (same_pointer(a, b))
		return a.offset <= b.offset ? a : b;
	if (points_around(a, b) || points_around(b, a))
		return points_around(a, b) ? a : b;
	if (detail_of(a.type) != detail_of(b.type))
		return detail_of(a.type) > detail_of(b.type) ? a : b;
	return detail_of(a.type) == BYTES ? a : PMUX_UNKNOWN_VALUE;
}

struct pmux_value pmux_value_refine(const struct pmux_function *function, size_t at,
				    struct pmux_value value, struct pmux_value hint)
{
	struct pmux_access known;
	u64 size;

	if (hint.kind == PMUX_VALUE_NUMBER)
		return value.kind == PMUX_VALUE_UNKNOWN ? hint : value;
	if (pmux_value_is_constant(value) || pmux_value_equal(&value, &hint))
		return value;
	if (hint.kind != PMUX_VALUE_POINTER)
		return hint;
	/* A pointer that has stepped by whole objects, and still has its type, is in an array. */
	size = hint.type->size;
	if (same_pointer(value, hint) && size && !hint.type->is_open && !(abs(value.stride) % size) &&
	    !((s64)(value.offset - hint.offset) % (s64)size))
		return pmux_value_widen(hint, value, true);
	/* What was followed may be the object around the variable's, which says more. */
	known = pmux_value_locate(function, at, pmux_value_moved(value, -hint.offset));
	if (known.kind != PMUX_ACCESS_FIELD)
		return hint;
	if (pmux_place_starts(known.place, hint.type) ||
	    (detail_of(hint.type) < UNION && detail_of(known.place.type) > detail_of(hint.type)))
		return value;
	return hint;
}

static bool lies_in(struct pmux_place place, const struct pmux_type *type, u64 offset)
{
	return pmux_place_starts((struct pmux_place){ place.type, place.offset - offset }, type);
}

/* The outermost type, or base class, that both places are at the same offset in. */
static struct pmux_value common_type(struct pmux_place a, struct pmux_place b)
{
	do {
		if (lies_in(b, a.type, a.offset))
			return pmux_value_pointer(a.type, a.offset);
		pmux_array_for_each(base, a.type->bases, a.type->nr_bases)
			if (a.offset - base->offset < base->type->size && base->type->nr_members &&
			    lies_in(b, base->type, a.offset - base->offset))
				return pmux_value_pointer(base->type, a.offset - base->offset);
	} while (pmux_place_enter(&a));
	return PMUX_UNKNOWN_VALUE;
}

/* Is the innermost thing there a member of a struct, whose neighbours may have any type? */
static bool ends_in_member(struct pmux_place place)
{
	bool is_member = false;

	for (struct pmux_place outer = place; pmux_place_enter(&place); outer = place)
		is_member = outer.type->kind == PMUX_TYPE_STRUCT;
	return is_member;
}

static bool is_null(struct pmux_value value)
{
	return pmux_value_is_constant(value) && !value.offset;
}

struct pmux_value pmux_value_join(const struct pmux_function *function, size_t at,
				  struct pmux_value value, struct pmux_value other, bool looped)
{
	struct pmux_value joined;
	struct pmux_access a, b;

	if (other.kind == PMUX_VALUE_UNSET || value.kind == PMUX_VALUE_UNKNOWN ||
	    pmux_value_equal(&value, &other))
		return value;
	if (value.kind == PMUX_VALUE_UNSET)
		return other;
	if (value.kind == other.kind && (!value.type || pmux_type_same(value.type, other.type)))
		return pmux_value_widen(value, other, looped);
	if (is_null(value) || is_null(other))
		return is_null(value) ? other : value;
	a = pmux_value_locate(function, at, value);
	b = pmux_value_locate(function, at, other);
	if (a.kind != PMUX_ACCESS_FIELD || b.kind != PMUX_ACCESS_FIELD)
		return PMUX_UNKNOWN_VALUE;
	joined = common_type(a.place, b.place);
	if (joined.type && pmux_type_is_scalar(joined.type))
		joined.alone = value.alone || other.alone || ends_in_member(a.place) ||
			       ends_in_member(b.place);
	return joined;
}
