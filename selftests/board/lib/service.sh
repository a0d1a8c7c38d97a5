# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# What the tests of measuring a running service share.

# shellcheck source=selftests/board/lib/count.sh
. "${BASH_SOURCE[0]%/*}/count.sh"

# A new cgroup $GROUP, with the children a and b, in the directory $GROUP_DIR.
make_cgroups()
{
	local root

	root=$(awk '$3 == "cgroup2" { print $2; exit }' /proc/mounts)
	[[ $root ]] || skip cgroup2 "version 2 cgroups are not mounted"
	GROUP=pmux-test-$BASHPID
	GROUP_DIR=$root/$GROUP
	mkdir "$GROUP_DIR" "$GROUP_DIR/a" "$GROUP_DIR/b"
	export CLEAN_UP=remove_cgroups
	trap end_started EXIT
}

remove_cgroups()
{
	rmdir "$GROUP_DIR"/{a,b} "$GROUP_DIR" 2>/dev/null || true
}

# in_cgroup NAME COMMAND...: the command, and nothing before it, runs in that child of $GROUP.
in_cgroup()
{
	sh -c 'echo 0 >"$0/cgroup.procs" && exec "$@"' "$GROUP_DIR/$1" "${@:2}"
}

# start_whole_steps COMMAND...: past the first step, some of whose loads come before its wait.
start_whole_steps()
{
	start_steps "$@"
	next_step
}

# percent_of KEY VALUE [OPTION...]: its share of the first event's periods.
percent_of()
{
	pmux report --json --sort "$1" "${@:3}" |
		jq --arg key "$1" --arg value "$2" '[.events[0].rows[] | select(.[$key] == $value).percent] | add // 0'
}

need_tracefs()
{
	[[ -d /sys/kernel/tracing/events ]] || skip tracefs "tracefs is not mounted"
}

# controlled VERB OPTION...: start pmux with a control channel, and wait until it answers.
controlled()
{
	mkfifo ctl ack
	exec {CTL}<>ctl {ACK}<>ack
	background pmux "$1" --control fifo:ctl,ack "${@:2}" 2>said
	PMUX_PID=$!
	tell ping
}

tell()
{
	local answer

	echo "$*" >&"$CTL"
	read -r -d '' -t 600 -u "$ACK" answer || fail "no answer to '$*': $(<said)"
	expect_eq "$answer" ack "the answer to '$*'"
}

# End that run.
stop_pmux()
{
	tell stop
	wait "$PMUX_PID"
	cat said
}
