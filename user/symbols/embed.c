// SPDX-License-Identifier: GPL-2.0-only
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

#include "elf/elf_symbols.h"
#include "symbols/dso.h"
#include "symbols/embed.h"
#include "util/alloc.h"
#include "util/message.h"

/* Until the recording ends, each file holds a mapping. */
#define FILES_MAX	4096

struct hidden_file {
	char *name;
	struct pmux_elf *file;
};

struct pmux_embed {
	bool vdso;
	bool overflowed;
	struct pmux_embedded_file *added;
	size_t nr_added;
	struct hidden_file *files;
	size_t nr_files;
	void *seen;		/* a tsearch() tree of the names of files dealt with */
};

struct pmux_embed *pmux_embed_new(void)
{
	return pmux_calloc(1, sizeof(struct pmux_embed));
}

char *pmux_embed_name(const struct pmux_mapped_file *file)
{
	char *id, *name;

	if (!file->build_id_size)
		return pmux_format(PMUX_EMBEDDED_ELF "inode-%" PRIu64, file->inode);
	id = pmux_build_id_format(file->build_id, MIN(file->build_id_size, PMUX_BUILD_ID_MAX));
	name = pmux_format(PMUX_EMBEDDED_ELF "%s", id);
	free(id);
	return name;
}

char *pmux_embed_jitdump_name(const struct pmux_mapped_file *file)
{
	return pmux_format(PMUX_EMBEDDED_JITDUMP "%u-%" PRIu64, file->pid, file->inode);
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(a, b);
}

/* Keep the file at @inside, if it is the mapped one and @mapped's own path leads elsewhere. */
static void keep_if_hidden(struct pmux_embed *embed, const struct pmux_mapped_file *mapped,
			   const char *inside, const struct stat *theirs)
{
	struct hidden_file *kept;
	struct pmux_elf *file;
	struct stat ours;

	if (!stat(mapped->path, &ours) && ours.st_dev == theirs->st_dev &&
	    ours.st_ino == theirs->st_ino)
		return;
	if (embed->nr_files == FILES_MAX) {
		embed->overflowed = true;
		return;
	}
	file = pmux_elf_open(inside);
	if (!file || (mapped->build_id_size ?
		      !pmux_elf_has_build_id(file, mapped->build_id, mapped->build_id_size) :
		      file->status.st_ino != mapped->inode)) {
		pmux_elf_close(file);
		return;
	}
	kept = pmux_array_push(embed->files, embed->nr_files);
	*kept = (struct hidden_file){ pmux_embed_name(mapped), file };
}

static void note_file(struct pmux_embed *embed, const struct pmux_mapped_file *mapped)
{
	char *inside = pmux_format("/proc/%u/root%s", mapped->pid, mapped->path);
	char *name = pmux_embed_name(mapped);
	char *key = pmux_format("%s %s", name, mapped->path);
	struct stat theirs;

	/* If this process is gone already, the next one to map the file may do. */
	if (!tfind(key, &embed->seen, compare_names) && !stat(inside, &theirs)) {
		tsearch(pmux_strdup(key), &embed->seen, compare_names);
		keep_if_hidden(embed, mapped, inside, &theirs);
	}
	free(key);
	free(name);
	free(inside);
}

void pmux_embed_mapping(struct pmux_embed *embed, const struct pmux_mapped_file *file)
{
	if (file->kernel || file->data)
		return;
	if (!strcmp(file->path, "[vdso]"))
		embed->vdso = true;
	else if (file->path[0] == '/' && !pmux_path_is_anonymous(file->path))
		note_file(embed, file);
}

void pmux_embed_add(struct pmux_embed *embed, char *name, const struct pmux_buffer *contents)
{
	struct pmux_embedded_file *added;

	if (tfind(name, &embed->seen, compare_names)) {
		free(name);
		return;
	}
	tsearch(pmux_strdup(name), &embed->seen, compare_names);
	added = pmux_array_push(embed->added, embed->nr_added);
	added->name = name;
	pmux_buffer_add(&added->contents, contents->data, contents->length);
}

void *pmux_vdso_copy(size_t *size)
{
	const Elf64_Ehdr *header = (const void *)getauxval(AT_SYSINFO_EHDR);

	if (!header || header->e_ident[EI_CLASS] != ELFCLASS64)
		return NULL;
	/* The section headers come last. */
	*size = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
	return memcpy(pmux_calloc(*size, 1), header, *size);
}

static void list_symbols(struct pmux_buffer *list, const struct pmux_symtab *table, u64 shift)
{
	for (size_t i = 0; i < table->count; i++) {
		pmux_buffer_hex(list, table->symbols[i].start + shift);
		pmux_buffer_putc(list, ' ');
		pmux_buffer_hex(list, table->symbols[i].size);
		pmux_buffer_putc(list, ' ');
		pmux_buffer_text(list, table->symbols[i].raw_name);
		pmux_buffer_putc(list, '\n');
	}
}

