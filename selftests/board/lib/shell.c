// SPDX-License-Identifier: GPL-2.0-only
#include <err.h>
#include <libgen.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "board.h"
#include "util/alloc.h"
#include "util/file.h"

#define FORMAT_LINE(format) ({				\
	va_list __args;					\
	char *__line;					\
							\
	va_start(__args, format);			\
	__line = pmux_vformat(format, __args);		\
	va_end(__args);					\
	__line;						\
})

/* A test leaves by _exit() or a signal, so another process waits for that, and cleans up. */
static void remove_at_exit(const char *directory)
{
	char *line = pmux_format("trap '' INT TERM; read -r _; rm -rf '%s'", directory);

	/* NOLINTNEXTLINE(cert-env33-c) */
	if (!popen(line, "we"))
		err(EXIT_FAILURE, "popen");
	free(line);
}

static void enter_scratch_directory(void)
{
	static bool entered;
	char *self, *path, *directory;

	if (entered)
		return;
	entered = true;
	self = realpath("/proc/self/exe", NULL);
	path = pmux_format("%s/workloads:%s", dirname(self), getenv("PATH") ?: "/usr/bin:/bin");
	setenv("PATH", path, 1);
	directory = pmux_format("%s/pmux-test-XXXXXX", getenv("TMPDIR") ?: "/tmp");
	if (!mkdtemp(directory) || chdir(directory))
		err(EXIT_FAILURE, "%s", directory);
	/* pmux and perf keep copies of programs in ~/.debug, under sudo in the caller's. */
	setenv("HOME", directory, 1);
	unsetenv("SUDO_UID");
	unsetenv("DEBUGINFOD_URLS");
	remove_at_exit(directory);
	free(directory);
	free(path);
	free(self);
}

static pid_t start(const char *line, int out, int errors)
{
	pid_t pid;

	enter_scratch_directory();
	pid = fork();
	if (pid < 0)
		err(EXIT_FAILURE, "fork");
	if (pid)
		return pid;
	dup2(out, STDOUT_FILENO);
	dup2(errors, STDERR_FILENO);
	execl("/bin/sh", "sh", "-c", line, NULL);
	_exit(127);
}

int board_reap(pid_t pid, int signal)
{
	int status;

	if (signal)
		kill(pid, signal);
	if (waitpid(pid, &status, 0) != pid)
		return -1;
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static char *read_and_close(int fd)
{
	char *path = pmux_format("/proc/self/fd/%d", fd);
	char *text = pmux_file_read(path, NULL);

	if (!text)
		err(EXIT_FAILURE, "%s", path);
	free(path);
	close(fd);
	return text;
}

static struct board_result run(const char *line)
{
	int out = memfd_create("out", MFD_CLOEXEC), errors = memfd_create("err", MFD_CLOEXEC);
	int status = board_reap(start(line, out, errors), 0);

	return (struct board_result){ status, read_and_close(out), read_and_close(errors) };
}

struct board_result board_run(const char *format, ...)
{
	char *line = FORMAT_LINE(format);
	struct board_result result = run(line);

	free(line);
	return result;
}

char *board_output(const char *format, ...)
{
	char *line = FORMAT_LINE(format);
	struct board_result result = run(line);

	if (result.status) {
		fprintf(stderr, "# '%s' gave status %d\n", line, result.status);
		for (char *rest = result.err; rest && *rest;)
			fprintf(stderr, "#   %s\n", strsep(&rest, "\n"));
		free(result.out);
		result.out = NULL;
	}
	free(result.err);
	free(line);
	return result.out;
}

pid_t board_spawn(const char *format, ...)
{
	char *line = FORMAT_LINE(format);
	pid_t pid = start(line, STDERR_FILENO, STDERR_FILENO);

	free(line);
	return pid;
}
