// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "symbols/dso.h"
#include "symbols/elf_symbols.h"
#include "symbols/embed.h"
#include "util/alloc.h"
#include "util/message.h"

/* Until the recording ends, each of these holds a descriptor. */
#define JITS_MAX	256
#define FILES_MAX	4096

struct jit {
	u32 pid;
	u32 own_pid;		/* in its own namespace, which names the map */
	uid_t user;
	int tmp;		/* its /tmp, kept open in case the process exits */
};

struct hidden_file {
	char *name;
	struct pmux_elf *file;
};

struct pmux_embed {
	bool vdso;
	bool overflowed;
	struct jit *jits;
	size_t nr_jits;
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

/* The last number on a line of /proc/PID/status. */
static u32 last_number(const char *status, const char *key, u32 otherwise)
{
	const char *line = status ? strstr(status, key) : NULL;
	const char *tab = line ? memrchr(line, '\t', strchrnul(line + 1, '\n') - line) : NULL;

	return tab ? strtoul(tab, NULL, 10) : otherwise;
}

static void note_jit(struct pmux_embed *embed, u32 pid)
{
	char path[64], *status;
	struct jit *jit;

	for (size_t i = 0; i < embed->nr_jits; i++)
		if (embed->jits[i].pid == pid)
			return;
	if (embed->nr_jits == JITS_MAX) {
		embed->overflowed = true;
		return;
	}
	snprintf(path, sizeof(path), "/proc/%u/status", pid);
	status = pmux_read_regular(path, NULL);
	snprintf(path, sizeof(path), "/proc/%u/root/tmp", pid);

	jit = pmux_array_push(embed->jits, embed->nr_jits);
	jit->pid = pid;
	jit->own_pid = last_number(status, "\nNSpid:", pid);
	jit->user = last_number(status, "\nUid:", geteuid());
	jit->tmp = open(path, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	if (jit->tmp < 0 && jit->own_pid == pid)
		jit->tmp = open("/tmp", O_PATH | O_DIRECTORY | O_CLOEXEC);
	free(status);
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
	else if (pmux_path_is_anonymous(file->path))
		note_jit(embed, file->pid);
	else if (file->path[0] == '/')
		note_file(embed, file);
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

/* Anyone can write in /tmp, and root must not copy what a link there points to. */
static char *read_jit_map(const struct jit *jit, size_t *size)
{
	struct stat status;
	char *text = NULL;
	char path[64];
	int fd;

	snprintf(path, sizeof(path), "perf-%u.map", jit->own_pid);
	fd = openat(jit->tmp, path, O_PATH | O_NOFOLLOW | O_CLOEXEC);
	if (fd < 0)
		return NULL;
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	if (!fstat(fd, &status) && S_ISREG(status.st_mode) && status.st_uid == jit->user)
		text = pmux_read_regular(path, size);
	close(fd);
	return text;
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
	size_t size;		/* of the data that send_file() is given */
	int error;
};

/* Takes @name and @data, which may be NULL. */
static void send_file(struct sender *sender, char *name, void *data)
{
	if (data && sender->size && !sender->error)
		sender->error = sender->emit(sender->context, name, data, sender->size);
	free(name);
	free(data);
}

int pmux_embed_finish(struct pmux_embed *embed, pmux_embed_emit_fn *emit, void *context)
{
	struct sender sender = { .emit = emit, .context = context };

	if (embed->vdso)
		send_file(&sender, pmux_strdup(PMUX_EMBEDDED_VDSO), pmux_vdso_copy(&sender.size));
	for (size_t i = 0; i < embed->nr_jits; i++) {
		const struct jit *jit = &embed->jits[i];

		if (jit->tmp < 0)
			continue;
		send_file(&sender, pmux_format(PMUX_EMBEDDED_JIT "%u", jit->pid),
			  read_jit_map(jit, &sender.size));
		close(jit->tmp);
	}
	for (size_t i = 0; i < embed->nr_files; i++) {
		const struct hidden_file *hidden = &embed->files[i];

		/* A file that has been written over has another program's names. */
		send_file(&sender, hidden->name, pmux_elf_has_changed(hidden->file) ? NULL :
			  list_file(hidden->file, &sender.size));
		pmux_elf_close(hidden->file);
	}
	if (embed->overflowed)
		pmux_warn("the recording keeps the names of only %d JITs and %d files of containers",
			  JITS_MAX, FILES_MAX);
	tdestroy(embed->seen, free);
	free(embed->files);
	free(embed->jits);
	free(embed);
	return sender.error;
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

size_t pmux_build_id_of_kernel(u8 id[PMUX_BUILD_ID_MAX])
{
	size_t size = 0, found = 0;
	char *notes = pmux_read_regular("/sys/kernel/notes", &size);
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
