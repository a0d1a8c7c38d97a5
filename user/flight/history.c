// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "flight/history.h"
#include "perfdata/own_records.h"
#include "spe/decode.h"

static void drop_older(struct pmux_history *history)
{
	struct pmux_bytes records = pmux_buffer_bytes(&history->older);
	struct pmux_buffer emptied = history->older;
	struct pmux_perf_record record;

	while (pmux_perf_record_next(&records, &record))
		history->whole_from = MAX(history->whole_from, pmux_own_record_id(&record).time + 1);
	emptied.length = 0;
	history->older = history->newer;
	history->newer = emptied;
}

void pmux_history_add(struct pmux_history *history, const struct iovec *spans, int count)
{
	if (history->newer.length >= history->least)
		drop_older(history);
	pmux_buffer_add_spans(&history->newer, spans, count);
}

static bool holds(struct pmux_window window, u64 time)
{
	return time >= window.from && time <= window.until;
}

/* @aux is the record before @chunk. It goes along, for its time and its flags. */
static void copy_chunk(const struct pmux_perf_record *aux, const struct pmux_perf_record *chunk,
		       struct pmux_window window, const struct pmux_perf_time_conv *clock,
		       struct pmux_buffer *out)
{
	u64 drained = pmux_own_record_id(aux).time;
	size_t start = out->length, trace;
	struct pmux_spe_decoder decoder;
	struct pmux_spe_record record;
	u64 size;

	if (drained < window.from)
		return;
	pmux_buffer_add(out, aux->whole.data, aux->whole.size + chunk->whole.size);
	trace = out->length;
	pmux_spe_decoder_init(&decoder, chunk->trace.data, chunk->trace.size);
	for (size_t at = 0; pmux_spe_next(&decoder, &record); at = decoder.at)
		if (holds(window, record.has & PMUX_HAS_TICKS ? pmux_ticks_to_ns(clock, record.ticks) :
								drained))
			pmux_buffer_add(out, decoder.data + at, decoder.at - at);
	size = roundup(out->length - trace, 8);
	if (!size) {
		out->length = start;
		return;
	}
	pmux_buffer_add(out, &(u64){ 0 }, trace + size - out->length);
	((struct pmux_perf_aux *)(out->data + start))->size = size;
	((struct pmux_perf_auxtrace *)(out->data + start + aux->whole.size))->size = size;
}

static bool is_before_chunk(const struct pmux_perf_record *record)
{
	return record->type == PERF_RECORD_AUX &&
	       ((const struct pmux_perf_aux *)record->whole.data)->size;
}

static void copy_records(struct pmux_bytes records, struct pmux_window window,
			 const struct pmux_perf_time_conv *clock, struct pmux_buffer *out)
{
	struct pmux_perf_record record, chunk;

	while (pmux_perf_record_next(&records, &record)) {
		if (is_before_chunk(&record) && pmux_perf_record_next(&records, &chunk))
			copy_chunk(&record, &chunk, window, clock, out);
		else if (holds(window, pmux_own_record_id(&record).time))
			pmux_buffer_add(out, record.whole.data, record.whole.size);
	}
}

void pmux_history_copy(const struct pmux_history *history, struct pmux_window window,
		       const struct pmux_perf_time_conv *clock, struct pmux_buffer *out)
{
	copy_records(pmux_buffer_bytes(&history->older), window, clock, out);
	copy_records(pmux_buffer_bytes(&history->newer), window, clock, out);
}

void pmux_history_free(struct pmux_history *history)
{
	free(history->older.data);
	free(history->newer.data);
}
