# SPDX-License-Identifier: GPL-2.0-only

$(O)/user/report/page.o: $(wildcard user/report/page/*)
