// SPDX-License-Identifier: GPL-2.0-only
// also: arm64
/* The vector decoder on random streams: whole ones, whose records are known, and damaged ones. */
#include <stdlib.h>

#include "hist/hist.h"
#include "profile/recording.h"
#include "spe/extract.h"
#include "unit/lib/decoders.h"
#include "unit/lib/recording.h"

#include <kselftest_harness.h>

#define RECORDS		1000
#define MOST_PACKETS	24
#define LONGEST_PACKET	16
#define MOST_SHAPES	40		/* more than the decoder remembers */
#define ROUNDS		(getenv("PMUX_SOAK") ? 20000 : 200)

/* A record's headers, with 0x20nn for an extended one. The last ends the record. */
struct shape {
	u16 headers[MOST_PACKETS];
	size_t count;
};

FIXTURE(stream) {
	u64 seed;
	struct pmux_spe_decoder decoder;
	struct pmux_spe_record written[RECORDS];
	u8 bytes[RECORDS * MOST_PACKETS * LONGEST_PACKET];
	size_t size;
};

typedef FIXTURE_DATA(stream) stream_t;

FIXTURE_SETUP(stream)
{
	pmux_spe_decoder_init(&self->decoder, NULL, 0);
}

FIXTURE_TEARDOWN(stream)
{
}

static u64 draw(stream_t *self)
{
	self->seed = self->seed * 6364136223846793005 + 1442695040888963407;
	return self->seed ^ self->seed >> 32;
}

static size_t below(stream_t *self, size_t limit)
{
	return (draw(self) >> 16) % limit;
}

/* Any packets in any order; one time in eight, with an alignment packet. */
static struct shape random_shape(stream_t *self)
{
	const u16 optional[] = {
		0xb1, 0xb2, 0xb3, 0x20b4, 0xb5, 0x21b0, 0x98, 0x99, 0x9a, 0x9c, 0x2398, 0x64, 0x65,
		0x66, 0x42 + 0x10 * below(self, 4), 0x43 + 0x10 * below(self, 2),
		0x48 + below(self, 4), 0x00, 0x00, below(self, 8) ? 0x00 : 0x2000 + 0x100 * below(self, 3),
	};
	struct shape shape = { .headers = { 0xb0 }, .count = 1 };
	size_t share = 1 + below(self, 7);

	for (size_t i = 0; i < ARRAY_SIZE(optional); i++) {
		size_t place = below(self, shape.count + 1);

		if (below(self, 10) >= share)
			continue;
		shape.headers[shape.count++] = shape.headers[place];
		shape.headers[place] = optional[i];
	}
	shape.headers[shape.count++] = below(self, 2) ? 0x71 : 0x01;
	return shape;
}

static u64 whole_address(u64 payload)
{
	return payload & BIT_ULL(55) ? payload | GENMASK_ULL(63, 56) : payload & GENMASK_ULL(55, 0);
}

/* What a packet should add to its record, worked out with none of the decoder's code. */
static void expect(struct pmux_spe_record *record, u16 header, u64 payload)
{
#define SET(field, bit, value) (record->field = (value), record->has |= PMUX_HAS_##bit)
	if (header == 0xb0) {
		SET(pc, PC, whole_address(payload));
		record->el = payload >> 61 & 3;
	} else if (header == 0xb1) {
		SET(target, TARGET, whole_address(payload));
	} else if (header == 0xb2) {
		SET(va, VA, whole_address(payload));
	} else if (header == 0xb3) {
		SET(pa, PA, payload & GENMASK_ULL(55, 0));
	} else if (header == 0x20b4) {
		SET(previous_target, PREVIOUS_TARGET, whole_address(payload));
	} else if (header == 0x98) {
		SET(lat_total, LAT_TOTAL, payload);
	} else if (header == 0x99) {
		SET(lat_issue, LAT_ISSUE, payload);
	} else if (header == 0x9a) {
		SET(lat_xlat, LAT_XLAT, payload);
	} else if (header == 0x64) {
		SET(context, CONTEXT_EL1, record->has & PMUX_HAS_CONTEXT_EL2 ? record->context : payload);
	} else if (header == 0x65) {
		SET(context, CONTEXT_EL2, payload);
	} else if (header == 0x71) {
		SET(ticks, TICKS, payload);
	} else if ((header & ~0x30) == 0x42) {
		SET(events, EVENTS, payload);
	} else if ((header & ~0x30) == 0x43) {
		SET(source, SOURCE, payload);
	} else if (header >= 0x48 && header <= 0x4a) {
		SET(op_bits, OP, payload);
		record->op = header == 0x48 ? PMUX_OP_OTHER : header == 0x4a ? PMUX_OP_BRANCH :
			     payload & 1 ? PMUX_OP_STORE : PMUX_OP_LOAD;
	}
#undef SET
}

/* Payloads are often made of bytes that could be headers, and code has few addresses. */
static u64 random_payload(stream_t *self, u8 header)
{
	static const u8 headers[] = { 0x00, 0x01, 0x20, 0x49, 0x52, 0x71, 0x98, 0xb0 };
	size_t size = 1 << (header >> 4 & 3);
	u64 payload = draw(self);

	if (header == 0xb0 && below(self, 8))
		return payload & (GENMASK_ULL(5, 2) | BIT_ULL(61));
	for (size_t i = below(self, 2) * size; i; i--)
		payload = payload << 8 | headers[below(self, sizeof(headers))];
	return payload & GENMASK_ULL(8 * size - 1, 0);
}

