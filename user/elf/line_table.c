// SPDX-License-Identifier: GPL-2.0-only
#include <dwarf.h>
#include <stdlib.h>

#include "elf/line_table.h"
#include "util/alloc.h"
#include "util/compare.h"

#define LAST_OPCODE	255
#define NO_ROW		UINT64_MAX

struct line_machine {
	struct pmux_bytes program;
	struct pmux_bytes operand_counts;	/* of the standard opcodes, from 1 */
	u8 instruction_size, line_range, opcode_base;
	s8 line_base;
	bool open_ended;

	struct pmux_line_row now;	/* the registers; the address is @start */
	struct pmux_line_row last;	/* the row that is waiting for its end */
	bool live;			/* the linker has kept this sequence's code */
	size_t whole;			/* the rows of finished sequences */
	struct pmux_line_table table;
};

static bool read_header(struct line_machine *machine, struct pmux_bytes bytes)
{
	u64 length = pmux_take_u32(&bytes), version;
	bool is_64_bit = length == DWARF3_LENGTH_64_BIT;
	struct pmux_bytes header;

	machine->program = pmux_take(&bytes, is_64_bit ? pmux_take_u64(&bytes) : length, 1);
	version = pmux_take_number(&machine->program, 2);
	/* The sizes of an address and of a segment selector. */
	pmux_take(&machine->program, version >= 5 ? 2 : 0, 1);
	length = pmux_take_number(&machine->program, is_64_bit ? 8 : 4);
	header = pmux_take(&machine->program, length, 1);
	machine->instruction_size = pmux_take_number(&header, 1);
	/* The operations in a VLIW instruction, and whether a row is a statement. */
	pmux_take(&header, version >= 4 ? 2 : 1, 1);
	machine->line_base = (s8)pmux_take_number(&header, 1);
	machine->line_range = pmux_take_number(&header, 1);
	machine->opcode_base = pmux_take_number(&header, 1);
	machine->operand_counts = pmux_take(&header, machine->opcode_base - 1, 1);
	return !header.overrun && machine->line_range;
}

/* Of several rows at one address, the last one counts. */
static void add_row(struct line_machine *machine)
{
	machine->last.end = machine->now.start;
	if (machine->live && machine->last.start < machine->last.end)
		*pmux_array_push(machine->table.rows, machine->table.count) = machine->last;
	machine->last = machine->now;
}

static void start_sequence(struct line_machine *machine)
{
	machine->now = (struct pmux_line_row){ .file = 1, .line = 1 };
	machine->last.start = NO_ROW;
	machine->live = false;
	machine->whole = machine->table.count;
}

static void run_extended(struct line_machine *machine)
{
	u64 length = pmux_take_leb128(&machine->program, false);
	struct pmux_bytes operands = pmux_take(&machine->program, length, 1);
	u8 opcode = pmux_take_number(&operands, 1);

	if (opcode == DW_LNE_end_sequence) {
		if (machine->open_ended)
			machine->now.start = UINT64_MAX;
		add_row(machine);
		start_sequence(machine);
	} else if (opcode == DW_LNE_set_address) {
		machine->now.start = pmux_take_number(&operands, operands.size);
		/* Some linkers put dropped code at -1 or -2. */
		if (machine->last.start == NO_ROW)
			machine->live = machine->now.start && machine->now.start < UINT64_MAX - 1;
	}
}

static void advance(struct line_machine *machine, u64 instructions)
{
	machine->now.start += instructions * machine->instruction_size;
}

static void run_standard(struct line_machine *machine, u8 opcode)
{
	struct pmux_bytes *program = &machine->program;

	switch (opcode) {
	case DW_LNS_copy:
		add_row(machine);
		break;
	case DW_LNS_advance_pc:
		advance(machine, pmux_take_leb128(program, false));
		break;
	case DW_LNS_advance_line:
		machine->now.line += pmux_take_leb128(program, true);
		break;
	case DW_LNS_set_file:
		machine->now.file = pmux_take_leb128(program, false);
		break;
	case DW_LNS_const_add_pc:
		advance(machine, (LAST_OPCODE - machine->opcode_base) / machine->line_range);
		break;
	case DW_LNS_fixed_advance_pc:
		machine->now.start += pmux_take_number(program, 2);
		break;
	default:
		for (u8 i = 0; i < machine->operand_counts.data[opcode - 1]; i++)
			pmux_take_leb128(program, false);
	}
}

static void run_special(struct line_machine *machine, u8 number)
{
	advance(machine, number / machine->line_range);
	machine->now.line += machine->line_base + number % machine->line_range;
	add_row(machine);
}

static int compare_rows(const void *left, const void *right)
{
	const struct pmux_line_row *a = left, *b = right;

	return pmux_compare(a->start, b->start);
}

struct pmux_line_table pmux_line_table_read(struct pmux_bytes bytes, bool open_ended)
{
	struct line_machine machine = { .open_ended = open_ended };

	if (!read_header(&machine, bytes))
		return machine.table;
	start_sequence(&machine);
	while (machine.program.size) {
		u8 opcode = pmux_take_number(&machine.program, 1);

		if (opcode >= machine.opcode_base)
			run_special(&machine, opcode - machine.opcode_base);
		else if (opcode)
			run_standard(&machine, opcode);
		else
			run_extended(&machine);
	}
	machine.table.count = machine.whole;
	if (machine.whole)
		qsort(machine.table.rows, machine.whole, sizeof(*machine.table.rows), compare_rows);
	return machine.table;
}

const struct pmux_line_row *pmux_line_table_find(const struct pmux_line_table *table, u64 address)
{
	size_t low = 0, high = table->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (table->rows[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low && address < table->rows[low - 1].end ? &table->rows[low - 1] : NULL;
}
