// SPDX-License-Identifier: GPL-2.0-only
/* A batch from start to end: copy it in, validate it, claim its units, run it and copy it out. */
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "core/uaccess.h"
#include "raw/batch.h"
#include "raw/execute.h"
#include "raw/job.h"
#include "raw/validate.h"
#include "uncore/device.h"
#include "uncore/hold.h"

#define PERSISTENT	(ARMPMU_X_RAW_HOLD | ARMPMU_X_RAW_KEEP)
#define KNOWN_FLAGS	(PERSISTENT | ARMPMU_X_RAW_FORCE | ARMPMU_X_RAW_ACCEPT_TRAPS | \
			 ARMPMU_X_RAW_VET_ONLY)

static bool cpu_exists(u32 id)
{
	return id < nr_cpu_ids && cpu_possible(id);
}

static int validate_batch(const struct armpmu_x_raw_batch *batch, struct armpmu_x_refusal *err)
{
	if ((batch->flags & ~KNOWN_FLAGS) || (batch->flags & PERSISTENT) == PERSISTENT ||
	    batch->data_size > ARMPMU_X_RAW_BUFFER_BYTES || batch->reserved)
		return armpmu_x_malformed(err);
	if (batch->nr_ops > ARMPMU_X_RAW_MAX_OPS)
		return armpmu_x_refuse(err, ARMPMU_X_REASON_RAW_LIMIT, ARMPMU_X_RAW_MAX_OPS);
	return cpu_exists(batch->cpu) ? 0 : armpmu_x_refuse(err, ARMPMU_X_REASON_BAD_CPU, 0);
}

static int read_job(struct armpmu_x_raw_job *job, const struct armpmu_x_raw_batch *batch)
{
	int ret = 0;

	job->cpu = armpmu_x_cpu(batch->cpu);
	job->claim.flags = batch->flags;
	job->nr_steps = batch->nr_ops;
	job->data_size = batch->data_size;
	job->steps = kvcalloc(job->nr_steps, sizeof(*job->steps), GFP_KERNEL);
	job->data = kvmalloc(job->data_size, GFP_KERNEL);
	if (!job->steps || !job->data)
		return -ENOMEM;
	for (u32 i = 0; i < job->nr_steps && !ret; i++)
		ret = armpmu_x_copy_element_from_user(&job->steps[i].op, sizeof(job->steps[i].op),
						      batch->ops, batch->op_size, i);
	return ret;
}

static int write_results(const struct armpmu_x_raw_job *job, const struct armpmu_x_raw_batch *batch)
{
	int ret = 0;

	if (copy_to_user(u64_to_user_ptr(batch->data), job->data, job->collected))
		return -EFAULT;
	for (u32 i = 0; i < job->nr_steps && !ret; i++)
		ret = armpmu_x_copy_element_to_user(&job->steps[i].op, sizeof(job->steps[i].op),
						    batch->ops, batch->op_size, i);
	return ret;
}

static void validate_local(void *argument)
{
	struct armpmu_x_raw_job *job = argument;

	job->result = armpmu_x_raw_validate_registers(job);
}

/* Checks of the registers' current values must be in the same cross-call as the steps. */
static void run_local(void *argument)
{
	struct armpmu_x_raw_job *job = argument;

	job->result = armpmu_x_raw_check_perf(job->cpu, &job->claim, job->err) ?:
		      armpmu_x_raw_validate_buffer(job);
	if (!job->result && !(job->claim.flags & ARMPMU_X_RAW_VET_ONLY))
		job->result = armpmu_x_raw_execute(job);
}

static int call(struct armpmu_x_raw_job *job, smp_call_func_t function)
{
	armpmu_x_on_cpu(job->cpu, function, job);
	return job->result;
}

