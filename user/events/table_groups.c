// SPDX-License-Identifier: GPL-2.0-only
/* Every built-in group of metrics: WindowsPerf's sets of events, then Arm's groups. */
#include "events/tables.h"

#define SET(name, summary, events, metrics)	{ { name, summary, metrics, events }, ALL }
#define GROUP(cores, name, summary, metrics)	{ { name, summary, metrics, NULL }, cores }

#define BRANCHES(cores, more) \
	GROUP(cores, "branch_effectiveness", "How well branches are guessed", \
	      "branch_mpki branch_misprediction_ratio" more)
#define MIX(cores, barriers, sve) \
	GROUP(cores, "operation_mix", "What kinds of operation are issued", \
	      "load_percentage store_percentage integer_dp_percentage simd_percentage " \
	      "scalar_fp_percentage " barriers "branch_percentage crypto_percentage" sve)
#define TLB(name, side, summary) \
	GROUP(ALL, name "_effectiveness", summary, \
	      name "_mpki " name "_walk_ratio " side "_tlb_mpki " side "_tlb_miss_ratio " \
	      "l2_tlb_mpki l2_tlb_miss_ratio")
#define CACHE(name, summary) \
	GROUP(ALL, name "_cache_effectiveness", summary, \
	      name "_cache_mpki " name "_cache_miss_ratio")

#define MISSES_PER_INSTRUCTION \
	"branch_mpki itlb_mpki dtlb_mpki l1i_tlb_mpki l1d_tlb_mpki l2_tlb_mpki l1i_cache_mpki " \
	"l1d_cache_mpki l2_cache_mpki ll_cache_read_mpki"
#define MISSES_PER_LOOKUP \
	"branch_misprediction_ratio itlb_walk_ratio dtlb_walk_ratio l1i_tlb_miss_ratio " \
	"l1d_tlb_miss_ratio l2_tlb_miss_ratio l1i_cache_miss_ratio l1d_cache_miss_ratio " \
	"l2_cache_miss_ratio ll_cache_read_miss_ratio"
#define FRONTEND_CAUSES \
	"frontend_core_bound frontend_mem_bound frontend_core_flush_bound " \
	"frontend_core_flow_bound frontend_mem_cache_bound frontend_mem_tlb_bound " \
	"frontend_cache_l1i_bound frontend_cache_l2i_bound"
#define BACKEND_CAUSES \
	"backend_core_bound backend_mem_bound backend_core_rename_bound backend_busy_bound " \
	"backend_mem_cache_bound backend_mem_tlb_bound backend_mem_store_bound " \
	"backend_cache_l1d_bound backend_cache_l2d_bound"
#define INSTRUCTION_MIX \
	"integer_dp_percentage scalar_fp_percentage simd_percentage load_percentage " \
	"store_percentage"
#define PREDICATES \
	"sve_predicate_percentage sve_predicate_full_percentage " \
	"sve_predicate_partial_percentage sve_predicate_empty_percentage"

const struct pmux_group_row pmux_group_rows[] = {
	SET("imix", "The mix of instructions",
	    "inst_spec dp_spec vfp_spec ase_spec ld_spec st_spec", INSTRUCTION_MIX),
	SET("icache", "The instruction caches",
	    "l1i_cache l1i_cache_refill l2i_cache l2i_cache_refill inst_retired",
	    "l1i_cache_miss_ratio l1i_cache_mpki"),
	SET("dcache", "The data caches",
	    "l1d_cache l1d_cache_refill l2d_cache l2d_cache_refill inst_retired",
	    "l1d_cache_miss_ratio l1d_cache_mpki l2_cache_miss_ratio l2_cache_mpki"),
	SET("itlb", "The instruction TLBs",
	    "l1i_tlb l1i_tlb_refill l2i_tlb l2i_tlb_refill inst_retired",
	    "l1i_tlb_miss_ratio l1i_tlb_mpki"),
	SET("dtlb", "The data TLBs", "l1d_tlb l1d_tlb_refill l2d_tlb l2d_tlb_refill inst_retired",
	    "l1d_tlb_miss_ratio l1d_tlb_mpki l2_tlb_miss_ratio l2_tlb_mpki"),

	GROUP(NOT(N1 | COMMON), "topdown_l1", "Where the issue slots go", BY_SLOTS),
	GROUP(NOT(N1 | COMMON), "TopdownL1", "perf's name for topdown_l1", BY_SLOTS),
	GROUP(N1 | COMMON, "TopdownL1", "The first top-down level, by cycles on this core", BY_CYCLES),
	GROUP(N3 | V3, "topdown_frontend", "Why the front end stalls", FRONTEND_CAUSES),
	GROUP(N3 | V3, "topdown_backend", "Why the back end stalls", BACKEND_CAUSES),
	GROUP(ALL, "cycle_accounting", "Which end of the pipeline is idle", BY_CYCLES),
	GROUP(ALL, "general", "Overall speed", "ipc"),
	GROUP(ALL, "mpki", "Misses of every kind, in 1,000 instructions", MISSES_PER_INSTRUCTION),
	GROUP(ALL, "miss_ratio", "Misses of every kind, for each lookup", MISSES_PER_LOOKUP),
	BRANCHES(NOT(N3 | V3), ""),
	BRANCHES(N3 | V3, " branch_direct_ratio branch_indirect_ratio branch_return_ratio"),
	TLB("itlb", "l1i", "How well the TLBs cover the code"),
	TLB("dtlb", "l1d", "How well the TLBs cover the data"),
	CACHE("l1i", "How well L1 holds the code"),
	CACHE("l1d", "How well L1 holds the data"),
	CACHE("l2", "How well L2 holds code and data"),
	GROUP(ALL, "ll_cache_effectiveness", "How well the last cache level serves reads",
	      "ll_cache_read_mpki ll_cache_read_miss_ratio ll_cache_read_hit_ratio"),
	MIX(N1 | COMMON, "", ""),
	MIX(N2 | V1, "", " sve_all_percentage"),
	MIX(N3 | V2 | V3, "barrier_percentage ", " sve_all_percentage"),
	GROUP(N3 | V2 | V3, "sve_effectiveness", "How full SVE's vectors are", PREDICATES),
	GROUP(N3 | V2 | V3, "fp_arithmetic_intensity", "Floating-point work in a cycle",
	      "nonsve_fp_ops_per_cycle sve_fp_ops_per_cycle fp_ops_per_cycle"),
	GROUP(N3 | V2 | V3, "fp_precision_mix", "Which floating-point widths are used",
	      "fp16_percentage fp32_percentage fp64_percentage"),
	{}
};
