// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "arm/registers.h"
#include "device/explain.h"
#include "device/explain_error.h"
#include "device/explain_unit.h"

#define SEE_TEST "'pmux test' lists this core's filters."
#define SEE_UNITS "'pmux test' lists the units that this machine has."

/* The reasons whose message is a constant. */
static const struct {
	u32 reason;
	const char *code;
	const char *text;
} plain_reasons[] = {
	{ ARMPMU_X_REASON_MALFORMED, "malformed",
	  "the module does not understand the request\nCheck with 'pmux --version' that the module is as new as the tool." },
	{ ARMPMU_X_REASON_ORDER, "order", "the session was configured twice, or not yet" },
	{ ARMPMU_X_REASON_NO_PERFMON, "not-permitted",
	  "you are not permitted to profile: that needs CAP_PERFMON\nRun pmux with sudo, outside any user namespace." },
	{ ARMPMU_X_REASON_NO_RAWIO, "not-permitted",
	  "you are not permitted to touch raw registers: that needs CAP_SYS_RAWIO\nRun pmux with sudo, outside any user namespace." },
	{ ARMPMU_X_REASON_LOCKDOWN, "lockdown",
	  "the kernel's lockdown forbids raw registers\nTurn Secure Boot off, and boot without lockdown=. Counting and sampling work as it is." },
	{ ARMPMU_X_REASON_SESSION_LIMIT, "session-limit",
	  "the module has as many sessions as it allows\nEnd one; 'pmux monitor' lists them." },
	{ ARMPMU_X_REASON_THREAD_LIMIT, "thread-limit",
	  "the target has more threads than a session can follow\nMeasure whole CPUs with -a or -C." },
	{ ARMPMU_X_REASON_RING_SIZE, "ring-size",
	  "a ring's size must be a power of two, from one page to 1 GiB\nChange -m." },
	{ ARMPMU_X_REASON_BAD_CPU, "bad-cpu",
	  "the CPU does not exist, or is not online\nChoose from /sys/devices/system/cpu/online." },
	{ ARMPMU_X_REASON_NO_EVENT, "no-event",
	  "the event is not supported by any of the chosen CPUs\n'pmux list' shows those that are." },
	{ ARMPMU_X_REASON_UNKNOWN_DRIVER, "unknown-driver",
	  "the kernel's PMU driver does not program its counters as leased mode needs, so pmux left them alone\nBoot with initcall_blacklist=armv8_pmu_driver_init for direct mode." },
	{ ARMPMU_X_REASON_SPE_DISCARD, "no-discard",
	  "this core's SPE has no discard mode, which came with SPE v1.2\nLeave 'discard' out, and record to /dev/null with '-o - >/dev/null'." },
	{ ARMPMU_X_REASON_SPE_TYPE_FILTER, "no-filter",
	  "this core's SPE cannot filter by operation type\nLeave the filter out. " SEE_TEST },
	{ ARMPMU_X_REASON_SPE_EXTENDED_FILTER, "no-filter",
	  "this core's SPE has no float_filter, simd_filter or filter masks (FEAT_SPE_EFT)\nLeave them out. " SEE_TEST },
	{ ARMPMU_X_REASON_SPE_SOURCE_FILTER, "no-filter",
	  "this core's SPE cannot filter by data source (FEAT_SPE_FDS)\nLeave inv_data_src_filter out. " SEE_TEST },
	{ ARMPMU_X_REASON_RAW_BUFFER_BOUNDS, "buffer-bounds",
	  "the buffer can only be enabled with an aligned pointer and a limit inside the scratch buffer, and room for a record between them\nWhile it is disabled, write PMBPTR_EL1=buffer and PMBLIMITR_EL1.LIMIT=buffer+0x10000." },
	{ ARMPMU_X_REASON_RAW_BUFFER_MODE, "no-discard",
	  "this core does not have that PMBLIMITR_EL1.FM\nUse 0 to fill, or from SPE v1.2 on, 2 to discard." },
	{ ARMPMU_X_REASON_RAW_READ_BACK, "read-back",
	  "the hardware did not keep the buffer's pointer or limit as written, so the buffer was left off and the batch ended there\n'pmux reg probe PMBPTR_EL1 PMBLIMITR_EL1' shows the bits that it keeps." },
	{ ARMPMU_X_REASON_RAW_OPEN_EVENTS, "held-by-perf",
	  "events are open on that unit, and not even --force writes to it then\nWait for the pmux or perf that is counting them to end." },
	{ ARMPMU_X_REASON_RAW_OTHER_CPU, "held-by-raw",
	  "that unit is shared, and has writes that were made on another CPU\nMake all its writes on one CPU, or run 'pmux reg restore' first." },
	{ ARMPMU_X_REASON_RAW_NO_COUNTER, "no-counter",
	  "CLUSTERPMSELR_EL1 selects a counter that this DSU does not have\nFirst write it a number below CLUSTERPMCR_EL1.N." },
};

