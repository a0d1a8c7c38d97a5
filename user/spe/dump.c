// SPDX-License-Identifier: GPL-2.0-only
#include "spe/decode.h"
#include "spe/dump.h"
#include "spe/packet.h"

#define BYTES_PER_LINE 16

const char *pmux_spe_event_word(unsigned int bit)
{
	static const char *const words[] = {
		"EXCEPTION-GEN", "RETIRED", "L1D-ACCESS", "L1D-REFILL", "TLB-ACCESS", "TLB-REFILL",
		"NOT-TAKEN", "MISPRED", "LLC-ACCESS", "LLC-REFILL", "REMOTE-ACCESS", "ALIGNMENT",
		[16] = "TXN", "SVE-PARTIAL-PRED", "SVE-EMPTY-PRED", "L2D-ACCESS", "L2D-MISS",
		"HITM", "LFB", "SNOOPED", "STREAMING-SVE", "SMCU",
	};

	return bit < ARRAY_SIZE(words) ? words[bit] : NULL;
}

static void print_events(FILE *out, u64 events)
{
	fputs("EV", out);
	for (; events; events &= events - 1) {
		unsigned int bit = __builtin_ctzll(events);
		const char *word = pmux_spe_event_word(bit);

		if (word)
			fprintf(out, " %s", word);
		else
			fprintf(out, " BIT-%u", bit);
	}
}

static void print_if(FILE *out, unsigned int bits, const char *word)
{
	if (bits)
		fprintf(out, " %s", word);
}

static unsigned int vector_length(unsigned int bits)
{
	return 32U << (bits >> 4 & 7);
}

static void print_other(FILE *out, unsigned int bits)
{
	if ((bits & 0x89) == 0x08) {
		fprintf(out, "SVE-OTHER EVLEN %u", vector_length(bits));
		print_if(out, bits & 2, "FP");
		print_if(out, bits & 4, "PRED");
	} else if ((bits & 0x89) == 0x88) {
		fprintf(out, "SME-OTHER ETS %u", 128U << ((bits >> 4 & 7) * 2 + (bits >> 2 & 1)));
		print_if(out, bits & 2, "FP");
	} else if (!(bits & 0xf8)) {
		fputs("OTHER", out);
		print_if(out, bits & 4, "ASE");
		print_if(out, bits & 2, "FP");
		fputs(bits & 1 ? " COND-SELECT" : " INSN-OTHER", out);
	} else {
		fprintf(out, "OTHER SUBCLASS 0x%x", bits);
	}
}

static const char *memory_subclass(unsigned int bits)
{
	switch (bits & 0xfe) {
	case 0x00:
		return "GP-REG";
	case 0x04:
		return "SIMD-FP";
	case 0x10:
		return "UNSPEC-REG";
	case 0x14:
		return "MTE-TAG";
	case 0x20:
		return "MEMCPY";
	case 0x24:
		return bits & 1 ? "MEMSET" : NULL;
	case 0x30:
		return "NV-SYSREG";
	case 0x40:
		return "GCS";
	case 0x44:
		return "GCS COMM";
	default:
		return NULL;
	}
}

static void print_memory(FILE *out, unsigned int bits)
{
	const char *subclass = memory_subclass(bits);

	fputs(bits & 1 ? "ST" : "LD", out);
	if (subclass) {
		fprintf(out, " %s", subclass);
	} else if ((bits & 0xe2) == 0x02) {
		print_if(out, bits & 0x04, "AT");
		print_if(out, bits & 0x08, "EXCL");
		print_if(out, bits & 0x10, "AR");
	} else if ((bits & 0x0a) == 0x08) {
		fprintf(out, " EVLEN %u", vector_length(bits));
		print_if(out, bits & 0x04, "PRED");
		print_if(out, bits & 0x80, "SG");
	} else {
		fprintf(out, " SUBCLASS 0x%x", bits);
	}
}

static void print_branch(FILE *out, unsigned int bits)
{
	static const char *const kinds[] = { "", " CR-BL", " CR-RET", " CR-NON-BL-RET" };

	fputs("B", out);
	print_if(out, bits & PMUX_SPE_BRANCH_CONDITIONAL, "COND");
	print_if(out, bits & PMUX_SPE_BRANCH_INDIRECT, "IND");
	print_if(out, bits & 4, "GCS");
	fputs(kinds[pmux_field_get(PMUX_SPE_BRANCH_KIND, bits)], out);
}

