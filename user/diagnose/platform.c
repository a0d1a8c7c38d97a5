// SPDX-License-Identifier: GPL-2.0-only
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "diagnose/platform.h"
#include "util/file.h"
#include "util/text.h"

#define DMI		"/sys/class/dmi/id/"
#define DEVICE_TREE	"/sys/firmware/devicetree/base/"
#define CPUS		"/sys/devices/system/cpu/"
#define PARAMETERS	"/sys/module/armpmu_x/parameters/"

struct item {
	const char *key, *path;
};

/* A file that this machine lacks is left out. */
static json_t *items_json(const struct item *items, size_t count)
{
	json_t *object = json_object();

	for (size_t i = 0; i < count; i++) {
		size_t size;
		char *text = pmux_file_read(items[i].path, &size);

		/* A device tree's list has a NUL after each string. */
		for (size_t at = 0; text && at < size; at++)
			if (!text[at])
				text[at] = ' ';
		if (text)
			json_object_set_new(object, items[i].key, pmux_json_text(pmux_text_one_line(text)));
		free(text);
	}
	return object;
}

json_t *pmux_kernel_arguments_json(char *command_line)
{
	/* The others name disks, consoles and networks. */
	static const char *const wanted[] = {
		"acpi=*", "arm64.*", "armpmu_x.*", "cpuidle.off=*", "initcall_blacklist=*",
		"irqchip.gicv3_pseudo_nmi=*", "isolcpus=*", "kpti=*", "kvm-arm.mode=*", "lockdown=*",
		"maxcpus=*", "mitigations=*", "modprobe.blacklist=*", "nohlt", "nohz_full=*",
		"nokaslr", "nosmt", "preempt=*", "transparent_hugepage=*",
	};
	json_t *arguments = json_array();

	for (const char *word; (word = strsep(&command_line, PMUX_BLANKS));)
		for (size_t i = 0; i < ARRAY_SIZE(wanted); i++)
			if (!fnmatch(wanted[i], word, 0))
				json_array_append_new(arguments, pmux_json_text(word));
	return arguments;
}

json_t *pmux_kernel_json(void)
{
	/* Not /proc/version, which says who built the kernel, and where. */
	static const struct item items[] = {
		{ "release", "/proc/sys/kernel/osrelease" },
		{ "version", "/proc/sys/kernel/version" },
		{ "tainted", "/proc/sys/kernel/tainted" },
		{ "online_cpus", CPUS "online" },
		{ "online_nodes", "/sys/devices/system/node/online" },
		{ "smt", CPUS "smt/active" },
		{ "idle_driver", CPUS "cpuidle/current_driver" },
		{ "frequency_governor", CPUS "cpu0/cpufreq/scaling_governor" },
		{ "huge_pages", "/sys/kernel/mm/transparent_hugepage/enabled" },
		{ "perf_event_max_sample_rate", "/proc/sys/kernel/perf_event_max_sample_rate" },
		{ "nmi_watchdog", "/proc/sys/kernel/nmi_watchdog" },
		{ "firmware_allows", PARAMETERS "firmware_allows" },
	};
	json_t *kernel = items_json(items, ARRAY_SIZE(items));
	char *command_line = pmux_file_read("/proc/cmdline", NULL);

	json_object_set_new(kernel, "arguments", pmux_kernel_arguments_json(command_line));
	free(command_line);
	return kernel;
}

json_t *pmux_firmware_json(void)
{
	static const struct item items[] = {
		{ "vendor", DMI "bios_vendor" },
		{ "version", DMI "bios_version" },
		{ "date", DMI "bios_date" },
		{ "system_vendor", DMI "sys_vendor" },
		{ "product", DMI "product_name" },
		{ "board", DMI "board_name" },
		{ "model", DEVICE_TREE "model" },
		{ "compatible", DEVICE_TREE "compatible" },
		{ "psci", DEVICE_TREE "psci/compatible" },
		{ "soc", "/sys/devices/soc0/soc_id" },
		{ "soc_revision", "/sys/devices/soc0/revision" },
	};
	json_t *firmware = json_pack("{s:s s:b}",
		"tables", !access("/sys/firmware/acpi/tables", F_OK) ? "ACPI" :
			  !access(DEVICE_TREE, F_OK) ? "device tree" : "unknown",
		"uefi", !access("/sys/firmware/efi", F_OK));

	json_object_update_new(firmware, items_json(items, ARRAY_SIZE(items)));
	return firmware;
}
