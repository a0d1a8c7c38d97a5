/* SPDX-License-Identifier: GPL-2.0-only */
/* A JSON file, however an editor saved it. */
#ifndef PMUX_UTIL_JSON_FILE_H
#define PMUX_UTIL_JSON_FILE_H

#include <jansson.h>

/* From a file of at most @most bytes, or standard input for "-". NULL after an explained failure. */
json_t *pmux_json_file_load(const char *path, size_t most);

#endif
