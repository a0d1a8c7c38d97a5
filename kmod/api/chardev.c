// SPDX-License-Identifier: GPL-2.0-only
/* The character device: privileges, ioctl dispatch, and copying each argument in and out. */
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/mutex.h>
#include <linux/nospec.h>
#include <linux/poll.h>
#include <linux/security.h>
#include <linux/slab.h>
#include <linux/wait.h>

#include "api/chardev.h"
#include "api/mmap.h"
#include "api/query.h"
#include "api/read.h"
#include "core/error.h"
#include "core/uaccess.h"
#include "raw/batch.h"
#include "session/session.h"
#include "session/tasks.h"

/* An open file of the device. */
struct armpmu_x_file {
	struct mutex lock;		/* one ioctl at a time */
	struct armpmu_x_refusal refusal; /* why the latest failed ioctl failed */
	wait_queue_head_t readers;
	struct armpmu_x_session *session; /* set once; without @lock, use file_session() */
};

/* What an ioctl requires. NEEDS_SESSION includes NEEDS_PERFMON, so the order matters. */
enum call_needs {
	NEEDS_NOTHING,
	NEEDS_RAWIO,
	NEEDS_PERFMON,
	NEEDS_SESSION,
};

union call_argument {
	struct armpmu_x_clock clock;
	struct armpmu_x_symbol symbol;
	struct armpmu_x_config config;
	struct armpmu_x_follow follow;
	struct armpmu_x_read read;
	struct armpmu_x_cpu_arg cpu;
	struct armpmu_x_raw_batch batch;
	struct armpmu_x_raw_restore restore;
};

struct call {
	int (*run)(struct armpmu_x_file *file, union call_argument *arg);
	enum call_needs needs;
	u32 size;			/* 0 if it takes no argument */
	bool copies_out;		/* the argument goes back to the user on success */
};

static struct armpmu_x_session *file_session(struct armpmu_x_file *file)
{
	/* Pairs with the release in do_configure(). */
	return smp_load_acquire(&file->session);
}

static int do_get_clock(struct armpmu_x_file *file, union call_argument *arg)
{
	return armpmu_x_get_clock(&arg->clock);
}

static int do_configure(struct armpmu_x_file *file, union call_argument *arg)
{
	struct armpmu_x_session *session;

	if (file->session)
		return armpmu_x_refuse(&file->refusal, ARMPMU_X_REASON_ORDER, 0);
	session = armpmu_x_session_create(&arg->config, &file->readers, &file->refusal);
	if (IS_ERR(session))
		return PTR_ERR(session);
	arg->config.session_id = session->id;
	/* The session is complete before it is seen. Pairs with the acquire in file_session(). */
	smp_store_release(&file->session, session);
	return 0;
}

static int do_follow(struct armpmu_x_file *file, union call_argument *arg)
{
	return armpmu_x_tasks_follow(file->session, &arg->follow, &file->refusal);
}

static int do_start(struct armpmu_x_file *file, union call_argument *arg)
{
	armpmu_x_session_start(file->session);
	return 0;
}

static int do_stop(struct armpmu_x_file *file, union call_argument *arg)
{
	armpmu_x_session_stop(file->session);
	return 0;
}

static int do_read_counts(struct armpmu_x_file *file, union call_argument *arg)
{
	return armpmu_x_read_counts(file->session, &arg->read);
}

static int do_read_threads(struct armpmu_x_file *file, union call_argument *arg)
{
	return armpmu_x_read_threads(file->session, &arg->read, &file->refusal);
}

static int do_read_cgroups(struct armpmu_x_file *file, union call_argument *arg)
{
	return armpmu_x_read_cgroups(file->session, &arg->read, &file->refusal);
}

static int do_read_status(struct armpmu_x_file *file, union call_argument *arg)
{
	return armpmu_x_read_status(file->session, &arg->read);
}

static int do_set_wakeup(struct armpmu_x_file *file, union call_argument *arg)
{
	return armpmu_x_set_wakeup(file->session, &arg->cpu, &file->refusal);
}

static int do_get_symbol(struct armpmu_x_file *file, union call_argument *arg)
{
	return armpmu_x_get_symbol(&arg->symbol);
}

static int do_raw_run(struct armpmu_x_file *file, union call_argument *arg)
{
	return armpmu_x_raw_run(file, &arg->batch, &file->refusal);
}

static int do_raw_restore(struct armpmu_x_file *file, union call_argument *arg)
{
	return armpmu_x_raw_restore(file, &arg->restore, &file->refusal);
}

#define SIZE_OF(member)	sizeof_field(union call_argument, member)

