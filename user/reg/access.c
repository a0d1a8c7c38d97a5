// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>

#include "device/explain.h"
#include "device/explain_error.h"
#include "reg/access.h"
#include "reg/describe.h"
#include "util/alloc.h"
#include "util/message.h"

int pmux_reg_access_explain(const struct pmux_reg_access *access, int ret, const char *what)
{
	const struct armpmu_x_refusal *refusal = &access->session.refusal;
	struct pmux_explanation diagnosis = pmux_explain_error(-ret, refusal);

	if (refusal->cpu < 0)
		pmux_explanation_fail(diagnosis, -ret, "%s", what);
	else
		pmux_explanation_fail(diagnosis, -ret, "%s on CPU %d", what, refusal->cpu);
	if (refusal->reason != ARMPMU_X_REASON_HELD_BY_SESSION &&
	    refusal->reason != ARMPMU_X_REASON_HELD_BY_DRIVER)
		return ret;
	pmux_note("%s", access->flags & ARMPMU_X_RAW_FORCE ?
		  "not even --force touches the buffer of another driver" :
		  "--force writes anyway, and disturbs what is being measured");
	return ret;
}

int pmux_reg_access_dump(struct pmux_reg_access *access, struct pmux_reg_dump *dump)
{
	struct pmux_batch batch = {};
	int ret = 0;

	pmux_batch_read_safe(&batch, 0);
	pmux_for_each_cpu(cpu, access->cpus) {
		ret = pmux_batch_run(&batch, &access->session, cpu);
		if (ret)
			break;
		pmux_array_for_each(op, batch.ops, batch.nr_ops)
			if (!op->reason)
				pmux_reg_dump_add(dump, cpu, op->target, op->result);
	}
	pmux_batch_free(&batch);
	return ret ? pmux_reg_access_explain(access, ret, "cannot read registers") : 0;
}

static void print_value(const struct pmux_operand *operand, u64 value, const struct pmux_cpus *cpus)
{
	char *text = pmux_operand_format(operand, value);
	char *where = pmux_cpus_title(cpus);

	printf("%s = %s  (%s)\n", operand->name, text, where);
	if (!operand->field)
		pmux_fields_print(&operand->reg, &value, stdout);
	free(where);
	free(text);
}

/* CPUs that agree share their lines. */
static void print_values(const struct pmux_operand *operand, const struct pmux_reg_dump *dump)
{
	struct pmux_cpus shown = {};

	for (size_t i = 0; i < dump->count; i++) {
		u64 value = dump->list[i].value;
		struct pmux_cpus alike = {};

		if (pmux_cpus_has(&shown, dump->list[i].cpu))
			continue;
		for (size_t j = i; j < dump->count; j++) {
			if ((dump->list[j].value ^ value) & operand->mask)
				continue;
			pmux_cpus_add(&alike, dump->list[j].cpu);
			pmux_cpus_add(&shown, dump->list[j].cpu);
		}
		print_value(operand, value, &alike);
	}
}

/* On mixed cores, the CPUs that have the register still answer. */
static int read_one(struct pmux_reg_access *access, const struct pmux_operand *operand)
{
	struct pmux_batch batch = {};
	size_t op = pmux_batch_read(&batch, operand->reg.encoding);
	char *what = pmux_format("cannot read %s", operand->reg.name);
	struct pmux_reg_dump dump = {};
	int first_error = 0;

	pmux_for_each_cpu(cpu, access->cpus) {
		int ret = pmux_batch_run(&batch, &access->session, cpu);

		if (!ret)
			pmux_reg_dump_add(&dump, cpu, operand->reg.encoding,
					  pmux_batch_result(&batch, op));
		else if (!first_error)
			first_error = pmux_reg_access_explain(access, ret, what);
	}
	if (access->json) {
		json_t *array = pmux_reg_dump_json(&dump);

		json_array_extend(access->json, array);
		json_decref(array);
	} else {
		print_values(operand, &dump);
	}
	free(dump.list);
	free(what);
	pmux_batch_free(&batch);
	return first_error;
}

int pmux_reg_access_read(struct pmux_reg_access *access, const struct pmux_operand *operands,
			 size_t count)
{
	int ret = 0;

	for (size_t i = 0; i < count; i++) {
		int error = read_one(access, &operands[i]);

		/* A lack of privileges would be the same for each of the rest. */
		if (error == -EACCES &&
		    access->session.refusal.reason != ARMPMU_X_REASON_RAW_MAY_TRAP)
			return error;
		ret = error ?: ret;
	}
	return ret;
}

/* The steps of one write. A write-only register has a barrier in place of the read. */
enum { WRITE, SYNCHRONIZE, READ_BACK, STEPS_OF_A_WRITE };

static void add_read(struct pmux_batch *batch, const struct pmux_register *reg)
{
	if (reg->flags & ARMPMU_X_REG_WRITE_ONLY)
		pmux_batch_step(batch, ARMPMU_X_RAW_ISB);
	else
		pmux_batch_read(batch, reg->encoding);
}

