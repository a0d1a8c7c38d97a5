// SPDX-License-Identifier: GPL-2.0-only
/*
 * Firmware traps BRBE, a few newer registers and writes to a DSU unless it was written to
 * know them. No ID register shows this, and a trapped access may never return. So the module
 * touches them only if the kernel's driver has already done so, or the administrator says
 * that it may. That is a module parameter, and not a session's flag, because CAP_PERFMON
 * must not be enough to crash the machine.
 */
#include <linux/bits.h>
#include <linux/module.h>
#include <linux/perf_event.h>
#include <linux/string.h>

#include "core/cpu.h"
#include "core/traps.h"

#define SEPARATORS	", \t\r\n"

static const char * const names[ARMPMU_X_NR_TRAPS] = {
	[ARMPMU_X_TRAP_BRBE] = "brbe",
	[ARMPMU_X_TRAP_PMSNEVFR] = "pmsnevfr",
	[ARMPMU_X_TRAP_PMSDSFR] = "pmsdsfr",
	[ARMPMU_X_TRAP_PMICNTR] = "pmicntr",
	[ARMPMU_X_TRAP_DSU] = "dsu",
};

static unsigned int allowed;
static bool kernel_uses_brbe;
static void (*on_change)(void);	/* under kernel_param_lock() */

static bool is_word(const char *text, size_t length, const char *word)
{
	return length == strlen(word) && !strncasecmp(text, word, length);
}

/* The mask that the first @length characters of @text name, or -EINVAL. */
static int parse_word(const char *text, size_t length)
{
	if (!length || is_word(text, length, "none"))
		return 0;
	if (is_word(text, length, "all"))
		return GENMASK(ARMPMU_X_NR_TRAPS - 1, 0);
	for (int trap = 0; trap < ARMPMU_X_NR_TRAPS; trap++) {
		if (is_word(text, length, names[trap]))
			return BIT(trap);
	}
	pr_err("firmware_allows takes a list of brbe, pmsnevfr, pmsdsfr, pmicntr and dsu, or all, or none\n");
	return -EINVAL;
}

static int set_allowed(const char *text, const struct kernel_param *param)
{
	unsigned int traps = 0;

	while (*text) {
		size_t length = strcspn(text, SEPARATORS);
		int named = parse_word(text, length);

		if (named < 0)
			return named;
		traps |= named;
		text += length ?: 1;
	}
	WRITE_ONCE(allowed, traps);
	if (on_change)
		on_change();
	return 0;
}

static int get_allowed(char *buffer, const struct kernel_param *param)
{
	int length = 0;

	for (int trap = 0; trap < ARMPMU_X_NR_TRAPS; trap++) {
		if (allowed & BIT(trap))
			length += scnprintf(buffer + length, PAGE_SIZE - length, "%s%s",
					    length ? "," : "", names[trap]);
	}
	return length + scnprintf(buffer + length, PAGE_SIZE - length, length ? "\n" : "none\n");
}

static const struct kernel_param_ops allowed_ops = { .set = set_allowed, .get = get_allowed };
module_param_cb(firmware_allows, &allowed_ops, NULL, 0644);
MODULE_PARM_DESC(firmware_allows,
		 "What firmware does not trap: brbe, pmsnevfr, pmsdsfr, pmicntr, dsu or all; a wrong one crashes the machine");

bool armpmu_x_kernel_uses_brbe(void)
{
	return READ_ONCE(kernel_uses_brbe);
}

bool armpmu_x_firmware_allows(enum armpmu_x_trap trap)
{
	return (READ_ONCE(allowed) & BIT(trap)) ||
	       (trap == ARMPMU_X_TRAP_BRBE && armpmu_x_kernel_uses_brbe());
}

void armpmu_x_traps_listen(void (*listener)(void))
{
	kernel_param_lock(THIS_MODULE);
	on_change = listener;
	kernel_param_unlock(THIS_MODULE);
}

/* The kernel's driver accepts an event with branch stacks only if it has read BRBIDR0_EL1. */
static int try_branch_event(unsigned int cpu)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_HARDWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_HW_CPU_CYCLES,
		.sample_period = S32_MAX,
		.sample_type = PERF_SAMPLE_BRANCH_STACK,
		.branch_sample_type = PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_USER,
		.disabled = 1,
	};
	struct perf_event *event = perf_event_create_kernel_counter(&attr, cpu, NULL, NULL, NULL);

	return IS_ERR(event) ? PTR_ERR(event) : perf_event_release_kernel(event);
}

/*
 * Such an event switches on a static key, which takes cpus_read_lock(). So a CPU cannot
 * be tried as it comes online, and shares the verdict of those that were online at load.
 */
void armpmu_x_traps_init(void)
{
	bool accepted = false;
	unsigned int id;

	for_each_online_cpu(id) {
		if (!ARMPMU_X_GET(ID_AA64DFR0_EL1, BRBE, armpmu_x_cpu(id)->caps.dfr0))
			continue;
		if (!try_branch_event(id))
			accepted = true;
		else if (cpu_online(id))
			return;
	}
	WRITE_ONCE(kernel_uses_brbe, accepted);
}
