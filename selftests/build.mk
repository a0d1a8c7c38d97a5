# SPDX-License-Identifier: GPL-2.0-only
#
# Test programs, for whichever machine $(CC) builds for. All are found by wildcard.

# kselftest's harness and runner come from Linux's source, which the lab fetches by default.
LINUX_SOURCE ?= $(shell selftests/vm/setup source)
KSELFTEST = $(LINUX_SOURCE)/tools/testing/selftests
KSELFTEST_DIR ?= $(O)/kselftest
HARNESS := $(O)/include/kselftest_harness.h

ifneq ($(CROSS_COMPILE),)
CXX := $(CROSS_COMPILE)g++
endif
TEST_CPPFLAGS = $(PMUX_CPPFLAGS) -Iselftests -Iselftests/board -isystem $(O)/include
# The harness's macros compare across signedness and declare no prototypes.
TEST_CFLAGS := $(PMUX_CFLAGS) -Wno-sign-compare -Wno-missing-prototypes -Wno-shadow
WORKLOAD_FLAGS := -O2 -g -fno-omit-frame-pointer -pthread -D_GNU_SOURCE -Iinclude -Wall \
	$(if $(WERROR),-Werror)

built = $(addprefix $(O)/,$(basename $(sort $(wildcard $(1)))))
UNIT_TESTS := $(call built,selftests/unit/*.c)
BOARD_PROGRAMS := $(call built,selftests/board/*.c)
GUEST_PROGRAMS := $(call built,selftests/vm/tests/*.c)
BENCH_PROGRAMS := $(call built,selftests/bench/*.c)
BOARD_SCRIPTS := $(sort $(wildcard selftests/board/*.sh))
FUZZERS := $(call built,selftests/fuzz/*.c)
UNIT_LIB := $(addsuffix .o,$(call built,selftests/unit/lib/*.c))
BOARD_LIB := $(addsuffix .o,$(call built,selftests/board/lib/*.c))
TEST_PROGRAMS := $(UNIT_TESTS) $(BOARD_PROGRAMS) $(GUEST_PROGRAMS) $(BENCH_PROGRAMS) $(FUZZERS)

WORKLOAD_DIR := selftests/board/workloads
WORKLOAD_LIBS := $(addsuffix .so,$(call built,$(WORKLOAD_DIR)/lib*.c))
WORKLOADS := $(filter-out $(WORKLOAD_LIBS:.so=),$(call built,$(WORKLOAD_DIR)/*.c $(WORKLOAD_DIR)/*.cc))

# The harness's 30 s for a test is too little under emulation.
$(HARNESS):
	@mkdir -p $(@D)
	@cp $(KSELFTEST)/kselftest.h $(@D)
	@sed 's/^\(.define TEST_TIMEOUT_DEFAULT\) .*/\1 1800/' $(KSELFTEST)/$(@F) >$@

$(O)/selftests/%.o: selftests/%.c | $(HARNESS)
	@mkdir -p $(@D)
	@echo '  CC      $<'
	@$(CC) $(TEST_CPPFLAGS) $(CPPFLAGS) $(TEST_CFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(UNIT_TESTS) $(BENCH_PROGRAMS): $(UNIT_LIB)
$(BOARD_PROGRAMS) $(GUEST_PROGRAMS): $(BOARD_LIB)
$(FUZZERS): LDFLAGS += -fsanitize=fuzzer
$(TEST_PROGRAMS): %: %.o $(O)/libpmux.a
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.o,$^) $(O)/libpmux.a $(PMUX_LIBS)

# workload COMPILER: a line "// cflags: ..." in the source adds flags and libraries.
define workload
@mkdir -p $(@D)
@echo '  CC      $<'
@$(1) $(WORKLOAD_FLAGS) -MMD -MP -MF $@.d -o $@ $< -L$(@D) -Wl,-rpath,'$$ORIGIN' \
	$$(sed -n 's|^// cflags: ||p' $<)
endef

$(O)/$(WORKLOAD_DIR)/%.so: $(WORKLOAD_DIR)/%.c
	$(call workload,$(CC) -shared -fPIC)

$(O)/$(WORKLOAD_DIR)/%: $(WORKLOAD_DIR)/%.c $(WORKLOAD_LIBS)
	$(call workload,$(CC))

$(O)/$(WORKLOAD_DIR)/%: $(WORKLOAD_DIR)/%.cc $(WORKLOAD_LIBS)
	$(call workload,$(CXX))

.PHONY: bench-programs guest-programs kselftest-install lint-flags
bench-programs: $(O)/pmux $(BENCH_PROGRAMS)
guest-programs: $(O)/pmux $(GUEST_PROGRAMS)

# The board tests in kselftest's layout. Every other file of board/ is data that goes with them.
kselftest-install: $(BOARD_PROGRAMS) $(WORKLOADS) $(WORKLOAD_LIBS)
	@rm -rf $(KSELFTEST_DIR)/pmux
	@mkdir -p $(KSELFTEST_DIR)/pmux
	@cp -r $(addprefix $(KSELFTEST)/,run_kselftest.sh kselftest) $(KSELFTEST_DIR)
	@cp -r selftests/board/. $(BOARD_PROGRAMS) $(KSELFTEST_DIR)/pmux
	@$(if $(WORKLOADS),cp $(WORKLOADS) $(WORKLOAD_LIBS) $(KSELFTEST_DIR)/pmux/workloads)
	@rm -f $(KSELFTEST_DIR)/pmux/*.[ch] $(KSELFTEST_DIR)/pmux/lib/*.[ch]
	@for test in $(notdir $(BOARD_PROGRAMS) $(BOARD_SCRIPTS)); do echo pmux:$$test; done \
		>$(KSELFTEST_DIR)/kselftest-list.txt

lint-flags: $(HARNESS)
	@printf '%s\n' --target=aarch64-linux-gnu -std=gnu11 -Wall $(TEST_CPPFLAGS)

-include $(addsuffix .d,$(TEST_PROGRAMS) $(WORKLOADS) $(WORKLOAD_LIBS)) \
	$(UNIT_LIB:.o=.d) $(BOARD_LIB:.o=.d)
