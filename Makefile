# SPDX-License-Identifier: GPL-2.0-only
#
#   make                     build/pmux; on Arm64 with kernel headers, kmod/armpmu_x.ko too
#   make install             honours PREFIX and DESTDIR
#   make module-install      the module, for this kernel or the one in KDIR
#   make deb                 packages of the tool and, for DKMS, of the module
#   make rpm                 the same as RPMs; RPMFLAGS goes to rpmbuild
#   make static              build/static/pmux, which needs no libraries
#   make kselftest-install   the board tests, in KSELFTEST_DIR
#   make demo                record and report, on an emulated machine
#   make quick               the tests that need only a build for the host
#   make check               the tests to run before a commit, or those in TESTS, or on MACHINE
#   make soak                the rest too, and the long versions, on every machine
#   make fuzz                each fuzzer for FUZZ_SECONDS
#   make lint                the files in FILES, or those that differ from HEAD, or else all
#   make bench               the benchmarks, or those in BENCHES, beside perf

VERSION := 0.2.0
O ?= build$(if $(CROSS_COMPILE),/cross)
KDIR ?= $(if $(filter aarch64,$(shell uname -m)),$(wildcard /lib/modules/$(shell uname -r)/build))
FUZZ_SECONDS ?= 600
FILES ?= $$(git diff --name-only --diff-filter=d HEAD; git ls-files --others --exclude-standard)

MODULE_SOURCES := $(filter-out %.mod.c %/answers.h, \
	$(wildcard kmod/Kbuild kmod/*.[ch] kmod/*/*.[ch] kmod/*/*.sh include/*.h))
KBUILD = -C $(or $(KDIR),$(error set KDIR to the build folder of an Arm64 kernel)) \
	ARCH=arm64 M=$(CURDIR)/kmod

# The O= given to us must not reach kbuild, which has one of its own.
MAKEOVERRIDES :=
unexport O

.PHONY: all module clean demo lint quick check soak fuzz bench lab-packages quick-packages test-packages
.DELETE_ON_ERROR:
all: $(O)/pmux $(if $(KDIR),module)

include user/build.mk
include user/package/install.mk
include selftests/build.mk
include selftests/vm/build.mk

module:
	$(MAKE) $(KBUILD) modules

clean:
	rm -rf $(O) $(addprefix kmod/,*.o *.ko *.mod *.mod.c .*.cmd .*.o Module.symvers modules.order)
	rm -f $(addprefix kmod/*/,*.o *.i .*.cmd .*.d) kmod/probe/answers.h

lab-packages quick-packages test-packages: %-packages:
	@selftests/host-packages $*

demo: lab-packages
	@selftests/vm/run -- '"$$PMUX_CHECKOUT/selftests/vm/guest/demo"'

lint: lab-packages
	@selftests/lint/run $(FILES)

quick: quick-packages
	@selftests/check --quick $(TESTS)

check: test-packages
	@selftests/check $(if $(MACHINE),--machine='$(MACHINE)') $(TESTS)

soak: test-packages
	@selftests/check --soak $(if $(MACHINE),--machine='$(MACHINE)') $(TESTS)

fuzz: test-packages
	@selftests/check --fuzz $(FUZZ_SECONDS) fuzz

bench: test-packages
	@$(MAKE) -s bench-programs
	@selftests/run-benchmarks $(O) $(BENCHES)
