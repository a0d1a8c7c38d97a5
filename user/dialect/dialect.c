// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "dialect/clashes.h"
#include "dialect/dialect.h"
#include "dialect/flags.h"
#include "util/alloc.h"
#include "util/lines.h"
#include "util/message.h"
#include "util/suggest.h"
#include "util/text.h"

/* One option of a command line, as it was typed. */
struct typed {
	const char *command;
	const struct option *options;
	const char *word;		/* such as "-ae" or "--event=cycles" */
	char *flag;			/* such as "-e" or "--event" */
	const char *attached;		/* what follows the flag in its word, or NULL */
	char **rest;			/* the words after it */
};

static u32 command_bit(const char *command)
{
	static const struct {
		const char *name;
		u32 bit;
	} commands[] = {
		{ "stat", IN_STAT },
		{ "record", IN_RECORD },
		{ "sample", IN_SAMPLE },
		{ "mem record", IN_MEM_RECORD },
		{ "c2c record", IN_C2C_RECORD },
		{ "report", IN_REPORT },
		{ "mem report", IN_MEM_REPORT },
		{ "c2c", IN_C2C },
		{ "script", IN_SCRIPT },
		{ "annotate", IN_ANNOTATE },
		{ "list", IN_LIST },
		{ "man", IN_MAN },
		{ "test", IN_TEST },
	};

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (!strcasecmp(command, commands[i].name))
			return commands[i].bit;
	return 0;
}

static bool has_word(const char *list, const char *word)
{
	for (size_t size; *list; list += size + !!list[size]) {
		size = strcspn(list, " ");
		if (size == strlen(word) && !strncmp(list, word, size))
			return true;
	}
	return false;
}

static const struct pmux_foreign_flags *find_foreign(u32 command, const char *flag,
						     const char **tool)
{
	static const struct {
		const char *name;
		const struct pmux_foreign_flags *rows;
	} tools[] = { { "perf", pmux_perf_flags }, { "WindowsPerf", pmux_windowsperf_flags } };

	for (size_t i = 0; i < ARRAY_SIZE(tools); i++) {
		*tool = tools[i].name;
		for (const struct pmux_foreign_flags *row = tools[i].rows; row->flags; row++)
			if ((row->commands & command) && has_word(row->flags, flag))
				return row;
	}
	return NULL;
}

bool pmux_explain_foreign_command(const char *name)
{
	const char *tool;
	const struct pmux_foreign_flags *row = find_foreign(IN_PMUX, name, &tool);

	if (row)
		pmux_error("'%s' is not a command of pmux, but of %s; %s%s", name, tool,
			   row->advice, row->spelling);
	return row;
}

static bool explain_foreign_flag(const struct typed *typed)
{
	const char *tool;
	const struct pmux_foreign_flags *row = find_foreign(command_bit(typed->command),
							    typed->flag, &tool);

	if (row)
		pmux_error("'pmux %s' lacks %s's %s; %s%s", typed->command, tool, typed->flag,
			   row->advice, row->spelling);
	return row;
}

/* Explain a flag that is used in another tool's sense. Returns true to reject it. */
static bool explain_clash(const struct typed *typed)
{
	const char *value = typed->attached ?: *typed->rest ?: "";
	char **rest = typed->rest + (!typed->attached && *typed->rest);
	u32 command = command_bit(typed->command);

	for (const struct pmux_flag_clash *clash = pmux_flag_clashes; clash->flag; clash++) {
		if (!(clash->commands & command) || strcmp(clash->flag, typed->flag) != 0 ||
		    !clash->is_foreign(value, rest))
			continue;
		(clash->warning ? pmux_warn : pmux_error)("in 'pmux %s', %s %s; %s%s",
							  typed->command,
							  typed->flag, clash->ours, clash->advice,
							  clash->spelling);
		return !clash->warning;
	}
	return false;
}

static bool has_long_option(const struct option *options, const char *name)
{
	for (; options->name; options++)
		if (!strcmp(options->name, name))
			return true;
	return false;
}

/* For an error that has no better hint. */
static void point_to_help(const struct typed *typed)
{
	pmux_note("'pmux %s --help' lists the options", typed->command);
}

