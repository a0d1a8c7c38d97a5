/* SPDX-License-Identifier: GPL-2.0-only */
/* Opening a recording that a test has in memory. */
#ifndef PMUX_TESTS_RECORDING_H
#define PMUX_TESTS_RECORDING_H

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "profile/recording.h"

static inline int open_recording(const struct pmux_input *input, const void *data, size_t size,
				 struct pmux_recording **recording)
{
	static char path[32];		/* the recording keeps it as its name */
	int fd = memfd_create("recording", MFD_CLOEXEC), ret;
	struct pmux_input named = *input;

	if (fd < 0 || (size && write(fd, data, size) != (ssize_t)size))
		abort();
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	named.path = path;
	ret = pmux_recording_open(&named, recording);
	close(fd);
	return ret;
}

#endif
