// SPDX-License-Identifier: GPL-2.0-only
/* Source lines and inlined frames, from DWARF. Only the units that are asked about get read. */
#include <dwarf.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "elf/demangle.h"
#include "elf/line_table.h"
#include "symbols/dso.h"
#include "symbols/dwarf_file.h"
#include "symbols/generated.h"
#include "symbols/srcline.h"
#include "symbols/stripped.h"
#include "util/alloc.h"
#include "util/compare.h"

#define SCOPES_MAX		128
#define LAMBDA_STEPS_MAX	8

struct range {
	u64 start;
	u64 end;
	Dwarf_Die die;
	struct unit *unit;
};

struct ranges {
	struct range *items;
	size_t count;
};

struct unit {
	Dwarf_Die lines;	/* these two differ with split DWARF */
	Dwarf_Die tree;		/* through tree_of() */
	struct pmux_line_table table;
	struct ranges functions;
	bool has_table;
	bool open_ended;
	bool indexed;
	struct unit *next;
};

/* A string of ours, made once from one of libdw's. */
struct derived {
	const char *origin;
	char *text;
};

struct pmux_source_index {
	struct ranges code;	/* not from .debug_aranges, which clang leaves out */
	struct unit *units, *unvisited;
	void *strings;		/* a tsearch() tree of struct derived */
};

static void add_ranges(struct ranges *ranges, Dwarf_Die *die, struct unit *unit)
{
	struct range range = { .die = *die, .unit = unit };
	Dwarf_Addr base;
	ptrdiff_t next = 0;

	/* Code that the linker dropped is left at address 0. */
	while ((next = dwarf_ranges(die, next, &base, &range.start, &range.end)) > 0)
		if (range.start && range.start < range.end)
			*pmux_array_push(ranges->items, ranges->count) = range;
}

static int compare_starts(const void *left, const void *right)
{
	const struct range *a = left, *b = right;

	return pmux_compare(a->start, b->start);
}

static void sort_ranges(struct ranges *ranges)
{
	if (ranges->count)
		qsort(ranges->items, ranges->count, sizeof(*ranges->items), compare_starts);
}

static int compare_address(const void *key, const void *element)
{
	const struct range *range = element;
	const u64 *address = key;

	return *address < range->start ? -1 : *address >= range->end;
}

static struct range *find_range(const struct ranges *ranges, u64 address)
{
	if (!ranges->count)
		return NULL;
	return bsearch(&address, ranges->items, ranges->count, sizeof(*ranges->items),
		       compare_address);
}

/*
 * "perf inject --jit" writes a file for each function. Its one unit has nothing but a line table,
 * which stops where the last line begins.
 */
static bool is_only_lines(Dwarf_Die *unit)
{
	Dwarf_Die child;

	return !dwarf_hasattr(unit, DW_AT_name) && !dwarf_hasattr(unit, DW_AT_low_pc) &&
	       !dwarf_hasattr(unit, DW_AT_ranges) && dwarf_tag(unit) == DW_TAG_compile_unit &&
	       !dwarf_hasattr(unit, DW_AT_GNU_dwo_name) && dwarf_child(unit, &child);
}

void pmux_source_load_units(struct pmux_dso *dso)
{
	struct pmux_source_index *index = pmux_calloc(1, sizeof(*index));
	Dwarf_CU *at = NULL;
	Dwarf_Die die;
	int ret = 1;
	u8 type;

	dso->source = index;
	pmux_dso_load(dso, PMUX_PART_DWARF);
	while (dso->dwarf) {
		struct unit *unit;

		ret = dwarf_get_units(dso->dwarf, at, &at, NULL, &type, &die, NULL);
		if (ret)
			break;
		if (!type)
			pmux_dwarf_note_unreadable(dso, "unknown version of DWARF");
		if (type != DW_UT_compile && type != DW_UT_skeleton)
			continue;
		unit = pmux_calloc(1, sizeof(*unit));
		unit->lines = die;
		unit->next = index->units;
		index->units = unit;
		add_ranges(&index->code, &die, unit);
		unit->open_ended = is_only_lines(&die);
		if (unit->open_ended)
			*pmux_array_push(index->code.items, index->code.count) =
				(struct range){ 0, UINT64_MAX, die, unit };
	}
	if (ret < 0)
		pmux_dwarf_note_unreadable(dso, dwarf_errmsg(-1));
	index->unvisited = index->units;
	sort_ranges(&index->code);
}

