# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# The stock 6.12, which here calls itself 5.14 in its headers and in uname. RHEL 9 is like that: it
# keeps its version, and backports newer drivers.

prepare()
{
	STOCK=$(part kernel-6.12)
}

key()
{
	echo "${STOCK##*/}"
}

build()
{
	local release renamed

	release=$(cut -d'"' -f2 "$STOCK/build/include/generated/utsrelease.h")
	renamed=5.14${release#6.12}
	# The names are of one length. Modules that carry symbol versions load under either.
	LC_ALL=C sed "s/${release//./\\.}/$renamed/g" "$STOCK/Image" >Image
	cp -r "$STOCK/modules" .

	cp -rL "$STOCK/build/" build
	sed -i "s/$release/$renamed/" build/include/generated/utsrelease.h
	sed -i -E -e "s/(LINUX_VERSION_CODE) .*/\1 $((5 << 16 | 14 << 8))/" \
		-e 's/(_MAJOR) .*/\1 5/; s/(_PATCHLEVEL) .*/\1 14/; s/(_SUBLEVEL) .*/\1 0/' \
		build/include/generated/uapi/linux/version.h
}
