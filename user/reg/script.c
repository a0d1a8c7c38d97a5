// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "reg/script.h"
#include "spe/decode.h"
#include "util/alloc.h"
#include "util/suggest.h"

#define BLANKS		PMUX_SCRIPT_BLANKS
#define OPERATORS	"=!<>"

/* Functions that parse return NULL, or what is wrong as a new string. */
struct reg_parser {
	struct pmux_reg_script *script;
	struct pmux_unroller lines;
	const char *rest;			/* of the line */
	char word[PMUX_SCRIPT_MAX_WORD + 1];	/* the next one; empty at the end of the line */
	bool word_too_long;
	bool optional;				/* the line began with "try" */
	u64 spun;
	bool has_dump;
	size_t dump_op;
};

static const struct pmux_relation relations[] = {
	{ "=", false, true, false }, { "==", false, true, false }, { "!=", true, false, true },
	{ "<", true, false, false }, { "<=", true, true, false },
	{ ">", false, false, true }, { ">=", false, true, true },
};

static const struct {
	const char *name;
	u32 ops;
} record_counts[] = {
	{ "records", UINT32_MAX },
	{ "loads", 1U << PMUX_OP_LOAD },
	{ "stores", 1U << PMUX_OP_STORE },
	{ "branches", 1U << PMUX_OP_BRANCH },
};

/* A word is a run of operators, or of anything else. Blanks round a '+' do not end it. */
static void advance(struct reg_parser *parser)
{
	const char *at = parser->rest + strspn(parser->rest, BLANKS);
	bool operator = strspn(at, OPERATORS);
	size_t length = 0;

	while (*at && !!strchr(OPERATORS, *at) == operator) {
		size_t blanks = strspn(at, BLANKS);

		if (blanks && at[-1] != '+' && at[blanks] != '+')
			break;
		if (!blanks && length == PMUX_SCRIPT_MAX_WORD)
			parser->word_too_long = true;
		else if (!blanks)
			parser->word[length++] = *at;
		at += blanks ?: 1;
	}
	parser->word[length] = '\0';
	parser->rest = at;
}

static bool take(struct reg_parser *parser, const char *word)
{
	if (strcasecmp(parser->word, word) != 0)
		return false;
	advance(parser);
	return true;
}

static void add_step(struct reg_parser *parser, struct pmux_step step, struct armpmu_x_raw_op op)
{
	struct pmux_reg_script *script = parser->script;

	if (parser->optional)
		op.flags |= ARMPMU_X_RAW_OP_OPTIONAL;
	step.line = parser->lines.line;
	step.turn = pmux_unroller_turn(&parser->lines);
	step.op = op.type ? pmux_batch_add(&script->batch, op) : parser->dump_op;
	*pmux_array_push(script->steps, script->nr_steps) = step;
}

static bool is_full(const struct reg_parser *parser)
{
	return parser->script->nr_steps > ARMPMU_X_RAW_MAX_OPS;
}

static struct armpmu_x_raw_op read_op(const struct pmux_operand *operand)
{
	return (struct armpmu_x_raw_op){
		.type = ARMPMU_X_RAW_READ, .target = operand->reg.encoding,
	};
}

static char *take_operand(struct reg_parser *parser, struct pmux_operand *operand)
{
	char *error;

	if (!parser->word[0])
		return pmux_strdup("a register's name is missing");
	error = pmux_operand_parse(operand, parser->word);
	advance(parser);
	return error;
}

static char *take_value(struct reg_parser *parser, struct pmux_operand *operand)
{
	char *error;

	if (!parser->word[0])
		return pmux_format("a value is missing after %s", operand->name);
	error = pmux_operand_parse_value(operand, parser->word, parser->script->midr);
	advance(parser);
	return error;
}

static char *parse_read(struct reg_parser *parser)
{
	do {
		struct pmux_step step = { .kind = PMUX_STEP_READ };
		char *error = take_operand(parser, &step.operand) ?:
			      pmux_operand_check_read(&step.operand);

		if (error)
			return error;
		add_step(parser, step, read_op(&step.operand));
	} while (parser->word[0] && !is_full(parser));
	return NULL;
}

