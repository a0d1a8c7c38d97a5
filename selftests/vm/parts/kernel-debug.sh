# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# The debug kernel, in the same layout as kernel.sh gives a stock one.

CONFIG=$LAB/parts/debug.config

prepare()
{
	SOURCE=$(part source)
}

key()
{
	echo "${SOURCE##*/}"
	grep ^CONFIG "$CONFIG"
}

kbuild()
{
	nice "$LAB/enter" make -C "$SOURCE" O="$PWD/build" ARCH=arm64 \
		CROSS_COMPILE=aarch64-linux-gnu- CC='ccache aarch64-linux-gnu-gcc' "$@"
}

build()
{
	kbuild KCONFIG_ALLCONFIG="$CONFIG" allnoconfig
	if grep ^CONFIG "$CONFIG" | grep -vxFf build/.config; then
		die "Kconfig dropped the options above"
	fi
	kbuild -j"$(nproc)" Image modules
	mkdir modules
	cp build/arch/arm64/boot/Image .
	cp build/drivers/perf/arm_spe_pmu.ko modules
}
