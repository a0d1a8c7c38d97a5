// SPDX-License-Identifier: GPL-2.0-only
/* Tell libiberty.h that the C library declares basename(). */
#define HAVE_DECL_BASENAME 1

#include <libiberty/demangle.h>
#include <stdlib.h>
#include <string.h>

/* libiberty has one of its own. */
#undef ARRAY_SIZE

#include "symbols/demangle.h"
#include "symbols/symtab.h"
#include "util/alloc.h"

char *pmux_demangle(const char *name)
{
	const char *suffix = strchrnul(name, '@');
	char *bare = pmux_strndup(name, suffix - name);
	char *plain = rust_demangle(bare, DMGL_NO_OPTS);
	const char *clone = "";
	char *whole;

	if (!plain) {
		plain = cplus_demangle_v3(bare, DMGL_NO_OPTS);
		/* Leaving out the parameters also drops ".cold" and the like. */
		clone = plain ? strchrnul(bare, '.') : "";
	}
	whole = pmux_format("%s%s%s", plain ?: bare, clone, strcmp(suffix, "@plt") ? "" : suffix);
	free(plain);
	free(bare);
	return whole;
}
