// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "events/formula.h"
#include "events/pmus.h"
#include "events/telemetry_cmn.h"
#include "util/alloc.h"
#include "util/buffer.h"
#include "util/message.h"

#define CYCLES		"sys_cmn_cycles"
#define FREQUENCY	"sys_frequency"
#define TYPE_RNI	0xa
#define TYPE_RND	0xd
/* Metrics within metrics. */
#define MAX_NESTING	8

struct flattener {
	const struct pmux_telemetry *file;
	struct pmux_core *core;
	json_t *metrics, *groups;
	size_t nr_events;
	/* What is being read. */
	const char *kind;
	json_t *component;
	char *section;
};

#define member	pmux_telemetry_member
#define text_of	pmux_telemetry_text
#define fail(flattener, name, key, ...) \
	pmux_telemetry_fail((flattener)->file, (flattener)->section, name, key, __VA_ARGS__)

/* Takes @uncore, the event as -e would have it. */
static int add_event(struct flattener *flattener, const char *name, json_t *entry, char *uncore)
{
	int ret = 0;

	if (!pmux_telemetry_is_name(name))
		ret = fail(flattener, name, NULL, PMUX_TELEMETRY_NAME_RULE, PMUX_MAX_NAME - 1);
	else if (++flattener->nr_events > PMUX_MAX_TELEMETRY_ENTRIES)
		ret = fail(flattener, name, NULL, "too many events: the limit is %d",
			   PMUX_MAX_TELEMETRY_ENTRIES);
	else
		pmux_telemetry_put_event(flattener->core, name, entry)->uncore =
			pmux_core_keep(flattener->core, uncore);
	free(uncore);
	return ret;
}

static int add_node_event(struct flattener *flattener, const char *name, json_t *entry)
{
	json_t *product = member(flattener->component, "product_configuration");
	u64 type, code;

	if (!strcasecmp(name, CYCLES))
		return add_event(flattener, name, entry, pmux_strdup(PMUX_CMN_CYCLES));
	if (pmux_telemetry_number(member(entry, "code"), UINT16_MAX, &code) ||
	    pmux_telemetry_number(member(product, "device_id"), UINT16_MAX, &type))
		return fail(flattener, name, "code",
			    "an event needs a \"code\", and its component a \"device_id\", up to 0xffff");
	/* Linux counts the two kinds of node as one. */
	if (type == TYPE_RND)
		type = TYPE_RNI;
	return add_event(flattener, name, entry,
			 pmux_format("arm_cmn/type=%#" PRIx64 ",eventid=%#" PRIx64 "/", type, code));
}

/* The place among @words of the text at @key, which may begin with "str::"; or -1. */
static int choice_of(json_t *entry, const char *key, const char *words)
{
	const char *text = text_of(entry, key) ?: "";
	char word[PMUX_MAX_NAME + 1];

	if (!strncasecmp(text, "str::", strlen("str::")))
		text += strlen("str::");
	for (int i = 0; pmux_list_next(&words, word); i++)
		if (!strcasecmp(text, word))
			return i;
	return -1;
}

static int add_watchpoint(struct flattener *flattener, const char *name, json_t *entry)
{
	int down = choice_of(entry, "mesh_flit_dir", "Upload Download");
	int channel = choice_of(entry, "wp_chn_sel", "REQ RSP SNP DAT");
	int group = choice_of(entry, "wp_grp", "Primary Secondary Tertiary Quaternary");
	u64 value, mask;

	if (down < 0 || channel < 0 || group < 0 ||
	    pmux_telemetry_number(member(entry, "wp_val"), UINT64_MAX, &value) ||
	    pmux_telemetry_number(member(entry, "wp_mask"), UINT64_MAX, &mask))
		return fail(flattener, name, NULL,
			    "a watchpoint needs a known mesh_flit_dir, wp_chn_sel and wp_grp, and one number each for wp_val and wp_mask");
	return add_event(flattener, name, entry,
			 pmux_format("arm_cmn/watchpoint_%s,wp_chn_sel=%d,wp_grp=%d,wp_val=%#" PRIx64
				     ",wp_mask=%#" PRIx64 ",ports=%s/", down ? "down" : "up", channel,
				     group, value, mask, flattener->kind));
}

/* The length of the name or number at @text, or else 1. */
static size_t token_length(const char *text)
{
	size_t length = 0;

	while (isalnum((unsigned char)text[length]) || text[length] == '_')
		length++;
	return length ?: 1;
}