static int run_job(struct armpmu_x_raw_job *job, struct armpmu_x_raw_batch *batch)
{
	struct armpmu_x_cpu *cpu = job->cpu;
	const struct armpmu_x_raw_cpu *raw;
	int ret;

	armpmu_x_assert_hw_locked();
	if (!cpu->online)
		return armpmu_x_refuse(job->err, ARMPMU_X_REASON_BAD_CPU, 0);
	ret = call(job, validate_local) ?: armpmu_x_raw_claim(cpu, &job->claim, job->err);
	if (ret)
		return ret;
	raw = armpmu_x_raw_cpu(cpu);
	if (armpmu_x_raw_claim_persists(&job->claim) &&
	    !armpmu_x_raw_set_has_room(&raw->original.set, &job->changed))
		return armpmu_x_refuse(job->err, ARMPMU_X_REASON_RAW_LIMIT,
				       ARMPMU_X_RAW_MAX_IMPDEF);
	ret = call(job, run_local);

	batch->buffer = (u64)raw->buffer.base;
	batch->spin_data = (u64)job->spin_data;
	batch->held_units = cpu->raw_units & ~ARMPMU_X_UNIT_IMPDEF;
	batch->spe_interrupts = READ_ONCE(raw->spe_interrupts);
	batch->uncore_interrupts = armpmu_x_uncore_interrupts(cpu);
	return ret;
}

static int run_locked(struct armpmu_x_raw_job *job, struct armpmu_x_raw_batch *batch)
{
	int ret;

	armpmu_x_hw_lock();
	ret = run_job(job, batch);
	armpmu_x_raw_release_unused(job->cpu);
	armpmu_x_hw_unlock();
	if (ret)
		job->err->cpu = batch->cpu;
	return ret;
}

int armpmu_x_raw_run(const void *owner, struct armpmu_x_raw_batch *batch,
		     struct armpmu_x_refusal *err)
{
	struct armpmu_x_raw_job *job;
	int ret = validate_batch(batch, err) ?: armpmu_x_uncore_await_binding();

	if (ret)
		return ret;
	job = kzalloc(sizeof(*job), GFP_KERNEL);
	if (!job)
		return -ENOMEM;
	job->err = err;
	job->claim.owner = owner;
	ret = read_job(job, batch) ?: armpmu_x_raw_validate_form(job) ?: run_locked(job, batch) ?:
	      write_results(job, batch);
	kvfree(job->data);
	kvfree(job->steps);
	kfree(job);
	return ret;
}

int armpmu_x_raw_restore(const void *owner, struct armpmu_x_raw_restore *restore,
			 struct armpmu_x_refusal *err)
{
	unsigned int id;

	if (restore->reserved)
		return armpmu_x_malformed(err);
	if (restore->cpu != -1 && !cpu_exists(restore->cpu))
		return armpmu_x_refuse(err, ARMPMU_X_REASON_BAD_CPU, 0);

	restore->nr_restored = 0;
	armpmu_x_hw_lock();
	for_each_possible_cpu(id) {
		struct armpmu_x_cpu *cpu = armpmu_x_cpu(id);
		u32 units = armpmu_x_raw_units_of(cpu, NULL) | armpmu_x_raw_units_of(cpu, owner);

		if (!units || (restore->cpu != -1 && restore->cpu != id))
			continue;
		armpmu_x_raw_undo(cpu, units);
		restore->nr_restored++;
	}
	armpmu_x_hw_unlock();
	return 0;
}

void armpmu_x_raw_release(const void *owner)
{
	unsigned int id;

	armpmu_x_hw_lock();
	for_each_possible_cpu(id)
		armpmu_x_raw_undo(armpmu_x_cpu(id), armpmu_x_raw_units_of(armpmu_x_cpu(id), owner));
	armpmu_x_hw_unlock();
}

/* No file is open, so the only writes left are those that were kept. */
void armpmu_x_raw_exit(void)
{
	unsigned int id;

	armpmu_x_raw_release(NULL);
	armpmu_x_hw_lock();
	for_each_possible_cpu(id)
		armpmu_x_raw_cpu_free(armpmu_x_cpu(id));
	armpmu_x_hw_unlock();
}
