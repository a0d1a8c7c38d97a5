// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <errno.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "events/tracepoint.h"
#include "util/alloc.h"
#include "util/buffer.h"
#include "util/file.h"

#define EVENTS		"/sys/kernel/tracing/events/"
#define OFFSET		";\toffset:"
#define NAME_CHARACTERS	"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"

/* Add a pattern that matches @name in any case, and a slash. */
static void add_pattern(struct pmux_buffer *pattern, const char *name)
{
	for (; *name; name++)
		pmux_buffer_add(pattern, (char[]){ '[', (char)tolower(*name), (char)toupper(*name), ']' },
				4);
	pmux_buffer_putc(pattern, '/');
}

/* The number that follows @marker in the tracepoint's format. */
static int number_in_format(const char *system, const char *name, const char *marker)
{
	struct pmux_buffer pattern = {};
	char *format = NULL;
	const char *found;
	glob_t paths = {};
	int ret = -ENOENT;

	if (access(EVENTS, X_OK))
		return errno == ENOENT ? -ENODEV : -errno;
	if (system[strspn(system, NAME_CHARACTERS)] || name[strspn(name, NAME_CHARACTERS)])
		return -ENOENT;
	pmux_buffer_puts(&pattern, EVENTS);
	add_pattern(&pattern, system);
	add_pattern(&pattern, name);
	pmux_buffer_add(&pattern, "format", sizeof("format"));
	if (!glob(pattern.data, 0, NULL, &paths)) {
		format = pmux_file_read(paths.gl_pathv[0], NULL);
		ret = format ? -ENOENT : -errno;
	}
	found = format ? strstr(format, marker) : NULL;
	if (found)
		ret = (int)strtol(found + strlen(marker), NULL, 10);
	free(format);
	globfree(&paths);
	free(pattern.data);
	return ret;
}

int pmux_tracepoint_id(const char *system, const char *name)
{
	return number_in_format(system, name, "\nID:");
}

int pmux_tracepoint_offset(const char *system, const char *name, const char *field)
{
	char *marker = pmux_format(" %s" OFFSET, field);
	int ret = number_in_format(system, name, marker);

	free(marker);
	return ret;
}

const char *pmux_tracepoint_explain(int error)
{
	if (error == -ENODEV)
		return "tracefs is not mounted; run 'mount -t tracefs none /sys/kernel/tracing'";
	if (error == -ENOENT)
		return "the kernel has no such tracepoint; give a whole name from /sys/kernel/tracing/available_events, with no wildcard";
	return "you may not read /sys/kernel/tracing; use sudo";
}
