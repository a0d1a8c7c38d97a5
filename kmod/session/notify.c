// SPDX-License-Identifier: GPL-2.0-only
/*
 * Multicast notices. They go to the first network namespace alone: in any
 * other, a user may hold CAP_NET_ADMIN without being trusted by this machine.
 *
 * Trouble is found by looking at each started session's totals now and then,
 * which costs the interrupt handlers nothing.
 */
#include <linux/pid_namespace.h>
#include <linux/sched/clock.h>

#include "api/netlink.h"
#include "session/context.h"

#define POLL_JIFFIES	msecs_to_jiffies(100)

static bool anyone_listens(void)
{
	return genl_has_listeners(&armpmu_x_family, &init_net, 0);
}

static struct sk_buff *begin_notice(enum armpmu_x_notice notice)
{
	struct sk_buff *message;

	message = anyone_listens() ? genlmsg_new(GENLMSG_DEFAULT_SIZE, GFP_KERNEL) : NULL;
	if (!message)
		return NULL;
	if (!genlmsg_put(message, 0, 0, &armpmu_x_family, 0, ARMPMU_X_CMD_NOTICE) ||
	    nla_put_u32(message, ARMPMU_X_ATTR_NOTICE, notice) ||
	    armpmu_x_put_u64(message, ARMPMU_X_ATTR_TIME, sched_clock())) {
		nlmsg_free(message);
		return NULL;
	}
	return message;
}

static void end_notice(struct sk_buff *message, int error)
{
	if (error) {
		nlmsg_free(message);
		return;
	}
	nlmsg_end(message, nlmsg_hdr(message));
	genlmsg_multicast(&armpmu_x_family, message, 0, 0, GFP_KERNEL);
}

void armpmu_x_notify_cpu(enum armpmu_x_notice notice, unsigned int cpu)
{
	struct sk_buff *message = begin_notice(notice);

	if (message)
		end_notice(message, nla_put_u32(message, ARMPMU_X_ATTR_CPU, cpu));
}

static void notify_session(enum armpmu_x_notice notice, const struct armpmu_x_session *session)
{
	struct sk_buff *message = begin_notice(notice);

	if (message)
		end_notice(message, armpmu_x_put_session(message, session,
							 notice == ARMPMU_X_NOTICE_START,
							 &init_pid_ns, &init_user_ns));
}

static void notify_if_changed(struct armpmu_x_context *context, enum armpmu_x_notice notice,
			      const u64 *total)
{
	u64 value = data_race(*total); /* its CPU may be adding to it; the next look catches up */
	struct sk_buff *message;

	if (value == context->noticed[notice])
		return;
	context->noticed[notice] = value;
	message = begin_notice(notice);
	if (message)
		end_notice(message, nla_put_u32(message, ARMPMU_X_ATTR_SESSION, context->session->id) ?:
				    nla_put_u32(message, ARMPMU_X_ATTR_CPU, context->cpu->id) ?:
				    armpmu_x_put_u64(message, ARMPMU_X_ATTR_VALUE, value));
}

static void notify_losses(const struct armpmu_x_session *session)
{
	unsigned int id;

	if (!anyone_listens())
		return;
	armpmu_x_for_each_session_cpu(id, session) {
		struct armpmu_x_context *context = session->contexts[id];

		notify_if_changed(context, ARMPMU_X_NOTICE_LOSS, &context->status.lost_samples);
		notify_if_changed(context, ARMPMU_X_NOTICE_SPE_GAP, &context->status.spe_gaps);
		notify_if_changed(context, ARMPMU_X_NOTICE_THROTTLE, &context->status.throttles);
		notify_if_changed(context, ARMPMU_X_NOTICE_BUFFER_FAULT, &context->status.spe_fault);
	}
}

void armpmu_x_notify_work(struct work_struct *work)
{
	struct armpmu_x_session *session = container_of(work, typeof(*session), notify_work.work);

	notify_losses(session);
	schedule_delayed_work(&session->notify_work, POLL_JIFFIES);
}

void armpmu_x_notify_start(struct armpmu_x_session *session)
{
	notify_session(ARMPMU_X_NOTICE_START, session);
	/* A session that only counts has no such trouble. */
	if (session->config.samples || (session->config.units & ARMPMU_X_UNIT_SPE))
		schedule_delayed_work(&session->notify_work, POLL_JIFFIES);
}

void armpmu_x_notify_stop(struct armpmu_x_session *session)
{
	cancel_delayed_work_sync(&session->notify_work);
	notify_losses(session);
	notify_session(ARMPMU_X_NOTICE_STOP, session);
}
