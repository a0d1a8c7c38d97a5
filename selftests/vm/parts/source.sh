# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Linux's source: the debug kernel, kselftest's harness and runner, and checkpatch.

build()
{
	apt_state .apt arm64 trixie
	unpack .deb linux-source-6.12
	tar -x --no-same-owner --strip-components=1 -f .deb/usr/src/linux-source-*.tar.xz
	rm -r .apt .deb
}
