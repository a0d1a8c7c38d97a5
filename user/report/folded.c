// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "report/folded.h"
#include "util/alloc.h"
#include "util/buffer.h"

/* A semicolon would split the name in two. */
static void add_frame(struct pmux_buffer *line, const char *name, bool inlined)
{
	size_t start = line->length;

	pmux_buffer_text(line, name);
	for (; start < line->length; start++)
		if (line->data[start] == ';')
			line->data[start] = ':';
	/* This is the mark that flame-graph tools colour. */
	pmux_buffer_puts(line, inlined ? "_[i];" : ";");
}

static char *fold(const struct pmux_calltree *calltree, size_t leaf, bool with_event)
{
	size_t path[PMUX_MAX_FRAMES + 2], depth = 0;
	struct pmux_buffer line = {};

	for (size_t node = leaf; node != PMUX_CALLTREE_ROOT; node = calltree->nodes[node].parent)
		path[depth++] = node;
	if (with_event)
		add_frame(&line, calltree->nodes[leaf].event->name, false);
	while (depth--) {
		const struct pmux_calltree_node *node = &calltree->nodes[path[depth]];

		add_frame(&line, node->name, node->function && node->function->inlined);
	}
	line.data[line.length - 1] = '\0';
	return line.data;
}

struct folded {
	char *text;
	u64 weight;
};

static int compare_folded(const void *left, const void *right)
{
	return strcmp(((const struct folded *)left)->text, ((const struct folded *)right)->text);
}

/*
 * At a fixed period, a stack is counted in samples of that period. The unit is 1 event if the
 * period varies, or if that would leave any stack with a remainder.
 */
static u64 unit_of(const struct pmux_calltree *calltree)
{
	const struct perf_event_attr *attr = &calltree->nodes[0].event->attr;

	if (attr->freq || !attr->sample_period || calltree->nodes[0].event->spe)
		return 1;
	for (size_t i = 0; i < calltree->count; i++)
		if (calltree->nodes[i].self % attr->sample_period)
			return 1;
	return attr->sample_period;
}

void pmux_calltree_print_folded(const struct pmux_calltree *calltree, FILE *out)
{
	struct folded *lines = pmux_calloc(calltree->count, sizeof(*lines));
	bool several_events = false;
	size_t count = 0;
	u64 unit;

	for (size_t i = 0; i < calltree->count; i++)
		several_events |= calltree->nodes[i].event != calltree->nodes[0].event;
	unit = calltree->count && !several_events ? unit_of(calltree) : 1;
	for (size_t i = 0; i < calltree->count; i++)
		if (calltree->nodes[i].self)
			lines[count++] = (struct folded){ fold(calltree, i, several_events),
							  calltree->nodes[i].self / unit };
	qsort(lines, count, sizeof(*lines), compare_folded);
	for (size_t i = 0; i < count; i++) {
		/* Different functions can have one name. */
		if (i + 1 < count && !compare_folded(&lines[i], &lines[i + 1]))
			lines[i + 1].weight += lines[i].weight;
		else
			fprintf(out, "%s %" PRIu64 "\n", lines[i].text, lines[i].weight);
		free(lines[i].text);
	}
	free(lines);
}