/* GET_REFUSAL and FLUSH are not here, because they lock differently. */
static const struct call calls[] = {
	[_IOC_NR(ARMPMU_X_GET_CLOCK)] = { do_get_clock, NEEDS_NOTHING, SIZE_OF(clock), true },
	[_IOC_NR(ARMPMU_X_CONFIGURE)] = { do_configure, NEEDS_PERFMON, SIZE_OF(config), true },
	[_IOC_NR(ARMPMU_X_FOLLOW)] = { do_follow, NEEDS_SESSION, SIZE_OF(follow) },
	[_IOC_NR(ARMPMU_X_START)] = { do_start, NEEDS_SESSION },
	[_IOC_NR(ARMPMU_X_STOP)] = { do_stop, NEEDS_SESSION },
	[_IOC_NR(ARMPMU_X_READ_COUNTS)] = { do_read_counts, NEEDS_SESSION, SIZE_OF(read), true },
	[_IOC_NR(ARMPMU_X_READ_THREADS)] = { do_read_threads, NEEDS_SESSION, SIZE_OF(read), true },
	[_IOC_NR(ARMPMU_X_READ_STATUS)] = { do_read_status, NEEDS_SESSION, SIZE_OF(read), true },
	[_IOC_NR(ARMPMU_X_SET_WAKEUP)] = { do_set_wakeup, NEEDS_SESSION, SIZE_OF(cpu) },
	[_IOC_NR(ARMPMU_X_GET_SYMBOL)] = { do_get_symbol, NEEDS_PERFMON, SIZE_OF(symbol), true },
	[_IOC_NR(ARMPMU_X_READ_CGROUPS)] = { do_read_cgroups, NEEDS_SESSION, SIZE_OF(read), true },
	[_IOC_NR(ARMPMU_X_RAW_RUN)] = { do_raw_run, NEEDS_RAWIO, SIZE_OF(batch), true },
	[_IOC_NR(ARMPMU_X_RAW_RESTORE)] = { do_raw_restore, NEEDS_RAWIO, SIZE_OF(restore), true },
};

/*
 * Both the opener and the caller need the capability. Checking the opener stops a
 * privileged program from being tricked into using a file that it was handed. Checking
 * the caller means that passing a file on gives no privilege away.
 */
static bool may_monitor(const struct file *filp)
{
	return (file_ns_capable(filp, &init_user_ns, CAP_PERFMON) ||
		file_ns_capable(filp, &init_user_ns, CAP_SYS_ADMIN)) && perfmon_capable();
}

static bool may_access_registers(const struct file *filp)
{
	return file_ns_capable(filp, &init_user_ns, CAP_SYS_RAWIO) && capable(CAP_SYS_RAWIO);
}

static int check_needs(const struct file *filp, enum call_needs needs, struct armpmu_x_refusal *err)
{
	if (needs == NEEDS_RAWIO && !may_access_registers(filp))
		return armpmu_x_refuse(err, ARMPMU_X_REASON_NO_RAWIO, 0);
	/* Lockdown has no reason for Arm's system registers. LOCKDOWN_MSR is the nearest. */
	if (needs == NEEDS_RAWIO && security_locked_down(LOCKDOWN_MSR))
		return armpmu_x_refuse(err, ARMPMU_X_REASON_LOCKDOWN, 0);
	if (needs >= NEEDS_PERFMON && !may_monitor(filp))
		return armpmu_x_refuse(err, ARMPMU_X_REASON_NO_PERFMON, 0);
	if (needs == NEEDS_SESSION && !file_session(filp->private_data))
		return armpmu_x_refuse(err, ARMPMU_X_REASON_ORDER, 0);
	return 0;
}

/* The copy helpers reject an impossible size with an errno alone. Give that error a reason. */
static void explain(struct armpmu_x_refusal *err, int error)
{
	if (!err->reason && (error == -EINVAL || error == -E2BIG))
		err->reason = ARMPMU_X_REASON_MALFORMED;
}

static int run_call(struct file *filp, const struct call *call, void __user *user)
{
	struct armpmu_x_file *file = filp->private_data;
	union call_argument argument;
	int user_size, ret;

	ret = check_needs(filp, call->needs, &file->refusal);
	if (ret)
		return ret;
	if (!call->size)
		return user ? -EINVAL : call->run(file, NULL);
	user_size = armpmu_x_copy_struct_from_user(&argument, call->size, user);
	if (user_size < 0)
		return user_size;
	ret = call->run(file, &argument);
	if (!ret && call->copies_out &&
	    copy_to_user(user, &argument, min_t(u32, user_size, call->size)))
		return -EFAULT;
	return ret;
}

