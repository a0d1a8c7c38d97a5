# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# The tool root: a Debian 13 system with all that builds, checks and runs arm64 code.

PACKAGES=(
	# Cross-building the tool, the tests and the packages
	make ccache gcc libc6-dev gcc-aarch64-linux-gnu g++-aarch64-linux-gnu dpkg-dev file git
	{pkgconf,libc6-dev,libnl-genl-3-dev,libelf-dev,libdw-dev,libiberty-dev}:arm64
	{libjansson-dev,libzstd-dev,libbz2-dev}:arm64
	# Kernels and guest images
	bc bison flex kmod cpio libssl-dev libelf-dev xz-utils zstd erofs-utils e2fsprogs pahole
	# Building and running QEMU
	meson ninja-build pkgconf python3-venv libglib2.0-dev libfdt-dev zlib1g-dev libattr1-dev
	device-tree-compiler qemu-system-arm qemu-efi-aarch64 qemu-user
	# Linters
	sparse clang-tidy shellcheck flake8 mypy eslint node-typescript
)

build()
{
	local native uri

	native=$(dpkg --print-architecture)
	uri=$(mirror)
	mmdebstrap --verbose --variant=apt --architectures="$native,arm64" --keyring="$KEYRING" \
		--aptopt="$(acquire_options)" --include="${PACKAGES[*]}" \
		--dpkgopt='path-exclude=/usr/share/'{doc,man,locale}'/*' --dpkgopt=force-unsafe-io \
		--format=tar trixie - "$uri" | tar -x --no-same-owner --exclude='./dev/*'

	# Debian 13's static libelf and libdw lack some of their own functions, so take Debian 12's.
	apt_state .apt arm64 bookworm
	unpack .old libelf-dev libdw-dev
	cp .old/usr/lib/aarch64-linux-gnu/lib{elf,dw}.a usr/lib/aarch64-linux-gnu
	rm -r .apt .old
}
