#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# A recording keeps its names whatever becomes of its programs, through the cache that perf shares.
#
# machine: --kernel 6.12 --smp 4 --deep-idle
# soak: --kernel 6.1 --cpu n1

# shellcheck source=selftests/board/lib/record.sh
. "$BOARD/lib/record.sh"

EVENT=inst_retired:u:100003

# copy_of WORKLOAD FILE [bare]: bare is without a build id.
copy_of()
{
	objcopy ${3:+--remove-section .note.gnu.build-id} "$WORKLOADS/$1" "$2"
}

# expect_split_named [OPTION...]
expect_split_named()
{
	rows sym "$@" 2>warnings | grep -E 'hot_90|cold_10' >functions
	expect_between "$(share hot_90 <functions)" 80 97 "percent in hot_90"
	expect_eq "$(sed '/ is stripped; /d' warnings)" "" "the report's warnings"
}

# A command for sh: run PROGRAM until the recorder has a copy of it.
until_kept()
{
	echo "until $1 5 && find ~/.debug -path '*/${1##*/}/*/elf' | grep -q .; do :; done"
}

names_and_lines_outlast_the_program()
{
	local bare

	for bare in "" bare; do
		copy_of split app "$bare"
		record -q -e "$EVENT" -- ./app 5
		cat "$WORKLOADS/calls" >app
		expect_split_named
		rm app
		expect_split_named
		expect_match "$(rows srcline)" 'split\.c:'
	done
	expect_eq "$(find ~/.debug ! -type l -perm /077)" "" "what others may read"
	expect_eq "$(find ~/.debug -name 'kallsyms*')" "" "copies of kallsyms"
}

a_separate_debug_file_is_kept()
{
	objcopy --only-keep-debug "$WORKLOADS/split" app.debug
	objcopy --strip-all --add-gnu-debuglink=app.debug "$WORKLOADS/split" app
	record -q -e "$EVENT" -- ./app 5
	rm app app.debug
	expect_split_named
}

an_archive_needs_neither_the_program_nor_the_cache()
{
	cp "$WORKLOADS/split" app
	record -q -g -e "$EVENT" -- ./app 5
	rm app
	pmux report --sort dso,sym,srcline --csv >expected
	pmux archive -o portable.data
	rm -r ~/.debug
	pmux report --sort dso,sym,srcline --csv -i portable.data | cmp - expected
	expect_split_named -i portable.data
	expect_eq "$(perf script -i portable.data -GF ip | wc -l)" "$(samples .pc | wc -l)" samples
}

no_cache_leaves_the_home_alone()
{
	copy_of split app bare
	record -q -N -e "$EVENT" -- ./app 5
	[[ ! -e ~/.debug ]]
	expect_split_named
	copy_of calls other bare
	cat other >app
	touch -r pmux.data app
	expect_match "$(rows sym 2>&1)" 'app has changed since the recording'
}

# The second program takes the first one's path, and its inode too.
two_programs_at_one_path_keep_their_own_names()
{
	local bare

	for bare in "" bare; do
		rm -rf ~/.debug
		copy_of split app "$bare"
		copy_of split second "$bare"
		objcopy --redefine-sym hot_90=hot_second --remove-section .note.gnu.build-id second
		record -q -e "$EVENT" -- sh -c "$(until_kept ./app); cat second >app; ./app 5"
		expect_eq "$(samples .sym | grep hot_ | uniq | xargs)" "hot_90 hot_second"
	done
}

a_containers_program_may_be_truncated()
{
	mkdir inside
	record -q -e "$EVENT" -- unshare --mount sh -c "mount -t tmpfs none inside &&
		cp $WORKLOADS/split inside/app && $(until_kept inside/app) && : >inside/app"
	expect_split_named
	# The recording itself carries the symbols of one that stays whole.
	copy_of split app bare
	record -q -N -e "$EVENT" -- unshare --mount sh -c "mount -t tmpfs none inside &&
		cp app inside && { timeout 2 inside/app 0 || true; }"
	expect_split_named
}

of_a_whole_system_only_what_ran_is_kept()
{
	cp "$WORKLOADS/split" app
	cp /usr/bin/sleep idler
	background ./idler 1000
	await grep -qx idler "/proc/$!/comm"
	background taskset -c "$CPU" ./app 0
	await grep -qx app "/proc/$!/comm"
	rm app
	record -q -a -e "$EVENT" --timeout 1
	expect_split_named --comm app
	[[ -d ~/.debug/$PWD/app && ! -e ~/.debug/$PWD/idler ]]
}

perf_and_pmux_share_the_cache()
{
	local perf

	cp "$WORKLOADS/split" app
	record -q -e "$EVENT" -- ./app 5
	expect_match "$(perf buildid-cache --list)" "$PWD/app"
	rm app
	for perf in perf perf-6.1; do
		expect_match "$($perf report -i pmux.data --stdio --sort sym)" hot_90
	done
	perf buildid-cache --purge-all
	expect_eq "$(find ~/.debug -name elf)" "" "what perf's purge leaves"

	cp "$WORKLOADS/split" app
	perf record -q --no-bpf-event -e instructions:u -c 100003 -- ./app 5
	mv app moved
	expect_split_named -i perf.data
	# perf's entry is a hard link. pmux puts a copy in its place.
	record -q -e "$EVENT" -- ./moved 5
	: >moved
	expect_split_named -i perf.data
}

an_unusable_home_costs_only_a_warning()
{
	mkdir small
	for options in size=64k ro; do
		unshare --mount sh -c "mount -t tmpfs -o $options none small &&
			HOME=$PWD/small pmux record -q -e $EVENT -- split 5 &&
			find small -name 'elf.*'" >litter 2>said
		expect_eq "$(count_lines 'cannot keep a copy.*(No space|Read-only)' said)" 1 warnings
		expect_eq "$(<litter)" "" "parts of copies"
		expect_split_named
	done
	expect_match "$(env -u HOME pmux record -q -e "$EVENT" -- true 2>&1)" 'HOME is not set'
}

sudos_caller_gets_the_copies()
{
	# The home of the lab's user is /tmp.
	rm -rf /tmp/.debug
	cp "$WORKLOADS/split" app
	SUDO_UID=1000 SUDO_GID=1000 record -q -e "$EVENT" -- ./app 5
	rm app
	[[ ! -e ~/.debug ]]
	expect_eq "$(find /tmp/.debug ! -uid 1000)" "" "what is not the caller's"
	HOME=/tmp expect_split_named
	SUDO_UID=1000 SUDO_GID=1000 expect_split_named

	rm -r /tmp/.debug
	mkdir roots
	ln -s "$PWD/roots" /tmp/.debug
	SUDO_UID=1000 SUDO_GID=1000 record -q -e "$EVENT" -- true
	rm /tmp/.debug
	expect_eq "$(ls -A roots)" "" "what was written through the caller's link"
}

insmod /armpmu_x.ko
run_tests names_and_lines_outlast_the_program a_separate_debug_file_is_kept \
	no_cache_leaves_the_home_alone two_programs_at_one_path_keep_their_own_names \
	a_containers_program_may_be_truncated of_a_whole_system_only_what_ran_is_kept \
	perf_and_pmux_share_the_cache an_unusable_home_costs_only_a_warning \
	sudos_caller_gets_the_copies an_archive_needs_neither_the_program_nor_the_cache
