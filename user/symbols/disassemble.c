// SPDX-License-Identifier: GPL-2.0-only
/*
 * objdump gets a function's bytes and not its file. It then has no symbols to
 * sort, which takes seconds in a large program, and the vDSO and modules need
 * nothing special. Branch targets are named here.
 */
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "symbols/disassemble.h"
#include "symbols/dso.h"
#include "symbols/generated.h"
#include "util/alloc.h"

static const struct machine {
	unsigned int number;
	const char *name;		/* objdump's */
	const char *cross_objdump;
	const char *package;
} machines[] = {
	{ EM_AARCH64, "aarch64", "aarch64-linux-gnu-objdump", "binutils-aarch64-linux-gnu" },
	{ EM_X86_64, "i386:x86-64", "x86_64-linux-gnu-objdump", "binutils-x86-64-linux-gnu" },
	{ EM_386, "i386", "x86_64-linux-gnu-objdump", "binutils-x86-64-linux-gnu" },
};

struct job {
	struct pmux_dso *dso;
	const struct pmux_symbol *function;
	const struct machine *machine;
	int code;			/* a file of the function's bytes */
	struct pmux_listing listing;
};

static int spawn_objdump(const struct job *job, const char *program, int output, pid_t *child)
{
	char *start = pmux_format("--adjust-vma=0x%" PRIx64, job->function->start);
	const char * const argv[] = {
		program, "--disassemble-all", "--disassemble-zeroes", "--no-show-raw-insn", "-EL",
		"--target=binary", "-m", job->machine->name, start, "/proc/self/fd/0", NULL,
	};
	posix_spawn_file_actions_t actions;
	int error;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, job->code, STDIN_FILENO);
	posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
	posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
	error = posix_spawnp(child, program, &actions, NULL, (char * const *)argv, environ);
	posix_spawn_file_actions_destroy(&actions);
	free(start);
	return error;
}

/* The last operand, if it is a bare address. */
static bool target_of(const char *mnemonic, const char *operands, u64 *target)
{
	const char *last = strrchr(operands, ' ');
	char *end;

	last = last ? last + 1 : operands;
	if (strncmp(last, "0x", 2) != 0 || !strcmp(mnemonic, "adrp"))
		return false;
	*target = strtoull(last, &end, 16);
	return !*end;
}

static char *name_target(const struct job *job, u64 target)
{
	struct pmux_dso *dso = job->dso;
	const struct pmux_symbol *symbol;

	/* A module's calls are filled in when it is loaded. */
	if (dso->kind == PMUX_DSO_MODULE)
		return NULL;
	symbol = pmux_dso_function(dso, pmux_dso_offset(dso, target));
	if (!symbol)
		return NULL;
	if (target == symbol->start)
		return pmux_format(" <%s>", pmux_symbol_name(dso, symbol));
	return pmux_format(" <%s+0x%" PRIx64 ">",
			   symbol == job->function ? "" : pmux_symbol_name(dso, symbol),
			   target - symbol->start);
}

static void trim_end(char *text, char *end)
{
	while (end > text && strchr(" \t\n", end[-1]))
		end--;
	*end = '\0';
}

/* "   4005d0:\tb.ne\t0x4005c0  // b.any" */
static void parse_line(struct job *job, char *line)
{
	char *operands, *mnemonic, *name;
	u64 address = strtoull(line, &operands, 16), target;
	struct pmux_instruction *instruction;

	if (strncmp(operands, ":\t", 2) != 0)
		return;
	operands += 2;
	trim_end(operands, strstr(operands, "//") ?: strchr(operands, '\0'));
	mnemonic = strsep(&operands, " \t");
	operands = operands ? operands + strspn(operands, " \t") : strchr(mnemonic, '\0');
	for (char *tab = strchr(operands, '\t'); tab; tab = strchr(tab, '\t'))
		*tab = ' ';
	name = target_of(mnemonic, operands, &target) ? name_target(job, target) : NULL;

	instruction = pmux_array_push(job->listing.instructions, job->listing.count);
	instruction->offset = pmux_dso_offset(job->dso, address);
	instruction->text = pmux_format("%-*s%s%s%s", *operands ? 7 : 0, mnemonic,
					*operands ? " " : "", operands, name ?: "");
	free(name);
}

/* Returns why @program could not be started, as an errno, or 0. */
static int run_objdump(struct job *job, const char *program)
{
	char *line = NULL;
	size_t size = 0;
	int ends[2], error;
	FILE *output;
	pid_t child;

	if (pipe2(ends, O_CLOEXEC))
		return errno;
	error = spawn_objdump(job, program, ends[1], &child);
	close(ends[1]);
	output = fdopen(ends[0], "r");
	while (output && getline(&line, &size, output) > 0)
		parse_line(job, line);
	if (output)
		fclose(output);
	if (!error)
		waitpid(child, NULL, 0);
	free(line);
	return error;
}

static char *disassemble(struct job *job)
{
	const char *given = job->dso->symbols->options.objdump;
	int error = run_objdump(job, given ?: job->machine->cross_objdump);

	if (error && !given)
		run_objdump(job, "objdump");
	if (job->listing.count)
		return NULL;
	if (given)
		return pmux_format("--objdump %s: %s", given, error ? strerror(error) :
				   "it gave no instructions; it must be GNU's, for this architecture");
	return pmux_format("no objdump here knows %s; install %s, or give --objdump PROGRAM",
			   job->machine->name, job->machine->package);
}

static const char *no_code_message(const struct pmux_dso *dso)
{
	switch (dso->kind) {
	case PMUX_DSO_KERNEL:
		return "the kernel's code is not at hand; give --vmlinux FILE";
	case PMUX_DSO_MODULE:
		return "the module's file is not at hand; give --symfs DIR, with it uncompressed";
	case PMUX_DSO_JIT:
		return "perf-PID.map holds no code; have the runtime write a jitdump";
	case PMUX_DSO_GENERATED:
		return "the code that the kernel generates is not recorded";
	default:
		return "the file is not at hand; give --symfs DIR";
	}
}

struct pmux_listing pmux_dso_disassemble(struct pmux_dso *dso,
					 const struct pmux_symbol *function)
{
	struct job job = { .dso = dso, .function = function };
	u64 size = MIN(function->size, PMUX_FUNCTION_BYTES_MAX);
	const u8 *bytes = pmux_dso_bytes(dso, pmux_dso_offset(dso, function->start),
					 &size);

	if (!bytes)
		return (struct pmux_listing){ .failure = pmux_strdup(no_code_message(dso)) };
	for (size_t i = 0; i < ARRAY_SIZE(machines); i++)
		if (machines[i].number == (dso->generated ? dso->generated->machine :
							    dso->file->header.e_machine))
			job.machine = &machines[i];
	if (!job.machine)
		return (struct pmux_listing){ .failure = pmux_strdup("it is not arm64 or x86 code") };

	job.code = memfd_create("code", MFD_CLOEXEC);
	if (job.code < 0 || write(job.code, bytes, size) != (ssize_t)size)
		job.listing.failure = pmux_format("cannot pass it to objdump: %s", strerror(errno));
	else
		job.listing.failure = disassemble(&job);
	if (job.code >= 0)
		close(job.code);
	return job.listing;
}

void pmux_listing_free(struct pmux_listing *listing)
{
	for (size_t i = 0; i < listing->count; i++)
		free(listing->instructions[i].text);
	free(listing->instructions);
	free(listing->failure);
}
