// SPDX-License-Identifier: GPL-2.0-only
#include <dwarf.h>
#include <errno.h>
#include <stdlib.h>
#include <zstd.h>

#include "symbols/carried.h"
#include "symbols/dso.h"
#include "util/alloc.h"
#include "util/message.h"

#define ARCHIVE_MARK	"archive"
/* Programs shrink about fourfold, but a large table of zeros does far better. */
#define MAX_RATIO	2000
#define ALWAYS_ALLOWED	(256 << 20)

struct pmux_carrier {
	pthread_mutex_t lock;
	struct pmux_embedded_file *files;
	size_t nr_files;
	struct pmux_hashmap done;	/* the hashes of their names */
	int error;
};

/* FNV-1a. It is part of the file format. */
static u64 hash_of(const char *text)
{
	u64 hash = UINT64_C(0xcbf29ce484222325);

	for (; *text; text++)
		hash = (hash ^ (u8)*text) * UINT64_C(0x100000001b3);
	return hash;
}

static char *name_of(const char *role, const char *key)
{
	return pmux_format("%s/%016" PRIx64, role, hash_of(key));
}

/* "PATH elf/BUILDID". A stripped and a whole file can have one build id, but not at one path. */
static char *key_of(const struct pmux_dso *dso)
{
	char *identity = pmux_embed_name(&dso->mapped);
	char *key = pmux_format("%s %s", dso->mapped.path, identity);

	free(identity);
	return key;
}

static u64 most_unpacked(size_t packed)
{
	return ALWAYS_ALLOWED + MAX_RATIO * (u64)packed;
}

static char *unpack(const struct pmux_buffer *packed, size_t *size, s64 *modified)
{
	size_t frame_size = packed->length - MIN(packed->length, sizeof(*modified));
	const char *frame = packed->data + packed->length - frame_size;
	u64 claimed = ZSTD_getFrameContentSize(frame, frame_size);
	/* zstd's values for an error are larger than any limit. */
	char *data = claimed <= most_unpacked(frame_size) ? malloc(claimed + 1) : NULL;

	if (!data || ZSTD_decompress(data, claimed, frame, frame_size) != claimed) {
		free(data);
		return NULL;
	}
	data[claimed] = '\0';
	if (size)
		*size = claimed;
	if (modified)
		memcpy(modified, packed->data, sizeof(*modified));
	return data;
}

bool pmux_symbols_is_archive(struct pmux_symbols *symbols)
{
	return pmux_symbols_embedded(symbols, ARCHIVE_MARK);
}

char *pmux_carried_data(struct pmux_symbols *symbols, const char *role, const char *key,
			size_t *size, s64 *modified)
{
	char *name = name_of(role, key);
	const struct pmux_buffer *packed = pmux_symbols_embedded(symbols, name);
	char *data = packed ? unpack(packed, size, modified) : NULL;

	if (packed && !data && !symbols->options.quiet)
		pmux_warn("the archive's copy of %s is damaged or too large, and is not used", key);
	free(name);
	return data;
}

struct pmux_elf *pmux_carried_elf(const struct pmux_dso *dso, const char *role)
{
	char *key = key_of(dso), *image;
	struct pmux_elf *file;
	s64 modified;
	size_t size;

	image = pmux_carried_data(dso->symbols, role, key, &size, &modified);
	free(key);
	file = image ? pmux_elf_of_image(image, size) : NULL;
	if (!file) {
		free(image);
		return NULL;
	}
	file->image = image;
	free(file->path);
	file->path = pmux_strdup(dso->mapped.path);
	file->status = (struct stat){ .st_size = (off_t)size, .st_mtime = modified };
	return file;
}

char *pmux_carried_or_read(struct pmux_symbols *symbols, const char *key, const char *path,
			   size_t *size)
{
	size_t length = 0;
	char *data = pmux_carried_data(symbols, PMUX_CARRIED_TEXT, key, &length, NULL) ?:
		     pmux_read_regular(path, &length);

	if (data)
		pmux_carry_data(symbols, PMUX_CARRIED_TEXT, key, data, length, 0);
	if (size)
		*size = length;
	return data;
}

struct pmux_carrier *pmux_carrier_new(void)
{
	struct pmux_carrier *carrier = pmux_calloc(1, sizeof(*carrier));

	pthread_mutex_init(&carrier->lock, NULL);
	pmux_hashmap_init(&carrier->done, 1, 1);
	return carrier;
}

