/* SPDX-License-Identifier: GPL-2.0-only */
/* What the commands that read a recording share: their common options, input and output. */
#ifndef PMUX_CLI_REPORT_COMMON_H
#define PMUX_CLI_REPORT_COMMON_H

#include "cli/input_options.h"
#include "output/table.h"
#include "profile/recording.h"

/* Each command's options begin with this, so its callbacks can cast. */
struct pmux_report_args {
	struct pmux_input input;
	enum pmux_format format;
	const char *output;		/* NULL is standard output */
	char **words;			/* the arguments that are no options */
	int nr_words;
	bool only_names;		/* the output has no address, so others may read it */
	bool has_rows;
	u64 rows;
};

enum {
	PMUX_OPT_JSON = 0x1100,
	PMUX_OPT_CSV,
	PMUX_OPT_ROWS,
	PMUX_OPT_OWN,			/* the first of a command's own */
};

#define PMUX_REPORT_SHORT_OPTIONS PMUX_INPUT_SHORT_OPTIONS "o:h"

#define PMUX_REPORT_LONG_OPTIONS				\
	PMUX_INPUT_LONG_OPTIONS,				\
	{ "output", required_argument, NULL, 'o' },		\
	{ "json", no_argument, NULL, PMUX_OPT_JSON },		\
	{ "csv", no_argument, NULL, PMUX_OPT_CSV },		\
	{ "help", no_argument, NULL, 'h' }

#define PMUX_ROWS_OPTION { "rows", required_argument, NULL, PMUX_OPT_ROWS }

/* The callbacks return 0, or explain and return -errno. */
struct pmux_report_command {
	const char *name;
	const char *help;
	const char *letters;
	const struct option *options;
	int most_words;
	bool has_own_formats;		/* it takes neither --json nor --csv */
	/* Take one of the command's own options, with optarg. */
	int (*take)(struct pmux_report_args *args, int option);
	/* Check the options as a whole, and fill in what follows from them. May be NULL. */
	int (*check)(struct pmux_report_args *args);
	int (*run)(struct pmux_report_args *args, struct pmux_recording *recording, FILE *out);
};

/* Returns the exit status. */
int pmux_report_command_main(const struct pmux_report_command *command,
			     struct pmux_report_args *args, int argc, char **argv);

/* Its first step, for a command that opens its own input. 1 if it has printed the help. */
int pmux_report_command_parse(const struct pmux_report_command *command,
			      struct pmux_report_args *args, int argc, char **argv);
/* Have @print write to the output, which must be none of the @inputs. */
int pmux_report_args_write(struct pmux_report_args *args, const char *const *inputs, size_t nr_inputs,
			   int (*print)(struct pmux_report_args *args, void *context, FILE *out),
			   void *context);

/* For what must not be written over. */
bool pmux_is_same_file(const char *left, const char *right);

/* What --rows says; or else @usual for text, and all (0) for the other formats. */
size_t pmux_report_args_rows(const struct pmux_report_args *args, size_t usual);
/* Fail, because of an argument that is no option. */
int pmux_report_args_reject_word(const char *command, const char *word);
/* optarg, as the number that option @name takes. */
int pmux_report_args_number(const char *name, u64 *value);

/* @typed, as the percentage from 0 to @most that option @name takes. */
int pmux_report_args_percent(const char *name, const char *typed, double most, double *percent);

/* The lines of --help that list the sort keys. */
#define PMUX_SORT_KEYS_HELP								\
	"\nSort keys:\n"								\
	"  tasks     comm pid tid cpu state\n"					\
	"  code      dso sym srcline pc addr op\n"					\
	"  data      hw_dsrc (or data_src) source_code mem snoop tlb\n"		\
	"            symbol_daddr dso_daddr daddr dcacheline page phys_daddr\n"		\
	"            type field element\n"
#define PMUX_BRANCH_KEYS_HELP								\
	"  branches  symbol_from symbol_to dso_from dso_to srcline_from srcline_to\n"	\
	"            addr_from addr_to branch_type mispredict\n"

#endif
