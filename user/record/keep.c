// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <time.h>

#include "perfdata/notes.h"
#include "record/keep.h"
#include "symbols/build_id_cache.h"
#include "symbols/locate.h"
#include "util/alloc.h"
#include "util/hashmap.h"
#include "util/message.h"

/* The most that is copied while the workload runs. */
#define EARLY_BYTES	(256U << 20)
#define ID_WORDS	howmany(PMUX_BUILD_ID_MAX, sizeof(u64))
#define DELETED		" (deleted)"

struct kept_file {
	struct pmux_mapped_file mapped;	/* owns its path */
	struct pmux_elf *file;		/* NULL once nothing is left to do */
	bool deferred;
	struct kept_file *next;
};

/* What was last found at an inode whose mappings have no build id. */
struct known_inode {
	struct pmux_note_file_id note;
	u8 stamp[PMUX_BUILD_ID_MAX];
};

struct pmux_keep {
	struct pmux_session *session;
	bool cache, defer;
	struct pmux_hashmap files;	/* a build id -> struct kept_file * */
	struct pmux_hashmap inodes;	/* (major, minor, inode) -> struct known_inode */
	struct pmux_note_file_id *notes;
	size_t nr_notes;

	pthread_t copier;
	bool has_copier;
	pthread_mutex_t lock;		/* guards the next three */
	pthread_cond_t changed;
	struct kept_file *queue, **queue_end;
	bool stopping;

	/* The copier's, until it is stopped. */
	u64 early_bytes;
	size_t nr_waiting;
	const char *failed_path;	/* the first file that was not kept, and why */
	int error;
};

struct pmux_keep *pmux_keep_new(struct pmux_session *session, bool cache)
{
	struct pmux_keep *keep = pmux_calloc(1, sizeof(*keep));

	*keep = (struct pmux_keep){
		.session = session,
		.cache = cache,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.changed = PTHREAD_COND_INITIALIZER,
		.queue_end = &keep->queue,
	};
	pmux_hashmap_init(&keep->files, ID_WORDS, 1);
	pmux_hashmap_init(&keep->inodes, 3, howmany(sizeof(struct known_inode), sizeof(u64)));
	return keep;
}

void pmux_keep_defer(struct pmux_keep *keep, bool defer)
{
	if (keep)
		keep->defer = defer;
}

static void release(struct kept_file *kept)
{
	pmux_elf_close(kept->file);
	kept->file = NULL;
}

static int add_if_new(const struct kept_file *kept, const char *leaf, const struct pmux_elf *file)
{
	if (!file || pmux_build_id_cache_has(&kept->mapped, leaf, file))
		return 0;
	return pmux_build_id_cache_add(&kept->mapped, leaf, file);
}

/* Unless the file and its debug file together exceed @budget, copy them. Returns their size. */
static u64 copy(struct pmux_keep *keep, struct kept_file *kept, u64 budget)
{
	struct pmux_elf *debug_file = pmux_locate_debug_file_of(&kept->mapped, kept->file);
	u64 size = kept->file->status.st_size + (debug_file ? debug_file->status.st_size : 0);
	int ret = 0;

	if (size <= budget) {
		ret = add_if_new(kept, PMUX_CACHED_DEBUG_FILE, debug_file);
		ret = add_if_new(kept, PMUX_CACHED_FILE, kept->file) ?: ret;
		release(kept);
	}
	pmux_elf_close(debug_file);
	if (ret && !keep->error) {
		keep->error = -ret;
		keep->failed_path = kept->mapped.path;
	}
	return kept->file ? 0 : size;
}

static struct kept_file *dequeue(struct pmux_keep *keep)
{
	struct kept_file *kept;

	pthread_mutex_lock(&keep->lock);
	while (!keep->queue && !keep->stopping)
		pthread_cond_wait(&keep->changed, &keep->lock);
	kept = keep->queue;
	if (kept)
		keep->queue = kept->next;
	if (!keep->queue)
		keep->queue_end = &keep->queue;
	pthread_mutex_unlock(&keep->lock);
	return kept;
}

/* The home may be slow, and the thread that empties the kernel's rings must not wait for it. */
static void *run_copier(void *context)
{
	struct pmux_keep *keep = context;
	struct kept_file *kept;

	while ((kept = dequeue(keep))) {
		if (pmux_build_id_cache_has(&kept->mapped, PMUX_CACHED_FILE, kept->file))
			release(kept);
		else if (!kept->deferred)
			keep->early_bytes += copy(keep, kept, EARLY_BYTES - keep->early_bytes);
		keep->nr_waiting += !!kept->file;
	}
	return NULL;
}

static void enqueue(struct pmux_keep *keep, struct kept_file *kept)
{
	pthread_mutex_lock(&keep->lock);
	*keep->queue_end = kept;
	keep->queue_end = &kept->next;
	pthread_cond_signal(&keep->changed);
	pthread_mutex_unlock(&keep->lock);
	if (!keep->has_copier)
		keep->has_copier = !pthread_create(&keep->copier, NULL, run_copier, keep);
}

