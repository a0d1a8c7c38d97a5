// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "reg/access.h"
#include "reg/describe.h"
#include "reg/probe.h"
#include "util/alloc.h"

enum { SET, SYNC_SET, READ_SET, CLEAR, SYNC_CLEAR, READ_CLEAR, STEPS_OF_A_BIT };

/* The other register of a pair that sets and clears the same bits. */
static u16 twin_of(const struct pmux_register *reg)
{
	size_t i = 0;

	while (pmux_register_at(i)->encoding != reg->encoding)
		i++;
	return pmux_register_at(reg->flags & ARMPMU_X_REG_SETS ? i + 1 : i - 1)->encoding;
}

static void add_bit(struct pmux_batch *batch, const struct pmux_register *reg, u64 mask, u64 bit)
{
	bool paired = reg->flags & (ARMPMU_X_REG_SETS | ARMPMU_X_REG_CLEARS);
	u16 setter = reg->flags & ARMPMU_X_REG_CLEARS ? twin_of(reg) : reg->encoding;
	u16 clearer = reg->flags & ARMPMU_X_REG_SETS ? twin_of(reg) : reg->encoding;

	pmux_batch_write_bits(batch, setter, mask, bit);
	pmux_batch_step(batch, ARMPMU_X_RAW_ISB);
	pmux_batch_read(batch, reg->encoding);
	pmux_batch_write_bits(batch, clearer, mask, paired ? bit : 0);
	pmux_batch_step(batch, ARMPMU_X_RAW_ISB);
	pmux_batch_read(batch, reg->encoding);
}

void pmux_reg_probe_plan(struct pmux_reg_probe *probe, struct pmux_batch *batch,
			 const struct pmux_register *reg, u64 mask)
{
	*probe = (struct pmux_reg_probe){ .tried = mask & reg->writable };
	if (reg->encoding == ARMPMU_X_PMBLIMITR_EL1)
		probe->tried &= ~ARMPMU_X_BITS(PMBLIMITR_EL1, E);
	/* A running counter changes between the write and the read back. */
	if (reg->unit == ARMPMU_X_UNIT_PMU)
		pmux_batch_write_bits(batch, ARMPMU_X_PMCR_EL0, ARMPMU_X_BITS(PMCR_EL0, E), 0);
	pmux_batch_step(batch, ARMPMU_X_RAW_ISB);
	probe->first_op = batch->nr_ops;
	for (u64 left = probe->tried; left; left &= left - 1)
		add_bit(batch, reg, probe->tried, left & -left);
}

void pmux_reg_probe_evaluate(struct pmux_reg_probe *probe, const struct pmux_batch *batch)
{
	const struct armpmu_x_raw_op *ops = &batch->ops[probe->first_op];

	probe->writable = 0;
	probe->stuck_at_one = 0;
	for (u64 left = probe->tried; left; left &= left - 1, ops += STEPS_OF_A_BIT) {
		u64 bit = left & -left;

		probe->writable |= bit & ops[READ_SET].result & ~ops[READ_CLEAR].result;
		probe->stuck_at_one |= bit & ops[READ_CLEAR].result;
	}
}

static const char *verdict_on(const struct pmux_reg_probe *probe, u64 mask)
{
	if (!(probe->tried & mask))
		return "not tried";
	if ((probe->writable & mask) == mask)
		return "writable";
	if (probe->writable & mask)
		return "partly writable";
	return probe->stuck_at_one & mask ? "fixed" : "reads as zero";
}

static void report(struct pmux_reg_access *access, const struct pmux_operand *operand,
		   const struct pmux_reg_probe *probe, unsigned int cpu)
{
	json_t *fields = json_object(), *verdict;
	const char *name;

	pmux_for_each_field(field, &operand->reg)
		if (pmux_field_mask(field) & operand->mask)
			json_object_set_new(fields, field->name,
					    json_string(verdict_on(probe, pmux_field_mask(field))));
	if (access->json) {
		json_array_append_new(access->json, json_pack("{s:i s:s s:o s:o s:o s:o}",
			"cpu", cpu, "name", operand->reg.name,
			"tried", pmux_json_address(probe->tried),
			"writable", pmux_json_address(probe->writable),
			"stuck_at_one", pmux_json_address(probe->stuck_at_one), "fields", fields));
		return;
	}
	printf("%s: writable " PMUX_REG_VALUE ", stuck at one %#" PRIx64 ", not tried %#" PRIx64 "  (CPU %u)\n",
	       operand->name, probe->writable, probe->stuck_at_one, operand->mask & ~probe->tried,
	       cpu);
	json_object_foreach(fields, name, verdict)
		printf("  %-11s %s\n", name, json_string_value(verdict));
	json_decref(fields);
}

static int probe_one(struct pmux_reg_access *access, const struct pmux_operand *operand)
{
	struct pmux_batch batch = { .flags = access->flags };
	char *what = pmux_format("cannot probe %s", operand->name);
	struct pmux_reg_probe probe;
	int ret = 0;

	pmux_reg_probe_plan(&probe, &batch, &operand->reg, operand->mask);
	pmux_for_each_cpu(cpu, access->cpus) {
		ret = pmux_batch_run(&batch, &access->session, cpu);
		if (ret) {
			pmux_reg_access_explain(access, ret, what);
			break;
		}
		pmux_reg_probe_evaluate(&probe, &batch);
		report(access, operand, &probe, cpu);
	}
	pmux_batch_free(&batch);
	free(what);
	return ret;
}

int pmux_reg_access_probe(struct pmux_reg_access *access, const struct pmux_operand *operands,
			  size_t count)
{
	int ret = 0;

	for (size_t i = 0; i < count && !ret; i++)
		ret = probe_one(access, &operands[i]);
	return ret;
}
