// SPDX-License-Identifier: GPL-2.0-only
/*
 * elfutils' client is loaded on first use, as libdw itself does it. Linking with it would load
 * curl and a TLS library into every command, and it has no static form.
 */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "elf/elf_file.h"
#include "symbols/debuginfod.h"
#include "util/message.h"
#include "util/progress.h"
#include "util/text.h"

#define LIBRARY "libdebuginfod.so.1"

struct debuginfod_client;

typedef int find_fn(struct debuginfod_client *client, const u8 *id, int size, char **found);
typedef int progress_fn(struct debuginfod_client *client, long done, long total);

static struct {
	struct debuginfod_client *(*begin)(void);
	void (*set_progressfn)(struct debuginfod_client *client, progress_fn *show);
	find_fn *find_executable, *find_debuginfo;
	int (*find_source)(struct debuginfod_client *client, const u8 *id, int size,
			   const char *path, char **found);
} elfutils;

/* A client serves one thread at a time. The lock guards all of these. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct debuginfod_client *client;
static struct pmux_progress progress;
static bool started, warned;

static int show_progress(struct debuginfod_client *asking, long done, long total)
{
	progress.total = MAX(total, 0);
	pmux_progress_show(&progress, done);
	return 0;
}

static void start_client(void)
{
	/* A static program has no loader, and what it loads would bring a second C library. */
	bool is_static = !getauxval(AT_BASE);
	void *library = is_static ? NULL : dlopen(LIBRARY, RTLD_NOW);

	if (!library) {
		pmux_warn("DEBUGINFOD_URLS is not used: %s",
			  is_static ? "a static build of pmux cannot load " LIBRARY :
			  "install elfutils' " LIBRARY);
		return;
	}
	elfutils.begin = dlsym(library, "debuginfod_begin");
	elfutils.set_progressfn = dlsym(library, "debuginfod_set_progressfn");
	elfutils.find_executable = dlsym(library, "debuginfod_find_executable");
	elfutils.find_debuginfo = dlsym(library, "debuginfod_find_debuginfo");
	elfutils.find_source = dlsym(library, "debuginfod_find_source");
	client = elfutils.begin();
	if (client)
		elfutils.set_progressfn(client, show_progress);
}

static void note_failure(int error)
{
	if (!warned)
		pmux_warn("debuginfod failed: %s; names and lines may be missing\n"
			  "  Check DEBUGINFOD_URLS, or unset it. DEBUGINFOD_VERBOSE=1 says more.",
			  strerror(error));
	warned = true;
	/* Each further file would cost another wait. */
	if (error == ETIME || error == ETIMEDOUT)
		client = NULL;
}

enum kind { EXECUTABLE, DEBUGINFO, SOURCE };

static char *ask(enum kind kind, const u8 *id, int size, const char *source)
{
	char *found = NULL;
	int fd;

	pmux_progress_start(&progress, "downloading", 0);
	if (kind == SOURCE)
		fd = elfutils.find_source(client, id, size, source, &found);
	else if (kind == DEBUGINFO)
		fd = elfutils.find_debuginfo(client, id, size, &found);
	else
		fd = elfutils.find_executable(client, id, size, &found);
	pmux_progress_end(&progress);
	if (fd >= 0) {
		close(fd);
		return found;
	}
	if (fd != -ENOENT)
		note_failure(-fd);
	return NULL;
}

static char *fetch(enum kind kind, const u8 *id, size_t size, const char *source)
{
	char *found;

	if (!*pmux_text_skip_blanks(getenv("DEBUGINFOD_URLS") ?: "") || !size ||
	    pmux_build_id_is_stamp(id, size))
		return NULL;
	pthread_mutex_lock(&lock);
	if (!started)
		start_client();
	started = true;
	found = client ? ask(kind, id, (int)size, source) : NULL;
	pthread_mutex_unlock(&lock);
	return found;
}

char *pmux_debuginfod_file(const u8 *build_id, size_t size)
{
	return fetch(EXECUTABLE, build_id, size, NULL);
}

char *pmux_debuginfod_debug_file(const u8 *build_id, size_t size)
{
	return fetch(DEBUGINFO, build_id, size, NULL);
}

char *pmux_debuginfod_source(const u8 *build_id, size_t size, const char *path)
{
	return *path == '/' ? fetch(SOURCE, build_id, size, path) : NULL;
}