static void rename_in_formula(json_t *metric, const char *from, const char *to)
{
	struct pmux_buffer renamed = {};
	size_t length;

	for (const char *at = text_of(metric, "formula") ?: ""; *at; at += length) {
		length = token_length(at);
		if (length == strlen(from) && !strncasecmp(at, from, length))
			pmux_buffer_puts(&renamed, to);
		else
			pmux_buffer_add(&renamed, at, length);
	}
	json_string_setn(member(metric, "formula"), renamed.data ?: "", renamed.length);
	free(renamed.data);
}

/* A filter sets occupid for one metric's use of an event, which so becomes an event of its own. */
static int apply_filter(struct flattener *flattener, const char *name, json_t *metric, json_t *use)
{
	json_t *filters = member(member(flattener->component, "filter_specification"), "filters");
	json_t *filter = member(filters, text_of(use, "filter_name") ?: "");
	const char *choice = json_string_value(json_array_get(member(use, "encodings"), 0)) ?: "";
	json_t *encoding = member(member(filter, "encodings"), choice);
	const struct pmux_event_info *event = pmux_core_event(flattener->core,
							      text_of(use, "event") ?: "");
	char *filtered;
	u64 occupid;
	int ret;

	if (!event || !event->uncore || json_array_size(member(use, "encodings")) != 1 ||
	    pmux_telemetry_number(member(encoding, "encoding"), UINT8_MAX, &occupid))
		return fail(flattener, name, "filters",
			    "a filter needs an event, and one of its component's encodings");
	if (!occupid)
		return 0;
	filtered = pmux_format("%s__%s", event->name, choice);
	rename_in_formula(metric, event->name, filtered);
	ret = add_event(flattener, filtered, encoding,
			pmux_format("%.*s,occupid=%" PRIu64 "/", (int)strlen(event->uncore) - 1,
				    event->uncore, occupid));
	free(filtered);
	return ret;
}

static int add_once(struct flattener *flattener, json_t *to, const char *name, json_t *entry)
{
	if (member(to, name))
		return fail(flattener, name, NULL, "it is defined twice");
	if (json_object_size(to) == PMUX_MAX_TELEMETRY_ENTRIES)
		return fail(flattener, name, NULL, "too many entries: the limit is %d",
			    PMUX_MAX_TELEMETRY_ENTRIES);
	json_object_set_new(to, name, json_deep_copy(entry));
	return 0;
}

static int add_metric(struct flattener *flattener, const char *name, json_t *entry)
{
	json_t *uses = member(entry, "filters");
	int ret = add_once(flattener, flattener->metrics, name, entry);

	for (size_t i = 0; !ret && i < json_array_size(uses); i++)
		ret = apply_filter(flattener, name, json_object_get(flattener->metrics, name),
				   json_array_get(uses, i));
	return ret;
}

static int add_group(struct flattener *flattener, const char *name, json_t *entry)
{
	return add_once(flattener, flattener->groups, name, entry);
}

static int add_each(struct flattener *flattener, const char *part, json_t *entries,
		    int (*add)(struct flattener *flattener, const char *name, json_t *entry))
{
	const char *name;
	json_t *entry;

	free(flattener->section);
	flattener->section = flattener->kind ? pmux_format("components.%s.%s", flattener->kind, part) :
					       pmux_strdup(part);
	if (entries && !json_is_object(entries))
		return fail(flattener, NULL, NULL, "expected an object of named entries");
	json_object_foreach(entries, name, entry) {
		int ret = add(flattener, name, entry);

		if (ret)
			return ret;
	}
	return 0;
}

static int add_metrics_and_groups(struct flattener *flattener, json_t *from)
{
	return add_each(flattener, "metrics", member(from, "metrics"), add_metric) ?:
	       add_each(flattener, "groups.metrics", member(member(from, "groups"), "metrics"),
			add_group);
}

static int add_components(struct flattener *flattener)
{
	json_t *components = member(flattener->file->root, "components"), *component;

	json_object_foreach(components, flattener->kind, component) {
		int ret;

		flattener->component = component;
		ret = add_each(flattener, "events", member(component, "events"), add_node_event) ?:
		      add_each(flattener, "watchpoints", member(component, "watchpoints"),
			       add_watchpoint) ?:
		      add_metrics_and_groups(flattener, component);
		if (ret)
			return ret;
	}
	flattener->kind = NULL;
	return 0;
}

