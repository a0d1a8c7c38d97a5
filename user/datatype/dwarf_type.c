// SPDX-License-Identifier: GPL-2.0-only
#include <dwarf.h>
#include <search.h>
#include <stdlib.h>

#include "datatype/dwarf_type.h"
#include "symbols/srcline.h"
#include "util/alloc.h"

/* These bound the work that damaged DWARF can cause. */
#define DEPTH_MAX		64
#define MEMBERS_MAX		65536
#define SIZE_MAX_BYTES		BIT_ULL(48)

#define POINTER_BYTES		8
/* Programs take types of any alignment from malloc(), which promises only this. */
#define MALLOC_ALIGNMENT	16
#define UNION_MEMBERS_NAMED	3

struct pmux_read_type {
	struct pmux_type type;
	/* What a pointer points to is read on demand, or one type would bring in all the others. */
	Dwarf_Die die;
	const struct pmux_type *target;
	bool has_target;
};

static const char *const lock_names[] = {
	"pthread_mutex_t", "pthread_rwlock_t", "pthread_cond_t", "pthread_barrier_t", "sem_t",
	"mtx_t", "cnd_t", "struct mutex", "struct rw_semaphore", "struct semaphore",
	"struct qspinlock", "struct qrwlock",
};

void pmux_type_reader_init(struct pmux_type_reader *reader, struct pmux_dso *dso, void **names)
{
	*reader = (struct pmux_type_reader){ .names = names };
	pmux_dwarf_index_init(&reader->index, dso);
	pmux_hashmap_init(&reader->types, 1, 2);
	pmux_hashmap_init(&reader->aliases, 2, 0);
}

void pmux_type_reader_free(struct pmux_type_reader *reader)
{
	for (size_t i = 0; i < reader->count; i++) {
		free(reader->all[i]->type.members);
		free(reader->all[i]->type.bases);
		free(reader->all[i]);
	}
	free(reader->all);
	pmux_hashmap_free(&reader->types);
	pmux_hashmap_free(&reader->aliases);
	pmux_dwarf_index_free(&reader->index);
}

/* The one copy of @text, which is from malloc() and is taken over. */
static const char *keep_name(void **names, char *text)
{
	char *const *node = tsearch(text, names, (__compar_fn_t)strcmp);

	if (!node || *node == text)
		return text;
	free(text);
	return *node;
}

/* Takes over @name. */
static struct pmux_read_type *new_type(struct pmux_type_reader *reader, enum pmux_type_kind kind,
				       char *name, u64 size)
{
	struct pmux_read_type *read = pmux_calloc(1, sizeof(*read));

	*pmux_array_push(reader->all, reader->count) = read;
	read->type = (struct pmux_type){
		.kind = kind,
		.name = keep_name(reader->names, name),
		.size = size < SIZE_MAX_BYTES ? size : 0,
		.layout = size,
		.alignment = 1,
	};
	if (pmux_type_is_scalar(&read->type) && size)
		read->type.alignment = MIN(size & -size, POINTER_BYTES);
	for (size_t i = 0; i < ARRAY_SIZE(lock_names); i++)
		read->type.is_lock |= !strcmp(read->type.name, lock_names[i]);
	return read;
}

const struct pmux_type *pmux_type_new_lock(struct pmux_type_reader *reader, const char *name,
					   u64 size)
{
	return &new_type(reader, PMUX_TYPE_UNION, pmux_strdup(name), size)->type;
}

static const char *keyword_of(int tag)
{
	switch (tag) {
	case DW_TAG_structure_type:
		return "struct";
	case DW_TAG_class_type:
		return "class";
	case DW_TAG_union_type:
		return "union";
	case DW_TAG_enumeration_type:
		return "enum";
	default:
		return NULL;
	}
}

/* Step past typedefs and qualifiers. @alias is the last typedef, if any. False for void. */
static bool peel(Dwarf_Die *die, Dwarf_Die *alias)
{
	*alias = (Dwarf_Die){};
	for (int depth = 0; depth < DEPTH_MAX; depth++) {
		int tag = dwarf_tag(die);

		if (tag == DW_TAG_typedef)
			*alias = *die;
		else if (tag != DW_TAG_const_type && tag != DW_TAG_volatile_type &&
			 tag != DW_TAG_restrict_type && tag != DW_TAG_atomic_type)
			break;
		if (!pmux_die_follow(die, DW_AT_type, die))
			return false;
	}
	/* With -fdebug-types-section, this is a stub for the type in a unit of its own. */
	pmux_die_follow(die, DW_AT_signature, die);
	return true;
}

