// SPDX-License-Identifier: GPL-2.0-only
/* Tell libiberty.h that the C library declares basename(). */
#define HAVE_DECL_BASENAME 1

#if __has_include(<libiberty/demangle.h>)
#include <libiberty/demangle.h>
#else /* Red Hat's place for it */
#include <demangle.h>
#endif
#include <pthread.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

/* libiberty has one of its own. */
#undef ARRAY_SIZE

#include "elf/demangle.h"
#include "util/alloc.h"
#include "util/buffer.h"

/* libiberty works on the stack, and so refuses a longer name unless it is told not to. */
#define ORDINARY_LENGTH	(DEMANGLE_RECURSION_LIMIT / 2)
/* Each few bytes of a mangled name can double its length in plain text. */
#define PLAIN_MAX	(4 << 20)

struct demangling {
	const char *mangled;
	struct pmux_buffer plain;
	jmp_buf too_long;
	bool is_cxx;
};

static void add_text(const char *text, size_t length, void *context)
{
	struct demangling *job = context;

	if (job->plain.length > PLAIN_MAX)
		longjmp(job->too_long, 1);
	/* An empty name in a Rust symbol comes as NULL. */
	if (length)
		pmux_buffer_add(&job->plain, text, length);
}

/* Leaves @plain empty on failure. */
static void *demangle(void *context)
{
	struct demangling *job = context;

	if (!setjmp(job->too_long)) {
		if (job->is_cxx ?
		    cplus_demangle_v3_callback(job->mangled, DMGL_PARAMS | DMGL_RET_DROP |
					       DMGL_NO_RECURSE_LIMIT, add_text, job) :
		    rust_demangle_callback(job->mangled, DMGL_NO_OPTS, add_text, job))
			return NULL;
	}
	job->plain.length = 0;
	return NULL;
}

/*
 * The parser recurses at most once for each byte. The printer has two words for each pair of a
 * template ('I') and a reference ('R' or 'O'), and may count each of those twice.
 */
static size_t stack_needed(const char *mangled)
{
	size_t length = 0, templates = 0, references = 0;

	for (; mangled[length]; length++) {
		templates += mangled[length] == 'I';
		references += mangled[length] == 'R' || mangled[length] == 'O';
	}
	return (8 << 20) + 1024 * length + 8 * sizeof(void *) * templates * references;
}

static void demangle_on_own_stack(struct demangling *job)
{
	pthread_attr_t attributes;
	pthread_t thread;

	pthread_attr_init(&attributes);
	if (!pthread_attr_setstacksize(&attributes, stack_needed(job->mangled)) &&
	    !pthread_create(&thread, &attributes, demangle, job))
		pthread_join(thread, NULL);
	pthread_attr_destroy(&attributes);
}

char *pmux_demangle(const char *name)
{
	const char *suffix = strchrnul(name, '@');
	char *bare = pmux_strndup(name, suffix - name);
	struct demangling job = { .mangled = bare };
	size_t used = suffix - name;

	demangle(&job);
	if (!job.plain.length) {
		/* A clone keeps its ending as in C: "f(int).cold". */
		used = strcspn(bare, ".");
		bare[used] = '\0';
		job.is_cxx = true;
		if (used <= ORDINARY_LENGTH)
			demangle(&job);
		else
			demangle_on_own_stack(&job);
	}
	used = job.plain.length ? used : 0;
	pmux_buffer_add(&job.plain, name + used, suffix - name - used);
	pmux_buffer_puts(&job.plain, strcmp(suffix, "@plt") ? "" : suffix);
	free(bare);
	bare = pmux_strndup(job.plain.data, job.plain.length);
	free(job.plain.data);
	return bare;
}

bool pmux_is_deleting_destructor(const char *name)
{
	size_t length = strcspn(name, ".@");

	return !strncmp(name, "_Z", 2) && length > 4 && !strncmp(name + length - 4, "D0Ev", 4);
}
