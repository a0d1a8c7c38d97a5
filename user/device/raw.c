// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "arm/registers.h"
#include "device/raw.h"
#include "util/alloc.h"

size_t pmux_batch_add(struct pmux_batch *batch, struct armpmu_x_raw_op op)
{
	if (op.type == ARMPMU_X_RAW_COLLECT && !batch->data)
		batch->data = pmux_calloc(1, ARMPMU_X_RAW_BUFFER_BYTES);
	*pmux_array_push(batch->ops, batch->nr_ops) = op;
	return batch->nr_ops - 1;
}

size_t pmux_batch_step(struct pmux_batch *batch, enum armpmu_x_raw_type type)
{
	return pmux_batch_add(batch, (struct armpmu_x_raw_op){ .type = type });
}

size_t pmux_batch_read(struct pmux_batch *batch, u16 encoding)
{
	return pmux_batch_add(batch, (struct armpmu_x_raw_op){
		.type = ARMPMU_X_RAW_READ, .target = encoding,
	});
}

size_t pmux_batch_write_bits(struct pmux_batch *batch, u16 encoding, u64 mask, u64 value)
{
	return pmux_batch_add(batch, (struct armpmu_x_raw_op){
		.type = ARMPMU_X_RAW_WRITE, .target = encoding, .mask = mask, .value = value,
	});
}

size_t pmux_batch_write(struct pmux_batch *batch, u16 encoding, u64 value)
{
	return pmux_batch_write_bits(batch, encoding, UINT64_MAX, value);
}

size_t pmux_batch_try_write(struct pmux_batch *batch, u16 encoding, u64 value)
{
	size_t index = pmux_batch_write(batch, encoding, value);

	batch->ops[index].flags = ARMPMU_X_RAW_OP_OPTIONAL;
	return index;
}

size_t pmux_batch_write_address(struct pmux_batch *batch, u16 encoding, u64 offset)
{
	size_t index = pmux_batch_write(batch, encoding, offset);

	batch->ops[index].flags = ARMPMU_X_RAW_OP_BUFFER;
	return index;
}

size_t pmux_batch_spin(struct pmux_batch *batch, enum armpmu_x_raw_loop loop, u64 instructions)
{
	return pmux_batch_add(batch, (struct armpmu_x_raw_op){
		.type = ARMPMU_X_RAW_SPIN, .target = loop, .value = instructions,
	});
}

void pmux_batch_read_safe(struct pmux_batch *batch, u32 units)
{
	const struct pmux_register *reg;

	for (size_t i = 0; (reg = pmux_register_at(i)); i++) {
		if (reg->flags & (ARMPMU_X_REG_MAY_TRAP | ARMPMU_X_REG_WRITE_ONLY))
			continue;
		if (reg->unit == ARMPMU_X_UNIT_DMC || (units && !(reg->unit & units)))
			continue;
		pmux_batch_add(batch, (struct armpmu_x_raw_op){
			.type = ARMPMU_X_RAW_READ,
			.target = reg->encoding,
			.flags = ARMPMU_X_RAW_OP_OPTIONAL,
		});
	}
}

static int call_silently(struct pmux_session *session, unsigned long request, void *argument)
{
	bool quiet = session->quiet;
	int ret;

	session->quiet = true;
	ret = pmux_session_call(session, request, argument);
	session->quiet = quiet;
	return ret;
}

int pmux_batch_run(struct pmux_batch *batch, struct pmux_session *session, unsigned int cpu)
{
	batch->outcome = (struct armpmu_x_raw_batch){
		.size = sizeof(batch->outcome),
		.flags = batch->flags,
		.cpu = cpu,
		.nr_ops = batch->nr_ops,
		.ops = (uintptr_t)batch->ops,
		.op_size = sizeof(*batch->ops),
		.data = (uintptr_t)batch->data,
		.data_size = batch->data ? ARMPMU_X_RAW_BUFFER_BYTES : 0,
	};
	return call_silently(session, ARMPMU_X_RAW_RUN, &batch->outcome);
}

const u8 *pmux_batch_collected(const struct pmux_batch *batch, size_t index)
{
	const u8 *bytes = batch->data;

	for (size_t i = 0; i < index; i++)
		if (batch->ops[i].type == ARMPMU_X_RAW_COLLECT)
			bytes += batch->ops[i].result;
	return bytes;
}

void pmux_batch_free(struct pmux_batch *batch)
{
	free(batch->ops);
	free(batch->data);
	*batch = (struct pmux_batch){};
}

int pmux_raw_check_rights(struct pmux_session *session, unsigned int cpu)
{
	struct pmux_batch batch = { .flags = ARMPMU_X_RAW_VET_ONLY };
	int ret;

	pmux_batch_read(&batch, ARMPMU_X_MIDR_EL1);
	ret = pmux_batch_run(&batch, session, cpu);
	pmux_batch_free(&batch);
	return ret;
}

int pmux_raw_restore(struct pmux_session *session, int cpu)
{
	struct armpmu_x_raw_restore restore = { .size = sizeof(restore), .cpu = cpu };

	return call_silently(session, ARMPMU_X_RAW_RESTORE, &restore) ?: (int)restore.nr_restored;
}
