// SPDX-License-Identifier: GPL-2.0-only
#include <fnmatch.h>
#include <glob.h>
#include <stdlib.h>

#include "uncore/units.h"
#include "util/alloc.h"
#include "util/file.h"

static const struct unit {
	const char *name, *summary, *family;
	const char *pmus;	/* a pattern for the names of its PMUs */
	const char *modalias;	/* a pattern for its device, from ACPI or a device tree */
	const char *cure;	/* for a device without a driver */
} units[PMUX_UNCORE_OTHER + 1] = {
	[PMUX_UNCORE_DSU] = {
		"DSU", "A cluster's shared cache", "arm_dsu",
		"?(arm_)dsu?(_*)", "*@(ARMHD500|arm,dsu-pmu)*",
		"If firmware allows writes to it, run 'sudo modprobe arm_dsu_pmu', or load armpmu_x with firmware_allows=dsu",
	},
	[PMUX_UNCORE_DMC620] = {
		"DMC-620", "A memory controller", "arm_dmc620",
		"?(arm_)dmc620?(_*)", "*ARMHD620*",
		"Load armpmu_x, or run 'sudo modprobe arm_dmc620_pmu'",
	},
	[PMUX_UNCORE_CMN] = {
		"CMN", "The mesh and its system cache", "arm_cmn",
		"?(arm_)cmn?(_*)", "*@(ARMHC[67]|ARMHC003|AMZN0070|arm,cmn-|arm,ci-700)*",
		"Run 'sudo modprobe arm-cmn'",
	},
	[PMUX_UNCORE_SMMU] = {
		"SMMU", "Address translation for devices", "smmuv3_pmcg",
		"smmuv3_pmcg?(_*)", "*smmu-v3-pmcg*",
		"Run 'sudo modprobe arm_smmuv3_pmu'",
	},
	[PMUX_UNCORE_CORESIGHT] = {
		"CoreSight PMU", "A vendor's unit with Arm's registers", "arm_cspmu",
		"@(arm_cspmu|ampere_mcu_pmu|nvidia_*_pmu)?(_*)",
		"*@(arm-cs-arch-pmu|arm,coresight-pmu)*",
		"Run 'sudo modprobe arm_cspmu_module'",
	},
};

enum pmux_uncore_unit pmux_uncore_unit_of(const char *name)
{
	char *linux_name = pmux_pmu_linux_name(name);
	enum pmux_uncore_unit unit = 0;

	while (unit < PMUX_UNCORE_OTHER &&
	       fnmatch(units[unit].pmus, linux_name, FNM_EXTMATCH | FNM_CASEFOLD))
		unit++;
	free(linux_name);
	return unit;
}

const char *pmux_uncore_unit_name(enum pmux_uncore_unit unit)
{
	return units[unit].name;
}

const char *pmux_uncore_unit_summary(enum pmux_uncore_unit unit)
{
	return units[unit].summary;
}

const char *pmux_uncore_unit_family(enum pmux_uncore_unit unit)
{
	return units[unit].family;
}

size_t pmux_uncore_unit_count(const struct pmux_pmus *pmus, enum pmux_uncore_unit unit)
{
	size_t count = 0;

	pmux_array_for_each(pmu, pmus->list, pmus->count)
		count += pmux_uncore_unit_of(pmu->name) == unit;
	return count;
}

static bool is_described(const struct unit *unit)
{
	bool found = false;
	glob_t paths = {};

	glob("/sys/bus/platform/devices/*/modalias", GLOB_NOSORT, NULL, &paths);
	for (size_t i = 0; !found && i < paths.gl_pathc; i++) {
		char *modalias = pmux_file_read(paths.gl_pathv[i], NULL);

		found = modalias && !fnmatch(unit->modalias, modalias, FNM_EXTMATCH);
		free(modalias);
	}
	globfree(&paths);
	return found;
}

struct pmux_explanation pmux_uncore_unit_explain(enum pmux_uncore_unit unit)
{
	struct pmux_host host = pmux_host_read();

	if (is_described(&units[unit]))
		return pmux_explanation_of("no-driver", "the firmware describes one, but no driver is bound to it\n"
					   "%s. If that is done, see dmesg.", units[unit].cure);
	if (!host.arm64)
		return pmux_explanation_of("not-arm64", "this machine is %s, not Arm64",
					   host.name.machine);
	if (host.guest)
		return pmux_explanation_of("guest", "this is a virtual machine, and its firmware describes none\n"
					   "Measure on the host, or on a metal instance.");
	return pmux_explanation_of("not-described", "the firmware describes none\n"
				   "Either the chip has none, or its firmware keeps it from Linux.");
}

static char *lack_of(const char *name, struct pmux_explanation why)
{
	return pmux_format("there is no %s to count: %s%s%s", name, why.message,
			   *why.hint ? "\n  " : "", why.hint);
}

char *pmux_uncore_unit_lack(enum pmux_uncore_unit unit)
{
	return lack_of(units[unit].name, pmux_uncore_unit_explain(unit));
}

char *pmux_uncore_memory_lack(void)
{
	if (is_described(&units[PMUX_UNCORE_DMC620]))
		return pmux_uncore_unit_lack(PMUX_UNCORE_DMC620);
	if (is_described(&units[PMUX_UNCORE_CMN]))
		return pmux_uncore_unit_lack(PMUX_UNCORE_CMN);
	return lack_of("DMC-620 or CMN", pmux_uncore_unit_explain(PMUX_UNCORE_CMN));
}
