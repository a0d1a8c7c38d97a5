// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>

#include "export/export.h"
#include "export/firefox.h"
#include "export/flow_text.h"
#include "export/pprof.h"
#include "util/suggest.h"

/* With fewer records, even a block that has 1% of them is known only to within a third. */
#define FEW_BRANCHES	1000
#define SHELL_SPECIAL	" !\"#$&'()*;<>?[\\]^`{|}~"

static const struct pmux_exporter exporters[] = {
	{
		.name = "pprof",
		.usual_output = "pmux.pb.gz",
		.next_step = "go tool pprof -top %o",
		.compressed = true,
		.write_stacks = pmux_pprof_write,
		.labels = PMUX_PPROF_LABELS,
		.by_latency = true,
	}, {
		.name = "firefox",
		.usual_output = "pmux.json.gz",
		.next_step = "load %o at https://profiler.firefox.com",
		.write_stacks = pmux_firefox_write,
		.labels = PMUX_FIREFOX_LABELS,
		.most_timed = PMUX_FIREFOX_MOST_SAMPLES,
	}, {
		.name = "bolt",
		.usual_output = "pmux.bolt.txt",
		.next_step = "perf2bolt %b --pa -p %o -o pmux.fdata",
		.write_flow = pmux_flow_write_bolt,
	}, {
		.name = "llvm",
		.usual_output = "pmux.llvm.txt",
		.next_step = "llvm-profgen --binary %b --unsymbolized-profile %o --output pmux.prof",
		.write_flow = pmux_flow_write_llvm,
		.needs_lines = true,
	}, {
		.name = "gcov",
		.usual_output = "pmux.gcov.txt",
		.next_step = "create_gcov --binary %b --profiler text --profile %o --gcov pmux.afdo --gcov_version 2",
		.caveat = "that is for gcc 12 and later, with an AutoFDO newer than 0.19; for earlier gcc, give version 1",
		.write_flow = pmux_flow_write_gcov,
		.needs_lines = true,
	},
};

/* Add item @i of @count to a list in a sentence. The last ends the string. */
static void add_to_list(struct pmux_buffer *list, const char *item, size_t i, size_t count,
			const char *conjunction)
{
	pmux_buffer_puts(list, !i ? "" : i + 1 < count ? ", " : conjunction);
	pmux_buffer_add(list, item, strlen(item) + (i + 1 == count));
}

const struct pmux_exporter *pmux_exporter_find(const char *name)
{
	struct pmux_suggest suggest = { .typed = name };
	struct pmux_buffer names = {};

	for (size_t i = 0; name && i < ARRAY_SIZE(exporters); i++) {
		if (!strcasecmp(name, exporters[i].name))
			return &exporters[i];
		pmux_suggest_offer(&suggest, exporters[i].name);
	}
	for (size_t i = 0; i < ARRAY_SIZE(exporters); i++)
		add_to_list(&names, exporters[i].name, i, ARRAY_SIZE(exporters), " or ");
	if (name)
		pmux_error("'%s' is not a format.%s --format takes %s.", name,
			   pmux_suggest_text(&suggest), names.data);
	else
		pmux_error("choose what to write with --format, which takes %s", names.data);
	free(names.data);
	return NULL;
}

int pmux_export_start(struct pmux_export *export, const struct pmux_exporter *exporter,
		      const char *binary, bool inlined)
{
	struct pmux_leaves_options options = {
		.by_latency = exporter->by_latency,
		.most_timed = exporter->most_timed,
	};
	int ret;

	export->exporter = exporter;
	if (exporter->write_stacks) {
		pmux_sort_parse(&options.labels, exporter->labels);
		pmux_stacks_init(&export->stacks, &options, inlined);
		return 0;
	}
	ret = pmux_flow_init(&export->flow, binary);
	if (!ret && exporter->needs_lines &&
	    !pmux_elf_section(export->flow.binary.file->elf, ".debug_info"))
		pmux_warn("'%s' has no debug information, without which this profile cannot be matched to the source; build it with -g",
			  binary);
	return ret;
}

