// SPDX-License-Identifier: GPL-2.0-only
/* The groups are those of the Arm ARM. What is not decoded must still clobber what it may write. */
#include "datatype/insn.h"

#define PAGE_BYTES	4096

static u32 bits(u32 word, unsigned int high, unsigned int low)
{
	return pmux_field_get(GENMASK_ULL(high, low), word);
}

static s64 signed_bits(u32 word, unsigned int high, unsigned int low)
{
	s64 sign = (s64)BIT_ULL(high - low);

	return ((s64)bits(word, high, low) ^ sign) - sign;
}

static bool bit(u32 word, unsigned int number)
{
	return word >> number & 1;
}

/* The register whose number starts at bit @low, where 31 is the stack pointer or else zero. */
static u8 reg_or_sp(u32 word, unsigned int low)
{
	return bits(word, low + 4, low);
}

static u8 reg(u32 word, unsigned int low)
{
	return reg_or_sp(word, low) == PMUX_REG_SP ? PMUX_REG_ZERO : reg_or_sp(word, low);
}

static void clobber(struct pmux_a64 *insn, u8 number)
{
	insn->clobbers |= (u32)BIT_ULL(number);
}

/* A result of 32 bits is no pointer. One of 64 may be, with a tag cleared or some bits set. */
static void opaque_result(struct pmux_a64 *insn, bool is_number)
{
	if (insn->narrow || is_number)
		insn->op = PMUX_A64_NUMBER;
	else
		clobber(insn, insn->rd);
}

static void decode_bitfield(u32 word, struct pmux_a64 *insn)
{
	unsigned int rotation = bits(word, 21, 16), top = bits(word, 15, 10);
	unsigned int shift = ((insn->narrow ? 32 : 64) - rotation) % (insn->narrow ? 32 : 64);

	if (bits(word, 30, 29) == 1) {				/* bfi, bfxil */
		opaque_result(insn, false);
	} else if ((top < rotation || !rotation) && shift < 32) {	/* lsl, sbfiz, sxtw and so on */
		insn->op = PMUX_A64_ADD;
		insn->rm = reg(word, 5);
		insn->scale = (s64)BIT_ULL(shift);
		insn->extends = true;
	} else {
		insn->op = PMUX_A64_NUMBER;
	}
}

static void decode_immediate(u32 word, u64 address, struct pmux_a64 *insn)
{
	s64 distance = signed_bits(word, 23, 5) * 4 + bits(word, 30, 29);
	u64 wide = (u64)bits(word, 20, 5) << 16 * bits(word, 22, 21);

	switch (bits(word, 25, 23)) {
	case 0:
	case 1:							/* adr, adrp */
		insn->op = PMUX_A64_ADDRESS;
		insn->narrow = false;
		insn->imm = (s64)(bit(word, 31) ? (address & -(u64)PAGE_BYTES) + distance * PAGE_BYTES :
				  address + distance);
		break;
	case 2:							/* add, sub */
		insn->rd = bit(word, 29) ? reg(word, 0) : reg_or_sp(word, 0);
		insn->rn = reg_or_sp(word, 5);
		insn->imm = (s64)bits(word, 21, 10) << 12 * bit(word, 22);
		insn->op = insn->rd == PMUX_REG_ZERO ? PMUX_A64_COMPARE : PMUX_A64_ADD;
		if (bit(word, 30) && insn->op == PMUX_A64_ADD)
			insn->imm = -insn->imm;
		break;
	case 4:							/* and, orr, eor, ands */
		insn->rd = bits(word, 30, 29) == 3 ? reg(word, 0) : reg_or_sp(word, 0);
		/* A mask of up to 32 low bits leaves no pointer. */
		opaque_result(insn, reg(word, 5) == PMUX_REG_ZERO ||
			      (bit(word, 30) == bit(word, 29) && bit(word, 22) &&
			       (64 - bits(word, 21, 16)) % 64 + bits(word, 15, 10) < 32));
		break;
	case 5:							/* movn, movz, movk */
		insn->op = bits(word, 30, 29) == 3 ? PMUX_A64_NUMBER : PMUX_A64_ADD;
		insn->imm = (s64)(bit(word, 30) ? wide : ~wide);
		break;
	case 6:
		decode_bitfield(word, insn);
		break;
	default:
		opaque_result(insn, false);
	}
}

static void decode_add(u32 word, struct pmux_a64 *insn)
{
	unsigned int shift = bits(word, 15, 10);

	insn->op = PMUX_A64_ADD;
	insn->rn = reg(word, 5);
	insn->rm = reg(word, 16);
	if (bit(word, 21)) {					/* an extended register */
		insn->rd = bit(word, 29) ? reg(word, 0) : reg_or_sp(word, 0);
		insn->rn = reg_or_sp(word, 5);
		insn->extends = bits(word, 14, 13) != 3;
		insn->extends_sign = bit(word, 15);
		shift = bits(word, 12, 10);
	} else if (bits(word, 23, 22) || shift >= 32) {		/* shifted right, or far */
		insn->scale = 0;
		return;
	}
	insn->scale = bit(word, 30) ? -(s64)BIT_ULL(shift) : (s64)BIT_ULL(shift);
}

