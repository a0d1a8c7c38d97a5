/* SPDX-License-Identifier: GPL-2.0-only */
/* The channel of --control, which speaks perf's protocol: a command a line, and "ack" for each. */
#ifndef PMUX_WORKLOAD_CONTROL_H
#define PMUX_WORKLOAD_CONTROL_H

#include "util/base.h"

enum pmux_control_command {
	PMUX_CONTROL_NONE,
	PMUX_CONTROL_ENABLE,
	PMUX_CONTROL_DISABLE,
	PMUX_CONTROL_SNAPSHOT,
	PMUX_CONTROL_STOP,
};

/* Starts zeroed, which is a channel that nobody uses. It stays open until pmux exits. */
struct pmux_control {
	bool is_open, owes_ack;
	int fd, ack_fd;			/* each -1 once it is of no more use */
	char text[4096];
	char *unread;			/* in @text, or NULL */
};

/* "fifo:CTL[,ACK]" or "fd:N[,M]". Explained. */
int pmux_control_open(struct pmux_control *control, const char *typed);

/* What to wait on, or -1. */
static inline int pmux_control_fd(const struct pmux_control *control)
{
	return control->is_open ? control->fd : -1;
}

/* When that is readable, and no command is left. */
void pmux_control_read(struct pmux_control *control);
/* Acknowledge the last command, which must be carried out by now. */
void pmux_control_ack(struct pmux_control *control);
/* The same, and then take the next of those that have been read. */
enum pmux_control_command pmux_control_next(struct pmux_control *control);

#endif
