// SPDX-License-Identifier: GPL-2.0-only
/* pmux reg: its subcommands and their arguments. */
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "cli/bringup_options.h"
#include "cli/commands.h"
#include "reg/access.h"
#include "reg/describe.h"
#include "reg/diff.h"
#include "reg/event_names.h"
#include "reg/probe.h"
#include "reg/run.h"
#include "util/alloc.h"
#include "util/lines.h"
#include "util/message.h"
#include "util/suggest.h"
#include "util/text.h"

static const char usage[] =
	"pmux reg SUBCOMMAND [OPTIONS]\n\n"
	"Read, write and experiment with the PMU, SPE, BRBE, DSU, DMC-620 and ID registers.\n\n"
	"  list [NAME|UNIT...]           the registers; with -v, their fields\n"
	"  read NAME[.FIELD]...          read and decode\n"
	"  write NAME[.FIELD]=VALUE...   write and read back; lasts until 'restore'\n"
	"  restore                       undo the writes\n"
	"  dump                          read all that is safe to read\n"
	"  diff [CPU|FILE] [CPU|FILE]    compare CPUs, or saved dumps\n"
	"  probe NAME[.FIELD]...         find the bits that are really writable\n"
	"  decode NAME VALUE             decode a value, on any host\n"
	"  run SCRIPT                    run an experiment as one batch\n\n"
	"Without -c, write, probe and run use the first CPU, and the others use all.\n";

struct reg_command {
	struct pmux_bringup_options options;
	char **words;
	struct pmux_operand *operands;
	size_t nr_operands;
	struct pmux_reg_access access;
};

