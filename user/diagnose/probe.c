// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "arm/registers.h"
#include "device/explain.h"
#include "device/explain_error.h"
#include "device/explain_unit.h"
#include "device/raw.h"
#include "diagnose/probe.h"
#include "util/alloc.h"

static struct pmux_explanation try_perf_events(const struct pmux_host *host, unsigned int cpu)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE, .size = sizeof(attr), .config = PERF_COUNT_SW_DUMMY,
	};
	int fd = (int)syscall(SYS_perf_event_open, &attr, -1, cpu, -1, PERF_FLAG_FD_CLOEXEC);

	if (fd < 0)
		return pmux_host_explain_perf_event(host, errno);
	close(fd);
	return (struct pmux_explanation){};
}

static void try_device(struct pmux_probe *probe, unsigned int cpu)
{
	const struct armpmu_x_refusal no_perfmon = { .reason = ARMPMU_X_REASON_NO_PERFMON };
	struct pmux_session session = { .quiet = true };
	int ret = pmux_sessions_list(&probe->sessions, &probe->nr_sessions);

	if (ret == -EPERM || ret == -EACCES)
		probe->device = pmux_explain_error(EACCES, &no_perfmon);
	ret = pmux_session_open(&session);
	if (ret) {
		probe->device = pmux_host_explain_device(&probe->host, -ret);
		return;
	}
	ret = pmux_raw_check_rights(&session, cpu);
	if (ret)
		probe->raw = pmux_explain_error(-ret, &session.refusal);
	pmux_session_close(&session);
}

void pmux_probe_run(struct pmux_probe *probe)
{
	struct pmux_machine *machine = &probe->machine;
	struct pmux_cpus online = {};
	int ret;

	*probe = (struct pmux_probe){ .host = pmux_host_read() };
	pmux_cpus_online(&online);
	probe->perf_events = try_perf_events(&probe->host, pmux_cpus_next(&online, 0));
	ret = pmux_machine_probe(machine);
	probe->has_module = !ret;
	if (probe->has_module) {
		try_device(probe, machine->cpus->cpu);
		return;
	}
	probe->device = pmux_host_explain_device(&probe->host, -ret);
	pmux_for_each_cpu(cpu, &online)
		if (pmux_host_midr(cpu))
			*pmux_array_push(machine->cpus, machine->nr_cpus) =
				(struct pmux_cpu_info){ .cpu = cpu, .midr = pmux_host_midr(cpu) };
}

void pmux_probe_free(struct pmux_probe *probe)
{
	pmux_machine_free(&probe->machine);
	free(probe->sessions);
}

static void add_problem(json_t *problems, const char *feature, const struct pmux_cpus *cpus,
			struct pmux_explanation explanation)
{
	char *list = cpus ? pmux_cpus_format(cpus) : NULL;

	if (explanation.code)
		json_array_append_new(problems, json_pack("{s:s s:s* s:s s:o s:o*}",
			"feature", feature, "cpus", list, "code", explanation.code,
			"cause", pmux_json_text(explanation.message),
			"cure", pmux_json_text(*explanation.hint ? explanation.hint : NULL)));
	free(list);
}

/* One entry for all the CPUs that have the same reason. */
static void add_unavailable(json_t *problems, const struct pmux_probe *probe, u32 unit)
{
	const struct pmux_machine *machine = &probe->machine;
	struct pmux_cpus reported = {};

	for (size_t i = 0; i < machine->nr_cpus; i++) {
		u32 reason = pmux_cpu_unavailable_reason(&machine->cpus[i], unit);
		u32 cpu = machine->cpus[i].cpu;
		struct pmux_cpus alike = {};

		if (!reason || pmux_cpus_has(&reported, cpu))
			continue;
		for (size_t j = i; j < machine->nr_cpus; j++) {
			if (pmux_cpu_unavailable_reason(&machine->cpus[j], unit) != reason)
				continue;
			pmux_cpus_add(&alike, machine->cpus[j].cpu);
			pmux_cpus_add(&reported, machine->cpus[j].cpu);
		}
		add_problem(problems, pmux_unit_name(unit), &alike,
			    pmux_host_explain_unit(&probe->host, machine, unit, reason, (int)cpu));
	}
}

static void add_conflicts(json_t *problems, const struct pmux_probe *probe, u32 unit)
{
	for (size_t i = 0; i < probe->nr_sessions; i++) {
		const struct pmux_session_info *session = &probe->sessions[i];

		if (session->units & unit)
			add_problem(problems, pmux_unit_name(unit), &session->cpus,
				    pmux_explain_conflict(unit, session->id));
	}
}

/* What would make SPE unavailable once the module is loaded, judging by /proc and /sys. */
static void add_spe_without_module(json_t *problems, const struct pmux_host *host)
{
	const struct pmux_machine none = {};
	u32 reason = 0;

	if (host->spe_driver)
		reason = ARMPMU_X_REASON_HELD_BY_DRIVER;
	else if (host->meltdown_kpti)
		reason = ARMPMU_X_REASON_KPTI;
	if (reason)
		add_problem(problems, "SPE", NULL,
			    pmux_host_explain_unit(host, &none, ARMPMU_X_UNIT_SPE, reason, -1));
	else if (!host->spe_device)
		add_problem(problems, "SPE", NULL, pmux_explanation_of("not-in-firmware",
			"the firmware's tables do not mention SPE%s\n"
			"Load the module, which reads from the ID registers whether the cores have it.",
			host->guest ? ", and this is a virtual machine" : ""));
}

json_t *pmux_probe_problems(const struct pmux_probe *probe)
{
	json_t *problems = json_array();

	add_problem(problems, "module", NULL, probe->device);
	if (probe->host.arm64)
		add_problem(problems, "software events", NULL, probe->perf_events);
	if (!probe->has_module) {
		if (probe->host.arm64)
			add_spe_without_module(problems, &probe->host);
		return problems;
	}
	add_unavailable(problems, probe, ARMPMU_X_UNIT_PMU);
	for (u32 unit = ARMPMU_X_UNIT_SPE; unit <= ARMPMU_X_UNIT_BRBE; unit <<= 1) {
		add_unavailable(problems, probe, unit);
		add_conflicts(problems, probe, unit);
	}
	add_problem(problems, "raw registers", NULL, probe->raw);
	return problems;
}
