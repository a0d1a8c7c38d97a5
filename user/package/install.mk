# SPDX-License-Identifier: GPL-2.0-only

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
DOCDIR ?= $(DATADIR)/doc/pmux
COMPLETIONDIR ?= $(DATADIR)/bash-completion/completions
UDEVDIR ?= $(PREFIX)/lib/udev/rules.d
MODPROBEDIR ?= $(PREFIX)/lib/modprobe.d
DKMSDIR ?= /usr/src/armpmu_x-$(VERSION)

# install_data FOLDER,FILES
install_data = install -D -m 644 -t '$(DESTDIR)$(1)' $(2)

.PHONY: install tool-install config-install module-install dkms-install deb rpm
install: tool-install config-install

tool-install: $(O)/pmux
	install -D -t '$(DESTDIR)$(BINDIR)' $<
	install -D -m 644 user/package/completion.bash '$(DESTDIR)$(COMPLETIONDIR)/pmux'
	$(call install_data,$(MANDIR)/man1,Documentation/man/*.1)
	$(call install_data,$(INCLUDEDIR),include/armpmu_x.h)
	find Documentation -type f ! -name '*.1' -printf '%P\n' | \
		xargs -I% install -D -m 644 Documentation/% '$(DESTDIR)$(DOCDIR)'/%

# Who may open the device, and how the module loads.
config-install:
	$(call install_data,$(UDEVDIR),user/package/60-armpmu_x.rules)
	$(call install_data,$(MODPROBEDIR),user/package/armpmu_x.conf)

module-install: module
	$(MAKE) $(KBUILD) INSTALL_MOD_PATH='$(DESTDIR)' modules_install

dkms-install:
	printf '%s\n' $(MODULE_SOURCES) | xargs -I% install -D -m 644 % '$(DESTDIR)$(DKMSDIR)'/%
	sed 's/@VERSION@/$(VERSION)/' user/package/dkms.conf | \
		install -m 644 /dev/stdin '$(DESTDIR)$(DKMSDIR)/dkms.conf'

deb: $(O)/pmux
	@CC='$(CC)' STRIP=$(CROSS_COMPILE)strip user/package/make-deb $(O) $(VERSION)

rpm:
	@mkdir -p $(O)/rpm/SOURCES
	tar -czf $(O)/rpm/SOURCES/pmux-$(VERSION).tar.gz --transform='s|^|pmux-$(VERSION)/|' \
		Makefile COPYING Documentation include user selftests $(filter kmod/%,$(MODULE_SOURCES))
	sed '/^Version:/s/0/$(VERSION)/' user/package/pmux.spec >$(O)/rpm/pmux.spec
	rpmbuild -ba --define '_topdir $(abspath $(O))/rpm' $(RPMFLAGS) $(O)/rpm/pmux.spec