/* The whole word is compared, so that "-json" finds --json. */
static void explain_unknown(const struct typed *typed)
{
	const char *start = typed->word + strspn(typed->word, "-");
	char *name = pmux_strndup(start, strcspn(start, "="));
	struct pmux_suggest suggest = { .typed = name };

	for (const struct option *option = typed->options; option->name; option++)
		pmux_suggest_offer(&suggest, option->name);
	for (size_t i = 0; i < suggest.count; i++) {
		memmove(suggest.names[i] + 2, suggest.names[i], PMUX_SUGGEST_LONGEST - 2);
		memset(suggest.names[i], '-', 2);
	}
	pmux_error("'pmux %s' has no option %s.%s", typed->command, typed->flag,
		   pmux_suggest_text(&suggest));
	if (!suggest.count)
		point_to_help(typed);
	free(name);
}

/* @problem is "needs a" or "takes no". */
static void explain_value(const struct typed *typed, const char *problem)
{
	pmux_error("%s %s value", typed->flag, problem);
	point_to_help(typed);
}

/* These two return true to reject the option. @failed is getopt_long()'s verdict. */
static bool check_long(struct typed *typed, bool failed)
{
	const char *equals = strchrnul(typed->word, '=');
	bool exact;

	typed->flag = pmux_strndup(typed->word, equals - typed->word);
	typed->attached = *equals ? equals + 1 : NULL;
	exact = has_long_option(typed->options, typed->flag + strlen("--"));
	/* getopt_long() would take perf's --source as short for --sources. */
	if (exact ? explain_clash(typed) : explain_foreign_flag(typed))
		return true;
	if (failed && !optopt)
		explain_unknown(typed);
	else if (failed)
		explain_value(typed, *equals ? "takes no" : "needs a");
	return failed;
}

static bool check_short(struct typed *typed, const char *letters, char letter, bool failed)
{
	const char *after = strchrnul(typed->word + 1, letter);
	bool known = letter != ':' && letter != '+' && strchr(letters, letter);

	typed->flag = pmux_format("-%c", letter);
	typed->attached = *after && after[1] ? after + 1 : NULL;
	if (known ? explain_clash(typed) : explain_foreign_flag(typed))
		return true;
	if (failed && !known)
		explain_unknown(typed);
	else if (failed)
		explain_value(typed, "needs a");
	return failed;
}

/* The word that getopt_long() will read next. It steps over those that are not options. */
static char **next_option(int argc, char **argv)
{
	int at = MAX(optind, 1);

	while (at < argc && (argv[at][0] != '-' || !argv[at][1]))
		at++;
	return argv + at;
}

/* "perf stat record" and "perf stat report" would be taken for commands to count. */
static bool explain_stat_verb(const char *command, char **words)
{
	if (command_bit(command) != IN_STAT || !*words || !has_word("record report", *words) ||
	    !strcmp(words[-1], "--"))
		return false;
	pmux_error("pmux lacks perf's 'stat %s'; the nearest is --json -o FILE\n"
		   "To count a program of that name, put -- before it.", *words);
	return true;
}

int pmux_getopt(const char *command, int argc, char **argv, const char *letters,
		const struct option *options)
{
	char **word = next_option(argc, argv);
	struct typed typed = {
		.command = command, .options = options, .word = *word, .rest = word + 1,
	};
	bool rejected;
	int option;

	opterr = 0;
	option = getopt_long(argc, argv, letters, options, NULL);
	if (option == -1 || !typed.word)
		return explain_stat_verb(command, argv + optind) ? '?' : -1;
	/* A value may be "$(cat FILE)". */
	if (optarg)
		optarg = pmux_lines_start(optarg);
	if (typed.word[1] == '-')
		rejected = check_long(&typed, option == '?');
	else
		rejected = check_short(&typed, letters, (char)(option == '?' ? optopt : option),
				       option == '?');
	free(typed.flag);
	return rejected ? '?' : option;
}

int pmux_option_number(const char *option, u64 least, u64 most, u64 *number)
{
	if (pmux_parse_u64(optarg, number) || *number < least || *number > most)
		return pmux_fail(EINVAL, "%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
				 option, least, most, optarg);
	return 0;
}
