#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Documentation/json.md has each key that the module's commands print, and no other.
# host/test_json_keys.py does the same for the reports. The machine's odd core and faults bring out
# the rarer keys.
#
# machine: --el2 --model n1-cpus=2,dsu,stuck-bit,bad-events=1

# shellcheck source=selftests/board/lib/count.sh
. "$BOARD/lib/count.sh"
# shellcheck source=selftests/vm/tests/lib/examples.sh
. "${0%/*}/lib/examples.sh"
# shellcheck source=selftests/vm/tests/lib/keys.sh
. "${0%/*}/lib/keys.sh"

insmod /armpmu_x.ko firmware_allows=dsu

fails()
{
	if "$@"; then fail "'$*' succeeded"; fi
}

example()
{
	run_examples json.md
}

counts()
{
	local by NAMES=cpu_cycles,inst_retired,ipc

	keep stat---json json pmux stat --json -r 2 -c 0 -e sample_pop,task-clock,dsu/l3d_cache/ \
		--topdown -- patterns stream 100000
	keep stat--x-and--j json pmux stat -j -r 2 -e ld_spec true
	for by in cpu core thread cgroup; do
		set -- pmux stat -a "--per-$by" -m ipc -I 10 -n 1
		keep stat---json json "$@" --json --output-csv timeline
		keep stat--x-and--j json "$@" -j
		keep stat--x-and--j csv "$@" -x, --metric-only
		keep a-timeline csv cat timeline
	done
	keep stat--x-and--j json pmux stat -j -m ipc --metric-only true
}

names()
{
	echo '{"product_configuration": {"product_name": "CMN 700"}, "components": {"HNF":
	       {"product_configuration": {"device_id": 5}, "events": {"SENT": {"code": "0xd"}}}}}' >cmn.json
	keep list json pmux list --json cycles
	keep man json pmux man --json --telemetry cmn.json cpu_cycles sample_pop backend_bound imix sent \
		dsu/l3d_cache/
}

registers()
{
	keep reg-list json pmux reg list --json PMB
	keep reg-read-dump-and-decode json pmux reg read --json PMCEID0
	keep reg-read-dump-and-decode json pmux reg decode --json PMBSR 1
	keep reg-probe json pmux reg probe --json PMSIRR
	pmux reg dump -c 0 -o before
	keep reg-write-and-restore json pmux reg write --json -c 0 PMSLATFR=7
	pmux reg dump -c 0 -o after
	keep reg-diff json pmux reg diff --json before after
	keep reg-write-and-restore json pmux reg restore --json
	keep reg-run json pmux reg run --json ~root/examples/each-counter.reg
	sed 's/PMSCR.E1SPE=1/& PMSCR.PA=1/' ~root/examples/first-record.reg >script
	keep reg-run json pmux reg run --json script
}

machine()
{
	keep test json pmux test --json
	keep reports json pmux top -q --json -n 1 -d 0.1
	keep version json pmux version --json
	keep record---dry-run json pmux record --json --dry-run -a
	keep selftest json fails pmux selftest --json -c 0 pmu.width brbe.order
}

sessions()
{
	background pmux stat -q -C 0 -e ld_spec
	await has_started 1
	keep selftest json fails pmux selftest --json -c 0 pmu.width
	background pmux monitor --json -o notices
	await test -s notices
	pmux record -q -C 1 --period 100 --timeout 50ms
	await grep -q '"stop"' notices
	keep monitor json cat notices
}

discover()
{
	keep discover json pmux discover -q --json -c 0 -e ld_spec,br_retired,vfp_spec --save run \
		events skid sources bias
	keep discover-diff json pmux discover diff --json run \
		"$PMUX_CHECKOUT/selftests/fuzz/corpus/saved_run/whole"
}

# With its units taken, the report's run of discover is short, and says why.
board_report()
{
	pmux reg write -c 0 PMSELR=1 PMSLATFR=1
	keep board-report json pmux board-report -c 0 -o -
	pmux reg restore
}

run_tests example counts names registers machine sessions discover board_report expect_keys
