// SPDX-License-Identifier: GPL-2.0-only
/* A recording, through every command that reads one. */
#include <stdlib.h>

#include "export/export.h"
#include "hist/c2c.h"
#include "hist/calltree.h"
#include "profile/filter_match.h"
#include "report/annotate.h"
#include "report/c2c_print.h"
#include "report/folded.h"
#include "report/report.h"
#include "report/script.h"
#include "tally/html.h"
#include "unit/lib/recording.h"

static void report(struct pmux_recording *recording, const char *keys,
		   struct pmux_report_options options)
{
	if (keys)
		pmux_sort_parse(&options.sort, keys);
	pmux_report(recording, &options, stdout);
}

static void rank(struct pmux_recording *recording, enum pmux_format format)
{
	report(recording, NULL, (struct pmux_report_options){ .format = format, .rows = 3 });
	report(recording, "pid,tid,cpu,srcline,pc",
	       (struct pmux_report_options){ .format = format });
	report(recording, "addr_from,addr_to,branch_type,mispredict",
	       (struct pmux_report_options){ .format = format });
	report(recording, "hw_dsrc,mem,tlb,symbol_daddr,dso_daddr,page,field",
	       (struct pmux_report_options){ .format = format, .ops = UINT8_MAX });
	if (format != PMUX_FORMAT_CSV)
		report(recording, NULL, (struct pmux_report_options){
			.format = format, .callers = true, .callees = true, .tree = true });
}

static void export_as(struct pmux_recording *recording, const char *format)
{
	struct pmux_export export = {};

	if (!pmux_export_start(&export, pmux_exporter_find(format), NULL, true) &&
	    !pmux_export_add(&export, recording))
		pmux_export_write(&export, "-", stdout);
	pmux_export_free(&export);
}

static void list(struct pmux_recording *recording, enum pmux_format format)
{
	struct pmux_calltree stacks = pmux_calltree_build(recording, PMUX_CALLTREE_TOP_DOWN);

	pmux_calltree_print_folded(&stacks, stdout);
	free(stacks.nodes);
	pmux_script(recording, &(struct pmux_script_options){
		.format = format, .fields = UINT32_MAX, .incidents = format == PMUX_FORMAT_JSON }, stdout);
	pmux_script_dump(recording, stdout);
	export_as(recording, format == PMUX_FORMAT_JSON ? "firefox" : "pprof");
}

static void explain(struct pmux_recording *recording, enum pmux_format format)
{
	struct pmux_c2c sharing = pmux_c2c_find(recording, &(struct pmux_c2c_options){
		.line_bytes = PMUX_CACHE_LINE_BYTES, .threshold = 1 });

	pmux_c2c_print(recording, &sharing, format, stdout);
	pmux_c2c_free(&sharing);
	pmux_annotate(recording, &(struct pmux_annotate_options){ .format = format }, stdout);
	pmux_html_report(recording, &(struct pmux_input){}, stdout);
}

/* The input's bytes also choose the commands, the format and the filter, which keeps a run short. */
int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	static void (*const commands[])(struct pmux_recording *, enum pmux_format) = {
		rank, list, explain
	};
	static const enum pmux_format formats[] = {
		PMUX_FORMAT_TEXT, PMUX_FORMAT_JSON, PMUX_FORMAT_CSV
	};
	struct pmux_input input = {
		.inlined = true,
		.threads = "1",
		.symbols = { .symfs = "/nonexistent", .objdump = "/nonexistent", .offline = true },
	};
	struct pmux_recording *recording;
	unsigned int choice = 0;

	for (size_t i = 0; i < size; i++)
		choice += data[i];
	input.time = choice / 9 % 4 == 0 ? "10%,90%" : NULL;
	input.symbol = choice / 9 % 4 == 1 ? "^" : NULL;
	if (open_recording(&input, data, size, &recording))
		return 0;
	if (!pmux_filter_prepare(recording, &input))
		commands[choice % 3](recording, formats[choice / 3 % 3]);
	pmux_recording_close(recording);
	return 0;
}