/* The functions of this file return an exit status. */
static int status_of(int ret)
{
	return ret ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int misuse(char *error)
{
	if (!error)
		return EXIT_SUCCESS;
	pmux_error("%s", error);
	free(error);
	return PMUX_EXIT_USAGE;
}

static int open_device(struct reg_command *command)
{
	return command->access.session.is_open ? 0 : pmux_session_open(&command->access.session);
}

static int begin(struct reg_command *command)
{
	return open_device(command) ?: pmux_bringup_redirect(&command->options);
}

static bool is_listed(const struct pmux_register *reg, const char *word)
{
	struct pmux_register named;

	if (!strcasecmp(word, "pmu") || !strcasecmp(word, "spe") || !strcasecmp(word, "brbe") ||
	    !strcasecmp(word, "dsu") || !strcasecmp(word, "id"))
		return !strcasecmp(word, pmux_unit_name(reg->unit));
	if (pmux_register_named(word, &named))
		return ARMPMU_X_LISTED(named.encoding) == reg->encoding;
	return strcasestr(reg->name, word) || !fnmatch(word, reg->name, FNM_CASEFOLD);
}

static int list_matching(struct reg_command *command, const char *word)
{
	const struct pmux_register *reg;
	size_t found = 0;

	for (size_t i = 0; (reg = pmux_register_at(i)); i++) {
		if (!is_listed(reg, word))
			continue;
		found++;
		if (command->access.json) {
			json_array_append_new(command->access.json, pmux_register_json(reg));
			continue;
		}
		pmux_register_print(reg, stdout);
		if (command->access.verbose)
			pmux_fields_print(reg, NULL, stdout);
	}
	return found ? EXIT_SUCCESS : misuse(pmux_register_unknown(word));
}

static int list(struct reg_command *command)
{
	int status = status_of(pmux_bringup_redirect(&command->options));

	if (!status && !*command->words)
		return list_matching(command, "*");
	for (char **word = command->words; *word && !status; word++)
		status = list_matching(command, *word);
	return status;
}

static struct pmux_operand *new_operand(struct reg_command *command)
{
	return pmux_array_push(command->operands, command->nr_operands);
}

static int parse_names(struct reg_command *command, bool to_write)
{
	for (char **words = command->words; *words; words++) {
		for (char *rest = *words, *word; (word = pmux_text_next_word(&rest));) {
			struct pmux_operand *operand = new_operand(command);
			char *error = pmux_operand_parse(operand, word) ?:
				      pmux_operand_check_read(operand);

			if (!error && to_write)
				error = pmux_operand_check_write(operand);
			if (error)
				return misuse(error);
		}
	}
	return EXIT_SUCCESS;
}

static int read_registers(struct reg_command *command)
{
	return parse_names(command, false) ?:
	       status_of(begin(command) ?: pmux_reg_access_read(&command->access, command->operands,
								command->nr_operands));
}

static int probe(struct reg_command *command)
{
	return parse_names(command, true) ?:
	       status_of(begin(command) ?: pmux_reg_access_probe(&command->access,
								 command->operands,
								 command->nr_operands));
}

static int write_registers(struct reg_command *command)
{
	u64 midr = pmux_shared_midr(command->access.cpus);

	for (char **word = command->words; *word; word++) {
		struct pmux_operand *operand = new_operand(command);
		char *value = *word;
		char *name = strsep(&value, "=");
		char *error = pmux_operand_parse(operand,
						 name) ?: pmux_operand_check_write(operand);

		if (!error && !value)
			error = pmux_format("a value is missing: write %s=VALUE", operand->name);
		error = error ?: pmux_operand_parse_value(operand, value, midr);
		if (error)
			return misuse(error);
	}
	return status_of(begin(command) ?: pmux_reg_access_write(&command->access,
								 command->operands,
								 command->nr_operands));
}

static int restore_registers(struct reg_command *command)
{
	struct pmux_reg_access *access = &command->access;
	struct pmux_cpus cpus = *access->cpus, restored = {};
	char *title;

	/* An offline CPU keeps its writes too. */
	if (begin(command) ||
	    (!(command->options.given & PMUX_OPTION_CPU) && pmux_cpus_present(&cpus)))
		return EXIT_FAILURE;
	pmux_for_each_cpu(cpu, &cpus) {
		int ret = pmux_raw_restore(&access->session, (int)cpu);

		if (ret < 0)
			return status_of(pmux_reg_access_explain(access, ret, "cannot restore"));
		if (ret)
			pmux_cpus_add(&restored, cpu);
		if (ret && access->json)
			json_array_append_new(access->json, json_pack("{s:i}", "cpu", cpu));
	}
	if (access->json)
		return EXIT_SUCCESS;
	title = pmux_cpus_title(&restored);
	printf("restored %s\n", pmux_cpus_count(&restored) ? title : "nothing: no write was kept");
	free(title);
	return EXIT_SUCCESS;
}

static int dump(struct reg_command *command)
{
	struct pmux_reg_dump values = {};
	int ret = open_device(command) ?: pmux_reg_access_dump(&command->access, &values) ?:
		  pmux_bringup_redirect(&command->options);

	if (!ret && command->access.json) {
		json_decref(command->access.json);
		command->access.json = pmux_reg_dump_json(&values);
	} else if (!ret) {
		pmux_reg_dump_print(&values, stdout);
	}
	free(values.list);
	return status_of(ret);
}

/* One side of a diff: a CPU's number, a file, or with no @word the machine's @cpus. */
static int load_side(struct reg_command *command, const char *word, struct pmux_cpus cpus,
		     struct pmux_reg_dump *values, struct pmux_diff_side *side)
{
	struct pmux_reg_access access;
	u64 cpu;

	*side = (struct pmux_diff_side){ .dump = values };
	if (word && (pmux_parse_u64(word, &cpu) || cpu >= PMUX_MAX_CPUS)) {
		side->source = word;
		return pmux_reg_dump_load(values, word);
	}
	if (word) {
		cpus = (struct pmux_cpus){};
		pmux_cpus_add(&cpus, cpu);
	}
	if (open_device(command))
		return -ENODEV;
	access = command->access;
	access.cpus = &cpus;
	return pmux_reg_access_dump(&access, values);
}

/*
 * Choose the CPUs to compare. Within one dump, each is compared with the first.
 * Two dumps of one CPU each are compared directly; larger ones, by CPU number.
 */
static int pair_up(struct reg_command *command, struct pmux_diff_side first,
		   struct pmux_diff_side second, json_t *diffs)
{
	const struct pmux_cpus *firsts = &first.dump->cpus, *seconds = &second.dump->cpus;
	bool to_one = first.dump == second.dump ||
		      (pmux_cpus_count(firsts) == 1 && pmux_cpus_count(seconds) == 1);

	pmux_for_each_cpu(cpu, seconds) {
		first.cpu = to_one ? pmux_cpus_next(firsts, 0) : cpu;
		second.cpu = cpu;
		if (first.dump == second.dump && first.cpu == cpu)
			continue;
		if (!to_one && (command->options.given & PMUX_OPTION_CPU) &&
		    !pmux_cpus_has(command->access.cpus, cpu))
			continue;
		if (pmux_cpus_has(firsts, first.cpu))
			pmux_diff_add(diffs, first, second);
	}
	if (json_array_size(diffs))
		return 0;
	return pmux_fail(EINVAL, "%s", first.dump == second.dump ?
			 "one CPU has nothing to differ from; choose two, or name a saved dump" :
			 "the two sides have no CPU in common; dump one CPU each, with -c");
}

static int diff(struct reg_command *command)
{
	json_t *diffs = json_incref(command->access.json) ?: json_array();
	struct pmux_reg_dump values[2] = {};
	struct pmux_diff_side first, second;
	char **words = command->words;
	int ret = load_side(command, words[0], *command->access.cpus, &values[0], &first);

	second = first;
	if (!ret && words[0])
		ret = load_side(command, words[1], *command->access.cpus, &values[1], &second);
	ret = ret ?: pair_up(command, first, second, diffs) ?:
	      pmux_bringup_redirect(&command->options);
	if (!ret && !command->access.json)
		pmux_diffs_print(diffs, stdout);
	json_decref(diffs);
	free(values[0].list);
	free(values[1].list);
	return status_of(ret);
}

static int decode(struct reg_command *command)
{
	struct pmux_operand operand;
	u64 value = 0;
	char *text, *error = pmux_operand_parse(&operand, command->words[0]) ?:
			     pmux_number_parse(command->words[1], &value);

	if (error)
		return misuse(error);
	if (pmux_bringup_redirect(&command->options))
		return EXIT_FAILURE;
	if (command->access.json) {
		json_array_append_new(command->access.json, pmux_value_json(&operand.reg, value));
		return EXIT_SUCCESS;
	}
	text = pmux_operand_format(&operand, value);
	printf("%s = %s\n", operand.name, text);
	if (!operand.field)
		pmux_fields_print(&operand.reg, &value, stdout);
	free(text);
	return EXIT_SUCCESS;
}

static int run(struct reg_command *command)
{
	const char *path = command->words[0];
	struct pmux_reg_script script = { .midr = pmux_shared_midr(command->access.cpus) };
	size_t size;
	char *text = pmux_lines_load(path, PMUX_SCRIPT_MAX_BYTES, &size);
	int ret;

	if (!text)
		return EXIT_FAILURE;
	ret = pmux_reg_script_parse(&script, text, size);
	if (ret)
		pmux_error("%s, line %u: %s", path, script.line, script.error);
	ret = ret ?: begin(command) ?: pmux_reg_access_run(&command->access, &script, path);
	pmux_reg_script_free(&script);
	free(text);
	return status_of(ret);
}

#define MANY SIZE_MAX

static const struct subcommand {
	const char *name;
	int (*main)(struct reg_command *command);
	size_t least_words, most_words;
	const char *takes;
	bool on_one_cpu;
} subcommands[] = {
	{ "list", list, 0, MANY, "names and units", false },
	{ "read", read_registers, 1, MANY, "the names of registers", false },
	{ "write", write_registers, 1, MANY, "NAME=VALUE or NAME.FIELD=VALUE", true },
	{ "restore", restore_registers, 0, 0, "only options; -c chooses the CPUs", false },
	{ "dump", dump, 0, 0, "only options; -o names a file", false },
	{ "diff", diff, 0, 2, "at most two CPUs or files", false },
	{ "probe", probe, 1, MANY, "the names of registers", true },
	{ "decode", decode, 2, 2, "a register's name and a value", false },
	{ "run", run, 1, 1, "one script, or - for standard input", true },
};

static int run_subcommand(struct reg_command *command, const struct subcommand *subcommand)
{
	struct pmux_bringup_options *options = &command->options;
	unsigned int first_cpu = pmux_cpus_next(&options->cpus, 0);
	size_t nr_words = 0;
	int status;

	command->words = options->words + 1;
	while (command->words[nr_words])
		nr_words++;
	if (nr_words < subcommand->least_words || nr_words > subcommand->most_words)
		return misuse(pmux_format("'pmux reg %s' takes %s", subcommand->name,
					  subcommand->takes));
	if (subcommand->on_one_cpu && !(options->given & PMUX_OPTION_CPU)) {
		options->cpus = (struct pmux_cpus){};
		pmux_cpus_add(&options->cpus, first_cpu);
	}
	command->access = (struct pmux_reg_access){
		.cpus = &options->cpus,
		.flags = options->given & PMUX_OPTION_FORCE ? ARMPMU_X_RAW_FORCE : 0,
		.verbose = options->given & PMUX_OPTION_VERBOSE,
		.json = options->given & PMUX_OPTION_JSON ? json_array() : NULL,
	};

	status = subcommand->main(command);
	if (command->access.json && (!status || json_array_size(command->access.json)))
		pmux_json_print(json_incref(command->access.json), stdout);
	json_decref(command->access.json);
	pmux_session_close(&command->access.session);
	free(command->operands);
	return status;
}

int pmux_reg_main(int argc, char **argv)
{
	struct reg_command command = {};
	struct pmux_suggest suggest;

	if (pmux_bringup_options_parse(&command.options, PMUX_OPTION_CPU | PMUX_OPTION_FORCE |
				       PMUX_OPTION_VERBOSE | PMUX_OPTION_WORDS, usage, argc, argv))
		return PMUX_EXIT_USAGE;
	if (command.options.given & PMUX_OPTION_HELP)
		return EXIT_SUCCESS;
	if (!*command.options.words)
		return misuse(pmux_strdup("a subcommand is missing; 'pmux reg --help' lists them"));

	suggest = (struct pmux_suggest){ .typed = *command.options.words };
	for (size_t i = 0; i < ARRAY_SIZE(subcommands); i++) {
		if (!strcasecmp(suggest.typed, subcommands[i].name))
			return run_subcommand(&command, &subcommands[i]);
		pmux_suggest_offer(&suggest, subcommands[i].name);
	}
	return misuse(pmux_format("'%s' is not a subcommand.%s 'pmux reg --help' lists them.",
				  suggest.typed, pmux_suggest_text(&suggest)));
}
