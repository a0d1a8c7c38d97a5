// SPDX-License-Identifier: GPL-2.0-only
#include "tally/names.h"

/* What a name takes beside its text. */
#define BYTES_EACH	32

void pmux_names_init(struct pmux_names *names, const struct pmux_recording *filtered)
{
	*names = (struct pmux_names){ .filtered = filtered };
	pmux_hashmap_init(&names->numbers, 1, 1);
	names->list = json_pack("[{ss ss} {ss ss} {ss ss}]", "name", "all", "kind", "command",
				"name", "[rare functions]", "kind", "unknown",
				"name", "[rare calls]", "kind", "folded");
}

json_t *pmux_names_finish(struct pmux_names *names)
{
	pmux_hashmap_free(&names->numbers);
	return names->list;
}

/* The object to describe @what in, if it is new and there is room; or else NULL. */
static json_t *find(struct pmux_names *names, const void *what, const char *name, u64 *number)
{
	u64 *known = pmux_hashmap_at(&names->numbers, (u64[]){ pmux_word_of(what) });
	size_t bytes = *known ? 0 : strlen(name) + BYTES_EACH;
	json_t *object = NULL;

	if (!*known && bytes <= names->room) {
		names->room -= bytes;
		*known = json_array_size(names->list);
		object = json_pack("{so}", "name", pmux_json_text(name));
		json_array_append_new(names->list, object);
	}
	*number = *known ?: PMUX_NAME_RARE;
	return object;
}

/* Such a function is in the stacks of those that pass --symbol and --dso, but has no row. */
static bool is_hidden(const struct pmux_recording *recording, const struct pmux_sym *function)
{
	const u64 *object = pmux_hashmap_find(&recording->intern.objects,
					      (u64[]){ pmux_word_of(function->dso) });

	return !function->selected ||
	       (recording->filter.dsos.count &&
		!(object && ((const struct pmux_map_object *)pmux_pointer_of(*object))->selected));
}

u64 pmux_names_function(struct pmux_names *names, const struct pmux_sym *function)
{
	u64 number;
	json_t *object = find(names, function, function->name, &number);

	if (object)
		json_object_update_new(object, json_pack("{ss,so*,so*,so*}",
			"kind", !function->symbol ? "unknown" :
				pmux_dso_is_kernel(function->dso) ? "kernel" : "user",
			"dso", pmux_json_text(function->dso_name),
			"inlined", function->inlined ? json_true() : NULL,
			"hidden", names->filtered && is_hidden(names->filtered, function) ?
				  json_true() : NULL));
	return number;
}

u64 pmux_names_command(struct pmux_names *names, const char *command)
{
	u64 number;
	json_t *object = find(names, command, command ?: PMUX_UNKNOWN, &number);

	if (object)
		json_object_set_new(object, "kind", json_string("command"));
	return number;
}
