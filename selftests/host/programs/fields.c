// SPDX-License-Identifier: GPL-2.0-only
/* Ways that C reaches its data. Many are meant to tempt an analysis into a wrong name. */
#include "facts.h"

struct point { int x, y; };
struct node { long key; struct node *left, *right; struct point at; struct shop *shop; };
struct shop { char open; struct owner *owner; long sales[8]; struct point corners[4]; };
struct owner { long id; double wealth; };
struct tables { long count; int first[8], second[8]; short grid[8][8]; };
struct link { struct link *next, *previous; };
struct item { long weight, price; struct link link; long colour; };
struct three { long a, b, c; };
struct other { double p, q, r; };
struct packet { int length; char kind; long words[]; };
struct header { long size, check; };
struct flags { unsigned char low : 3, high : 5; int whole; };
struct tagged { long tag; union { long number; struct owner *owner; } as; };
struct __attribute__((packed)) wire { char type; long stamp; };
struct counts { long hits; char gap[8]; long misses; };
typedef struct { long used, spare; } gauge;

struct three pool[8];
long histogram[8];
static _Alignas(16) char arena[256];

static void state_layouts(void)
{
	SIZE(struct point);
	MEMBER(struct point, x, "int");
	MEMBER(struct point, y, "int");
	SIZE(struct node);
	MEMBER(struct node, key, "long");
	MEMBER(struct node, left, "struct node *");
	MEMBER(struct node, right, "struct node *");
	MEMBER(struct node, at, "struct point");
	MEMBER(struct node, shop, "struct shop *");
	SIZE(struct shop);
	MEMBER(struct shop, open, "char");
	MEMBER(struct shop, owner, "struct owner *");
	MEMBER(struct shop, sales, "long[]");
	MEMBER(struct shop, corners, "struct point[]");
	SIZE(struct owner);
	MEMBER(struct owner, id, "long");
	MEMBER(struct owner, wealth, "double");
	SIZE(struct tables);
	MEMBER(struct tables, count, "long");
	MEMBER(struct tables, first, "int[]");
	MEMBER(struct tables, second, "int[]");
	MEMBER(struct tables, grid, "short[]");
	SIZE(struct link);
	MEMBER(struct link, next, "struct link *");
	MEMBER(struct link, previous, "struct link *");
	SIZE(struct item);
	MEMBER(struct item, weight, "long");
	MEMBER(struct item, price, "long");
	MEMBER(struct item, link, "struct link");
	MEMBER(struct item, colour, "long");
	SIZE(struct three);
	MEMBER(struct three, a, "long");
	MEMBER(struct three, b, "long");
	MEMBER(struct three, c, "long");
	SIZE(struct other);
	MEMBER(struct other, p, "double");
	MEMBER(struct other, q, "double");
	MEMBER(struct other, r, "double");
	fact("size|struct packet|1024\n");
	MEMBER(struct packet, length, "int");
	MEMBER(struct packet, kind, "char");
	MEMBER(struct packet, words, "long[]");
	SIZE(struct header);
	MEMBER(struct header, size, "long");
	MEMBER(struct header, check, "long");
	SIZE(struct flags);
	MEMBER_AT(struct flags, "low", 0, "unsigned char");
	MEMBER_AT(struct flags, "high", 0, "unsigned char");
	MEMBER(struct flags, whole, "int");
	SIZE(struct tagged);
	MEMBER(struct tagged, tag, "long");
	MEMBER(struct tagged, as, "union");
	SIZE(struct wire);
	MEMBER(struct wire, type, "char");
	MEMBER(struct wire, stamp, "long");
	SIZE(struct counts);
	MEMBER(struct counts, hits, "long");
	MEMBER(struct counts, misses, "long");
	SIZE(gauge);
	MEMBER(gauge, used, "long");
	MEMBER(gauge, spare, "long");
}

APART long chain(struct node *node)
{
	return node->shop->owner->id + node->left->at.y;
}

APART struct node *search(struct node *node, long key)
{
	while (node && node->key != key)
		node = key < node->key ? node->left : node->right;
	return node;
}

APART long by_index(struct three *all, long i, int j)
{
	return all[i].b + all[j - 1].c;
}

