// SPDX-License-Identifier: GPL-2.0-only
/* A buffer of SPE packets: dumped, decoded both ways, and reported on. */
#include <assert.h>

#include "report/report.h"
#include "spe/dump.h"
#include "spe/packet.h"
#include "unit/lib/decoders.h"
#include "unit/lib/recording.h"

static void report(const u8 *data, size_t size)
{
	struct pmux_input input = { .raw = true, .midr = "414fd0c1" };
	struct pmux_report_options options = { .ops = size % 2 ? UINT8_MAX : 0 };
	struct pmux_recording *recording;

	if (open_recording(&input, data, size, &recording))
		return;
	pmux_report(recording, &options, stdout);
	pmux_recording_close(recording);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct pmux_spe_decoder fast;

	pmux_spe_decoder_init(&fast, data, size);
	pmux_spe_dump(stdout, &fast, NULL);
	/* The second time, it knows the layouts from the first record on. */
	for (int pass = 0; pass < 2; pass++)
		assert(decoders_agree(&fast, data, size));
	report(data, size);
	return 0;
}
