# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# perf 6.1 for the host, with its own libraries: the yardstick of the benchmarks.

build()
{
	local loader

	apt_state .apt "$(dpkg --print-architecture)" bookworm
	unpack_with_dependencies root linux-perf
	rm -r .apt
	loader=$(echo "$PWD"/root/lib/*-linux-gnu/ld-linux-*)
	cat >perf <<-END
		#!/bin/sh
		exec '$loader' --library-path '${loader%/*}:$(echo "$PWD"/root/usr/lib/*-linux-gnu)' \\
			'$PWD/root/usr/bin/perf' "\$@"
	END
	chmod +x perf
}