APART void two_arrays(struct three *from, struct other *to)
{
	for (int i = 0; i < turns; i++)
		to[i].q = from[i].c;
}

APART void two_scalars(const int *from, float *to, long count)
{
	for (long i = 0; i < count; i++)
		to[i] = from[i];
}

APART long inner_arrays(struct shop *shop, long i)
{
	return shop->sales[i] + shop->corners[i].y;
}

APART long before_start(struct tables *tables, long i, long digit)
{
	return tables->second[i - 1] + tables->second[digit - 4] + tables->first[i + 2];
}

APART long neighbours(struct tables *tables)
{
	long sum = 0;

	for (long i = 0; i < turns; i++) {
		if (i)
			sum += tables->second[i - 1];
		sum += tables->first[i] + tables->grid[i][turns - 1 - i];
		USE(*tables);
	}
	return sum;
}

APART long either_array(struct tables *tables, int which, long i)
{
	return which ? tables->first[i] : tables->second[i];
}

APART long either_type(struct three *three, struct item *item, int which)
{
	return which ? three->b : item->price;
}

APART long by_offset(struct tables *tables, long offset)
{
	return *(int *)((char *)tables + offset);
}

#define item_of(pointer) ((struct item *)((char *)(pointer) - offsetof(struct item, link)))

APART long containers(struct link *head)
{
	long sum = 0;

	for (struct link *link = head->next; link != head; link = link->next) {
		struct item *item = item_of(link);

		sum += item->weight ^ item->colour;
	}
	return sum;
}

APART long container_unnamed(struct link *link)
{
	return item_of(link)->price + item_of(link)->colour;
}

APART long after_header(struct header *header)
{
	return header->size + ((struct other *)(header + 1))->q;
}

APART long flexible(struct packet *packet)
{
	long sum = packet->words[3];

	for (int i = 0; i < packet->length; i++)
		sum ^= packet->words[i] * sum;
	return sum;
}

APART long small_things(struct flags *flags, struct tagged *tagged, struct wire *wire, gauge *meter)
{
	flags->high++;
	return tagged->as.owner->wealth + wire->stamp + meter->spare;
}

APART long untyped(void *argument, char *bytes)
{
	struct owner *owner = argument;

	return owner->id + ((struct three *)bytes)->c;
}

APART long in_arena(struct owner *owner)
{
	return owner->wealth;
}

APART struct shop *shop_of(struct node *node)
{
	return node->shop;
}

APART long returned(struct node *node, struct shop *(*find)(struct node *))
{
	return shop_of(node)->open + find(node)->sales[2];
}

/* Each case reads another type through one register, and some fall into the next. */
APART long interpret(const unsigned char *code, struct node *node, struct item *item, gauge *meter)
{
	long sum = 0, *last = &item->price;

	for (;; sum += *last) {
		switch (*code++) {
		case 0:
			last = &node->key;
			/* fall through */
		case 1:
			sum += *last * 3;
			break;
		case 2:
			last = &meter->spare;
			break;
		case 3:
			sum ^= node->shop->owner->id;
			break;
		case 4:
			last = &item->colour;
			sum *= 5;
			break;
		case 5:
			sum -= item->weight;
			break;
		case 6:
			sum /= meter->used | 1;
			break;
		case 7:
			sum <<= node->at.x & 3;
			break;
		case 8:
			sum |= node->at.y;
			break;
		case 9:
			sum &= item->link.next != NULL;
			break;
		case 10:
			sum %= node->shop->sales[1] | 1;
			break;
		default:
			return sum;
		}
	}
}

APART long on_stack(long i)
{
	struct three local;
	int squares[8], cubes[8];
	long sum;

	VARIABLE(struct three, local);
	VARIABLE(int, squares);
	VARIABLE(int, cubes);
	for (int n = 0; n < turns; n++) {
		squares[n] = n * n;
		cubes[n] = n * n * n;
	}
	local.b = i;
	USE(local);
	USE(squares);
	USE(cubes);
	sum = local.b + squares[i] + cubes[i - 1] + squares[i - 1];
	GONE(local);
	GONE(squares);
	GONE(cubes);
	return sum;
}

APART void shared_slot(long i)
{
	{
		struct three early;

		VARIABLE(struct three, early);
		early.c = i;
		GONE(early);
	}
	struct other late;

	VARIABLE(struct other, late);
	late.r = i;
	GONE(late);
}

