// SPDX-License-Identifier: GPL-2.0-only
/* Derived figures, metrics, top-down and timelines, against answers worked out by hand. */
#include <pty.h>

#include "unit/lib/counting.h"
#include "unit/lib/said.h"
#include "util/alloc.h"

#include <kselftest_harness.h>

static struct counting *counted(u64 midr, const char *line, const char *counts)
{
	struct counting *counting = counting_new(midr, midr);

	if (counting_plan(counting, line))
		abort();
	counting_set(counting, counts);
	return counting;
}

static char *output(u64 midr, const char *line, const char *counts)
{
	return counting_output(counted(midr, line, counts));
}

TEST(default_view_in_full_detail)
{
	EXPECT_STREQ("\n"
		     "500.00 msec task-clock 0.500 CPUs utilized\n"
		     "40 context-switches 80.000 /sec\n"
		     "0 cpu-migrations 0.000 /sec\n"
		     "2500 page-faults 5.000 K/sec\n"
		     "1500000000 cycles 3.000 GHz\n"
		     "150000000 stalled-cycles-frontend 10.000 % frontend cycles idle\n"
		     "600000000 stalled-cycles-backend 40.000 % backend cycles idle\n"
		     "2400000000 instructions 1.600 insn per cycle\n"
		     "0.250 stalled cycles per insn\n"
		     "400000000 branches 800.000 M/sec\n"
		     "10000000 branch-misses 2.500 % of all branches\n"
		     "800000000 L1-dcache-loads 1.600 G/sec\n"
		     "8000000 L1-dcache-load-misses 1.000 % of all L1-dcache accesses\n"
		     "4000 LLC-loads 8.000 K/sec\n"
		     "3000 LLC-load-misses 75.000 % of all LL-cache accesses\n"
		     "200 L1-icache-loads 400.000 /sec\n"
		     "1 L1-icache-load-misses 0.500 % of all L1-icache accesses\n"
		     "300 dTLB-loads 600.000 /sec\n"
		     "100 dTLB-load-misses 33.333 % of all dTLB accesses\n"
		     "80 iTLB-loads 160.000 /sec\n"
		     "10 iTLB-load-misses 12.500 % of all iTLB accesses\n"
		     "50 L1-dcache-prefetches 100.000 /sec\n"
		     "10 L1-dcache-prefetch-misses 20.000 % of all L1-dcache prefetches\n"
		     "\n1.000000000 seconds time elapsed\n",
		     output(0, "-d -d -d",
			    "task-clock=500000000 cs=40 migrations=0 faults=2500 "
			    "cycles=1500000000 stall_frontend=150000000 stall_backend=600000000 "
			    "instructions=2400000000 branches=400000000 branch-misses=10000000 "
			    "l1d_cache=800000000 l1d_cache_refill=8000000 ll_cache_rd=4000 "
			    "ll_cache_miss_rd=3000 l1i_cache=200 l1i_cache_refill=1 l1d_tlb=300 "
			    "l1d_tlb_refill=100 l1i_tlb=80 l1i_tlb_refill=10 l1d_cache_hwprf=50 "
			    "l1d_cache_refill_hwprf=10"));
}

TEST(figures_take_the_right_partner)
{
	EXPECT_CONTAINS(output(MIDR_V3, "-e cache-misses,cache-references",
			       "cache-misses=5 cache-references=40"),
			"5 cache-misses 12.500 % of all cache refs\n");
	EXPECT_CONTAINS(output(MIDR_V3, "-e instructions,stall_frontend,stall_backend",
			       "instructions=100 stall_frontend=70 stall_backend=20"),
			"\n0.700 stalled cycles per insn\n");
	/* Counts at different levels make no ratio. */
	EXPECT_CONTAINS(output(MIDR_V3, "-e instructions:u,cycles", "instructions=100 cycles=50"),
			"100 instructions:u 100.000 /sec\n");
}

static const char *on_terminal(struct counting *counting)
{
	struct pmux_stat_printer *printer = &counting->options.job.printer;
	struct pmux_result result = counting_result(counting);
	static char text[4096];
	int screen, line;
	FILE *in;

	if (openpty(&screen, &line, NULL, NULL, NULL))
		abort();
	printer->out = fdopen(line, "w");
	pmux_stat_print(printer, &result);
	fclose(printer->out);
	in = fdopen(screen, "r");
	if (!in)
		return "";
	text[fread(text, 1, sizeof(text) - 1, in)] = '\0';
	fclose(in);
	return text;
}

