// SPDX-License-Identifier: GPL-2.0-only
/*
 * Eight counters run on the controller's clock divided by two, and two on the clock itself. There
 * is no enable bit for all of them, and none for the interrupt. Every access has 32 bits.
 */
#include <linux/bitfield.h>
#include <linux/io.h>

#include "armpmu_x_uncore_events.h"
#include "uncore/dmc620.h"
#include "uncore/events.h"

#define NR_COUNTERS		ARMPMU_X_DMC_COUNTERS
#define CLKDIV2_COUNTERS	GENMASK(ARMPMU_X_DMC_CLKDIV2_COUNTERS - 1, 0)
#define CLK_COUNTERS		GENMASK(NR_COUNTERS - 1, ARMPMU_X_DMC_CLKDIV2_COUNTERS)

#define ADDRESS(unit, encoding)	((unit)->base + ARMPMU_X_DMC_OFFSET(encoding))
#define FLAGS(unit, clock)	ADDRESS(unit, ARMPMU_X_DMC0_OVERFLOW_##clock)
#define COUNTER(unit, n, name)	ADDRESS(unit, ARMPMU_X_DMC_OF_COUNTER(ARMPMU_X_DMC0_##name##0, n))

#define ENABLE			ARMPMU_X_BITS(DMC_CONTROL, ENABLE)

/* An event's attr: the mask is config, the match is config1, and these are in config2. */
#define FILTER_BITS		GENMASK_ULL(44, 0)
#define TERM_INVERT		BIT_ULL(0)
#define TERM_INCR		GENMASK_ULL(2, 1)
#define TERM_EVENT		GENMASK_ULL(7, 3) /* the format has a bit more than the register */
#define TERM_CLKDIV2		BIT_ULL(9)

static struct attribute *format_attrs[] = {
	ARMPMU_X_UNCORE_ATTR(mask, 0, "config:0-44"),
	ARMPMU_X_UNCORE_ATTR(match, 0, "config1:0-44"),
	ARMPMU_X_UNCORE_ATTR(invert, 0, "config2:0"),
	ARMPMU_X_UNCORE_ATTR(incr, 0, "config2:1-2"),
	ARMPMU_X_UNCORE_ATTR(event, 0, "config2:3-8"),
	ARMPMU_X_UNCORE_ATTR(clkdiv2, 0, "config2:9"),
	NULL,
};

