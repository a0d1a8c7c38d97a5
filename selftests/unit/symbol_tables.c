// SPDX-License-Identifier: GPL-2.0-only
/* Symbol tables, the text files that fill them, and mangled names. */
#include "elf/demangle.h"
#include "elf/spans.h"
#include "elf/symtab.h"
#include "util/alloc.h"
#include "util/buffer.h"

#include <kselftest_harness.h>

FIXTURE(symtab) {
	struct pmux_symtab table;
};

FIXTURE_SETUP(symtab)
{
}

FIXTURE_TEARDOWN(symtab)
{
	pmux_symtab_free(&self->table);
}

static const char *name_at(const struct pmux_symtab *table, u64 address)
{
	const struct pmux_symbol *symbol = pmux_symtab_find(table, address);

	return symbol ? symbol->raw_name : "";
}

#define EXPECT_NAME(name, address) EXPECT_STREQ(name, name_at(&self->table, address))

TEST_F(symtab, a_gap_has_no_name)
{
	pmux_symtab_add(&self->table, 0x200, 0x10, "second");
	pmux_symtab_add(&self->table, 0x100, 0x10, "first");
	pmux_symtab_sort(&self->table);
	EXPECT_NAME("", 0xff);
	EXPECT_NAME("first", 0x100);
	EXPECT_NAME("first", 0x10f);
	EXPECT_NAME("", 0x110);
	EXPECT_NAME("second", 0x200);
	EXPECT_NAME("", UINT64_MAX);
}

TEST_F(symtab, a_symbol_inside_another_does_not_hide_it)
{
	pmux_symtab_add(&self->table, 0x100, 0x100, "outer");
	pmux_symtab_add(&self->table, 0x140, 0x10, "inner");
	pmux_symtab_sort(&self->table);
	EXPECT_NAME("inner", 0x144);
	EXPECT_NAME("outer", 0x150);
}

TEST_F(symtab, of_aliases_the_public_one_wins)
{
	pmux_symtab_add(&self->table, 0x100, 8, "__libc_free");
	pmux_symtab_add(&self->table, 0x100, 8, "cfree");
	pmux_symtab_add(&self->table, 0x100, 8, "free");
	pmux_symtab_add(&self->table, 0x100, 0, "f");
	pmux_symtab_sort(&self->table);
	EXPECT_NAME("free", 0x100);
}

TEST_F(symtab, any_order_of_any_addresses_is_sorted)
{
	enum { COUNT = 5000 };
	const u64 scatter = 0x9e3779b97f4a7c15;

	for (u64 i = 1; i <= COUNT; i++)
		pmux_symtab_add(&self->table, i * scatter, i, "f");
	pmux_symtab_sort(&self->table);
	for (u64 i = 1; i <= COUNT; i++) {
		const struct pmux_symbol *symbol = pmux_symtab_find(&self->table, i * scatter);

		ASSERT_TRUE(symbol && symbol->size == i);
	}
}

TEST_F(symtab, a_jit_map_as_runtimes_and_editors_write_it)
{
	pmux_symtab_parse_map(&self->table, pmux_strdup(
		"\357\273\2771000 20 LazyCompile:*run a.js:1\r\n"
		"\r\n"
		"0x00000000000020A0\t0X10   Ljava/Map;::get  \r\n"
		"not a symbol\n"
		"3000 10 old\r"
		"3000 10 recompiled\n"
		"4000 1"));
	EXPECT_NAME("LazyCompile:*run a.js:1", 0x101f);
	EXPECT_NAME("Ljava/Map;::get", 0x20af);
	EXPECT_NAME("recompiled", 0x3000);
	EXPECT_EQ(4, self->table.count);
}