TEST(a_terminal_gets_grouped_digits_and_three_colours)
{
	static const struct {
		const char *part, *whole;
		int steps[3];
	} ratios[] = {
		{ "stall_frontend", "cycles", { 10, 30, 50 } },
		{ "stall_backend", "cycles", { 20, 50, 75 } },
		{ "branch-misses", "branches", { 5, 10, 20 } },
		{ "LLC-load-misses", "LLC-loads", { 5, 10, 20 } },
	};
	static const char * const colours[] = { " ", "\033[33m", "\033[35m", "\033[31m" };
	struct counting *counting = NULL;

	setenv("TERM", "xterm", 1);
	unsetenv("NO_COLOR");
	/* At each step, and one event above it. */
	for (size_t i = 0; i < ARRAY_SIZE(ratios) * 6; i++) {
		const char *part = ratios[i / 6].part, *whole = ratios[i / 6].whole;
		int step = i % 6 / 2, above = i % 2, percent = ratios[i / 6].steps[step];

		counting = counted(MIDR_V3, pmux_format("-e %s,%s", part, whole),
				   pmux_format("%s=%d %s=100000", part, percent * 1000 + above,
					       whole));
		EXPECT_CONTAINS(on_terminal(counting),
				pmux_format("%s%d.00%d", colours[step + above], percent, above));
	}
	setenv("NO_COLOR", "1", 1);
	EXPECT_CONTAINS(on_terminal(counting), "100,000");
	EXPECT_EQ(NULL, strchr(on_terminal(counting), '\033'));
}

TEST(sets_have_percentages_and_ratios)
{
	EXPECT_CONTAINS(output(MIDR_N1, "-m imix", "inst_spec=2000 dp_spec=900 vfp_spec=50 "
			       "ase_spec=0 ld_spec=500 st_spec=250"),
			"45.000 integer_dp_percentage percent of operations\n"
			"2.500 scalar_fp_percentage percent of operations\n"
			"0.0000 simd_percentage percent of operations\n"
			"25.000 load_percentage percent of operations\n"
			"12.500 store_percentage percent of operations\n");
	EXPECT_CONTAINS(output(MIDR_N1, "-m dcache", "l1d_cache=800 l1d_cache_refill=40 "
			       "l2d_cache=0 l2d_cache_refill=0 inst_retired=4000"),
			"0.0500 l1d_cache_miss_ratio per cache access\n"
			"10.000 l1d_cache_mpki MPKI\n"
			"<divides by 0> l2_cache_miss_ratio per cache access\n");
}

/*
 * 8,000 slots. Front end: 25% less 1% for flushes. Back end: 50% less 3%. Of the quarter that
 * issued, 4 in 5 retired, and the rest joins the 4% of flushes.
 */
TEST(topdown_of_v2)
{
	EXPECT_CONTAINS(output(MIDR_V2, "--topdown", "cycles=1000 stall_slot_frontend=2000 "
			       "stall_slot_backend=4000 stall_slot=6000 br_mis_pred=10 "
			       "op_spec=2000 op_retired=1600"),
			"frontend_bound 24.0 percent of slots █████···············\n"
			"backend_bound 47.0 percent of slots █████████···········\n"
			"retiring 20.0 percent of slots ████················\n"
			"bad_speculation 9.0 percent of slots ██··················\n\n"
			"backend_bound: Slots that the back end could not take. "
			"If high, look at data misses.\n"
			"Measure next: pmux stat -m dtlb_effectiveness,l1d_cache_effectiveness,");
}

#define V3_COUNTS								\
	"cycles=1000 stall_slot_frontend=1000 stall_slot_backend=6000 stall_slot=7000 "	\
	"stall_frontend_flush=20 op_spec=3000 op_retired=2700 stall_frontend=100 "	\
	"stall_frontend_cpubound=25 stall_frontend_membound=75 stall_backend=600 "	\
	"stall_backend_cpubound=120 stall_backend_membound=480 stall_backend_l1d=48 "	\
	"stall_backend_mem=48 stall_backend_tlb=360 stall_backend_st=24"

TEST(topdown_of_v3_follows_the_largest_share)
{
	const char *text = output(MIDR_V3, "--topdown", V3_COUNTS);

	EXPECT_CONTAINS(text, "frontend_bound 8.0 percent of slots ██··················\n"
			"├─ frontend_core_bound 25.0 % of parent █████···············\n"
			"│ ├─ frontend_core_flush_bound 80.0 % of parent ████████████████····\n"
			"│ └─ frontend_core_flow_bound <not counted> % of parent\n");
	EXPECT_CONTAINS(text, "backend_bound 60.0 ");
	EXPECT_CONTAINS(text, "└─ backend_mem_bound 80.0 ");
	EXPECT_CONTAINS(text, "├─ backend_mem_cache_bound 20.0 ");
	EXPECT_CONTAINS(text, "│ └─ backend_cache_l2d_bound 50.0 ");
	EXPECT_CONTAINS(text, "├─ backend_mem_tlb_bound 75.0 ");
	EXPECT_CONTAINS(text, "retiring 27.0 ");
	EXPECT_CONTAINS(text, "bad_speculation 5.0 ");
	EXPECT_CONTAINS(text, "Measure next: pmux stat -m dtlb_effectiveness\n");
	EXPECT_STREQ("elapsed\n\nFind the functions: pmux record --topdown "
		     "-M backend_mem_bound,backend_mem_tlb_bound\n", strstr(text, "elapsed"));
	EXPECT_CONTAINS(output(MIDR_V3, "--topdown --all-kernel", V3_COUNTS),
			"Find the functions: pmux record --all-kernel\n");
	EXPECT_CONTAINS(output(MIDR_V3, "--td-level 1", V3_COUNTS),
			"Measure next: pmux stat -m backend_core_bound,backend_mem_bound\n");
}