static Dwarf_Die *tree_of(struct pmux_dso *dso, struct unit *unit)
{
	if (!unit->tree.addr)
		unit->tree = pmux_dwarf_unit_tree(dso, &unit->lines);
	return &unit->tree;
}

static void free_derived(void *node)
{
	free(((struct derived *)node)->text);
	free(node);
}

void pmux_source_free(struct pmux_dso *dso)
{
	struct pmux_source_index *index = dso->source;

	if (index) {
		for (struct unit *unit = index->units, *next; unit; unit = next) {
			next = unit->next;
			free(unit->functions.items);
			free(unit->table.rows);
			free(unit);
		}
		tdestroy(index->strings, free_derived);
		free(index->code.items);
		free(index);
	}
}

static int compare_origins(const void *left, const void *right)
{
	const struct derived *a = left, *b = right;

	return pmux_compare((uintptr_t)a->origin, (uintptr_t)b->origin);
}

/* The cache slot of the string made from @origin; it holds NULL the first time. */
static char **derived_from(struct pmux_dso *dso, const char *origin)
{
	struct derived key = { .origin = origin };
	struct derived **node = tsearch(&key, &dso->source->strings, compare_origins);

	if (*node == &key) {
		*node = pmux_calloc(1, sizeof(key));
		**node = key;
	}
	return &(*node)->text;
}

