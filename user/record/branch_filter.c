// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "record/branch_filter.h"
#include "util/alloc.h"
#include "util/message.h"
#include "util/text.h"

#define PMSIDR_CRR	BIT_ULL(25)	/* records tell calls and returns from jumps */
#define SPE_CALL	1
#define SPE_RETURN	2

#define CALLS		(ARMPMU_X_BRANCH_DIRECT_CALL | ARMPMU_X_BRANCH_INDIRECT_CALL)
#define EXCEPTIONS	(ARMPMU_X_BRANCH_EXCEPTION | ARMPMU_X_BRANCH_EXCEPTION_RETURN)
#define INSTRUCTIONS	(ARMPMU_X_BRANCH_DIRECT | ARMPMU_X_BRANCH_INDIRECT | CALLS |	\
			 ARMPMU_X_BRANCH_RETURN | ARMPMU_X_BRANCH_CONDITIONAL)

#define TYPE_NAMES	"any, call, return, indirect, indirect_jump or conditional"

static const struct word {
	const char *name, *other_name;
	u64 perf_bit;
	u32 types;
	bool spe_needs_crr;
} words[] = {
	{ "any", "any", PERF_SAMPLE_BRANCH_ANY, INSTRUCTIONS | EXCEPTIONS, false },
	{ "call", "any_call", PERF_SAMPLE_BRANCH_ANY_CALL,
	  CALLS | ARMPMU_X_BRANCH_EXCEPTION, true },
	{ "return", "any_ret", PERF_SAMPLE_BRANCH_ANY_RETURN,
	  ARMPMU_X_BRANCH_RETURN | ARMPMU_X_BRANCH_EXCEPTION_RETURN, true },
	{ "indirect", "ind_call", PERF_SAMPLE_BRANCH_IND_CALL,
	  ARMPMU_X_BRANCH_INDIRECT_CALL, true },
	{ "indirect_jump", "ind_jmp", PERF_SAMPLE_BRANCH_IND_JUMP, ARMPMU_X_BRANCH_INDIRECT, true },
	{ "conditional", "cond", PERF_SAMPLE_BRANCH_COND, ARMPMU_X_BRANCH_CONDITIONAL, false },
	{ "u", "user", PERF_SAMPLE_BRANCH_USER, 0, false },
	{ "k", "kernel", PERF_SAMPLE_BRANCH_KERNEL, 0, false },
	{ "hv", "hypervisor", PERF_SAMPLE_BRANCH_HV, 0, false },
	{ "save_type", "save_type", PERF_SAMPLE_BRANCH_TYPE_SAVE, 0, false },	/* always done */
};

static int add_word(const char *text, struct pmux_branch_filter *filter)
{
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		if (!strcasecmp(text, words[i].name) || !strcasecmp(text, words[i].other_name)) {
			filter->perf_bits |= words[i].perf_bit;
			return 0;
		}
	return pmux_fail(EINVAL, "-j: '%s' is not a branch filter\n"
			 "Types are " TYPE_NAMES "; levels are u, k and hv.", text);
}

int pmux_branch_filter_parse(const char *text, struct pmux_branch_filter *filter)
{
	char *copy = pmux_strdup(text), *rest = copy, *word;
	int ret = 0;

	while (!ret && (word = pmux_text_next_word(&rest)))
		ret = add_word(word, filter);
	free(copy);
	if (!ret && !pmux_branch_filter_types(filter, 0))
		return pmux_fail(EINVAL, "-j '%s' names no type of branch; add " TYPE_NAMES, text);
	return ret;
}

int pmux_branch_filter_levels(const struct pmux_branch_filter *filter,
			      const struct pmux_machine *machine, u32 otherwise)
{
	u64 kernel = PERF_SAMPLE_BRANCH_KERNEL;
	u32 levels = 0;

	if (!(filter->perf_bits & PERF_SAMPLE_BRANCH_PLM_ALL))
		return (int)otherwise;
	if (machine->features & ARMPMU_X_FEATURE_KERNEL_AT_EL2)
		kernel |= PERF_SAMPLE_BRANCH_HV;
	if (filter->perf_bits & PERF_SAMPLE_BRANCH_USER)
		levels |= ARMPMU_X_LEVEL_USER;
	if (filter->perf_bits & kernel)
		levels |= ARMPMU_X_LEVEL_KERNEL;
	if (!levels)
		return pmux_fail(EOPNOTSUPP, "-j hv would record nothing, because this kernel runs at EL1; add u or k");
	return (int)levels;
}

u32 pmux_branch_filter_types(const struct pmux_branch_filter *filter, u32 levels)
{
	u32 types = 0;

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		if (filter->perf_bits & words[i].perf_bit)
			types |= words[i].types;
	return levels & ARMPMU_X_LEVEL_KERNEL ? types : types & ~EXCEPTIONS;
}

u64 pmux_branch_filter_attr(const struct pmux_branch_filter *filter, u32 levels)
{
	return filter->perf_bits | PERF_SAMPLE_BRANCH_TYPE_SAVE |
	       (levels & ARMPMU_X_LEVEL_USER ? PERF_SAMPLE_BRANCH_USER : 0) |
	       (levels & ARMPMU_X_LEVEL_KERNEL ? PERF_SAMPLE_BRANCH_KERNEL : 0);
}

int pmux_branch_filter_check_spe(const struct pmux_branch_filter *filter,
				 const struct pmux_cpu_info *cpu)
{
	if ((cpu->pmsidr & PMSIDR_CRR) || (filter->perf_bits & PERF_SAMPLE_BRANCH_ANY))
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		if ((filter->perf_bits & words[i].perf_bit) && words[i].spe_needs_crr)
			return pmux_fail(EOPNOTSUPP, "-j %s (%s) cannot be honoured: CPU %u has no usable BRBE, and its SPE records do not tell calls, returns and jumps apart\n"
					 "Use -b, or -j conditional.", words[i].name,
					 words[i].other_name, cpu->cpu);
	return 0;
}

bool pmux_branch_types_keep_all(u32 types)
{
	return (types & INSTRUCTIONS) == INSTRUCTIONS;
}

static u32 type_of(const struct pmux_spe_record *record)
{
	bool indirect = record->op_bits & PMUX_SPE_BRANCH_INDIRECT;

	if (record->op_bits & PMUX_SPE_BRANCH_CONDITIONAL)
		return ARMPMU_X_BRANCH_CONDITIONAL;
	switch (pmux_field_get(PMUX_SPE_BRANCH_KIND, record->op_bits)) {
	case SPE_CALL:
		return indirect ? ARMPMU_X_BRANCH_INDIRECT_CALL : ARMPMU_X_BRANCH_DIRECT_CALL;
	case SPE_RETURN:
		return ARMPMU_X_BRANCH_RETURN;
	default:
		return indirect ? ARMPMU_X_BRANCH_INDIRECT : ARMPMU_X_BRANCH_DIRECT;
	}
}

bool pmux_branch_types_keep(u32 types, const struct pmux_spe_record *record)
{
	return record->op == PMUX_OP_BRANCH && (types & type_of(record));
}
