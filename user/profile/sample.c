// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>

#include "profile/sample.h"

const char *const pmux_state_names[] = { "blocked", "runnable" };

/* Newer than the oldest headers that we build with. */
#define BRANCH_TYPE_EXTENDED	15
#define SNOOPX_PEER		0x02

const struct pmux_spe_source *pmux_sample_source(const struct pmux_sample *sample)
{
	if (sample->hw.op != PMUX_OP_LOAD || !(sample->hw.has & PMUX_HAS_SOURCE))
		return NULL;
	return pmux_spe_source_find(sample->sources, sample->hw.source);
}

static struct pmux_mem_level access_from_events(u64 events)
{
	static const struct {
		u64 reached, missed;
		enum pmux_level level;
	} caches[] = {
		{ PMUX_SPE_EV_LLC_ACCESS, PMUX_SPE_EV_LLC_MISS, PMUX_LEVEL_L3 },
		{ PMUX_SPE_EV_L2D_ACCESS, PMUX_SPE_EV_L2D_MISS, PMUX_LEVEL_L2 },
		{ PMUX_SPE_EV_L1D_ACCESS, PMUX_SPE_EV_L1D_REFILL, PMUX_LEVEL_L1 },
	};
	struct pmux_mem_level access = {
		.peer = events & PMUX_SPE_EV_SNOOPED,
		.remote = events & PMUX_SPE_EV_REMOTE,
		.modified = events & PMUX_SPE_EV_MODIFIED,
	};

	/* The other bits tell of this socket's caches, so a remote access has no level. */
	for (size_t i = 0; i < ARRAY_SIZE(caches) && !access.remote && !access.level; i++) {
		if (events & (caches[i].reached | caches[i].missed)) {
			access.level = caches[i].level;
			access.missed = events & caches[i].missed;
		}
	}
	return access;
}

static struct pmux_mem_level access_from_perf(union perf_mem_data_src source)
{
	static const struct {
		u16 bits;
		u8 number;
		enum pmux_level level;
	} levels[] = {
		{ PERF_MEM_LVL_L1, PERF_MEM_LVLNUM_L1, PMUX_LEVEL_L1 },
		{ PERF_MEM_LVL_LFB, PERF_MEM_LVLNUM_LFB, PMUX_LEVEL_L1 },
		{ PERF_MEM_LVL_L2, PERF_MEM_LVLNUM_L2, PMUX_LEVEL_L2 },
		{ PERF_MEM_LVL_L3, PERF_MEM_LVLNUM_L3, PMUX_LEVEL_L3 },
		{ PERF_MEM_LVL_REM_CCE1 | PERF_MEM_LVL_REM_CCE2, PERF_MEM_LVLNUM_ANY_CACHE,
		  PMUX_LEVEL_CACHE },
		{ PERF_MEM_LVL_LOC_RAM | PERF_MEM_LVL_REM_RAM1 | PERF_MEM_LVL_REM_RAM2,
		  PERF_MEM_LVLNUM_RAM, PMUX_LEVEL_RAM },
		{ PERF_MEM_LVL_IO | PERF_MEM_LVL_UNC, 0x0a, PMUX_LEVEL_IO },
	};
	struct pmux_mem_level access = {
		.missed = source.mem_lvl & (PERF_MEM_LVL_MISS | PERF_MEM_LVL_LFB),
		.modified = source.mem_snoop & PERF_MEM_SNOOP_HITM,
		.peer = (source.mem_snoop & PERF_MEM_SNOOP_HITM) ||
			(source.mem_snoopx & SNOOPX_PEER),
		.remote = source.mem_remote ||
			  (source.mem_lvl & (PERF_MEM_LVL_REM_CCE1 | PERF_MEM_LVL_REM_CCE2 |
					     PERF_MEM_LVL_REM_RAM1 | PERF_MEM_LVL_REM_RAM2)),
	};

	for (size_t i = 0; i < ARRAY_SIZE(levels); i++)
		if ((source.mem_lvl & levels[i].bits) || source.mem_lvl_num == levels[i].number)
			access.level = levels[i].level;
	return access;
}

struct pmux_mem_level pmux_sample_mem_level(const struct pmux_sample *sample)
{
	const struct pmux_spe_source *source = pmux_sample_source(sample);

	if (source)
		return (struct pmux_mem_level){
			.level = source->level,
			.peer = source->peer,
			.remote = source->remote,
			.modified = source->modified || (sample->hw.events & PMUX_SPE_EV_MODIFIED),
		};
	if (sample->data_source)
		return access_from_perf((union perf_mem_data_src){ .val = sample->data_source });
	if (sample->hw.op != PMUX_OP_LOAD && sample->hw.op != PMUX_OP_STORE)
		return (struct pmux_mem_level){};
	return access_from_events(sample->hw.events);
}

