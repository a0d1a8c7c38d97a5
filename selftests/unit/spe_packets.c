// SPDX-License-Identifier: GPL-2.0-only
/* Each kind of SPE packet in words, and the records that damage leaves. */
#include <stdlib.h>

#include "spe/decode.h"
#include "spe/dump.h"
#include "spe/packet.h"
#include "spe/sources.h"

#include <kselftest_harness.h>

#define MEANING_COLUMN	62
#define NEOVERSE_N1	0x414fd0c1

#define PC_1000		"b0 00 10 00 00 00 00 00 80 "
#define PC_2000		"b0 00 20 00 00 00 00 00 80 "

struct bytes {
	u8 data[128];
	size_t size;
};

static struct bytes from_hex(const char *text)
{
	struct bytes bytes = {};

	for (char *end; *text; text = end + strspn(end, " "))
		bytes.data[bytes.size++] = strtoul(text, &end, 16);
	return bytes;
}

/* A new string: each packet's meaning, with ';' after it. */
static char *meanings(const char *hex)
{
	struct bytes bytes = from_hex(hex);
	char *dump, *rest, *line, *text;
	struct pmux_spe_decoder decoder;
	size_t size;
	FILE *out = open_memstream(&dump, &size);

	pmux_spe_decoder_init(&decoder, bytes.data, bytes.size);
	pmux_spe_dump(out, &decoder, pmux_spe_sources_for(NEOVERSE_N1, NULL));
	fclose(out);
	out = open_memstream(&text, &size);
	for (rest = dump; (line = strtok_r(rest, "\n", &rest));)
		fprintf(out, "%s;", line + MEANING_COLUMN);
	fclose(out);
	free(dump);
	return text;
}

TEST(every_packet_has_its_words)
{
	static const char *const cases[][2] = {
		{ "00 00 01", "PAD;END;" },
		{ "71 01 00 00 00 00 00 00 01", "TS 72057594037927937;" },
		{ "42 82", "EV RETIRED MISPRED;" },
		{ "52 00 0f", "EV LLC-ACCESS LLC-REFILL REMOTE-ACCESS ALIGNMENT;" },
		{ "62 00 00 06 03", "EV SVE-PARTIAL-PRED SVE-EMPTY-PRED STREAMING-SVE SMCU;" },
		{ "72 00 00 f8 00 00 00 00 80", "EV L2D-ACCESS L2D-MISS HITM LFB SNOOPED BIT-63;" },
		{ "43 0e 53 01 01", "DATA-SOURCE 14 (DRAM);DATA-SOURCE 257;" },
		{ "64 01 00 00 00 65 02 00 00 00", "CONTEXT 0x1 el1;CONTEXT 0x2 el2;" },
		{ "48 01 48 06", "OTHER COND-SELECT;OTHER ASE FP INSN-OTHER;" },
		{ "48 3e", "SVE-OTHER EVLEN 256 FP PRED;" },
		{ "48 9e", "SME-OTHER ETS 1024 FP;" },
		{ "49 00 49 05 49 10 49 15", "LD GP-REG;ST SIMD-FP;LD UNSPEC-REG;ST MTE-TAG;" },
		{ "49 20 49 25 49 30 49 45", "LD MEMCPY;ST MEMSET;LD NV-SYSREG;ST GCS COMM;" },
		{ "49 1e", "LD AT EXCL AR;" },
		{ "49 ad", "ST EVLEN 128 PRED SG;" },
		{ "4a 01 4a 0a 4a 16", "B COND;B IND CR-BL;B IND GCS CR-RET;" },
		{ "4b 07", "OP-TYPE 0x7 (3);" },
		{ "b1 00 10 00 00 00 00 00 a0", "TGT 0x1000 el1 ns=1;" },
		{ "b2 00 10 00 00 00 00 00 05", "VA 0x500000000001000;" },
		{ "b3 00 10 00 00 00 00 00 c5", "PA 0x1000 ns=1 ch=1 pat=5;" },
		{ "b4 00 10 00 00 00 00 00 80", "PBT 0x1000 el0 ns=1;" },
		{ "21 b1 01 00 00 00 00 00 00 00", "ADDR 0x1 (9);" },
		{ "98 2c 01 99 02 00 20 9a 03 00", "LAT 300 TOT;LAT 2 ISSUE;LAT 3 XLAT;" },
		{ "23 9f 07 00", "LAT 7 (31);" },
		{ "01 22 00 ff ff ff ff ff 01", "END;PAD;END;" },
		{ "ff 20 48 00", "Bad packet!;Bad packet!;OTHER INSN-OTHER;" },
		{ "b0 00 10", "Bad packet! (cut short);" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		char *text = meanings(cases[i][0]);

		EXPECT_STREQ(cases[i][1], text);
		free(text);
	}
}

TEST(damage_costs_only_the_record_that_it_hits)
{
	static const struct {
		const char *hex;
		u64 pc, damaged, cut;
	} cases[] = {
		{ PC_1000 "ff 01 " PC_2000 "01", 0x2000, 1, 0 },	/* no such header */
		{ PC_1000 "49 00 " PC_2000 "01", 0x2000, 1, 0 },	/* the end is lost */
		{ PC_1000 "b2 07 " PC_2000 "01", 0x2000, 1, 0 },	/* a payload takes the next start */
		{ "71 00 00 00 00 00 00 00 00 " PC_2000 "01", 0x2000, 1, 0 },	/* only an end */
		{ PC_1000 "01 " PC_2000 "98 01", 0x1000, 0, 1 },
		{ PC_1000 "01 " PC_2000 "00 00 00", 0x1000, 0, 1 },
		{ "00 00 " PC_1000 "00 01 00 00", 0x1000, 0, 0 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct bytes bytes = from_hex(cases[i].hex);
		struct pmux_spe_decoder decoder;
		struct pmux_spe_record record;

		pmux_spe_decoder_init(&decoder, bytes.data, bytes.size);
		EXPECT_TRUE(pmux_spe_next(&decoder, &record) && record.pc == cases[i].pc &&
			    !pmux_spe_next(&decoder, &record) &&
			    decoder.damaged == cases[i].damaged && decoder.cut == cases[i].cut)
			TH_LOG("%s", cases[i].hex);
	}
}

TEST_HARNESS_MAIN
