// SPDX-License-Identifier: GPL-2.0-only
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/bus_error.h"
#include "util/file.h"
#include "util/message.h"

/* The path in the line of @maps that holds @address, or NULL. */
static const char *file_at(char *maps, u64 address)
{
	char *line;

	while ((line = strsep(&maps, "\n")) && *line) {
		u64 start = strtoull(line, &line, 16), end = strtoull(line + 1, &line, 16);

		if (address >= start && address < end)
			return strchr(line, '/');
	}
	return NULL;
}

/* The fault comes from a read of the file, and so never from inside malloc(). */
static void explain(int number, siginfo_t *info, void *context)
{
	static pthread_mutex_t first = PTHREAD_MUTEX_INITIALIZER;
	const char *path = NULL;

	pthread_mutex_lock(&first);
	if (info->si_code == BUS_ADRERR)
		path = file_at(pmux_file_read("/proc/self/maps", NULL), (uintptr_t)info->si_addr);
	if (path) {
		pmux_error("'%s' was cut short while it was being read, or its disk failed; run the command again",
			   path);
		exit(EXIT_FAILURE);
	}
	signal(number, SIG_DFL);
	raise(number);
}

void pmux_explain_bus_errors(void)
{
	sigaction(SIGBUS, &(struct sigaction){ .sa_sigaction = explain, .sa_flags = SA_SIGINFO },
		  NULL);
}
