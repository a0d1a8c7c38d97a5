// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "diagnose/board_report.h"
#include "diagnose/platform.h"
#include "diagnose/probe.h"
#include "diagnose/probe_json.h"
#include "diagnose/redact.h"
#include "discover/run.h"
#include "reg/access.h"
#include "selftest/suite.h"
#include "util/alloc.h"
#include "util/message.h"

#define FORMAT 1

struct report {
	struct pmux_probe probe;
	struct pmux_cpus cpus;
	u64 tests_done;		/* those for the whole machine, a bit for each */
	json_t *registers, *selftests, *runs, *gaps;
};

static struct pmux_cpus first_of_each_type(const json_t *cores)
{
	struct pmux_cpus firsts = {};

	for (size_t i = 0; i < json_array_size(cores); i++) {
		struct pmux_cpus alike = {};

		if (!pmux_cpus_parse(pmux_json_get(json_array_get(cores, i), "cpus"), &alike))
			pmux_cpus_add(&firsts, pmux_cpus_next(&alike, 0));
	}
	return firsts;
}

/* The others hold only state, and that includes addresses. */
static bool describes_the_chip(struct pmux_register reg)
{
	return ((reg.flags & ARMPMU_X_REG_READ_ONLY) && reg.unit != ARMPMU_X_UNIT_BRBE) ||
	       reg.encoding == ARMPMU_X_PMCR_EL0 || reg.encoding == ARMPMU_X_CLUSTERPMCR_EL1;
}

static void add_registers(struct report *report)
{
	struct pmux_reg_access access = { .cpus = &report->cpus };
	struct pmux_reg_dump all = {}, kept = {};

	if (pmux_session_open(&access.session) || pmux_reg_access_dump(&access, &all))
		json_array_append_new(report->gaps, json_string("some ID registers, which could not be read"));
	pmux_array_for_each(entry, all.list, all.count)
		if (describes_the_chip(pmux_register_of(entry->encoding)))
			pmux_reg_dump_add(&kept, entry->cpu, entry->encoding, entry->value);
	json_decref(report->registers);
	report->registers = pmux_reg_dump_json(&kept);
	pmux_session_close(&access.session);
	free(all.list);
	free(kept.list);
}

static void add_selftests(struct report *report, const struct pmux_cpu_info *cpu)
{
	const struct pmux_selftest *test;

	pmux_note("CPU %u: running the self-tests", cpu->cpu);
	for (size_t i = 0; (test = pmux_selftest_at(i)); i++) {
		json_t *result;

		if (report->tests_done & BIT_ULL(i))
			continue;
		result = pmux_selftest_run(test, &report->probe.machine, cpu, false);
		/* The other units' long numbers are counts and masks, which show a stuck bit. */
		if (test->units & (ARMPMU_X_UNIT_SPE | ARMPMU_X_UNIT_BRBE))
			pmux_redact_addresses(result);
		json_array_append_new(report->selftests, result);
	}
	report->tests_done = pmux_selftest_machine_wide();
}

static void add_run(struct report *report, const struct pmux_cpu_info *cpu)
{
	struct pmux_discover_plan plan = { .parts = PMUX_ALL_PARTS };
	json_t *run = pmux_discover_run(&plan, &report->probe.machine, cpu);

	for (int part = 0; part < PMUX_PARTS; part++)
		if (!pmux_part_ran(run, part))
			json_array_append_new(report->gaps, json_sprintf("'discover %s' on CPU %u: %s",
				pmux_part_name(part), cpu->cpu,
				pmux_json_word(pmux_part_problem(run, part), "cause")));
	json_array_append_new(report->runs, run);
}

static void add_gap(struct report *report, const char *what, const struct pmux_explanation *why)
{
	json_array_append_new(report->gaps, json_sprintf("%s: %s%s%s", what, why->message,
							 *why->hint ? ". " : "", why->hint));
}

static void measure(struct report *report)
{
	const struct pmux_probe *probe = &report->probe;

	if (probe->device.code) {
		add_gap(report, "the ID registers, 'selftest' and 'discover'", &probe->device);
		return;
	}
	if (probe->raw.code)
		add_gap(report, "the ID registers and 'selftest'", &probe->raw);
	else
		add_registers(report);
	pmux_array_for_each(cpu, probe->machine.cpus, probe->machine.nr_cpus) {
		if (!pmux_cpus_has(&report->cpus, cpu->cpu))
			continue;
		if (!probe->raw.code)
			add_selftests(report, cpu);
		add_run(report, cpu);
	}
}

json_t *pmux_board_report(const struct pmux_cpus *cpus)
{
	struct report report = {
		.registers = json_array(), .selftests = json_array(), .runs = json_array(),
		.gaps = json_array(),
	};
	json_t *test, *kernel = pmux_kernel_json(), *firmware = pmux_firmware_json();

	pmux_probe_run(&report.probe);
	test = pmux_probe_json(&report.probe);
	report.cpus = cpus ? *cpus : first_of_each_type(json_object_get(test, "cores"));
	measure(&report);

	/* A kernel that was built in place may have the host's name in its release. */
	pmux_redact_host(json_object_get(test, "kernel"), report.probe.host.name.nodename);
	pmux_redact_host(kernel, report.probe.host.name.nodename);
	pmux_redact_host(firmware, report.probe.host.name.nodename);
	pmux_redact_pmu_names(json_object_get(test, "uncore"));
	pmux_redact_addresses(test);
	pmux_redact_addresses(kernel);
	pmux_redact_addresses(firmware);
	pmux_probe_free(&report.probe);
	return json_pack("{s:i s:o s:o s:o s:o s:o s:o s:o}", "board_report_format", FORMAT,
			 "not_gathered", report.gaps, "test", test, "kernel", kernel,
			 "firmware", firmware, "registers", report.registers,
			 "selftest", report.selftests, "discover", report.runs);
}
