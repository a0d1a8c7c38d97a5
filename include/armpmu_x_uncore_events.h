/* SPDX-License-Identifier: GPL-2.0-only */
/* The events of the DSU and the DMC-620, with the names and the spelling of Linux's own drivers. */
#ifndef ARMPMU_X_UNCORE_EVENT_TABLES_H
#define ARMPMU_X_UNCORE_EVENT_TABLES_H

#define ARMPMU_X_DSU_EVENTS(EVENT) \
	EVENT(cycles, 0x11) \
	EVENT(bus_access, 0x19) \
	EVENT(memory_error, 0x1a) \
	EVENT(bus_cycles, 0x1d) \
	EVENT(l3d_cache_allocate, 0x29) \
	EVENT(l3d_cache_refill, 0x2a) \
	EVENT(l3d_cache, 0x2b) \
	EVENT(l3d_cache_wb, 0x2c)

#define ARMPMU_X_DMC_CLK_EVENTS(EVENT) \
	EVENT(cycle_count, 0x0) \
	EVENT(request, 0x1) \
	EVENT(upload_stall, 0x2)

#define ARMPMU_X_DMC_CLKDIV2_EVENTS(EVENT) \
	EVENT(cycle_count, 0x0) \
	EVENT(allocate, 0x1) \
	EVENT(queue_depth, 0x2) \
	EVENT(waiting_for_wr_data, 0x3) \
	EVENT(read_backlog, 0x4) \
	EVENT(waiting_for_mi, 0x5) \
	EVENT(hazard_resolution, 0x6) \
	EVENT(enqueue, 0x7) \
	EVENT(arbitrate, 0x8) \
	EVENT(lrank_turnaround_activate, 0x9) \
	EVENT(prank_turnaround_activate, 0xa) \
	EVENT(read_depth, 0xb) \
	EVENT(write_depth, 0xc) \
	EVENT(highigh_qos_depth, 0xd) \
	EVENT(high_qos_depth, 0xe) \
	EVENT(medium_qos_depth, 0xf) \
	EVENT(low_qos_depth, 0x10) \
	EVENT(activate, 0x11) \
	EVENT(rdwr, 0x12) \
	EVENT(refresh, 0x13) \
	EVENT(training_request, 0x14) \
	EVENT(t_mac_tracker, 0x15) \
	EVENT(bk_fsm_tracker, 0x16) \
	EVENT(bk_open_tracker, 0x17) \
	EVENT(ranks_in_pwr_down, 0x18) \
	EVENT(ranks_in_sref, 0x19)

#endif
