// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "profile/filter.h"
#include "util/alloc.h"
#include "util/message.h"
#include "util/text.h"

static int parse_ids(struct pmux_id_list *list, const char *option, const char *typed)
{
	char *copy = pmux_strdup(typed ?: ""), *rest = copy, *word;
	int ret = 0;

	while (!ret && (word = pmux_text_next_word(&rest))) {
		u64 id;

		if (pmux_parse_u64(word, &id) || id > INT32_MAX)
			ret = pmux_fail(EINVAL, "%s takes numbers, not '%s'; names go to --comm",
					option, word);
		else
			*pmux_array_push(list->ids, list->count) = (s32)id;
	}
	free(copy);
	if (!ret && typed && !list->count)
		return pmux_fail(EINVAL, "%s is given an empty list", option);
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
	return pmux_name_list_parse(&filter->symbols, "--symbol", input->symbol) ?:
	       pmux_name_list_parse(&filter->comms, "--comm", input->comm) ?:
	       pmux_name_list_parse(&filter->dsos, "--dso", input->dso) ?:
	       parse_ids(&filter->pids, "--pid", input->pid) ?:
	       parse_ids(&filter->tids, "--tid", input->tid);
}

void pmux_filter_free(struct pmux_filter *filter)
{
	pmux_name_list_free(&filter->symbols);
	pmux_name_list_free(&filter->comms);
	pmux_name_list_free(&filter->dsos);
	free(filter->pids.ids);
	free(filter->tids.ids);
}

bool pmux_filter_time_is_relative(const char *typed)
{
	return strpbrk(typed, "+%");
}

/* "2027-01-31 09:30:05.25", as in a log: local time, unless "Z" or an offset follows. */
static bool take_date(const char **text, u64 *time)
{
	struct tm date = { .tm_isdst = -1 }, zone = {};
	const char *rest = strptime(*text, "%Y-%m-%dT%H:%M:%S", &date) ?:
			   strptime(*text, "%Y-%m-%d %H:%M:%S", &date);
	const char *after_zone;
	double fraction = 0;
	time_t seconds;

	if (!rest)
		return false;
	if (*rest == '.')
		fraction = strtod(rest, (char **)&rest);
	after_zone = strptime(rest, "%z", &zone);
	seconds = after_zone ? timegm(&date) - zone.tm_gmtoff : mktime(&date);
	if (seconds < 0 || seconds > UINT32_MAX || fraction >= 1)
		return false;
	*time = seconds * NSEC_PER_SEC + llround(fraction * NSEC_PER_SEC);
	*text = pmux_text_skip_blanks(after_zone ?: rest);
	return true;
}

/* Take "12.5", "+0.5", "10%" or a date from *@text. With none there, *@time stays as it is. */
static bool take_time(struct pmux_filter *filter, const char **text, u64 first, u64 last, u64 *time)
{
	const char *start = pmux_text_skip_blanks(*text);
	char *end;

	*text = start;
	if (take_date(text, time)) {
		filter->is_dated = true;
		return true;
	}
	if (!isdigit((u8)*start) && *start != '.' && *start != '+')
		return true;

	long double value = strtold(start, &end);

	if (*end == '%')
		value = first + value / 100 * (last - first);
	else
		value = (*start == '+' ? first : 0) + value * NSEC_PER_SEC;
	*text = pmux_text_skip_blanks(end + (*end == '%'));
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
	good = take_time(filter, &text, first, last, &filter->first_time) &&
	       (*text == ',' || *text == '-');
	text += good;
	if (!good || !take_time(filter, &text, first, last, &filter->last_time) || *text)
		return pmux_fail(EINVAL,
				 "--time takes START,STOP, not '%s'; each is seconds as 'pmux script' prints them, +SECONDS from the first sample, a percentage, a date and time, or empty",
				 typed);
	if (filter->first_time > filter->last_time)
		return pmux_fail(EINVAL, "--time '%s' stops before it starts", typed);
	filter->by_time = true;
	filter->active = true;
	return 0;
}

bool pmux_id_list_has(const struct pmux_id_list *list, s32 id)
{
	for (size_t i = 0; i < list->count; i++)
		if (list->ids[i] == id)
			return true;
	return !list->count;
}
