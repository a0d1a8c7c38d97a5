// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "util/alloc.h"

#define CACHE_LINE_BYTES	64
#define POOL_CHUNK_WORDS	2048

static void *checked(void *memory)
{
	if (!memory) {
		fputs("pmux: error: out of memory\n", stderr);
		exit(EXIT_FAILURE);
	}
	return memory;
}

void *pmux_calloc(size_t count, size_t size)
{
	return checked(calloc(MAX(count, 1), size));
}

void *pmux_realloc(void *old, size_t count, size_t size)
{
	return checked(reallocarray(old, MAX(count, 1), size));
}

char *pmux_strdup(const char *text)
{
	return checked(strdup(text));
}

char *pmux_strndup(const char *text, size_t most)
{
	return checked(strndup(text, most));
}

char *pmux_vformat(const char *format, va_list args)
{
	char *text;

	return checked(vasprintf(&text, format, args) < 0 ? NULL : text);
}

char *pmux_format(const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	text = pmux_vformat(format, args);
	va_end(args);
	return text;
}

void pmux_prefer_huge_pages(void *memory, size_t size)
{
	size_t before = (uintptr_t)memory % getpagesize();

	if (size >= PMUX_HUGE_PAGE_BYTES)
		madvise((char *)memory - before, before + size, MADV_HUGEPAGE);
}

void *pmux_random_access_alloc(size_t count, size_t size)
{
	size_t bytes = count * size;
	size_t alignment = bytes >= PMUX_HUGE_PAGE_BYTES ? PMUX_HUGE_PAGE_BYTES : CACHE_LINE_BYTES;
	void *memory = checked(aligned_alloc(alignment, roundup(bytes, alignment)));

	pmux_prefer_huge_pages(memory, bytes);
	return memset(memory, 0, bytes);
}

void pmux_random_access_clear(void *part, size_t size)
{
	if (((uintptr_t)part | size) % PMUX_HUGE_PAGE_BYTES || madvise(part, size, MADV_DONTNEED))
		memset(part, 0, size);
}

void *pmux_pool_alloc(struct pmux_pool *pool, u8 size)
{
	size_t words = howmany(size, sizeof(u64));

	if (pool->words_left < words) {
		*pmux_array_push(pool->chunks, pool->nr_chunks) =
			pmux_calloc(POOL_CHUNK_WORDS, sizeof(u64));
		pool->words_left = POOL_CHUNK_WORDS;
	}
	pool->words_left -= words;
	return pool->chunks[pool->nr_chunks - 1] + pool->words_left;
}

void pmux_pool_free(struct pmux_pool *pool)
{
	pmux_array_for_each(chunk, pool->chunks, pool->nr_chunks)
		free(*chunk);
	free(pool->chunks);
}

void *pmux_array_grow(void *items, size_t count, size_t size)
{
	/* The capacity is the next power of two, so it needs no field of its own. */
	if (powerof2(count))
		items = pmux_realloc(items, count ? 2 * count : 1, size);
	memset((char *)items + count * size, 0, size);
	return items;
}
