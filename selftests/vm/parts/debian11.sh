# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# A Debian 11 system for the host's architecture, which has the oldest compiler and libraries that
# the tool builds with. It has the packages that the manual asks for, and rpmbuild.

prepare()
{
	read -ra PACKAGES < <(grep -ozP 'apt install \Kmake(.|\\\n)*(?<!\\)\n' \
		"$CHECKOUT/Documentation/install.md" | tr -d '\\\n\0'; echo)
}

key()
{
	echo "${PACKAGES[*]}"
}

build()
{
	apt_state .apt "$(dpkg --print-architecture)" bullseye
	unpack_with_dependencies root '?essential' mawk rpm "${PACKAGES[@]}"
	# What the packages' scripts would have done.
	ln -s gcc root/usr/bin/cc
	ln -s mawk root/usr/bin/awk
	cp root/usr/share/base-passwd/passwd.master root/etc/passwd
	cp root/usr/share/base-passwd/group.master root/etc/group
	rm -r .apt
}
