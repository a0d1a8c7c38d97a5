# SPDX-License-Identifier: GPL-2.0-only
#
# The tool. Everything but main() goes in an archive, which tests link too.

ifneq ($(CROSS_COMPILE),)
CC := $(CROSS_COMPILE)gcc
AR := $(CROSS_COMPILE)ar
endif
PKG_CONFIG ?= $(CROSS_COMPILE)pkg-config
PMUX_PACKAGES := libnl-genl-3.0 libdw libelf jansson libzstd liblzma zlib

# Asked once, and only by targets that compile: "make check" installs these packages itself.
pkg_config = $(shell $(PKG_CONFIG) $(1) $(PMUX_PACKAGES))$(if $(filter-out 0,$(.SHELLSTATUS)), \
	$(error libraries are missing: Documentation/install.md names their packages))
PACKAGE_CFLAGS = $(eval PACKAGE_CFLAGS := $$(call pkg_config,--cflags))$(PACKAGE_CFLAGS)

CFLAGS ?= -O2 -g
PMUX_CPPFLAGS = -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DPMUX_VERSION='"$(VERSION)"' \
	-Iinclude -Iuser $(PACKAGE_CFLAGS)
PMUX_CFLAGS := -std=gnu11 -pthread -Wall -Wextra -Wno-unused-parameter -Wshadow -Wformat=2 \
	-Wstrict-prototypes -Wmissing-prototypes -Wundef $(if $(WERROR),-Werror)
OTHER_LIBS := -liberty -ldl -lm -pthread
PMUX_LIBS = $(call pkg_config,--libs) $(OTHER_LIBS)

PMUX_SOURCES := $(sort $(wildcard user/*/*.c))
PMUX_OBJECTS := $(PMUX_SOURCES:%.c=$(O)/%.o)
PMUX_MAIN := $(O)/user/cli/main.o

# The Makefile has the version.
$(O)/user/%.o: user/%.c Makefile
	@mkdir -p $(@D)
	@echo '  CC      $<'
	@$(CC) $(PMUX_CPPFLAGS) $(CPPFLAGS) $(PMUX_CFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(O)/libpmux.a: $(filter-out $(PMUX_MAIN),$(PMUX_OBJECTS))
	@rm -f $@
	@$(AR) qcs $@ $^

$(O)/pmux: $(PMUX_OBJECTS)
	@echo '  LD      $@'
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(PMUX_LIBS)

.PHONY: static
static: $(O)/static/pmux

$(O)/static/pmux: $(PMUX_OBJECTS)
	@mkdir -p $(@D)
	@echo '  LD      $@'
	@$(CC) $(CFLAGS) $(LDFLAGS) -static -o $@ $^ $(call pkg_config,--static --libs) $(OTHER_LIBS)

# A directory that embeds data files names them as prerequisites in its own deps.mk.
-include $(wildcard user/*/deps.mk) $(PMUX_OBJECTS:.o=.d)
