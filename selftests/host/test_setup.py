# SPDX-License-Identifier: GPL-2.0-only
"""Set-up does not harm the host. Stand-ins for Debian's tools write down what they are asked."""

import json
import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
STAND_IN = """#!{python} -S
import io, json, os, sys, tarfile
name, words = os.path.basename(sys.argv[0]), sys.argv[1:]
folder = os.path.dirname(sys.argv[0])
installed = open(folder + "/installed", "a+")
if name == "dpkg-query":
    installed.seek(0)
    print("installed" if words[-1] in installed.read().split() else "not-installed")
    sys.exit()
if name == "sudo":
    os.execvp(words[0], words)
config = os.environ.get("APT_CONFIG")
with open(folder + "/calls", "a") as log:
    print(json.dumps([name, words, config and open(config).read()]), file=log)
print("running", name, *words, file=sys.stderr)
if "install" in words and not config:
    print(*words, file=installed)
elif "indextargets" in words:
    print("http://archive.invalid/debian")
elif name == "apt-cache":
    print("Depends: linux-headers-6-common\\nDepends: linux-kbuild-6")
elif name == "mmdebstrap":
    sys.exit("this is as far as the test goes")
elif name == "dpkg-deb":
    with tarfile.open(fileobj=sys.stdout.buffer, mode="w|") as archive:
        archive.addfile(tarfile.TarInfo("usr/src/linux-headers-6-common/Makefile"), io.BytesIO())
"""


def listed(*groups):
    script = (CHECKOUT / "selftests/host-packages").read_text()
    return {package for group in groups
            for package in re.search(rf"^{group}=\((.*?)\)", script, re.M | re.S)[1].split()}


class Setup(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for name in "apt-get", "apt-cache", "dpkg-query", "dpkg-deb", "mmdebstrap", "sudo":
            (self.folder / name).write_text(STAND_IN.format(python=sys.executable))
            (self.folder / name).chmod(0o755)
        (self.folder / "calls").touch()

    def run_on(self, system, *command, **settings):
        """The calls that a command makes on a new machine. The real one is read-only to it."""
        (self.folder / "os-release").write_text(f"NAME=Some\nID={system}\nID_LIKE=debian\n")
        self.done = subprocess.run(
            ["bwrap", "--ro-bind", "/", "/", "--dev", "/dev", "--unshare-net",
             "--bind", self.folder, self.folder,
             "--ro-bind", self.folder / "os-release", os.path.realpath("/etc/os-release"),
             *command],
            cwd=CHECKOUT, capture_output=True, text=True,
            env={"PATH": f"{self.folder}:/usr/bin", "PMUX_CACHE": str(self.folder / "cache"),
                 "TMPDIR": str(self.folder), **settings})
        return [json.loads(line) for line in (self.folder / "calls").read_text().splitlines()]

    def installs(self, calls):
        """What was installed, and not only downloaded, once each call is seen to be safe."""
        packages = set()
        for name, words, config in calls:
            if "install" in words and "--download-only" not in words:
                self.assertIsNone(config, words)
                self.assertIn("--no-remove", words)
                packages |= {word for word in words[words.index("install") + 1:] if word[0] != "-"}
            elif config:
                self.assertIn(name, ("apt-get", "apt-cache"))
                self.assertIn('APT::Get::Download-Only "true";', config)
                self.assertIn('Dir::Bin::dpkg "/bin/false";', config)
        return packages

    def test_a_part_that_needs_the_tool_root_leaves_the_host_its_own_sources(self):
        calls = self.run_on("debian", "selftests/vm/setup", "kernel-6.12")
        self.assertEqual(calls[-1][0], "mmdebstrap", self.done.stderr)
        self.assertTrue(any(config for _, _, config in calls))
        self.assertEqual(self.installs(calls), listed("LAB"))

    def test_packages_are_announced_first(self):
        calls = self.run_on("debian", "selftests/host-packages", "test")
        self.assertEqual(self.done.returncode, 0, self.done.stderr)
        self.assertEqual(self.installs(calls), listed("LAB", "QUICK", "TEST"))
        first = self.done.stderr.splitlines()[0]
        self.assertEqual(set(first.rpartition(": ")[2].split()), self.installs(calls))

    def test_an_apt_configuration_in_the_environment_does_not_reach_the_host(self):
        calls = self.run_on("debian", "selftests/host-packages", "lab",
                            APT_CONFIG=str(self.folder / "os-release"))
        self.assertEqual(self.installs(calls), listed("LAB"))

    def test_a_host_that_has_everything_is_left_alone(self):
        (self.folder / "installed").write_text(" ".join(listed("LAB")))
        self.assertEqual(self.run_on("debian", "selftests/host-packages", "lab"), [])
        self.assertEqual((self.done.returncode, self.done.stderr), (0, ""))

    def test_another_system_is_told_before_anything_changes(self):
        for command in ("make", "demo"), ("make", "check"), ("selftests/vm/setup", "source"):
            with self.subTest(command):
                self.assertEqual(self.run_on("ubuntu", *command), [])
                self.assertNotEqual(self.done.returncode, 0)
                self.assertIn("not Debian", self.done.stderr)

    def test_the_manual_names_the_same_packages(self):
        page = (CHECKOUT / "Documentation/lab.md").read_text()
        table = page.split("| Packages on the host |")[1].split("\n\n")[0]
        cells = " ".join(row.split("|")[2] for row in table.splitlines()[2:])
        self.assertEqual(set(re.findall("`(.*?)`", cells)), listed("LAB", "QUICK", "TEST"))
