// SPDX-License-Identifier: GPL-2.0-only
/* Every built-in metric. The formulas are those that Arm publishes for each core. */
#include "events/tables.h"

#define METRIC(cores, name, formula, unit, summary, next) \
	{ { name, formula, unit, summary, next }, cores }
#define SHARE(cores, name, part, whole, unit, summary, next) \
	METRIC(cores, name, part " / " whole " * 100", unit, summary, next)
#define MIX(cores, name, part, summary) \
	SHARE(cores, name "_percentage", part, "inst_spec", "percent of operations", summary, NULL)
#define LANES(name, summary) \
	SHARE(N3 | V2 | V3, "sve_predicate_" name "_percentage", "sve_pred_" name "_spec", \
	      "sve_pred_spec", "percent of operations", summary, NULL)
#define MPKI(name, event, summary) \
	METRIC(ALL, name "_mpki", event " / inst_retired * 1000", "MPKI", summary, NULL)
#define RATIO(cores, name, part, whole, unit, summary) \
	METRIC(cores, name "_ratio", part " / " whole, "per " unit, summary, NULL)
#define STALL(name, part, whole, summary, next) \
	SHARE(N3 | V3, name "_bound", part, whole, "percent of cycles", summary, next)
#define FLOPS(name, work, summary) \
	METRIC(N3 | V2 | V3, name "_per_cycle", work " / cpu_cycles", "operations per cycle", \
	       summary, NULL)

#define FETCH_GROUPS \
	"branch_effectiveness itlb_effectiveness l1i_cache_effectiveness " OUTER_GROUPS
#define DATA_GROUPS \
	"dtlb_effectiveness l1d_cache_effectiveness " OUTER_GROUPS " operation_mix"
#define OUTER_GROUPS "l2_cache_effectiveness ll_cache_effectiveness"

/* The first level of top-down. Each core corrects its slot counts for flushes in its own way. */
#define SLOTS(event, width)	event " / (" #width " * cpu_cycles)"
#define PENALTY(cycles)		#cycles " * br_mis_pred / cpu_cycles"
#define FLUSH			"stall_frontend_flush / cpu_cycles"
#define EARLY(event)		"(" event " - cpu_cycles)"
#define LEVEL1(cores, name, share, summary, next) \
	METRIC(cores, name, "100 * (" share ")", "percent of slots", summary, next)
#define FRONTEND(cores, share, next) \
	LEVEL1(cores, "frontend_bound", share, \
	       "Slots that had no instruction to issue. If high, look at fetch and branches.", next)
#define BACKEND(cores, share, next) \
	LEVEL1(cores, "backend_bound", share, \
	       "Slots that the back end could not take. If high, look at data misses.", next)
#define RETIRING(cores, stalled) \
	LEVEL1(cores, "retiring", "op_retired / op_spec * (1 - " stalled ")", \
	       "Slots that did useful work. If high, only fewer or wider operations help.", \
	       "operation_mix")
#define WASTED(cores, stalled, recovery) \
	LEVEL1(cores, "bad_speculation", \
	       "(1 - op_retired / op_spec) * (1 - " stalled ") + " recovery, \
	       "Slots spent on a wrong path or leaving it. If high, look at branches.", \
	       "branch_effectiveness")

