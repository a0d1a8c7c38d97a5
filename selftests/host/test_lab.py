# SPDX-License-Identifier: GPL-2.0-only
"""The lab lets no failure pass for success."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
sys.path.append(str(TESTS))

from vm.lab import boot  # noqa: E402
from vm.lab.parts import LabError  # noqa: E402

LAB_FAILED = 125


def guest(line, *options):
    return subprocess.run([TESTS / "vm/run", "--smp=1", *options, "--", line],
                          capture_output=True, text=True)


class Guest(unittest.TestCase):
    def test_output_status_and_files_come_back(self):
        with tempfile.TemporaryDirectory(suffix=" a,b") as folder:
            Path(folder, "in").write_text("from the host\n")
            done = guest("cat in; echo 'to stderr' >&2; uname -m >out; sleep 999 & exit 7",
                         "--dir", folder)
            self.assertEqual((done.returncode, done.stdout), (7, "from the host\n"), done.stderr)
            self.assertTrue(done.stderr.endswith("to stderr\n"))
            self.assertEqual(Path(folder, "out").read_text(), "aarch64\n")

    def test_a_crash_fails(self):
        done = guest("echo c >/proc/sysrq-trigger")
        self.assertEqual(done.returncode, LAB_FAILED)
        self.assertIn("Kernel panic", done.stderr)

    def test_a_crash_of_pmux_fails_though_its_status_is_dropped(self):
        done = guest("mkfifo in; pmux report -i in & exec 3>in; kill -SEGV $!; wait; true")
        self.assertEqual(done.returncode, LAB_FAILED)
        self.assertIn("pmux crashed", done.stderr)

    def test_a_hang_fails(self):
        done = guest("sleep 999", "--timeout=1")
        self.assertEqual(done.returncode, LAB_FAILED)
        self.assertIn("no end after 1 s", done.stderr)


class Shutdown(unittest.TestCase):
    def test_a_reboot_stops_spe_first(self):
        """The model objects if it does not. A kexec takes the same way out."""
        done = guest("""insmod /armpmu_x.ko; pmux record -a -e cycles,arm_spe// &
                        until pmux monitor --once | grep -q started; do sleep 0.1; done
                        /busybox reboot -f""")
        self.assertIn("reboot: Restarting system", done.stderr)
        self.assertIn("the guest gave no verdict", done.stderr)
        self.assertNotIn("model: cpu", done.stderr)


class Verdict(unittest.TestCase):
    def test_a_sound_machine_gives_the_status(self):
        self.assertEqual(boot.judge("", "[    1.0] reboot: Power down\n", "status 3\n"), 3)

    def test_a_complaint_fails(self):
        for line in ("WARNING: CPU: 0 PID: 1 at x.c:1", "BUG: KASAN: use-after-free in f",
                     "irq 21: nobody cared", "rcu: INFO: rcu_sched self-detected stall"):
            with self.subTest(line), self.assertRaisesRegex(LabError, line):
                boot.judge("", f"[    2.500000] {line}\n", "status 0\n")

    def test_silence_fails(self):
        with self.assertRaisesRegex(LabError, "no verdict"):
            boot.judge("", "[    1.0] reboot: Power down\n", "")

    def test_a_leak_fails(self):
        with self.assertRaisesRegex(LabError, "unreferenced object"):
            boot.judge("", "", "unreferenced object 0xffff0000 (size 64):\nstatus 0\n")
