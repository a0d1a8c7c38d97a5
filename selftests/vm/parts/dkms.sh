# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# A Debian system, as a disk image, on which dpkg can install our packages: it has DKMS, a
# compiler, and the headers of the lab's 6.12.

PACKAGES=(
	'?essential' mawk dkms gcc make openssl
	libnl-genl-3-200 libdw1t64 libelf1t64 libjansson4 libzstd1
)

prepare()
{
	KERNEL=$(part kernel-6.12)
	RELEASE=$(cut -d'"' -f2 "$KERNEL/build/include/generated/utsrelease.h")
}

key()
{
	echo "$RELEASE"
}

# Configuring the packages would take an emulated machine many minutes, so dpkg is told that it
# is done.
register()
{
	local database=root/var/lib/dpkg deb name

	mkdir -p $database/{info,updates}
	for deb; do
		printf 'Status: install ok installed\n%s\n\n' "$(dpkg-deb --field "$deb")"
		name=$(dpkg-deb --field "$deb" Package)
		touch "$database/info/$name.list"
	done >$database/status
}

build()
{
	apt_state .apt arm64 trixie
	unpack root base-files
	lab_apt apt-get -qy install --download-only "${PACKAGES[@]}" "linux-headers-$RELEASE"
	extract root .apt/cache/archives/*.deb
	register .apt/cache/archives/*.deb
	ln -s mawk root/usr/bin/awk
	cp root/usr/share/base-passwd/passwd.master root/etc/passwd
	cp root/usr/share/base-passwd/group.master root/etc/group
	# DKMS runs depmod only where it has run before, and it would read every module.
	touch "root/usr/lib/modules/$RELEASE/modules.dep"
	rm -r .apt "root/usr/lib/modules/$RELEASE/kernel"
	"$LAB/make-image" root root.img
	rm -r root
}
