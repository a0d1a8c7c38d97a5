# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# The programs that read what "pmux export" writes: BOLT, llvm-profgen, AutoFDO and Go's pprof.
# They run in the tool root, which has LLVM's library, through the scripts in bin.

PROGRAMS=(
	usr/lib/llvm-19/bin/{llvm-bolt,perf2bolt,llvm-profgen,llvm-profdata}
	usr/bin/{create_gcov,dump_gcov} 'usr/lib/go-1.24/pkg/tool/*/pprof'
)

build()
{
	local program

	apt_state .apt "$(dpkg --print-architecture)" trixie
	unpack .all bolt-19 llvm-19 autofdo golang-1.24-go \
		libgflags2.2 libgoogle-glog0v6t64 libprotobuf32t64 libunwind8
	mkdir bin lib libexec
	cp -a .all/usr/lib/*-linux-gnu/*.so.* lib
	for program in "${PROGRAMS[@]}"; do
		# shellcheck disable=SC2086 # it may be a pattern
		cp -a .all/$program libexec
		cat >"bin/${program##*/}" <<-END
			#!/bin/sh
			LD_LIBRARY_PATH='$PWD/lib' exec '$PWD/libexec/${program##*/}' "\$@"
		END
	done
	chmod +x bin/*
	rm -r .apt .all
}
