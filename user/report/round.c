// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <time.h>

#include "output/screen.h"
#include "profile/filter_match.h"
#include "report/round.h"

#define ROWS_IN_A_PIPE		20
#define LINES_FOR_THE_REST	4	/* the title, and some warnings */
#define LINES_FOR_AN_EVENT	5	/* besides its rows */

static size_t rows_that_fit(const struct pmux_recording *recording, unsigned int lines)
{
	size_t events = recording->file.events.count - 1;	/* the last is the side band's */
	size_t each = (lines - MIN(lines, LINES_FOR_THE_REST)) / (events ?: 1);

	return each > LINES_FOR_AN_EVENT ? each - LINES_FOR_AN_EVENT : 1;
}

static void print_title(bool has_keys)
{
	time_t now = time(NULL);
	char clock[16];

	strftime(clock, sizeof(clock), "%T", localtime_r(&now, &(struct tm){}));
	pmux_print_line(stdout, PMUX_DIM, "pmux top at %s%s", clock, has_keys ? "; q quits" : "");
}

int pmux_round_print(const struct pmux_input *input, struct pmux_report_options options)
{
	bool is_text = options.format == PMUX_FORMAT_TEXT;
	bool draws = is_text && pmux_screen_is_usable();
	struct pmux_recording *recording;
	int ret = pmux_recording_open(input, &recording);
	size_t rows = ROWS_IN_A_PIPE;

	if (ret)
		return ret;
	if (draws)
		rows = rows_that_fit(recording, pmux_screen_clear());
	if (is_text)
		print_title(draws && pmux_screen_has_keys());
	options.rows = options.rows ?: rows;
	ret = pmux_filter_prepare(recording, input) ?: pmux_report(recording, &options, stdout);
	pmux_recording_close(recording);
	if (is_text && !draws)
		putchar('\n');
	return ret ?: fflush(stdout) || ferror(stdout) ? -EPIPE : 0;
}
