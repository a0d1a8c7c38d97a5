// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "perfdata/spool.h"
#include "util/alloc.h"
#include "util/message.h"

/* Not /tmp, which is often in memory. */
static const char *directory(void)
{
	return getenv("TMPDIR") ?: "/var/tmp";
}

static int fail(void)
{
	return pmux_fail(errno,
			 "cannot write a temporary file in '%s': %s; set TMPDIR to a directory with room",
			 directory(), strerror(errno));
}

static int create(struct pmux_spool *spool)
{
	char *path = pmux_format("%s/pmux-XXXXXX", directory());
	int ret;

	signal(SIGXFSZ, SIG_IGN);
	spool->fd = mkostemp(path, O_CLOEXEC);
	spool->is_open = spool->fd >= 0;
	ret = spool->is_open && !unlink(path) ? 0 : fail();
	free(path);
	return ret;
}

int pmux_spool_add(struct pmux_spool *spool, struct pmux_bytes bytes, struct pmux_content *content)
{
	int ret = spool->is_open || !bytes.size ? 0 : create(spool);

	while (!ret && bytes.size) {
		ssize_t size = TEMP_FAILURE_RETRY(write(spool->fd, bytes.data, bytes.size));

		if (size < 0)
			return fail();
		pmux_take(&bytes, size, 1);
		pmux_content_append(content, spool->fd, (struct pmux_range){ spool->size, size }, 0);
		spool->size += size;
	}
	return ret;
}

void pmux_spool_close(struct pmux_spool *spool)
{
	if (spool->is_open)
		close(spool->fd);
}
