// SPDX-License-Identifier: GPL-2.0-only
/*
 * Preloaded into pmux, this stands in for the drivers of made-up PMUs, whose types start at 1000.
 * An event is a file in $DRIVER_FOLDER that is named after its attributes, and holds what each
 * read() returns. Without that file, the event is refused with $DRIVER_ERRNO. Each is logged.
 */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#define FIRST_TYPE	1000
#define CONFIG3_WORD	16

static int open_event(const struct perf_event_attr *attr, int pid, int cpu, int leader)
{
	const unsigned long long *words = (const void *)attr;
	const char *folder = getenv("DRIVER_FOLDER"), *refusal = getenv("DRIVER_ERRNO");
	char name[128], path[4096];
	FILE *log;
	int fd;

	snprintf(name, sizeof(name), "%u-%llx-%llx-%llx-%llx-%d", attr->type, attr->config,
		 attr->config1, attr->config2,
		 attr->size > CONFIG3_WORD * sizeof(*words) ? words[CONFIG3_WORD] : 0, cpu);
	snprintf(path, sizeof(path), "%s/log", folder);
	log = fopen(path, "ae");
	if (!log || !refusal)
		abort();
	fprintf(log, "%s%s\n", name, leader < 0 ? "" : " member");
	fclose(log);
	if (pid != -1 || attr->sample_period || attr->exclude_user || attr->exclude_kernel ||
	    attr->exclude_hv || attr->exclude_guest || attr->exclude_idle) {
		errno = EOPNOTSUPP;
		return -1;
	}
	snprintf(path, sizeof(path), "%s/%s", folder, name);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		errno = (int)strtol(refusal, NULL, 10);
	return fd;
}

long syscall(long sysno, ...)
{
	long (*real)(long sysno, ...) = dlsym(RTLD_NEXT, "syscall");
	const struct perf_event_attr *attr;
	long more[5];
	va_list args;

	va_start(args, sysno);
	attr = va_arg(args, void *);
	for (int i = 0; i < 5; i++)
		more[i] = va_arg(args, long);
	va_end(args);
	if (sysno == SYS_perf_event_open && attr->type >= FIRST_TYPE)
		return open_event(attr, (int)more[0], (int)more[1], (int)more[2]);
	return real(sysno, attr, more[0], more[1], more[2], more[3], more[4]);
}
