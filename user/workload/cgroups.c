// SPDX-License-Identifier: GPL-2.0-only
#include <dirent.h>
#include <errno.h>
#include <mntent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "armpmu_x.h"
#include "util/alloc.h"
#include "util/compare.h"
#include "util/message.h"
#include "util/text.h"
#include "workload/cgroups.h"

/* A new string, or NULL after an error. */
static char *find_root(void)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	const struct mntent *entry;
	char *root = NULL;

	while (mounts && !root && (entry = getmntent(mounts)))
		if (!strcmp(entry->mnt_type, "cgroup2"))
			root = pmux_strdup(entry->mnt_dir);
	if (mounts)
		endmntent(mounts);
	if (!root)
		pmux_error("version 2 cgroups are not mounted, and pmux has no use for version 1\n"
			   "Mount them: mount -t cgroup2 none /sys/fs/cgroup");
	return root;
}

static bool is_within(const char *path, const char *directory)
{
	size_t length = strlen(directory);

	return !strncmp(path, directory, length) && (!path[length] || path[length] == '/');
}

/* Takes @path. Silent -ENOENT if no directory is there. */
static int add_path(struct pmux_cgroups *cgroups, char *path, size_t root_length)
{
	struct stat status;
	int ret = stat(path, &status) || !S_ISDIR(status.st_mode) ? -ENOENT : 0;
	bool known = false;

	pmux_array_for_each(cgroup, cgroups->list, cgroups->count)
		known |= !ret && cgroup->id == status.st_ino;
	if (!ret && !known && cgroups->count == ARMPMU_X_MAX_CGROUPS)
		ret = pmux_fail(E2BIG, "there are more cgroups than the limit of %d; choose some with -G",
				ARMPMU_X_MAX_CGROUPS);
	if (ret || known) {
		free(path);
		return ret;
	}
	*pmux_array_push(cgroups->list, cgroups->count) = (struct pmux_cgroup){
		.id = status.st_ino, .path = path, .name = path[root_length] ? path + root_length : "/",
	};
	return 0;
}

static int compare_ids(const void *a, const void *b)
{
	return pmux_compare(((const struct pmux_cgroup *)a)->id, ((const struct pmux_cgroup *)b)->id);
}

static void arrange(struct pmux_cgroups *cgroups)
{
	qsort(cgroups->list, cgroups->count, sizeof(*cgroups->list), compare_ids);
	pmux_array_for_each(cgroup, cgroups->list, cgroups->count) {
		cgroup->outermost = true;
		for (const struct pmux_cgroup *older = cgroups->list;
		     older < cgroup && cgroup->outermost; older++)
			cgroup->outermost = !is_within(cgroup->path, older->path);
	}
}

static int add_name(struct pmux_cgroups *cgroups, const char *root, const char *name)
{
	char *typed = is_within(name, root) ? pmux_strdup(name) : pmux_format("%s/%s", root, name);
	char *path = realpath(typed, NULL);
	int ret = -ENOENT;

	free(typed);
	if (path && is_within(path, root))
		ret = add_path(cgroups, path, strlen(root));
	else
		free(path);
	if (ret == -ENOENT)
		pmux_error("there is no cgroup '%s' in %s; /proc/PID/cgroup gives that of a process",
			   name, root);
	return ret;
}

int pmux_cgroups_add(struct pmux_cgroups *cgroups, const char *names)
{
	char *copy = pmux_strdup(names), *rest = copy, *root = find_root();
	int ret = root ? 0 : -ENOENT;
	bool any = false;

	/* A name may have spaces in it. */
	while (!ret && rest) {
		const char *name = pmux_text_trim(strsep(&rest, "," PMUX_LINE_ENDS));

		any |= *name;
		ret = *name ? add_name(cgroups, root, name) : 0;
	}
	free(root);
	free(copy);
	if (!ret && !any)
		return pmux_fail(EINVAL, "-G is given an empty list");
	if (!ret)
		arrange(cgroups);
	return ret;
}

static int add_children(struct pmux_cgroups *cgroups, const char *path, size_t root_length)
{
	DIR *directory = opendir(path);
	const struct dirent *entry;
	int ret = 0;

	if (!directory)
		return 0;
	while (ret != -E2BIG && (entry = readdir(directory)))
		if (entry->d_type == DT_DIR && entry->d_name[strspn(entry->d_name, ".")])
			ret = add_path(cgroups, pmux_format("%s/%s", path, entry->d_name),
				       root_length);
	closedir(directory);
	return ret == -E2BIG ? ret : 0;
}

int pmux_cgroups_add_descendants(struct pmux_cgroups *cgroups)
{
	char *root = find_root();
	int ret = !root ? -ENOENT : cgroups->count ? 0 : add_name(cgroups, root, "/");

	for (size_t i = 0; i < cgroups->count && !ret; i++)
		ret = add_children(cgroups, cgroups->list[i].path, strlen(root));
	free(root);
	if (!ret)
		arrange(cgroups);
	return ret;
}

bool pmux_cgroups_hold(const struct pmux_cgroups *cgroups, const char *name)
{
	pmux_array_for_each(cgroup, cgroups->list, cgroups->count)
		if (!strcmp(cgroup->name, "/") || is_within(name, cgroup->name))
			return true;
	return false;
}

bool pmux_cgroups_check(const struct pmux_cgroups *cgroups)
{
	bool any = false;

	pmux_array_for_each(cgroup, cgroups->list, cgroups->count) {
		struct stat status;

		if (!cgroup->outermost || cgroup->removed)
			continue;
		cgroup->removed = stat(cgroup->path, &status) || status.st_ino != cgroup->id;
		if (cgroup->removed)
			pmux_warn("cgroup '%s' was removed; what it did until then is kept, and a new one of that name is not measured",
				  cgroup->name);
		any |= !cgroup->removed;
	}
	return any;
}

void pmux_cgroups_free(struct pmux_cgroups *cgroups)
{
	pmux_array_for_each(cgroup, cgroups->list, cgroups->count)
		free(cgroup->path);
	free(cgroups->list);
}
