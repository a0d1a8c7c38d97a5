// SPDX-License-Identifier: GPL-2.0-only
#include <linux/bpf.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "elf/elf_file.h"
#include "record/bpf.h"
#include "util/alloc.h"
#include "util/hashmap.h"

#define MAX_FUNCTIONS 256	/* of a program: the kernel's limit */

struct program {
	struct bpf_prog_info info;
	u64 starts[MAX_FUNCTIONS];
	u32 lengths[MAX_FUNCTIONS];
};

static int bpf(enum bpf_cmd command, union bpf_attr *attr)
{
	return (int)syscall(SYS_bpf, command, attr, sizeof(*attr));
}

static bool describe(u32 id, struct program *program)
{
	union bpf_attr attr;
	int fd, ret;

	memset(&attr, 0, sizeof(attr));
	attr.prog_id = id;
	fd = bpf(BPF_PROG_GET_FD_BY_ID, &attr);
	if (fd < 0)
		return false;
	memset(program, 0, sizeof(*program));
	program->info.nr_jited_ksyms = MAX_FUNCTIONS;
	program->info.jited_ksyms = pmux_word_of(program->starts);
	program->info.nr_jited_func_lens = MAX_FUNCTIONS;
	program->info.jited_func_lens = pmux_word_of(program->lengths);
	attr.info.bpf_fd = fd;
	attr.info.info_len = sizeof(program->info);
	attr.info.info = pmux_word_of(&program->info);
	ret = bpf(BPF_OBJ_GET_INFO_BY_FD, &attr);
	close(fd);
	return !ret;
}

/* The kernel's name, which is whole. With net.core.bpf_jit_kallsyms off, one of the same form. */
static char *name_of(struct pmux_session *session, const struct program *program, u64 start)
{
	struct armpmu_x_symbol symbol = { .size = sizeof(symbol), .address = start };
	char *tag, *name;

	if (!pmux_session_call(session, ARMPMU_X_GET_SYMBOL, &symbol) && symbol.start)
		return pmux_strdup(symbol.name);
	tag = pmux_build_id_format(program->info.tag, sizeof(program->info.tag));
	name = pmux_format("bpf_prog_%s%s%s", tag, *program->info.name ? "_" : "",
			   program->info.name);
	free(tag);
	return name;
}

static void encode_program(struct pmux_session *session, const struct pmux_writer *writer,
			   const struct program *program, struct pmux_buffer *out)
{
	for (size_t i = 0; i < MAX_FUNCTIONS && program->starts[i]; i++) {
		struct pmux_perf_ksymbol record = {
			.header.type = PERF_RECORD_KSYMBOL,
			.start = program->starts[i],
			.length = program->lengths[i],
			.type = PERF_RECORD_KSYMBOL_TYPE_BPF,
		};
		char *name = name_of(session, program, record.start);

		pmux_writer_encode_early(writer, out, &record, sizeof(record), name);
		free(name);
	}
}

int pmux_bpf_synthesize(struct pmux_session *session, struct pmux_writer *writer)
{
	struct pmux_buffer records = {};
	struct program program;
	union bpf_attr next;
	int ret;

	memset(&next, 0, sizeof(next));
	for (; !bpf(BPF_PROG_GET_NEXT_ID, &next); next.start_id = next.next_id)
		if (describe(next.next_id, &program) && program.info.jited_prog_len)
			encode_program(session, writer, &program, &records);
	ret = pmux_writer_flush(writer, &records);
	free(records.data);
	return ret;
}
