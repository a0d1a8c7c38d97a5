# SPDX-License-Identifier: GPL-2.0-only

$(O)/user/page/page.o: $(wildcard $(addprefix user/page/*.,html css js))
