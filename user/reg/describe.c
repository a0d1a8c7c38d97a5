// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "output/table.h"
#include "reg/describe.h"
#include "reg/event_names.h"
#include "util/alloc.h"

json_t *pmux_field_json(const struct pmux_field *field, u64 value)
{
	value = pmux_field_get(pmux_field_mask(field), value);
	return field->high - field->low < 32 ? pmux_json_count(value) : pmux_json_address(value);
}

json_t *pmux_value_json(const struct pmux_register *reg, u64 value)
{
	json_t *fields = json_object();

	pmux_for_each_field(field, reg)
		json_object_set_new(fields, field->name, pmux_field_json(field, value));
	return json_pack("{s:s s:o s:o s:o*}", "name", reg->name, "value", pmux_json_address(value),
			 "fields", fields, "events", pmux_pmceid_events(reg, value));
}

static const char *access_of(const struct pmux_register *reg)
{
	if (reg->flags & ARMPMU_X_REG_READ_ONLY)
		return "read";
	if (reg->flags & ARMPMU_X_REG_WRITE_ONLY)
		return "write";
	if (reg->flags & ARMPMU_X_REG_SETS)
		return "read, set";
	return reg->flags & ARMPMU_X_REG_CLEARS ? "read, clear" : "read, write";
}

json_t *pmux_register_json(const struct pmux_register *reg)
{
	char encoding[PMUX_ENCODING_TEXT];
	json_t *fields = json_array();

	pmux_encoding_format(reg->encoding, encoding);
	pmux_for_each_field(field, reg)
		json_array_append_new(fields, json_pack("{s:s s:i s:i s:s}", "name", field->name,
							"high", field->high, "low", field->low,
							"meaning", field->meaning));
	return json_pack("{s:s s:s s:s s:s s:o s:b s:b s:o}", "name", reg->name,
			 "encoding", encoding, "unit", pmux_unit_name(reg->unit),
			 "access", access_of(reg), "writable", pmux_json_address(reg->writable),
			 "needs_el2", reg->flags & ARMPMU_X_REG_AT_EL2,
			 "may_trap", reg->flags & (ARMPMU_X_REG_MAY_TRAP | ARMPMU_X_REG_WRITE_MAY_TRAP),
			 "fields", fields);
}

void pmux_register_print(const struct pmux_register *reg, FILE *out)
{
	char encoding[PMUX_ENCODING_TEXT];

	pmux_encoding_format(reg->encoding, encoding);
	fprintf(out, "%-21s %-15s %-5s %s", reg->name, encoding, pmux_unit_name(reg->unit),
		access_of(reg));
	if (reg->id_min)
		fprintf(out, "; needs %s >= %u", reg->id_field, reg->id_min);
	fprintf(out, "%s%s\n", reg->flags & ARMPMU_X_REG_AT_EL2 ? "; at EL2 only" : "",
		reg->flags & ARMPMU_X_REG_MAY_TRAP ? "; firmware may trap it" :
		reg->flags & ARMPMU_X_REG_WRITE_MAY_TRAP ? "; firmware may trap a write, and at EL1 a read" : "");
}

static char *format_number(u64 number)
{
	return number < 16 ? pmux_format("%" PRIu64, number) : pmux_format("%#" PRIx64, number);
}

char *pmux_operand_format(const struct pmux_operand *operand, u64 value)
{
	if (operand->field)
		return format_number(pmux_field_get(operand->mask, value));
	return pmux_format(PMUX_REG_VALUE, value);
}

char *pmux_cpus_title(const struct pmux_cpus *cpus)
{
	char *list = pmux_cpus_format(cpus);
	char *title = pmux_format("CPU%s %s", pmux_cpus_count(cpus) == 1 ? "" : "s", list);

	free(list);
	return title;
}

static void add_field(struct pmux_table *table, const struct pmux_field *field, const u64 *value)
{
	char *text = value ? format_number(pmux_field_get(pmux_field_mask(field), *value)) : NULL;

	if (field->high == field->low)
		pmux_table_textf(table, "[%u]", field->low);
	else
		pmux_table_textf(table, "[%u:%u]", field->high, field->low);
	pmux_table_text(table, field->name);
	pmux_table_text(table, text);
	pmux_table_text(table, field->meaning);
	free(text);
}

static void print_events(const struct pmux_register *reg, u64 value, FILE *out)
{
	json_t *events = pmux_pmceid_events(reg, value);

	for (size_t i = 0; i < json_array_size(events); i++)
		fprintf(out, "  event %-6s  %s\n", pmux_json_get(json_array_get(events, i), "code"),
			pmux_json_get(json_array_get(events, i), "name") ?: "(no name is known)");
	json_decref(events);
}

void pmux_fields_print(const struct pmux_register *reg, const u64 *value, FILE *out)
{
	struct pmux_table table = { .indent = 2, .no_header = true };
	u64 others = value ? *value : 0;

	if (!pmux_field_next(reg, NULL))
		return;
	pmux_table_column(&table, NULL, "Bits");
	pmux_table_column(&table, NULL, "Field");
	pmux_table_column(&table, NULL, "Value");
	pmux_table_column(&table, NULL, "Meaning");
	pmux_for_each_field(field, reg) {
		add_field(&table, field, value);
		others &= ~pmux_field_mask(field);
	}
	pmux_table_print(&table, out);
	pmux_table_free(&table);
	if (others)
		fprintf(out, "  other bits: %#" PRIx64 "\n", others);
	if (value)
		print_events(reg, *value, out);
}
