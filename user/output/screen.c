// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include "output/screen.h"

/* The alternate screen, with no cursor, and with long lines cut and not wrapped. */
#define ENTER		"\033[?1049h\033[?25l\033[?7l"
#define LEAVE		"\033[?7h\033[?25h\033[?1049l"
#define CLEAR		"\033[H\033[J"
#define USUAL_LINES	24

static volatile sig_atomic_t entered, has_modes;
static struct termios modes;

bool pmux_screen_is_usable(void)
{
	return isatty(STDOUT_FILENO) && strcmp(getenv("TERM") ?: "dumb", "dumb") != 0;
}

bool pmux_screen_has_keys(void)
{
	return pmux_screen_is_usable() && tcgetpgrp(STDIN_FILENO) == getpgrp();
}

void pmux_screen_leave(void)
{
	if (!entered)
		return;
	entered = false;
	if (has_modes)
		tcsetattr(STDIN_FILENO, TCSANOW, &modes);
	if (write(STDOUT_FILENO, LEAVE, strlen(LEAVE)) < 0)
		return;
}

/* The handler has been reset, so the signal then does what it would have done. */
static void leave_on_signal(int number)
{
	int error = errno;

	pmux_screen_leave();
	raise(number);
	errno = error;
}

static void catch_signals(void)
{
	static const int harmless[] = { SIGCHLD, SIGCONT, SIGURG, SIGWINCH };
	struct sigaction ours = { .sa_handler = leave_on_signal, .sa_flags = SA_RESETHAND | SA_RESTART };

	for (int number = 1; number < NSIG; number++) {
		struct sigaction old;
		bool wanted = !sigaction(number, NULL, &old) && old.sa_handler == SIG_DFL;

		for (size_t i = 0; i < ARRAY_SIZE(harmless); i++)
			wanted &= number != harmless[i];
		if (wanted)
			sigaction(number, &ours, NULL);
	}
}

static void enter(void)
{
	static bool left_at_exit;
	struct termios keys;

	left_at_exit = left_at_exit || !atexit(pmux_screen_leave);
	has_modes = pmux_screen_has_keys() && !tcgetattr(STDIN_FILENO, &modes);
	entered = true;
	catch_signals();
	keys = modes;
	keys.c_lflag &= ~(ICANON | ECHO);
	keys.c_cc[VMIN] = 1;
	keys.c_cc[VTIME] = 0;
	if (has_modes)
		tcsetattr(STDIN_FILENO, TCSANOW, &keys);
	fputs(ENTER, stdout);
}

unsigned int pmux_screen_clear(void)
{
	struct winsize size = {};

	if (!entered)
		enter();
	fputs(CLEAR, stdout);
	ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
	return size.ws_row ?: USUAL_LINES;
}

char pmux_screen_key(void)
{
	struct pollfd input = { .fd = STDIN_FILENO, .events = POLLIN };
	char key;

	if (!pmux_screen_has_keys() || poll(&input, 1, 0) <= 0 || read(STDIN_FILENO, &key, 1) != 1)
		return 0;
	return key;
}
