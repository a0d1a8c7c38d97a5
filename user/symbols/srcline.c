// SPDX-License-Identifier: GPL-2.0-only
/* Source lines and inlined frames, from DWARF. Only the units that are asked about get read. */
#include <dwarf.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "symbols/demangle.h"
#include "symbols/dso.h"
#include "symbols/locate.h"
#include "symbols/srcline.h"
#include "util/alloc.h"
#include "util/compare.h"

#define SCOPES_MAX 128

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
	Dwarf_Die tree;
	struct ranges functions;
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

void pmux_source_load_dwarf(struct pmux_dso *dso)
{
	struct pmux_elf *file;
	Dwarf_Addr bias;

	pmux_dso_load(dso, PMUX_PART_FILE);
	if (dso->kind == PMUX_DSO_MODULE) {
		dso->dwarf = dwfl_module_getdwarf(dso->module, &bias);
		return;
	}
	file = pmux_dso_file_with(dso, ".debug_info");
	dso->dwarf = file ? dwarf_begin_elf(file->elf, DWARF_C_READ, NULL) : NULL;
	if (!dso->dwarf)
		return;
	dso->shared_debug_file = pmux_locate_shared_debug_file(dso, file);
	if (dso->shared_debug_file) {
		dso->shared_dwarf = dwarf_begin_elf(dso->shared_debug_file->elf,
						    DWARF_C_READ, NULL);
		dwarf_setalt(dso->dwarf, dso->shared_dwarf);
	}
}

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

void pmux_source_load_units(struct pmux_dso *dso)
{
	struct pmux_source_index *index = pmux_calloc(1, sizeof(*index));
	Dwarf_CU *at = NULL;
	Dwarf_Die die, split;
	u8 type;

	dso->source = index;
	pmux_dso_load(dso, PMUX_PART_DWARF);
	while (dso->dwarf && !dwarf_get_units(dso->dwarf, at, &at, NULL, &type, &die, &split)) {
		struct unit *unit;

		if (type != DW_UT_compile && type != DW_UT_skeleton)
			continue;
		unit = pmux_calloc(1, sizeof(*unit));
		unit->lines = die;
		unit->tree = split.addr ? split : die;
		unit->next = index->units;
		index->units = unit;
		add_ranges(&index->code, &die, unit);
	}
	index->unvisited = index->units;
	sort_ranges(&index->code);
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
			free(unit);
		}
		tdestroy(index->strings, free_derived);
		free(index->code.items);
		free(index);
	}
	if (!dso->module)
		dwarf_end(dso->dwarf);
	dwarf_end(dso->shared_dwarf);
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

static const char *function_name(struct pmux_dso *dso, Dwarf_Die *die)
{
	const char *linkage = pmux_die_string(die, DW_AT_linkage_name);
	char **name;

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

static bool enter_scope(Dwarf_Die *scope, u64 address)
{
	if (dwarf_child(scope, scope))
		return false;
	while (dwarf_haspc(scope, address) != 1)
		if (dwarf_siblingof(scope, scope))
			return false;
	return true;
}

/* The function at @address and those inlined there, outermost first. */
static size_t find_scopes(struct unit *unit, u64 address, Dwarf_Die scopes[SCOPES_MAX])
{
	const struct range *function;
	size_t count = 0;
	Dwarf_Die scope;

	if (!unit->indexed) {
		dwarf_getfuncs(&unit->tree, index_function, unit, 0);
		sort_ranges(&unit->functions);
		unit->indexed = true;
	}
	function = find_range(&unit->functions, address);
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
	Dwarf_Files *files;

	*frame = (struct pmux_source_frame){ .line = pmux_die_number(inlined, DW_AT_call_line) };
	if (!dwarf_getsrcfiles(&unit->tree, &files, NULL))
		frame->file = whole_path(dso, unit, dwarf_filesrc(files, file, NULL, NULL));
}

static size_t find_frames(struct pmux_dso *dso, u64 address,
			  struct pmux_source_frame *frames, size_t most)
{
	const struct range *range = find_range(&dso->source->code, address);
	Dwarf_Line *row = range ? dwarf_getsrc_die(&range->unit->lines, address) : NULL;
	Dwarf_Die scopes[SCOPES_MAX];
	size_t depth;
	int line;

	if (!row || dwarf_lineno(row, &line))
		return 0;
	frames[0] = (struct pmux_source_frame){
		.file = whole_path(dso, range->unit, dwarf_linesrc(row, NULL, NULL)),
		.line = line,
	};
	depth = most > 1 ? find_scopes(range->unit, address, scopes) : 0;
	for (size_t i = 0; i < MIN(depth, most); i++) {
		if (i)
			describe_call(dso, range->unit, &scopes[depth - i], &frames[i]);
		frames[i].function = function_name(dso, &scopes[depth - i - 1]);
	}
	return depth ? MIN(depth, most) : 1;
}

Dwarf_Die *pmux_source_next_unit(struct pmux_dso *dso)
{
	struct unit *unit = dso->source->unvisited;

	if (!unit)
		return NULL;
	dso->source->unvisited = unit->next;
	return &unit->tree;
}

size_t pmux_dso_source(struct pmux_dso *dso, u64 offset,
		       struct pmux_source_frame *frames, size_t most)
{
	size_t count = 0;
	u64 address;

	pmux_dso_load(dso, PMUX_PART_UNITS);
	if (!most || !dso->dwarf)
		return 0;
	pthread_mutex_lock(&dso->lock);
	if (pmux_dso_file_address(dso, offset, &address))
		count = find_frames(dso, address, frames, most);
	pthread_mutex_unlock(&dso->lock);
	return count;
}