TEST(topdown_gives_no_verdict_on_half_the_facts)
{
	EXPECT_CONTAINS(output(MIDR_N1, "--topdown", "cycles=1000 stall_frontend=100"),
			"No verdict");
}

TEST(timeline_rows_hold_each_round_alone)
{
	struct counting *counting = counted(MIDR_N1, "-t -e cycles,sve_inst_spec -m ipc",
					    "cycles=1000 instructions=2500");
	size_t size = COUNTING_CPUS * counting->plan.nr_counters * sizeof(struct armpmu_x_count);
	struct pmux_result round = counting_result(counting);

	round.time = NSEC_PER_SEC;
	EXPECT_STREQ("time,duration,cycles,sve_inst_spec,inst_retired,ipc,status,running_percent\n"
		     "1.000000,1.000000,1000,,2500,2.500000,counted,100.00\n",
		     counting_print(counting, &round));

	/* Two more seconds, of which the counters had half a second. */
	counting->before = counting->now;
	counting->now.cpu_counts = pmux_calloc(1, size);
	counting->now.time = 3 * NSEC_PER_SEC;
	counting_set_part(counting, "cycles", 0, 1400, 1500, 3000);
	counting_set_part(counting, "instructions", 0, 2600, 1500, 3000);
	round = counting_result(counting);
	round.time = 5 * NSEC_PER_SEC;
	EXPECT_STREQ("5.000000,2.000000,1600,,400,0.250000,scaled,25.00\n",
		     counting_print(counting, &round));
}

TEST(fields_are_in_the_order_of_perf)
{
	EXPECT_STREQ("500.000000;msec;task-clock;1000000000;100.00;0.500000;CPUs utilized;counted\n"
		     "<not supported>;;sve_inst_spec;0;0.00;;;not supported\n"
		     "30;;inst_retired;1000000000;100.00;1.500000;insn per cycle;counted\n"
		     "20;;cpu_cycles;1000000000;100.00;0.000000;GHz;counted\n"
		     ";;;;;1.500000;ipc;counted\n",
		     output(MIDR_N1, "-x; -e task-clock,sve_inst_spec -m ipc",
			    "task-clock=500000000 instructions=30 cycles=20"));
	EXPECT_CONTAINS(output(MIDR_N1, "-x, -e cpu/event=8,long/", "r8=1"),
			"1,,\"cpu/event=8,long/\",");
}

/* 100 and 300 cycles, in which the two CPUs retire 200 and 150 instructions. */
static struct counting *on_two_cpus(const char *options)
{
	struct counting *counting = counted(MIDR_N1, pmux_format("-e cycles,instructions %s", options),
					    "cycles=100 instructions=200");

	counting_set_part(counting, "cycles", 1, 300, 1000, 1000);
	counting_set_part(counting, "instructions", 1, 150, 1000, 1000);
	return counting;
}

TEST(fields_of_each_cpu_are_perfs_rows)
{
	EXPECT_STREQ("CPU0,100,,cycles,1000000000,100.00,0.000000,GHz,counted\n"
		     "CPU1,300,,cycles,1000000000,100.00,0.000000,GHz,counted\n"
		     "CPU0,200,,instructions,1000000000,100.00,2.000000,insn per cycle,counted\n"
		     "CPU1,150,,instructions,1000000000,100.00,0.500000,insn per cycle,counted\n"
		     "CPU0,1000000000,ns,duration_time,1000000000,100.00,,,counted\n",
		     counting_output(on_two_cpus("-x, -A -e duration_time")));
}

static char *per_core(const char *options, const struct pmux_topology topology[COUNTING_CPUS])
{
	struct counting *counting = on_two_cpus(pmux_format("--per-core %s", options));

	counting->now.topology = topology;
	return counting_output(counting);
}

