# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Debian's packages of any release and architecture, with the host's apt state left alone.
#
# The lab's apt configuration says that nothing is installed, and names another release's sources.
# An apt-get that installed by it would replace the host's libc. So it is never exported: lab_apt
# hands it to one command at a time. It also allows downloads only, and names no working dpkg.

KEYRING=/usr/share/keyrings/debian-archive-keyring.gpg

# The archive that the host's own sources name.
mirror()
{
	local uri=${PMUX_MIRROR:-}

	# shellcheck disable=SC2016 # apt expands it
	[[ $uri ]] || uri=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
	[[ $uri ]] || die "apt knows no Debian archive: run 'apt-get update', or set PMUX_MIRROR"
	echo "$uri"
}

# How the host reaches that archive: its proxy, and its view of dates.
acquire_options()
{
	apt-config dump Acquire::http Acquire::https Acquire::Check-Date Acquire::Check-Valid-Until
	echo 'Acquire::Retries "3";'
}

# apt_state FOLDER ARCH SUITE...: from here on, lab_apt sees only these suites.
apt_state()
{
	local dir arch=$2 lists=$PMUX_CACHE/apt-lists uri suite
	dir=$(realpath -m "$1")
	shift 2

	uri=$(mirror)
	mkdir -p "$dir"/{etc/{apt.conf.d,preferences.d},state,cache/archives/partial} "$lists/partial"
	for suite; do
		echo "deb [signed-by=$KEYRING] $uri $suite main"
		echo "deb-src [signed-by=$KEYRING] $uri $suite main"
	done >"$dir/etc/sources.list"
	touch "$dir/state/status"
	cat >"$dir/apt.conf" <<-END
		$(acquire_options)
		Dir::Etc "$dir/etc";
		Dir::State "$dir/state";
		Dir::State::status "$dir/state/status";
		Dir::State::lists "$lists";
		APT::Get::List-Cleanup "false";
		Dir::Cache "$dir/cache";
		Dir::Bin::dpkg "/bin/false";
		APT::Get::Download-Only "true";
		APT::Architecture "$arch";
		APT::Architectures "$arch";
		APT::Install-Recommends "false";
		APT::Sandbox::User "$(id -un)";
		Acquire::Languages "none";
	END
	APT_STATE=$dir
	lab_apt flock "$lists.lock" apt-get -q --error-on=any update
}

# lab_apt COMMAND...: run apt-get or apt-cache on the latest apt_state.
lab_apt()
{
	APT_CONFIG=${APT_STATE:?call apt_state first}/apt.conf "$@"
}

# unpack FOLDER PACKAGE...: the files of just these packages.
unpack()
{
	local target=$1 debs
	shift

	debs=$(mktemp -d -p .)
	(cd "$debs" && lab_apt apt-get -q download "$@")
	extract "$target" "$debs"/*.deb
	rm -r "$debs"
}

# unpack_with_dependencies FOLDER PACKAGE...
unpack_with_dependencies()
{
	local target=$1 archives=$APT_STATE/cache/archives
	shift

	lab_apt apt-get -qy install --download-only "$@"
	extract "$target" "$archives"/*.deb
	rm "$archives"/*.deb
}

extract()
{
	local target=$1 deb
	shift

	mkdir -p "$target"
	for deb; do
		echo "unpacking ${deb##*/}"
		dpkg-deb --fsys-tarfile "$deb" |
			tar -x -C "$target" --keep-directory-symlink --no-same-owner \
				--exclude=./usr/share/{doc,man,locale,info}
	done
}
