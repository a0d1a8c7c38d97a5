// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "output/table.h"
#include "reg/describe.h"
#include "reg/diff.h"
#include "reg/dump.h"
#include "util/alloc.h"

#define NR_ENCODINGS (1 << 16)

struct pair {
	const struct pmux_reg_value *first, *second;
};

/* The time always differs, and so does the address of another CPU. */
static bool is_expected(u16 encoding, bool same_cpu)
{
	return encoding == ARMPMU_X_CNTVCT_EL0 || (encoding == ARMPMU_X_MPIDR_EL1 && !same_cpu);
}

static json_t *changed_fields(const struct pmux_register *reg, u64 first, u64 second)
{
	json_t *fields = json_object();

	pmux_for_each_field(field, reg)
		if ((first ^ second) & pmux_field_mask(field))
			json_object_set_new(fields, field->name,
					    json_pack("[oo]", pmux_field_json(field, first),
						      pmux_field_json(field, second)));
	return fields;
}

static void add_difference(json_t *registers, u16 encoding, struct pair pair)
{
	const struct pmux_reg_value *first = pair.first, *second = pair.second;
	struct pmux_register reg;
	json_t *fields = NULL;

	if (first && second && first->value == second->value)
		return;
	reg = pmux_register_of(encoding);
	if (first && second)
		fields = changed_fields(&reg, first->value, second->value);
	json_array_append_new(registers, json_pack("{s:s s:o* s:o* s:o*}", "name", reg.name,
		"first", first ? pmux_json_address(first->value) : NULL,
		"second", second ? pmux_json_address(second->value) : NULL, "fields", fields));
}

static json_t *side_json(struct pmux_diff_side side)
{
	return json_pack("{s:i s:o*}", "cpu", side.cpu, "file", pmux_json_text(side.source));
}

void pmux_diff_add(json_t *diffs, struct pmux_diff_side first, struct pmux_diff_side second)
{
	struct pair *pairs = pmux_calloc(NR_ENCODINGS, sizeof(*pairs));
	json_t *registers = json_array();

	for (size_t i = 0; i < first.dump->count; i++)
		if (first.dump->list[i].cpu == first.cpu)
			pairs[first.dump->list[i].encoding].first = &first.dump->list[i];
	for (size_t i = 0; i < second.dump->count; i++)
		if (second.dump->list[i].cpu == second.cpu)
			pairs[second.dump->list[i].encoding].second = &second.dump->list[i];
	for (u32 encoding = 0; encoding < NR_ENCODINGS; encoding++)
		if ((pairs[encoding].first || pairs[encoding].second) &&
		    !is_expected(encoding, first.cpu == second.cpu))
			add_difference(registers, encoding, pairs[encoding]);
	free(pairs);
	json_array_append_new(diffs, json_pack("{s:o s:o s:o}", "first", side_json(first),
					       "second", side_json(second), "registers",
					       registers));
}

static char *side_title(const json_t *diff, const char *key)
{
	const json_t *side = json_object_get(diff, key);
	const char *file = json_string_value(json_object_get(side, "file"));

	return pmux_format("CPU %lld%s%s", json_integer_value(json_object_get(side, "cpu")),
			   file ? " in " : "", file ?: "");
}

static void add_value(struct pmux_table *table, const json_t *value)
{
	if (json_is_integer(value))
		pmux_table_textf(table, "%lld", json_integer_value(value));
	else
		pmux_table_text(table, json_string_value(value) ?: "absent");
}

static void add_rows(struct pmux_table *table, const json_t *reg)
{
	const char *name;
	json_t *values;

	add_value(table, json_object_get(reg, "name"));
	add_value(table, json_object_get(reg, "first"));
	add_value(table, json_object_get(reg, "second"));
	json_object_foreach(json_object_get(reg, "fields"), name, values) {
		pmux_table_textf(table, "  .%s", name);
		add_value(table, json_array_get(values, 0));
		add_value(table, json_array_get(values, 1));
	}
}

void pmux_diffs_print(const json_t *diffs, FILE *out)
{
	for (size_t i = 0; i < json_array_size(diffs); i++) {
		const json_t *diff = json_array_get(diffs, i);
		const json_t *registers = json_object_get(diff, "registers");
		char *first = side_title(diff, "first"), *second = side_title(diff, "second");
		struct pmux_table table = {};

		pmux_table_column(&table, NULL, "Register");
		pmux_table_column(&table, NULL, first);
		pmux_table_column(&table, NULL, second);
		for (size_t j = 0; j < json_array_size(registers); j++)
			add_rows(&table, json_array_get(registers, j));
		fputs(i ? "\n" : "", out);
		if (json_array_size(registers))
			pmux_table_print(&table, out);
		else
			pmux_print_line(out, PMUX_PLAIN, "%s and %s do not differ", first, second);
		pmux_table_free(&table);
		free(first);
		free(second);
	}
}