TEST(a_core_adds_up_its_threads)
{
	static const struct pmux_topology smt[] = { { 36, 0, 0, 4 }, { 36, 0, 0, 4 } };
	static const struct pmux_topology clusters[] = { { 0, 0, 0, 0 }, { 0, 0, 1, 0 } };
	static const struct pmux_topology offline[] = { { -1, 0, -1, -1 }, { -1, 0, -1, -1 } };

	EXPECT_STREQ("S36-D0-C4,2,400,,cycles,2000000000,100.00,0.000000,GHz,counted\n"
		     "S36-D0-C4,2,350,,instructions,2000000000,100.00,0.875000,insn per cycle,counted\n",
		     per_core("-x,", smt));
	EXPECT_CONTAINS(per_core("-x,", clusters), "insn per cycle,counted\nS0-D0-C0,1,300,,cycles,");
	EXPECT_CONTAINS(per_core("-x,", offline), "\nCPU1,1,300,,cycles,");
	EXPECT_CONTAINS(per_core("--json", smt), "\"cores\": [\n{\n\"core\": \"S36-D0-C4\",\n\"nr_cpus\": 2,");
	EXPECT_CONTAINS(per_core("-j", smt),
			"{\"core\": \"S36-D0-C4\", \"aggregate-number\": 2, \"counters\": 2, "
			"\"counter-value\": \"350.000000\", \"unit\": \"\", \"event\": \"instructions\", "
			"\"event-runtime\": 2000000000, \"pcnt-running\": 100.0, "
			"\"metric-value\": \"0.875000\", \"metric-unit\": \"insn per cycle\", "
			"\"status\": \"counted\"}\n");
}

TEST(metric_only_has_a_column_for_each_ratio_and_metric)
{
	struct counting *counting = on_two_cpus("-x, -A --metric-only -m ipc");

	counting_set_part(counting, "instructions", 1, 150, 500, 1000);
	EXPECT_STREQ("cpu,GHz,insn per cycle,ipc,status\n"
		     "CPU0,0.000000,2.000000,2.000000,counted\n"
		     "CPU1,0.000000,1.000000,1.000000,scaled\n", counting_output(counting));
	EXPECT_STREQ("\nbranch-misses of all branches (%) ipc\n25.000 <not counted>\n"
		     "\n1.000000000 seconds time elapsed\n",
		     output(MIDR_N1, "--metric-only -e cs,branches,branch-misses -m ipc",
			    "cs=1 branches=8 branch-misses=2"));
	EXPECT_STREQ("{\"ipc\": \"1.500000\", \"status\": \"counted\"}\n",
		     output(MIDR_N1, "--metric-only -j -m ipc", "instructions=30 cycles=20"));
	EXPECT_CONTAINS(output(MIDR_N1, "--metric-only --json -e cycles,instructions",
			       "instructions=30 cycles=20"),
			"\"name\": \"insn per cycle\",\n\"value\": 1.5,");
	EXPECT_CONTAINS(output(MIDR_N1, "--metric-only -x, -e cycles:u,r8:u,cycles:k,r8:k", "r8=1"),
			"GHz,insn per cycle,cycles:k GHz,r8:k insn per cycle,status\n,,,,");
}

TEST(perfs_topdown_group_is_the_first_level_of_any_core)
{
	EXPECT_STREQ("frontend_bound,backend_bound,retiring,bad_speculation,status\n"
		     "8.000000,60.000000,27.000000,5.000000,counted\n",
		     output(MIDR_V3, "--metric-only -x, -M TopdownL1", V3_COUNTS));
	EXPECT_STREQ("frontend_stalled_cycles,backend_stalled_cycles,status\n"
		     "10.000000,60.000000,counted\n",
		     output(MIDR_N1, "--metric-only -x, -M topdownl1", V3_COUNTS));
}

TEST(json_has_the_promised_keys)
{
	json_t *root = json_loads(output(MIDR_N1, "--json -e CYCLES:u,sve_inst_spec -m ipc:u",
					 "instructions=30 cycles=20"), 0, NULL);
	const char *name, *status, *lacking, *metric;
	json_t *absent = NULL;
	json_int_t count;
	double value;

	ASSERT_EQ(0, json_unpack(root, "{s:[{s:s, s:I, s:s}, {s:s, s?o}], s:[{s:s, s:f}]}",
				 "events", "name", &name, "count", &count, "status", &status,
				 "status", &lacking, "count", &absent,
				 "metrics", "name", &metric, "value", &value));
	EXPECT_STREQ("CYCLES:u", name);
	EXPECT_EQ(20, count);
	EXPECT_STREQ("counted", status);
	EXPECT_STREQ("not supported", lacking);
	EXPECT_EQ(NULL, absent);
	EXPECT_STREQ("ipc:u", metric);
	EXPECT_TRUE(value == 1.5);
}

TEST_HARNESS_MAIN
