// SPDX-License-Identifier: GPL-2.0-only
/*
 * orders [PASSES]: add up a list of orders that lie scattered on the heap. Each pass needs three
 * members of an order, and they are in two cache lines.
 */
#include <stdio.h>
#include <stdlib.h>

#define ORDERS	(1 << 15)
#define REGIONS	4

struct order {
	struct order *next;
	char region;
	long id;
	char address[40];
	char paid;
	long price;
	char note[48];
};

static struct {
	long orders;
	long revenue;
} totals[REGIONS];

static struct order *scatter(void)
{
	struct order *all = aligned_alloc(64, ORDERS * sizeof(*all));
	unsigned int at = 0;

	if (!all)
		abort();
	/* These steps visit each order once. */
	for (long id = 0; id < ORDERS; id++) {
		unsigned int next = (at * 1021 + 7919) % ORDERS;

		all[at].next = next ? &all[next] : NULL;
		all[at].region = id % 16 ? 2 : 0;
		all[at].price = id;
		at = next;
	}
	return all;
}

static __attribute__((noinline)) void add_up(const struct order *order)
{
	for (; order; order = order->next)
		totals[(int)order->region].revenue += order->price;
}

int main(int argc, char **argv)
{
	struct order *first = scatter();

	for (long passes = argc > 1 ? strtol(argv[1], NULL, 10) : 40; passes > 0; passes--)
		add_up(first);
	free(first);
	return totals[1].revenue != 0;
}
