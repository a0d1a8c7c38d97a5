/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * From addresses to names. A resolver belongs to one thread and remembers its
 * answers, so that an address is looked up once. What it returns lives as long as
 * the recording, and equal things have equal pointers, whichever thread asked.
 */
#ifndef PMUX_PROFILE_RESOLVE_H
#define PMUX_PROFILE_RESOLVE_H

#include "profile/sample.h"
#include "util/function_name.h"

#define PMUX_UNKNOWN	"[unknown]"
#define PMUX_MAX_FRAMES	1024

struct pmux_recording;
struct pmux_resolver;

/* A function, or a variable. With no @symbol, the rest of @dso; with no @dso, nowhere. */
struct pmux_sym {
	struct pmux_dso *dso;
	const struct pmux_symbol *symbol;
	const char *name;		/* with no symbol, "[libc.so.6]" or PMUX_UNKNOWN */
	const char *dso_name;	/* as in struct pmux_map, or NULL */
	bool selected;			/* passes --symbol */
	bool inlined;			/* then @symbol has only a name */
};

struct pmux_frame {
	u64 address;
	const struct pmux_map *map;	/* or NULL */
	bool is_return;			/* so the call is just before @address */

	/* Only in a call chain. Inlined functions have frames, at the address of their host. */
	const struct pmux_sym *function;
	const char *call_line;		/* where the frame before was inlined; or NULL */
};

struct pmux_resolver *pmux_resolver_new(struct pmux_recording *recording);
void pmux_resolver_free(struct pmux_resolver *resolver);

/* Fill in a sample's pid, tid, task and map. False if the filters reject it. */
bool pmux_resolve_sample(struct pmux_resolver *resolver, struct pmux_sample *sample);
/* The same in two steps: all filters but --symbol and --dso, and then those two. */
bool pmux_resolve_sample_anywhere(struct pmux_resolver *resolver, struct pmux_sample *sample);
bool pmux_resolve_selects(struct pmux_resolver *resolver, const struct pmux_map *map,
			  u64 address);

/* A time of the recording, in the clock of --clock. */
u64 pmux_resolver_shown_time(const struct pmux_resolver *resolver, u64 time);

/* Times, inclusive, in which a thread keeps its CPU and its name. */
struct pmux_time_range {
	u64 from, until;
};

/*
 * Around the SPE record that was resolved last: when records of its extent with the
 * same context have its task. False if its thread is only a guess.
 */
bool pmux_resolve_time_range(const struct pmux_resolver *resolver, const struct pmux_sample *sample,
			     struct pmux_time_range *range);

/* The code at @address, as the sample's process saw it; or NULL. */
const struct pmux_map *pmux_resolve_map(struct pmux_resolver *resolver,
					const struct pmux_sample *sample, u64 address);
/* One pointer for all the maps that equal @map, which may be NULL. */
const struct pmux_map *pmux_resolve_location(struct pmux_resolver *resolver,
					     const struct pmux_map *map);
/* Never NULL, though @map may be. */
const struct pmux_sym *pmux_resolve_function(struct pmux_resolver *resolver,
					     const struct pmux_map *map, u64 address);
/* How far into its function @address is; with no symbol, how far into its dso. */
u64 pmux_offset_in_function(const struct pmux_sym *function, const struct pmux_map *map,
			    u64 address);
/* "file.c:12", or NULL. */
const char *pmux_resolve_line(struct pmux_resolver *resolver, const struct pmux_map *map,
			      u64 address);
/* The same for a frame, which may be a function that others were inlined in. */
const char *pmux_frame_line(struct pmux_resolver *resolver, const struct pmux_frame *frame);

/* pmux_intern_sym(), through the resolver's own cache, which takes no lock. */
const struct pmux_sym *pmux_resolver_sym(struct pmux_resolver *resolver,
					 struct pmux_dso *dso,
					 const struct pmux_symbol *symbol);
/* For an address that was taken for the kernel's, but is in none of its mappings. */
const struct pmux_map *pmux_resolver_stray_map(struct pmux_resolver *resolver,
					       const struct pmux_sample *sample, u64 address);

/* An address inside the frame's instruction. */
static inline u64 pmux_frame_code(const struct pmux_frame *frame)
{
	return frame->address - frame->is_return;
}

#endif
