// SPDX-License-Identifier: GPL-2.0-only
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "discover/loops.h"

#define INSN_B		0x14000000U
#define INSN_B_OFFSET	0x03ffffffU
#define INSN_RET	0xd65f03c0U

#ifdef __aarch64__

/* Pages with BTI need it where an indirect jump lands. Without BTI it is a hint. */
#define BTI_J		"hint #36\n"
#define TIMES(n, text)	".rept " #n "\n" text "\n.endr\n"
#define TIMES_OF(n, text) TIMES(n, text)
#define RANDOM		"madd %[random], %[random], %[multiplier], %[increment]\n"
#define SCATTER		RANDOM "umulh x1, %[random], %[places]\n madd x2, x1, %[stride], %[base]\n"
#define MARK_PC		"adr %[pc], 8f\n"

/* @before runs once. Both may use x0 to x8, v0 to v3, the link register and labels from 2 up. */
#define LOOP(name, before, turn)							\
void pmux_loop_##name(struct pmux_loop *loop)						\
{											\
	u64 turns = loop->turns;							\
											\
	asm volatile(before "\n.p2align 6\n1:\n" turn "\n"				\
		     "subs %[turns], %[turns], #1\n b.ne 1b\n"				\
		     : [turns] "+&r" (turns), [random] "+&r" (loop->random),		\
		       [pc] "+&r" (loop->pc)						\
		     : [base] "r" (loop->base), [places] "r" (loop->places),		\
		       [stride] "r" (loop->stride), [increment] "r" (loop->increment),	\
		       [multiplier] "r" (PMUX_RANDOM_MULTIPLIER),			\
		       [getppid] "i" (SYS_getppid), [madvise] "i" (SYS_madvise),	\
		       [dontneed] "i" (MADV_DONTNEED)					\
		     : "x0", "x1", "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x30",	\
		       "v0", "v1", "v2", "v3", "cc", "memory");				\
}

bool pmux_loops_have_crypto(void)
{
	return getauxval(AT_HWCAP) & HWCAP_AES;
}

#else

#define LOOP(name, before, turn) void pmux_loop_##name(struct pmux_loop *loop) {}

bool pmux_loops_have_crypto(void)
{
	return false;
}

#endif

/* The text for each \n from 0 to 3. */
#define FOUR(text)	".irp n, 0, 1, 2, 3\n" text "\n.endr\n"
#define ZERO_VECTORS	FOUR("movi v\\n\\().2d, #0")

LOOP(integer, "", TIMES(2, FOUR("eor x\\n, x4, x5")))
LOOP(chain, "", TIMES_OF(PMUX_CHAIN_LENGTH, "ror x0, x0, #7"))
LOOP(double, ZERO_VECTORS, FOUR("fadd d\\n, d\\n, d\\n"))
LOOP(single, ZERO_VECTORS, FOUR("fadd s\\n, s\\n, s\\n"))
LOOP(simd, ZERO_VECTORS, FOUR("add v\\n\\().4s, v\\n\\().4s, v\\n\\().4s"))
/* AESE v0, v0, by its encoding: the assembler may not be set up for it. */
LOOP(crypto, ZERO_VECTORS, TIMES(4, ".inst 0x4e284800"))

/* Each access has a cache line of its own, so that no two merge. */
LOOP(load, "", FOUR("ldr x\\n, [%[base], #128 * \\n]"))
LOOP(store, "", FOUR("str %[turns], [%[base], #128 * \\n]"))
LOOP(unaligned_load, "", "ldur x0, [%[base], #61]")
LOOP(unaligned_store, "", "stur %[turns], [%[base], #61]")
LOOP(acquire, "", "ldar x0, [%[base]]")
LOOP(release, "", "stlr %[turns], [%[base]]")
LOOP(exclusive_load, "", "ldxr x0, [%[base]]")
LOOP(exclusive_pair, "", "ldxr x0, [%[base]]\n stxr w1, x0, [%[base]]")
LOOP(isb, "", "isb")
LOOP(dsb, "", "dsb ish")
LOOP(dmb, "", "dmb ish")

LOOP(jump, "", TIMES(4, "b 2f\n nop\n 2:"))
LOOP(not_taken, "", TIMES(4, "cbz %[turns], 1b"))
LOOP(call, "b 3f\n 2: ret\n 3:", TIMES(2, "bl 2b"))
LOOP(indirect, "adr x0, 2f\n adr x1, 3f", "br x0\n nop\n 2:" BTI_J "br x1\n nop\n 3:" BTI_J)
LOOP(random_branch, "", RANDOM "tbz %[random], #63, 2f\n eor x0, x4, x5\n 2:")
LOOP(random_target, "adr x0, 2f",
     RANDOM "lsr x1, %[random], #63\n add x1, x0, x1, lsl #4\n br x1\n"
     "2:" BTI_J "b 3f\n nop\n nop\n" BTI_J "b 3f\n nop\n 3:")
/* The return goes elsewhere than after its call. */
LOOP(wrong_return, "", "bl 2f\n b 3f\n 2: adr x30, 3f\n ret\n nop\n 3:")

LOOP(syscall, "mov x8, %[getppid]", "svc #0")
LOOP(page_fault, "mov x8, %[madvise]\n mov x1, %[stride]\n mov x2, %[dontneed]",
     "mov x0, %[base]\n svc #0\n ldr x3, [%[base]]")

/*
 * Each load waits for the one before, by way of its value's top bit, which is always 0. The
 * places never repeat a sequence, so that no prefetcher can learn it.
 */
LOOP(scatter_load, "mov x0, #0", SCATTER "ldr x0, [x2, x0]\n lsr x0, x0, #63")
LOOP(scatter_store, "", SCATTER "str x1, [x2]")
LOOP(lone_load, MARK_PC, SCATTER "8: ldr x0, [x2]\n dsb nshld\n isb")

/* The load waits for the sled, or a core would run it early, and the skid would be negative. */
LOOP(sled, MARK_PC "mov x0, #0",
     "8: ldr x0, [%[base], x0]\n" TIMES_OF(PMUX_SLED_LENGTH, "ror x0, x0, #7"))
LOOP(uniform, MARK_PC, "8:" TIMES_OF(PMUX_UNIFORM_LENGTH, "ror x0, x0, #7"))

void pmux_loop_write_hops(const struct pmux_loop *loop)
{
	u64 place = 0, next;

	/* Modulo a power of two, this generator comes back to 0 only after every other number. */
	do {
		u32 *insn = (u32 *)(loop->base + place * loop->stride);

		next = (place * PMUX_RANDOM_MULTIPLIER + 1) % loop->places;
		*insn = next ? INSN_B | ((next - place) * loop->stride / sizeof(*insn) & INSN_B_OFFSET) :
			       INSN_RET;
		__builtin___clear_cache((char *)insn, (char *)(insn + 1));
		place = next;
	} while (place);
}

void pmux_loop_hops(struct pmux_loop *loop)
{
	void (*hops)(void) = (void (*)(void))loop->base;

	for (u64 done = 0; done < loop->turns; done += loop->places)
		hops();
}