const struct pmux_metric_row pmux_metric_rows[] = {
	METRIC(ALL, "ipc", "inst_retired / cpu_cycles", "per cycle",
	       "Instructions completed in a cycle. Higher is better, up to the core's width.",
	       NULL),
	SHARE(ALL, "frontend_stalled_cycles", "stall_frontend", "cpu_cycles", "percent of cycles",
	      "Cycles with nothing to issue. If high, look at fetch and branches.", FETCH_GROUPS),
	SHARE(ALL, "backend_stalled_cycles", "stall_backend", "cpu_cycles", "percent of cycles",
	      "Cycles in which the back end took nothing. If high, look at data misses.",
	      DATA_GROUPS),

	FRONTEND(N2_EARLY, SLOTS(EARLY("stall_slot_frontend"), 5) " - " PENALTY(1), FETCH_GROUPS),
	FRONTEND(N2_LATE, SLOTS("stall_slot_frontend", 5) " - " PENALTY(1), FETCH_GROUPS),
	FRONTEND(V1, SLOTS("stall_slot_frontend", 8) " - " PENALTY(4), FETCH_GROUPS),
	FRONTEND(V2, SLOTS("stall_slot_frontend", 8) " - " PENALTY(1), FETCH_GROUPS),
	FRONTEND(N3, SLOTS("stall_slot_frontend", 5) " - " FLUSH,
		 "frontend_core_bound frontend_mem_bound"),
	FRONTEND(V3, SLOTS("stall_slot_frontend", 10) " - " FLUSH,
		 "frontend_core_bound frontend_mem_bound"),
	BACKEND(N2, SLOTS("stall_slot_backend", 5) " - " PENALTY(3), DATA_GROUPS),
	BACKEND(V1, SLOTS("stall_slot_backend", 8), DATA_GROUPS),
	BACKEND(V2, SLOTS("stall_slot_backend", 8) " - " PENALTY(3), DATA_GROUPS),
	BACKEND(N3, SLOTS("stall_slot_backend", 5), "backend_core_bound backend_mem_bound"),
	BACKEND(V3, SLOTS("stall_slot_backend", 10), "backend_core_bound backend_mem_bound"),
	RETIRING(N2_EARLY, SLOTS(EARLY("stall_slot"), 5)),
	RETIRING(N2_LATE | N3, SLOTS("stall_slot", 5)),
	RETIRING(V1 | V2, SLOTS("stall_slot", 8)),
	RETIRING(V3, SLOTS("stall_slot", 10)),
	WASTED(N2_EARLY, SLOTS(EARLY("stall_slot"), 5), PENALTY(4)),
	WASTED(N2_LATE, SLOTS("stall_slot", 5), PENALTY(4)),
	WASTED(V1 | V2, SLOTS("stall_slot", 8), PENALTY(4)),
	WASTED(N3, SLOTS("stall_slot", 5), FLUSH),
	WASTED(V3, SLOTS("stall_slot", 10), FLUSH),

	STALL("frontend_core", "stall_frontend_cpubound", "stall_frontend",
	      "Of the front end's idle cycles, those that memory does not explain.",
	      "frontend_core_flush_bound frontend_core_flow_bound"),
	STALL("frontend_core_flush", "stall_frontend_flush", "stall_frontend_cpubound",
	      "Of the front end's own idle cycles, those spent refilling after a flush.",
	      "branch_effectiveness"),
	STALL("frontend_core_flow", "stall_frontend_flow", "stall_frontend_cpubound",
	      "Of the front end's own idle cycles, those spent awaiting the predictor.",
	      "branch_effectiveness"),
	STALL("frontend_mem", "stall_frontend_membound", "stall_frontend",
	      "Of the front end's idle cycles, those spent waiting for code to arrive.",
	      "frontend_mem_cache_bound frontend_mem_tlb_bound"),
	STALL("frontend_mem_cache", "(stall_frontend_l1i + stall_frontend_mem)",
	      "stall_frontend_membound", "Of the waits for code, those due to cache misses.",
	      "frontend_cache_l1i_bound frontend_cache_l2i_bound"),
	STALL("frontend_mem_tlb", "stall_frontend_tlb", "stall_frontend_membound",
	      "Of the waits for code, those due to TLB misses. Huge pages for text help.",
	      "itlb_effectiveness"),
	STALL("frontend_cache_l1i", "stall_frontend_l1i",
	      "(stall_frontend_l1i + stall_frontend_mem)",
	      "Of the cache waits for code, those that L2 ended.", "l1i_cache_effectiveness"),
	STALL("frontend_cache_l2i", "stall_frontend_mem",
	      "(stall_frontend_l1i + stall_frontend_mem)",
	      "Of the cache waits for code, those that went past L2.", OUTER_GROUPS),
	STALL("backend_core", "stall_backend_cpubound", "stall_backend",
	      "Of the back end's idle cycles, those that memory does not explain.",
	      "backend_core_rename_bound"),
	STALL("backend_core_rename", "stall_backend_rename", "stall_backend_cpubound",
	      "Of the back end's own idle cycles, those with no register free.", NULL),
	STALL("backend_busy", "stall_backend_busy", "stall_backend",
	      "Of the back end's idle cycles, those with its issue queues full.", NULL),
	STALL("backend_mem", "stall_backend_membound", "stall_backend",
	      "Of the back end's idle cycles, those spent waiting for memory.",
	      "backend_mem_cache_bound backend_mem_tlb_bound backend_mem_store_bound"),
	STALL("backend_mem_cache", "(stall_backend_l1d + stall_backend_mem)",
	      "stall_backend_membound", "Of the waits for data, those due to cache misses.",
	      "backend_cache_l1d_bound backend_cache_l2d_bound"),
	STALL("backend_mem_tlb", "stall_backend_tlb", "stall_backend_membound",
	      "Of the waits for data, those due to TLB misses. Huge pages help.",
	      "dtlb_effectiveness"),
	STALL("backend_mem_store", "stall_backend_st", "stall_backend_membound",
	      "Of the waits for data, those behind stores that have yet to finish.", NULL),
	STALL("backend_cache_l1d", "stall_backend_l1d", "(stall_backend_l1d + stall_backend_mem)",
	      "Of the cache waits for data, those that L2 ended.", "l1d_cache_effectiveness"),
	STALL("backend_cache_l2d", "stall_backend_mem", "(stall_backend_l1d + stall_backend_mem)",
	      "Of the cache waits for data, those that went past L2.", OUTER_GROUPS),

	MPKI("branch", "br_mis_pred_retired",
	     "Wrong branch guesses in 1,000 instructions. Each empties the pipeline."),
	MPKI("itlb", "itlb_walk",
	     "Page-table walks for code in 1,000 instructions. Huge pages for text help."),
	MPKI("dtlb", "dtlb_walk",
	     "Page-table walks for data in 1,000 instructions. Huge pages help."),
	MPKI("l1i_tlb", "l1i_tlb_refill",
	     "L1 instruction TLB misses in 1,000 instructions. Cheap while the L2 TLB hits."),
	MPKI("l1d_tlb", "l1d_tlb_refill",
	     "L1 data TLB misses in 1,000 instructions. Cheap while the L2 TLB hits."),
	MPKI("l2_tlb", "l2d_tlb_refill",
	     "L2 TLB misses in 1,000 instructions. Each costs a page-table walk."),
	MPKI("l1i_cache", "l1i_cache_refill",
	     "L1 instruction misses in 1,000 instructions. High when hot code is spread out."),
	MPKI("l1d_cache", "l1d_cache_refill",
	     "L1 data misses in 1,000 instructions. Cheap while L2 hits."),
	MPKI("l2_cache", "l2d_cache_refill",
	     "L2 misses in 1,000 instructions, code and data. Each leaves the core."),
	MPKI("ll_cache_read", "ll_cache_miss_rd",
	     "Last-level read misses in 1,000 instructions. Firmware chooses the level."),

	RATIO(ALL, "branch_misprediction", "br_mis_pred_retired", "br_retired", "branch",
	      "The fraction of branches guessed wrongly. Above 0.05 is worth a look."),
	RATIO(N3 | V3, "branch_direct", "br_immed_retired", "br_retired", "branch",
	      "The fraction of branches whose target is fixed."),
	RATIO(N3 | V3, "branch_indirect", "br_ind_retired", "br_retired", "branch",
	      "The fraction of branches through a register, which are harder to guess."),
	RATIO(N3 | V3, "branch_return", "br_return_retired", "br_retired", "branch",
	      "The fraction of branches that are returns. High when functions are tiny."),
	RATIO(ALL, "itlb_walk", "itlb_walk", "l1i_tlb", "TLB access",
	      "The fraction of code translations that needed a walk. Lower is better."),
	RATIO(ALL, "dtlb_walk", "dtlb_walk", "l1d_tlb", "TLB access",
	      "The fraction of data translations that needed a walk. Lower is better."),
	RATIO(ALL, "l1i_tlb_miss", "l1i_tlb_refill", "l1i_tlb", "TLB access",
	      "The fraction of L1 instruction TLB lookups that missed. Lower is better."),
	RATIO(ALL, "l1d_tlb_miss", "l1d_tlb_refill", "l1d_tlb", "TLB access",
	      "The fraction of L1 data TLB lookups that missed. Lower is better."),
	RATIO(ALL, "l2_tlb_miss", "l2d_tlb_refill", "l2d_tlb", "TLB access",
	      "The fraction of L2 TLB lookups that missed. Read it with l2_tlb_mpki."),
	RATIO(ALL, "l1i_cache_miss", "l1i_cache_refill", "l1i_cache", "cache access",
	      "The fraction of L1 instruction lookups that missed. Lower is better."),
	RATIO(ALL, "l1d_cache_miss", "l1d_cache_refill", "l1d_cache", "cache access",
	      "The fraction of L1 data lookups that missed. Lower is better."),
	RATIO(ALL, "l2_cache_miss", "l2d_cache_refill", "l2d_cache", "cache access",
	      "The fraction of L2 lookups that missed. Read it with l2_cache_mpki."),
	RATIO(ALL, "ll_cache_read_miss", "ll_cache_miss_rd", "ll_cache_rd", "cache access",
	      "The fraction of last-level reads that missed. Firmware chooses the level."),
	RATIO(ALL, "ll_cache_read_hit", "(ll_cache_rd - ll_cache_miss_rd)", "ll_cache_rd",
	      "cache access",
	      "The fraction of last-level reads that hit. Firmware chooses the level."),

	MIX(ALL, "load", "ld_spec", "Loads, as a share of what was issued."),
	MIX(ALL, "store", "st_spec", "Stores, as a share of what was issued."),
	MIX(NOT(N3), "integer_dp", "dp_spec", "Integer work, as a share of what was issued."),
	MIX(N3, "integer_dp", "(dp_spec - dsb_spec)",
	    "Integer work, as a share of what was issued."),
	MIX(ALL, "simd", "ase_spec", "NEON's share of what was issued. Low if not vectorized."),
	MIX(ALL, "scalar_fp", "vfp_spec",
	    "Scalar floating point's share of what was issued. If high, try vectorizing."),
	MIX(N3 | V2 | V3, "barrier", "(isb_spec + dsb_spec + dmb_spec)",
	    "Barriers, as a share of what was issued. Even a small share is costly."),
	MIX(NOT(N3), "branch", "(br_immed_spec + br_indirect_spec)",
	    "Branches, as a share of what was issued."),
	MIX(N3, "branch", "pc_write_spec", "Branches, as a share of what was issued."),
	MIX(ALL, "crypto", "crypto_spec", "Cryptography, as a share of what was issued."),
	MIX(NOT(N1 | COMMON), "sve_all", "sve_inst_spec",
	    "SVE's share of what was issued, its loads and stores included."),
	MIX(N3 | V2 | V3, "fp16", "fp_hp_spec", "16-bit floating point's share of the work."),
	MIX(N3 | V2 | V3, "fp32", "fp_sp_spec", "32-bit floating point's share of the work."),
	MIX(N3 | V2 | V3, "fp64", "fp_dp_spec", "64-bit floating point's share of the work."),
	MIX(N3 | V2 | V3, "sve_predicate", "sve_pred_spec",
	    "Predicated SVE operations, as a share of what was issued."),
	LANES("full", "Of predicated operations, those that used every lane. Higher is better."),
	LANES("partial", "Of predicated operations, those with idle lanes, as in short loops."),
	LANES("empty", "Of predicated operations, those that used no lane and so did nothing."),

	FLOPS("nonsve_fp_ops", "fp_fixed_ops_spec",
	      "Scalar and NEON floating-point results in a cycle. Compare with the peak."),
	FLOPS("sve_fp_ops", "fp_scale_ops_spec",
	      "SVE floating-point results in a cycle, for each 128 bits of vector."),
	FLOPS("fp_ops", "(fp_scale_ops_spec + fp_fixed_ops_spec)",
	      "All floating-point results in a cycle. Compare with the peak."),
	{}
};