static char *parse_write(struct reg_parser *parser)
{
	do {
		struct pmux_step step = { .kind = PMUX_STEP_SILENT };
		char *error = take_operand(parser, &step.operand) ?:
			      pmux_operand_check_write(&step.operand);

		take(parser, "=");
		error = error ?: take_value(parser, &step.operand);
		if (error)
			return error;
		add_step(parser, step, pmux_operand_write_op(&step.operand));
	} while (parser->word[0] && !is_full(parser));
	return NULL;
}

static char *take_subject(struct reg_parser *parser, struct pmux_step *step)
{
	for (size_t i = 0; i < ARRAY_SIZE(record_counts); i++) {
		if (!take(parser, record_counts[i].name))
			continue;
		if (!parser->has_dump)
			return pmux_format("'%s' counts what a dump found, but no dump came before",
					   record_counts[i].name);
		step->kind = PMUX_STEP_EXPECT_RECORDS;
		step->record_ops = record_counts[i].ops;
		step->operand.mask = UINT64_MAX;
		snprintf(step->operand.name, sizeof(step->operand.name), "%s",
			 record_counts[i].name);
		return NULL;
	}
	return take_operand(parser, &step->operand) ?: pmux_operand_check_read(&step->operand);
}

static char *take_relation(struct reg_parser *parser, struct pmux_step *step)
{
	for (size_t i = 0; i < ARRAY_SIZE(relations); i++) {
		step->relation = &relations[i];
		if (take(parser, relations[i].text))
			return NULL;
	}
	return pmux_format("one of = != < <= > >= must follow %s", step->operand.name);
}

static char *parse_expect(struct reg_parser *parser)
{
	do {
		struct pmux_step step = { .kind = PMUX_STEP_EXPECT };
		char *error = take_subject(parser, &step) ?: take_relation(parser, &step) ?:
			      take_value(parser, &step.operand);

		if (error)
			return error;
		add_step(parser, step,
			 step.record_ops ? (struct armpmu_x_raw_op){} : read_op(&step.operand));
	} while (parser->word[0] && !is_full(parser));
	return NULL;
}

static char *parse_spin(struct reg_parser *parser)
{
	struct armpmu_x_raw_op op = { .type = ARMPMU_X_RAW_SPIN };
	u64 instructions;
	char *error;

	if (!parser->word[0])
		return pmux_strdup("spin needs a number of instructions");
	error = pmux_number_parse(parser->word, &instructions);
	if (error)
		return error;
	if (instructions > ARMPMU_X_RAW_MAX_SPIN - parser->spun)
		return pmux_format("a script may spin for at most %u instructions in all",
				   ARMPMU_X_RAW_MAX_SPIN);
	parser->spun += instructions;
	op.value = instructions;
	advance(parser);

	if (take(parser, "memory"))
		op.target = ARMPMU_X_RAW_LOOP_MEMORY;
	else if (take(parser, "branches"))
		op.target = ARMPMU_X_RAW_LOOP_BRANCHES;
	else
		take(parser, "plain");
	if (take(parser, "pause"))
		op.flags = ARMPMU_X_RAW_OP_PAUSE;
	add_step(parser, (struct pmux_step){}, op);
	return NULL;
}

static char *parse_dump(struct reg_parser *parser)
{
	struct pmux_step step = {
		.kind = take(parser, "packets") ? PMUX_STEP_DUMP_PACKETS : PMUX_STEP_DUMP,
	};

	parser->has_dump = true;
	parser->dump_op = parser->script->batch.nr_ops;
	add_step(parser, step, (struct armpmu_x_raw_op){ .type = ARMPMU_X_RAW_COLLECT });
	return NULL;
}

static char *parse_try(struct reg_parser *parser)
{
	parser->optional = true;
	if (take(parser, "read"))
		return parse_read(parser);
	if (take(parser, "write"))
		return parse_write(parser);
	return pmux_strdup("read or write must follow try");
}

static const struct statement {
	const char *name;
	const char *usage;
	char *(*parse)(struct reg_parser *parser);
	/* For a lone instruction, whose operand in assembly may follow. */
	enum armpmu_x_raw_type type;
	const char *operand;
} statements[] = {
	{ "read", "read NAME[.FIELD]...", .parse = parse_read },
	{ "write", "write NAME[.FIELD]=VALUE...", .parse = parse_write },
	{ "try", "try read|write ...", .parse = parse_try },
	{ "expect", "expect NAME[.FIELD]=VALUE...", .parse = parse_expect },
	{ "spin", "spin N [plain|memory|branches] [pause]", .parse = parse_spin },
	{ "dump", "dump [packets]", .parse = parse_dump },
	{ "isb", "isb", NULL, ARMPMU_X_RAW_ISB, "sy" },
	{ "dsb", "dsb [sy]", NULL, ARMPMU_X_RAW_DSB, "sy" },
	{ "psb", "psb [csync]", NULL, ARMPMU_X_RAW_PSB, "csync" },
	{ "brb", "brb [iall]", NULL, ARMPMU_X_RAW_BRB_IALL, "iall" },
};

