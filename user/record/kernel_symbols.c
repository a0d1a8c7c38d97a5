// SPDX-License-Identifier: GPL-2.0-only
/*
 * All of /proc/kallsyms is megabytes, and takes the kernel longer to print than
 * the rest of a short recording takes. So a small file is read back for its
 * kernel addresses, and the module is asked for the symbol of each.
 */
#include <stdlib.h>

#include "perfdata/file.h"
#include "record/kernel.h"
#include "spe/decode.h"
#include "symbols/embed.h"
#include "util/alloc.h"
#include "util/compare.h"
#include "util/file.h"
#include "util/hashmap.h"

#define SMALL_FILE	(8U << 20)
#define KERNEL_SPACE	GENMASK_ULL(63, 52)
#define MAX_IMAGE_BYTES	(128U << 20)

struct survey {
	u64 text;
	struct pmux_hashmap seen;		/* an address, and its type as in kallsyms */
};

struct place {
	u64 address;
	char type;
};

static void add_code(struct survey *survey, u64 address)
{
	/* Markers in call chains are above all addresses. */
	if (address >= KERNEL_SPACE && address < (u64)PERF_CONTEXT_MAX)
		pmux_hashmap_at(&survey->seen, (u64[]){ address, 'T' });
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
			pmux_hashmap_at(&survey->seen, (u64[]){ record.va, 'D' });
	}
}

static int survey_file(struct survey *survey, const struct pmux_writer *writer)
{
	char *path = pmux_format("/proc/self/fd/%d", writer->fd);
	struct pmux_perf_file file = { .name = writer->path };
	struct pmux_perf_record record;
	int ret;

	pmux_perf_events_init(&file.events);
	ret = pmux_input_map_open(&file.store, path) ?: pmux_perf_file_parse(&file);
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

static struct place *list_places(const struct pmux_hashmap *seen)
{
	struct place *places = pmux_calloc(seen->count, sizeof(*places));

	for (size_t i = 0; i < seen->count; i++)
		places[i] = (struct place){ pmux_hashmap_key(seen, i)[0], pmux_hashmap_key(seen, i)[1] };
	qsort(places, seen->count, sizeof(*places), compare_places);
	return places;
}

/* Unless it is @symbol already, make it the one at @address, and add its line. */
static int add_symbol(struct pmux_session *session, struct armpmu_x_symbol *symbol, u64 address,
		      char type, struct pmux_buffer *out)
{
	char *line;
	int ret;

	if (address - symbol->start < symbol->length)
		return 0;
	*symbol = (struct armpmu_x_symbol){ .size = sizeof(*symbol), .address = address };
	ret = pmux_session_call(session, ARMPMU_X_GET_SYMBOL, symbol);
	if (ret || !symbol->start)
		return ret;
	line = pmux_format(*symbol->module ? "%016llx %c %s\t[%s]\n" : "%016llx %c %s\n",
			   symbol->start, type, symbol->name, symbol->module);
	pmux_buffer_puts(out, line);
	free(line);
	return 0;
}

static int name_places(struct pmux_session *session, const struct place *places, size_t count,
		       struct pmux_buffer *out)
{
	struct armpmu_x_symbol symbol = {};
	int ret = 0;

	for (size_t i = 0; i < count && !ret; i++) {
		u64 end;

		ret = add_symbol(session, &symbol, places[i].address, places[i].type, out);
		end = symbol.start + symbol.length;
		/* kallsyms has no sizes: only the next symbol says where this one ends. */
		if (!ret && symbol.start && (i + 1 == count || places[i + 1].address >= end))
			ret = add_symbol(session, &symbol, end, places[i].type, out);
	}
	return ret;
}

static int read_needed_names(struct pmux_session *session, const struct pmux_writer *writer,
			     u64 text, struct pmux_buffer *out)
{
	struct survey survey = { .text = text };
	struct place *places;
	int ret;

	pmux_hashmap_init(&survey.seen, 2, 1);
	ret = survey_file(&survey, writer);
	places = list_places(&survey.seen);
	ret = ret ?: name_places(session, places, survey.seen.count, out);
	pmux_hashmap_free(&survey.seen);
	free(places);
	return ret;
}

int pmux_kernel_attach_names(struct pmux_session *session, struct pmux_writer *writer, u64 text)
{
	struct pmux_buffer names = {};
	int ret = 0;

	if (writer->pipe || writer->header.data.size > SMALL_FILE)
		names.data = pmux_file_read("/proc/kallsyms", &names.length);
	else
		ret = read_needed_names(session, writer, text, &names);
	ret = ret ?: pmux_writer_attach(writer, PMUX_ATTACHED_KALLSYMS, names.data, names.length);
	free(names.data);
	return ret;
}
