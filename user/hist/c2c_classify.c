// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "datatype/insn.h"
#include "hist/c2c_classify.h"
#include "hist/c2c_data.h"
#include "symbols/arm64.h"
#include "symbols/srcline.h"
#include "util/alloc.h"
#include "util/compare.h"

#define INLINE_DEPTH	32
/* An access this many times rarer than the commonest, such as initialisation, is ignored. */
#define RARE		50
/* A kind of sharing this many times rarer than the other goes unmentioned. */
#define MINOR		10

static char *describe_variable(const struct pmux_sym *variable, u64 within)
{
	if (!variable || !variable->symbol)
		return NULL;
	return within ? pmux_format("%s+%" PRIu64, variable->name, within) : pmux_strdup(variable->name);
}

/* The source line is often a library's atomic, so also give the line that it was inlined in. */
static char *describe_source(struct pmux_dso *dso, u64 code)
{
	struct pmux_source_frame frames[INLINE_DEPTH];
	size_t count = pmux_dso_source(dso, code, frames, ARRAY_SIZE(frames));

	if (!count || !frames[0].file)
		return NULL;
	if (count == 1 || !frames[count - 1].file)
		return pmux_format("%s:%u", basename(frames[0].file), frames[0].line);
	return pmux_format("%s:%u in %s:%u", basename(frames[0].file), frames[0].line,
			   basename(frames[count - 1].file), frames[count - 1].line);
}

void pmux_c2c_access_describe(struct pmux_c2c_access *access, u64 code,
			      const struct pmux_sym *variable,
			      u64 within)
{
	struct pmux_dso *dso = access->function->dso;

	access->variable = describe_variable(variable, within);
	if (dso) {
		access->source = describe_source(dso, code);
		access->size = pmux_a64_decode(pmux_dso_instruction(dso, code), 0).size;
	}
}

static int compare_threads(const struct pmux_c2c_access *a, const struct pmux_c2c_access *b)
{
	return pmux_compare((u32)a->tid, (u32)b->tid) ?: pmux_compare((u32)a->cpu, (u32)b->cpu);
}

int pmux_c2c_access_compare(const void *left, const void *right)
{
	const struct pmux_c2c_access *a = left, *b = right;

	return compare_threads(a, b) ?: pmux_compare(a->offset, b->offset) ?:
	       pmux_compare(a->size, b->size) ?: strcmp(a->function->name, b->function->name) ?:
	       strcmp(a->source ?: "", b->source ?: "");
}

static int compare_contention(const void *left, const void *right)
{
	const u64 *a = ((const struct pmux_c2c_access *)left)->counts;
	const u64 *b = ((const struct pmux_c2c_access *)right)->counts;

	return pmux_compare(b[PMUX_C2C_PERIOD], a[PMUX_C2C_PERIOD]) ?:
	       pmux_compare(b[PMUX_C2C_LOADS] + b[PMUX_C2C_STORES],
			    a[PMUX_C2C_LOADS] + a[PMUX_C2C_STORES]) ?:
	       pmux_c2c_access_compare(left, right);
}

static void add_counts(u64 *sum, const u64 *counts)
{
	for (size_t i = 0; i < PMUX_C2C_NR_COUNTS; i++)
		sum[i] += counts[i];
}

/* Leaves the accesses in order of thread. */
static void merge_accesses(struct pmux_c2c_line *line)
{
	struct pmux_c2c_access *accesses = line->accesses;
	size_t kept = 0;

	qsort(accesses, line->nr_accesses, sizeof(*accesses), pmux_c2c_access_compare);
	for (size_t i = 0; i < line->nr_accesses; i++) {
		add_counts(line->counts, accesses[i].counts);
		line->threads += !kept || compare_threads(&accesses[kept - 1], &accesses[i]);
		if (!kept || pmux_c2c_access_compare(&accesses[kept - 1], &accesses[i])) {
			accesses[kept++] = accesses[i];
			continue;
		}
		add_counts(accesses[kept - 1].counts, accesses[i].counts);
		free(accesses[i].variable);
		free(accesses[i].source);
	}
	line->nr_accesses = kept;
}

/* For each byte of a line, the threads that do one thing to it: none, one, or several. */
struct byte_users {
	const struct pmux_c2c_access *first[PMUX_CACHE_LINE_BYTES_MAX];
	bool several[PMUX_CACHE_LINE_BYTES_MAX];
};

static void mark_bytes(struct byte_users *users, const struct pmux_c2c_line *line,
		       enum pmux_c2c_count what)
{
	u64 commonest = 1;

	for (size_t i = 0; i < line->nr_accesses; i++)
		commonest = MAX(commonest, line->accesses[i].counts[what]);
	pmux_array_for_each(access, line->accesses, line->nr_accesses) {
		if (access->counts[what] * RARE < commonest)
			continue;
		for (unsigned int at = access->unit_start; at < access->unit_end; at++) {
			users->first[at] = users->first[at] ?: access;
			users->several[at] |= compare_threads(users->first[at], access) != 0;
		}
	}
}

static bool used_by_another(const struct byte_users *users, const struct pmux_c2c_access *access,
			    unsigned int start, unsigned int end)
{
	for (unsigned int at = start; at < end; at++)
		if (users->several[at] ||
		    (users->first[at] && compare_threads(users->first[at], access)))
			return true;
	return false;
}

struct traffic {
	struct byte_users reads, writes;
};

/* Two threads conflict if at least one of them writes. */
static bool conflicts(const struct traffic *traffic, const struct pmux_c2c_access *access,
		      unsigned int start, unsigned int end)
{
	return used_by_another(&traffic->writes, access, start, end) ||
	       (access->counts[PMUX_C2C_STORES] &&
		used_by_another(&traffic->reads, access, start, end));
}

static enum pmux_c2c_kind kind_of(const struct pmux_c2c_line *line, unsigned int line_bytes)
{
	struct traffic traffic = {};
	u64 same_bytes = 0, other_bytes = 0;

	mark_bytes(&traffic.reads, line, PMUX_C2C_LOADS);
	mark_bytes(&traffic.writes, line, PMUX_C2C_STORES);
	pmux_array_for_each(access, line->accesses, line->nr_accesses) {
		if (conflicts(&traffic, access, access->unit_start, access->unit_end))
			same_bytes += pmux_c2c_contended(access->counts);
		else if (conflicts(&traffic, access, 0, line_bytes))
			other_bytes += pmux_c2c_contended(access->counts);
	}
	if (!same_bytes && !other_bytes)
		return PMUX_C2C_UNCLEAR;
	if (same_bytes * MINOR < other_bytes)
		return PMUX_C2C_FALSE;
	return other_bytes * MINOR < same_bytes ? PMUX_C2C_TRUE : PMUX_C2C_BOTH;
}

static bool is_for_lock(const struct pmux_c2c_line *line)
{
	u64 in_locks = 0;

	pmux_array_for_each(access, line->accesses, line->nr_accesses)
		in_locks += access->in_lock ? pmux_c2c_contended(access->counts) : 0;
	return 2 * in_locks > pmux_c2c_contended(line->counts);
}

void pmux_c2c_classify(struct pmux_c2c_line *line, unsigned int line_bytes)
{
	if (!line->nr_accesses)
		return;
	pmux_c2c_name_data(line, line_bytes);
	merge_accesses(line);
	line->for_lock = is_for_lock(line);
	line->kind = kind_of(line, line_bytes);
	qsort(line->accesses, line->nr_accesses, sizeof(*line->accesses), compare_contention);
}
