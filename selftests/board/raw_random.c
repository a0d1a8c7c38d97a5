// SPDX-License-Identifier: GPL-2.0-only
/*
 * Seeded random scripts, some of whose writes last. The kernel must survive them, and
 * the hardware must then pass its self-tests. PMUX_SEED chooses another run.
 */
#include <stdlib.h>
#include <unistd.h>

#include "arm/registers.h"
#include "lib/abi.h"
#include "reg/script.h"

#include <kselftest_harness.h>

#define MAX_LINES 12

/* Of the numbered registers only the first few, or most scripts would be refused. */
static bool is_wanted(const struct pmux_register *reg, u32 unwanted)
{
	const char *number = reg->name + strcspn(reg->name, "0123456789_");

	return !(reg->flags & unwanted) && strtol(number, NULL, 10) < 3;
}

static const char *random_register(u32 unwanted)
{
	for (;;) {
		const struct pmux_register *reg = pmux_register_at(abi_pick(512));

		if (reg && is_wanted(reg, unwanted))
			return reg->name;
	}
}

static void write_line(FILE *out)
{
	static const char * const fixed[] = {
		"isb", "dsb", "psb", "dump", "try write PMBLIMITR.E=0", "try write PMBLIMITR.E=1",
		"try write PMBSR.S=1", "try write PMBSR=0", "try write PMSCR=3",
		"write PMCR.E=1 PMCNTENSET=0x80000007 PMINTENSET=0x80000007",
		"try write PMBLIMITR=0 PMBLIMITR.FM=2 PMBLIMITR.E=1",
	};
	static const char * const loops[] = { "plain", "memory", "branches" };

	switch (abi_pick(8)) {
	case 0:
		fprintf(out, "try read %s\n", random_register(ARMPMU_X_REG_WRITE_ONLY));
		break;
	case 1:
		fprintf(out, "spin %" PRIu64 " %s\n", abi_pick(20000), loops[abi_pick(ARRAY_SIZE(loops))]);
		break;
	case 2:
		fprintf(out, "try write PMBLIMITR=0 PMBSR=0 PMSIRR=256 PMSICR=0 PMSFCR=0 PMSCR=3 ");
		fprintf(out, "PMBPTR=buffer+%" PRIu64 " PMBLIMITR=buffer+%" PRIu64 "\n",
			abi_pick(64) * 256, (abi_pick(4) ? 4 + abi_pick(2) : abi_pick(70)) * 4096 + 1);
		break;
	case 3:
	case 4:
		fprintf(out, "%s\n", fixed[abi_pick(ARRAY_SIZE(fixed))]);
		break;
	default:
		fprintf(out, "try write %s=%#" PRIx64 "\n", random_register(ARMPMU_X_REG_READ_ONLY),
			abi_random());
	}
}

static char *random_script(size_t *size)
{
	char *text;
	FILE *out = open_memstream(&text, size);

	for (u64 lines = 1 + abi_pick(MAX_LINES); lines; lines--)
		write_line(out);
	fclose(out);
	return text;
}

TEST(random_scripts_upset_nothing)
{
	static const u32 lasting[] = { 0, 0, ARMPMU_X_RAW_KEEP, ARMPMU_X_RAW_KEEP, ARMPMU_X_RAW_HOLD };
	unsigned int cpu = BOARD_REQUIRE(ARMPMU_X_UNIT_PMU), rounds = board_soak() ? 3000 : 600;
	struct pmux_session session = {};
	unsigned int ran = 0;

	abi_seed(0);
	ASSERT_EQ(0, pmux_session_open(&session));
	for (unsigned int round = 0; round < rounds; round++) {
		struct pmux_reg_script script = {};
		size_t size;
		char *text = random_script(&size);
		int ret;

		ASSERT_EQ(0, pmux_reg_script_parse(&script, text, size))
			TH_LOG("line %u: %s", script.line, script.error);
		script.batch.flags = lasting[abi_pick(ARRAY_SIZE(lasting))];
		ret = pmux_batch_run(&script.batch, &session, cpu);
		ASSERT_TRUE(!ret || session.refusal.reason);
		ran += !ret;
		pmux_reg_script_free(&script);
		free(text);
		/* Long enough for the CPU to go idle. */
		if (!abi_pick(10))
			usleep(5000);
		if (!abi_pick(8))
			pmux_raw_restore(&session, -1);
	}
	pmux_raw_restore(&session, -1);
	pmux_session_close(&session);
	TH_LOG("%u of %u scripts ran, and the others were refused", ran, rounds);
	EXPECT_BETWEEN(rounds / 5.0, ran, rounds - 1);
	EXPECT_NE(NULL, board_output("pmux selftest -c %u pmu.interrupt spe.interrupt", cpu));
}

TEST_HARNESS_MAIN
