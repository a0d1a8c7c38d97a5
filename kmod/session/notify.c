// SPDX-License-Identifier: GPL-2.0-only
/*
 * Multicast notices. They go only to the initial network namespace: in any other, a
 * user can have CAP_NET_ADMIN without being trusted on this machine.
 *
 * Losses are found by polling each started session's totals from a work item, which
 * adds nothing to the interrupt handlers.
 */
#include <linux/pid_namespace.h>
#include <linux/sched/clock.h>

#include "session/context.h"
#include "session/notify.h"

#define POLL_JIFFIES	msecs_to_jiffies(100)

static const struct genl_family *notice_family __ro_after_init;

void armpmu_x_notify_init(const struct genl_family *family)
{
	notice_family = family;
}

static int put_cpu_list(struct sk_buff *message, const struct cpumask *cpus)
{
	int bytes = snprintf(NULL, 0, "%*pbl", cpumask_pr_args(cpus)) + 1;
	struct nlattr *attribute = nla_reserve(message, ARMPMU_X_ATTR_CPUS, bytes);

	if (!attribute)
		return -EMSGSIZE;
	snprintf(nla_data(attribute), bytes, "%*pbl", cpumask_pr_args(cpus));
	return 0;
}

int armpmu_x_put_session(struct sk_buff *message, const struct armpmu_x_session *session,
			 bool started, struct pid_namespace *pid_ns, struct user_namespace *user_ns)
{
	const struct armpmu_x_session_config *config = &session->config;

	return nla_put_u32(message, ARMPMU_X_ATTR_SESSION, session->id) ?:
	       nla_put_u32(message, ARMPMU_X_ATTR_PID, pid_nr_ns(session->owner, pid_ns)) ?:
	       nla_put_u32(message, ARMPMU_X_ATTR_UID, from_kuid_munged(user_ns, session->uid)) ?:
	       nla_put_string(message, ARMPMU_X_ATTR_COMM, session->comm) ?:
	       put_cpu_list(message, config->cpus) ?:
	       nla_put_u32(message, ARMPMU_X_ATTR_UNITS, config->units) ?:
	       nla_put_u32(message, ARMPMU_X_ATTR_CONFIG_FLAGS, config->flags) ?:
	       (started ? nla_put_flag(message, ARMPMU_X_ATTR_STARTED) : 0) ?:
	       nla_put_u32(message, ARMPMU_X_ATTR_NR_EVENTS, config->nr_events);
}

static bool anyone_listens(void)
{
	return notice_family->n_mcgrps && genl_has_listeners(notice_family, &init_net, 0);
}

static struct sk_buff *begin_notice(enum armpmu_x_notice notice)
{
	struct sk_buff *message;

	message = anyone_listens() ? genlmsg_new(GENLMSG_DEFAULT_SIZE, GFP_KERNEL) : NULL;
	if (!message)
		return NULL;
	if (!genlmsg_put(message, 0, 0, notice_family, 0, ARMPMU_X_CMD_NOTICE) ||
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
	genlmsg_multicast(notice_family, message, 0, 0, GFP_KERNEL);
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

static void notify_if_changed(struct armpmu_x_session_context *sctx, enum armpmu_x_notice notice,
			      const u64 *total)
{
	u64 value = data_race(*total); /* a racing update is seen at the next poll */
	struct sk_buff *message;

	if (value == sctx->noticed[notice])
		return;
	sctx->noticed[notice] = value;
	message = begin_notice(notice);
	if (message)
		end_notice(message,
			   nla_put_u32(message, ARMPMU_X_ATTR_SESSION, sctx->session->id) ?:
			   nla_put_u32(message, ARMPMU_X_ATTR_CPU, sctx->base.cpu->id) ?:
			   armpmu_x_put_u64(message, ARMPMU_X_ATTR_VALUE, value));
}

static void notify_losses(const struct armpmu_x_session *session)
{
	unsigned int id;

	if (!anyone_listens())
		return;
	armpmu_x_for_each_session_cpu(id, session) {
		struct armpmu_x_session_context *sctx = session->contexts[id];
		const struct armpmu_x_status *status = &sctx->base.status;

		notify_if_changed(sctx, ARMPMU_X_NOTICE_LOSS, &status->lost_samples);
		notify_if_changed(sctx, ARMPMU_X_NOTICE_SPE_GAP, &status->spe_gaps);
		notify_if_changed(sctx, ARMPMU_X_NOTICE_THROTTLE, &status->throttles);
		notify_if_changed(sctx, ARMPMU_X_NOTICE_BUFFER_FAULT, &status->spe_fault);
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
	/* A session that only counts can lose nothing. */
	if (session->config.samples || (session->config.units & ARMPMU_X_UNIT_SPE))
		schedule_delayed_work(&session->notify_work, POLL_JIFFIES);
}

void armpmu_x_notify_stop(struct armpmu_x_session *session)
{
	cancel_delayed_work_sync(&session->notify_work);
	notify_losses(session);
	notify_session(ARMPMU_X_NOTICE_STOP, session);
}
