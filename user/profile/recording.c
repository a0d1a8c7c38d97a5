// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "profile/index.h"
#include "profile/jit.h"
#include "profile/recording.h"
#include "profile/threads_replay.h"
#include "spe/source_file.h"
#include "util/alloc.h"
#include "util/bus_error.h"
#include "util/message.h"
#include "util/text.h"

#define MAX_THREADS		1024
/* A thread's stack and heap reserve far more addresses than it uses. */
#define THREAD_ADDRESS_SPACE	(256 << 20)

static int choose_threads(struct pmux_recording *recording, const char *typed)
{
	struct rlimit addresses;
	cpu_set_t allowed;
	u64 count = 1;

	if (typed && (pmux_parse_u64(typed, &count) || !count || count > MAX_THREADS))
		return pmux_fail(EINVAL, "--threads takes a number from 1 to %d, not '%s'",
				 MAX_THREADS, typed);
	if (!typed && !sched_getaffinity(0, sizeof(allowed), &allowed))
		count = CPU_COUNT(&allowed);
	if (!typed && !getrlimit(RLIMIT_AS, &addresses))
		count = MIN(count, MAX(addresses.rlim_cur / THREAD_ADDRESS_SPACE, 1));
	recording->nr_workers = count;
	return 0;
}

static int apply_options(struct pmux_recording *recording, const struct pmux_input *input)
{
	int ret = choose_threads(recording, input->threads);

	if (ret)
		return ret;
	if (input->midr && pmux_parse_midr(input->midr, &recording->env.given_midr))
		return pmux_fail(EINVAL,
				 "--midr takes a core's MIDR_EL1 in hexadecimal, such as 0x413fd0c1, not '%s'",
				 input->midr);
	if (input->sources)
		ret = pmux_spe_source_file_load(input->sources, &recording->source_file);
	return ret ?: pmux_filter_parse(&recording->filter, input);
}

static int index_bare_buffer(struct pmux_recording *recording)
{
	struct pmux_perf_file *file = &recording->file;
	struct pmux_bytes none = { .data = (const u8 *)"" };

	if (pmux_perf_file_header(file).magic == PMUX_PERF_MAGIC || file->stored.is_folder)
		return pmux_fail(EINVAL,
				 "'%s' is perf.data, not a bare SPE buffer; leave out --raw",
				 file->name);
	pmux_perf_events_add(&file->events, none, none);
	recording->spe_event = file->events.list[0];
	recording->spe_event->spe = true;
	recording->env.bare = true;
	*pmux_array_push(recording->extents, recording->nr_extents) = (struct pmux_extent){
		.range.size = file->content->size, .cpu = -1, .tid = -1, .spe = true,
	};
	return 0;
}

static int build_index(struct pmux_recording *recording, const struct pmux_input *input)
{
	struct pmux_symbols_options symbols = input->symbols;
	int ret;

	if (input->raw)
		ret = index_bare_buffer(recording);
	else
		ret = pmux_perf_file_parse(&recording->file) ?: pmux_recording_index(recording);
	ret = ret ?: pmux_env_choose_clock(&recording->env, &recording->file, input->clock);
	if (ret)
		return ret;
	pmux_perf_events_name(&recording->file.events);
	symbols.arch = recording->file.arch;
	symbols.recorded_at = recording->file.stored.modified;
	symbols.is_of_this_boot = pmux_perf_file_is_of_this_boot(&recording->file);
	pmux_intern_start(&recording->intern, &symbols, &recording->filter);
	pmux_env_finish(&recording->env, &recording->file, recording->intern.symbols);
	recording->threads.times_are_late = recording->spe_event;
	pmux_threads_build(&recording->threads, &recording->intern, &recording->file);
	pmux_jit_add_functions(recording);
	pmux_threads_seal(&recording->threads);
	return 0;
}

int pmux_recording_open(const struct pmux_input *input, struct pmux_recording **result)
{
	struct pmux_recording *recording = pmux_calloc(1, sizeof(*recording));
	int ret;

	recording->shows_inlined = input->inlined;
	pmux_env_init(&recording->env);
	pmux_intern_init(&recording->intern);
	pmux_threads_init(&recording->threads);
	pmux_hashmap_init(&recording->totals_before, 3, 1);

	pmux_explain_bus_errors();
	ret = apply_options(recording, input) ?:
	      pmux_perf_file_open(&recording->file, input->path ?: PMUX_DEFAULT_FILE) ?:
	      build_index(recording, input);
	if (ret)
		pmux_recording_close(recording);
	else
		*result = recording;
	return ret;
}

void pmux_recording_close(struct pmux_recording *recording)
{
	pmux_hashmap_free(&recording->totals_before);
	free(recording->non_samples);
	free(recording->extents);
	pmux_spe_source_file_free(&recording->source_file);
	pmux_threads_free(&recording->threads);
	pmux_intern_free(&recording->intern);
	pmux_filter_free(&recording->filter);
	pmux_env_free(&recording->env);
	pmux_perf_file_close(&recording->file);
	free(recording);
}

const struct pmux_spe_sources *pmux_recording_sources(const struct pmux_recording *recording,
						      s32 cpu)
{
	return pmux_spe_sources_for(pmux_env_midr(&recording->env, cpu),
				    &recording->source_file);
}