/* A file's symbols in the form of a JIT's map, by offset: a report will not have its segments. */
static char *list_file(const struct pmux_elf *file, size_t *size)
{
	struct pmux_symtab functions = {}, variables = {}, plt = {};
	struct pmux_buffer list = {};
	GElf_Phdr code = {};

	for (int i = 0; gelf_getphdr(file->elf, i, &code); i++)
		if (code.p_type == PT_LOAD && (code.p_flags & PF_X))
			break;
	pmux_elf_read_symbols(file->elf, NULL, false, &functions);
	pmux_elf_read_symbols(file->elf, NULL, true, &variables);
	pmux_elf_read_plt(file, &functions, &plt);
	list_symbols(&list, &functions, code.p_offset - code.p_vaddr);
	list_symbols(&list, &variables, code.p_offset - code.p_vaddr);
	list_symbols(&list, &plt, code.p_offset - code.p_vaddr);
	pmux_symtab_free(&functions);
	pmux_symtab_free(&variables);
	pmux_symtab_free(&plt);
	*size = list.length;
	return list.data;
}

struct sender {
	pmux_embed_emit_fn *emit;
	void *context;
	int error;
};

static void send_file(struct sender *sender, const char *name, const void *data, size_t size)
{
	if (data && size && !sender->error)
		sender->error = sender->emit(sender->context, name, data, size);
}

int pmux_embed_emit(const struct pmux_embed *embed, pmux_embed_emit_fn *emit, void *context)
{
	struct sender sender = { .emit = emit, .context = context };
	size_t size = 0;
	void *data;

	if (!embed)
		return 0;
	data = embed->vdso ? pmux_vdso_copy(&size) : NULL;
	send_file(&sender, PMUX_EMBEDDED_VDSO, data, size);
	free(data);
	pmux_array_for_each(added, embed->added, embed->nr_added)
		send_file(&sender, added->name, added->contents.data, added->contents.length);
	pmux_array_for_each(hidden, embed->files, embed->nr_files) {
		/* A file that has been written over has another program's names. */
		data = pmux_elf_has_changed(hidden->file) ? NULL : list_file(hidden->file, &size);
		send_file(&sender, hidden->name, data, size);
		free(data);
	}
	return sender.error;
}

void pmux_embed_free(struct pmux_embed *embed)
{
	if (!embed)
		return;
	pmux_array_for_each(added, embed->added, embed->nr_added) {
		free(added->name);
		free(added->contents.data);
	}
	pmux_array_for_each(hidden, embed->files, embed->nr_files) {
		free(hidden->name);
		pmux_elf_close(hidden->file);
	}
	if (embed->overflowed)
		pmux_warn("the recording keeps the names of only %d files of containers",
			  FILES_MAX);
	tdestroy(embed->seen, free);
	free(embed->files);
	free(embed->added);
	free(embed);
}

size_t pmux_build_id_of_file(const char *path, u8 id[PMUX_BUILD_ID_MAX])
{
	struct pmux_elf *file = pmux_elf_open(path);
	size_t size = file ? MIN(file->build_id_size, PMUX_BUILD_ID_MAX) : 0;

	if (size)
		memcpy(id, file->build_id, size);
	pmux_elf_close(file);
	return size;
}

static size_t build_id_in_notes(const char *path, u8 id[PMUX_BUILD_ID_MAX])
{
	size_t size = 0, found = 0;
	char *notes = pmux_read_regular(path, &size);
	Elf64_Nhdr note;

	for (size_t at = 0; !found && at + sizeof(note) <= size;) {
		const char *name = notes + at + sizeof(note);

		memcpy(&note, notes + at, sizeof(note));
		at += sizeof(note) + roundup((size_t)note.n_namesz, 4) +
		      roundup((size_t)note.n_descsz, 4);
		if (at <= size && note.n_type == NT_GNU_BUILD_ID && note.n_namesz == 4 &&
		    !memcmp(name, "GNU", 4)) {
			found = MIN(note.n_descsz, PMUX_BUILD_ID_MAX);
			memcpy(id, name + 4, found);
		}
	}
	free(notes);
	return found;
}

size_t pmux_build_id_of_kernel(u8 id[PMUX_BUILD_ID_MAX])
{
	return build_id_in_notes("/sys/kernel/notes", id);
}

size_t pmux_build_id_of_module(const char *name, u8 id[PMUX_BUILD_ID_MAX])
{
	char *path = pmux_format("/sys/module/%s/notes/.note.gnu.build-id", name);
	size_t size = build_id_in_notes(path, id);

	free(path);
	return size;
}