static char *parse_statement(struct reg_parser *parser, const struct statement *statement)
{
	char *error = NULL;

	if (statement->parse) {
		error = statement->parse(parser);
	} else {
		take(parser, statement->operand);
		add_step(parser, (struct pmux_step){},
			 (struct armpmu_x_raw_op){ .type = statement->type });
	}
	if (!error && is_full(parser))
		return pmux_format("a script may have at most %d steps, with its loops unrolled", ARMPMU_X_RAW_MAX_OPS);
	if (!error && parser->word[0])
		return pmux_format("'%s' is out of place in: %s", parser->word, statement->usage);
	return error;
}

static char *parse_words(struct reg_parser *parser)
{
	struct pmux_suggest suggest = { .typed = parser->word };

	if (!parser->word[0])
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(statements); i++)
		if (take(parser, statements[i].name))
			return parse_statement(parser, &statements[i]);
	for (size_t i = 0; i < ARRAY_SIZE(statements); i++)
		pmux_suggest_offer(&suggest, statements[i].name);
	pmux_suggest_offer(&suggest, "for");
	pmux_suggest_offer(&suggest, "repeat");
	pmux_suggest_offer(&suggest, "end");
	return pmux_format("'%s' is not a statement.%s A line starts with read, write, try, expect, spin, dump, isb, dsb, psb, brb, for, repeat or end.",
			   parser->word, pmux_suggest_text(&suggest));
}

static char *parse_line(struct reg_parser *parser, const char *line)
{
	char *error;

	parser->rest = line;
	parser->optional = false;
	advance(parser);
	error = parse_words(parser);
	if (!parser->word_too_long)
		return error;
	free(error);
	return pmux_format("a word is longer than %d characters", PMUX_SCRIPT_MAX_WORD);
}

static char *parse_lines(struct reg_parser *parser)
{
	const char *line;
	char *error, *turn, *both;

	do
		error = pmux_unroller_next(&parser->lines, &line) ?:
			line ? parse_line(parser, line) : NULL;
	while (!error && line);
	turn = error ? pmux_unroller_turn(&parser->lines) : NULL;
	if (!turn)
		return error;
	both = pmux_format("at %s: %s", turn, error);
	free(turn);
	free(error);
	return both;
}

static char *parse_text(struct pmux_reg_script *script, const char *text, size_t size)
{
	struct reg_parser parser = { .script = script };
	char *copy, *error;

	script->line = 1;
	if (size > PMUX_SCRIPT_MAX_BYTES)
		return pmux_format("a script may have at most %d bytes", PMUX_SCRIPT_MAX_BYTES);
	if (memchr(text, '\0', size))
		return pmux_strdup("the file has NUL bytes, as UTF-16 does; save it as UTF-8 text");

	copy = pmux_strndup(text, size);
	pmux_unroller_init(&parser.lines, copy);
	error = parse_lines(&parser);
	script->line = parser.lines.line;
	pmux_unroller_free(&parser.lines);
	free(copy);
	if (!error && !script->nr_steps)
		return pmux_strdup("the script has no statement");
	return error;
}

int pmux_reg_script_parse(struct pmux_reg_script *script, const char *text, size_t size)
{
	script->error = parse_text(script, text, size);
	script->line = MAX(script->line, 1);
	return script->error ? -EINVAL : 0;
}

const struct pmux_step *pmux_reg_script_step_of(const struct pmux_reg_script *script, size_t op)
{
	for (size_t i = 0; i < script->nr_steps; i++)
		if (script->steps[i].op == op)
			return &script->steps[i];
	return NULL;
}

void pmux_reg_script_free(struct pmux_reg_script *script)
{
	for (size_t i = 0; i < script->nr_steps; i++)
		free(script->steps[i].turn);
	free(script->steps);
	free(script->error);
	pmux_batch_free(&script->batch);
}
