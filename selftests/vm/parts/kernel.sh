# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# One of Debian's stock kernels:
#   Image      the kernel
#   build      what a module is built against
#   modules/   the few modules that a guest needs, and in modules/boot and modules/disk the order
#              in which to load those for any machine and those for --ext4

# Each kernel's suite and flavour.
declare -A KERNELS=(
	[5.10]='bullseye arm64' [6.1]='bookworm arm64' [6.12]='trixie arm64'
	[latest]='trixie-backports arm64' [rt]='trixie rt-arm64' [16k]='trixie arm64-16k'
)
BOOT_MODULES=(virtio_mmio virtio_blk virtio_console erofs 9pnet_virtio 9p)

prepare()
{
	[[ ${KERNELS[$VARIANT]:-} ]] || die "no kernel '$VARIANT' (stock kernels: ${!KERNELS[*]})"
}

# dependency PACKAGE PATTERN: versions move, so follow the meta-packages.
dependency()
{
	lab_apt apt-cache depends "$1" | grep -oP "Depends: \K$2" | sed -n 1p
}

fetch()
{
	local suite flavour headers package packages=() kbuild

	read -r suite flavour <<<"${KERNELS[$VARIANT]}"
	apt_state .apt arm64 "$suite"
	headers=$(dependency "linux-headers-$flavour" 'linux-headers-\d\S*')
	RELEASE=${headers#linux-headers-}
	kbuild=$(dependency "$headers" 'linux-kbuild-[^\s>:]*')
	for package in linux-{image,binary,modules,base}-"$RELEASE"; do
		if lab_apt apt-cache show "$package" &>/dev/null; then packages+=("$package"); fi
	done
	unpack root "${packages[@]}" "$headers" "$(dependency "$headers" 'linux-headers-\S*-common\S*')"

	apt_state .apt-host "$(dpkg --print-architecture)" "$suite"
	unpack root "$kbuild"
}

# Print the files of the named modules and of those that they need, in the order to load them.
module_files()
{
	"$LAB/enter" modprobe -d "$PWD/root" -S "$RELEASE" -a --show-depends "$@" |
		awk '$1 == "insmod" && !seen[$2]++ { print $2 }'
}

# Decompressing a module, and checking its signature and its BTF, are slow under emulation.
keep_module()
{
	local name
	name=$(basename "$1" .xz)

	xz -dcf "$1" >"modules/$name"
	"$LAB/enter" aarch64-linux-gnu-objcopy --remove-section=.BTF "modules/$name"
	echo "$name"
}

build()
{
	local file optional=(overlay)

	fetch
	[[ -e root/lib ]] || ln -s usr/lib root/lib
	sed -i "s|/usr/src/|$PWD/root&|" "root/usr/src/linux-headers-$RELEASE/Makefile"
	ln -s "root/usr/src/linux-headers-$RELEASE" build
	find root -type f -name 'vmlinuz*' -exec mv {} Image \;

	mkdir modules
	"$LAB/enter" depmod -b "$PWD/root" "$RELEASE"
	for file in $(module_files "${BOOT_MODULES[@]}"); do
		keep_module "$file"
	done >modules/boot
	for file in $(module_files ext4); do
		keep_module "$file"
	done >modules/disk
	grep -q ^CONFIG_ARM_SPE_PMU=m build/.config && optional+=(arm_spe_pmu)
	for file in $(module_files "${optional[@]}"); do
		keep_module "$file"
	done
	rm -r .apt .apt-host "root/lib/modules/$RELEASE/kernel"
}
