// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <linux/netlink.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "record/modules.h"
#include "util/alloc.h"
#include "util/message.h"

#define KERNEL_UEVENTS	1	/* the group; udev's is 2 */
#define REMOVED		"remove@/module/"
#define INSTRUCTION	4
/* Padding for ftrace may come before any function, and the PLT before a module's first. */
#define MAX_PADDING	256
#define MAX_PLT		(64 << 10)

int pmux_module_watch_open(struct pmux_module_watch *watch, struct pmux_session *session,
			   struct pmux_sideband *sideband)
{
	struct sockaddr_nl address = { .nl_family = AF_NETLINK, .nl_groups = KERNEL_UEVENTS };
	int fd = socket(AF_NETLINK, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC,
			NETLINK_KOBJECT_UEVENT);

	if (fd >= 0)
		*watch = (struct pmux_module_watch){
			.session = session, .sideband = sideband, .uevents = fd,
		};
	if (fd < 0 || bind(fd, (struct sockaddr *)&address, sizeof(address)))
		return pmux_fail(errno, "cannot listen for modules that are loaded: %s",
				 strerror(errno));
	watch->known = pmux_kernel_modules();
	return pmux_sideband_watch(sideband, fd);
}

void pmux_module_watch_close(struct pmux_module_watch *watch)
{
	if (watch->session)
		close(watch->uevents);
	free(watch->known.list);
	*watch = (struct pmux_module_watch){};
}

/*
 * List the module's symbols by offset, as perf-PID.map would, and return where the last one ends.
 * Reading all of kallsyms would take longer than some modules stay.
 */
static u64 list_symbols(struct pmux_session *session, const struct pmux_kernel_region *module,
			struct pmux_buffer *out)
{
	u64 at = 0, end = 0;

	while (at < module->size && at <= (end ? end + MAX_PADDING : MAX_PLT)) {
		struct armpmu_x_symbol symbol = {
			.size = sizeof(symbol), .address = module->start + at,
		};
		char *line;

		if (pmux_session_call(session, ARMPMU_X_GET_SYMBOL, &symbol) ||
		    strcmp(symbol.module, module->name) != 0 || symbol.start != symbol.address ||
		    !symbol.length || symbol.length > module->size - at) {
			at += INSTRUCTION;
			continue;
		}
		line = pmux_format("%" PRIx64 " %llx %s\n", at, symbol.length, symbol.name);
		pmux_buffer_puts(out, line);
		free(line);
		at += symbol.length;
		end = at;
	}
	return end;
}

static void announce(struct pmux_module_watch *watch, struct pmux_kernel_region module, u64 time)
{
	struct pmux_mapped_file file = {};
	struct pmux_buffer symbols = {}, record = {};

	module.build_id_size = pmux_build_id_of_module(module.name, module.build_id);
	/* The size in /proc/modules includes data, which lies elsewhere. */
	module.size = list_symbols(watch->session, &module, &symbols);
	if (!module.size)
		return;
	file.build_id_size = module.build_id_size;
	memcpy(file.build_id, module.build_id, sizeof(file.build_id));
	if (file.build_id_size)
		pmux_embed_add(watch->sideband->embed, pmux_embed_name(&file), &symbols);
	pmux_kernel_encode_region(watch->sideband->writer, &record, &module);
	((struct pmux_sample_id *)(record.data + record.length) - 1)->time = time;
	pmux_sideband_add(watch->sideband, &record);
	free(record.data);
	free(symbols.data);
}

static bool has_live(const struct pmux_kernel_regions *modules,
		     const struct pmux_kernel_region *module)
{
	pmux_array_for_each(each, modules->list, modules->count)
		if (each->live && each->start == module->start && !strcmp(each->name, module->name))
			return true;
	return false;
}

static bool replaces_another(const struct pmux_module_watch *watch,
			     const struct pmux_kernel_regions *now,
			     const struct pmux_kernel_region *module)
{
	pmux_array_for_each(old, watch->known.list, watch->known.count)
		if (old->start < module->start + module->size &&
		    module->start < old->start + old->size &&
		    (old->removed || (old->live && !has_live(now, old))))
			return true;
	return false;
}

/*
 * A module's uevent comes after its init function, so its mapping dates from the last look.
 * If another module had its place then, it dates from this one.
 */
static int look(struct pmux_module_watch *watch)
{
	struct pmux_kernel_regions now;
	struct armpmu_x_clock clock;
	bool settled = true;
	int ret = pmux_session_clock(watch->session, &clock);

	if (ret)
		return ret;
	now = pmux_kernel_modules();
	pmux_array_for_each(module, now.list, now.count) {
		settled &= !module->loading;
		if (module->live && !has_live(&watch->known, module))
			announce(watch, *module, replaces_another(watch, &now, module) ?
				 clock.now : watch->looked_at);
	}
	free(watch->known.list);
	watch->known = now;
	watch->looked_at = settled ? clock.now : watch->looked_at;
	return 0;
}

/* Another build may be back in the same place by the next look. */
static void forget(struct pmux_module_watch *watch, const char *name)
{
	pmux_array_for_each(module, watch->known.list, watch->known.count) {
		if (!strcmp(module->name, name)) {
			module->live = false;
			module->removed = true;
		}
	}
}

int pmux_module_watch_collect(struct pmux_module_watch *watch)
{
	bool changed = false;

	while (watch->session) {
		char text[128] = "";

		if (recv(watch->uevents, text, sizeof(text) - 1, 0) < 0 && errno != ENOBUFS)
			break;
		changed |= !*text || strstr(text, "@/module/");
		if (!strncmp(text, REMOVED, strlen(REMOVED)))
			forget(watch, text + strlen(REMOVED));
	}
	return changed ? look(watch) : 0;
}
