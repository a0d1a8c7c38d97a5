# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Known answers of the model's DSU and DMC-620, under perf. They hold for Linux's drivers, whose
# PMUs' names begin with "arm", and for the module's, "armpmu_x". A script sets PREFIX to one.
# The machine has three CPUs, so two clusters, and a clock that counts instructions.

# shellcheck source=selftests/vm/tests/lib/perf.sh
. "${BASH_SOURCE[0]%/*}/perf.sh"

PMUS=/sys/bus/event_source/devices
export ALLOWS=/sys/module/armpmu_x/parameters/firmware_allows
# The debug kernel's own work is many times longer, and has traffic of its own. Runs grow with it.
SCALE=1
[[ $PMUX_KERNEL != debug ]] || SCALE=4
# QEMU runs the CPUs in turn. Another's turn, of a millisecond or two, can come between perf's look
# at the clock and a counter's start or stop. A run of this many seconds still gives an exact rate.
export RATE_SECONDS=$((3 * SCALE))
# A new array may reuse pages that are still in the system cache. That holds 3% of this many lines.
NR_LINES=$((SCALE << 21))
# The stream's array. The kernel writes it once, as it hands it out.
ARRAY_LINES=$((1 << 18))

has_dmc()
{
	[[ $PMUX_MODEL == *dmc* ]]
}

# events UNIT EVENT...: a list for perf.
events()
{
	local unit=$1 event list=
	shift

	for event; do
		list+=,${PREFIX}_$unit/$event/
	done
	echo "${list#,}"
}

# both_dmcs EVENT...
both_dmcs()
{
	echo "$(events dmc620_90c0 "$@"),$(events dmc620_90d0 "$@")"
}

# traffic EVENTS SCRIPT: what the script's streams add to each count. In it, "stream CPU" reads
# $NR_LINES lines more than in a first run, whose counts are taken off. Each stream is long enough to
# evict every written line, and a run before those two leaves the caches as the first will.
traffic()
{
	# shellcheck disable=SC2016 # the script's shell expands them
	local script='lines=$1; stream() { taskset -c $1 patterns stream $lines; }; '$2
	local base full i

	counts "$1" bash -ec "$script" bash $ARRAY_LINES >/dev/null
	read -ra base < <(counts "$1" bash -ec "$script" bash $ARRAY_LINES)
	read -ra full < <(counts "$1" bash -ec "$script" bash $((ARRAY_LINES + NR_LINES)))
	for i in "${!full[@]}"; do
		echo $((full[i] - base[i]))
	done | xargs
}

# expect_lines SEEN NR_LINES WHAT
expect_lines()
{
	expect_between "$1" $(($2 * 95 / 100)) $(($2 * 105 / 100)) "$3"
}

# rates EVENTS COMMAND...: each count for a microsecond of its running time, as measured. perf
# prints both, and does not scale.
rates()
{
	local events=$1
	shift

	perf stat -x, -o counts -a --no-scale -e "$events" -- "$@"
	awk -F, '/^[^#]/ { printf "%s%.0f", space, 1000 * $1 / $4; space = " " } END { print "" }' counts
}

firmware_describes_the_units()
{
	expect_eq "$(cat "$PMUS/$PREFIX"_dsu_*/associated_cpus | xargs)" "0-1 2" "the clusters"
	expect_eq "$(cat "$PMUS/$PREFIX"_dsu_*/cpumask | xargs)" "0 2" "the CPUs that read them"
	! has_dmc || expect_eq "$(cd $PMUS && echo "$PREFIX"_dmc*)" \
		"${PREFIX}_dmc620_90c0 ${PREFIX}_dmc620_90d0"
}

# The stream runs on a CPU other than the one that reads the DSU, and nothing in the other cluster.
a_stream_shows_in_its_own_cluster()
{
	local list seen

	taskset -pc 0 $BASHPID
	list=$(events dsu_0 l3d_cache l3d_cache_refill bus_access),$(events dsu_1 l3d_cache)
	read -ra seen < <(traffic "$list" 'stream 1')
	note "of $NR_LINES lines: accesses, refills, bus accesses, and the other cluster: ${seen[*]}"
	expect_lines "${seen[0]}" $NR_LINES accesses
	expect_lines "${seen[1]}" $NR_LINES refills
	expect_lines "${seen[2]}" $NR_LINES "bus accesses"
	expect_between "${seen[3]}" $((-NR_LINES / 50)) $((NR_LINES / 50)) "accesses of the other cluster"

	# shellcheck disable=SC2016 # the script's shell expands it
	read -ra seen < <(traffic "$(events dsu_0 l3d_cache_wb)" 'taskset -c 1 patterns fill $lines')
	note "of $NR_LINES written lines: ${seen[0]} write-backs"
	expect_lines "${seen[0]}" $NR_LINES write-backs
}

a_stream_is_shared_between_the_controllers()
{
	local seen count

	read -ra seen < <(traffic "$(both_dmcs clkdiv2_rdwr clk_request)" 'stream 2')
	note "of $NR_LINES lines: reads and writes, and requests, of each controller: ${seen[*]}"
	for count in "${seen[@]}"; do
		expect_lines "$count" $((NR_LINES / 2)) "lines of one controller"
	done
}

# Each counter of 32 bits wraps at least twice, with no read in between.
overflows_lose_nothing()
{
	local list expected="2000 1000 1000"

	list=$(events dsu_0 cycles bus_cycles),$(events dsu_1 bus_cycles)
	if has_dmc; then
		list+=,$(both_dmcs clk_cycle_count clkdiv2_cycle_count)
		expected+=" 1600 800 1600 800"
	fi
	expect_eq "$(rates "$list" sleep 12)" "$expected" megahertz
}
