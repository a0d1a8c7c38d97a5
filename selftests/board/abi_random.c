// SPDX-License-Identifier: GPL-2.0-only
/*
 * Seeded random ioctls and netlink messages, and a reader that scribbles. The kernel must
 * survive them, answer with a documented error, and still count. PMUX_SEED chooses another run.
 */
#include <errno.h>
#include <linux/genetlink.h>
#include <netlink/socket.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "device/netlink.h"
#include "lib/abi.h"

#include <kselftest_harness.h>

FIXTURE(random) {
	struct abi_session session;
	int cpu, rounds;
	unsigned int abilities;
};

FIXTURE_SETUP(random)
{
	self->cpu = BOARD_REQUIRE(ARMPMU_X_UNIT_PMU);
	ASSERT_TRUE(board_pin(self->cpu));
	self->abilities = abi_abilities(self->cpu);
	self->rounds = board_soak() ? 1000 : 150;
	abi_seed(0);
}

/* Whatever came before, all units can be had again, and they work. */
FIXTURE_TEARDOWN(random)
{
	struct armpmu_x_status status;

	abi_open(&self->session, self->abilities, self->cpu);
	EXPECT_EQ(0, abi_configure(&self->session));
	EXPECT_EQ(0, abi_call(&self->session, ARMPMU_X_START, NULL));
	abi_work(200);
	EXPECT_EQ(0, abi_call(&self->session, ARMPMU_X_STOP, NULL));
	EXPECT_EQ(0, abi_status(&self->session, &status));
	EXPECT_GT(status.samples, 0);
	EXPECT_EQ(!!(self->abilities & ABI_SPE), status.spe_bytes > 0);
}

static bool is_documented(int error)
{
	return !error || error == EINVAL || error == E2BIG || error == EOPNOTSUPP ||
	       error == EBUSY || error == EACCES || error == ESRCH || error == ENOMEM ||
	       error == EFAULT || error == ENOTTY || error == EBADF;
}

static void spoil(void *memory, size_t bytes)
{
	u32 *word = (u32 *)memory + abi_pick(bytes / sizeof(*word));

	*word = abi_pick(2) ? abi_random() : *word ^ 1U << abi_pick(12);
}

static void draw_windows(struct abi_session *session)
{
	session->windows.cycles = 1 + abi_pick(abi_pick(2) ? 500 : ARMPMU_X_MAX_WINDOW_CYCLES);
	session->windows.nr_events = 1 + abi_pick(abi_pick(2) ? 8 : ARMPMU_X_MAX_EVENTS);
	for (u32 i = 1; i < session->windows.nr_events; i++) {
		session->window_events[i].number = abi_pick(0x40);
		session->window_events[i].flags = abi_pick(8) ? ARMPMU_X_EVENT_MEMBER : 0;
	}
	if (!abi_pick(4))
		spoil(&session->windows, sizeof(session->windows));
	if (!abi_pick(4))
		spoil(session->window_events, 2 * sizeof(*session->window_events));
}

static void draw_configuration(struct abi_session *session)
{
	static const u64 cgroups[] = { 1, 2, 30, UINT64_MAX };	/* 1 is the root */
	struct armpmu_x_config *config = &session->config;
	u32 more = abi_pick(3) ? abi_pick(4) : abi_pick(40);

	config->flags = abi_pick(2) ? ARMPMU_X_CONFIG_TASKS | abi_pick(8) : 0;
	if (!abi_pick(3)) {
		config->cgroups = abi_address(cgroups);
		config->nr_cgroups = 1 + abi_pick(ARRAY_SIZE(cgroups));
		config->flags |= abi_pick(2) * ARMPMU_X_CONFIG_PER_CGROUP;
	}
	if (!abi_pick(4))
		config->flags |= abi_pick(2) ? ARMPMU_X_CONFIG_USER : ARMPMU_X_CONFIG_PAST_SETUID;
	if (config->ring_bytes && abi_pick(2)) {
		config->flags |= ARMPMU_X_CONFIG_CALL_CHAINS;
		config->stack_bytes = abi_pick(2) * 8 * abi_pick(ARMPMU_X_MAX_STACK_BYTES / 8 + 1);
	}
	while (more--)
		session->events[config->nr_events++] = (struct armpmu_x_event){
			.number = abi_pick(0x40),
			.levels = 1 + abi_pick(3),
			.flags = abi_pick(4) ? 0 : ARMPMU_X_EVENT_MEMBER,
		};
	if (config->windows)
		draw_windows(session);
	if (!abi_pick(4))
		spoil(config, sizeof(*config));
	if (!abi_pick(3))
		spoil(session->events, 2 * sizeof(*session->events));
	if (!abi_pick(2))
		spoil(&session->spe, sizeof(session->spe));
}

