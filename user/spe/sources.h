/* SPDX-License-Identifier: GPL-2.0-only */
/* Where a load's data came from. The codes are each vendor's own, so tables go by MIDR. */
#ifndef PMUX_SPE_SOURCES_H
#define PMUX_SPE_SOURCES_H

#include "util/base.h"

enum pmux_level {
	PMUX_LEVEL_UNKNOWN,
	PMUX_LEVEL_L1,
	PMUX_LEVEL_L2,
	PMUX_LEVEL_L3,
	PMUX_LEVEL_CACHE,		/* some cache */
	PMUX_LEVEL_RAM,
	PMUX_LEVEL_IO,
	PMUX_LEVELS
};

struct pmux_spe_source {
	u16 code;
	const char *name;
	enum pmux_level level;
	bool peer;			/* out of another core's cache */
	bool remote;			/* from another socket */
	bool modified;			/* which held it dirty */
};

struct pmux_spe_sources {
	const struct pmux_spe_source *list;
	size_t count;
};

/* The tables of a user's file. */
struct pmux_spe_source_file {
	struct pmux_spe_core *cores;
	size_t count;
};

struct pmux_spe_core {
	u64 midr;			/* 0 for every core */
	struct pmux_spe_sources sources;
};

/* The table of a core, from @file (may be NULL) or else built in; NULL if there is none. */
const struct pmux_spe_sources *pmux_spe_sources_for(u64 midr,
						    const struct pmux_spe_source_file *file);
/* NULL if @sources is NULL or lacks the code. */
const struct pmux_spe_source *pmux_spe_source_find(const struct pmux_spe_sources *sources,
						   u64 code);

/* Hexadecimal, with or without 0x. Silent; -EINVAL. */
int pmux_parse_midr(const char *text, u64 *midr);

/* "L1", "L2", "L3", "cache", "RAM", "I/O" or "unknown". */
const char *pmux_level_name(enum pmux_level level);

#endif
