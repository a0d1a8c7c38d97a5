# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# The guest's root file system, as a disk image, and the busybox that mounts it.
# Packages are only unpacked: their scripts would need an arm64 machine to run.

PACKAGES=(
	base-files bash dash coreutils diffutils findutils grep sed mawk tar gzip util-linux mount
	procps psmisc kmod libc-bin ncurses-base jq binutils strace python3 libcap2-bin bsdutils
	libnl-genl-3-200 libdw1t64 libelf1t64 libjansson4 libzstd1 libstdc++6
	linux-perf/trixie-backports
)

# perf is the latest; those of the older kernels are perf-6.12 and perf-6.1.
older_perfs()
{
	unpack .perf linux-perf/trixie
	mv .perf/usr/bin/perf root/usr/bin/perf-6.12

	apt_state .apt-bookworm arm64 bookworm
	unpack_with_dependencies .bookworm linux-perf
	mv .bookworm/usr/bin/perf root/usr/bin/perf-6.1
	# It gets only the libraries that Debian 13 no longer has.
	cp -a .bookworm/usr/lib/aarch64-linux-gnu/lib{python,perl}*.so.* \
		root/usr/lib/aarch64-linux-gnu
}

# What the packages' scripts would have done.
configure()
{
	ln -s mawk root/usr/bin/awk
	ln -s which.debianutils root/usr/bin/which
	ln -s /opt/pmux/modules root/usr/lib/modules
	printf '%s\n' 'root:x:0:0::/root:/bin/bash' 'user:x:1000:1000::/tmp:/bin/bash' \
		'nobody:x:65534:65534::/:/bin/false' >root/etc/passwd
	printf '%s\n' root:x:0: user:x:1000: nogroup:x:65534: >root/etc/group
	"$LAB/enter" qemu-aarch64 root/usr/sbin/ldconfig -r "$PWD/root"
	"$LAB/enter" python3 -m compileall -q -s root -p / --invalidation-mode unchecked-hash \
		root/usr/lib/python3.*
}

build()
{
	apt_state .apt arm64 trixie trixie-backports
	unpack root base-files
	unpack_with_dependencies root "${PACKAGES[@]}" libbabeltrace1 libunwind8 libperl5.40
	unpack .busybox busybox-static
	mv .busybox/usr/bin/busybox .
	older_perfs
	configure
	"$LAB/make-image" root root.img
	rm -r .apt* .busybox .perf .bookworm
}
