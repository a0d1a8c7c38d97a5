// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <netlink/socket.h>
#include <stdlib.h>

#include "device/explain.h"
#include "device/machine.h"
#include "device/netlink.h"
#include "util/alloc.h"

#define NUMBER(name)		pmux_netlink_number(attributes[ARMPMU_X_ATTR_##name])
#define STRING(name, array)	\
	pmux_netlink_string(attributes[ARMPMU_X_ATTR_##name], array, sizeof(array))

struct session_list {
	struct pmux_session_info *sessions;
	size_t count;
};

struct pmux_notices {
	struct pmux_netlink netlink;
};

static void parse_module(struct nlattr **attributes, void *context)
{
	struct pmux_machine *machine = context;

	STRING(VERSION, machine->version);
	machine->pmu_mode = NUMBER(PMU_MODE);
	machine->features = NUMBER(FEATURES);
}

static void parse_cpu(struct nlattr **attributes, void *context)
{
	struct pmux_machine *machine = context;
	struct pmux_cpu_info *cpu = pmux_array_push(machine->cpus, machine->nr_cpus);

	*cpu = (struct pmux_cpu_info){
		.cpu = NUMBER(CPU),
		.midr = NUMBER(MIDR),
		.revidr = NUMBER(REVIDR),
		.dfr0 = NUMBER(DFR0),
		.dfr1 = NUMBER(DFR1),
		.pmceid = { NUMBER(PMCEID0), NUMBER(PMCEID1) },
		.pmmir = NUMBER(PMMIR),
		.pmbidr = NUMBER(PMBIDR),
		.pmsidr = NUMBER(PMSIDR),
		.nr_counters = NUMBER(NR_COUNTERS),
		.pmu_unavailable = NUMBER(PMU_BLOCK),
		.spe_unavailable = NUMBER(SPE_BLOCK),
		.brbe_unavailable = NUMBER(BRBE_BLOCK),
	};
	STRING(SPE_DRIVER, cpu->spe_driver);
	for (unsigned int type = 0; type <= ARMPMU_X_ATTR_MAX; type++)
		if (attributes[type])
			cpu->attributes |= BIT_ULL(type);
}

int pmux_machine_probe(struct pmux_machine *machine)
{
	struct pmux_netlink netlink;
	int ret;

	*machine = (struct pmux_machine){};
	ret = pmux_netlink_open(&netlink);
	if (ret)
		return ret;
	ret = pmux_netlink_request(&netlink, ARMPMU_X_CMD_GET_MODULE, 0, parse_module, machine) ?:
	      pmux_netlink_request(&netlink, ARMPMU_X_CMD_GET_CPUS, NLM_F_DUMP, parse_cpu, machine);
	pmux_netlink_close(&netlink);
	if (!ret && !machine->nr_cpus)
		ret = -ENODEV;
	if (ret)
		pmux_machine_free(machine);
	return ret;
}

int pmux_machine_read(struct pmux_machine *machine)
{
	int error = -pmux_machine_probe(machine);

	if (!error)
		return 0;
	return pmux_explanation_fail(pmux_explain_device(error), error, "cannot reach the module");
}

static void parse_session(struct nlattr **attributes, struct pmux_session_info *session)
{
	*session = (struct pmux_session_info){
		.id = NUMBER(SESSION),
		.pid = NUMBER(PID),
		.uid = NUMBER(UID),
		.units = NUMBER(UNITS),
		.config_flags = NUMBER(CONFIG_FLAGS),
		.nr_events = NUMBER(NR_EVENTS),
		.started = attributes[ARMPMU_X_ATTR_STARTED],
	};
	STRING(COMM, session->comm);
	if (attributes[ARMPMU_X_ATTR_CPUS])
		pmux_cpus_parse(nla_get_string(attributes[ARMPMU_X_ATTR_CPUS]), &session->cpus);
}

static void add_session(struct nlattr **attributes, void *context)
{
	struct session_list *list = context;

	parse_session(attributes, pmux_array_push(list->sessions, list->count));
}

int pmux_sessions_list(struct pmux_session_info **sessions, size_t *count)
{
	struct session_list list = {};
	struct pmux_netlink netlink;
	int ret;

	*sessions = NULL;
	*count = 0;
	ret = pmux_netlink_open(&netlink);
	if (ret)
		return ret;
	ret = pmux_netlink_request(&netlink, ARMPMU_X_CMD_GET_SESSIONS, NLM_F_DUMP, add_session,
				   &list);
	pmux_netlink_close(&netlink);
	if (ret) {
		free(list.sessions);
		return ret;
	}
	*sessions = list.sessions;
	*count = list.count;
	return 0;
}

int pmux_notices_open(struct pmux_notices **notices)
{
	struct pmux_notices *opened = pmux_calloc(1, sizeof(*opened));
	int ret = pmux_netlink_open(&opened->netlink) ?: pmux_netlink_listen(&opened->netlink);

	if (ret)
		pmux_notices_close(opened);
	*notices = ret ? NULL : opened;
	return ret;
}

int pmux_notices_fd(const struct pmux_notices *notices)
{
	return nl_socket_get_fd(notices->netlink.socket);
}

static void parse_notice(struct nlattr **attributes, void *context)
{
	struct pmux_notice *notice = context;

	notice->kind = NUMBER(NOTICE);
	notice->cpu = NUMBER(CPU);
	notice->time = NUMBER(TIME);
	notice->value = NUMBER(VALUE);
	parse_session(attributes, &notice->session);
}

int pmux_notices_next(struct pmux_notices *notices, struct pmux_notice *notice)
{
	int ret;

	/* Each notice is a datagram of its own, so one receive gives one notice. */
	notice->kind = UINT32_MAX;
	ret = pmux_netlink_receive(&notices->netlink, parse_notice, notice);
	return ret && ret != -EAGAIN ? ret : notice->kind != UINT32_MAX;
}

void pmux_notices_close(struct pmux_notices *notices)
{
	if (notices)
		pmux_netlink_close(&notices->netlink);
	free(notices);
}
