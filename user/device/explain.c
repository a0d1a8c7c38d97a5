// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "device/explain.h"
#include "util/alloc.h"
#include "util/message.h"

#define SIGN_IT "Sign it with a key that you enrol with 'mokutil --import'"

struct pmux_explanation pmux_explanation_of(const char *code, const char *format, ...)
{
	struct pmux_explanation explanation = { .code = code };
	char *text, *hint;
	va_list args;

	va_start(args, format);
	text = pmux_vformat(format, args);
	va_end(args);

	hint = strrchr(text, '\n');
	if (hint) {
		*hint = '\0';
		snprintf(explanation.hint, sizeof(explanation.hint), "%s", hint + 1);
	}
	snprintf(explanation.message, sizeof(explanation.message), "%s", text);
	free(text);
	return explanation;
}

static struct pmux_explanation explain_no_module(const struct pmux_host *host)
{
	if (!host->arm64)
		return pmux_explanation_of("not-arm64",
			"the armpmu_x module is not loaded: it needs Arm64, and this machine is %s\n"
			"Measure on an Arm64 machine, or in the lab ('make demo'). Recordings can be read here.",
			host->name.machine);
	if (host->signed_modules_only && host->secure_boot)
		return pmux_explanation_of("secure-boot",
			"the armpmu_x module is not loaded, and under Secure Boot only signed modules load\n"
			SIGN_IT ", or turn Secure Boot off. Then run 'sudo modprobe armpmu_x'.");
	if (host->signed_modules_only)
		return pmux_explanation_of("signature",
			"the armpmu_x module is not loaded, and this kernel loads only signed modules, as under Secure Boot\n"
			SIGN_IT ", or boot without lockdown= and module.sig_enforce. Then run 'sudo modprobe armpmu_x'.");
	return pmux_explanation_of("not-loaded", "the armpmu_x module is not loaded\n"
		"Run 'sudo modprobe armpmu_x', or 'sudo insmod armpmu_x.ko' where it was built.");
}

struct pmux_explanation pmux_host_explain_device(const struct pmux_host *host, int error)
{
	if (error == EACCES || error == EPERM)
		return pmux_explanation_of("not-permitted",
			"you are not permitted to use the module's device\n"
			"Run pmux with sudo, or get access to the device and CAP_PERFMON.");
	if (error != ENOENT && error != ENODEV && error != ENXIO)
		return pmux_explanation_of("device", ARMPMU_X_DEVICE ": %s", strerror(error));
	if (!host->module_loaded)
		return explain_no_module(host);
	return pmux_explanation_of("no-device",
		"the armpmu_x module is loaded, but its device or netlink family is out of reach\n"
		"Mount devtmpfs on /dev. In a container, pass in " ARMPMU_X_DEVICE " and share the host's network.");
}

struct pmux_explanation pmux_host_explain_perf_event(const struct pmux_host *host, int error)
{
	if (error == ENOSYS || !host->has_perf_events)
		return pmux_explanation_of("no-perf-events",
			"this kernel has no perf events, which report mappings and software counts\n"
			"Use a kernel with CONFIG_PERF_EVENTS.");
	if (error == EMFILE)
		return pmux_explanation_of("open-files", "too many open files\n"
			"Raise 'ulimit -n', or measure fewer CPUs.");
	if (error != EACCES && error != EPERM)
		return pmux_explanation_of("perf-event", "perf_event_open: %s", strerror(error));
	if (host->paranoid > 2)
		return pmux_explanation_of("paranoid",
			"kernel.perf_event_paranoid is %d, so the kernel reports mappings and software counts only with CAP_SYS_ADMIN\n"
			"Run pmux with sudo, or run 'sudo sysctl kernel.perf_event_paranoid=2', after which CAP_PERFMON is enough.",
			host->paranoid);
	return pmux_explanation_of("paranoid",
		"the kernel denies a software perf event (kernel.perf_event_paranoid is %d)\n"
		"Run pmux with sudo, or with CAP_PERFMON. In a container, also allow perf_event_open.",
		host->paranoid);
}

struct pmux_explanation pmux_explain_device(int error)
{
	struct pmux_host host = pmux_host_read();

	return pmux_host_explain_device(&host, error);
}

struct pmux_explanation pmux_explain_perf_event(int error)
{
	struct pmux_host host = pmux_host_read();

	return pmux_host_explain_perf_event(&host, error);
}

static __printf(2, 0) char *format_explanation(const struct pmux_explanation *explanation,
					       const char *format,
					       va_list args)
{
	char *what = pmux_vformat(format, args);
	char *text = pmux_format("%s: %s%s%s", what, explanation->message,
				 explanation->hint[0] ? "\n  " : "", explanation->hint);

	free(what);
	return text;
}

int pmux_explanation_fail(struct pmux_explanation explanation, int error, const char *what, ...)
{
	va_list args;
	char *text;

	va_start(args, what);
	text = format_explanation(&explanation, what, args);
	va_end(args);
	pmux_error("%s", text);
	free(text);
	return -error;
}

void pmux_explanation_warn(struct pmux_explanation explanation, const char *what, ...)
{
	va_list args;
	char *text;

	va_start(args, what);
	text = format_explanation(&explanation, what, args);
	va_end(args);
	pmux_warn("%s", text);
	free(text);
}

struct pmux_explanation pmux_explain_perf_event_in(int error, bool in_cgroup)
{
	if (!in_cgroup || error != ENOENT)
		return pmux_explain_perf_event(error);
	return pmux_explanation_of("no-perf-cgroup", "the kernel's perf events do not know this cgroup\n"
				   "Unmount any version 1 cgroup of perf_event, and enable any controller in the root's cgroup.subtree_control.");
}
