# SPDX-License-Identifier: GPL-2.0-only

$(O)/user/output/page.o: $(wildcard user/output/page/*)
