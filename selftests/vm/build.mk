# SPDX-License-Identifier: GPL-2.0-only
#
# What the lab puts in a guest. selftests/vm/run makes these, in the tool root.

# kbuild writes beside the sources, so each kernel gets a tree of links to them. KDIR is that
# kernel's build folder.
$(O)/module/%/kmod/armpmu_x.ko: $(MODULE_SOURCES)
	@mkdir -p $(@D)
	@find $(O)/module/$* -xtype l -delete
	@ln -sfnr include $(@D)/../include
	@cd $(O)/module/$* && mkdir -p $(sort $(dir $(filter kmod/%,$^)))
	@for file in $(filter kmod/%,$^); do ln -sfr $$file $(O)/module/$*/$$file || exit; done
	@echo '  MODULE  $*'
	@$(MAKE) -s $(LAB_KBUILD) M=$(abspath $(@D)) modules
	@touch $@

.PHONY: sparse
sparse:
	@rm -f $(O)/module/sparse/kmod/armpmu_x.ko
	@$(MAKE) O=$(O) KBUILD_OPTIONS='C=2 W=1 CF=-Wsparse-error' \
		$(O)/module/sparse/kmod/armpmu_x.ko

LAB_KBUILD = -C $(KDIR) ARCH=arm64 CROSS_COMPILE=$(CROSS_COMPILE) CC='$(CC)' \
	CONFIG_DEBUG_INFO_BTF_MODULES= $(if $(WERROR),KCFLAGS=-Werror) $(KBUILD_OPTIONS)
