// SPDX-License-Identifier: GPL-2.0-only
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "symbols/carried.h"
#include "symbols/debuginfod.h"
#include "symbols/dso.h"
#include "symbols/source_text.h"
#include "util/alloc.h"
#include "util/message.h"

#define SOURCE_BYTES_MAX	(256 << 20)
#define LINE_BYTES_MAX		240

struct line {
	const char *text;
	bool asked;
};

struct pmux_source_file {
	const char *path;	/* as the debug information has it */
	char *text;
	s64 modified;		/* or 0 */
	struct line *lines;
	size_t nr_lines;
	struct pmux_source_file *previous;
};

static int compare_paths(const void *left, const void *right)
{
	const struct pmux_source_file *a = left, *b = right;

	return strcmp(a->path, b->path);
}

void pmux_source_file_free(void *node)
{
	struct pmux_source_file *file = node;

	free(file->lines);
	free(file->text);
	free(file);
}

/* Takes @path. The time of a copy says nothing. */
static void try_source(struct pmux_source_file *file, char *path, bool is_copy)
{
	struct stat status;

	if (!file->text && path && !stat(path, &status) && status.st_size &&
	    status.st_size <= SOURCE_BYTES_MAX) {
		file->text = pmux_read_regular(path, NULL);
		file->modified = file->text && !is_copy ? status.st_mtime : 0;
	}
	free(path);
}

static void find_source(const struct pmux_dso *dso, struct pmux_source_file *file)
{
	const struct pmux_symbols_options *options = &dso->symbols->options;
	const struct pmux_elf *program = dso->file;

	file->text = pmux_carried_data(dso->symbols, PMUX_CARRIED_SOURCE, file->path, NULL,
				       &file->modified);
	/* Under --symfs the sources may have lost any number of leading directories. */
	for (const char *tail = file->path; options->symfs && tail && *tail;
	     tail = strchr(tail + 1, '/'))
		try_source(file, pmux_format("%s/%s", options->symfs, tail + (*tail == '/')), true);
	try_source(file, pmux_strdup(file->path), options->symfs);
	if (!file->text && program && !options->offline)
		try_source(file, pmux_debuginfod_source(program->build_id, program->build_id_size,
							file->path), true);
	if (program && file->modified && file->modified > program->status.st_mtime)
		pmux_dso_warn(dso, "%s is newer than %s, so its lines may have moved", file->path,
			      dso->name);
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
static void split_lines(struct pmux_source_file *file)
{
	char *rest = pmux_skip_byte_order_mark(file->text);

	while (*rest) {
		char *line = rest, *end = rest + strcspn(rest, "\r\n");

		rest = end + (strncmp(end, "\r\n", 2) ? *end != '\0' : 2);
		*end = '\0';
		pmux_array_push(file->lines, file->nr_lines)->text = tidy_line(line);
	}
}

const char *pmux_dso_source_text(struct pmux_dso *dso,
				 const struct pmux_source_frame *frame)
{
	struct pmux_source_file key = { .path = frame->file }, **node, *file;

	if (!frame->file || !frame->line)
		return NULL;
	node = tsearch(&key, &dso->symbols->source_files, compare_paths);
	if (*node == &key) {
		*node = pmux_calloc(1, sizeof(key));
		(*node)->path = key.path;
		(*node)->previous = dso->symbols->last_source_file;
		dso->symbols->last_source_file = *node;
		find_source(dso, *node);
		if ((*node)->text)
			split_lines(*node);
	}
	file = *node;
	if (frame->line > file->nr_lines)
		return NULL;
	file->lines[frame->line - 1].asked = true;
	return file->lines[frame->line - 1].text;
}

void pmux_source_carry(struct pmux_symbols *symbols)
{
	struct pmux_buffer text = {};

	for (struct pmux_source_file *file = symbols->last_source_file; file;
	     file = file->previous) {
		text.length = 0;
		pmux_array_for_each(line, file->lines, file->nr_lines) {
			pmux_buffer_puts(&text, line->asked ? line->text : "");
			pmux_buffer_putc(&text, '\n');
		}
		if (text.length)
			pmux_carry_data(symbols, PMUX_CARRIED_SOURCE, file->path, text.data,
					text.length, file->modified);
	}
	free(text.data);
}
