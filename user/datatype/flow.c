// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "datatype/execute.h"
#include "datatype/flow.h"
#include "datatype/locate.h"
#include "symbols/cfi.h"
#include "symbols/dso.h"
#include "util/alloc.h"

#define SWEEPS_MAX		200
#define CASES_MAX		4096
/* A switch checks its range and loads from its table within so many steps of its branch. */
#define SWITCH_STEPS		24
/* A callee may write so far past an address that it was given. */
#define TEMPORARY_BYTES_MAX	64

struct mark {
	struct pmux_value *entry;	/* what is known where a block starts; NULL until it is reached */
	bool starts_block, reached, stale;
};

/* The latest load from an array in the file, which may be a switch's table. */
struct table {
	u64 address;
	size_t at;
	u8 entry_bytes;
};

struct flow {
	struct pmux_function *function;
	struct mark *marks;		/* one for each step */
	bool changed;
	struct table table;
	struct pmux_machine_state state;
	/* Set for the last sweep, when nothing changes any more. */
	void (*visit)(struct flow *flow, size_t at);
	struct pmux_access *accesses;
};

static size_t width_of(const struct flow *flow)
{
	return PMUX_REGS + flow->state.nr_slots;
}

static bool find_step(const struct flow *flow, u64 address, size_t *at)
{
	*at = pmux_function_step(flow->function, address);
	return *at < flow->function->nr_steps && flow->function->steps[*at].address == address;
}

static void make_stale(struct flow *flow, size_t at)
{
	flow->marks[at].stale = true;
	flow->changed = true;
}

/* A switch's case may turn out to start within a block, whose first half must then flow into it. */
static void start_block(struct flow *flow, size_t at)
{
	size_t first = at;

	while (flow->marks[at].reached && !flow->marks[first].entry)
		first--;
	if (first != at)
		make_stale(flow, first);
	flow->marks[at].starts_block = true;
}

/* Take the present state from step @from to step @to. */
static void flow_into(struct flow *flow, size_t from, size_t to)
{
	struct mark *mark = &flow->marks[to];

	if (flow->visit)
		return;
	if (!mark->entry) {
		start_block(flow, to);
		mark->entry = pmux_calloc(width_of(flow), sizeof(*mark->entry));
		make_stale(flow, to);
	}
	for (size_t i = 0; i < width_of(flow); i++) {
		struct pmux_value joined;

		if (pmux_value_equal(&mark->entry[i], &flow->state.values[i]))
			continue;
		joined = pmux_value_join(flow->function, to, mark->entry[i], flow->state.values[i],
					 to <= from);
		if (!pmux_value_equal(&joined, &mark->entry[i]))
			make_stale(flow, to);
		mark->entry[i] = joined;
	}
}

static void note_table(struct flow *flow, size_t at)
{
	const struct pmux_a64 *insn = &flow->function->steps[at].insn;
	const struct pmux_value *base = &flow->state.values[insn->rn];

	if (insn->rm != PMUX_REG_ZERO && base->kind == PMUX_VALUE_FILE && insn->size <= sizeof(u32))
		flow->table = (struct table){ base->offset, at, insn->size };
}

/* The nearest instruction of a kind before step @at. If @rd is a register, one that writes it. */
static const struct pmux_a64 *look_back(const struct flow *flow, size_t at, enum pmux_insn_op op,
					unsigned int rd)
{
	for (size_t back = 1; back <= at && back < SWITCH_STEPS; back++) {
		const struct pmux_a64 *insn = &flow->function->steps[at - back].insn;

		if (insn->op == op && insn->rd == rd)
			return insn;
	}
	return NULL;
}

