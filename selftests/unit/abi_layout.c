// SPDX-License-Identifier: GPL-2.0-only
// also: arm64
/* What programs were compiled against. Add to these lists, but never change a number. */
#include <stddef.h>

#include "armpmu_x.h"

#include <kselftest_harness.h>

#define MEMBER_SIZE(type, member) sizeof(((struct armpmu_x_##type *)0)->member)
#define AT(type, member, offset, bytes) do {				\
	EXPECT_EQ(offset, offsetof(struct armpmu_x_##type, member));	\
	EXPECT_EQ(bytes, MEMBER_SIZE(type, member));			\
} while (0)
#define IS(name, value) EXPECT_EQ(value, ARMPMU_X_##name)

TEST(struct_refusal)
{
	AT(refusal, size, 0, 4);
	AT(refusal, reason, 4, 4);
	AT(refusal, cpu, 8, 4);
	AT(refusal, index, 12, 4);
	AT(refusal, unit, 16, 4);
	AT(refusal, reserved, 20, 4);
	AT(refusal, detail, 24, 8);
}

TEST(struct_clock)
{
	AT(clock, size, 0, 4);
	AT(clock, frequency, 4, 4);
	AT(clock, mult, 8, 4);
	AT(clock, shift, 12, 4);
	AT(clock, zero_virtual, 16, 8);
	AT(clock, zero_physical, 24, 8);
	AT(clock, now, 32, 8);
	AT(clock, monotonic, 40, 8);
	AT(clock, realtime, 48, 8);
}

TEST(struct_event)
{
	AT(event, number, 0, 2);
	AT(event, levels, 2, 2);
	AT(event, flags, 4, 4);
	AT(event, period, 8, 8);
	AT(event, id, 16, 8);
}

TEST(struct_spe_config)
{
	AT(spe_config, size, 0, 4);
	AT(spe_config, flags, 4, 4);
	AT(spe_config, levels, 8, 4);
	AT(spe_config, period, 12, 4);
	AT(spe_config, types, 16, 4);
	AT(spe_config, type_masks, 20, 4);
	AT(spe_config, min_latency, 24, 4);
	AT(spe_config, ring_bytes, 28, 4);
	AT(spe_config, event_filter, 32, 8);
	AT(spe_config, inv_event_filter, 40, 8);
	AT(spe_config, inv_source_filter, 48, 8);
}

TEST(struct_config)
{
	AT(config, size, 0, 4);
	AT(config, flags, 4, 4);
	AT(config, cpus, 8, 8);
	AT(config, events, 16, 8);
	AT(config, spe, 24, 8);
	AT(config, nr_cpus, 32, 4);
	AT(config, nr_events, 36, 4);
	AT(config, event_size, 40, 4);
	AT(config, ring_bytes, 44, 4);
	AT(config, branch_types, 48, 4);
	AT(config, branch_levels, 52, 4);
	AT(config, session_id, 56, 4);
	AT(config, reserved, 60, 4);
	AT(config, stack_bytes, 64, 4);
	AT(config, reserved2, 68, 4);
	AT(config, cgroups, 72, 8);
	AT(config, nr_cgroups, 80, 4);
	AT(config, uid, 84, 4);
	AT(config, windows, 88, 8);
}

TEST(struct_window_config)
{
	AT(window_config, size, 0, 4);
	AT(window_config, cycles, 4, 4);
	AT(window_config, id, 8, 8);
	AT(window_config, events, 16, 8);
	AT(window_config, nr_events, 24, 4);
	AT(window_config, return_event, 28, 2);
	AT(window_config, reserved, 30, 2);
}

TEST(struct_window)
{
	AT(window, size, 0, 4);
	AT(window, flags, 4, 2);
	AT(window, nr_counts, 6, 2);
	AT(window, cycles, 8, 4);
	AT(window, returns, 12, 4);
	AT(window, end_pc, 16, 8);
	AT(window, end_link, 24, 8);
	AT(window, counts[0].index, 32, 4);
	AT(window, counts[0].count, 36, 4);
}

TEST(struct_follow)
{
	AT(follow, size, 0, 4);
	AT(follow, flags, 4, 4);
	AT(follow, pid, 8, 4);
	AT(follow, reserved, 12, 4);
}

TEST(struct_count)
{
	AT(count, count, 0, 8);
	AT(count, time_enabled, 8, 8);
	AT(count, time_running, 16, 8);
	AT(count, flags, 24, 4);
	AT(count, reserved, 28, 4);
}

TEST(struct_read)
{
	AT(read, size, 0, 4);
	AT(read, nr_rows, 4, 4);
	AT(read, counts, 8, 8);
	AT(read, rows, 16, 8);
	AT(read, count_size, 24, 4);
	AT(read, row_size, 28, 4);
	AT(read, time, 32, 8);
	AT(read, missed_threads, 40, 8);
	AT(read, dropped_threads, 48, 8);
}

TEST(struct_thread)
{
	AT(thread, pid, 0, 4);
	AT(thread, tid, 4, 4);
	AT(thread, comm, 8, 16);
}

TEST(struct_status)
{
	AT(status, cpu, 0, 4);
	AT(status, flags, 4, 4);
	AT(status, units, 8, 4);
	AT(status, branch_records, 12, 4);
	AT(status, time_enabled, 16, 8);
	AT(status, samples, 24, 8);
	AT(status, lost_samples, 32, 8);
	AT(status, throttles, 40, 8);
	AT(status, lost_branch_stacks, 48, 8);
	AT(status, spe_bytes, 56, 8);
	AT(status, spe_gaps, 64, 8);
	AT(status, spe_gap_time, 72, 8);
	AT(status, spe_collisions, 80, 8);
	AT(status, spe_fault, 88, 8);
	AT(status, pmscr, 96, 8);
	AT(status, pmsirr, 104, 8);
	AT(status, pmsfcr, 112, 8);
	AT(status, pmsevfr, 120, 8);
	AT(status, pmsnevfr, 128, 8);
	AT(status, pmslatfr, 136, 8);
	AT(status, pmsdsfr, 144, 8);
	AT(status, pmblimitr, 152, 8);
	AT(status, brbcr, 160, 8);
	AT(status, brbfcr, 168, 8);
}

TEST(struct_chunk)
{
	AT(chunk, offset, 0, 8);
	AT(chunk, length, 8, 4);
	AT(chunk, flags, 12, 4);
	AT(chunk, time, 16, 8);
	AT(chunk, reserved, 24, 8);
}

TEST(struct_control)
{
	AT(control, sample_head, 0, 8);
	AT(control, chunk_head, 8, 8);
	AT(control, reserved_module, 16, 112);
	AT(control, sample_tail, 128, 8);
	AT(control, chunk_tail, 136, 8);
	AT(control, reserved_reader, 144, 112);
	AT(control, chunks, 256, 2048);
}

TEST(struct_cpu_arg)
{
	AT(cpu_arg, size, 0, 4);
	AT(cpu_arg, cpu, 4, 4);
	AT(cpu_arg, fd, 8, 4);
	AT(cpu_arg, reserved, 12, 4);
}

TEST(struct_symbol)
{
	AT(symbol, size, 0, 4);
	AT(symbol, reserved, 4, 4);
	AT(symbol, address, 8, 8);
	AT(symbol, start, 16, 8);
	AT(symbol, length, 24, 8);
	AT(symbol, name, 32, 512);
	AT(symbol, module, 544, 64);
}

TEST(struct_raw_op)
{
	AT(raw_op, type, 0, 2);
	AT(raw_op, target, 2, 2);
	AT(raw_op, flags, 4, 2);
	AT(raw_op, reason, 6, 2);
	AT(raw_op, mask, 8, 8);
	AT(raw_op, value, 16, 8);
	AT(raw_op, result, 24, 8);
}

TEST(struct_raw_batch)
{
	AT(raw_batch, size, 0, 4);
	AT(raw_batch, flags, 4, 4);
	AT(raw_batch, cpu, 8, 4);
	AT(raw_batch, nr_ops, 12, 4);
	AT(raw_batch, ops, 16, 8);
	AT(raw_batch, data, 24, 8);
	AT(raw_batch, op_size, 32, 4);
	AT(raw_batch, data_size, 36, 4);
	AT(raw_batch, buffer, 40, 8);
	AT(raw_batch, spin_data, 48, 8);
	AT(raw_batch, held_units, 56, 4);
	AT(raw_batch, spe_interrupts, 60, 4);
	AT(raw_batch, uncore_interrupts, 64, 4);
	AT(raw_batch, reserved, 68, 4);
}

TEST(struct_raw_restore)
{
	AT(raw_restore, size, 0, 4);
	AT(raw_restore, cpu, 4, 4);
	AT(raw_restore, nr_restored, 8, 4);
	AT(raw_restore, reserved, 12, 4);
}

TEST(enum_reason)
{
	IS(REASON_NONE, 0);
	IS(REASON_MALFORMED, 1);
	IS(REASON_ORDER, 2);
	IS(REASON_NO_PERFMON, 3);
	IS(REASON_NO_RAWIO, 4);
	IS(REASON_LOCKDOWN, 5);
	IS(REASON_SESSION_LIMIT, 6);
	IS(REASON_THREAD_LIMIT, 7);
	IS(REASON_RING_SIZE, 8);
	IS(REASON_MEMLOCK, 9);
	IS(REASON_MEMORY_CAP, 10);
	IS(REASON_BAD_CPU, 11);
	IS(REASON_ABSENT, 12);
	IS(REASON_FIRMWARE_OWNED, 13);
	IS(REASON_KPTI, 14);
	IS(REASON_NO_INTERRUPT, 15);
	IS(REASON_HELD_BY_DRIVER, 16);
	IS(REASON_HELD_BY_SESSION, 17);
	IS(REASON_EL2_TRAPS, 18);
	IS(REASON_FORMAT, 19);
	IS(REASON_HELD_BY_RAW, 20);
	IS(REASON_NO_EVENT, 21);
	IS(REASON_GROUP_TOO_BIG, 22);
	IS(REASON_SPE_DISCARD, 23);
	IS(REASON_SPE_TYPE_FILTER, 24);
	IS(REASON_SPE_EXTENDED_FILTER, 25);
	IS(REASON_SPE_EVENT_FILTER, 26);
	IS(REASON_SPE_INV_EVENT_FILTER, 27);
	IS(REASON_SPE_LATENCY_FILTER, 28);
	IS(REASON_SPE_SOURCE_FILTER, 29);
	IS(REASON_MAY_TRAP, 30);
	IS(REASON_UNKNOWN_DRIVER, 31);
	IS(REASON_RAW_UNLISTED, 32);
	IS(REASON_RAW_IMPDEF, 33);
	IS(REASON_RAW_NOT_PROMISED, 34);
	IS(REASON_RAW_NEEDS_EL2, 35);
	IS(REASON_RAW_MAY_TRAP, 36);
	IS(REASON_RAW_READ_ONLY, 37);
	IS(REASON_RAW_WRITE_ONLY, 38);
	IS(REASON_RAW_LIMIT, 39);
	IS(REASON_RAW_BUFFER_ENABLED, 40);
	IS(REASON_RAW_BUFFER_BOUNDS, 41);
	IS(REASON_RAW_BUFFER_MODE, 42);
	IS(REASON_RAW_BUFFER_IN_USE, 43);
	IS(REASON_RAW_READ_BACK, 44);
	IS(REASON_RAW_NOT_DESCRIBED, 45);
	IS(REASON_RAW_OTHER_DRIVER, 46);
	IS(REASON_RAW_OPEN_EVENTS, 47);
	IS(REASON_RAW_OTHER_CPU, 48);
	IS(REASON_RAW_NO_COUNTER, 49);
}

TEST(enum_raw_type)
{
	IS(RAW_READ, 1);
	IS(RAW_WRITE, 2);
	IS(RAW_ISB, 3);
	IS(RAW_DSB, 4);
	IS(RAW_PSB, 5);
	IS(RAW_BRB_IALL, 6);
	IS(RAW_SPIN, 7);
	IS(RAW_COLLECT, 8);
}

TEST(enum_raw_loop)
{
	IS(RAW_LOOP_PLAIN, 0);
	IS(RAW_LOOP_MEMORY, 1);
	IS(RAW_LOOP_BRANCHES, 2);
}

TEST(enum_command)
{
	IS(CMD_UNSPEC, 0);
	IS(CMD_GET_MODULE, 1);
	IS(CMD_GET_CPUS, 2);
	IS(CMD_GET_SESSIONS, 3);
	IS(CMD_NOTICE, 4);
}

TEST(enum_attribute)
{
	IS(ATTR_UNSPEC, 0);
	IS(ATTR_PAD, 1);
	IS(ATTR_VERSION, 2);
	IS(ATTR_PMU_MODE, 3);
	IS(ATTR_FEATURES, 4);
	IS(ATTR_CPU, 5);
	IS(ATTR_MIDR, 6);
	IS(ATTR_REVIDR, 7);
	IS(ATTR_DFR0, 8);
	IS(ATTR_DFR1, 9);
	IS(ATTR_PMCEID0, 10);
	IS(ATTR_PMCEID1, 11);
	IS(ATTR_PMMIR, 12);
	IS(ATTR_PMBIDR, 13);
	IS(ATTR_PMSIDR, 14);
	IS(ATTR_NR_COUNTERS, 15);
	IS(ATTR_PMU_BLOCK, 16);
	IS(ATTR_SPE_BLOCK, 17);
	IS(ATTR_BRBE_BLOCK, 18);
	IS(ATTR_SPE_DRIVER, 19);
	IS(ATTR_SESSION, 20);
	IS(ATTR_PID, 21);
	IS(ATTR_UID, 22);
	IS(ATTR_COMM, 23);
	IS(ATTR_CPUS, 24);
	IS(ATTR_UNITS, 25);
	IS(ATTR_CONFIG_FLAGS, 26);
	IS(ATTR_STARTED, 27);
	IS(ATTR_NR_EVENTS, 28);
	IS(ATTR_NOTICE, 29);
	IS(ATTR_TIME, 30);
	IS(ATTR_VALUE, 31);
}

TEST(enum_pmu_mode)
{
	IS(PMU_NONE, 0);
	IS(PMU_DIRECT, 1);
	IS(PMU_LEASED, 2);
}

TEST(enum_notice)
{
	IS(NOTICE_START, 0);
	IS(NOTICE_STOP, 1);
	IS(NOTICE_LOSS, 2);
	IS(NOTICE_SPE_GAP, 3);
	IS(NOTICE_THROTTLE, 4);
	IS(NOTICE_BUFFER_FAULT, 5);
	IS(NOTICE_CPU_ONLINE, 6);
	IS(NOTICE_CPU_OFFLINE, 7);
}

TEST(flags)
{
	IS(LEVEL_USER, 0x1);
	IS(LEVEL_KERNEL, 0x2);
	IS(UNIT_PMU, 0x1);
	IS(UNIT_SPE, 0x2);
	IS(UNIT_BRBE, 0x4);
	IS(UNIT_DSU, 0x8);
	IS(UNIT_DMC, 0x10);
	IS(EVENT_MEMBER, 0x1);
	IS(EVENT_FREQUENCY, 0x2);
	IS(EVENT_YIELDS, 0x4);
	IS(SPE_TIMESTAMPS, 0x1);
	IS(SPE_PHYSICAL_ADDRESS, 0x2);
	IS(SPE_PHYSICAL_TIME, 0x4);
	IS(SPE_JITTER, 0x8);
	IS(SPE_CONTEXT, 0x10);
	IS(SPE_DISCARD, 0x20);
	IS(SPE_TYPE_BRANCH, 0x1);
	IS(SPE_TYPE_LOAD, 0x2);
	IS(SPE_TYPE_STORE, 0x4);
	IS(SPE_TYPE_FLOAT, 0x8);
	IS(SPE_TYPE_SIMD, 0x10);
	IS(BRANCH_DIRECT, 0x1);
	IS(BRANCH_INDIRECT, 0x2);
	IS(BRANCH_RETURN, 0x4);
	IS(BRANCH_INDIRECT_CALL, 0x8);
	IS(BRANCH_DIRECT_CALL, 0x10);
	IS(BRANCH_CONDITIONAL, 0x20);
	IS(BRANCH_EXCEPTION, 0x40);
	IS(BRANCH_EXCEPTION_RETURN, 0x80);
	IS(CONFIG_TASKS, 0x1);
	IS(CONFIG_INHERIT, 0x2);
	IS(CONFIG_PER_THREAD, 0x4);
	IS(CONFIG_CALL_CHAINS, 0x8);
	IS(CONFIG_EXCLUSIVE, 0x10);
	IS(CONFIG_USER, 0x20);
	IS(CONFIG_PER_CGROUP, 0x40);
	IS(CONFIG_PAST_SETUID, 0x80);
	IS(STACK_REGS, 0x4001ffffffff);
	IS(MAX_STACK_BYTES, 65528);
	IS(MAX_WINDOW_CYCLES, 65535);
	IS(WINDOW_FROZEN, 0x1);
	IS(WINDOW_THAWED, 0x2);
	IS(FOLLOW_FROM_EXEC, 0x1);
	IS(FOLLOW_ONE_THREAD, 0x2);
	IS(COUNT_UNSUPPORTED, 0x1);
	IS(COUNT_DISTURBED, 0x2);
	IS(COUNT_THROTTLED, 0x4);
	IS(STATUS_OFFLINE, 0x1);
	IS(STATUS_SPE_POLLED, 0x2);
	IS(STATUS_INCOMPLETE, 0x4);
	IS(CHUNK_GAP, 0x1);
	IS(CHUNK_PARTIAL, 0x2);
	IS(CHUNK_COLLISION, 0x4);
	IS(CHUNK_FAULT, 0x8);
	IS(RAW_OP_OPTIONAL, 0x1);
	IS(RAW_OP_BUFFER, 0x2);
	IS(RAW_OP_PAUSE, 0x4);
	IS(RAW_FORCE, 0x1);
	IS(RAW_ACCEPT_TRAPS, 0x2);
	IS(RAW_HOLD, 0x4);
	IS(RAW_KEEP, 0x8);
	IS(RAW_VET_ONLY, 0x10);
	IS(FEATURE_KERNEL_AT_EL2, 0x1);
	IS(FEATURE_CONTEXT_ID, 0x2);
	IS(FEATURE_KPTI, 0x4);
	IS(FEATURE_SMT, 0x8);
}

TEST(calls)
{
	IS(GET_REFUSAL, 0xd900);
	IS(GET_CLOCK, 0xd901);
	IS(CONFIGURE, 0xd902);
	IS(FOLLOW, 0xd903);
	IS(START, 0xd904);
	IS(STOP, 0xd905);
	IS(READ_COUNTS, 0xd906);
	IS(READ_THREADS, 0xd907);
	IS(READ_STATUS, 0xd908);
	IS(READ_CGROUPS, 0xd90c);
	IS(SET_WAKEUP, 0xd909);
	IS(FLUSH, 0xd90a);
	IS(GET_SYMBOL, 0xd90b);
	IS(RAW_RUN, 0xd910);
	IS(RAW_RESTORE, 0xd911);
}

TEST(places)
{
	IS(AREA_CONTROL, 0);
	IS(AREA_SAMPLES, 1);
	IS(AREA_SPE, 2);
	IS(NR_CHUNKS, 64);
	IS(GENL_VERSION, 1);
	IS(MMAP_OFFSET(3, ARMPMU_X_AREA_SPE), 0x320000);
	IS(ENCODING(3, 3, 9, 12, 0), 0xdce0);
	IS(DMC_ENCODING(3, 0x30), 0x18c);
	IS(DSU_ENCODING(6, 2), 0x47b2);
	EXPECT_STREQ("/dev/armpmu_x", ARMPMU_X_DEVICE);
	EXPECT_STREQ("armpmu_x", ARMPMU_X_GENL_NAME);
	EXPECT_STREQ("notices", ARMPMU_X_GENL_NOTICES);
}

TEST_HARNESS_MAIN
