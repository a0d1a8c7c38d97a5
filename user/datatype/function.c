// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <dwarf.h>
#include <stdlib.h>

#include "datatype/function.h"
#include "symbols/dso.h"
#include "symbols/srcline.h"
#include "util/alloc.h"
#include "util/compare.h"

#define STEPS_MAX	(1 << 17)
#define HELPER_PREFIX	"__aarch64_"

/* The C library seldom has its DWARF installed. These are the bytes that its locks use on arm64. */
static const struct {
	const char *type, *functions[4];
	u64 size;
} locks[] = {
	{ "pthread_mutex_t", { "pthread_mutex_lock", "pthread_mutex_trylock", "pthread_mutex_unlock",
			       "pthread_mutex_timedlock" }, 40 },
	{ "pthread_rwlock_t", { "pthread_rwlock_rdlock", "pthread_rwlock_wrlock",
				"pthread_rwlock_unlock" }, 56 },
	{ "pthread_cond_t", { "pthread_cond_wait", "pthread_cond_timedwait", "pthread_cond_signal",
			      "pthread_cond_broadcast" }, 48 },
	{ "pthread_barrier_t", { "pthread_barrier_wait" }, 32 },
	{ "sem_t", { "sem_wait", "sem_trywait", "sem_post" }, 16 },
};

static const char *const never_return[] = {
	"abort", "exit", "assert_fail", "stack_chk_fail", "Unwind_Resume", "cxa_throw",
};

/* Leading underscores, a version and "@plt" make no difference. */
static bool is_called(const struct pmux_symbol *symbol, const char *name)
{
	const char *own = symbol->raw_name + strspn(symbol->raw_name, "_");

	return name && strcspn(own, "@") == strlen(name) && !strncmp(own, name, strlen(name));
}

static const struct pmux_symbol *symbol_at(struct pmux_dso *dso, u64 address)
{
	if (dso->kind == PMUX_DSO_MODULE)
		return NULL;
	return pmux_dso_function(dso, pmux_dso_offset(dso, address + dso->kernel_shift));
}

bool pmux_atomic_helper_access(struct pmux_dso *dso, u64 address, struct pmux_a64 *insn)
{
	const struct pmux_symbol *symbol = symbol_at(dso, address);
	const char *operation, *digits;
	unsigned long size;

	if (!symbol || symbol->start != address ||
	    strncmp(symbol->raw_name, HELPER_PREFIX, strlen(HELPER_PREFIX)) != 0)
		return false;
	operation = symbol->raw_name + strlen(HELPER_PREFIX);
	for (digits = operation; islower((u8)*digits); digits++)
		;
	size = strtoul(digits, NULL, 10);
	if (!size || size > 16)
		return false;
	/* The address follows the operand, or for compare-and-swap, both of them. */
	insn->rn = strncmp(operation, "cas", 3) ? 1 : size == 16 ? 4 : 2;
	insn->size = size;
	insn->count = 1;
	return true;
}

static void describe_call(struct pmux_function *function, struct pmux_step *step)
{
	struct pmux_dso *dso = function->reader->index.dso;
	const struct pmux_symbol *symbol = symbol_at(dso, step->insn.imm);
	bool returns = true;
	Dwarf_Die callee;

	if (!symbol || symbol->start - dso->kernel_shift != (u64)step->insn.imm ||
	    pmux_atomic_helper_access(dso, step->insn.imm, &step->insn))
		return;
	if (pmux_source_function(dso, step->insn.imm, &callee)) {
		step->returns = pmux_type_of_die(function->reader, &callee);
		returns = !dwarf_hasattr_integrate(&callee, DW_AT_noreturn);
	}
	for (size_t i = 0; i < ARRAY_SIZE(never_return); i++)
		returns &= !is_called(symbol, never_return[i]);
	if (!returns)
		step->insn.op = PMUX_A64_END;
}