/* A call that succeeds leaves the reason for the last failure in place. */
static int locked_call(struct file *filp, const struct call *call, void __user *user)
{
	struct armpmu_x_file *file = filp->private_data;
	struct armpmu_x_refusal previous;
	int ret;

	if (mutex_lock_killable(&file->lock))
		return -EINTR;
	previous = file->refusal;
	armpmu_x_refusal_clear(&file->refusal);
	ret = run_call(filp, call, user);
	if (ret)
		explain(&file->refusal, ret);
	else
		file->refusal = previous;
	mutex_unlock(&file->lock);
	return ret;
}

static int get_refusal(struct armpmu_x_file *file, void __user *user)
{
	struct armpmu_x_refusal err;
	int user_size = armpmu_x_copy_struct_from_user(&err, sizeof(err), user);

	if (user_size < 0)
		return user_size;
	if (mutex_lock_killable(&file->lock))
		return -EINTR;
	err = file->refusal;
	mutex_unlock(&file->lock);
	err.size = user_size;
	return copy_to_user(user, &err, min_t(size_t, user_size, sizeof(err))) ? -EFAULT : 0;
}

static int try_flush(struct file *filp, void __user *user, struct armpmu_x_refusal *err)
{
	struct armpmu_x_cpu_arg where;
	int ret = check_needs(filp, NEEDS_SESSION, err) ?:
		  armpmu_x_copy_struct_from_user(&where, sizeof(where), user);

	if (ret < 0)
		return ret;
	return armpmu_x_flush(file_session(filp->private_data), &where, err);
}

/*
 * The readers of different CPUs must not wait for each other, so FLUSH takes the file's
 * lock only to record a failure.
 */
static int flush(struct file *filp, void __user *user)
{
	struct armpmu_x_file *file = filp->private_data;
	struct armpmu_x_refusal err;
	int ret;

	armpmu_x_refusal_clear(&err);
	ret = try_flush(filp, user, &err);
	if (ret && !mutex_lock_killable(&file->lock)) {
		explain(&err, ret);
		file->refusal = err;
		mutex_unlock(&file->lock);
	}
	return ret;
}

static long device_ioctl(struct file *filp, unsigned int command, unsigned long argument)
{
	void __user *user = (void __user *)argument;
	unsigned int nr = _IOC_NR(command);
	const struct call *call;

	if (command == ARMPMU_X_GET_REFUSAL)
		return get_refusal(filp->private_data, user);
	if (command == ARMPMU_X_FLUSH)
		return flush(filp, user);
	if (command != ARMPMU_X_IOCTL(nr) || nr >= ARRAY_SIZE(calls))
		return -ENOTTY;
	call = &calls[array_index_nospec(nr, ARRAY_SIZE(calls))];
	return call->run ? locked_call(filp, call, user) : -ENOTTY;
}

/* mmap_lock is held here, and ioctls take it under the file's lock, so do not take that one. */
static int device_mmap(struct file *filp, struct vm_area_struct *vma)
{
	struct armpmu_x_refusal unused;

	return check_needs(filp, NEEDS_SESSION, &unused) ?:
	       armpmu_x_mmap(file_session(filp->private_data), vma);
}

static __poll_t device_poll(struct file *filp, poll_table *wait)
{
	struct armpmu_x_file *file = filp->private_data;
	const struct armpmu_x_session *session;

	poll_wait(filp, &file->readers, wait);
	session = file_session(file);
	return session && armpmu_x_poll(session) ? EPOLLIN | EPOLLRDNORM : 0;
}

static int device_open(struct inode *inode, struct file *filp)
{
	struct armpmu_x_file *file = kzalloc(sizeof(*file), GFP_KERNEL_ACCOUNT);

	if (!file)
		return -ENOMEM;
	mutex_init(&file->lock);
	init_waitqueue_head(&file->readers);
	armpmu_x_refusal_clear(&file->refusal);
	filp->private_data = file;
	return nonseekable_open(inode, filp);
}

/* A mapping holds the file, so the rings are no longer mapped anywhere. */
static int device_release(struct inode *inode, struct file *filp)
{
	struct armpmu_x_file *file = filp->private_data;

	armpmu_x_raw_release(file);
	if (file->session)
		armpmu_x_session_destroy(file->session);
	mutex_destroy(&file->lock);
	kfree(file);
	return 0;
}

static const struct file_operations device_operations = {
	.owner = THIS_MODULE,
	.open = device_open,
	.release = device_release,
	.unlocked_ioctl = device_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
	.mmap = device_mmap,
	.poll = device_poll,
};

static struct miscdevice device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = KBUILD_MODNAME,
	.fops = &device_operations,
	.mode = 0600,
};

int armpmu_x_chardev_init(void)
{
	return misc_register(&device);
}

void armpmu_x_chardev_exit(void)
{
	misc_deregister(&device);
}
