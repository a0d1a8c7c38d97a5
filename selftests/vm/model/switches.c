// SPDX-License-Identifier: GPL-2.0-only
/* $PMUX_MODEL, a comma-separated list of switches. Documentation/model.md explains them. */
#include "model.h"
#include "qemu/cutils.h"
#include "qemu/error-report.h"

struct switches model_switches = { .spe_cpus = UINT64_MAX };

static const struct {
	const char *name;
	bool *flag;
	uint64_t *mask;
} known[] = {
	{ "spe-cpus=", .mask = &model_switches.spe_cpus },
	{ "n1-cpus=", .mask = &model_switches.n1_cpus },
	{ "bad-events=", .mask = &model_switches.bad_event_cpus },
	{ "skid=", .mask = &model_switches.skid },
	{ "unknown-core", &model_switches.unknown_core },
	{ "no-spe", &model_switches.no_spe },
	{ "hypervisor", &model_switches.hypervisor },
	{ "no-slot-events", &model_switches.no_slot_events },
	{ "smt", &model_switches.smt },
	{ "dsu", &model_switches.dsu },
	{ "dsu-110", &model_switches.dsu_110 },
	{ "dsu-120", &model_switches.dsu_120 },
	{ "dsu-power-down", &model_switches.dsu_power_down },
	{ "trap-dsu", &model_switches.trap_dsu },
	{ "dmc", &model_switches.dmc },
	{ "lost-uncore-irq", &model_switches.lost_uncore_irq },
	{ "spe-owned", &model_switches.spe_owned },
	{ "no-spe-irq", &model_switches.no_spe_irq },
	{ "spe-fault", &model_switches.spe_fault },
	{ "partial-records", &model_switches.partial_records },
	{ "collisions", &model_switches.collisions },
	{ "trap-brbe", &model_switches.trap_brbe },
	{ "trap-pmsnevfr", &model_switches.trap_pmsnevfr },
	{ "trap-pmsdsfr", &model_switches.trap_pmsdsfr },
	{ "deep-idle", &model_switches.deep_idle },
	{ "stuck-bit", &model_switches.stuck_bit },
	{ "shifted-writes", &model_switches.shifted_writes },
	{ "ignore-filter", &model_switches.ignore_filter },
	{ "biased-spe", &model_switches.biased_spe },
	{ "lost-pmu-irq", &model_switches.lost_pmu_irq },
	{ "lost-spe-irq", &model_switches.lost_spe_irq },
	{ "lenient", &model_switches.lenient },
};

static void set_switch(const char *word)
{
	g_autoptr(GString) names = g_string_new(NULL);
	const char *mask;

	for (size_t i = 0; i < ARRAY_SIZE(known); i++) {
		if (known[i].flag && !strcmp(word, known[i].name)) {
			*known[i].flag = true;
			return;
		}
		if (known[i].mask && strstart(word, known[i].name, &mask) &&
		    !qemu_strtou64(mask, NULL, 0, known[i].mask))
			return;
		g_string_append_printf(names, " %s%s", known[i].name, known[i].mask ? "NUMBER" : "");
	}
	error_report("the model has no switch '%s'; it has:%s", word, names->str);
	exit(EXIT_FAILURE);
}

void switches_parse(void)
{
	g_auto(GStrv) words = g_strsplit(getenv("PMUX_MODEL") ?: "", ",", -1);

	for (char **word = words; *word; word++)
		if (**word)
			set_switch(*word);
	model_switches.dsu_110 |= model_switches.dsu_120;
	model_switches.dsu |= model_switches.dsu_110 || model_switches.dsu_power_down ||
			      model_switches.trap_dsu;
}
