// SPDX-License-Identifier: GPL-2.0-only
// Ways that C++ reaches its data.
#include <atomic>
#include <map>
#include <memory>
#include <vector>

#include "facts.h"

namespace geo {
struct Shape {
	virtual long area() const = 0;
	long id;
};

struct Named {
	long label;
	char initial;
};

struct Box final : Shape, Named {
	APART long area() const override { return width * height + initial; }
	char mark;
	long width, height;
};

template <class T> struct Pair {
	T low, high;
};
}

struct Empty {};

struct Particle : Empty {
	double mass;
	geo::Pair<int> span;
	long age;
	long older() const { return age + 1; }
};

struct Root {
	long depth;
};

struct Branch : virtual Root {
	long leaves;
};

struct Stats {
	long limit;
	std::atomic<long> served;
};

struct World {
	long tick;
	std::vector<Particle> particles;
	std::unique_ptr<Stats> stats;
};

using geo::Box;
using Entry = std::pair<const long, Particle>;

static void state_layouts(Box *box, Branch *branch)
{
	SIZE(geo::Shape), MEMBER_AT(geo::Shape, "_vptr", 0, "vtable"), MEMBER(geo::Shape, id, "long");
	SIZE(geo::Named), MEMBER(geo::Named, label, "long"), MEMBER(geo::Named, initial, "char");
	SIZE(geo::Box), MEMBER_AT(geo::Box, "", 0, "geo::Shape");
	MEMBER_AT(geo::Box, "", (char *)static_cast<geo::Named *>(box) - (char *)box, "geo::Named");
	MEMBER(geo::Box, mark, "char"), MEMBER(geo::Box, width, "long"), MEMBER(geo::Box, height, "long");
	SIZE(geo::Pair<int>), MEMBER(geo::Pair<int>, low, "int"), MEMBER(geo::Pair<int>, high, "int");
	SIZE(Particle), MEMBER(Particle, mass, "double"), MEMBER(Particle, span, "geo::Pair<int>");
	MEMBER(Particle, age, "long");
	SIZE(Entry), MEMBER(Entry, first, "long"), MEMBER(Entry, second, "Particle");
	SIZE(Root), MEMBER(Root, depth, "long");
	SIZE(Branch), MEMBER_AT(Branch, "_vptr", 0, "vtable"), MEMBER_AT(Branch, "leaves", 8, "long");
	MEMBER_AT(Branch, "", (char *)static_cast<Root *>(branch) - (char *)branch, "Root");
	SIZE(Stats), MEMBER(Stats, limit, "long"), MEMBER(Stats, served, "library");
	SIZE(World), MEMBER(World, tick, "long"), MEMBER(World, particles, "library");
	MEMBER(World, stats, "library");
}

extern "C" {
APART long virtual_call(const geo::Shape &shape)
{
	return shape.area() + shape.id;
}

APART long second_base(geo::Named *named)
{
	return named->label + static_cast<Box *>(named)->width + static_cast<Box *>(named)->mark;
}

APART long virtual_base(Branch *branch)
{
	return branch->leaves + branch->depth;
}

APART long over_vector(World &world)
{
	long sum = 0;

	for (const Particle &particle : world.particles)
		sum += particle.older() * particle.span.high;
	return sum;
}

APART double into_vector(World *world, size_t i)
{
	return world->particles[i].mass;
}

APART long through_owner(World &world)
{
	return world.stats->limit + world.stats->served.fetch_add(1, std::memory_order_relaxed);
}

APART long over_map(const std::map<long, Particle> &map)
{
	long sum = 0;

	for (const auto &[key, particle] : map)
		sum += key * particle.age;
	return sum + map.find(2)->second.span.low;
}

APART long by_value(Particle particle)
{
	long age;

	VARIABLE(Particle, particle);
	age = particle.age;
	GONE(particle);
	return age;
}

APART long with_lambda(World &world)
{
	auto tick = [&world](long step) { return world.tick += step; };

	return tick(2) + tick(turns);
}

APART long caught(Box *box, Particle *particle)
{
	try {
		if (turns)
			throw 1;
	} catch (int) {
		return particle->age + box->height;
	}
	return box->width;
}
}

int main()
{
	auto *branch = new Branch();
	auto *world = new World();
	auto *box = new Box();
	std::map<long, Particle> map;

	state_layouts(box, branch);
	world->particles.resize(turns);
	world->stats = std::make_unique<Stats>();
	for (long key = 0; key < turns / 2; key++)
		OBJECT(Entry, &*map.try_emplace(key).first, sizeof(Entry), "");
	OBJECT(geo::Box, box, sizeof(*box), ""), OBJECT(Branch, branch, sizeof(*branch), "");
	OBJECT(World, world, sizeof(*world), ""), OBJECT(Stats, world->stats.get(), sizeof(Stats), "");
	OBJECT(Particle, world->particles.data(), turns * sizeof(Particle), "");
	sink += virtual_call(*box) + second_base(box) + virtual_base(branch) + over_vector(*world);
	sink += into_vector(world, turns / 2) + through_owner(*world) + over_map(map);
	sink += by_value(world->particles[1]) + with_lambda(*world) + caught(box, &map[0]);
	exit(0);
}
