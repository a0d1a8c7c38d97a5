// SPDX-License-Identifier: GPL-2.0-only
/* Choosing the functions to annotate, and printing them. */
#include <errno.h>
#include <stdlib.h>

#include "hist/insn_hist.h"
#include "report/annotate.h"
#include "report/annotate_table.h"
#include "report/quality.h"
#include "symbols/srcline.h"
#include "util/alloc.h"
#include "util/message.h"
#include "util/suggest.h"

struct choice {
	struct pmux_insn_hists insn_hists;
	const struct pmux_insn_hist **functions;
	size_t count;
};

static struct choice choose(struct pmux_recording *recording,
			    const struct pmux_annotate_options *options)
{
	size_t limit = options->functions ?:
		       options->names.count ? SIZE_MAX : PMUX_ANNOTATE_FUNCTIONS;
	struct choice choice = { .insn_hists = pmux_insn_hists_build(recording) };
	const struct pmux_insn_hist *all = choice.insn_hists.functions;
	struct pmux_name_list names = options->names;
	size_t taken = 0;

	for (size_t i = 0; i < choice.insn_hists.count; i++)
		if (all[i].function->symbol)
			pmux_name_list_offer(&names, all[i].function);
	for (size_t i = 0; i < choice.insn_hists.count; i++) {
		if (i && all[i].event != all[i - 1].event)
			taken = 0;
		if (all[i].function->symbol &&
		    pmux_name_list_has_function(&names, all[i].function) && taken++ < limit)
			*pmux_array_push(choice.functions, choice.count) = &all[i];
	}
	return choice;
}

static void free_choice(struct choice *choice)
{
	pmux_insn_hists_free(&choice->insn_hists);
	free(choice->functions);
}

static int check_choice(const struct choice *choice, const struct pmux_name_list *names)
{
	int ret = 0;

	if (!names->count && !choice->count)
		pmux_warn("nothing to annotate: no sample is in a function that has a name");
	pmux_array_for_each(name, names->names, names->count) {
		struct pmux_suggest suggest = { .typed = name->typed };

		if (name->closest != PMUX_MATCH_NONE)
			continue;
		pmux_array_for_each(hist, choice->insn_hists.functions, choice->insn_hists.count)
			pmux_suggest_function(&suggest, hist->function);
		ret = pmux_fail(ENOENT, "no function named '%s' has samples.%s\n  %s", name->typed,
				pmux_suggest_text(&suggest),
				"'pmux report' lists those that do; inlined code counts in its caller.");
	}
	return ret;
}

static void annotate(struct pmux_annotation *annotation, const struct pmux_insn_hist *hist,
		     const struct pmux_annotate_options *options)
{
	pmux_annotate_lines(annotation, hist);
	if (options->disassemble)
		pmux_annotate_instructions(annotation, hist);
	if (annotation->no_code && !annotation->readable)
		pmux_warn("no disassembly of %s: %s", hist->function->name, annotation->no_code);
}

static void print_no_source(struct pmux_dso *dso, FILE *out)
{
	char *why = pmux_dso_why_no_source(dso);

	pmux_print_line(out, PMUX_DIM, "No source lines: %s.", why);
	free(why);
}

static void print_function(const struct pmux_insn_hist *hist,
			   const struct pmux_annotate_options *options, FILE *out)
{
	struct pmux_annotation annotation = { .readable = true, .abridged = !options->full };
	u64 samples = hist->stat.of[PMUX_INSN_SAMPLES];

	annotate(&annotation, hist, options);
	pmux_print_line(out, PMUX_BOLD, "%s in %s: %" PRIu64 " sample%s, %.2f%% of %s",
			hist->function->name, pmux_dso_name(hist->function->dso), samples,
			samples == 1 ? "" : "s",
			100.0 * (double)hist->stat.of[PMUX_INSN_PERIOD] /
			(double)hist->event_period,
			hist->event->name);
	fputc('\n', out);
	if (pmux_table_rows(&annotation.lines))
		pmux_table_print(&annotation.lines, out);
	else
		print_no_source(hist->function->dso, out);
	if (annotation.no_code)
		pmux_print_line(out, PMUX_DIM, "No disassembly: %s.", annotation.no_code);
	if (options->disassemble) {
		fputc('\n', out);
		pmux_table_print(&annotation.instructions, out);
	}
	pmux_annotation_free(&annotation);
}

/* CSV holds one table: the instructions if there are any, each row with its function. */
static void print_csv(const struct pmux_insn_hist *hist,
		      const struct pmux_annotate_options *options, bool header, FILE *out)
{
	struct pmux_annotation annotation = {};
	struct pmux_table table = {};

	annotate(&annotation, hist, options);
	pmux_table_column(&table, "event", NULL);
	pmux_table_column(&table, "sym", NULL);
	pmux_table_column(&table, "dso", NULL);
	pmux_table_text(&table, hist->event->name);
	pmux_table_text(&table, hist->function->name);
	pmux_table_text(&table, pmux_dso_name(hist->function->dso));
	pmux_table_print_csv_after(&table, options->disassemble ? &annotation.instructions :
				   &annotation.lines, header, out);
	pmux_table_free(&table);
	pmux_annotation_free(&annotation);
}

static json_t *function_json(const struct pmux_insn_hist *hist,
			     const struct pmux_annotate_options *options)
{
	struct pmux_annotation annotation = {};
	json_t *json;

	annotate(&annotation, hist, options);
	json = json_pack("{so,so,so,so,so,so,so*}",
			 "event", pmux_json_text(hist->event->name),
			 "sym", pmux_json_text(hist->function->name),
			 "dso", pmux_json_text(pmux_dso_name(hist->function->dso)),
			 "samples", pmux_json_count(hist->stat.of[PMUX_INSN_SAMPLES]),
			 "period", pmux_json_count(hist->stat.of[PMUX_INSN_PERIOD]),
			 "lines", pmux_table_json(&annotation.lines),
			 "instructions",
			 options->disassemble ? pmux_table_json(&annotation.instructions) : NULL);
	pmux_annotation_free(&annotation);
	return json;
}

static json_t *choice_json(const struct choice *choice, const struct pmux_annotate_options *options)
{
	json_t *functions = json_array();

	for (size_t i = 0; i < choice->count; i++)
		json_array_append_new(functions, function_json(choice->functions[i], options));
	return functions;
}

json_t *pmux_annotate_json(struct pmux_recording *recording,
			   const struct pmux_annotate_options *options)
{
	struct choice choice = choose(recording, options);
	json_t *functions = choice_json(&choice, options);

	free_choice(&choice);
	return functions;
}

static void print_choice(const struct choice *choice, const struct pmux_annotate_options *options,
			 FILE *out)
{
	for (size_t i = 0; i < choice->count; i++) {
		if (options->format == PMUX_FORMAT_CSV) {
			print_csv(choice->functions[i], options, !i, out);
		} else {
			fputs(i ? "\n" : "", out);
			print_function(choice->functions[i], options, out);
		}
	}
}

int pmux_annotate(struct pmux_recording *recording, const struct pmux_annotate_options *options,
		  FILE *out)
{
	struct choice choice = choose(recording, options);
	int ret = check_choice(&choice, &options->names);

	if (!ret && options->format == PMUX_FORMAT_JSON)
		pmux_json_print(json_pack("{so,so}", "functions", choice_json(&choice, options),
					  "quality", pmux_quality_json(recording)), out);
	else if (!ret)
		print_choice(&choice, options, out);
	free_choice(&choice);
	return ret;
}
