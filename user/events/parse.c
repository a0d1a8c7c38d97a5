// SPDX-License-Identifier: GPL-2.0-only
/*
 *	list     = item { "," item }
 *	item     = event | "{" event { "," event } "}" [ ":" modifiers ]
 *	event    = [ SYSTEM ":" ] NAME [ ":" modifiers ] | PMU "/" terms "/" [ [ ":" ] modifiers ]
 *	         | "/" CLASS "/" NAME
 *
 * An uncore event is only recognised here. user/uncore parses it, for the PMUs that it names.
 */
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "events/names.h"
#include "events/tracepoint.h"
#include "util/alloc.h"
#include "util/message.h"
#include "util/text.h"

#define MAX_PRECISE	3
/* What ends an event in a list, which may have come from a file with one on each line. */
#define SEPARATORS	"," PMUX_LINE_ENDS

/* The value in "@key=value", or NULL. */
static const char *value_of(const char *term, const char *key)
{
	size_t size = strlen(key);

	if (strncasecmp(term, key, size))
		return NULL;
	term = pmux_text_skip_blanks(term + size);
	return *term == '=' ? term + 1 : NULL;
}

/* -ENOENT, silently, if @term is about something else. */
static int parse_rate(const char *term, struct pmux_event *event)
{
	const char *freq = value_of(term, "freq");
	const char *number = freq ?: value_of(term, "period");
	u64 value;

	if (!number && !isdigit((unsigned char)*term))
		return -ENOENT;
	number = number ?: term;
	if (pmux_parse_u64(number, &value) || !value)
		return pmux_fail(EINVAL, "'%s': the %s must be a whole number above 0, not '%s'",
				 event->name, freq ? "frequency" : "period", number);
	if (event->period || event->freq)
		return pmux_fail(EINVAL, "'%s' has two periods or frequencies; give one",
				 event->name);
	*(freq ? &event->freq : &event->period) = value;
	return 0;
}

static int parse_letters(const char *letters, struct pmux_event *event)
{
	if (strpbrk(letters, "De") && !letters[strspn(letters, "ukpsUKPSDe")])
		return pmux_fail(EINVAL, "'%s': perf's :D and :e are the option --exclusive here",
				 event->name);
	if (!*letters || letters[strspn(letters, "ukpsUKPS")])
		return pmux_fail(EINVAL, "'%s': '%s' is not a modifier; use %s", event->name,
				 letters, ":u, :k, :p, :S, :N, :period=N or :freq=N");
	for (; *letters; letters++) {
		int letter = tolower((unsigned char)*letters);

		event->user |= letter == 'u';
		event->kernel |= letter == 'k';
		event->sample_read |= letter == 's';
		event->precise += letter == 'p' && event->precise < MAX_PRECISE;
	}
	return 0;
}

static int parse_modifiers(char *modifiers, struct pmux_event *event)
{
	int ret = 0;

	while (modifiers && !ret) {
		char *modifier = pmux_text_trim(strsep(&modifiers, ":"));

		ret = parse_rate(modifier, event);
		if (ret == -ENOENT)
			ret = parse_letters(modifier, event);
	}
	return ret;
}

static int too_big(const char *number)
{
	return pmux_fail(ERANGE, "'%s' is not an event number: they run from 0 to %#x", number,
			 PMUX_MAX_EVENT_CODE);
}

static int take_as_uncore(struct pmux_event *event)
{
	event->kind = PMUX_EVENT_UNCORE;
	event->uncore = event->name;
	return 0;
}

/* With @pmus, a name that the core lacks may be an uncore PMU's. */
static int parse_name(const char *name, const struct pmux_core *core, const struct pmux_pmus *pmus,
		      struct pmux_event *event)
{
	struct pmux_suggest suggest = { .typed = name };
	int ret = pmux_event_resolve(name, core, event);

	if (ret != -ENOENT)
		return ret ? too_big(name) : 0;
	if (pmux_core_metric(core, name) || pmux_core_group(core, name))
		return pmux_fail(ENOENT, "'%s' is a metric, not an event; use 'pmux stat -m %s'",
				 name, name);
	pmux_event_suggest(core, &suggest);
	if (pmus && pmux_pmus_have_event(pmus, name, &suggest))
		return take_as_uncore(event);
	if (!strncasecmp(name, "arm_spe", strlen("arm_spe")))
		return pmux_fail(ENOENT, "'%s' needs its slashes, as in 'arm_spe_0//'", name);
	if (!strncasecmp(name, "0x", 2))
		return pmux_fail(ENOENT, "'%s' is not an event; write a raw number as 'r%s'", name,
				 name + 2);
	return pmux_fail(ENOENT, "'%s' is not an event.%s 'pmux list' shows them all.", name,
			 pmux_suggest_text(&suggest));
}

