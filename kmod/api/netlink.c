// SPDX-License-Identifier: GPL-2.0-only
/* The generic netlink family, and its replies about the module, its CPUs and its sessions. */
#include <linux/module.h>
#include <linux/pid_namespace.h>
#include <net/genetlink.h>
#include <net/sock.h>

#include "api/netlink.h"
#include "core/compat.h"
#include "core/version.h"
#include "pmu/counter.h"
#include "session/notify.h"
#include "session/session.h"
#include "spe/device.h"

static struct genl_family family;

static int get_module(struct sk_buff *skb, struct genl_info *info)
{
	struct sk_buff *message = genlmsg_new(GENLMSG_DEFAULT_SIZE, GFP_KERNEL);
	void *header;

	if (!message)
		return -ENOMEM;
	header = genlmsg_put_reply(message, info, &family, 0, ARMPMU_X_CMD_GET_MODULE);
	if (!header || nla_put_string(message, ARMPMU_X_ATTR_VERSION, ARMPMU_X_VERSION) ||
	    nla_put_u32(message, ARMPMU_X_ATTR_PMU_MODE, armpmu_x_pmu->mode) ||
	    nla_put_u32(message, ARMPMU_X_ATTR_FEATURES, armpmu_x_features())) {
		nlmsg_free(message);
		return -EMSGSIZE;
	}
	genlmsg_end(message, header);
	return genlmsg_reply(message, info);
}

static int put_registers(struct sk_buff *message, const struct armpmu_x_caps *caps)
{
	const struct {
		int attribute;
		bool present;
		u64 value;
	} registers[] = {
		{ ARMPMU_X_ATTR_MIDR, true, caps->midr },
		{ ARMPMU_X_ATTR_REVIDR, true, caps->revidr },
		{ ARMPMU_X_ATTR_DFR0, true, caps->dfr0 },
		{ ARMPMU_X_ATTR_DFR1, true, caps->dfr1 },
		{ ARMPMU_X_ATTR_PMCEID0, caps->pmu_version, caps->pmceid[0] },
		{ ARMPMU_X_ATTR_PMCEID1, caps->pmu_version, caps->pmceid[1] },
		{ ARMPMU_X_ATTR_PMMIR, caps->pmu_version >= ARMPMU_X_PMUVER_PMMIR, caps->pmmir },
		{ ARMPMU_X_ATTR_PMBIDR, caps->spe_version, caps->pmbidr },
		{ ARMPMU_X_ATTR_PMSIDR, caps->pmsidr, caps->pmsidr },
	};

	for (size_t i = 0; i < ARRAY_SIZE(registers); i++) {
		if (registers[i].present &&
		    armpmu_x_put_u64(message, registers[i].attribute, registers[i].value))
			return -EMSGSIZE;
	}
	return 0;
}

/* Anyone may ask, so this must not take hw_lock, which would hold up sessions and hotplug. */
static int describe_cpu(struct sk_buff *message, const struct armpmu_x_cpu *cpu)
{
	char driver[ARMPMU_X_DRIVER_NAME_BYTES] = "";
	enum armpmu_x_reason pmu_reason = armpmu_x_pmu->unavailable_reason(cpu);
	enum armpmu_x_reason brbe_reason = armpmu_x_brbe_unavailable_reason(&cpu->caps);
	enum armpmu_x_reason spe_reason = armpmu_x_spe_unavailable_reason(&cpu->caps) ?:
					  armpmu_x_spe_device_unavailable_reason(cpu, driver);

	return nla_put_u32(message, ARMPMU_X_ATTR_CPU, cpu->id) ?:
	       put_registers(message, &cpu->caps) ?:
	       nla_put_u32(message, ARMPMU_X_ATTR_NR_COUNTERS, cpu->caps.nr_counters) ?:
	       nla_put_u32(message, ARMPMU_X_ATTR_PMU_BLOCK, pmu_reason) ?:
	       nla_put_u32(message, ARMPMU_X_ATTR_SPE_BLOCK, spe_reason) ?:
	       nla_put_u32(message, ARMPMU_X_ATTR_BRBE_BLOCK, brbe_reason) ?:
	       (driver[0] ? nla_put_string(message, ARMPMU_X_ATTR_SPE_DRIVER, driver) : 0);
}

