// SPDX-License-Identifier: GPL-2.0-only
/*
 * filter load NAME: load a BPF program of some thousand instructions, print its id, and wait.
 * filter run ID TIMES: run that program.
 */
#include <linux/bpf.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Longer, when compiled, than a guess from kallsyms would make it. */
#define LENGTH 4000

/* Zeroed again after each call, as the kernel demands of the unused fields. */
static union bpf_attr attr;

static int bpf(enum bpf_cmd command)
{
	int ret = (int)syscall(SYS_bpf, command, &attr, sizeof(attr));

	if (ret < 0) {
		perror("bpf");
		exit(1);
	}
	memset(&attr, 0, sizeof(attr));
	return ret;
}

static void load(const char *name)
{
	static struct bpf_insn program[LENGTH];
	static struct bpf_prog_info info;

	for (int i = 0; i < LENGTH - 1; i++)
		program[i] = (struct bpf_insn){ .code = BPF_ALU64 | (i ? BPF_ADD : BPF_MOV), .imm = 1 };
	program[LENGTH - 1].code = BPF_JMP | BPF_EXIT;
	attr.prog_type = BPF_PROG_TYPE_SOCKET_FILTER;
	attr.insns = (uintptr_t)program;
	attr.insn_cnt = LENGTH;
	attr.license = (uintptr_t)"GPL";
	snprintf(attr.prog_name, sizeof(attr.prog_name), "%s", name);
	attr.info.bpf_fd = bpf(BPF_PROG_LOAD);
	attr.info.info = (uintptr_t)&info;
	attr.info.info_len = sizeof(info);
	bpf(BPF_OBJ_GET_INFO_BY_FD);
	printf("%u\n", info.id);
	fflush(stdout);
	pause();
}

static void run(unsigned int id, unsigned int times)
{
	static char packet[64];

	attr.prog_id = id;
	attr.test.prog_fd = bpf(BPF_PROG_GET_FD_BY_ID);
	attr.test.data_in = (uintptr_t)packet;
	attr.test.data_size_in = sizeof(packet);
	attr.test.repeat = times;
	bpf(BPF_PROG_TEST_RUN);
}

int main(int argc, char **argv)
{
	if (argc == 3 && !strcmp(argv[1], "load"))
		load(argv[2]);
	else if (argc == 4 && !strcmp(argv[1], "run"))
		run(strtoul(argv[2], NULL, 10), strtoul(argv[3], NULL, 10));
	else
		return 2;
	return 0;
}
