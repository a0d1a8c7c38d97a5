// SPDX-License-Identifier: GPL-2.0-only
/* pmux stat: plan the counters, check them against the machine, and count. */
#include <errno.h>
#include <stdlib.h>

#include "cli/commands.h"
#include "cli/stat_options.h"
#include "device/explain.h"
#include "device/explain_unit.h"
#include "device/machine.h"
#include "events/spe_config.h"
#include "events/spe_terms.h"
#include "uncore/metrics.h"
#include "util/alloc.h"
#include "util/message.h"
#include "workload/processes.h"

struct stat_command {
	struct pmux_stat_options options;
	struct pmux_machine machine;	/* has no CPUs if the module did not answer */
	int machine_error;
	struct pmux_core_types core_types;
	struct pmux_uncore uncore;
	struct pmux_stat_plan plan;
	struct pmux_metric_columns columns;
	struct pmux_topology *topology;
	struct armpmu_x_spe_config spe;
};

/* Without the module, names are still checked, and software events still counted. */
static int learn_cores(struct stat_command *command)
{
	const char *telemetry = command->options.telemetry;

	command->machine_error = -pmux_machine_probe(&command->machine);
	if (!command->machine_error)
		pmux_core_types_add_machine(&command->core_types, &command->machine,
					    &command->options.target.cpus);
	if (!command->core_types.nr_types)
		return pmux_core_types_choose(&command->core_types, &command->machine, NULL,
					      telemetry);
	return telemetry ? pmux_core_types_load(&command->core_types, telemetry) : 0;
}

static int learn_uncore(struct stat_command *command)
{
	struct pmux_stat_options *options = &command->options;

	command->uncore = (struct pmux_uncore){
		.pmus = pmux_pmus_scan(),
		.cpus = options->target.named_cpus ? &options->target.cpus : NULL,
		.dmcs = pmux_cpus_count(&options->dmcs) ? &options->dmcs : NULL,
	};
	options->request.uncore = &command->uncore;
	pmux_uncore_metrics_add(&command->core_types, &command->uncore.pmus, true);
	return pmux_uncore_check_dmcs(&command->uncore);
}

static int check_pmu(const struct stat_command *command)
{
	const struct pmux_cpus *cpus = &command->options.target.cpus;
	const struct pmux_machine *machine = &command->machine;
	const struct pmux_cpu_info *first;

	if (command->machine_error)
		return pmux_explanation_fail(pmux_explain_device(command->machine_error),
					     command->machine_error, "cannot count");
	for (size_t i = 0; i < machine->nr_cpus; i++)
		if (pmux_cpus_has(cpus, machine->cpus[i].cpu) && !machine->cpus[i].pmu_unavailable)
			return 0;
	first = pmux_machine_first(machine, cpus);
	return pmux_explanation_fail(pmux_explain_unit(ARMPMU_X_UNIT_PMU, first->pmu_unavailable,
						       (int)first->cpu),
				     EOPNOTSUPP, "cannot count");
}

static int check_hardware(const struct stat_command *command)
{
	const struct pmux_stat_plan *plan = &command->plan;
	enum pmux_breakdown by = command->options.job.setup.by;
	bool wanted = plan->spe, counted = false;

	for (size_t i = 0; i < plan->nr_counters; i++) {
		wanted |= plan->counters[i].event.kind == PMUX_EVENT_PMU;
		counted |= pmux_counter_on_pmu(&plan->counters[i]);
	}
	if (wanted && check_pmu(command))
		return -EOPNOTSUPP;
	if (by >= PMUX_PER_THREAD && !counted)
		return pmux_fail(EINVAL, "--per-%s needs a hardware event: add cycles to -e",
				 pmux_breakdown_name(by));
	if (command->options.target.user && !counted)
		return pmux_fail(EINVAL, "-u needs a hardware event: add cycles to -e");
	return 0;
}

static int configure_spe(struct stat_command *command)
{
	const struct pmux_event *event = command->plan.spe;
	int ret;

	if (!event)
		return 0;
	ret = pmux_spe_config_of(event, &command->machine, &command->options.target.cpus,
				 pmux_target_busy_cpus(&command->options.target), &command->spe);
	if (ret)
		return ret;
	if (!(command->spe.flags & ARMPMU_X_SPE_DISCARD))
		return pmux_fail(EINVAL, "'%s': stat keeps no samples; %s", event->name,
				 "add the term 'discard', or use 'pmux record'");
	command->options.job.setup.spe = &command->spe;
	return 0;
}

static int choose_columns(struct stat_command *command)
{
	command->columns = pmux_metric_columns(&command->plan);
	command->options.job.printer.columns = &command->columns;
	if (!command->columns.nr_columns)
		return pmux_fail(EINVAL, "--metric-only leaves nothing to print: add a metric, as in -M ipc");
	return 0;
}

/* Read once for all runs, so that each has the same cores even if a CPU goes offline. */
static void read_topology(struct stat_command *command)
{
	size_t count = 0;

	pmux_for_each_cpu(cpu, &command->options.target.cpus)
		*pmux_array_push(command->topology, count) = pmux_topology_read(cpu);
	command->options.job.setup.topology = command->topology;
}

static int run_stat(struct stat_command *command, int argc, char **argv)
{
	struct pmux_stat_options *options = &command->options;
	int ret;

	if (pmux_stat_options_parse(options, argc, argv))
		return PMUX_EXIT_USAGE;
	if (options->help)
		return EXIT_SUCCESS;
	if (learn_cores(command))
		return EXIT_FAILURE;
	ret = learn_uncore(command) ?:
	      pmux_stat_plan(&options->request, &command->core_types, &command->plan);
	if (ret)
		return pmux_uncore_is_lack(ret) ? EXIT_FAILURE : PMUX_EXIT_USAGE;
	if (check_hardware(command) || configure_spe(command))
		return EXIT_FAILURE;
	if (options->metric_only && choose_columns(command))
		return PMUX_EXIT_USAGE;
	if (options->job.setup.by == PMUX_PER_CORE)
		read_topology(command);
	options->job.setup.plan = &command->plan;
	options->job.printer.plan = &command->plan;
	options->job.printer.target = &options->target;
	options->job.printer.telemetry = options->telemetry;
	options->job.csv.plan = &command->plan;
	return pmux_stat_run(&options->job);
}

int pmux_stat_main(int argc, char **argv)
{
	struct stat_command command = {};
	int status = run_stat(&command, argc, argv);

	free(command.topology);
	pmux_metric_columns_free(&command.columns);
	pmux_stat_plan_free(&command.plan);
	pmux_pmus_free(&command.uncore.pmus);
	pmux_core_types_free(&command.core_types);
	pmux_machine_free(&command.machine);
	pmux_stat_options_free(&command.options);
	return status;
}