static u64 *slot_of(struct pmux_keep *keep, const struct pmux_mapped_file *mapped)
{
	u64 key[ID_WORDS] = {};

	memcpy(key, mapped->build_id, MIN(mapped->build_id_size, PMUX_BUILD_ID_MAX));
	return pmux_hashmap_at(&keep->files, key);
}

/* Takes @file. */
static void add_file(struct pmux_keep *keep, const struct pmux_mapped_file *mapped,
		     struct pmux_elf *file)
{
	const char *end = strstr(mapped->path, DELETED) ?: strchr(mapped->path, '\0');
	u64 *slot = slot_of(keep, mapped);
	struct kept_file *kept;

	if (!keep->cache || *slot) {
		pmux_elf_close(file);
		return;
	}
	kept = pmux_calloc(1, sizeof(*kept));
	*kept = (struct kept_file){ .mapped = *mapped, .file = file, .deferred = keep->defer };
	kept->mapped.path = pmux_strndup(mapped->path, end - mapped->path);
	*slot = pmux_word_of(kept);
	enqueue(keep, kept);
}

enum way { BY_PATH, BY_CONTAINER, BY_PROGRAM, BY_MAPPING, NR_WAYS };

/* The last two lead to a deleted file too. All but the first need the process alive. */
static char *path_to(const struct pmux_perf_mmap2 *record, enum way way)
{
	switch (way) {
	case BY_PATH:
		return pmux_strdup(record->name);
	case BY_CONTAINER:
		return pmux_format("/proc/%u/root%s", record->pid, record->name);
	case BY_PROGRAM:
		return pmux_format("/proc/%u/exe", record->pid);
	default:
		return pmux_format("/proc/%u/map_files/%" PRIx64 "-%" PRIx64, record->pid,
				   record->start, record->start + record->length);
	}
}

static struct pmux_elf *open_by_build_id(const struct pmux_perf_mmap2 *record)
{
	for (enum way way = 0; way < NR_WAYS; way++) {
		char *path = path_to(record, way);
		struct pmux_elf *file = pmux_elf_open(path);

		free(path);
		if (file && pmux_elf_has_build_id(file, record->build_id, record->build_id_size))
			return file;
		pmux_elf_close(file);
	}
	return NULL;
}

/* A container's file is tried before ours, which could have the same inode number by chance. */
static const enum way ways_to_inode[] = { BY_CONTAINER, BY_PROGRAM, BY_MAPPING, BY_PATH };

static bool stat_inode(const struct pmux_perf_mmap2 *record, struct stat *status)
{
	bool found = false;

	for (size_t i = 0; !found && i < ARRAY_SIZE(ways_to_inode); i++) {
		char *path = path_to(record, ways_to_inode[i]);

		found = !stat(path, status) && status->st_ino == record->inode;
		free(path);
	}
	return found;
}

/* The way that stat_inode() took may have ended since, with the process. */
static struct pmux_elf *open_by_inode(const struct pmux_perf_mmap2 *record)
{
	for (size_t i = 0; i < ARRAY_SIZE(ways_to_inode); i++) {
		char *path = path_to(record, ways_to_inode[i]);
		struct pmux_elf *file = pmux_elf_open(path);

		free(path);
		if (file && file->status.st_ino == record->inode)
			return file;
		pmux_elf_close(file);
	}
	return NULL;
}

static u64 ns_of(const struct timespec *time)
{
	return time->tv_sec * NSEC_PER_SEC + time->tv_nsec;
}

/* Has the file been written since @time? A date in the future says nothing. */
static bool is_written_since(struct pmux_keep *keep, const struct stat *status, u64 time)
{
	struct armpmu_x_clock clock;
	struct timespec now;

	/* In this order, a delay makes the file look older. */
	if (!time || pmux_session_clock(keep->session, &clock))
		return false;
	clock_gettime(CLOCK_REALTIME, &now);
	return ns_of(&now) - ns_of(&status->st_mtim) < clock.now - MIN(time, clock.now);
}

static void set_id(struct pmux_mapped_file *mapped, const u8 *id, size_t size)
{
	mapped->build_id_size = MIN(size, PMUX_BUILD_ID_MAX);
	memcpy(mapped->build_id, id, mapped->build_id_size);
}

/* Give @mapped the id of the file that @record maps, and keep that. */
static void read_id(struct pmux_keep *keep, const struct pmux_perf_mmap2 *record,
		    struct pmux_mapped_file *mapped)
{
	struct pmux_elf *file = open_by_inode(record);

	if (!file)
		return;
	if (file->build_id_size) {
		set_id(mapped, file->build_id, file->build_id_size);
	} else {
		pmux_stamp_make(&file->status, mapped->build_id);
		mapped->build_id_size = PMUX_BUILD_ID_MAX;
	}
	add_file(keep, mapped, file);
}