/* As alloca() does, or code that aligns the stack. */
static bool resizes_frame(const struct pmux_a64 *insn)
{
	if (insn->op != PMUX_A64_ADD)
		return insn->clobbers & BIT_ULL(PMUX_REG_SP);
	return insn->rd == PMUX_REG_SP && (insn->rn != PMUX_REG_SP || insn->rm != PMUX_REG_ZERO);
}

static bool add_steps(struct pmux_function *function, u64 start, u64 end)
{
	struct pmux_dso *dso = function->reader->index.dso;
	u64 size = end - start;
	const u8 *code = pmux_dso_file_bytes(dso, start, &size);

	if (!code || size != end - start || function->nr_steps + size / 4 > STEPS_MAX)
		return false;
	for (u64 at = 0; at + 4 <= size; at += 4) {
		struct pmux_step *step = pmux_array_push(function->steps, function->nr_steps);
		u32 word;

		memcpy(&word, code + at, sizeof(word));
		step->address = start + at;
		step->insn = pmux_a64_decode(word, step->address);
		function->resizes_frame |= resizes_frame(&step->insn);
		if (step->insn.op == PMUX_A64_CALL)
			describe_call(function, step);
		/* A module's code is not relocated until it is loaded. */
		if (step->insn.op == PMUX_A64_ADDRESS && dso->kind == PMUX_DSO_MODULE)
			step->insn = (struct pmux_a64){ .clobbers = (u32)BIT_ULL(step->insn.rd) };
	}
	return true;
}

static int compare_steps(const void *left, const void *right)
{
	const struct pmux_step *a = left, *b = right;

	return pmux_compare(a->address, b->address);
}

/* A function that has a cold part lists the part with its entry first. */
static bool read_ranges(struct pmux_function *function)
{
	Dwarf_Addr base, start, end;
	ptrdiff_t next = 0;

	while ((next = dwarf_ranges(&function->die, next, &base, &start, &end)) > 0)
		if (start < end && !add_steps(function, start, end))
			return false;
	if (!function->nr_steps)
		return false;
	start = function->steps->address;
	qsort(function->steps, function->nr_steps, sizeof(*function->steps), compare_steps);
	function->entry = pmux_function_step(function, start);
	return true;
}

static bool read_lock_function(struct pmux_function *function, u64 address)
{
	const struct pmux_symbol *symbol = symbol_at(function->reader->index.dso, address);

	for (size_t i = 0; symbol && i < ARRAY_SIZE(locks); i++) {
		for (size_t j = 0; j < ARRAY_SIZE(locks[i].functions); j++) {
			if (!is_called(symbol, locks[i].functions[j]))
				continue;
			function->argument = pmux_value_pointer(
				pmux_type_new_lock(function->reader, locks[i].type, locks[i].size), 0);
			return add_steps(function, symbol->start, symbol->start + symbol->size) &&
			       function->nr_steps;
		}
	}
	return false;
}

bool pmux_function_read(struct pmux_function *function, struct pmux_type_reader *reader,
			u64 address)
{
	*function = (struct pmux_function){ .reader = reader };
	function->argument = PMUX_UNKNOWN_VALUE;
	function->sp = PMUX_UNKNOWN_VALUE;
	function->fp = PMUX_UNKNOWN_VALUE;
	pmux_hashmap_init(&function->stored, 1, 0);
	return pmux_source_function(reader->index.dso, address, &function->die) ?
	       read_ranges(function) : read_lock_function(function, address);
}

void pmux_function_free(struct pmux_function *function)
{
	pmux_array_for_each(step, function->steps, function->nr_steps)
		free(step->hints);
	free(function->steps);
	free(function->escapes);
	free(function->locals);
	pmux_hashmap_free(&function->stored);
}

size_t pmux_function_step(const struct pmux_function *function, u64 address)
{
	size_t low = 0, high = function->nr_steps;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (function->steps[middle].address < address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}