const char *pmux_mem_level_name(struct pmux_mem_level access)
{
	static const char *const names[PMUX_LEVELS][3] = {
		[PMUX_LEVEL_UNKNOWN] = { NULL, NULL, "Remote, level unknown" },
		[PMUX_LEVEL_L1] = { "L1 hit", "L1 miss", "Remote L1 hit" },
		[PMUX_LEVEL_L2] = { "L2 hit", "L2 miss", "Remote L2 hit" },
		[PMUX_LEVEL_L3] = { "L3 hit", "L3 miss", "Remote L3 hit" },
		[PMUX_LEVEL_CACHE] = { "Cache hit", "Cache miss", "Remote cache hit" },
		[PMUX_LEVEL_RAM] = { "Local RAM hit", "Local RAM miss", "Remote RAM hit" },
		[PMUX_LEVEL_IO] = { "I/O or uncached", "I/O miss", "Remote I/O" },
	};

	return names[access.level][access.remote ? 2 : access.missed];
}

const char *pmux_sample_source_name(const struct pmux_sample *sample, char *text)
{
	const struct pmux_spe_source *source = pmux_sample_source(sample);

	if (sample->hw.op == PMUX_OP_STORE)
		return "Store";
	if (sample->hw.op != PMUX_OP_LOAD)
		return "Not a load or store";
	if (source)
		return source->name;
	if (!(sample->hw.has & PMUX_HAS_SOURCE))
		return (sample->data_source ?
			pmux_mem_level_name(pmux_sample_mem_level(sample)) : NULL) ?: "Load with no source";
	if (text)
		snprintf(text, PMUX_SOURCE_NAME_SIZE, PMUX_UNNAMED_SOURCE, sample->hw.source);
	return text;
}

size_t pmux_sample_nr_branches(const struct pmux_sample *sample)
{
	u32 ends = PMUX_HAS_PC | PMUX_HAS_TARGET;

	if (sample->hw.op != PMUX_OP_BRANCH)
		return sample->nr_branches;
	/* Some cores give a branch that was not taken no target. */
	if (sample->hw.events & PMUX_SPE_EV_NOT_TAKEN)
		ends = PMUX_HAS_PC;
	return (sample->hw.has & ends) == ends;
}

/* On cores that do not report calls and returns, those are "uncond" or "ind". */
static u64 spe_branch_type(u8 bits)
{
	bool indirect = bits & PMUX_SPE_BRANCH_INDIRECT;

	if (bits & PMUX_SPE_BRANCH_CONDITIONAL)
		return PERF_BR_COND;
	switch (pmux_field_get(PMUX_SPE_BRANCH_KIND, bits)) {
	case 1:
		return indirect ? PERF_BR_IND_CALL : PERF_BR_CALL;
	case 2:
		return PERF_BR_RET;
	default:
		return indirect ? PERF_BR_IND : PERF_BR_UNCOND;
	}
}

struct pmux_perf_branch pmux_sample_branch(const struct pmux_sample *sample, size_t index)
{
	const struct pmux_spe_record *hw = &sample->hw;
	struct pmux_perf_branch branch;

	if (hw->op != PMUX_OP_BRANCH) {
		memcpy(&branch, sample->branches + index * sizeof(branch), sizeof(branch));
		return branch;
	}
	branch.from = hw->pc;
	branch.to = hw->has & PMUX_HAS_TARGET ? hw->target : hw->pc + 4;
	branch.flags = pmux_field_prep(PMUX_BRANCH_TYPE, spe_branch_type(hw->op_bits));
	if (hw->has & PMUX_HAS_EVENTS)
		branch.flags |= hw->events & PMUX_SPE_EV_MISPREDICT ? PMUX_BRANCH_MISPREDICTED :
								      PMUX_BRANCH_PREDICTED;
	return branch;
}

const char *pmux_branch_type_name(u64 flags)
{
	static const char *const types[16] = {
		NULL, "cond", "uncond", "ind", "call", "ind_call", "ret", "syscall", "sysret",
		"cond_call", "cond_ret", "eret", "irq", "serror", "no_tx",
	};
	static const char *const extended[16] = {
		"fault_algn", "fault_data", "fault_inst", "fiq", "debug_halt", "debug_exit",
		"debug_inst", "debug_data",
	};
	u64 type = pmux_field_get(PMUX_BRANCH_TYPE, flags);

	if (type == BRANCH_TYPE_EXTENDED)
		return extended[pmux_field_get(PMUX_BRANCH_NEW_TYPE, flags)];
	return types[type];
}
