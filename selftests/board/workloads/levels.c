// SPDX-License-Identifier: GPL-2.0-only
/*
 * levels TURNS: spend time in libc's random(), and in the kernel's read of /dev/zero. Turns differ
 * in length, so that no fixed period can fall in step with them and miss one of the two.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	long turns = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
	int zeroes = open("/dev/zero", O_RDONLY);
	char block[64];

	while (turns--) {
		for (long calls = random() % 128; calls; calls--)
			random();
		if (read(zeroes, block, sizeof(block)) != sizeof(block))
			return 1;
	}
	return 0;
}