static void print_operation(FILE *out, const struct pmux_spe_packet *packet)
{
	if (packet->index == PMUX_SPE_CLASS_OTHER)
		print_other(out, packet->payload);
	else if (packet->index == PMUX_SPE_CLASS_MEMORY)
		print_memory(out, packet->payload);
	else if (packet->index == PMUX_SPE_CLASS_BRANCH)
		print_branch(out, packet->payload);
	else
		fprintf(out, "OP-TYPE 0x%" PRIx64 " (%u)", packet->payload, packet->index);
}

static void print_address(FILE *out, const struct pmux_spe_packet *packet)
{
	static const char *const words[] = { "PC", "TGT", "VA", "PA", "PBT" };
	u64 address = packet->payload & PMUX_SPE_ADDRESS_BITS;
	unsigned int top = packet->payload >> 56;

	if (packet->index >= ARRAY_SIZE(words))
		fprintf(out, "ADDR 0x%" PRIx64 " (%u)", packet->payload, packet->index);
	else if (packet->index == PMUX_SPE_ADDRESS_VA)
		fprintf(out, "VA 0x%" PRIx64, packet->payload);
	else if (packet->index == PMUX_SPE_ADDRESS_PA)
		fprintf(out, "PA 0x%" PRIx64 " ns=%u ch=%u pat=%x", address, top >> 7, top >> 6 & 1,
			top & 0xf);
	else
		fprintf(out, "%s 0x%" PRIx64 " el%u ns=%u", words[packet->index], address,
			top >> 5 & 3, top >> 7);
}

static void print_counter(FILE *out, const struct pmux_spe_packet *packet)
{
	static const char *const words[] = { "TOT", "ISSUE", "XLAT" };

	if (packet->index < ARRAY_SIZE(words))
		fprintf(out, "LAT %" PRIu64 " %s", packet->payload, words[packet->index]);
	else
		fprintf(out, "LAT %" PRIu64 " (%u)", packet->payload, packet->index);
}

static void print_source(FILE *out, u64 code, const struct pmux_spe_sources *sources)
{
	const struct pmux_spe_source *source = pmux_spe_source_find(sources, code);

	fprintf(out, "DATA-SOURCE %" PRIu64, code);
	if (source)
		fprintf(out, " (%s)", source->name);
}

static void print_meaning(FILE *out, const struct pmux_spe_packet *packet,
			  const struct pmux_spe_sources *sources)
{
	static const char *const bare[] = {
		[PMUX_SPE_PACKET_BAD] = "Bad packet!",
		[PMUX_SPE_PACKET_CUT] = "Bad packet! (cut short)",
		[PMUX_SPE_PACKET_PAD] = "PAD",
		[PMUX_SPE_PACKET_END] = "END",
	};

	switch (packet->type) {
	case PMUX_SPE_PACKET_TIMESTAMP:
		fprintf(out, "TS %" PRIu64, packet->payload);
		break;
	case PMUX_SPE_PACKET_EVENTS:
		print_events(out, packet->payload);
		break;
	case PMUX_SPE_PACKET_SOURCE:
		print_source(out, packet->payload, sources);
		break;
	case PMUX_SPE_PACKET_CONTEXT:
		fprintf(out, "CONTEXT 0x%" PRIx64 " el%d", packet->payload, packet->index + 1);
		break;
	case PMUX_SPE_PACKET_OPERATION:
		print_operation(out, packet);
		break;
	case PMUX_SPE_PACKET_ADDRESS:
		print_address(out, packet);
		break;
	case PMUX_SPE_PACKET_COUNTER:
		print_counter(out, packet);
		break;
	default:
		fputs(bare[packet->type], out);
	}
}

static void print_bytes(FILE *out, struct pmux_spe_decoder *decoder, size_t count)
{
	const u8 *bytes = decoder->data + decoder->at;
	char text[3 * BYTES_PER_LINE + 1] = "";

	for (size_t i = 0; i < count; i++) {
		text[3 * i] = ' ';
		text[3 * i + 1] = "0123456789abcdef"[bytes[i] >> 4];
		text[3 * i + 2] = "0123456789abcdef"[bytes[i] & 0xf];
	}
	fprintf(out, ".  %08" PRIx64 ": %-*s ", decoder->base + decoder->at, 3 * BYTES_PER_LINE, text);
	decoder->at += count;
}

void pmux_spe_dump(FILE *out, struct pmux_spe_decoder *decoder, const struct pmux_spe_sources *sources)
{
	while (pmux_spe_decoder_has_more(decoder) && !ferror(out)) {
		struct pmux_spe_packet packet =
			pmux_spe_packet_at(decoder->data, decoder->size, decoder->at);
		size_t end = decoder->at + packet.size;

		while (decoder->at < end) {
			print_bytes(out, decoder, MIN(end - decoder->at, BYTES_PER_LINE));
			print_meaning(out, &packet, sources);
			fputc('\n', out);
		}
	}
}
