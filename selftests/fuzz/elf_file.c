// SPDX-License-Identifier: GPL-2.0-only
/* A program, through each of its tables of symbols, its unwind tables and its lines. */
#include <assert.h>
#include <stdlib.h>

#include "elf/elf_symbols.h"
#include "elf/frame_table.h"
#include "elf/line_table.h"
#include "elf/twins.h"
#include "util/alloc.h"

static void use_and_free(struct pmux_symtab *table)
{
	pmux_twins_link(table);
	pmux_array_for_each(symbol, table->symbols, table->count) {
		assert(symbol == table->symbols || symbol[-1].start < symbol->start);
		assert(pmux_symtab_find(table, symbol->start) == symbol || !symbol->size);
		if (!symbol->name)
			pmux_twins_name(symbol, true);
		assert(symbol->name);
	}
	pmux_symtab_free(table);
}

static void read_frames(Elf *elf)
{
	struct pmux_frame_table frames = pmux_eh_frame_read(elf);
	struct pmux_symtab table = {};

	pmux_frame_table_name_functions(&frames, "prog", &table);
	use_and_free(&table);
	free(frames.functions);
}

static void read_lines(Elf *elf)
{
	struct pmux_line_table table;

	table = pmux_line_table_read(pmux_elf_section_bytes(elf, ".debug_line"), false);
	pmux_array_for_each(row, table.rows, table.count)
		assert(pmux_line_table_find(&table, row->start)->start == row->start);
	free(table.rows);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	void *image = memcpy(pmux_calloc(size, 1), data, size);
	struct pmux_elf *file = pmux_elf_of_image(image, size);
	struct pmux_symtab functions = {}, table = {};

	if (file) {
		pmux_elf_read_symbols(file->elf, NULL, false, &functions);
		pmux_elf_read_plt(file, &functions, &table);
		use_and_free(&table);
		use_and_free(&functions);
		pmux_elf_read_symbols(file->elf, file->elf, true, &table);
		use_and_free(&table);
		read_frames(file->elf);
		read_lines(file->elf);
	}
	pmux_elf_close(file);
	free(image);
	return 0;
}