static void decode_register(u32 word, struct pmux_a64 *insn)
{
	if ((word & 0x7fe0ffe0) == 0x2a0003e0) {		/* mov */
		insn->op = PMUX_A64_ADD;
		insn->rn = reg(word, 16);
	} else if (bits(word, 28, 24) == 0x0b) {
		decode_add(word, insn);
	} else if ((word & 0x7fe00800) == 0x1a800000) {		/* csel, csinc */
		insn->op = PMUX_A64_SELECT;
		insn->rn = reg(word, 5);
		insn->rm = reg(word, 16);
		insn->imm = bit(word, 10);
	} else if ((word & 0x7f400000) == 0x1b000000) {		/* madd, msub, smaddl and so on */
		insn->op = PMUX_A64_MULTIPLY;
		insn->rn = reg(word, 10);
		insn->rm = reg(word, 5);
		insn->ra = reg(word, 16);
		insn->scale = bit(word, 15) ? -1 : 1;
	} else if (bits(word, 28, 21) != 0xd2) {		/* ccmp writes only the flags */
		/* Divisions and shifts, high halves of products, and counts or reversals of bits. */
		opaque_result(insn, (word & 0x7fe0d800) == 0x1ac00800 ||
			      (word & 0x7fe0f000) == 0x1ac02000 || bits(word, 28, 24) == 0x1b ||
			      (word & 0x7fffe000) == 0x5ac00000);
	}
}

/* b or bl */
static bool is_direct_branch(u32 word)
{
	return (word & 0x7c000000) == 0x14000000;
}

bool pmux_a64_branches_to(u32 word, u64 address, u64 target)
{
	return is_direct_branch(word) && address + 4 * signed_bits(word, 25, 0) == target;
}

static void decode_branch(u32 word, u64 address, struct pmux_a64 *insn)
{
	if (is_direct_branch(word)) {
		insn->op = bit(word, 31) ? PMUX_A64_CALL : PMUX_A64_BRANCH;
		insn->imm = (s64)(address + 4 * signed_bits(word, 25, 0));
	} else if (word >> 24 == 0x54 || (word & 0x7c000000) == 0x34000000) {	/* b.cc, cbz, tbz */
		insn->op = PMUX_A64_BRANCH_IF;
		insn->imm = (s64)(address + 4 * signed_bits(word, bit(word, 25) ? 18 : 23, 5));
	} else if ((word & 0xfedf0000) == 0xd61f0000) {		/* br, blr, with or without a key */
		insn->op = bit(word, 21) ? PMUX_A64_CALL_REGISTER : PMUX_A64_BRANCH_TO_REGISTER;
		insn->rn = reg(word, 5);
	} else if (word >> 25 == 0x6b) {
		insn->op = PMUX_A64_END;
	} else if ((word & 0xffe00000) == 0xd4000000) {		/* svc, hvc, smc */
		insn->clobbers = GENMASK_ULL(3, 0);
	} else if ((word & 0xffe00000) == 0xd5200000) {		/* mrs, sysl */
		clobber(insn, reg(word, 0));
	}
}

static void decode_exclusive(u32 word, struct pmux_a64 *insn)
{
	bool compares = bit(word, 21) && (bit(word, 23) || !bit(word, 31));
	bool pair = bit(word, 21) && !bit(word, 23);

	insn->size = pair ? 8 << bit(word, 30) : 1 << bits(word, 31, 30);
	insn->loads = bit(word, 22) || compares;
	insn->stores = !bit(word, 22) || compares;
	if (compares) {
		insn->rt[0] = pair ? PMUX_REG_ZERO : reg(word, 16);
		insn->clobbers = pair ? 3U << (reg_or_sp(word, 16) & ~1) & ~BIT_ULL(PMUX_REG_SP) : 0;
		return;
	}
	insn->count = 1 + pair;
	insn->rt[1] = pair ? reg(word, 10) : PMUX_REG_ZERO;
	if (insn->stores && !bit(word, 23))
		clobber(insn, reg(word, 16));
}

/* ld1 to ld4 and st1 to st4, of whole registers or of single lanes. */
static void decode_structures(u32 word, struct pmux_a64 *insn)
{
	static const u8 registers[16] = { 4, 0, 4, 0, 3, 0, 3, 1, 2, 0, 2 };
	unsigned int lane = bits(word, 15, 14);

	if (lane == 3)
		lane = bits(word, 11, 10);
	else if (lane == 2)
		lane += bit(word, 10);
	insn->size = bit(word, 24) ? (2 * bit(word, 13) + bit(word, 21) + 1) << lane :
		     registers[bits(word, 15, 12)] * (8 << bit(word, 30));
	if (bit(word, 23) && reg(word, 16) == PMUX_REG_ZERO)
		insn->writeback = insn->size;
	else if (bit(word, 23))
		clobber(insn, insn->rn);
}