static void *begin_entry(struct sk_buff *message, const struct netlink_callback *dump, u8 command)
{
	return genlmsg_put(message, NETLINK_CB(dump->skb).portid, dump->nlh->nlmsg_seq,
			   &family, NLM_F_MULTI, command);
}

/* Finish an entry of a dump, or take it back if it did not fit. */
static int end_entry(struct sk_buff *message, void *header, int error)
{
	if (error)
		genlmsg_cancel(message, header);
	else
		genlmsg_end(message, header);
	return error;
}

/* A dump may take several calls. In both, args[0] is the CPU or session id to resume at. */
static int dump_cpus(struct sk_buff *message, struct netlink_callback *dump)
{
	int ret = 0;

	for (; dump->args[0] < nr_cpu_ids; dump->args[0]++) {
		unsigned int id = dump->args[0];
		void *header;

		/* This pairs with the online step, which has filled in the CPU's caps. */
		if (!cpu_possible(id) || !smp_load_acquire(&armpmu_x_cpu(id)->online))
			continue;
		header = begin_entry(message, dump, ARMPMU_X_CMD_GET_CPUS);
		ret = header ? end_entry(message, header, describe_cpu(message, armpmu_x_cpu(id))) :
			       -EMSGSIZE;
		if (ret)
			break;
	}
	return message->len ?: ret;
}

static int dump_sessions(struct sk_buff *message, struct netlink_callback *dump)
{
	struct pid_namespace *pid_ns = task_active_pid_ns(current);
	struct user_namespace *user_ns = sk_user_ns(NETLINK_CB(dump->skb).sk);
	struct armpmu_x_session *session;
	int ret = 0;

	armpmu_x_hw_lock();
	list_for_each_entry(session, &armpmu_x_sessions, link) {
		void *header;

		if (session->id < dump->args[0])
			continue;
		header = begin_entry(message, dump, ARMPMU_X_CMD_GET_SESSIONS);
		ret = header ? end_entry(message, header,
					 armpmu_x_put_session(message, session, session->started,
							      pid_ns, user_ns)) :
			       -EMSGSIZE;
		if (ret)
			break;
		dump->args[0] = session->id + 1L;
	}
	armpmu_x_hw_unlock();
	return message->len ?: ret;
}

static int check_may_list_sessions(struct netlink_callback *dump)
{
	return netlink_capable(dump->skb, CAP_PERFMON) ||
	       netlink_capable(dump->skb, CAP_SYS_ADMIN) ? 0 : -EACCES;
}

/* No command takes an attribute. With no policy, the kernel rejects any that is sent. */
static const struct genl_ops operations[] = {
	{ .cmd = ARMPMU_X_CMD_GET_MODULE, .doit = get_module },
	{ .cmd = ARMPMU_X_CMD_GET_CPUS, .dumpit = dump_cpus },
	{ .cmd = ARMPMU_X_CMD_GET_SESSIONS, .start = check_may_list_sessions,
	  .dumpit = dump_sessions },
};

static const struct genl_multicast_group groups[] = {
	{ .name = ARMPMU_X_GENL_NOTICES, ARMPMU_X_MCAST_ADMIN_ONLY },
};

static struct genl_family family __ro_after_init = {
	.name = ARMPMU_X_GENL_NAME,
	.version = ARMPMU_X_GENL_VERSION,
	.module = THIS_MODULE,
	.netnsok = true,
	.parallel_ops = true,
	.ops = operations,
	.n_ops = ARRAY_SIZE(operations),
	.mcgrps = groups,
	.n_mcgrps = ARMPMU_X_HAS_MCAST_FLAGS ? ARRAY_SIZE(groups) : 0,
};

int armpmu_x_netlink_init(void)
{
	armpmu_x_notify_init(&family);
	return genl_register_family(&family);
}

void armpmu_x_netlink_exit(void)
{
	genl_unregister_family(&family);
}
