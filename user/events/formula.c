// SPDX-License-Identifier: GPL-2.0-only
/* Recursive descent turns a formula into steps for a stack machine. */
#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "events/core.h"
#include "events/formula.h"
#include "util/alloc.h"
#include "util/buffer.h"

/* An operator stands for itself. */
enum { STEP_NUMBER = 256, STEP_EVENT, STEP_MIN, STEP_MAX };

struct pmux_formula_step {
	int operation;
	union {
		double number;
		size_t event;
	};
};

struct parser {
	const char *at;
	unsigned int depth;
	struct pmux_formula *formula;
};

static bool parse_shifts(struct parser *parser);

static struct pmux_formula_step *emit(struct parser *parser, int operation)
{
	struct pmux_formula *formula = parser->formula;
	struct pmux_formula_step *step = pmux_array_push(formula->steps, formula->nr_steps);

	step->operation = operation;
	return step;
}

static char peek(struct parser *parser)
{
	while (isspace((unsigned char)*parser->at))
		parser->at++;
	return *parser->at;
}

static bool lacking(struct parser *parser, const char *what)
{
	char *error = parser->formula->error;

	if (peek(parser))
		snprintf(error, sizeof(parser->formula->error), "expected %s at '%.32s'", what,
			 parser->at);
	else
		snprintf(error, sizeof(parser->formula->error), "expected %s at the end", what);
	return false;
}

static bool take(struct parser *parser, const char *quoted_sign)
{
	if (peek(parser) != quoted_sign[1])
		return lacking(parser, quoted_sign);
	parser->at++;
	return true;
}

static bool parse_number(struct parser *parser)
{
	char *end;
	double number = strtod(parser->at, &end);

	if (end == parser->at || !isfinite(number))
		return lacking(parser, "a number");
	parser->at = end;
	emit(parser, STEP_NUMBER)->number = number;
	return true;
}

static size_t event_index(struct pmux_formula *formula, const char *name)
{
	for (size_t i = 0; i < formula->nr_events; i++)
		if (!strcmp(formula->events[i], name))
			return i;
	*pmux_array_push(formula->events, formula->nr_events) = pmux_strdup(name);
	return formula->nr_events - 1;
}

static bool parse_call(struct parser *parser, int operation)
{
	return take(parser, "'('") && parse_shifts(parser) && take(parser, "','") &&
	       parse_shifts(parser) && take(parser, "')'") && emit(parser, operation);
}

static bool parse_name(struct parser *parser)
{
	const char *start = parser->at;
	bool parsed = true;
	char *name;

	while (isalnum((unsigned char)*parser->at) || *parser->at == '_')
		parser->at++;
	if (*parser->at == '@') {
		parser->at += 1 + strcspn(parser->at + 1, "@");
		if (!take(parser, "'@'"))
			return false;
	}
	name = pmux_name_fold(pmux_strndup(start, parser->at - start));
	for (char *at = name; (at = strchr(at, '@'));)
		*at = '/';
	if (!strcmp(name, "min"))
		parsed = parse_call(parser, STEP_MIN);
	else if (!strcmp(name, "max"))
		parsed = parse_call(parser, STEP_MAX);
	else
		emit(parser, STEP_EVENT)->event = event_index(parser->formula, name);
	free(name);
	return parsed;
}

static bool parse_factor(struct parser *parser)
{
	unsigned char first = peek(parser);
	bool parsed;

	if (parser->depth++ > PMUX_MAX_FORMULA_DEPTH) {
		snprintf(parser->formula->error, sizeof(parser->formula->error),
			 "it nests too deeply: the limit is %d levels", PMUX_MAX_FORMULA_DEPTH);
		return false;
	}
	if (first == '(') {
		parsed = take(parser, "'('") && parse_shifts(parser) && take(parser, "')'");
	} else if (first == '-') {
		parser->at++;
		emit(parser, STEP_NUMBER)->number = 0;
		parsed = parse_factor(parser) && emit(parser, '-');
	} else if (isdigit(first) || first == '.') {
		parsed = parse_number(parser);
	} else if (isalpha(first) || first == '_') {
		parsed = parse_name(parser);
	} else {
		parsed = lacking(parser, "an event, a number or '('");
	}
	parser->depth--;
	return parsed;
}

