// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "profile/cursor.h"
#include "util/alloc.h"

/* Give the decoder the piece of the extent that begins at @base. */
static void feed(struct pmux_cursor *cursor, u64 base)
{
	struct pmux_range rest = cursor->extent->range;
	struct pmux_bytes piece;

	pmux_range_take(&rest, base);
	piece = pmux_content_get(&cursor->view,
				 pmux_range_take(&rest, PMUX_PIECE_BYTES + PMUX_SPE_OVERLAP));
	pmux_spe_decoder_feed(&cursor->decoder, piece.data, piece.size);
	cursor->decoder.base = base;
	if (rest.size)
		cursor->decoder.refill_at = PMUX_PIECE_BYTES;
}

static void refill(struct pmux_spe_decoder *decoder)
{
	size_t at = decoder->at - PMUX_PIECE_BYTES;

	feed(container_of(decoder, struct pmux_cursor, decoder), decoder->base + PMUX_PIECE_BYTES);
	decoder->at = at;
}

struct pmux_cursor *pmux_cursor_new(const struct pmux_recording *recording)
{
	struct pmux_cursor *cursor = pmux_calloc(1, sizeof(*cursor));

	cursor->recording = recording;
	cursor->view.content = recording->file.content;
	pmux_spe_decoder_init(&cursor->decoder, NULL, 0);
	cursor->decoder.refill = refill;
	return cursor;
}

void pmux_cursor_free(struct pmux_cursor *cursor, struct pmux_decoded *decoded)
{
	if (decoded) {
		decoded->records += cursor->decoded.records;
		decoded->untimed += cursor->decoded.untimed;
		decoded->damaged += cursor->decoder.damaged;
		decoded->cut += cursor->decoder.cut;
	}
	pmux_hashmap_free(&cursor->totals);
	pmux_content_view_free(&cursor->view);
	free(cursor->counts);
	free(cursor);
}

void pmux_cursor_start(struct pmux_cursor *cursor, const struct pmux_extent *extent)
{
	const struct pmux_recording *recording = cursor->recording;

	cursor->extent = extent;
	cursor->walk = pmux_walk_over(&cursor->view, extent->range);
	cursor->sample = (struct pmux_sample){ .time = extent->time };
	if (recording->totals_before.count) {
		pmux_hashmap_free(&cursor->totals);
		pmux_hashmap_init(&cursor->totals, 2, 1);
	}
	if (!extent->spe)
		return;
	feed(cursor, 0);
	cursor->sample.event = recording->spe_event;
	cursor->sample.cpu = extent->cpu;
	cursor->sample.task = &recording->threads.nobody;
	cursor->sample.sources = pmux_recording_sources(recording, extent->cpu);
}

static u64 count_since_last(struct pmux_cursor *cursor, u64 id, u64 thread, u64 total)
{
	const struct pmux_recording *recording = cursor->recording;
	u64 key[] = { cursor->extent - recording->extents, id, thread };
	const u64 *last = pmux_hashmap_find(&cursor->totals, key + 1) ?:
			  pmux_hashmap_find(&recording->totals_before, key);
	u64 count = last && *last <= total ? total - *last : total;

	*pmux_hashmap_at(&cursor->totals, key + 1) = total;
	return count;
}

static void take_counts(struct pmux_cursor *cursor, struct pmux_perf_sample *parsed)
{
	struct pmux_sample *sample = &cursor->sample;

	cursor->counts = pmux_realloc(cursor->counts, parsed->group.size / parsed->group_stride,
				      sizeof(*cursor->counts));
	sample->counts = cursor->counts;
	while (parsed->group.size) {
		struct pmux_bytes member = pmux_take(&parsed->group, 1, parsed->group_stride);
		u64 id = pmux_word_at(member.data, 1);
		struct pmux_count count = {
			.event = pmux_perf_event_by_id(&cursor->recording->file.events, id),
			.value = count_since_last(cursor, id, pmux_counting_thread(&parsed->origin),
						  pmux_word_at(member.data, 0)),
		};

		if (count.event && count.event != sample->event)
			cursor->counts[sample->nr_counts++] = count;
	}
}

static void describe_operation(struct pmux_spe_record *hw, const struct pmux_perf_sample *parsed)
{
	union perf_mem_data_src source = { .val = parsed->data_source };

	hw->pc = parsed->ip;
	hw->va = parsed->address;
	hw->pa = parsed->physical_address;
	hw->lat_total = MIN(parsed->weight, UINT16_MAX);
	if (source.mem_op & (PERF_MEM_OP_LOAD | PERF_MEM_OP_STORE))
		hw->op = source.mem_op & PERF_MEM_OP_LOAD ? PMUX_OP_LOAD : PMUX_OP_STORE;
	hw->has = (parsed->origin.event->attr.sample_type & PERF_SAMPLE_IP ? PMUX_HAS_PC : 0) |
		  (hw->va ? PMUX_HAS_VA : 0) | (hw->pa ? PMUX_HAS_PA : 0) |
		  (hw->lat_total ? PMUX_HAS_LAT_TOTAL : 0) | (hw->op ? PMUX_HAS_OP : 0);
}

static void convert(struct pmux_cursor *cursor, const struct pmux_perf_record *record,
		    struct pmux_perf_sample *parsed)
{
	const struct pmux_perf_origin *origin = &parsed->origin;
	u16 mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
	u64 untimed = MAX(cursor->sample.time,
			  cursor->walk.record.offset - cursor->recording->file.records.offset);

	cursor->sample = (struct pmux_sample){
		.event = origin->event,
		.time = origin->timed ? origin->time : untimed,
		.timed = origin->timed,
		.kernel = mode == PERF_RECORD_MISC_KERNEL || mode == PERF_RECORD_MISC_HYPERVISOR,
		.guest = mode == PERF_RECORD_MISC_GUEST_KERNEL ||
			mode == PERF_RECORD_MISC_GUEST_USER,
		.runnable = record->misc & PMUX_PERF_MISC_RUNNABLE,
		.cpu = origin->cpu,
		.pid = origin->pid,
		.tid = origin->tid,
		.task = &cursor->recording->threads.nobody,
		.weight = parsed->weight ?: parsed->period,
		.period = parsed->period,
		.data_source = parsed->data_source,
		.link_register = parsed->user_link_register,
		.kernel_link_register = parsed->link_register,
		.chain = parsed->chain.data,
		.chain_length = parsed->chain.size / sizeof(u64),
		.user = parsed->user,
		.window = parsed->raw,
		.branches = parsed->branches.data,
		.nr_branches = parsed->branches.size / sizeof(struct pmux_perf_branch),
	};
	describe_operation(&cursor->sample.hw, parsed);
	if (parsed->group.size && cursor->totals.slots)
		take_counts(cursor, parsed);
}

bool pmux_cursor_next_in_run(struct pmux_cursor *cursor)
{
	struct pmux_perf_record record;
	struct pmux_perf_sample parsed;

	while (pmux_walk_next(&cursor->walk, &record)) {
		if (record.type == PERF_RECORD_SAMPLE &&
		    pmux_perf_sample_parse(&cursor->recording->file.events, record.body, &parsed) &&
		    (cursor->windows || !pmux_perf_event_has_windows(parsed.origin.event))) {
			convert(cursor, &record, &parsed);
			return true;
		}
	}
	return false;
}