static struct pmux_explanation with_detail(u32 reason, u64 detail)
{
	switch (reason) {
	case ARMPMU_X_REASON_MEMLOCK:
		return pmux_explanation_of("memlock",
			"the rings need more locked memory than the %" PRIu64 " KiB that you may have\n"
			"Raise 'ulimit -l', or ask for smaller rings with -m.", detail / 1024);
	case ARMPMU_X_REASON_MEMORY_CAP:
		return pmux_explanation_of("memory-cap",
			"the rings need more than the %" PRIu64 " KiB that the module allows\n"
			"Ask for smaller rings with -m, or for fewer CPUs.", detail / 1024);
	case ARMPMU_X_REASON_GROUP_TOO_BIG:
		return pmux_explanation_of("group-too-big",
			"the group does not fit in this CPU's %" PRIu64 " counters\n"
			"Split it into smaller groups.", detail);
	case ARMPMU_X_REASON_SPE_EVENT_FILTER:
	case ARMPMU_X_REASON_SPE_INV_EVENT_FILTER:
		return pmux_explanation_of("no-filter",
			"this core's SPE does not have bits %#" PRIx64 " of %sevent_filter\n"
			"Leave them out. " SEE_TEST, detail,
			reason == ARMPMU_X_REASON_SPE_EVENT_FILTER ? "" : "inv_");
	case ARMPMU_X_REASON_SPE_LATENCY_FILTER:
		if (!detail)
			return pmux_explanation_of("no-filter",
				"this core's SPE cannot filter by latency\nLeave min_latency out.");
		return pmux_explanation_of("no-filter",
			"this core's SPE takes a min_latency of at most %" PRIu64 "\n"
			"Ask for less.", detail);
	case ARMPMU_X_REASON_RAW_LIMIT:
		return pmux_explanation_of("batch-limit",
			"a batch may have at most %" PRIu64 " %s\nSplit the experiment.", detail,
			detail == ARMPMU_X_RAW_MAX_OPS ? "steps" :
			detail == ARMPMU_X_RAW_MAX_SPIN ? "instructions of spinning" :
			"writes to implementation-defined registers");
	case ARMPMU_X_REASON_RAW_BUFFER_IN_USE:
		return pmux_explanation_of("held-by-session",
			"SPE's buffer is the ring of session %" PRIu64 ", which not even --force touches\n"
			"Wait for it to end; 'pmux monitor' names its owner.", detail);
	default:
		return (struct pmux_explanation){};
	}
}

static struct pmux_explanation may_trap(u16 encoding)
{
	if (pmux_register_of(encoding).unit == ARMPMU_X_UNIT_DSU)
		return pmux_explain_trap("the DSU's registers", "dsu");
	switch (encoding) {
	case ARMPMU_X_PMSNEVFR_EL1:
		return pmux_explain_trap("PMSNEVFR_EL1 (inv_event_filter)", "pmsnevfr");
	case ARMPMU_X_PMSDSFR_EL1:
		return pmux_explain_trap("PMSDSFR_EL1 (the data source filter)", "pmsdsfr");
	case ARMPMU_X_PMICNTR_EL0:
	case ARMPMU_X_PMICFILTR_EL0:
		return pmux_explain_trap("the instruction counter", "pmicntr");
	default:
		return pmux_explain_trap("BRBE", "brbe");
	}
}