/* Operands joined, from left to right, by any of @operators. */
static bool parse_chain(struct parser *parser, const char *operators,
			bool (*parse_operand)(struct parser *parser))
{
	if (!parse_operand(parser))
		return false;
	while (peek(parser) && strchr(operators, *parser->at)) {
		char operation = *parser->at++;

		if (!parse_operand(parser))
			return false;
		emit(parser, operation);
	}
	return true;
}

static bool parse_product(struct parser *parser)
{
	return parse_chain(parser, "*/", parse_factor);
}

static bool parse_sum(struct parser *parser)
{
	return parse_chain(parser, "+-", parse_product);
}

/* As in C, a shift binds less tightly than a sum. */
static bool parse_shifts(struct parser *parser)
{
	bool parsed = parse_sum(parser);

	while (parsed && peek(parser) == '<' && parser->at[1] == '<') {
		parser->at += 2;
		parsed = parse_sum(parser) && emit(parser, '<');
	}
	return parsed;
}

int pmux_formula_parse(const char *text, struct pmux_formula *formula)
{
	struct parser parser = { .at = text, .formula = formula };

	*formula = (struct pmux_formula){};
	if (strnlen(text, PMUX_MAX_FORMULA + 1) > PMUX_MAX_FORMULA)
		snprintf(formula->error, sizeof(formula->error),
			 "it is too long: the limit is %d bytes", PMUX_MAX_FORMULA);
	else if (parse_shifts(&parser) && peek(&parser))
		lacking(&parser, "+, -, * or /");
	return *formula->error ? -EINVAL : 0;
}

static double apply(int operation, double left, double right)
{
	if (isnan(left) || isnan(right))
		return NAN;
	switch (operation) {
	case '+':
		return left + right;
	case '-':
		return left - right;
	case '*':
		return left * right;
	case '/':
		return right == 0 ? NAN : left / right;
	case '<':
		return left * exp2(right);
	case STEP_MIN:
		return fmin(left, right);
	default:
		return fmax(left, right);
	}
}

double pmux_formula_value(const struct pmux_formula *formula, const double *counts)
{
	double *stack = pmux_calloc(formula->nr_steps, sizeof(*stack));
	size_t height = 0;
	double value;

	for (size_t i = 0; i < formula->nr_steps; i++) {
		const struct pmux_formula_step *step = &formula->steps[i];

		if (step->operation == STEP_NUMBER) {
			stack[height++] = step->number;
		} else if (step->operation == STEP_EVENT) {
			stack[height++] = counts[step->event];
		} else {
			double right = stack[--height];

			stack[height - 1] = apply(step->operation, stack[height - 1], right);
		}
	}
	value = stack[0];
	free(stack);
	return isfinite(value) ? value : NAN;
}

char *pmux_formula_postfix(const struct pmux_formula *formula)
{
	struct pmux_buffer text = {};

	pmux_array_for_each(step, formula->steps, formula->nr_steps) {
		char word[32];

		if (step->operation == STEP_NUMBER)
			snprintf(word, sizeof(word), "%.17g ", step->number);
		else if (step->operation == STEP_EVENT)
			snprintf(word, sizeof(word), "#%zu ", step->event);
		else if (step->operation == STEP_MIN || step->operation == STEP_MAX)
			snprintf(word, sizeof(word), step->operation == STEP_MIN ? "min " : "max ");
		else
			snprintf(word, sizeof(word), "%c ", step->operation);
		pmux_buffer_puts(&text, word);
	}
	pmux_buffer_putc(&text, '\0');
	return text.data;
}

void pmux_formula_free(struct pmux_formula *formula)
{
	for (size_t i = 0; i < formula->nr_events; i++)
		free(formula->events[i]);
	free(formula->events);
	free(formula->steps);
	*formula = (struct pmux_formula){};
}