/* More pointers live across the call than there are registers to keep them in. */
APART long spills(struct node *n)
{
	struct node *a = n[0].left, *b = n[1].left, *c = n[2].left, *d = n[3].left, *e = n[4].left;
	struct node *f = n[0].right, *g = n[1].right, *h = n[2].right, *i = n[3].right;
	struct shop *j = n[0].shop, *k = n[1].shop, *l = n[2].shop, *m = n[3].shop, *o = n[4].shop;

	fact("\n");
	return a->key + b->key + c->key + d->key + e->key + f->at.x + g->at.x + h->at.x + i->at.x +
	       j->open + k->open + l->open + m->open + o->open;
}

APART void globals(long i)
{
	pool[i].b += histogram[i + 1]++;
}

APART void atomics(struct counts *counts, struct flags *flags)
{
	__atomic_fetch_add(&counts->hits, 1, __ATOMIC_RELAXED);
	__atomic_fetch_add(&counts->misses, 1, __ATOMIC_RELAXED);
	__atomic_fetch_or(&flags->whole, 1, __ATOMIC_RELAXED);
}

APART void copy(struct item *to, const struct item *from)
{
	to->weight = from->weight;
	to->price = from->price;
}

static void lists(struct item *items)
{
	struct link *head = NEW(struct link, 1);

	head->next = &items[0].link;
	items[0].link.next = &items[1].link;
	items[1].link.next = head;
	sink += containers(head) + container_unnamed(head->next);
}

static void odd_shapes(struct owner *owner)
{
	struct header *header = calloc(1, sizeof(*header) + sizeof(struct other));
	struct packet *packet = calloc(1, 1024);
	struct tagged *tagged = NEW(struct tagged, 1);

	OBJECT(struct header, header, sizeof(*header), "");
	OBJECT(struct other, header + 1, sizeof(struct other), "");
	OBJECT(struct packet, packet, 1024, "");
	OBJECT(struct owner, arena + 32, sizeof(struct owner), "");
	packet->length = turns;
	tagged->as.owner = owner;
	sink += after_header(header) + flexible(packet) + in_arena((struct owner *)(arena + 32));
	sink += small_things(NEW(struct flags, 1), tagged, NEW(struct wire, 2) + 1, NEW(gauge, 1));
}

int main(void)
{
	static const unsigned char code[] = { 2, 1, 0, 3, 4, 1, 5, 6, 7, 8, 9, 10, 11 };
	struct tables *tables = (state_layouts(), NEW(struct tables, 1));
	struct three *threes = NEW(struct three, 8);
	struct node *nodes = NEW(struct node, 8);
	struct shop *shop = NEW(struct shop, 1);
	struct item *items = NEW(struct item, 2);
	long one = turns / 8;

	VARIABLE(struct three, pool);
	VARIABLE(long, histogram);
	shop->owner = NEW(struct owner, 1);
	for (int i = 0; i < turns; i++)
		nodes[i] = (struct node){ i % 2 ? i : 9 - i, &nodes[(i + 1) % 8], &nodes[(i + 1) % 8],
					  .shop = shop };
	sink += chain(nodes) + search(nodes, 7 * one)->key + by_index(threes, 3 * one, 5 * one);
	two_arrays(threes, NEW(struct other, 8));
	two_scalars(NEW(int, 40), NEW(float, 40), 37 * one);
	sink += inner_arrays(shop, 2 * one) + before_start(tables, 3 * one, 6 * one) + neighbours(tables);
	for (int which = 0; which <= one; which++) {
		sink += either_array(tables, which, 3 * one) + either_type(threes, items, which);
		sink += by_offset(tables, offsetof(struct tables, first) + 40 * which);
	}
	lists(items);
	odd_shapes(shop->owner);
	sink += untyped(shop->owner, (char *)threes) + returned(nodes, shop_of);
	sink += interpret(code, nodes, items, NEW(gauge, 1)) + on_stack(2 * one) + spills(nodes);
	shared_slot(one);
	globals(5 * one);
	atomics(NEW(struct counts, 1), NEW(struct flags, 1));
	copy(items, items + 1);
	return 0;
}