const char *pmux_die_string(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

u64 pmux_die_number(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word value;

	return dwarf_formudata(dwarf_attr(die, name, &attribute), &value) ? 0 : value;
}

static const char *numbered_file(Dwarf_Die *unit, u64 number)
{
	Dwarf_Files *files;

	return dwarf_getsrcfiles(unit, &files, NULL) ? NULL : dwarf_filesrc(files, number, NULL, NULL);
}

/* In a split unit, dwarf_decl_file() fails an assertion with some versions of elfutils. */
const char *pmux_die_file(Dwarf_Die *die)
{
	Dwarf_Attribute attribute;
	Dwarf_Word number;
	Dwarf_Die unit;

	if (dwarf_formudata(dwarf_attr_integrate(die, DW_AT_decl_file, &attribute), &number) ||
	    !dwarf_cu_die(attribute.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL))
		return NULL;
	return numbered_file(&unit, number);
}

static const char *whole_path(struct pmux_dso *dso, struct unit *unit, const char *file)
{
	const char *directory;
	char **path;

	if (!file || *file == '/')
		return file;
	path = derived_from(dso, file);
	if (*path)
		return *path;
	/* libdw has already put a relative directory in front. */
	directory = pmux_die_string(&unit->lines, DW_AT_comp_dir) ?: "";
	*path = *directory == '/' ? pmux_format("%s/%s", directory, file) : pmux_strdup(file);
	return *path;
}

static const char *file_name(struct pmux_dso *dso, struct unit *unit, Dwarf_Die *die, u64 number)
{
	return whole_path(dso, unit, numbered_file(die, number));
}

/*
 * GCC gives no mangled name to a static C++ function or to a lambda's. Where it is declared tells
 * it from its overloads. A lambda is declared with its class, which "this" points to.
 */
static const char *local_name(struct pmux_dso *dso, Dwarf_Die *die)
{
	const char *name = pmux_die_string(die, DW_AT_name), *file;
	Dwarf_Attribute attribute;
	Dwarf_Die declared;
	char **labelled;
	int line;

	if (!name || dwarf_hasattr_integrate(die, DW_AT_external) ||
	    !dwarf_formref_die(dwarf_attr(die, DW_AT_abstract_origin, &attribute), &declared))
		return name;
	labelled = derived_from(dso, declared.addr);
	if (*labelled)
		return *labelled;
	for (int steps = 0; dwarf_decl_line(&declared, &line); steps++)
		if (steps == LAMBDA_STEPS_MAX ||
		    !dwarf_formref_die(dwarf_attr_integrate(&declared, steps ? DW_AT_type :
							    DW_AT_object_pointer, &attribute),
				       &declared))
			return name;
	file = pmux_die_file(&declared);
	*labelled = pmux_format("%s [%s:%d]", name, basename(file ?: ""), line);
	return *labelled;
}

static const char *function_name(struct pmux_dso *dso, struct unit *unit, Dwarf_Die *die)
{
	const char *linkage = pmux_die_string(die, DW_AT_linkage_name) ?:
			      pmux_die_string(die, DW_AT_MIPS_linkage_name);
	char **name;

	if (!linkage && !strncmp(pmux_die_string(&unit->tree, DW_AT_producer) ?: "", "GNU C++", 7))
		return local_name(dso, die);
	if (!linkage || (strncmp(linkage, "_Z", 2) != 0 && strncmp(linkage, "_R", 2) != 0))
		return pmux_die_string(die, DW_AT_name);
	if (dso->symbols->options.no_demangle)
		return linkage;
	name = derived_from(dso, linkage);
	*name = *name ?: pmux_demangle(linkage);
	return *name;
}

static int index_function(Dwarf_Die *die, void *context)
{
	struct unit *unit = context;

	add_ranges(&unit->functions, die, unit);
	return DWARF_CB_OK;
}

static bool has_symbol(struct pmux_dso *dso, const struct range *range)
{
	u64 start = range->start + dso->kernel_shift;
	const struct pmux_symbol *symbol = pmux_dso_function(dso, pmux_dso_offset(dso, start));

	return symbol && symbol->start == start && symbol->size == range->end - range->start;
}

/*
 * The gold linker leaves a dropped function at its offset in its section, where it may overlap
 * live ones. Only those have symbols.
 */
static void remove_dropped(struct pmux_dso *dso, struct ranges *functions)
{
	size_t kept = 0;
	u64 covered = 0;

	for (size_t i = 0; i < functions->count; i++) {
		const struct range *range = &functions->items[i];
		bool overlaps = range->start < covered ||
				(i + 1 < functions->count && range[1].start < range->end);

		covered = MAX(covered, range->end);
		if (!overlaps || has_symbol(dso, range))
			functions->items[kept++] = *range;
	}
	functions->count = kept;
}

static bool enter_scope(Dwarf_Die *scope, u64 address)
{
	if (dwarf_child(scope, scope))
		return false;
	while (dwarf_haspc(scope, address) != 1)
		if (dwarf_siblingof(scope, scope))
			return false;
	return true;
}

static const struct range *find_function(struct pmux_dso *dso, struct unit *unit, u64 address)
{
	if (!unit->indexed) {
		dwarf_getfuncs(tree_of(dso, unit), index_function, unit, 0);
		sort_ranges(&unit->functions);
		remove_dropped(dso, &unit->functions);
		unit->indexed = true;
	}
	return find_range(&unit->functions, address);
}

bool pmux_source_function(struct pmux_dso *dso, u64 address, Dwarf_Die *function)
{
	const struct range *range = find_range(&dso->source->code, address);

	range = range ? find_function(dso, range->unit, address) : NULL;
	if (range)
		*function = range->die;
	return range;
}

/* The function at @address and those inlined there, outermost first. */
static size_t find_scopes(struct pmux_dso *dso, struct unit *unit, u64 address,
			  Dwarf_Die scopes[SCOPES_MAX])
{
	const struct range *function = find_function(dso, unit, address);
	size_t count = 0;
	Dwarf_Die scope;

	if (!function)
		return 0;
	scope = function->die;
	scopes[count++] = scope;
	while (count < SCOPES_MAX && enter_scope(&scope, address))
		if (dwarf_tag(&scope) == DW_TAG_inlined_subroutine)
			scopes[count++] = scope;
	return count;
}

static void describe_call(struct pmux_dso *dso, struct unit *unit, Dwarf_Die *inlined,
			  struct pmux_source_frame *frame)
{
	u64 file = pmux_die_number(inlined, DW_AT_call_file);

	*frame = (struct pmux_source_frame){
		.file = file_name(dso, unit, &unit->tree, file),
		.line = pmux_die_number(inlined, DW_AT_call_line),
	};
}

static const struct pmux_line_row *find_row(struct pmux_dso *dso, struct unit *unit, u64 address)
{
	Dwarf_Files *files;

	if (!unit->has_table && dwarf_hasattr(&unit->lines, DW_AT_stmt_list)) {
		if (dwarf_getsrcfiles(&unit->lines, &files, NULL))
			pmux_dwarf_note_unreadable(dso, dwarf_errmsg(-1));
		else
			unit->table = pmux_line_table_read(pmux_dwarf_lines(dso, &unit->lines),
							   unit->open_ended);
	}
	unit->has_table = true;
	return pmux_line_table_find(&unit->table, address);
}

static size_t find_frames(struct pmux_dso *dso, u64 address,
			  struct pmux_source_frame *frames, size_t most)
{
	const struct range *range = find_range(&dso->source->code, address);
	const struct pmux_line_row *row = range ? find_row(dso, range->unit, address) : NULL;
	Dwarf_Die scopes[SCOPES_MAX];
	size_t depth;

	if (!row)
		return 0;
	frames[0] = (struct pmux_source_frame){
		.file = file_name(dso, range->unit, &range->unit->lines, row->file),
		.line = row->line,
	};
	depth = most > 1 ? find_scopes(dso, range->unit, address, scopes) : 0;
	for (size_t i = 0; i < MIN(depth, most); i++) {
		if (i)
			describe_call(dso, range->unit, &scopes[depth - i], &frames[i]);
		frames[i].function = function_name(dso, range->unit, &scopes[depth - i - 1]);
	}
	return depth ? MIN(depth, most) : 1;
}

Dwarf_Die *pmux_source_next_unit(struct pmux_dso *dso)
{
	struct unit *unit = dso->source->unvisited;

	if (!unit)
		return NULL;
	dso->source->unvisited = unit->next;
	return tree_of(dso, unit);
}

size_t pmux_dso_source(struct pmux_dso *dso, u64 offset,
		       struct pmux_source_frame *frames, size_t most)
{
	size_t count = 0;
	u64 address;

	if (dso->generated)
		return most && pmux_generated_source(dso->generated, offset, frames);
	pmux_dso_load(dso, PMUX_PART_UNITS);
	if (!most || !dso->dwarf)
		return 0;
	pthread_mutex_lock(&dso->lock);
	if (pmux_dso_file_address(dso, offset, &address))
		count = find_frames(dso, address, frames, most);
	pthread_mutex_unlock(&dso->lock);
	return count;
}

char *pmux_dso_why_no_source(struct pmux_dso *dso)
{
	if (dso->dwarf_fault)
		return pmux_strdup(dso->dwarf_fault);
	if (dso->dwarf)
		return pmux_strdup("the debug information leaves this code out; build it with -g");
	if (pmux_dso_is_absolute(dso) || !dso->file)
		return pmux_strdup("no debug information is at hand");
	if (pmux_elf_section(dso->file->elf, ".symtab") &&
	    !pmux_elf_section(dso->file->elf, ".gnu_debuglink"))
		return pmux_strdup("build with -g, or install the debug file");
	return pmux_stripped_advice(dso);
}
