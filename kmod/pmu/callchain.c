// SPDX-License-Identifier: GPL-2.0-only
/* Call chains, by frame pointer. */
#include <linux/perf_event.h>
#include <linux/stacktrace.h>
#include <linux/uaccess.h>

#include "core/compat.h"
#include "pmu/overflow.h"

/* The frames of the interrupt itself, from here up to the code that it stopped. */
#define MAX_HANDLER_FRAMES	32

static unsigned int walk_kernel(u64 *chain, const struct pt_regs *regs)
{
	unsigned int found = stack_trace_save((unsigned long *)chain,
					      MAX_HANDLER_FRAMES + ARMPMU_X_MAX_CHAIN, 0);

	for (unsigned int first = 0; first < found; first++) {
		if (chain[first] == regs->pc) {
			found = min_t(unsigned int, found - first, ARMPMU_X_MAX_CHAIN);
			memmove(chain, chain + first, found * sizeof(*chain));
			return found;
		}
	}
	chain[0] = regs->pc;
	return 1;
}

static unsigned int walk_user(u64 *chain, unsigned int room, const struct pt_regs *regs)
{
	u64 frame = compat_user_mode(regs) ? 0 : regs->regs[29];
	unsigned int found = 0;

	chain[found++] = regs->pc;
	pagefault_disable();
	while (found < room && frame && IS_ALIGNED(frame, sizeof(u64))) {
		const u64 __user *record = u64_to_user_ptr(frame);
		u64 outer, caller;

		if (get_user(outer, record) || get_user(caller, record + 1) || !caller)
			break;
		chain[found++] = armpmu_x_strip_pac(caller);
		/* The stack grows down, so this ends every loop. */
		if (outer <= frame)
			break;
		frame = outer;
	}
	pagefault_enable();
	return found;
}

u64 *armpmu_x_callchain_write(u64 *at, struct pt_regs *kernel, struct pt_regs *user)
{
	unsigned int room = ARMPMU_X_MAX_CHAIN;
	u64 *length = at++;

	if (kernel) {
		*at++ = PERF_CONTEXT_KERNEL;
		room -= walk_kernel(at, kernel);
		at += ARMPMU_X_MAX_CHAIN - room;
	}
	if (user && room) {
		*at++ = PERF_CONTEXT_USER;
		at += walk_user(at, room, user);
	}
	*length = at - length - 1;
	return at;
}
