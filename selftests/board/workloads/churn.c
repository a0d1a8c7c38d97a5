// SPDX-License-Identifier: GPL-2.0-only
/* churn THREADS: start that many threads, one after the other. Each ends at once. */
#include <pthread.h>
#include <stdlib.h>

static void *nothing(void *argument)
{
	return argument;
}

int main(int argc, char **argv)
{
	unsigned long threads = argc > 1 ? strtoul(argv[1], NULL, 10) : 1000;
	pthread_t thread;

	while (threads--)
		if (pthread_create(&thread, NULL, nothing, NULL) || pthread_join(thread, NULL))
			return 1;
	return 0;
}