/* A switch branches to a label, plus a multiple of an entry in its table. */
static void flow_into_cases(struct flow *flow, size_t at)
{
	const struct pmux_a64 *branch = &flow->function->steps[at].insn;
	const struct pmux_a64 *check = look_back(flow, at, PMUX_A64_COMPARE, PMUX_REG_ZERO);
	const struct pmux_a64 *sum = look_back(flow, at, PMUX_A64_ADD, branch->rn);
	struct pmux_value label = flow->state.values[branch->rn];
	u64 each = flow->table.entry_bytes, size = each * (check ? (u64)check->imm + 1 : CASES_MAX);
	const u8 *table;
	size_t to;

	if (!sum || !each || at - flow->table.at >= SWITCH_STEPS || label.kind != PMUX_VALUE_FILE)
		return;
	table = pmux_dso_file_bytes(flow->function->reader->index.dso, flow->table.address, &size);
	for (u64 i = 0; table && i < MIN(size / each, CASES_MAX); i++) {
		u64 entry = 0, sign = sum->extends_sign || each == sizeof(u32) ? BIT_ULL(8 * each - 1) : 0;

		memcpy(&entry, table + i * each, each);
		if (!find_step(flow, label.offset + ((entry ^ sign) - sign) * label.stride, &to))
			return;
		flow_into(flow, at, to);
		if (flow->visit && flow->accesses &&
		    flow->function->steps[flow->table.at].insn.rt[0] == sum->rm)
			flow->accesses[flow->table.at].kind = PMUX_ACCESS_JUMP_TABLE;
	}
}

/* Where paths disagree on the stack pointer, or none is known, the unwind tables know it. */
static void recover_frame(struct flow *flow, size_t at)
{
	struct pmux_dso *dso = flow->function->reader->index.dso;
	u64 offset = pmux_dso_offset(dso, flow->function->steps[at].address + dso->kernel_shift);
	const struct pmux_cfi_row *row = pmux_dso_cfi_row(dso, offset);

	flow->state.values[PMUX_REG_SP] = PMUX_UNKNOWN_VALUE;
	if (!row || row->cfa.kind != PMUX_CFI_REGISTER || row->cfa.base > PMUX_REG_SP)
		return;
	if (!flow->function->resizes_frame)
		flow->state.values[PMUX_REG_SP] = flow->function->sp;
	flow->state.values[row->cfa.base] = pmux_value_exact(PMUX_VALUE_FRAME, -row->cfa.offset);
}

/* False if the next step cannot follow this one. */
static bool run_step(struct flow *flow, size_t at)
{
	const struct pmux_a64 *insn = &flow->function->steps[at].insn;
	size_t to;

	flow->marks[at].reached = true;
	pmux_state_apply_hints(&flow->state, at);
	if (flow->visit)
		flow->visit(flow, at);
	if (insn->op == PMUX_A64_ACCESS)
		note_table(flow, at);
	pmux_state_execute(&flow->state, at);
	if (insn->op == PMUX_A64_BRANCH_TO_REGISTER)
		flow_into_cases(flow, at);
	else if ((insn->op == PMUX_A64_BRANCH || insn->op == PMUX_A64_BRANCH_IF) &&
		 find_step(flow, insn->imm, &to))
		flow_into(flow, at, to);
	return insn->op != PMUX_A64_BRANCH && insn->op != PMUX_A64_BRANCH_TO_REGISTER &&
	       insn->op != PMUX_A64_END;
}

static void run_block(struct flow *flow, size_t at)
{
	const struct pmux_value *sp = &flow->state.values[PMUX_REG_SP];
	const struct pmux_step *steps = flow->function->steps;

	flow->marks[at].stale = false;
	memcpy(flow->state.values, flow->marks[at].entry, width_of(flow) * sizeof(*sp));
	if (sp->kind != PMUX_VALUE_FRAME || sp->stride)
		recover_frame(flow, at);
	for (; run_step(flow, at) && at + 1 < flow->function->nr_steps &&
	       steps[at + 1].address == steps[at].address + sizeof(u32); at++) {
		if (flow->marks[at + 1].starts_block) {
			flow_into(flow, at, at + 1);
			return;
		}
	}
}

static void forget_all(struct flow *flow)
{
	for (size_t i = 0; i < width_of(flow); i++)
		flow->state.values[i] = PMUX_UNKNOWN_VALUE;
	flow->state.values[PMUX_REG_ZERO] = pmux_value_exact(PMUX_VALUE_NUMBER, 0);
}

/* Exceptions and computed gotos lead to code that no branch does. Padding is not such code. */
static void enter_if_unreached(struct flow *flow, size_t at)
{
	const struct pmux_a64 *insn = &flow->function->steps[at].insn;

	if (flow->marks[at].reached || flow->marks[at].entry ||
	    (insn->op == PMUX_A64_NOTHING && !insn->clobbers))
		return;
	forget_all(flow);
	flow->state.values[PMUX_ARM64_FP] = flow->function->fp;
	flow_into(flow, at, at);
}

