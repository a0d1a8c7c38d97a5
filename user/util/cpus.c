// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <errno.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"
#include "util/cpus.h"
#include "util/file.h"
#include "util/message.h"
#include "util/text.h"

unsigned int pmux_cpus_next(const struct pmux_cpus *cpus, unsigned int cpu)
{
	for (; cpu < PMUX_MAX_CPUS; cpu = (cpu / 64 + 1) * 64) {
		u64 rest = cpus->bits[cpu / 64] >> (cpu % 64);

		if (rest)
			return cpu + __builtin_ctzll(rest);
	}
	return PMUX_MAX_CPUS;
}

unsigned int pmux_cpus_count(const struct pmux_cpus *cpus)
{
	unsigned int count = 0;

	for (size_t i = 0; i < ARRAY_SIZE(cpus->bits); i++)
		count += __builtin_popcountll(cpus->bits[i]);
	return count;
}

static int parse_cpu(const char **text, unsigned long *cpu)
{
	char *end;

	*text = pmux_text_skip_blanks(*text);
	if (!isdigit((u8)**text))
		return -EINVAL;
	*cpu = strtoul(*text, &end, 10);
	*text = pmux_text_skip_blanks(end);
	return *cpu < PMUX_MAX_CPUS ? 0 : -ERANGE;
}

int pmux_cpus_parse(const char *list, struct pmux_cpus *cpus)
{
	do {
		unsigned long first, last;
		int ret = parse_cpu(&list, &first);

		if (ret)
			return ret;
		last = first;
		if (*list == '-') {
			list++;
			ret = parse_cpu(&list, &last);
			if (ret)
				return ret;
		}
		if (last < first)
			return -EINVAL;
		while (first <= last)
			pmux_cpus_add(cpus, first++);
		/* White space alone separates too, as seq prints a list. */
		list += strspn(list, "," PMUX_BLANKS);
	} while (*list);
	return 0;
}

char *pmux_cpus_format(const struct pmux_cpus *cpus)
{
	char *list = pmux_calloc(pmux_cpus_count(cpus) + 1, sizeof("4095,"));
	char *out = list;

	pmux_for_each_cpu(cpu, cpus) {
		if (!cpu || !pmux_cpus_has(cpus, cpu - 1))
			out += sprintf(out, "%s%u", out == list ? "" : ",", cpu);
		else if (!pmux_cpus_has(cpus, cpu + 1))
			out += sprintf(out, "-%u", cpu);
	}
	return list;
}

static int read_list(const char *path, struct pmux_cpus *cpus)
{
	char *list = pmux_file_read(path, NULL);
	int ret;

	*cpus = (struct pmux_cpus){};
	if (!list)
		return pmux_fail(errno, "cannot read %s: %s; is sysfs mounted?", path,
				 strerror(errno));
	ret = pmux_cpus_parse(list, cpus);
	free(list);
	if (ret)
		pmux_error("%s is not a list of CPUs below %d", path, PMUX_MAX_CPUS);
	return ret;
}

int pmux_cpus_online(struct pmux_cpus *cpus)
{
	return read_list("/sys/devices/system/cpu/online", cpus);
}

int pmux_cpus_present(struct pmux_cpus *cpus)
{
	return read_list("/sys/devices/system/cpu/present", cpus);
}

int pmux_cpus_allowed(struct pmux_cpus *cpus)
{
	return sched_getaffinity(0, sizeof(cpus->bits), (cpu_set_t *)cpus->bits) ? -errno : 0;
}

int pmux_stay_on_cpu(unsigned int cpu)
{
	struct pmux_cpus cpus = {};

	pmux_cpus_add(&cpus, cpu);
	return sched_setaffinity(0, sizeof(cpus.bits), (const cpu_set_t *)cpus.bits) ? -errno : 0;
}
