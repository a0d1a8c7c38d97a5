# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# What the tests of counting share.

# shellcheck source=selftests/board/lib/record.sh
. "${BASH_SOURCE[0]%/*}/record.sh"

# The loads of each step of the workload "loads".
STEP=100000

# count OPTION...: into the file "counts". What pmux says goes to the file "said" too.
count()
{
	local status=0

	pmux stat -x, -o counts "$@" 2>said || status=$?
	cat said counts >&2
	return $status
}

# field NAME N: of that event's line, the count (1), running percent (5), figure (6) or status (8).
field()
{
	awk -F, -v name="$1" -v n="$2" '$3 == name { print $n }' counts
}

# metric NAME
metric()
{
	awk -F, -v name="$1" '$7 == name { print $6 }' counts
}

# expect_steps SEEN STEPS [WHAT]: exact on the model. Silicon also counts what it speculates.
expect_steps()
{
	local loads=$(($2 * STEP))

	expect_between "$1" $loads $((SCALE == 1 ? loads : loads * 11 / 10)) "${3:-loads}"
}

# expect_loads STEPS: the count of ld_spec:u is that of so many steps, and is not in doubt.
expect_loads()
{
	expect_steps "$(field ld_spec:u 1)" "$1"
	expect_eq "$(field ld_spec:u 8)" counted status
}

# expect_near SEEN FORMULA PERCENT WHAT
expect_near()
{
	local low high

	read -r low high < <(awk "BEGIN { printf \"%.9f %.9f\n\", ($2) * (1 - $3 / 100), \
						     ($2) * (1 + $3 / 100) + 1e-6 }")
	expect_between "$1" "$low" "$high" "$4"
}

# letters TEXT N: so many times over.
letters()
{
	printf "$1%.0s" $(seq "$2")
}

need_cpus()
{
	(($(nproc) >= $1)) || skip "$1-cpus" "needs $1 CPUs"
}

need_discard()
{
	can -e arm_spe/discard/ || skip spe-discard "CPU $CPU has no usable discard mode"
}

# Start COMMAND, a "loads" or what runs one, and wait for its first "w" step. $! is its pid.
start_steps()
{
	mkfifo to from
	exec {TO}<>to {FROM}<>from
	background redirected "$@"
	await_step
}

# The test alone holds the FIFOs' other ends, so that a workload cannot outlive it.
redirected()
{
	exec "$@" <to >from {TO}>&- {FROM}>&-
}

await_step()
{
	read -r -t 300 -u "$FROM" || fail "the workload did not reach its step"
}

release_step()
{
	echo >&"$TO"
}

# Let it run up to its next "w" step.
next_step()
{
	release_step
	await_step
}

# has_started N: that many sessions are running.
has_started()
{
	(($(pmux monitor --once | count_lines started) >= $1))
}
