// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "elf/elf_file.h"
#include "profile/file_ids.h"
#include "util/alloc.h"
#include "util/compare.h"

struct listed {
	const struct pmux_file_build_id *entry;
	bool ambiguous;			/* the list has different ids for the path */
};

/* The last mapping of a path on a device. */
struct latest {
	u64 time, inode, generation;
};

struct pmux_file_ids {
	const char *kernel_path;
	struct pmux_hashmap listed;	/* path -> struct listed */
	struct pmux_hashmap latest;	/* (path, device) -> struct latest */
	struct pmux_note_file_id *notes;	/* by time */
	size_t nr_notes, next_note;
	struct pmux_hashmap noted;	/* (device, inode) -> the note that holds now */
};

static void add_listed(struct pmux_file_ids *ids, const char *path,
		       const struct pmux_file_build_id *entry)
{
	struct listed *listed = (void *)pmux_hashmap_at(&ids->listed,
							(u64[]){ pmux_word_of(path) });

	listed->ambiguous |= listed->entry &&
			     memcmp(listed->entry->id, entry->id, sizeof(entry->id)) != 0;
	listed->entry = entry;
}

static void add_mapping(struct pmux_file_ids *ids, const struct pmux_task_change *mapping)
{
	u64 key[] = { pmux_word_of(mapping->name), mapping->device };
	struct latest *latest = (void *)pmux_hashmap_at(&ids->latest, key);

	if (mapping->time >= latest->time)
		*latest = (struct latest){ mapping->time, mapping->inode, mapping->generation };
}

static int compare_notes(const void *left, const void *right)
{
	const struct pmux_note_file_id *a = left, *b = right;

	return pmux_compare(a->time, b->time);
}

struct pmux_file_ids *pmux_file_ids_new(const struct pmux_perf_file *file,
					const struct pmux_threads *threads,
					struct pmux_intern *intern)
{
	struct pmux_file_ids *ids = pmux_calloc(1, sizeof(*ids));

	ids->kernel_path = pmux_intern_string(intern, pmux_strdup(PMUX_KERNEL_MAP_NAME));
	pmux_hashmap_init(&ids->listed, 1, howmany(sizeof(struct listed), sizeof(u64)));
	pmux_hashmap_init(&ids->latest, 2, howmany(sizeof(struct latest), sizeof(u64)));
	pmux_hashmap_init(&ids->noted, 2, 1);
	pmux_array_for_each(entry, file->build_ids, file->nr_build_ids)
		add_listed(ids, pmux_intern_string(intern, pmux_strdup(entry->path)), entry);
	for (size_t i = 0; file->nr_build_ids && i < threads->changes.count; i++) {
		struct pmux_task_change change = pmux_task_changes_get(&threads->changes, i);

		if (change.inode)
			add_mapping(ids, &change);
	}
	pmux_array_for_each(note, file->file_ids, file->nr_file_ids)
		*pmux_array_push(ids->notes, ids->nr_notes) = *note;
	if (ids->nr_notes)
		qsort(ids->notes, ids->nr_notes, sizeof(*ids->notes), compare_notes);
	return ids;
}

void pmux_file_ids_free(struct pmux_file_ids *ids)
{
	pmux_hashmap_free(&ids->listed);
	pmux_hashmap_free(&ids->latest);
	pmux_hashmap_free(&ids->noted);
	free(ids->notes);
	free(ids);
}

static const struct pmux_note_file_id *find_note(struct pmux_file_ids *ids,
						 const struct pmux_task_change *mapping)
{
	const u64 *found;

	while (ids->next_note < ids->nr_notes && ids->notes[ids->next_note].time <= mapping->time) {
		const struct pmux_note_file_id *note = &ids->notes[ids->next_note++];
		u64 key[] = { note->major | (u64)note->minor << 32, note->inode };

		*pmux_hashmap_at(&ids->noted, key) = pmux_word_of(note);
	}
	found = pmux_hashmap_find(&ids->noted, (u64[]){ mapping->device, mapping->inode });
	return found ? pmux_pointer_of(*found) : NULL;
}

/* Did another file take this one's place? What perf finds in /proc has no generation. */
static bool was_replaced(const struct pmux_file_ids *ids, const struct pmux_task_change *mapping)
{
	u64 key[] = { pmux_word_of(mapping->name), mapping->device };
	const struct latest *latest = (void *)pmux_hashmap_find(&ids->latest, key);

	if (!latest || !mapping->inode)
		return false;
	return latest->inode != mapping->inode ||
	       (latest->generation && mapping->generation &&
		latest->generation != mapping->generation);
}

/* perf lists what is at each path when the recording ends. */
static const struct pmux_file_build_id *find_listed(const struct pmux_file_ids *ids,
						    const struct pmux_task_change *mapping)
{
	bool vmlinux = !strncmp(mapping->name, PMUX_KERNEL_MAP_NAME, strlen(PMUX_KERNEL_MAP_NAME));
	u64 path = pmux_word_of(vmlinux ? ids->kernel_path : mapping->name);
	const struct listed *listed = (void *)pmux_hashmap_find(&ids->listed, &path);

	if (!listed || (listed->ambiguous && mapping->inode))
		return NULL;
	return listed->entry;
}

static size_t give(u8 id[PMUX_BUILD_ID_MAX], const u8 *found, size_t size)
{
	size = MIN(size, PMUX_BUILD_ID_MAX);
	memcpy(id, found, size);
	return size;
}

size_t pmux_file_ids_find(struct pmux_file_ids *ids, const struct pmux_task_change *mapping,
			  u8 id[PMUX_BUILD_ID_MAX])
{
	const struct pmux_file_build_id *entry;
	const struct pmux_note_file_id *note;

	if (mapping->build_id_size)
		return give(id, mapping->build_id, mapping->build_id_size);
	note = find_note(ids, mapping);
	if (note)
		return give(id, note->id, note->id_size);
	entry = find_listed(ids, mapping);
	if (entry && was_replaced(ids, mapping)) {
		pmux_stamp_of_lost_file(id);
		return PMUX_BUILD_ID_MAX;
	}
	return entry ? give(id, entry->id, entry->size) : 0;
}
