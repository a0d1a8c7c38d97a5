// SPDX-License-Identifier: GPL-2.0-only
#include <sched.h>
#include <stdlib.h>

#include "discover/peer.h"
#include "util/alloc.h"
#include "util/file.h"

enum { WAITING, WORKING, STOPPING };

/* Empty if the kernel has no such list. */
static struct pmux_cpus related_cpus(unsigned int cpu, const char *list)
{
	char *path = pmux_format("/sys/devices/system/cpu/cpu%u/topology/%s_list", cpu, list);
	char *text = pmux_file_read(path, NULL);
	struct pmux_cpus cpus = {};

	if (text)
		pmux_cpus_parse(text, &cpus);
	free(text);
	free(path);
	return cpus;
}

int pmux_peer_find(const struct pmux_rig *rig, enum pmux_distance distance)
{
	unsigned int own = rig->cpu->cpu;
	struct pmux_cpus core = related_cpus(own, "thread_siblings"), socket = related_cpus(own, "core_siblings");
	struct pmux_cpus cluster = related_cpus(own, "cluster_cpus");

	if (pmux_cpus_count(&cluster) <= pmux_cpus_count(&core))
		cluster = socket;
	pmux_array_for_each(info, rig->machine->cpus, rig->machine->nr_cpus) {
		enum pmux_distance found = pmux_cpus_has(&cluster, info->cpu) ? PMUX_NEAR_PEER :
			pmux_cpus_has(&socket, info->cpu) ? PMUX_OTHER_CLUSTER : PMUX_OTHER_SOCKET;

		if (info->cpu != own && !pmux_cpus_has(&core, info->cpu) && found == distance)
			return (int)info->cpu;
	}
	return -1;
}

/* Pairs with the release in set_state(). */
static int await_change(struct pmux_peer *peer, int from)
{
	int state;

	while ((state = __atomic_load_n(&peer->state, __ATOMIC_ACQUIRE)) == from)
		sched_yield();
	return state;
}

static void set_state(struct pmux_peer *peer, int state)
{
	/* The order, or the lines, before the word that announces them. */
	__atomic_store_n(&peer->state, state, __ATOMIC_RELEASE);
}

static void *work(void *argument)
{
	struct pmux_peer *peer = argument;

	while (await_change(peer, WAITING) == WORKING) {
		for (u64 i = 0; i < peer->nr_lines; i++) {
			u64 *word = (u64 *)(peer->lines + i * PMUX_LINE_BYTES);
			/* Even a writer reads first: a stream of stores alone may pass the caches by. */
			u64 value = __atomic_load_n(word, __ATOMIC_RELAXED);

			if (peer->writes)
				__atomic_store_n(word, value ^ 1, __ATOMIC_RELAXED);
		}
		set_state(peer, WAITING);
	}
	return NULL;
}

int pmux_peer_start(struct pmux_peer *peer, unsigned int cpu, bool writes)
{
	struct pmux_cpus cpus = {};
	pthread_attr_t attributes;
	int error;

	*peer = (struct pmux_peer){ .cpu = cpu, .writes = writes };
	pmux_cpus_add(&cpus, cpu);
	pthread_attr_init(&attributes);
	error = pthread_attr_setaffinity_np(&attributes, sizeof(cpus.bits), (const cpu_set_t *)cpus.bits) ?:
		pthread_create(&peer->thread, &attributes, work, peer);
	pthread_attr_destroy(&attributes);
	return -error;
}

void pmux_peer_load(struct pmux_peer *peer, u8 *lines, u64 nr_lines)
{
	peer->lines = lines;
	peer->nr_lines = nr_lines;
	set_state(peer, WORKING);
	await_change(peer, WORKING);
}

void pmux_peer_stop(struct pmux_peer *peer)
{
	set_state(peer, STOPPING);
	pthread_join(peer->thread, NULL);
}