/* Does "@first:@rest" name a tracepoint, and not a mistyped event with modifiers? */
static bool is_tracepoint(const char *first, const char *rest, const struct pmux_core *core)
{
	size_t length;

	if (!rest || pmux_event_resolve(first, core, &(struct pmux_event){}) != -ENOENT)
		return false;
	rest = pmux_text_skip_blanks(rest);
	length = strcspn(rest, ":=");
	return rest[length] != '=' && strspn(rest, "ukpsUKPSDe0123456789x ") < length;
}

static int parse_plain(char *rest, const struct pmux_core *core, const struct pmux_pmus *pmus,
		       struct pmux_event *event)
{
	const char *first = pmux_text_trim(strsep(&rest, ":"));
	int id;

	if (!is_tracepoint(first, rest, core))
		return parse_name(first, core, pmus, event) ?: parse_modifiers(rest, event);
	id = pmux_tracepoint_id(first, pmux_text_trim(strsep(&rest, ":")));
	if (id < 0)
		return pmux_fail(-id, "'%s' is not an event, nor usable as a tracepoint: %s",
				 event->name, pmux_tracepoint_explain(id));
	event->kind = PMUX_EVENT_TRACEPOINT;
	event->code = id;
	return parse_modifiers(rest, event);
}

/* 1 if @term named the event. */
static int parse_pmu_term(const char *term, const struct pmux_core *core, struct pmux_event *event)
{
	const char *number = value_of(term, "event") ?: value_of(term, "config");
	u64 code;
	int ret;

	if (number) {
		if (pmux_parse_u64(number, &code) || code > PMUX_MAX_EVENT_CODE)
			return too_big(number);
		event->code = code;
		return 1;
	}
	/* Every count has 64 bits already. */
	if (!strcasecmp(term, "long") || value_of(term, "long"))
		return 0;
	ret = parse_rate(term, event);
	if (ret != -ENOENT)
		return ret;
	if (strchr(term, '='))
		return pmux_fail(EINVAL, "'%s': '%s' is not a term; use event=, period= or freq=",
				 event->name, term);
	return parse_name(term, core, NULL, event) ?: 1;
}

/* @named: how many events were named before the terms. */
static int parse_pmu_terms(char *terms, int named, const struct pmux_core *core,
			   struct pmux_event *event)
{
	while (terms && *terms) {
		int ret = parse_pmu_term(pmux_text_trim(strsep(&terms, ",")), core, event);

		if (ret < 0)
			return ret;
		named += ret;
	}
	if (named != 1)
		return pmux_fail(EINVAL, "'%s' must name one event, as in %s", event->name,
				 "'armv8_pmuv3_0/event=0x11/'");
	return 0;
}

/* "@stem", or "@stem_N". */
static bool is_unit(const char *name, const char *stem)
{
	const char *rest;

	if (strncasecmp(name, stem, strlen(stem)))
		return false;
	rest = name + strlen(stem);
	return !*rest || (*rest == '_' && !rest[1 + strspn(rest + 1, "0123456789")]);
}

static bool is_core_pmu(const char *name)
{
	return !strncasecmp(name, "armv8_", 6) || !strncasecmp(name, "armv9_", 6) ||
	       !strcasecmp(name, "cpu");
}

static int parse_with_terms(char *rest, const struct pmux_core *core, struct pmux_event *event)
{
	const char *unit = pmux_text_trim(strsep(&rest, "/"));
	char *terms = strsep(&rest, "/");
	bool is_event = !pmux_event_resolve(unit, core, event);	/* as in cycles/period=N/ */
	int ret = 0;

	if (!is_event && !is_unit(unit, "arm_spe") && !is_core_pmu(unit))
		return take_as_uncore(event);
	if (!rest)
		return pmux_fail(EINVAL, "'%s' lacks its closing '/'", event->name);
	if (is_event || is_core_pmu(unit)) {
		ret = parse_pmu_terms(terms, is_event, core, event);
	} else {
		event->kind = PMUX_EVENT_SPE;
		event->spe_terms = pmux_strdup(terms);
	}
	rest = pmux_text_trim(rest);
	if (ret || !*rest)
		return ret;
	return parse_modifiers(rest + (*rest == ':'), event);
}

/* The size of the event at @text: a comma between slashes does not end it. */
static size_t event_size(const char *text)
{
	bool in_terms = false, has_terms = *text != '/';
	size_t size;

	for (size = 0; text[size] && (in_terms || !strchr(SEPARATORS "{}", text[size])); size++)
		in_terms ^= has_terms && text[size] == '/';
	return size;
}

