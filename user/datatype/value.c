// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "datatype/value.h"

/* Strides and distances stay below this, so that no product of two overflows. */
#define FAR	((s64)BIT_ULL(30))

static s64 gcd(s64 a, s64 b)
{
	while (b) {
		s64 rest = a % b;

		a = b;
		b = rest;
	}
	return llabs(a);
}

static bool is_near(s64 distance)
{
	return distance > -FAR && distance < FAR;
}

static struct pmux_value vague(struct pmux_value value)
{
	return value.kind == PMUX_VALUE_NUMBER ? PMUX_SOME_NUMBER : PMUX_UNKNOWN_VALUE;
}

static struct pmux_value with_spread(struct pmux_value value, s64 stride, s64 below, s64 above)
{
	if (!is_near(stride) || !is_near(below) || !is_near(above))
		return vague(value);
	value.stride = (s32)stride;
	value.below = below;
	value.above = above;
	return value;
}

bool pmux_value_equal(const struct pmux_value *a, const struct pmux_value *b)
{
	return a->kind == b->kind && a->type == b->type && a->offset == b->offset &&
	       a->stride == b->stride && a->below == b->below && a->above == b->above &&
	       a->integer == b->integer && a->opaque == b->opaque && a->alone == b->alone;
}

struct pmux_value pmux_value_add(struct pmux_value a, struct pmux_value b)
{
	struct pmux_value sum = b.kind == PMUX_VALUE_NUMBER ? a : b;
	s64 stride = (s64)a.stride + b.stride;

	if (a.kind == PMUX_VALUE_UNSET || b.kind == PMUX_VALUE_UNSET)
		return (struct pmux_value){};
	if ((a.kind != PMUX_VALUE_NUMBER && b.kind != PMUX_VALUE_NUMBER) ||
	    sum.kind == PMUX_VALUE_UNKNOWN)
		return PMUX_UNKNOWN_VALUE;
	sum.offset = a.offset + b.offset;
	sum.opaque = a.opaque || b.opaque;
	sum.integer = a.stride ? a.integer : b.integer;
	if (a.stride && b.stride && (!a.integer || a.integer != b.integer || !stride)) {
		stride = gcd(a.stride, b.stride);
		sum.integer = 0;
	}
	return with_spread(sum, stride, (s64)a.below + b.below, (s64)a.above + b.above);
}

struct pmux_value pmux_value_scale(struct pmux_value number, s64 factor)
{
	if (number.kind != PMUX_VALUE_NUMBER)
		return number.kind == PMUX_VALUE_UNSET || factor == 1 ? number : PMUX_UNKNOWN_VALUE;
	if (!is_near(factor))
		return vague(number);
	number.offset *= factor;
	return with_spread(number, number.stride * factor,
			   factor < 0 ? number.above * -factor : number.below * factor,
			   factor < 0 ? number.below * -factor : number.above * factor);
}

/*
 * Compilers fold a member's offset into an index only after extending it. So what is added in 32
 * bits is the program's own arithmetic, such as c - '0', and says nothing of the member.
 */
struct pmux_value pmux_value_narrow(struct pmux_value number)
{
	number.offset = (s64)(s32)number.offset;
	if (number.opaque && number.stride) {
		number.offset = ((s64)number.offset % number.stride + abs(number.stride)) %
				abs(number.stride);
		number.below = 0;
		number.above = 0;
	}
	return number;
}

/* What comes round a loop has the spread of @value in it already, and would grow for ever. */
struct pmux_value pmux_value_widen(struct pmux_value value, struct pmux_value other, bool looped)
{
	s64 distance = (s64)(other.offset - value.offset), below = value.below, above = value.above;

	if (!is_near(distance))
		return vague(value);
	if (!looped || !value.opaque) {
		below = MAX(below, (looped ? 0 : (s64)other.below) - distance);
		above = MAX(above, (looped ? 0 : (s64)other.above) + distance);
	}
	value.integer = 0;
	value.opaque |= other.opaque;
	value.alone |= other.alone;
	return with_spread(value, gcd(gcd(value.stride, other.stride), distance), below, above);
}
