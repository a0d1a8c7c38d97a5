// SPDX-License-Identifier: GPL-2.0-only
#include <lzma.h>
#include <stdlib.h>

#include "elf/debugdata.h"
#include "util/buffer.h"

/* Of the unpacked file, and of the decoder's own memory. */
#define MEMORY_MAX	(256 << 20)
#define STEP		(64 << 10)

struct pmux_elf *pmux_debugdata_open(Elf *elf)
{
	struct pmux_bytes packed = pmux_elf_section_bytes(elf, PMUX_DEBUGDATA);
	lzma_stream stream = { .next_in = packed.data, .avail_in = packed.size };
	lzma_ret ret = lzma_stream_decoder(&stream, MEMORY_MAX, 0);
	struct pmux_buffer image = {};
	struct pmux_elf *file = NULL;

	while (ret == LZMA_OK && image.length < MEMORY_MAX) {
		stream.next_out = (u8 *)pmux_buffer_extend(&image, STEP);
		stream.avail_out = STEP;
		ret = lzma_code(&stream, LZMA_FINISH);
		image.length -= stream.avail_out;
	}
	lzma_end(&stream);
	if (ret == LZMA_STREAM_END)
		file = pmux_elf_of_image(image.data, image.length);
	if (file)
		file->image = image.data;
	else
		free(image.data);
	return file;
}
