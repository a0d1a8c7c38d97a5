// SPDX-License-Identifier: GPL-2.0-only
/* Each value gets a line, under the name that it has in JSON. */
#include <string.h>

#include "diagnose/probe.h"
#include "diagnose/probe_print.h"
#include "output/terminal.h"

#define VALUE_COLUMN 26

static void print_value(const json_t *value, FILE *out)
{
	if (json_is_boolean(value))
		fputs(json_is_true(value) ? "yes" : "no", out);
	else if (json_is_integer(value))
		fprintf(out, "%lld", json_integer_value(value));
	else if (json_is_string(value))
		fputs(json_string_value(value), out);
	else if (!json_array_size(value))
		fputs("none", out);
	for (size_t i = 0; i < json_array_size(value); i++)
		fprintf(out, "%s%s", i ? ", " : "", json_string_value(json_array_get(value, i)));
}

static void print_section(const char *title, json_t *object, int indent, FILE *out)
{
	const char *key;
	json_t *value;

	pmux_print_line(out, PMUX_BOLD, "%*s%s", indent, "", title);
	json_object_foreach(object, key, value) {
		fprintf(out, "%*s%-*s", indent + 2, "", VALUE_COLUMN - indent - 2, key);
		print_value(value, out);
		fputc('\n', out);
	}
}

static void print_core(const json_t *core, FILE *out)
{
	static const char * const units[][2] = {
		{ "pmu", "PMU" }, { "spe", "SPE" }, { "brbe", "BRBE" },
	};
	const json_t *errata = json_object_get(core, "errata");

	fputc('\n', out);
	pmux_print_line(out, PMUX_BOLD, "CPUs %s: %s %s (MIDR %s)", pmux_json_get(core, "cpus"),
			pmux_json_get(core, "name") ?: "a core with no built-in table,",
			pmux_json_get(core, "revision"), pmux_json_get(core, "midr"));
	for (size_t i = 0; i < ARRAY_SIZE(units); i++)
		if (json_object_get(core, units[i][0]))
			print_section(units[i][1], json_object_get(core, units[i][0]), 2, out);
	for (size_t i = 0; i < json_array_size(errata); i++) {
		const json_t *erratum = json_array_get(errata, i);

		fprintf(out, "  Erratum %s: %s;\n    %s.\n", pmux_json_get(erratum, "number"),
			pmux_json_get(erratum, "effect"), pmux_json_get(erratum, "handling"));
	}
}

static void print_uncore_unit(const json_t *unit, FILE *out)
{
	const json_t *pmus = json_object_get(unit, "pmus");
	size_t count = json_array_size(pmus);

	fprintf(out, "  %-*s", VALUE_COLUMN - 2, pmux_json_get(unit, "unit"));
	if (!count) {
		fprintf(out, "%s\n", pmux_json_get(unit, "cause"));
		/* The other causes have no cure on this machine. */
		if (!strcmp(pmux_json_get(unit, "code"), "no-driver"))
			fprintf(out, "    %s\n", pmux_json_get(unit, "cure"));
		return;
	}
	fprintf(out, "%zu: %s", count, json_string_value(json_array_get(pmus, 0)));
	if (count > 1)
		fprintf(out, " to %s", json_string_value(json_array_get(pmus, count - 1)));
	fputc('\n', out);
}

static void print_problem(const json_t *problem, FILE *out)
{
	const char *cpus = pmux_json_get(problem, "cpus");

	pmux_print_line(out, PMUX_YELLOW, "  %s%s%s: %s", pmux_json_get(problem, "feature"),
			cpus ? " on CPUs " : "", cpus ?: "", pmux_json_get(problem, "cause"));
	if (pmux_json_get(problem, "cure"))
		fprintf(out, "    %s\n", pmux_json_get(problem, "cure"));
}

void pmux_probe_print(json_t *root, FILE *out)
{
	const json_t *problems = json_object_get(root, "problems");
	const json_t *cores = json_object_get(root, "cores");
	const json_t *uncore = json_object_get(root, "uncore");

	print_section("Tool", json_object_get(root, "tool"), 0, out);
	print_section("Module", json_object_get(root, "module"), 0, out);
	print_section("Kernel", json_object_get(root, "kernel"), 0, out);
	for (size_t i = 0; i < json_array_size(cores); i++)
		print_core(json_array_get(cores, i), out);
	fputc('\n', out);
	pmux_print_line(out, PMUX_BOLD, "Uncore");
	for (size_t i = 0; i < json_array_size(uncore); i++)
		print_uncore_unit(json_array_get(uncore, i), out);
	fputc('\n', out);
	if (!json_array_size(problems)) {
		pmux_print_line(out, PMUX_GREEN, "Nothing blocks the PMU, SPE or BRBE.");
		return;
	}
	pmux_print_line(out, PMUX_BOLD, "Missing or blocked");
	for (size_t i = 0; i < json_array_size(problems); i++)
		print_problem(json_array_get(problems, i), out);
}
