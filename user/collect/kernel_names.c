// SPDX-License-Identifier: GPL-2.0-only
/*
 * All of /proc/kallsyms is megabytes, and takes the kernel longer to print than
 * the rest of a short recording takes. So a small file is read back for its
 * kernel addresses, and gets only the symbols on either side of each.
 */
#include <stdlib.h>

#include "collect/kernel.h"
#include "perfdata/file.h"
#include "spe/decode.h"
#include "symbols/capture.h"
#include "util/alloc.h"
#include "util/compare.h"
#include "util/file.h"
#include "util/tally.h"

#define SMALL_FILE	(8U << 20)
#define KERNEL_SPACE	GENMASK_ULL(63, 52)
#define MAX_IMAGE_BYTES	(128U << 20)
#define READ_BYTES	(64U << 10)

/* A sampled address, and the nearest symbols from it down to the previous address. */
struct place {
	u64 address;
	u64 highest, lowest;
};

struct survey {
	u64 text;
	struct pmux_tally seen;
	struct place *places;		/* rising; the last only ends the one before */
	size_t count;
};

struct line {
	u64 address;
	size_t offset;
	const struct place *place;
};

static void add_code(struct survey *survey, u64 address)
{
	/* Markers in call chains are above all addresses. */
	if (address >= KERNEL_SPACE && address < (u64)PERF_CONTEXT_MAX)
		pmux_tally_at(&survey->seen, &address);
}

static void survey_sample(struct survey *survey, const struct pmux_perf_events *events,
			  struct pmux_bytes body)
{
	struct pmux_perf_sample sample;
	struct pmux_perf_branch branch;

	if (!pmux_perf_sample_parse(events, body, &sample))
		return;
	add_code(survey, sample.ip);
	add_code(survey, sample.link_register);
	while (sample.chain.size)
		add_code(survey, pmux_take_u64(&sample.chain));
	while (pmux_take_copy(&sample.branches, &branch, sizeof(branch))) {
		add_code(survey, branch.from);
		add_code(survey, branch.to);
	}
}

static void survey_trace(struct survey *survey, struct pmux_bytes trace)
{
	struct pmux_spe_decoder decoder;
	struct pmux_spe_record record;

	pmux_spe_decoder_init(&decoder, trace.data, trace.size);
	while (pmux_spe_next(&decoder, &record)) {
		add_code(survey, record.pc);
		add_code(survey, record.target);
		add_code(survey, record.previous_target);
		if (record.va - survey->text < MAX_IMAGE_BYTES)
			add_code(survey, record.va);
	}
}

static int survey_file(struct survey *survey, const struct pmux_writer *writer)
{
	char *path = pmux_format("/proc/self/fd/%d", writer->fd);
	struct pmux_perf_file file = { .name = writer->path };
	struct pmux_perf_record record;
	int ret;

	pmux_perf_events_init(&file.events);
	ret = pmux_store_open(&file.store, path) ?: pmux_perf_file_parse(&file);
	while (!ret && pmux_perf_record_next(&file.records, &record)) {
		if (record.type == PERF_RECORD_SAMPLE)
			survey_sample(survey, &file.events, record.body);
		else if (record.type == PMUX_RECORD_AUXTRACE)
			survey_trace(survey, record.trace);
	}
	pmux_perf_file_close(&file);
	free(path);
	return ret;
}

static int compare_places(const void *a, const void *b)
{
	return pmux_compare(((const struct place *)a)->address, ((const struct place *)b)->address);
}

static void list_places(struct survey *survey)
{
	pmux_tally_at(&survey->seen, &survey->text);
	pmux_tally_at(&survey->seen, (u64[]){ UINT64_MAX });
	survey->count = survey->seen.count;
	survey->places = pmux_calloc(survey->count, sizeof(*survey->places));
	for (size_t i = 0; i < survey->count; i++)
		survey->places[i] = (struct place){
			.address = *pmux_tally_key(&survey->seen, i), .lowest = UINT64_MAX,
		};
	qsort(survey->places, survey->count, sizeof(*survey->places), compare_places);
}

/* Offer a symbol to the first place that is not below it. */
static const struct place *offer(struct survey *survey, u64 symbol)
{
	struct place *low = survey->places, *high = low + survey->count - 1;

	while (low < high) {
		struct place *middle = low + (high - low) / 2;

		if (middle->address < symbol)
			low = middle + 1;
		else
			high = middle;
	}
	low->highest = MAX(low->highest, symbol);
	low->lowest = MIN(low->lowest, symbol);
	return low;
}

/* The kernel's own symbols come first, and rise; modules follow in no order. */
static bool has_enough(const struct survey *survey, const char *text, const struct line *line)
{
	return line->place->address == UINT64_MAX && survey->places[0].address == survey->text &&
	       !strchr(text, '[');
}

static void select_names(struct survey *survey, FILE *kallsyms, struct pmux_buffer *out)
{
	struct pmux_buffer all = {};
	struct line *lines = NULL;
	size_t count = 0, room = 0;
	char *text = NULL;
	ssize_t length;

	while ((length = getline(&text, &room, kallsyms)) > 0) {
		struct line *line = pmux_array_push(lines, count);

		line->address = strtoull(text, NULL, 16);
		line->offset = all.length;
		line->place = offer(survey, line->address);
		pmux_buffer_add(&all, text, length + 1);
		if (has_enough(survey, text, line))
			break;
	}
	for (const struct line *line = lines; line < lines + count; line++)
		if (line->address == line->place->highest || line->address == line->place->lowest)
			pmux_buffer_puts(out, all.data + line->offset);
	free(all.data);
	free(lines);
	free(text);
}

static int read_needed_names(const struct pmux_writer *writer, u64 text, struct pmux_buffer *out)
{
	struct survey survey = { .text = text };
	FILE *kallsyms = NULL;
	char buffer[READ_BYTES];
	int ret;

	pmux_tally_init(&survey.seen, 1, 1);
	ret = survey_file(&survey, writer);
	if (!ret && survey.seen.count)
		kallsyms = fopen("/proc/kallsyms", "re");
	if (kallsyms) {
		setvbuf(kallsyms, buffer, _IOFBF, sizeof(buffer));
		list_places(&survey);
		select_names(&survey, kallsyms, out);
		fclose(kallsyms);
	}
	pmux_tally_free(&survey.seen);
	free(survey.places);
	return ret;
}

int pmux_kernel_attach_names(struct pmux_writer *writer, u64 text)
{
	struct pmux_buffer names = {};
	int ret = 0;

	if (writer->pipe || writer->header.data.size > SMALL_FILE)
		names.data = pmux_file_read("/proc/kallsyms", &names.length);
	else
		ret = read_needed_names(writer, text, &names);
	ret = ret ?: pmux_writer_attach(writer, PMUX_ATTACHED_KALLSYMS, names.data, names.length);
	free(names.data);
	return ret;
}
