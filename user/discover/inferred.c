// SPDX-License-Identifier: GPL-2.0-only
#include "armpmu_x_reg.h"
#include "discover/inferred.h"
#include "discover/run.h"
#include "spe/sources.h"
#include "util/message.h"

static bool has_part(const json_t *run, enum pmux_part part, const char *file)
{
	if (!pmux_part_ran(run, part))
		pmux_error("cannot write a %s file: %s", file,
			   pmux_json_get(pmux_part_problem(run, part), "cause") ?:
			   "the run left that part out");
	return pmux_part_ran(run, part);
}

json_t *pmux_inferred_telemetry(const json_t *run)
{
	u64 midr = 0;

	if (!has_part(run, PMUX_PART_EVENTS, "telemetry"))
		return NULL;
	pmux_parse_midr(pmux_json_word(run, "midr"), &midr);
	return json_pack("{s:{s:b s:s} s:{s:o s:o s:o} s:o}",
		"document", "inferred", true, "description",
		"Inferred by pmux discover from how each event behaved. It is not the vendor's word.",
		"product_configuration",
		"product_name", json_sprintf("core %#010" PRIx64 " (inferred)", midr),
		"implementer", pmux_json_address(ARMPMU_X_GET(MIDR_EL1, Implementer, midr)),
		"part_num", pmux_json_address(ARMPMU_X_GET(MIDR_EL1, PartNum, midr)),
		"events", json_incref(json_object_get(run, "names")) ?: json_object());
}

/* Each source needs a name of its own, and one place may have several codes. */
static json_t *source_name(const json_t *codes, const json_t *row)
{
	size_t namesakes = 0;

	for (size_t i = 0; i < MIN(json_array_size(codes), PMUX_MOST_SOURCE_CODES); i++)
		namesakes += json_equal(json_object_get(json_array_get(codes, i), "name"),
					json_object_get(row, "name"));
	if (namesakes == 1)
		return json_sprintf("%s (inferred)", pmux_json_word(row, "name"));
	return json_sprintf("%s, code %.0f (inferred)", pmux_json_word(row, "name"),
			    pmux_json_real(row, "code"));
}

json_t *pmux_inferred_sources(const json_t *run)
{
	static const char *const copied[] = { "code", "level", "peer", "remote", "modified" };
	const json_t *codes = json_object_get(run, "sources");
	json_t *sources;

	if (!has_part(run, PMUX_PART_SOURCES, "source"))
		return NULL;
	sources = json_array();
	for (size_t i = 0; i < MIN(json_array_size(codes), PMUX_MOST_SOURCE_CODES); i++) {
		const json_t *row = json_array_get(codes, i);
		json_t *source;

		if (!pmux_json_get(row, "name"))
			continue;
		source = json_pack("{s:o}", "name", source_name(codes, row));
		for (size_t key = 0; key < ARRAY_SIZE(copied); key++)
			json_object_set(source, copied[key], json_object_get(row, copied[key]));
		json_array_append_new(sources, source);
	}
	if (json_array_size(sources))
		return json_pack("{s:s s:o}", "midr", pmux_json_word(run, "midr"), "sources", sources);
	pmux_error("cannot write a source file: no code could be given a meaning");
	json_decref(sources);
	return NULL;
}
