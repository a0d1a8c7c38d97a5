// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>

#include "said.h"

static FILE *real_stderr;
static char *text;
static size_t size;

void said_listen(void)
{
	real_stderr = stderr;
	stderr = open_memstream(&text, &size);
}

char *said_text(void)
{
	fclose(stderr);
	stderr = real_stderr;
	return text;
}
