// SPDX-License-Identifier: GPL-2.0-only
/* Naming one kernel address. For a few, that is far quicker than printing /proc/kallsyms. */
#include <linux/kallsyms.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "api/file.h"

int armpmu_x_get_symbol(struct armpmu_x_file *file, void *argument)
{
	struct armpmu_x_symbol *symbol = argument;
	char text[KSYM_SYMBOL_LEN], *rest = text;
	const char *name, *offset, *length;
	u64 into;

	if (symbol->reserved)
		return -EINVAL;
	*symbol = (struct armpmu_x_symbol){ .size = symbol->size, .address = symbol->address };

	/* "name+0x10/0x80 [module]", or only the address if it is in no symbol. */
	sprint_symbol(text, symbol->address);
	name = strsep(&rest, "+");
	offset = strsep(&rest, "/");
	length = strsep(&rest, " ");
	if (!length || kstrtou64(offset, 0, &into) || kstrtou64(length, 0, &symbol->length))
		return 0;

	symbol->start = symbol->address - into;
	strscpy(symbol->name, name, sizeof(symbol->name));
	if (strsep(&rest, "[") && rest)
		strscpy(symbol->module, strsep(&rest, "]"), sizeof(symbol->module));
	return 0;
}
