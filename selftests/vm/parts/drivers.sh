# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Linux's own drivers of the DSU and the DMC-620, as modules for one of the 6.12 kernels. Debian
# builds no driver for the DMC-620, and the debug kernel has neither.

DRIVERS=(arm_dsu_pmu arm_dmc620_pmu)

prepare()
{
	SOURCE=$(part source)
	KERNEL=$(part "kernel-$VARIANT")
}

key()
{
	echo "${SOURCE##*/} ${KERNEL##*/}"
}

build()
{
	local driver

	mkdir source
	for driver in "${DRIVERS[@]}"; do
		cp "$SOURCE/drivers/perf/$driver.c" source
		echo "obj-m += $driver.o"
	done >source/Kbuild
	"$LAB/enter" make -C "$KERNEL/build" M="$PWD/source" ARCH=arm64 \
		CROSS_COMPILE=aarch64-linux-gnu- CONFIG_DEBUG_INFO_BTF_MODULES= modules
	mv source/*.ko .
	rm -r source
}