/* The module writes to @room alone: a spoilt address could be any of this program's. */
static int random_call(const struct abi_session *session, void *room)
{
	unsigned long command = ARMPMU_X_IOCTL(abi_pick(14));
	union {
		struct armpmu_x_read read;
		struct armpmu_x_follow follow;
		struct armpmu_x_cpu_arg where;
		u8 longest[4096];
	} argument = { .longest = {} };

	if (command == ARMPMU_X_START || command == ARMPMU_X_STOP)
		return abi_call(session, command, NULL);
	if (command == ARMPMU_X_FOLLOW)
		argument.follow = (struct armpmu_x_follow){ 16, abi_pick(4), getpid(), 0 };
	else if (command == ARMPMU_X_FLUSH || command == ARMPMU_X_SET_WAKEUP)
		argument.where = (struct armpmu_x_cpu_arg){ 16, session->cpus[0], 0, 0 };
	else
		argument.read = (struct armpmu_x_read){
			.size = sizeof(argument.read), .nr_rows = abi_pick(5),
			.count_size = abi_pick(64), .row_size = abi_pick(256),
		};
	if (abi_pick(2))
		spoil(&argument, sizeof(argument.read));
	if ((command >= ARMPMU_X_READ_COUNTS && command <= ARMPMU_X_READ_STATUS) ||
	    command == ARMPMU_X_READ_CGROUPS) {
		argument.read.counts = abi_pick(8) ? abi_address(room) : UINT64_MAX - abi_pick(64);
		argument.read.rows = abi_pick(8) ? abi_address(room) : abi_pick(64);
	}
	return abi_call(session, command, &argument);
}

TEST_F(random, ioctls)
{
	/* A little, and then a hole wider than any array. */
	u8 *room = mmap(NULL, 1ULL << 32, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	int configured = 0, answered = 0;

	ASSERT_EQ(0, mprotect(room, 1 << 16, PROT_READ | PROT_WRITE));
	for (int round = 0; round < self->rounds; round++) {
		int error;

		abi_open(&self->session, (self->abilities | ABI_WINDOWS) & abi_pick(32),
			 abi_pick(4) ? self->cpu : -1);
		draw_configuration(&self->session);
		error = abi_configure(&self->session);
		configured += !error;
		for (int i = 0; i < 30 && is_documented(error); i++) {
			error = random_call(&self->session, room);
			answered += !error;
		}
		ASSERT_TRUE(is_documented(error))
			TH_LOG("round %d: %s", round, strerror(error));
		close(self->session.fd);
	}
	/* Or the run would show only that nonsense is refused. */
	EXPECT_GT(configured, self->rounds / 4);
	EXPECT_GT(answered, self->rounds * 3);
}

TEST_F(random, netlink_messages)
{
	struct pmux_netlink netlink;
	int fd, replies = 0;

	ASSERT_EQ(0, pmux_netlink_open(&netlink));
	fd = nl_socket_get_fd(netlink.socket);
	for (int round = 0; round < 10 * self->rounds; round++) {
		struct {
			struct nlmsghdr header;
			struct genlmsghdr generic;
			u32 attributes[16];
		} message = {
			.header.nlmsg_type = netlink.family,
			.header.nlmsg_flags = NLM_F_REQUEST | abi_pick(2) * NLM_F_DUMP |
					      (abi_pick(4) ? 0 : abi_pick(4096)),
			.generic = { abi_pick(6), abi_pick(3), !abi_pick(20) },
		};
		struct nlmsghdr reply;

		/* Each is a header of length 8 or less, or its value. */
		for (size_t i = 0; i < ARRAY_SIZE(message.attributes); i++)
			message.attributes[i] = abi_pick(2) ? abi_pick(40) << 16 | abi_pick(9) :
							      abi_random();
		message.header.nlmsg_len = abi_pick(2) ? offsetof(typeof(message), attributes) :
							 abi_pick(sizeof(message));
		ASSERT_EQ(sizeof(message), send(fd, &message, sizeof(message), 0));
		while (recv(fd, &reply, sizeof(reply), MSG_DONTWAIT) > 0)
			replies += reply.nlmsg_type == netlink.family;
	}
	EXPECT_GT(replies, self->rounds / 2);
	EXPECT_NE(NULL, board_machine());
}

TEST_F(random, scribbles_on_the_control_page)
{
	struct armpmu_x_control *control;
	struct armpmu_x_status status;

	abi_open(&self->session, self->abilities, self->cpu);
	ASSERT_EQ(0, abi_configure(&self->session));
	control = abi_map(&self->session, self->cpu, ARMPMU_X_AREA_CONTROL);
	ASSERT_NE(MAP_FAILED, control);
	ASSERT_EQ(0, abi_call(&self->session, ARMPMU_X_START, NULL));
	for (int round = 0; round < 3 * self->rounds; round++) {
		/* Tails near the truth get further into the module than wild ones. */
		control->sample_tail = control->sample_head - abi_pick(3) * abi_random();
		control->chunk_tail = control->chunk_head + abi_pick(3) * (abi_pick(140) - 70);
		for (int i = abi_pick(20); i; i--)
			spoil(control, sizeof(*control));
		abi_work(2);
		if (abi_pick(2))
			ASSERT_EQ(0, abi_flush(&self->session));
	}
	ASSERT_EQ(0, abi_status(&self->session, &status));
	EXPECT_GT(status.samples, 0);
	EXPECT_EQ(0, status.spe_fault);
	munmap(control, getpagesize());
	close(self->session.fd);
}

TEST_HARNESS_MAIN
