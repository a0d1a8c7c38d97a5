// SPDX-License-Identifier: GPL-2.0-only
/*
 * All of /proc/kallsyms is megabytes, and takes the kernel longer to print than
 * the rest of a short recording takes. So a small file is read back for its
 * kernel addresses, and the module is asked for the symbol of each.
 */
#include <stdlib.h>

#include "elf/symtab.h"
#include "perfdata/decompress.h"
#include "perfdata/walk.h"
#include "record/kernel_symbols.h"
#include "spe/decode.h"
#include "symbols/embed.h"
#include "util/alloc.h"
#include "util/compare.h"
#include "util/file.h"
#include "util/hashmap.h"

#define SMALL_FILE	(8U << 20)
#define KERNEL_SPACE	GENMASK_ULL(63, 52)
#define MAX_IMAGE_BYTES	(128U << 20)

struct kallsyms_scan {
	u64 text;
	struct pmux_hashmap seen;		/* an address, and its type as in kallsyms */
};

struct addr {
	u64 address;
	char type;
};

static void add_code(struct kallsyms_scan *scan, u64 address)
{
	/* Markers in call chains are above all addresses. */
	if (address >= KERNEL_SPACE && address < (u64)PERF_CONTEXT_MAX)
		pmux_hashmap_at(&scan->seen, (u64[]){ address, 'T' });
}

static void scan_sample(struct kallsyms_scan *scan, const struct pmux_perf_events *events,
			struct pmux_bytes body)
{
	struct pmux_perf_sample sample;
	struct pmux_perf_branch branch;

	if (!pmux_perf_sample_parse(events, body, &sample))
		return;
	add_code(scan, sample.ip);
	add_code(scan, sample.link_register);
	while (sample.chain.size)
		add_code(scan, pmux_take_u64(&sample.chain));
	while (pmux_take_copy(&sample.branches, &branch, sizeof(branch))) {
		add_code(scan, branch.from);
		add_code(scan, branch.to);
	}
}

static void scan_trace(struct kallsyms_scan *scan, struct pmux_bytes trace)
{
	struct pmux_spe_decoder decoder;
	struct pmux_spe_record record;

	pmux_spe_decoder_init(&decoder, trace.data, trace.size);
	while (pmux_spe_next(&decoder, &record)) {
		add_code(scan, record.pc);
		add_code(scan, record.target);
		add_code(scan, record.previous_target);
		if (record.va - scan->text < MAX_IMAGE_BYTES)
			pmux_hashmap_at(&scan->seen, (u64[]){ record.va, 'D' });
	}
}

static int scan_file(struct kallsyms_scan *scan, const struct pmux_writer *writer)
{
	char *path = pmux_format("/proc/self/fd/%d", writer->fd);
	struct pmux_perf_file file = {};
	struct pmux_perf_record record;
	struct pmux_content_view view, traces;
	struct pmux_walk walk;
	int ret = pmux_perf_file_open(&file, path);

	file.name = writer->path;
	ret = ret ?: pmux_perf_file_parse(&file);
	if (!ret && writer->desc->compression_level)
		ret = pmux_perf_file_decompress(&file);
	view = (struct pmux_content_view){ .content = file.content };
	traces = view;
	walk = pmux_walk_over(&view, file.records);
	while (!ret && pmux_walk_next(&walk, &record)) {
		if (record.type == PERF_RECORD_SAMPLE)
			scan_sample(scan, &file.events, record.body);
		else if (record.type == PMUX_RECORD_AUXTRACE)
			scan_trace(scan, pmux_content_get(&traces, walk.trace));
	}
	pmux_content_view_free(&view);
	pmux_content_view_free(&traces);
	pmux_perf_file_close(&file);
	free(path);
	return ret;
}

static int compare_addrs(const void *a, const void *b)
{
	return pmux_compare(((const struct addr *)a)->address, ((const struct addr *)b)->address);
}

static struct addr *sorted_addrs(const struct pmux_hashmap *seen)
{
	struct addr *addrs = pmux_calloc(seen->count, sizeof(*addrs));

	for (size_t i = 0; i < seen->count; i++)
		addrs[i] = (struct addr){ pmux_hashmap_key(seen, i)[0], pmux_hashmap_key(seen,
											 i)[1] };
	qsort(addrs, seen->count, sizeof(*addrs), compare_addrs);
	return addrs;
}

/*
 * The kernel gives only the first name at an address. After a marker, add the others, for the
 * report to choose from as it does in a large recording. The usual one, _stext, is near the top.
 */
static void add_aliases(u64 address, struct pmux_buffer *out)
{
	FILE *kallsyms = fopen("/proc/kallsyms", "re");
	char line[1024];

	if (!kallsyms)
		return;
	while (fgets(line, sizeof(line), kallsyms) && strtoull(line, NULL, 16) <= address)
		if (strtoull(line, NULL, 16) == address)
			pmux_buffer_puts(out, line);
	fclose(kallsyms);
}

/* Unless @symbol covers @address already, look it up into @symbol, and add its kallsyms line. */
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

static int add_symbols(struct pmux_session *session, const struct addr *addrs, size_t count,
		       struct pmux_buffer *out)
{
	struct armpmu_x_symbol symbol = {};
	u64 last_marker = 0;
	int ret = 0;

	for (size_t i = 0; i < count && !ret; i++) {
		u64 end;

		ret = add_symbol(session, &symbol, addrs[i].address, addrs[i].type, out);
		if (symbol.start != last_marker && !*symbol.module &&
		    pmux_kallsyms_is_marker(symbol.name)) {
			last_marker = symbol.start;
			add_aliases(symbol.start, out);
		}
		end = symbol.start + symbol.length;
		/* kallsyms has no sizes: only the next symbol says where this one ends. */
		if (!ret && symbol.start && (i + 1 == count || addrs[i + 1].address >= end))
			ret = add_symbol(session, &symbol, end, addrs[i].type, out);
	}
	return ret;
}

static int read_needed_symbols(struct pmux_session *session, const struct pmux_writer *writer,
			       u64 text, struct pmux_buffer *out)
{
	struct kallsyms_scan scan = { .text = text };
	struct addr *addrs;
	int ret;

	pmux_hashmap_init(&scan.seen, 2, 1);
	ret = scan_file(&scan, writer);
	addrs = sorted_addrs(&scan.seen);
	ret = ret ?: add_symbols(session, addrs, scan.seen.count, out);
	pmux_hashmap_free(&scan.seen);
	free(addrs);
	return ret;
}

int pmux_kernel_attach_symbols(struct pmux_session *session, struct pmux_writer *writer, u64 text)
{
	struct pmux_buffer kallsyms = {};
	int ret = pmux_writer_settle(writer);

	if (ret)
		return ret;
	if (writer->pipe || pmux_writer_size(writer) + writer->saved > SMALL_FILE)
		kallsyms.data = pmux_file_read("/proc/kallsyms", &kallsyms.length);
	else
		ret = read_needed_symbols(session, writer, text, &kallsyms);
	ret = ret ?: pmux_writer_attach(writer, PMUX_EMBEDDED_KALLSYMS, kallsyms.data,
					kallsyms.length);
	free(kallsyms.data);
	return ret;
}