/* A struct with no name goes by its typedef, or else by where it is defined. */
static char *name_of_tagged(struct pmux_type_reader *reader, Dwarf_Die *die, Dwarf_Die *alias)
{
	const char *keyword = keyword_of(dwarf_tag(die));
	char *qualified, *name;
	int line = 0;

	if (!dwarf_diename(die) && alias->addr)
		return pmux_dwarf_qualified_name(&reader->index, alias, dwarf_diename(alias) ?: "?");
	if (!dwarf_diename(die)) {
		dwarf_decl_line(die, &line);
		return pmux_format("%s (%s:%d)", keyword, basename(pmux_die_file(die) ?: "?"), line);
	}
	qualified = pmux_dwarf_qualified_name(&reader->index, die, dwarf_diename(die));
	name = pmux_format("%s %s", keyword, qualified);
	free(qualified);
	return name;
}

static bool is_pointer(int tag)
{
	return tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type ||
	       tag == DW_TAG_rvalue_reference_type;
}

/* Needs no layout, so it reads no other type. */
static char *name_of(struct pmux_type_reader *reader, Dwarf_Die *die, Dwarf_Die *alias, int depth)
{
	Dwarf_Die target, target_alias;
	int tag = dwarf_tag(die);
	char *inner, *name;

	if (keyword_of(tag))
		return name_of_tagged(reader, die, alias);
	if (tag == DW_TAG_subroutine_type)
		return pmux_strdup("function");
	if (!is_pointer(tag) && tag != DW_TAG_array_type)
		return pmux_strdup(dwarf_diename(die) ?: "?");
	if (depth == DEPTH_MAX || !pmux_die_follow(die, DW_AT_type, &target) ||
	    !peel(&target, &target_alias))
		return pmux_strdup("void *");
	inner = name_of(reader, &target, &target_alias, depth + 1);
	name = pmux_format("%s%s", inner,
			   !is_pointer(tag) ? "[]" : is_pointer(dwarf_tag(&target)) ? "*" : " *");
	free(inner);
	return name;
}

/* A class's pointer to its virtual functions, whose declared type is only a placeholder. */
static const struct pmux_type *new_vtable_pointer(struct pmux_type_reader *reader)
{
	struct pmux_read_type *pointer = new_type(reader, PMUX_TYPE_POINTER, pmux_strdup("[vtable] *"),
						  POINTER_BYTES);
	struct pmux_read_type *entry = new_type(reader, PMUX_TYPE_POINTER, pmux_strdup("[vtable]"),
						POINTER_BYTES);

	pointer->target = &entry->type;
	pointer->has_target = true;
	entry->has_target = true;
	return &pointer->type;
}

/* 0 if it is not stated, or is known only as the program runs. */
static u64 length_of(Dwarf_Die *range)
{
	Dwarf_Attribute bound;
	Dwarf_Word last;

	if (dwarf_formudata(dwarf_attr(range, DW_AT_upper_bound, &bound), &last))
		return pmux_die_number(range, DW_AT_count);
	return last + 1;
}

/* The array whose dimensions are @range and those after it. */
static const struct pmux_type *array_of(struct pmux_type_reader *reader,
					const struct pmux_type *element, Dwarf_Die *range, int depth)
{
	u64 length = length_of(range), size;
	const char *dimensions;
	struct pmux_type *array;
	Dwarf_Die next;
	char *name;

	if (depth < DEPTH_MAX && !dwarf_siblingof(range, &next))
		element = array_of(reader, element, &next, depth + 1);
	dimensions = strchr(element->name, '\0');
	for (const struct pmux_type *inner = element; inner->element; inner = inner->element)
		dimensions = element->name + strlen(inner->element->name);
	name = pmux_format("%.*s[%.0" PRIu64 "]%s", (int)(dimensions - element->name), element->name,
			   length, dimensions);
	if (__builtin_mul_overflow(length, element->size, &size))
		size = 0;
	array = &new_type(reader, PMUX_TYPE_ARRAY, name, size)->type;
	array->element = element;
	array->alignment = element->alignment;
	return array;
}

static const struct pmux_type *read_array(struct pmux_type_reader *reader, Dwarf_Die *die)
{
	const struct pmux_type *element = pmux_type_of_die(reader, die);
	Dwarf_Die range;

	return element && !dwarf_child(die, &range) ? array_of(reader, element, &range, 0) : NULL;
}

/* False if the place is worked out as the program runs, as that of a virtual base is. */
static bool place_member(Dwarf_Die *die, struct pmux_member *member)
{
	Dwarf_Attribute location;
	Dwarf_Word offset = 0;
	Dwarf_Op *op;
	size_t count;
	u64 first_bit;

	if (dwarf_attr(die, DW_AT_data_member_location, &location) &&
	    dwarf_formudata(&location, &offset)) {
		if (dwarf_getlocation(&location, &op, &count) || count != 1 ||
		    op->atom != DW_OP_plus_uconst)
			return false;
		offset = op->number;
	}
	member->bits = pmux_die_number(die, DW_AT_bit_size);
	first_bit = 8 * offset + pmux_die_number(die, DW_AT_data_bit_offset);
	/* The older form counts from the most significant bit of a unit of storage. */
	if (dwarf_hasattr(die, DW_AT_bit_offset))
		first_bit += 8 * (pmux_die_number(die, DW_AT_byte_size) ?: member->type->size) -
			     pmux_die_number(die, DW_AT_bit_offset) - member->bits;
	member->offset = first_bit / 8;
	member->size = member->bits ? howmany(first_bit % 8 + member->bits, 8) : member->type->size;
	return member->offset < SIZE_MAX_BYTES;
}

