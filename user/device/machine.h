/* SPDX-License-Identifier: GPL-2.0-only */
/* Netlink queries of the module: its version, the CPUs and the sessions, and its notices. */
#ifndef PMUX_DEVICE_MACHINE_H
#define PMUX_DEVICE_MACHINE_H

#include "arm/machine.h"

/* Fill @machine, which a failure leaves zeroed. Silent; -ENOENT if the module is not loaded. */
int pmux_machine_probe(struct pmux_machine *machine);
/* The same, but a failure is explained. */
int pmux_machine_read(struct pmux_machine *machine);

struct pmux_session_info {
	u32 id, pid, uid;
	u32 units;			/* ARMPMU_X_UNIT_* */
	u32 config_flags;		/* ARMPMU_X_CONFIG_* */
	u32 nr_events;
	bool started;
	char comm[16];
	struct pmux_cpus cpus;
};

/* A new array of the sessions of the whole system. Silent; -ENOENT, -EPERM or -EACCES. */
int pmux_sessions_list(struct pmux_session_info **sessions, size_t *count);

/* Fields that a kind of notice lacks are 0. */
struct pmux_notice {
	u32 kind;			/* enum armpmu_x_notice */
	u32 cpu;
	u64 time, value;
	struct pmux_session_info session;
};

struct pmux_notices;

/* Listen from now on. Silent; -ENOENT, or -EPERM without CAP_NET_ADMIN. */
int pmux_notices_open(struct pmux_notices **notices);
/* Readable when a notice waits. */
int pmux_notices_fd(const struct pmux_notices *notices);
/* Never blocks. 1 with a notice, 0 if none waits, -ENOBUFS once if some were dropped. */
int pmux_notices_next(struct pmux_notices *notices, struct pmux_notice *notice);
void pmux_notices_close(struct pmux_notices *notices);

#endif
