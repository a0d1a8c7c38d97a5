// SPDX-License-Identifier: GPL-2.0-only
/* The manual's example, built with nothing but the module's header. */
#include "../../../Documentation/examples/region.c" // NOLINT(bugprone-suspicious-include)
