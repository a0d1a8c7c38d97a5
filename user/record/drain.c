// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <unistd.h>

#include "record/drain.h"
#include "util/alloc.h"
#include "util/duration.h"
#include "util/message.h"

#define CPUS_PER_THREAD	8
#define BACKLOG_BYTES	(32U << 20)	/* of records that wait for another reader's write */
#define FLUSH_MS	500	/* a killed recorder loses at most this much */
#define NICENESS	(-10)	/* to be scheduled on a machine whose every CPU is busy */

struct pmux_drain_thread {
	struct pmux_drain *drain;
	struct pmux_drain_cpu *cpus;
	size_t nr_cpus;
	int wakeup_fd;
	pthread_t thread;
	bool running;
	pthread_mutex_t lock;		/* held while it drains */
	struct pmux_buffer records, kept;
	u64 wakeups, spe_bytes;
};

/* Records are multiples of 8 bytes, so no word of one wraps. */
static const void *word_at(const struct pmux_ring *ring, u64 position)
{
	return ring->samples + (position & (ring->sample_bytes - 1));
}

static u64 sum_losses(const struct pmux_ring *ring, size_t bytes)
{
	u64 at = ring->control->sample_tail, end = at + bytes, lost = 0;

	while (at < end) {
		const struct perf_event_header *header = word_at(ring, at);

		if (header->type == PERF_RECORD_LOST)
			lost += *(const u64 *)word_at(ring,
						      at + offsetof(struct pmux_perf_lost, lost));
		at += header->size ?: bytes;
	}
	return lost;
}

/* The mappings that name these samples go first, so that a file cut anywhere has its names. */
static int write_samples(struct pmux_drain *drain, struct pmux_drain_cpu *cpu, struct iovec *spans,
			 int count, enum pmux_append how)
{
	if (drain->writer->discards)
		pmux_history_add(&cpu->history, spans, count);
	return pmux_sideband_flush(drain->sideband) ?:
	       pmux_writer_write(drain->writer, spans, count, how);
}

static void drain_samples(struct pmux_drain_thread *self, struct pmux_drain_cpu *cpu)
{
	struct iovec spans[2];
	size_t bytes = pmux_ring_peek_samples(&cpu->ring, spans);

	if (!bytes)
		return;
	cpu->lost_reported += sum_losses(&cpu->ring, bytes);
	write_samples(self->drain, cpu, spans, ARRAY_SIZE(spans), PMUX_APPEND_RECORDS);
	pmux_ring_consume_samples(&cpu->ring, bytes);
}

/* Copy the whole records of @trace that @branch_types keep, or all of them for 0. */
static struct iovec filter_records(struct pmux_buffer *kept, struct iovec trace, u32 branch_types)
{
	struct pmux_spe_decoder decoder;
	struct pmux_spe_record record;

	kept->length = 0;
	pmux_spe_decoder_init(&decoder, trace.iov_base, trace.iov_len);
	for (size_t start = 0; pmux_spe_next(&decoder, &record); start = decoder.at)
		if (!branch_types || pmux_branch_types_keep(branch_types, &record))
			pmux_buffer_add(kept, decoder.data + start, decoder.at - start);
	return (struct iovec){ kept->data, kept->length };
}

static void encode_chunk(struct pmux_buffer *out, unsigned int cpu,
			 const struct armpmu_x_chunk *chunk, size_t size)
{
	struct pmux_sample_id id = {
		.pid = -1, .tid = -1, .time = chunk->time, .cpu = cpu, .id = PMUX_ID_SPE + cpu,
	};
	struct pmux_perf_aux aux = {
		.header.type = PERF_RECORD_AUX, .offset = chunk->offset, .size = size,
	};
	struct pmux_perf_auxtrace auxtrace = {
		.header.type = PMUX_RECORD_AUXTRACE,
		.size = roundup(size, 8),
		.offset = chunk->offset,
		.reference = chunk->time,
		.index = cpu, .tid = -1, .cpu = cpu,
	};

	if (chunk->flags & (ARMPMU_X_CHUNK_GAP | ARMPMU_X_CHUNK_FAULT))
		aux.flags |= PERF_AUX_FLAG_TRUNCATED;
	if (chunk->flags & ARMPMU_X_CHUNK_PARTIAL)
		aux.flags |= PERF_AUX_FLAG_PARTIAL;
	if (chunk->flags & ARMPMU_X_CHUNK_COLLISION)
		aux.flags |= PERF_AUX_FLAG_COLLISION;
	out->length = 0;
	pmux_encode(out, &aux, sizeof(aux), NULL, 0, &id);
	if (size)
		pmux_encode(out, &auxtrace, sizeof(auxtrace), NULL, 0, NULL);
}

