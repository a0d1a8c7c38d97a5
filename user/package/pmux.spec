# SPDX-License-Identifier: GPL-2.0-only
#
# "make rpm" fills in the version, and makes the archive of sources.

Name:           pmux
Version:        0
Release:        1%{?dist}
Summary:        Profiler for the Arm PMU, SPE and BRBE
License:        GPL-2.0-only AND GPL-2.0-only WITH Linux-syscall-note
Source0:        %{name}-%{version}.tar.gz

BuildRequires:  gcc
BuildRequires:  make
# For libiberty.
BuildRequires:  binutils-devel
BuildRequires:  pkgconfig(jansson)
BuildRequires:  pkgconfig(libdw)
BuildRequires:  pkgconfig(libelf)
BuildRequires:  pkgconfig(liblzma)
BuildRequires:  pkgconfig(zlib)
BuildRequires:  pkgconfig(libnl-genl-3.0)
BuildRequires:  pkgconfig(libzstd)
%ifarch aarch64
Recommends:     armpmu_x-dkms = %{version}-%{release}
Recommends:     binutils
%endif

%description
pmux counts and samples through the armpmu_x kernel module, and writes
perf.data. Its reports read those files and perf's, on any machine and with
no module.

%package -n armpmu_x-dkms
Summary:        Kernel module that programs the Arm PMU, SPE and BRBE (DKMS)
BuildArch:      noarch
Requires:       dkms

%description -n armpmu_x-dkms
The source of armpmu_x, the kernel half of pmux. DKMS builds it for each
installed Arm64 kernel from Linux 5.10 on.

%prep
%setup -q

%build
%make_build build/pmux CFLAGS='%{optflags}' LDFLAGS='%{?build_ldflags}'

%install
%make_install dkms-install PREFIX=%{_prefix}

# In an upgrade, this runs after the old package has taken its module away.
%posttrans -n armpmu_x-dkms
dkms install armpmu_x/%{version} || :

%preun -n armpmu_x-dkms
dkms remove armpmu_x/%{version} --all || :

%files
%license COPYING
%doc %{_datadir}/doc/pmux/
%{_bindir}/pmux
%{_includedir}/armpmu_x.h
%{_datadir}/bash-completion/completions/pmux
%{_mandir}/man1/pmux*.1*

%files -n armpmu_x-dkms
%license COPYING
%{_usrsrc}/armpmu_x-%{version}/
%{_prefix}/lib/modprobe.d/armpmu_x.conf
%{_prefix}/lib/udev/rules.d/60-armpmu_x.rules
