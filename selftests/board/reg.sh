#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# pmux reg and pmux monitor, as they are typed.

# shellcheck source=selftests/board/lib/count.sh
. "${0%/*}/lib/count.sh"

# value NAME: on $CPU.
value()
{
	pmux reg read -c "$CPU" "$1" | sed -nE '1s/.* = ([^ ]+) .*/\1/p'
}

# keep NAME=VALUE...: write on $CPU, until the test ends.
keep()
{
	trap 'pmux reg restore' EXIT
	pmux reg write -c "$CPU" "$@"
}

read_agrees_with_the_kernel()
{
	local midr=/sys/devices/system/cpu/cpu$CPU/regs/identification/midr_el1

	expect_eq "$(value midr)" "$(<"$midr")"
	expect_eq "$(value S3_0_C0_C0_0)" "$(<"$midr")"
	expect_eq "$(pmux reg read --json -c "$CPU" MIDR_EL1 | jq -c '.[] | [.cpu, .name, .fields.PartNum]')" \
		"[$CPU,\"MIDR_EL1\",$(($(<"$midr") >> 4 & 0xfff))]"
}

# Each is read, or refused with a cause.
every_register_is_read_or_refused()
{
	local names

	mapfile -t names < <(pmux reg list --json | jq -r '.[].name | select(. != "PMSWINC_EL0")')
	pmux reg read -c "$CPU" "${names[@]}" >values 2>refusals || true
	expect_between "$(grep -c '^[A-Z].* = 0x' values)" 20 1000 "registers read"
	expect_eq $(($(grep -c '^[A-Z].* = 0x' values) + $(count_lines 'error: cannot read' refusals))) \
		${#names[@]} "registers read or refused"
}

a_write_lasts_through_idle_until_restored()
{
	expect_match "$(pmux reg restore)" "restored nothing"
	keep PMEVCNTR1=0x1234 PMEVTYPER1=0x70 PMCNTENSET=4 >said
	expect_match "$(<said)" "^PMEVCNTR1_EL0 = 0x0*1234, was"
	sleep 0.3
	expect_eq $(($(value PMEVCNTR1))) $((0x1234))
	expect_eq $(($(value PMEVTYPER1))) $((0x70))
	expect_failure "pmux reg restore" pmux stat -C "$CPU" -e cycles true
	expect_match "$(pmux reg restore)" "restored CPU $CPU"
	count -c "$CPU" -e ld_spec:u -- loads l
	expect_loads 1
}

# Neither an earlier write of the same command nor the module's taking the PMU shows in "was".
a_write_gives_the_value_before_the_command()
{
	local pmcr enabled

	pmcr=$(value PMCR)
	enabled=$(value PMCNTENSET)
	keep PMCR.DP=$((!(pmcr >> 5 & 1))) PMCNTENSET=4 PMCR.E=$((!(pmcr & 1))) PMCNTENCLR=4 >said
	expect_eq "$(sed -nE 's/.*, was ([^ ]+) .*/\1/p' said | xargs)" "$pmcr $enabled $pmcr $enabled"
}

a_write_lasts_through_hotplug()
{
	local online=/sys/devices/system/cpu/cpu$CPU/online

	need_cpus 2
	need_spe
	[[ -w $online ]] || skip hotplug "CPU $CPU cannot go offline"
	keep PMEVCNTR1=0x1234 PMSLATFR=77 PMBPTR=buffer PMBLIMITR=buffer+0x10001
	echo 0 >"$online"
	echo 1 >"$online"
	expect_eq "$(($(value PMEVCNTR1))) $(($(value PMSLATFR))) $(($(value PMBLIMITR.E)))" "$((0x1234)) 77 1"
	echo 0 >"$online"
	pmux reg restore
	echo 1 >"$online"
	expect_eq $(($(value PMBLIMITR.E))) 0
}

a_diff_shows_what_was_written()
{
	keep PMSELR=0
	pmux reg dump -c "$CPU" -o before
	pmux reg write -c "$CPU" PMSELR.SEL=3
	expect_eq "$(pmux reg diff --json before "$CPU" |
		jq -c '.[0].registers[] | select(.name == "PMSELR_EL0") | .fields')" '{"SEL":[0,3]}'
}

a_probe_finds_the_writable_bits()
{
	expect_eq "$(pmux reg probe --json -c "$CPU" PMSELR | jq -r '.[0].writable')" 0x1f
	need_spe
	expect_eq "$(pmux reg probe --json -c "$CPU" PMSIRR | jq -r '.[0].writable')" 0xffffff01
}

