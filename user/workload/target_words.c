// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"
#include "workload/target_words.h"

static bool is_plain(const char *word)
{
	for (const char *at = word; *at; at++)
		if (!isalnum((u8)*at) && !strchr("%+,-./:=@_", *at))
			return false;
	return *word;
}

static bool has_control(const char *word)
{
	while (*word && !iscntrl((u8)*word))
		word++;
	return *word;
}

/* A line end cannot be shown as it is, so such a word gets the quotes in which \xNN is a byte. */
void pmux_shell_quote(struct pmux_buffer *line, const char *word)
{
	bool escapes = has_control(word);
	char escape[sizeof("\\xNN")];

	if (is_plain(word)) {
		pmux_buffer_puts(line, word);
		return;
	}
	pmux_buffer_puts(line, escapes ? "$'" : "'");
	for (; *word; word++) {
		snprintf(escape, sizeof(escape), "\\x%02x", (u8)*word);
		if (escapes && (iscntrl((u8)*word) || strchr("'\\", *word)))
			pmux_buffer_puts(line, escape);
		else if (*word == '\'')
			pmux_buffer_puts(line, "'\\''");
		else
			pmux_buffer_putc(line, *word);
	}
	pmux_buffer_putc(line, '\'');
}

static void add_word(struct pmux_buffer *line, const char *before, const char *word)
{
	pmux_buffer_puts(line, before);
	pmux_shell_quote(line, word);
}

static void add_time(struct pmux_buffer *line, const char *before, u64 ns, const char *unit)
{
	if (!ns || ns == PMUX_FOREVER)
		return;
	pmux_buffer_puts(line, before);
	pmux_buffer_decimal(line, howmany(ns, NSEC_PER_MSEC));
	pmux_buffer_puts(line, unit);
}

static void add_tasks(const struct pmux_target *target, struct pmux_buffer *line)
{
	for (size_t i = 0; i < target->nr_pids; i++) {
		pmux_buffer_puts(line, i ? "," : target->threads ? " --tid " : " -p ");
		pmux_buffer_decimal(line, target->pids[i]);
	}
	pmux_array_for_each(cgroup, target->cgroups.list, target->cgroups.count)
		if (cgroup->outermost)
			add_word(line, " -G ", cgroup->name);
	if (target->user)
		add_word(line, " -u ", target->user);
	if (target->typed_inherit)
		pmux_buffer_puts(line, target->no_inherit ? " --no-inherit" : " --inherit");
}

void pmux_target_add_words(const struct pmux_target *target, struct pmux_buffer *line)
{
	if (target->named_cpus) {
		char *cpus = pmux_cpus_format(&target->cpus);

		add_word(line, target->everything ? " -C " : " -c ", cpus);
		free(cpus);
	} else if (target->everything && !target->cgroups.count && !target->user) {
		pmux_buffer_puts(line, " -a");
	}
	add_tasks(target, line);
	add_time(line, " -D ", target->delay, "");
	add_time(line, " --timeout ", target->timeout, "ms");
	for (char **word = target->command; word && *word; word++)
		add_word(line, word == target->command ? " -- " : " ", *word);
}