int pmux_export_add(struct pmux_export *export, struct pmux_recording *recording)
{
	if (export->exporter->write_flow)
		return pmux_flow_add(&export->flow, recording);
	pmux_stacks_add(&export->stacks, recording);
	return 0;
}

void pmux_export_free(struct pmux_export *export)
{
	if (export->exporter->write_flow)
		pmux_flow_free(&export->flow);
	else
		pmux_stacks_free(&export->stacks);
}

static int write_compressed(const struct pmux_buffer *contents, const char *path, FILE *out)
{
	gzFile file = gzdopen(dup(fileno(out)), "wb");
	bool written = file && gzfwrite(contents->data, 1, contents->length, file) == contents->length;

	if (gzclose(file) != Z_OK || !written)
		return pmux_fail(errno ?: EIO, "cannot write '%s': %s", path, strerror(errno ?: EIO));
	return 0;
}

static int check_contents(const struct pmux_export *export)
{
	const struct pmux_flow *flow = &export->flow;

	if (export->exporter->write_stacks)
		return export->stacks.samples ? 0 : pmux_fail(ENODATA, "there are no samples to export");
	if (!flow->ranges.count)
		return pmux_fail(ENODATA, "the branches in '%s' are too few to show any code that ran; record for longer",
				 flow->binary.file->path);
	if (flow->from_stacks + flow->from_spe < FEW_BRANCHES)
		pmux_warn("only %" PRIu64 " branch records are in '%s', so the counts are rough; record for longer, or with a shorter period",
			  flow->from_stacks + flow->from_spe, flow->binary.file->path);
	return 0;
}

int pmux_export_write(struct pmux_export *export, const char *path, FILE *out)
{
	const struct pmux_exporter *exporter = export->exporter;
	bool compressed = exporter->compressed || !strcasecmp(strrchr(path, '.') ?: "", ".gz");
	struct pmux_buffer contents = {};
	int ret = check_contents(export);

	if (ret)
		return ret;
	if (compressed && isatty(fileno(out)))
		return pmux_fail(EINVAL, "a %s profile is not for a terminal; pipe it, or name a file with -o",
				 exporter->name);
	if (exporter->write_flow)
		exporter->write_flow(&export->flow, &contents);
	else
		exporter->write_stacks(&export->stacks, &contents);
	if (compressed)
		ret = write_compressed(&contents, path, out);
	else
		pmux_buffer_flush(&contents, out);
	free(contents.data);
	return ret;
}

static void note_next_step(const struct pmux_export *export, const char *path)
{
	struct pmux_buffer line = {};

	for (const char *at = export->exporter->next_step; *at; at++)
		if (*at == '%')
			pmux_buffer_escaped(&line, *++at == 'o' ? path : export->flow.binary.file->path,
					    SHELL_SPECIAL, '\\');
		else
			pmux_buffer_putc(&line, *at);
	pmux_buffer_putc(&line, '\0');
	pmux_note("next: %s", line.data);
	free(line.data);
}

static void summarize_stacks(const struct pmux_stacks *stacks, const char *path)
{
	struct pmux_buffer names = {};

	for (size_t i = 0; i < stacks->nr_events; i++)
		add_to_list(&names, stacks->events[i].first.name, i, stacks->nr_events, " and ");
	pmux_note("wrote %s: %" PRIu64 " sample%s of %s", path, stacks->samples,
		  stacks->samples == 1 ? "" : "s", names.data);
	free(names.data);
}

void pmux_export_summarize(const struct pmux_export *export, const char *path)
{
	const struct pmux_flow *flow = &export->flow;

	if (export->exporter->write_stacks)
		summarize_stacks(&export->stacks, path);
	else
		pmux_note("wrote %s: %zu branches and %zu ranges, from %" PRIu64 " branch records",
			  path, flow->branches.count, flow->ranges.count,
			  flow->from_stacks + flow->from_spe);
	if (flow->from_spe)
		pmux_note("SPE records single branches, so the ranges between them were worked out from the code");
	note_next_step(export, path);
	if (export->exporter->caveat)
		pmux_note("%s", export->exporter->caveat);
}