/* False if it does not come to rest. */
static bool sweep(struct flow *flow, bool enter_unreached)
{
	for (int sweeps = 0; sweeps < SWEEPS_MAX; sweeps++) {
		flow->changed = false;
		for (size_t at = 0; at < flow->function->nr_steps; at++) {
			if (enter_unreached)
				enter_if_unreached(flow, at);
			if (flow->marks[at].stale)
				run_block(flow, at);
		}
		if (!flow->changed)
			return true;
	}
	return false;
}

static void follow(struct flow *flow, void (*visit)(struct flow *flow, size_t at))
{
	struct pmux_function *function = flow->function;
	size_t to;

	flow->state.function = function;
	flow->marks = pmux_calloc(function->nr_steps, sizeof(*flow->marks));
	pmux_array_for_each(step, function->steps, function->nr_steps)
		if ((step->insn.op == PMUX_A64_BRANCH || step->insn.op == PMUX_A64_BRANCH_IF) &&
		    find_step(flow, step->insn.imm, &to))
			flow->marks[to].starts_block = true;
	forget_all(flow);
	flow->state.values[0] = function->argument;
	flow->state.values[PMUX_REG_SP] = pmux_value_exact(PMUX_VALUE_FRAME, 0);
	flow_into(flow, 0, function->entry);
	if (sweep(flow, false) && sweep(flow, true))
		flow->visit = visit;
	for (size_t at = 0; at < function->nr_steps; at++) {
		if (flow->visit && flow->marks[at].entry)
			run_block(flow, at);
		free(flow->marks[at].entry);
	}
	free(flow->marks);
}

static bool is_in_frame(struct pmux_value value)
{
	return value.kind == PMUX_VALUE_FRAME && !value.stride;
}

static void visit_frame(struct flow *flow, size_t at)
{
	struct pmux_function *function = flow->function;
	const struct pmux_a64 *insn = &function->steps[at].insn;
	struct pmux_value sp = flow->state.values[PMUX_REG_SP];
	struct pmux_value base = pmux_value_moved(flow->state.values[insn->rn], insn->imm);

	if (is_in_frame(sp) && (!is_in_frame(function->sp) || (s64)sp.offset < (s64)function->sp.offset))
		function->sp = sp;
	if (!is_in_frame(base) || insn->rm != PMUX_REG_ZERO)
		return;
	if (insn->op == PMUX_A64_ADD && insn->rd == PMUX_ARM64_FP && insn->rn == PMUX_REG_SP &&
	    !is_in_frame(function->fp))
		function->fp = base;
	else if (insn->op == PMUX_A64_ADD && insn->rd != PMUX_REG_SP)
		*pmux_array_push(function->escapes, function->nr_escapes) = base.offset;
	if (insn->op == PMUX_A64_ACCESS && insn->stores && !insn->vector &&
	    insn->size == insn->count * PMUX_SLOT_BYTES)
		for (u64 i = 0; i < insn->count; i++)
			pmux_hashmap_at(&function->stored, (u64[]){ base.offset + i * PMUX_SLOT_BYTES });
}

void pmux_flow_find_frame(struct pmux_function *function)
{
	struct flow flow = { .function = function };

	follow(&flow, visit_frame);
}

static void visit_access(struct flow *flow, size_t at)
{
	if (flow->function->steps[at].insn.size)
		flow->accesses[at] = pmux_state_access(&flow->state, at);
}

void pmux_flow_find_accesses(struct pmux_function *function, struct pmux_access *accesses)
{
	struct flow flow = { .function = function, .accesses = accesses };

	for (size_t i = 0; i < function->stored.count && flow.state.nr_slots < PMUX_SLOTS_MAX; i++) {
		u64 offset = *pmux_hashmap_key(&function->stored, i);

		if (pmux_frame_slot_is_private(function, offset, TEMPORARY_BYTES_MAX))
			flow.state.slots[flow.state.nr_slots++] = offset;
	}
	follow(&flow, visit_access);
}
