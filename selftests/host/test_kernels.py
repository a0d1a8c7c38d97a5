# SPDX-License-Identifier: GPL-2.0-only
"""The module's build: what it learns from each kernel's headers, and the build with clang."""

import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
sys.path.append(str(TESTS))

from vm.lab import payload  # noqa: E402
from vm.lab.parts import CHECKOUT, part  # noqa: E402

# What each kernel has that the one before it lacks. MCAST_* are backports in both old ones.
GAINS = {
    "5.10": {"MCAST_FLAGS"},
    "6.1": {"IRQ_FORCE_AFFINITY", "MCAST_CAPS", "SWITCH_STATE", "TASK_STATE", "THREAD_GET_SVE_VL"},
    "6.12": {"EVENTFD_SIGNAL_ONE", "PERF_PMU_CONTEXT", "VM_FLAGS_SET"},
}
# Debian's kernels are configured for gcc. These are the settings that clang would have given them.
CLANG = ("CONFIG_CC_IS_CLANG=y CONFIG_CC_IS_GCC= CONFIG_CC_HAS_MIN_FUNCTION_ALIGNMENT= "
         "CONFIG_GCC_VERSION=0 CONFIG_CC_IMPLICIT_FALLTHROUGH=-Wimplicit-fallthrough")


def build(kernel, name=None, *settings):
    """The folder of the module for a kernel. Without a name, it is the one that guests load."""
    folder = part("kernel-" + kernel)
    module = payload.module_path(Path(name or folder))
    with payload.build_lock():
        payload.cross_make(f"KDIR={folder}/build", *settings, str(module))
    return CHECKOUT / module.parent


def answers(kernel):
    text = (build(kernel) / "probe/answers.h").read_text()
    return {name: value == "1" for name, value in re.findall(r"ARMPMU_X_HAS_(\w+) (\d)", text)}


class Probes(unittest.TestCase):
    def test_each_kernel_gets_its_known_answers(self):
        expected = set()
        for kernel, gains in GAINS.items():
            expected |= gains
            with self.subTest(kernel):
                self.assertEqual({name for name, has in answers(kernel).items() if has}, expected)

    def test_each_probe_finds_the_latest_kernel_new(self):
        self.assertEqual([name for name, has in answers("latest").items() if not has], [])

    def test_the_version_changes_no_answer(self):
        version = part("kernel-backport") / "build/include/generated/uapi/linux/version.h"
        self.assertIn(f"LINUX_VERSION_CODE {5 << 16 | 14 << 8}\n", version.read_text())
        self.assertEqual(answers("backport"), answers("6.12"))

    def test_an_unknown_interface_stops_the_build(self):
        headers = (build("6.12") / "probe/headers.i").read_text()
        with tempfile.NamedTemporaryFile("w") as changed:
            changed.write(headers.replace("used_mask", "in_use"))
            changed.flush()
            done = subprocess.run(["sh", CHECKOUT / "kmod/probe/probe.sh", changed.name, "/"],
                                  capture_output=True, text=True)
        self.assertEqual(done.returncode, 1)
        self.assertIn("does not know this kernel's form of BRANCH_USERS", done.stderr)


class Clang(unittest.TestCase):
    def test_the_module_builds_and_passes_the_selftest(self):
        folder = build("6.12", "clang", "CC=ccache clang-19", f"KBUILD_OPTIONS={CLANG}")
        self.assertIn(b"clang version", (folder / "armpmu_x.ko").read_bytes())
        done = subprocess.run([TESTS / "vm/run", "--el2", "--",
                               f"insmod '{folder}/armpmu_x.ko' && pmux selftest"],
                              capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