/*
 * The file's bandwidths multiply a rate "per 1K clks" by the frequency, and do not divide by 1000.
 * They are in bytes a second, as they claim, only if the frequency is in kHz.
 */
static bool wants_kilohertz(const struct flattener *flattener, json_t *metric)
{
	const char *formula = text_of(metric, "formula");
	json_t *used = member(metric, "metrics");

	if (strstr(formula, "1000") || strcasestr(formula, "1e3"))
		return false;
	for (size_t i = 0; i < json_array_size(used); i++) {
		const char *name = json_string_value(json_array_get(used, i));

		if (strcasestr(text_of(member(flattener->metrics, name ?: ""), "units") ?: "", "per 1K"))
			return true;
	}
	return false;
}

/* Write @metric's formula with those of the metrics that it names in their places. */
static bool expand(const struct flattener *flattener, json_t *metric, unsigned int depth,
		   struct pmux_buffer *out)
{
	bool fits = depth <= MAX_NESTING;
	size_t length;

	for (const char *at = text_of(metric, "formula"); fits && *at; at += length) {
		char *token = pmux_strndup(at, length = token_length(at));
		json_t *inner = isalpha((unsigned char)*at) ? member(flattener->metrics, token) : NULL;

		if (text_of(inner, "formula")) {
			pmux_buffer_putc(out, '(');
			fits = expand(flattener, inner, depth + 1, out);
			pmux_buffer_putc(out, ')');
		} else if (!strcasecmp(token, FREQUENCY)) {
			pmux_buffer_puts(out, wants_kilohertz(flattener, metric) ?
					      "(" CYCLES " / (duration_time / 1e6))" :
					      "(" CYCLES " / (duration_time / 1e9))");
		} else {
			pmux_buffer_puts(out, token);
		}
		fits &= out->length <= PMUX_MAX_FORMULA;
		free(token);
	}
	return fits;
}

static int expand_all(const struct flattener *flattener, json_t *expanded)
{
	const char *name;
	json_t *metric;

	json_object_foreach(flattener->metrics, name, metric) {
		struct pmux_buffer formula = {};
		bool fits = !text_of(metric, "formula") || expand(flattener, metric, 0, &formula);
		json_t *copy = json_deep_copy(metric);

		if (formula.length)
			json_string_setn_nocheck(member(copy, "formula"), formula.data, formula.length);
		if (!strcmp(text_of(copy, "units") ?: "", "None"))
			json_string_set(member(copy, "units"), "");
		json_object_set_new(expanded, name, copy);
		free(formula.data);
		if (!fits)
			return pmux_telemetry_fail(flattener->file, "metrics", name, "formula",
						   "with the metrics that it uses, it passes %d bytes or nests over %d deep; does it use itself?",
						   PMUX_MAX_FORMULA, MAX_NESTING);
	}
	return 0;
}

int pmux_telemetry_cmn_flatten(const struct pmux_telemetry *file, struct pmux_core *core,
			       json_t *metrics, json_t *groups)
{
	struct flattener flattener = {
		.file = file, .core = core, .metrics = json_object(), .groups = groups,
	};
	int ret = add_components(&flattener) ?: add_metrics_and_groups(&flattener, file->root) ?:
		  expand_all(&flattener, metrics);

	json_decref(flattener.metrics);
	free(flattener.section);
	return ret;
}

void pmux_telemetry_cmn_check_product(const struct pmux_telemetry *file)
{
	/* A mesh's identifier begins with its part number. */
	static const char * const products[][2] = {
		{ "CMN?600", "434*" }, { "CMN?650", "436*" }, { "CMN?700", "43c*" }, { "CMN?S3", "43e*" },
	};
	char *identifier = pmux_pmu_read(&(struct pmux_pmu){ .name = "arm_cmn_0" }, "identifier");

	for (size_t i = 0; identifier && file->product && i < ARRAY_SIZE(products); i++)
		if (!fnmatch(products[i][0], file->product, FNM_CASEFOLD) &&
		    fnmatch(products[i][1], identifier, 0))
			pmux_warn("'%s' describes %s, not this mesh (identifier %s): its numbers may not hold here",
				  file->path, file->product, identifier);
	free(identifier);
}
