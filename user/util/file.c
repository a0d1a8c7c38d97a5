// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "util/alloc.h"
#include "util/file.h"

char *pmux_file_read(const char *path, size_t *size)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	size_t used = 0, room = 0;
	char *data = NULL;
	ssize_t got;

	if (fd < 0)
		return NULL;
	do {
		if (used == room) {
			room = room ? 2 * room : 4096;
			data = pmux_realloc(data, room, 1);
		}
		got = read(fd, data + used, room - used);
		used += MAX(got, 0);
	} while (got > 0);
	close(fd);
	if (got < 0) {
		free(data);
		return NULL;
	}
	data[used] = '\0';
	if (size)
		*size = used;
	return data;
}

int pmux_file_write(int fd, struct iovec *spans, int count)
{
	while (count) {
		ssize_t done = writev(fd, spans, count);

		if (done < 0)
			return -errno;
		for (; count && (size_t)done >= spans->iov_len; spans++, count--)
			done -= (ssize_t)spans->iov_len;
		if (count) {
			spans->iov_base = (char *)spans->iov_base + done;
			spans->iov_len -= done;
		}
	}
	return 0;
}
