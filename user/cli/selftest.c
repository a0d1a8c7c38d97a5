// SPDX-License-Identifier: GPL-2.0-only
/* pmux selftest: choosing the tests, and running them on each CPU. */
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "cli/bringup_options.h"
#include "cli/commands.h"
#include "reg/access.h"
#include "selftest/suite.h"
#include "util/message.h"
#include "util/suggest.h"
#include "util/text.h"

static const char usage[] =
	"pmux selftest [OPTIONS] [TEST|pmu|spe|brbe|dsu|dmc ...]\n\n"
	"Check each CPU's PMU, SPE, BRBE and DSU, and the DMC-620 memory controllers,\n"
	"against known answers. Prints TAP.\n"
	"A test whose registers firmware may trap runs only with --all, or if the\n"
	"module's parameter firmware_allows lists them.\n";

/* @chosen has a bit for each test, by its place in the suite. */
static int choose(u64 *chosen, const char *word)
{
	struct pmux_suggest suggest = { .typed = word };
	const struct pmux_selftest *test;
	u64 matching = 0;

	for (size_t i = 0; (test = pmux_selftest_at(i)); i++) {
		size_t unit = strcspn(test->name, ".");

		pmux_suggest_offer(&suggest, test->name);
		if (!fnmatch(word, test->name, FNM_CASEFOLD) ||
		    (strlen(word) == unit && !strncasecmp(word, test->name, unit)))
			matching |= BIT_ULL(i);
	}
	*chosen |= matching;
	return matching ? 0 : pmux_fail(EINVAL,
					"'%s' is not a test.%s 'pmux selftest --help' lists them.",
					word, pmux_suggest_text(&suggest));
}

static int select_tests(u64 *chosen, const struct pmux_bringup_options *options)
{
	int ret = *options->words ? 0 : choose(chosen, "*");

	for (char **words = options->words; *words; words++)
		for (char *rest = *words, *word; !ret && (word = pmux_text_next_word(&rest));)
			ret = choose(chosen, word);
	if (!ret && !*chosen)
		ret = choose(chosen, "");
	return ret;
}

/* Report missing privileges once, and not for each test. */
static int check_privileges(unsigned int cpu)
{
	struct pmux_reg_access access = {};
	int ret = pmux_session_open(&access.session);

	if (ret)
		return ret;
	ret = pmux_raw_check_rights(&access.session, cpu);
	if (ret)
		pmux_reg_access_explain(&access, ret, "cannot run self-tests");
	pmux_session_close(&access.session);
	return ret;
}

static void run_on_cpu(const struct pmux_bringup_options *options, u64 chosen,
		       const struct pmux_machine *machine, const struct pmux_cpu_info *cpu,
		       json_t *results)
{
	for (u64 left = chosen; left; left &= left - 1) {
		json_t *result = pmux_selftest_run(pmux_selftest_at(__builtin_ctzll(left)), machine,
						   cpu, options->given & PMUX_OPTION_ALL);

		json_array_append_new(results, result);
		if (options->given & PMUX_OPTION_JSON)
			continue;
		pmux_selftest_print(result, json_array_size(results),
				    options->given & PMUX_OPTION_VERBOSE, stdout);
		/* If the next test hangs a new chip, the output shows which it was. */
		fflush(stdout);
	}
}

static int count_status(const json_t *results, const char *status)
{
	int count = 0;

	for (size_t i = 0; i < json_array_size(results); i++)
		count += !strcmp(pmux_json_get(json_array_get(results, i), "status"), status);
	return count;
}

static int run_tests(const struct pmux_bringup_options *options, u64 chosen,
		     const struct pmux_machine *machine)
{
	bool json = options->given & PMUX_OPTION_JSON;
	u64 once = chosen & pmux_selftest_machine_wide();
	int passed, failed, skipped;
	json_t *results = json_array();

	if (!json)
		pmux_selftest_print_plan((size_t)pmux_cpus_count(&options->cpus) *
					 __builtin_popcountll(chosen & ~once) +
					 __builtin_popcountll(once), stdout);
	for (size_t i = 0; i < machine->nr_cpus; i++) {
		if (!pmux_cpus_has(&options->cpus, machine->cpus[i].cpu))
			continue;
		run_on_cpu(options, chosen, machine, &machine->cpus[i], results);
		chosen &= ~once;
	}
	passed = count_status(results, "pass");
	failed = count_status(results, "fail");
	skipped = count_status(results, "skip");
	if (json)
		pmux_json_print(json_pack("{s:i s:i s:i s:O}", "passed", passed, "failed", failed,
					  "skipped", skipped, "tests", results), stdout);
	else
		printf("# %d passed, %d failed, %d skipped\n", passed, failed, skipped);
	json_decref(results);
	return failed;
}

static void print_tests(void)
{
	const struct pmux_selftest *test;

	puts("\nTests:");
	for (size_t i = 0; (test = pmux_selftest_at(i)); i++)
		printf("  %s%s\n", test->name, test->may_trap ? " (may trap)" : "");
}

int pmux_selftest_main(int argc, char **argv)
{
	struct pmux_bringup_options options = {};
	struct pmux_machine machine;
	u64 chosen = 0;
	int ret;

	if (pmux_bringup_options_parse(&options, PMUX_OPTION_CPU | PMUX_OPTION_ALL |
				       PMUX_OPTION_VERBOSE | PMUX_OPTION_WORDS, usage, argc,
				       argv) ||
	    select_tests(&chosen, &options))
		return PMUX_EXIT_USAGE;
	if (options.given & PMUX_OPTION_HELP) {
		print_tests();
		return EXIT_SUCCESS;
	}
	ret = pmux_machine_read(&machine) ?: check_privileges(machine.cpus->cpu) ?:
	      pmux_bringup_redirect(&options) ?: run_tests(&options, chosen, &machine);
	pmux_machine_free(&machine);
	return ret ? EXIT_FAILURE : EXIT_SUCCESS;
}