/* One inode can hold one program after another, so each mapping of it is checked. */
static void identify(struct pmux_keep *keep, const struct pmux_perf_mmap2 *record,
		     struct pmux_mapped_file *mapped)
{
	const struct pmux_sample_id *end = (const void *)((const char *)record +
							  record->header.size);
	u64 key[] = { record->major, record->minor, record->inode }, time = end[-1].time;
	u8 stamp[PMUX_BUILD_ID_MAX];
	struct known_inode *known;
	struct stat status;

	if (!stat_inode(record, &status))
		return;
	known = (struct known_inode *)pmux_hashmap_at(&keep->inodes, key);
	pmux_stamp_make(&status, stamp);
	if (!memcmp(known->stamp, stamp, sizeof(stamp)) && time >= known->note.time) {
		set_id(mapped, known->note.id, known->note.id_size);
		return;
	}
	if (is_written_since(keep, &status, time)) {
		pmux_stamp_of_lost_file(stamp);
		set_id(mapped, stamp, sizeof(stamp));
	} else {
		read_id(keep, record, mapped);
	}
	known->note = (struct pmux_note_file_id){
		.time = time,
		.major = record->major,
		.minor = record->minor,
		.inode = record->inode,
		.id_size = mapped->build_id_size,
	};
	memcpy(known->note.id, mapped->build_id, sizeof(known->note.id));
	memcpy(known->stamp, stamp, sizeof(stamp));
	*pmux_array_push(keep->notes, keep->nr_notes) = known->note;
}

void pmux_keep_mapping(struct pmux_keep *keep, const struct pmux_perf_mmap2 *record,
		       struct pmux_mapped_file *mapped)
{
	struct pmux_elf *file;

	if (mapped->data || mapped->path[0] != '/' || pmux_path_is_anonymous(mapped->path))
		return;
	if (!mapped->build_id_size) {
		identify(keep, record, mapped);
	} else if (keep->cache && !*slot_of(keep, mapped)) {
		/* If the file is out of reach, the next process to map it may do. */
		file = open_by_build_id(record);
		if (file)
			add_file(keep, mapped, file);
	}
}

int pmux_keep_write_ids(struct pmux_keep *keep, struct pmux_writer *writer)
{
	struct pmux_buffer records = {};
	int ret;

	if (!keep)
		return 0;
	pmux_array_for_each(note, keep->notes, keep->nr_notes)
		pmux_encode_update(&records, PMUX_NOTE_FILE_ID, pmux_writer_note_id(writer), note,
				   sizeof(*note));
	ret = pmux_writer_flush(writer, &records);
	free(records.data);
	return ret;
}

bool pmux_keep_stop(struct pmux_keep *keep)
{
	if (!keep)
		return false;
	pthread_mutex_lock(&keep->lock);
	keep->stopping = true;
	pthread_cond_signal(&keep->changed);
	pthread_mutex_unlock(&keep->lock);
	if (keep->has_copier)
		pthread_join(keep->copier, NULL);
	else
		run_copier(keep);
	keep->has_copier = false;
	keep->stopping = false;
	return keep->nr_waiting;
}

static void copy_if_waiting(struct pmux_keep *keep, const u64 *slot)
{
	struct kept_file *kept = pmux_pointer_of(*slot);

	if (kept && kept->file)
		copy(keep, kept, UINT64_MAX);
}

void pmux_keep_waiting(struct pmux_keep *keep, const struct pmux_mapped_file *mapped)
{
	if (keep && mapped)
		copy_if_waiting(keep, slot_of(keep, mapped));
	for (size_t i = 0; keep && !mapped && i < keep->files.count; i++)
		copy_if_waiting(keep, pmux_hashmap_values(&keep->files, i));
}

static void warn_not_kept(const struct pmux_keep *keep)
{
	const char *directory = pmux_build_id_cache_directory();

	if (!directory)
		pmux_warn("HOME is not set, so no copy of %s is kept for later reports; set it, or give -N",
			  keep->failed_path);
	else if (keep->error == ESTALE)
		pmux_warn("%s was written over before a copy could be kept", keep->failed_path);
	else
		pmux_warn("cannot keep a copy of %s in %s: %s\n"
			  "Reports will have its names only until it changes. With -N, pmux does not try.",
			  keep->failed_path, directory, strerror(keep->error));
}

void pmux_keep_free(struct pmux_keep *keep)
{
	if (!keep)
		return;
	pmux_keep_stop(keep);
	if (keep->error)
		warn_not_kept(keep);
	for (size_t i = 0; i < keep->files.count; i++) {
		struct kept_file *kept = pmux_pointer_of(*pmux_hashmap_values(&keep->files, i));

		if (!kept)
			continue;
		release(kept);
		free((char *)kept->mapped.path);
		free(kept);
	}
	pmux_hashmap_free(&keep->files);
	pmux_hashmap_free(&keep->inodes);
	free(keep->notes);
	free(keep);
}
