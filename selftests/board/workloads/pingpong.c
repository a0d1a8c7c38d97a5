// SPDX-License-Identifier: GPL-2.0-only
/* pingpong ROUNDS: two processes pass a byte to and fro. On one CPU, a round is two switches. */
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	unsigned long rounds = argc > 1 ? strtoul(argv[1], NULL, 10) : 10000;
	int there[2], back[2];
	char byte = 0;
	pid_t child;

	if (pipe(there) || pipe(back))
		return 1;
	child = fork();
	if (child < 0)
		return 1;
	/* So that each ends when the other is killed. */
	close(child ? back[1] : there[1]);
	while (rounds--) {
		if (child && (write(there[1], &byte, 1) != 1 || read(back[0], &byte, 1) != 1))
			return 1;
		if (!child && (read(there[0], &byte, 1) != 1 || write(back[1], &byte, 1) != 1))
			return 1;
	}
	return child && wait(NULL) != child;
}