static void append_moved(struct pmux_member **to, size_t *count, const struct pmux_member *members,
			 size_t nr_members, u64 distance)
{
	for (size_t i = 0; i < nr_members && *count < MEMBERS_MAX; i++) {
		struct pmux_member *copy = pmux_array_push(*to, *count);

		*copy = members[i];
		copy->offset += distance;
	}
}

/* "(small|large)": any of its members may be the one in use. */
static char *name_of_anonymous_union(const struct pmux_type *type)
{
	struct pmux_buffer name = {};

	pmux_buffer_putc(&name, '(');
	for (size_t i = 0; i < MIN(type->nr_members, UNION_MEMBERS_NAMED + 1); i++) {
		pmux_buffer_puts(&name, i ? "|" : "");
		pmux_buffer_puts(&name, i < UNION_MEMBERS_NAMED ? type->members[i].name : "...");
	}
	pmux_buffer_add(&name, ")", sizeof(")"));
	return name.data;
}

static void add_member(struct pmux_type_reader *reader, struct pmux_type *type, Dwarf_Die *die)
{
	const char *name = dwarf_diename(die);
	struct pmux_member member = { .name = name };
	const struct pmux_type *inner;

	inner = name && !strncmp(name, "_vptr", strlen("_vptr")) ? new_vtable_pointer(reader) :
		pmux_type_of_die(reader, die);
	member.type = inner;
	if (!inner || !place_member(die, &member)) {
		type->is_partial = true;
		return;
	}
	type->alignment = MAX(type->alignment, inner->alignment);
	type->is_partial |= inner->is_partial;
	/* An empty class takes no room of its own. */
	if (inner->kind == PMUX_TYPE_STRUCT && (!name || !inner->nr_members)) {
		append_moved(&type->members, &type->nr_members, inner->members, inner->nr_members,
			     member.offset);
		append_moved(&type->bases, &type->nr_bases, inner->bases, inner->nr_bases, member.offset);
		append_moved(&type->bases, &type->nr_bases, &member, 1, 0);
		return;
	}
	if (!name && inner->kind == PMUX_TYPE_UNION)
		member.name = keep_name(reader->names, name_of_anonymous_union(inner));
	if (member.name)
		append_moved(&type->members, &type->nr_members, &member, 1, 0);
}

/* An insertion sort, since bit fields that share a byte must keep their order. */
static void sort_members(struct pmux_type *type)
{
	for (size_t i = 1; i < type->nr_members; i++) {
		struct pmux_member member = type->members[i];
		size_t at = i;

		for (; at && type->members[at - 1].offset > member.offset; at--)
			type->members[at] = type->members[at - 1];
		type->members[at] = member;
	}
}

/* DWARF does not say that a struct is packed, but its members' places may show it. */
static u64 alignment_of(const struct pmux_type *type, Dwarf_Die *die)
{
	u64 stated = pmux_die_number(die, DW_AT_alignment);

	pmux_array_for_each(member, type->members, type->nr_members)
		if (!member->bits && member->offset % member->type->alignment)
			return 1;
	if (type->size % type->alignment)
		return 1;
	return stated && powerof2(stated) ? MIN(stated, MALLOC_ALIGNMENT) : type->alignment;
}

/* Before C99, an array of no fixed length was declared with one element. */
static bool ends_openly(const struct pmux_type *type)
{
	const struct pmux_type *last = type->nr_members ? type->members[type->nr_members - 1].type : NULL;

	return last && last->kind == PMUX_TYPE_ARRAY &&
	       (!last->size || (last->size == last->element->size && type->nr_members > 1));
}

