// SPDX-License-Identifier: GPL-2.0-only
/* A session from open to close, for tests that disturb it on the way. */
#include <errno.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "abi.h"

#define NR_AREAS 3

static int map_areas(const struct abi_session *session, void **areas)
{
	const bool wanted[NR_AREAS] = {
		[ARMPMU_X_AREA_CONTROL] = session->config.ring_bytes || session->config.spe,
		[ARMPMU_X_AREA_SAMPLES] = session->config.ring_bytes,
		[ARMPMU_X_AREA_SPE] = session->config.spe,
	};

	for (unsigned int area = 0; area < NR_AREAS; area++) {
		void *address = wanted[area] ? abi_map(session, 0, area) : NULL;

		if (address == MAP_FAILED)
			return errno;
		areas[area] = address;
	}
	return 0;
}

static int set_wakeup(const struct abi_session *session)
{
	struct armpmu_x_cpu_arg wakeup = { .size = sizeof(wakeup), .fd = eventfd(0, 0) };
	int error;

	if (wakeup.fd < 0)
		return errno;
	error = abi_call(session, ARMPMU_X_SET_WAKEUP, &wakeup);
	close(wakeup.fd);
	return error;
}

static int work_in_a_child(void)
{
	pid_t child = fork();

	if (child < 0)
		return errno;
	if (!child) {
		abi_work(2);
		_exit(0);
	}
	return waitpid(child, NULL, 0) < 0 ? errno : 0;
}

static int read_all(const struct abi_session *session)
{
	struct armpmu_x_thread threads[2];
	struct armpmu_x_read read = {
		.size = sizeof(read),
		.nr_rows = 2,
		.rows = abi_address(threads),
		.row_size = sizeof(*threads),
	};
	struct armpmu_x_symbol symbol = { .size = sizeof(symbol) };
	struct armpmu_x_clock clock = { .size = sizeof(clock) };
	struct armpmu_x_count counts[2];
	struct armpmu_x_read cgroups = {
		.size = sizeof(cgroups),
		.nr_rows = 1,
		.counts = abi_address(counts),
		.count_size = sizeof(*counts),
	};
	struct armpmu_x_status status;
	int error = abi_counts(session, counts) ?: abi_status(session, &status);

	if (!error && session->config.flags & ARMPMU_X_CONFIG_PER_THREAD)
		error = abi_call(session, ARMPMU_X_READ_THREADS, &read);
	if (!error && session->config.flags & ARMPMU_X_CONFIG_PER_CGROUP)
		error = abi_call(session, ARMPMU_X_READ_CGROUPS, &cgroups);
	return error ?: abi_call(session, ARMPMU_X_GET_CLOCK, &clock) ?:
	       abi_call(session, ARMPMU_X_GET_SYMBOL, &symbol);
}

static void choose_tasks(struct armpmu_x_config *config, u32 flags)
{
	static const u64 root_cgroup = 1;

	config->flags |= flags;
	if (flags & ARMPMU_X_CONFIG_USER)
		config->uid = getuid();
	if (flags & ARMPMU_X_CONFIG_PER_CGROUP) {
		config->cgroups = abi_address(&root_cgroup);
		config->nr_cgroups = 1;
	}
}

int abi_whole_life(unsigned int what, u32 flags)
{
	static struct abi_session session;
	void *areas[NR_AREAS] = {};
	int error;

	abi_open(&session, what, -1);
	if (session.fd < 0)
		return errno;
	choose_tasks(&session.config, flags);
	error = abi_configure(&session) ?: map_areas(&session, areas);
	if (!error && areas[ARMPMU_X_AREA_CONTROL])
		error = set_wakeup(&session);
	if (!error && flags & ARMPMU_X_CONFIG_TASKS)
		error = abi_follow_self(&session);
	error = error ?: abi_call(&session, ARMPMU_X_START, NULL) ?: work_in_a_child();
	if (!error && what & ABI_SPE)
		error = abi_flush(&session);
	error = error ?: read_all(&session);

	/* No STOP, and the file goes first: the last mapping must end it all. */
	close(session.fd);
	for (unsigned int area = 0; area < NR_AREAS; area++) {
		if (areas[area])
			munmap(areas[area], abi_area_bytes(&session, area));
	}
	return error;
}
