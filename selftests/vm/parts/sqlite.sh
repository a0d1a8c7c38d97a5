# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# SQLite's shell for the guest, built from Debian's source: a real program for the benchmarks.

# SQLite generates some of its source with Tcl, which the tool root lacks.
unpack_tcl()
{
	apt_state .apt "$(dpkg --print-architecture)" trixie
	unpack .tcl tcl8.6 libtcl8.6
	cat >.tcl/tclsh <<-END
		#!/bin/sh
		export LD_LIBRARY_PATH='$(echo "$PWD"/.tcl/usr/lib/*-linux-gnu)'
		export TCL_LIBRARY='$PWD/.tcl/usr/share/tcltk/tcl8.6'
		export TCL8_6_TM_PATH="\$TCL_LIBRARY/tcl8"
		exec '$PWD/.tcl/usr/bin/tclsh8.6' "\$@"
	END
	chmod +x .tcl/tclsh
}

build()
{
	unpack_tcl
	mkdir .source
	(cd .source && lab_apt apt-get -q source --download-only sqlite3)
	"$LAB/enter" dpkg-source --no-check -x .source/*.dsc .source/tree
	"$LAB/enter" make -C .source/tree -f Makefile.linux-gcc TOP=. OPTS= \
		PATH="$PWD/.tcl:/usr/bin" sqlite3.c shell.c
	cp .source/tree/{sqlite3.c,sqlite3.h,shell.c} .
	"$LAB/enter" aarch64-linux-gnu-gcc -O2 -g -o sqlite3 sqlite3.c shell.c -lm
	rm -r .apt .tcl .source
}
