// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "events/formula.h"

#include <kselftest_harness.h>

/* The events count 12, 3 and "none", in the order of their first use. */
static double value_of(const char *text)
{
	static const double counts[] = { 12, 3, NAN };
	struct pmux_formula formula;
	double value = -1;

	if (!pmux_formula_parse(text, &formula))
		value = pmux_formula_value(&formula, counts);
	pmux_formula_free(&formula);
	return value;
}

static bool is_refused(const char *text, const char *cause)
{
	struct pmux_formula formula;
	bool refused = pmux_formula_parse(text, &formula) && strstr(formula.error, cause);

	pmux_formula_free(&formula);
	return refused;
}

TEST(arithmetic)
{
	static const struct {
		const char *text;
		double value;
	} cases[] = {
		{ "a / b", 4 }, { "a+b*2", 18 }, { "(a + b) * 2", 30 }, { "a - b - 1", 8 },
		{ "a / b / 2", 2 }, { "a / b * 100", 400 }, { "-a + -b * -2", -6 },
		{ "A + a + B", 27 }, { "a * .5 + 1e2", 106 }, { "\ta /\r\n b ", 4 },
		{ "min(a, b)", 3 }, { "MAX(0, a - 5 * b)", 0 }, { "max(min(a, b), 1) + 1", 4 },
		{ "(a + b << 2) / 6", 10 }, { "dsu@event=1,x@ / DSU@y@ + dsu@y@", 7 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		EXPECT_TRUE(value_of(cases[i].text) == cases[i].value)
			TH_LOG("%s is %g", cases[i].text, value_of(cases[i].text));
	}
}

TEST(no_value_is_never_0)
{
	EXPECT_TRUE(isnan(value_of("a / (b - 3)")));
	EXPECT_TRUE(isnan(value_of("1 / (1 / (a - 12))")));
	EXPECT_TRUE(isnan(value_of("a + b + 0 * c")));
	EXPECT_TRUE(isnan(value_of("a + max(b, c)")));
	EXPECT_TRUE(isnan(value_of("a * 1e308")));
}

TEST(mistakes_name_their_place)
{
	EXPECT_TRUE(is_refused("", "at the end"));
	EXPECT_TRUE(is_refused("dsu@y / 2", "expected '@' at the end"));
	EXPECT_TRUE(is_refused("a +", "expected an event, a number or '(' at the end"));
	EXPECT_TRUE(is_refused("(a + b", "expected ')'"));
	EXPECT_TRUE(is_refused("a b", "expected +, -, * or / at 'b'"));
	EXPECT_TRUE(is_refused("a * 1,5", "at ',5'"));
	EXPECT_TRUE(is_refused("min(a)", "expected ','"));
	EXPECT_TRUE(is_refused("1e999", "expected a number"));
}

static const char *nested(size_t depth)
{
	static char text[PMUX_MAX_FORMULA + 2];

	memset(text, '(', depth);
	text[depth] = 'a';
	memset(text + depth + 1, ')', depth);
	text[2 * depth + 1] = '\0';
	return text;
}

TEST(limits)
{
	EXPECT_TRUE(value_of(nested(PMUX_MAX_FORMULA_DEPTH)) == 12);
	EXPECT_TRUE(is_refused(nested(PMUX_MAX_FORMULA_DEPTH + 1), "the limit is 64 levels"));
	EXPECT_TRUE(is_refused(nested(PMUX_MAX_FORMULA / 2), "the limit is 4096 bytes"));
}

TEST_HARNESS_MAIN