#define CLK(name, number) \
	ARMPMU_X_UNCORE_ATTR(clk_##name, number, "event=" #number ",clkdiv2=0x0"),
#define CLKDIV2(name, number) \
	ARMPMU_X_UNCORE_ATTR(clkdiv2_##name, number, "event=" #number ",clkdiv2=0x1"),

static struct attribute *event_attrs[] = {
	ARMPMU_X_DMC_CLK_EVENTS(CLK)
	ARMPMU_X_DMC_CLKDIV2_EVENTS(CLKDIV2)
	NULL,
};

static const struct attribute_group events_group = { .name = "events", .attrs = event_attrs };
static const struct attribute_group format_group = { .name = "format", .attrs = format_attrs };

static const struct attribute_group *attr_groups[] = {
	&events_group, &format_group, &armpmu_x_uncore_cpus_group, NULL,
};

void __iomem *armpmu_x_dmc620_register(u16 encoding)
{
	struct armpmu_x_uncore *unit;

	armpmu_x_for_each_uncore(unit) {
		if (unit->ops == &armpmu_x_dmc620_ops && unit->index == ARMPMU_X_DMC_INDEX(encoding))
			return ADDRESS(unit, encoding);
	}
	return NULL;
}

/* The resource begins at the PMU's registers, not at the controller's. */
static struct resource *resource_of(const struct armpmu_x_uncore *unit)
{
	return platform_get_resource(unit->device, IORESOURCE_MEM, 0);
}

static int dmc_describe(struct armpmu_x_uncore *unit)
{
	const struct resource *resource = resource_of(unit);
	size_t size = ARMPMU_X_DMC_OFFSET(ARMPMU_X_DMC0_VALUE9) + sizeof(u32);

	if (!resource || resource_size(resource) < size || !IS_ALIGNED(resource->start, sizeof(u32)))
		return -EINVAL;
	snprintf(unit->name, sizeof(unit->name), KBUILD_MODNAME "_dmc620_%llx",
		 (u64)resource->start >> 12);
	cpumask_copy(&unit->cpus, cpu_possible_mask);
	unit->address = resource->start;
	unit->base = ioremap(resource->start, size);
	return unit->base ? 0 : -ENOMEM;
}

static int dmc_prepare(struct armpmu_x_uncore *unit)
{
	const struct resource *resource = resource_of(unit);

	return devm_request_mem_region(&unit->device->dev, resource->start, resource_size(resource),
				       unit->name) ? 0 : -EBUSY;
}

static u32 dmc_counters_for(const struct perf_event_attr *attr)
{
	if (((attr->config | attr->config1) & ~FILTER_BITS) ||
	    (attr->config2 & ~(TERM_INVERT | TERM_INCR | TERM_EVENT | TERM_CLKDIV2)))
		return 0;
	return attr->config2 & TERM_CLKDIV2 ? CLKDIV2_COUNTERS : CLK_COUNTERS;
}

static u32 dmc_find_counters(struct armpmu_x_uncore *unit)
{
	return CLKDIV2_COUNTERS | CLK_COUNTERS;
}

static void dmc_stop(struct armpmu_x_uncore *unit, unsigned int n)
{
	writel(0, COUNTER(unit, n, CONTROL));
}

/* Writing zero clears the flags. Those of a clock that showed none may have been set since. */
static bool dmc_overflowed(struct armpmu_x_uncore *unit, bool clear)
{
	u32 clkdiv2 = readl(FLAGS(unit, CLKDIV2)), clk = readl(FLAGS(unit, CLK));

	if (clkdiv2 && clear)
		writel(0, FLAGS(unit, CLKDIV2));
	if (clk && clear)
		writel(0, FLAGS(unit, CLK));
	return clkdiv2 || clk;
}

static void stop_all(struct armpmu_x_uncore *unit)
{
	for (unsigned int n = 0; n < NR_COUNTERS; n++)
		dmc_stop(unit, n);
}

static void dmc_reset(struct armpmu_x_uncore *unit, bool enable)
{
	stop_all(unit);
	dmc_overflowed(unit, true);
}

static bool dmc_lost_power(struct armpmu_x_uncore *unit, unsigned int n)
{
	return !(readl(COUNTER(unit, n, CONTROL)) & ENABLE);
}

static u32 control_of(u64 terms)
{
	return ENABLE | ARMPMU_X_PUT(DMC_CONTROL, INVERT, FIELD_GET(TERM_INVERT, terms)) |
	       ARMPMU_X_PUT(DMC_CONTROL, EVENT, FIELD_GET(TERM_EVENT, terms)) |
	       ARMPMU_X_PUT(DMC_CONTROL, INCR, FIELD_GET(TERM_INCR, terms));
}

static void dmc_start(struct armpmu_x_uncore *unit, unsigned int n,
		      const struct perf_event_attr *attr)
{
	writel(lower_32_bits(attr->config), COUNTER(unit, n, MASKLO));
	writel(upper_32_bits(attr->config), COUNTER(unit, n, MASKHI));
	writel(lower_32_bits(attr->config1), COUNTER(unit, n, MATCHLO));
	writel(upper_32_bits(attr->config1), COUNTER(unit, n, MATCHHI));
	writel(lower_32_bits(ARMPMU_X_UNCORE_START), COUNTER(unit, n, VALUE));
	writel(control_of(attr->config2), COUNTER(unit, n, CONTROL));
}

static u32 dmc_read(struct armpmu_x_uncore *unit, unsigned int n)
{
	return readl(COUNTER(unit, n, VALUE));
}

/* A counter's registers, in the order in which they are restored. */
static const u16 counter_registers[] = {
	ARMPMU_X_DMC0_MASKLO0, ARMPMU_X_DMC0_MASKHI0, ARMPMU_X_DMC0_MATCHLO0, ARMPMU_X_DMC0_MATCHHI0,
	ARMPMU_X_DMC0_VALUE0, ARMPMU_X_DMC0_CONTROL0,
};

#define NR_SAVED (2 + NR_COUNTERS * ARRAY_SIZE(counter_registers))

/* The flags come first. No write sets one, so restoring them clears only those that are new. */
static void __iomem *saved_register(struct armpmu_x_uncore *unit, unsigned int i)
{
	const unsigned int each = ARRAY_SIZE(counter_registers);

	BUILD_BUG_ON(NR_SAVED > ARMPMU_X_UNCORE_SAVED_WORDS);
	if (i < 2)
		return i ? FLAGS(unit, CLK) : FLAGS(unit, CLKDIV2);
	i -= 2;
	return ADDRESS(unit, ARMPMU_X_DMC_OF_COUNTER(counter_registers[i % each], i / each));
}

static void dmc_save(struct armpmu_x_uncore *unit, u64 words[ARMPMU_X_UNCORE_SAVED_WORDS])
{
	for (unsigned int i = 0; i < NR_SAVED; i++)
		words[i] = readl(saved_register(unit, i));
}

static void dmc_restore(struct armpmu_x_uncore *unit, const u64 words[ARMPMU_X_UNCORE_SAVED_WORDS])
{
	stop_all(unit);
	for (unsigned int i = 0; i < NR_SAVED; i++)
		writel(words[i], saved_register(unit, i));
}

const struct armpmu_x_uncore_ops armpmu_x_dmc620_ops = {
	.kind = ARMPMU_X_UNIT_DMC,
	.attr_groups = attr_groups,
	.describe = dmc_describe,
	.prepare = dmc_prepare,
	.counters_for = dmc_counters_for,
	.find_counters = dmc_find_counters,
	.reset = dmc_reset,
	.lost_power = dmc_lost_power,
	.start = dmc_start,
	.stop = dmc_stop,
	.read = dmc_read,
	.overflowed = dmc_overflowed,
	.save = dmc_save,
	.restore = dmc_restore,
};