static int parse_event(const char **at, const struct pmux_core *core, struct pmux_event_list *list)
{
	char *copy = pmux_strndup(*at, event_size(*at));
	struct pmux_event *event = pmux_array_push(list->events, list->count);
	char *rest;
	int ret;

	*at += strlen(copy);
	rest = pmux_text_one_line(copy);
	event->name = pmux_strdup(rest);
	if (list->count > PMUX_MAX_EVENTS)
		ret = pmux_fail(E2BIG, "too many events: the limit is %d", PMUX_MAX_EVENTS);
	else if (!*rest && **at == '{')
		ret = pmux_fail(EINVAL, "a group cannot hold another group, at '%s'", *at);
	else if (!*rest)
		ret = pmux_fail(EINVAL, "an event's name is missing %s%s",
				**at ? "before " : "at the end of the list", *at);
	else if (strchr(rest, '/'))
		ret = parse_with_terms(rest, core, event);
	else
		ret = parse_plain(rest, core, list->pmus, event);
	if (!ret && event->kind == PMUX_EVENT_UNCORE && !list->pmus)
		ret = pmux_fail(EINVAL, "'%s': samples come only from %s; 'pmux stat' counts uncore PMUs",
				event->name, "the core's PMU (armv8_pmuv3_0/.../) and SPE (arm_spe_0/.../)");
	free(copy);
	return ret;
}

/* What follows a group's brace holds for each member that does not say otherwise. */
static int parse_group_modifiers(const char **at, struct pmux_event *members, size_t count)
{
	struct pmux_event shared = { .name = pmux_strndup(*at, strcspn(*at, SEPARATORS)) };
	char *copy = pmux_strdup(shared.name + 1);
	int ret = parse_modifiers(copy, &shared);

	*at += strlen(shared.name);
	members->sample_read |= shared.sample_read;
	pmux_array_for_each(event, members, count) {
		if (!event->user && !event->kernel) {
			event->user = shared.user;
			event->kernel = shared.kernel;
		}
		if (!event->period && !event->freq) {
			event->period = shared.period;
			event->freq = shared.freq;
		}
		event->precise = MAX(event->precise, shared.precise);
	}
	free(shared.name);
	free(copy);
	return ret;
}

/* Step over a comma or a line end, and the white space around it. False if there is neither. */
static bool take_separator(const char **at)
{
	const char *next = pmux_text_skip_blanks(*at);
	bool found = *next == ',' || *at + strcspn(*at, PMUX_LINE_ENDS) < next;

	*at = pmux_text_skip_blanks(next + (*next == ','));
	return found;
}

static int parse_group(const char **at, const struct pmux_core *core, struct pmux_event_list *list)
{
	const char *start = *at;
	size_t first = list->count;
	const char *after;

	list->nr_groups++;
	*at = pmux_text_skip_blanks(*at + 1);
	do {
		int ret = parse_event(at, core, list);

		if (ret)
			return ret;
		list->events[list->count - 1].group = list->nr_groups;
	} while (take_separator(at) && **at && **at != '}');
	if (**at != '}')
		return pmux_fail(EINVAL, "the group '%s' lacks its closing '}'", start);
	after = pmux_text_skip_blanks(++*at);
	if (*after != ':')
		return 0;
	*at = after;
	return parse_group_modifiers(at, &list->events[first], list->count - first);
}

int pmux_events_parse(const char *text, const struct pmux_core *core,
		      struct pmux_event_list *list)
{
	const char *at = pmux_text_skip_blanks(text);

	if (strnlen(text, PMUX_MAX_EVENT_STRING + 1) > PMUX_MAX_EVENT_STRING)
		return pmux_fail(E2BIG, "the list of events is too long: the limit is %d bytes",
				 PMUX_MAX_EVENT_STRING);
	do {
		int ret = *at == '{' ? parse_group(&at, core, list) : parse_event(&at, core, list);

		if (ret)
			return ret;
		if (!take_separator(&at) && *at)
			return pmux_fail(EINVAL, "'%s': expected a comma before '%s'", text, at);
	} while (*at);

	for (size_t i = 0; i < list->count; i++)
		if (!list->events[i].user && !list->events[i].kernel) {
			list->events[i].user = true;
			list->events[i].kernel = true;
		}
	return 0;
}

void pmux_events_free(struct pmux_event_list *list)
{
	for (size_t i = 0; i < list->count; i++) {
		free(list->events[i].name);
		free(list->events[i].spe_terms);
	}
	free(list->events);
	*list = (struct pmux_event_list){};
}
