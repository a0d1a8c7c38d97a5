// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/filter.h"
#include "util/alloc.h"
#include "util/message.h"
#include "util/text.h"

/* Up to the next comma that is not part of a C++ name. */
static size_t name_length(const char *text)
{
	size_t length = 0;

	for (int depth = 0; text[length] && (depth > 0 || text[length] != ','); length++)
		depth += !!strchr("(<", text[length]) - !!strchr(")>", text[length]);
	return length;
}

static int split(struct pmux_name_list *list, const char *option, const char *typed)
{
	for (const char *text = typed; text && *text;) {
		size_t length;

		text += strspn(text, ", \t\r\n");
		length = name_length(text);
		while (length && isspace((u8)text[length - 1]))
			length--;
		if (length)
			*pmux_array_push(list->names, list->count) = pmux_strndup(text, length);
		text += length;
	}
	if (typed && !list->count)
		return pmux_fail(EINVAL, "%s is given an empty list", option);
	return 0;
}

static void free_names(struct pmux_name_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		free(list->names[i]);
	free(list->names);
}

static int parse_ids(struct pmux_id_list *list, const char *option, const char *typed)
{
	struct pmux_name_list words = {};
	int ret = split(&words, option, typed);

	for (size_t i = 0; !ret && i < words.count; i++) {
		u64 id;

		if (pmux_parse_u64(words.names[i], &id) || id > INT32_MAX)
			ret = pmux_fail(EINVAL, "%s takes numbers, not '%s'; names go to --comm",
					option, words.names[i]);
		else
			*pmux_array_push(list->ids, list->count) = (s32)id;
	}
	free_names(&words);
	return ret;
}

int pmux_filter_parse(struct pmux_filter *filter, const struct pmux_input *input)
{
	filter->by_cpu = input->cpu;
	filter->active = input->symbol || input->comm || input->dso || input->cpu || input->pid ||
			 input->tid;
	if (input->cpu && pmux_cpus_parse(input->cpu, &filter->cpus))
		return pmux_fail(EINVAL, "--cpu takes a list of CPUs, such as 0-3,8, not '%s'",
				 input->cpu);
	return split(&filter->symbols, "--symbol", input->symbol) ?:
	       split(&filter->comms, "--comm", input->comm) ?:
	       split(&filter->dsos, "--dso", input->dso) ?:
	       parse_ids(&filter->pids, "--pid", input->pid) ?:
	       parse_ids(&filter->tids, "--tid", input->tid);
}

void pmux_filter_free(struct pmux_filter *filter)
{
	free_names(&filter->symbols);
	free_names(&filter->comms);
	free_names(&filter->dsos);
	free(filter->pids.ids);
	free(filter->tids.ids);
}

bool pmux_filter_time_is_relative(const char *typed)
{
	return strpbrk(typed, "+%");
}

/* Take "12.5", "+0.5" or "10%" from *@text. With none of them there, *@time stays as it is. */
static bool take_time(const char **text, u64 first, u64 last, u64 *time)
{
	const char *start = *text + strspn(*text, " ");
	char *end;

	*text = start;
	if (!isdigit((u8)*start) && *start != '.' && *start != '+')
		return true;

	long double value = strtold(start, &end);

	if (*end == '%')
		value = first + value / 100 * (last - first);
	else
		value = (*start == '+' ? first : 0) + value * NSEC_PER_SEC;
	*text = end + (*end == '%');
	*text += strspn(*text, " ");
	if (end == start || !(value >= 0 && value < 0x1p63L))
		return false;
	*time = llroundl(value);
	return true;
}

int pmux_filter_set_time(struct pmux_filter *filter, const char *typed, u64 first, u64 last)
{
	const char *text = typed;
	bool good;

	filter->last_time = UINT64_MAX;
	good = take_time(&text, first, last, &filter->first_time) && (*text == ',' || *text == '-');
	text += good;
	if (!good || !take_time(&text, first, last, &filter->last_time) || *text)
		return pmux_fail(EINVAL,
				 "--time takes START,STOP, not '%s'; each is seconds as 'pmux script' prints them, +SECONDS from the first sample, a percentage, or empty",
				 typed);
	if (filter->first_time > filter->last_time)
		return pmux_fail(EINVAL, "--time '%s' stops before it starts", typed);
	filter->by_time = true;
	filter->active = true;
	return 0;
}

/* Does @pattern match the first @length bytes of @name? */
static bool matches(const char *pattern, const char *name, size_t length)
{
	bool prefix = pattern[0] == '^';
	size_t wanted = strlen(pattern + prefix);
	bool suffix = wanted && pattern[prefix + wanted - 1] == '$';

	wanted -= suffix;
	if (wanted > length || (prefix == suffix && wanted != length))
		return false;
	return !strncasecmp(pattern + prefix, name + (suffix ? length - wanted : 0), wanted);
}

static bool has(const struct pmux_name_list *list, const char *name, size_t length)
{
	for (size_t i = 0; i < list->count; i++)
		if (matches(list->names[i], name, length))
			return true;
	return !list->count;
}

bool pmux_filter_has_symbol(const struct pmux_filter *filter, const char *name)
{
	return !filter->symbols.count || has(&filter->symbols, name, strlen(name)) ||
	       has(&filter->symbols, name, strcspn(name, "("));
}

bool pmux_filter_has_comm(const struct pmux_filter *filter, const char *comm)
{
	return comm ? has(&filter->comms, comm, strlen(comm)) : !filter->comms.count;
}

bool pmux_filter_has_dso(const struct pmux_filter *filter, const char *name, const char *path)
{
	return has(&filter->dsos, name, strlen(name)) || has(&filter->dsos, path, strlen(path));
}

bool pmux_id_list_has(const struct pmux_id_list *list, s32 id)
{
	for (size_t i = 0; i < list->count; i++)
		if (list->ids[i] == id)
			return true;
	return !list->count;
}
