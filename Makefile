# SPDX-License-Identifier: GPL-2.0-only

VERSION := 0.1.0
O ?= build

.PHONY: all clean
.DELETE_ON_ERROR:
all: $(O)/pmux

include user/build.mk
include selftests/build.mk
include selftests/vm/build.mk

clean:
	rm -rf $(O)