TEST_F(symtab, each_address_of_a_jit_map_belongs_to_its_last_line)
{
	enum { LINES = 300, SPACE = 4000, LONGEST = 100 };
	int last[SPACE + LONGEST] = {};
	bool disputed[SPACE + LONGEST] = {};
	struct pmux_buffer map = {};

	for (int line = 1; line <= LINES; line++) {
		int start = random() % SPACE, size = random() % LONGEST, name = 1 + line % 7;
		char text[32];

		snprintf(text, sizeof(text), "%x %x %d\n", start, size, name);
		pmux_buffer_puts(&map, text);
		for (int at = start; at < start + size; at++) {
			disputed[at] |= last[at] && last[at] != name;
			last[at] = name;
		}
	}
	pmux_buffer_putc(&map, '\0');
	pmux_symtab_parse_map(&self->table, map.data);
	for (int at = 0; at < SPACE + LONGEST; at++) {
		ASSERT_EQ(last[at], strtol(name_at(&self->table, at), NULL, 10));
		ASSERT_EQ(disputed[at], pmux_spans_disputed(&self->table, at));
	}
}

TEST_F(symtab, of_the_kernel_s_aliases_the_first_wins_that_is_no_marker)
{
	pmux_symtab_parse_kallsyms(&self->table, pmux_strdup(
		"1000 T _stext\n1000 T __irqentry_text_start\n1000 t __handle_irq\n"
		"2000 T __pi_memset\n2000 T __memset\n2000 W memset\n"
		"3000 T __entry_text_start\n3000 T __irqentry_text_end\n"
		"4000 t __iget\n4000 T __lock_text_start\n"));
	EXPECT_NAME("__handle_irq", 0x1000);
	EXPECT_NAME("__pi_memset", 0x2000);
	EXPECT_NAME("__entry_text_start", 0x3000);
	EXPECT_NAME("__iget", 0x4000);
}

TEST_F(symtab, kallsyms_symbols_end_where_the_code_does)
{
	const char *text = "ffff800080000000 T _text\r\n"
			   "ffff800080010000 t $x\r\n"
			   "ffff800080010000 T schedule\r\n"
			   "FFFF800080010100 T _etext\r\n"
			   "ffff800080020000 D jiffies\r\n"
			   "ffff800000a00000 t xfs_read\t[xfs]\r\n";

	pmux_symtab_parse_kallsyms(&self->table, pmux_strdup(text));
	EXPECT_NAME("schedule", 0xffff8000800100fc);
	EXPECT_NAME("", 0xffff800080010100);
	EXPECT_NAME("xfs_read", 0xffff800000a00010);
	EXPECT_NAME("", 0xffff800000b00000);
	EXPECT_STREQ("[xfs]", pmux_symtab_find(&self->table, 0xffff800000a00010)->module);
	EXPECT_TRUE(pmux_symtab_find(&self->table, 0xffff800080020000)->variable);
	EXPECT_EQ(0xffff800080000000, pmux_kallsyms_address(text, "_text"));
	EXPECT_EQ(0, pmux_kallsyms_address(text, "text"));
}

TEST_F(symtab, kallsyms_with_hidden_addresses_names_nothing)
{
	pmux_symtab_parse_kallsyms(&self->table, pmux_strdup("0000000000000000 T schedule\n"));
	EXPECT_EQ(0, self->table.count);
}

TEST(names_are_demangled)
{
	static const char * const names[][2] = {
		{ "_ZN4shop5QueueIiE5drainEm", "shop::Queue<int>::drain(unsigned long)" },
		{ "_ZN4shop4scanEv.cold", "shop::scan().cold" },
		{ "_Znwm@plt", "operator new(unsigned long)@plt" },
		{ "_ZN4shop5queue5drain17h0123456789abcdefE", "shop::queue::drain" },
		{ "_ZN42_$LT$$RF$T$u20$as$u20$core..fmt..Debug$GT$3fmt17h5f3a9c0e21b47d68E",
		  "<&T as core::fmt::Debug>::fmt" },
		{ "_RNvNtCs1234_4shop5queue5drain", "shop::queue::drain" },
		{ "memcpy@@GLIBC_2.17", "memcpy" },
		{ "_Zbroken", "_Zbroken" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		char *plain = pmux_demangle(names[i][0]);

		EXPECT_EQ(0, strcmp(names[i][1], plain)) TH_LOG("%s", plain);
		free(plain);
	}
}

TEST_HARNESS_MAIN