/* The bits that do not read back as a write of @asked should leave them. */
static u64 bits_not_taken(const struct pmux_operand *operand, u64 asked, u64 now)
{
	if (operand->reg.flags & ARMPMU_X_REG_SETS)
		return asked & ~now;
	if (operand->reg.flags & ARMPMU_X_REG_CLEARS)
		return asked & now;
	if (operand->reg.encoding == ARMPMU_X_PMCR_EL0)
		asked &= ~(ARMPMU_X_BITS(PMCR_EL0, P) | ARMPMU_X_BITS(PMCR_EL0, C));
	if (operand->reg.encoding == ARMPMU_X_CLUSTERPMCR_EL1)
		asked &= ~(ARMPMU_X_BITS(CLUSTERPMCR_EL1, P) | ARMPMU_X_BITS(CLUSTERPMCR_EL1, C));
	return (asked ^ now) & operand->mask & (operand->reg.writable | asked);
}

static void report_blind_write(struct pmux_reg_access *access, const struct pmux_operand *operand,
			       unsigned int cpu, u64 written)
{
	if (access->json)
		json_array_append_new(access->json, json_pack("{s:i s:s s:o}", "cpu", cpu,
			"name", operand->reg.name, "written", pmux_json_address(written)));
	else
		printf("%s: wrote %#" PRIx64 ", which cannot be read back  (CPU %u)\n",
		       operand->reg.name, written, cpu);
}

static void report_write(struct pmux_reg_access *access, const struct pmux_operand *operand,
			 u64 before,
			 const struct armpmu_x_raw_op *ops,
			 const struct armpmu_x_raw_batch *outcome)
{
	u64 now = ops[READ_BACK].result;
	u64 wrong = bits_not_taken(operand, pmux_operand_value(operand, outcome->buffer), now);

	if (operand->reg.flags & ARMPMU_X_REG_WRITE_ONLY) {
		report_blind_write(access, operand, outcome->cpu, ops[WRITE].result);
		return;
	}
	if (access->json) {
		json_t *object = json_pack("{s:i s:o s:o}", "cpu", outcome->cpu,
					   "before", pmux_json_address(before),
					   "written", pmux_json_address(ops[WRITE].result));

		json_object_update_new(object, pmux_value_json(&operand->reg, now));
		json_array_append_new(access->json, object);
	} else {
		printf("%s = " PMUX_REG_VALUE ", was " PMUX_REG_VALUE "  (CPU %u)\n",
		       operand->reg.name, now, before, outcome->cpu);
	}
	if (wrong)
		pmux_warn("bits %#" PRIx64 " of %s do not read back as written on CPU %u; 'pmux reg probe %s' shows which can",
			  wrong, operand->reg.name, outcome->cpu, operand->reg.name);
}

/*
 * Fill @before with @count values for each CPU. They are read in a batch of their own: one write
 * can change what a later one finds, and the module resets a unit when it takes it for a write.
 */
static int read_before(struct pmux_reg_access *access, const struct pmux_operand *operands,
		       size_t count, u64 *before)
{
	struct pmux_batch batch = {};
	int ret = 0;

	for (size_t i = 0; i < count; i++)
		add_read(&batch, &operands[i].reg);
	/* The same command may be about to select a counter of the DSU. */
	for (size_t i = 0; i < count; i++)
		if (operands[i].reg.unit == ARMPMU_X_UNIT_DSU)
			batch.ops[i].flags = ARMPMU_X_RAW_OP_OPTIONAL;
	pmux_for_each_cpu(cpu, access->cpus) {
		ret = pmux_batch_run(&batch, &access->session, cpu);
		if (ret)
			break;
		for (size_t i = 0; i < count; i++)
			*before++ = pmux_batch_result(&batch, i);
	}
	pmux_batch_free(&batch);
	return ret ? pmux_reg_access_explain(access, ret, "cannot write") : 0;
}

static int write_each_cpu(struct pmux_reg_access *access, struct pmux_batch *batch,
			  const struct pmux_operand *operands, size_t count, const u64 *before)
{
	pmux_for_each_cpu(cpu, access->cpus) {
		int ret = pmux_batch_run(batch, &access->session, cpu);

		if (ret)
			return pmux_reg_access_explain(access, ret, "cannot write");
		for (size_t i = 0; i < count && !(batch->flags & ARMPMU_X_RAW_VET_ONLY); i++)
			report_write(access, &operands[i], *before++,
				     &batch->ops[i * STEPS_OF_A_WRITE], &batch->outcome);
	}
	return 0;
}

int pmux_reg_access_write(struct pmux_reg_access *access, const struct pmux_operand *operands,
			  size_t count)
{
	u64 *before = pmux_calloc(pmux_cpus_count(access->cpus) * count, sizeof(*before));
	struct pmux_batch batch = {
		.flags = access->flags | ARMPMU_X_RAW_KEEP | ARMPMU_X_RAW_VET_ONLY,
	};
	int ret;

	for (size_t i = 0; i < count; i++) {
		pmux_batch_add(&batch, pmux_operand_write_op(&operands[i]));
		pmux_batch_step(&batch, ARMPMU_X_RAW_ISB);
		add_read(&batch, &operands[i].reg);
	}
	ret = read_before(access, operands, count, before) ?:
	      write_each_cpu(access, &batch, operands, count, before);
	batch.flags &= ~ARMPMU_X_RAW_VET_ONLY;
	ret = ret ?: write_each_cpu(access, &batch, operands, count, before);
	pmux_batch_free(&batch);
	free(before);
	return ret;
}
