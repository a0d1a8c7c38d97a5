// SPDX-License-Identifier: GPL-2.0-only
/* BRBE's records, as perf's branch entries. */
#include <linux/perf_event.h>

#include "core/sysreg.h"
#include "pmu/brbe.h"

#define BANK_RECORDS	32
#define HAS_TARGET	1
#define HAS_SOURCE	2
#define MANTISSA_BITS	8

struct record {
	u64 info;
	u64 source;
	u64 target;
};

struct branch_type {
	u8 type;
	u8 extended;
};

/* By BRBINF.TYPE. */
static const struct branch_type branch_types[64] = {
	[0x00] = { PERF_BR_UNCOND },
	[0x01] = { PERF_BR_IND },
	[0x02] = { PERF_BR_CALL },
	[0x03] = { PERF_BR_IND_CALL },
	[0x05] = { PERF_BR_RET },
	[0x07] = { PERF_BR_ERET },
	[0x08] = { PERF_BR_COND },
	[0x21] = { PERF_BR_EXTEND_ABI, PERF_BR_ARM64_DEBUG_HALT },
	[0x22] = { PERF_BR_SYSCALL },
	[0x23] = { PERF_BR_IRQ },
	[0x24] = { PERF_BR_SERROR },
	[0x26] = { PERF_BR_EXTEND_ABI, PERF_BR_ARM64_DEBUG_INST },
	[0x27] = { PERF_BR_EXTEND_ABI, PERF_BR_ARM64_DEBUG_DATA },
	[0x2a] = { PERF_BR_EXTEND_ABI, PERF_BR_NEW_FAULT_ALGN },
	[0x2b] = { PERF_BR_EXTEND_ABI, PERF_BR_NEW_FAULT_INST },
	[0x2c] = { PERF_BR_EXTEND_ABI, PERF_BR_NEW_FAULT_DATA },
	[0x2e] = { PERF_BR_IRQ },
	[0x2f] = { PERF_BR_EXTEND_ABI, PERF_BR_ARM64_FIQ },
	[0x39] = { PERF_BR_EXTEND_ABI, PERF_BR_ARM64_DEBUG_EXIT },
};

#define READ_RECORD(n)							\
	case n: return (struct record){					\
		armpmu_x_mrs(ARMPMU_X_BRBINF(n)),			\
		armpmu_x_mrs(ARMPMU_X_BRBSRC(n)),			\
		armpmu_x_mrs(ARMPMU_X_BRBTGT(n)),			\
	};

static struct record read_record(unsigned int index)
{
	switch (index) {
	ARMPMU_X_0_TO_30(READ_RECORD)
	READ_RECORD(31)
	}
	return (struct record){};
}

/* 0 if unknown, and perf's largest if it is more. */
static u16 cycles_of(u64 info)
{
	u32 coded = ARMPMU_X_GET(BRBINF, CC, info);
	u32 mantissa = coded & GENMASK(MANTISSA_BITS - 1, 0), exponent = coded >> MANTISSA_BITS;

	if (ARMPMU_X_GET(BRBINF, CCU, info))
		return 0;
	if (!exponent)
		return mantissa;
	return exponent > 8 ? U16_MAX : (BIT(MANTISSA_BITS) + mantissa) << (exponent - 1);
}

static u64 address_of(u64 address, bool valid, bool user_only)
{
	return valid && !(user_only && (address & BIT_ULL(55))) ? address : 0;
}

static struct perf_branch_entry entry_of(const struct record *record, bool user_only)
{
	const struct branch_type *type = &branch_types[ARMPMU_X_GET(BRBINF, TYPE, record->info)];
	u32 valid = ARMPMU_X_GET(BRBINF, VALID, record->info);
	struct perf_branch_entry entry = {
		.from = address_of(record->source, valid & HAS_SOURCE, user_only),
		.to = address_of(record->target, valid & HAS_TARGET, user_only),
		.cycles = cycles_of(record->info),
		.type = type->type,
		.new_type = type->extended,
	};

	if (valid & HAS_SOURCE) {
		entry.mispred = ARMPMU_X_GET(BRBINF, MPRED, record->info);
		entry.predicted = !entry.mispred;
	}
	if (valid & HAS_TARGET)
		entry.priv = ARMPMU_X_GET(BRBINF, EL, record->info) ? PERF_BR_PRIV_KERNEL :
								      PERF_BR_PRIV_USER;
	return entry;
}

u32 armpmu_x_brbe_read_records(struct perf_branch_entry *entries, u32 depth, u64 brbfcr,
			       bool user_only)
{
	u32 count;

	for (count = 0; count < depth; count++) {
		struct record record;

		if (!(count % BANK_RECORDS)) {
			armpmu_x_write(BRBFCR_EL1,
				       brbfcr | ARMPMU_X_PUT(BRBFCR_EL1, BANK, count / BANK_RECORDS));
			isb(); /* paused, and the bank chosen, before it is read */
		}
		record = read_record(count % BANK_RECORDS);
		if (!ARMPMU_X_GET(BRBINF, VALID, record.info))
			break;
		entries[count] = entry_of(&record, user_only);
	}
	return count;
}