static const struct pmux_type *read_record(struct pmux_type_reader *reader, Dwarf_Die *die,
					   Dwarf_Die *alias)
{
	bool is_union = dwarf_tag(die) == DW_TAG_union_type;
	struct pmux_type *type = &new_type(reader, is_union ? PMUX_TYPE_UNION : PMUX_TYPE_STRUCT,
					   name_of_tagged(reader, die, alias),
					   pmux_die_number(die, DW_AT_byte_size))->type;
	Dwarf_Die child;

	pmux_die_for_each_child(&child, die)
		if (dwarf_tag(&child) == DW_TAG_inheritance ||
		    (dwarf_tag(&child) == DW_TAG_member && !dwarf_hasattr(&child, DW_AT_declaration)))
			add_member(reader, type, &child);
		else if (dwarf_tag(&child) == DW_TAG_variant_part)
			type->is_partial = true;
	sort_members(type);
	pmux_array_for_each(member, type->members, type->nr_members)
		type->layout = pmux_hash_text(pmux_hash_word(type->layout, member->offset), member->name);
	type->alignment = alignment_of(type, die);
	type->is_open = !is_union && ends_openly(type);
	return type;
}

/* libstdc++ keeps the value of a map, set or list in a class of bytes, made for that one type. */
static const struct pmux_type *type_in_buffer(struct pmux_type_reader *reader, Dwarf_Die *die)
{
	const char *name = dwarf_diename(die) ?: "";
	const struct pmux_type *type = NULL;
	Dwarf_Die child;

	if (strncmp(name, "__aligned_membuf<", strlen("__aligned_membuf<")) != 0 &&
	    strncmp(name, "__aligned_buffer<", strlen("__aligned_buffer<")) != 0)
		return NULL;
	pmux_die_for_each_child(&child, die)
		if (dwarf_tag(&child) == DW_TAG_template_type_parameter)
			type = pmux_type_of_die(reader, &child);
	return type && type->size == pmux_die_number(die, DW_AT_byte_size) ? type : NULL;
}

static const struct pmux_type *read_type(struct pmux_type_reader *reader, Dwarf_Die *die,
					 Dwarf_Die *alias)
{
	u64 size = pmux_die_number(die, DW_AT_byte_size);
	struct pmux_read_type *read;
	int tag = dwarf_tag(die);

	if (tag == DW_TAG_array_type)
		return read_array(reader, die);
	if (tag == DW_TAG_base_type || tag == DW_TAG_enumeration_type)
		return !size || size >= SIZE_MAX_BYTES ? NULL :
		       &new_type(reader, PMUX_TYPE_NUMBER, name_of(reader, die, alias, 0), size)->type;
	if (keyword_of(tag))
		return type_in_buffer(reader, die) ?: read_record(reader, die, alias);
	if (tag != DW_TAG_subroutine_type && !is_pointer(tag))
		return NULL;
	read = new_type(reader, is_pointer(tag) ? PMUX_TYPE_POINTER : PMUX_TYPE_FUNCTION,
			name_of(reader, die, alias, 0), is_pointer(tag) ? POINTER_BYTES : 0);
	read->die = *die;
	return &read->type;
}

static const struct pmux_type *find_type(struct pmux_type_reader *reader, Dwarf_Die *die,
					 Dwarf_Die *alias)
{
	bool named_by_alias = alias->addr && keyword_of(dwarf_tag(die)) && !dwarf_diename(die);
	u64 key = pmux_word_of(named_by_alias ? alias->addr : die->addr);
	u64 *known = pmux_hashmap_at(&reader->types, &key);
	const struct pmux_type *type = NULL;

	/* A type that contains itself is met again while it is still NULL. */
	if (known[0] || reader->depth == DEPTH_MAX)
		return pmux_pointer_of(known[1]);
	known[0] = true;
	reader->depth++;
	if (!dwarf_hasattr(die, DW_AT_declaration))
		type = read_type(reader, die, alias);
	else if (pmux_dwarf_find_definition(&reader->index, die))
		type = find_type(reader, die, alias);
	reader->depth--;
	pmux_hashmap_find(&reader->types, &key)[1] = pmux_word_of(type);
	return type;
}

const struct pmux_type *pmux_type_of_die(struct pmux_type_reader *reader, Dwarf_Die *owner)
{
	const struct pmux_type *type;
	Dwarf_Die die, alias;

	if (!pmux_die_follow(owner, DW_AT_type, &die) || !peel(&die, &alias))
		return NULL;
	type = find_type(reader, &die, &alias);
	if (type && type->nr_members && alias.addr && dwarf_diename(&alias))
		pmux_hashmap_at(&reader->aliases, (u64[]){ pmux_word_of(type->name),
							   pmux_word_of(dwarf_diename(&alias)) });
	return type;
}

const struct pmux_type *pmux_type_target(struct pmux_type_reader *reader,
					 const struct pmux_type *type)
{
	struct pmux_read_type *read = (struct pmux_read_type *)type;

	if (!read->has_target)
		read->target = pmux_type_of_die(reader, &read->die);
	read->has_target = true;
	return read->target;
}

const struct pmux_type *pmux_type_of_global(struct pmux_type_reader *reader, u64 address)
{
	Dwarf_Die die;

	return pmux_dwarf_find_variable(&reader->index, address, &die) ?
	       pmux_type_of_die(reader, &die) : NULL;
}
