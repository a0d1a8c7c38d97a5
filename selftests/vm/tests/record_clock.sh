#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# --clock agrees with a program's own clocks, while they are steered and set.
#
# machine: --smp 1 --icount

# shellcheck source=selftests/board/lib/record.sh
. "$BOARD/lib/record.sh"

insmod /armpmu_x.ko

# worst CLOCK COLUMN: in microseconds, how far any fault is outside the program's two readings.
worst()
{
	samples 'select(.sym == "touch").time / 1000 | floor' --clock "$1" | paste -d ' ' output - |
		awk -v at="$2" '{ off = $5 < $at ? $at - $5 : $5 - $(at + 1) }
				off > worst { worst = off } END { print NR == 60 ? worst + 0 : "missing" }'
}

times_agree_to_a_tenth_of_a_millisecond()
{
	local from until

	record -q -e page-faults:1 -- stamps 60 steer
	note "off by at most $(worst monotonic 1) and $(worst realtime 3) microseconds"
	expect_between "$(worst monotonic 1)" 0 100 "microseconds off the monotonic clock"
	expect_between "$(worst realtime 3)" 0 100 "microseconds off the real time"

	read -r from until _ < <(sed -n 50p output)
	expect_eq "$(samples '.sym // empty' --clock monotonic \
		     --time "$((from - 100))e-6,$((until + 100))e-6" | count_lines touch)" 1 "faults then"
}

run_tests times_agree_to_a_tenth_of_a_millisecond
