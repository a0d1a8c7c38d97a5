// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "device/host.h"

#define SECURE_BOOT "/sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c"
#define EFI_VARIABLE_DATA	4
#define FADT_ARM_BOOT_FLAGS	129
#define FADT_PSCI_USES_HVC	0x2

/* The start of a file, padded with zeros; all zeros if it cannot be read. */
struct contents {
	char bytes[256];
};

static struct contents read_start(const char *path)
{
	struct contents contents = {};
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return contents;
	if (read(fd, contents.bytes, sizeof(contents.bytes) - 1) < 0)
		contents.bytes[0] = '\0';
	close(fd);
	return contents;
}

static bool file_holds(const char *path, const char *text)
{
	struct contents contents = read_start(path);

	return memmem(contents.bytes, sizeof(contents.bytes), text, strlen(text));
}

/* Does any file that matches @pattern exist, and hold @text unless that is NULL? */
static bool any_file(const char *pattern, const char *text)
{
	bool found = false;
	glob_t paths;

	if (glob(pattern, GLOB_NOSORT, NULL, &paths))
		return false;
	for (size_t i = 0; i < paths.gl_pathc && !found; i++)
		found = !text || file_holds(paths.gl_pathv[i], text);
	globfree(&paths);
	return found;
}

/* If PSCI calls use HVC, they are handled at EL2, so a hypervisor runs there. */
static bool is_guest(void)
{
	struct contents fadt = read_start("/sys/firmware/acpi/tables/FACP");

	return (fadt.bytes[FADT_ARM_BOOT_FLAGS] & FADT_PSCI_USES_HVC) ||
	       file_holds("/sys/firmware/devicetree/base/psci/method", "hvc") ||
	       !access("/sys/hypervisor/type", F_OK);
}

static void read_module_rules(struct pmux_host *host)
{
	struct contents lockdown = read_start("/sys/kernel/security/lockdown");
	struct contents secure_boot = read_start(SECURE_BOOT);
	const char *mode = strchr(lockdown.bytes, '[');

	if (mode && strncmp(mode, "[none]", 6) != 0)
		snprintf(host->lockdown, sizeof(host->lockdown), "%.*s",
			 (int)strcspn(mode + 1, "]"), mode + 1);
	host->secure_boot = secure_boot.bytes[EFI_VARIABLE_DATA] == 1;
	host->signed_modules_only = host->lockdown[0] ||
				    file_holds("/sys/module/module/parameters/sig_enforce", "Y");
	host->module_loaded = !access("/sys/module/armpmu_x", F_OK);
}

static void read_drivers(struct pmux_host *host)
{
	host->pmu_driver = any_file("/sys/bus/event_source/devices/*/caps/slots", NULL);
	host->spe_device = any_file("/sys/bus/platform/devices/*/modalias", "arm,spe-v1") ||
			   any_file("/sys/bus/platform/devices/*/of_node/compatible",
				    "arm,statistical-profiling-extension-v1");
	host->spe_driver = any_file("/sys/bus/event_source/devices/arm_spe_*", NULL);
	host->spe_driver_is_module = !access("/sys/module/" PMUX_SPE_DRIVER "/initstate", F_OK);
}

struct pmux_host pmux_host_read(void)
{
	struct contents paranoid = read_start("/proc/sys/kernel/perf_event_paranoid");
	struct pmux_host host = {};

	uname(&host.name);
	host.arm64 = !strcmp(host.name.machine, "aarch64");
	host.guest = host.arm64 && is_guest();
	host.has_perf_events = paranoid.bytes[0];
	host.paranoid = (int)strtol(paranoid.bytes, NULL, 10);
	host.meltdown_kpti = file_holds("/sys/devices/system/cpu/vulnerabilities/meltdown", "PTI");
	read_module_rules(&host);
	read_drivers(&host);
	return host;
}

u64 pmux_host_midr(unsigned int cpu)
{
	struct contents midr;
	char path[96];

	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%u/regs/identification/midr_el1",
		 cpu);
	midr = read_start(path);
	return strtoull(midr.bytes, NULL, 16);
}
