// SPDX-License-Identifier: GPL-2.0-only
/*
 * Puts calls to model_retire() into watched blocks. One call covers a run: an instruction and
 * the integer instructions after it, which cannot fault. The call comes after the run, so an
 * instruction that faults is counted once, when it completes.
 */
#include "model.h"
#include "tcg/translate.h"

#define INSN_PSB_CSYNC	0xd503223f
#define INSN_WFI	0xd503207f

/* The block that this thread is translating. */
static __thread struct {
	bool watched;
	union run run;	/* of kind T_END if there is none */
	TCGv_i64 pc, address;
} block;

static TCGHelperInfo retire_call = {
	.func = model_retire, .name = "model_retire", .flags = TCG_CALL_NO_RWG,
	.typemask = dh_typemask(env, 1) | dh_typemask(i32, 2) | dh_typemask(i64, 3) |
		    dh_typemask(i64, 4),
};

static TCGHelperInfo psb_csync_call = {
	.func = spe_psb_csync, .name = "spe_psb_csync", .flags = TCG_CALL_NO_RWG,
	.typemask = dh_typemask(env, 1),
};

static TCGHelperInfo wfi_call = {
	.func = pmu_wfi, .name = "pmu_wfi", .flags = TCG_CALL_NO_RWG,
	.typemask = dh_typemask(env, 1),
};

static void emit_retire(TCGv_i64 address)
{
	tcg_gen_call4(retire_call.func, &retire_call, NULL, tcgv_ptr_temp(tcg_env),
		      tcgv_i32_temp(tcg_constant_i32(block.run.packed)), tcgv_i64_temp(block.pc),
		      tcgv_i64_temp(address ?: tcg_constant_i64(0)));
}

static void end_run(void)
{
	if (block.run.kind)
		emit_retire(block.address);
	block.run.kind = T_END;
}

static TCGv_i64 plus(TCGv_i64 base, int64_t offset)
{
	TCGv_i64 sum = tcg_temp_new_i64();

	tcg_gen_addi_i64(sum, base, offset);
	return sum;
}

static void start_run(DisasContext *dc, TCGv_i64 cpu_pc, union run run)
{
	block.run = run;
	block.pc = plus(cpu_pc, dc->pc_curr - dc->pc_save);
	block.address = NULL;
	if (run.kind == T_LOAD && (dc->insn & 0x3b000000) == 0x18000000)	/* literal */
		block.address = plus(block.pc, sextract32(dc->insn, 5, 19) * 4);

	/* These may not come back, or may change what is counted, so they are reported first. */
	if ((run.kind >= T_SYSTEM && run.kind <= T_SYSCALL) || run.kind == T_ERET)
		end_run();
}

/* SPE's drain is checked in unwatched code too. */
static void note_barrier(uint32_t insn, enum tally kind)
{
	if (insn == INSN_PSB_CSYNC) {
		tcg_gen_call1(psb_csync_call.func, &psb_csync_call, NULL, tcgv_ptr_temp(tcg_env));
	} else if (kind == T_DSB) {
		TCGv_ptr core = tcg_temp_new_ptr();

		tcg_gen_ld_ptr(core, tcg_env, offsetof(CPUARMState, model_core));
		tcg_gen_st8_i32(tcg_constant_i32(true), core, offsetof(struct core, spe.dsb_seen));
	}
}

void model_translate_start(uint32_t tb_flags)
{
	block.watched = tb_flags & MODEL_TB_WATCHED;
	block.run.kind = T_END;
}

void model_translate_insn(DisasContext *dc, TCGv_i64 cpu_pc)
{
	union run run = decode(dc->insn);

	if (run.kind == T_INTEGER && block.run.kind && block.run.followers < UINT8_MAX) {
		block.run.followers++;
	} else if (block.watched) {
		end_run();
		start_run(dc, cpu_pc, run);
	}
	note_barrier(dc->insn, run.kind);
	if (dc->insn == INSN_WFI && model_switches.smt)
		tcg_gen_call1(wfi_call.func, &wfi_call, NULL, tcgv_ptr_temp(tcg_env));
}

void model_translate_address(TCGv_i64 address)
{
	if (is_access(block.run.kind) && !block.address)
		block.address = plus(address, 0);
}

/* A direct exit from the block. A conditional branch has two, and falls through by slot 0. */
void model_translate_exit(int slot, int64_t offset)
{
	if (is_branch(block.run.kind)) {
		block.run.taken = block.run.kind != T_CONDITIONAL || slot;
		emit_retire(plus(block.pc, offset));
	}
}

void model_translate_end(DisasContext *dc, TCGv_i64 cpu_pc)
{
	if (dc->base.is_jmp == DISAS_NORETURN)
		block.run.kind = T_END;
	if (is_branch(block.run.kind)) {
		block.run.taken = true;
		block.address = cpu_pc;
	}
	end_run();
}
