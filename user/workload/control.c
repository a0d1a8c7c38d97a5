// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/alloc.h"
#include "util/message.h"
#include "util/text.h"
#include "workload/control.h"

/* perf sends the NUL too, and its clients read five bytes. */
static const char ack[] = "ack\n";

/* With both ends open, a FIFO outlives each program that writes to it or reads from it. */
static int open_fifo(const char *path, int unwanted_access)
{
	struct stat status;
	int fd;

	if (stat(path, &status) || !S_ISFIFO(status.st_mode))
		return pmux_fail(EINVAL, "--control: '%s' is not a FIFO; make it with mkfifo", path);
	fd = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
	if (fd < 0)
		return pmux_fail(errno, "--control: cannot open '%s': %s", path, strerror(errno));
	return fd;
}

static int take_descriptor(const char *number, int unwanted_access)
{
	u64 fd;
	int flags = pmux_parse_u64(number, &fd) || fd > INT_MAX ? -1 : fcntl((int)fd, F_GETFL);

	if (flags < 0 || (flags & O_ACCMODE) == unwanted_access)
		return pmux_fail(EBADF, "--control: '%s' is not a descriptor that is open for %s",
				 number, unwanted_access == O_WRONLY ? "reading" : "writing");
	return (int)fd;
}

static bool is_same_file(int one, int other)
{
	struct stat a, b;

	return !fstat(one, &a) && !fstat(other, &b) && S_ISFIFO(a.st_mode) &&
	       a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

int pmux_control_open(struct pmux_control *control, const char *typed)
{
	char *copy = pmux_strdup(typed), *rest = copy;
	const char *kind = pmux_text_trim(strsep(&rest, ":"));
	typeof(open_fifo) *get = !strcasecmp(kind, "fifo") ? open_fifo :
				 !strcasecmp(kind, "fd") ? take_descriptor : NULL;
	int ret;

	control->ack_fd = -1;
	if (get && rest)
		ret = control->fd = get(pmux_text_trim(strsep(&rest, ",")), O_WRONLY);
	else
		ret = pmux_fail(EINVAL, "--control takes fifo:CTL,ACK or fd:N,M, not '%s'", typed);
	if (ret >= 0 && rest)
		ret = control->ack_fd = get(pmux_text_trim(rest), O_RDONLY);
	free(copy);
	if (control->ack_fd >= 0 && is_same_file(control->fd, control->ack_fd))
		return pmux_fail(EINVAL, "--control needs a second FIFO for its acknowledgements");
	control->is_open = ret >= 0;
	return MIN(ret, 0);
}

/* As in perf, a command also ends at a NUL, and where its writer stopped. */
void pmux_control_read(struct pmux_control *control)
{
	ssize_t size = read(control->fd, control->text, sizeof(control->text) - 1);

	if (size < 0 && (errno == EAGAIN || errno == EINTR))
		return;
	if (size <= 0) {
		pmux_note("the control channel is closed; the run goes on as it is");
		control->fd = -1;
		return;
	}
	for (ssize_t i = 0; i < size; i++)
		control->text[i] = (char)(control->text[i] ?: '\n');
	control->text[size] = '\0';
	control->unread = control->text;
}

void pmux_control_ack(struct pmux_control *control)
{
	struct pollfd room = { .fd = control->ack_fd, .events = POLLOUT };

	if (control->owes_ack && control->ack_fd >= 0 &&
	    (poll(&room, 1, 0) <= 0 || write(control->ack_fd, ack, sizeof(ack)) < 0)) {
		pmux_warn("nothing reads the control channel's acknowledgements, so no more are sent; commands still work");
		control->ack_fd = -1;
	}
	control->owes_ack = false;
}

static enum pmux_control_command parse(struct pmux_control *control, char *line)
{
	static const struct {
		const char *name;
		enum pmux_control_command command;
	} commands[] = {
		{ "enable", PMUX_CONTROL_ENABLE }, { "disable", PMUX_CONTROL_DISABLE },
		{ "snapshot", PMUX_CONTROL_SNAPSHOT }, { "stop", PMUX_CONTROL_STOP },
		{ "ping", PMUX_CONTROL_NONE }, { "evlist", PMUX_CONTROL_NONE },
	};
	const char *name = pmux_text_next_word(&line);

	for (size_t i = 0; name && i < ARRAY_SIZE(commands); i++) {
		const char *event;

		if (strcasecmp(name, commands[i].name) != 0)
			continue;
		control->owes_ack = true;
		event = pmux_text_next_word(&line);
		if (event && commands[i].command)
			pmux_warn("'%s %s' on the control channel applies to all events: they start and stop together",
				  name, event);
		return commands[i].command;
	}
	if (name)
		pmux_warn("'%s' is not a command of the control channel; use enable, disable, snapshot, stop or ping",
			  name);
	return PMUX_CONTROL_NONE;
}

enum pmux_control_command pmux_control_next(struct pmux_control *control)
{
	enum pmux_control_command command = PMUX_CONTROL_NONE;

	while (!command) {
		pmux_control_ack(control);
		if (!control->unread)
			break;
		command = parse(control, strsep(&control->unread, PMUX_LINE_ENDS));
	}
	return command;
}
