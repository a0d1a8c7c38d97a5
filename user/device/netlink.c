// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>

#include "device/netlink.h"

struct receiver {
	pmux_netlink_fn *each;
	void *context;
};

static int errno_of(int libnl_result)
{
	if (libnl_result >= 0)
		return 0;
	switch (-libnl_result) {
	case NLE_OBJ_NOTFOUND:
		return -ENOENT;
	case NLE_PERM:
		return -EPERM;
	case NLE_NOACCESS:
		return -EACCES;
	case NLE_AGAIN:
		return -EAGAIN;
	case NLE_NOMEM:
		return -ENOBUFS;
	case NLE_AF_NOSUPPORT:
	case NLE_PROTO_MISMATCH:
		return -EPROTONOSUPPORT;
	default:
		return -EIO;
	}
}

int pmux_netlink_open(struct pmux_netlink *netlink)
{
	int ret;

	netlink->socket = nl_socket_alloc();
	if (!netlink->socket)
		return -ENOMEM;
	ret = genl_connect(netlink->socket) ?:
	      genl_ctrl_resolve(netlink->socket, ARMPMU_X_GENL_NAME);
	if (ret < 0) {
		pmux_netlink_close(netlink);
		return errno_of(ret);
	}
	netlink->family = ret;
	/* A reply or an error always comes, so an acknowledgment would be one message too many. */
	nl_socket_disable_auto_ack(netlink->socket);
	return 0;
}

void pmux_netlink_close(struct pmux_netlink *netlink)
{
	nl_socket_free(netlink->socket);
	netlink->socket = NULL;
}

static int on_message(struct nl_msg *message, void *argument)
{
	struct nlattr *attributes[ARMPMU_X_ATTR_MAX + 1];
	const struct receiver *receiver = argument;

	if (!genlmsg_parse(nlmsg_hdr(message), 0, attributes, ARMPMU_X_ATTR_MAX, NULL))
		receiver->each(attributes, receiver->context);
	return NL_OK;
}

int pmux_netlink_receive(struct pmux_netlink *netlink, pmux_netlink_fn *each, void *context)
{
	struct receiver receiver = { each, context };

	nl_socket_modify_cb(netlink->socket, NL_CB_VALID, NL_CB_CUSTOM, on_message, &receiver);
	return errno_of(nl_recvmsgs_default(netlink->socket));
}

int pmux_netlink_request(struct pmux_netlink *netlink, u8 command, int flags, pmux_netlink_fn *each,
			 void *context)
{
	int sent = genl_send_simple(netlink->socket, netlink->family, command,
				    ARMPMU_X_GENL_VERSION, flags);

	return errno_of(sent) ?: pmux_netlink_receive(netlink, each, context);
}

int pmux_netlink_listen(struct pmux_netlink *netlink)
{
	struct nl_sock *socket = netlink->socket;
	int group;

	nl_socket_enable_auto_ack(socket);
	group = genl_ctrl_resolve_grp(socket, ARMPMU_X_GENL_NAME, ARMPMU_X_GENL_NOTICES);
	if (group < 0)
		return group == -NLE_OBJ_NOTFOUND ? -EOPNOTSUPP : errno_of(group);
	nl_socket_disable_seq_check(socket);
	return errno_of(nl_socket_add_membership(socket, group) ?:
			nl_socket_set_nonblocking(socket));
}

u64 pmux_netlink_number(const struct nlattr *attribute)
{
	if (!attribute)
		return 0;
	return nla_len(attribute) == sizeof(u32) ? nla_get_u32(attribute) : nla_get_u64(attribute);
}

void pmux_netlink_string(const struct nlattr *attribute, char *text, size_t size)
{
	*text = '\0';
	if (attribute)
		nla_strlcpy(text, attribute, size);
}
