// SPDX-License-Identifier: GPL-2.0-only
/* A small ELF file, whose tables and code give a row for each address. Each row is then applied. */
#include <elf.h>

#include "symbols/arm64.h"
#include "symbols/embed.h"
#include "unwind/unwind.h"

#define STACK_START	0x7000
#define MAX_BYTES	2048
#define MAX_STEPS	4

/* The file is the stack too. Every register points into it. */
static void unwind_from(struct pmux_dso *dso, u64 offset, const u8 *data, size_t size)
{
	bool x86 = data[offsetof(Elf64_Ehdr, e_machine)] == EM_X86_64;
	const struct pmux_cfi_row *row = pmux_dso_cfi_row(dso, offset);
	u64 registers[PMUX_CFI_REGISTERS];
	struct pmux_perf_event event = {
		.attr.sample_type = PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_STACK_USER,
		.attr.sample_regs_user = UINT64_MAX,
	};
	struct pmux_user_state user = { (u8 *)registers, data, size };
	struct pmux_unwinder unwinder;

	for (size_t i = 0; i < ARRAY_SIZE(registers); i++)
		registers[i] = STACK_START;
	pmux_dso_returns_by_link_register(dso, offset);
	pmux_unwind_start(&unwinder, pmux_arch_find(x86 ? "x86_64" : "aarch64"), &event, &user);
	for (int step = 0; step < MAX_STEPS; step++)
		if (!pmux_unwind_step(&unwinder, step % 2 ? NULL : row))
			break;
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct pmux_symbols *symbols;
	struct pmux_dso *dso;

	if (size < sizeof(Elf64_Ehdr) || size > MAX_BYTES)
		return -1;
	symbols = pmux_symbols_new(&(struct pmux_symbols_options){
		.symfs = "/nonexistent", .quiet = true });
	pmux_symbols_attach(symbols, PMUX_EMBEDDED_VDSO, data, size);
	dso = pmux_symbols_dso(symbols, &(struct pmux_mapped_file){ .path = "[vdso]" });
	/* A return address is looked up one byte early, so some offsets are not aligned. */
	for (u64 offset = 0; offset < size; offset += offset % 4 ? 1 : 3)
		unwind_from(dso, offset, data, size);
	pmux_symbols_free(symbols);
	return 0;
}
