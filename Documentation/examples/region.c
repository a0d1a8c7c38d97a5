// SPDX-License-Identifier: GPL-2.0-only
/*
 * Measure one region of a program, through the control channel:
 *
 *	mkfifo ctl ack
 *	pmux stat -D -1 --control fifo:ctl,ack -- ./region ctl ack
 */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int control, acknowledgements;

/* The answer is "ack\n" and a NUL. When it comes, the command has been carried out. */
static void tell(const char *command)
{
	char answer[5];

	if (write(control, command, strlen(command)) < 0 ||
	    read(acknowledgements, answer, sizeof(answer)) != sizeof(answer)) {
		perror("the control channel");
		exit(EXIT_FAILURE);
	}
}

static void work(long turns)
{
	while (turns--)
		asm volatile("");
}

int main(int argc, char **argv)
{
	if (argc != 3) {
		fprintf(stderr, "usage: region CTL ACK\n");
		return EXIT_FAILURE;
	}
	control = open(argv[1], O_WRONLY);
	acknowledgements = open(argv[2], O_RDONLY);

	work(5000000);
	tell("enable\n");
	work(1000000);
	tell("disable\n");
	work(5000000);
	return EXIT_SUCCESS;
}