static void write_packet(stream_t *self, u16 header, struct pmux_spe_record *record)
{
	u8 first = header >> 8, last = header;

	if (first)
		self->bytes[self->size++] = first;
	self->bytes[self->size++] = last;
	while (first && !last && self->size % (2 << (first & 3)))
		self->bytes[self->size++] = draw(self);
	if (last > 0x01) {
		u64 payload = random_payload(self, last);

		memcpy(self->bytes + self->size, &payload, sizeof(payload));
		self->size += 1 << (last >> 4 & 3);
		expect(record, header, payload);
	}
}

static void write_stream(stream_t *self, u64 seed)
{
	struct shape shapes[MOST_SHAPES];
	size_t count;

	self->seed = seed;
	self->size = 0;
	count = 1 + below(self, below(self, 4) ? 6 : MOST_SHAPES);
	for (size_t i = 0; i < count; i++)
		shapes[i] = random_shape(self);
	for (size_t i = 0; i < RECORDS; i++) {
		const struct shape *shape = &shapes[below(self, count)];

		self->written[i] = (struct pmux_spe_record){};
		for (size_t packet = 0; packet < shape->count; packet++)
			write_packet(self, shape->headers[packet], &self->written[i]);
	}
}

/* Change bytes, flip bits, drop stretches and cut the end. */
static void damage(stream_t *self)
{
	for (size_t count = 1 + below(self, 200); count; count--) {
		size_t at = below(self, self->size - 16), gap = below(self, 16);

		if (count % 3 == 0) {
			self->bytes[at] = draw(self);
		} else if (count % 3 == 1) {
			self->bytes[at] ^= 1 << below(self, 8);
		} else {
			self->size -= gap;
			memmove(self->bytes + at, self->bytes + at + gap, self->size - at);
		}
	}
	self->size -= below(self, 80);
}

TEST_F(stream, every_record_is_what_was_written)
{
	u64 matched = 0, all = 0;

	for (int seed = 0; seed < ROUNDS; seed++) {
		struct pmux_spe_record record;

		write_stream(self, seed);
		pmux_spe_decoder_init(&self->decoder, self->bytes, self->size);
		for (size_t i = 0; i < RECORDS; i++, all++) {
			size_t at = self->decoder.at;

			matched += !!pmux_spe_peek(&self->decoder, &at);
			ASSERT_TRUE(pmux_spe_next(&self->decoder, &record) &&
				    records_agree(&record, &self->written[i]))
				TH_LOG("seed %d, record %zu", seed, i);
		}
		ASSERT_FALSE(pmux_spe_next(&self->decoder, &record));
		ASSERT_EQ(0, self->decoder.damaged + self->decoder.cut);
	}
	/* Or else the fast path would go untested. */
	EXPECT_GT(matched, all / 2);
}

TEST_F(stream, damage_reads_alike_both_ways)
{
	for (int seed = 0; seed < ROUNDS; seed++) {
		write_stream(self, seed);
		damage(self);
		ASSERT_TRUE(decoders_agree(&self->decoder, self->bytes, self->size))
			TH_LOG("seed %d", seed);
	}
	EXPECT_GT(self->decoder.damaged, ROUNDS);
	EXPECT_GT(self->decoder.cut, 0);
}

/* Samples and latency by key, mixed into one number. */
static u64 digest(u64 key, u64 samples, u64 latency)
{
	return pmux_hash_word(1, key) * (samples + (latency << 20));
}

static u64 key_of(const struct pmux_spe_record *record, bool by_source)
{
	if (!by_source)
		return record->has & PMUX_HAS_PC ? record->pc : PMUX_NO_VALUE;
	return record->op == PMUX_OP_LOAD && (record->has & PMUX_HAS_SOURCE) ? record->source :
									       PMUX_NO_VALUE;
}

static u64 digest_by_packets(const stream_t *self, unsigned int ops, bool by_source)
{
	struct pmux_spe_decoder decoder;
	struct pmux_spe_record record;
	u64 sum = 0;

	pmux_spe_decoder_init(&decoder, self->bytes, self->size);
	while (pmux_spe_next_general(&decoder, &record))
		if (!ops || (ops & 1U << record.op))
			sum += digest(key_of(&record, by_source), 1, record.lat_total);
	return sum;
}

static u64 digest_by_report(struct pmux_recording *recording, unsigned int ops, bool by_source)
{
	struct pmux_hist_options options = {
		.mode = ops ? PMUX_HIST_MEMORY : PMUX_HIST_SAMPLES, .ops = ops,
	};
	struct pmux_hists hists;
	u64 sum = 0;

	pmux_sort_parse(&options.sort, by_source ? "source_code" : "pc");
	pmux_hists_build(recording, &options, &hists);
	for (size_t i = 0; i < hists.events->nr_rows; i++) {
		const struct pmux_hist_entry *row = &hists.events->rows[i];

		sum += digest(row->key[0], row->stat->samples, row->stat->weight);
	}
	pmux_hists_free(&hists);
	return sum;
}

/* Reports have loops of their own around the vector match. */
TEST_F(stream, reports_sum_what_the_general_decoder_finds)
{
	for (int seed = 0; seed < ROUNDS; seed++) {
		unsigned int ops = seed % 3 ? 1U << PMUX_OP_LOAD | 1U << PMUX_OP_STORE : 0;
		struct pmux_recording *recording;
		bool by_source = seed % 3 == 2;

		write_stream(self, seed);
		damage(self);
		ASSERT_EQ(0, open_recording(&(struct pmux_input){ .raw = true },
					    self->bytes, self->size, &recording));
		ASSERT_EQ(digest_by_packets(self, ops, by_source),
			  digest_by_report(recording, ops, by_source))
			TH_LOG("seed %d", seed);
		pmux_recording_close(recording);
	}
}

TEST_HARNESS_MAIN
