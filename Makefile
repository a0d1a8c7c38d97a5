# SPDX-License-Identifier: GPL-2.0-only

VERSION := 0.1.0
O ?= build

.PHONY: all clean
all: $(O)/pmux

include user/build.mk

clean:
	rm -rf $(O)
