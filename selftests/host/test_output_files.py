# SPDX-License-Identifier: GPL-2.0-only
"""The files that -o and --html write: who may read them, and what a failure leaves."""

import os
import resource
import signal
import stat
import subprocess
import tempfile
from pathlib import Path

from synthetic.case import Case
from synthetic.perfdata import Recording
from synthetic.program import WORKLOADS, Program

KERNEL = 0xFFFF800080000000


def mode_of(path):
    return stat.S_IMODE(path.stat().st_mode)


class OutputFiles(Case):
    def setUp(self):
        recording = Recording()
        event = recording.event()
        for n in range(3000):
            recording.sample(event, KERNEL + 4 * n)
        self.input = self.save(recording)
        self.out = Path(tempfile.mkdtemp(dir=self.folder)) / "out"
        self.addCleanup(os.umask, os.umask(0o022))

    def line(self, command, path):
        return [os.environ["PMUX"], *command.split(), path, "-i", self.input]

    def assert_untouched(self):
        self.assertEqual((self.out.read_text(), os.listdir(self.out.parent)), ("before", ["out"]))

    def test_addresses_are_for_the_owner_alone(self):
        for command in ("script -o", "script --json -o", "report --html", "report --sort pc -o",
                        "report --annotate -o", "annotate -o", "c2c -o"):
            self.out.unlink(missing_ok=True)
            for _ in "new", "replaced":
                subprocess.run(self.line(command, self.out), check=True, capture_output=True)
                self.assertEqual(mode_of(self.out), 0o600, command)
                self.out.chmod(0o644)

    def test_names_follow_the_umask_or_the_previous_file(self):
        for command in "report -o", "report --folded -o":
            self.out.unlink(missing_ok=True)
            for expected in 0o644, 0o640:
                subprocess.run(self.line(command, self.out), check=True, capture_output=True)
                self.assertEqual(mode_of(self.out), expected)
                self.out.chmod(0o640)

    def test_a_failed_write_leaves_the_previous_file(self):
        self.out.write_text("before")
        for command in "script -o", "report --html", "report --sort pc --json -o":
            done = subprocess.run(
                self.line(command, self.out), capture_output=True, text=True,
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)))
            self.assertEqual(done.returncode, 1, command)
            self.assertIn("File too large", done.stderr)
            self.assert_untouched()

    def test_so_does_a_failed_report(self):
        self.out.write_text("before")
        self.assertIn("call chains", self.refusal("report --callers", self.input, "-o", self.out))
        self.assert_untouched()

    def test_and_a_signal(self):
        """The disassembler sends it, so it comes while the page is being made."""
        recording, program = Recording(), Program(self.folder / "split", WORKLOADS / "split.c")
        program.map_into(recording)
        recording.sample(recording.event(), program["main"])
        objdump = self.folder / "objdump"
        objdump.write_text("#!/bin/sh\nkill -TERM $PPID\n")
        objdump.chmod(0o755)
        self.out.write_text("before")
        self.run_pmux("report", recording, "--html", self.out, "--objdump", objdump,
                      status=-signal.SIGTERM)
        self.assert_untouched()

    def test_a_link_stays_a_link(self):
        self.out.symlink_to("target")
        for _ in "dangling", "existing":
            self.run_pmux("script", self.input, "-o", self.out)
            self.assertTrue(self.out.is_symlink())
            self.assertEqual(self.out.read_text(), self.run_pmux("script", self.input))

    def test_a_fifo_and_a_descriptor_are_written_as_they_are(self):
        expected = self.run_pmux("report", self.input)
        self.assertEqual(self.run_pmux("report -o /dev/stdout", self.input), expected)
        self.out.write_text("before")
        with self.out.open("a") as log:
            subprocess.run(self.line("report -o", "/dev/stdout"), stdout=log, check=True,
                           stderr=subprocess.PIPE)
            subprocess.run(self.line("report -o", f"/dev/fd/{log.fileno()}"), check=True,
                           pass_fds=[log.fileno()], capture_output=True)
        self.assertEqual(self.out.read_text(), "before" + 2 * expected)
        self.out.unlink()
        os.mkfifo(self.out)
        with open(os.open(self.out, os.O_RDONLY | os.O_NONBLOCK)) as fifo:
            self.run_pmux("report", self.input, "-o", self.out)
            self.assertEqual(fifo.read(), expected)
        self.assertTrue(self.out.is_fifo())
