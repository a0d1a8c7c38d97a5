// SPDX-License-Identifier: GPL-2.0-only
/* The hot path: what each instruction does to the tallies. An instruction takes one cycle. */
#include "model.h"

#define WRONG_PATH_CYCLES	4
#define FLUSH_CYCLES		4
#define BARRIER_CYCLES		2

/* Two-bit counters, chosen by the address and the last eight outcomes. */
static bool predict_condition(struct predictor *predictor, uint64_t pc, bool taken)
{
	size_t slot = (pc >> 2 ^ predictor->history << 4) % ARRAY_SIZE(predictor->bias);
	uint8_t bias = predictor->bias[slot];

	predictor->bias[slot] = taken ? MIN(bias + 1, 3) : MAX(bias - 1, 0);
	predictor->history = predictor->history << 1 | taken;
	return (bias >= 2) == taken;
}

static bool predict_target(struct predictor *predictor, uint64_t pc, uint64_t target)
{
	uint64_t *last = &predictor->targets[(pc >> 2) % ARRAY_SIZE(predictor->targets)];
	bool right = *last == target;

	*last = target;
	return right;
}

/* The tally of the mistake, or T_END. */
static enum tally predict(struct predictor *predictor, const struct operation *op)
{
	const size_t returns = ARRAY_SIZE(predictor->returns);
	enum tally kind = op->run.kind;

	if (kind == T_CALL || kind == T_INDIRECT_CALL)
		predictor->returns[++predictor->depth % returns] = op->pc + 4;

	switch (kind) {
	case T_CONDITIONAL:
		return predict_condition(predictor, op->pc, op->run.taken) ? 0 : T_WRONG_CONDITION;
	case T_INDIRECT_JUMP:
	case T_INDIRECT_CALL:
		return predict_target(predictor, op->pc, op->address) ? 0 : T_WRONG_TARGET;
	case T_RETURN:
		return predictor->returns[predictor->depth-- % returns] == op->address ?
			0 : T_WRONG_RETURN;
	default:
		return T_END;
	}
}

static void retire_branch(struct core *core, struct operation *op)
{
	enum tally mistake = predict(&core->predictor, op);

	if (mistake) {
		op->mispredicted = true;
		core->tally[mistake]++;
		stall(core, T_WRONG_PATH, WRONG_PATH_CYCLES);
		stall(core, T_STALL_FLUSH, FLUSH_CYCLES);
	}
	if (op->run.kind == T_ERET) {
		op->address = core->env->elr_el[core->el];
		core->last_pc = op->pc;
	} else if (core->brbe.recording && op->run.taken) {
		brbe_branch(core, op);
	}
}

static void retire_access(struct core *core, struct operation *op)
{
	bool store = op->run.kind == T_STORE;

	if (unlikely(op->run.exclusive))
		core->tally[T_LOAD_EXCLUSIVE + store]++;
	if (unlikely(op->run.ordered))
		core->tally[T_LOAD_ORDERED + store]++;
	if (unlikely(op->address & op->run.alignment_mask))
		core->tally[T_LOAD_UNALIGNED + store]++;
	cache_access(core, op);
}

static void feed_spe(struct core *core, const struct operation *op)
{
	unsigned int length = 1 + op->run.followers;
	struct spe *spe = &core->spe;

	if (likely(spe->count > length && !spe->extra_count)) {
		spe->count -= length;
		core->tally[T_SPE_POPULATION] += length;
	} else {
		sample_select(core, op);
	}
	if (op->run.taken)
		spe->previous_target = op->address;
}

void model_retire(CPUARMState *env, uint32_t run, uint64_t pc, uint64_t address)
{
	struct operation op = { .run.packed = run, .pc = pc, .address = address };
	struct core *core = env->model_core;
	enum tally kind = op.run.kind;

	core->tally[kind]++;
	core->tally[T_INTEGER] += op.run.followers;
	core->tally[T_CYCLES] += 1 + op.run.followers;
	if (pc >> 6 != core->fetched_line)
		cache_fetch(core, pc);

	if (is_branch(kind))
		retire_branch(core, &op);
	else if (is_access(kind))
		retire_access(core, &op);
	else if (kind >= T_ISB)
		stall(core, T_STALL_BUSY, BARRIER_CYCLES);

	if (core->spe.sampling)
		feed_spe(core, &op);
	if (unlikely(core->tally[T_CYCLES] >= core->pmu.deadline)) {
		pmu_catch_up(core);
		core_update(core);
	}
}
