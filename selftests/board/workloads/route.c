// SPDX-License-Identifier: GPL-2.0-only
/*
 * route TURNS: print the branches that one turn of a loop takes, in order, as
 * "KIND FROM TO"; then run the loop. With 0 turns, run until killed.
 */
#include <stdio.h>
#include <stdlib.h>

/* A turn has 15 instructions. "hint #38" is a landing pad for cores with BTI. */
asm(".text\n"
	".type take_route, %function\n"
	"take_route:	mov	x10, x30\n"
	"top:		bl	callee\n"
	"after_call:	adr	x9, callee\n"
	"by_pointer:	blr	x9\n"
	"jump:		b	after_jump\n"
	"			udf	#0\n"
	"after_jump:	adr	x9, landing\n"
	"			cbz	x9, top\n"	/* never taken */
	"jump_by_pointer:	br	x9\n"
	"			udf	#0\n"
	"landing:		hint	#38\n"
	"			nop\n"
	"			subs	x0, x0, #1\n"
	"again:		b.ne	top\n"
	"			ret	x10\n"
	"callee:		hint	#38\n"
	"callee_end:	ret\n"
	".size take_route, . - take_route");

#define LOCAL __attribute__((visibility("hidden")))

LOCAL void take_route(unsigned long turns);
LOCAL extern char top[], after_call[], by_pointer[], jump[], after_jump[], jump_by_pointer[],
		  landing[], again[], callee[], callee_end[];

int main(int argc, char **argv)
{
	static const struct {
		const char *kind;
		char *from, *to;
	} branches[] = {
		{ "call", top, callee },
		{ "return", callee_end, after_call },
		{ "indirect_call", by_pointer, callee },
		{ "return", callee_end, jump },
		{ "jump", jump, after_jump },
		{ "indirect_jump", jump_by_pointer, landing },
		{ "conditional", again, top },
	};

	for (size_t i = 0; i < sizeof(branches) / sizeof(*branches); i++)
		printf("%s %p %p\n", branches[i].kind, branches[i].from, branches[i].to);
	fflush(stdout);
	take_route(argc > 1 ? strtoul(argv[1], NULL, 10) : 0);
	return 0;
}
