// SPDX-License-Identifier: GPL-2.0-only
/* One table in every format, and foreign text in each. */
#include <locale.h>
#include <math.h>
#include <pty.h>
#include <termios.h>

#include "output/table.h"
#include "page/page.h"

#include <kselftest_harness.h>

FIXTURE(output) {
	struct pmux_table table;
	char *text;
	size_t size;
	FILE *out;
};

FIXTURE_SETUP(output)
{
	ASSERT_NE(NULL, setlocale(LC_CTYPE, "C.UTF-8"));
	self->out = open_memstream(&self->text, &self->size);
}

FIXTURE_TEARDOWN(output)
{
	fclose(self->out);
	free(self->text);
	pmux_table_free(&self->table);
}

#define WRITTEN() (fflush(self->out), self->text)

static void fill(struct pmux_table *table)
{
	pmux_table_column(table, "percent", "Share");
	pmux_table_column(table, "samples", "Samples");
	pmux_table_column(table, "pid", NULL);
	pmux_table_column(table, "cycles", "Cycles");
	pmux_table_column(table, "pc", "Address");
	pmux_table_column(table, NULL, "Name");

	pmux_table_percent(table, 1, 8);
	pmux_table_count(table, 1234567);
	pmux_table_id(table, -1);
	pmux_table_real(table, NAN, 1);
	pmux_table_address(table, 0xffff800000ABCDEF);
	pmux_table_text(table, "main");

	pmux_table_percent(table, 0, 0);
	pmux_table_count(table, 0);
	pmux_table_id(table, 4321);
	pmux_table_absent(table);
	pmux_table_address(table, 0);
	pmux_table_text(table, NULL);
}

static void fill_names(struct pmux_table *table, const char * const *names)
{
	pmux_table_column(table, "sym", "Name");
	pmux_table_column(table, "n", "N");
	for (; *names; names++) {
		pmux_table_text(table, *names);
		pmux_table_count(table, 1);
	}
}

#define NAMES(...) ((const char * const []){ __VA_ARGS__, NULL })

TEST_F(output, text_aligns_and_leaves_out_empty_columns)
{
	fill(&self->table);
	pmux_table_print(&self->table, self->out);
	EXPECT_STREQ(" Share  Samples             Address  Name\n"
		     "12.50%  1234567  0xffff800000abcdef  main\n"
		     "              0                 0x0\n", WRITTEN());
}

TEST_F(output, text_says_how_many_rows_it_hides)
{
	fill_names(&self->table, NAMES("a", "b", "a long name that is not shown"));
	self->table.row_limit = 1;
	pmux_table_print(&self->table, self->out);
	EXPECT_STREQ("Name  N\na     1\n... and 2 more\n", WRITTEN());
}

TEST_F(output, text_aligns_wide_and_combining_characters)
{
	fill_names(&self->table, NAMES("\u51fd\u6570", "cafe\u0301"));
	pmux_table_print(&self->table, self->out);
	EXPECT_STREQ("Name  N\n\u51fd\u6570  1\ncafe\u0301  1\n", WRITTEN());
}

TEST_F(output, names_cannot_drive_a_terminal)
{
	/* Escape, a line end, an 8-bit CSI in UTF-8 and bare, and a right-to-left override. */
	fill_names(&self->table, NAMES("\033[2J", "a\r\nb", "\xc2\x9b", "\x9b", "\xe2\x80\xae"));
	pmux_table_print(&self->table, self->out);
	pmux_print_line(self->out, PMUX_BOLD, "in %s", "\033]0;title\a");
	EXPECT_STREQ("Name          N\n"
		     "\\x1b[2J       1\n"
		     "a\\x0d\\x0ab    1\n"
		     "\\xc2\\x9b      1\n"
		     "\\x9b          1\n"
		     "\\xe2\\x80\\xae  1\n"
		     "in \\x1b]0;title\\x07\n", WRITTEN());
}

/* What a terminal receives for the table. */
static char *on_terminal(const struct pmux_table *table)
{
	static char text[512];
	struct termios raw = {};
	int ours, theirs;
	ssize_t got;
	size_t size = 0;
	FILE *out;

	cfmakeraw(&raw);
	if (openpty(&ours, &theirs, NULL, &raw, NULL))
		return strerror(errno);
	out = fdopen(theirs, "w");
	if (!out)
		return strerror(errno);
	pmux_table_print(table, out);
	fclose(out);
	while ((got = read(ours, text + size, sizeof(text) - 1 - size)) > 0)
		size += got;
	close(ours);
	text[size] = '\0';
	return text;
}