a_script_names_the_line_that_fails()
{
	printf 'WRITE pmselr = 0b11\r\n\r\n# a comment\r\nExpect PMSELR.sel == 3\r\n' >script
	pmux reg run script
	expect_failure "2  FAILED: PMSELR_EL0 = 0x4, saw 0x3" pmux reg run - <<<$'write PMSELR=3\nexpect PMSELR=4'
	need_spe
	expect_failure "line 2: refused.*scratch buffer" pmux reg run -c "$CPU" - \
		<<<$'write PMBPTR=0xffff800000000000\nwrite PMBLIMITR=0xffff800000010001'
}

a_loop_counts_named_events()
{
	pmux reg run --json -c "$CPU" - >steps <<-'EOF'
		write PMCNTENCLR=0xffffffff PMINTENCLR=0xffffffff PMCR.E=1
		for n in 1..2
			write PMEVTYPER$n=sw_incr PMEVTYPER$n.NSH=1 PMEVCNTR$n=0 PMCNTENSET=BIT($n)
			isb
			repeat $n
				write PMSWINC=BIT($n)
			end
			isb
			read PMEVCNTR$n
		end
	EOF
	expect_eq "$(jq -r '.[0].steps[] | "\(.turn):\(.value)"' steps | xargs)" "n=1:0x1 n=2:0x2"
	keep PMEVTYPER1=ld_spec
	expect_eq $(($(value PMEVTYPER1))) $((0x70))
}

cache_and_event_ids_agree_with_the_kernel()
{
	local line named

	line=$(getconf LEVEL1_DCACHE_LINESIZE)
	expect_between $((4 << $(value CTR.DminLine))) "$line" $((2 * line)) "bytes in a line"
	expect_eq $(($(value CLIDR.Ctype1))) 3 "level 1's type"
	need_leased
	pmux reg read --json -c "$CPU" PMCEID0 | jq -r '.[0].events[] | "\(.name) \(.code)"' >declared
	for named in cpu_cycles inst_retired l1d_cache_refill; do
		expect_match "$(<declared)" "^$named $(printf %#x \
			"$(sed -n '1s/event=//p' /sys/bus/event_source/devices/armv*/events/"$named")")$"
	done
}

a_session_keeps_its_buffer_even_from_force()
{
	need_spe
	background pmux record -q -C "$CPU" -e arm_spe/period=1048576/
	await has_started 1
	expect_failure "held by session [0-9]+ of pmux \(pid $!" pmux reg write -c "$CPU" PMSLATFR=5
	expect_match "$(pmux test)" "SPE is held by session"
	pmux reg run --force -c "$CPU" - <<<$'write PMSLATFR=5\nexpect PMSLATFR=5'
	expect_failure "not even --force" pmux reg write --force -c "$CPU" PMBLIMITR=0
	kill -INT $!
	wait $!
}

perfs_counters_need_force()
{
	need_perf
	need_leased
	background perf stat -C "$CPU" -e r70 -- bash -c 'touch began; until [[ -e end ]]; do sleep 0.1; done'
	await test -e began
	expect_failure "built-in driver is using the counters" pmux reg write -c "$CPU" PMSELR=1
	pmux reg run --force -c "$CPU" - <<<'write PMSELR=1'
	touch end
	wait $!
}

the_monitor_lists_and_follows()
{
	local first second

	background pmux stat -q -C "$CPU" -e cycles
	first=$!
	await has_started 1
	background pmux monitor --json -o notices
	await test -s notices
	expect_eq "$(head -1 notices | jq -c '.sessions[] | [.pid, .user, .comm, .cpus, .units, .state]')" \
		"[$first,\"root\",\"pmux\",\"$CPU\",\"PMU\",\"started\"]"
	pmux stat -q -e cycles true &
	second=$!
	wait "$second"
	await grep -q '"stop"' notices
	expect_eq "$(jq -r "select(.pid == $second) | .notice" notices | xargs)" "start stop"
}

run_tests read_agrees_with_the_kernel every_register_is_read_or_refused \
	a_write_lasts_through_idle_until_restored a_write_lasts_through_hotplug \
	a_write_gives_the_value_before_the_command \
	a_diff_shows_what_was_written a_probe_finds_the_writable_bits \
	a_script_names_the_line_that_fails a_session_keeps_its_buffer_even_from_force \
	a_loop_counts_named_events cache_and_event_ids_agree_with_the_kernel \
	perfs_counters_need_force the_monitor_lists_and_follows
