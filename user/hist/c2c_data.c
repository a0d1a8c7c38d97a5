// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "hist/c2c_data.h"
#include "util/alloc.h"

#define OBJECTS_MAX	64

/* The objects that a line is known to hold. Each is given by its place at the line's first byte. */
struct objects {
	struct pmux_access at_start[OBJECTS_MAX];
	size_t count;
};

static bool is_sighting_of(const struct pmux_sighting *seen, const struct pmux_c2c_line *line,
			   const struct pmux_c2c_access *access)
{
	return seen->accesses.list == access->callers.list &&
	       seen->address == line->address + access->offset;
}

/*
 * An atomic helper may have touched any member that one of its callers passes. Where it touched
 * several places in a line, their distances may leave one way for the objects to lie.
 */
static void narrow_helpers(struct pmux_c2c_line *line)
{
	struct pmux_sighting seen[OBJECTS_MAX];
	size_t count = 0;

	pmux_array_for_each(access, line->accesses, line->nr_accesses) {
		size_t at = 0;

		while (at < count && !is_sighting_of(&seen[at], line, access))
			at++;
		if (access->callers.count && at == count && count < OBJECTS_MAX)
			seen[count++] = (struct pmux_sighting){ access->callers,
								line->address + access->offset };
	}
	pmux_array_for_each(each, seen, count) {
		struct pmux_access data = pmux_accesses_choose(*each, seen, count);

		pmux_array_for_each(access, line->accesses, line->nr_accesses)
			if (data.kind > access->data.kind && is_sighting_of(each, line, access))
				access->data = data;
	}
}

static void add_object(struct objects *objects, const struct pmux_c2c_access *access)
{
	struct pmux_access data = access->data;

	if (!pmux_access_is_placed(&data) || pmux_type_is_scalar(data.place.type))
		return;
	data.place.offset -= access->offset;
	pmux_array_for_each(other, objects->at_start, objects->count)
		if (other->place.offset == data.place.offset &&
		    pmux_type_same(other->place.type, data.place.type))
			return;
	if (objects->count < OBJECTS_MAX)
		objects->at_start[objects->count++] = data;
}

static bool is_around(const struct pmux_access *outer, const struct pmux_access *inner)
{
	return pmux_place_starts((struct pmux_place){ outer->place.type,
						      outer->place.offset - inner->place.offset },
				 inner->place.type);
}

/* The outermost object at @offset. Unknown if the memory has held different things. */
static struct pmux_access object_at(const struct objects *objects, unsigned int offset)
{
	struct pmux_access found = {};

	pmux_array_for_each(object, objects->at_start, objects->count) {
		struct pmux_access data = *object;

		data.place.offset += offset;
		if (data.place.offset >= data.place.type->size || (found.kind && is_around(&found, &data)))
			continue;
		if (found.kind && !is_around(&data, &found))
			return (struct pmux_access){};
		found = data;
	}
	return found;
}

static bool is_at_bit_field(struct pmux_place place)
{
	const struct pmux_member *member = pmux_place_member(place);

	return member && member->bits;
}

/* The lock that @place is in, or else the innermost thing there that has all its type's bytes. */
static struct pmux_place unit_of(struct pmux_place place)
{
	while (!place.type->is_lock && !is_at_bit_field(place) && pmux_place_enter(&place))
		;
	return place;
}

/*
 * Locks and atomic operations are done by library code, which knows nothing of the object around
 * them. Other accesses to the line may. Any other code could be using memory that was freed.
 */
static void borrow_object(const struct objects *objects, struct pmux_c2c_access *access)
{
	struct pmux_access object = object_at(objects, access->offset);

	if (!object.kind || !pmux_place_is_data(object.place) || access->data.is_global)
		return;
	if (access->data.kind == PMUX_ACCESS_FIELD ? is_around(&object, &access->data) :
	    access->data.kind == PMUX_ACCESS_TYPE ?
	    pmux_type_same(object.place.type, access->data.place.type) :
	    unit_of(object.place).type->is_lock || access->data.by_helper) {
		object.size = access->size;
		access->data = object;
	}
}

static void find_unit(struct pmux_c2c_access *access, unsigned int line_bytes)
{
	u64 before = 0, size = MAX(access->size, 1);

	if (access->data.kind == PMUX_ACCESS_FIELD) {
		struct pmux_place unit = unit_of(access->data.place);

		access->in_lock = unit.type->is_lock;
		/* All of a lock's bytes get one name. */
		if (access->in_lock) {
			access->data.place.offset -= unit.offset;
			access->data.size = 1;
		}
		if (unit.type->is_lock || pmux_type_is_scalar(unit.type)) {
			before = unit.offset;
			size = MAX(size, unit.type->size - MIN(before, unit.type->size));
		}
	}
	access->unit_start = access->offset - MIN(before, access->offset);
	access->unit_end = MIN(access->offset + size, line_bytes);
}

void pmux_c2c_name_data(struct pmux_c2c_line *line, unsigned int line_bytes)
{
	struct objects objects = {};

	narrow_helpers(line);
	pmux_array_for_each(access, line->accesses, line->nr_accesses)
		add_object(&objects, access);
	pmux_array_for_each(access, line->accesses, line->nr_accesses) {
		borrow_object(&objects, access);
		find_unit(access, line_bytes);
		/* A variable's symbol is a better name than its type. */
		if (access->data.kind < PMUX_ACCESS_TYPE || (access->variable && !access->data.variable))
			continue;
		free(access->variable);
		access->variable = pmux_access_describe(&access->data);
	}
}
