// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

#include "spe/sources.h"
#include "util/text.h"

#define MIDR(implementer, part)	((u64)(implementer) << 24 | (part) << 4)
#define MIDR_MODEL		MIDR(0xff, 0xfff)
#define TABLE(list)		{ list, ARRAY_SIZE(list) }
#define ARM_CORE(part)		{ MIDR(0x41, part), TABLE(arm) }
#define SOURCE(number, text, where, ...) \
	{ .code = (number), .name = (text), .level = PMUX_LEVEL_##where, __VA_ARGS__ }

static const struct pmux_spe_source arm[] = {
	SOURCE(0x0, "L1 data cache", L1),
	SOURCE(0x8, "L2 cache", L2),
	SOURCE(0x9, "Peer CPU", L2, .peer = true),
	SOURCE(0xa, "Local cluster", L3, .peer = true),
	SOURCE(0xb, "System cache", L3),
	SOURCE(0xc, "Peer cluster", L3, .peer = true),
	SOURCE(0xd, "Remote", UNKNOWN, .peer = true, .remote = true),
	SOURCE(0xe, "DRAM", RAM),
};

static const struct pmux_spe_source ampereone[] = {
	SOURCE(0x0, "On-chip cache or device", L2, .peer = true),
	SOURCE(0x3, "System cache", L3),
	SOURCE(0x5, "Remote", UNKNOWN, .peer = true, .remote = true),
	SOURCE(0x7, "DRAM", RAM),
	SOURCE(0x8, "L1 data cache", L1),
	SOURCE(0x9, "L2 cache", L2),
};

static const struct pmux_spe_source hip12[] = {
	SOURCE(0, "Peer CPU", L2, .peer = true),
	SOURCE(1, "Peer CPU, modified", L2, .peer = true, .modified = true),
	SOURCE(2, "L3 cache", L3),
	SOURCE(3, "L3 cache, modified", L3, .modified = true),
	SOURCE(4, "Peer cluster", L3, .peer = true),
	SOURCE(5, "Peer cluster, modified", L3, .peer = true, .modified = true),
	SOURCE(6, "Remote cache", CACHE, .peer = true, .remote = true),
	SOURCE(7, "Remote cache, modified", CACHE, .peer = true, .remote = true, .modified = true),
	SOURCE(8, "Local memory", RAM),
	SOURCE(9, "Remote memory", RAM, .remote = true),
	SOURCE(13, "Uncached or device", IO),
	SOURCE(16, "L2 cache", L2),
	SOURCE(17, "L2 cache, modified", L2, .modified = true),
	SOURCE(18, "L1 data cache", L1),
};

static const struct pmux_spe_core built_in[] = {
	ARM_CORE(0xd0c),			/* Neoverse N1 */
	ARM_CORE(0xd49),			/* Neoverse N2 */
	ARM_CORE(0xd40),			/* Neoverse V1 */
	ARM_CORE(0xd4f),			/* Neoverse V2 */
	ARM_CORE(0xd84),			/* Neoverse V3 */
	ARM_CORE(0xd4b),			/* Cortex-A78C */
	ARM_CORE(0xd4d),			/* Cortex-A715 */
	ARM_CORE(0xd81),			/* Cortex-A720 */
	ARM_CORE(0xd89),			/* Cortex-A720AE */
	ARM_CORE(0xd87),			/* Cortex-A725 */
	ARM_CORE(0xd44),			/* Cortex-X1 */
	ARM_CORE(0xd4c),			/* Cortex-X1C */
	ARM_CORE(0xd4e),			/* Cortex-X3 */
	ARM_CORE(0xd82),			/* Cortex-X4 */
	ARM_CORE(0xd85),			/* Cortex-X925 */
	{ MIDR(0x6d, 0xd49), TABLE(arm) },	/* Cobalt 100 */
	{ MIDR(0x4e, 0x010), TABLE(arm) },	/* NVIDIA Olympus */
	{ MIDR(0xc0, 0xac4), TABLE(ampereone) },
	{ MIDR(0x48, 0xd06), TABLE(hip12) },
};

static const struct pmux_spe_sources *find_core(const struct pmux_spe_core *cores, size_t count,
						u64 midr)
{
	for (size_t i = 0; i < count; i++)
		if (!((cores[i].midr ^ midr) & MIDR_MODEL))
			return &cores[i].sources;
	return NULL;
}

const struct pmux_spe_sources *pmux_spe_sources_for(u64 midr,
						    const struct pmux_spe_source_file *file)
{
	const struct pmux_spe_sources *sources = NULL;

	if (file)
		sources = find_core(file->cores, file->count, midr) ?:
			  find_core(file->cores, file->count, 0);
	return sources ?: find_core(built_in, ARRAY_SIZE(built_in), midr);
}

const struct pmux_spe_source *pmux_spe_source_find(const struct pmux_spe_sources *sources, u64 code)
{
	for (size_t i = 0; sources && i < sources->count; i++)
		if (sources->list[i].code == code)
			return &sources->list[i];
	return NULL;
}

const char *pmux_level_name(enum pmux_level level)
{
	static const char *const names[PMUX_LEVELS] = {
		"unknown", "L1", "L2", "L3", "cache", "RAM", "I/O",
	};

	return names[level];
}

int pmux_parse_midr(const char *text, u64 *midr)
{
	char *end;

	text = pmux_text_skip_blanks(text);
	errno = 0;
	*midr = strtoull(text, &end, 16);
	if (!isxdigit((u8)text[0]) || *pmux_text_skip_blanks(end))
		return -EINVAL;
	return errno || *midr > UINT32_MAX ? -EINVAL : 0;
}
