// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>

#include "cli/record.h"

static const char * const usages[] = {
	[PMUX_COMMAND_RECORD] =
	"Usage: pmux record [OPTIONS] [[--] COMMAND ...]\n\n"
	"Sample a command with the PMU, SPE or BRBE, and write perf.data.\n",
	[PMUX_COMMAND_SAMPLE] =
	"Usage: pmux sample [OPTIONS] [[--] COMMAND ...]\n\n"
	"Sample what already runs: CPUs, or with -p, processes. A command only sets the duration.\n",
	[PMUX_COMMAND_MEM_RECORD] =
	"Usage: pmux mem record [OPTIONS] [[--] COMMAND ...]\n\n"
	"Sample loads and stores with SPE, for 'pmux mem report' and 'pmux c2c'.\n",
};

static const char events_help[] =
	"  -e, --event LIST      ld_spec:100000, cycles:u:freq=997, arm_spe/load_filter/\n"
	"                        (default: cycles); beside an event with a period or a\n"
	"                        frequency, those with neither are read with its samples\n"
	"  -F, --freq N          about N samples a second (default: 4000)\n"
	"      --period N        one sample every N events\n"
	"  -g                    call chains, from frame pointers\n"
	"  -b                    branch stacks; with no BRBE, SPE's branch records\n"
	"  -j LIST               only these branches: any, call, return, indirect,\n"
	"                        indirect_jump, conditional; at these levels: u, k, hv\n";

static const char memory_help[] =
	"  -t, --type LIST       load, store or both (the default)\n"
	"  -p, --phys-data       physical addresses too; for a process, spell out --pid\n"
	"      --ldlat N         only accesses that took N cycles or more\n"
	"      --period N        one sample every N operations\n"
	"  -e, --event EVENT     an arm_spe/TERMS/ of your own\n";

static const char output_help[] =
	"  -o, --output FILE     default: pmux.data, with the last one kept as .old;\n"
	"                        - is standard output\n"
	"  -m PAGES[,PAGES]      each CPU's ring, or its sample ring and its SPE ring:\n"
	"                        a power of two, or a size such as 16M\n"
	"      --annotate        end with the hot source lines\n"
	"      --disassemble     and the hot instructions\n"
	"  -s, --symbol LIST     narrow the closing report to these functions\n"
	"      --json            the closing report, or --dry-run, as JSON\n"
	"      --dry-run         print the register values, and record nothing\n"
	"  -q, --quiet           print only warnings\n";

static const char terms_help[] =
	"  period=N              operations between samples; a multiple of 256\n"
	"  jitter                vary the period (the default if no period is given)\n"
	"  ts_enable, ts         timestamps (the default)\n"
	"  pct_enable, pct       from the physical counter (the default at EL2)\n"
	"  pa_enable, pa         physical addresses\n"
	"  load_filter, ld       keep loads; likewise store_filter (st), branch_filter (b),\n"
	"                        float_filter and simd_filter\n"
	"  load_filter_mask      require load_filter's value to match; likewise the others\n"
	"  min_latency=N, min    keep operations that took N cycles or more\n"
	"  event_filter=A+B      keep those with all of these events: names or a mask\n"
	"  inv_event_filter=A+B  drop those with any of them\n"
	"  data_src_filter=A+B   keep only loads from these data sources\n"
	"  inv_data_src_filter=  drop loads from them\n"
	"  discard               sample, but write nothing: for the SAMPLE_* events\n";

void pmux_record_print_help(enum pmux_record_command command)
{
	printf("%s\nWhat:\n%s", usages[command],
	       command == PMUX_COMMAND_MEM_RECORD ? memory_help : events_help);
	printf("      --all-user        user level only (--all-kernel: kernel only)\n");
	printf("Where and when:\n%s", pmux_target_help);
	printf("      --pe_file FILE    the processes that run this program, by its path or name\n");
	printf("Output:\n%s", output_help);
	printf("Terms of arm_spe/TERM,TERM/, where a bare term means =1:\n%s", terms_help);
}