TEST_F(output, a_terminal_gets_commas_and_colour)
{
	pmux_table_column(&self->table, NULL, "Share");
	pmux_table_column(&self->table, NULL, "Samples");
	pmux_table_percent(&self->table, 1, 2);
	pmux_table_count(&self->table, 1234567);
	self->table.no_header = true;

	setenv("TERM", "xterm", 1);
	unsetenv("NO_COLOR");
	EXPECT_STREQ("\033[31m50.00%\033[0m  1,234,567\n", on_terminal(&self->table));
	setenv("NO_COLOR", "1", 1);
	EXPECT_STREQ("50.00%  1,234,567\n", on_terminal(&self->table));
}

TEST(numbers_are_as_printf_writes_them)
{
	for (u64 i = 0; i < 100000; i++) {
		u64 value = (i % 2 ? i * 0x9e3779b97f4a7c15 : UINT64_MAX) >> (i / 2 % 63) >> i % 3;
		struct pmux_buffer buffer = {};
		char expected[48];

		sprintf(expected, "%" PRIx64 "%" PRIu64, value, value);
		pmux_buffer_hex(&buffer, value);
		pmux_buffer_decimal(&buffer, value);
		pmux_buffer_putc(&buffer, '\0');
		ASSERT_EQ(0, strcmp(expected, buffer.data)) TH_LOG("%s", expected);
		free(buffer.data);
	}
}

TEST_F(output, csv_has_every_keyed_column)
{
	fill(&self->table);
	pmux_table_write(&self->table, PMUX_FORMAT_CSV, self->out);
	EXPECT_STREQ("percent,samples,pid,cycles,pc\n"
		     "12.5,1234567,-1,,0xffff800000abcdef\n"
		     ",0,4321,,0x0\n", WRITTEN());
}

TEST_F(output, names_stay_text_in_a_spreadsheet)
{
	fill_names(&self->table,
		   NAMES("=1+1", "+x", "-x", "@x", "  =x", "\t=x", "f<a, b>", "a;=b", "say \"x\""));
	pmux_table_print_csv(&self->table, false, self->out);
	EXPECT_STREQ("\"'=1+1\",1\n\"'+x\",1\n\"'-x\",1\n\"'@x\",1\n\"'  =x\",1\n\\x09=x,1\n"
		     "\"f<a, b>\",1\n\"a;=b\",1\n\"say \"\"x\"\"\",1\n", WRITTEN());
}

static bool is_json(json_t *seen, const char *expected)
{
	json_t *parsed = json_loads(expected, 0, NULL);
	bool equal = json_equal(seen, parsed);

	json_decref(parsed);
	json_decref(seen);
	return equal;
}

TEST_F(output, json_leaves_out_what_is_absent)
{
	fill(&self->table);
	EXPECT_TRUE(is_json(pmux_table_json(&self->table),
		"[{\"percent\": 12.5, \"samples\": 1234567, \"pid\": -1, \"pc\": \"0xffff800000abcdef\"},\n"
		" {\"samples\": 0, \"pid\": 4321, \"pc\": \"0x0\"}]"));
}

TEST_F(output, both_json_writers_agree_on_any_bytes)
{
	for (int byte = 1; byte < 256; byte++) {
		char name[] = { 'a', (char)byte, 'z', '\0' };
		struct pmux_buffer buffer = {};
		json_t *parsed, *built = pmux_json_text(name);

		pmux_buffer_json(&buffer, name);
		parsed = json_loadb(buffer.data, buffer.length, JSON_DECODE_ANY, NULL);
		EXPECT_TRUE(json_equal(parsed, built)) TH_LOG("byte %d", byte);
		json_decref(parsed);
		json_decref(built);
		free(buffer.data);
	}
}

TEST_F(output, a_page_gets_the_columns_that_people_see)
{
	json_t *columns;

	fill(&self->table);
	columns = pmux_table_for_page(&self->table);
	EXPECT_EQ(4, json_array_size(columns));
	EXPECT_TRUE(is_json(json_incref(json_array_get(columns, 0)),
		"{\"title\": \"Share\", \"type\": \"percent\", \"decimals\": 2,\n"
		" \"values\": [12.5, null], \"colours\": [3, 0]}"));
	json_decref(columns);
}

TEST_F(output, names_cannot_end_the_pages_data)
{
	pmux_page_write(json_pack("[s]", "</script><!--<b>"), json_pack("[s]", "</script><i>"),
			self->out);
	EXPECT_NE(NULL, strstr(WRITTEN(), ">[\"\\u003c/script>\\u003c!--\\u003cb>\"]</script>"));
	EXPECT_EQ(NULL, strstr(WRITTEN(), "</script><i>"));
}

TEST_HARNESS_MAIN