static struct pmux_explanation about_register(u32 reason, u16 encoding)
{
	struct pmux_register reg = pmux_register_of(encoding);

	switch (reason) {
	case ARMPMU_X_REASON_RAW_UNLISTED:
		return pmux_explanation_of("unlisted", "%s is not a register that the module allows\n"
			"'pmux reg list' names those that it does.", reg.name);
	case ARMPMU_X_REASON_RAW_IMPDEF:
		return pmux_explanation_of("impdef",
			"%s is implementation defined, and one that the core lacks crashes the kernel\n"
			"Load the module with allow_impdef=1, which taints the kernel.", reg.name);
	case ARMPMU_X_REASON_RAW_NOT_PROMISED:
		return pmux_explanation_of("not-promised",
			"this CPU's ID fields do not promise %s, which needs %s of at least %u\n"
			"'pmux test' shows what each CPU has.", reg.name, reg.id_field ?: "?",
					   reg.id_min);
	case ARMPMU_X_REASON_RAW_NOT_DESCRIBED:
		if (reg.unit == ARMPMU_X_UNIT_DSU)
			return pmux_explanation_of("not-described",
				"the firmware describes no DSU for this CPU\n" SEE_UNITS);
		return pmux_explanation_of("not-described",
			"the firmware describes no DMC-620 number %d\n" SEE_UNITS,
			ARMPMU_X_DMC_INDEX(encoding));
	case ARMPMU_X_REASON_RAW_NEEDS_EL2:
		return pmux_explanation_of("needs-el2",
			"%s needs a kernel that runs at EL2, and this one runs at EL1", reg.name);
	case ARMPMU_X_REASON_MAY_TRAP:
	case ARMPMU_X_REASON_RAW_MAY_TRAP:
		return may_trap(encoding);
	case ARMPMU_X_REASON_RAW_READ_ONLY:
		return pmux_explanation_of("read-only", "%s is read-only", reg.name);
	case ARMPMU_X_REASON_RAW_WRITE_ONLY:
		return pmux_explanation_of("write-only", "%s is write-only", reg.name);
	case ARMPMU_X_REASON_RAW_BUFFER_ENABLED:
		return pmux_explanation_of("buffer-enabled",
			"%s cannot change while the buffer is enabled\n"
			"Write PMBLIMITR_EL1.E=0 first.", reg.name);
	default:
		return (struct pmux_explanation){};
	}
}

static struct pmux_explanation from_errno(int error)
{
	if (error == ENOTTY || error == E2BIG)
		return pmux_explanation_of("old-module",
			"the request is too new or too large for the loaded module\n"
			"Check with 'pmux --version' that the module is as new as the tool.");
	if (error == ESRCH)
		return pmux_explanation_of("no-process", "no such process");
	return pmux_explanation_of("error", "%s", strerror(error));
}

struct pmux_explanation pmux_explain_error(int error, const struct armpmu_x_refusal *refusal)
{
	struct pmux_explanation explanation;

	for (size_t i = 0; i < ARRAY_SIZE(plain_reasons); i++)
		if (plain_reasons[i].reason == refusal->reason)
			return pmux_explanation_of(plain_reasons[i].code, "%s",
						   plain_reasons[i].text);
	if (refusal->reason == ARMPMU_X_REASON_HELD_BY_SESSION)
		return pmux_explain_conflict(refusal->unit, refusal->detail);
	if (refusal->reason == ARMPMU_X_REASON_RAW_OTHER_DRIVER)
		return pmux_explanation_of("held-by-driver",
			"Linux's own driver has the %s, and not even --force writes to it then\n"
			"Run 'sudo rmmod %s', and load armpmu_x again.", pmux_unit_name(refusal->unit),
			refusal->unit == ARMPMU_X_UNIT_DSU ? "arm_dsu_pmu" : "arm_dmc620_pmu");

	explanation = with_detail(refusal->reason, refusal->detail);
	if (!explanation.code)
		explanation = about_register(refusal->reason, refusal->detail);
	if (!explanation.code)
		explanation = pmux_explain_unit(refusal->unit, refusal->reason, refusal->cpu);
	return explanation.code ? explanation : from_errno(error);
}