void pmux_carrier_free(struct pmux_carrier *carrier)
{
	if (!carrier)
		return;
	pmux_array_for_each(file, carrier->files, carrier->nr_files) {
		free(file->name);
		free(file->contents.data);
	}
	pmux_hashmap_free(&carrier->done);
	free(carrier->files);
	free(carrier);
}

static int pack(struct pmux_carrier *carrier, const char *name, const void *data, size_t size,
		s64 modified)
{
	struct pmux_embedded_file *file = pmux_array_push(carrier->files, carrier->nr_files);
	size_t room = ZSTD_compressBound(size), packed = 0;
	ZSTD_CCtx *zstd = ZSTD_createCCtx();

	file->name = pmux_strdup(name);
	pmux_buffer_add(&file->contents, &modified, sizeof(modified));
	if (zstd) {
		ZSTD_CCtx_setParameter(zstd, ZSTD_c_checksumFlag, 1);
		packed = ZSTD_compress2(zstd, pmux_buffer_extend(&file->contents, room), room, data,
					size);
	}
	ZSTD_freeCCtx(zstd);
	if (!packed || ZSTD_isError(packed))
		return pmux_fail(ENOMEM, "out of memory");
	file->contents.length = sizeof(modified) + packed;
	return 0;
}

void pmux_carry_data(struct pmux_symbols *symbols, const char *role, const char *key,
		     const void *data, size_t size, s64 modified)
{
	struct pmux_carrier *carrier = symbols->carrier;
	char *name;

	if (!carrier)
		return;
	name = name_of(role, key);
	pthread_mutex_lock(&carrier->lock);
	if (!carrier->error && !pmux_symbols_embedded(symbols, name) &&
	    !(*pmux_hashmap_at(&carrier->done, (u64[]){ hash_of(name) }))++)
		carrier->error = pack(carrier, name, data, size, modified);
	pthread_mutex_unlock(&carrier->lock);
	free(name);
}

static int carry_file(struct pmux_dso *dso, const char *role, const struct pmux_elf *file)
{
	char *key = key_of(dso), *image;
	size_t size;
	int ret = 0;

	image = pmux_elf_copy(file, &size);
	if (image)
		pmux_carry_data(dso->symbols, role, key, image, size, file->status.st_mtime);
	else
		ret = pmux_fail(errno, "cannot read %s: %s", file->path, errno == ESTALE ?
				"it changed while it was being read; run the command again" :
				strerror(errno));
	free(image);
	free(key);
	return ret;
}

static void carry_elf(struct pmux_dso *dso, const char *role, const struct pmux_elf *file)
{
	struct pmux_carrier *carrier = dso->symbols->carrier;

	if (file && !carrier->error)
		carrier->error = carry_file(dso, role, file) ?: carrier->error;
}

/* libdw reads the other part only from files that it finds itself. */
static bool is_split(Dwarf *dwarf)
{
	Dwarf_CU *unit = NULL;
	u8 type;

	while (dwarf && !dwarf_get_units(dwarf, unit, &unit, NULL, &type, NULL, NULL))
		if (type == DW_UT_skeleton)
			return true;
	return false;
}

void pmux_carry_dso(struct pmux_dso *dso)
{
	pmux_dso_load(dso->mapped.kernel ? dso->symbols->kernel : dso, PMUX_PART_FUNCTIONS);
	pmux_dso_load(dso, PMUX_PART_DWARF);
	if (is_split(dso->dwarf))
		pmux_dso_warn(dso, "%s has split DWARF, which an archive cannot carry, so its inlined functions and members will be missing; build it without -gsplit-dwarf",
			      dso->name);
	carry_elf(dso, PMUX_CARRIED_FILE, dso->file);
	carry_elf(dso, PMUX_CARRIED_DEBUG_FILE, dso->debug_file);
	carry_elf(dso, PMUX_CARRIED_SHARED_DEBUG_FILE, dso->shared_debug_file);
}

int pmux_carry_finish(struct pmux_symbols *symbols, pmux_embed_emit_fn *emit, void *context)
{
	struct pmux_carrier *carrier = symbols->carrier;
	int ret = carrier->error;

	if (!ret && !pmux_symbols_is_archive(symbols))
		ret = emit(context, ARCHIVE_MARK, "1", 1);
	pmux_array_for_each(file, carrier->files, carrier->nr_files) {
		ret = ret ?: emit(context, file->name, file->contents.data, file->contents.length);
		free(file->contents.data);
		file->contents = (struct pmux_buffer){};
	}
	return ret;
}
