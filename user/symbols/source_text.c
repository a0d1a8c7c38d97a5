// SPDX-License-Identifier: GPL-2.0-only
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "symbols/dso.h"
#include "symbols/source_text.h"
#include "util/alloc.h"
#include "util/message.h"

#define SOURCE_BYTES_MAX	(256 << 20)
#define LINE_BYTES_MAX		240

struct source_file {
	const char *path;	/* as the debug information has it */
	char *text;
	char **lines;
	size_t nr_lines;
};

static int compare_paths(const void *left, const void *right)
{
	const struct source_file *a = left, *b = right;

	return strcmp(a->path, b->path);
}

void pmux_source_file_free(void *node)
{
	struct source_file *file = node;

	free(file->lines);
	free(file->text);
	free(file);
}

/* Takes @path. */
static char *read_source(const struct pmux_dso *dso, char *path)
{
	struct stat status;
	char *text = NULL;

	if (!stat(path, &status) && status.st_size && status.st_size <= SOURCE_BYTES_MAX)
		text = pmux_read_regular(path, NULL);
	/* Modification times say nothing about copies, such as those under --symfs. */
	if (text && !dso->symbols->options.symfs && dso->file &&
	    status.st_mtime > dso->file->status.st_mtime)
		pmux_dso_warn(dso, "%s is newer than %s, so its lines may have moved", path,
			      dso->name);
	free(path);
	return text;
}

/* Under --symfs the sources may have lost any number of leading directories. */
static char *find_source(const struct pmux_dso *dso, const char *path)
{
	const char *symfs = dso->symbols->options.symfs;
	char *text = NULL;

	for (const char *tail = path; symfs && tail && *tail && !text; tail = strchr(tail + 1, '/'))
		text = read_source(dso, pmux_format("%s/%s", symfs, tail + (*tail == '/')));
	return text ?: read_source(dso, pmux_strdup(path));
}

static char *tidy_line(char *line)
{
	size_t length;

	line += strspn(line, " \t");
	length = strnlen(line, LINE_BYTES_MAX);
	while (length && strchr(" \t", line[length - 1]))
		length--;
	line[length] = '\0';
	for (char *tab = strchr(line, '\t'); tab; tab = strchr(tab, '\t'))
		*tab = ' ';
	return line;
}

/* Lines end as they do for a compiler: in LF, CR LF or CR. */
static void split_lines(struct source_file *file)
{
	char *rest = pmux_skip_byte_order_mark(file->text);

	while (*rest) {
		char *line = rest, *end = rest + strcspn(rest, "\r\n");

		rest = end + (strncmp(end, "\r\n", 2) ? *end != '\0' : 2);
		*end = '\0';
		*pmux_array_push(file->lines, file->nr_lines) = tidy_line(line);
	}
}

const char *pmux_dso_source_text(struct pmux_dso *dso,
				 const struct pmux_source_frame *frame)
{
	struct source_file key = { .path = frame->file }, **node, *file;

	if (!frame->file || !frame->line)
		return NULL;
	node = tsearch(&key, &dso->symbols->source_files, compare_paths);
	if (*node == &key) {
		*node = pmux_calloc(1, sizeof(key));
		**node = (struct source_file){ key.path, find_source(dso, key.path), NULL, 0 };
		if ((*node)->text)
			split_lines(*node);
	}
	file = *node;
	return frame->line <= file->nr_lines ? file->lines[frame->line - 1] : NULL;
}