/* Only a filtered or partial chunk is decoded. Others go straight from SPE's buffer to the file. */
static void write_chunk(struct pmux_drain_thread *self, struct pmux_drain_cpu *cpu,
			const struct armpmu_x_chunk *chunk, struct iovec trace)
{
	u32 types = self->drain->plan->spe_branch_types;
	struct iovec spans[PMUX_CHUNK_SPANS];
	u64 padding = 0;

	if (pmux_branch_types_keep_all(types))
		types = 0;
	if (types || (chunk->flags & ARMPMU_X_CHUNK_PARTIAL))
		trace = filter_records(&self->kept, trace, types);
	encode_chunk(&self->records, cpu->ring.cpu, chunk, trace.iov_len);
	spans[PMUX_CHUNK_RECORDS] = (struct iovec){ self->records.data, self->records.length };
	spans[PMUX_CHUNK_TRACE] = trace;
	spans[PMUX_CHUNK_PADDING] = (struct iovec){ &padding, -trace.iov_len % 8 };
	if (!write_samples(self->drain, cpu, spans, ARRAY_SIZE(spans), PMUX_APPEND_CHUNK))
		self->spe_bytes += trace.iov_len;
}

/* At most one ringful, so that one CPU cannot starve the others. True if SPE has stopped. */
static bool drain_chunks(struct pmux_drain_thread *self, struct pmux_drain_cpu *cpu)
{
	struct pmux_ring *ring = &cpu->ring;
	struct armpmu_x_chunk chunk;
	bool gap = false;

	for (int i = 0; i < ARMPMU_X_NR_CHUNKS; i++) {
		u8 *bytes = pmux_ring_peek_chunk(ring, &chunk);

		if (!bytes)
			break;
		write_chunk(self, cpu, &chunk, (struct iovec){ bytes, chunk.length });
		pmux_ring_consume_chunk(ring);
		cpu->partial_chunks += !!(chunk.flags & ARMPMU_X_CHUNK_PARTIAL);
		gap |= chunk.flags & ARMPMU_X_CHUNK_GAP;
	}
	return gap;
}

static void drain_cpus(struct pmux_drain_thread *self, bool flush)
{
	const struct pmux_session *session = self->drain->session;

	pmux_array_for_each(cpu, self->cpus, self->nr_cpus) {
		drain_samples(self, cpu);
		if (!cpu->ring.spe)
			continue;
		if (drain_chunks(self, cpu) || flush)
			pmux_session_flush(session, (int)cpu->ring.cpu);
		if (flush && drain_chunks(self, cpu))
			pmux_session_flush(session, (int)cpu->ring.cpu);
	}
	if (self == self->drain->threads)
		pmux_sideband_flush(self->drain->sideband);
}

static void drain_locked(struct pmux_drain_thread *self, bool flush)
{
	pthread_mutex_lock(&self->lock);
	drain_cpus(self, flush);
	pthread_mutex_unlock(&self->lock);
}

static void *thread_main(void *argument)
{
	struct pmux_drain_thread *self = argument;
	struct pollfd wakeup = { .fd = self->wakeup_fd, .events = POLLIN };
	u64 next_flush = pmux_now() + FLUSH_MS * NSEC_PER_MSEC;

	setpriority(PRIO_PROCESS, gettid(), MIN(NICENESS, getpriority(PRIO_PROCESS, 0)));
	for (;;) {
		u64 now = pmux_now();
		bool flush_due = now >= next_flush;
		eventfd_t count;

		if (!flush_due &&
		    poll(&wakeup, 1, (int)howmany(next_flush - now, NSEC_PER_MSEC)) <= 0)
			continue;
		if (flush_due)
			next_flush = now + FLUSH_MS * NSEC_PER_MSEC;
		else
			eventfd_read(self->wakeup_fd, &count);
		self->wakeups++;
		/* Pairs with the release in pmux_drain_stop(): the last pass sees all the data. */
		if (__atomic_load_n(&self->drain->stopping, __ATOMIC_ACQUIRE))
			break;
		drain_locked(self, flush_due);
	}
	drain_locked(self, false);
	return NULL;
}

