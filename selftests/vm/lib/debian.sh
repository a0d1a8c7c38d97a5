# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Debian's packages of any release and architecture, with the host's apt state left alone.

KEYRING=/usr/share/keyrings/debian-archive-keyring.gpg

as_root()
{
	if ((EUID)); then sudo "$@"; else "$@"; fi
}

# Install those of the named packages that the host lacks.
host_packages()
{
	local package missing=()

	command -v dpkg-query >/dev/null || die "this needs a Debian host, with: $*"
	for package; do
		dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null |
			grep -qx installed || missing+=("$package")
	done
	((${#missing[@]})) || return 0
	say "installing on the host: ${missing[*]}"
	as_root apt-get -qq update >&2
	as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=600 \
		install --no-install-recommends "${missing[@]}" >&2
}

# The archive that the host's own sources name.
mirror()
{
	local uri=${PMUX_MIRROR:-}

	# shellcheck disable=SC2016 # apt expands it
	[[ $uri ]] || uri=$(env -u APT_CONFIG apt-get indextargets --format '$(REPO_URI)' \
		'Label: Debian' | sed -n 1p)
	[[ $uri ]] || die "apt knows no Debian archive: run 'apt-get update', or set PMUX_MIRROR"
	echo "$uri"
}

# How the host reaches that archive: its proxy, and its view of dates.
acquire_options()
{
	apt-config dump Acquire::http Acquire::https Acquire::Check-Date Acquire::Check-Valid-Until
	echo 'Acquire::Retries "3";'
}

# apt_state FOLDER ARCH SUITE...: from here on, apt sees only these suites, with nothing installed.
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
		APT::Architecture "$arch";
		APT::Architectures "$arch";
		APT::Install-Recommends "false";
		APT::Sandbox::User "$(id -un)";
		Acquire::Languages "none";
	END
	export APT_CONFIG=$dir/apt.conf
	flock "$lists.lock" apt-get -q --error-on=any update
}

# unpack FOLDER PACKAGE...: the files of just these packages.
unpack()
{
	local target=$1 debs
	shift

	debs=$(mktemp -d -p .)
	(cd "$debs" && apt-get -q download "$@")
	extract "$target" "$debs"/*.deb
	rm -r "$debs"
}

# unpack_with_dependencies FOLDER PACKAGE...
unpack_with_dependencies()
{
	local target=$1 archives=${APT_CONFIG%/*}/cache/archives
	shift

	apt-get -qy install --download-only "$@"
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
