/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * How a program tells synthetic/traced.py the truth about its data, with no help from DWARF.
 * Each fact is a line of output. The trace shows when it was stated, by the call of fact().
 */
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef __clang__
#define APART __attribute__((noinline))
#else
#define APART __attribute__((noipa))
#endif

APART void fact(const char *format, ...) __asm__("fact");
APART void fact(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vprintf(format, args);
	va_end(args);
}

#define SIZE(type) fact("size|%s|%zu\n", #type, sizeof(type))
/* The last argument is the member's type, with "[]" after it for an array of any shape. */
#define MEMBER(type, name, of) fact("member|%s|%s|%zu|%s\n", #type, #name, offsetof(type, name), of)
/* For what offsetof() cannot give: a bit field, or with no name, a base class. */
#define MEMBER_AT(type, name, at, of) fact("member|%s|%s|%zu|%s\n", #type, name, (size_t)(at), of)
#define OBJECT(type, address, bytes, name) \
	fact("object|%s|%p|%zu|%s\n", #type, (const void *)(address), (size_t)(bytes), name)
#define VARIABLE(type, name) OBJECT(type, &(name), sizeof(name), #name)
/* Its life is over, and its bytes may be used for anything. */
#define GONE(name) OBJECT(, &(name), sizeof(name), "")
#define NEW(type, count) ({							\
	type *made = (type *)calloc(count, sizeof(type));			\
										\
	OBJECT(type, made, (count) * sizeof(type), "");				\
	made;									\
})

/* The compiler cannot know this, so it keeps the loops. */
int turns = 8;
long sink;

/* The compiler must take it that @object is read and written here. */
#define USE(object) ({ __asm__ volatile("" : : "r"(&(object)) : "memory"); })
