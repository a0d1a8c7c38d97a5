// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "device/ring.h"
#include "util/message.h"

static void *map_buffer(const struct pmux_session *session, unsigned int cpu, int area, size_t size)
{
	int protection = area == ARMPMU_X_AREA_CONTROL ? PROT_READ | PROT_WRITE : PROT_READ;
	void *address;

	if (!size)
		return NULL;
	address = mmap(NULL, size, protection, MAP_SHARED, session->fd,
		       (off_t)ARMPMU_X_MMAP_OFFSET(cpu, area));
	return address == MAP_FAILED ? NULL : address;
}

int pmux_ring_map(struct pmux_ring *ring, const struct pmux_session *session, unsigned int cpu)
{
	int error;

	*ring = (struct pmux_ring){
		.cpu = cpu,
		.sample_bytes = session->ring_bytes,
		.spe_bytes = session->spe_ring_bytes,
	};
	ring->control = map_buffer(session, cpu, ARMPMU_X_AREA_CONTROL, getpagesize());
	ring->samples = map_buffer(session, cpu, ARMPMU_X_AREA_SAMPLES, ring->sample_bytes);
	ring->spe = map_buffer(session, cpu, ARMPMU_X_AREA_SPE, ring->spe_bytes);
	if (ring->control && (ring->samples || !ring->sample_bytes) &&
	    (ring->spe || !ring->spe_bytes))
		return 0;
	error = errno;
	pmux_ring_unmap(ring);
	return pmux_fail(error, "cannot map the rings of CPU %u: %s", cpu, strerror(error));
}

void pmux_ring_unmap(struct pmux_ring *ring)
{
	if (ring->control)
		munmap(ring->control, getpagesize());
	if (ring->samples)
		munmap(ring->samples, ring->sample_bytes);
	if (ring->spe)
		munmap(ring->spe, ring->spe_bytes);
	*ring = (struct pmux_ring){};
}

void pmux_ring_spans(u8 *data, size_t size, u64 tail, u64 head, struct iovec spans[2])
{
	size_t start = tail & (size - 1);
	size_t before_wrap = MIN(head - tail, size - start);

	spans[0] = (struct iovec){ data + start, before_wrap };
	spans[1] = (struct iovec){ data, head - tail - before_wrap };
}

size_t pmux_ring_peek_samples(const struct pmux_ring *ring, struct iovec spans[2])
{
	/* Load the head before the bytes below it. Pairs with the module's store-release. */
	u64 head = __atomic_load_n(&ring->control->sample_head, __ATOMIC_ACQUIRE);
	u64 tail = ring->control->sample_tail;

	if (head != tail)
		pmux_ring_spans(ring->samples, ring->sample_bytes, tail, head, spans);
	return head - tail;
}

void pmux_ring_consume_samples(struct pmux_ring *ring, size_t bytes)
{
	/* Our reads end before the module may reuse the room. Pairs with its load of the tail. */
	__atomic_store_n(&ring->control->sample_tail, ring->control->sample_tail + bytes,
			 __ATOMIC_RELEASE);
}

u8 *pmux_ring_peek_chunk(const struct pmux_ring *ring, struct armpmu_x_chunk *chunk)
{
	/* As for samples. */
	u64 head = __atomic_load_n(&ring->control->chunk_head, __ATOMIC_ACQUIRE);
	u64 tail = ring->control->chunk_tail;

	if (head == tail || !ring->spe)
		return NULL;
	*chunk = ring->control->chunks[tail % ARMPMU_X_NR_CHUNKS];
	return ring->spe + (chunk->offset & (ring->spe_bytes - 1));
}

void pmux_ring_consume_chunk(struct pmux_ring *ring)
{
	/* As for samples. */
	__atomic_store_n(&ring->control->chunk_tail, ring->control->chunk_tail + 1,
			 __ATOMIC_RELEASE);
}
