// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <string.h>

#include "cli/input_options.h"
#include "util/message.h"

const char pmux_input_help[] =
	"\nInput:\n"
	"  -i, --input FILE     the recording (pmux.data); - is standard input\n"
	"      --raw            FILE is a bare SPE buffer\n"
	"      --midr HEX       the core that made it, for data sources\n"
	"      --sources FILE   more data-source tables, in JSON\n"
	"      --threads N      decode on N threads (one for each CPU)\n"
	"\nSymbols:\n"
	"      --symfs DIR      the recorded machine's files are under DIR\n"
	"      --kallsyms FILE  the kernel's symbols, in place of the recording's\n"
	"      --vmlinux FILE   the kernel's image, for its lines and instructions\n"
	"      --objdump PROG   the disassembler\n"
	"      --no-demangle    leave C++ and Rust names as they are\n"
	"\nFilters (lists, with commas; names in any case, or ^prefix, or suffix$):\n"
	"  -S, --symbol NAMES   only these functions; f also finds scope::f\n"
	"      --comm NAMES     only these commands\n"
	"      --dso NAMES      only these programs and libraries\n"
	"      --pid, --tid IDS only these processes or threads\n"
	"  -c, --cpu CPUS       only these CPUs\n"
	"      --time FROM,TO   seconds as script prints them, +SECONDS or N%\n"
	"      --clock NAME     times are monotonic or realtime; the latter takes dates\n";

static const char **text_option(struct pmux_input *input, int option)
{
	const struct {
		int option;
		const char **value;
	} table[] = {
		{ 'i', &input->path },
		{ 'c', &input->cpu },
		{ 'C', &input->cpu },
		{ 'd', &input->dso },
		{ 'S', &input->symbol },
		{ PMUX_OPT_MIDR, &input->midr },
		{ PMUX_OPT_SOURCES, &input->sources },
		{ PMUX_OPT_THREADS, &input->threads },
		{ PMUX_OPT_SYMFS, &input->symbols.symfs },
		{ PMUX_OPT_KALLSYMS, &input->symbols.kallsyms },
		{ PMUX_OPT_VMLINUX, &input->symbols.vmlinux },
		{ PMUX_OPT_OBJDUMP, &input->symbols.objdump },
		{ PMUX_OPT_COMM, &input->comm },
		{ PMUX_OPT_DSO, &input->dso },
		{ PMUX_OPT_PID, &input->pid },
		{ PMUX_OPT_TID, &input->tid },
		{ PMUX_OPT_TIME, &input->time },
		{ PMUX_OPT_CLOCK, &input->clock },
	};

	for (size_t i = 0; i < ARRAY_SIZE(table); i++)
		if (table[i].option == option)
			return table[i].value;
	return NULL;
}

/* Reject a repeated input or filter: keeping only the last would drop wanted samples. */
static int check_repeat(const struct pmux_input *input, const char *const *value, const char *again)
{
	if (!*value || !strcmp(*value, again))
		return 0;
	if (value == &input->path)
		return pmux_fail(EINVAL, "-i is given twice, with '%s' and '%s'; pmux reads one recording at a time, so run it once for each",
				 *value, again);
	if (value == &input->time)
		return pmux_fail(EINVAL, "--time is given twice, with '%s' and '%s'; it takes one range",
				 *value, again);
	if (value == &input->symbol || value == &input->comm || value == &input->dso ||
	    value == &input->cpu || value == &input->pid || value == &input->tid)
		return pmux_fail(EINVAL, "a filter is given twice; give it once, with the list '%s,%s'",
				 *value, again);
	return 0;
}

int pmux_input_option(struct pmux_input *input, int option, const char *argument)
{
	const char **value = text_option(input, option);

	if (value && check_repeat(input, value, argument))
		return -EINVAL;
	if (value)
		*value = argument;
	else if (option == PMUX_OPT_RAW)
		input->raw = true;
	else if (option == PMUX_OPT_NO_DEMANGLE)
		input->symbols.no_demangle = true;
	else if (option != PMUX_OPT_IGNORED && option != 'f')
		return -ENOENT;
	return 0;
}
