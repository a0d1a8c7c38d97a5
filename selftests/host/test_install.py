# SPDX-License-Identifier: GPL-2.0-only
"""make install, the packages and the cross builds, with their results used outside the checkout."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
sys.path.append(str(CHECKOUT / "selftests"))

from vm.lab import payload  # noqa: E402
from vm.lab.parts import LAB, part  # noqa: E402

VERSION = re.search(r"^VERSION := (.*)", (CHECKOUT / "Makefile").read_text(), re.M)[1]
CROSS = "CROSS_COMPILE=aarch64-linux-gnu-"
REPORT = ("report", "--json", "--sort=comm,dso,cpu", "-i", "selftests/host/released/0.1.0.data")
soak = unittest.skipUnless(os.environ.get("PMUX_SOAK"), "[soak] 'make soak' runs it")


def run(*command, cwd=CHECKOUT):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    if done.returncode:
        raise AssertionError(f"{command}: status {done.returncode}\n{done.stdout}{done.stderr}")
    return done.stdout


def files_under(root):
    return {str(path.relative_to(root)) for path in root.rglob("*") if path.is_file()}


class Install(unittest.TestCase):
    def setUp(self):
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory(dir="/tmp")))

    def clone(self):
        """A clone, by URL, of the checkout as it stands."""
        git = ("git", f"--git-dir={self.scratch}/origin.git", f"--work-tree={CHECKOUT}")
        run("git", "init", "--bare", self.scratch / "origin.git")
        run(*git, "add", "--all")
        run(*git, "-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "-m", "All")
        run("git", "clone", f"file://{self.scratch}/origin.git", self.scratch / "pmux")
        return self.scratch / "pmux"

    def assert_reports_as_usual(self, output):
        """Another build's REPORT is the same as the host's."""
        self.assertEqual(json.loads(output)["events"],
                         json.loads(run(CHECKOUT / "build/pmux", *REPORT))["events"])

    def test_prefix_and_destdir(self):
        stage = self.scratch / "with space"
        run("make", "install", f"DESTDIR={stage}", "PREFIX=/opt/tools")
        installed = files_under(stage)
        self.assertEqual([name for name in installed if not name.startswith("opt/tools/")], [])
        for name in ("bin/pmux", "include/armpmu_x.h", "share/man/man1/pmux.1",
                     "share/bash-completion/completions/pmux", "share/doc/pmux/install.md",
                     "lib/udev/rules.d/60-armpmu_x.rules", "lib/modprobe.d/armpmu_x.conf"):
            self.assertIn("opt/tools/" + name, installed)

        prefix = stage / "opt/tools"
        self.assertIn(VERSION, run(prefix / "bin/pmux", "--version", cwd="/"))
        run("gcc", "-fsyntax-only", "-Wall", "-Werror", prefix / "include/armpmu_x.h")
        modprobe = (prefix / "lib/modprobe.d/armpmu_x.conf").read_text().splitlines()
        self.assertIn("#blacklist arm_spe_pmu", modprobe)
        self.assertEqual([line for line in modprobe if not line.startswith("#")], [])

    @soak
    def test_clone_builds_and_installs(self):
        clone = self.clone()
        run("make", "CFLAGS=-O0", "install", f"PREFIX={self.scratch}/usr", cwd=clone)
        self.assertEqual(run("git", "status", "--porcelain", cwd=clone), "")
        shutil.rmtree(clone)
        listed = run(self.scratch / "usr/bin/pmux", "list", "--core=n1", "--json", cwd="/")
        self.assertIn("ld_spec", [event["name"] for event in json.loads(listed)["events"]])

    def test_packages(self):
        run("make", "deb")
        architecture = run("dpkg", "--print-architecture").strip()
        tool = CHECKOUT / f"build/pmux_{VERSION}_{architecture}.deb"
        module = CHECKOUT / f"build/armpmu-x-dkms_{VERSION}_all.deb"
        self.assertRegex(run("dpkg-deb", "--field", tool, "Depends"), r"libc6.*libdw1.*libnl")
        for package in tool, module:
            run("dpkg-deb", "--extract", package, self.scratch)
        self.assertIn(VERSION, run(self.scratch / "usr/bin/pmux", "--version", cwd="/"))

        source = self.scratch / f"usr/src/armpmu_x-{VERSION}"
        self.assertIn(f"\nPACKAGE_VERSION={VERSION}\n", (source / "dkms.conf").read_text())
        self.assertEqual({Path(name).suffix for name in files_under(source)},
                         {"", ".c", ".h", ".sh", ".conf"})
        for path in set(CHECKOUT.glob("kmod/*/*.[ch]")) - {CHECKOUT / "kmod/probe/answers.h"}:
            self.assertEqual((source / path.relative_to(CHECKOUT)).read_text(), path.read_text())

    def test_rpms_build_with_the_libraries_of_debian_11(self):
        clone = self.clone()

        def in_debian_11(*command):
            return run("bwrap", "--unshare-user", "--uid", "0", "--gid", "0", "--clearenv",
                       "--ro-bind", part("debian11") / "root", "/", "--dev", "/dev",
                       "--ro-bind", "/proc", "/proc",
                       "--tmpfs", "/var/tmp", "--bind", self.scratch, "/tmp",
                       "--chdir", "/tmp/pmux",
                       "--setenv", "PATH", "/usr/bin:/bin", "--setenv", "HOME", "/tmp", *command)

        # rpm's database knows none of Debian's packages.
        in_debian_11("make", "rpm", "RPMFLAGS=--nodeps --define 'optflags -O0 -Werror'")
        tool, = clone.glob(f"build/rpm/RPMS/*/pmux-{VERSION}-1.*.rpm")
        module, = clone.glob(f"build/rpm/RPMS/noarch/armpmu_x-dkms-{VERSION}-1.*.rpm")
        for package in tool, module:
            in_debian_11("sh", "-c", f"rpm2archive - <{package.relative_to(clone)} | tar -xzC /tmp")
        self.assertLessEqual({"dkms.conf", "kmod/Kbuild", "kmod/probe/probe.sh"},
                             files_under(self.scratch / f"usr/src/armpmu_x-{VERSION}"))

        self.assert_reports_as_usual(in_debian_11("/tmp/usr/bin/pmux", *REPORT))

    def test_the_static_build_needs_no_library(self):
        with payload.build_lock():
            payload.cross_make("static")
        tool = CHECKOUT / payload.BUILD / "static/pmux"
        self.assertIn("no dynamic section", run("readelf", "--dynamic", tool))
        self.assert_reports_as_usual(run(LAB / "enter", "qemu-aarch64", tool, *REPORT))

    @soak
    def test_cross_build_for_a_board(self):
        clone = self.clone()
        run(clone / "selftests/vm/enter", "make", "-j2", CROSS,
            f"KDIR={part('kernel-6.12')}/build", "static", "module", cwd=clone)
        output = run(LAB / "run", "--dir", clone, "--", """set -e
            insmod kmod/armpmu_x.ko
            build/cross/static/pmux record -e arm_spe// -- "$WORKLOADS/split" 50
            build/cross/static/pmux report""")
        self.assertIn("hot_90", output)

    @soak
    def test_dkms_builds_the_module_in_a_guest(self):
        clone = self.clone()
        run(clone / "selftests/vm/enter", "make", "-j2", CROSS, "deb", cwd=clone)
        # An N1 has no pointer authentication, which is slow to emulate.
        output = run(LAB / "run", "--cpu=n1", "--timeout=6000", "--dir", clone / "build/cross",
                     "--disk", part("dkms") / "root.img", "--", f"""
            {LAB}/guest/install-packages '
                dkms status
                modprobe armpmu_x
                pmux --version
                pmux record -e arm_spe// -- gzip -k /usr/bin/bash
                pmux report --sort comm
                modprobe -r armpmu_x
                dpkg --remove armpmu-x-dkms
                echo "left: [$(dkms status; find /lib/modules -name "armpmu_x*")]"'""")
        print("".join(f"# {line}\n" for line in output.splitlines()))
        self.assertRegex(output, rf"armpmu_x/{VERSION}, 6\.12\S+, aarch64: installed")
        self.assertRegex(output, rf"(?m)^armpmu_x {VERSION}")
        self.assertRegex(output, r"(?m)^ *\d.*% .* gzip *$")
        self.assertIn("left: []", output)