static int start_thread(struct pmux_drain *drain, struct pmux_drain_thread *thread, size_t first)
{
	struct pmux_session *session = drain->session;
	int ret = 0;

	thread->drain = drain;
	thread->cpus = drain->cpus + first;
	thread->nr_cpus = MIN(drain->nr_cpus - first, CPUS_PER_THREAD);
	pthread_mutex_init(&thread->lock, NULL);
	pmux_array_for_each(cpu, thread->cpus, thread->nr_cpus)
		cpu->history.least = session->ring_bytes + session->spe_ring_bytes;
	thread->wakeup_fd = eventfd(0, EFD_CLOEXEC);
	if (thread->wakeup_fd < 0)
		return pmux_fail(errno, "cannot start a reader: %s", strerror(errno));
	for (size_t i = first; i < first + thread->nr_cpus && !ret; i++)
		ret = pmux_ring_map(&drain->cpus[i].ring, session, session->cpus[i]) ?:
		      pmux_session_set_wakeup(session, session->cpus[i], thread->wakeup_fd);
	if (ret)
		return ret;
	ret = pthread_create(&thread->thread, NULL, thread_main, thread);
	thread->running = !ret;
	return ret ? pmux_fail(ret, "cannot start a reader: %s", strerror(ret)) : 0;
}

int pmux_drain_start(struct pmux_drain *drain)
{
	const struct pmux_session *session = drain->session;
	size_t size = session->nr_cpus * sizeof(*drain->cpus);
	int ret = 0;

	if (!pmux_record_plan_has_data(drain->plan))
		return 0;
	drain->nr_cpus = session->ring_bytes || session->spe_ring_bytes ? session->nr_cpus : 0;
	drain->cpus = aligned_alloc(__alignof__(*drain->cpus), size);
	if (!drain->cpus)
		return pmux_fail(ENOMEM, "out of memory");
	memset(drain->cpus, 0, size);
	drain->threads = pmux_calloc(howmany(session->nr_cpus, CPUS_PER_THREAD),
				     sizeof(*drain->threads));
	if (drain->nr_cpus > CPUS_PER_THREAD)
		pmux_writer_allow_backlog(drain->writer, BACKLOG_BYTES);
	/* Even with no ring, one thread writes the side band. */
	for (size_t first = 0; first < (drain->nr_cpus ?: 1) && !ret; first += CPUS_PER_THREAD)
		ret = start_thread(drain, &drain->threads[drain->nr_threads++], first);
	return ret;
}

void pmux_drain_wake(struct pmux_drain *drain)
{
	eventfd_write(drain->threads->wakeup_fd, 1);
}

void pmux_drain_hold(struct pmux_drain *drain)
{
	pmux_array_for_each(thread, drain->threads, drain->nr_threads) {
		pthread_mutex_lock(&thread->lock);
		drain_cpus(thread, true);
	}
}

void pmux_drain_resume(struct pmux_drain *drain)
{
	pmux_array_for_each(thread, drain->threads, drain->nr_threads)
		pthread_mutex_unlock(&thread->lock);
}

void pmux_drain_stop(struct pmux_drain *drain)
{
	struct pmux_drain_thread *threads = drain->threads;

	__atomic_store_n(&drain->stopping, true, __ATOMIC_RELEASE);
	for (size_t i = 0; i < drain->nr_threads; i++)
		if (threads[i].running)
			eventfd_write(threads[i].wakeup_fd, 1);
	for (size_t i = 0; i < drain->nr_threads; i++) {
		if (!threads[i].running)
			continue;
		pthread_join(threads[i].thread, NULL);
		threads[i].running = false;
		drain->wakeups += threads[i].wakeups;
		drain->spe_bytes += threads[i].spe_bytes;
	}
}

void pmux_drain_free(struct pmux_drain *drain)
{
	pmux_drain_stop(drain);
	for (size_t i = 0; i < drain->nr_threads; i++) {
		struct pmux_drain_thread *thread = &drain->threads[i];

		pmux_array_for_each(cpu, thread->cpus, thread->nr_cpus) {
			pmux_ring_unmap(&cpu->ring);
			pmux_history_free(&cpu->history);
		}
		if (thread->wakeup_fd >= 0)
			close(thread->wakeup_fd);
		free(thread->records.data);
		free(thread->kept.data);
	}
	free(drain->threads);
	free(drain->cpus);
	*drain = (struct pmux_drain){};
}