static void decode_pair(u32 word, struct pmux_a64 *insn)
{
	unsigned int each = 4 << (insn->vector ? bits(word, 31, 30) : bit(word, 31));
	s64 offset = signed_bits(word, 21, 15) * each;

	insn->size = 2 * each;
	insn->count = 2;
	insn->rt[1] = reg(word, 10);
	insn->imm = bits(word, 24, 23) == 1 ? 0 : offset;
	insn->writeback = bit(word, 23) ? offset : 0;
}

/* False for the forms that are not decoded. */
static bool decode_single(u32 word, struct pmux_a64 *insn)
{
	unsigned int order = insn->vector && bit(word, 23) ? 4 : bits(word, 31, 30);
	unsigned int mode = bits(word, 11, 10);
	bool atomic = !bit(word, 24) && bit(word, 21) && !mode;

	insn->size = 1 << order;
	insn->loads |= atomic || (!insn->vector && bit(word, 23));
	insn->stores = !insn->loads || (atomic && bits(word, 15, 12) != 0xc);
	if (bit(word, 24)) {
		insn->imm = (s64)bits(word, 21, 10) << order;
	} else if (!bit(word, 21)) {
		insn->imm = mode == 1 ? 0 : signed_bits(word, 20, 12);
		insn->writeback = mode & 1 ? signed_bits(word, 20, 12) : 0;
	} else if (mode == 2) {
		insn->rm = reg(word, 16);
		insn->scale = bit(word, 12) ? insn->size : 1;
		insn->extends = !bit(word, 13);
	} else if (!atomic) {
		return false;
	}
	if (order == 3 && !insn->vector && bit(word, 23) && !atomic)	/* prfm */
		*insn = (struct pmux_a64){};
	return true;
}

static bool decode_access_form(u32 word, struct pmux_a64 *insn)
{
	if ((word & 0x3f000000) == 0x08000000) {
		decode_exclusive(word, insn);
	} else if ((word & 0xbe000000) == 0x0c000000) {
		decode_structures(word, insn);
	} else if ((word & 0x38000000) == 0x28000000) {
		decode_pair(word, insn);
	} else if ((word & 0x3f200c00) == 0x19000000) {		/* ldapur, stlur */
		insn->size = 1 << bits(word, 31, 30);
		insn->loads = bits(word, 23, 22);
		insn->stores = !insn->loads;
		insn->imm = signed_bits(word, 20, 12);
	} else {
		return (word & 0x38000000) == 0x38000000 && decode_single(word, insn);
	}
	return true;
}

static void decode_access(u32 word, struct pmux_a64 *insn)
{
	insn->op = PMUX_A64_ACCESS;
	insn->rn = reg_or_sp(word, 5);
	insn->vector = bit(word, 26);
	insn->loads = bit(word, 22);
	insn->stores = !insn->loads;
	insn->count = 1;
	insn->rt[0] = reg(word, 0);
	if (!decode_access_form(word, insn)) {
		/* A literal; or a tag, a signed pointer or a copy, which may write any operand. */
		insn->op = PMUX_A64_NOTHING;
		insn->size = 0;
		clobber(insn, reg(word, 0));
		if ((word & 0x3b000000) != 0x18000000) {
			clobber(insn, reg(word, 5));
			clobber(insn, reg(word, 16));
		}
	}
	if (insn->vector)
		insn->rt[0] = insn->rt[1] = PMUX_REG_ZERO;
}

/* Conversions to an integer, fmov, umov and smov. */
static bool vector_writes_general(u32 word)
{
	if ((word & 0x5f20fc00) == 0x1e200000)
		return bits(word, 18, 17) != 1 && bits(word, 18, 16) != 7;
	return (word & 0x5f260000) == 0x1e000000 || (word & 0xbfe0ec00) == 0x0e002c00;
}

struct pmux_a64 pmux_a64_decode(u32 word, u64 address)
{
	struct pmux_a64 insn = {
		.rd = reg(word, 0), .rn = PMUX_REG_ZERO, .rm = PMUX_REG_ZERO, .ra = PMUX_REG_ZERO,
		.rt = { PMUX_REG_ZERO, PMUX_REG_ZERO }, .narrow = !bit(word, 31), .scale = 1,
	};

	if (bits(word, 28, 26) == 4)
		decode_immediate(word, address, &insn);
	else if (bits(word, 28, 26) == 5)
		decode_branch(word, address, &insn);
	else if (bit(word, 27) && !bit(word, 25))
		decode_access(word, &insn);
	else if (bits(word, 27, 25) == 5)
		decode_register(word, &insn);
	else if (bits(word, 27, 25) == 7 && vector_writes_general(word))
		opaque_result(&insn, false);
	else if ((word & 0xffa0f800) == 0x04205000)		/* SVE's addvl and addpl */
		clobber(&insn, reg_or_sp(word, 0));
	else if (bits(word, 28, 25) == 2 && !bit(word, 31))	/* SVE, but for its accesses */
		clobber(&insn, insn.rd);
	else if (!(word >> 16))					/* udf */
		insn.op = PMUX_A64_END;
	return insn;
}
