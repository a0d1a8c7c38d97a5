#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# usage: probe.sh HEADERS SOURCE_TREE
#
# Print a C header that says which form of each changing interface a kernel has. Its version
# cannot say, because vendors backport. HEADERS is headers.c as kbuild has preprocessed it, so it
# follows the kernel's configuration. It has no comments, but keeps the definitions of macros.

set -eu
export LC_ALL=C
headers=$1
asm=$2/arch/arm64/include/asm

# has REGEX: some line of the headers matches.
has()
{
	grep -qE "$1" "$headers"
}

# declares FUNCTION
declares()
{
	has "[ *]$1\(|^$1\("
}

# member STRUCT NAME
member()
{
	sed -n "/^struct $1 {/,/^}/p" "$headers" | grep -qw "$2"
}

# tracepoint NAME REGEX: the tracepoint's last arguments match, if the last one's name is left out.
tracepoint()
{
	has "check_trace_callback_type_$1\(void \(\*cb\)\([^)]*, $2 ?[a-z_]+\)"
}

# boot_code WORD: the code that sets up EL2 for a kernel at EL1 names this.
boot_code()
{
	grep -qs "$1" "$asm/el2_setup.h"
}

# probe NAME NEW OLD
#
# ARMPMU_X_HAS_NAME is 1 if the test NEW passes. It is 0 only if the test OLD then finds what older
# kernels have in its place, so a test that fails for some other reason stops the build.
probe()
{
	if eval "$2"; then
		echo "#define ARMPMU_X_HAS_$1 1"
	elif eval "$3"; then
		echo "#define ARMPMU_X_HAS_$1 0"
	else
		echo "armpmu_x does not know this kernel's form of $1: neither [$2] nor [$3]." >&2
		echo "It needs Linux 5.10 or later. For a newer one, extend $0." >&2
		exit 1
	fi
}

echo '/* SPDX-License-Identifier: GPL-2.0-only */'
echo '/* Written by probe.sh. */'

probe PERF_TIME_CTX 'member perf_time_ctx stamp' 'member perf_event_context timestamp'
probe PERF_PMU_CONTEXT 'member perf_cpu_pmu_context task_epc' \
	'member perf_cpu_context hrtimer_active'
probe BRANCH_USERS 'member pmu_hw_events branch_users' 'member pmu_hw_events used_mask'
probe EL2_SETUP_BRBE 'boot_code HDFGRTR_EL2_nBRBDATA' "test -r '$asm/virt.h'"
probe EL2_SETUP_PMSDSFR 'boot_code HDFGRTR2_EL2_nPMSDSFR' "test -r '$asm/virt.h'"

probe VM_FLAGS_SET 'declares vm_flags_set' 'has "^ unsigned long vm_flags;"'
probe EVENTFD_SIGNAL_ONE 'has " eventfd_signal\([^,]*\)"' 'has " eventfd_signal\([^,]*, __u64 "'
probe HRTIMER_SETUP 'declares hrtimer_setup' 'declares hrtimer_init'
probe THREAD_GET_SVE_VL 'declares thread_get_sve_vl' 'member thread_struct sve_vl'
probe EXEC_STATE 'member task_struct exec_state' 'declares get_dumpable'
probe TASK_STATE 'member task_struct __state' 'member task_struct state'
probe MCAST_CAPS 'has "^#define GENL_MCAST_CAP_NET_ADMIN "' 'member genl_multicast_group name'
probe MCAST_FLAGS 'member genl_multicast_group flags' 'member genl_multicast_group name'

probe IRQ_FORCE_AFFINITY 'has "^(extern )?int irq_force_affinity\("' 'declares __irq_set_affinity'
probe PERCPU_IRQ_AFFINITY 'declares platform_get_irq_affinity' \
	'declares irq_get_percpu_devid_partition'

probe SWITCH_STATE 'tracepoint sched_switch "unsigned int"' \
	'tracepoint sched_switch "struct task_struct \*"'
probe EXIT_GROUP_DEAD 'tracepoint sched_process_exit bool' \
	'tracepoint sched_process_exit "struct task_struct \*"'
probe FORK_FLAGS_U64 'tracepoint task_newtask u64' 'tracepoint task_newtask "unsigned long"'
