/* SPDX-License-Identifier: GPL-2.0-only */
/* What the code under test says on standard error. */
#ifndef PMUX_UNIT_SAID_H
#define PMUX_UNIT_SAID_H

void said_listen(void);
/* All since said_listen(), as a new string. */
char *said_text(void);

#define SAID_BY(statement) ({ said_listen(); statement; said_text(); })

#define EXPECT_CONTAINS(text, words) do {					\
	const char *__text = (text), *__words = (words);			\
										\
	EXPECT_NE(NULL, strstr(__text, __words))				\
		TH_LOG("expected \"%s\" in:\n%s", __words, __text);		\
} while (0)

/* @call returns an error, and says @words. */
#define EXPECT_REFUSED(call, words) do {					\
	int __ret;								\
										\
	EXPECT_CONTAINS(SAID_BY(__ret = (call)), words);			\
	EXPECT_GT(0, __ret);							\
} while (0)

#endif
